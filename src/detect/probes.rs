//! Values that depend on data, and are taken to be the same in all iterations.
//!
//! Each becomes a class like those of hoisted loads. The run-time check computes it as the original
//! first does, and later scans all iterations to see that it never differs.

use super::cfg::{BlockId, LoopId};
use super::choices::{Fork, Input};
use super::instructions::{Role, role};
use super::invariants::{LoadClass, Source, Symbols, is_same};
use super::symbolic::{Atom, Base, Sum, is_multilinear, steps};
use crate::llvm::{Opcode, Value};
use crate::model::{Invariant, InvariantId, Probe};
use std::collections::BTreeSet;

/// How many instructions may lie between a scanned value and its loads.
const DEPTH: usize = 8;

impl Symbols<'_> {
    /// How to compute a value from memory, if a scan of it in `block` is cheap beside the nest.
    pub(super) fn probe(&mut self, value: Value, block: BlockId) -> Option<Probe<Sum>> {
        let probe = self.nested_probe(value, DEPTH)?;
        let (cfg, level) = (self.cfg, self.shape.level);
        let around: Vec<LoopId> = cfg.loops_around(block).take_while(|&around| Some(around) != level).collect();
        let scanned = self.loops_of(&probe);
        let is_cheap = self.directions_of(&probe) < cfg.height(*around.last()?);
        (is_cheap && scanned.iter().all(|own| around.contains(own))).then_some(probe)
    }

    /// The loops on whose counters a probe depends, outermost first.
    pub fn loops_of(&self, probe: &Probe<Sum>) -> Vec<LoopId> {
        let atoms = probe.offsets().flat_map(|offset| self.atoms_in(offset));
        let loops = atoms.filter_map(|atom| if let Atom::Counter(own) = atom { Some(own) } else { None });
        loops.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// How many of those loops count. Two that move all its loads alike, as in `x[i + k]`, walk the same cells.
    pub fn directions_of(&self, probe: &Probe<Sum>) -> usize {
        let loops = self.loops_of(probe);
        let is_plain = |offset: &Sum| offset.variables().all(|atom| !matches!(atom, Atom::Piece(_)));
        if !self.takes_all_forms || !probe.offsets().all(is_plain) {
            return loops.len();
        }
        let step = |offset: &Sum, counted: LoopId| {
            let own = steps(offset).into_iter().find(|&(atom, _)| atom == Atom::Counter(counted));
            own.map_or(Sum::constant(0), |(_, step)| step)
        };
        let are_alike = |first: LoopId, second: LoopId| {
            let have_ratio = |sign| probe.offsets().all(|own| step(own, first) == step(own, second).scale(sign));
            have_ratio(1) || have_ratio(-1)
        };
        (0..loops.len()).filter(|&at| !loops[..at].iter().any(|&outer| are_alike(outer, loops[at]))).count()
    }

    fn nested_probe(&mut self, value: Value, depth: usize) -> Option<Probe<Sum>> {
        if let Some(invariant) = self.invariant(value) {
            return Some(Probe::Invariant(invariant));
        }
        let depth = depth.checked_sub(1)?;
        match role(self.host, value) {
            Role::Access => self.load_probe(value),
            // Two copies of a `freeze` might differ.
            Role::Pure if value.is_speculatable() && !value.is(Opcode::LLVMFreeze) => {
                let inputs = value.inputs().into_iter().map(|input| self.nested_probe(input, depth));
                let inputs = inputs.collect::<Option<_>>()?;
                Some(Probe::Compute(self.id_of(value), inputs))
            }
            Role::Phi if self.cfg.loop_at(self.home(value)?).is_none() => {
                self.probe_of_inputs(&self.incoming(value), self.home(value)?, depth)
            }
            _ => None,
        }
    }

    /// Invariant flags must pick among the inputs of the PHI in `end`.
    fn probe_of_inputs(&mut self, inputs: &[Input], end: BlockId, depth: usize) -> Option<Probe<Sum>> {
        let &(first, _) = inputs.first()?;
        if inputs.iter().all(|&(other, _)| other == first) {
            return self.nested_probe(first, depth);
        }
        let Fork { flag, ways: [then, otherwise] } = self.fork(inputs, end)?;
        let flag = self.invariant(flag)?;
        let ways = [self.probe_of_inputs(&then, end, depth)?, self.probe_of_inputs(&otherwise, end, depth)?];
        Some(Probe::Either(flag, Box::new(ways)))
    }

    fn load_probe(&mut self, load: Value) -> Option<Probe<Sum>> {
        let address = self.symbolic(load.address()).filter(|address| is_multilinear(&address.sum))?;
        let pointer = match address.base? {
            Base::Invariant(base) => Probe::Invariant(base),
            Base::Row(table, at) => Probe::Load(None, Box::new(Probe::Invariant(table)), at),
            Base::Indexed(..) | Base::Packed(..) | Base::Turn(..) => return None,
        };
        Some(Probe::Load(Some(self.id_of(load)), Box::new(pointer), address.sum))
    }

    fn is_same_probe(&self, first: &Probe<Sum>, second: &Probe<Sum>) -> bool {
        let (first, second) = (first.parts(), second.parts());
        let is_same_part = |(first, second): (&&Probe<Sum>, &&Probe<Sum>)| match (first, second) {
            (Probe::Invariant(first), Probe::Invariant(second)) => first == second,
            (Probe::Either(first, _), Probe::Either(second, _)) => first == second,
            (Probe::Load(first, _, first_offset), Probe::Load(second, _, second_offset)) => {
                let [first, second] = [first, second].map(|load| load.map(|load| self.values[load.0].ty()));
                first == second && first_offset == second_offset
            }
            (Probe::Compute(first, _), Probe::Compute(second, _)) => {
                is_same(self.values[first.0], self.values[second.0])
            }
            (Probe::IsFinite(_), Probe::IsFinite(_)) => true,
            _ => false,
        };
        first.len() == second.len() && first.iter().zip(&second).all(is_same_part)
    }

    /// What stands for a probe at the place of `member`, an integer of the same type. A class serves
    /// if its scan covers all iterations that get there.
    pub(super) fn scanned(&mut self, member: Value, probe: Probe<Sum>) -> Option<InvariantId> {
        if self.is_in_error_block(member) {
            return None;
        }
        let home = self.home(member)?;
        let serves = |class: &LoadClass| {
            class.probe().is_some_and(|own| self.is_same_probe(own, &probe))
                && self.home(class.members[0]).is_some_and(|first| self.cfg.dominates(first, home))
        };
        if let Some(class) = self.classes.iter().position(serves) {
            if !self.classes[class].members.contains(&member) {
                self.classes[class].members.push(member);
            }
            return Some(self.classes[class].value);
        }
        let source = self.id_of(member);
        let id = self.add_invariant(Invariant::Scanned(source));
        self.classes.push(LoadClass { load: id, members: vec![member], value: id, source: Source::Scan(probe) });
        Some(id)
    }
}
