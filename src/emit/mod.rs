//! From the AST to IR. This is the only layer that writes IR.
//!
//! All new blocks are built apart from the function's CFG, and deleted if anything goes wrong.
//! Only [`join`] changes what was there.

mod check;
mod control;
mod join;
mod library;
mod loops;
mod memory;
mod outline;
mod overlap;
mod product;
mod promises;
mod ragged;
mod rows;
mod sort;
mod statement;
mod team;
mod threads;
mod trace;
mod values;

pub use join::{PROCESSED, drop_lifetime_markers};
pub use outline::OUTLINED;
pub use promises::Promises;

use crate::ast::{Ast, Expr, Guard};
use crate::decline::{Decline, contain};
use crate::extract::Links;
use crate::llvm::{Block, Builder, Function, Metadata, Type, Value};
use crate::model::{ArrayId, Scop, Ty};
use crate::options::Options;
use crate::target::Target;
use join::NewCode;
use std::collections::HashMap;

/// All that has been decided about one region.
pub struct Plan {
    pub scop: Scop,
    pub links: Links,
    pub guard: Guard,
    pub ast: Ast,
}

/// One of the iterations that go through the code together: what it adds to each variable.
type Offsets = Vec<i64>;

/// The loop whose iterations are the lanes of all vectors.
#[derive(Clone, Copy)]
struct Lanes {
    depth: usize,
    count: u32,
    step: i64,
    mask: Option<Value>,
}

struct Emitter<'a> {
    b: Builder,
    scop: &'a Scop,
    links: &'a Links,
    options: &'a Options,
    target: Target,
    blocks: Vec<Block>,
    /// Where stack slots go: the first block of the new code, or of a thread's.
    frame: Block,
    /// By id, once computed.
    invariants: Vec<Option<Value>>,
    params: Vec<Option<Value>>,
    /// By depth.
    vars: Vec<Value>,
    lanes: Option<Lanes>,
    /// The slots of scalars, by array, by copy and by number of lanes.
    slots: HashMap<(ArrayId, Offsets, Option<u32>), Value>,
    /// The slots that stand for cells of arrays during a loop.
    held: HashMap<(ArrayId, Vec<Expr>), Value>,
    buffers: HashMap<ArrayId, memory::Buffer>,
    /// By array: its own scope and those of the others.
    scopes: HashMap<ArrayId, [Metadata; 2]>,
    /// Room for packed operands; in a thread, that thread's.
    packs: Option<Value>,
    threads: threads::Threads,
    uses_vectors: bool,
    /// Once scalar code has been interleaved: whether it is slow enough to gain when LLVM gathers it into vectors.
    gathers_pay: Option<bool>,
}

impl Emitter<'_> {
    fn block(&mut self, name: &str) -> Block {
        self.blocks.push(self.b.new_block(name));
        self.blocks[self.blocks.len() - 1]
    }

    fn ty(&self, ty: Ty) -> Type {
        self.links.types[ty.id]
    }

    fn initialize_scalars(&mut self) {
        for &(array, value) in &self.links.border.initial {
            let (slot, _) = self.scalar_slot(array, &Offsets::new());
            self.b.store(value, slot, 0, None);
        }
    }

    fn finish(&mut self, start: Block, fallback: Block, storage: Option<Value>) -> NewCode {
        let (border, exiting) = (&self.links.border, self.block("polly.exiting"));
        storage.into_iter().for_each(|storage| library::free(&self.b, storage));
        let mut reload = |&(value, array): &(Value, _)| {
            let (slot, ty) = self.scalar_slot(array, &Offsets::new());
            self.b.load(ty, slot, 0, None).named(&format!("{}.final_reload", value.name()))
        };
        let (escaping, exit_phis) =
            (border.escaping.iter().map(&mut reload).collect(), border.exit_phis.iter().map(&mut reload).collect());
        self.b.jump(exiting);
        NewCode {
            split: self.blocks[0],
            start,
            fallback,
            exiting,
            escaping,
            exit_phis,
            teams: std::mem::take(&mut self.threads.teams),
            vector_bits: if self.uses_vectors { 8 * self.target.vector_bytes } else { 0 },
            forbids_implicit_vectors: self.gathers_pay == Some(false),
        }
    }

    fn index_type(&self) -> Type {
        self.b.function.int_type(64)
    }
}

/// Puts the new code in place. With `outline`, all of it but the test of the sizes becomes a
/// function of its own, so that the original loop keeps its registers and its small frame.
pub fn generate(
    function: Function,
    plan: &Plan,
    target: Target,
    options: &Options,
    outline: bool,
) -> Result<(), Decline> {
    let b = Builder::new(function);
    let split = b.new_block("polly.split_new_and_old");
    b.move_to(split);
    b.locate_at(plan.links.border.latches[0]);
    let mut emitter = Emitter {
        b,
        scop: &plan.scop,
        links: &plan.links,
        options,
        target,
        blocks: vec![split],
        frame: split,
        invariants: vec![None; plan.scop.invariants.len()],
        params: vec![None; plan.scop.params.len()],
        vars: Vec::new(),
        lanes: None,
        slots: HashMap::new(),
        held: HashMap::new(),
        buffers: HashMap::new(),
        scopes: HashMap::new(),
        packs: None,
        threads: threads::Threads::default(),
        uses_vectors: false,
        gathers_pay: None,
    };
    let built: Result<NewCode, Decline> = contain(|| {
        let fallback = emitter.block("polly.fallback");
        let (start, storage) = emitter.check(plan, fallback);
        emitter.declare_scopes();
        emitter.initialize_scalars();
        emitter.node(&plan.ast, &[Offsets::new()]);
        let ends = emitter.finish(start, fallback, storage);
        crate::fault::inject(options, "codegen");
        Ok(ends)
    });
    let code = built.inspect_err(|_| join::discard(split))?;
    join::join(&emitter.b, &plan.links.border, &code, options, outline)
}
