//! Folding: a dimension of a buffer that follows a loop takes no room, since each iteration can use
//! the cells of the one before. It rests on the order, so it comes after the steps that change that.

use crate::isl::{Dim, Linear, Map};
use crate::model::{AccessRef, ArrayId, Part, Period, Scop, Style, Tree};

/// An access as one part makes it.
#[derive(Clone, Copy)]
pub(super) struct Use<'t> {
    pub part: &'t Part,
    pub at: AccessRef,
}

pub(super) fn uses_in<'t>(scop: &Scop, tree: &'t Tree, array: ArrayId) -> Vec<Use<'t>> {
    let mut uses = Vec::new();
    for part in tree.parts() {
        let own = scop.stmts[part.stmt].accesses().filter(|(_, access)| access.array == array);
        uses.extend(own.map(|(node, _)| Use { part, at: AccessRef { stmt: part.stmt, node } }));
    }
    uses
}

impl Use<'_> {
    /// `{ instance -> iteration of the outermost loops }`
    fn iterations(self, loops: usize) -> Map {
        self.part.placement().project_out(Dim::Out, loops, self.part.rows.len() - loops)
    }

    /// `{ cell -> iteration of the outermost loops }`
    pub fn iterations_by_cell(self, scop: &Scop, loops: usize) -> Map {
        scop.relation(self.at).reverse().then(&self.iterations(loops))
    }
}

/// How far a buffer is folded; see [`ArrayKind::Buffer`](crate::model::ArrayKind::Buffer).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folding {
    pub folded: Vec<Option<usize>>,
    pub period: Option<Period>,
}

/// For each dimension of a buffer, the depth of the loop into which it can be folded. That is so if
/// its subscript is that loop's row, and each cell is used in one iteration of that loop and those
/// around it.
pub fn folding(scop: &Scop, tree: &Tree, buffer: ArrayId) -> Folding {
    let (uses, rank) = (uses_in(scop, tree, buffer), scop.arrays[buffer].rank());
    if uses.is_empty() {
        return Folding { folded: vec![None; rank], period: None };
    }
    let loops = common_loops(scop, tree, buffer);
    let is_private = |&count: &usize| is_function(uses.iter().map(|own| own.iterations_by_cell(scop, count)));
    let private = (1..=loops.len()).rev().find(is_private).unwrap_or(0);
    let folded: Vec<Option<usize>> =
        (0..rank).map(|dim| (0..private).find(|&depth| follows(scop, &uses, dim, depth))).collect();

    // Iterations that run together need cells of their own, which only registers give them.
    let together: Vec<usize> = (0..private).filter(|&depth| loops[depth].is_jammed() || loops[depth].threads).collect();
    let is_in_registers = !folded.contains(&None) && together.iter().all(|&depth| folded.contains(&Some(depth)));
    let Some(&first) = together.first().filter(|_| !is_in_registers) else { return Folding { folded, period: None } };
    let dim = folded.iter().position(|&depth| depth == Some(first));
    Folding {
        period: dim.and_then(|dim| period(scop, &uses, dim, first, loops[first])),
        folded: folded.iter().map(|depth| depth.filter(|&depth| depth < first)).collect(),
    }
}

/// For copies or for lanes, if the subscript is the very row of a loop that skips no value.
fn period(scop: &Scop, uses: &[Use], dim: usize, depth: usize, style: &Style) -> Option<Period> {
    let is_its_row = |own: &Use| {
        let subscripts = scop.access(own.at).subscripts.as_ref();
        subscripts.is_some_and(|all| all[dim].is_plainly_equal(&own.part.rows[depth].to_pw()))
            && own.iterations(depth + 1).range().stride(depth).is_none_or(|step| step == 1)
    };
    let count = style.copies.xor(style.lanes).filter(|_| !style.threads && uses.iter().all(is_its_row))?;
    Some(Period { dim, depth, count: count.into(), is_of_lanes: style.lanes.is_some() })
}

/// The styles of the loops that hold every access to an array, outermost first.
fn common_loops<'t>(scop: &Scop, mut tree: &'t Tree, array: ArrayId) -> Vec<&'t Style> {
    let mut styles = Vec::new();
    loop {
        let users: Vec<&Tree> = tree.nodes().iter().filter(|node| !uses_in(scop, node, array).is_empty()).collect();
        let [Tree::Loop(style, body)] = users[..] else { return styles };
        styles.push(style);
        tree = body;
    }
}

