//! The recursion: distribute into components, fuse those that share data, and give each group
//! its next loop.

use super::graph::Graph;
use super::strides::{self, Stride};
use super::{Gain, Scheduler, product, rows};
use crate::isl::Aff;
use crate::model::{Access, ArrayKind, Tree};

/// Components that will share a loop.
struct Group {
    members: Vec<usize>,
    rows: Vec<Aff>,
}

enum Choice {
    Done(Tree),
    Loop(Group),
}

/// The part with the most work.
fn lead(scop: &crate::model::Scop, graph: &Graph) -> usize {
    graph
        .indices()
        .max_by_key(|&part| (graph.free[part].len(), scop.stmts[graph.stmt(part)].body.len(), std::cmp::Reverse(part)))
        .expect("a graph has a part")
}

impl Scheduler<'_> {
    pub(super) fn schedule(&mut self, graph: &Graph) -> Tree {
        let mut choices: Vec<Choice> = Vec::new();
        for members in graph.components() {
            let mut choice = self.choose(&graph.subgraph(&members), members);
            while let (Some(Choice::Loop(before)), Choice::Loop(next)) = (choices.last(), &choice) {
                let Some(fused) = self.fuse(graph, before, next) else { break };
                choices.pop();
                choice = Choice::Loop(fused);
            }
            choices.push(choice);
        }
        let build = |choice| match choice {
            Choice::Done(tree) => tree,
            Choice::Loop(Group { members, rows }) => {
                let own = graph.subgraph(&members);
                let body = self.schedule(&own.inside(&rows));
                self.note_interchange(&own, &rows);
                self.styled_loop(&own, lead(self.scop, &own), &rows, body)
            }
        };
        Tree::sequence(choices.into_iter().map(build).collect::<Vec<_>>())
    }

    fn choose(&mut self, graph: &Graph, members: Vec<usize>) -> Choice {
        let (scop, lead) = (self.scop, lead(self.scop, graph));
        let in_source_order = || Choice::Done(Tree::in_source_order(scop, graph.parts.clone(), 0));
        if graph.free[lead].is_empty() {
            return if graph.parts.len() == 1 {
                Choice::Done(Tree::Leaf(graph.parts[0].clone()))
            } else {
                in_source_order()
            };
        }
        let is_open = !self.is_tiled && !self.options.prints();
        let special = match self.options.tile_sizes.is_empty() {
            true => self.product(graph).or_else(|| {
                is_open.then(|| {
                    self.block(graph, lead)
                        .or_else(|| self.tile_time(graph, lead))
                        .or_else(|| self.tile_crossing(graph, lead))
                        .or_else(|| self.tile_wavefront(graph, lead))
                })?
            }),
            false => (!self.is_tiled).then(|| self.tile_on_request(graph, lead)).flatten(),
        };
        if let Some(tree) = special.or_else(|| self.split_at_pivot(graph)) {
            return Choice::Done(tree);
        }
        let aligned = self.loop_order(graph, lead).into_iter().find_map(|dim| rows::align(scop, graph, lead, dim));
        aligned
            .or_else(|| rows::of_source(scop, graph))
            .map_or_else(in_source_order, |rows| Choice::Loop(Group { members, rows }))
    }

    fn product(&mut self, graph: &Graph) -> Option<Tree> {
        let [part] = &graph.parts[..] else { return None };
        let free = &product::untiled(&self.scop.stmts[part.stmt], &graph.free[0]);
        let mut found = product::shape(self.scop, &self.scop.stmts[part.stmt], free, self.target)
            .filter(|_| !self.options.prints())?;
        (free.len() == 2 + found.sums.len() && product::fits(self.scop, graph, &found)).then_some(())?;
        found.threads = self.may_use_threads();
        let least = [(found.row, 4), (found.column, 8)]
            .into_iter()
            .chain(found.sums.iter().map(|&dim| (dim, if found.sums.len() == 1 { 4 } else { 1 })))
            .collect();
        let what =
            format!("packed operands for register tiles ({} x {})", found.tile_rows, found.lanes * found.tile_vectors);
        self.gains.push(Gain { stmt: part.stmt, what, least, work: 4096 });
        Some(Tree::Product(part.clone(), found))
    }

    /// The coordinate along which a part would be vector code as the innermost loop.
    pub(super) fn lane_dim(&self, graph: &Graph, part: usize) -> Option<usize> {
        let (stmt, own) = (&self.scop.stmts[graph.stmt(part)], graph.subgraph(&[part]));
        let is_free_of_dependences = |dim: usize| {
            let others = graph.free[part]
                .iter()
                .filter(|&&other| other != dim)
                .map(|&other| Aff::var(&stmt.domain.space(), other));
            let others: Vec<Aff> = others.collect();
            own.edges.iter().all(|edge| {
                others
                    .iter()
                    .fold(edge.pairs.clone(), |pairs, row| pairs.at_distance(row, row, Some(0), Some(0)))
                    .is_empty()
            })
        };
        graph.free[part]
            .iter()
            .rev()
            .copied()
            .find(|&dim| strides::suits_lanes(self.scop, stmt, dim) && is_free_of_dependences(dim))
    }

    /// The open coordinates of a part, from the best outermost loop to the best innermost one.
    fn loop_order(&self, graph: &Graph, part: usize) -> Vec<usize> {
        let (scop, mut order) = (self.scop, graph.free[part].clone());
        let stmt = &scop.stmts[graph.stmt(part)];
        if order.len() == 1 {
            return order;
        }
        if let Some(product) =
            product::shape(scop, stmt, &order, self.target).filter(|product| order.len() > 2 + product.sums.len())
        {
            order.sort_by_key(|dim| [product.row, product.column].contains(dim) || product.sums.contains(dim));
            return order;
        }
        let jumps = |dim| strides::count(scop, stmt, dim, Stride::Long);
        let nearest = || {
            order.iter().rev().copied().min_by_key(|&dim| {
                (
                    jumps(dim),
                    strides::count(scop, stmt, dim, Stride::Unit) + strides::count(scop, stmt, dim, Stride::Short) == 0,
                )
            })
        };
        let lanes = self.lane_dim(graph, part);
        let innermost = lanes.or_else(nearest).expect("a coordinate is open");
        // If the operands slide or stay in place along the sums, they are in cache, and the results
        // are best kept in registers.
        let (sums, placed): (Vec<usize>, Vec<usize>) = order.iter().partition(|&&dim| strides::is_sum(scop, stmt, dim));
        let moves = |access: &Access, dim: usize, stride| strides::stride(scop, access, dim) == stride;
        let in_memory = || stmt.accesses().map(|(_, access)| access).filter(|own| scop.arrays[own.array].is_memory());
        let is_cached = |access: &Access| {
            let moved = |dim: usize| strides::slopes(access, dim).into_iter().map(|slope| slope != Some(0));
            let slides = |&sum: &usize| placed.iter().any(|&dim| moved(sum).zip(moved(dim)).any(|(a, b)| a && b));
            moves(access, innermost, Stride::None)
                || sums.iter().all(|&sum| moves(access, sum, Stride::None))
                || sums.iter().any(slides)
        };
        let is_skewed =
            graph.parts[part].rows.iter().filter_map(Aff::linear).any(|row| sums.iter().any(|&sum| row.dims[sum] != 0));
        let is_window = lanes.is_some() && !is_skewed && in_memory().all(is_cached);
        // A line that the innermost loop only touches is used up by the loop around it.
        let crosses =
            |dim| in_memory().any(|access| moves(access, innermost, Stride::Long) && moves(access, dim, Stride::Unit));
        order.sort_by_key(|&dim| (is_window && sums.contains(&dim), dim == innermost, crosses(dim)));
        order
    }

    fn note_interchange(&mut self, graph: &Graph, rows: &[Aff]) {
        for part in graph.indices().filter(|&part| graph.free[part].len() == 1) {
            let (scop, id, dim) = (self.scop, graph.stmt(part), graph.free[part][0]);
            let (stmt, was) = (&scop.stmts[id], scop.stmts[id].depth() - 1);
            let saves_jumps =
                strides::count(scop, stmt, dim, Stride::Long) < strides::count(scop, stmt, was, Stride::Long);
            let is_open = |dim: usize| {
                !graph.parts[part].domain.affine_hull().to_set().involves_dims(crate::isl::Dim::Out, dim, 1)
            };
            if dim != was && is_open(was) && (saves_jumps || self.lanes(graph, rows).is_some()) {
                let (what, work) = (
                    "interchanged loops for unit stride".to_owned(),
                    if self.lanes(graph, rows).is_some() { 1024 } else { 16384 },
                );
                self.gains.push(Gain { stmt: id, what, least: vec![(dim, 8), (was, 4)], work });
            }
        }
    }

    /// One loop for two groups, if they would walk the same data and neither would suffer.
    fn fuse(&mut self, graph: &Graph, before: &Group, next: &Group) -> Option<Group> {
        let (scop, count) = (self.scop, before.members.len());
        let fused = Group {
            members: [&before.members[..], &next.members].concat(),
            rows: [&before.rows[..], &next.rows].concat(),
        };
        let both = graph.subgraph(&fused.members);
        let walk = |part: usize| Some((&scop.stmts[both.stmt(part)], rows::walked(&both, part, &fused.rows[part])?));
        let pairs = (0..count).flat_map(|first| (count..both.parts.len()).map(move |second| (first, second)));
        let (mut was_one_loop, mut shares_buffer, mut shares_rows) = (false, false, None);
        for (first, second) in pairs {
            let (Some((a, a_dim)), Some((b, b_dim))) = (walk(first), walk(second)) else { continue };
            was_one_loop |= a_dim == b_dim && a.common_depth(b) > a_dim;
            for (x, y) in a
                .accesses()
                .flat_map(|(_, x)| b.accesses().map(move |(_, y)| (x, y)))
                .filter(|(x, y)| x.array == y.array)
            {
                let slopes = strides::slopes(x, a_dim);
                if slopes == strides::slopes(y, b_dim) && slopes.iter().any(|&slope| slope != Some(0)) {
                    shares_buffer |= matches!(scop.arrays[x.array].kind, ArrayKind::Buffer { .. });
                    shares_rows = shares_rows.or((slopes.len() > 1
                        && both.free[first].len() == slopes.len()
                        && both.free[second].len() == slopes.len())
                    .then_some(second));
                }
            }
        }
        let halves = [before, next].map(|group| (graph.subgraph(&group.members), &group.rows));
        let is_innermost = both.free.iter().all(|free| free.len() <= 1);
        let is_vector = |(half, rows): &(Graph, &Vec<Aff>)| self.lanes(half, rows).is_some() && half.is_parallel(rows);
        // A statement that has vectors of its own keeps them, unless it merely starts or ends a deeper one.
        let is_flat = |(half, _): &(Graph, &Vec<Aff>)| half.free.iter().all(|free| free.len() <= 1);
        let is_product =
            |part: usize| product::shape(scop, &scop.stmts[both.stmt(part)], &both.free[part], self.target).is_some();
        let is_alike = if is_innermost {
            is_vector(&halves[0]) == is_vector(&halves[1])
        } else {
            halves.iter().all(|half| !is_flat(half)) || was_one_loop || shares_buffer
        };
        let is_wanted = shares_buffer || ((was_one_loop || shares_rows.is_some()) && !both.indices().any(is_product));
        let is_level = both
            .edges
            .iter()
            .filter(|edge| (edge.from < count) != (edge.to < count))
            .all(|edge| edge.is_level(&fused.rows));
        let is_small =
            both.parts.iter().map(|part| scop.stmts[part.stmt].body.len()).sum::<usize>() <= 96 || was_one_loop;
        (is_wanted && is_alike && is_level && is_small).then_some(())?;
        if let Some(part) = shares_rows.filter(|_| !was_one_loop && !is_innermost) {
            let cells = (self.target.l2_bytes / strides::lane_bytes(&scop.stmts[both.stmt(part)])) as i64;
            let least = both.free[part].iter().map(|&dim| (dim, 16)).collect();
            self.gains.push(Gain {
                stmt: both.stmt(part),
                what: "fused passes over the same data".to_owned(),
                least,
                work: cells,
            });
        }
        Some(fused)
    }
}
