//! From a schedule tree to loops with explicit bounds. All work with isl ends here, so that
//! code generation cannot run out of budget.

mod expr;
mod guard;
mod print;
mod product;
mod schedule;

pub use crate::plan::Gate;
pub use expr::{Expr, Term};
pub use guard::{Guard, Interval, Step};
pub use product::Kernel;
pub use schedule::schedule_text;

use crate::isl::{AstNode, AstOp, ExprView, NodeView, PwAff};
use crate::llvm::TypeKind;
use crate::model::{AccessRef, ArrayId, ArrayKind, NodeId, Op, Part, Scop, StmtId, Style, Tree, small_context};
use expr::var_names;

pub enum Ast {
    Block(Vec<Ast>),
    For(Box<Loop>),
    If(Expr, Box<[Ast; 2]>),
    Run(Run),
    Product(Box<Kernel>),
}

pub struct Loop {
    pub depth: usize,
    pub first: Expr,
    pub last: Expr,
    pub step: i64,
    pub style: Style,
    /// The schedule asked for lanes, but the body does not fit them.
    pub lost_lanes: bool,
    pub body: Ast,
}

/// One instance of a statement, in terms of the loop variables.
pub struct Run {
    pub stmt: StmtId,
    pub coordinates: Vec<Expr>,
    /// The iteration numbers of the source.
    pub counters: Vec<Expr>,
    /// By node: its subscripts, or the functions of its formula.
    pub functions: Vec<Vec<Expr>>,
    /// The partial writes, and whether each is made.
    pub conditions: Vec<(NodeId, Expr)>,
}

pub fn build(scop: &Scop, tree: &Tree) -> Ast {
    let mut nodes = Vec::new();
    let schedule = schedule::numbered(scop, tree, &mut nodes);
    let Some(depth) = tree.parts().iter().map(|part| part.rows.len()).max() else { return Ast::Block(Vec::new()) };
    let root = schedule.syntax_tree(&small_context(&scop.valid_context()), &var_names(depth + scop.depth()));
    Reader {
        scop,
        nodes,
        styles: Vec::new(),
        visited: Vec::new(),
        open: Vec::new(),
        magnitudes: vec![0.0; depth + 2 * scop.depth()],
    }
    .read(&root)
}

struct Reader<'a> {
    scop: &'a Scop,
    nodes: Vec<&'a Tree>,
    /// By depth.
    styles: Vec<(usize, Style)>,
    /// The tree's node for each loop and leaf so far, and the deepest loop that isl has dropped around it.
    visited: Vec<(usize, Option<usize>)>,
    /// The depths of the loops that are being read.
    open: Vec<usize>,
    magnitudes: Vec<f64>,
}

