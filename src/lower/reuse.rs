//! Keeps a loaded value in its register across stores to the same array that cannot hit its cell.
//!
//! ```text
//! x = A[t % 2, i + 1]; A[(t + 1) % 2, i] = ...; y = A[t % 2, i + 1]   =>   x = ...; ...; y = x
//! ```
//!
//! LLVM does this across stores to other arrays, but cannot tell buffers apart that take turns. The pass
//! comes last, since it lets one unit use a register of another.

use crate::isl::AstOp;
use crate::limits;
use crate::loops::{Access, Cell, Definition, Expr, Memory, Names, Place, Program, Reg, Step};
use crate::loops::{Store, Term, Type, Value, Var};

pub fn reuse_loads(program: &mut Program) {
    reuse_in(&mut program.names, &mut program.body);
}

fn reuse_in(names: &mut Names, steps: &mut Vec<Step>) {
    let mut search = Search::default();
    search.follow(steps);
    let mut rewrite = Rewrite { names, repeats: search.repeats, loads: 0, kept: Vec::new() };
    rewrite.steps(steps);
}

/// The cell of a load without a mask.
fn loaded_cell(definition: &Definition) -> Option<&Cell> {
    match &definition.value {
        Value::Load(Access { place: Place::Cell(cell), mask: None, .. }) => Some(cell),
        _ => None,
    }
}

/// Goes through one body and its units, and numbers the loads.
#[derive(Default)]
struct Search<'s> {
    /// The loads whose cells have not changed since.
    fresh: Vec<Fresh<'s>>,
    /// By load: the earlier one that it repeats.
    repeats: Vec<Option<usize>>,
}

struct Fresh<'s> {
    number: usize,
    cell: &'s Cell,
    ty: Type,
    has_passed_a_store: bool,
}

impl<'s> Search<'s> {
    fn follow(&mut self, steps: &'s [Step]) {
        for step in steps {
            match step {
                Step::Unit(unit) => self.follow(&unit.body),
                Step::Define(definition) => self.define(definition),
                Step::Store(store) => self.store(store),
                _ => self.fresh.clear(),
            }
        }
    }

    fn define(&mut self, definition: &'s Definition) {
        let Some(cell) = loaded_cell(definition) else { return };
        let (ty, number) = (definition.ty, self.repeats.len());
        let earlier = self.fresh.iter().find(|own| own.ty == ty && own.cell == cell);
        self.repeats.push(earlier.filter(|own| own.has_passed_a_store).map(|own| own.number));
        if earlier.is_none() {
            self.fresh.push(Fresh { number, cell, ty, has_passed_a_store: false });
        }
    }

    fn store(&mut self, store: &Store) {
        match &store.access.place {
            Place::Slot(_) => {}
            Place::Pointer(..) => self.fresh.clear(),
            Place::Cell(written) => {
                self.fresh.retain(|own| are_in_other_arrays(own.cell, written) || take_other_turns(own.cell, written));
                self.fresh.iter_mut().for_each(|own| own.has_passed_a_store |= own.cell.memory == written.memory);
            }
        }
    }
}

/// Rows of the work room may overlap one another, but no array.
fn are_in_other_arrays(first: &Cell, second: &Cell) -> bool {
    first.memory != second.memory && [first, second].iter().any(|cell| matches!(cell.memory, Memory::Array(_)))
}

/// Whether two cells of one array differ in a subscript that goes round, and is the same in all lanes.
fn take_other_turns(first: &Cell, second: &Cell) -> bool {
    let mut outer = first.subscripts.iter().zip(&second.subscripts).rev().skip(1);
    first.memory == second.memory
        && outer.any(|(own, other)| {
            let distance = own.minus(other);
            let is_odd = |period: i64| remainder(&distance, period).is_some_and(|rest| rest != 0);
            !own.uses(Var::Lane)
                && !other.uses(Var::Lane)
                && !distance.terms.is_empty()
                && (2..=limits::TURNS as i64).any(is_odd)
        })
}

/// The value modulo `period`, if that is a constant.
fn remainder(value: &Expr, period: i64) -> Option<i64> {
    let mut congruent = Expr::int(value.constant);
    for (term, &factor) in &value.terms {
        congruent = match term {
            Term::Op(AstOp::Rem, operands) if operands[1].as_int() == Some(period) => {
                congruent.add(factor, &operands[0])
            }
            _ => congruent.add(factor, &term.clone().into()),
        };
    }
    congruent.terms.values().all(|factor| factor % period == 0).then_some(congruent.constant % period)
}

/// Goes through the same loads in the same order.
struct Rewrite<'a> {
    names: &'a mut Names,
    repeats: Vec<Option<usize>>,
    loads: usize,
    /// The loads that are repeated, each with a register that no copy of its step defines again.
    kept: Vec<(usize, Reg)>,
}

impl Rewrite<'_> {
    fn steps(&mut self, steps: &mut Vec<Step>) {
        for mut step in std::mem::take(steps) {
            let mut after = Vec::new();
            match &mut step {
                Step::Unit(unit) => self.steps(&mut unit.body),
                Step::Define(definition) if loaded_cell(definition).is_some() => self.load(definition, &mut after),
                other => other.bodies_mut().into_iter().for_each(|body| reuse_in(self.names, body)),
            }
            steps.push(step);
            steps.extend(after);
        }
    }

    fn load(&mut self, definition: &mut Definition, after: &mut Vec<Step>) {
        let number = self.loads;
        self.loads += 1;
        if let Some(&(_, kept)) = self.kept.iter().find(|(earlier, _)| self.repeats[number] == Some(*earlier)) {
            definition.value = Value::Same(kept);
        } else if self.repeats.contains(&Some(number)) {
            self.kept.push((number, self.names.define(after, definition.ty, Value::Same(definition.result))));
        }
    }
}
