//! Cuts each wide loop into groups of iterations: first the widest, then what those leave over.
//!
//! ```text
//! for i = 0 to n - 1 copies 2 lanes 4   =>   for g = 0 to n - 8 step 8 { group i = g copies 2 lanes 4 }
//!                                            for g = 8 * (n / 8) to n - 1 step 4 { group i = g to n - 1 lanes 4 }
//! ```
//!
//! Without masks, or where they are slower, whole vectors and then single iterations take the rest. Inside a group,
//! a step that differs between its iterations is cut too, so that most of it does not (see [`ragged`]).

use super::ragged::{self, Spread};
use crate::decline::limit;
use crate::limits;
use crate::loops::{
    Access, Expr, Finish, Group, Loop, Names, Place, Program, Step, Store, Unit, Width, any_step, size, visit,
};
use crate::target::Target;

/// As many steps take as long as one of AVX2's masked stores, which AMD's processors run as microcode.
const STEPS_OF_A_SLOW_MASKED_STORE: usize = 50;

/// Around a loop, single vectors wait for their own sums. So what many copies leave over first goes in groups
/// of so many, if the body has at most so many steps.
const LEFTOVER_COPIES: u32 = 3;
const MOST_STEPS_FOR_LEFTOVER_COPIES: usize = 24;

struct Grouper<'a> {
    names: &'a mut Names,
    target: Target,
}

/// What is around a step.
#[derive(Clone, Default)]
struct Around {
    groups: Vec<Spread>,
    has_lanes: bool,
    /// It is on the fringe of a group, where small code matters more than fast code.
    is_fringe: bool,
}

pub fn group_iterations(target: Target, program: &mut Program) {
    let mut grouper = Grouper { names: &mut program.names, target };
    program.body = grouper.steps(std::mem::take(&mut program.body), &Around::default());
}

fn is_plainly_empty(first: &Expr, last: &Expr) -> bool {
    first.at_most(last).as_int() == Some(0)
}

/// Whether each iteration walks along a row of its own. Under a mask that takes gathers or scatters, which are
/// slower than the few iterations that are left.
fn walks_rows(outer: &Loop) -> bool {
    let walks_a_row = |inner: &Loop, step: &Step| {
        let Some(Access { place: Place::Cell(cell), .. }) = step.access() else { return false };
        let Some((column, rows)) = cell.subscripts.split_last() else { return false };
        column.uses(inner.var) && rows.iter().any(|row| row.uses(outer.var))
    };
    any_step(
        &outer.body,
        &|step| matches!(step, Step::For(inner) if any_step(&inner.body, &|own| walks_a_row(inner, own))),
    )
}

/// Whether half a vector's iterations, which is the usual rest, take less time than their slow masked stores.
fn does_little_but_store(inner: &Loop) -> bool {
    let mut stores = 0;
    visit(&inner.body, &mut |step| {
        stores += usize::from(matches!(step, Step::Store(Store { access: Access { place: Place::Cell(_), .. }, .. })));
    });
    let is_innermost = !any_step(&inner.body, &|step| matches!(step, Step::For(_)));
    is_innermost && size(&inner.body) * (inner.width.lanes as usize / 2) < stores * STEPS_OF_A_SLOW_MASKED_STORE
}

fn holds_a_small_loop(outer: &Loop) -> bool {
    size(&outer.body) <= MOST_STEPS_FOR_LEFTOVER_COPIES && any_step(&outer.body, &|step| matches!(step, Step::For(_)))
}

fn masks_pay(target: Target, inner: &Loop) -> bool {
    let has_no_mask = |step: &Step| match step.typed_access() {
        Some((Access { place: Place::Cell(cell), .. }, ty)) => {
            !target.can_mask(ty.element.bytes) && cell.subscripts.iter().any(|own| own.uses(inner.var))
        }
        _ => false,
    };
    let are_slower = || walks_rows(inner) || (target.slow_masked_stores && does_little_but_store(inner));
    target.masks && !any_step(&inner.body, &has_no_mask) && !are_slower()
}

impl Around {
    fn steers(&self, step: &Step) -> bool {
        self.groups.iter().any(|group| step.is_steered_by(group.var))
    }

    fn fringe(&self) -> Around {
        Around { is_fringe: true, ..self.clone() }
    }
}

