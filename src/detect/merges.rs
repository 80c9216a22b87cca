//! What the branches on the way to a PHI say of its inputs.

use super::cfg::{BlockId, LoopId};
use super::conditions::Condition;
use super::inductions::common;
use super::invariants::Symbols;
use super::symbolic::{Atom, Need, Sum, Symbolic, is_affine, is_fixed};

/// The counter in a sum `slope * counter + rest`, if it is the innermost one, with `slope` and `rest`.
fn split_counter(sum: &Sum) -> Option<(Atom, i128, Sum)> {
    let counter = sum.variables().filter(|atom| matches!(atom, Atom::Counter(_))).max().filter(|_| is_affine(sum))?;
    let slope = sum.coefficient(&[counter]);
    Some((counter, slope, sum.sub(&Sum::variable(counter).scale(slope))))
}

fn with(sum: &Sum, counter: Atom, value: &Sum) -> Sum {
    sum.substitute(|atom| if atom == counter { value.clone() } else { Sum::variable(atom) })
}

impl Symbols<'_> {
    /// The condition of the last branch on the way along an edge.
    fn condition_of_edge(&mut self, mut from: BlockId, mut to: BlockId, needs: &mut Vec<Need>) -> Option<Condition> {
        if let ([_], &[before]) = (&self.cfg.blocks[from].successors[..], &self.cfg.blocks[from].predecessors[..]) {
            (from, to) = (before, from);
        }
        let &[first, second] = &self.cfg.blocks[from].successors[..] else { return None };
        (first != second && self.shape.contains(from)).then_some(())?;
        Some(self.edge_conditions(from, needs)?.swap_remove(usize::from(second == to)))
    }

    /// The one description of the inputs of a PHI that heads no loop. Where an edge is taken in one
    /// iteration only, LLVM has put that iteration into the formula: `i == 0 ? 0 : i * n`.
    pub(super) fn merge(&mut self, edges: &[(Symbolic, BlockId)], block: BlockId) -> Option<Symbolic> {
        let (general, _) = edges.iter().max_by_key(|(own, _)| own.sum.variables().count())?;
        let mut generalized = |(own, from): &(Symbolic, BlockId)| {
            let mut own = own.clone();
            if own.sum != general.sum {
                let condition = self.condition_of_edge(*from, block, &mut own.needs)?;
                let is_alike = |part: &Condition| {
                    let (Condition::Zero(sum) | Condition::NonNegative(sum)) = part else { return None };
                    let (counter, slope, rest) = split_counter(sum)?;
                    let is_one = matches!(part, Condition::Zero(_)) && slope.abs() == 1 || slope < 0 && rest.is_zero();
                    let value = rest.scale(-slope);
                    Some(is_one && with(&general.sum, counter, &value) == with(&own.sum, counter, &value))
                };
                condition.conjuncts().into_iter().any(|part| is_alike(part) == Some(true)).then_some(())?;
                // A piece may mean something else where this edge comes from.
                general.sum.variables().all(|atom| self.is_open_at(atom, block)).then_some(())?;
                own.sum = general.sum.clone();
            }
            Some(own)
        };
        common(edges.iter().map(&mut generalized))
    }

    fn is_open_at(&self, atom: Atom, block: BlockId) -> bool {
        match atom {
            Atom::Param(_) => true,
            Atom::Counter(around) => self.cfg.contains(around, block),
            Atom::Piece(_) => false,
        }
    }

    /// Of the steps past an inner loop and through it, the latter, assuming that the loop is never empty.
    pub(super) fn past_guard(&mut self, edges: &[(Symbolic, BlockId)], block: BlockId) -> Option<Symbolic> {
        let [a, b] = edges else { return None };
        let ((_, past), (through, _)) = if is_fixed(&a.0.sum) { (a, b) } else { (b, a) };
        let mut through = Some(through.clone()).filter(|through| !is_fixed(&through.sum))?;
        let (sum, least) = match self.condition_of_edge(*past, block, &mut through.needs)?.negated() {
            Condition::NonNegative(sum) => (sum, 0),
            Condition::NonZero(sum) => (sum, 1),
            _ => return None,
        };
        through.needs.push(Need { sum: Some(sum).filter(is_fixed)?, least: Some(least), most: None });
        Some(through)
    }

    /// A step of a loop, with the counters of the loops in it replaced by their last values.
    pub(super) fn after_inner_loops(&mut self, mut step: Symbolic, around: LoopId) -> Option<Symbolic> {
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

    /// Of a loop that is left only at its latch, after an invariant number of iterations.
    fn last_iteration(&mut self, counted: LoopId, needs: &mut Vec<Need>) -> Option<Sum> {
        let cfg = self.cfg;
        let leaves = |&&from: &&BlockId| cfg.onward(from).any(|to| !cfg.contains(counted, to));
        let exiting: Vec<BlockId> = cfg.blocks[counted.0].members.iter().filter(leaves).copied().collect();
        let &[latch] = &exiting[..] else { return None };
        (cfg.latches(counted).eq([latch]) && cfg.blocks[latch].successors.len() == 2).then_some(())?;
        let repeats = self.condition_of_edge(latch, counted.0, needs)?;
        let (Condition::NonZero(sum) | Condition::NonNegative(sum)) = &repeats else { return None };
        let (_, slope, rest) = split_counter(sum).filter(|(counter, ..)| *counter == Atom::Counter(counted))?;
        let last = match repeats {
            Condition::NonZero(_) if rest.content() % slope == 0 => rest.scale(-slope.signum()).scale_down(slope.abs()),
            Condition::NonNegative(_) if slope == -1 => rest.plus(1),
            _ => return None,
        };
        needs.push(Need { sum: last.clone(), least: Some(0), most: None });
        Some(last).filter(is_fixed)
    }
}
