//! Gives what a scalar holds last a name of its own, if it is read both after an inner loop and
//! after an outer one. The scalar is then private to each iteration of the outer loop.

use super::inner_scalars;
use crate::deps;
use crate::model::{Access, AccessRef, ArrayId, Node, Op, Scop};

/// Returns the new scalars.
pub fn separate(scop: &mut Scop) -> Vec<ArrayId> {
    let known = scop.arrays.len();
    for array in inner_scalars(scop) {
        if let Some(separated) = with_last_value_apart(scop, array) {
            *scop = separated;
        }
    }
    scop.array_ids().skip(known).collect()
}

fn with_last_value_apart(scop: &Scop, array: ArrayId) -> Option<Scop> {
    let (reads, writes) = deps::reads_and_writes(scop, array);
    let &[write] = &writes[..] else { return None };
    let level = |read: &AccessRef| scop.stmts[read.stmt].common_depth(&scop.stmts[write.stmt]);
    let after = reads.iter().filter(|read| level(read) < scop.stmts[write.stmt].depth());
    let near = *after.clone().max_by_key(|read| level(read))?;
    let far: Vec<AccessRef> = after.filter(|read| level(read) < level(&near)).copied().collect();
    let is_beside = scop.stmts[near.stmt].depth() == level(&near) && !scop.stmts[near.stmt].has_control_flow();
    (is_beside && !far.is_empty()).then_some(())?;

    let (mut separated, last) = (scop.clone(), ArrayId(scop.arrays.len()));
    separated.arrays.push(scop.arrays[array].clone());
    separated.arrays[last].name += "_last";
    let copy = Node { op: Op::Write(Access::scalar(last)), inputs: vec![near.node], ..scop.node(write).clone() };
    separated.stmts[near.stmt].body.push(copy);
    far.iter().for_each(|read| separated.stmts[read.stmt].body[read.node].op = Op::Read(Access::scalar(last)));

    let passed_on = deps::sources(scop, &[near]).pop()?.pairs;
    let (old, new) = (deps::sources(scop, &far), deps::sources(&separated, &far));
    let is_same = old.len() == new.len()
        && old.iter().zip(&new).all(|(old, new)| {
            old.to == new.to
                && old.pairs.is_equal(&passed_on.then(&new.pairs))
                && new.pairs.range().is_equal(&old.pairs.range())
        });
    is_same.then_some(separated)
}
