//! Integer and boolean expressions over parameters and loop variables, in a linear normal form.

use crate::decline::limit;
use crate::isl::{AstExpr, AstOp, ExprView, PwAff, Set};
use crate::model::{ParamId, Scop};
use std::collections::BTreeMap;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    Param(ParamId),
    /// The variable of the loop at this depth.
    Var(usize),
    Op(AstOp, Vec<Expr>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expr {
    pub terms: BTreeMap<Term, i64>,
    pub constant: i64,
}

impl From<Term> for Expr {
    fn from(term: Term) -> Expr {
        Expr { terms: BTreeMap::from([(term, 1)]), constant: 0 }
    }
}

pub fn var_names(count: usize) -> Vec<String> {
    (0..count).map(|depth| format!("c{depth}")).collect()
}

impl Expr {
    pub fn int(constant: i64) -> Expr {
        Expr { constant, ..Expr::default() }
    }

    pub fn var(depth: usize) -> Expr {
        Term::Var(depth).into()
    }

    pub fn as_int(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn plus(&self, constant: i64) -> Expr {
        Expr { terms: self.terms.clone(), constant: self.constant + constant }
    }

    /// `self + factor * other`
    pub fn add(mut self, factor: i64, other: &Expr) -> Expr {
        other
            .terms
            .iter()
            .for_each(|(term, coefficient)| *self.terms.entry(term.clone()).or_insert(0) += factor * coefficient);
        self.terms.retain(|_, coefficient| *coefficient != 0);
        self.constant += factor * other.constant;
        self
    }

    pub fn op(op: AstOp, operands: Vec<Expr>) -> Expr {
        match (op, &operands[..]) {
            (AstOp::Neg, [a]) => Expr::default().add(-1, a),
            (AstOp::Add, [a, b]) => a.clone().add(1, b),
            (AstOp::Sub, [a, b]) => a.clone().add(-1, b),
            (AstOp::Mul, [a, b]) | (AstOp::Mul, [b, a]) if a.terms.is_empty() => Expr::default().add(a.constant, b),
            _ => Term::Op(op, operands).into(),
        }
    }

    pub fn from_isl(scop: &Scop, expr: &AstExpr) -> Expr {
        match expr.view() {
            ExprView::Int(value) => {
                limit(value.is_some(), "bits in a constant");
                Expr::int(value.unwrap_or(0))
            }
            ExprView::Name(name) => match scop.params.iter().position(|param| param.name == name) {
                Some(id) => Term::Param(ParamId(id)).into(),
                None => Expr::var(name[1..].parse().expect("it names a loop variable")),
            },
            ExprView::Op(op, operands) => {
                Expr::op(op, operands.iter().map(|operand| Expr::from_isl(scop, operand)).collect())
            }
        }
    }

    /// The value of a function, where it has one, at the point with these coordinates.
    pub fn of_function(scop: &Scop, function: &PwAff, coordinates: &[Expr]) -> Expr {
        if function.piece_count() == 0 {
            return Expr::default();
        }
        let Some(linear) = function.linear() else {
            let expr = Expr::from_isl(scop, &AstExpr::of_function(function, &var_names(coordinates.len())));
            return expr.substitute(&|depth| coordinates[depth].clone());
        };
        let param =
            |name: &String| scop.params.iter().position(|param| param.name == *name).expect("it is a parameter");
        let params: Vec<Expr> =
            function.domain_space().param_names().iter().map(|name| Term::Param(ParamId(param(name))).into()).collect();
        let terms = linear.dims.iter().zip(coordinates).chain(linear.params.iter().zip(&params));
        terms.fold(Expr::int(linear.constant), |sum, (&factor, term)| sum.add(factor, term))
    }

    /// Whether the point with these coordinates, which is in `context`, is in `set`.
    pub fn of_set(scop: &Scop, set: &Set, context: &Set, coordinates: &[Expr]) -> Expr {
        let set = set.gist(context);
        if set.is_universe() || set.disjunct_count() == 0 {
            return Expr::int(set.is_universe().into());
        }
        let test = AstExpr::of_set(&set, &Set::universe(&set.space()), &var_names(coordinates.len()));
        Expr::from_isl(scop, &test).substitute(&|depth| coordinates[depth].clone())
    }

    pub fn substitute(&self, value: &dyn Fn(usize) -> Expr) -> Expr {
        self.terms.iter().fold(Expr::int(self.constant), |sum, (term, &factor)| match term {
            Term::Param(_) => sum.add(factor, &term.clone().into()),
            Term::Var(depth) => sum.add(factor, &value(*depth)),
            Term::Op(op, operands) => {
                sum.add(factor, &Expr::op(*op, operands.iter().map(|operand| operand.substitute(value)).collect()))
            }
        })
    }

    /// With `offsets[depth]` added to each variable.
    pub fn shifted(&self, offsets: &[i64]) -> Expr {
        self.substitute(&|depth| Expr::var(depth).plus(offsets.get(depth).copied().unwrap_or(0)))
    }

    /// How much it grows with a variable, if it is linear in it.
    pub fn slope(&self, depth: usize) -> Option<i64> {
        let is_curved =
            |term: &Term| matches!(term, Term::Op(_, operands) if operands.iter().any(|operand| operand.uses(depth)));
        (!self.terms.keys().any(is_curved)).then(|| self.terms.get(&Term::Var(depth)).copied().unwrap_or(0))
    }

    pub fn uses(&self, depth: usize) -> bool {
        self.slope(depth) != Some(0)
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

    /// Whether it is linear in a variable, with a slope that keeps lanes within 32 bits.
    pub fn is_gentle(&self, depth: usize) -> bool {
        self.slope(depth).is_some_and(|slope| slope.abs() < 1 << 8)
    }

    /// Whether a condition depends on a variable only through comparisons of such expressions.
    pub fn is_lanewise(&self, depth: usize) -> bool {
        use AstOp::*;
        match self.terms.first_key_value() {
            _ if !self.uses(depth) => true,
            _ if self.terms.len() > 1 || self.constant != 0 => false,
            Some((Term::Op(And | Or, parts), 1)) => parts.iter().all(|part| part.is_lanewise(depth)),
            Some((Term::Op(Eq | Le | Lt | Ge | Gt, sides), 1)) => sides.iter().all(|side| side.is_gentle(depth)),
            _ => false,
        }
    }

    pub fn params(&self) -> Vec<ParamId> {
        let of = |term: &Term| match term {
            Term::Param(id) => vec![*id],
            Term::Var(_) => Vec::new(),
            Term::Op(_, operands) => operands.iter().flat_map(Expr::params).collect(),
        };
        self.terms.keys().flat_map(of).collect()
    }

    /// A bound on its absolute value. It declines an expression that might not fit in 64 bits.
    pub fn magnitude(&self, scop: &Scop, vars: &[f64]) -> f64 {
        let of = |term: &Term| match term {
            Term::Param(id) => f64::from(scop.params[*id].bits).exp2(),
            Term::Var(depth) => vars[*depth],
            Term::Op(op, operands) => {
                let all: Vec<f64> = operands.iter().map(|operand| operand.magnitude(scop, vars)).collect();
                match op {
                    AstOp::Mul => all.iter().product(),
                    AstOp::Div | AstOp::FloorDiv => all[0] / all[1].max(1.0) + 1.0,
                    AstOp::Rem => all[1],
                    AstOp::Min | AstOp::Max | AstOp::Select => all.into_iter().fold(0.0, f64::max),
                    _ => 1.0,
                }
            }
        };
        let bound = self.terms.iter().map(|(term, &factor)| (factor as f64).abs() * of(term)).sum::<f64>()
            + (self.constant as f64).abs();
        limit(bound < 62f64.exp2(), "bits in a bound");
        bound
    }
}
