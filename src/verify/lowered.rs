//! Runs a lowered program, at any stage, beside what the model did at the same sizes.

use super::index::Indices;
use super::integers;
use super::memory::{ByHash, Location, Trace};
use super::values::{Kind, Symbol, has_effect, mix};
use super::{Fuel, Stop};
use crate::loops::{
    Access, Block, Cell, Columns, Definition, Exit, Expr, Group, Loop, Memory, Pattern, Place, Program, Reg,
};
use crate::loops::{Scope, SlotId, Step, Store, Team, Type, Value};
use crate::model::{ArrayId, ArrayKind, Opcode, Operation, Scop, Ty};

/// How many threads a team is taken to have.
const THREADS: i64 = 3;

type Ran<T = ()> = Result<T, Stop>;

/// One for each lane.
type Lanes = Vec<Symbol>;

/// What one lane of an access touches.
enum Target {
    /// The first cell, and how many there are.
    Cells(Location, u64),
    Work(u64),
}

struct Machine<'a> {
    scop: &'a Scop,
    program: &'a Program,
    expected: &'a Trace,
    indices: Indices<'a>,
    fuel: &'a mut Fuel,
    regs: Vec<Lanes>,
    /// By register, the type of one lane.
    types: Vec<Ty>,
    slots: Vec<Lanes>,
    /// What has been written to arrays and buffers, and to the work room by offset.
    cells: ByHash<Symbol>,
    work: ByHash<Symbol>,
}

fn fault<T>(what: impl Into<String>) -> Ran<T> {
    Err(Stop::Fault(what.into()))
}

pub fn run(scop: &Scop, program: &Program, params: &[i64], expected: &Trace, fuel: &mut Fuel) -> Ran {
    let start = |slot: &crate::loops::Slot| match slot.array.filter(|_| slot.scope == Scope::Region) {
        Some(array) => vec![Symbol::Plain(Location { array, subscripts: Vec::new() }.key())],
        None => vec![Symbol::Undefined; slot.ty.lanes as usize],
    };
    let mut machine = Machine {
        scop,
        program,
        expected,
        indices: Indices::new(params),
        fuel,
        regs: vec![Lanes::new(); program.names.regs],
        types: vec![Ty::BOOL; program.names.regs],
        slots: program.names.slots.iter().map(start).collect(),
        cells: ByHash::default(),
        work: ByHash::default(),
    };
    machine.steps(&program.body)?;
    machine.compare()
}

