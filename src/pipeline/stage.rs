//! What every stage is wrapped in.

use crate::fault;
use crate::options::Options;
use crate::timing::timed;

/// Runs one stage, on what is left of the region's budget.
pub fn stage<T>(options: &Options, name: &str, work: impl FnOnce() -> T) -> T {
    timed(name, || {
        fault::inject(options, name);
        work()
    })
}