fn is_function(pieces: impl Iterator<Item = Map>) -> bool {
    pieces.reduce(|all, more| all.union(&more)).is_some_and(|all| all.is_single_valued())
}

/// Whether, in each run of the loop at `depth`, its iterations and the values of a subscript are one to one.
fn follows(scop: &Scop, uses: &[Use], dim: usize, depth: usize) -> bool {
    let (mut forth, mut back) = (Vec::new(), Vec::new());
    for own in uses {
        let Some(subscripts) = &scop.access(own.at).subscripts else { return false };
        let (subscript, row) = (&subscripts[dim], &own.part.rows[depth]);
        let (Some(of_subscript), Some(of_row)) = (subscript.linear(), row.linear()) else { return false };
        if last_term(&of_subscript) != last_term(&of_row) {
            return false;
        }
        let (outer, subscript, row) = (own.iterations(depth), subscript.to_map(), row.to_pw().to_map());
        forth.push(outer.concat(&row).reverse().then(&subscript));
        back.push(outer.concat(&subscript).reverse().then(&row));
    }
    is_function(forth.into_iter()) && is_function(back.into_iter())
}

/// The innermost coordinate that a function moves with, and how fast.
fn last_term(function: &Linear) -> Option<(usize, i64)> {
    let dim = function.dims.iter().rposition(|&slope| slope != 0)?;
    Some((dim, function.dims[dim].abs()))
}

#[cfg(test)]
mod tests {
    use super::super::testing::Example;
    use super::super::{Misfit, Step};
    use super::*;
    use crate::model::ArrayKind;

    const THROUGH_A_BUFFER: &str = "params n\n buffer B[*, *]\n array A[n, n]
        S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < n\n B[i, j] = f(A[i, j])
        T[i, j] at 0 0 1 : 0 <= i < n and 0 <= j < n\n A[i, j] = g(B[i, j])";

    fn folding_after(example: &Example, steps: &[Step]) -> Vec<Option<usize>> {
        let nest = example.nest_after(steps).unwrap();
        folding(&nest.scop, &nest.tree, ArrayId(0)).folded
    }

    #[test]
    fn a_buffer_folds_into_the_loops_that_its_users_share() {
        let example = Example::new(THROUGH_A_BUFFER);
        let apart = |depth| Step::Distribute { depth, groups: vec![vec![example.part("S")], vec![example.part("T")]] };
        assert_eq!(folding_after(&example, &[]), [Some(0), Some(1)]);
        assert_eq!(folding_after(&example, &[Step::Interchange(example.axis(0, "S: j; T: j"))]), [Some(1), Some(0)]);
        assert_eq!(folding_after(&example, &[apart(1)]), [Some(0), None]);
        assert_eq!(folding_after(&example, &[apart(0)]), [None, None]);
        assert_eq!(folding_after(&example, &[apart(1), Step::Threads(example.at("S", 0))]), [None, None]);
    }

    #[test]
    fn copies_take_turns_at_the_rows_of_a_buffer() {
        let example = Example::new(THROUGH_A_BUFFER);
        let apart = Step::Distribute { depth: 1, groups: vec![vec![example.part("S")], vec![example.part("T")]] };
        let nest = example.nest_after(&[apart, Step::Jam { at: example.at("S", 0), copies: 4 }]).unwrap();
        let period = Some(Period { dim: 0, depth: 0, count: 4, is_of_lanes: false });
        assert_eq!(folding(&nest.scop, &nest.tree, ArrayId(0)), Folding { folded: vec![None, None], period });
    }

    #[test]
    fn the_step_changes_the_model() {
        let example = Example::new(THROUGH_A_BUFFER);
        let fold = |array| {
            example.nest_after(&[Step::Fold {
                buffer: ArrayId(array),
                folding: Folding { folded: vec![Some(0), None], period: None },
            }])
        };
        assert_eq!(
            fold(0).unwrap().scop.arrays[0].kind,
            ArrayKind::Buffer { folded: vec![Some(0), None], period: None }
        );
        assert_eq!(fold(1).err(), Some(Misfit::NotABuffer));
    }
}
