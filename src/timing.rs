//! Accounts for the plugin's time, in the log and in `-ftime-trace`.

use crate::isl;
use crate::llvm::TraceEvent;
use std::cell::Cell;
use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
struct Cost {
    time: Duration,
    operations: u64,
}

thread_local! {
    /// The sum of all that has been logged.
    static LOGGED: Cell<Cost> = const { Cell::new(Cost { time: Duration::ZERO, operations: 0 }) };
}

/// Logs what `work` costs, even if it unwinds. What is timed within it has lines of its own, and
/// is not counted again, so the lines add up to the whole.
pub fn timed<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let _event = TraceEvent::begin(&format!("polly-rs: {name}"));
    let _timer = Timer { name, start: Instant::now(), operations: isl::operations(), logged: LOGGED.get() };
    work()
}

/// How things stood when it was started.
struct Timer<'a> {
    name: &'a str,
    start: Instant,
    operations: u64,
    logged: Cost,
}

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        let with_inner = LOGGED.get();
        let with_own = Cost {
            time: self.logged.time + self.start.elapsed(),
            operations: self.logged.operations + (isl::operations() - self.operations),
        };
        LOGGED.set(with_own);
        let time = with_own.time.saturating_sub(with_inner.time);
        let operations = with_own.operations - with_inner.operations;
        log::info!("{}: {} us, {operations} isl operations", self.name, time.as_micros());
    }
}
