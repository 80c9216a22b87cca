//! From a model to its document.

use super::files::Place;
use super::format::{AccessEntry, ArrayEntry, Document, Kind, Size, StatementEntry, VERSION, fingerprint};
use crate::isl::Map;
use crate::model::{AccessRef, Array, Scop, StmtId};

pub fn kind_of(scop: &Scop, at: AccessRef) -> Kind {
    if scop.node(at).is_write() { Kind::Write } else { Kind::Read }
}

/// It changes with the access, so that a file from another version of the code is noticed.
pub fn id_of(scop: &Scop, at: AccessRef) -> String {
    let array = &scop.arrays[scop.access(at).array].name;
    fingerprint(&format!("{} {array} {}", kind_of(scop, at).word(), scop.relation(at)))
}

pub fn document(scop: &Scop, place: &Place) -> Document {
    let array = |array: &Array| ArrayEntry {
        name: array.name.clone(),
        sizes: scop.size_texts(array).into_iter().map(Size::Text).collect(),
        element: array.element_text(),
    };
    let access = |at: AccessRef| AccessEntry {
        id: Some(id_of(scop, at)),
        kind: kind_of(scop, at),
        relation: scop.named_relation(at).to_string(),
    };
    let statement = |(stmt, schedule): (StmtId, Map)| StatementEntry {
        name: scop.stmts[stmt].name.clone(),
        domain: scop.named_domain(stmt).to_string(),
        schedule: schedule.to_string(),
        accesses: scop.stmts[stmt].accesses().map(|(node, _)| access(AccessRef { stmt, node })).collect(),
    };
    Document {
        version: Some(VERSION),
        all_forms: true,
        name: place.region_name(),
        arrays: scop.arrays.iter().filter(|array| array.is_memory()).map(array).collect(),
        context: scop.context.to_string(),
        statements: scop.stmt_ids().zip(scop.named_schedules()).map(statement).collect(),
    }
}
