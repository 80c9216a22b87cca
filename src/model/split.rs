//! Splits statements into one for each independent write.

use super::{ArrayKind, NodeId, Op, Scop, Stmt};
use crate::options::Granularity;

impl Scop {
    pub fn split_statements(&mut self, granularity: Granularity) {
        if granularity == Granularity::Block {
            return;
        }
        let mut stmts = Vec::new();
        for stmt in &self.stmts {
            let groups = if stmt.has_control_flow() { Vec::new() } else { self.independent_groups(stmt, granularity) };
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

    /// Slices of the body that can run one after another. Reads are repeated; work is not.
    fn independent_groups(&self, stmt: &Stmt, granularity: Granularity) -> Vec<Vec<NodeId>> {
        let is_work = |id: NodeId| match stmt.body[id].op {
            Op::Compute(operation) if !operation.is_repeatable() => true,
            Op::Compute(operation) if granularity == Granularity::Store => !operation.speculatable,
            Op::Compute(operation) => !operation.moved,
            _ => false,
        };
        let conflict = |a: NodeId, b: NodeId| {
            let (first, second) = (&stmt.body[a], &stmt.body[b]);
            first.access().zip(second.access()).is_some_and(|(x, y)| x.array == y.array)
                && (first.is_write() || second.is_write())
        };
        let are_tied = |early: &[NodeId], late: &[NodeId]| {
            early.iter().any(|&a| late.iter().any(|&b| if a == b { is_work(a) } else { b < a && conflict(a, b) }))
        };
        let mut groups: Vec<Vec<NodeId>> = stmt.writes().into_iter().map(|write| stmt.slice([write])).collect();
        loop {
            let mut pairs = (0..groups.len()).flat_map(|late| (0..late).map(move |early| (early, late)));
            let Some((early, late)) = pairs.find(|&(early, late)| are_tied(&groups[early], &groups[late])) else {
                return groups;
            };
            groups[late] = stmt.slice([&groups[early][..], &groups[late]].concat());
            groups.remove(early);
        }
    }
}
