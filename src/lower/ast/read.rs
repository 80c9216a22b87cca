//! Has isl generate the loops for a tree, and reads them.

use super::exprs::var_names;
use super::{Ast, Loop, Run, schedule};
use crate::isl::{AstExpr, AstNode, AstOp, ExprView, NodeView, PwAff};
use crate::loops::{Expr, Term, Var};
use crate::model::{Access, ArrayKind, Node, Op, Part, Scop, Style, Tree, small_context};

pub(super) struct Reader<'a> {
    pub scop: &'a Scop,
    /// The tree in preorder.
    nodes: Vec<&'a Tree>,
    /// The tree's loops around the node that is being read, whether or not isl has kept them.
    around: Vec<(usize, &'a Style)>,
    /// By depth, a bound on the absolute value of the variable.
    pub magnitudes: Vec<f64>,
}

pub fn loops_of(scop: &Scop, tree: &Tree) -> Ast {
    let mut nodes = Vec::new();
    let schedule = schedule::numbered(scop, tree, &mut nodes);
    let Some(depth) = tree.parts().iter().map(|part| part.rows.len()).max() else { return Ast::Block(Vec::new()) };
    let (context, names) = (small_context(&scop.valid_context()), var_names(depth + scop.depth()));
    let root = schedule.syntax_tree(&context, &names, has_private_room(scop, tree, 0));
    Reader { scop, nodes, around: Vec::new(), magnitudes: vec![0.0; depth + 2 * scop.depth()] }.read(&root)
}

/// Whether iterations that run together each have their own copy of a buffer. isl must then not move
/// a part of an iteration out of its loop, where that copy is out of reach.
fn has_private_room(scop: &Scop, tree: &Tree, depth: usize) -> bool {
    let Tree::Loop(style, body) = tree else {
        return tree.children().iter().any(|child| has_private_room(scop, child, depth));
    };
    let is_private = |access: &Access| match &scop.arrays[access.array].kind {
        ArrayKind::Buffer { folded, period } => {
            folded.contains(&Some(depth)) || period.is_some_and(|period| period.is_of_lanes && period.depth == depth)
        }
        _ => false,
    };
    let uses_one = |part: &&Part| scop.stmts[part.stmt].accesses().any(|(_, access)| is_private(access));
    ((style.is_jammed() || style.threads) && body.parts().iter().any(uses_one))
        || has_private_room(scop, body, depth + 1)
}

