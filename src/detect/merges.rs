//! What the branches on the way to a PHI say of its inputs.

use super::cfg::{BlockId, LoopId};
use super::conditions::Condition;
use super::inductions::common;
use super::invariants::Symbols;
use super::needs::Need;
use super::symbolic::{Atom, Base, Sum, Symbolic, is_affine, is_fixed};
use crate::llvm::{Opcode, Predicate, Value};

/// The counter in a sum `slope * counter + rest`, if it is the innermost one, with `slope` and `rest`.
fn split_counter(sum: &Sum) -> Option<(Atom, i128, Sum)> {
    let counter = sum.variables().filter(|atom| matches!(atom, Atom::Counter(_))).max().filter(|_| is_affine(sum))?;
    let slope = sum.coefficient(&[counter]);
    Some((counter, slope, sum.sub(&Sum::variable(counter).scale(slope))))
}

fn with(sum: &Sum, counter: Atom, value: &Sum) -> Sum {
    sum.substitute(|atom| if atom == counter { value.clone() } else { Sum::variable(atom) })
}

/// The base and the sum of a value, for one value of a counter.
pub(super) fn at(known: &Symbolic, counter: Atom, value: &Sum) -> (Option<Base>, Sum) {
    let base = known.base.as_ref().map(|base| base.map_sums(&|sum| with(sum, counter, value)));
    (base, with(&known.sum, counter, value))
}

/// The counter that a condition fixes, and its value.
fn one_iteration(condition: &Condition) -> Option<(Atom, Sum)> {
    let (Condition::Zero(sum) | Condition::NonNegative(sum)) = condition else { return None };
    let (counter, slope, rest) = split_counter(sum)?;
    let is_one = matches!(condition, Condition::Zero(_)) && slope.abs() == 1 || slope < 0 && rest.is_zero();
    is_one.then(|| (counter, rest.scale(-slope)))
}