impl Reader<'_> {
    fn checked(&self, expr: Expr) -> Expr {
        expr.magnitude(self.scop, &self.magnitudes);
        expr
    }

    fn visit(&mut self, id: usize) {
        let depth = self.styles.len() - usize::from(matches!(self.nodes[id], Tree::Loop(..)));
        self.visited.push((id, (0..depth).rfind(|outer| !self.open.contains(outer))));
    }

    /// Whether isl has neither split, reordered nor dropped a node in the body of the loop at `depth`.
    /// Jamming was found legal for the tree's shape alone.
    fn has_shape_of_tree(&self, start: usize, depth: usize) -> bool {
        let body = &self.visited[start..];
        body.is_sorted_by(|first, second| first.0 < second.0) && body.iter().all(|(_, dropped)| *dropped < Some(depth))
    }

    fn read(&mut self, node: &AstNode) -> Ast {
        let scop = self.scop;
        match node.view() {
            NodeView::Block(children) => Ast::Block(children.iter().map(|child| self.read(child)).collect()),
            NodeView::If { condition, then, otherwise } => {
                let otherwise = otherwise.map_or(Ast::Block(Vec::new()), |otherwise| self.read(&otherwise));
                Ast::If(self.checked(Expr::from_isl(scop, &condition)), Box::new([self.read(&then), otherwise]))
            }
            NodeView::Mark(id, inner) => {
                let id = id.parse::<usize>().expect("a mark is a number");
                let Tree::Loop(style, _) = self.nodes[id] else { unreachable!("only loops are marked") };
                self.styles.push((id, style.clone()));
                let ast = self.read(&inner);
                self.styles.pop();
                ast
            }
            NodeView::For { iterator, first, condition, step, body } => {
                let Some(&Term::Var(depth)) = Expr::from_isl(scop, &iterator).terms.keys().next() else {
                    unreachable!("a loop has a variable")
                };
                let ExprView::Op(op @ (AstOp::Le | AstOp::Lt), sides) = condition.view() else {
                    panic!("a loop has no upper bound")
                };
                let (first, last) =
                    (Expr::from_isl(scop, &first), Expr::from_isl(scop, &sides[1]).plus(-i64::from(op == AstOp::Lt)));
                self.magnitudes[depth] =
                    first.magnitude(scop, &self.magnitudes).max(last.magnitude(scop, &self.magnitudes));
                let step = Expr::from_isl(scop, &step).as_int().expect("a step is constant");
                let (id, mut style) = self.styles.get(depth).cloned().unwrap_or_default();
                self.visit(id);
                let start = self.visited.len();
                self.open.push(depth);
                let body = self.read(&body);
                self.open.pop();
                if !style.independent && !self.has_shape_of_tree(start, depth) {
                    (style.lanes, style.copies) = (None, None);
                }
                let lost_lanes = style.lanes.is_some() && !(step < 1 << 8 && body.fits_lanes(scop, depth));
                if lost_lanes {
                    (style.lanes, style.copies) = (None, None);
                }
                Ast::For(Box::new(Loop { depth, first, last, step, style, lost_lanes, body }))
            }
            NodeView::User(call) => {
                let ExprView::Op(_, arguments) = call.view() else { unreachable!("a leaf is a call") };
                let ExprView::Name(name) = arguments[0].view() else { unreachable!("a call has a name") };
                let coordinates: Vec<Expr> =
                    arguments[1..].iter().map(|argument| self.checked(Expr::from_isl(scop, argument))).collect();
                let id = name.parse::<usize>().expect("a leaf is named by its number");
                self.visit(id);
                match self.nodes[id] {
                    Tree::Leaf(part) => Ast::Run(self.run(part, coordinates)),
                    Tree::Product(part, product) => Ast::Product(Box::new(self.kernel(part, product, &coordinates))),
                    _ => unreachable!("only leaves are called"),
                }
            }
        }
    }

    fn run(&self, part: &Part, coordinates: Vec<Expr>) -> Run {
        let stmt = &self.scop.stmts[part.stmt];
        let at = |function: &PwAff| {
            let only = (function.piece_count() > 1).then(|| function.affine_on(&part.domain)).flatten();
            let function = only.map_or_else(|| function.clone(), |only| only.to_pw());
            self.checked(Expr::of_function(self.scop, &function, &coordinates))
        };
        let functions = stmt.body.iter().map(|node| match &node.op {
            // A formula wraps, so its sum may be of any size.
            Op::Formula(terms) => terms
                .iter()
                .map(|(_, function)| {
                    let expr = Expr::of_function(self.scop, function, &coordinates);
                    expr.terms.keys().for_each(|term| _ = self.checked(term.clone().into()));
                    expr
                })
                .collect(),
            _ => node.access().and_then(|access| access.subscripts.as_ref()).into_iter().flatten().map(at).collect(),
        });
        let partial = stmt.accesses().filter_map(|(node, access)| Some((node, access.only.as_ref()?)));
        Run {
            stmt: part.stmt,
            counters: stmt
                .counters
                .iter()
                .map(|counter| Expr::of_function(self.scop, &counter.to_pw(), &coordinates))
                .collect(),
            functions: functions.collect(),
            conditions: partial
                .map(|(node, only)| (node, self.checked(Expr::of_set(self.scop, only, &stmt.domain, &coordinates))))
                .collect(),
            coordinates,
        }
    }
}

/// Whether an array has a cell of its own in each lane and copy of the loop at `depth`.
pub fn is_private(scop: &Scop, array: ArrayId, depth: usize) -> bool {
    matches!(&scop.arrays[array].kind, ArrayKind::Buffer { folded } if folded.contains(&Some(depth)))
}

