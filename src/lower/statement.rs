//! The nodes of a statement as scalar steps, with the lines that tracing prints.

use super::ast::Run;
use super::expand::Expander;
use crate::isl::AstOp;
use crate::llvm::TypeKind;
use crate::loops::{Access, Block, BlockId, Cell, Definition, Exit, Expr, Memory, Pattern, Piece, Place, Reg, Scope};
use crate::loops::{Slot, SlotId, Step, Store, Type, Unit, Value};
use crate::model::{self, AccessRef, ArrayKind, NodeId, Op, Opcode, Operation, Period, Stmt, Ty};
use std::collections::HashMap;

/// One instance in the making.
pub(super) struct Instance<'e, 'a> {
    expander: &'e mut Expander<'a>,
    run: &'e Run,
    pub stmt: &'a Stmt,
    /// The nodes that have a value so far.
    regs: HashMap<NodeId, Reg>,
    /// The nodes that the updates of reductions are computed from.
    in_reductions: Vec<NodeId>,
    pub steps: Vec<Step>,
}

impl<'a> Expander<'a> {
    pub(super) fn start_instance<'e>(&'e mut self, run: &'e Run) -> Instance<'e, 'a> {
        let stmt = &self.setting.scop.stmts[run.stmt];
        let in_reductions = stmt.nodes_of_reductions();
        Instance { expander: self, run, stmt, regs: HashMap::new(), in_reductions, steps: Vec::new() }
    }

    /// The cell in memory that an access has for these subscripts of the model.
    pub(super) fn cell(&self, at: AccessRef, mut subscripts: Vec<Expr>) -> Access {
        let (scop, access) = (self.setting.scop, self.setting.scop.access(at));
        let array = &scop.arrays[access.array];
        if let ArrayKind::Buffer { folded, period } = &array.kind {
            if let Some(Period { dim, count, .. }) = *period {
                let rounds = Expr::op(AstOp::FloorDiv, vec![subscripts[dim].clone(), Expr::int(count)]);
                subscripts[dim] = subscripts[dim].minus(&rounds.scaled(count));
            }
            subscripts =
                model::dimensions_in_memory(folded, *period).into_iter().map(|dim| subscripts[dim].clone()).collect();
        }
        let place = Place::Cell(Cell { memory: Memory::Array(access.array), subscripts, pattern: Pattern::Scattered });
        // More than the alignment of the type may hold for this access alone, and not for its neighbours.
        let natural = 1 << scop.node(at).ty.bytes.trailing_zeros().min(6);
        Access { place, mask: None, alignment: if array.is_memory() { access.alignment.clamp(1, natural) } else { 1 } }
    }

    pub(super) fn instance(&mut self, run: &Run) -> Step {
        let mut instance = self.start_instance(run);
        instance.trace();
        let nodes: Vec<NodeId> = instance.stmt.nodes().map(|(id, _)| id).collect();
        let labels: Vec<NodeId> =
            nodes.iter().copied().filter(|&id| matches!(instance.stmt.body[id].op, Op::Label)).collect();
        let straight = labels.first().map_or(nodes.len(), |label| label.0);
        nodes[..straight].iter().for_each(|&id| instance.node(id));
        if !labels.is_empty() {
            instance.flow(&labels);
        }
        Step::Unit(Unit { stmt: Some(run.stmt), body: instance.steps })
    }
}

impl Instance<'_, '_> {
    /// Gives a node a value other than its own.
    pub fn define(&mut self, id: NodeId, value: Value) -> Reg {
        let (node, result) = (&self.stmt.body[id], self.expander.names.new_reg());
        self.steps.push(Step::Define(Definition { result, ty: Type::scalar(node.ty), value, source: node.source }));
        self.regs.insert(id, result);
        result
    }

    /// A value that no node has.
    pub fn temporary(&mut self, ty: Ty, value: Value) -> Reg {
        self.vector(Type::scalar(ty), value)
    }

