//! Puts a region's new code in place: one version, or with `cpus` one for each level of processor.
//!
//! ```text
//! level ≥ 4? → version for 4 ─┬─ a check fails → original loops
//! level ≥ 3? → version for 3 ─┤
//! otherwise  → plain version ─┘
//! ```
//!
//! A level may have two versions, for different shapes. The second is tried if a check of the first fails.

use super::join::{self, NewCode};
use super::outline::{instructions_of, is_scalar};
use super::phases::Phase;
use super::{Plan, cpuid, promises};
use crate::decline::Decline;
use crate::extract::Border;
use crate::llvm::{Block, Builder, Function, Opcode, Value};
use crate::options::Options;
use crate::target::Target;
use crate::target::processors::{Level, can_fuse};

/// LLVM's bits for two of the fast-math flags.
const REASSOC: u32 = 1;
const CONTRACT: u32 = 1 << 5;

/// A region's plan for one processor.
pub struct Variant {
    /// `None` for the one that the function is built for.
    pub level: Option<Level>,
    pub target: Target,
    pub plan: Plan,
}

/// The code of a [`Variant`].
struct Version {
    level: Option<Level>,
    code: NewCode,
}

/// Puts the new code in place. The `variants` are in the order in which to try them. With `outline`,
/// all but the test of the sizes becomes a function of its own, so that the original loop keeps its
/// registers and its small frame. The code for another processor always does.
pub fn generate(function: Function, variants: &[Variant], options: &Options, outline: bool) -> Result<(), Decline> {
    let mut versions: Vec<Version> = Vec::new();
    for Variant { level, target, plan } in variants {
        match super::write(function, plan, *target, options) {
            Ok(code) => versions.push(Version { level: *level, code }),
            Err(decline) => {
                versions.iter().rev().for_each(|written| join::discard(written.code.split));
                return Err(decline);
            }
        }
    }
    let (b, border) = (Builder::new(function), &variants[0].plan.links.border);
    b.move_to(versions[0].code.fallback);
    b.locate_at(border.latches[0]);
    match &versions[..] {
        [Version { level: None, code }] => {
            join::sew_in(&b, border, code, options)?;
            join::give_functions(&b, code, outline);
        }
        _ => join_all(&b, border, &versions, options, outline)?,
    }
    if outline {
        versions.iter().flat_map(|version| &version.code.phases).for_each(Phase::move_out);
    }
    Ok(())
}

fn join_all(
    b: &Builder,
    border: &Border,
    versions: &[Version],
    options: &Options,
    wants_own_function: bool,
) -> Result<(), Decline> {
    let split = b.new_block("polly.find_level");
    split.move_before(versions[0].code.split);
    b.move_to(split);
    let has_levels = versions.iter().any(|version| version.level.is_some());
    let (level, question) = has_levels.then(|| cpuid::level(b)).unzip();
    let whole = choose(b, level, versions, split);
    join::sew_in(b, border, &whole, options)?;
    if let Some(question) = question {
        promises::withdraw_for_calls(b.function);
        question.move_out();
    }
    for version in versions {
        match version.level {
            Some(level) => specialize(b, &version.code, level),
            None => _ = join::give_functions(b, &version.code, wants_own_function),
        }
    }
    Ok(())
}

/// Branches on `level` to the first version that can run, and gives them all one fallback and one exit.
fn choose(b: &Builder, level: Option<Value>, versions: &[Version], split: Block) -> NewCode {
    let [fallback, exiting] = ["polly.fallback", "polly.exiting"].map(|name| b.new_block(name));
    let mut otherwise = fallback;
    let by_level = || versions.chunk_by(|first, second| first.level == second.level);
    for version in by_level().map(|alike| &alike[0]) {
        let (Some(needed), Some(level)) = (version.level, level) else {
            otherwise = version.code.split;
            break;
        };
        let lower = b.new_block("polly.lower_level");
        b.branch(b.at_most(cpuid::number(b, needed as u32), level), version.code.split, lower);
        b.move_to(lower);
    }
    b.jump(otherwise);
    for alike in by_level() {
        for (index, Version { code, .. }) in alike.iter().enumerate() {
            b.move_to(code.fallback);
            b.jump(alike.get(index + 1).map_or(fallback, |next| next.code.split));
            b.move_to(code.exiting);
            b.jump(exiting);
        }
    }
    b.move_to(exiting);
    let escaping = meet(b, versions, |code| &code.escaping);
    let exit_phis = meet(b, versions, |code| &code.exit_phis);
    NewCode {
        split,
        start: split,
        fallback,
        exiting,
        escaping,
        exit_phis,
        teams: Vec::new(),
        phases: Vec::new(),
        vector_bits: 0,
        forbids_implicit_vectors: false,
    }
}

/// A PHI for each of the `values` that every version ends with.
fn meet(b: &Builder, versions: &[Version], values: impl Fn(&NewCode) -> &Vec<Value>) -> Vec<Value> {
    let phi = |index: usize| {
        let incoming: Vec<_> =
            versions.iter().map(|Version { code, .. }| (values(code)[index], code.exiting)).collect();
        b.phi(incoming[0].0.ty(), "", &incoming)
    };
    (0..values(&versions[0].code).len()).map(phi).collect()
}

/// Moves a version into functions that have the level's instructions. What cannot move, or would
/// then pass vectors in other registers than its callee expects, runs with the function's own.
fn specialize(b: &Builder, code: &NewCode, level: Level) {
    let instructions: Vec<Value> = instructions_of(&code.blocks()).collect();
    let keeps_its_calls = !instructions.iter().any(|&instruction| passes_vectors(instruction));
    if !can_fuse(b.function) {
        instructions.into_iter().for_each(|instruction| keep_unfused(b, instruction));
    }
    for made in join::give_functions(b, code, true) {
        made.rename(&format!("{}_v{}", made.name(), level as u32));
        if keeps_its_calls {
            level.enable_in(made);
        }
    }
}

fn passes_vectors(instruction: Value) -> bool {
    let is_call = instruction.callee().is_some() && instruction.intrinsic().is_none();
    let returns_vector = instruction.users().next().is_some() && !is_scalar(instruction);
    is_call && (returns_vector || !instruction.inputs().into_iter().all(is_scalar))
}

/// The plain build rounds each product, since its processor cannot fuse it with a sum. So must this
/// version, unless the source has given up its bits with `reassoc`.
fn keep_unfused(b: &Builder, instruction: Value) {
    let flags = instruction.fast_math();
    let is_multiply_add = instruction.intrinsic().is_some_and(|name| name == "fmuladd");
    let may_be_fused = is_multiply_add || (instruction.is(Opcode::LLVMFMul) && flags & CONTRACT != 0);
    if !may_be_fused || flags & REASSOC != 0 {
        return;
    }
    b.move_before(instruction);
    let compute = |opcode, left, right| {
        let result = b.binary(opcode, left, right);
        result.set_fast_math(flags & !CONTRACT);
        result
    };
    let mut result = compute(Opcode::LLVMFMul, instruction.operand(0), instruction.operand(1));
    // Under clang's -ffp-contract=fast the back end fuses whatever the flags say. flang has the flag
    // by default, and is spared the fence, which LLVM's vectorizer cannot pass.
    if flags & CONTRACT != 0 && !b.function.was_compiled_by("flang") {
        result = b.intrinsic("llvm.arithmetic.fence", result.ty(), &[result]);
    }
    if is_multiply_add {
        result = compute(Opcode::LLVMFAdd, result, instruction.operand(2));
    }
    instruction.replace_with(result);
}
