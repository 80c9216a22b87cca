//! Proves that two values of the original are one, by following reads back to what was written.
//!
//! Of two reads the later is followed, so that the two meet at their nearest common copy and no
//! more dataflow is worked out than that takes.

use super::Context;
use super::flow::Flows;
use super::pairs::SourceOrder;
use crate::isl::{Dim, Map, UnionMap};
use crate::model::{AccessRef, ArrayId, InvariantId, Op, Scop};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    /// One for each instance of the node.
    Node(AccessRef),
    /// What each cell held before the region.
    Initial(ArrayId),
    /// The same whatever the instance.
    Invariant(InvariantId),
}

impl Value {
    /// A write has the value that it writes.
    pub fn of(scop: &Scop, at: AccessRef) -> Value {
        match scop.node(at).op {
            Op::Write(_) => Value::of(scop, AccessRef { node: scop.node(at).inputs[0], ..at }),
            Op::Invariant(id) => Value::Invariant(id),
            _ => Value::Node(at),
        }
    }
}

pub struct Equality<'a> {
    original: &'a Scop,
    context: &'a Context,
    pub flows: Flows<'a>,
}

impl<'a> Equality<'a> {
    pub fn new(original: &'a Scop, context: &'a Context) -> Self {
        Equality { original, context, flows: Flows::new(original, context) }
    }

    /// Whether `one` at `x` is `other` at `y` for all `x -> y` in `pairs`.
    pub fn holds(&self, one: Value, other: Value, pairs: &Map) -> bool {
        self.prove(one, other, pairs, &[])
    }

    fn prove(&self, one: Value, other: Value, pairs: &Map, followed: &[AccessRef]) -> bool {
        let open = match one {
            _ if one != other => pairs.clone(),
            Value::Invariant(_) => return true,
            _ => pairs.subtract(&Map::identity(&pairs.space())),
        };
        if self.context.excludes(&open.wrap()) {
            return true;
        }
        match (self.as_copy(one), self.as_copy(other)) {
            (None, None) => false,
            (Some(read), None) => self.follow(read, other, &open, followed),
            (None, Some(read)) => self.follow(read, one, &open.reverse(), followed),
            (Some(first), Some(second)) => {
                let follow_later = |early: AccessRef, late: AccessRef, pairs: &Map| {
                    let order = SourceOrder::new(&self.original.stmts[early.stmt], &self.original.stmts[late.stmt]);
                    let mut forward = order.forward(&pairs.wrap(), early, late).into_iter();
                    forward.all(|(_, pairs)| {
                        pairs.is_empty() || self.follow(late, Value::Node(early), &pairs.to_pairs().reverse(), followed)
                    })
                };
                follow_later(first, second, &open) && follow_later(second, first, &open.reverse())
            }
        }
    }

    fn as_copy(&self, value: Value) -> Option<AccessRef> {
        if let Value::Node(at) = value { self.flows.can_trace(at).then_some(at) } else { None }
    }

    fn follow(&self, read: AccessRef, other: Value, pairs: &Map, followed: &[AccessRef]) -> bool {
        let is_cycle = followed.iter().filter(|&&earlier| earlier == read).count() >= 2;
        let steps = if is_cycle { self.roots(read) } else { self.step(read) };
        let followed = [followed, &[read]].concat();
        steps.iter().all(|(value, step)| self.prove(*value, other, &pairs.apply_domain(step), &followed))
    }

    /// The values that a read sees, each with `{ instance of the read -> instance of the value }`.
    fn step(&self, read: AccessRef) -> Vec<(Value, Map)> {
        let initial = Value::Initial(self.original.access(read).array);
        let value = |write: Option<AccessRef>| write.map_or(initial, |write| Value::of(self.original, write));
        self.flows.sources(read).iter().map(|source| (value(source.write), source.instances.clone())).collect()
    }

    /// Like [`Self::step`], through any number of copies: a loop may hand a value on unchanged.
    /// isl's closure may hold too many pairs, which only makes the proof harder.
    fn roots(&self, read: AccessRef) -> Vec<(Value, Map)> {
        let (mut reads, mut exits) = (vec![read], Vec::new());
        let mut copies = UnionMap::empty(&self.original.context.space());
        while let Some(&next) = reads.get(exits.len()) {
            let (inner, last): (Vec<_>, Vec<_>) =
                self.step(next).into_iter().partition(|(value, _)| self.as_copy(*value).is_some());
            for (earlier, step) in inner.iter().filter_map(|(value, step)| Some((self.as_copy(*value)?, step))) {
                let index = reads.iter().position(|&known| known == earlier).unwrap_or(reads.len());
                reads.extend((index == reads.len()).then_some(earlier));
                copies =
                    copies.add_map(&step.named(Dim::In, &exits.len().to_string()).named(Dim::Out, &index.to_string()));
            }
            exits.push(last);
        }
        let mut roots = exits[0].clone();
        for chain in copies.transitive_closure().maps().iter().filter(|chain| chain.space().name(Dim::In) == "0") {
            let index: usize = chain.space().name(Dim::Out).parse().expect("reads are named by their index");
            let chain = chain.unnamed(Dim::In).unnamed(Dim::Out);
            roots.extend(exits[index].iter().map(|(value, step)| (*value, chain.then(step))));
        }
        roots
    }
}
