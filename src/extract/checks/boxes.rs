//! Steps that bound something by its corners: the subscripts of an array, or a sum that is not affine.

use super::{Classes, Pending};
use crate::extract::Extractor;
use crate::extract::arrays::{Purpose, Use};
use crate::isl::{PwAff, Set};
use crate::model::{Check, Span};

/// The subscripts `varying + least` to `varying + most`.
struct Shifted {
    varying: PwAff,
    least: i128,
    most: i128,
}

impl Shifted {
    /// Only a function of one piece has its constant taken off.
    fn of(subscript: &PwAff) -> Shifted {
        let constant = subscript.single().and_then(|only| only.constant()).map_or(0, i128::from);
        Shifted { varying: subscript.add_constant(-constant), least: constant, most: constant }
    }
}

/// Uses of an array in one block whose subscripts differ only by constants, as those of a stencil do.
struct Neighbours<'u> {
    first: &'u Use,
    dims: Vec<Shifted>,
}

impl<'u> Neighbours<'u> {
    fn of(used: &'u Use) -> Option<Self> {
        let mut dims: Vec<Shifted> = used.access.subscripts.as_ref()?.iter().map(Shifted::of).collect();
        if let Some(last) = dims.last_mut() {
            last.most += i128::from(used.access.cells) - 1;
        }
        Some(Neighbours { first: used, dims })
    }

    fn is_beside(&self, other: &Neighbours) -> bool {
        (self.first.block, self.first.access.array) == (other.first.block, other.first.access.array)
            && self.first.domain.is_plainly_equal(&other.first.domain)
            && self.dims.iter().zip(&other.dims).all(|(own, other)| own.varying.is_plainly_equal(&other.varying))
    }

    fn absorb(&mut self, other: &Neighbours) {
        for (own, other) in self.dims.iter_mut().zip(&other.dims) {
            own.least = own.least.min(other.least);
            own.most = own.most.max(other.most);
        }
    }
}

/// Remembers the bounds of functions, since they are dear and many arrays share a subscript.
#[derive(Default)]
struct Bounds(Vec<(Set, PwAff, Span)>);

impl Bounds {
    fn span(&mut self, domain: &Set, subscripts: &Shifted) -> Span {
        let known = self.0.iter().position(|(known_domain, function, _)| {
            function.is_plainly_equal(&subscripts.varying) && known_domain.is_plainly_equal(domain)
        });
        let index = known.unwrap_or_else(|| {
            let (low, high) = domain.bounds_of(&subscripts.varying);
            self.0.push((domain.clone(), subscripts.varying.clone(), Span { low, high }));
            self.0.len() - 1
        });
        let (_, _, Span { low, high }) = &self.0[index];
        Span { low: low.add_constant(subscripts.least), high: high.add_constant(subscripts.most) }
    }
}

impl Extractor<'_, '_> {
    /// The steps that widen the boxes of arrays to the wanted uses.
    pub(super) fn box_steps(&self, is_wanted: impl Fn(&Use) -> bool) -> Vec<Pending> {
        let wanted = self.uses.iter().filter(|used| is_wanted(used) && !used.domain.is_empty());
        let mut groups: Vec<Neighbours> = Vec::new();
        for single in wanted.filter_map(Neighbours::of) {
            match groups.iter_mut().find(|group| group.is_beside(&single)) {
                Some(group) => group.absorb(&single),
                None => groups.push(single),
            }
        }
        let mut bounds = Bounds::default();
        groups.iter().map(|group| self.box_step(group, &mut bounds)).collect()
    }

    fn box_step(&self, group: &Neighbours, bounds: &mut Bounds) -> Pending {
        let used = group.first;
        let spans: Vec<Span> = group.dims.iter().map(|dim| bounds.span(&used.domain, dim)).collect();
        let mut needs = self.classes_in_layout(used.access.array);
        needs.extend(spans.iter().flat_map(|span| self.classes_in_span(span)));
        let write = (used.purpose == Purpose::Write).then_some(used.instruction);
        Pending { check: Check::Touches(used.access.array, spans), needs, block: used.block, write }
    }

    /// The steps for the needs that are not affine, such as `i * n + j < length`.
    pub(super) fn range_steps(&mut self) -> Vec<Pending> {
        let mut steps = Vec::new();
        for (block, need) in std::mem::take(&mut self.ranges) {
            let domain = self.finite_domain(block);
            let (mut terms, mut needs) = (Vec::new(), Classes::new());
            for (factor, function) in self.terms_by_stride(&need.sum, &self.place(block)) {
                let (low, high) = domain.bounds_of(&function);
                let span = Span { low, high };
                needs.extend(self.classes_in_span(&span));
                needs.extend(self.classes_in_poly(&factor));
                terms.push((factor, span));
            }
            let least = need.least.map_or(i64::MIN, |least| least as i64);
            let most = need.most.map_or(i64::MAX, |most| most as i64);
            if !domain.is_empty() {
                steps.push(Pending { check: Check::InRange { terms, least, most }, needs, block, write: None });
            }
        }
        steps
    }
}
