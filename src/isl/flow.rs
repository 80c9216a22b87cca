//! isl's dataflow analysis, in the form that needs no schedule. With one, each relation would have twice
//! as many dimensions again, and the analysis would take several times as long.

use super::ffi::{Arg, Raw, adopted, checked, reject_hidden_failure};
use super::sets::Map;
use std::ffi::c_int;

type Order = extern "C" fn(Raw, Raw) -> c_int;
type Visit = extern "C" fn(Raw, c_int, Raw, Raw) -> c_int;

unsafe extern "C" {
    fn isl_access_info_alloc(sink: Raw, user: Raw, order: Order, most_sources: c_int) -> Raw;
    fn isl_access_info_add_source(info: Raw, source: Raw, is_certain: c_int, user: Raw) -> Raw;
    fn isl_access_info_compute_flow(info: Raw) -> Raw;
    fn isl_flow_foreach(flow: Raw, visit: Visit, user: Raw) -> c_int;
    fn isl_flow_free(flow: Raw);
}

/// One of several accesses to an array.
pub struct OrderedAccess {
    /// `{ iteration of its loops -> cell }`
    pub cells: Map,
    /// No earlier access to its cell is seen after it.
    pub hides: bool,
    /// Its place among them. Within one iteration of the loops that two share, the lesser runs first.
    pub index: usize,
    /// How many loops it shares with each of them.
    pub shared_loops: Vec<usize>,
}

impl OrderedAccess {
    fn as_user(&self) -> Raw {
        std::ptr::from_ref(self).cast_mut().cast()
    }
}

/// Twice the loops that two accesses share, and one more if the first comes first in their body.
extern "C" fn order(first: Raw, second: Raw) -> c_int {
    let [first, second] = [first, second].map(|user| unsafe { &*user.cast::<OrderedAccess>() });
    let shared = first.shared_loops.get(second.index);
    shared.map_or(-1, |&loops| 2 * loops as c_int + c_int::from(first.index < second.index))
}

extern "C" fn collect(pairs: Raw, _is_certain: c_int, source: Raw, found: Raw) -> c_int {
    let index = unsafe { &*source.cast::<OrderedAccess>() }.index;
    unsafe { &mut *found.cast::<Vec<(usize, Raw)>>() }.push((index, pairs));
    0
}

/// `{ source -> sink }` for the last of the sources that hide, and for every other after it, each with its index.
/// An index may come twice.
pub fn last_sources(sink: &OrderedAccess, sources: &[&OrderedAccess]) -> Vec<(usize, Map)> {
    let mut found: Vec<(usize, Raw)> = Vec::new();
    unsafe {
        let mut info = isl_access_info_alloc(sink.cells.pass(true), sink.as_user(), order, sources.len() as c_int);
        for source in sources {
            info = isl_access_info_add_source(info, source.cells.pass(true), source.hides.into(), source.as_user());
        }
        let flow = checked(isl_access_info_compute_flow(info));
        isl_flow_foreach(flow, collect, (&raw mut found).cast());
        isl_flow_free(flow);
    }
    // All have an owner before any is tested.
    let owned: Vec<(usize, Map)> = found.into_iter().map(|(index, pairs)| (index, Map(adopted(pairs)))).collect();
    reject_hidden_failure();
    owned
}
