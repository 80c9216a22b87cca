//! The body of a statement, for one instance or for one in each lane.

use super::memory::{Place, is_vector};
use super::{Emitter, Offsets};
use crate::ast::{Expr, Run};
use crate::detect::invariants::is_division;
use crate::llvm::{Block, Opcode, Value};
use crate::model::{ArrayId, ArrayKind, Node, NodeId, Op};
use std::collections::HashMap;

/// By node.
pub type Values = Vec<Option<Value>>;

impl<'a> Emitter<'a> {
    pub(super) fn body(&self, run: &Run) -> &'a [Node] {
        &self.scop.stmts[run.stmt].body
    }

    fn locate(&self, node: &Node) {
        node.source.into_iter().for_each(|source| self.b.locate_at(self.links.values[source.0]));
    }

    pub(super) fn statement(&mut self, run: &Run, offsets: &Offsets) {
        let stmt = &self.scop.stmts[run.stmt];
        let stem = stmt.name.trim_start_matches("Stmt").trim_start_matches('_');
        let mut originals = self.links.border.blocks.iter().map(|block| block.name());
        let original = originals.find(|name| name.replace('.', "_") == stem);
        let block = self.block(&format!("polly.stmt.{}", original.as_deref().unwrap_or(stem)));
        self.b.jump(block);
        self.b.move_to(block);
        let mut values: Values = vec![None; stmt.body.len()];
        self.trace(run, offsets, &mut values);
        match (stmt.has_control_flow(), self.lanes) {
            (false, _) => stmt.nodes().for_each(|(id, _)| self.execute(run, id, offsets, &mut values, None)),
            (true, None) => self.branching(run, offsets, &mut values),
            (true, Some(_)) => self.predicated(run, offsets, &mut values),
        }
    }

    /// The value of a node of a straight body, computing what `values` lacks.
    pub(super) fn evaluate(&mut self, run: &Run, id: NodeId, offsets: &Offsets, values: &mut Values) -> Value {
        if values[id.0].is_none() {
            self.body(run)[id.0].inputs.iter().for_each(|&input| _ = self.evaluate(run, input, offsets, values));
            self.execute(run, id, offsets, values, None);
        }
        values[id.0].expect("the node has a value")
    }

    fn execute(&mut self, run: &Run, id: NodeId, offsets: &Offsets, values: &mut Values, guard: Option<Value>) {
        let node = &self.body(run)[id.0];
        let is_for_show =
            |array: ArrayId| matches!(self.scop.arrays[array].kind, ArrayKind::ReadOnly | ArrayKind::Errno { .. });
        if values[id.0].is_some() || node.access().is_some_and(|access| is_for_show(access.array)) {
            return;
        }
        self.locate(node);
        let mut inputs: Vec<Value> =
            node.inputs.iter().map(|input| values[input.0].expect("inputs come first")).collect();
        let functions: Vec<Expr> = run.functions[id.0].iter().map(|function| function.shifted(offsets)).collect();
        values[id.0] = Some(match &node.op {
            Op::Read(access) => {
                let place = if access.subscripts.is_some() {
                    self.place(node, &functions, offsets)
                } else {
                    Place::Cells(inputs[0])
                };
                let value = self.read(node, place, guard);
                self.print_access("Load from ", place, value);
                value
            }
            Op::Write(access) => {
                let is_made = run
                    .conditions
                    .iter()
                    .find(|(partial, _)| *partial == id)
                    .map_or(self.b.truth(true), |(_, only)| self.test(&only.shifted(offsets)));
                return self.when(is_made, |this| {
                    let place = if access.subscripts.is_some() {
                        this.place(node, &functions, offsets)
                    } else {
                        Place::Cells(inputs[1])
                    };
                    this.print_access("Store to ", place, inputs[0]);
                    // Without AVX-512 a masked store is slow, even if no lane is on.
                    let may_skip = this.target.slow_masked_stores && !matches!(place, Place::Slot(..));
                    let is_needed = guard.filter(|_| may_skip).map_or(this.b.truth(true), |mask| this.any_lane(mask));
                    this.when(is_needed, |this| this.write(node, place, inputs[0], guard));
                });
            }
            &Op::Invariant(invariant) => self.invariant(invariant),
            Op::Formula(terms) => {
                let b = &self.b;
                let weighted = |of: &dyn Fn(&Expr) -> Value| {
                    terms.iter().zip(&functions).fold(b.int(0), |sum, ((factor, _), function)| {
                        b.add(sum, b.mul(of(function), self.polynomial(factor)))
                    })
                };
                let first = weighted(&|function| self.value(function));
                let first = inputs
                    .first()
                    .map_or_else(|| b.resize(first, self.ty(node.ty), true), |&base| b.offset(base, first));
                match self.lanes.filter(|lanes| functions.iter().any(|function| function.uses(lanes.depth))) {
                    None => first,
                    Some(lanes) => {
                        let step = weighted(&|function| {
                            b.int(function.slope(lanes.depth).unwrap_or(0).wrapping_mul(lanes.step))
                        });
                        b.binary(
                            Opcode::LLVMAdd,
                            self.spread(first),
                            self.ramp(b.resize(step, first.ty(), true), lanes.count),
                        )
                    }
                }
            }
            Op::Fill => self.fill(inputs[0], node),
            Op::Compute(operation) => {
                let mask = guard.or(self.lanes.and_then(|lanes| lanes.mask)).filter(|_| !operation.speculatable);
                let lanes = self.lanes.filter(|_| mask.is_some() || inputs.iter().any(|&input| is_vector(input)));
                let original = self.links.values[node.source.expect("an operation has a source").0];
                if lanes.is_some() {
                    for (_, input) in inputs.iter_mut().enumerate().filter(|(at, _)| !operation.keeps_scalar(*at)) {
                        *input = self.spread(*input);
                    }
                    if original.is(Opcode::LLVMCall) && original.intrinsic().is_none() {
                        values[id.0] = Some(self.square_roots(original, inputs[0], mask));
                        return;
                    }
                }
                if let Some(mask) = mask.filter(|_| is_division(original)) {
                    // It must not trap in the lanes that are off.
                    inputs[1] = self.b.select(mask, inputs[1], self.spread(self.ty(node.ty).constant(1)));
                }
                self.b.copy(
                    original,
                    &inputs,
                    lanes.map(|lanes| lanes.count),
                    operation.moved || guard.is_some() || self.lanes.is_some(),
                )
            }
            Op::Label | Op::Phi(_) | Op::Branch(_) => unreachable!("control flow is the caller's"),
        });
    }

    /// The library's `sqrt` in all lanes. It is called only to set errno.
    fn square_roots(&mut self, call: Value, operands: Value, mask: Option<Value>) -> Value {
        let negative = self.b.is_negative(operands);
        let negative = mask.map_or(negative, |mask| self.b.select(mask, negative, mask));
        self.when(self.any_lane(negative), |this| {
            this.b.copy(call, &[this.b.cast(Opcode::LLVMSIToFP, this.b.int(-1), call.ty())], None, true);
        });
        self.b.intrinsic("llvm.sqrt", operands.ty(), &[operands])
    }

    fn fill(&self, byte: Value, node: &Node) -> Value {
        let (b, ty) = (&self.b, self.ty(node.ty));
        let bits = b.function.int_type(8 * node.ty.bytes as u32);
        let ones = (0x0101_0101_0101_0101_u64 >> (64 - 8 * node.ty.bytes)) as i64;
        let pattern = b.mul(b.resize(byte, bits, false), bits.constant(ones));
        b.cast(if ty.is_pointer() { Opcode::LLVMIntToPtr } else { Opcode::LLVMBitCast }, pattern, ty)
    }

    /// A body with blocks of its own.
    fn branching(&mut self, run: &Run, offsets: &Offsets, values: &mut Values) {
        let stmt = &self.scop.stmts[run.stmt];
        let labels: Vec<NodeId> =
            stmt.nodes().filter(|(_, node)| matches!(node.op, Op::Label)).map(|(id, _)| id).collect();
        let name = |label: NodeId| {
            stmt.body[label]
                .source
                .and_then(|branch| self.links.values[branch.0].block())
                .map(Block::name)
                .unwrap_or_default()
        };
        let names: Vec<String> = labels.iter().map(|&label| format!("polly.stmt.{}", name(label))).collect();
        let starts: HashMap<NodeId, Block> =
            labels.iter().zip(&names).map(|(&label, name)| (label, self.block(name))).collect();
        let (mut ends, mut label, mut phis) = (HashMap::new(), labels[0], Vec::new());
        for (id, node) in stmt.nodes() {
            match &node.op {
                Op::Label => {
                    if id == labels[0] {
                        self.b.jump(starts[&id]);
                    }
                    self.b.move_to(starts[&id]);
                    label = id;
                }
                Op::Phi(from) => {
                    values[id.0] = Some(self.b.phi(self.ty(node.ty), "", &[]));
                    phis.push((id, from));
                }
                Op::Branch(to) => {
                    self.locate(node);
                    ends.insert(label, self.b.block());
                    let original = self.links.values[node.source.expect("a branch has a source").0];
                    let branch = match node.inputs.first().and_then(|input| values[input.0]) {
                        None => self.b.jump(starts[&to[0]]),
                        Some(condition) if original.is(Opcode::LLVMBr) => {
                            self.b.branch(condition, starts[&to[0]], starts[&to[1]])
                        }
                        Some(condition) => {
                            let cases: Vec<_> =
                                original.cases().into_iter().zip(to[1..].iter().map(|to| starts[to])).collect();
                            self.b.switch(condition, starts[&to[0]], &cases);
                            continue;
                        }
                    };
                    if to.iter().any(|&target| target < id) {
                        branch.add_loop_property(super::PROCESSED, None);
                    }
                }
                _ => self.execute(run, id, offsets, values, None),
            }
        }
        for (id, from) in phis {
            let value = |id: &NodeId| values[id.0].expect("all nodes have run");
            stmt.body[id]
                .inputs
                .iter()
                .zip(from)
                .for_each(|(input, from)| value(&id).add_incoming(value(input), ends[from]));
        }
    }

    /// A body with branches but no loop, with all its blocks run in turn under masks.
    fn predicated(&mut self, run: &Run, offsets: &Offsets, values: &mut Values) {
        let stmt = &self.scop.stmts[run.stmt];
        let last = stmt.nodes().filter(|(_, node)| matches!(node.op, Op::Label)).map(|(id, _)| id).next_back();
        let none = self.spread(self.b.truth(false));
        let all = self.lanes.and_then(|lanes| lanes.mask).unwrap_or(self.spread(self.b.truth(true)));
        let (mut edges, mut label, mut mask): (Vec<(NodeId, NodeId, Value)>, _, _) = (Vec::new(), NodeId(0), all);
        for (id, node) in stmt.nodes() {
            let b = &self.b;
            let input = |index: usize| self.spread(values[node.inputs[index].0].expect("inputs come first"));
            let taken = |from: Option<NodeId>, to| {
                edges
                    .iter()
                    .filter(|edge| edge.1 == to && from.is_none_or(|from| edge.0 == from))
                    .fold(none, |any, edge| b.or(any, edge.2))
            };
            match &node.op {
                Op::Label => {
                    (label, mask) = (id, if edges.is_empty() || Some(id) == last { all } else { taken(None, id) })
                }
                Op::Phi(from) => {
                    values[id.0] = Some(
                        (1..from.len())
                            .fold(input(0), |rest, edge| b.select(taken(Some(from[edge]), label), input(edge), rest)),
                    )
                }
                Op::Branch(to) if to.len() == 1 => edges.push((label, to[0], mask)),
                Op::Branch(to) => {
                    let ways = [input(0), b.not(input(0))].map(|way| b.select(mask, way, none));
                    edges.extend([(label, to[0], ways[0]), (label, to[1], ways[1])]);
                }
                _ => self.execute(run, id, offsets, values, (mask != all).then_some(mask)),
            }
        }
    }
}