impl Symbols<'_> {
    /// The two-way branches of the region that lead to an edge, nearest first, and whether their flags held.
    fn branches_before(&self, from: BlockId, to: BlockId) -> Vec<(Value, bool)> {
        let cfg = self.cfg;
        let only_way_into = |block: BlockId| {
            let mut entries = cfg.blocks[block].predecessors.iter().filter(|&&from| !cfg.dominates(block, from));
            entries.next().filter(|_| entries.next().is_none()).map(|&from| (from, block))
        };
        let decided = |(from, to): (BlockId, BlockId)| {
            let (branch, &[first, second]) = (cfg.terminator(from), &cfg.blocks[from].successors[..]) else {
                return None;
            };
            let is_plain = first != second && self.shape.contains(from) && branch.is(Opcode::LLVMBr);
            Some((branch.condition().filter(|_| is_plain)?, first == to))
        };
        let above = std::iter::successors(Some(from), |&block| cfg.blocks[block].dominator).take(12);
        std::iter::once((from, to)).chain(above.filter_map(only_way_into)).filter_map(decided).collect()
    }

    fn taken(&mut self, (flag, holds): (Value, bool), needs: &mut Vec<Need>) -> Option<Condition> {
        self.condition(flag, needs).map(|condition| if holds { condition } else { condition.negated() })
    }

    /// The constant that a value is known to be on an edge.
    pub(super) fn constant_on_edge(&self, value: Value, from: BlockId, to: BlockId) -> Option<i64> {
        self.branches_before(from, to).into_iter().find_map(|(flag, holds)| {
            let equal = if holds { Predicate::LLVMIntEQ } else { Predicate::LLVMIntNE };
            (flag.is(Opcode::LLVMICmp) && flag.predicate() == equal && flag.operand(0) == value).then_some(())?;
            flag.operand(1).as_int()
        })
    }

    /// The one description of the inputs of a PHI that heads no loop. Where an edge is taken in one
    /// iteration only, LLVM has put that iteration into the formula: `i == 0 ? 0 : i * n`.
    pub(super) fn merge(&mut self, incoming: &[(Value, BlockId)], block: BlockId) -> Option<Symbolic> {
        let edges = incoming.iter().map(|&(value, from)| Some((self.symbolic(value)?, from)));
        let mut edges: Vec<(Symbolic, BlockId)> = edges.collect::<Option<_>>()?;
        if edges.iter().any(|(own, _)| matches!(own.base, Some(Base::Row(..) | Base::Indexed(..) | Base::Packed(..)))) {
            for (&(value, _), (own, _)) in incoming.iter().zip(&mut edges) {
                if value.is(Opcode::LLVMLoad) && self.home(value).is_some() {
                    *own = self.row(value, own.bits)?;
                }
            }
        }
        let atoms = |own: &Symbolic| {
            own.base.iter().flat_map(Base::sums).chain([&own.sum]).flat_map(Sum::variables).collect::<Vec<Atom>>()
        };
        let (general, _) = edges.iter().max_by_key(|(own, _)| atoms(own).len())?;
        let is_open = atoms(general).into_iter().all(|atom| self.is_open_at(atom, block));
        let mut generalized = |(own, from): &(Symbolic, BlockId)| {
            if (&own.base, &own.sum) == (&general.base, &general.sum) {
                return Some(own.clone());
            }
            self.branches_before(*from, block).into_iter().filter(|_| is_open).find_map(|branch| {
                let mut needs = own.needs.clone();
                let condition = self.taken(branch, &mut needs)?;
                let mut known = condition.conjuncts().into_iter().filter_map(one_iteration);
                let is_alike = |(counter, value): (Atom, Sum)| {
                    let sum = self.with_triangles_at(&general.sum, |row| with(row, counter, &value));
                    at(&Symbolic { sum, ..general.clone() }, counter, &value) == at(own, counter, &value)
                };
                known.any(is_alike).then(|| Symbolic {
                    base: general.base.clone(),
                    sum: general.sum.clone(),
                    needs,
                    ..own.clone()
                })
            })
        };
        common(edges.iter().map(&mut generalized))
    }

    /// Whether an atom means the same on all edges into a block.
    fn is_open_at(&self, atom: Atom, block: BlockId) -> bool {
        match atom {
            Atom::Param(_) => true,
            Atom::Counter(around) => self.cfg.contains(around, block),
            Atom::Piece(_) => {
                self.row_of_triangle(atom).is_some_and(|row| row.variables().all(|own| self.is_open_at(own, block)))
            }
        }
    }

    /// Of the steps past an inner loop and through it, the latter, assuming that the loop is never empty.
    pub(super) fn past_guard(&mut self, edges: &[(Symbolic, BlockId)], block: BlockId) -> Option<Symbolic> {
        let [a, b] = edges else { return None };
        let ((_, past), (through, _)) = if is_fixed(&a.0.sum) { (a, b) } else { (b, a) };
        let mut through = Some(through.clone()).filter(|through| !is_fixed(&through.sum))?;
        let guard = *self.branches_before(*past, block).first()?;
        let (sum, least) = match self.taken(guard, &mut through.needs)?.negated() {
            Condition::NonNegative(sum) => (sum, 0),
            Condition::NonZero(sum) => (sum, 1),
            _ => return None,
        };
        through.needs.push(Need::at_least(Some(sum).filter(is_fixed)?, least));
        Some(through)
    }

    /// A step of a loop, with the counters of the loops in it replaced by their last values.
    /// Needs are checked only where the counter is used, so they must be the same for every step.
    pub(super) fn after_inner_loops(&mut self, mut step: Symbolic, around: LoopId) -> Option<Symbolic> {
        if step.needs.iter().any(|need| self.varies_in(&need.sum, around, true)) {
            return None;
        }
        for atom in step.sum.variables().collect::<Vec<_>>() {
            if let Atom::Counter(inner) = atom
                && inner != around
                && self.cfg.contains(around, inner.0)
            {
                step.sum = with(&step.sum, atom, &self.last_iteration(inner, &mut step.needs)?);
            }
        }
        Some(step)
    }

    /// An address that each of several inner loops leaves behind, as the copies of an unswitched loop do.
    pub(super) fn left_by_loops(&mut self, phi: Value, block: BlockId) -> Option<Symbolic> {
        let around = self.cfg.loops_around(block).next().filter(|_| self.takes_all_forms && phi.ty().is_pointer())?;
        common(self.incoming(phi).into_iter().map(|(value, _)| {
            let address = self.symbolic(value).filter(|own| matches!(own.base, Some(Base::Invariant(_))))?;
            let last = self.after_inner_loops(address, around)?;
            Some(last).filter(|last| !self.varies_in(&last.sum, around, false))
        }))
    }

    /// Of a loop that is left by one test, which each iteration makes, after an invariant number of iterations.
    fn last_iteration(&mut self, counted: LoopId, needs: &mut Vec<Need>) -> Option<Sum> {
        let cfg = self.cfg;
        let leaves = |&&from: &&BlockId| cfg.onward(from).any(|to| !cfg.contains(counted, to));
        let exiting: Vec<BlockId> = cfg.blocks[counted.0].members.iter().filter(leaves).copied().collect();
        let &[test] = &exiting[..] else { return None };
        let is_in_each_iteration =
            cfg.blocks[test].innermost == Some(counted) && cfg.latches(counted).all(|latch| cfg.dominates(test, latch));
        (self.takes_all_forms || cfg.latches(counted).eq([test])).then_some(())?;
        let (branch, &[first, _]) = (cfg.terminator(test), &cfg.blocks[test].successors[..]) else { return None };
        let flag = branch.condition().filter(|_| is_in_each_iteration && branch.is(Opcode::LLVMBr))?;
        // The test's own needs are checked where it stands.
        let repeats = self.taken((flag, cfg.contains(counted, first)), &mut Vec::new())?;
        let (Condition::NonZero(sum) | Condition::NonNegative(sum)) = &repeats else { return None };
        let (_, slope, rest) = split_counter(sum).filter(|(counter, ..)| *counter == Atom::Counter(counted))?;
        let last = match repeats {
            Condition::NonZero(_) if rest.content() % slope == 0 => rest.scale(-slope.signum()).scale_down(slope.abs()),
            Condition::NonNegative(_) if slope == -1 => rest.plus(1),
            _ => return None,
        };
        needs.push(Need::at_least(last.clone(), 0));
        Some(last).filter(is_fixed)
    }
}
