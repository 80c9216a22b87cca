//! Statements, with the instructions that matter as their bodies.
//!
//! [`Extractor::foreign`] is the one lookup for a value that a statement does not compute in place.

use super::arrays::Purpose;
use super::domains::Site;
use super::units::few_cases;
use super::{Extractor, operations};
use crate::detect::cfg::BlockId;
use crate::detect::instructions::{Errno, Role, role};
use crate::detect::invariants::is_division;
use crate::detect::symbolic::{Atom, Base, Sum, is_multilinear};
use crate::detect::turns::Cycle;
use crate::isl::Aff;
use crate::limits;
use crate::llvm::{Opcode, Type, Value};
use crate::model::Opcode::{Equal, Select};
use crate::model::{
    Access, AccessRef, Array, ArrayId, ArrayKind, Claim, Invariant, InvariantId, Node, NodeId, Op, gcd,
};
use crate::model::{Operation, Stmt, StmtId};
use std::collections::{HashMap, HashSet};

/// A run of instructions that becomes one statement. A bulk operation is one by itself.
pub(super) struct Segment {
    pub block: BlockId,
    positions: Vec<usize>,
    instructions: Vec<Value>,
    index: usize,
}

#[derive(Default)]
pub(super) struct Body {
    pub nodes: Vec<Node>,
    pub known: HashMap<Value, NodeId>,
    pub labels: HashMap<BlockId, NodeId>,
}

/// How many segments one block may have.
pub(super) const POSITIONS_PER_BLOCK: usize = limits::INSTRUCTIONS;

/// Whether a value can be synthesized only from its polynomial, not by repeating its instruction.
/// Two copies of a `freeze` might differ.
fn is_formula(value: Value) -> bool {
    value.is(Opcode::LLVMPHI) || value.is(Opcode::LLVMFreeze)
}

impl Extractor<'_, '_> {
    pub(super) fn build_statements(&mut self, sites: &[Site]) -> Vec<Stmt> {
        let host = self.region.symbols.host;
        let is_bulk = |instruction: &Value| matches!(role(host, *instruction), Role::Bulk);
        let mut segments = Vec::new();
        for Site { block, positions } in sites {
            let blocks = self.region.unit_of(*block).map_or(vec![*block], |unit| unit.blocks.clone());
            let instructions: Vec<Value> =
                blocks.iter().flat_map(|&block| self.region.symbols.instructions(block)).collect();
            for (index, run) in instructions.chunk_by(|a, b| !is_bulk(a) && !is_bulk(b)).enumerate() {
                let mut positions: Vec<usize> =
                    positions.iter().map(|position| position * POSITIONS_PER_BLOCK).collect();
                *positions.last_mut().expect("there is one for the region") += index;
                segments.push(Segment { block: *block, positions, instructions: run.to_vec(), index });
            }
        }
        // Backwards, so that each statement knows which of its values later ones read.
        let build = |segment: &Segment| {
            if is_bulk(&segment.instructions[0]) { self.bulk_statement(segment) } else { self.statement(segment) }
        };
        let mut stmts: Vec<Stmt> = segments.iter().rev().map(build).collect();
        stmts.reverse();
        stmts.retain(|stmt| !stmt.writes().is_empty() && !stmt.domain.is_empty());
        stmts
    }

    pub(super) fn push(&mut self, body: &mut Body, op: Op, ty: Type, inputs: Vec<NodeId>, source: Value) -> NodeId {
        let source = source.is_instruction().then(|| self.region.symbols.id_of(source));
        let claim = Claim { node: AccessRef { stmt: StmtId(0), node: NodeId(0) }, via: None };
        body.nodes.push(Node { op, ty: self.ty(ty), inputs, source, claim });
        NodeId(body.nodes.len() - 1)
    }

