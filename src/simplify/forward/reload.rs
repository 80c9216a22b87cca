//! Reads the value of a scalar from a cell of memory that it was loaded from or stored to.

use super::is_intact;
use crate::deps::Flow;
use crate::isl::{Map, PwAff};
use crate::model::{Access, AccessRef, Op, Scop};
use crate::simplify::value_of;

/// An access to memory whose cell is given, or has, the value of a write to the scalar.
struct Holder {
    at: AccessRef,
    /// `{ instance of the scalar's read -> instance of at }`
    back: Map,
}

impl Holder {
    /// `{ instance of the scalar's read -> cell }`
    fn cells(&self, scop: &Scop) -> Map {
        self.back.then(&scop.relation(self.at))
    }
}

/// Returns whether `read`, which `flows` reach, has been replaced.
pub fn from_array(scop: &mut Scop, read: AccessRef, flows: &[&Flow]) -> bool {
    let mut by_flow: Vec<Vec<Holder>> = flows.iter().map(|flow| holders(scop, flow)).collect();
    if by_flow.iter().any(Vec::is_empty) {
        return false;
    }
    for holders in &mut by_flow {
        holders.retain(|holder| is_intact(scop, holder.at, read, &holder.back));
    }
    let mut candidates = by_flow.iter().rev().flatten();
    let Some(access) = candidates.find_map(|holder| access_for_all_flows(scop, read, holder, &by_flow)) else {
        return false;
    };
    scop.stmts[read.stmt].body[read.node].op = Op::Read(access);
    true
}

/// The holders in the statement where a flow starts.
fn holders(scop: &Scop, flow: &Flow) -> Vec<Holder> {
    let stmt = &scop.stmts[flow.from.stmt];
    let value = value_of(stmt, flow.from.node);
    let mut found = Vec::new();
    for (node, access) in stmt.accesses() {
        let has_value = value_of(stmt, node) == value && stmt.body[node].ty == scop.node(flow.to).ty;
        if has_value && access.is_exact() && scop.arrays[access.array].is_memory() {
            found.push(Holder { at: AccessRef { node, ..flow.from }, back: flow.pairs.reverse() });
        }
    }
    found
}

/// The cell of one holder in the coordinates of `read`, if every flow has a holder with those subscripts.
fn access_for_all_flows(scop: &Scop, read: AccessRef, holder: &Holder, by_flow: &[Vec<Holder>]) -> Option<Access> {
    let access = scop.access(holder.at);
    let mut subscripts: Vec<PwAff> = Vec::new();
    for function in holder.cells(scop).functions() {
        subscripts.push(function.pieces().pop()?.to_pw());
    }
    let cells = Map::from_functions(&scop.stmts[read.stmt].domain.space(), &subscripts);
    let mut alignment = u32::MAX;
    for holders in by_flow {
        let agrees =
            |other: &&Holder| scop.access(other.at).array == access.array && other.cells(scop).is_subset(&cells);
        alignment = alignment.min(scop.access(holders.iter().find(agrees)?.at).alignment);
    }
    Some(Access { subscripts: Some(subscripts), alignment, ..access.clone() })
}
