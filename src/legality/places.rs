//! Where a tree puts each part, and whether it runs each instance once.

use super::{Context, Verdict, pairs, require};
use crate::isl::{Aff, Map, Set};
use crate::model::{AccessRef, ArrayId, Part, Product, Scop, StmtId, Style, Tree};
use std::cell::OnceCell;

pub struct Place<'a> {
    /// Its rank among the leaves, from left to right.
    pub index: usize,
    pub part: &'a Part,
    pub product: Option<&'a Product>,
    /// Outermost first. Each loop is known by the address of its style.
    pub loops: Vec<&'a Style>,
    steps: Vec<OnceCell<i64>>,
    /// Each access, with `{ instance of the part -> cell }`.
    accesses: Vec<(AccessRef, ArrayId, OnceCell<Map>)>,
}

pub fn find<'a>(scop: &Scop, tree: &'a Tree) -> Vec<Place<'a>> {
    let mut places = Vec::new();
    collect(scop, tree, &[], &mut places);
    places
}

fn collect<'a>(scop: &Scop, tree: &'a Tree, loops: &[&'a Style], places: &mut Vec<Place<'a>>) {
    let (part, product) = match tree {
        Tree::Sequence(children) => return children.iter().for_each(|child| collect(scop, child, loops, places)),
        Tree::Loop(style, body) => return collect(scop, body, &[loops, &[style]].concat(), places),
        Tree::Leaf(part) => (part, None),
        Tree::Product(part, product) => (part, Some(product.as_ref())),
    };
    places.push(Place::new(scop, places.len(), part, product, loops.iter().map(|&style| (style, None)).collect()));
}

pub fn check(scop: &Scop, places: &[Place], context: &Context) -> Verdict {
    places.iter().try_for_each(|place| place.check_rows(scop, context))?;
    scop.stmt_ids().try_for_each(|stmt| check_cover(scop, stmt, places, context))
}

fn check_cover(scop: &Scop, id: StmtId, places: &[Place], context: &Context) -> Verdict {
    let (name, domain) = (&scop.stmts[id].name, &scop.stmts[id].domain);
    let mut covered = Set::empty(&domain.space());
    for Place { part, .. } in places.iter().filter(|place| place.part.stmt == id) {
        require(context.is_subset(&part.domain, domain), || format!("the schedule runs {name} outside its domain"))?;
        require(context.excludes(&covered.intersect(&part.domain)), || {
            format!("the schedule runs instances of {name} twice")
        })?;
        covered = covered.union(&part.domain);
    }
    require(context.is_subset(domain, &covered), || format!("the schedule leaves out instances of {name}"))
}

impl<'a> Place<'a> {
    /// Each loop comes with its step, if isl has written it already.
    pub fn new(
        scop: &Scop,
        index: usize,
        part: &'a Part,
        product: Option<&'a Product>,
        loops: Vec<(&'a Style, Option<i64>)>,
    ) -> Place<'a> {
        let accesses = scop.stmts[part.stmt].accesses();
        let accesses = accesses
            .map(|(node, access)| (AccessRef { stmt: part.stmt, node }, access.array, OnceCell::new()))
            .collect();
        let steps = loops.iter().map(|(_, step)| step.map_or_else(OnceCell::new, OnceCell::from)).collect();
        Place { index, part, product, loops: loops.into_iter().map(|(style, _)| style).collect(), steps, accesses }
    }

    fn check_rows(&self, scop: &Scop, context: &Context) -> Verdict {
        let (Part { domain, rows, .. }, name) = (self.part, &scop.stmts[self.part.stmt].name);
        require(rows.len() == self.loops.len(), || {
            format!("the schedule of {name} does not have one row for each loop")
        })?;
        let inside = self
            .product
            .iter()
            .flat_map(|product| [product.row, product.column].into_iter().chain(product.sums.clone()));
        let times: Vec<Aff> = rows.iter().cloned().chain(inside.map(|at| Aff::var(&domain.space(), at))).collect();
        let is_injective = pairs::name_every_coordinate(&times, domain)
            || context.is_function(&pairs::graph(domain, &times).reverse());
        require(is_injective, || format!("the schedule runs several instances of {name} at the same time"))
    }

    pub fn accesses_to(&self, array: ArrayId) -> impl Iterator<Item = AccessRef> {
        self.accesses.iter().filter(move |(_, touched, _)| *touched == array).map(|(at, ..)| *at)
    }

    /// `{ instance of the part -> cell }`
    pub fn relation(&self, scop: &Scop, at: AccessRef) -> &Map {
        let (_, array, relation) =
            self.accesses.iter().find(|(own, ..)| *own == at).expect("the part makes the access");
        relation.get_or_init(|| scop.access(at).relation(&self.part.domain, scop.arrays[*array].rank()))
    }

    /// `{ instance of the part -> iteration of the outermost loops }`
    pub fn iteration(&self, loops: usize) -> Map {
        pairs::graph(&self.part.domain, &self.part.rows[..loops])
    }

    /// The distance in each loop that holds both parts.
    pub fn distances(&self, scop: &Scop, other: &Place) -> Vec<Aff> {
        let ruler = pairs::Ruler::new(&scop.stmts[self.part.stmt], &scop.stmts[other.part.stmt]);
        let rows = self.part.rows.iter().zip(&other.part.rows).take(self.common_loops(other));
        rows.map(|(own, other)| ruler.distance(own, other)).collect()
    }

    pub fn common_loops(&self, other: &Place) -> usize {
        self.loops.iter().zip(&other.loops).take_while(|(own, other)| std::ptr::eq(**own, **other)).count()
    }

    /// The greatest distance, in a loop around both parts, between two lanes of one vector and
    /// between any two iterations that are jammed. A loop steps over values that no row takes.
    pub fn reach(&self, other: &Place, depth: usize) -> (i64, i64) {
        let step = |place: &Place| {
            *place.steps[depth].get_or_init(|| place.iteration(depth + 1).range().stride(depth).unwrap_or(1))
        };
        let [lanes, copies] =
            [self.loops[depth].lanes, self.loops[depth].copies].map(|count| i64::from(count.unwrap_or(1)));
        let step = step(self).max(step(other));
        ((lanes - 1) * step, (lanes * copies - 1) * step)
    }
}
