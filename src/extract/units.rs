//! The blocks of an opaque unit, as labels, branches and PHIs in the body of its statement.

use super::Extractor;
use super::bodies::{Body, Segment};
use crate::detect::cfg::BlockId;
use crate::limits;
use crate::llvm::{Opcode, Value};
use crate::model::Opcode::Equal;
use crate::model::{NodeId, Op, Operation};

/// A branch whose targets have no labels yet.
struct End {
    /// The block that it stands for, and the label under which it stands.
    block: BlockId,
    label: NodeId,
    branch: NodeId,
    targets: Vec<Target>,
}

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Block(BlockId),
    /// The label right after the branch.
    NextCase,
}

/// The cases of a switch that becomes one test for each, so that it can run in lanes. LLVM makes
/// such a switch of `n == 2 || n == 3`.
pub fn few_cases(terminator: Value) -> Vec<Value> {
    let cases = if terminator.is(Opcode::LLVMSwitch) { terminator.cases() } else { Vec::new() };
    if cases.len() <= limits::TESTED_CASES { cases } else { Vec::new() }
}

impl Extractor<'_, '_> {
    /// Repeats an opaque unit between a first and a last block of our own, and returns the
    /// values that it hands to the `outgoing` PHIs.
    pub(super) fn copy_unit(
        &mut self,
        body: &mut Body,
        segment: &Segment,
        live: &[Value],
        outgoing: &[(Value, Vec<(Value, BlockId)>)],
    ) -> Vec<NodeId> {
        let (cfg, void) = (self.region.symbols.cfg, self.region.symbols.host.function.void_type());
        let unit = self.region.unit_of(segment.block).expect("the segment is a unit").clone();
        let entry = cfg.terminator(unit.entry);
        let start = self.push(body, Op::Label, void, Vec::new(), entry);
        let first_jump = self.push(body, Op::Branch(Vec::new()), void, Vec::new(), entry);
        let (mut phis, mut ends) = (Vec::new(), Vec::new());
        for &block in &unit.blocks {
            let label = self.push(body, Op::Label, void, Vec::new(), cfg.terminator(block));
            body.labels.insert(block, label);
            for &instruction in live.iter().filter(|&&value| cfg.block_of(value) == Some(block)) {
                if instruction.is(Opcode::LLVMPHI) {
                    let node = self.push(body, Op::Phi(Vec::new()), instruction.ty(), Vec::new(), instruction);
                    let on_entry = body.known.insert(instruction, node);
                    phis.push((node, block, on_entry, self.inner_incoming(instruction, segment)));
                } else if instruction == cfg.terminator(block) {
                    ends.extend(self.copy_terminator(body, block, label));
                } else {
                    self.copy(body, segment, instruction);
                }
            }
        }
        let end = self.push(body, Op::Label, void, Vec::new(), entry);
        let values: Vec<NodeId> =
            outgoing.iter().map(|&(phi, _)| self.push(body, Op::Phi(Vec::new()), phi.ty(), Vec::new(), phi)).collect();
        phis.extend(values.iter().zip(outgoing).map(|(&node, (_, edges))| (node, unit.exit, None, edges.clone())));
        for (node, home, on_entry, incoming) in phis {
            let mut edges = Vec::new();
            for (value, from) in incoming {
                let leading = ends.iter().filter(|own| own.block == from && own.targets.contains(&Target::Block(home)));
                edges.extend(leading.map(|own| (body.known[&value], own.label)));
            }
            let (inputs, labels) = edges.into_iter().chain(on_entry.map(|read| (read, start))).unzip();
            (body.nodes[node].inputs, body.nodes[node].op) = (inputs, Op::Phi(labels));
        }
        body.nodes[first_jump].op = Op::Branch(vec![body.labels[&unit.entry]]);
        for End { branch, targets, .. } in ends {
            let label = |to: Target| match to {
                Target::Block(block) if block == unit.exit => end,
                Target::Block(block) => body.labels[&block],
                Target::NextCase => NodeId(branch.0 + 1),
            };
            body.nodes[branch].op = Op::Branch(targets.into_iter().map(label).collect());
        }
        values
    }

    /// `label` is that of the block.
    fn copy_terminator(&mut self, body: &mut Body, block: BlockId, mut label: NodeId) -> Vec<End> {
        let (cfg, function) = (self.region.symbols.cfg, self.region.symbols.host.function);
        let (terminator, void) = (cfg.terminator(block), function.void_type());
        let successors: Vec<Target> = cfg.blocks[block].successors.iter().copied().map(Target::Block).collect();
        let (input, cases) = (terminator.condition().map(|own| body.known[&own]), few_cases(terminator));
        if cases.is_empty() {
            let branch = self.push(body, Op::Branch(Vec::new()), void, input.into_iter().collect(), terminator);
            return vec![End { block, label, branch, targets: successors }];
        }
        let mut ends = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            if index > 0 {
                label = self.push(body, Op::Label, void, Vec::new(), terminator);
            }
            let sides = input.into_iter().chain([body.known[case]]).collect();
            let holds = self.push(body, Op::Compute(Operation::plain(Equal)), function.int_type(1), sides, terminator);
            let branch = self.push(body, Op::Branch(Vec::new()), void, vec![holds], terminator);
            // The default comes first among the successors.
            let otherwise = if index + 1 == cases.len() { successors[0] } else { Target::NextCase };
            ends.push(End { block, label, branch, targets: vec![successors[index + 1], otherwise] });
        }
        ends
    }
}
