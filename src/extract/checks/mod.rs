//! The steps of the run-time check, in an order that makes each safe:
//!
//! 1. the hoisted loads, each after the steps that it must wait for ([`staging`]);
//! 2. the rest of what the model assumes of the parameters, and of the data ([`scans`]);
//! 3. that no write touches a hoisted cell;
//! 4. that distinct cells of the model are distinct in memory ([`separation`]).

mod boxes;
mod hoisting;
mod precedence;
mod scans;
mod separation;
mod staging;

use super::arrays::{Purpose, Use};
use super::{Extractor, Refusal};
use crate::decline::Obstacle;
use crate::detect::Rejection;
use crate::detect::cfg::BlockId;
use crate::llvm::Value;
use crate::model::{ArrayId, ArrayKind, Check, Invariant, InvariantId, ParamId, Poly, Preload, Span};
use staging::Staging;
use std::collections::BTreeSet;

/// Classes of hoisted loads, by their place in `Symbols::classes`.
type Classes = BTreeSet<usize>;

/// A step that waits for hoisted loads.
struct Pending {
    check: Check,
    needs: Classes,
    /// The model may be wrong from the first time that this block runs, unless the step passes.
    block: BlockId,
    /// For a step about a write: the first such write.
    write: Option<Value>,
}

impl Pending {
    /// A table of rows is read only once all else has passed.
    fn reads_a_table(&self, extractor: &Extractor) -> bool {
        matches!(self.check, Check::Touches(array, _) if matches!(extractor.arrays[array].kind, ArrayKind::Rows { .. } | ArrayKind::Ring { .. }))
    }
}

impl Extractor<'_, '_> {
    pub(super) fn build_checks(&mut self) -> Result<(Vec<Check>, Vec<Preload>), Refusal> {
        self.check_temporaries()?;
        let mut pending = self.range_steps();
        pending.extend(self.box_steps(|used| used.purpose == Purpose::Write));
        self.build_scans()?;
        self.check_hoisting(&mut pending)?;

        let mut staging = Staging::new(self, pending);
        staging.hoist_loads()?;
        staging.rule_out_hazards();
        staging.scan_all();
        staging.spare_hoisted_cells();

        let (separations, joined) = self.separations()?;
        let is_compared = |used: &Use| separations.iter().any(|check| compares(check, used.access.array));
        let is_read = |used: &Use| matches!(used.purpose, Purpose::Read | Purpose::RowPointer);
        for step in self.box_steps(|used| is_read(used) && (is_compared(used) || self.is_temporary(used.access.array)))
        {
            staging.add(step.check);
        }
        staging.checks.extend(separations);
        let Staging { checks, preloads, .. } = staging;
        self.joined = joined;
        Ok((checks, preloads))
    }

    pub(super) fn is_temporary(&self, array: ArrayId) -> bool {
        self.arrays[array].temporary(&self.region.symbols.invariants).is_some()
    }

    /// A temporary gets the room that its box needs. It must have one, and hold nothing that the check reads.
    fn check_temporaries(&self) -> Result<(), Rejection> {
        let symbols = &self.region.symbols;
        for used in &self.uses {
            let array = used.access.array;
            let Some(base) = self.origin_of(array) else { continue };
            let is_plain = self.is_temporary(array)
                && matches!(used.purpose, Purpose::Read | Purpose::Write)
                && used.access.subscripts.is_some()
                && self.writes_to(array).next().is_some();
            if matches!(symbols.invariants[base], Invariant::Temporary(_)) && !is_plain {
                let allocation = symbols.origin(base);
                return Err(Rejection { decline: Obstacle::Call(allocation.callee()).into(), at: Some(allocation) });
            }
        }
        Ok(())
    }

    /// The loads from which the parameters of these names are computed.
    pub(super) fn classes_in_names(&self, names: impl IntoIterator<Item = String>) -> Classes {
        let ids = names.into_iter().filter_map(|name| self.modelled.iter().find(|(_, known)| **known == name));
        ids.flat_map(|(&id, _)| self.region.symbols.classes_in_param(id)).collect()
    }

    fn classes_in_span(&self, span: &Span) -> Classes {
        self.classes_in_names([span.low.used_params(), span.high.used_params()].concat())
    }

    fn classes_in_poly(&self, poly: &Poly<ParamId>) -> Classes {
        poly.variables().flat_map(|id| self.region.symbols.classes_in_param(id)).collect()
    }

    /// The loads from which the start and the strides of an array are computed.
    fn classes_in_layout(&self, array: ArrayId) -> Classes {
        let array = &self.arrays[array];
        let mut classes: Classes = array.strides.iter().flat_map(|stride| self.classes_in_poly(stride)).collect();
        if let ArrayKind::Memory { base } | ArrayKind::Packed { base, .. } | ArrayKind::Rows { table: base, .. } =
            array.kind
        {
            classes.extend(self.region.symbols.classes_in(base));
        }
        if let ArrayKind::Packed { packing, .. } = &array.kind {
            classes.extend(self.classes_in_poly(&packing.pitch));
        }
        if let Some(indexing) = array.indexing() {
            classes.extend(self.region.symbols.classes_in(indexing.base));
            classes.extend(self.classes_in_poly(&indexing.scale));
        }
        classes
    }

    /// The pointer from which all addresses of an array are derived, if there is one.
    fn origin_of(&self, array: ArrayId) -> Option<InvariantId> {
        match self.arrays[array].kind {
            ArrayKind::Memory { base } | ArrayKind::Packed { base, .. } => Some(base),
            _ => Some(self.arrays[array].indexing()?.base),
        }
    }

    fn base_of(&self, array: ArrayId) -> Option<InvariantId> {
        if let ArrayKind::Memory { base } = self.arrays[array].kind { Some(base) } else { None }
    }

    /// The cell of a class. One that is scanned has none.
    fn preload_use(&self, class: usize) -> Option<&Use> {
        self.uses.iter().find(|used| used.purpose == Purpose::Preload(class))
    }

    fn writes_to(&self, array: ArrayId) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(move |used| used.access.array == array && used.purpose == Purpose::Write)
    }
}

/// Whether a step needs the box of an array.
fn compares(check: &Check, array: ArrayId) -> bool {
    match *check {
        Check::Injective(own) => own == array,
        Check::Apart(first, second) => first == array || second == array,
        _ => false,
    }
}
