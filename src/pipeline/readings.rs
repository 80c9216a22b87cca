//! Plans a region for each of the usual strides and dilations of its windows, if it has any.

use super::{Planned, extracted, plan_region};
use crate::decline::{Decline, contain};
use crate::detect::region::Region;
use crate::detect::shape::Shape;
use crate::detect::windows::{Reading, Settings, Strided, is_deep};
use crate::detect::{Rejection, Search};
use crate::options::Options;
use crate::target::Target;
use crate::{isl, limits};

/// What all readings of a region share.
struct Reader<'a> {
    search: &'a Search<'a>,
    shape: &'a Shape,
    target: Target,
    options: &'a Options,
}

pub(super) fn plan_readings(
    search: &Search,
    shape: &Shape,
    target: Target,
    options: &Options,
) -> Result<Planned, Rejection> {
    let reader = Reader { search, shape, target, options };
    if !is_deep(search.cfg, shape) {
        return reader.shallow_nest();
    }
    let settings = reader.settings(Reading::FIRST);
    let mut planned = match settings.strided {
        None => reader.as_it_is(),
        Some(Strided::InConditions) => reader.for_strides([1, 2], false),
        Some(Strided::InAddresses) => reader.with_strides_in_addresses(),
    }?;
    if settings.is_dilated {
        planned.try_to_append(|| reader.for_wider_dilation())?;
    }
    Ok(planned)
}

fn is_bug(rejection: &Rejection) -> bool {
    matches!(rejection.decline, Decline::Bug(_))
}

impl Reader<'_> {
    fn settings(&self, reading: Reading) -> Settings {
        if self.options.import_jscop.is_some() {
            return Settings::default();
        }
        let search = self.search.with_reading(reading);
        Region::validate(&search, self.shape, &[]).map(|region| region.settings()).unwrap_or_default()
    }

    fn shallow_nest(&self) -> Result<Planned, Rejection> {
        let outcome = self.as_it_is();
        let may_gain =
            matches!(outcome, Err(Rejection { decline: Decline::Unprofitable(_) | Decline::Unsupported(_), .. }));
        if may_gain && self.settings(Reading { is_eager: true, ..Reading::FIRST }).strided.is_some() {
            return self.for_strides([1, 2], true);
        }
        outcome
    }

    fn as_it_is(&self) -> Result<Planned, Rejection> {
        let Reader { search, shape, target, options } = *self;
        plan_region(search, shape, extracted(search, shape, options)?, target, options, usize::MAX)
    }

    /// The readings take the place of a second plan. The first that has a model brings the budget for all.
    fn read(&self, reading: Reading, is_first: bool) -> Result<Planned, Rejection> {
        let Reader { search, shape, target, options } = *self;
        let search = search.with_reading(reading);
        let model = extracted(&search, shape, options)?;
        if is_first && is_deep(search.cfg, shape) {
            isl::budget(options.isl_budget().saturating_mul(limits::BUDGETS_FOR_WINDOWS));
        }
        let planned = plan_region(&search, shape, model, target, options, 1)?;
        Ok(Planned { summary: format!("for {reading}, {}", planned.summary), ..planned })
    }

    fn for_strides(&self, [first, second]: [i128; 2], is_eager: bool) -> Result<Planned, Rejection> {
        let reading = |stride| Reading { stride, is_eager, ..Reading::FIRST };
        let mut planned = self.read(reading(first), true)?;
        planned.try_to_append(|| self.read(reading(second), false))?;
        Ok(planned)
    }

    fn with_strides_in_addresses(&self) -> Result<Planned, Rejection> {
        let for_any = match self.as_it_is() {
            // Packing takes any stride.
            Ok(planned) if planned.plans[0].program.work_bytes > 0 => return Ok(planned),
            outcome @ (Ok(_) | Err(Rejection { decline: Decline::Unprofitable(_), .. })) => outcome,
            rejected => return rejected,
        };
        match contain(|| self.for_strides([2, 1], true)) {
            Ok(mut planned) => planned.try_to_append(|| for_any).map(|()| planned),
            Err(rejection) if is_bug(&rejection) => Err(rejection),
            Err(_) => for_any,
        }
    }

    /// Without a guess, the test for the padding is a mask. That has a model unless it guards a loop.
    fn for_wider_dilation(&self) -> Result<Planned, Rejection> {
        let read = |dilation| self.read(Reading { dilation, ..Reading::FIRST }, false);
        read(None).or_else(|rejection| if is_bug(&rejection) { Err(rejection) } else { read(Some(2)) })
    }
}
