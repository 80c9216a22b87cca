//! Loops that start at a clamped value, as the window of a filter does at the edge of an image:
//!
//! ```text
//! for (u = max(x - r, 0); u <= min(x + r, n - 1); u++)
//! ```
//!
//! Counted from its first iteration, `u` has cases, and so has each subscript, dependence and bound. So the
//! coordinate of such a loop counts from where it would start without the clamp. It is the counter plus a *shift*.

use super::Extractor;
use super::affine::space;
use crate::detect::cfg::LoopId;
use crate::detect::symbolic::{Atom, Piece, Sum, is_affine};
use crate::isl::{Aff, Set};

pub struct Start {
    /// From the free start to the real one, in iterations.
    shift: Sum,
    /// From the free start to the clamp. The shift is the greater of this and zero.
    to_clamp: Sum,
}

/// Whether a sum of counters and parameters rises with the innermost of its counters. `None` for other sums.
fn rises(sum: &Sum) -> Option<bool> {
    let innermost = sum.variables().filter(|atom| matches!(atom, Atom::Counter(_))).max()?;
    let has_pieces = sum.variables().any(|atom| matches!(atom, Atom::Piece(_)));
    (!has_pieces).then(|| sum.coefficient(&[innermost]) > 0)
}

impl Extractor<'_, '_> {
    pub(super) fn find_clamped_starts(&mut self) {
        let (cfg, shape) = (self.region.symbols.cfg, self.region.symbols.shape);
        for counted in shape.loops(cfg) {
            let start = cfg.blocks[counted.0].block.phis().find_map(|phi| {
                let known = self.region.symbols.symbolic(phi)?;
                self.clamped_start(&known.sum, counted)
            });
            self.starts.extend(start.map(|start| (counted, start)));
        }
    }

    /// Of a value that goes up from a maximum, or down from a minimum.
    fn clamped_start(&self, value: &Sum, counted: LoopId) -> Option<Start> {
        let step = value.coefficient(&[Atom::Counter(counted)]);
        value.variables().filter(|_| step != 0 && is_affine(value)).find_map(|atom| {
            let Atom::Piece(piece) = atom else { return None };
            let (first, second, sign) = match &self.region.symbols.pieces[piece] {
                Piece::Max(first, second) => (first, second, 1),
                Piece::Min(first, second) => (first, second, -1),
                _ => return None,
            };
            let (free, clamp) = if rises(&first.sub(second))? { (first, second) } else { (second, first) };
            let from_free = |to: &Sum| to.sub(free).scale(sign);
            let start = Start { shift: from_free(&Sum::variable(atom)), to_clamp: from_free(clamp) };
            (value.coefficient(&[atom]) == sign * step).then_some(start)
        })
    }

    /// The same sum, in which each counter stands for the coordinate of its loop. Those within pieces are left.
    pub(super) fn in_coordinates(&self, sum: &Sum) -> Sum {
        // A shift holds only outer counters, so the inner ones go first.
        self.starts.iter().rev().fold(sum.clone(), |sum, (&counted, start)| {
            let counter = Atom::Counter(counted);
            let own = Sum::variable(counter).sub(&start.shift);
            sum.substitute(|atom| if atom == counter { own.clone() } else { Sum::variable(atom) })
        })
    }

    /// The coordinates that a clamp does not cut off the start of a loop.
    pub(super) fn past_the_clamp(&mut self, counted: LoopId) -> Set {
        let place = self.place(counted.0);
        let Some(start) = self.starts.get(&counted) else { return Set::universe(&space(place.len())) };
        let coordinate = Aff::var(&space(place.len()), place.len() - 1).to_pw();
        coordinate.sub(&self.function(&start.to_clamp.clone(), &place)).nonneg_set()
    }
}
