//! Takes scalars out of the way of the scheduler.

use crate::model::Scop;

pub fn simplify(scop: &mut Scop) {
    scop.context = scop.valid_context().simple_hull().to_set();
}
