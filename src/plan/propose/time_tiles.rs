//! Several time steps of a stencil go over one tile of the grid while it is in cache.
//!
//! Along each axis the tile moves back a little in each step, so that all it needs is done. On threads
//! the tiles of the first axis shrink or grow at both ends instead, and every other one is independent:
//!
//! ```text
//! t  \ 1 \ 2 \ 3 \        / 1 \ 2 / 1 \ 2 /
//! ^   \   \   \   \      /     \ /     \ /
//! ```

use super::{Context, Proposal, loop_order};
use crate::isl::{Aff, Dim, Linear, Set, Space};
use crate::model::{Access, Stmt};
use crate::plan::gain::{Change, Gain};
use crate::plan::graph::Graph;
use crate::plan::{rows, strides, tuning};
use crate::transform::{Axis, Step};

pub fn propose(context: &Context, graph: &Graph) -> Option<Proposal> {
    if !context.may_tile() {
        return None;
    }
    let mut proposal = Proposal { tiles: true, ..Proposal::default() };
    let mut stencil = Stencil::of(context, &Stencil::of(context, graph)?.without_strays(context, &mut proposal))?;
    if stencil.wave(0, 1).is_none() {
        stencil = stencil.folded(context, &mut proposal)?;
    }
    let (graph, waves) = (&stencil.graph, stencil.waves()?);
    let shape = Shape::of(context, &stencil, waves.len() < stencil.places.len());

    let backward = if context.may_use_threads() { stencil.wave(0, -1) } else { None };
    let (mut tile, steps) = match backward {
        Some(backward) => {
            let width = shape.widths[0];
            (diamonds(&mut proposal, graph, [&waves[0], &backward], width), width / waves[0].skew.max(1))
        }
        // Threads do more for a stencil than tiles that would leave them nothing to share.
        None if context.may_use_threads() => return None,
        None => {
            let band = proposal.tile(context, graph, &stencil.steps, shape.steps);
            (proposal.tile(context, &band, &waves[0].rows, shape.widths[0]), shape.steps)
        }
    };
    let in_tile = Context { is_tiled: true, ..*context };
    for (axis, wave) in waves.iter().enumerate().skip(1) {
        if stencil.is_longer(axis, shape.widths[axis]) {
            tile = proposal.tile(&in_tile, &tile, &wave.rows, shape.widths[axis]);
        }
    }
    proposal.steps.push(Step::Interchange(tile.axis(&stencil.steps)));
    proposal.rest.push(tile.inside(&stencil.steps));
    let (stmt, change) = (graph.stmt(stencil.lead), Change::TimeTiles { steps, time: graph.free[stencil.lead][0] });
    proposal.gains.push(Gain::even(stmt, change, stencil.space(), tuning::TIME_TILE_ITERATIONS, shape.least_cells));
    Some(proposal)
}

/// Adds loops over the tiles between two waves that run against each other. Those of one height go on threads.
fn diamonds(proposal: &mut Proposal, graph: &Graph, [forward, backward]: [&Wave; 2], width: i64) -> Graph {
    let tiles = |wave: &Wave| wave.rows.iter().map(|row| row.floor_div(width)).collect::<Vec<Aff>>();
    let across = tiles(forward);
    let heights: Vec<Aff> = tiles(backward).iter().zip(&across).map(|(own, other)| own.add(other)).collect();
    let level = graph.inside(&heights);
    proposal.steps.extend([
        Step::Tile { axis: graph.axis(&backward.rows), size: width },
        Step::Tile { axis: Axis { depth: level.depth(), ..graph.axis(&forward.rows) }, size: width },
        Step::Skew { at: graph.next_loop(), by_depth: level.depth(), factor: 1 },
    ]);
    // Only the updates of a reduction can still join two of them.
    if level.is_parallel(&across) {
        proposal.parallel.push(level.next_loop());
    }
    level.inside(&across)
}

/// A loop over time around sweeps of one grid, and around whatever else has a place in that grid.
struct Stencil {
    graph: Graph,
    lead: usize,
    /// For each part, its time step.
    steps: Vec<Aff>,
    /// For each axis and each part, where it writes.
    places: Vec<Vec<Aff>>,
    /// A tile has two halves, from both sides of the grid.
    is_folded: bool,
}