impl Grouper<'_> {
    fn steps(&mut self, steps: Vec<Step>, around: &Around) -> Vec<Step> {
        let steps: Vec<Step> = steps.into_iter().flat_map(|step| self.step(step, around)).collect();
        limit(size(&steps) <= limits::STEPS, "operations in the new code");
        steps
    }

    fn step(&mut self, step: Step, around: &Around) -> Vec<Step> {
        let is_ragged = around.steers(&step);
        match step {
            Step::For(inner) if is_ragged => self.ragged_loop(inner, around),
            Step::For(inner) => self.even_loop(inner, around),
            Step::If { .. } if is_ragged => vec![self.ragged_branch(step, around)],
            Step::Group(group) => vec![self.group(group, around)],
            Step::Unit(_) => vec![step],
            _ => vec![step.map_bodies(|body| self.steps(body, around))],
        }
    }

    fn group(&mut self, group: Group, around: &Around) -> Step {
        let mut inside = around.clone();
        inside.groups.push(Spread { var: group.var, range: group.range(), copies: group.width.copies });
        inside.has_lanes |= group.width.lanes > 1;
        Step::Group(Group { body: self.steps(group.body, &inside), ..group })
    }

    fn ragged_loop(&mut self, inner: Loop, around: &Around) -> Vec<Step> {
        if around.is_fringe || inner.step.as_int() != Some(1) {
            // Where its pieces start differs between the copies, so each must go through all of them at once.
            return vec![Step::Unit(Unit { stmt: None, body: self.even_loop(inner, &around.fringe()) })];
        }
        let ragged::Pieces { head, middle, tail } = ragged::cut(inner, &around.groups);
        let mut steps = Vec::new();
        steps.extend(head.into_iter().flat_map(|head| self.even_loop(head, &around.fringe())));
        steps.extend(self.even_loop(middle, around));
        steps.extend(tail.into_iter().flat_map(|tail| self.even_loop(tail, &around.fringe())));
        steps
    }

    /// Copies run a branch one after another, unless all of them take it.
    fn ragged_branch(&mut self, branch: Step, around: &Around) -> Step {
        let Step::If { condition, then, .. } = &branch else { unreachable!("it is a branch") };
        let parts_copies = around.groups.iter().any(|group| group.copies > 1 && condition.uses(group.var));
        let is_worth_a_copy = parts_copies && !around.is_fringe && any_step(then, &|step| matches!(step, Step::For(_)));
        let always = if is_worth_a_copy { ragged::throughout(condition, &around.groups) } else { Expr::int(0) };
        let together = if always.as_int() == Some(0) { None } else { Some(self.steps(then.clone(), around)) };
        let apart = branch.map_bodies(|body| self.steps(body, &around.fringe()));
        match together {
            Some(then) => Step::If { condition: always, then, otherwise: vec![apart] },
            None => apart,
        }
    }

    fn even_loop(&mut self, mut inner: Loop, around: &Around) -> Vec<Step> {
        if around.is_fringe {
            inner.width.copies = 1;
            inner.finish = Finish::Verbatim;
        }
        let Width { copies, lanes } = inner.width;
        let mut steps = Vec::new();
        if copies > 1 {
            steps.extend(self.full_groups(&mut inner, Width { copies, lanes }, around));
        }
        if copies >= 2 * LEFTOVER_COPIES && lanes > 1 && holds_a_small_loop(&inner) {
            steps.extend(self.full_groups(&mut inner, Width { copies: LEFTOVER_COPIES, lanes }, around));
        }
        let has_masks = lanes > 1 && masks_pay(self.target, &inner);
        if lanes > 1 && (copies == 1 || !has_masks) {
            steps.extend(self.full_groups(&mut inner, Width { copies: 1, lanes }, around));
        }
        if is_plainly_empty(&inner.first, &inner.last) {
            return steps;
        }
        // What is left is less than one group of the widest.
        if inner.width != Width::ONE {
            inner.finish = Finish::Verbatim;
        }
        if has_masks {
            let last = inner.last.clone();
            steps.push(self.loop_of_groups(&inner, Width { copies: 1, lanes }, Some(last), around));
            return steps;
        }
        if around.has_lanes || (!around.groups.is_empty() && inner.finish != Finish::Reducing) {
            inner.finish = inner.finish.max(Finish::Final);
        }
        steps.push(Step::For(Loop { width: Width::ONE, body: self.steps(inner.body, around), ..inner }));
        steps
    }

    /// A loop over as many whole groups as there are. `inner` keeps the iterations after them.
    fn full_groups(&mut self, inner: &mut Loop, width: Width, around: &Around) -> Option<Step> {
        let step = inner.step.as_int().expect("a wide loop has a constant step");
        let stride = step * width.iterations();
        if is_plainly_empty(&inner.first.plus(stride - step), &inner.last) {
            return None;
        }
        let groups = self.loop_of_groups(inner, width, None, around);
        inner.first = inner.first_after_strides(stride);
        Some(groups)
    }

    /// With a `last` iteration, the final group may stick out past it.
    fn loop_of_groups(&mut self, inner: &Loop, width: Width, last: Option<Expr>, around: &Around) -> Step {
        let step = inner.step.as_int().expect("a wide loop has a constant step");
        let (start, stride) = (self.names.new_var(), step * width.iterations());
        let last_start = if last.is_some() { inner.last.clone() } else { inner.last.plus(step - stride) };
        let body = inner.body.clone();
        let group = Group { var: inner.var, depth: inner.depth, first: start.into(), step, width, last, body };
        let body = vec![self.group(group, around)];
        Step::For(inner.in_strides(start, last_start, stride, body))
    }
}