    fn finish(&mut self, segment: &Segment, domain: crate::isl::Set, body: Body) -> Stmt {
        let block = self.region.symbols.cfg.blocks[segment.block].block;
        let mut suffix = if segment.index == 0 { String::new() } else { format!("_part{}", segment.index) };
        if let Some(unit) = self.region.unit_of(segment.block).filter(|_| !block.name().is_empty()) {
            let exit = self.region.symbols.cfg.blocks[unit.exit].block.name();
            suffix = format!("__TO__{}", exit.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"));
        }
        let name = self.names.fresh("Stmt", &block.name(), segment.block.0, &suffix);
        let counters = (0..domain.rank()).map(|dim| Aff::var(&domain.space(), dim)).collect();
        let mut positions = segment.positions.clone();
        positions.resize(domain.rank() + 1, 0);
        let is_spared = |own: &&Value| is_division(**own) && !own.is_speculatable() && !body.known.contains_key(own);
        let spared_divisions = segment.instructions.iter().filter(is_spared).count();
        Stmt { name, origin: StmtId(0), domain, counters, positions, body: body.nodes, spared_divisions }
    }

    pub(super) fn scalar(&mut self, value: Value, phi: bool) -> ArrayId {
        if let Some(&known) = self.scalars.get(&(value, phi)) {
            return known;
        }
        if let Some(&shared) = self.variables.get(&value) {
            self.scalars.insert((value, phi), shared);
            return shared;
        }
        let symbols = &mut self.region.symbols;
        let is_inside = symbols.home(value).is_some();
        let kind = if is_inside || phi {
            ArrayKind::Scalar { value: symbols.id_of(value), phi, escapes: false }
        } else {
            ArrayKind::ReadOnly
        };
        let name =
            self.names.fresh("MemRef", &value.name(), self.arrays.len(), if phi && is_inside { "__phi" } else { "" });
        let element = self.ty(value.ty());
        self.arrays.push(Array { name, kind, element, strides: Vec::new() });
        self.scalars.insert((value, phi), ArrayId(self.arrays.len() - 1));
        ArrayId(self.arrays.len() - 1)
    }

    fn errno(&mut self, set: Errno) -> ArrayId {
        let ordered = set == Errno::Either
            || self.errno.is_some_and(|(known, array)| known != set || self.arrays[array].is_ordered());
        let array = self.errno.map(|(_, array)| array).unwrap_or_else(|| {
            let (name, element) =
                (self.names.fresh("MemRef", "errno", 0, ""), self.ty(self.region.symbols.host.function.int_type(32)));
            self.arrays.push(Array { name, kind: ArrayKind::ReadOnly, element, strides: Vec::new() });
            ArrayId(self.arrays.len() - 1)
        });
        self.arrays[array].kind = ArrayKind::Errno { ordered };
        self.errno = Some((set, array));
        array
    }

    /// Whether a value can be had anywhere from counters and invariants.
    pub(super) fn is_synthesizable(&mut self, value: Value, depth: usize) -> bool {
        if let Some(&known) = self.synthesizable.get(&value) {
            return known;
        }
        let symbols = &mut self.region.symbols;
        let found = symbols.invariant(value).is_some()
            || match role(symbols.host, value) {
                _ if symbols.invariants_in_turn(value).is_some() => true,
                _ if is_formula(value) => symbols.symbolic(value).is_some_and(|known| {
                    is_multilinear(&known.sum) && matches!(known.base, None | Some(Base::Invariant(_)))
                }),
                Role::Pure if depth < limits::EXPRESSION_DEPTH => {
                    value.is_speculatable()
                        && value.inputs().into_iter().all(|input| self.is_synthesizable(input, depth + 1))
                }
                _ => false,
            };
        self.synthesizable.insert(value, found);
        found
    }

    /// A constant, a value from before the region or a hoisted one; a value synthesized in the
    /// loops of `block`; or one that another statement wrote.
    fn foreign(&mut self, body: &mut Body, block: BlockId, value: Value) -> NodeId {
        if let Some(&known) = body.known.get(&value) {
            return known;
        }
        let node = if let Some(invariant) = self.region.symbols.invariant(value) {
            let is_outside = matches!(self.region.symbols.invariants[invariant], Invariant::Outside(_))
                && self.region.symbols.home(value).is_none();
            if self.options.read_only_scalars && is_outside && !value.is_constant() {
                let read = Op::Read(Access::scalar(self.scalar(value, false)));
                self.push(body, read, value.ty(), Vec::new(), value);
            }
            self.push(body, Op::Invariant(invariant), value.ty(), Vec::new(), value)
        } else if !self.is_synthesizable(value, 0) {
            let read = Op::Read(Access::scalar(self.scalar(value, false)));
            self.push(body, read, value.ty(), Vec::new(), value)
        } else if let Some(cycle) = self.region.symbols.invariants_in_turn(value) {
            self.one_in_turn(body, block, value, &cycle)
        } else if is_formula(value) {
            let known = self.region.symbols.symbolic(value).expect("it is synthesizable");
            self.require(block, &known.needs, true);
            let base = if let Some(Base::Invariant(base)) = known.base { Some(base) } else { None };
            let inputs = base
                .map(|base| self.push(body, Op::Invariant(base), value.ty(), Vec::new(), value))
                .into_iter()
                .collect();
            let terms = self.terms(&known.sum, &self.place(block));
            self.push(body, Op::Formula(terms), value.ty(), inputs, value)
        } else {
            let inputs = value.inputs().into_iter().map(|input| self.foreign(body, block, input)).collect();
            self.push(
                body,
                Op::Compute(operations::describe(self.region.symbols.host, value, true)),
                value.ty(),
                inputs,
                value,
            )
        };
        body.known.insert(value, node);
        node
    }

    /// Selects the invariant that a PHI holds in this iteration.
    fn one_in_turn(&mut self, body: &mut Body, block: BlockId, phi: Value, cycle: &Cycle<InvariantId>) -> NodeId {
        let function = self.region.symbols.host.function;
        let (flag, number) = (function.int_type(1), function.int_type(64));
        let count = Sum::variable(Atom::Counter(cycle.counted));
        let turn = self.region.symbols.remainder(&count, cycle.values.len()).expect("a counter is affine");
        let formula = |this: &mut Self, body: &mut Body, sum: &Sum| {
            let terms = this.terms(sum, &this.place(block));
            this.push(body, Op::Formula(terms), number, Vec::new(), phi)
        };
        let [equal, select] = [Equal, Select].map(|opcode| Op::Compute(Operation::plain(opcode)));
        let turn = formula(self, body, &turn);
        let mut chosen = self.push(body, Op::Invariant(cycle.values[0]), phi.ty(), Vec::new(), phi);
        for (place, &invariant) in cycle.values.iter().enumerate().skip(1) {
            let place = formula(self, body, &Sum::constant(place as i128));
            let is_its_turn = self.push(body, equal.clone(), flag, vec![turn, place], phi);
            let own = self.push(body, Op::Invariant(invariant), phi.ty(), Vec::new(), phi);
            chosen = self.push(body, select.clone(), phi.ty(), vec![is_its_turn, own, chosen], phi);
        }
        chosen
    }

    fn access_of(&self, instruction: Value, purpose: Purpose) -> Option<&super::arrays::Use> {
        self.uses.iter().find(|used| used.instruction == instruction && used.purpose == purpose)
    }

    fn bulk_statement(&mut self, segment: &Segment) -> Stmt {
        let (call, mut body) = (segment.instructions[0], Body::default());
        let target = self.access_of(call, Purpose::Write).expect("it writes");
        let (domain, write) = (target.domain.clone(), target.access.clone());
        let (function, element) = (self.region.symbols.host.function, self.arrays[write.array].element);
        let word_bytes = gcd(element.bytes.into(), 8) as u64;
        let word = function.int_type(8 * word_bytes as u32);
        let ty = match element.bytes / word_bytes {
            1 if function.pointer_bits() == 64 => self.types[element.id],
            // The x87 changes some bit patterns that pass through it.
            1 => word,
            words => function.struct_type(&vec![word; words as usize]),
        };
        let value = match self.access_of(call, Purpose::Read).map(|source| source.access.clone()) {
            Some(read) => self.push(&mut body, Op::Read(read), ty, Vec::new(), call),
            None => {
                let byte = self.foreign(&mut body, segment.block, call.operand(1));
                let outer = crate::isl::MultiAff::prefix(
                    &super::affine::space(domain.rank()),
                    &super::affine::space(self.place(segment.block).len()),
                );
                body.nodes.iter_mut().for_each(|node| node.map_functions(&|function| function.pullback(&outer)));
                self.push(&mut body, Op::Fill, ty, vec![byte], call)
            }
        };
        self.push(&mut body, Op::Write(write), ty, vec![value], call);
        self.finish(segment, domain, body)
    }

    /// The values that an instruction needs when it is repeated in place.
    fn operands(&self, instruction: Value, segment: &Segment) -> Vec<Value> {
        let symbols = &self.region.symbols;
        let is_opaque = self.region.unit_of(segment.block).is_some();
        let address = |purpose| {
            self.access_of(instruction, purpose)
                .filter(|used| used.access.subscripts.is_none())
                .map(|_| instruction.address())
        };
        match role(symbols.host, instruction) {
            Role::Access if instruction.is(Opcode::LLVMLoad) => address(Purpose::Read).into_iter().collect(),
            Role::Access => std::iter::once(instruction.operand(0)).chain(address(Purpose::Write)).collect(),
            Role::Branch if is_opaque => instruction.condition().into_iter().chain(few_cases(instruction)).collect(),
            Role::Branch => Vec::new(),
            Role::Phi => self.inner_incoming(instruction, segment).into_iter().map(|(value, _)| value).collect(),
            _ => instruction.inputs(),
        }
    }

    /// The incoming values of a PHI on edges inside an opaque unit.
    pub(super) fn inner_incoming(&self, phi: Value, segment: &Segment) -> Vec<(Value, BlockId)> {
        let symbols = &self.region.symbols;
        let (Some(unit), Some(block)) = (self.region.unit_of(segment.block), symbols.home(phi)) else {
            return Vec::new();
        };
        symbols.incoming(phi).into_iter().filter(|&(_, from)| unit.contains(from) && block != unit.exit).collect()
    }

    /// The PHIs that a segment feeds, with the values on its edges to them.
    fn outgoing(&mut self, segment: &Segment) -> Vec<(Value, Vec<(Value, BlockId)>)> {
        let (cfg, shape) = (self.region.symbols.cfg, self.region.symbols.shape);
        let unit = self.region.unit_of(segment.block).cloned();
        let mut targets: Vec<BlockId> =
            unit.as_ref().map_or_else(|| cfg.onward(segment.block).collect(), |unit| vec![unit.exit]);
        targets.sort();
        targets.dedup();
        let ends_block = unit.is_some() || segment.instructions.last() == Some(&cfg.terminator(segment.block));
        targets.retain(|to| ends_block && !self.region.symbols.errors.contains(to));
        let mut fed = Vec::new();
        for (to, phi) in targets.into_iter().flat_map(|to| cfg.blocks[to].block.phis().map(move |phi| (to, phi))) {
            if if to == shape.exit { self.scalars.contains_key(&(phi, true)) } else { !self.is_synthesizable(phi, 0) } {
                let is_own = |&(_, from): &(Value, BlockId)| {
                    unit.as_ref().map_or(from == segment.block, |unit| unit.contains(from))
                };
                let edges: Vec<_> = self.region.symbols.incoming(phi).into_iter().filter(is_own).collect();
                if unit.is_none() && self.share_a_scalar(edges[0].0, phi) {
                    // The statement that computes the value writes it.
                    self.scalar(edges[0].0, false);
                } else if !fed.iter().any(|(other, _)| self.share_a_scalar(*other, phi)) {
                    fed.push((phi, edges));
                }
            }
        }
        fed
    }

    fn statement(&mut self, segment: &Segment) -> Stmt {
        let (host, cfg) = (self.region.symbols.host, self.region.symbols.cfg);
        let outgoing = self.outgoing(segment);
        let is_in_its_scalar = |value: Value| value.is(Opcode::LLVMPHI) && self.variables.contains_key(&value);
        let is_exported = |&value: &Value| self.scalars.contains_key(&(value, false)) && !is_in_its_scalar(value);
        let exported: Vec<Value> = segment.instructions.iter().copied().filter(is_exported).collect();
        let has_effect =
            |value: &Value| matches!(role(host, *value), Role::Math(_) | Role::Branch) || value.is(Opcode::LLVMStore);
        let mut needed: Vec<Value> = segment.instructions.iter().copied().filter(has_effect).collect();
        needed.extend(
            outgoing.iter().flat_map(|(_, edges)| edges).map(|&(value, _)| value).chain(exported.iter().copied()),
        );
        let (own, mut in_place): (HashSet<Value>, _) = (segment.instructions.iter().copied().collect(), HashSet::new());
        let (mut body, mut next) = (Body::default(), 0);
        while let Some(&value) = needed.get(next) {
            next += 1;
            if !own.contains(&value) || (!has_effect(&value) && self.is_synthesizable(value, 0)) {
                self.foreign(&mut body, segment.block, value);
            } else if in_place.insert(value) {
                needed.extend(self.operands(value, segment));
            }
        }
        for phi in cfg.blocks[segment.block].block.phis().filter(|phi| in_place.contains(phi)) {
            let read = Op::Read(Access::scalar(self.scalar(phi, true)));
            let node = self.push(&mut body, read, phi.ty(), Vec::new(), phi);
            body.known.insert(phi, node);
        }
        let live: Vec<Value> = segment.instructions.iter().copied().filter(|value| in_place.contains(value)).collect();
        let values: Vec<NodeId> = if self.region.unit_of(segment.block).is_some() {
            self.copy_unit(&mut body, segment, &live, &outgoing)
        } else {
            live.iter().for_each(|&instruction| self.copy(&mut body, segment, instruction));
            outgoing.iter().map(|(_, edges)| body.known[&edges[0].0]).collect()
        };
        let writes = outgoing
            .iter()
            .map(|&(phi, _)| (phi, true))
            .zip(values)
            .chain(exported.iter().map(|&value| ((value, false), body.known[&value])));
        for ((value, phi), node) in writes.collect::<Vec<_>>() {
            let write = Op::Write(Access::scalar(self.scalar(value, phi)));
            self.push(&mut body, write, value.ty(), vec![node], value);
        }
        self.finish(segment, self.finite_domain(segment.block), body)
    }

    pub(super) fn copy(&mut self, body: &mut Body, segment: &Segment, instruction: Value) {
        let role = role(self.region.symbols.host, instruction);
        if matches!(role, Role::Phi | Role::Branch) {
            return;
        }
        let inputs = self.operands(instruction, segment).iter().map(|operand| body.known[operand]).collect();
        let access = |purpose| self.access_of(instruction, purpose).map(|used| used.access.clone());
        let (op, ty) = match access(Purpose::Read).map(Op::Read).or_else(|| access(Purpose::Write).map(Op::Write)) {
            Some(op) => (op, instruction.accessed_type()),
            None => (Op::Compute(operations::describe(self.region.symbols.host, instruction, false)), instruction.ty()),
        };
        let node = self.push(body, op, ty, inputs, instruction);
        body.known.insert(instruction, node);
        if let Role::Math(set) = role {
            let write = Op::Write(Access { certain: false, ..Access::scalar(self.errno(set)) });
            self.push(body, write, ty, vec![node], instruction);
        }
    }
}
