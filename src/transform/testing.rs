//! Models from text, and the arguments of steps by name.

use super::{Axis, LoopAt, Misfit, Nest, Step, outline};
use crate::isl::{Aff, Set};
use crate::model::{NodeId, PartId, Product, Scop, Tree};

pub const TWO_STATEMENTS: &str = "params n\n array A[n, n], B[n, n]
    S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < n\n A[i, j] = f(A[i, j])
    T[i, j] at 0 0 1 : 0 <= i < n and 0 <= j < n\n B[i, j] = g(B[i, j])";

pub const TWO_NESTS: &str = "params n\n array A[n, n], B[n, n]
    S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < n\n A[i, j] = f(A[i, j])
    T[i, j] at 1 0 0 : 0 <= i < n and 0 <= j < n\n B[i, j] = g(B[i, j])";

pub const PRODUCT: &str = "params n\n array A[n, n], B[n, n], C[n, n]
    S[i, j, k] at 0 0 0 0 : 0 <= i < n and 0 <= j < n and 0 <= k < n\n C[i, j] = f(C[i, j], A[i, k], B[k, j])";

/// Small tiles and blocks, for the statement of [`PRODUCT`].
pub fn small_product() -> Product {
    Product {
        row: 0,
        column: 1,
        sums: vec![2],
        downward: Vec::new(),
        dot: None,
        short_sum: None,
        read: NodeId(0),
        write: NodeId(4),
        left: vec![NodeId(1)],
        right: vec![NodeId(2)],
        lanes: 2,
        tile_rows: 2,
        tile_vectors: 2,
        block_rows: 4,
        block_columns: 8,
        block_sums: 3,
        threads: false,
    }
}

/// A model with the one parameter `n`, whose coordinates are `i`, `j` and `k`.
pub struct Example {
    pub scop: Scop,
}

impl Example {
    pub fn new(text: &str) -> Example {
        Example { scop: Scop::parse(text).unwrap() }
    }

    pub fn tree(&self) -> Tree {
        Tree::original(&self.scop)
    }

    pub fn part(&self, name: &str) -> PartId {
        PartId { stmt: self.scop.stmt_ids().find(|&id| self.scop.stmts[id].name == name).unwrap(), piece: 0 }
    }

    pub fn at(&self, name: &str, depth: usize) -> LoopAt {
        LoopAt { part: self.part(name), depth }
    }

    pub fn set(&self, text: &str) -> Set {
        Set::parse(&format!("[n] -> {{ {text} }}")).unwrap()
    }

    /// From rows such as `S: i; T: j + 1`.
    pub fn axis(&self, depth: usize, rows: &str) -> Axis {
        let row = |text: &str| {
            let (name, function) = text.split_once(':').unwrap();
            let part = self.part(name.trim());
            let coordinates = ["i", "j", "k"][..self.scop.stmts[part.stmt].depth()].join(", ");
            (part, Aff::parse(&format!("[n] -> {{ [{coordinates}] -> [({function})] }}")).unwrap())
        };
        Axis { depth, rows: rows.split(';').map(row).collect() }
    }

    pub fn nest_after(&self, steps: &[Step]) -> Result<Nest<'_>, Misfit> {
        steps.iter().try_fold(Nest::in_source_order(&self.scop), |nest, step| step.apply(&nest))
    }

    /// The outline of the tree that the steps make.
    pub fn after(&self, steps: &[Step]) -> Result<String, Misfit> {
        self.nest_after(steps).map(|nest| outline(&nest.scop, &nest.tree))
    }
}
