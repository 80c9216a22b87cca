//! The loops that isl writes for a schedule tree, with explicit bounds. They need not have the
//! tree's shape: isl splits loops, drops those of one iteration, and adds conditions.

mod exprs;
mod fillers;
mod held;
mod points;
mod print;
mod product;
mod read;
mod schedule;
mod styles;

pub use held::Held;
pub use points::Points;
pub use product::Kernel;
pub use schedule::schedule_text;

use crate::loops::{Expr, Var, Width};
use crate::model::{LaneSum, NodeId, Scop, StmtId, Style, Tree};

pub enum Ast {
    Block(Vec<Ast>),
    For(Box<Loop>),
    If(Expr, Box<[Ast; 2]>),
    Run(Run),
    Product(Box<Kernel>),
}

pub struct Loop {
    /// The tree's loop that it is, or is a piece of, by its number in preorder.
    pub node: usize,
    pub depth: usize,
    pub first: Expr,
    pub last: Expr,
    pub step: i64,
    pub style: Style,
    /// The schedule asked for lanes, but the body does not allow them.
    pub lost_lanes: bool,
    /// Those of the style's writes that no loop further out holds.
    pub held: Vec<Held>,
    pub body: Ast,
}

/// One instance of a statement, in terms of the loop variables.
pub struct Run {
    pub stmt: StmtId,
    /// The tree's leaf, by its number in preorder, and how many of the tree's loops are around it.
    pub node: usize,
    pub depth: usize,
    pub coordinates: Vec<Expr>,
    /// The iteration numbers of the source.
    pub counters: Vec<Expr>,
    /// By node: its subscripts, or the functions of its formula.
    pub functions: Vec<Vec<Expr>>,
    /// The partial writes, and whether each is made.
    pub conditions: Vec<(NodeId, Expr)>,
}

/// The loops for a tree, each in the style that it will really have.
pub fn build(scop: &Scop, tree: &Tree) -> Ast {
    let mut ast = read::loops_of(scop, tree);
    styles::settle(scop, &mut ast);
    held::find(scop, tree, &mut ast);
    ast
}

/// The same with every style that the tree asks for, whether or not it still holds.
pub use read::loops_of;

impl Ast {
    pub fn children(&self) -> &[Ast] {
        match self {
            Ast::Block(children) => children,
            Ast::For(inner) => std::slice::from_ref(&inner.body),
            Ast::If(_, branches) => &branches[..],
            Ast::Run(_) | Ast::Product(_) => &[],
        }
    }

    pub fn children_mut(&mut self) -> &mut [Ast] {
        match self {
            Ast::Block(children) => children,
            Ast::For(inner) => std::slice::from_mut(&mut inner.body),
            Ast::If(_, branches) => &mut branches[..],
            Ast::Run(_) | Ast::Product(_) => &mut [],
        }
    }

    /// This node and all below it, in preorder.
    pub fn descendants(&self) -> Vec<&Ast> {
        std::iter::once(self).chain(self.children().iter().flat_map(Ast::descendants)).collect()
    }

    pub fn loops(&self) -> impl Iterator<Item = &Loop> {
        self.descendants().into_iter().filter_map(|node| if let Ast::For(own) = node { Some(&**own) } else { None })
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.descendants().into_iter().filter_map(|node| match node {
            Ast::Run(run) => Some(run),
            Ast::Product(kernel) => Some(&kernel.run),
            _ => None,
        })
    }

    pub fn has_product(&self) -> bool {
        self.descendants().into_iter().any(|node| matches!(node, Ast::Product(_)))
    }

    pub fn has_loop(&self) -> bool {
        self.loops().next().is_some() || self.has_product()
    }

    /// Whether it has lost all its vector loops around other loops, which are slow as scalar code.
    pub fn has_lost_its_lanes(&self) -> bool {
        let outer: Vec<&Loop> = self.loops().filter(|own| own.body.has_loop()).collect();
        outer.iter().any(|own| own.lost_lanes) && outer.iter().all(|own| own.style.lanes.is_none())
    }
}

impl Run {
    /// Whether it is the statement of a sum, and keeps its result and its zero points along the loop at `depth`.
    pub fn is_one_sum_along(&self, scop: &Scop, sum: &LaneSum, depth: usize) -> bool {
        let moves = |id: NodeId| self.functions[id.0].iter().any(|function| function.uses(Var::Numbered(depth)));
        self.stmt == sum.stmt && !sum.fixed_nodes(&scop.stmts[self.stmt]).into_iter().any(moves)
    }
}

impl Loop {
    pub fn has_constant_length(&self) -> bool {
        self.last.minus(&self.first).as_int().is_some()
    }

    pub fn width(&self) -> Width {
        Width { copies: self.style.copies.unwrap_or(1), lanes: self.style.lanes.unwrap_or(1) }
    }
}
