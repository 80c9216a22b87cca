//! Gives what a scalar holds last a name of its own, if it is read both after an inner loop and
//! after an outer one. The scalar is then private to each iteration of the outer loop.

use super::inner_scalars;
use crate::deps;
use crate::model::{Access, AccessRef, ArrayId, Node, Op, Scop};

/// The reads of a scalar that follow the loop in which it is written.
struct LaterReads {
    /// The one that shares the most loops with the write.
    near: AccessRef,
    /// Those that share fewer.
    far: Vec<AccessRef>,
}

/// Returns the new scalars.
pub fn separate(scop: &mut Scop) -> Vec<ArrayId> {
    let known = scop.arrays.len();
    for scalar in inner_scalars(scop) {
        let (reads, writes) = deps::reads_and_writes(scop, scalar);
        let &[write] = &writes[..] else { continue };
        let Some(later) = later_reads(scop, &reads, write) else { continue };
        let separated = with_copy_at_near_read(scop, write, &later);
        if far_reads_see_the_same(scop, &separated, &later) {
            *scop = separated;
        }
    }
    scop.array_ids().skip(known).collect()
}

fn later_reads(scop: &Scop, reads: &[AccessRef], write: AccessRef) -> Option<LaterReads> {
    let writer = &scop.stmts[write.stmt];
    let shared_loops = |read: &AccessRef| scop.stmts[read.stmt].common_depth(writer);
    let outside: Vec<AccessRef> = reads.iter().copied().filter(|read| shared_loops(read) < writer.depth()).collect();
    let near = outside.iter().copied().max_by_key(shared_loops)?;
    let far: Vec<AccessRef> = outside.into_iter().filter(|read| shared_loops(read) < shared_loops(&near)).collect();
    let reader = &scop.stmts[near.stmt];
    let runs_once_after_the_loop = reader.depth() == shared_loops(&near) && !reader.has_control_flow();
    (runs_once_after_the_loop && !far.is_empty()).then_some(LaterReads { near, far })
}

/// The model in which the near read copies the scalar to a new one, and the far reads take that.
fn with_copy_at_near_read(scop: &Scop, write: AccessRef, later: &LaterReads) -> Scop {
    let mut separated = scop.clone();
    let last = ArrayId(scop.arrays.len());
    separated.arrays.push(scop.arrays[scop.access(write).array].clone());
    separated.arrays[last].name += "_last";
    let copy = Node { op: Op::Write(Access::scalar(last)), inputs: vec![later.near.node], ..scop.node(write).clone() };
    separated.stmts[later.near.stmt].body.push(copy);
    for read in &later.far {
        separated.stmts[read.stmt].body[read.node].op = Op::Read(Access::scalar(last));
    }
    separated
}

/// Whether, by way of the copy, each far read sees the instance of the write that it saw before.
fn far_reads_see_the_same(scop: &Scop, separated: &Scop, later: &LaterReads) -> bool {
    let Some(to_copy) = deps::sources(scop, &[later.near]).pop() else { return false };
    let direct = deps::sources(scop, &later.far);
    let from_copy = deps::sources(separated, &later.far);
    direct.len() == from_copy.len()
        && direct.iter().zip(&from_copy).all(|(old, new)| {
            old.to == new.to
                && old.pairs.is_equal(&to_copy.pairs.then(&new.pairs))
                && new.pairs.range().is_equal(&old.pairs.range())
        })
}
