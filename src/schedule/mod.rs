//! Picks the order.

use crate::ast::Gate;
use crate::decline::Decline;
use crate::isl::PwAff;
use crate::model::{Scop, Tree};
use crate::options::Options;
use crate::target::Target;

pub struct Schedule {
    pub tree: Tree,
    pub gate: Gate<PwAff>,
}

impl Schedule {
    pub fn original(scop: &Scop) -> Schedule {
        Schedule { tree: Tree::original(scop), gate: Gate { extents: Vec::new(), work: 0 } }
    }

    pub fn summary(&self) -> String {
        "regenerated in the original order".to_owned()
    }
}

pub fn schedule(scop: &mut Scop, _: Target, options: &Options) -> Result<Schedule, Decline> {
    if options.force { Ok(Schedule::original(scop)) } else { Err(Decline::Unprofitable("no better order was found")) }
}
