//! Integer and boolean expressions over parameters and variables, in a linear normal form.

use crate::decline::fitting;
use crate::isl::AstOp;
use crate::model::{ParamId, Scop};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Var {
    /// The variable of a loop, a group or a `let`. That of a loop of the schedule has the number of its depth.
    Numbered(usize),
    /// In vector code, the number of each lane, from 0.
    Lane,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Param(ParamId),
    Var(Var),
    /// Never a sum, a difference or a product with a constant.
    Op(AstOp, Vec<Expr>),
}

/// `sum(factor * term) + constant`. As a condition it holds unless it is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expr {
    pub terms: BTreeMap<Term, i64>,
    pub constant: i64,
}

/// One end of a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Least,
    Greatest,
}

impl End {
    fn opposite(self) -> End {
        if self == End::Least { End::Greatest } else { End::Least }
    }

    fn pick(self, operands: Vec<Expr>) -> Expr {
        Expr::op(if self == End::Least { AstOp::Min } else { AstOp::Max }, operands)
    }
}

impl From<Term> for Expr {
    fn from(term: Term) -> Expr {
        Expr { terms: BTreeMap::from([(term, 1)]), constant: 0 }
    }
}

impl From<Var> for Expr {
    fn from(var: Var) -> Expr {
        Term::Var(var).into()
    }
}

impl Expr {
    pub fn int(constant: i64) -> Expr {
        Expr { constant, ..Expr::default() }
    }

    /// The variable of the schedule's loop at this depth.
    pub fn var(depth: usize) -> Expr {
        Var::Numbered(depth).into()
    }

