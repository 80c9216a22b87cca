//! Random plans that keep the dependences, by the planner's own test of that.

use crate::random::Random;
use polly_rs::isl::Aff;
use polly_rs::model::{Part, PartId, Product, Tree};
use polly_rs::plan::{Draft, Graph, keeps_dependences, product};
use polly_rs::target::Target;
use polly_rs::transform::{Axis, LoopAt, Step};

/// More loops than this make isl slow, and find nothing new.
const MOST_LOOPS: usize = 5;

/// Adds random steps to an empty draft: first some that change the order, then styles, then storage.
pub fn extend(draft: &mut Draft, model: &Graph, random: &mut Random) {
    for _ in 0..random.below(5) {
        let step = Chooser { draft, model, random }.reordering();
        take_if_legal(draft, model, step);
    }
    for _ in 0..=random.below(4) {
        let mut chooser = Chooser { draft, model, random };
        let step = if chooser.random.one_in(8) { chooser.reordering() } else { chooser.styling() };
        take_if_legal(draft, model, step);
    }
    if !random.one_in(4) {
        draft.fold_buffers();
    }
    if !random.one_in(4) {
        draft.hold_results();
    }
    if random.one_in(2) {
        draft.step(Step::Peel { most_pieces: 4 });
    }
}

fn take_if_legal(draft: &mut Draft, model: &Graph, step: Option<Step>) {
    let mut changed = draft.clone();
    if step.is_none_or(|step| changed.try_step(step).is_err()) {
        return;
    }
    let is_shallow = changed.tree().parts().iter().all(|part| part.rows.len() <= MOST_LOOPS);
    if is_shallow && keeps_dependences(changed.scop(), model, changed.tree()) {
        *draft = changed;
    }
}

/// The nodes of each body of a tree, with the number of loops around it.
fn bodies(tree: &Tree, depth: usize) -> Vec<(&[Tree], usize)> {
    let mut found = vec![(tree.nodes(), depth)];
    for node in tree.nodes() {
        if let Tree::Loop(_, body) = node {
            found.extend(bodies(body, depth + 1));
        }
    }
    found
}

struct Chooser<'a> {
    draft: &'a Draft<'a>,
    model: &'a Graph,
    random: &'a mut Random,
}

impl<'a> Chooser<'a> {
    fn reordering(&mut self) -> Option<Step> {
        if self.random.one_in(2)
            && let Some(pack) = self.pack()
        {
            return Some(pack);
        }
        match self.random.below(12) {
            0..=2 => self.axis(1).map(Step::Interchange),
            3 | 4 => self.axis(2).map(Step::Fuse),
            5 | 6 => Some(Step::Tile { axis: self.axis(1)?, size: self.random.pick(&[2, 3, 4, 8]) }),
            7 => self.skew(),
            8 => self.split(),
            9 => self.any_loop().map(|LoopAt { part, depth }| Step::Collapse { part, depth }),
            _ => self.distribution(),
        }
    }

    fn styling(&mut self) -> Option<Step> {
        let at = self.any_loop()?;
        Some(match self.random.below(7) {
            0 => Step::Threads(LoopAt { depth: at.depth + self.random.below(2), ..at }),
            1..=3 => Step::Lanes { at, count: self.random.pick(&[2, 4, 4]) },
            _ => Step::Jam { at, copies: self.random.pick(&[2, 3, 4]) },
        })
    }

