//! Run in the order of its source, the result computes what the original does.
//!
//! The proof is an induction over that order, with the claims as its hypothesis: each node has the
//! value that it claims if those before it have. A computation must repeat the claimed one on equal
//! inputs, and a read must see a write of an equal value. No claim is trusted. A read that claims a
//! write, as those of a copy-out do, adds nothing to the hypothesis: its value is what it sees.
//!
//! An array whose writes are all as they were holds the same values at the same times, so reads of
//! it that stayed in place need no dataflow. Only such reads are allowed where dataflow is not exact.

use super::equality::{Equality, Value};
use super::flow::{Flows, Source, guard, writes_to};
use super::{Context, Verdict, pairs, require};
use crate::isl::{Dim, Map, MultiAff, PwAff, Set};
use crate::model::{AccessRef, ArrayId, Node, NodeId, Op, Operation, Scop, Stmt, StmtId};

struct Proof<'a> {
    original: &'a Scop,
    result: &'a Scop,
    context: &'a Context,
    equality: Equality<'a>,
    flows: Flows<'a>,
    /// For each statement of the result, `{ instance -> iteration }` everywhere and on its domain.
    counters: Vec<(MultiAff, Map)>,
}

pub fn check(original: &Scop, result: &Scop, context: &Context) -> Verdict {
    check_declarations(original, result)?;
    let counters =
        |stmt: &Stmt| (pairs::tuple(&stmt.domain, &stmt.counters), pairs::graph(&stmt.domain, &stmt.counters));
    let (equality, flows) = (Equality::new(original, context), Flows::new(result, context));
    let proof =
        Proof { original, result, context, equality, flows, counters: result.stmts.iter().map(counters).collect() };
    result.stmt_ids().try_for_each(|stmt| proof.check_claims_exist(stmt))?;
    let kept: Vec<bool> = result.array_ids().map(|array| proof.keeps_writes(array)).collect();
    for stmt in result.stmt_ids() {
        proof.check_control_flow(stmt)?;
        result.stmts[stmt].nodes().try_for_each(|(node, _)| proof.check_node(AccessRef { stmt, node }, &kept))?;
    }
    let mut changed = original.array_ids().filter(|&array| !kept[array.0] && original.arrays[array].lives_on());
    changed.try_for_each(|array| proof.check_last_values(array))
}

fn check_declarations(original: &Scop, result: &Scop) -> Verdict {
    require(result.invariants.starts_with(&original.invariants), || "an invariant value has changed".to_owned())?;
    for (index, array) in original.arrays.iter().enumerate() {
        let kept = result.arrays.get(index).map(|kept| (&kept.kind, kept.element, &kept.strides));
        let is_kept = kept == Some((&array.kind, array.element, &array.strides));
        require(is_kept, || format!("the declaration of {} has changed", array.name))?;
    }
    result.arrays[original.arrays.len()..].iter().try_for_each(|array| {
        let is_own = array.is_ordered() && !array.lives_on();
        require(is_own, || format!("the new array {} is no temporary", array.name))
    })
}

fn is_same_via(one: &Option<Map>, other: &Option<Map>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.is_plainly_equal(other),
        _ => one.is_none() && other.is_none(),
    }
}

/// Whether `moved` may stand for `source`: it may only have lost the right to the source's flags.
fn is_same_operation(moved: Operation, source: Operation) -> bool {
    let facts = |operation: Operation| (operation.opcode, operation.flags, operation.speculatable);
    facts(moved) == facts(source)
        && moved.moved >= source.moved
        && (moved.reducer.is_none() || moved.reducer == source.reducer)
}

