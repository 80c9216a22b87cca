//! Schedule trees: the order in which the new code runs the instances.

use super::{AccessRef, Dot, LaneSum, NodeId, Scop, StmtId};
use crate::isl::{Aff, Dim, Map, MultiAff, PwAff, Set};

#[derive(Clone)]
pub enum Tree {
    Sequence(Vec<Tree>),
    /// Runs its body for each value, upward, of the row that the parts below have for it.
    Loop(Style, Box<Tree>),
    /// The rows leave at most one instance.
    Leaf(Part),
    /// Runs all the instances that the rows leave as one blocked product.
    Product(Part, Box<Product>),
}

/// Some instances of a statement.
#[derive(Clone)]
pub struct Part {
    pub stmt: StmtId,
    /// Tells it from the other parts of its statement, so that a plan can name it.
    pub piece: usize,
    pub domain: Set,
    /// One function on the domain for each loop around it, outermost first.
    pub rows: Vec<Aff>,
}

/// The name of a part, which it keeps wherever it is moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PartId {
    pub stmt: StmtId,
    pub piece: usize,
}

/// How a loop runs.
///
/// With several `copies` or `lanes`, neighbouring iterations go through the body together. At
/// each leaf the copies run one after another. The lanes of a copy run at once, node by node.
/// Any part of the body may also be run by one iteration after another.
#[derive(Clone, Default)]
pub struct Style {
    /// Vector lanes beyond the first iteration, if any: the width in elements.
    pub lanes: Option<u32>,
    /// How many scalars or vectors are jammed, if more than one.
    pub copies: Option<u32>,
    /// Its only statement adds a vector of terms at a time.
    pub sum: Option<LaneSum>,
    /// No dependence joins two of its iterations, so they may be jammed around a body of any shape.
    pub independent: bool,
    /// Iterations run in any order, on several threads.
    pub threads: bool,
    /// The range is cut where statements start or stop, so that none is guarded.
    pub separate: bool,
    /// Writes whose cell stays the same throughout the loop, and which nothing else in it, or in
    /// an iteration jammed with it, touches but through the same subscripts. They may live in
    /// registers.
    pub held: Vec<AccessRef>,
}

/// `result[row, column] = f(result[row, column], left[row, sum], right[sum, column])`, in
/// register tiles over packed operands. Each result takes its sums in lexicographic order;
/// results run in any order, and operands may be read at any time during the product.
#[derive(Clone)]
pub struct Product {
    /// Coordinates of the statement. The rows of the part fix all the others.
    pub row: usize,
    pub column: usize,
    pub sums: Vec<usize>,
    /// Those of the sums that run from their greatest value to their least.
    pub downward: Vec<usize>,
    pub read: NodeId,
    pub write: NodeId,
    /// The values that are packed: they do not vary with the column, or with the row.
    pub left: Vec<NodeId>,
    pub right: Vec<NodeId>,
    /// If it is given, a word of several terms takes the place of each of those values.
    pub dot: Option<Dot>,
    /// Its factors are packed too, two in a word.
    pub short_sum: Option<ShortSum>,
    /// The register tile is `tile_rows` by `tile_vectors` vectors of `lanes`.
    pub lanes: u32,
    pub tile_rows: u32,
    pub tile_vectors: u32,
    /// The most rows, columns and terms of a sum that are packed at once.
    pub block_rows: u32,
    pub block_columns: u32,
    pub block_sums: u32,
    pub threads: bool,
}

/// A sum in 32 bits within the update, of products whose factors fit 16: a loop that has been unrolled.
#[derive(Clone)]
pub struct ShortSum {
    /// The node that has its value.
    pub total: NodeId,
    /// The left and the right factor of each product.
    pub products: Vec<[NodeId; 2]>,
    /// The terms that are no such products.
    pub others: Vec<NodeId>,
    /// The additions and multiplications that it stands for, which nothing else uses.
    pub inner: Vec<NodeId>,
}

impl ShortSum {
    /// On each side.
    pub fn words(&self) -> usize {
        self.products.len().div_ceil(2)
    }
}

impl Part {
    pub fn whole(scop: &Scop, stmt: StmtId) -> Part {
        Part { stmt, piece: 0, domain: scop.stmts[stmt].domain.clone(), rows: Vec::new() }
    }

    pub fn id(&self) -> PartId {
        PartId { stmt: self.stmt, piece: self.piece }
    }

    pub fn with_row(&self, row: &Aff) -> Part {
        Part { rows: [&self.rows[..], std::slice::from_ref(row)].concat(), ..self.clone() }
    }

    /// `{ instance -> [row, ...] }`
    pub fn placement(&self) -> Map {
        let space = self.domain.space();
        let rows = MultiAff::from_functions(&space, &space.params().add_unnamed_tuple(self.rows.len()), &self.rows);
        rows.to_map().intersect_domain(&self.domain)
    }
}

/// The instances of a part, as points `[row..., coordinate...]`.
pub struct Instances {
    pub points: Set,
    pub rows: usize,
}

impl Part {
    pub fn instances_by_rows(&self) -> Instances {
        Instances { points: self.placement().reverse().wrap().flatten().coalesce(), rows: self.rows.len() }
    }
}

