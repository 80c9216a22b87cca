//! Runs the iterations of each group in the lanes of vectors, whatever the body holds.
//!
//! A value that is the same in all lanes stays a scalar. A condition or a bound that is not becomes a
//! mask, and lanes that are off touch no memory, trap on nothing and call nothing. An operation
//! without a vector form runs lane by lane. [`predicate`](super::predicate) does the same for the
//! branches within a statement.

use super::Setting;
use crate::isl::AstOp;
use crate::loops::{Access, Cell, Definition, End, Expr, Group, Loop, Memory, Names, Pattern, Place, Program, Reg};
use crate::loops::{Scope, Slot, SlotId, Step, Store, Type, Value, Var, substitute};
use crate::model::{ArrayKind, Opcode, Operation, Scop, Ty};
use crate::target::WIDEST_SPACING;
use std::collections::{HashMap, HashSet};

/// The lanes that a step runs in.
#[derive(Clone, Copy)]
pub(super) struct Mask {
    /// `None` for all.
    pub reg: Option<Reg>,
    /// At least one is on, so what is the same in all lanes can run without a mask.
    pub has_lane_on: bool,
}

impl Mask {
    pub const ALL: Mask = Mask { reg: None, has_lane_on: true };
}

/// What differs between the lanes.
#[derive(Clone, Default)]
pub(super) struct Varying {
    pub regs: HashSet<Reg>,
    /// Of the slots that are local to a unit.
    pub slots: HashSet<SlotId>,
}

pub(super) struct Vectorizer<'a> {
    setting: Setting<'a>,
    pub names: &'a mut Names,
    pub lanes: u32,
    depth: usize,
    /// The lanes that have an iteration at all.
    present: Option<Reg>,
    pub varying: Varying,
    /// The vector that stands for each varying slot.
    wide_slots: HashMap<SlotId, SlotId>,
}

pub fn vectorize(setting: Setting, program: &mut Program) {
    program.body = vectorize_groups(setting, &mut program.names, std::mem::take(&mut program.body));
}

fn vectorize_groups(setting: Setting, names: &mut Names, steps: Vec<Step>) -> Vec<Step> {
    let mut rewritten = Vec::new();
    for step in steps {
        match step {
            Step::Group(group) => rewritten.extend(vectorize_group(setting, names, group)),
            _ => rewritten.push(step.map_bodies(|body| vectorize_groups(setting, names, body))),
        }
    }
    rewritten
}

pub(super) fn vectorize_group(setting: Setting, names: &mut Names, mut group: Group) -> Vec<Step> {
    assert!(group.width.copies == 1, "copies are jammed before lanes are made");
    let lanes = group.width.lanes;
    if lanes == 1 {
        substitute(&mut group.body, group.var, &group.first);
        return vectorize_groups(setting, names, group.body);
    }
    let (value, mut steps) = (group.first.add(group.step, &Var::Lane.into()), Vec::new());
    substitute(&mut group.body, group.var, &value);
    let present = group.last.map(|last| names.define(&mut steps, Type::mask(lanes), Value::Test(value.at_most(&last))));
    let (varying, wide_slots) = (Varying::default(), HashMap::new());
    let mut vectorizer = Vectorizer { setting, names, lanes, depth: group.depth, present, varying, wide_slots };
    vectorizer.steps(group.body, Mask { reg: present, has_lane_on: true }, &mut steps);
    steps
}

/// By how many values of type `ty` a cell moves when `var` grows by 1, if that is a constant.
pub(super) fn spacing(scop: &Scop, cell: &Cell, var: Var, ty: Ty) -> Option<i64> {
    let mut bytes: i128 = 0;
    for (dim, subscript) in cell.subscripts.iter().enumerate().filter(|(_, subscript)| subscript.uses(var)) {
        let is_last = dim + 1 == cell.subscripts.len();
        let stride = match cell.memory {
            Memory::Work { bytes, .. } => bytes.into(),
            Memory::Array(array) => match &scop.arrays[array].kind {
                ArrayKind::Buffer { .. } if is_last => scop.arrays[array].element.bytes.into(),
                ArrayKind::Buffer { .. } => return None,
                _ if dim < scop.pointer_dimensions(array) => return None,
                _ => scop.arrays[array].strides[dim].as_constant()?,
            },
        };
        bytes += stride * i128::from(subscript.slope(var)?);
    }
    // Flags take a byte each in memory, but a bit each in a vector.
    let is_whole = ty.kind != Ty::BOOL.kind && bytes % i128::from(ty.bytes) == 0;
    i64::try_from(bytes / i128::from(ty.bytes)).ok().filter(|_| is_whole)
}

