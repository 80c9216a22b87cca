//! What every stage is wrapped in.

use crate::options::Options;
use crate::{fault, isl};

/// Runs one stage on a budget of its own.
pub fn stage<T>(options: &Options, name: &str, work: impl FnOnce() -> T) -> T {
    isl::budget(options.max_operations);
    fault::inject(options, name);
    let start = std::time::Instant::now();
    let result = work();
    log::info!("{name}: {} us", start.elapsed().as_micros());
    result
}
