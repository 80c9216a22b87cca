//! Drops loops that have one iteration, because the loops around them have fixed their rows.

use super::{Misfit, Site};
use crate::isl::{Dim, Linear};
use crate::model::{Part, PartId, Tree, gcd};

/// Drops all loops from `depth` on around a part that is alone in them. It asks isl, and so sees
/// the equalities of the domain as well.
pub fn collapse(tree: &Tree, part: PartId, depth: usize) -> Result<Tree, Misfit> {
    let site = Site::of_part(part, depth);
    let mut leaf = site.nodes(tree)?[0].parts()[0].clone();
    let inner_loops = leaf.rows.len() - depth;
    if !leaf.placement().project_out(Dim::Out, depth, inner_loops).is_injective() {
        return Err(Misfit::SeveralInstances);
    }
    leaf.rows.truncate(depth);
    site.replace(tree, Tree::Leaf(leaf))
}

/// Drops each loop of a tree at `depth` whose row is a combination of the rows around it.
pub(super) fn without_fixed_loops(tree: Tree, depth: usize) -> Tree {
    match tree {
        Tree::Sequence(nodes) => Tree::sequence(nodes.into_iter().map(|node| without_fixed_loops(node, depth))),
        Tree::Loop(_, mut body) if is_fixed(&body.parts(), depth) => {
            for part in body.parts_mut() {
                part.rows.remove(depth);
            }
            without_fixed_loops(*body, depth)
        }
        Tree::Loop(style, body) => Tree::Loop(style, Box::new(without_fixed_loops(*body, depth + 1))),
        leaf => leaf,
    }
}

fn is_fixed(parts: &[&Part], depth: usize) -> bool {
    let mut outer = Span::default();
    for vector in (0..depth).filter_map(|level| coefficients(parts, level)) {
        outer.add(&vector);
    }
    coefficients(parts, depth).is_some_and(|own| outer.contains(&own))
}

/// The rows of one loop as a vector. An offset that all parts have in common only moves the loop,
/// so each part's offset is taken relative to that of the first.
fn coefficients(parts: &[&Part], depth: usize) -> Option<Vec<i64>> {
    let rows: Vec<Linear> = parts.iter().map(|part| part.rows[depth].linear()).collect::<Option<_>>()?;
    let mut vector = Vec::new();
    for row in &rows {
        vector.extend(&row.dims);
        vector.extend(row.params.iter().zip(&rows[0].params).map(|(own, first)| own - first));
        vector.push(row.constant - rows[0].constant);
    }
    Some(vector)
}

/// The rational combinations of some vectors of one length.
#[derive(Clone, Default)]
pub struct Span {
    /// No two end in the same position.
    basis: Vec<Vec<i64>>,
}

fn last_position(vector: &[i64]) -> Option<usize> {
    vector.iter().rposition(|&entry| entry != 0)
}

impl Span {
    /// What Gaussian elimination leaves of a vector.
    fn remainder(&self, vector: &[i64]) -> Vec<i64> {
        let mut rest = vector.to_vec();
        while let Some(last) = last_position(&rest) {
            let Some(pivot) = self.basis.iter().find(|pivot| last_position(pivot) == Some(last)) else { break };
            let divisor = gcd(pivot[last].into(), rest[last].into()) as i64;
            let (scale, multiple) = (pivot[last] / divisor, rest[last] / divisor);
            rest = rest.iter().zip(pivot).map(|(own, other)| own * scale - other * multiple).collect();
        }
        rest
    }

    pub fn add(&mut self, vector: &[i64]) {
        let rest = self.remainder(vector);
        if last_position(&rest).is_some() {
            self.basis.push(rest);
        }
    }

    pub fn dimension(&self) -> usize {
        self.basis.len()
    }

    pub fn contains(&self, vector: &[i64]) -> bool {
        last_position(&self.remainder(vector)).is_none()
    }

    /// Whether, as equations, the vectors give an unknown in terms of those before it.
    pub fn determines(&self, position: usize) -> bool {
        self.basis.iter().any(|vector| last_position(vector) == Some(position))
    }
}

#[cfg(test)]
mod tests {
    use super::super::Step;
    use super::super::testing::Example;
    use super::*;

    #[test]
    fn a_loop_that_the_domain_fixes_is_dropped() {
        let example = Example::new("params n\n array A[n, n]\n S[i, j] at 0 0 0 : 0 <= i < n and j = i\n A[i, j] = 1");
        let from = |depth| example.after(&[Step::Collapse { part: example.part("S"), depth }]);
        assert_eq!(from(1).unwrap(), "for { S[i] }");
        assert_eq!(from(0), Err(Misfit::SeveralInstances));
    }

    #[test]
    fn a_span_holds_the_combinations_of_its_vectors() {
        let mut span = Span::default();
        span.add(&[2, 0, 4]);
        span.add(&[1, 1, 2]);
        assert!(span.contains(&[0, 3, 0]) && !span.contains(&[0, 0, 1]));
        assert_eq!([0, 1, 2].map(|position| span.determines(position)), [false, true, true]);
    }
}
