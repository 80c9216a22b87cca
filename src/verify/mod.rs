//! Runs the lowered loops and the model as extracted, symbolically, and compares them.
//!
//! Sizes and subscripts are numbers. Data are [`values`] that stand for the expressions that they were
//! computed by, and a branch on data goes by a hash of its condition, so it goes the same way in both.
//! After each run the cells that live on must hold the same values. The lowered loops must have read
//! only cells that the model touches, written only those that it writes, stayed within their buffers,
//! made no call or division that the model does not make, and taken not much longer than it.
//!
//! This covers simplification, scheduling and every lowering pass at once, but only at the [`sizes`] tried.

mod index;
mod integers;
mod lowered;
mod memory;
mod sizes;
mod source;
mod values;

use crate::limits;
use crate::loops::Program;
use crate::lower::ast;
use crate::model::{Scop, Tree};
use sizes::Trials;

/// Why a run did not end.
enum Stop {
    TooLong,
    Fault(String),
}

/// Counts down the steps that a run may take.
struct Fuel(u64);

impl Fuel {
    fn burn(&mut self, steps: u64) -> Result<(), Stop> {
        self.0 = self.0.checked_sub(steps).ok_or(Stop::TooLong)?;
        Ok(())
    }
}

/// Compares `program`, which was lowered from `result`, with `original`. Returns at how many sizes it did.
pub fn verify(original: &Scop, result: &Scop, program: &Program) -> Result<usize, String> {
    verify_within(original, result, program, limits::VERIFIED_STEPS)
}

/// The same, at as many sizes as take so many `steps` of the model.
pub fn verify_within(original: &Scop, result: &Scop, program: &Program, steps: u64) -> Result<usize, String> {
    let source = ast::loops_of(original, &Tree::original(original));
    let (mut trials, mut left, mut compared) = (Trials::new(result, program), steps, 0);
    while let Some(params) = trials.next() {
        let allowed = left.min(steps / 4);
        let mut fuel = Fuel(allowed);
        let outcome = source::run(original, &source, &params, &mut fuel).and_then(|expected| {
            // Tiles that stick out of the domain do work of their own, and so does packing.
            let mut ample = Fuel(64 * (allowed - fuel.0) + limits::VERIFIED_STEPS);
            lowered::run(result, program, &params, &expected, &mut ample).map_err(|stop| match stop {
                Stop::TooLong => Stop::Fault("take far more steps than the original".to_owned()),
                fault => fault,
            })
        });
        match outcome {
            Ok(()) => compared += 1,
            Err(Stop::TooLong) => trials.give_up_larger(),
            Err(Stop::Fault(fault)) => {
                return Err(format!("{}, the lowered loops {fault}", sizes::text(result, &params)));
            }
        }
        left = left.saturating_sub(allowed - fuel.0 + sizes::COST_OF_A_TRIAL);
        if left == 0 {
            break;
        }
    }
    Ok(compared)
}
