//! The loops that isl really wrote run each instance once, at the time that the tree gives it.
//!
//! Their bounds and conditions are read back as sets. With that proved, each call of a statement is a
//! part in the loops that are really around it, and [`order`](super::order) can follow dependences
//! down those.

use super::places::Place;
use super::{Context, Verdict, require};
use crate::isl::{Aff, Dim, Set};
use crate::loops::Expr;
use crate::lower::ast::{Ast, Kernel, Loop, Points, Run};
use crate::model::{ArrayKind, Op, Part, Scop, Tree};

/// A statement or a product where isl has put it.
pub struct Call<'a> {
    run: &'a Run,
    kernel: Option<&'a Kernel>,
    loops: Vec<&'a Loop>,
    /// The instances that it runs, with a row for each of those loops.
    part: Part,
}

/// A condition on the way to a call.
#[derive(Clone, Copy)]
enum Guard<'a> {
    Within(&'a Loop),
    Holds(&'a Expr),
    Fails(&'a Expr),
}

impl Call<'_> {
    pub fn place(&self, scop: &Scop, index: usize) -> Place<'_> {
        let loops = self.loops.iter().map(|own| (&own.style, Some(own.step))).collect();
        Place::new(scop, index, &self.part, self.kernel.map(|kernel| &kernel.product), loops)
    }
}

fn collect<'a>(ast: &'a Ast, guards: &[Guard<'a>], found: &mut Vec<(&'a Ast, Vec<Guard<'a>>)>) {
    let under = |guard| [guards, &[guard]].concat();
    match ast {
        Ast::Block(children) => children.iter().for_each(|child| collect(child, guards, found)),
        Ast::For(inner) => collect(&inner.body, &under(Guard::Within(inner)), found),
        Ast::If(condition, branches) => {
            collect(&branches[0], &under(Guard::Holds(condition)), found);
            collect(&branches[1], &under(Guard::Fails(condition)), found);
        }
        Ast::Run(_) | Ast::Product(_) => found.push((ast, guards.to_vec())),
    }
}

/// The calls in the order in which they are written, once it is proved that they run the tree.
pub fn find<'a>(scop: &Scop, tree: &Tree, ast: &'a Ast, context: &Context) -> Result<Vec<Call<'a>>, String> {
    let (nodes, mut sites) = (tree.preorder(), Vec::new());
    collect(ast, &[], &mut sites);
    let mut calls = Vec::new();
    // By node of the tree: the points of each of its calls.
    let mut reached: Vec<Vec<Set>> = vec![Vec::new(); nodes.len()];
    for (site, guards) in sites {
        let (run, kernel) = match site {
            Ast::Product(kernel) => (&kernel.run, Some(&**kernel)),
            Ast::Run(run) => (run, None),
            _ => unreachable!("only leaves are collected"),
        };
        let whole = match nodes[run.node] {
            Tree::Leaf(part) | Tree::Product(part, _) if part.stmt == run.stmt => part,
            _ => return Err(format!("the loops run {} in place of another statement", scop.stmts[run.stmt].name)),
        };
        let loops: Vec<&Loop> =
            guards.iter().filter_map(|guard| if let Guard::Within(own) = guard { Some(*own) } else { None }).collect();
        reached[run.node].push(points_of(scop, whole, run, kernel, &guards, &loops));
        let rows = loops.iter().map(|own| whole.rows[own.depth].clone()).collect();
        calls.push(Call { run, kernel, loops, part: Part { rows, ..whole.clone() } });
    }
    for (number, node) in nodes.iter().enumerate() {
        let (Tree::Leaf(part) | Tree::Product(part, _)) = node else { continue };
        let own: Vec<&mut Call> = calls.iter_mut().filter(|call| call.run.node == number).collect();
        let loose = own.first().map_or_else(Vec::new, |call| loose_dims(scop, part, call.kernel));
        check_cover(scop, part, &reached[number], &loose, context)?;
        // A part that has one call keeps its own domain, which is simpler and has been shown to be the same.
        for (call, points) in own.into_iter().zip(&reached[number]).filter(|_| reached[number].len() > 1) {
            call.part.domain = points.project_out(Dim::Out, 0, part.rows.len()).intersect(&part.domain).coalesce();
        }
    }
    Ok(calls)
}