    pub fn as_int(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Its operator and operands, if it is one operation and nothing else.
    pub fn as_op(&self) -> Option<(AstOp, &[Expr])> {
        match self.terms.first_key_value() {
            Some((Term::Op(op, operands), 1)) if self.terms.len() == 1 && self.constant == 0 => Some((*op, operands)),
            _ => None,
        }
    }

    pub fn plus(&self, constant: i64) -> Expr {
        Expr { terms: self.terms.clone(), constant: fitting(self.constant.checked_add(constant)) }
    }

    /// `self + factor * other`
    pub fn add(mut self, factor: i64, other: &Expr) -> Expr {
        let add_to =
            |sum: &mut i64, more: i64| *sum = fitting(factor.checked_mul(more).and_then(|own| sum.checked_add(own)));
        for (term, &coefficient) in &other.terms {
            add_to(self.terms.entry(term.clone()).or_insert(0), coefficient);
        }
        self.terms.retain(|_, coefficient| *coefficient != 0);
        add_to(&mut self.constant, other.constant);
        self
    }

    pub fn minus(&self, other: &Expr) -> Expr {
        self.clone().add(-1, other)
    }

    pub fn scaled(&self, factor: i64) -> Expr {
        Expr::default().add(factor, self)
    }

    pub fn times(&self, other: &Expr) -> Expr {
        Expr::op(AstOp::Mul, vec![self.clone(), other.clone()])
    }

    pub fn least(&self, other: &Expr) -> Expr {
        End::Least.pick(vec![self.clone(), other.clone()])
    }

    pub fn greatest(&self, other: &Expr) -> Expr {
        End::Greatest.pick(vec![self.clone(), other.clone()])
    }

    pub fn at_most(&self, other: &Expr) -> Expr {
        Expr::op(AstOp::Le, vec![self.clone(), other.clone()])
    }

    pub fn and(&self, other: &Expr) -> Expr {
        Expr::op(AstOp::And, vec![self.clone(), other.clone()])
    }

    /// The quotient of a value that is not negative.
    pub fn divided_by(&self, divisor: &Expr) -> Expr {
        Expr::op(AstOp::Div, vec![self.clone(), divisor.clone()])
    }

    /// Applies an operator, and works out what is plain.
    pub fn op(op: AstOp, operands: Vec<Expr>) -> Expr {
        use AstOp::*;
        let constants: Vec<Option<i64>> = operands.iter().map(Expr::as_int).collect();
        match (op, &operands[..], &constants[..]) {
            (Neg, [a], _) => a.scaled(-1),
            (Add, [a, b], _) => a.clone().add(1, b),
            (Sub, [a, b], _) => a.minus(b),
            (Mul, [a, _], &[_, Some(factor)]) | (Mul, [_, a], &[Some(factor), _]) => a.scaled(factor),
            (Div | FloorDiv, [a, _], [_, Some(1)]) => a.clone(),
            (Div | FloorDiv, _, &[Some(a), Some(b @ 1..)]) => Expr::int(a.div_euclid(b)),
            (Min | Max, ..) => Expr::extremum(op, operands),
            (And, [_, other], [Some(1), _]) | (And, [other, _], [_, Some(1)]) => other.clone(),
            (And, _, [Some(0), _] | [_, Some(0)]) => Expr::int(0),
            (Le, [a, b], _) if a.terms == b.terms => Expr::int((a.constant <= b.constant).into()),
            _ => Term::Op(op, operands).into(),
        }
    }

    /// Of operands that differ by a constant, only one counts.
    fn extremum(op: AstOp, operands: Vec<Expr>) -> Expr {
        let better = if op == AstOp::Min { i64::min } else { i64::max };
        let mut kept: Vec<Expr> = Vec::new();
        for operand in operands.iter().flat_map(|operand| operand.operands_of(op)) {
            match kept.iter_mut().find(|known| known.terms == operand.terms) {
                Some(known) => known.constant = better(known.constant, operand.constant),
                None => kept.push(operand),
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { Term::Op(op, kept).into() }
    }

    /// The expressions of which it is the least, or the greatest.
    pub fn operands_of(&self, op: AstOp) -> Vec<Expr> {
        match self.terms.first_key_value() {
            Some((Term::Op(own, operands), 1)) if *own == op && self.terms.len() == 1 => {
                operands.iter().flat_map(|operand| operand.plus(self.constant).operands_of(op)).collect()
            }
            _ => vec![self.clone()],
        }
    }

    pub fn substitute(&self, value: &dyn Fn(Var) -> Expr) -> Expr {
        self.terms.iter().fold(Expr::int(self.constant), |sum, (term, &factor)| match term {
            Term::Param(_) => sum.add(factor, &term.clone().into()),
            Term::Var(var) => sum.add(factor, &value(*var)),
            Term::Op(op, operands) => {
                sum.add(factor, &Expr::op(*op, operands.iter().map(|operand| operand.substitute(value)).collect()))
            }
        })
    }

    /// With `value` in place of `var`.
    pub fn with(&self, var: Var, value: &Expr) -> Expr {
        if !self.uses(var) {
            return self.clone();
        }
        self.substitute(&|own| if own == var { value.clone() } else { own.into() })
    }

    /// How much it grows with a variable, if it is linear in it.
    pub fn slope(&self, var: Var) -> Option<i64> {
        let is_curved =
            |term: &Term| matches!(term, Term::Op(_, operands) if operands.iter().any(|operand| operand.uses(var)));
        (!self.terms.keys().any(is_curved)).then(|| self.terms.get(&Term::Var(var)).copied().unwrap_or(0))
    }

    pub fn uses(&self, var: Var) -> bool {
        self.slope(var) != Some(0)
    }

    /// A bound, at the given end, on its values while `var` goes through `range`. It is exact
    /// where the expression is linear in `var`.
    pub fn bound(&self, end: End, var: Var, range: &[Expr; 2]) -> Expr {
        self.terms.iter().fold(Expr::int(self.constant), |sum, (term, &factor)| {
            sum.add(factor, &term.bound(if factor > 0 { end } else { end.opposite() }, var, range))
        })
    }

    pub fn params(&self) -> Vec<ParamId> {
        let of = |term: &Term| match term {
            Term::Param(id) => vec![*id],
            Term::Var(_) => Vec::new(),
            Term::Op(_, operands) => operands.iter().flat_map(Expr::params).collect(),
        };
        self.terms.keys().flat_map(of).collect()
    }

    pub fn text(&self, scop: &Scop) -> String {
        self.nested_text(scop, false)
    }

    /// As C. If it is `nested` in another expression, it has the brackets that that needs.
    fn nested_text(&self, scop: &Scop, nested: bool) -> String {
        let is_sum = self.terms.len() + usize::from(self.constant != 0) > 1;
        let mut summands: Vec<(bool, String)> = Vec::new();
        for (term, &factor) in &self.terms {
            summands.push(match factor.unsigned_abs() {
                1 => (factor < 0, term.text(scop, nested || is_sum || factor < 0)),
                size => (factor < 0, format!("{size} * {}", term.text(scop, true))),
            });
        }
        if self.constant != 0 || self.terms.is_empty() {
            summands.push((self.constant < 0, self.constant.unsigned_abs().to_string()));
        }
        let mut text = String::new();
        for (is_negative, summand) in summands {
            text += match (text.is_empty(), is_negative) {
                (true, false) => "",
                (true, true) => "-",
                (false, false) => " + ",
                (false, true) => " - ",
            };
            text += &summand;
        }
        let is_scaled = self.terms.values().any(|factor| factor.unsigned_abs() != 1);
        if nested && (is_sum || is_scaled) { format!("({text})") } else { text }
    }
}

/// The operators that are written between their operands, from those that bind least.
pub(super) const INFIX: [(AstOp, &str); 10] = [
    (AstOp::Or, "||"),
    (AstOp::And, "&&"),
    (AstOp::Eq, "=="),
    (AstOp::Le, "<="),
    (AstOp::Lt, "<"),
    (AstOp::Ge, ">="),
    (AstOp::Gt, ">"),
    (AstOp::Mul, "*"),
    (AstOp::Div, "/"),
    (AstOp::Rem, "%"),
];
/// Those that are written as calls.
pub(super) const FUNCTIONS: [(AstOp, &str); 3] =
    [(AstOp::Min, "min"), (AstOp::Max, "max"), (AstOp::FloorDiv, "floord")];

impl Term {
    fn bound(&self, end: End, var: Var, range: &[Expr; 2]) -> Expr {
        let whole = Expr::from(self.clone());
        let (op, operands) = match self {
            _ if !whole.uses(var) => return whole,
            Term::Op(op, operands) => (*op, operands),
            _ => return range[usize::from(end == End::Greatest)].clone(),
        };
        let bounds = |operands: &[Expr]| operands.iter().map(|operand| operand.bound(end, var, range)).collect();
        match op {
            AstOp::Min | AstOp::Max => Expr::op(op, bounds(operands)),
            // A bound on a dividend need not be a multiple of the divisor, or positive.
            AstOp::Div | AstOp::FloorDiv => Expr::op(AstOp::FloorDiv, bounds(operands)),
            AstOp::Select => end.pick(bounds(&operands[1..])),
            AstOp::Rem => operands[1].scaled(if end == End::Least { -1 } else { 1 }),
            AstOp::Mul => unreachable!("the bounds of loops are quasi-affine"),
            _ => Expr::int((end == End::Greatest).into()),
        }
    }

    fn text(&self, scop: &Scop, nested: bool) -> String {
        let (op, operands) = match self {
            Term::Param(id) => return scop.params[*id].name.clone(),
            Term::Var(var) => return var.to_string(),
            Term::Op(op, operands) => (*op, operands),
        };
        let texts = |nested| operands.iter().map(|operand| operand.nested_text(scop, nested)).collect::<Vec<_>>();
        let spelling = |table: &[(AstOp, &'static str)]| table.iter().find(|entry| entry.0 == op).map(|entry| entry.1);
        if let Some(name) = spelling(&FUNCTIONS) {
            return format!("{name}({})", texts(false).join(", "));
        }
        let is_comparison = matches!(op, AstOp::Eq | AstOp::Le | AstOp::Lt | AstOp::Ge | AstOp::Gt);
        let has_bare_operands = is_comparison && operands.iter().all(|operand| !operand.is_condition());
        let text = match spelling(&INFIX) {
            Some(symbol) => texts(!has_bare_operands).join(&format!(" {symbol} ")),
            None => format!("{} ? {}", texts(true)[0], texts(true)[1..].join(" : ")),
        };
        if nested { format!("({text})") } else { text }
    }
}

impl Expr {
    /// Whether its outermost operator binds less than a sum does.
    fn is_condition(&self) -> bool {
        use AstOp::*;
        matches!(self.as_op(), Some((And | Or | Select | Eq | Le | Lt | Ge | Gt, _)))
    }
}

impl std::fmt::Display for Var {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Var::Numbered(number) => write!(out, "c{number}"),
            Var::Lane => write!(out, "$lane"),
        }
    }
}
