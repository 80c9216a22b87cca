//! Runs the nodes of a model in the order of its source.

use super::index::Indices;
use super::memory::{Location, Trace};
use super::values::{Kind, Symbol, has_effect};
use super::{Fuel, Stop};
use crate::loops::Var;
use crate::lower::ast::{Ast, Run};
use crate::model::{Access, Node, NodeId, Op, Scop};

struct Machine<'a> {
    scop: &'a Scop,
    indices: Indices<'a>,
    fuel: &'a mut Fuel,
    trace: Trace,
    /// By node of the running instance.
    values: Vec<Symbol>,
}

/// `loops` run the model in its own order.
pub fn run(scop: &Scop, loops: &Ast, params: &[i64], fuel: &mut Fuel) -> Result<Trace, Stop> {
    let mut machine =
        Machine { scop, indices: Indices::new(params), fuel, trace: Trace::default(), values: Vec::new() };
    machine.run(loops)?;
    Ok(machine.trace)
}

fn defined<T>(value: Option<T>) -> T {
    value.expect("every value of the model is defined")
}

impl Machine<'_> {
    fn run(&mut self, ast: &Ast) -> Result<(), Stop> {
        match ast {
            Ast::Block(children) => children.iter().try_for_each(|child| self.run(child)),
            Ast::If(condition, branches) => self.run(&branches[usize::from(!self.indices.holds(condition))]),
            Ast::For(inner) => {
                let range = self.indices.value(&inner.first)..=self.indices.value(&inner.last);
                for value in range.step_by(inner.step as usize) {
                    self.fuel.burn(1)?;
                    self.indices.set(Var::Numbered(inner.depth), value);
                    self.run(&inner.body)?;
                }
                Ok(())
            }
            Ast::Run(run) => self.instance(run),
            Ast::Product(_) => unreachable!("the source has no blocked product"),
        }
    }

    fn instance(&mut self, run: &Run) -> Result<(), Stop> {
        let body = &self.scop.stmts[run.stmt].body;
        self.values.clear();
        self.values.resize(body.len(), Symbol::Undefined);
        let (mut next, mut label) = (NodeId(0), NodeId(0));
        while let Some(node) = body.get(next.0) {
            self.fuel.burn(1)?;
            match &node.op {
                Op::Label => label = next,
                Op::Phi(_) => {}
                Op::Branch(targets) => {
                    let way =
                        node.inputs.first().map_or(0, |input| defined(self.values[input.0].choice(targets.len())));
                    next = targets[targets.len() - 1 - way];
                    self.enter(body, label, next);
                    continue;
                }
                _ => self.values[next.0] = self.node(run, next, node)?,
            }
            next.0 += 1;
        }
        Ok(())
    }

    /// Sets, all at once, the PHIs of the block that starts at `to`.
    fn enter(&mut self, body: &[Node], from: NodeId, to: NodeId) {
        let block = body.iter().enumerate().skip(to.0 + 1).take_while(|(_, node)| !matches!(node.op, Op::Label));
        let mut incoming = Vec::new();
        for (index, node) in block {
            if let Op::Phi(labels) = &node.op {
                let edge = labels.iter().position(|&label| label == from).expect("a PHI has a value for each edge");
                incoming.push((index, self.values[node.inputs[edge].0]));
            }
        }
        incoming.into_iter().for_each(|(index, value)| self.values[index] = value);
    }

    fn node(&mut self, run: &Run, id: NodeId, node: &Node) -> Result<Symbol, Stop> {
        let inputs: Vec<Symbol> = node.inputs.iter().map(|input| self.values[input.0]).collect();
        Ok(match &node.op {
            Op::Read(access) => {
                let (location, cells) = self.locate(run, id, access, &inputs);
                location.read(self.scop, cells, |cell| Ok(self.trace.touch(cell).value))?
            }
            Op::Write(access) => {
                let (location, cells) = self.locate(run, id, access, &inputs);
                if run.conditions.iter().all(|(partial, is_made)| *partial != id || self.indices.holds(is_made)) {
                    location.write(cells, inputs[0], |cell, value| {
                        let touched = self.trace.touch(cell);
                        (touched.value, touched.is_written) = (value, true);
                        Ok(())
                    })?;
                }
                Symbol::Undefined
            }
            &Op::Invariant(invariant) => Symbol::invariant(invariant),
            Op::Formula(terms) => {
                let products = terms.iter().zip(&run.functions[id.0]).map(|((factor, _), function)| {
                    self.indices.polynomial(factor).wrapping_mul(self.indices.value(function))
                });
                Symbol::formula(products.fold(0, i64::wrapping_add), node.ty, inputs.first().copied())
            }
            Op::Fill => Symbol::derived(Kind::Fill, node.ty.bytes, &inputs),
            &Op::Compute(operation) => {
                let from = node.inputs.first().map_or(node.ty, |&input| self.scop.stmts[run.stmt].body[input].ty);
                let result = Symbol::result(operation, [from, node.ty], node.source, &inputs);
                self.trace.effects.extend(result.hash().filter(|_| has_effect(operation)));
                result
            }
            Op::Label | Op::Phi(_) | Op::Branch(_) => unreachable!("control flow is the caller's"),
        })
    }

    /// The first cell of an access, and how many it covers.
    fn locate(&self, run: &Run, id: NodeId, access: &Access, inputs: &[Symbol]) -> (Location, u64) {
        if let (None, Some(address)) = (&access.subscripts, inputs.last()) {
            return (Location::at_address(self.scop, access.array, defined(address.hash())), 1);
        }
        let subscripts = run.functions[id.0].iter().map(|subscript| self.indices.value(subscript)).collect();
        (Location { array: access.array, subscripts }, access.cells)
    }
}
