//! Takes the pragmas of loops into the model.
//!
//! `omp simd`, `vectorize(assume_safety)` and `!dir$ ivdep` promise that no two iterations of one
//! loop meet at a cell that either writes. They say nothing of one iteration by itself, or of any
//! other loop. So arrays that no check can tell apart do not count as apart. They are *joined*: they
//! become one array with unknown subscripts, in which only that loop carries no dependence.

use super::Extractor;
use super::arrays::{Purpose, Use};
use super::bodies::POSITIONS_PER_BLOCK;
use super::domains::Site;
use crate::deps;
use crate::detect::cfg::LoopId;
use crate::detect::pointers::root;
use crate::llvm::{Opcode, Value};
use crate::model::{AccessRef, Array, ArrayId, ArrayKind, Node, NodeId, Op, Pragma, Scop, Stmt, Ty};

impl Extractor<'_, '_> {
    /// Whether the promise of a loop covers all that it does to an array.
    fn is_covered(&self, array: ArrayId, by: LoopId) -> bool {
        let cfg = self.region.symbols.cfg;
        let is_inside = |used: &&Use| used.access.array == array && cfg.contains(by, used.block);
        let mut in_place =
            self.uses.iter().filter(is_inside).filter(|used| !matches!(used.purpose, Purpose::Preload(_)));
        in_place.all(|used| used.instruction.is_parallel_in(cfg.latch_branch(by))) && !self.may_be_private(array)
    }

    /// An array that is declared or allocated in a loop is private to an iteration in the source. In the
    /// model all iterations share it, and front ends make the promise for it none the less.
    fn may_be_private(&self, array: ArrayId) -> bool {
        let ArrayKind::Memory { base } = self.arrays[array].kind else { return false };
        root(self.region.symbols.origin(base)).is(Opcode::LLVMAlloca) || self.is_temporary(array)
    }

    /// Joining is always right, but without a promise the dependences would pin every loop.
    pub(super) fn can_join(&self, pair: [ArrayId; 2]) -> bool {
        let (cfg, shape) = (self.region.symbols.cfg, self.region.symbols.shape);
        // The check reads tables of rows and scanned data beforehand, so nothing may write them.
        let is_plain = |array: ArrayId| {
            let takes_turns =
                |ring: &Array| matches!(&ring.kind, ArrayKind::Ring { members } if members.contains(&array));
            matches!(self.arrays[array].kind, ArrayKind::Memory { .. })
                && !self.arrays.iter().any(takes_turns)
                && !self.uses.iter().any(|used| used.access.array == array && used.purpose == Purpose::RowPointer)
        };
        let covers_both = |own: LoopId| {
            makes_a_promise(cfg.latch_branch(own)) && pair.iter().all(|&array| self.is_covered(array, own))
        };
        self.scans.is_empty() && pair.into_iter().all(is_plain) && shape.loops(cfg).any(covers_both)
    }

    /// For each array, the one that its accesses go to in the model.
    fn hosts(&self) -> Vec<ArrayId> {
        let mut hosts: Vec<ArrayId> = (0..self.arrays.len()).map(ArrayId).collect();
        for &[first, second] in &self.joined {
            let (kept, dropped) = (hosts[first.0], hosts[second.0]);
            hosts.iter_mut().filter(|host| **host == dropped).for_each(|host| *host = kept);
        }
        hosts
    }

    /// The steps of the check still set each joined array against those that it can be told from.
    pub(super) fn join_arrays(&mut self, stmts: &mut [Stmt]) {
        if self.joined.is_empty() {
            return;
        }
        let (hosts, pointer) = (self.hosts(), self.ty(self.region.symbols.host.function.pointer_type()));
        for stmt in stmts {
            let mut order = Vec::new();
            for id in (0..stmt.body.len()).map(NodeId) {
                let array = stmt.body[id].access().map(|access| access.array);
                if let Some(array) = array.filter(|array| self.joined.as_flattened().contains(array)) {
                    order.extend(give_address(stmt, id, &self.arrays[array], pointer));
                    stmt.body[id].access_mut().expect("it is an access").array = hosts[array.0];
                }
                order.push(id);
            }
            stmt.keep(&order);
        }
    }