/// Rows `place + skew * step + shift` along which no dependence goes back.
struct Wave {
    rows: Vec<Aff>,
    skew: i64,
}

impl Stencil {
    fn of(context: &Context, graph: &Graph) -> Option<Stencil> {
        let lead = context.lead(graph);
        let (&time, space) = graph.free[lead].split_first()?;
        if !(1..=3).contains(&space.len()) {
            return None;
        }
        let write = grid_access(context, graph, lead, space.len())?;
        if !returns_to_its_cells(write, time, space.len()) {
            return None;
        }
        let mut places = vec![Vec::new(); space.len()];
        for part in graph.indices() {
            let access = grid_access(context, graph, part, space.len())?;
            let mut of_lead = strides::in_memory(context.scop, context.stmt(graph, lead));
            let beside = of_lead.find(|other| other.array == access.array && other.array != write.array);
            for (from_end, axis) in places.iter_mut().rev().enumerate() {
                let place = subscript(access, from_end)?;
                let offset = beside.and_then(|beside| offset_between(write, beside, from_end, &place.domain_space()));
                axis.push(offset.map_or(place.clone(), |offset| place.sub(&offset)));
            }
        }
        loop_order::lane_dim(context, graph, lead).filter(|&dim| dim != time)?;
        Some(Stencil {
            graph: graph.clone(),
            lead,
            steps: rows::of_source(context.scop, graph)?,
            places,
            is_folded: false,
        })
    }

    fn space(&self) -> &[usize] {
        &self.graph.free[self.lead][1..]
    }

    /// How many parts go over the whole grid.
    fn sweeps(&self) -> usize {
        self.graph.indices().filter(|&part| self.graph.free[part].len() > self.places.len()).count()
    }

    /// A source or a probe lies where a parameter says, so no plain bound on the tiles need hold it. This gives
    /// the cases in which it is far from the sweeps a loop of their own, and returns the rest.
    fn without_strays(&self, context: &Context, proposal: &mut Proposal) -> Graph {
        let (mut cut, mut splits) = (self.graph.clone(), Proposal::default());
        for part in self.graph.indices().filter(|&part| self.graph.free[part].len() <= self.places.len()) {
            if let Some(far) = self.far_from_the_sweeps(part) {
                cut = splits.split(context, &cut, part, &far);
            }
        }
        let mut components = splits.distribute(&cut);
        match components.iter().position(|own| own.site().parts == self.graph.site().parts) {
            Some(near) if components.len() > 1 => {
                let near = components.remove(near);
                proposal.steps.extend(splits.steps);
                proposal.rest.extend(components);
                near
            }
            _ => self.graph.clone(),
        }
    }

    /// The instances of a part that lie far beyond those of the lead along an axis, by a parameter of their own.
    fn far_from_the_sweeps(&self, part: usize) -> Option<Set> {
        let (domain, sweep) = (&self.graph.parts[part].domain, &self.graph.parts[self.lead].domain);
        let mut near = Set::universe(&domain.space());
        for places in self.places.iter().filter(|places| !places[part].to_pw().used_params().is_empty()) {
            let (first, last) = sweep.bounds_of(&places[self.lead].to_pw());
            for (end, direction) in [(first, 1), (last, -1)] {
                let inward = places[part].sub(&rows::of_params(&end, &domain.space())?).scale(direction);
                near = near.intersect(&inward.plus(tuning::LONGEST_TILE_SHIFT).nonneg_set());
            }
        }
        let usual = domain.intersect_params(&sweep.params());
        (!usual.is_subset(&near) && !usual.is_disjoint(&near)).then(|| near.complement())
    }

