//! isl's functions, sets and expressions as our expressions, and whether those fit in 64 bits.

use crate::decline::limit;
use crate::isl::{AstExpr, AstOp, ExprView, PwAff, Set};
use crate::loops::{Expr, Term, Var};
use crate::model::{ParamId, Scop};

pub fn var_names(count: usize) -> Vec<String> {
    (0..count).map(|depth| Var::Numbered(depth).to_string()).collect()
}

fn param_named(scop: &Scop, name: &str) -> Option<Expr> {
    scop.params.iter().position(|param| param.name == name).map(|id| Term::Param(ParamId(id)).into())
}

fn depth_of(var: Var) -> usize {
    match var {
        Var::Numbered(depth) => depth,
        Var::Lane => unreachable!("isl's expressions have no lanes"),
    }
}

impl Expr {
    pub fn from_isl(scop: &Scop, expr: &AstExpr) -> Expr {
        match expr.view() {
            ExprView::Int(value) => {
                limit(value.is_some(), "bits in a constant");
                Expr::int(value.unwrap_or(0))
            }
            ExprView::Name(name) => param_named(scop, &name)
                .unwrap_or_else(|| Expr::var(name[1..].parse().expect("it names a loop variable"))),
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
            return expr.substitute(&|var| coordinates[depth_of(var)].clone());
        };
        let names = function.domain_space().param_names();
        let params: Vec<Expr> = names.iter().map(|name| param_named(scop, name).expect("it is a parameter")).collect();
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
        Expr::from_isl(scop, &test).substitute(&|var| coordinates[depth_of(var)].clone())
    }

    /// A bound on its absolute value, given those on the variables. It declines an expression that
    /// might not fit in 64 bits.
    pub fn magnitude(&self, scop: &Scop, vars: &[f64]) -> f64 {
        let terms = self.terms.iter().map(|(term, &factor)| (factor as f64).abs() * term.magnitude(scop, vars));
        let bound = terms.sum::<f64>() + (self.constant as f64).abs();
        limit(bound < 62f64.exp2(), "bits in a bound");
        bound
    }
}

impl Term {
    pub(super) fn magnitude(&self, scop: &Scop, vars: &[f64]) -> f64 {
        let (op, operands) = match self {
            Term::Param(id) => return f64::from(scop.params[*id].bits).exp2(),
            Term::Var(var) => return vars[depth_of(*var)],
            Term::Op(op, operands) => (op, operands),
        };
        let all: Vec<f64> = operands.iter().map(|operand| operand.magnitude(scop, vars)).collect();
        match op {
            AstOp::Mul => all.iter().product(),
            AstOp::Div | AstOp::FloorDiv => all[0] / all[1].max(1.0) + 1.0,
            AstOp::Rem => all[1],
            AstOp::Min | AstOp::Max | AstOp::Select => all.into_iter().fold(0.0, f64::max),
            _ => 1.0,
        }
    }
}
