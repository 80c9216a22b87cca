//! The steps of a lowered program.

use super::{Emitter, PROCESSED};
use crate::llvm::{Block, Value};
use crate::loops::{self, Exit, Finish, Loop, Reg, Step, Unit};
use crate::model::ValueId;

impl Emitter<'_> {
    pub(super) fn steps(&mut self, steps: &[Step]) {
        steps.iter().for_each(|step| self.step(step));
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Let(var, value) => _ = self.vars.insert(*var, self.value(value)),
            Step::For(inner) if inner.is_phase => self.phase(|this| this.for_loop(inner)),
            Step::For(inner) => self.for_loop(inner),
            Step::Group(_) => unreachable!("groups have been jammed and vectorized"),
            Step::Team(team) => self.team(team),
            Step::If { condition, then, otherwise } => {
                self.choose(self.test(condition), |this| this.steps(then), |this| this.steps(otherwise));
            }
            Step::Unit(unit) => self.unit(unit),
            Step::Flow(blocks) => self.flow(blocks),
            Step::When { condition, body } => self.when(self.reg(*condition), |this| this.steps(body)),
            Step::Repeat { body, condition } => self.repeat_while(body, *condition),
            Step::Define(definition) => {
                self.locate(definition.source);
                let value = self.compute(definition);
                self.regs.insert(definition.result, (value, definition.ty.lanes));
            }
            Step::Columns(block) => {
                let columns = self.load_columns(block).into_iter().map(|column| (column, block.ty.lanes));
                self.regs.extend(block.regs.iter().copied().zip(columns));
            }
            Step::StoreColumns(block) => self.store_columns(block),
            Step::Store(store) => {
                self.locate(store.source);
                self.store(store);
            }
            Step::Prefetch(cell) => self.prefetch(cell),
            Step::Print(pieces) => self.print(pieces),
        }
    }

    pub(super) fn reg(&self, reg: Reg) -> Value {
        self.regs[&reg].0
    }

    /// The value of a register in so many lanes.
    pub(super) fn spread(&self, reg: Reg, lanes: u32) -> Value {
        let (value, own_lanes) = self.regs[&reg];
        if own_lanes == lanes { value } else { self.b.splat(value, lanes) }
    }

    fn locate(&self, source: Option<ValueId>) {
        if let Some(source) = source {
            self.b.locate_at(self.links.values[source.0]);
        }
    }

    pub(super) fn enter(&self, block: Block) {
        self.b.jump(block);
        self.b.move_to(block);
    }

    fn for_loop(&mut self, inner: &Loop) {
        let range = [&inner.first, &inner.last, &inner.step].map(|bound| self.value(bound));
        self.count(range, inner.finish, |this, value| {
            this.vars.insert(inner.var, value);
            this.steps(&inner.body);
        });
    }

    fn repeat_while(&mut self, body: &[Step], condition: Reg) {
        let header = self.block("polly.lanes_header");
        self.enter(header);
        self.steps(body);
        let exit = self.block("polly.lanes_exit");
        self.mark_latch(self.b.branch(self.reg(condition), header, exit), Finish::Final);
        self.b.move_to(exit);
    }

    /// An instance starts a block, which is named after that of the original.
    fn unit(&mut self, unit: &Unit) {
        if let Some(stmt) = unit.stmt {
            let stem = self.scop.stmts[stmt].name.trim_start_matches("Stmt").trim_start_matches('_');
            let mut originals = self.links.border.blocks.iter().map(|block| block.name());
            let original = originals.find(|name| name.replace('.', "_") == stem);
            self.enter(self.block(&format!("polly.stmt.{}", original.as_deref().unwrap_or(stem))));
        }
        self.steps(&unit.body);
    }

    fn flow(&mut self, blocks: &[loops::Block]) {
        let starts: Vec<Block> = blocks.iter().map(|_| self.block("polly.stmt.branch")).collect();
        self.b.jump(starts[0]);
        for (index, block) in blocks.iter().enumerate() {
            self.b.move_to(starts[index]);
            self.steps(&block.body);
            let targets: Vec<Block> = block.exit.targets().iter().map(|target| starts[target.0]).collect();
            let terminator = match block.exit {
                Exit::Leave => continue,
                Exit::Jump(_) => self.b.jump(targets[0]),
                Exit::Branch(condition, _) => self.b.branch(self.reg(condition), targets[0], targets[1]),
                Exit::Switch(value, source, _) => {
                    let cases = self.links.values[source.0].cases().into_iter().zip(targets[1..].iter().copied());
                    self.b.switch(self.reg(value), targets[0], &cases.collect::<Vec<_>>())
                }
            };
            if block.exit.targets().iter().any(|target| target.0 <= index) {
                terminator.add_loop_property(PROCESSED, None);
            }
        }
    }
}
