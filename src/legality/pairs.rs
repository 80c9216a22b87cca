//! Pairs of instances, as sets of `[x -> y]`, and which of the two the source runs first.

use crate::isl::{Aff, Map, MultiAff, Set, Space};
use crate::model::{AccessRef, Stmt};
use std::cmp::Ordering;

/// `{ x -> [f0(x), f1(x), ...] : x in domain }`
pub fn graph(domain: &Set, functions: &[Aff]) -> Map {
    tuple(domain, functions).to_map().intersect_domain(domain)
}

pub fn tuple(domain: &Set, functions: &[Aff]) -> MultiAff {
    let space = domain.space();
    MultiAff::from_functions(&space, &space.params().add_unnamed_tuple(functions.len()), functions)
}

/// Whether the functions plainly tell all points apart: each coordinate follows from one of them
/// and the coordinates before it.
pub fn name_every_coordinate(functions: &[Aff], domain: &Set) -> bool {
    let last_coordinate = |function: &Aff| function.linear()?.dims.iter().rposition(|&factor| factor != 0);
    let named: Vec<usize> = functions.iter().filter_map(last_coordinate).collect();
    (0..domain.rank()).all(|coordinate| named.contains(&coordinate))
}

/// Measures pairs of instances of two statements.
pub struct Ruler(Space);

impl Ruler {
    pub fn new(first: &Stmt, second: &Stmt) -> Ruler {
        Ruler(first.domain.space().to(&second.domain.space()))
    }

    /// `{ [x -> y] -> to(y) - from(x) }`
    pub fn distance(&self, from: &Aff, to: &Aff) -> Aff {
        self.0.distance(from, to)
    }
}

pub fn level(pairs: &Set, distance: &Aff) -> Set {
    pairs.intersect(&distance.zero_set())
}

pub fn ahead(pairs: &Set, distance: &Aff) -> Set {
    pairs.intersect(&distance.plus(-1).nonneg_set())
}

pub fn behind(pairs: &Set, distance: &Aff) -> Set {
    ahead(pairs, &distance.neg())
}

pub fn between(pairs: &Set, distance: &Aff, least: i64, most: i64) -> Set {
    pairs.intersect(&distance.plus(-least).nonneg_set()).intersect(&distance.neg().plus(most).nonneg_set())
}

/// The comparison of `Scop::time` for two statements, with its constants worked out.
pub struct SourceOrder {
    /// The distance in each loop that holds both.
    pub distances: Vec<Aff>,
    /// How their positions compare where all distances are zero.
    positions: Ordering,
}

impl SourceOrder {
    pub fn new(first: &Stmt, second: &Stmt) -> SourceOrder {
        let (ruler, mut distances) = (Ruler::new(first, second), Vec::new());
        loop {
            let depth = distances.len();
            let position = |stmt: &Stmt| stmt.positions.get(depth).copied().unwrap_or(0);
            let counter =
                |stmt: &Stmt| stmt.counters.get(depth).cloned().unwrap_or_else(|| Aff::zero(&stmt.domain.space()));
            let positions = position(first).cmp(&position(second));
            if positions.is_ne() || depth == first.depth().max(second.depth()) {
                return SourceOrder { distances, positions };
            }
            distances.push(ruler.distance(&counter(first), &counter(second)));
        }
    }

    pub fn is_forward_within_iteration(&self, from: AccessRef, to: AccessRef) -> bool {
        self.positions.then(from.cmp(&to)).is_lt()
    }

    /// A key that is the greater the later `first` runs, among all that a depth orders before one
    /// instance: the entry of the time in which the two differ, and its value if that is constant.
    pub fn nearness(&self, first: &Stmt, depth: usize) -> (usize, usize) {
        match self.positions {
            _ if depth < self.distances.len() => (2 * depth + 1, 0),
            Ordering::Equal => (usize::MAX, 0),
            _ => (2 * depth, first.positions.get(depth).copied().unwrap_or(0)),
        }
    }

    /// The pairs in which `from` runs first, by the depth of the loop that orders them. The depth
    /// past the last loop stands for the order within one iteration.
    pub fn forward(&self, pairs: &Set, from: AccessRef, to: AccessRef) -> Vec<(usize, Set)> {
        let (mut found, mut tied) = (Vec::new(), pairs.clone());
        for (depth, distance) in self.distances.iter().enumerate() {
            found.push((depth, ahead(&tied, distance)));
            tied = level(&tied, distance);
        }
        if self.is_forward_within_iteration(from, to) {
            found.push((self.distances.len(), tied));
        }
        found
    }
}
