//! The text of `print<polly-plans>`.

use super::contest::Estimate;
use super::gate::Gate;
use super::planner::{Planner, Priced};
use crate::decline::Decline;
use crate::isl::PwAff;
use crate::model::Scop;
use crate::transform::function_text;

pub fn describe(planner: &Planner) -> String {
    let (scop, candidates) = (planner.scop, planner.candidates());
    let choice = planner.choose(&candidates);
    let mut lines = Vec::new();
    if let Some(price) = candidates.iter().find_map(|priced| priced.price.iter().flatten().next()) {
        lines.push(format!("Original: {:.2e} cycles{}", price.typical.rival, sizes_text(scop, &price.typical)));
    }
    for (index, priced) in candidates.iter().enumerate() {
        lines.push(format!("Plan {}, {}{}", index + 1, priced.candidate.strategy, price_text(priced)));
        let plan = match &choice {
            Ok((chosen, gate)) if *chosen == index => planner.finish(priced, gate.clone()).1.plan,
            _ => priced.candidate.draft.plan().clone(),
        };
        lines.extend(plan.lines(scop).iter().map(|line| format!("    {line}")));
    }
    lines.push(match choice {
        Ok((chosen, gate)) => format!("Choice: plan {}{}", chosen + 1, gate_text(&gate)),
        Err(objection) => format!("Choice: {}", Decline::from(objection)),
    });
    lines.iter().map(|line| format!("    {line}\n")).collect()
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
            format!(": {:.2e} cycles{}", price.typical.plan, share.unwrap_or_default())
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
    if tests.is_empty() { String::new() } else { format!(", if {}", tests.join(", ")) }
}
