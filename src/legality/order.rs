//! Two accesses to one cell, of which one writes, run in the order of the source.
//!
//! All such pairs are tested, not only neighbours, so no dataflow is needed. Each set of pairs goes
//! down the loops that hold both accesses. A loop settles those that it runs in different steps, and
//! hands on those of one iteration, or of iterations that are jammed together.

use super::pairs::{SourceOrder, ahead, behind, between, level};
use super::places::Place;
use super::{Context, Verdict, product, reductions};
use crate::isl::{Aff, Set};
use crate::model::{AccessRef, Scop};

/// How far apart the loops so far have put a pair.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Apart {
    No,
    Lanes,
    Copies,
}

enum Fault {
    Reversed,
    Threads,
    Lanes,
    Product,
}

/// Two parts, of which the first is to run first.
struct Parts<'a> {
    scop: &'a Scop,
    context: &'a Context,
    first: &'a Place<'a>,
    second: &'a Place<'a>,
    source: SourceOrder,
    distances: Vec<Aff>,
    /// For each of their common loops, the loop of the source that plainly has the same distance.
    source_loops: Vec<Option<usize>>,
}

/// Pairs of instances of two accesses that one level of the source orders.
#[derive(Clone, Copy)]
struct Dependence {
    from: AccessRef,
    to: AccessRef,
    source_depth: usize,
    /// Both belong to reductions of one kind.
    commutes: bool,
}

pub fn check(scop: &Scop, places: &[Place], context: &Context) -> Verdict {
    let mut reductions: Vec<(AccessRef, reductions::Kind)> = Vec::new();
    for stmt in scop.stmt_ids() {
        for (nodes, kind) in reductions::find(&scop.stmts[stmt]) {
            reductions.extend(nodes.map(|node| (AccessRef { stmt, node }, kind)));
        }
    }
    let reduction = |at: AccessRef| reductions.iter().find(|(own, _)| *own == at).map(|(_, kind)| *kind);
    for (first, second) in places.iter().flat_map(|first| places.iter().map(move |second| (first, second))) {
        let conflicts = conflicts(scop, first, second);
        if conflicts.is_empty() {
            continue;
        }
        let parts = Parts::new(scop, context, first, second);
        for (from, to) in conflicts {
            let commutes = reduction(from).is_some() && reduction(from) == reduction(to);
            parts.check(from, to, commutes).map_err(|fault| describe(scop, from, to, fault))?;
        }
    }
    Ok(())
}

fn conflicts(scop: &Scop, first: &Place, second: &Place) -> Vec<(AccessRef, AccessRef)> {
    let ordered = scop.array_ids().filter(|&array| scop.arrays[array].is_ordered());
    let all = ordered.flat_map(|array| {
        first.accesses_to(array).flat_map(move |from| second.accesses_to(array).map(move |to| (from, to)))
    });
    all.filter(|&(from, to)| scop.node(from).is_write() || scop.node(to).is_write()).collect()
}

fn describe(scop: &Scop, from: AccessRef, to: AccessRef, fault: Fault) -> String {
    let (first, second) = (&scop.stmts[from.stmt].name, &scop.stmts[to.stmt].name);
    let both = if from.stmt == to.stmt { format!("instances of {first}") } else { format!("{first} and {second}") };
    let what = match fault {
        Fault::Reversed if from.stmt == to.stmt => format!("{both} out of order"),
        Fault::Reversed => format!("{second} before {first}"),
        Fault::Threads => format!("{both} on different threads"),
        Fault::Lanes => format!("{both} in the lanes of one vector"),
        Fault::Product => format!("{first} as a blocked product"),
    };
    format!("the schedule runs {what}, which breaks a dependence on {}", scop.arrays[scop.access(from).array].name)
}

impl<'a> Parts<'a> {
    fn new(scop: &'a Scop, context: &'a Context, first: &'a Place<'a>, second: &'a Place<'a>) -> Self {
        let source = SourceOrder::new(&scop.stmts[first.part.stmt], &scop.stmts[second.part.stmt]);
        let distances = first.distances(scop, second);
        let in_source = |distance: &Aff| source.distances.iter().position(|own| own.is_plainly_equal(distance));
        let source_loops = distances.iter().map(in_source).collect();
        Parts { scop, context, first, second, source, distances, source_loops }
    }

