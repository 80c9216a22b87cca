//! Plans a region for the function's own processor, and again for each that `cpus` adds.

use super::Planned;
use super::readings::plan_readings;
use crate::decline::{Decline, contain};
use crate::detect::shape::Shape;
use crate::detect::{Rejection, Search};
use crate::emit::Variant;
use crate::isl;
use crate::options::Options;
use crate::target::Target;

/// A region's new code for each processor on which it pays, best processor first.
pub struct Variants {
    pub variants: Vec<Variant>,
    /// What was done, for the remark.
    pub summary: String,
}

pub fn plan_variants(search: &Search, shape: &Shape, options: &Options) -> Result<Variants, Rejection> {
    let target = Target::of(search.host, options);
    let plain = plan_readings(search, shape, target, options);
    let mut variants = Vec::new();
    let mut summaries = Vec::new();
    // Another processor changes what pays, but not what can be modelled.
    if matches!(plain, Ok(_) | Err(Rejection { decline: Decline::Unprofitable(_), .. })) {
        for (level, target) in Target::alternatives(search.host, options) {
            // Each has a budget of its own, so that naming more processors takes nothing from any.
            isl::budget(options.isl_budget());
            match contain(|| plan_readings(search, shape, target, options)) {
                Ok(Planned { plans, summary }) => {
                    variants.extend(plans.into_iter().map(|plan| Variant { level: Some(level), target, plan }));
                    summaries.push(format!("for {}: {summary}", level.name()));
                }
                Err(bug @ Rejection { decline: Decline::Bug(_), .. }) => return Err(bug),
                Err(_) => {}
            }
        }
    }
    match plain {
        Ok(Planned { plans, summary }) => {
            variants.extend(plans.into_iter().map(|plan| Variant { level: None, target, plan }));
            summaries.insert(0, summary);
        }
        Err(rejection) if variants.is_empty() => return Err(rejection),
        Err(_) => {}
    }
    Ok(Variants { variants, summary: summaries.join("; ") })
}
