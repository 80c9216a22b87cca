//! What the user is told: one remark for each nest of the source, in the terms of its language.
//!
//! Every loop that was tried has an [`Outcome`]. One of them speaks for its nest ([`nests`]), and
//! one nest for all the copies that LLVM has made of it ([`copies`]). The rest go to `-Rpass-analysis`.

mod conditions;
mod copies;
mod names;
mod nests;
mod standing;
mod variables;
mod wording;

pub use conditions::conditions;
pub use names::source_name;
pub use variables::assigned_variable;

use crate::decline::{Decline, Obstacle};
use crate::detect::cfg::{Cfg, LoopId};
use crate::llvm::{Function, RemarkKind, SourcePlace, Value};
use crate::options::Options;
use std::collections::HashMap;
use wording::Language;

/// What became of one loop.
pub struct Outcome {
    pub of: LoopId,
    /// The instruction that is to blame.
    pub culprit: Option<Value>,
    /// What was done, or why nothing was.
    pub result: Result<String, Decline>,
}

struct Remark {
    kind: RemarkKind,
    /// For optimization records.
    name: &'static str,
    message: String,
    at: Value,
    /// Where its nest starts.
    nest: Option<SourcePlace>,
    is_bug: bool,
    /// How many loops deep this copy of its nest is; 0 if it has no exit.
    depth: usize,
    /// How many blocks it has, if it is optimized, and otherwise 0.
    optimized_blocks: usize,
}

/// For each loop of a function, an instruction that stands for it. They are found before the IR changes.
pub struct Anchors(HashMap<LoopId, Value>);

impl Anchors {
    pub fn find(cfg: &Cfg) -> Anchors {
        Anchors(cfg.ids().filter_map(|id| cfg.loop_at(id)).map(|own| (own, anchor(cfg, own))).collect())
    }
}

/// The branch of the latch, or another instruction of the loop if LLVM has lost that one's line.
pub fn anchor(cfg: &Cfg, of: LoopId) -> Value {
    let latch = cfg.latch_branch(of);
    let others = cfg.blocks[of.0].members.iter().flat_map(|&id| cfg.blocks[id].block.instructions());
    std::iter::once(latch).chain(others).find(|own| own.source_place().is_some()).unwrap_or(latch)
}

pub fn are_wanted(function: Function, options: &Options) -> bool {
    options.print_remarks || function.wants_remarks()
}

pub fn emit(function: Function, cfg: &Cfg, anchors: &Anchors, options: &Options, mut outcomes: Vec<Outcome>) {
    if !are_wanted(function, options) && !log::log_enabled!(log::Level::Info) {
        return;
    }
    outcomes.sort_by_key(|outcome| (outcome.result.is_ok(), outcome.of));
    let speakers = nests::speakers(cfg, &outcomes);
    let mut remarks = Vec::new();
    for outcome in &outcomes {
        let head = nests::head(cfg, outcome.of);
        let is_speaker = options.tries_every_loop() || speakers.get(&head) == Some(&outcome.of);
        let (kind, name, message) = describe(&outcome.result, is_speaker, Language::of(function));
        log::info!("{}: {message}", function.name());
        let at = outcome.culprit.filter(|culprit| culprit.source_place().is_some()).unwrap_or(anchors.0[&outcome.of]);
        let is_bug = matches!(outcome.result, Err(Decline::Bug(_)));
        let depth = if outcome.result == Err(Obstacle::EndlessLoop.into()) { 0 } else { cfg.height(head) };
        let optimized_blocks = if kind == RemarkKind::Passed { cfg.blocks[head.0].members.len() } else { 0 };
        remarks.push(Remark {
            kind,
            name,
            message,
            at,
            nest: anchors.0[&head].source_place(),
            is_bug,
            depth,
            optimized_blocks,
        });
    }
    if !options.tries_every_loop() {
        copies::leave_one_for_each_nest(function, &mut remarks);
    }
    copies::drop_repeats(&mut remarks);
    for remark in &remarks {
        if options.print_remarks {
            print(function, remark);
        } else {
            function.remark(remark.kind, remark.name, remark.at, &remark.message);
        }
    }
}

/// The kind, the name and the text of a remark.
fn describe(
    result: &Result<String, Decline>,
    is_speaker: bool,
    language: Language,
) -> (RemarkKind, &'static str, String) {
    let decline = match result {
        Ok(summary) => return (RemarkKind::Passed, "Optimized", format!("optimized: {summary}")),
        Err(decline) => decline,
    };
    let must_be_told = is_speaker || matches!(decline, Decline::Bug(_) | Decline::Unsupported(Obstacle::NotSsa));
    let kind = if must_be_told { RemarkKind::Missed } else { RemarkKind::Analysis };
    (kind, decline.remark_name(), wording::message(decline, language))
}

/// In the form that rustc gives remarks, where it does not lose them.
fn print(function: Function, remark: &Remark) {
    let kind = match remark.kind {
        RemarkKind::Passed => "success",
        RemarkKind::Missed => "missed",
        RemarkKind::Analysis => return,
    };
    let place = remark.at.source_place().map_or_else(|| source_name(&function.name()), |place| place.to_string());
    // One write, since the host's other threads may print too.
    let line = format!("note: {place} polly-rs ({kind}): {}\n", remark.message);
    eprint!("{line}");
}
