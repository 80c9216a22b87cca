//! Cells that do not live where the model says: held in registers, or folded onto each other.

use super::flow::Flows;
use super::pairs::{ahead, behind, between, level};
use super::places::Place;
use super::{Context, Verdict, require};
use crate::isl::{Dim, Map, Set};
use crate::model::{AccessRef, ArrayId, ArrayKind, Period, Scop};

struct Storage<'a> {
    scop: &'a Scop,
    places: &'a [Place<'a>],
    context: &'a Context,
}

/// An access as one part makes it.
type Site<'a> = (&'a Place<'a>, AccessRef);

pub fn check<'a>(scop: &'a Scop, places: &'a [Place<'a>], context: &'a Context) -> Verdict {
    let storage = Storage { scop, places, context };
    for place in places {
        for (depth, style) in place.loops.iter().enumerate() {
            let mut held = style.held.iter().filter(|write| write.stmt == place.part.stmt);
            held.try_for_each(|&write| storage.check_held((place, write), depth))?;
        }
    }
    scop.array_ids().try_for_each(|array| match &scop.arrays[array].kind {
        ArrayKind::Buffer { folded, period } => storage.check_folded(array, folded.clone(), *period),
        _ => Ok(()),
    })
}

impl<'a> Storage<'a> {
    fn sites(&self, array: ArrayId) -> impl Iterator<Item = Site<'a>> {
        self.places.iter().flat_map(move |place| place.accesses_to(array).map(move |at| (place, at)))
    }

    /// `{ iteration of the outermost loops -> cell }`
    fn cells_by_iteration(&self, sites: &[Site], loops: usize) -> Map {
        let each = sites.iter().map(|&(place, at)| place.relation(self.scop, at).apply_domain(&place.iteration(loops)));
        each.reduce(|all, cells| if cells.is_plainly_equal(&all) { all } else { all.union(&cells) })
            .expect("there is a site")
    }

    fn check_held(&self, (place, write): Site, depth: usize) -> Verdict {
        let access = self.scop.access(write);
        let (stmt, array) = (&self.scop.stmts[write.stmt].name, &self.scop.arrays[access.array].name);
        let fault = |reason: &str| {
            format!("the schedule keeps the cell of {array} that {stmt} writes in a register, but {reason}")
        };
        let inside: Vec<Site> =
            self.sites(access.array).filter(|(other, _)| place.common_loops(other) > depth).collect();
        let writes: Vec<Site> = inside.iter().copied().filter(|&(_, at)| at == write).collect();
        let is_steady = access.is_exact() && self.context.is_function(&self.cells_by_iteration(&writes, depth));
        require(is_steady, || fault("the cell changes in the loop"))?;
        for (other, at) in inside {
            let mut together = place.relation(self.scop, write).then(&other.relation(self.scop, at).reverse()).wrap();
            let mut jammed = Set::empty(&together.space());
            let distances = &place.distances(self.scop, other)[..depth];
            for (outer, distance) in distances.iter().enumerate() {
                let reach = if place.loops[outer].is_jammed() { place.reach(other, outer).1 } else { 0 };
                together =
                    if reach == 0 { level(&together, distance) } else { between(&together, distance, -reach, reach) };
            }
            for (_, distance) in distances.iter().enumerate().filter(|(outer, _)| place.loops[*outer].is_jammed()) {
                jammed = jammed.union(&ahead(&together, distance)).union(&behind(&together, distance));
            }
            let shares_register = at.stmt == write.stmt && self.scop.access(at).has_cells_of(access);
            let is_private = self.context.excludes(if shares_register { &jammed } else { &together });
            require(is_private, || fault(&format!("{} touches it meanwhile", self.scop.stmts[at.stmt].name)))?;
        }
        Ok(())
    }

    /// Folding is sound if each iteration of the deepest loop that is folded into uses one value of
    /// the folded subscripts, reads only what it has written, and has its room to itself. A dimension
    /// with a period is folded too, and leaves room for the iterations of one group.
    fn check_folded(&self, array: ArrayId, mut folded: Vec<Option<usize>>, period: Option<Period>) -> Verdict {
        let takes_room = folded.contains(&None);
        if let Some(period) = period {
            folded[period.dim] = Some(period.depth);
        }
        let sites: Vec<Site> = self.sites(array).collect();
        let (Some(&(first, _)), Some(&deepest)) = (sites.first(), folded.iter().flatten().max()) else { return Ok(()) };
        let fault = |reason: &str| {
            format!("the schedule reuses the room of {} in each iteration, but {reason}", self.scop.arrays[array].name)
        };
        require(sites.iter().all(|(place, _)| first.common_loops(place) > deepest), || {
            fault("it is used outside that loop")
        })?;

        let cells = self.cells_by_iteration(&sites, deepest + 1);
        let only_dims = |is_folded: bool| {
            let dropped = (0..folded.len()).rev().filter(|&dim| folded[dim].is_some() != is_folded);
            dropped.fold(cells.clone(), |cells, dim| cells.project_out(Dim::Out, dim, 1))
        };
        require(self.context.is_function(&only_dims(true)), || fault("one iteration needs several of its cells"))?;
        let is_local = self.context.is_function(&cells.reverse()) || self.flows_stay_within(&sites, deepest + 1);
        require(is_local, || fault("a value in it outlives its iteration"))?;

        // A buffer that takes no other room has a slot for each thread, and for each lane and copy
        // of the loops that it is folded into.
        let is_shared = |&depth: &usize| match (first.loops[depth], takes_room) {
            _ if period.is_some_and(|own| own.depth == depth && self.parts_a_group(&sites, own)) => false,
            (style, true) => style.is_jammed() || style.threads,
            (style, false) => style.is_jammed() && !folded.contains(&Some(depth)),
        };
        for depth in (0..=deepest).filter(is_shared) {
            let room = only_dims(false);
            let tie = |pairs: Map, outer| pairs.equate(Dim::In, outer, Dim::Out, outer);
            let sharing = (0..depth).fold(room.then(&room.reverse()), tie).order_lt(Dim::In, depth, Dim::Out, depth);
            require(self.context.excludes(&sharing.wrap()), || fault("iterations that run together would share it"))?;
        }
        Ok(())
    }

    /// Whether the iterations that run together in a loop all differ in a subscript, by less than its period.
    fn parts_a_group(&self, sites: &[Site], Period { dim, depth, count, .. }: Period) -> bool {
        sites.iter().all(|&(place, at)| {
            let subscripts = self.scop.access(at).subscripts.as_ref();
            let is_row = subscripts.is_some_and(|all| all[dim].is_plainly_equal(&place.part.rows[depth].to_pw()));
            is_row && !place.loops[depth].threads && place.reach(place, depth).1 < count
        })
    }

    /// Whether each read sees a write of its own iteration of the outermost loops.
    fn flows_stay_within(&self, sites: &[Site], loops: usize) -> bool {
        let flows = Flows::new(self.scop, self.context);
        let stays = |reader: &Place, writer: &Place, instances: &Map| {
            let iterations = instances.apply_domain(&reader.iteration(loops)).then(&writer.iteration(loops));
            self.context.is_subset(&iterations.wrap(), &Map::identity(&iterations.space()).wrap())
        };
        sites.iter().filter(|&&(_, at)| self.scop.node(at).is_read()).all(|&(reader, read)| {
            flows.can_trace(read)
                && flows.sources(read).iter().all(|source| {
                    let mut writers = sites.iter().filter(|&&(_, at)| Some(at) == source.write);
                    writers.all(|(writer, _)| stays(reader, writer, &source.instances))
                })
        })
    }
}
