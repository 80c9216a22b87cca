//! Takes a value from a register in place of loading it again, in two cases that LLVM misses.
//!
//! ```text
//! x = A[t % 2, i + 1]; A[(t + 1) % 2, i] = ...; y = A[t % 2, i + 1]   =>   x = ...; ...; y = x
//! A[i] = x if m; y = A[i] if m                                        =>   A[i] = x if m; y = x
//! ```
//!
//! It cannot tell buffers apart that take turns. And it keeps a load after a masked store, which the core
//! cannot forward either. The pass comes last, since it lets one unit use a register of another.

use crate::isl::AstOp;
use crate::limits;
use crate::loops::{Access, Cell, Definition, Expr, Memory, Names, Pattern, Place, Program, Reg, Step};
use crate::loops::{Store, Term, Type, Value, Var};

pub fn reuse_loads(program: &mut Program) {
    reuse_in(&mut program.names, &mut program.body);
}

fn reuse_in(names: &mut Names, steps: &mut Vec<Step>) {
    let mut search = Search::default();
    search.follow(steps);
    let mut rewrite = Rewrite { names, repeats: search.repeats, accesses: 0, kept: Vec::new() };
    rewrite.steps(steps);
}

/// The cell of a load or a store.
fn cell_of(access: &Access) -> Option<&Cell> {
    match &access.place {
        Place::Cell(cell) => Some(cell),
        _ => None,
    }
}

/// Goes through one body and its units, and numbers the loads and the stores.
#[derive(Default)]
struct Search<'s> {
    /// The accesses whose cells and masks have not changed since.
    fresh: Vec<Fresh<'s>>,
    /// By access: the earlier one whose value it loads.
    repeats: Vec<Option<usize>>,
}

struct Fresh<'s> {
    number: usize,
    cell: &'s Cell,
    mask: Option<Reg>,
    ty: Type,
    /// LLVM would not reuse it.
    is_hidden: bool,
}

impl<'s> Search<'s> {
    fn follow(&mut self, steps: &'s [Step]) {
        for step in steps {
            match step {
                Step::Unit(unit) => self.follow(&unit.body),
                Step::Define(Definition { result, ty, value, .. }) => {
                    if let Value::Load(access) = value {
                        self.load(access, *ty);
                    }
                    self.fresh.retain(|own| own.mask != Some(*result));
                }
                Step::Store(store) => self.store(store),
                _ => self.fresh.clear(),
            }
        }
    }

    fn load(&mut self, access: &'s Access, ty: Type) {
        let (cell, mask, number) = (cell_of(access), access.mask, self.repeats.len());
        let earlier = self.fresh.iter().find(|own| own.ty == ty && Some(own.cell) == cell && own.mask == mask);
        self.repeats.push(earlier.filter(|own| own.is_hidden).map(|own| own.number));
        if let (None, Some(cell), None) = (earlier, cell, mask) {
            self.fresh.push(Fresh { number, cell, mask, ty, is_hidden: false });
        }
    }

    fn store(&mut self, Store { access, ty, .. }: &'s Store) {
        let number = self.repeats.len();
        self.repeats.push(None);
        match &access.place {
            Place::Slot(_) => {}
            Place::Pointer(..) => self.fresh.clear(),
            Place::Cell(cell) => {
                self.fresh.retain(|own| are_in_other_arrays(own.cell, cell) || take_other_turns(own.cell, cell));
                self.fresh.iter_mut().for_each(|own| own.is_hidden |= own.cell.memory == cell.memory);
                // Scattered lanes may share a cell, of which the last would win.
                if access.mask.is_some() && cell.pattern != Pattern::Scattered {
                    self.fresh.push(Fresh { number, cell, mask: access.mask, ty: *ty, is_hidden: true });
                }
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

/// Goes through the same accesses in the same order.
struct Rewrite<'a> {
    names: &'a mut Names,
    repeats: Vec<Option<usize>>,
    accesses: usize,
    /// The accesses that are repeated, each with a register that no copy of its step defines again.
    kept: Vec<(usize, Reg)>,
}

impl Rewrite<'_> {
    fn steps(&mut self, steps: &mut Vec<Step>) {
        for mut step in std::mem::take(steps) {
            let mut after = Vec::new();
            match &mut step {
                Step::Unit(unit) => self.steps(&mut unit.body),
                Step::Define(definition) if matches!(definition.value, Value::Load(_)) => {
                    if let Some(kept) = self.next_access(definition.result, definition.ty, &mut after) {
                        definition.value = Value::Same(kept);
                    }
                }
                Step::Store(store) => _ = self.next_access(store.value, store.ty, &mut after),
                other => other.bodies_mut().into_iter().for_each(|body| reuse_in(self.names, body)),
            }
            steps.push(step);
            steps.extend(after);
        }
    }

    /// Keeps its `value` if a later load wants that. Returns the register that has the value already, if any.
    fn next_access(&mut self, value: Reg, ty: Type, after: &mut Vec<Step>) -> Option<Reg> {
        let number = self.accesses;
        self.accesses += 1;
        if self.repeats.contains(&Some(number)) {
            self.kept.push((number, self.names.define(after, ty, Value::Same(value))));
        }
        self.kept.iter().find(|(earlier, _)| self.repeats[number] == Some(*earlier)).map(|&(_, kept)| kept)
    }
}
