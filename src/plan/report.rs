//! The text of `print<polly-plans>`.

use super::contest::Estimate;
use super::gate::Gate;
use super::planner::{Choice, Planner, Priced};
use super::teams;
use crate::decline::Decline;
use crate::isl::PwAff;
use crate::model::Scop;
use crate::options::Point;
use crate::transform::function_text;

const WITHOUT_THREADS: &str = "as without `parallel`";

pub fn describe(planner: &Planner) -> String {
    let (scop, candidates) = (planner.scop, planner.candidates());
    let outcome = planner.choose(&candidates).map(|choices| teams::line_up(planner, &candidates, choices));
    let (choices, serial) = outcome.as_ref().map_or((&[][..], &[][..]), |own| (&own.choices, &own.serial));
    let mut lines = Vec::new();
    if let Some(price) = candidates.iter().find_map(|priced| priced.price.iter().flatten().next()) {
        lines.push(format!("Original: {:.2e} cycles{}", price.typical.rival.total(), sizes_text(scop, &price.typical)));
    }
    for (index, priced) in candidates.iter().enumerate() {
        lines.push(format!("Plan {}, {}{}", index + 1, priced.candidate.strategy, price_text(priced)));
        let plan = match choices.iter().find(|choice| choice.index == index) {
            Some(choice) => planner.finish(priced, choice.gate.clone()).1.plan,
            None => priced.candidate.draft.plan().clone(),
        };
        lines.extend(plan.lines(scop).iter().map(|line| format!("    {line}")));
    }
    if let Err(objection) = &outcome {
        lines.push(format!("Choice: {}", Decline::from(objection.clone())));
    }
    let start = |place: usize| if place == 0 { "Choice" } else { "Or else" };
    for (place, choice) in choices.iter().enumerate() {
        lines.push(format!("{}: plan {}{}", start(place), choice.index + 1, gate_text(&choice.gate)));
    }
    for (place, (own, schedule)) in (choices.len()..).zip(serial) {
        lines.push(format!("{}: {WITHOUT_THREADS}{}", start(place), gate_text(&schedule.gate)));
        lines.extend(schedule.plan.lines(own).iter().map(|line| format!("    {line}")));
    }
    let otherwise = if serial.is_empty() { "the original" } else { WITHOUT_THREADS };
    for point in &planner.options.estimate_at {
        lines.extend(costs_at(planner, &candidates, choices, otherwise, point));
    }
    lines.iter().map(|line| format!("    {line}\n")).collect()
}

/// What runs at a point, and all that each version would spend there. Other parameters are as is typical.
fn costs_at(
    planner: &Planner,
    candidates: &[Priced],
    choices: &[Choice],
    otherwise: &str,
    point: &Point,
) -> Vec<String> {
    let Some(first) = candidates.iter().find_map(|priced| planner.contest_of(priced)) else { return Vec::new() };
    let (mut params, names) = (first.at_typical_sizes().params, planner.scop.context.space().param_names());
    for (name, value) in &point.0 {
        if let Some(param) = names.iter().position(|own| own == name) {
            params[param] = *value as f64;
        }
    }
    let runs = |choice: &&Choice| choice.gain.as_ref().is_none_or(|gain| gain.lets_through(planner.sizes(), &params));
    let version = choices.iter().find(runs).map_or(otherwise.to_owned(), |own| format!("plan {}", own.index + 1));
    let estimate = first.estimate(params.clone());
    let mut lines = vec![format!("It runs {version}{}", sizes_text(planner.scop, &estimate))];
    lines.push(format!("    original: {}", estimate.rival));
    for (index, priced) in candidates.iter().enumerate() {
        let cycles = planner.contest_of(priced).map(|contest| contest.estimate(params.clone()).plan);
        lines.extend(cycles.map(|cycles| format!("    plan {}: {cycles}", index + 1)));
    }
    lines
}

fn sizes_text(scop: &Scop, estimate: &Estimate) -> String {
    let names = scop.context.space().param_names();
    let values: Vec<String> =
        names.iter().zip(&estimate.params).map(|(name, value)| format!("{name} = {value}")).collect();
    if values.is_empty() { String::new() } else { format!(" at {}", values.join(", ")) }
}

fn price_text(priced: &Priced) -> String {
    match &priced.price {
        Ok(None) => String::new(),
        Ok(Some(price)) => {
            let share = price.typical.ratio().map(|ratio| format!(", {ratio:.2} of the original"));
            format!(": {:.2e} cycles{}", price.typical.plan.total(), share.unwrap_or_default())
        }
        Err(objection) => format!(": {objection}"),
    }
}

fn gate_text(gate: &Gate<PwAff>) -> String {
    let test = |(extent, least): &(PwAff, i64)| {
        let pieces: Vec<String> = extent.pieces().iter().map(function_text).collect();
        format!("{} >= {least}", pieces.join(" or "))
    };
    let mut tests: Vec<String> = gate.extents.iter().map(test).collect();
    if gate.work > 1 && !tests.is_empty() {
        tests.push(format!("their product >= {}", gate.work));
    }
    tests.extend(gate.terms.iter().map(|terms| format!("the terms of a sum >= {}", terms.least)));
    tests.extend(gate.margins.iter().map(|margin| test(&(margin.clone(), 1))));
    if tests.is_empty() { String::new() } else { format!(", if {}", tests.join(", ")) }
}
