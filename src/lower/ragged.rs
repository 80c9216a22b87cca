//! Loops and conditions that differ between the iterations of the groups around them.
//!
//! Such a loop is cut in three at two values that are the same for all those iterations. The middle,
//! which all have, runs jammed and without masks. Since each piece comes wholly before the next, a
//! dependence that the loop kept in order stays in order.

use crate::isl::AstOp;
use crate::loops::{End, Expr, Loop, Step, Var, Width};

/// The values that the variable of a group takes at once.
#[derive(Clone)]
pub struct Spread {
    pub var: Var,
    pub range: [Expr; 2],
    pub copies: u32,
}

pub struct Pieces {
    pub head: Option<Loop>,
    pub middle: Loop,
    pub tail: Option<Loop>,
}

fn extreme(expr: &Expr, end: End, groups: &[Spread]) -> Expr {
    groups.iter().fold(expr.clone(), |expr, group| expr.bound(end, group.var, &group.range))
}

/// The loop has a step of 1.
pub fn cut(inner: Loop, groups: &[Spread]) -> Pieces {
    let (from, to) = (extreme(&inner.first, End::Greatest, groups), extreme(&inner.last, End::Least, groups));
    let after_start = after_its_start(&inner).filter(|_| from != inner.first);
    let from = from.plus(after_start.is_some().into());
    let fringe = |first: Expr, last: Expr| Loop { first, last, width: Width::ONE, ..inner.clone() };
    let head = (from != inner.first).then(|| fringe(inner.first.clone(), inner.last.least(&from.plus(-1))));
    let tail = (to != inner.last).then(|| fringe(from.greatest(&to.plus(1)), inner.last.clone()));
    let body = after_start.unwrap_or(inner.body);
    Pieces { head, middle: Loop { first: from, last: to, body, ..inner }, tail }
}

/// What the other iterations do, if the first does something else. The head then takes all first iterations.
fn after_its_start(inner: &Loop) -> Option<Vec<Step>> {
    let [Step::If { condition, otherwise, .. }] = &inner.body[..] else { return None };
    let (AstOp::Eq, [left, right]) = condition.as_op()? else { return None };
    let past_first = Expr::from(inner.var).minus(&inner.first);
    (left.minus(right) == past_first || right.minus(left) == past_first).then(|| otherwise.clone())
}

/// A condition that holds only if `condition` does in all iterations of the groups.
pub fn throughout(condition: &Expr, groups: &[Spread]) -> Expr {
    if groups.iter().all(|group| !condition.uses(group.var)) {
        return condition.clone();
    }
    let excess = match condition.as_op() {
        Some((op @ (AstOp::And | AstOp::Or), parts)) => {
            return Expr::op(op, parts.iter().map(|part| throughout(part, groups)).collect());
        }
        Some((AstOp::Le, [low, high]) | (AstOp::Ge, [high, low])) => low.minus(high),
        Some((AstOp::Lt, [low, high]) | (AstOp::Gt, [high, low])) => low.minus(high).plus(1),
        _ => return Expr::int(0),
    };
    extreme(&excess, End::Greatest, groups).at_most(&Expr::int(0))
}