    fn any_part(&mut self) -> Option<&'a Part> {
        self.random.pick_if_any(&self.draft.tree().parts())
    }

    fn any_loop(&mut self) -> Option<LoopAt> {
        let part = self.any_part().filter(|part| !part.rows.is_empty())?;
        Some(LoopAt { part: part.id(), depth: self.random.below(part.rows.len()) })
    }

    /// The parts of `count` neighbouring nodes, of which one at least is a loop; and their depth.
    fn neighbours(&mut self, count: usize) -> Option<(Vec<&'a Part>, usize)> {
        let mut runs = Vec::new();
        for (nodes, depth) in bodies(self.draft.tree(), 0) {
            runs.extend(nodes.windows(count).filter(|run| run.iter().any(Tree::has_loop)).map(|run| (run, depth)));
        }
        let (run, depth) = self.random.pick_if_any(&runs)?;
        Some((run.iter().flat_map(Tree::parts).collect(), depth))
    }

    /// Mostly the same coordinate of each part; now and then reversed, shifted or slanted.
    fn axis(&mut self, count: usize) -> Option<Axis> {
        let (parts, depth) = self.neighbours(count)?;
        let rank = parts.iter().map(|part| part.domain.rank()).max().filter(|&rank| rank > 0)?;
        let (dim, sign) = (self.random.below(rank), self.random.pick(&[1, 1, 1, 1, -1]));
        let slant = self.random.pick(&[0, 0, 0, 0, 1, 2]);
        let mut rows = Vec::new();
        for part in parts {
            let own_dim = if self.random.one_in(10) { self.random.below(rank) } else { dim };
            let row = coordinate(part, own_dim).scale(sign).add(&coordinate(part, 0).scale(slant));
            rows.push((part.id(), row.plus(self.random.pick(&[0, 0, 0, 0, 0, 1, -1]))));
        }
        Some(Axis { depth, rows })
    }

    fn skew(&mut self) -> Option<Step> {
        Some(Step::Skew {
            at: self.any_loop()?,
            by_depth: self.random.below(3),
            factor: self.random.pick(&[1, 1, 2, -1]),
        })
    }

    fn split(&mut self) -> Option<Step> {
        let part = self.any_part()?;
        let [first, second] = [(); 2].map(|()| coordinate(part, self.random.below(3)));
        let bound = if self.random.one_in(2) { first.sub(&second) } else { first.plus(-3) };
        let chosen = bound.nonneg_set();
        if part.domain.is_subset(&chosen) || part.domain.is_disjoint(&chosen) {
            return None;
        }
        Some(Step::Split { part: part.id(), chosen, piece: self.draft.plan().steps.len() + 1 })
    }

    fn distribution(&mut self) -> Option<Step> {
        let (parts, depth) = self.neighbours(1).filter(|(parts, _)| parts.len() > 1)?;
        let ids: Vec<PartId> = parts.into_iter().map(Part::id).collect();
        let (first, second) = ids.split_at(1 + self.random.below(ids.len() - 1));
        let groups = if self.random.one_in(4) { [second, first] } else { [first, second] };
        Some(Step::Distribute { depth, groups: groups.map(<[PartId]>::to_vec).to_vec() })
    }

    /// The tiles and blocks are small, so that small sizes cross their edges.
    fn pack(&mut self) -> Option<Step> {
        let tree = self.draft.tree();
        let leaf = tree.parts().iter().position(|part| part.domain.rank() >= 3 && part.rows.len() >= 3)?;
        let part = tree.parts()[leaf];
        let depth = self.random.below(part.rows.len() - 2);
        let mut graph = self.model.of_leaves(tree).subgraph(&[leaf]);
        for row in part.rows[..depth].chunks(1) {
            graph = graph.inside(row);
        }
        let found = product::find(self.draft.scop(), &graph, product::Results::Adjacent, Target::example(16))?;
        let (tile_rows, tile_vectors) = (self.random.pick(&[2, 4]), self.random.pick(&[1, 2]));
        let product = Product {
            tile_rows,
            tile_vectors,
            block_rows: tile_rows * self.random.pick(&[1, 2]),
            block_columns: found.lanes * tile_vectors * self.random.pick(&[1, 2]),
            block_sums: self.random.pick(&[2, 3, 5]),
            ..found
        };
        Some(Step::Pack { part: part.id(), depth, product: Box::new(product) })
    }
}

/// Or the innermost one, if the part has fewer.
fn coordinate(part: &Part, dim: usize) -> Aff {
    match part.domain.rank() {
        0 => Aff::zero(&part.domain.space()),
        rank => Aff::var(&part.domain.space(), dim.min(rank - 1)),
    }
}
