//! The lines that the caches must fetch.
//!
//! The *footprint* of a loop is the lines that one run of it touches. If one iteration of a loop fits
//! in a cache, what its iterations share stays there, so each run fetches its footprint once.

use super::leaf::{Run, nodes_at};
use super::machine::{self, Item};
use super::{Compiler, Cycles};
use crate::isl::PwAff;
use crate::model::{ArrayId, ArrayKind, Node, NodeId, Scop, Stmt};
use crate::plan::strides;
use crate::target::{TRANSPOSED_ELEMENT_BYTES, Target, WIDEST_SPACING, WIDEST_TRANSPOSED_STEP};

/// An access to storage that is not a register.
pub struct Touch {
    pub node: NodeId,
    pub array: ArrayId,
    /// For an array with a table of rows, the subscript that picks the entry.
    table: Option<usize>,
    /// Its last subscript is data, or has cases that nobody peels apart.
    is_irregular: bool,
    /// It is under a condition on data.
    pub is_conditional: bool,
    bytes: f64,
    /// The buffers that take turns, each of which takes room. No slope counts the subscript that picks one.
    buffers: f64,
    /// By subscript and by loop: how far it moves in one iteration.
    slopes: Vec<Vec<f64>>,
    /// The bytes of the neighbours that the statement touches with it, through this access and like ones.
    pub group_bytes: f64,
}

/// How an access moves along a loop.
#[derive(Clone, Copy, PartialEq)]
pub enum Walk {
    Stays,
    /// By this many elements of one row.
    Along(f64),
    Across,
}

impl Touch {
    /// `directions` say how each loop moves the coordinates.
    pub fn of(scop: &Scop, stmt: &Stmt, node: NodeId, directions: &[Vec<f64>], compiler: Compiler) -> Option<Touch> {
        let access = stmt.body[node].access()?;
        let array = &scop.arrays[access.array];
        let (folded, period) = match &array.kind {
            ArrayKind::Buffer { folded, period } if compiler == Compiler::Ours && folded.contains(&None) => {
                (folded.as_slice(), *period)
            }
            _ if array.is_memory() => (&[][..], None),
            _ => return None,
        };
        // With a cell for each lane, a buffer is a few buffers that are loaded and stored as one.
        let lanes = period.filter(|period| period.is_of_lanes);
        let by_coordinate: Vec<Vec<Option<i64>>> = (0..stmt.depth()).map(|dim| strides::slopes(access, dim)).collect();
        // A subscript that is not linear, or not known, is taken to go on one by one.
        let slope = |subscript: usize, direction: &Vec<f64>| {
            by_coordinate.iter().zip(direction).map(|(own, step)| own[subscript].unwrap_or(1) as f64 * step).sum()
        };
        let rank = access.subscripts.as_ref().map_or(1, Vec::len);
        let kept = (0..rank).filter(|&subscript| folded.get(subscript).is_none_or(Option::is_none));
        let takes_turns = |subscript: usize| {
            subscript + 1 < rank
                && access.subscripts.as_ref().is_some_and(|own| strides::turns(&own[subscript]).is_some())
        };
        let kept = kept.filter(|&subscript| !takes_turns(subscript) && lanes.is_none_or(|own| own.dim != subscript));
        let buffers = strides::buffers_in_turn(access) as f64 * lanes.map_or(1.0, |own| own.count as f64);
        let mut slopes: Vec<Vec<f64>> =
            kept.map(|subscript| directions.iter().map(|own| slope(subscript, own)).collect()).collect();
        // Indices that count elements mostly lead to neighbours, so they are taken to walk along a row.
        let scale = array.indexing().and_then(|indexing| indexing.scale.as_constant());
        let picks_elements = !slopes.is_empty() && scale == Some(array.element.bytes.into());
        slopes.rotate_left(picks_elements.into());
        let entries = if picks_elements { slopes.len() - 1 } else { 0 };
        let bytes = stmt.body[node].ty.bytes.max(1) as f64;
        let is_like = |other: &&Node| {
            other.is_read() == stmt.body[node].is_read() && other.access().is_some_and(|own| own.array == access.array)
        };
        let group_bytes = bytes * stmt.body.iter().filter(is_like).count() as f64;
        let table = matches!(array.kind, ArrayKind::Rows { .. }).then_some(entries);
        let has_cases = |subscripts: &Vec<PwAff>| subscripts.last().is_some_and(|last| last.piece_count() > 1);
        let is_irregular =
            picks_elements || access.subscripts.as_ref().is_none_or(|own| compiler == Compiler::Llvm && has_cases(own));
        let is_conditional = !access.certain && array.is_memory();
        Some(Touch {
            node,
            array: access.array,
            table,
            is_irregular,
            is_conditional,
            bytes,
            buffers,
            slopes,
            group_bytes,
        })
    }