impl Instances {
    /// The points `[row..., the given coordinates...]`.
    pub fn project(&self, coordinates: &[usize]) -> Set {
        let space = self.points.space();
        let kept: Vec<Aff> = (0..self.rows)
            .chain(coordinates.iter().map(|dim| self.rows + dim))
            .map(|dim| Aff::var(&space, dim))
            .collect();
        self.points
            .apply(&MultiAff::from_functions(&space, &space.params().add_unnamed_tuple(kept.len()), &kept).to_map())
            .coalesce()
    }

    /// The least and greatest value of a coordinate, as functions of the rows and the `given` ones.
    pub fn range_of(&self, given: &[usize], dim: usize) -> [PwAff; 2] {
        let points = self.project(&[given, &[dim]].concat());
        let outer = points.rank() - 1;
        let values = points.identity().project_out(Dim::In, outer, 1).project_out(Dim::Out, 0, outer);
        [values.lexmin(), values.lexmax()].map(|bound| bound.functions().remove(0))
    }
}

impl Style {
    pub fn notes(&self) -> Vec<String> {
        let notes = [
            self.threads.then(|| "threads".to_owned()),
            self.lanes.map(|lanes| format!("{lanes} lanes")),
            self.copies.map(|copies| format!("{copies} copies")),
            self.sum.map(|sum| format!("{} terms", sum.terms)),
        ];
        notes.into_iter().flatten().collect()
    }

    pub fn is_jammed(&self) -> bool {
        self.lanes.is_some() || self.copies.is_some()
    }
}

impl Tree {
    pub fn sequence(children: impl IntoIterator<Item = Tree>) -> Tree {
        let flatten = |child| if let Tree::Sequence(children) = child { children } else { vec![child] };
        let mut children: Vec<Tree> = children.into_iter().flat_map(flatten).collect();
        if children.len() == 1 { children.remove(0) } else { Tree::Sequence(children) }
    }

    pub fn plain_loop(body: Tree) -> Tree {
        Tree::Loop(Style::default(), Box::new(body))
    }

    /// All instances in the order of the source.
    pub fn original(scop: &Scop) -> Tree {
        Tree::in_source_order(scop, scop.stmt_ids().map(|stmt| Part::whole(scop, stmt)).collect(), 0)
    }

    /// The parts, which share `level` loops of the source, in the order of the source.
    pub fn in_source_order(scop: &Scop, mut parts: Vec<Part>, level: usize) -> Tree {
        parts.sort_by_key(|part| part.stmt);
        let stmt = |part: &Part| &scop.stmts[part.stmt];
        let child = |group: &[Part]| {
            if stmt(&group[0]).depth() == level {
                return Tree::Leaf(group[0].clone());
            }
            let inside = group.iter().map(|part| part.with_row(&stmt(part).counters[level])).collect();
            Tree::plain_loop(Tree::in_source_order(scop, inside, level + 1))
        };
        Tree::sequence(parts.chunk_by(|a, b| stmt(a).common_depth(stmt(b)) > level).map(child))
    }

    pub fn children(&self) -> &[Tree] {
        match self {
            Tree::Sequence(children) => children,
            Tree::Loop(_, body) => std::slice::from_ref(body),
            Tree::Leaf(_) | Tree::Product(..) => &[],
        }
    }

    pub fn children_mut(&mut self) -> &mut [Tree] {
        match self {
            Tree::Sequence(children) => children,
            Tree::Loop(_, body) => std::slice::from_mut(body),
            Tree::Leaf(_) | Tree::Product(..) => &mut [],
        }
    }

    /// This node and all below it.
    pub fn preorder(&self) -> Vec<&Tree> {
        std::iter::once(self).chain(self.children().iter().flat_map(Tree::preorder)).collect()
    }

    pub fn parts(&self) -> Vec<&Part> {
        match self {
            Tree::Leaf(part) | Tree::Product(part, _) => vec![part],
            _ => self.children().iter().flat_map(Tree::parts).collect(),
        }
    }

    pub fn parts_mut(&mut self) -> Vec<&mut Part> {
        match self {
            Tree::Leaf(part) | Tree::Product(part, _) => vec![part],
            _ => self.children_mut().iter_mut().flat_map(Tree::parts_mut).collect(),
        }
    }

    /// The nodes that run one after another: the children of a sequence, or else this node.
    pub fn nodes(&self) -> &[Tree] {
        if let Tree::Sequence(children) = self { children } else { std::slice::from_ref(self) }
    }

    /// Whether this node or one below it is such.
    pub fn any(&self, is_such: &dyn Fn(&Tree) -> bool) -> bool {
        is_such(self) || self.children().iter().any(|child| child.any(is_such))
    }

    pub fn has_loop(&self) -> bool {
        self.any(&|node| matches!(node, Tree::Loop(..) | Tree::Product(..)))
    }

    pub fn has_product(&self) -> bool {
        self.any(&|node| matches!(node, Tree::Product(..)))
    }

    /// Whether this node or one below it is a loop of such a style.
    pub fn has_style(&self, is_such: fn(&Style) -> bool) -> bool {
        self.any(&|node| matches!(node, Tree::Loop(style, _) if is_such(style)))
    }
}
