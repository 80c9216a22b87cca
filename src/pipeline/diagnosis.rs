//! Gathers what `report` and `trap-fallback` have new code say.

use crate::detect::Search;
use crate::detect::cfg::LoopId;
use crate::detect::shape::Shape;
use crate::emit::{Diagnosis, NestName};
use crate::lower::causes::Cause;
use crate::options::Options;
use crate::remarks;
use crate::target::runtime;

/// `None` unless it is asked for, and the function may print.
pub fn of_region(search: &Search, shape: &Shape, causes: &[Cause], options: &Options) -> Option<Diagnosis> {
    if !(options.report || options.trap_fallback) || !runtime::has_standard_error(search.host) {
        return None;
    }
    let nests = shape.nests(search.cfg).map(|nest| name_of(search, nest)).collect();
    Some(Diagnosis { causes: causes.to_vec(), nests, has_the_last_word: true })
}

fn name_of(search: &Search, nest: LoopId) -> NestName {
    let cfg = search.cfg;
    if let Some(place) = remarks::anchor(cfg, nest).source_place() {
        return NestName { text: format!("{}:{}", place.file, place.line), is_a_place: true };
    }
    let number = cfg.ids().filter_map(|id| cfg.loop_at(id)).filter(|&other| other <= nest).count();
    let function = remarks::source_name(&search.host.function.name());
    NestName { text: format!("loop {number} of '{function}'"), is_a_place: false }
}
