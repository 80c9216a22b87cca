//! What speaks against a region before any work is spent on it. `force` overrules all but `off`.

use crate::decline::Objection;
use crate::detect::Search;
use crate::detect::shape::Shape;
use crate::limits;
use crate::llvm::{Host, Opcode, Value};
use crate::model::Scop;
use crate::options::Options;
use crate::remarks;

/// A function with single loops alone is only looked at to change them, or to say why not.
pub fn has_loops_to_look_at(host: Host, options: &Options) -> bool {
    let wants_single_loops =
        options.tries_every_loop() || remarks::are_wanted(host.function, options) || host.has_annotated_loop();
    host.loop_depth() >= if wants_single_loops { 1 } else { 2 }
}

/// What the IR tells before the region is modelled.
pub fn to_region(search: &Search, shape: &Shape, options: &Options) -> Option<Objection> {
    let (cfg, function) = (search.cfg, search.host.function);
    if options.off {
        return Some(Objection::Off);
    }
    if options.force {
        return None;
    }
    if function.has_attribute("optsize") || function.has_attribute("minsize") {
        return Some(Objection::OptimizedForSize);
    }
    if shape.loops(cfg).any(|inner| is_opted_out(cfg.latch_branch(inner))) {
        return Some(Objection::Pragma);
    }
    if !options.tries_every_loop() && shape.nests(cfg).all(|nest| cfg.height(nest) < 2) {
        return Some(Objection::SingleLoop);
    }
    if shape.loops(cfg).all(|inner| search.host.is_cold(cfg.blocks[inner.0].block)) {
        return Some(Objection::Cold);
    }
    None
}

/// Whether modelling would cost more than a region is likely to gain. Threads and pragmas gain on any body.
pub fn has_too_many_accesses(search: &Search, shape: &Shape, options: &Options) -> bool {
    if options.tries_every_loop() || options.parallel || search.host.has_annotated_loop() {
        return false;
    }
    let instructions = || shape.blocks.iter().flat_map(|&block| search.cfg.blocks[block].block.instructions());
    let [loads, stores] =
        [Opcode::LLVMLoad, Opcode::LLVMStore].map(|opcode| instructions().filter(|own| own.is(opcode)).count());
    stores * (loads + stores) > limits::ACCESS_PAIRS
}

/// What the model tells as it was extracted.
pub fn to_model(scop: &Scop, options: &Options) -> Option<Objection> {
    if !options.force && options.unprofitable_scalar_accesses && scop.loops_free_of_scalars() < 2 {
        return Some(Objection::ScalarWrites);
    }
    None
}

/// Whether a pragma on the loop of this latch turns off a transformation of the kind that we make.
fn is_opted_out(latch: Value) -> bool {
    latch.loop_property("llvm.loop.disable_nonforced").is_some()
        || latch.loop_property("llvm.loop.unroll_and_jam.disable").is_some()
        || latch.loop_property("llvm.loop.vectorize.width") == Some(1)
        || latch.loop_property("llvm.loop.vectorize.enable") == Some(0)
        || latch.loop_property("llvm.loop.distribute.enable") == Some(0)
}
