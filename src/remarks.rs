//! What the user is told of each nest.

use crate::decline::Decline;
use crate::llvm::{Host, Value};
use std::collections::HashSet;

pub struct Remark {
    /// The instruction that is to blame, or a latch's branch for its loop.
    pub at: Value,
    /// What was done, or why nothing was.
    pub outcome: Result<String, Decline>,
}

/// LLVM makes copies of a nest, most of them for cases in which an inner loop is empty. The user
/// wrote one nest, so each thing is said once, and a copy that gains nothing is not mentioned
/// beside one that does.
pub fn emit(host: Host, remarks: &[Remark]) {
    let place = |remark: &Remark| host.source_place(remark.at);
    let optimized: HashSet<_> = remarks.iter().filter(|remark| remark.outcome.is_ok()).filter_map(place).collect();
    let mut said = HashSet::new();
    for remark in remarks {
        let (name, message) = match &remark.outcome {
            Ok(summary) => ("Optimized", format!("optimized: {summary}")),
            Err(Decline::Unprofitable(_)) if place(remark).is_some_and(|own| optimized.contains(&own)) => continue,
            Err(decline) => (decline.remark_name(), decline.to_string()),
        };
        log::info!("{}: {message}", host.function.name());
        if place(remark).is_none_or(|own| said.insert((own, message.clone()))) {
            host.remark(remark.outcome.is_ok(), name, remark.at, &message);
        }
    }
}
