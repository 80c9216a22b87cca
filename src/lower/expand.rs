//! The first pass: isl's loops as steps, with scalar operations in place of each instance.

use super::ast::{self, Ast};
use super::lane_sums::Partials;
use super::{Setting, threads};
use crate::loops::{Expr, Finish, Home, Loop, Names, Program, Scope, Slot, SlotId, Step, Type, Var, Width};
use crate::model::{AccessRef, ArrayId, ArrayKind, Scop, Stmt};

pub(super) struct Expander<'a> {
    pub setting: Setting<'a>,
    pub names: Names,
    /// The most room that a product has asked for.
    pub work_bytes: u64,
    /// The writes whose cells the loops around the present step hold, and their slots.
    pub held: Vec<(AccessRef, SlotId)>,
    /// Those of the sum in lanes that the present step is part of.
    pub partials: Option<Partials>,
    /// The innermost loop with copies around the present step, and how far it goes from group to group.
    pub jammed_around: Option<(Var, i64)>,
}

pub fn expand(setting: Setting, ast: &Ast) -> Program {
    let scop = setting.scop;
    // A product has a variable for each coordinate, after those of the loops around it.
    let vars = ast.runs().map(|run| run.depth + scop.depth()).max().unwrap_or(0);
    let slots = scop.array_ids().filter_map(|array| slot_for(scop, array)).collect();
    let mut expander = Expander {
        setting,
        names: Names { slots, vars, regs: 0 },
        work_bytes: 0,
        held: Vec::new(),
        partials: None,
        jammed_around: None,
    };
    let body = expander.steps(ast);
    let Expander { names, work_bytes, .. } = expander;
    Program { names, buffers: Vec::new(), work_bytes, home: Home::Heap, stays_scalar: false, body }
}

/// Scalars live in slots, and so do buffers all of whose dimensions are folded.
fn slot_for(scop: &Scop, array: ArrayId) -> Option<Slot> {
    let scope = match &scop.arrays[array].kind {
        ArrayKind::Scalar { .. } => Scope::Region,
        ArrayKind::Buffer { folded, .. } if !folded.contains(&None) => {
            folded.iter().flatten().max().map_or(Scope::Region, |&depth| Scope::Iteration(depth))
        }
        _ => return None,
    };
    Some(Slot { ty: Type::scalar(scop.arrays[array].element), scope, array: Some(array) })
}

fn finish_of(scop: &Scop, inner: &ast::Loop) -> Finish {
    // Around a loop that LLVM cannot unroll fully, there is nothing to gain from unrolling or vectors.
    if inner.body.has_product() || inner.body.loops().any(|own| !own.has_constant_length()) {
        return Finish::Final;
    }
    let only_reduces = |stmt: &Stmt| stmt.reductions().len() == stmt.writes().len();
    let is_plain = inner.width() == Width::ONE && inner.style.sum.is_none() && !inner.has_constant_length();
    let is_reducing = is_plain && inner.body.runs().all(|run| only_reduces(&scop.stmts[run.stmt]));
    if is_reducing && !inner.style.held.is_empty() { Finish::Reducing } else { Finish::Free }
}

impl Expander<'_> {
    fn steps(&mut self, ast: &Ast) -> Vec<Step> {
        match ast {
            Ast::Block(children) => children.iter().flat_map(|child| self.steps(child)).collect(),
            Ast::For(inner) => self.holding(inner, |this| this.summing(inner, |this| this.for_loop(inner))),
            Ast::If(condition, branches) => {
                let (then, otherwise) = (self.steps(&branches[0]), self.steps(&branches[1]));
                vec![Step::If { condition: condition.clone(), then, otherwise }]
            }
            Ast::Run(run) => vec![self.instance(run)],
            Ast::Product(kernel) => self.product(kernel),
        }
    }

    fn for_loop(&mut self, inner: &ast::Loop) -> Step {
        let jammed_around = self.jammed_around;
        if inner.style.copies.is_some() {
            self.jammed_around = Some((Var::Numbered(inner.depth), inner.step * inner.width().iterations()));
        }
        let lowered = Loop {
            var: Var::Numbered(inner.depth),
            depth: inner.depth,
            first: inner.first.clone(),
            last: inner.last.clone(),
            step: Expr::int(inner.step),
            width: inner.width(),
            finish: finish_of(self.setting.scop, inner),
            is_phase: false,
            body: self.steps(&inner.body),
        };
        self.jammed_around = jammed_around;
        match &inner.style.sum {
            Some(sum) => self.sum_in_lanes(inner, sum, lowered),
            None if inner.style.threads => threads::share_loop(self, inner, lowered),
            None => Step::For(lowered),
        }
    }
}
