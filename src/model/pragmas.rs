//! What pragmas ask of the loops of the source, and what they promise.

use super::{AccessRef, ArrayId, Scop, Stmt, StmtId};

#[derive(Clone)]
pub struct Pragma {
    /// Its loop, by the start of the `positions` of the statements in it.
    pub positions: Vec<usize>,
    /// It asks for vector lanes across the iterations of a loop that holds others.
    pub asks_for_lanes: bool,
    /// The most lanes that it allows.
    pub width: Option<u32>,
    /// It promises that the iterations are independent, as `omp simd` does.
    pub is_promise: bool,
    /// The arrays in which only that promise keeps two iterations from meeting at a cell. It holds
    /// for the accesses of the source alone, so none may be added to these arrays or moved.
    pub independent_in: Vec<ArrayId>,
}

impl Pragma {
    /// How many loops lie around its own.
    pub fn depth(&self) -> usize {
        self.positions.len() - 1
    }

    pub fn holds(&self, stmt: &Stmt) -> bool {
        stmt.depth() > self.depth() && stmt.positions.starts_with(&self.positions)
    }
}

impl Scop {
    /// Whether two accesses to one array are promised never to meet in different iterations of
    /// their common loop at `depth`, within one iteration of the loops around that.
    pub fn is_promised_apart(&self, first: AccessRef, second: AccessRef, depth: usize) -> bool {
        self.pragmas.iter().any(|pragma| {
            pragma.depth() == depth
                && pragma.independent_in.contains(&self.access(first).array)
                && pragma.holds(&self.stmts[first.stmt])
                && pragma.holds(&self.stmts[second.stmt])
        })
    }

    pub fn rests_on_a_promise(&self, array: ArrayId) -> bool {
        self.pragmas.iter().any(|pragma| pragma.independent_in.contains(&array))
    }

    pub fn marks_innermost_loop(&self, of: StmtId) -> bool {
        let stmt = &self.stmts[of];
        self.pragmas.iter().any(|pragma| pragma.holds(stmt) && pragma.depth() + 1 == stmt.depth())
    }

    pub fn asks_for_lanes(&self) -> bool {
        self.pragmas.iter().any(|pragma| pragma.asks_for_lanes)
    }
}
