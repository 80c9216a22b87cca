//! Held results: a cell that a loop updates again and again stays in a register meanwhile. This
//! rests on the order and on the folding of buffers, so it comes after those.

use super::fold::{Use, uses_in};
use crate::isl::{Aff, Dim, Map};
use crate::model::{Access, AccessRef, ArrayKind, Scop, Tree};

/// Gives every loop all the writes that it can hold.
pub fn hold(scop: &Scop, tree: &Tree) -> Tree {
    let mut marked = tree.clone();
    mark(scop, &mut marked, &[]);
    marked
}

/// `jammed` says of each loop around the tree whether its iterations run together.
fn mark(scop: &Scop, tree: &mut Tree, jammed: &[bool]) {
    let Tree::Loop(style, body) = tree else {
        return tree.children_mut().iter_mut().for_each(|child| mark(scop, child, jammed));
    };
    style.held.clear();
    if !style.is_jammed() && !style.threads && !body.has_product() {
        let writes = writes_of_whole_statements(scop, body).into_iter();
        style.held = writes.filter(|&write| can_hold(scop, body, write, jammed)).map(|write| write.at).collect();
    }
    mark(scop, body, &[jammed, &[style.is_jammed()]].concat());
}

/// A held write is known by its statement, so that must have but one part in the loop.
fn writes_of_whole_statements<'t>(scop: &Scop, body: &'t Tree) -> Vec<Use<'t>> {
    let parts = body.parts();
    let mut writes = Vec::new();
    for &part in &parts {
        if parts.iter().filter(|other| other.stmt == part.stmt).count() == 1 {
            let nodes = scop.stmts[part.stmt].writes().into_iter();
            writes.extend(nodes.map(|node| Use { part, at: AccessRef { stmt: part.stmt, node } }));
        }
    }
    writes
}

fn can_hold(scop: &Scop, body: &Tree, write: Use, jammed: &[bool]) -> bool {
    let (access, depth) = (scop.access(write.at), jammed.len());
    let takes_room = match &scop.arrays[access.array].kind {
        ArrayKind::Buffer { folded, .. } => folded.contains(&None),
        _ => scop.arrays[access.array].is_memory(),
    };
    if !takes_room || !access.is_exact() || write.part.rows[depth..].iter().any(|row| moves_with(access, row)) {
        return false;
    }
    let cells = write.iterations_by_cell(scop, depth).reverse();
    cells.is_single_valued()
        && uses_in(scop, body, access.array).into_iter().all(|other| leaves_alone(scop, write, &cells, other, jammed))
}

fn moves_with(access: &Access, row: &Aff) -> bool {
    let Some(dim) = row.linear().and_then(|row| row.dims.iter().rposition(|&slope| slope != 0)) else { return true };
    access.subscripts.iter().flatten().any(|subscript| subscript.involves_dims(Dim::In, dim, 1))
}

/// Whether another access in the loop stays off the held `cells`, or else can use the same register.
fn leaves_alone(scop: &Scop, write: Use, cells: &Map, other: Use, jammed: &[bool]) -> bool {
    let depth = jammed.len();
    let equate = |pairs: Map, level| pairs.equate(Dim::In, level, Dim::Out, level);
    // { iteration that holds a cell -> iteration that runs at the same time and touches it }
    let meetings = cells.then(&other.iterations_by_cell(scop, depth));
    let meetings = (0..depth).filter(|&level| !jammed[level]).fold(meetings, equate);
    let shares_register = other.part.id() == write.part.id()
        && scop.access(other.at).has_cells_of(scop.access(write.at))
        && scop.node(other.at).ty == scop.node(write.at).ty;
    if shares_register { meetings.is_subset(&(0..depth).fold(meetings.clone(), equate)) } else { meetings.is_empty() }
}

#[cfg(test)]
mod tests {
    use super::super::Step;
    use super::super::testing::{Example, PRODUCT};

    #[test]
    fn a_result_is_held_along_its_sum() {
        let example = Example::new(PRODUCT);
        assert_eq!(example.after(&[Step::Hold]).unwrap(), "for { for { for (holds C) { S[i, j, k] } } }");
        let sum_outside = Step::Interchange(example.axis(1, "S: k"));
        assert_eq!(example.after(&[sum_outside, Step::Hold]).unwrap(), "for { for { for { S[i, k, j] } } }");
    }

    #[test]
    fn a_cell_that_a_jammed_neighbour_reads_is_not_held() {
        let example = Example::new(
            "params n\n array X[n]\n S[i, j] at 0 0 0 : 0 < i < n and 0 <= j < n\n X[i] = f(X[i], X[i - 1])",
        );
        let jam = Step::Jam { at: example.at("S", 0), copies: 2 };
        assert_eq!(example.after(&[Step::Hold]).unwrap(), "for { for (holds X) { S[i, j] } }");
        assert_eq!(example.after(&[jam, Step::Hold]).unwrap(), "for (2 copies) { for { S[i, j] } }");
    }
}
