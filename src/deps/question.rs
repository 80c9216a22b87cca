//! A question for isl's dataflow analysis, without the names and numbers of the model.
//!
//! That analysis is the dearest part of simplifying. In this form, the copies of an unrolled sum ask
//! the same question, and so does a later step for a variable that has not changed.

use crate::isl::{Map, OrderedAccess, last_sources};
use crate::model::{AccessRef, Scop};
use std::cell::RefCell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Role {
    pub is_sink: bool,
    pub is_source: bool,
    /// No earlier source of its cell is seen after it.
    pub hides: bool,
}

struct Member {
    role: Role,
    access: OrderedAccess,
}

pub struct Question {
    members: Vec<Member>,
}

/// The iterations of one member that reach those of another.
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
        let member = |(index, &at): (usize, &AccessRef)| {
            let (stmt, role, cells) = (&scop.stmts[at.stmt], role(at), scop.relation(at));
            let cells = stmt.iterations().map_or(cells.clone(), |iterations| cells.apply_domain(&iterations));
            let shared_loops = accesses.iter().map(|other| stmt.common_depth(&scop.stmts[other.stmt])).collect();
            Member { role, access: OrderedAccess { cells, hides: role.hides, index, shared_loops } }
        };
        Question { members: accesses.iter().enumerate().map(member).collect() }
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
        self.members.len() == other.members.len()
            && pairs()
                .all(|(own, other)| own.role == other.role && own.access.shared_loops == other.access.shared_loops)
            && pairs().all(|(own, other)| own.access.cells.is_plainly_equal(&other.access.cells))
    }

    fn ask_isl(&self) -> Vec<Link> {
        let earlier = self.members.iter().filter(|own| own.role.is_source || own.role.hides);
        let earlier: Vec<&OrderedAccess> = earlier.map(|own| &own.access).collect();
        let mut links = Vec::new();
        for sink in self.members.iter().filter(|own| own.role.is_sink) {
            let found = last_sources(&sink.access, &earlier);
            for from in (0..self.members.len()).filter(|&index| self.members[index].role.is_source) {
                let own = found.iter().filter(|&&(index, _)| index == from).map(|(_, pairs)| pairs.clone());
                let pairs = own.reduce(|all, more| all.union(&more)).map(|pairs| pairs.coalesce());
                let pairs = pairs.filter(|pairs| !pairs.is_empty());
                links.extend(pairs.map(|pairs| Link { from, to: sink.access.index, pairs }));
            }
        }
        links
    }
}
