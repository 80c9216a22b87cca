//! Once the order is fixed: which buffers shrink, and which cells can stay in registers.

use crate::isl::{Aff, Dim, Map};
use crate::model::{AccessRef, ArrayId, ArrayKind, Part, Scop, Style, Tree};

fn accesses_in<'t>(scop: &Scop, tree: &'t Tree, array: ArrayId) -> Vec<(&'t Part, AccessRef)> {
    let own = |part: &'t Part| {
        scop.stmts[part.stmt]
            .accesses()
            .filter(|(_, access)| access.array == array)
            .map(|(node, _)| (part, AccessRef { stmt: part.stmt, node }))
            .collect::<Vec<_>>()
    };
    tree.parts().into_iter().flat_map(own).collect()
}

/// `{ cell -> [row, ...] }`, for the first `depth` rows.
fn rows_by_cell(scop: &Scop, (part, at): (&Part, AccessRef), depth: usize) -> Map {
    scop.relation(at).reverse().then(&part.placement().project_out(Dim::Out, depth, part.rows.len() - depth))
}

/// The styles of the loops that hold every access to an array.
fn common_loops<'t>(scop: &Scop, tree: &'t Tree, array: ArrayId) -> Vec<&'t Style> {
    let users: Vec<&Tree> =
        tree.children().iter().filter(|child| !accesses_in(scop, child, array).is_empty()).collect();
    let inner = if let [only] = users[..] { common_loops(scop, only, array) } else { Vec::new() };
    if let Tree::Loop(style, _) = tree { [vec![style], inner].concat() } else { inner }
}

/// A dimension folds into a loop if its subscript is that loop's row, and each cell is used in
/// one iteration of it and of the loops around it.
pub fn fold_buffers(scop: &mut Scop, tree: &Tree) {
    for array in scop.array_ids() {
        let accesses = accesses_in(scop, tree, array);
        if !matches!(scop.arrays[array].kind, ArrayKind::Buffer { .. }) || accesses.is_empty() {
            continue;
        }
        let loops = common_loops(scop, tree, array);
        let is_private = |depth: &usize| {
            accesses
                .iter()
                .map(|&access| rows_by_cell(scop, access, *depth))
                .reduce(|all, more| all.union(&more))
                .is_some_and(|all| all.is_single_valued())
        };
        let private = (1..=loops.len()).rev().find(is_private).unwrap_or(0);
        let follows = |dim: usize, depth: usize| {
            let values = |&(part, at): &(&Part, AccessRef)| {
                let row = part.rows[depth]
                    .linear()
                    .map(|_| part.rows[depth].to_pw().to_map().intersect_domain(&part.domain))?;
                let outer = part.placement().project_out(Dim::Out, depth, part.rows.len() - depth);
                let subscript = scop.access(at).subscripts.as_ref()?[dim].to_map();
                Some((outer.concat(&row).reverse().then(&subscript), outer.concat(&subscript).reverse().then(&row)))
            };
            let all = accesses
                .iter()
                .map(values)
                .reduce(|all, more| all.zip(more).map(|(a, b)| (a.0.union(&b.0), a.1.union(&b.1))))
                .flatten();
            let walks = |&(part, at): &(&Part, AccessRef)| {
                scop.access(at)
                    .subscripts
                    .as_ref()
                    .is_some_and(|subscripts| shares_last_coordinate(&subscripts[dim], &part.rows[depth]))
            };
            accesses.iter().all(walks)
                && all.is_some_and(|(forth, back)| forth.is_single_valued() && back.is_single_valued())
        };
        let mut folded: Vec<Option<usize>> =
            (0..scop.arrays[array].rank()).map(|dim| (0..private).find(|&depth| follows(dim, depth))).collect();
        // Iterations that run together need cells of their own, which only registers give them.
        let together = (0..private).filter(|&depth| loops[depth].is_jammed() || loops[depth].threads);
        if folded.contains(&None) || together.clone().any(|depth| !folded.contains(&Some(depth))) {
            let first = together.min().unwrap_or(private);
            folded.iter_mut().for_each(|depth| *depth = depth.filter(|&depth| depth < first));
        }
        scop.arrays[array].kind = ArrayKind::Buffer { folded };
    }
}

fn shares_last_coordinate(subscript: &crate::isl::PwAff, row: &Aff) -> bool {
    let last = |dims: Vec<i64>| {
        dims.into_iter().enumerate().rfind(|&(_, slope)| slope != 0).map(|(dim, slope)| (dim, slope.abs()))
    };
    subscript.linear().zip(row.linear()).is_some_and(|(subscript, row)| last(subscript.dims) == last(row.dims))
}

/// `together` says of each loop around the tree whether its iterations are jammed.
pub fn hold_results(scop: &Scop, tree: &mut Tree, together: &[bool]) {
    let Tree::Loop(style, body) = tree else {
        return tree.children_mut().iter_mut().for_each(|child| hold_results(scop, child, together));
    };
    let depth = together.len();
    let can_hold = |&(part, write): &(&Part, AccessRef)| {
        let access = scop.access(write);
        let moves = |row: &Aff| {
            let walked = row.linear().and_then(|row| row.dims.iter().rposition(|&slope| slope != 0));
            walked.is_none_or(|dim| {
                access.subscripts.iter().flatten().any(|subscript| subscript.involves_dims(Dim::In, dim, 1))
            })
        };
        let is_stored = scop.arrays[access.array].is_memory()
            || matches!(&scop.arrays[access.array].kind, ArrayKind::Buffer { folded } if folded.contains(&None));
        let stays = || rows_by_cell(scop, (part, write), depth).reverse().is_single_valued();
        if !access.is_exact() || !is_stored || part.rows[depth..].iter().any(moves) || !stays() {
            return false;
        }
        accesses_in(scop, body, access.array).into_iter().all(|(other_part, other)| {
            let meetings = rows_by_cell(scop, (part, write), depth).reverse().then(&rows_by_cell(
                scop,
                (other_part, other),
                depth,
            ));
            let equate = |map: Map, level| map.equate(Dim::In, level, Dim::Out, level);
            let meetings = (0..depth).filter(|&level| !together[level]).fold(meetings, equate);
            let is_same = std::ptr::eq(part, other_part)
                && scop.access(other).has_cells_of(access)
                && scop.node(other).ty == scop.node(write).ty;
            if is_same { meetings.is_subset(&(0..depth).fold(meetings.clone(), equate)) } else { meetings.is_empty() }
        })
    };
    let parts = body.parts();
    let is_once = |part: &&&Part| parts.iter().filter(|other| other.stmt == part.stmt).count() == 1;
    let writes = parts.iter().filter(is_once).flat_map(|&part| {
        scop.stmts[part.stmt].writes().into_iter().map(move |node| (part, AccessRef { stmt: part.stmt, node }))
    });
    let is_plain = !style.is_jammed() && !style.threads && !body.any(&|node| matches!(node, Tree::Product(..)));
    style.held = writes.filter(|_| is_plain).filter(can_hold).map(|(_, write)| write).collect();
    hold_results(scop, body, &[together, &[style.is_jammed()]].concat());
}