    /// Folds the first axis in the middle. If it wraps round, its two ends then lie side by side.
    fn folded(mut self, context: &Context, proposal: &mut Proposal) -> Option<Stencil> {
        // Each part becomes two, and a third axis would stay whole planes.
        if self.places.len() > 2 || self.graph.parts.len() > tuning::MOST_FOLDED_PARTS {
            return None;
        }
        let (first, last) = self.graph.parts[self.lead].domain.bounds_of(&self.places[0][self.lead].to_pw());
        for part in self.graph.indices() {
            let (domain, place) = (&self.graph.parts[part].domain, &self.places[0][part]);
            let mirrored = rows::of_params(&first.add(&last), &domain.space())?.sub(place);
            let upper_half = place.sub(&mirrored).plus(-1).nonneg_set();
            if domain.is_subset(&upper_half) {
                self.places[0][part] = mirrored;
            } else if !domain.is_disjoint(&upper_half) {
                self.graph = proposal.split(context, &self.graph, part, &upper_half);
                self.steps.push(self.steps[part].clone());
                self.places[0].push(mirrored);
                self.places[1..].iter_mut().for_each(|axis| axis.push(axis[part].clone()));
            }
        }
        self.is_folded = true;
        Some(self)
    }

    /// Whether the grid may have more than so many cells along an axis.
    fn is_longer(&self, axis: usize, cells: i64) -> bool {
        let (domain, place) = (&self.graph.parts[self.lead].domain, &self.places[axis][self.lead]);
        domain.max_val(place).zip(domain.min_val(place)).is_none_or(|(last, first)| last.saturating_sub(first) >= cells)
    }

    /// A wave for each axis. Rows that wrap round have none, and stay whole.
    fn waves(&self) -> Option<Vec<Wave>> {
        let axes = self.places.len();
        let waves: Vec<Wave> = (0..axes).map_while(|axis| self.wave(axis, 1)).collect();
        // Where no cell needs a neighbour, a plain interchange does better.
        (waves.len() >= (axes - 1).max(1) && waves.iter().any(|wave| wave.skew > 0)).then_some(waves)
    }

    /// The wave up or down an axis that leans as little as the dependences allow.
    fn wave(&self, axis: usize, direction: i128) -> Option<Wave> {
        (0..=tuning::STEEPEST_TILE_SKEW).find_map(|skew| {
            let row = |(place, step): (&Aff, &Aff)| place.scale(direction).add(&step.scale(skew.into()));
            let rows: Vec<Aff> = self.places[axis].iter().zip(&self.steps).map(row).collect();
            Some(Wave { rows: shifted_into_order(&self.graph, &rows)?, skew })
        })
    }
}

/// The access that gives a part its place in a grid of so many axes: a write, or else a read.
fn grid_access<'a>(context: &Context<'a>, graph: &Graph, part: usize, axes: usize) -> Option<&'a Access> {
    let (scop, stmt) = (context.scop, context.stmt(graph, part));
    let is_grid = |access: &&Access| scop.arrays[access.array].is_memory() && scop.arrays[access.array].rank() >= axes;
    strides::written(stmt).chain(strides::in_memory(scop, stmt)).find(is_grid)
}

fn subscript(access: &Access, from_end: usize) -> Option<Aff> {
    access.subscripts.as_ref()?.iter().rev().nth(from_end)?.single()
}

/// The parameters by which two arrays of one statement number the same place differently, as where each has
/// lower bounds of its own. It is a function on `space`.
fn offset_between(from: &Access, to: &Access, from_end: usize, space: &Space) -> Option<Aff> {
    let distance = subscript(to, from_end)?.sub(&subscript(from, from_end)?);
    let linear = distance.linear().filter(Linear::is_fixed)?;
    rows::of_params(&distance.plus(-linear.constant).to_pw(), space)
}

/// Whether later steps write the same cells again. The subscripts before those of the grid may go round,
/// as `t % 2` does, but not on.
fn returns_to_its_cells(write: &Access, time: usize, axes: usize) -> bool {
    let Some(subscripts) = &write.subscripts else { return false };
    let (buffer, grid) = subscripts.split_at(subscripts.len() - axes);
    let goes_on = |slope: &Option<i64>| slope.is_some_and(|slope| slope != 0);
    grid.iter().all(|subscript| !subscript.involves_dims(Dim::In, time, 1))
        && !strides::slopes(write, time)[..buffer.len()].iter().any(goes_on)
}

/// Whether it lies in a loop over time and one over a grid of one dimension.
pub fn sweeps_a_line(stmt: &Stmt) -> bool {
    let is_on_the_line = |write: &Access| {
        write.subscripts.as_ref().is_some_and(|all| !all.is_empty()) && returns_to_its_cells(write, 0, 1)
    };
    stmt.depth() == 2 && strides::written(stmt).all(is_on_the_line)
}