    pub(super) fn pragmas(&self, scop: &Scop, sites: &[Site]) -> Vec<Pragma> {
        let symbols = &self.region.symbols;
        let mut pragmas = Vec::new();
        for Site { block, positions } in sites.iter().filter(|site| !symbols.uncounted.contains(&site.block)) {
            let Some(own) = symbols.cfg.loop_at(*block) else { continue };
            let latch = symbols.cfg.latch_branch(own);
            let width = latch.loop_property("llvm.loop.vectorize.width").filter(|&width| width > 0);
            let is_enabled = latch.loop_property("llvm.loop.vectorize.enable").map_or(width.is_some(), |is| is != 0);
            let mut pragma = Pragma {
                positions: positions[..positions.len() - 1].iter().map(|own| own * POSITIONS_PER_BLOCK).collect(),
                asks_for_lanes: is_enabled && width != Some(1) && symbols.cfg.height(own) > 1,
                width: width.map(|width| width as u32),
                is_promise: makes_a_promise(latch),
                independent_in: Vec::new(),
            };
            if pragma.is_promise {
                pragma.independent_in = self.arrays_that_gain(scop, &pragma, own);
            }
            if is_enabled || pragma.is_promise {
                pragmas.push(pragma);
            }
        }
        pragmas
    }

    fn arrays_that_gain(&self, scop: &Scop, pragma: &Pragma, own: LoopId) -> Vec<ArrayId> {
        let hosts = self.hosts();
        let is_covered = |host| scop.array_ids().all(|array| hosts[array.0] != host || self.is_covered(array, own));
        let has_uses = |&array: &ArrayId| self.uses.iter().any(|used| used.access.array == array);
        scop.array_ids()
            .filter(has_uses)
            .filter(|&array| is_covered(array) && is_in_doubt(scop, array, pragma))
            .collect()
    }
}

fn makes_a_promise(latch: Value) -> bool {
    latch.loop_property("llvm.loop.parallel_accesses").is_some()
}

/// Whether data or parameters decide if two iterations of a pragma's loop meet in an array. Where the
/// subscripts alone show that they do, as in `a[i] = a[i - 1]`, the promise is false and is not taken.
fn is_in_doubt(scop: &Scop, array: ArrayId, pragma: &Pragma) -> bool {
    let mut inside = scop.accesses_to(array);
    inside.retain(|at| pragma.holds(&scop.stmts[at.stmt]));
    let is_open = |at: AccessRef| match &scop.access(at).subscripts {
        Some(subscripts) => subscripts.iter().any(|subscript| !subscript.used_params().is_empty()),
        None => true,
    };
    let may_meet = |from: AccessRef, to: AccessRef| {
        (scop.node(from).is_write() || scop.node(to).is_write())
            && (is_open(from) || is_open(to))
            && !deps::carried_at(scop, from, to, pragma.depth()).is_empty()
    };
    inside.iter().any(|&from| inside.iter().any(|&to| may_meet(from, to)))
}

/// Replaces the subscripts of an access, if it has any, by its address. Returns the nodes that compute that.
fn give_address(stmt: &mut Stmt, access: NodeId, array: &Array, pointer: Ty) -> Vec<NodeId> {
    let ArrayKind::Memory { base } = array.kind else { unreachable!("only plain arrays are joined") };
    let Some(subscripts) = stmt.body[access].access_mut().and_then(|own| own.subscripts.take()) else {
        return Vec::new();
    };
    let terms = array.strides.iter().cloned().zip(subscripts).collect();
    let [start, address] = [0, 1].map(|index| NodeId(stmt.body.len() + index));
    let like = stmt.body[access].clone();
    stmt.body.push(Node { op: Op::Invariant(base), ty: pointer, inputs: Vec::new(), ..like.clone() });
    stmt.body.push(Node { op: Op::Formula(terms), ty: pointer, inputs: vec![start], ..like });
    stmt.body[access].inputs.push(address);
    vec![start, address]
}