    /// The same with any number of lanes.
    pub fn vector(&mut self, ty: Type, value: Value) -> Reg {
        self.expander.names.define(&mut self.steps, ty, value)
    }

    pub fn compute(&mut self, ty: Type, opcode: Opcode, inputs: impl Into<Vec<Reg>>) -> Reg {
        self.vector(ty, Value::Compute(Operation::plain(opcode), inputs.into()))
    }

    /// The value of a node outside control flow, with those of its inputs that are still lacking.
    pub fn evaluate(&mut self, id: NodeId) -> Reg {
        if !self.regs.contains_key(&id) {
            for &input in &self.stmt.body[id].inputs {
                self.evaluate(input);
            }
            self.node(id);
        }
        self.regs[&id]
    }

    fn node(&mut self, id: NodeId) {
        let node = &self.stmt.body[id];
        // Reads of values from before the region are in the model only to be printed, and the calls
        // that set errno do so themselves.
        let is_implied = |access: &model::Access| {
            matches!(
                self.expander.setting.scop.arrays[access.array].kind,
                ArrayKind::ReadOnly | ArrayKind::Errno { .. }
            )
        };
        if self.regs.contains_key(&id) || node.access().is_some_and(is_implied) {
            return;
        }
        let inputs: Vec<Reg> = node.inputs.iter().map(|input| self.regs[input]).collect();
        let value = match &node.op {
            Op::Read(_) => return self.read(id),
            Op::Write(_) => return self.write(id, inputs[0]),
            &Op::Invariant(invariant) => Value::Invariant(invariant),
            Op::Formula(terms) => {
                let factors = terms.iter().map(|(factor, _)| factor.clone());
                Value::Formula(factors.zip(self.run.functions[id.0].iter().cloned()).collect(), inputs.first().copied())
            }
            Op::Fill => Value::Fill(inputs[0]),
            &Op::Compute(operation) => Value::Compute(self.operation(id, operation), inputs),
            Op::Label | Op::Phi(_) | Op::Branch(_) => unreachable!("control flow is the caller's"),
        };
        self.define(id, value);
    }

    /// The flags of a sum that may be reordered do not hold for other partial sums.
    fn operation(&self, id: NodeId, operation: Operation) -> Operation {
        let may_be_reordered = operation.reducer.is_some() && self.in_reductions.contains(&id);
        if operation.moved || may_be_reordered { operation.without_promises() } else { operation }
    }

    /// Where the read or write of a node goes.
    pub fn access(&self, id: NodeId) -> Access {
        let (node, at) = (&self.stmt.body[id], AccessRef { stmt: self.run.stmt, node: id });
        let access = node.access().expect("it is an access");
        if let Some(slot) = self.expander.names.slot_of(access.array).or_else(|| self.expander.slot_that_holds(at)) {
            return Access::slot(slot);
        }
        let cell = self.expander.cell(at, self.run.functions[id.0].clone());
        match (&access.subscripts, node.inputs.last()) {
            (None, Some(address)) => Access { place: Place::Pointer(access.array, self.regs[address]), ..cell },
            _ => cell,
        }
    }

    fn read(&mut self, id: NodeId) {
        let access = self.access(id);
        let value = self.define(id, Value::Load(access.clone()));
        self.steps.extend(self.printed_access("Load from ", &access, value));
    }

    pub fn write(&mut self, id: NodeId, value: Reg) {
        let (node, access) = (&self.stmt.body[id], self.access(id));
        let mut steps = Vec::from_iter(self.printed_access("Store to ", &access, value));
        steps.push(Step::Store(Store { access, ty: Type::scalar(node.ty), value, source: node.source }));
        match self.run.conditions.iter().find(|(partial, _)| *partial == id) {
            Some((_, is_made)) => self.steps.push(Step::only_if(is_made.clone(), steps)),
            None => self.steps.extend(steps),
        }
    }