/// The rows, each plus the least constant with which no dependence goes back: Bellman and Ford's longest paths.
fn shifted_into_order(graph: &Graph, rows: &[Aff]) -> Option<Vec<Aff>> {
    let mut bounds = Vec::new();
    for edge in graph.ordering_edges() {
        let least = edge.least(rows).filter(|&least| least >= 0 || edge.from != edge.to)?;
        bounds.push((edge.from, edge.to, least));
    }
    let mut shifts = vec![0_i64; rows.len()];
    for _ in 0..=rows.len() {
        let before = shifts.clone();
        for &(from, to, least) in &bounds {
            shifts[to] = shifts[to].max(shifts[from].saturating_sub(least));
        }
        if shifts.iter().any(|&shift| shift > tuning::LONGEST_TILE_SHIFT) {
            return None;
        }
        if shifts == before {
            return Some(rows.iter().zip(shifts).map(|(row, shift)| row.plus(shift)).collect());
        }
    }
    None
}

/// The size of a tile.
struct Shape {
    steps: i64,
    /// By axis.
    widths: Vec<i64>,
    /// A smaller grid streams from the next cache as fast as tiles go over it.
    least_cells: i64,
}

impl Shape {
    /// One step of a tile fills a part of a cache: the first for a line, and otherwise the second. A plane
    /// that each step sweeps several times gets the first too, unless threads need tall tiles.
    fn of(context: &Context, stencil: &Stencil, whole_rows: bool) -> Shape {
        let axes = stencil.places.len();
        let cache_bytes = if axes == 1 { context.target.l1_bytes } else { context.target.l2_bytes };
        let in_cache = (cache_bytes / bytes_per_cell(context, &stencil.graph, axes).max(1)) as i64;
        let halves = if stencil.is_folded { 2 } else { 1 };
        let cells = in_cache / tuning::TIME_TILE_CACHE_DIVISOR / halves;
        let lane_bytes = strides::lane_bytes(context.stmt(&stencil.graph, stencil.lead)) as i64;
        let row = (cache_bytes as i64 / tuning::TIME_TILE_ROWS_PER_CACHE[axes - 1] / lane_bytes).max(1);
        let rows = (cells / row).max(tuning::LEAST_TIME_TILE_ROWS);
        let in_groups = |rows: i64| (rows as u32).next_multiple_of(tuning::STENCIL_COPIES).into();
        let widths: Vec<i64> = match axes {
            2 if whole_rows => vec![tuning::LEAST_TIME_TILE_ROWS],
            2 if stencil.sweeps() > 1 && !stencil.is_folded && !context.may_use_threads() => {
                let row_bytes = context.target.l1_bytes as i64 / tuning::SMALL_TIME_TILE_ROWS_PER_CACHE;
                vec![tuning::LEAST_TIME_TILE_ROWS, (row_bytes / lane_bytes).max(1)]
            }
            1 => vec![rows * row],
            2 => vec![in_groups(rows), row],
            // With one group of rows, the planes that a sweep reads again are still in the first cache.
            _ => {
                let group = i64::from(tuning::STENCIL_COPIES);
                vec![(rows / group).max(tuning::LEAST_TIME_TILE_ROWS), group, row]
            }
        };
        let caches =
            if context.may_use_threads() { tuning::THREADED_GRID_CACHES } else { tuning::GRID_CACHES[axes - 1] };
        Shape { steps: tuning::TIME_TILE_STEPS[axes - 1], widths, least_cells: caches * in_cache }
    }
}

/// What all arrays together hold for one cell of the grid.
fn bytes_per_cell(context: &Context, graph: &Graph, axes: usize) -> u64 {
    let scop = context.scop;
    let accesses = graph.indices().flat_map(|part| strides::in_memory(scop, context.stmt(graph, part)));
    let mut bytes = vec![0; scop.arrays.len()];
    for access in accesses.filter(|access| scop.arrays[access.array].rank() >= axes) {
        let own = strides::buffers_in_turn(access) * scop.arrays[access.array].element.bytes;
        bytes[access.array.0] = own.max(bytes[access.array.0]);
    }
    bytes.iter().sum()
}
