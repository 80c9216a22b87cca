//! Tiles: across the time steps of a stencil, for walks that cross, for threads, and on request.

use super::graph::Graph;
use super::strides::{self, Stride};
use super::{Gain, Scheduler, rows};
use crate::isl::{Aff, Dim, Schedule, UnionMap, UnionSet};
use crate::model::{Style, Tree};

/// The most that a wave may lag for each time step.
const STEEPEST_SKEW: i128 = 4;
/// Time steps in one tile of a two-dimensional grid; a grid of planes gets half, in strips of rows.
const TIME_STEPS: i64 = 16;
const PLANE_ROWS: i64 = 24;
/// Across and along the rows that are written, and how many of them are written together.
const CROSSING_TILE: [i64; 2] = [16, 256];
const CROSSING_ROWS: u32 = 8;
const WAVEFRONT_TILE: [i64; 2] = [128, 256];
/// For the loops of a band for which the user gave no size.
const DEFAULT_TILE: i64 = 32;

impl Scheduler<'_> {
    /// Loops over the given rows, outermost first, around the best order for what they leave.
    fn band(&mut self, graph: &Graph, band: &[Vec<Aff>]) -> Tree {
        let Some((rows, rest)) = band.split_first() else { return self.tiled(|this| this.schedule(graph)) };
        let mut tree = Tree::plain_loop(self.band(&graph.inside(rows), rest));
        if let Tree::Loop(style, _) = &mut tree {
            style.threads = self.wants_threads(graph, rows);
        }
        tree
    }

    /// Several time steps follow one another closely through the grid, while its rows are in cache.
    pub(super) fn tile_time(&mut self, graph: &Graph, lead: usize) -> Option<Tree> {
        let (scop, free) = (self.scop, &graph.free[lead]);
        let (stmt, time) = (&scop.stmts[graph.stmt(lead)], *free.first()?);
        let grids: Vec<_> = graph
            .parts
            .iter()
            .map(|part| &scop.stmts[part.stmt])
            .map(|stmt| stmt.body[*stmt.writes().first()?].access()?.subscripts.as_ref())
            .collect::<Option<_>>()?;
        let rank = free.len() - 1;
        let is_stencil =
            (2..=3).contains(&rank) && grids.iter().all(|grid| grid.len() == rank) && strides::is_sum(scop, stmt, time);
        (is_stencil
            && graph.parts.len() > 1
            && !self.options.parallel
            && self.lane_dim(graph, lead) == free.last().copied())
        .then_some(())?;
        let steps = rows::of_source(scop, graph)?;
        let wave = |axis: usize, skew: i128| {
            let mut rows: Vec<Aff> = grids
                .iter()
                .zip(&steps)
                .map(|(grid, step)| Some(grid[axis].single()?.add(&step.scale(skew))))
                .collect::<Option<_>>()?;
            let order: Vec<usize> = graph.indices().collect();
            for part in graph.indices() {
                rows[part] = rows[part].plus(rows::shift(graph, &rows, &order[..part], part)?);
            }
            Some(rows)
        };
        let waves: Vec<Vec<Aff>> =
            (0..rank - 1).map(|axis| (1..=STEEPEST_SKEW).find_map(|skew| wave(axis, skew))).collect::<Option<_>>()?;
        let tiles = |rows: &[Aff], size| rows.iter().map(|row| row.floor_div(size)).collect::<Vec<_>>();
        let depth = if rank == 2 { TIME_STEPS } else { TIME_STEPS / 2 };
        let band = [
            vec![tiles(&steps, depth)],
            waves[1..].iter().map(|rows| tiles(rows, PLANE_ROWS)).collect(),
            vec![waves[0].clone()],
        ]
        .concat();
        let cells = (self.target.l2_bytes / strides::lane_bytes(stmt)) as i64;
        let least = free[1..].iter().map(|&dim| (dim, 32)).collect();
        self.gains.push(Gain {
            stmt: graph.stmt(lead),
            what: format!("tiled across time steps ({depth} at a time)"),
            least,
            work: cells,
        });
        Some(self.band(graph, &band))
    }

    /// A statement that walks one array along its rows and another down its columns.
    pub(super) fn tile_crossing(&mut self, graph: &Graph, lead: usize) -> Option<Tree> {
        let (scop, &[outer, inner]) = (self.scop, &graph.free[lead][..]) else { return None };
        let stmt = &scop.stmts[graph.stmt(lead)];
        let crosses = |along, down| {
            stmt.accesses().any(|(_, access)| {
                strides::stride(scop, access, along) == Stride::Unit
                    && strides::stride(scop, access, down) == Stride::Long
            })
        };
        let band = [outer, inner].map(|dim| vec![rows::forwards(stmt, dim)]);
        (graph.parts.len() == 1
            && crosses(outer, inner)
            && crosses(inner, outer)
            && band.iter().all(|rows| graph.is_parallel(rows)))
        .then_some(())?;
        let cells = (self.target.l2_bytes / 4 / strides::lane_bytes(stmt)) as i64;
        let least = vec![(outer, 64), (inner, 64)];
        self.gains.push(Gain {
            stmt: graph.stmt(lead),
            what: format!("tiled crossing walks ({} x {})", CROSSING_TILE[0], CROSSING_TILE[1]),
            least,
            work: cells,
        });
        // Stores run along their rows, a few rows at once, so that each line that is read is used up.
        let is_written_down = stmt.writes().iter().any(|&write| {
            stmt.body[write].access().is_some_and(|access| strides::stride(scop, access, inner) == Stride::Long)
        });
        let [across, along] = if is_written_down { [&band[1][0], &band[0][0]] } else { [&band[0][0], &band[1][0]] };
        let rows =
            [across.floor_div(CROSSING_TILE[0]), along.floor_div(CROSSING_TILE[1]), across.clone(), along.clone()];
        let part = rows.iter().fold(graph.parts[0].clone(), |part, row| part.with_row(row));
        let styled = |style, body| Tree::Loop(style, Box::new(body));
        let tile = styled(
            Style { copies: Some(CROSSING_ROWS), independent: true, ..Style::default() },
            Tree::plain_loop(Tree::Leaf(part)),
        );
        Some(styled(
            Style { threads: self.wants_threads(graph, &rows[..1]), ..Style::default() },
            Tree::plain_loop(tile),
        ))
    }

    /// Where neither of two loops is parallel, the tiles on one diagonal are.
    pub(super) fn tile_wavefront(&mut self, graph: &Graph, lead: usize) -> Option<Tree> {
        let (&[outer, inner], true) = (&graph.free[lead][..], self.may_use_threads()) else { return None };
        let [down, along] = [outer, inner].map(|dim| rows::forwards(&self.scop.stmts[graph.stmt(lead)], dim));
        let is_serial = |row: &Aff| !graph.is_parallel(std::slice::from_ref(row));
        let is_forward = |row: &Aff| graph.edges.iter().all(|edge| !edge.goes_back(std::slice::from_ref(row)));
        (graph.parts.len() == 1 && is_serial(&down) && is_serial(&along) && is_forward(&down)).then_some(())?;
        let along = (0..=STEEPEST_SKEW).map(|skew| along.add(&down.scale(skew))).find(is_forward)?;
        let [down, along] = [down.floor_div(WAVEFRONT_TILE[0]), along.floor_div(WAVEFRONT_TILE[1])];
        let least = vec![(outer, 2 * WAVEFRONT_TILE[0]), (inner, 2 * WAVEFRONT_TILE[1])];
        let what = format!("ran tiles as a wavefront ({} x {})", WAVEFRONT_TILE[0], WAVEFRONT_TILE[1]);
        self.gains.push(Gain { stmt: graph.stmt(lead), what, least, work: 0 });
        Some(self.band(graph, &[vec![down.add(&along)], vec![down]]))
    }

    /// Tiles of the sizes that the user gave, on the band that isl finds.
    pub(super) fn tile_on_request(&mut self, graph: &Graph, lead: usize) -> Option<Tree> {
        let (params, sizes) = (self.scop.context.space(), &self.options.tile_sizes);
        (graph.free[lead].len() >= 2).then_some(())?;
        let name = |part: usize| format!("P{part}");
        let domain = graph
            .indices()
            .fold(UnionSet::empty(&params), |all, part| all.add_set(&graph.parts[part].domain.named(&name(part))));
        let validity = graph.ordering_edges().fold(UnionMap::empty(&params), |all, edge| {
            all.add_map(&edge.pairs.named(Dim::In, &name(edge.from)).named(Dim::Out, &name(edge.to)))
        });
        let found = Schedule::outer_band(&domain, &validity)?;
        let own = |part: usize| {
            let rows = found.iter().find(|rows| rows.space().name(Dim::In) == name(part))?.unnamed(Dim::In).functions();
            rows.iter().map(|row| row.affine_on(&graph.parts[part].domain)).collect::<Option<Vec<Aff>>>()
        };
        let by_part: Vec<Vec<Aff>> = graph.indices().map(own).collect::<Option<_>>()?;
        let size = |level: usize| sizes.get(level).map_or(DEFAULT_TILE, |&size| size as i64);
        let band: Vec<Vec<Aff>> = (0..by_part[0].len())
            .map(|level| by_part.iter().map(|rows| rows[level].floor_div(size(level))).collect())
            .collect();
        (band.len() >= 2 && band.iter().all(|rows| graph.allows(rows))).then_some(())?;
        let shape: Vec<String> = (0..band.len()).map(|level| size(level).to_string()).collect();
        self.gains.push(Gain {
            stmt: graph.stmt(lead),
            what: format!("tiled ({})", shape.join(" x ")),
            least: Vec::new(),
            work: 0,
        });
        Some(self.band(graph, &band))
    }
}
