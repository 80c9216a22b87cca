//! From lowered loops to IR. This is the only layer that writes IR, and it decides nothing.
//!
//! All new blocks are built apart from the function's CFG, and deleted if anything goes wrong.
//! Only [`join`] changes what was there.

mod check;
mod columns;
mod control;
mod cpuid;
mod diagnosis;
mod dots;
mod join;
mod lanes;
mod library;
mod memory;
mod operations;
mod outline;
mod overlap;
mod phases;
mod promises;
mod rows;
mod scan;
mod sort;
mod stand_ins;
mod steps;
mod storage;
mod team;
mod threads;
mod trace;
mod values;
mod versions;

pub use diagnosis::{Diagnosis, NestName};
pub use join::{PROCESSED, drop_lifetime_markers};
pub use outline::OUTLINED;
pub use promises::Promises;
pub use stand_ins::StandIns;
pub use versions::{Variant, generate};

use crate::decline::{Decline, contain};
use crate::extract::Links;
use crate::llvm::{Block, Builder, Function, Metadata, Type, TypeKind, Value};
use crate::loops::{self, Program, Var};
use crate::lower::guard::Guard;
use crate::model::{ArrayId, Scop, Ty};
use crate::options::Options;
use crate::target::Target;
use join::{NewCode, Team};
use std::collections::HashMap;
use std::rc::Rc;

/// All that has been decided about one region.
pub struct Plan {
    pub scop: Scop,
    pub links: Rc<Links>,
    pub guard: Guard,
    pub program: Program,
    pub diagnosis: Option<Diagnosis>,
}

struct Emitter<'a> {
    b: Builder,
    scop: &'a Scop,
    links: &'a Links,
    program: &'a Program,
    options: &'a Options,
    target: Target,
    /// By id, once computed.
    invariants: Vec<Option<Value>>,
    params: Vec<Option<Value>>,
    vars: HashMap<Var, Value>,
    /// Each with its number of lanes.
    regs: HashMap<loops::Reg, (Value, u32)>,
    storage: storage::Storage,
    /// For each part of memory, its own scope and those of the others.
    scopes: HashMap<memory::Area, [Metadata; 2]>,
    teams: Vec<Team>,
    phases: Vec<phases::Phase>,
    diagnosis: Option<&'a Diagnosis>,
    /// With a diagnosis: the slot that tells why the check has failed.
    cause: Option<Value>,
}

impl Emitter<'_> {
    fn block(&self, name: &str) -> Block {
        self.b.new_block(name)
    }

    fn index_type(&self) -> Type {
        self.b.function.int_type(64)
    }

    fn element_type(&self, ty: Ty) -> Type {
        match ty.kind {
            TypeKind::Int(bits) => self.b.function.int_type(bits),
            _ => self.links.types[ty.id],
        }
    }

    fn ty(&self, ty: loops::Type) -> Type {
        let element = self.element_type(ty.element);
        match ty.element.kind {
            _ if ty.lanes == 1 => element,
            TypeKind::Plain | TypeKind::Vector(_) => element.array(ty.lanes.into()),
            _ => element.vector(ty.lanes),
        }
    }

    fn scalar_address(&mut self, array: ArrayId) -> Value {
        self.slot_address(self.program.names.slot_of(array).expect("a scalar has a slot"))
    }

    fn initialize_scalars(&mut self) {
        for &(array, value) in &self.links.border.initial {
            let slot = self.scalar_address(array);
            self.b.store(value, slot, 0, None);
        }
    }

    /// The last values of some scalars, each of which stands for a value of the original.
    fn last_values(&mut self, scalars: &[(Value, ArrayId)]) -> Vec<Value> {
        let reload = |&(value, array): &(Value, ArrayId)| {
            let slot = self.scalar_address(array);
            self.b.load(value.ty(), slot, 0, None).named(&format!("{}.final_reload", value.name()))
        };
        scalars.iter().map(reload).collect()
    }

    fn write_region(&mut self, guard: &Guard, target: Target) -> NewCode {
        let (split, fallback, border) = (self.b.block(), self.block("polly.fallback"), &self.links.border);
        self.start_diagnosis();
        let start = self.check(guard, fallback);
        self.declare_scopes();
        self.initialize_scalars();
        self.steps(&self.program.body);
        self.free_storage();
        self.finish_diagnosis(fallback);
        let (escaping, exit_phis) = (self.last_values(&border.escaping), self.last_values(&border.exit_phis));
        let exiting = self.block("polly.exiting");
        self.b.jump(exiting);
        NewCode {
            split,
            start,
            fallback,
            exiting,
            escaping,
            exit_phis,
            teams: std::mem::take(&mut self.teams),
            phases: std::mem::take(&mut self.phases),
            vector_bits: if self.program.has_vectors() { 8 * target.vector_bytes } else { 0 },
            forbids_implicit_vectors: self.program.stays_scalar,
        }
    }
}

/// Appends the blocks of the new code to the function, or none.
fn write(function: Function, plan: &Plan, target: Target, options: &Options) -> Result<NewCode, Decline> {
    let b = Builder::new(function);
    let split = b.new_block("polly.split_new_and_old");
    b.move_to(split);
    b.locate_at(plan.links.border.latches[0]);
    let mut emitter = Emitter {
        b,
        scop: &plan.scop,
        links: &plan.links,
        program: &plan.program,
        options,
        target,
        invariants: vec![None; plan.scop.invariants.len()],
        params: vec![None; plan.scop.params.len()],
        vars: HashMap::new(),
        regs: HashMap::new(),
        storage: storage::Storage::new(split),
        scopes: HashMap::new(),
        teams: Vec::new(),
        phases: Vec::new(),
        diagnosis: plan.diagnosis.as_ref(),
        cause: None,
    };
    let built: Result<NewCode, Decline> = contain(|| {
        let code = emitter.write_region(&plan.guard, target);
        crate::fault::inject(options, "codegen");
        Ok(code)
    });
    built.inspect_err(|_| join::discard(split))
}
