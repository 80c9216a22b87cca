//! Events of `-ftime-trace`.

use super::{Text, bridge};

bridge! {
    fn prs_begin_trace_event(Text);
    fn prs_end_trace_event();
}

/// It lasts until it is dropped. Events nest, so they must be dropped in reverse order.
pub struct TraceEvent(());

impl TraceEvent {
    pub fn begin(name: &str) -> TraceEvent {
        unsafe { prs_begin_trace_event(name.into()) };
        TraceEvent(())
    }
}

impl Drop for TraceEvent {
    fn drop(&mut self) {
        unsafe { prs_end_trace_event() }
    }
}
