//! LLVM copies a nest to unswitch it, and wherever it inlines or instantiates its function. The
//! user wrote it once.

use super::{Remark, source_name};
use crate::llvm::{Function, RemarkKind};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

/// A file and a line.
type Line = (String, u32);

/// What has been said of each nest, in any function and on any thread of the host.
static SAID: Mutex<BTreeMap<Line, Vec<String>>> = Mutex::new(BTreeMap::new());

/// Drops the remarks that say at some place what another says there.
pub fn drop_repeats(remarks: &mut Vec<Remark>) {
    let mut said = BTreeSet::new();
    remarks.retain(|remark| {
        let is_analysis = remark.kind == RemarkKind::Analysis;
        remark.at.source_place().is_none_or(|place| said.insert((place, is_analysis, remark.message.clone())))
    });
}

/// Turns all remarks on one nest, but one, into analysis. The copies that are made for an empty inner loop
/// or a step of zero have lost loops or exits, so the deepest speaks; of those, the largest that is optimized.
/// A copy in another function is only mentioned if it has fared differently.
pub fn leave_one_for_each_nest(function: Function, remarks: &mut [Remark]) {
    let mut said = SAID.lock().unwrap_or_else(PoisonError::into_inner);
    let mut covered: BTreeSet<Line> = BTreeSet::new();
    let mut speakers: Vec<&mut Remark> =
        remarks.iter_mut().filter(|remark| remark.kind != RemarkKind::Analysis && !remark.is_bug).collect();
    speakers.sort_by_key(|remark| (Reverse(remark.depth), Reverse(remark.optimized_blocks)));
    for remark in speakers {
        let Some(nest) = &remark.nest else { continue };
        let line = (nest.file.clone(), nest.line);
        let earlier = said.entry(line.clone()).or_default();
        if !covered.insert(line) || earlier.contains(&remark.message) {
            remark.kind = RemarkKind::Analysis;
            continue;
        }
        earlier.push(remark.message.clone());
        if earlier.len() > 1 {
            remark.message += &format!(" (in its copy in '{}')", source_name(&function.name()));
        }
    }
}
