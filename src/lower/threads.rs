//! Loops that run on threads: how the range is cut, and from what size a team starts.

use super::ast::{self, Ast};
use super::expand::Expander;
use crate::isl::AstOp;
use crate::loops::{Expr, Loop, Step, Team, Var};
use crate::model::Scop;
use crate::plan::tuning;

pub fn length([first, last]: &[Expr; 2]) -> Expr {
    last.minus(first).plus(1).greatest(&Expr::int(0))
}

/// About how many nodes run, taking the middle iteration of each loop for all.
fn work(scop: &Scop, ast: &Ast) -> Expr {
    match ast {
        Ast::Run(run) => Expr::int(scop.stmts[run.stmt].body.len() as i64),
        Ast::Product(kernel) => kernel.ranges.iter().fold(Expr::int(1), |all, range| all.times(&length(range))),
        Ast::For(inner) => loop_work(scop, inner),
        _ => ast.children().iter().fold(Expr::int(0), |sum, child| sum.add(1, &work(scop, child))),
    }
}

fn loop_work(scop: &Scop, inner: &ast::Loop) -> Expr {
    let middle = Expr::op(AstOp::FloorDiv, vec![inner.first.clone().add(1, &inner.last), Expr::int(2)]);
    let iterations = length(&[inner.first.clone(), inner.last.clone()]);
    let nodes = iterations.times(&work(scop, &inner.body).with(Var::Numbered(inner.depth), &middle));
    let is_in_lanes = inner.style.lanes.is_some() || inner.style.sum.is_some();
    if is_in_lanes { nodes.divided_by(&Expr::int(tuning::LANE_NODES_PER_NODE)) } else { nodes }
}

impl Expander<'_> {
    pub(super) fn is_worth_threads(&self, work: &Expr) -> Expr {
        if self.setting.options.force { Expr::int(1) } else { Expr::int(tuning::TEAM_NODES).at_most(work) }
    }
}

/// A team in which each thread runs the `lowered` loop on its chunks.
pub fn share_loop(expander: &mut Expander, inner: &ast::Loop, lowered: Loop) -> Step {
    let chunk = [expander.names.new_var(), expander.names.new_var()];
    Step::Team(Team {
        depth: inner.depth,
        range: [inner.first.clone(), inner.last.clone()],
        chunk,
        unit: inner.step * lowered.width.iterations(),
        // Neighbouring lanes share cache lines, so each thread gets one stretch of them.
        chunks_per_thread: if lowered.width.lanes > 1 { 1 } else { tuning::CHUNKS_PER_THREAD },
        is_worth_threads: expander.is_worth_threads(&loop_work(expander.setting.scop, inner)),
        body: vec![Step::For(Loop { first: chunk[0].into(), last: chunk[1].into(), ..lowered })],
    })
}