impl Reader<'_> {
    /// Declines an expression that might overflow.
    pub(super) fn checked(&self, expr: Expr) -> Expr {
        expr.magnitude(self.scop, &self.magnitudes);
        expr
    }

    fn expr(&self, expr: &AstExpr) -> Expr {
        self.checked(Expr::from_isl(self.scop, expr))
    }

    fn read(&mut self, node: &AstNode) -> Ast {
        match node.view() {
            NodeView::Block(children) => Ast::Block(children.iter().map(|child| self.read(child)).collect()),
            NodeView::If { condition, then, otherwise } => {
                let otherwise = otherwise.map_or(Ast::Block(Vec::new()), |otherwise| self.read(&otherwise));
                Ast::If(self.expr(&condition), Box::new([self.read(&then), otherwise]))
            }
            NodeView::Mark(number, inner) => {
                let number = number.parse::<usize>().expect("a mark is a number");
                let Tree::Loop(style, _) = self.nodes[number] else { unreachable!("only loops are marked") };
                self.around.push((number, style));
                let ast = self.read(&inner);
                self.around.pop();
                ast
            }
            NodeView::For { iterator, first, condition, step, body } => {
                Ast::For(Box::new(self.read_loop(&iterator, &first, &condition, &step, &body)))
            }
            NodeView::User(call) => self.read_leaf(&call),
        }
    }

    fn read_loop(
        &mut self,
        iterator: &AstExpr,
        first: &AstExpr,
        condition: &AstExpr,
        step: &AstExpr,
        body: &AstNode,
    ) -> Loop {
        let Some(&Term::Var(Var::Numbered(depth))) = Expr::from_isl(self.scop, iterator).terms.keys().next() else {
            unreachable!("a loop has a variable")
        };
        let ExprView::Op(op @ (AstOp::Le | AstOp::Lt), sides) = condition.view() else {
            panic!("a loop has no upper bound")
        };
        let (first, last) = (self.expr(first), self.expr(&sides[1]).plus(-i64::from(op == AstOp::Lt)));
        let magnitude = |bound: &Expr| bound.magnitude(self.scop, &self.magnitudes);
        self.magnitudes[depth] = magnitude(&first).max(magnitude(&last));
        let step = self.expr(step).as_int().expect("a step is constant");
        let &(node, style) = self.around.get(depth).expect("the tree's loops leave one instance at each leaf");
        Loop {
            node,
            depth,
            first,
            last,
            step,
            style: style.clone(),
            lost_lanes: false,
            held: Vec::new(),
            body: self.read(body),
        }
    }

    fn read_leaf(&mut self, call: &AstExpr) -> Ast {
        let ExprView::Op(_, arguments) = call.view() else { unreachable!("a leaf is a call") };
        let ExprView::Name(name) = arguments[0].view() else { unreachable!("a call has a name") };
        let node = name.parse::<usize>().expect("a leaf is named by its number");
        let coordinates: Vec<Expr> = arguments[1..].iter().map(|argument| self.expr(argument)).collect();
        match self.nodes[node] {
            Tree::Leaf(part) => Ast::Run(self.run(node, part, coordinates)),
            Tree::Product(part, product) => Ast::Product(Box::new(self.kernel(node, part, product, &coordinates))),
            Tree::Loop(..) => Ast::Block(Vec::new()),
            Tree::Sequence(_) => unreachable!("a sequence is never called"),
        }
    }

    pub(super) fn run(&self, node: usize, part: &Part, coordinates: Vec<Expr>) -> Run {
        let (scop, stmt) = (self.scop, &self.scop.stmts[part.stmt]);
        let mut conditions = Vec::new();
        for (id, access) in stmt.accesses() {
            let is_made = access.only.as_ref().map(|only| Expr::of_set(scop, only, &stmt.domain, &coordinates));
            conditions.extend(is_made.map(|is_made| (id, self.checked(is_made))));
        }
        Run {
            stmt: part.stmt,
            node,
            depth: part.rows.len(),
            counters: stmt.counters.iter().map(|own| Expr::of_function(scop, &own.to_pw(), &coordinates)).collect(),
            functions: stmt.body.iter().map(|node| self.functions(part, node, &coordinates)).collect(),
            conditions,
            coordinates,
        }
    }

    fn functions(&self, part: &Part, node: &Node, coordinates: &[Expr]) -> Vec<Expr> {
        if let Op::Formula(terms) = &node.op {
            return terms.iter().map(|(_, function)| self.summand(function, coordinates)).collect();
        }
        let subscripts = node.access().and_then(|access| access.subscripts.as_ref());
        subscripts.into_iter().flatten().map(|function| self.subscript(part, function, coordinates)).collect()
    }

    /// A formula wraps, so only what is inside its divisions and comparisons must fit.
    fn summand(&self, function: &PwAff, coordinates: &[Expr]) -> Expr {
        let expr = Expr::of_function(self.scop, function, coordinates);
        for term in expr.terms.keys() {
            self.checked(term.clone().into());
        }
        expr
    }

    /// A part may lie within one piece of a subscript that has several.
    fn subscript(&self, part: &Part, function: &PwAff, coordinates: &[Expr]) -> Expr {
        let only_piece = if function.piece_count() > 1 { function.affine_on(&part.domain) } else { None };
        let function = only_piece.map_or_else(|| function.clone(), |piece| piece.to_pw());
        self.checked(Expr::of_function(self.scop, &function, coordinates))
    }
}
