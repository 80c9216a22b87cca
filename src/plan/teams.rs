//! Keeps `parallel` from costing the sizes at which threads do not pay. A plan with threads runs only where
//! it beats the plan that there would be without the option, and that one takes the rest.

use super::contest::{Contest, Gated};
use super::planner::{Choice, Planner, Priced};
use super::tighten::tighten;
use super::{Schedule, gate, tuning};
use crate::model::Scop;
use crate::options::Options;
use crate::target::Target;

/// The choices that stay, and the plans that follow them.
pub struct Lineup {
    pub choices: Vec<Choice>,
    pub serial: Vec<(Scop, Schedule)>,
}

pub fn line_up(planner: &Planner, candidates: &[Priced], choices: Vec<Choice>) -> Lineup {
    let first = &choices[0];
    with_serial_plans(planner, &candidates[first.index], first).unwrap_or(Lineup { choices, serial: Vec::new() })
}

/// `None` if the choice has no threads, if nothing else pays, or if the region is too large for more code.
fn with_serial_plans(planner: &Planner, threaded: &Priced, choice: &Choice) -> Option<Lineup> {
    let (gain, contest) = (choice.gain.as_ref()?, planner.contest_of(threaded)?);
    if !threaded.candidate.has_threads() || !planner.is_small() {
        return None;
    }
    let options = Options { parallel: false, ..planner.options.clone() };
    let alone = Planner::new(planner.scop, Target { threads: false, ..planner.target }, &options);
    let candidates = alone.candidates();
    let chosen = alone.choose(&candidates).ok()?;
    let contest = Contest { rival: alone.contest_of(&candidates[chosen[0].index])?.plan, ..contest };

    let mut choices = Vec::new();
    if contest.at_typical_sizes().ratio().is_some_and(|ratio| ratio <= tuning::WINNING_RATIO) {
        let gain = tighten(Gated { contest, gain });
        let gate = gate::passable_gate(planner.scop, &gain);
        choices.extend(gate.map(|gate| Choice { index: choice.index, gate, gain: Some(gain) }));
    }
    let serial = chosen.into_iter().map(|own| alone.finish(&candidates[own.index], own.gate)).collect();
    Some(Lineup { choices, serial })
}