impl Proof<'_> {
    fn claimed(&self, at: AccessRef) -> AccessRef {
        self.result.node(at).claim.node
    }

    /// `{ instance -> instance of the claimed node }`
    fn claimed_instances(&self, at: AccessRef) -> Map {
        let iterations = &self.counters[at.stmt.0].1;
        self.result.node(at).claim.via.as_ref().map_or_else(|| iterations.clone(), |via| iterations.then(via))
    }

    fn is_unclaimed_read(&self, at: AccessRef) -> bool {
        self.result.node(at).is_read() && self.original.node(self.claimed(at)).is_write()
    }

    /// Whether, for all `x -> y` in `pairs`, `expected` at `x` is what the node has at `y` by the hypothesis.
    fn has_value(&self, at: AccessRef, expected: Value, pairs: &Map, followed: &[AccessRef]) -> bool {
        match Value::of(self.result, at) {
            Value::Node(read) if self.is_unclaimed_read(read) => {
                !followed.contains(&read) && self.sees_value(read, expected, pairs, &[followed, &[read]].concat())
            }
            Value::Node(at) => {
                let claimed = Value::of(self.original, self.claimed(at));
                self.equality.holds(expected, claimed, &pairs.then(&self.claimed_instances(at)))
            }
            invariant => self.equality.holds(expected, invariant, pairs),
        }
    }

    /// The same for a read, by what it sees.
    fn sees_value(&self, read: AccessRef, expected: Value, pairs: &Map, followed: &[AccessRef]) -> bool {
        let array = self.result.access(read).array;
        let gives = |source: &Source| self.gives_value(source, array, expected, pairs, followed);
        self.flows.can_trace_loosely(read) && self.flows.sources(read).iter().all(gives)
    }

    /// The same for the sinks of a source in the result's dataflow.
    fn gives_value(
        &self,
        source: &Source,
        array: ArrayId,
        expected: Value,
        pairs: &Map,
        followed: &[AccessRef],
    ) -> bool {
        let pairs = pairs.then(&source.instances);
        match source.write {
            // An array whose writes are all as they were holds the same after each, made or not.
            Some(write) if !self.result.access(write).certain => {
                let left = Value::Left(self.claimed(write));
                self.keeps_writes(array)
                    && self.equality.holds(expected, left, &pairs.then(&self.claimed_instances(write)))
            }
            Some(write) => self.has_value(write, expected, &pairs, followed),
            None => self.equality.holds(expected, Value::Initial(array), &pairs),
        }
    }

    /// Each instance claims one that the original runs, so nothing new can trap.
    fn check_claims_exist(&self, id: StmtId) -> Verdict {
        let stmt = &self.result.stmts[id];
        let mut checked: Vec<&Node> = Vec::new();
        for (node, own) in stmt.nodes().filter(|(_, own)| !matches!(own.op, Op::Write(_) | Op::Invariant(_))) {
            let at = AccessRef { stmt: id, node };
            let is_like = |other: &&Node| {
                other.claim.node.stmt == own.claim.node.stmt && is_same_via(&other.claim.via, &own.claim.via)
            };
            let exists = || {
                let (instances, target) =
                    (self.claimed_instances(at), &self.original.stmts[own.claim.node.stmt].domain);
                instances.dim(Dim::Out) == target.rank()
                    && (own.claim.via.is_none() || self.context.is_subset(&stmt.domain, &instances.domain()))
                    && self.context.is_subset(&instances.range(), target)
            };
            if self.is_unclaimed_read(at) || checked.iter().any(is_like) {
                continue;
            }
            require(exists(), || format!("{} runs in an iteration that the source does not have", stmt.name))?;
            checked.push(own);
        }
        Ok(())
    }

    /// A statement with control flow has all the labels and branches of the one that it claims.
    fn check_control_flow(&self, id: StmtId) -> Verdict {
        let skeleton = |scop: &Scop, stmt: StmtId| -> Vec<AccessRef> {
            let nodes = scop.stmts[stmt].nodes().filter(|(_, node)| matches!(node.op, Op::Label | Op::Branch(_)));
            nodes.map(|(node, _)| AccessRef { stmt, node }).collect()
        };
        let own = skeleton(self.result, id);
        let claims: Vec<AccessRef> = own.iter().map(|&at| self.claimed(at)).collect();
        let is_kept = claims.first().is_none_or(|first| claims == skeleton(self.original, first.stmt))
            && own.iter().all(|&at| self.result.node(at).claim.via.is_none());
        require(is_kept, || format!("the control flow inside {} has changed", self.result.stmts[id].name))
    }

    /// Whether a node runs under the same conditions on data as the one that it claims.
    fn keeps_guard(&self, at: AccessRef) -> bool {
        let claimed = self.claimed(at);
        let own = guard(&self.result.stmts[at.stmt], at.node).map(|node| self.claimed(AccessRef { node, ..at }));
        let theirs = guard(&self.original.stmts[claimed.stmt], claimed.node).map(|node| AccessRef { node, ..claimed });
        match &self.result.node(at).op {
            _ if self.result.node(at).claim.via.is_none() => own == theirs,
            // What is safe anywhere may be copied out of its block, to another statement.
            Op::Compute(operation) if operation.speculatable => own.is_none(),
            Op::Read(access)
                if access.certain && self.original.node(claimed).access().is_some_and(|read| read.certain) =>
            {
                own.is_none()
            }
            Op::Formula(_) => own.is_none(),
            _ => own.is_none() && theirs.is_none(),
        }
    }

    /// Whether a write stands where control must pass.
    fn always_runs(&self, at: AccessRef) -> bool {
        guard(&self.result.stmts[at.stmt], at.node).is_none()
            || self.keeps_guard(at)
                && self.original.node(self.claimed(at)).access().is_some_and(|access| access.certain)
    }

    fn check_node(&self, at: AccessRef, kept: &[bool]) -> Verdict {
        let (node, name) = (self.result.node(at), &self.result.stmts[at.stmt].name);
        let is_early = matches!(node.op, Op::Phi(_)) || node.inputs.iter().all(|&input| input < at.node);
        require(is_early, || format!("{name} uses a value before it is computed"))?;
        match &node.op {
            Op::Invariant(_) => Ok(()),
            Op::Read(_) if self.is_unclaimed_read(at) => Ok(()),
            Op::Write(access) => {
                let fault = || format!("{name} writes a different value to {}", self.result.arrays[access.array].name);
                let is_sound = match kept[access.array.0] {
                    true => self.has_claimed_inputs(at),
                    false => !access.certain || self.always_runs(at),
                };
                require(is_sound, fault)
            }
            Op::Read(access) => {
                let is_alike = node.ty == self.original.node(self.claimed(at)).ty && self.keeps_guard(at);
                let stayed = || kept[access.array.0] && self.reads_in_place(at) && self.has_claimed_inputs(at);
                let fault = || format!("{name} reads a different value from {}", self.result.arrays[access.array].name);
                require(is_alike && (stayed() || self.sees_claimed_value(at)), fault)
            }
            _ => {
                let is_repeated = self.repeats_claimed(at) && self.keeps_guard(at) && self.has_claimed_inputs(at);
                require(is_repeated, || format!("{name} computes a different value"))
            }
        }
    }

    fn repeats_claimed(&self, at: AccessRef) -> bool {
        let (claimed, node) = (self.claimed(at), self.result.node(at));
        let source = self.original.node(claimed);
        let is_same_label = |(&own, &theirs): (&NodeId, &NodeId)| {
            self.claimed(AccessRef { node: own, ..at }) == AccessRef { node: theirs, ..claimed }
        };
        let is_same_op = match (&node.op, &source.op) {
            (Op::Compute(own), Op::Compute(theirs)) => is_same_operation(*own, *theirs),
            (Op::Formula(own), Op::Formula(theirs)) => {
                let domain = &self.result.stmts[at.stmt].domain;
                own.len() == theirs.len()
                    && own.iter().zip(theirs).all(|(a, b)| a.0 == b.0 && self.is_same_function(at, domain, &a.1, &b.1))
            }
            (Op::Phi(own), Op::Phi(theirs)) | (Op::Branch(own), Op::Branch(theirs)) => {
                own.len() == theirs.len() && own.iter().zip(theirs).all(is_same_label) && node.claim.via.is_none()
            }
            (Op::Fill, Op::Fill) | (Op::Label, Op::Label) => true,
            _ => false,
        };
        is_same_op && (node.ty, node.source) == (source.ty, source.source)
    }

    /// Whether `own`, on these instances of a node, is `theirs` on the instances that they claim.
    fn is_same_function(&self, at: AccessRef, instances: &Set, own: &PwAff, theirs: &PwAff) -> bool {
        if self.result.node(at).claim.via.is_none()
            && theirs.pullback(&self.counters[at.stmt.0].0).is_plainly_equal(own)
        {
            return true;
        }
        let expected = self.claimed_instances(at).intersect_domain(instances).then(&theirs.to_map());
        self.context.is_subset(&expected.wrap(), &own.to_map().wrap())
    }

    fn has_claimed_inputs(&self, at: AccessRef) -> bool {
        let (claimed, node) = (self.claimed(at), self.result.node(at));
        let is_same = |(&own, &theirs): (&NodeId, &NodeId)| {
            let (own, theirs) = (AccessRef { node: own, ..at }, AccessRef { node: theirs, ..claimed });
            let (input, expected) = (self.result.node(own), Value::of(self.original, theirs));
            let is_plain = match Value::of(self.result, own) {
                Value::Node(own) => {
                    self.claimed(own) == theirs && is_same_via(&self.result.node(own).claim.via, &node.claim.via)
                }
                invariant => invariant == expected,
            };
            let is_equal = || self.has_value(own, expected, &self.claimed_instances(at).reverse(), &[]);
            input.ty == self.original.node(theirs).ty && (is_plain || is_equal())
        };
        let inputs = &self.original.node(claimed).inputs;
        node.inputs.len() == inputs.len() && node.inputs.iter().zip(inputs).all(is_same)
    }

    fn instances_of(scop: &Scop, at: AccessRef) -> Set {
        let domain = &scop.stmts[at.stmt].domain;
        scop.access(at).only.as_ref().map_or_else(|| domain.clone(), |only| domain.intersect(only))
    }

    /// Whether an access is of the kind of the one that it claims, and touches its cells.
    fn has_claimed_cells(&self, at: AccessRef) -> bool {
        let (own, source) = (self.result.access(at), self.original.node(self.claimed(at)));
        let Some(theirs) = source.access().filter(|_| source.is_write() == self.result.node(at).is_write()) else {
            return false;
        };
        (own.array, own.cells, own.certain) == (theirs.array, theirs.cells, theirs.certain)
            && match (&own.subscripts, &theirs.subscripts) {
                (Some(own), Some(theirs)) => {
                    let instances = Self::instances_of(self.result, at);
                    own.iter().zip(theirs).all(|(own, theirs)| self.is_same_function(at, &instances, own, theirs))
                }
                (own, theirs) => own.is_none() && theirs.is_none(),
            }
    }

    /// Whether an access runs before and after the same instances of these writes as the one that it claims.
    fn keeps_time(&self, at: AccessRef, writes: &[AccessRef]) -> bool {
        // The loops that two nodes share, and their order within one iteration of those.
        let order = |scop: &Scop, from: AccessRef, to: AccessRef| {
            let (first, second) = (&scop.stmts[from.stmt], &scop.stmts[to.stmt]);
            let mut positions = first.positions.iter().zip(&second.positions).map(|(own, other)| own.cmp(other));
            (first.common_depth(second), positions.find(|order| order.is_ne()).unwrap_or(from.cmp(&to)))
        };
        let keeps_order = |&write: &AccessRef| {
            order(self.result, at, write) == order(self.original, self.claimed(at), self.claimed(write))
        };
        self.result.node(at).claim.via.is_none() && writes.iter().all(keeps_order)
    }

    /// Whether the writes to an array are the original's: the same instances, cells and order.
    fn keeps_writes(&self, array: ArrayId) -> bool {
        let writes = writes_to(self.result, array);
        let mut claims: Vec<AccessRef> = writes.iter().map(|&at| self.claimed(at)).collect();
        claims.sort();
        let keeps_instances = |at: AccessRef| {
            let iterations = Self::instances_of(self.result, at).apply(&self.counters[at.stmt.0].1);
            self.context.is_equal(&iterations, &Self::instances_of(self.original, self.claimed(at)))
        };
        let is_dropped =
            |at: &AccessRef| !claims.contains(at) && self.context.excludes(&self.original.stmts[at.stmt].domain);
        claims == writes_to(self.original, array).into_iter().filter(|at| !is_dropped(at)).collect::<Vec<_>>()
            && writes.iter().all(|&at| self.keeps_time(at, &writes) && self.keeps_guard(at))
            && writes.iter().all(|&at| self.has_claimed_cells(at) && keeps_instances(at))
    }

    fn reads_in_place(&self, at: AccessRef) -> bool {
        let writes = writes_to(self.result, self.result.access(at).array);
        (writes.is_empty() || self.keeps_time(at, &writes)) && self.has_claimed_cells(at)
    }

    fn sees_claimed_value(&self, at: AccessRef) -> bool {
        self.sees_value(at, Value::of(self.original, self.claimed(at)), &self.claimed_instances(at).reverse(), &[])
    }

    fn check_last_values(&self, array: ArrayId) -> Verdict {
        let (name, before) = (&self.original.arrays[array].name, &self.equality.flows);
        let can_trace = before.can_trace_array(array) && self.flows.can_trace_array(array);
        require(can_trace, || format!("the writes to {name} have changed, though their cells are not known exactly"))?;
        // Even the old value must not go to another cell: it may be read-only, or another thread's.
        let cells = before.written_cells(array);
        let stays_inside = self.context.is_subset(&self.flows.written_cells(array), &cells);
        require(stays_inside, || format!("the new code writes cells of {name} that the source does not"))?;
        let found = self.flows.last_values(array, &cells);
        let is_left = |source: &Source| {
            let expected = source.write.map_or(Value::Initial(array), |write| Value::of(self.original, write));
            found.iter().all(|own| self.gives_value(own, array, expected, &source.instances.reverse(), &[]))
        };
        require(before.last_values(array, &cells).iter().all(is_left), || format!("{name} ends with different values"))
    }
}