/// Iterations that run together each have their own copy of a buffer that is folded into their loop.
/// So all calls that use it in one such iteration must lie in the same piece of that loop.
pub fn check_private_room(scop: &Scop, tree: &Tree, calls: &[Call], context: &Context) -> Verdict {
    let nodes = tree.preorder();
    let iterations = |call: &Call, depth: usize| {
        let rows = &nodes[call.run.node].parts()[0].rows[..=depth];
        super::pairs::graph(&call.part.domain, rows).range()
    };
    for array in scop.array_ids() {
        let ArrayKind::Buffer { folded, .. } = &scop.arrays[array].kind else { continue };
        let uses_it = |call: &&Call| scop.stmts[call.run.stmt].accesses().any(|(_, access)| access.array == array);
        let has_copies =
            |own: &&&Loop| (own.style.is_jammed() || own.style.threads) && folded.contains(&Some(own.depth));
        for call in calls.iter().filter(uses_it) {
            for &own in call.loops.iter().filter(has_copies) {
                let is_outside = |other: &&Call| !other.loops.iter().any(|&around| std::ptr::eq(around, own));
                for other in calls.iter().filter(uses_it).filter(is_outside) {
                    let shared = iterations(call, own.depth).intersect(&iterations(other, own.depth));
                    require(context.excludes(&shared), || {
                        format!("the loops split an iteration that has its own copy of {}", scop.arrays[array].name)
                    })?;
                }
            }
        }
    }
    Ok(())
}

/// The coordinates that only number the tiles of a product that its author has blocked. Nothing in
/// the body uses them, and the product's own coordinates tell its instances apart.
fn loose_dims(scop: &Scop, part: &Part, kernel: Option<&Kernel>) -> Vec<usize> {
    let Some(Kernel { product, .. }) = kernel else { return Vec::new() };
    let is_used = |dim: usize| {
        scop.stmts[part.stmt].body.iter().any(|node| match &node.op {
            Op::Formula(terms) => terms.iter().any(|(_, function)| function.involves_dims(Dim::In, dim, 1)),
            _ => node
                .access()
                .is_some_and(|own| own.subscripts.iter().flatten().any(|f| f.involves_dims(Dim::In, dim, 1))),
        })
    };
    let is_own = |dim: usize| dim == product.row || dim == product.column || product.sums.contains(&dim);
    (0..part.domain.rank()).filter(|&dim| !is_own(dim) && !is_used(dim)).collect()
}

/// The calls of a part reach, between them, each of its points `[row..., coordinate...]` once.
fn check_cover(scop: &Scop, part: &Part, reached: &[Set], loose: &[usize], context: &Context) -> Verdict {
    let name = &scop.stmts[part.stmt].name;
    let wanted = part.placement().reverse().wrap().flatten();
    let wanted = loose.iter().fold(wanted, |points, dim| points.eliminate(Dim::Out, part.rows.len() + dim, 1));
    let mut left = wanted.clone();
    for (index, points) in reached.iter().enumerate() {
        require(context.is_subset(points, &wanted), || {
            format!("the loops run {name} outside its domain, or out of turn")
        })?;
        let is_new = reached[..index].iter().all(|earlier| context.excludes(&earlier.intersect(points)));
        require(is_new, || format!("the loops run instances of {name} twice"))?;
        left = left.subtract(points);
    }
    require(context.excludes(&left), || format!("the loops leave out instances of {name}"))
}

/// `{ [variable..., coordinate...] }` at each time that a call is reached. The variable of a loop that
/// isl has dropped has the value of its row.
fn points_of(scop: &Scop, part: &Part, run: &Run, kernel: Option<&Kernel>, guards: &[Guard], loops: &[&Loop]) -> Set {
    let depth = part.rows.len();
    let mut points = Points { scop, space: scop.space(depth + part.domain.rank()), dims: (0..depth).collect() };
    let mut set = Set::universe(&points.space);
    for guard in guards {
        set = match *guard {
            Guard::Within(own) => set.intersect(&points.iterations(own)),
            Guard::Holds(condition) => set.intersect(&points.holds(condition)),
            Guard::Fails(condition) => set.subtract(&points.holds(condition)),
        };
    }
    if let Some(Kernel { product, ranges, row_columns, .. }) = kernel {
        points.dims.extend([product.row, product.column].iter().chain(&product.sums).map(|dim| depth + dim));
        for (index, [first, last]) in ranges.iter().enumerate().chain([(1, row_columns)]) {
            set = set.intersect(&points.between(first, &Expr::var(depth + index), last));
        }
    }
    let loose = loose_dims(scop, part, kernel);
    for (dim, value) in run.coordinates.iter().enumerate().filter(|(dim, _)| !loose.contains(dim)) {
        set = set.intersect(&points.function(value).sub(&Aff::var(&points.space, depth + dim).to_pw()).zero_set());
    }
    let coordinates: Vec<Aff> = (0..part.domain.rank()).map(|dim| Aff::var(&points.space, depth + dim)).collect();
    let instance = super::pairs::tuple(&set, &coordinates);
    for dropped in (0..depth).filter(|&level| loops.iter().all(|own| own.depth != level)) {
        set = set.intersect(&part.rows[dropped].pullback(&instance).sub(&Aff::var(&points.space, dropped)).zero_set());
    }
    set
}
