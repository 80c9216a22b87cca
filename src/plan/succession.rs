//! Whether a second plan is worth its code, and which shapes the first should leave to it.
//!
//! Both are judged on a sample of shapes in which each size lies anywhere from 1 to typical, evenly
//! on a scale of logarithms. So most are lopsided: few rows, a short sum, or small all round.

use super::contest::{Contest, Gated};
use super::cost::Sizes;
use super::gain::Gain;
use super::{gate, tuning};

/// A shape, with the logarithm of the part of the rival's time that is taken there.
struct Sample {
    params: Vec<f64>,
    by_first: f64,
    /// By the second plan, or by the rival if the second one's gate is shut.
    otherwise: f64,
}

/// What the first plan should ask for, if the two together beat it alone by enough. That is never
/// less than it asks for now, so it stays safe.
pub fn share_shapes(first: Gated, second: Gated) -> Option<Gain> {
    let sizes = first.contest.sizes;
    let samples: Vec<Sample> = (1..=tuning::SAMPLED_SHAPES).map(|number| sample(first, second, number)).collect();
    let runs_first = samples.iter().filter(|sample| first.gain.lets_through(sizes, &sample.params));
    let alone: f64 = runs_first.map(|sample| sample.by_first).sum();

    let mut gain = first.gain.clone();
    let mut together = score(&gain, sizes, &samples);
    for extent in 0..gain.least.len() {
        let doublings =
            (1..=tuning::MOST_SUCCESSOR_DOUBLINGS).map(|times| gain.least[extent].1.saturating_mul(1 << times));
        for least in doublings.collect::<Vec<i64>>() {
            let mut raised = gain.clone();
            raised.least[extent].1 = least;
            let own = score(&raised, sizes, &samples);
            if own < together {
                (gain, together) = (raised, own);
            }
        }
    }
    let ratio = ((together - alone) / samples.len() as f64).exp();
    log::debug!("two plans take {ratio:.2} of the time of one");
    (ratio <= greatest_ratio(first, second)).then_some(gain)
}

/// At which the second plan is worth its code.
fn greatest_ratio(first: Gated, second: Gated) -> f64 {
    let tests_bands = |plan: Gated| !gate::tested_bands(plan.contest.scop, plan.gain).is_empty();
    // The samples do not show what the gate does to narrow bands, such as the usual small windows.
    if tests_bands(first) && !tests_bands(second) { 1.0 } else { tuning::SUCCESSOR_RATIO }
}

fn score(first: &Gain, sizes: &Sizes, samples: &[Sample]) -> f64 {
    samples.iter().map(|own| if first.lets_through(sizes, &own.params) { own.by_first } else { own.otherwise }).sum()
}

fn sample(first: Gated, second: Gated, number: usize) -> Sample {
    let params = sampled_params(&first.contest, number);
    let [by_first, otherwise] = [first, second].map(|plan| plan.ratio(&params).map_or(0.0, f64::ln));
    Sample { params, by_first, otherwise }
}

fn sampled_params(contest: &Contest, number: usize) -> Vec<f64> {
    // The multiples of square roots of primes never fall in step.
    const PRIMES: [f64; 8] = [2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0];
    let typical = contest.typical_extent();
    let value = |size: usize| typical.powf((number as f64 * PRIMES[size % PRIMES.len()].sqrt()).fract()).round();
    contest.sizes.params(&(0..contest.sizes.count()).map(value).collect::<Vec<_>>())
}
