//! Options in the source: `__attribute__((annotate("polly-rs:force;no-heap")))` on a function.
//! They come after all others, and go with the function's loops when it is inlined.

use crate::decline::Objection;
use crate::detect::cfg::{Cfg, LoopId};
use crate::detect::shape::Shape;
use crate::llvm::Host;
use crate::options::Options;
use crate::remarks::source_name;
use crate::target::processors::check_names;

/// The options for a function. A mistake in its annotation is an error, and gives none.
pub fn options_of_function(host: Host, options: &Options) -> Option<Options> {
    let mut own = options.clone();
    if let Err(message) = own.apply_parameters(&host.function.annotation()).and_then(|()| check_names(&own.cpus)) {
        host.error(&format!("polly-rs: in the annotation of '{}': {message}", source_name(&host.function.name())));
        return None;
    }
    Some(own)
}

/// The options for a region, which must be the same for all its loops.
pub fn options_of_region(cfg: &Cfg, shape: &Shape, of_function: &Options) -> Result<Options, Objection> {
    let mut of_loops = shape.loops(cfg).map(|inner| options_of_loop(cfg, inner, of_function));
    let first = of_loops.next().expect("a region has a loop");
    if of_loops.all(|other| other == first) { Ok(first) } else { Err(Objection::MixedOptions) }
}

/// A loop without an annotation of its own has that of the loops around it.
fn options_of_loop(cfg: &Cfg, inner: LoopId, of_function: &Options) -> Options {
    let mut options = of_function.clone();
    let inside_out: Vec<LoopId> = cfg.loops_around(inner.0).collect();
    for &around in inside_out.iter().rev() {
        // A mistake is reported for the function that it stands on.
        let is_mistaken = options.apply_parameters(&cfg.latch_branch(around).loop_annotation()).is_err();
        options.off |= is_mistaken;
    }
    options
}
