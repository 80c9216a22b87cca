//! What the pass manager offers for one function: analyses, their cache and diagnostics.

use super::{Block, Function, Text, Value, bridge};
use std::any::Any;
use std::ffi::c_void;
use std::rc::Rc;

pub(super) type Analyses = *mut c_void;

bridge! {
    fn prs_visit_blocks(Function, Analyses, *mut c_void, extern "C" fn(*mut c_void, &BlockFacts));
    fn prs_loop_depth(Function, Analyses) -> u32;
    fn prs_has_a_limit(Function, Analyses, Block) -> bool;
    fn prs_never_alias(Function, Analyses, Value, Value) -> bool;
    fn prs_is_library_call(Function, Analyses, Value) -> bool;
    fn prs_error(Function, Text);
    fn prs_cached(Function, Analyses, Cache) -> *mut c_void;
    fn prs_cache(Function, Analyses, Cache, *mut c_void);
    fn prs_run_pipeline(Function, Analyses, Text);
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct BlockFacts {
    pub block: Block,
    pub dominator: Option<Block>,
    pub loop_header: Option<Block>,
    pub parent_loop_header: Option<Block>,
    /// The interval of the block in a depth-first walk of the dominator tree.
    pub dominator_in: u32,
    pub dominator_out: u32,
}

/// The analyses of ours that the pass manager caches and invalidates.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Cache {
    Detection,
    ScopInfo,
}

#[derive(Clone, Copy)]
pub struct Host {
    pub function: Function,
    pub(super) analyses: Analyses,
}

impl Host {
    /// # Safety
    /// `analyses` is the `FunctionAnalysisManager` of the running pass, which the result must
    /// not outlive.
    pub unsafe fn new(function: Function, analyses: *mut c_void) -> Host {
        Host { function, analyses }
    }

    /// The reachable blocks in reverse post-order.
    pub fn blocks(self) -> Vec<BlockFacts> {
        extern "C" fn push(user: *mut c_void, facts: &BlockFacts) {
            unsafe { &mut *user.cast::<Vec<BlockFacts>>() }.push(*facts);
        }
        let mut blocks = Vec::new();
        unsafe { prs_visit_blocks(self.function, self.analyses, (&raw mut blocks).cast(), push) };
        blocks
    }

    pub fn loop_depth(self) -> u32 {
        unsafe { prs_loop_depth(self.function, self.analyses) }
    }

    /// Whether the loop with this header ends after some number of iterations, if not before.
    pub fn has_a_limit(self, header: Block) -> bool {
        unsafe { prs_has_a_limit(self.function, self.analyses, header) }
    }

    /// Whether nothing reached from one pointer can be reached from the other.
    pub fn never_alias(self, first: Value, second: Value) -> bool {
        unsafe { prs_never_alias(self.function, self.analyses, first, second) }
    }

    /// Whether a call is to the C library's function of that name.
    pub fn is_library_call(self, call: Value) -> bool {
        unsafe { prs_is_library_call(self.function, self.analyses, call) }
    }

    /// Whether an instruction is an intrinsic that the library of `-fveclib` has for so many lanes.
    pub fn vector_library_has(self, instruction: Value, lanes: u32) -> bool {
        bridge! { fn prs_vector_library_has(Function, Analyses, Value, u32) -> bool; }
        instruction.is_lanewise_intrinsic()
            && unsafe { prs_vector_library_has(self.function, self.analyses, instruction, lanes) }
    }

    /// Whether profile data says that a block seldom runs.
    pub fn is_cold(self, block: Block) -> bool {
        bridge! { fn prs_is_cold(Function, Analyses, Block) -> bool; }
        unsafe { prs_is_cold(self.function, self.analyses, block) }
    }

    /// Whether one of the loops has a [`Value::loop_annotation`].
    pub fn has_annotated_loop(self) -> bool {
        bridge! { fn prs_has_annotated_loop(Function, Analyses) -> bool; }
        unsafe { prs_has_annotated_loop(self.function, self.analyses) }
    }

    /// Makes the compilation fail.
    pub fn error(self, message: &str) {
        unsafe { prs_error(self.function, message.into()) }
    }

    pub fn cached<T: 'static>(self, cache: Cache, compute: impl FnOnce() -> T) -> Rc<T> {
        let stored = unsafe { prs_cached(self.function, self.analyses, cache).cast::<Box<dyn Any>>().as_ref() };
        if let Some(result) = stored.and_then(|stored| stored.downcast_ref::<Rc<T>>()) {
            return Rc::clone(result);
        }
        let result = Rc::new(compute());
        let object: Box<Box<dyn Any>> = Box::new(Box::new(Rc::clone(&result)));
        unsafe { prs_cache(self.function, self.analyses, cache, Box::into_raw(object).cast()) };
        result
    }

    /// Runs LLVM's own passes. Every handle taken before is stale afterwards.
    pub fn run_passes(self, pipeline: &'static str) {
        unsafe { prs_run_pipeline(self.function, self.analyses, pipeline.into()) }
    }
}