impl Vectorizer<'_> {
    pub fn steps(&mut self, steps: Vec<Step>, mask: Mask, out: &mut Vec<Step>) {
        steps.into_iter().for_each(|step| self.step(step, mask, out));
    }

    pub fn rewritten(&mut self, steps: Vec<Step>, mask: Mask) -> Vec<Step> {
        let mut out = Vec::new();
        self.steps(steps, mask, &mut out);
        out
    }

    pub fn step(&mut self, step: Step, mask: Mask, out: &mut Vec<Step>) {
        let is_ragged = step.is_steered_by(Var::Lane);
        match step {
            Step::Define(definition) => self.define(definition, mask, out),
            Step::Store(store) => self.store(store, mask, out),
            Step::Flow(blocks) => self.flow(blocks, mask, out),
            Step::For(inner) if is_ragged => self.step(self.loop_for_all_lanes(inner), mask, out),
            Step::If { condition, then, otherwise } if is_ragged => {
                let holds = self.define_mask(out, Value::Test(condition));
                self.where_true(holds, then, mask, out);
                if !otherwise.is_empty() {
                    let fails = self.define_mask(out, Value::Not(holds));
                    self.where_true(fails, otherwise, mask, out);
                }
            }
            Step::Prefetch(_) => {
                let mut first_lane = [step];
                substitute(&mut first_lane, Var::Lane, &Expr::int(0));
                out.extend(first_lane);
            }
            Step::Let(_, ref value) if !value.uses(Var::Lane) => out.push(step),
            Step::For(_) | Step::If { .. } | Step::Unit(_) => {
                out.push(step.map_bodies(|own| self.rewritten(own, mask)))
            }
            _ => unreachable!("this step cannot run in lanes"),
        }
    }

    pub fn define_mask(&mut self, out: &mut Vec<Step>, value: Value) -> Reg {
        let reg = self.names.define(out, Type::mask(self.lanes), value);
        self.varying.regs.insert(reg);
        reg
    }

    pub fn any_lane(&mut self, out: &mut Vec<Step>, mask: Reg) -> Reg {
        self.names.define(out, Type::mask(1), Value::Any(mask))
    }

    /// The lanes of `mask` in which `holds` is true.
    pub fn narrowed(&mut self, out: &mut Vec<Step>, mask: Mask, holds: Reg) -> Reg {
        mask.reg.map_or(holds, |outer| self.define_mask(out, Value::Both(outer, holds)))
    }

    fn where_true(&mut self, holds: Reg, steps: Vec<Step>, mask: Mask, out: &mut Vec<Step>) {
        let lanes = self.narrowed(out, mask, holds);
        let condition = self.any_lane(out, lanes);
        out.push(Step::When { condition, body: self.rewritten(steps, Mask { reg: Some(lanes), has_lane_on: true }) });
    }

    /// A loop over the iterations of all lanes, in which each lane tests whether it has the iteration.
    fn loop_for_all_lanes(&self, inner: Loop) -> Step {
        let (var, lanes) = (Expr::from(inner.var), [Expr::int(0), Expr::int(i64::from(self.lanes) - 1)]);
        let above = inner.first.operands_of(AstOp::Max).into_iter().map(|first| first.at_most(&var));
        let below = inner.last.operands_of(AstOp::Min).into_iter().map(|last| var.at_most(&last));
        let mut tests: Vec<Expr> = above.chain(below).filter(|test| test.uses(Var::Lane)).collect();
        let mut step = inner.step.clone();
        if inner.first.uses(Var::Lane) && step.as_int() != Some(1) {
            let remainder = Expr::op(AstOp::Rem, vec![var.minus(&inner.first), step]);
            tests.push(Expr::op(AstOp::Eq, vec![remainder, Expr::int(0)]));
            step = Expr::int(1);
        }
        let has_iteration = tests.iter().fold(Expr::int(1), |all, test| all.and(test));
        Step::For(Loop {
            first: inner.first.bound(End::Least, Var::Lane, &lanes),
            last: inner.last.bound(End::Greatest, Var::Lane, &lanes),
            step,
            body: vec![Step::only_if(has_iteration, inner.body)],
            ..inner
        })
    }

    fn slot_varies(&self, varying: &Varying, slot: SlotId) -> bool {
        match self.names.slots[slot].scope {
            Scope::Local => varying.slots.contains(&slot),
            scope => scope.is_within(self.depth),
        }
    }

    /// Whether a value differs between the lanes, given what else does.
    pub fn varies(&self, varying: &Varying, value: &Value) -> bool {
        let has_own_lanes = match value {
            Value::Load(Access { place: Place::Slot(slot), .. }) => self.slot_varies(varying, *slot),
            Value::Load(Access { place: Place::Cell(cell), .. }) => {
                self.has_room_for_each_lane(cell.memory) || cell.subscripts.iter().any(|own| own.uses(Var::Lane))
            }
            Value::Formula(terms, _) => terms.iter().any(|(_, expr)| expr.uses(Var::Lane)),
            _ => false,
        };
        has_own_lanes || value.inputs().iter().any(|input| varying.regs.contains(input))
    }

    fn define(&mut self, mut definition: Definition, mask: Mask, out: &mut Vec<Step>) {
        let may_trap = matches!(definition.value, Value::Compute(operation, _) if !operation.speculatable);
        let is_vector = self.varies(&self.varying, &definition.value) || (may_trap && !mask.has_lane_on);
        if is_vector {
            definition.ty.lanes = self.lanes;
            self.varying.regs.insert(definition.result);
        } else {
            self.varying.regs.remove(&definition.result);
        }
        let element = definition.ty.element;
        definition.value = match definition.value.clone() {
            Value::Load(access) if is_vector => Value::Load(self.wide_load(access, element, mask)),
            Value::Load(access) => Value::Load(self.shared_load(access, mask, out)),
            Value::Compute(operation, inputs) if is_vector => self.compute(&definition, operation, inputs, mask, out),
            Value::Compute(operation, inputs) if !mask.has_lane_on => {
                Value::Compute(operation.without_promises(), inputs)
            }
            same => same,
        };
        out.push(Step::Define(definition));
    }

    pub fn wide_slot(&mut self, slot: SlotId) -> SlotId {
        let narrow = self.names.slots[slot].clone();
        let wide = Slot { ty: Type { lanes: self.lanes, ..narrow.ty }, ..narrow };
        *self.wide_slots.entry(slot).or_insert_with(|| self.names.new_slot(wide))
    }

    fn has_room_for_each_lane(&self, memory: Memory) -> bool {
        let Memory::Array(array) = memory else { return false };
        let ArrayKind::Buffer { period: Some(period), .. } = self.setting.scop.arrays[array].kind else { return false };
        period.is_of_lanes && (period.depth, period.count) == (self.depth, self.lanes.into())
    }

    /// The place of all lanes. Their cells count as evenly spaced if they are neighbours, or up to `widest` apart.
    fn wide_place(&mut self, place: Place, element: Ty, widest: i64) -> Place {
        let is_cheap = |spacing: &i64| *spacing == -1 || (1..=widest).contains(spacing);
        match place {
            Place::Slot(slot) => Place::Slot(self.wide_slot(slot)),
            Place::Cell(mut cell) => {
                // A cell of such a buffer lives within one iteration, so any place will do that no other lane has.
                if let (true, Some(last)) = (self.has_room_for_each_lane(cell.memory), cell.subscripts.last_mut()) {
                    *last = Var::Lane.into();
                }
                let spacing = spacing(self.setting.scop, &cell, Var::Lane, element).filter(is_cheap);
                Place::Cell(Cell { pattern: spacing.map_or(Pattern::Scattered, Pattern::Spaced), ..cell })
            }
            Place::Pointer(..) => place,
        }
    }

    fn wide_load(&mut self, access: Access, element: Ty, mask: Mask) -> Access {
        let place = self.wide_place(access.place, element, WIDEST_SPACING);
        Access { mask: mask.reg.filter(|_| !matches!(place, Place::Slot(_))), place, ..access }
    }

    /// A load of one cell for all lanes, which must not happen if none is on.
    fn shared_load(&mut self, access: Access, mask: Mask, out: &mut Vec<Step>) -> Access {
        let is_safe = mask.has_lane_on || matches!(access.place, Place::Slot(_));
        Access { mask: mask.reg.filter(|_| !is_safe).map(|lanes| self.any_lane(out, lanes)), ..access }
    }

    fn store(&mut self, mut store: Store, mask: Mask, out: &mut Vec<Step>) {
        let is_slot = matches!(store.access.place, Place::Slot(_));
        if let Place::Slot(slot) = store.access.place
            && !self.slot_varies(&self.varying, slot)
        {
            assert!(self.names.slots[slot].scope == Scope::Local, "lanes do not write a slot that they share");
            return out.push(Step::Store(store));
        }
        store.ty.lanes = self.lanes;
        let widest = self.setting.target.widest_store_spacing(store.ty.element.bytes);
        store.access.place = self.wide_place(store.access.place, store.ty.element, widest);
        // What a slot holds in the lanes that have no iteration does not matter.
        store.access.mask = mask.reg.filter(|_| !(is_slot && mask.reg == self.present));
        match mask.reg.filter(|_| self.setting.target.slow_masked_stores && !mask.has_lane_on && !is_slot) {
            Some(lanes) => {
                let condition = self.any_lane(out, lanes);
                out.push(Step::When { condition, body: vec![Step::Store(store)] });
            }
            None => out.push(Step::Store(store)),
        }
    }

    fn compute(
        &mut self,
        definition: &Definition,
        operation: Operation,
        mut inputs: Vec<Reg>,
        mask: Mask,
        out: &mut Vec<Step>,
    ) -> Value {
        let in_a_register = (self.setting.target.vector_bytes / definition.ty.element.bytes).max(1) as u32;
        let most_lanes = if self.lanes.is_power_of_two() { self.lanes.min(in_a_register) } else { 1 };
        let operation = operation.without_promises().with_one_library_call(most_lanes);
        let needs_scalar = |(index, input)| operation.keeps_scalar(index) && self.varying.regs.contains(input);
        if !operation.vectorizable || inputs.iter().enumerate().any(needs_scalar) {
            return Value::EachLane(operation, inputs, mask.reg.filter(|_| !operation.speculatable));
        }
        if operation.opcode == Opcode::LibrarySqrt {
            self.set_errno_for_roots(definition, operation, inputs[0], mask, out);
            return Value::Compute(Operation::plain(Opcode::Sqrt), inputs);
        }
        match mask.reg.filter(|_| !operation.speculatable) {
            None => Value::Compute(operation, inputs),
            Some(lanes) if operation.opcode.is_integer_division() => {
                let one = self.constant(out, definition.ty.element, 1);
                inputs[1] = self.names.define(out, definition.ty, Value::Blend(lanes, [inputs[1], one]));
                Value::Compute(operation, inputs)
            }
            Some(lanes) => Value::EachLane(operation, inputs, Some(lanes)),
        }
    }

    fn constant(&mut self, out: &mut Vec<Step>, element: Ty, value: i64) -> Reg {
        self.names.define(out, Type::scalar(element), Value::number(Expr::int(value)))
    }

    /// The vector instruction gives the roots. If an operand is negative, one call of the library sets `errno`.
    fn set_errno_for_roots(&mut self, root: &Definition, call: Operation, input: Reg, mask: Mask, out: &mut Vec<Step>) {
        let scalar = Type::scalar(root.ty.element);
        let zero = self.names.define(out, scalar, Value::Zero);
        let is_negative = self.define_mask(out, Value::Compute(Operation::plain(Opcode::FLess), vec![input, zero]));
        let lanes = self.narrowed(out, mask, is_negative);
        let (condition, mut body) = (self.any_lane(out, lanes), Vec::new());
        let integer = self.constant(&mut body, Ty::INDEX, -1);
        let operand =
            self.names.define(&mut body, scalar, Value::Compute(Operation::plain(Opcode::SiToFp), vec![integer]));
        let value = Value::Compute(call, vec![operand]);
        body.push(Step::Define(Definition { result: self.names.new_reg(), ty: scalar, value, source: root.source }));
        out.push(Step::When { condition, body });
    }
}