impl Machine<'_> {
    /// Names the first cell that differs, so that the message is the same on every run.
    fn compare(&self) -> Ran {
        let mut wrong: Vec<&Location> = Vec::new();
        for (key, touched) in self.expected.cells.iter().filter(|(_, touched)| touched.is_written) {
            let array = touched.location.array;
            let found = match self.scop.arrays[array].kind {
                ArrayKind::Scalar { escapes: true, .. } => {
                    self.program.names.slot_of(array).map(|slot| self.slots[slot.0][0])
                }
                _ if self.scop.arrays[array].is_memory() => Some(*self.cells.get(key).unwrap_or(&Symbol::Plain(*key))),
                _ => continue,
            };
            wrong.extend((found != Some(touched.value)).then_some(&touched.location));
        }
        match wrong.into_iter().min_by_key(|location| (location.array, &location.subscripts)) {
            Some(location) => fault(format!("leave another value in {}", location.text(self.scop))),
            None => Ok(()),
        }
    }

    fn steps(&mut self, steps: &[Step]) -> Ran {
        steps.iter().try_for_each(|step| self.step(step))
    }

    fn step(&mut self, step: &Step) -> Ran {
        self.fuel.burn(1)?;
        match step {
            Step::Let(var, value) => self.indices.set(*var, self.indices.value(value)),
            Step::For(inner) => self.for_loop(inner)?,
            Step::Group(group) => self.group(group)?,
            Step::Team(team) => self.team(team)?,
            Step::If { condition, then, otherwise } => {
                self.steps(if self.indices.holds(condition) { then } else { otherwise })?;
            }
            Step::Unit(unit) => self.steps(&unit.body)?,
            Step::Flow(blocks) => self.flow(blocks)?,
            Step::When { condition, body } if self.is_on(Some(*condition), 0)? => self.steps(body)?,
            Step::Repeat { body, condition } => {
                self.steps(body)?;
                while self.is_on(Some(*condition), 0)? {
                    self.steps(body)?;
                }
            }
            Step::Define(definition) => self.define(definition)?,
            Step::Columns(block) => {
                for (result, access) in self.columns(block)? {
                    self.define(&Definition { result, ty: block.ty, value: Value::Load(access), source: None })?;
                }
            }
            Step::StoreColumns(block) => {
                for (value, access) in self.columns(block)? {
                    self.store(&Store { access, ty: block.ty, value, source: None })?;
                }
            }
            Step::Store(store) => self.store(store)?,
            Step::When { .. } | Step::Prefetch(_) | Step::Print(_) => {}
        }
        Ok(())
    }

    fn for_loop(&mut self, inner: &Loop) -> Ran {
        let [first, last, step] = [&inner.first, &inner.last, &inner.step].map(|bound| self.indices.value(bound));
        for value in (first..=last).step_by(step as usize) {
            self.fuel.burn(1)?;
            self.indices.set(inner.var, value);
            self.steps(&inner.body)?;
        }
        Ok(())
    }

    fn group(&mut self, group: &Group) -> Ran {
        let [first, end] = group.range();
        let last = group.last.as_ref().map_or(end.clone(), |last| last.least(&end));
        self.for_loop(&Loop::plain(group.var, group.depth, [first, last], Expr::int(group.step), group.body.clone()))
    }

    /// The chunks run backward, each with private slots and a work room that hold nothing yet.
    fn team(&mut self, team: &Team) -> Ran {
        let [first, last] = team.range.each_ref().map(|bound| self.indices.value(bound));
        let length = ((last - first).max(0) / (THREADS * team.unit * team.chunks_per_thread) + 1) * team.unit;
        for chunk in (0..=(last - first).div_euclid(length)).rev() {
            self.work.clear();
            for (values, slot) in self.slots.iter_mut().zip(&self.program.names.slots) {
                if slot.scope.is_within(team.depth) {
                    values.fill(Symbol::Undefined);
                }
            }
            let start = first + chunk * length;
            self.indices.set(team.chunk[0], start);
            self.indices.set(team.chunk[1], last.min(start + length - 1));
            self.steps(&team.body)?;
        }
        Ok(())
    }

    fn flow(&mut self, blocks: &[Block]) -> Ran {
        let mut block = &blocks[0];
        loop {
            self.fuel.burn(1)?;
            self.steps(&block.body)?;
            let targets = block.exit.targets();
            let way = match block.exit {
                Exit::Leave => return Ok(()),
                Exit::Jump(_) => Some(0),
                Exit::Branch(input, _) | Exit::Switch(input, ..) if self.regs[input.0].len() == 1 => {
                    self.regs[input.0][0].choice(targets.len())
                }
                _ => None,
            };
            let Some(way) = way else { return fault("branch on what is undefined, or on a vector") };
            block = &blocks[targets[targets.len() - 1 - way].0];
        }
    }

    /// A scalar counts for all lanes.
    fn read(&self, reg: Reg, lane: usize) -> Symbol {
        match &self.regs[reg.0][..] {
            &[scalar] => scalar,
            lanes => lanes[lane],
        }
    }

    fn is_on(&self, mask: Option<Reg>, lane: usize) -> Ran<bool> {
        match mask.map(|mask| self.read(mask, lane).choice(2)) {
            None => Ok(true),
            Some(Some(bit)) => Ok(bit == 1),
            Some(None) => fault("use a mask that is undefined"),
        }
    }

    fn define(&mut self, definition: &Definition) -> Ran {
        let mut lanes = std::mem::take(&mut self.regs[definition.result.0]);
        lanes.clear();
        for lane in 0..definition.ty.lanes as usize {
            self.indices.lane = lane as i64;
            lanes.push(self.value_in_lane(definition, lane)?);
        }
        self.regs[definition.result.0] = lanes;
        self.types[definition.result.0] = definition.ty.element;
        Ok(())
    }

    /// The vectors of a block, each with its cells.
    fn columns(&self, Columns { regs, ty, first }: &Columns) -> Ran<Vec<(Reg, Access)>> {
        let (mut access, mut columns) = (first.clone(), Vec::new());
        for &reg in regs {
            columns.push((reg, access.clone()));
            let Place::Cell(Cell { memory, subscripts, .. }) = &mut access.place else {
                return fault("transpose a slot");
            };
            let last = subscripts.len() - 1;
            if self.fixed_stride(*memory, last, true) != Some(ty.element.bytes.into()) {
                return fault("take cells for neighbours that are not");
            }
            subscripts[last].constant += 1;
        }
        Ok(columns)
    }

    fn value_in_lane(&mut self, definition: &Definition, lane: usize) -> Ran<Symbol> {
        let element = definition.ty.element;
        Ok(match &definition.value {
            Value::Load(access) if self.is_on(access.mask, lane)? => self.load(access, definition.ty, lane)?,
            &Value::Same(value) => self.read(value, lane),
            &Value::Invariant(invariant) => Symbol::invariant(invariant),
            Value::Formula(terms, pointer) => {
                let products = terms
                    .iter()
                    .map(|(factor, own)| self.indices.polynomial(factor).wrapping_mul(self.indices.value(own)));
                Symbol::formula(products.fold(0, i64::wrapping_add), element, pointer.map(|own| self.read(own, lane)))
            }
            &Value::Fill(byte) => Symbol::derived(Kind::Fill, element.bytes, &[self.read(byte, lane)]),
            Value::Compute(operation, inputs) => self.compute(definition, *operation, inputs, lane)?,
            Value::EachLane(operation, inputs, mask) if self.is_on(*mask, lane)? => {
                self.compute(definition, *operation, inputs, lane)?
            }
            Value::Load(_) | Value::EachLane(..) | Value::Undefined => Symbol::Undefined,
            Value::Zero => Symbol::formula(0, element, None),
            Value::Test(condition) => Symbol::flag(self.indices.holds(condition)),
            &Value::Both(mask, value) => Symbol::flag(self.is_on(Some(mask), lane)? && self.is_on(Some(value), lane)?),
            &Value::Either(one, other) => Symbol::flag(self.is_on(Some(one), lane)? | self.is_on(Some(other), lane)?),
            &Value::Not(mask) => {
                self.read(mask, lane).choice(2).map_or(Symbol::Undefined, |bit| Symbol::flag(bit == 0))
            }
            &Value::Any(mask) => {
                let mut lanes = 0..self.regs[mask.0].len();
                Symbol::flag(lanes.try_fold(false, |any, lane| Ok(any | self.is_on(Some(mask), lane)?))?)
            }
            &Value::Blend(mask, [on, off]) => self.read(if self.is_on(Some(mask), lane)? { on } else { off }, lane),
            &Value::Words(pieces) => {
                let bytes = self.types[pieces.0].bytes;
                let word = self.regs[pieces.0].chunks((element.bytes / bytes) as usize).nth(lane);
                word.and_then(|word| integers::joined(word, bytes)).unwrap_or(Symbol::Undefined)
            }
            &Value::Total(vector) => {
                let add = |sum, own| integers::result(Opcode::Add, [element; 2], &[sum, own]);
                self.regs[vector.0].iter().copied().try_fold(Symbol::Plain(0), add).unwrap_or(Symbol::Undefined)
            }
            &Value::Dot(kind, sum, words) => {
                let words = words.map(|word| self.read(word, lane));
                integers::dot(kind, self.read(sum, lane), words).unwrap_or(Symbol::Undefined)
            }
        })
    }

    fn compute(&self, definition: &Definition, operation: Operation, inputs: &[Reg], lane: usize) -> Ran<Symbol> {
        let element = definition.ty.element;
        let from = inputs.first().map_or(element, |input| self.types[input.0]);
        let inputs: Lanes = inputs.iter().map(|&own| self.read(own, lane)).collect();
        let result = Symbol::result(operation, [from, element], definition.source, &inputs);
        let is_defused = operation.opcode.is_integer_division() && inputs[1] == Symbol::formula(1, element, None);
        if has_effect(operation)
            && !is_defused
            && result.hash().is_none_or(|hash| !self.expected.effects.contains(&hash))
        {
            return fault(format!(
                "run a '{}' that the original does not, and which may trap",
                operation.opcode.name()
            ));
        }
        Ok(result)
    }

    fn slot_lanes(&mut self, slot: SlotId, ty: Type) -> Ran<&mut Lanes> {
        let lanes = &mut self.slots[slot.0];
        if lanes.len() == ty.lanes as usize { Ok(lanes) } else { fault("use a slot at another width than its own") }
    }

    fn load(&mut self, access: &Access, ty: Type, lane: usize) -> Ran<Symbol> {
        if let Place::Slot(slot) = access.place {
            return Ok(self.slot_lanes(slot, ty)?[lane]);
        }
        match self.target(&access.place, ty, lane)? {
            Target::Work(offset) => Ok(*self.work.get(&mix(offset, 0)).unwrap_or(&Symbol::Undefined)),
            Target::Cells(first, cells) => first.read(self.scop, cells, |location| {
                let key = location.key();
                let is_memory = self.scop.arrays[location.array].is_memory();
                if is_memory && !self.expected.cells.contains_key(&key) {
                    return fault(format!("read {}, which the original does not touch", location.text(self.scop)));
                }
                Ok(self.cells.get(&key).copied().unwrap_or(if is_memory {
                    Symbol::Plain(key)
                } else {
                    Symbol::Undefined
                }))
            }),
        }
    }

    /// Lanes may store in any order, so they take the one that the source does not.
    fn store(&mut self, Store { access, ty, value, .. }: &Store) -> Ran {
        for lane in (0..ty.lanes as usize).rev() {
            self.indices.lane = lane as i64;
            let value = self.read(*value, lane);
            match &access.place {
                _ if !self.is_on(access.mask, lane)? => {}
                &Place::Slot(slot) => self.slot_lanes(slot, *ty)?[lane] = value,
                place => match self.target(place, *ty, lane)? {
                    Target::Work(offset) => _ = self.work.insert(mix(offset, 0), value),
                    Target::Cells(first, cells) => first.write(cells, value, |cell, own| self.write_cell(cell, own))?,
                },
            }
        }
        Ok(())
    }

    fn write_cell(&mut self, location: &Location, value: Symbol) -> Ran {
        let key = location.key();
        if self.scop.arrays[location.array].is_memory()
            && self.expected.cells.get(&key).is_none_or(|own| !own.is_written)
        {
            return fault(format!("write {}, which the original does not", location.text(self.scop)));
        }
        self.cells.insert(key, value);
        Ok(())
    }

    fn target(&mut self, place: &Place, ty: Type, lane: usize) -> Ran<Target> {
        let cell = match place {
            Place::Cell(cell) => cell,
            &Place::Pointer(array, address) => {
                let Some(address) = self.read(address, lane).hash() else { return fault("use an undefined address") };
                return Ok(Target::Cells(Location::at_address(self.scop, array, address), 1));
            }
            Place::Slot(_) => unreachable!("a slot is no memory"),
        };
        let subscripts: Vec<i64> = cell.subscripts.iter().map(|subscript| self.indices.value(subscript)).collect();
        if let (Pattern::Spaced(spacing), 1..) = (cell.pattern, lane) {
            self.check_spacing(cell, &subscripts, spacing * ty.element.bytes as i64)?;
        }
        match cell.memory {
            Memory::Work { offset, length, bytes } => match u64::try_from(subscripts[0]) {
                Ok(index) if index < length && offset + length * bytes <= self.program.work_bytes => {
                    Ok(Target::Work(offset + index * bytes))
                }
                _ => fault("leave the room for a pack"),
            },
            Memory::Array(array) => {
                self.check_bounds(array, &subscripts)?;
                let cells = ty.element.bytes.div_ceil(self.scop.arrays[array].element.bytes);
                Ok(Target::Cells(Location { array, subscripts }, cells))
            }
        }
    }

    /// The present lane's cell, at these subscripts, must lie so many bytes past that of the lane before.
    fn check_spacing(&mut self, cell: &Cell, subscripts: &[i64], expected: i64) -> Ran {
        self.indices.lane -= 1;
        let mut distance = Some(0);
        for (dim, (own, subscript)) in subscripts.iter().zip(&cell.subscripts).enumerate() {
            let steps = i128::from(own - self.indices.value(subscript));
            if steps != 0 {
                let stride = self.fixed_stride(cell.memory, dim, dim + 1 == subscripts.len());
                distance = distance.zip(stride).map(|(distance, stride)| distance + steps * stride);
            }
        }
        self.indices.lane += 1;
        if distance == Some(expected.into()) { Ok(()) } else { fault("take cells for evenly spaced that are not") }
    }

    fn fixed_stride(&self, memory: Memory, dim: usize, is_last: bool) -> Option<i128> {
        let array = match memory {
            Memory::Work { bytes, .. } => return Some(bytes.into()),
            Memory::Array(array) if dim < self.scop.pointer_dimensions(array) => return None,
            Memory::Array(array) => &self.scop.arrays[array],
        };
        match array.kind {
            ArrayKind::Buffer { .. } => is_last.then_some(array.element.bytes.into()),
            _ => array.strides[dim].as_constant(),
        }
    }

    fn check_bounds(&self, array: ArrayId, subscripts: &[i64]) -> Ran {
        let is_within = |([low, high], &subscript): (&[Expr; 2], &i64)| {
            (self.indices.value(low)..=self.indices.value(high)).contains(&subscript)
        };
        let has_cell = |own: &crate::loops::Buffer| {
            own.array == array && self.indices.holds(&own.when) && own.bounds.iter().zip(subscripts).all(is_within)
        };
        if self.scop.arrays[array].is_memory() || self.program.buffers.iter().any(has_cell) {
            return Ok(());
        }
        fault(format!("leave the room for {}", self.scop.arrays[array].name))
    }
}
