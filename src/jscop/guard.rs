//! Extends the run-time check to changed accesses, so that distinct cells stay distinct in memory.

use crate::deps;
use crate::model::{AccessRef, ArrayId, ArrayKind, Check, Scop, Span};
use std::collections::BTreeSet;

/// Widens the boxes of the arrays to all their accesses, then repeats or adds the steps that rest on them.
pub fn extend_check(original: &Scop, scop: &mut Scop, moved: &[AccessRef]) -> Result<(), String> {
    let is_written = |scop: &Scop, array| !deps::reads_and_writes(scop, array).1.is_empty();
    let is_accessed = |array: ArrayId| !scop.accesses_to(array).is_empty();
    let in_memory = |at: &AccessRef| Some(scop.access(*at).array).filter(|&array| scop.arrays[array].is_memory());
    let widened: BTreeSet<ArrayId> = moved.iter().filter_map(in_memory).collect();
    let overwritten: BTreeSet<ArrayId> =
        moved.iter().filter(|&&at| scop.node(at).is_write()).filter_map(in_memory).collect();
    if !overwritten.is_empty() && scop.preloads.iter().any(|preload| preload.scan.is_some()) {
        return Err("with the new writes, it cannot be ruled out that scanned data change".to_owned());
    }
    if !widened.is_empty() && scop.arrays.iter().any(|array| matches!(array.kind, ArrayKind::Ring { .. })) {
        return Err("with the new accesses, an overlap with buffers that trade places cannot be ruled out".to_owned());
    }
    let mut steps = Vec::new();
    for &array in &widened {
        steps.extend((is_written(scop, array) && scop.arrays[array].rank() > 1).then_some(Check::Injective(array)));
        steps.extend(
            (0..scop.preloads.len()).filter(|_| overwritten.contains(&array)).map(|load| Check::Spares(array, load)),
        );
        for other in scop.array_ids().filter(|&other| other != array && is_accessed(other)) {
            let is_errno = matches!(scop.arrays[other].kind, ArrayKind::Errno { .. });
            let is_pair =
                |check: &Check| matches!(*check, Check::Apart(a, b) if [(a, b), (b, a)].contains(&(array, other)));
            // Extraction has compared the others, unless it knew that they are apart.
            let was_known_apart = [array, other].iter().any(|&side| is_written(original, side))
                && [array, other].iter().all(|&side| !original.accesses_to(side).is_empty())
                && !original.checks.iter().any(is_pair);
            let matters =
                (scop.arrays[other].is_memory() || is_errno) && (is_written(scop, array) || is_written(scop, other));
            if matters && !was_known_apart && !steps.iter().any(is_pair) {
                steps.push(if is_errno { Check::Apart(other, array) } else { Check::Apart(array, other) });
            }
        }
    }
    let is_compared = |array| steps.iter().any(|step| matches!(*step, Check::Apart(a, b) if a == array || b == array));
    let mut boxes = Vec::new();
    for (at, access) in scop.accesses().filter(|(_, access)| scop.arrays[access.array].is_memory()) {
        let array = &scop.arrays[access.array];
        let has_rows = scop.arrays.iter().any(|other| matches!(other.kind, ArrayKind::Rows { .. }));
        let is_new_write = overwritten.contains(&access.array) && !is_written(original, access.array);
        if (access.subscripts.is_none() && is_compared(access.array)) || (is_new_write && has_rows) {
            return Err(format!(
                "with the new accesses, an overlap of {} with other arrays cannot be ruled out",
                array.name
            ));
        }
        let instances = scop.relation(at).domain();
        if let Some(subscripts) = access.subscripts.as_ref().filter(|_| !instances.is_empty())
            && (widened.contains(&access.array) || is_compared(access.array))
        {
            let mut spans: Vec<Span> = subscripts
                .iter()
                .map(|subscript| instances.bounds_of(subscript))
                .map(|(low, high)| Span { low, high })
                .collect();
            spans
                .last_mut()
                .into_iter()
                .for_each(|last| last.high = last.high.add_constant(i128::from(access.cells) - 1));
            boxes.push(Check::Touches(access.array, spans));
        }
    }
    scop.checks.extend(boxes.into_iter().chain(steps));
    Ok(())
}
