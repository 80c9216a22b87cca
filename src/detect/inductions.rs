//! PHIs that are polynomials: counters, copies of counters one step behind, and merges of equals.

use super::cfg::{BlockId, LoopId};
use super::invariants::Symbols;
use super::merges::at;
use super::symbolic::{Atom, Base, Sum, Symbolic, is_fixed};
use crate::llvm::{Opcode, Value};

/// The one description that all of the values have.
pub(super) fn common(all: impl IntoIterator<Item = Option<Symbolic>>) -> Option<Symbolic> {
    let mut all = all.into_iter();
    let first = all.next()??;
    all.try_fold(first, |one, other| {
        let other = other.filter(|other| (&other.base, &other.sum) == (&one.base, &one.sum))?;
        one.combined(&other, one.sum.clone(), true, true)
    })
}

impl Symbols<'_> {
    pub(super) fn open_phi(&mut self, phi: Value, block: BlockId) -> Option<Symbolic> {
        let Some(counted) = self.cfg.loop_at(block) else {
            return self.merge(&self.incoming(phi), block).or_else(|| self.left_by_loops(phi, block));
        };
        if self.uncounted.contains(&block) {
            return None;
        }
        let (latches, entries): (Vec<_>, Vec<_>) =
            self.incoming(phi).into_iter().partition(|&(_, from)| self.cfg.contains(counted, from));
        let start = common(entries.into_iter().map(|(value, _)| self.symbolic(value)))?;
        let counter = Sum::variable(Atom::Counter(counted));
        if let Some(step) = common(latches.iter().map(|&(value, latch)| self.step(value, phi, latch, 12))) {
            let step = self.after_inner_loops(step, counted)?;
            let is_steady = !self.varies_in(&step.sum, counted, true);
            return start.combined(&step, start.sum.add(&step.sum.mul(&counter)), true, true).filter(|_| is_steady);
        }
        if let Some(turning) = self.turning_phi(phi, counted) {
            return Some(turning);
        }
        let next = common(latches.into_iter().map(|(value, _)| self.symbolic(value)))?;
        self.one_step_behind(start, next, counted)
    }

    /// A PHI that holds what `next` was in the iteration before, and starts with what it would have
    /// been before the first. LLVM hands on a row of a table so, to save a load.
    fn one_step_behind(&mut self, mut start: Symbolic, next: Symbolic, counted: LoopId) -> Option<Symbolic> {
        let counter = Atom::Counter(counted);
        if next.base.iter().flat_map(Base::sums).any(|sum| self.varies_in(sum, counted, false)) {
            return None;
        }
        if let Some(Base::Row(..)) = &next.base {
            start = self.as_row(start)?;
        }
        if !next.needs.is_empty()
            || self.varies_in(&next.sum, counted, false)
            || at(&next, counter, &Sum::constant(-1)) != (start.base.clone(), start.sum.clone())
        {
            return None;
        }
        let (base, sum) = at(&next, counter, &Sum::variable(counter).plus(-1));
        Symbolic { base, ..start }.combined(&next, sum, true, true)
    }

    /// Describes a pointer that is loaded from a fixed place as a row of a table too.
    fn as_row(&mut self, pointer: Symbolic) -> Option<Symbolic> {
        let Some(Base::Invariant(base)) = pointer.base else { return Some(pointer) };
        let load = Some(self.origin(base)).filter(|&load| self.takes_all_forms && self.is_fresh(load))?;
        self.row(load, pointer.bits)?.combined(&pointer, pointer.sum.clone(), true, true)
    }

    /// Whether a sum changes within a loop; through its plain counter only if that `counts`.
    pub(super) fn varies_in(&self, sum: &Sum, around: LoopId, counts: bool) -> bool {
        let is_inner = |atom: &Atom| matches!(atom, Atom::Counter(inner) if self.cfg.contains(around, inner.0));
        let mut atoms = sum.variables().filter(|&atom| counts || atom != Atom::Counter(around));
        atoms.any(|atom| self.atoms_in(&Sum::variable(atom)).iter().any(is_inner))
    }

    /// `value - phi` on the back edge from `latch`, with the promises that the additions make.
    fn step(&mut self, value: Value, phi: Value, latch: BlockId, depth: usize) -> Option<Symbolic> {
        let bits = self.bits_of(phi)?;
        if value == phi {
            return Some(Symbolic::exact(Sum::constant(0), bits, Vec::new()));
        }
        let (block, depth) = (self.home(value)?, depth.checked_sub(1)?);
        let (nsw, nuw) =
            (value.has_no_signed_wrap() || value.is_disjoint(), value.has_no_unsigned_wrap() || value.is_disjoint());
        match value.opcode()? {
            Opcode::LLVMPHI if self.cfg.loop_at(block).is_none() => {
                let mut edges = Vec::new();
                for (next, from) in self.incoming(value) {
                    let step = match next.as_int() {
                        // LLVM has split off the iteration in which the counter is some constant.
                        Some(next) => {
                            let now = self.constant_on_edge(phi, from, block).filter(|now| (0..=next).contains(now))?;
                            Symbolic::exact(Sum::constant((next - now).into()), bits, Vec::new())
                        }
                        None => self.step(next, phi, latch, depth)?,
                    };
                    edges.push((step, from));
                }
                common(edges.iter().map(|(step, _)| Some(step.clone()))).or_else(|| self.past_guard(&edges, block))
            }
            Opcode::LLVMPHI
                if self.home(phi).is_some_and(|outer| outer < block) && !self.uncounted.contains(&block) =>
            {
                let inner = LoopId(block);
                let (latches, entries): (Vec<_>, Vec<_>) =
                    self.incoming(value).into_iter().partition(|&(_, from)| self.cfg.contains(inner, from));
                let start = common(entries.into_iter().map(|(start, _)| self.step(start, phi, latch, depth)))?;
                let own = common(latches.into_iter().map(|(next, latch)| self.step(next, value, latch, depth)))?;
                let own = self.after_inner_loops(own, inner).filter(|own| is_fixed(&own.sum))?;
                start.combined(&own, start.sum.add(&own.sum.mul(&Sum::variable(Atom::Counter(inner)))), true, true)
            }
            Opcode::LLVMSelect => {
                let chosen = if self.implied(value.operand(0), latch, self.home(phi)?)? { 1 } else { 2 };
                self.step(value.operand(chosen), phi, latch, depth)
            }
            Opcode::LLVMGetElementPtr => {
                let (mut step, offset) =
                    (self.step(value.operand(0), phi, latch, depth)?, value.gep_offset(self.host.function)?);
                for (index, scale) in offset.scaled_indices {
                    let index = self.symbolic(index).filter(|index| index.bits == bits)?;
                    step = step.combined(&index, step.sum.add(&index.sum.scale(scale.into())), false, false)?;
                }
                step.combined(&step, step.sum.plus(offset.constant.into()), false, false)
            }
            opcode @ (Opcode::LLVMAdd | Opcode::LLVMSub | Opcode::LLVMOr)
                if opcode != Opcode::LLVMOr || value.is_disjoint() =>
            {
                let sign = if opcode == Opcode::LLVMSub { -1 } else { 1 };
                let (before, added) = match self.step(value.operand(0), phi, latch, depth) {
                    Some(before) => (before, value.operand(1)),
                    None => (self.step(value.operand(1), phi, latch, depth).filter(|_| sign == 1)?, value.operand(0)),
                };
                // Rust's inclusive ranges add 1 unless the end is reached, when they do not loop.
                let header = self.home(phi)?;
                let flag = added.is(Opcode::LLVMZExt).then(|| self.implied(added.operand(0), latch, header)).flatten();
                let added = match flag {
                    Some(flag) => Symbolic::exact(Sum::constant(flag.into()), bits, Vec::new()),
                    None => self.symbolic(added)?,
                };
                before.combined(&added, before.sum.add(&added.sum.scale(sign)), nsw, nuw)
            }
            _ => None,
        }
    }

    /// The value that a flag has whenever the back edge from `latch` to `header` is taken.
    pub(super) fn implied(&self, flag: Value, latch: BlockId, header: BlockId) -> Option<bool> {
        if flag.is(Opcode::LLVMXor) && flag.operand(1).as_int() == Some(-1) {
            return self.implied(flag.operand(0), latch, header).map(|value| !value);
        }
        let &[first, second] = &self.cfg.blocks[latch].successors[..] else { return None };
        (first != second && self.cfg.terminator(latch).is(Opcode::LLVMBr)).then_some(())?;
        let mut facts = vec![(self.cfg.terminator(latch).condition()?, first == header)];
        for _ in 0..16 {
            let (fact, holds) = facts.pop()?;
            if let Some(same) = super::conditions::agrees(fact, flag) {
                return Some(same == holds);
            }
            match super::conditions::junction(fact) {
                Some((is_and, parts)) if is_and == holds => facts.extend(parts.map(|part| (part, holds))),
                _ => {}
            }
        }
        None
    }
}