    /// Whether the lanes of a loop can be loaded as whole vectors, and then perhaps shuffled.
    pub fn is_near(&self, depth: usize) -> bool {
        match self.walk(depth) {
            Walk::Stays => true,
            Walk::Along(step) => step <= WIDEST_SPACING as f64 && !self.is_irregular,
            Walk::Across => false,
        }
    }

    /// Whether each lane of a loop walks a row of its own in the innermost one, so that blocks can be transposed.
    pub fn can_be_transposed(&self, innermost: usize) -> bool {
        let Walk::Along(step) = self.walk(innermost) else { return false };
        let has_no_gaps = step * self.bytes <= self.group_bytes && step <= WIDEST_TRANSPOSED_STEP as f64;
        has_no_gaps && !self.is_irregular && TRANSPOSED_ELEMENT_BYTES.contains(&(self.bytes as u64))
    }

    pub fn moves(&self, depth: usize) -> bool {
        self.walk(depth) != Walk::Stays
    }

    pub fn moves_innermost(&self) -> bool {
        self.slopes.iter().any(|by_loop| by_loop.last().is_some_and(|&slope| slope != 0.0))
    }

    pub fn walk(&self, depth: usize) -> Walk {
        let Some((last, outer)) = self.slopes.split_last() else { return Walk::Stays };
        match last[depth].abs() {
            _ if outer.iter().any(|slopes| slopes[depth] != 0.0) => Walk::Across,
            0.0 => Walk::Stays,
            step => Walk::Along(step),
        }
    }

    /// Whether the innermost loop that moves it at all leaves its line each time, with the rest unused.
    fn is_lone(&self) -> bool {
        let loops = self.slopes.first().map_or(0, Vec::len);
        let leaves_its_line = match (0..loops).rev().map(|depth| self.walk(depth)).find(|&walk| walk != Walk::Stays) {
            Some(Walk::Along(step)) => step * self.bytes > machine::LINE_BYTES,
            Some(Walk::Across) => true,
            _ => false,
        };
        leaves_its_line && self.group_bytes < machine::LINE_BYTES / 2.0
    }

    /// The lines that it touches while each loop goes through so many iterations.
    fn lines(&self, run: &Run, ranges: &[f64]) -> f64 {
        let Some(last) = self.slopes.len().checked_sub(1) else { return 1.0 };
        let rows: f64 = (0..last).map(|subscript| self.span(subscript, ranges)).product();
        let row_bytes = (self.span(last, ranges) - 1.0) * self.bytes + self.group_bytes.min(machine::LINE_BYTES);
        let moving = (0..ranges.len()).filter(|&depth| self.walk(depth) != Walk::Stays);
        let cells: f64 = moving.map(|depth| ranges[depth]).product();
        // Rows that are shorter than a line are taken to be neighbours, unless the nest walks a single column.
        let least = match self.span(last, &run.trips) {
            _ if !self.is_lone() => 0.0,
            columns if columns > 1.0 => (columns * self.bytes / machine::LINE_BYTES).min(1.0),
            _ => 1.0,
        };
        self.buffers * (rows * (row_bytes / machine::LINE_BYTES).max(least)).min(cells)
    }

