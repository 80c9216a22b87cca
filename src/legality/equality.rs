//! Proves that two values of the original are one, by following reads back to what was written.
//!
//! Of two reads the later is followed, so that the two meet at their nearest common copy and no
//! more dataflow is worked out than that takes.

use super::Context;
use super::flow::{Flows, Source};
use super::pairs::SourceOrder;
use crate::decline::limit;
use crate::isl::Map;
use crate::limits;
use crate::model::{AccessRef, ArrayId, InvariantId, Op, Scop};
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    /// One for each instance of the node.
    Node(AccessRef),
    /// What its cell holds after each instance of a write that may not happen.
    Left(AccessRef),
    /// What each cell held before the region.
    Initial(ArrayId),
    /// The same whatever the instance.
    Invariant(InvariantId),
}

impl Value {
    /// What a read sees for which this is the last write that may have hit its cell.
    fn after(scop: &Scop, write: AccessRef) -> Value {
        if scop.access(write).certain { Value::of(scop, write) } else { Value::Left(write) }
    }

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
    /// What [`Self::roots`] has found for each read.
    roots: RefCell<HashMap<AccessRef, Vec<(Value, Map)>>>,
}

impl<'a> Equality<'a> {
    pub fn new(original: &'a Scop, context: &'a Context) -> Self {
        Equality { original, context, flows: Flows::new(original, context), roots: RefCell::default() }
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
        if let Value::Node(at) = value { self.flows.can_trace_loosely(at).then_some(at) } else { None }
    }

    fn follow(&self, read: AccessRef, other: Value, pairs: &Map, followed: &[AccessRef]) -> bool {
        let visits = followed.iter().filter(|&&earlier| earlier == read).count();
        // Array cells that a loop copies onto themselves would lead on without end.
        limit(visits < limits::COPY_ROUNDS, "copies of one value");
        let known = self.roots.borrow().get(&read).cloned();
        let steps = known.or_else(|| (visits > 0).then(|| self.roots(read))?);
        let steps =
            steps.unwrap_or_else(|| self.values_of(&self.flows.sources(read), self.original.access(read).array));
        let followed = [followed, &[read]].concat();
        steps.iter().all(|(value, step)| self.prove(*value, other, &pairs.apply_domain(step), &followed))
    }

    /// Each value with `{ instance of the read -> instance of the value }`.
    fn values_of(&self, sources: &[Source], preset: ArrayId) -> Vec<(Value, Map)> {
        let value =
            |write: Option<AccessRef>| write.map_or(Value::Initial(preset), |at| Value::after(self.original, at));
        sources.iter().map(|source| (value(source.write), source.instances.clone())).collect()
    }

    /// The values that a read sees through any number of copies of scalars: a loop may hand a value
    /// on unchanged. The guess is the last write that is no copy. It holds by induction over time
    /// if it holds for each read given that it does for the read that was copied.
    fn roots(&self, read: AccessRef) -> Option<Vec<(Value, Map)>> {
        let original = self.original;
        let is_scalar =
            |at: &AccessRef| original.arrays[original.access(*at).array].rank() == 0 && self.flows.can_trace(*at);
        let copied = |write: AccessRef| self.as_copy(Value::of(original, write)).filter(is_scalar);
        let (mut reads, mut next) = (vec![Some(read).filter(is_scalar)?], 0);
        let (mut writes, mut presets) = (BTreeSet::new(), BTreeSet::new());
        while let Some(&own) = reads.get(next) {
            for source in self.flows.sources(own).iter() {
                match (source.write, source.write.and_then(copied)) {
                    (_, Some(earlier)) => reads.extend((!reads.contains(&earlier)).then_some(earlier)),
                    (Some(write), None) => _ = writes.insert(write),
                    (None, None) if self.context.excludes(&source.instances.wrap()) => {}
                    (None, None) => _ = presets.insert(original.access(own).array),
                }
            }
            next += 1;
        }
        let writes: Vec<AccessRef> = writes.into_iter().collect();
        let guesses: HashMap<AccessRef, Vec<Source>> =
            reads.iter().map(|&own| (own, self.flows.trace(own, &writes))).collect();
        let is_guessed = |own: AccessRef, write: Option<AccessRef>, instances: &Map| {
            let key = |write: Option<AccessRef>| write.map(|write| (write.stmt, Value::of(original, write)));
            let alike = guesses[&own].iter().filter(|guess| key(guess.write) == key(write));
            self.context.excludes(&alike.fold(instances.clone(), |rest, guess| rest.subtract(&guess.instances)).wrap())
        };
        let holds = |own: AccessRef, Source { write, instances }: &Source| match write.and_then(copied) {
            Some(earlier) => {
                guesses[&earlier].iter().all(|root| is_guessed(own, root.write, &instances.then(&root.instances)))
            }
            None => is_guessed(own, *write, instances),
        };
        let is_proved = reads.iter().all(|&own| self.flows.sources(own).iter().all(|source| holds(own, source)));
        let preset = presets.first().copied().unwrap_or(original.access(read).array);
        (is_proved && presets.len() <= 1).then_some(())?;
        self.roots.borrow_mut().extend(reads.iter().map(|own| (*own, self.values_of(&guesses[own], preset))));
        self.roots.borrow().get(&read).cloned()
    }
}
