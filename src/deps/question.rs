//! A question for isl's dataflow analysis, without the names and numbers of the model.
//!
//! That analysis is the dearest part of simplifying. In this form, the copies of an unrolled sum ask
//! the same question, and so does a later step for a variable that has not changed.

use crate::isl::{Aff, Dim, Map, MultiAff, Space, UnionMap, last_sources};
use crate::model::{AccessRef, Scop, Stmt};
use std::cell::RefCell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Role {
    pub is_sink: bool,
    pub is_source: bool,
    /// No earlier source of its cell is seen after it.
    pub hides: bool,
}

/// One access of a question.
struct Member {
    role: Role,
    /// `{ instance -> cell }`
    cells: Map,
    /// When it runs, as a vector that is compared with those of the other members.
    time: Vec<Aff>,
}

pub struct Question {
    parameters: Space,
    /// Where their times are equal, they run in this order.
    members: Vec<Member>,
}

/// The instances of one member that reach those of another.
#[derive(Clone)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub pairs: Map,
}

type Answers = Vec<(Question, Vec<Link>)>;

thread_local! {
    static ANSWERS: RefCell<Option<Answers>> = const { RefCell::new(None) };
}

/// During `work`, isl is asked no question twice. Nothing is kept after it, so that what a region
/// takes of its budget does not depend on the regions before it.
pub fn remembering_answers<T>(work: impl FnOnce() -> T) -> T {
    struct Forget;
    impl Drop for Forget {
        fn drop(&mut self) {
            ANSWERS.set(None);
        }
    }
    let _at_the_end = Forget;
    ANSWERS.set(Some(Vec::new()));
    work()
}

impl Question {
    /// `accesses` are sorted.
    pub fn new(scop: &Scop, accesses: &[AccessRef], role: impl Fn(AccessRef) -> Role) -> Question {
        let stmts: Vec<&Stmt> = accesses.iter().map(|at| &scop.stmts[at.stmt]).collect();
        let member = |(&at, stmt)| Member { role: role(at), cells: scop.relation(at), time: time_among(stmt, &stmts) };
        let members = accesses.iter().zip(stmts.iter().copied()).map(member).collect();
        Question { parameters: scop.context.space(), members }
    }

    /// Sorted by sink, and then by source.
    pub fn answer(self) -> Vec<Link> {
        let known = ANSWERS.with_borrow(|answers| {
            let (_, links) = answers.iter().flatten().find(|(earlier, _)| earlier.is_plainly_equal(&self))?;
            Some(links.clone())
        });
        known.unwrap_or_else(|| {
            let links = self.ask_isl();
            ANSWERS.with_borrow_mut(|answers| answers.as_mut().map(|all| all.push((self, links.clone()))));
            links
        })
    }

    fn is_plainly_equal(&self, other: &Question) -> bool {
        let pairs = || self.members.iter().zip(&other.members);
        let have_one_time = |first: &Member, second: &Member| {
            first.time.len() == second.time.len()
                && first.time.iter().zip(&second.time).all(|(own, other)| own.is_plainly_equal(other))
        };
        self.members.len() == other.members.len()
            && pairs().all(|(own, other)| own.role == other.role)
            && pairs().all(|(own, other)| own.cells.is_plainly_equal(&other.cells) && have_one_time(own, other))
    }

    fn ask_isl(&self) -> Vec<Link> {
        let sinks = self.union(|_, own| own.role.is_sink.then(|| own.cells.clone()));
        let must = self.union(|_, own| (own.role.is_source && own.role.hides).then(|| own.cells.clone()));
        let may = self.union(|_, own| (own.role.is_source && !own.role.hides).then(|| own.cells.clone()));
        let kills = self.union(|_, own| (!own.role.is_source && own.role.hides).then(|| own.cells.clone()));
        let time = self.union(|index, own| Some(self.schedule(index, own)));
        let link = |pairs: Map| {
            let index = |side| pairs.space().name(side)[1..].parse().expect("`union` has named it");
            Link {
                from: index(Dim::In),
                to: index(Dim::Out),
                pairs: pairs.unnamed(Dim::In).unnamed(Dim::Out).coalesce(),
            }
        };
        let mut links: Vec<Link> =
            last_sources(&sinks, &must, &may, &kills, &time).maps().into_iter().map(link).collect();
        links.retain(|link| !link.pairs.is_empty());
        links.sort_by_key(|link| (link.to, link.from));
        links
    }

    /// Each map's domain is named after the index of its member.
    fn union(&self, map_of: impl Fn(usize, &Member) -> Option<Map>) -> UnionMap {
        let named = |(index, member)| Some(map_of(index, member)?.named(Dim::In, &format!("m{index}")));
        let maps = self.members.iter().enumerate().filter_map(named);
        maps.fold(UnionMap::empty(&self.parameters), |all, map| all.add_map(&map))
    }

    fn schedule(&self, index: usize, member: &Member) -> Map {
        let instances = member.cells.space().domain();
        let rows = [&member.time[..], &[Aff::zero(&instances).plus(index as i64)]].concat();
        MultiAff::from_functions(&instances, &self.parameters.add_unnamed_tuple(rows.len()), &rows).to_map()
    }
}

/// `[position, counter, ..., position]`, where each position is counted among those of `all`, and left
/// out if they have only one.
fn time_among(stmt: &Stmt, all: &[&Stmt]) -> Vec<Aff> {
    let zero = Aff::zero(&stmt.domain.space());
    let depth = all.iter().map(|other| other.depth()).max().unwrap_or(0);
    let mut time = Vec::new();
    for level in 0..=depth {
        let position = |of: &Stmt| of.positions.get(level).copied().unwrap_or(0);
        let mut positions: Vec<usize> = all.iter().map(|other| position(other)).collect();
        positions.sort_unstable();
        positions.dedup();
        if positions.len() > 1 {
            time.push(zero.plus(positions.partition_point(|&other| other < position(stmt)) as i64));
        }
        if level < depth {
            time.push(stmt.counters.get(level).unwrap_or(&zero).clone());
        }
    }
    time
}