    /// The blocks that start at the labels. A PHI becomes a slot, which each block before it sets.
    fn flow(&mut self, labels: &[NodeId]) {
        let stmt = self.stmt;
        let mut phis: Vec<(NodeId, SlotId)> = Vec::new();
        for (id, node) in stmt.nodes().filter(|(_, node)| matches!(node.op, Op::Phi(_))) {
            let slot = Slot { ty: Type::scalar(node.ty), scope: Scope::Local, array: None };
            phis.push((id, self.expander.names.new_slot(slot)));
        }
        let before = std::mem::take(&mut self.steps);
        let mut blocks = Vec::new();
        for (index, label) in labels.iter().enumerate() {
            let end = labels.get(index + 1).map_or(stmt.body.len(), |next| next.0);
            let mut exit = Exit::Leave;
            for id in (label.0 + 1..end).map(NodeId) {
                match (&stmt.body[id].op, phis.iter().find(|(phi, _)| *phi == id)) {
                    (_, Some(&(_, slot))) => _ = self.define(id, Value::Load(Access::slot(slot))),
                    (Op::Branch(targets), _) => exit = self.exit(id, targets, labels),
                    _ => self.node(id),
                }
            }
            phis.iter().for_each(|&(phi, slot)| self.feed(phi, slot, *label));
            blocks.push(Block { body: std::mem::take(&mut self.steps), exit });
        }
        self.steps = before;
        self.steps.push(Step::Flow(blocks));
    }

    /// Sets the slot of a PHI, if control may come to it from the block that starts at `label`.
    fn feed(&mut self, phi: NodeId, slot: SlotId, label: NodeId) {
        let node = &self.stmt.body[phi];
        let Op::Phi(sources) = &node.op else { unreachable!("it is a PHI") };
        if let Some(edge) = sources.iter().position(|&source| source == label) {
            self.steps.push(Step::store(Access::slot(slot), Type::scalar(node.ty), self.regs[&node.inputs[edge]]));
        }
    }

    fn exit(&self, branch: NodeId, targets: &[NodeId], labels: &[NodeId]) -> Exit {
        let block = |target| BlockId(labels.iter().position(|label| label == target).expect("a target is a label"));
        let (node, targets) = (&self.stmt.body[branch], targets.iter().map(block).collect::<Vec<_>>());
        match node.inputs.first() {
            None => Exit::Jump(targets[0]),
            Some(&input) if self.stmt.body[input].ty.kind == TypeKind::Int(1) => {
                Exit::Branch(self.regs[&input], [targets[0], targets[1]])
            }
            Some(input) => Exit::Switch(self.regs[input], node.source.expect("a switch has a source"), targets),
        }
    }

    /// `Stmt(0,1) %i=1 %sum=5`
    fn trace(&mut self) {
        let super::Setting { scop, options, .. } = self.expander.setting;
        if !options.trace_stmts && !options.trace_scalars {
            return;
        }
        let text = |text: &str| Piece::Text(text.to_owned());
        let mut line = vec![text(&self.stmt.name), text("(")];
        for (index, counter) in self.run.counters.iter().enumerate() {
            line.extend((index > 0).then(|| text(",")));
            line.push(Piece::Index(counter.clone()));
        }
        line.push(text(")"));
        for (id, node) in self.stmt.nodes().filter(|_| options.trace_scalars) {
            let is_scalar = match &node.op {
                Op::Read(access) => matches!(scop.arrays[access.array].kind, ArrayKind::Scalar { .. }),
                op => matches!(op, Op::Formula(_)),
            };
            if let Some(source) = node.source.filter(|_| is_scalar) {
                line.extend([text(" "), Piece::Name(source), text("="), Piece::Value(self.evaluate(id))]);
            }
        }
        self.steps.push(Step::Print(line));
    }

    fn printed_access(&self, what: &str, access: &Access, value: Reg) -> Option<Step> {
        if !self.expander.setting.options.debug_printing || matches!(access.place, Place::Slot(_)) {
            return None;
        }
        let [what, colon] = [what, ": "].map(|text| Piece::Text(text.to_owned()));
        Some(Step::Print(vec![what, Piece::Address(access.place.clone()), colon, Piece::Value(value)]))
    }
}
