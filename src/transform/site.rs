//! How a step says where it applies: by the names of parts and a depth, which stay true while
//! other steps rearrange the rest of the tree.

use super::Misfit;
use crate::isl::Aff;
use crate::model::{Part, PartId, Style, Tree};
use std::ops::Range;

/// The neighbouring nodes, inside `depth` loops, that hold these parts and no others.
#[derive(Clone)]
pub struct Site {
    pub depth: usize,
    pub parts: Vec<PartId>,
}

/// The loop around a part that is itself inside `depth` loops.
#[derive(Clone, Copy)]
pub struct LoopAt {
    pub part: PartId,
    pub depth: usize,
}

/// A loop to be: its depth, and the row of each part that it will hold.
#[derive(Clone)]
pub struct Axis {
    pub depth: usize,
    pub rows: Vec<(PartId, Aff)>,
}

pub(super) fn holds(tree: &Tree, id: PartId) -> bool {
    tree.any(&|node| matches!(node, Tree::Leaf(part) | Tree::Product(part, _) if part.id() == id))
}

/// The body, inside `depth` loops, in which a part lies.
fn body_at(tree: &Tree, part: PartId, depth: usize) -> Result<&Tree, Misfit> {
    let node = tree.nodes().iter().find(|node| holds(node, part)).ok_or(Misfit::NoSuchPart)?;
    match node {
        _ if depth == 0 => Ok(tree),
        Tree::Loop(_, body) => body_at(body, part, depth - 1),
        _ => Err(Misfit::NoSuchLoop),
    }
}

/// The tree with another body in place of the one that [`body_at`] has found.
fn with_body(tree: &Tree, part: PartId, depth: usize, new: &Tree) -> Tree {
    if depth == 0 {
        return new.clone();
    }
    Tree::sequence(tree.nodes().iter().map(|node| match node {
        Tree::Loop(style, body) if holds(body, part) => {
            Tree::Loop(style.clone(), Box::new(with_body(body, part, depth - 1, new)))
        }
        _ => node.clone(),
    }))
}

impl Site {
    pub fn of_part(part: PartId, depth: usize) -> Site {
        Site { depth, parts: vec![part] }
    }

    /// The body that holds the site, and which of its nodes the site is.
    fn locate<'t>(&self, tree: &'t Tree) -> Result<(&'t [Tree], Range<usize>), Misfit> {
        let first_part = *self.parts.first().ok_or(Misfit::NoSuchPart)?;
        let body = body_at(tree, first_part, self.depth)?.nodes();
        let is_ours = |node: &Tree| self.parts.iter().any(|&part| holds(node, part));
        let start = body.iter().position(is_ours).ok_or(Misfit::NoSuchPart)?;
        let end = body.iter().rposition(is_ours).ok_or(Misfit::NoSuchPart)? + 1;
        let held: Vec<PartId> = body[start..end].iter().flat_map(Tree::parts).map(Part::id).collect();
        if held.len() != self.parts.len() || !held.iter().all(|part| self.parts.contains(part)) {
            return Err(Misfit::NotNeighbours);
        }
        Ok((body, start..end))
    }

    pub fn nodes<'t>(&self, tree: &'t Tree) -> Result<&'t [Tree], Misfit> {
        let (body, range) = self.locate(tree)?;
        Ok(&body[range])
    }

    /// The tree with `new` in place of the nodes of the site.
    pub(super) fn replace(&self, tree: &Tree, new: Tree) -> Result<Tree, Misfit> {
        let (body, range) = self.locate(tree)?;
        let nodes = body[..range.start].iter().cloned().chain([new]).chain(body[range.end..].iter().cloned());
        Ok(with_body(tree, self.parts[0], self.depth, &Tree::sequence(nodes)))
    }
}

impl LoopAt {
    /// The node at this place, be it a loop or not.
    pub fn node(self, tree: &Tree) -> Result<&Tree, Misfit> {
        let body = body_at(tree, self.part, self.depth)?;
        body.nodes().iter().find(|node| holds(node, self.part)).ok_or(Misfit::NoSuchPart)
    }

    pub(super) fn replace(self, tree: &Tree, new: Tree) -> Result<Tree, Misfit> {
        let parts = self.node(tree)?.parts().into_iter().map(Part::id).collect();
        Site { depth: self.depth, parts }.replace(tree, new)
    }

    /// The tree with this loop in another style.
    pub(super) fn restyle(self, tree: &Tree, change: impl FnOnce(&mut Style)) -> Result<Tree, Misfit> {
        let mut node = self.node(tree)?.clone();
        let Tree::Loop(style, _) = &mut node else { return Err(Misfit::NoSuchLoop) };
        change(style);
        self.replace(tree, node)
    }
}

impl Axis {
    pub fn site(&self) -> Site {
        Site { depth: self.depth, parts: self.rows.iter().map(|(part, _)| *part).collect() }
    }

    /// A copy of one node of the site, fit to go inside the new loop.
    pub(super) fn deepen(&self, node: &Tree) -> Tree {
        let mut node = node.clone();
        for part in node.parts_mut() {
            let (_, row) = self.rows.iter().find(|(id, _)| *id == part.id()).expect("the part is of the site");
            part.rows.insert(self.depth, row.clone());
        }
        node
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Example, TWO_STATEMENTS};
    use super::*;

    #[test]
    fn a_site_holds_its_parts_and_no_others() {
        let example = Example::new(TWO_STATEMENTS);
        let (tree, s, t) = (example.tree(), example.part("S"), example.part("T"));
        let count = |depth, parts: &[PartId]| Site { depth, parts: parts.to_vec() }.nodes(&tree).map(<[Tree]>::len);
        assert_eq!(count(0, &[s, t]), Ok(1));
        assert_eq!(count(2, &[t, s]), Ok(2));
        assert_eq!(count(1, &[s]), Err(Misfit::NotNeighbours));
        assert_eq!(count(3, &[s]), Err(Misfit::NoSuchLoop));
        assert_eq!(count(0, &[PartId { piece: 1, ..s }]), Err(Misfit::NoSuchPart));
    }
}
