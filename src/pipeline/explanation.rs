//! Finds out what to tell of one nest of a region that does not pay. The region's verdict may be
//! about a neighbour, and does not say what pins the order. This runs only for remarks, on a budget
//! of its own, and changes nothing that is generated.

use super::{annotations, objections, scalars_for, simplified, transform};
use crate::decline::{Decline, Objection, Standing, contain};
use crate::detect::cfg::LoopId;
use crate::detect::shape::{Shape, shapes_from};
use crate::detect::{Rejection, Search};
use crate::extract::{Links, extract};
use crate::model::Scop;
use crate::options::Options;
use crate::plan::pins;
use crate::target::Target;
use crate::timing::timed;
use crate::{isl, limits, remarks};

pub fn of_nest(search: &Search, region: &Shape, nest: LoopId, of_region: &Objection) -> Objection {
    let is_alone = region.nests(search.cfg).count() == 1;
    let is_clear = is_alone && *of_region != Objection::InGoodOrder;
    if is_clear || !remarks::are_wanted(search.host.function, search.options) {
        return of_region.clone();
    }
    let shape = if is_alone { Some(region.clone()) } else { shapes_from(search.cfg, nest.0, region.level).next() };
    let Some(shape) = shape else { return of_region.clone() };
    let Ok(options) = annotations::options_of_region(search.cfg, &shape, search.options) else {
        return of_region.clone();
    };
    if let Some(objection) = objections::to_region(search, &shape, &options) {
        return objection;
    }
    let mut known = of_region.clone();
    isl::budget(limits::EXPLAINING_OPERATIONS);
    // What is known by the time that the budget runs out will do.
    let _: Result<(), Rejection> = contain(|| {
        timed("remarks", || {
            let ((model, links), target) =
                (extract(search, &shape, scalars_for(&options))?, Target::of(search.host, &options));
            if !is_alone && let Err(Decline::Unprofitable(own)) = transform(&model, target, &options) {
                known = own;
            }
            if known == Objection::InGoodOrder {
                known = Objection::Stands(standing(&model, &links, target, &options));
            }
            Ok(())
        })
    });
    isl::budget(isl::UNLIMITED);
    known
}

fn standing(model: &Scop, links: &Links, target: Target, options: &Options) -> Standing {
    let model = simplified(model, options);
    let pins::Finding { pin, sources } = pins::find(&model);
    let place = sources.iter().find_map(|source| links.values[source.0].source_place());
    Standing {
        pin,
        variable: place.as_ref().and_then(remarks::assigned_variable),
        line: place.map(|place| place.line),
        centicycles: pins::cycles_per_iteration(&model, target).map(|cycles| (100.0 * cycles).ceil() as u64),
    }
}
