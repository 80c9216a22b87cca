//! Splits statements into one for each independent write.

use super::{ArrayKind, NodeId, Op, Scop, Stmt};
use crate::options::Granularity;

impl Scop {
    pub fn split_statements(&mut self, granularity: Granularity) {
        if granularity != Granularity::Block {
            self.split_into(|stmt| independent_groups(stmt, |early, late| are_tied(stmt, granularity, early, late)));
        }
    }

    /// Makes a statement of each group of nodes.
    pub fn split_into(&mut self, groups_of: impl Fn(&Stmt) -> Vec<Vec<NodeId>>) {
        let mut stmts = Vec::new();
        for stmt in &self.stmts {
            let groups = if stmt.has_control_flow() { Vec::new() } else { groups_of(stmt) };
            if groups.len() < 2 {
                stmts.push(stmt.clone());
                continue;
            }
            for (index, mut nodes) in groups.into_iter().enumerate() {
                // The read of a value from before the region stands just before that value.
                let shown = stmt.accesses().filter(|(_, access)| self.arrays[access.array].kind == ArrayKind::ReadOnly);
                nodes
                    .extend(shown.map(|(id, _)| id).filter(|id| nodes.contains(&NodeId(id.0 + 1))).collect::<Vec<_>>());
                nodes.sort();
                let mut part = stmt.clone();
                part.keep(&nodes);
                let is_taken = |name: &String| self.stmts.iter().chain(&stmts).any(|other| other.name == *name);
                let suffixes = ('b'..='z').map(String::from).chain((0..).map(|number: usize| number.to_string()));
                let name = suffixes.map(|suffix| format!("{}_{suffix}", stmt.name)).find(|name| !is_taken(name));
                part.name = name.filter(|_| index > 0).unwrap_or(part.name);
                stmts.push(part);
            }
        }
        self.stmts = stmts;
    }
}

/// Whether a node of one slice keeps it together with a later slice. Reads are repeated; work is not.
fn are_tied(stmt: &Stmt, granularity: Granularity, early: NodeId, late: NodeId) -> bool {
    if early != late {
        return late < early && stmt.may_conflict(early, late);
    }
    match stmt.body[early].op {
        Op::Compute(operation) if !operation.is_repeatable() => true,
        Op::Compute(operation) if granularity == Granularity::Store => !operation.speculatable,
        Op::Compute(operation) => !operation.moved,
        _ => false,
    }
}

/// Slices of the body that can run one after another, given which node of an earlier slice is tied to
/// which of a later one.
pub fn independent_groups(stmt: &Stmt, is_tie: impl Fn(NodeId, NodeId) -> bool) -> Vec<Vec<NodeId>> {
    let are_tied = |early: &[NodeId], late: &[NodeId]| early.iter().any(|&a| late.iter().any(|&b| is_tie(a, b)));
    let mut groups: Vec<Vec<NodeId>> = stmt.writes().into_iter().map(|write| stmt.slice([write])).collect();
    // The groups before this one are known to have no ties among them.
    let mut unsettled = 0;
    loop {
        let mut pairs = (unsettled..groups.len()).flat_map(|late| (0..late).map(move |early| (early, late)));
        let Some((early, late)) = pairs.find(|&(early, late)| are_tied(&groups[early], &groups[late])) else {
            return groups;
        };
        groups[late] = stmt.slice([&groups[early][..], &groups[late]].concat());
        groups.remove(early);
        unsettled = late - 1;
    }
}

impl Stmt {
    /// Whether two nodes touch one array, and one of them writes.
    pub fn may_conflict(&self, first: NodeId, second: NodeId) -> bool {
        let (first, second) = (&self.body[first], &self.body[second]);
        first.access().zip(second.access()).is_some_and(|(own, other)| own.array == other.array)
            && (first.is_write() || second.is_write())
    }
}