impl Run {
    /// Whether all lanes of the loop at `depth` can run it at once.
    fn fits_lanes(&self, scop: &Scop, depth: usize) -> bool {
        let stmt = &scop.stmts[self.stmt];
        let fits = |(id, node): (NodeId, &crate::model::Node)| {
            let functions = &self.functions[id.0];
            let varies = functions.iter().any(|function| function.uses(depth));
            let is_number = matches!(node.ty.kind, TypeKind::Float(_) | TypeKind::Int(1 | 8 | 16 | 32 | 64));
            functions.iter().all(|function| function.slope(depth).is_some())
                && match &node.op {
                    Op::Read(access) | Op::Write(access) if !scop.arrays[access.array].is_ordered() => true,
                    Op::Read(access) | Op::Write(access) if !is_private(scop, access.array, depth) => {
                        let crosses_rows = matches!(scop.arrays[access.array].kind, ArrayKind::Rows { .. })
                            && functions[0].uses(depth);
                        access.subscripts.is_some()
                            && !crosses_rows
                            && (varies || node.is_read())
                            && node.ty.kind != TypeKind::Int(1)
                            && is_number
                    }
                    Op::Compute(operation) => operation.vectorizable,
                    Op::Branch(labels) => {
                        labels.len() <= 2
                            && node.inputs.iter().all(|&input| stmt.body[input].ty.kind == TypeKind::Int(1))
                    }
                    Op::Label => true,
                    Op::Fill => is_number && matches!(stmt.body[node.inputs[0]].op, Op::Invariant(_)),
                    _ => is_number,
                }
        };
        self.conditions.is_empty() && !stmt.has_inner_loop() && stmt.nodes().all(fits)
    }
}

impl Ast {
    pub fn children(&self) -> &[Ast] {
        match self {
            Ast::Block(children) => children,
            Ast::For(inner) => std::slice::from_ref(&inner.body),
            Ast::If(_, branches) => &branches[..],
            Ast::Run(_) | Ast::Product(_) => &[],
        }
    }

    /// This node and all below it.
    pub fn descendants(&self) -> Vec<&Ast> {
        std::iter::once(self).chain(self.children().iter().flat_map(Ast::descendants)).collect()
    }

    pub fn has_loop(&self) -> bool {
        self.descendants().into_iter().any(|node| matches!(node, Ast::For(_) | Ast::Product(_)))
    }

    /// Whether the bounds have cost it all its vector loops around other loops, which are slow as scalar code.
    pub fn has_lost_its_lanes(&self) -> bool {
        let loops =
            self.descendants().into_iter().filter_map(|node| if let Ast::For(own) = node { Some(own) } else { None });
        let mut outer = loops.filter(|own| own.body.has_loop());
        outer.clone().any(|own| own.lost_lanes) && outer.all(|own| own.style.lanes.is_none())
    }

    fn fits_lanes(&self, scop: &Scop, depth: usize) -> bool {
        self.descendants().into_iter().all(|node| match node {
            Ast::Block(_) => true,
            Ast::For(inner) => {
                let terms = [inner.first.operands_of(AstOp::Max), inner.last.operands_of(AstOp::Min)].concat();
                let fits = |term: &Expr| !term.uses(depth) || inner.step == 1 && term.is_gentle(depth);
                terms.iter().all(fits) && inner.style.lanes.is_none()
            }
            Ast::If(condition, _) => condition.is_lanewise(depth),
            Ast::Run(run) => run.fits_lanes(scop, depth),
            Ast::Product(_) => false,
        })
    }
}

type HeldWrite<'a> = (&'a Run, NodeId);

impl Loop {
    /// The loops of a nest without guards or triangular bounds, and the held writes that it makes.
    pub fn held_nest(&self) -> Option<(Vec<&Loop>, Vec<HeldWrite<'_>>)> {
        let mut loops = vec![self];
        while let Ast::For(inner) = &loops[loops.len() - 1].body {
            let is_plain = !inner.style.is_jammed() && !inner.style.threads;
            (is_plain && loops.iter().all(|outer| !inner.first.uses(outer.depth) && !inner.last.uses(outer.depth)))
                .then_some(())?;
            loops.push(inner);
        }
        let mut held = Vec::new();
        for node in loops[loops.len() - 1].body.descendants() {
            match node {
                Ast::Block(_) => {}
                Ast::Run(run) => {
                    let is_fixed = |node: NodeId| {
                        run.functions[node.0]
                            .iter()
                            .all(|function| loops.iter().all(|around| !function.uses(around.depth)))
                    };
                    let own = self.style.held.iter().filter(|at: &&AccessRef| at.stmt == run.stmt && is_fixed(at.node));
                    held.extend(own.map(|at| (run, at.node)));
                }
                _ => return None,
            }
        }
        (!held.is_empty()).then_some((loops, held))
    }
}
