//! Writes out the copies of each group.
//!
//! The copies share every loop and branch that is the same for all of them. They go through a unit,
//! and through any step that is not the same, one after another. Each gets its own private slots.

use crate::loops::{Expr, Finish, Group, Loop, Names, Place, Program, Scope, SlotId, Step, Value, Var, Width};
use crate::loops::{any_step, substitute, visit_mut};
use std::collections::HashMap;

pub fn jam(program: &mut Program) {
    let mut interleaved = Vec::new();
    find_interleaved(&program.body, Width::ONE, &mut interleaved);
    // LLVM would gather the copies into vectors, which pays only for operations as slow as a division.
    program.stays_scalar = !interleaved.is_empty()
        && !interleaved.into_iter().any(has_slow_operation)
        && !any_step(&program.body, &|step| matches!(step, Step::For(Loop { finish: Finish::Reducing, .. })));
    program.body = jam_groups(&mut program.names, std::mem::take(&mut program.body));
}

/// The bodies of the instances that will have several copies and no lanes.
fn find_interleaved<'s>(steps: &'s [Step], around: Width, found: &mut Vec<&'s [Step]>) {
    for step in steps {
        match step {
            Step::Unit(unit) if unit.stmt.is_some() && around.copies > 1 && around.lanes == 1 => found.push(&unit.body),
            Step::Group(Group { width, body, .. }) => {
                let both = Width { copies: around.copies * width.copies, lanes: around.lanes * width.lanes };
                find_interleaved(body, both, found);
            }
            _ => step.bodies().into_iter().for_each(|body| find_interleaved(body, around, found)),
        }
    }
}

fn has_slow_operation(steps: &[Step]) -> bool {
    any_step(
        steps,
        &|step| matches!(step, Step::Define(own) if matches!(own.value, Value::Compute(own, _) if own.slow)),
    )
}

/// Outer groups first, so that at each unit the copies of an inner group are next to each other.
fn jam_groups(names: &mut Names, steps: Vec<Step>) -> Vec<Step> {
    let mut jammed = Vec::new();
    for step in steps {
        match step {
            Step::Group(group) if group.width.copies > 1 => {
                let steps = Copies::write_out(names, group);
                jammed.extend(jam_groups(names, steps));
            }
            _ => jammed.push(step.map_bodies(|body| jam_groups(names, body))),
        }
    }
    jammed
}

struct Copies<'a> {
    names: &'a mut Names,
    var: Var,
    depth: usize,
    /// What each copy has in place of the variable.
    values: Vec<Expr>,
    /// By slot and copy. The first copy keeps the slots as they are.
    slots: HashMap<(SlotId, usize), SlotId>,
}

impl Copies<'_> {
    /// A group with lanes stays, as a group of one copy.
    fn write_out(names: &mut Names, group: Group) -> Vec<Step> {
        assert!(group.last.is_none(), "a group with copies is whole");
        let Width { copies, lanes } = group.width;
        let start = if lanes > 1 { group.var.into() } else { group.first.clone() };
        let values = (0..copies).map(|copy| start.plus(group.step * i64::from(copy * lanes))).collect();
        let mut copies = Copies { names, var: group.var, depth: group.depth, values, slots: HashMap::new() };
        let body = copies.together(group.body);
        if lanes > 1 { vec![Step::Group(Group { width: Width { copies: 1, lanes }, body, ..group })] } else { body }
    }

    fn together(&mut self, steps: Vec<Step>) -> Vec<Step> {
        let mut jammed = Vec::new();
        for step in steps {
            match &step {
                Step::Let(_, value) => {
                    assert!(!value.uses(self.var), "copies share their variables");
                    jammed.push(step);
                }
                Step::For(_) | Step::Group(_) | Step::If { .. } if !step.is_steered_by(self.var) => {
                    jammed.push(step.map_bodies(|body| self.together(body)));
                }
                _ => jammed.extend((0..self.values.len()).map(|copy| self.copy_of(&step, copy))),
            }
        }
        jammed
    }

    fn copy_of(&mut self, step: &Step, copy: usize) -> Step {
        let mut own = [step.clone()];
        substitute(&mut own, self.var, &self.values[copy]);
        visit_mut(&mut own, &mut |step| {
            if let Some(Place::Slot(slot)) = step.access_mut().map(|access| &mut access.place) {
                *slot = self.slot_in(*slot, copy);
            }
        });
        let [own] = own;
        own
    }

    fn slot_in(&mut self, slot: SlotId, copy: usize) -> SlotId {
        let original = self.names.slots[slot].clone();
        if copy == 0 || original.scope == Scope::Local || !original.scope.is_within(self.depth) {
            return slot;
        }
        *self.slots.entry((slot, copy)).or_insert_with(|| self.names.new_slot(original))
    }
}