    fn check(&self, from: AccessRef, to: AccessRef, commutes: bool) -> Result<(), Fault> {
        let dependence = |source_depth| Dependence { from, to, source_depth, commutes };
        let is_open =
            |depth: usize| !self.scop.is_promised_apart(from, to, depth) && !self.plainly_keeps(dependence(depth));
        if !(0..=self.source.distances.len()).any(is_open) {
            return Ok(());
        }
        let same_cell =
            self.first.relation(self.scop, from).then(&self.second.relation(self.scop, to).reverse()).wrap();
        let mut forward = self.source.forward(&same_cell, from, to).into_iter().filter(|(depth, _)| is_open(*depth));
        forward.try_for_each(|(depth, pairs)| self.descend(dependence(depth), &pairs, 0, Apart::No))
    }

    /// Whether the tree orders these pairs by the very means of the source, whatever their cells.
    fn plainly_keeps(&self, dependence: Dependence) -> bool {
        let Dependence { from, to, source_depth, .. } = dependence;
        let is_one_iteration = source_depth == self.source.distances.len();
        if is_one_iteration
            && (!self.source.is_forward_within_iteration(from, to)
                || from.stmt == to.stmt && self.first.product.is_none())
        {
            return true;
        }
        match self.source_loops.iter().position(|own| own.is_none_or(|own| own >= source_depth)) {
            Some(depth) => {
                let style = self.first.loops[depth];
                self.source_loops[depth] == Some(source_depth) && !style.is_jammed() && !style.threads
            }
            None => self.first.index < self.second.index,
        }
    }

    fn forbid(&self, pairs: &Set, fault: Fault) -> Result<(), Fault> {
        if self.context.excludes(pairs) { Ok(()) } else { Err(fault) }
    }

    fn descend(&self, dependence: Dependence, pairs: &Set, depth: usize, apart: Apart) -> Result<(), Fault> {
        if pairs.is_empty() {
            return Ok(());
        }
        let Some(distance) = self.distances.get(depth) else { return self.meet(dependence, pairs, apart) };
        if self.source_loops[depth].is_some_and(|own| own < dependence.source_depth) {
            return self.descend(dependence, pairs, depth + 1, apart);
        }
        let style = self.first.loops[depth];
        if style.threads {
            self.forbid(&ahead(pairs, distance).union(&behind(pairs, distance)), Fault::Threads)?;
        } else if !dependence.commutes {
            self.forbid(&behind(pairs, distance), Fault::Reversed)?;
        }
        if style.is_jammed() {
            let directions = [Some(distance.clone()), dependence.commutes.then(|| distance.neg())];
            for distance in directions.iter().flatten().filter(|distance| !ahead(pairs, distance).is_empty()) {
                let (vector, group) = self.first.reach(self.second, depth);
                self.descend(dependence, &between(pairs, distance, 1, vector), depth + 1, apart.max(Apart::Lanes))?;
                self.descend(dependence, &between(pairs, distance, vector + 1, group), depth + 1, Apart::Copies)?;
            }
        }
        self.descend(dependence, &level(pairs, distance), depth + 1, apart)
    }

    /// Settles pairs that reach the body of the last common loop together.
    fn meet(&self, dependence: Dependence, pairs: &Set, apart: Apart) -> Result<(), Fault> {
        let Dependence { from, to, commutes, .. } = dependence;
        if self.first.index != self.second.index {
            return if commutes || self.first.index < self.second.index {
                Ok(())
            } else {
                self.forbid(pairs, Fault::Reversed)
            };
        }
        let stmt = &self.scop.stmts[from.stmt];
        match self.first.product {
            Some(product) if apart == Apart::No => {
                self.forbid(&product::disordered(stmt, product, [from.node, to.node], commutes, pairs), Fault::Product)
            }
            Some(_) => self.forbid(pairs, Fault::Product),
            None if apart == Apart::Lanes && (commutes || from >= to || stmt.has_inner_loop()) => {
                self.forbid(pairs, Fault::Lanes)
            }
            None => Ok(()),
        }
    }
}
