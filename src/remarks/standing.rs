//! The words for a nest in which no proposer has found a gain.

use super::wording::Language;
use crate::decline::{Pin, Standing};

pub fn describe(standing: &Standing, language: Language) -> String {
    let line = standing.line.map(|line| format!(" (line {line})")).unwrap_or_default();
    let variable = standing.variable.as_ref().map_or("a variable".to_owned(), |name| format!("'{name}'")) + &line;
    let reorder = match language {
        Language::C => "allow another with #pragma clang fp reassociate(on)",
        Language::Fortran => "allow another with -ffast-math",
        Language::Rust => "give each row or column a sum of its own",
    };
    let (reason, advice) = match standing.pin {
        Pin::WholeSum => (
            format!("the floating-point sum into {variable} runs through all the loops, and keeps their order"),
            reorder,
        ),
        Pin::InnerSum => (
            format!(
                "the floating-point sum into {variable} keeps the order of the inner loop, \
                 and no way was found to run several such sums side by side"
            ),
            if language == Language::Rust { "" } else { reorder },
        ),
        Pin::Recurrence => {
            (format!("the inner loop waits for the value that its earlier iterations give to {variable}"), "")
        }
        Pin::UnknownCell => (
            format!("a subscript is not affine, so any two iterations may meet at an element of {variable}"),
            promise(language),
        ),
        Pin::AgainstInterchange => {
            (format!("the inner loop jumps through memory, but a dependence on {variable} forbids an interchange"), "")
        }
        Pin::AgainstLanes => {
            (format!("the loop with the pragma cannot run in lanes, since its iterations share {variable}"), "")
        }
        Pin::LoopOnData => (
            format!("the innermost loop{line} has no affine bound, and no way was found to run several side by side"),
            "",
        ),
        Pin::Gathers => (format!("a subscript{line} is not affine, so no order is known to read memory better"), ""),
        Pin::NoBetterWalk => {
            ("the inner loop jumps through memory, but no order was found that jumps less".to_owned(), "")
        }
        Pin::NoneNeeded => {
            ("the inner loop walks through memory in order already, and no better order was found".to_owned(), "")
        }
    };
    let estimate = standing
        .centicycles
        .map(|cost| format!(" (an estimated {}.{:02} cycles an iteration)", cost / 100, cost % 100))
        .unwrap_or_default();
    format!("{reason}{estimate}{}{advice}", if advice.is_empty() { "" } else { "; " })
}

fn promise(language: Language) -> &'static str {
    match language {
        Language::C => "if those of a loop never do, put #pragma clang loop vectorize(assume_safety) on it",
        Language::Fortran => "if those of a loop never do, put !DIR$ IVDEP on it",
        Language::Rust => "",
    }
}
