//! Faults on request, to show that they are contained.

use crate::isl::{Dim, Set, Space};
use crate::options::Options;

pub fn inject(options: &Options, stage: &str) {
    match &options.inject {
        Some(fault) if fault.stage == stage && fault.isl_error => {
            _ = Set::universe(&Space::with_params([])).project_out(Dim::Out, 1, 1)
        }
        Some(fault) if fault.stage == stage => panic!("a panic was injected in stage {stage}"),
        _ => {}
    }
}
