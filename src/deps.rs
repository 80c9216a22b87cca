//! Dependences between instances: which write each read sees, and which pairs must keep their order.

mod question;

pub use question::remembering_answers;

use crate::isl::{Aff, Dim, Map, Set, UnionMap};
use crate::model::{AccessRef, ArrayId, Scop};
use question::{Question, Role};
use std::fmt::Write;

/// The instances of `from` that reach instances of `to`.
#[derive(Clone)]
pub struct Flow {
    pub from: AccessRef,
    pub to: AccessRef,
    /// `{ instance of from -> instance of to }`
    pub pairs: Map,
}

/// For each sink, the `sources` of its cell since, and with, the last of the `writes` that is certain.
pub fn reaching(scop: &Scop, sinks: &[AccessRef], sources: &[AccessRef], writes: &[AccessRef]) -> Vec<Flow> {
    if sinks.is_empty() || sources.is_empty() {
        return Vec::new();
    }
    let mut involved = [sinks, sources, writes].concat();
    involved.sort();
    involved.dedup();
    let role = |at: AccessRef| {
        let is_certain = hides_earlier_writes(scop, at);
        let is_source = sources.contains(&at);
        Role { is_sink: sinks.contains(&at), is_source, hides: is_certain && (is_source || writes.contains(&at)) }
    };
    let links = Question::new(scop, &involved, role).answer();
    links.into_iter().map(|link| in_instances(scop, involved[link.from], involved[link.to], link.pairs)).collect()
}

/// The flow between these `pairs` of iterations.
fn in_instances(scop: &Scop, from: AccessRef, to: AccessRef, mut pairs: Map) -> Flow {
    if let Some(iterations) = scop.stmts[from.stmt].iterations() {
        pairs = iterations.then(&pairs);
    }
    if let Some(iterations) = scop.stmts[to.stmt].iterations() {
        pairs = pairs.then(&iterations.reverse());
    }
    Flow { from, to, pairs }
}

fn hides_earlier_writes(scop: &Scop, at: AccessRef) -> bool {
    scop.node(at).is_write() && scop.access(at).certain && scop.access(at).subscripts.is_some()
}

pub fn reads_and_writes(scop: &Scop, array: ArrayId) -> (Vec<AccessRef>, Vec<AccessRef>) {
    scop.accesses_to(array).into_iter().partition(|&at| scop.node(at).is_read())
}

/// Whether each cell has one known last writer at any time. Values move only into and out of such arrays.
pub fn has_exact_flow(scop: &Scop, array: ArrayId) -> bool {
    !scop.rests_on_a_promise(array)
        && reads_and_writes(scop, array).1.into_iter().all(|write| scop.access(write).is_exact())
}

/// The writes whose values the given reads of one array may see.
pub fn sources(scop: &Scop, reads: &[AccessRef]) -> Vec<Flow> {
    let writes = reads.first().map_or_else(Vec::new, |&read| reads_and_writes(scop, scop.access(read).array).1);
    reaching(scop, reads, &writes, &writes)
}

/// The `pairs` of instances of two nodes in which the first runs first, by the level that orders them.
pub fn in_order_by_level(scop: &Scop, from: AccessRef, to: AccessRef, pairs: &Map) -> Vec<Map> {
    in_order_but_at(scop, from, to, pairs, |_| false)
}

/// The same, less the pairs that the loops at some depths order.
pub fn in_order_but_at(
    scop: &Scop,
    from: AccessRef,
    to: AccessRef,
    pairs: &Map,
    is_skipped: impl Fn(usize) -> bool,
) -> Vec<Map> {
    let (first, second) = (&scop.stmts[from.stmt], &scop.stmts[to.stmt]);
    let mut level_pairs = Vec::new();
    let mut tied = pairs.clone();
    for (depth, (own, other)) in
        first.counters.iter().zip(&second.counters).enumerate().take(first.common_depth(second))
    {
        if tied.disjunct_count() == 0 {
            break;
        }
        if !is_skipped(depth) {
            level_pairs.push(tied.at_distance(own, other, Some(1), None));
        }
        tied = tied.at_distance(own, other, Some(0), Some(0));
    }
    level_pairs.extend((from < to).then_some(tied));
    level_pairs.retain(|pairs| !pairs.is_empty());
    level_pairs
}

/// The pairs of instances of two accesses that meet at a cell, and that their common loop at `depth` orders.
pub fn carried_at(scop: &Scop, from: AccessRef, to: AccessRef, depth: usize) -> Map {
    let (first, second) = (&scop.stmts[from.stmt].counters, &scop.stmts[to.stmt].counters);
    let mut pairs = scop.relation(from).then(&scop.relation(to).reverse());
    for outer in 0..depth {
        pairs = pairs.at_distance(&first[outer], &second[outer], Some(0), Some(0));
    }
    pairs.at_distance(&first[depth], &second[depth], Some(1), None)
}

pub fn in_order(scop: &Scop, from: AccessRef, to: AccessRef, pairs: &Map) -> Map {
    in_order_by_level(scop, from, to, pairs).iter().fold(Map::empty(&pairs.space()), |all, level| all.union(level))
}

/// The least value of `to(y) - from(x)` over the pairs; `None` if there is no such constant.
pub fn least_distance(pairs: &Map, from: &Aff, to: &Aff) -> Option<i64> {
    pairs.wrap().min_val(&pairs.distance(from, to))
}

/// The instances of a node that the flows reach.
pub fn reached(scop: &Scop, flows: &[Flow], to: AccessRef) -> Set {
    let none = Set::empty(&scop.stmts[to.stmt].domain.space());
    flows.iter().filter(|flow| flow.to == to).fold(none, |all, flow| all.union(&flow.pairs.range()))
}

/// The exact flow, anti and output dependences between statements, as Polly prints them.
pub fn describe(scop: &Scop) -> String {
    let mut kinds = ["RAW", "WAR", "WAW"].map(|name| (name, UnionMap::empty(&scop.context.space())));
    for array in scop.array_ids().filter(|&array| scop.arrays[array].is_ordered()) {
        let (reads, writes) = reads_and_writes(scop, array);
        for ((_, all), (sinks, sources)) in
            kinds.iter_mut().zip([(&reads, &writes), (&writes, &reads), (&writes, &writes)])
        {
            for Flow { from, to, mut pairs } in reaching(scop, sinks, sources, &writes) {
                if from.stmt == to.stmt {
                    pairs = pairs.subtract(&scop.stmts[to.stmt].domain.identity());
                }
                *all = all.add_map(
                    &pairs.named(Dim::In, &scop.stmts[from.stmt].name).named(Dim::Out, &scop.stmts[to.stmt].name),
                );
            }
        }
    }
    kinds.iter().fold(String::new(), |mut text, (name, all)| {
        let mut maps: Vec<Map> = all.coalesce().gist_params(&scop.context).maps();
        maps.sort_by_key(Map::to_string);
        let sorted = maps.iter().fold(UnionMap::empty(&scop.context.space()), |all, map| all.add_map(map));
        let _ = writeln!(text, "\t{name} dependences:\n\t\t{sorted}");
        text
    })
}
