//! Gives accesses their new relations.

use super::accesses::{Change, Given};
use super::cells::{Layout, type_bytes};
use super::guard::extend_check;
use super::notation::Notation;
use crate::deps;
use crate::isl::{Dim, PwAff, Set};
use crate::model::{Access, AccessRef, Array, ArrayId, ArrayKind, NodeId, Op, Poly, Scop, Ty};

pub fn apply(notation: &Notation, changes: &[Change]) -> Result<Scop, String> {
    let mut scop = notation.scop.clone();
    let mut moved = Vec::new();
    for change in changes {
        for &at in &change.copies {
            let refuse =
                |cause| format!("the {} {} {cause}", change.given.entry.kind.word(), change.given.entry.relation);
            moved.push(redirect(notation, &mut scop, at, change).map_err(refuse)?);
        }
    }
    if !moved.is_empty() {
        check_reads_are_fed(notation, &scop)?;
        extend_check(notation.scop, &mut scop, &moved)?;
    }
    Ok(scop)
}

/// The document's array of that name, which the code does not have.
fn new_array(notation: &Notation, scop: &mut Scop, name: &str, element: Ty) -> Result<ArrayId, String> {
    let document = notation.document;
    if document.is_meaningless(name) {
        return Err(format!("is to {name}, which Polly numbers and which matches no array of the code"));
    }
    let entry =
        document.array(name).ok_or_else(|| format!("is to the unknown array {name}; declare it in \"arrays\""))?;
    if !entry.size_texts().iter().all(|size| size.parse::<u64>().is_ok_and(|size| size > 0)) {
        return Err(format!(
            "is to {name}, which the code does not have; a new array needs sizes that are positive numbers"
        ));
    }
    let strides = vec![Poly::constant(element.bytes.into()); entry.sizes.len()];
    let array = Array {
        name: name.to_owned(),
        kind: ArrayKind::Buffer { folded: vec![None; strides.len()], period: None },
        element,
        strides,
    };
    if entry.element != array.element_text() && type_bytes(&entry.element) != Some(element.bytes) {
        return Err(format!("moves a value of type {}, but {name} holds {}", array.element_text(), entry.element));
    }
    let known = scop.array_ids().find(|&id| scop.arrays[id].name == name);
    Ok(known.unwrap_or_else(|| {
        scop.arrays.push(array);
        ArrayId(scop.arrays.len() - 1)
    }))
}

/// The subscripts that an entry gives, and the instances that it gives them for.
fn cells(
    notation: &Notation,
    given: &Given,
    array: &Array,
    domain: &Set,
    bytes: u64,
) -> Result<(Vec<PwAff>, Set), String> {
    let own = Layout::of(array);
    let layout = if array.is_memory() { Layout::given(notation, &given.array, array)? } else { Layout::of(array) };
    let rank = given.relation.dim(Dim::Out);
    if rank != layout.rank() {
        return Err(format!("has {rank} dimensions, but {} has {}", given.array, layout.rank()));
    }
    let cells = given.relation.intersect_domain(domain);
    if cells.is_empty() {
        return Ok((vec![PwAff::constant(&domain.space(), 0); array.rank()], cells.domain()));
    }
    let subscripts =
        own.subscripts(&layout, &cells, bytes).filter(|_| array.is_memory() || array.element.bytes == bytes);
    let subscripts =
        subscripts.ok_or_else(|| format!("must give each instance one value of {bytes} bytes in {}", given.array))?;
    let simplest =
        |function: &PwAff| function.affine_on(&cells.domain()).map_or_else(|| function.clone(), |only| only.to_pw());
    Ok((subscripts.iter().map(simplest).collect(), cells.domain()))
}

/// Returns the node that makes the access now.
fn redirect(notation: &Notation, scop: &mut Scop, at: AccessRef, change: &Change) -> Result<AccessRef, String> {
    let (old, ty, is_write) = (scop.access(at).clone(), scop.node(at).ty, scop.node(at).is_write());
    let domain = scop.stmts[at.stmt].domain.intersect_params(&notation.valid);
    let target = change.target.map_or_else(|| new_array(notation, scop, &change.given.array, ty), Ok)?;
    let params = change.given.relation.drop_unused_params().space().param_names();
    if let Some(name) = params.iter().find(|name| notation.document.is_meaningless(name)) {
        return Err(format!("matches no access of the code, and Polly's {name} need not be ours"));
    }
    let (source, array) = (&scop.arrays[old.array], &scop.arrays[target]);
    match (&source.kind, &array.kind) {
        _ if change.given.relation.dim(Dim::In) != domain.rank() => {
            return Err("changes a memset or memcpy; edit a file from polly-export-jscop for that".to_owned());
        }
        (ArrayKind::Errno { .. } | ArrayKind::Scalar { escapes: true, .. }, _) if is_write => {
            return Err(format!("changes the write of {}, which is read after the region", source.name));
        }
        (_, ArrayKind::Rows { .. } | ArrayKind::Packed { .. } | ArrayKind::ReadOnly | ArrayKind::Errno { .. }) => {
            return Err(format!("is to {}, to which accesses cannot be moved", array.name));
        }
        _ => {}
    }
    let (subscripts, instances) = cells(notation, &change.given, array, &domain, ty.bytes)?;
    let only = (!domain.is_subset(&instances)).then(|| instances.gist(&domain).coalesce());
    if only.is_some() && !is_write {
        return Err("leaves out some instances, which only a write may".to_owned());
    }
    let alignments = notation.scop.accesses_to(target).into_iter().map(|other| notation.scop.access(other).alignment);
    let of_element = 1 << array.element.bytes.trailing_zeros().min(4);
    let alignment = if array.is_memory() { alignments.min().unwrap_or(1).min(of_element) } else { 0 };
    let access = Access {
        array: target,
        subscripts: Some(subscripts),
        cells: ty.bytes / array.element.bytes,
        only,
        alignment,
        ..old
    };
    // The read of a value from before the region is for show; the next node is the value.
    let node = NodeId(at.node.0 + usize::from(source.kind == ArrayKind::ReadOnly));
    let changed = &mut scop.stmts[at.stmt].body[node];
    changed.op = if is_write { Op::Write(access) } else { Op::Read(access) };
    changed.inputs.truncate(usize::from(is_write));
    Ok(AccessRef { stmt: at.stmt, node })
}

/// Scalars and new arrays hold nothing at first, but for the PHIs at the region's entry.
fn check_reads_are_fed(notation: &Notation, scop: &Scop) -> Result<(), String> {
    let unfed = |scop: &Scop, read: AccessRef| {
        let fed = deps::reached(scop, &deps::sources(scop, &[read]), read);
        scop.stmts[read.stmt].domain.intersect_params(&notation.valid).subtract(&fed)
    };
    for (read, access) in scop.accesses().filter(|&(at, _)| scop.node(at).is_read()) {
        let array = &scop.arrays[access.array];
        if matches!(array.kind, ArrayKind::Scalar { .. } | ArrayKind::Buffer { .. }) {
            let was_the_same = notation.scop.node(read).access().is_some_and(|old| old.array == access.array);
            let missing = unfed(scop, read);
            if !missing.is_empty() && (!was_the_same || !missing.is_subset(&unfed(notation.scop, read))) {
                return Err(format!(
                    "{} reads a cell of {} before it is written",
                    scop.stmts[read.stmt].name, array.name
                ));
            }
        }
    }
    Ok(())
}
