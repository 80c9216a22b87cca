//! Plans a region for each of the usual strides of its windows, if it has any.

use super::{Planned, extracted, plan_region};
use crate::decline::{Decline, contain};
use crate::detect::region::Region;
use crate::detect::shape::Shape;
use crate::detect::windows::{Reading, Strided};
use crate::detect::{Rejection, Search};
use crate::options::Options;
use crate::target::Target;
use crate::{isl, limits};

pub(super) fn plan_readings(
    search: &Search,
    shape: &Shape,
    target: Target,
    options: &Options,
) -> Result<Planned, Rejection> {
    let for_any_stride = || plan_region(search, shape, extracted(search, shape, options)?, target, options, usize::MAX);
    let for_strides = |[first, second]: [i128; 2], in_addresses: bool| {
        let for_stride = |stride: i128| {
            let search = search.with_reading(Reading { stride, in_addresses });
            let model = extracted(&search, shape, options)?;
            if stride == first {
                isl::budget(options.isl_budget().saturating_mul(limits::BUDGETS_FOR_WINDOWS));
            }
            // The strides take the place of a second plan.
            let planned = plan_region(&search, shape, model, target, options, 1)?;
            Ok(Planned { summary: format!("for a stride of {stride}, {}", planned.summary), ..planned })
        };
        let mut planned: Planned = for_stride(first)?;
        planned.try_to_append(|| for_stride(second))?;
        Ok(planned)
    };
    match strided(search, shape, options) {
        None => for_any_stride(),
        Some(Strided::InConditions) => for_strides([1, 2], false),
        Some(Strided::InAddresses) => match for_any_stride() {
            // Packing takes any stride.
            Ok(planned) if planned.plans[0].program.work_bytes > 0 => Ok(planned),
            outcome @ (Ok(_) | Err(Rejection { decline: Decline::Unprofitable(_), .. })) => {
                match contain(|| for_strides([2, 1], true)) {
                    Err(Rejection { decline, .. }) if !matches!(decline, Decline::Bug(_)) => outcome,
                    guessed => guessed,
                }
            }
            rejected => rejected,
        },
    }
}

fn strided(search: &Search, shape: &Shape, options: &Options) -> Option<Strided> {
    let is_deep = shape.nests(search.cfg).any(|nest| search.cfg.height(nest) >= 2);
    (is_deep && options.import_jscop.is_none()).then(|| Region::validate(search, shape, &[]).ok()?.strided())?
}