    /// How many values a subscript takes for one value of those before it. A loop that moves one of
    /// those as well goes along a diagonal, and makes no row any longer.
    fn span(&self, subscript: usize, ranges: &[f64]) -> f64 {
        let is_own = |&depth: &usize| self.slopes[..subscript].iter().all(|earlier| earlier[depth] == 0.0);
        let reach = |depth: usize| self.slopes[subscript][depth].abs() * (ranges[depth] - 1.0).max(0.0);
        1.0 + (0..ranges.len()).filter(is_own).map(reach).sum::<f64>()
    }
}

/// The iterations of each loop in one start of the node at `depth`. Tiles widen the loops that walk them.
fn ranges(run: &Run, depth: usize) -> Vec<f64> {
    let range = |level: usize| if level < depth { run.together(level) } else { run.trips[level] };
    let mut ranges: Vec<f64> = (0..run.trips.len()).map(range).collect();
    for (level, host) in run.leaf.hosts.iter().enumerate() {
        if let Some(host) = *host {
            ranges[host] *= range(level);
        }
    }
    ranges
}

/// Adds up over the arrays the most that any access to each comes to.
fn by_array(runs: &[Run], depth: usize, amount: impl Fn(&Run, &Touch, &[f64]) -> f64) -> f64 {
    let mut most: Vec<f64> = Vec::new();
    for run in runs {
        let ranges = ranges(run, depth);
        for touch in &run.leaf.touches {
            most.resize(most.len().max(touch.array.0 + 1), 0.0);
            most[touch.array.0] = most[touch.array.0].max(amount(run, touch, &ranges));
        }
    }
    most.iter().sum()
}

/// The room in a cache for one pass through a body that lies inside `depth` loops, in bytes.
pub fn footprint(runs: &[Run], depth: usize) -> f64 {
    by_array(runs, depth, |run, touch, ranges| {
        let room = if touch.is_lone() && depth > 0 { machine::LONE_LINE_ROOM } else { 1.0 };
        touch.lines(run, ranges) * room * machine::LINE_BYTES
    })
}

/// The rows of all tables of rows.
pub fn table_rows(runs: &[Run]) -> f64 {
    by_array(runs, 0, |_, touch, ranges| touch.table.map_or(0.0, |entries| touch.span(entries, ranges)))
}

/// One of the three, with what a miss in it costs.
struct Cache {
    bytes: f64,
    streamed: Item,
    lone: Item,
}

/// For one nest of a region whose footprint is `whole_bytes`. What fits in a cache is there from the start.
pub fn cycles(nest: &[Run], whole_bytes: f64, target: Target) -> Cycles {
    let caches = [
        (target.l1_bytes, Item::StreamFromSecond, Item::LoneFromSecond),
        (target.l2_bytes, Item::StreamFromThird, Item::LoneFromThird),
        (target.l2_bytes * machine::THIRD_CACHE_FACTOR, Item::StreamFromMemory, Item::LoneFromMemory),
    ];
    let caches = caches.map(|(bytes, streamed, lone)| Cache { bytes: bytes as f64, streamed, lone });
    caches.iter().filter(|cache| whole_bytes > cache.bytes).map(|cache| misses(nest, 0, cache)).sum()
}

/// The cycles for which one node waits for what is not in a cache. A product blocks itself to fit.
fn misses(node: &[Run], depth: usize, cache: &Cache) -> Cycles {
    if node[0].leaf.loop_at(depth).is_some() && footprint(node, depth + 1) > cache.bytes {
        return nodes_at(node, depth + 1).map(|inner| misses(inner, depth + 1, cache)).sum();
    }
    let lines = |run: &Run, touch: &Touch, ranges: &[f64]| run.starts(depth) * touch.lines(run, ranges);
    let lone = by_array(node, depth, |run, touch, ranges| {
        if touch.is_lone() && run.leaf.product.is_none() { lines(run, touch, ranges) } else { 0.0 }
    });
    cache.lone * lone + cache.streamed * (by_array(node, depth, lines) - lone)
}
