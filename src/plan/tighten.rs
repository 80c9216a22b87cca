//! Raises the sizes that a gain asks for, until its plan is safely faster than its rival at all that it lets through.
//!
//! A plan loses, if at all, where some sizes are as short as they may be. So the search pins each set of
//! sizes to their least values, and lets the others grow together. For a shape at which the plan loses,
//! it takes the remedy that shuts out least: a greater least value for one size, or for their product.

use super::contest::{Contest, Gated};
use super::gain::{Change, Gain, LongWindow, Terms};
use super::tuning;
use crate::isl::PwAff;

/// A value for each size.
type Shape = Vec<f64>;

pub fn tighten(plan: Gated) -> Gain {
    // What counts for these is that the grid exceeds a cache, which the gain says, and that there is a second step.
    if matches!(plan.gain.change, Change::TimeTiles { .. }) {
        return plan.gain.clone();
    }
    let mut search = Search::new(plan);
    for pinned in sets_to_pin(&search.own) {
        for _ in 0..tuning::MOST_REMEDIES {
            let line = search.line(&pinned);
            let Some(losing) = search.last_losing_probe(&line) else { break };
            let Some(remedy) = search.cheapest_remedy(&line[losing..]) else { break };
            search.apply(remedy);
        }
    }
    search.gain.long_windows = search.needs_of_long_windows();
    search.with_terms_anywhere().unwrap_or(search.gain)
}

/// The width from which a plan wins in a long band, if it loses at the least that is usually asked for. No size
/// stands for that width, so its parameter is set by itself.
pub fn least_band(contest: Contest, widths: &[PwAff]) -> Option<i64> {
    let width = widths.iter().filter_map(PwAff::linear).min_by_key(|width| width.constant)?;
    let (param, typical) = (width.params.iter().position(|&slope| slope > 0)?, contest.at_typical_sizes().params);
    let loses = |least: f64| {
        let mut params = typical.clone();
        let now = width.params.iter().zip(&params).map(|(&slope, value)| slope as f64 * value).sum::<f64>();
        params[param] += ((least - now - width.constant as f64) / width.params[param] as f64).ceil();
        contest.estimate(params).ratio().is_some_and(|ratio| ratio > tuning::WINNING_RATIO)
    };
    let usual = tuning::WIDE_BAND_ITERATIONS as f64;
    if !loses(usual) {
        return None;
    }
    let widest = contest.typical_extent().max(usual);
    Some(ladder_above(usual, widest).into_iter().find(|&least| !loses(least)).unwrap_or(widest) as i64)
}

/// Small sets first. Of many sizes, only those with one size or all but one.
fn sets_to_pin(sizes: &[usize]) -> Vec<Vec<usize>> {
    let members = |bits: usize| (0..sizes.len()).filter(|at| bits >> at & 1 == 1).map(|at| sizes[at]).collect();
    let mut sets: Vec<Vec<usize>> = (0..(1 << sizes.len()) - 1).map(members).collect();
    sets.retain(|set| sizes.len() <= tuning::MOST_COMBINED_SIZES || set.len() <= 1 || set.len() + 1 == sizes.len());
    sets.sort_by_key(Vec::len);
    sets
}

/// 2, 3, 4, 6, 8, 12 and so on: the values above `least`, up to and with `most`.
fn ladder_above(least: f64, most: f64) -> Vec<f64> {
    let steps = (0..).flat_map(|power| [2.0, 3.0].map(|step| step * 2.0_f64.powi(power)));
    let between = steps.skip_while(|&step| step <= least).take_while(|&step| step < most);
    between.chain((most > least).then_some(most)).collect()
}

enum Remedy {
    /// The size must be at least as in this shape.
    Size(usize, Shape),
    Work(f64),
}

#[derive(Clone)]
struct Search<'a> {
    contest: Contest<'a>,
    gain: Gain,
    typical: f64,
    /// Above it, the plan counts as losing.
    safe_ratio: f64,
    /// The sizes of the gain's statement, and by size the least value that the gain lets through.
    own: Vec<usize>,
    least: Shape,
    windows: Vec<usize>,
}

impl<'a> Search<'a> {
    fn new(Gated { contest, gain }: Gated<'a>) -> Search<'a> {
        let depth = contest.scop.stmts[gain.stmt].depth();
        let mut own: Vec<usize> = (0..depth).filter_map(|dim| contest.sizes.size_of(gain.stmt, dim)).collect();
        own.sort_unstable();
        own.dedup();
        let mut least = vec![1.0_f64; contest.sizes.count()];
        for &(dim, extent) in &gain.least {
            if let Some(size) = contest.sizes.size_of(gain.stmt, dim) {
                least[size] = least[size].max(extent as f64);
            }
        }
        let safe_ratio = tuning::SAFE_RATIO.max(f64::midpoint(contest.at_typical_sizes().ratio().unwrap_or(0.0), 1.0));
        let windows = contest.sizes.of_windows(contest.scop);
        Search { contest, gain: gain.clone(), typical: contest.typical_extent(), safe_ratio, own, least, windows }
    }

    /// How much is lost by raising the least value of a size. Nearly all windows are short.
    fn shut_out(&self, size: usize, raised: f64) -> f64 {
        let weight = if self.windows.contains(&size) { tuning::WINDOW_REMEDY_WEIGHT } else { 1.0 };
        weight * ((raised + tuning::RARE_EXTENT) / (self.least[size] + tuning::RARE_EXTENT)).ln()
    }

    /// Gives the statement's sizes their values. Those of other statements take the mean.
    fn shape(&self, value_of: impl Fn(usize) -> f64) -> Shape {
        let value = |size: usize| value_of(size).max(self.least[size]);
        let mean = self.own.iter().map(|&size| value(size)).product::<f64>().powf(1.0 / self.own.len() as f64).round();
        (0..self.least.len()).map(|size| if self.own.contains(&size) { value(size) } else { mean }).collect()
    }

    /// The growing shapes that the gain lets through with these sizes at their least.
    fn line(&self, pinned: &[usize]) -> Vec<Shape> {
        let grows_alone = !pinned.is_empty() && pinned.len() + 1 == self.own.len();
        let most = if grows_alone { self.typical * tuning::LONG_EXTENT_FACTOR } else { self.typical };
        let at = |value: f64| {
            self.shape(|size| match size {
                _ if pinned.contains(&size) => 1.0,
                _ if self.windows.contains(&size) => value.min(tuning::LONGEST_PROBED_WINDOW),
                _ => value,
            })
        };
        let mut shapes: Vec<Shape> = [1.0].into_iter().chain(ladder_above(1.0, most)).map(at).collect();
        shapes.dedup();
        shapes.retain(|shape| self.work(shape) >= self.gain.work as f64);
        shapes
    }

    fn work(&self, shape: &[f64]) -> f64 {
        self.gain.work_at(self.contest.sizes, &self.contest.sizes.params(shape))
    }

    /// By what factor the plan is too slow; up to 1 it is fast enough. Round sizes flatter vectors and
    /// tiles, so sizes that leave one iteration over count as well.
    fn excess(&self, shape: &[f64]) -> f64 {
        let longer: Shape = shape.iter().map(|value| value + 1.0).collect();
        let at = |shape: &[f64]| self.contest.estimate(self.contest.sizes.params(shape)).ratio().unwrap_or(0.0);
        at(shape).max(at(&longer)) / self.safe_ratio
    }

    fn loses(&self, shape: &[f64]) -> bool {
        self.excess(shape) > 1.0
    }

    fn last_losing_probe(&self, line: &[Shape]) -> Option<usize> {
        let last = line.len().checked_sub(1)?;
        let probes = tuning::PROBED_STEPS.into_iter().filter(|&step| step < last).chain([last]);
        probes.rev().find(|&step| self.loses(&line[step]))
    }

    /// For the first shape of a `line`. Each remedy costs the logarithm of what it raises by.
    fn cheapest_remedy(&self, line: &[Shape]) -> Option<Remedy> {
        let mut remedies: Vec<(f64, Remedy)> = Vec::new();
        for &size in &self.own {
            if let Some(shape) = self.first_win(&self.with_longer(&line[0], size)) {
                remedies.push((self.shut_out(size, shape[size]), Remedy::Size(size, shape.clone())));
            }
        }
        if let Some(shape) = self.first_win(&line[1..]) {
            let (work, before) = (self.work(shape), self.work(&self.shape(|_| 1.0)).max(self.gain.work as f64));
            // The work does not grow with a size that the gate has not been told of.
            if work > self.work(&line[0]) {
                remedies.push(((work / before).ln() * tuning::WORK_REMEDY_WEIGHT, Remedy::Work(work)));
            }
        }
        let cheapest = remedies.into_iter().min_by(|first, second| first.0.total_cmp(&second.0));
        cheapest.map(|(_, remedy)| remedy).or_else(|| self.most_helpful_step(&line[0]))
    }

    fn with_longer(&self, shape: &[f64], longer: usize) -> Vec<Shape> {
        let at = |value: f64| self.shape(|size| if size == longer { value } else { shape[size] });
        ladder_above(shape[longer], self.typical).into_iter().map(at).collect()
    }

    /// Of some growing shapes, if the plan wins at the last.
    fn first_win<'s>(&self, shapes: &'s [Shape]) -> Option<&'s Shape> {
        let (last, before) = shapes.split_last()?;
        (!self.loses(last)).then(|| &shapes[before.partition_point(|shape| self.loses(shape))])
    }

    /// Where no remedy is enough alone, a size doubles.
    fn most_helpful_step(&self, shape: &[f64]) -> Option<Remedy> {
        let doubled = |&size: &usize| {
            let longer = self.with_longer(shape, size).into_iter().take(2).next_back()?;
            Some((self.excess(&longer), Remedy::Size(size, longer)))
        };
        let best = self.own.iter().filter_map(doubled).min_by(|first, second| first.0.total_cmp(&second.0));
        best.map(|(_, remedy)| remedy)
    }

    /// The search has tried only windows of a usual length. Along longer ones, each other size must bring the
    /// plan near to the best that it can do there.
    fn needs_of_long_windows(&self) -> Vec<LongWindow> {
        let (sizes, stmt) = (self.contest.sizes, self.gain.stmt);
        let dims = (0..self.contest.scop.stmts[stmt].depth()).filter_map(|dim| Some((dim, sizes.size_of(stmt, dim)?)));
        let (of_window, others): (Vec<_>, Vec<_>) = dims.partition(|(_, size)| self.windows.contains(size));
        let Some(&(window, _)) = of_window.last() else { return Vec::new() };
        let length = tuning::LONG_WINDOW_EXTENTS[usize::from(of_window.len() > 1)];
        let long = self.shape(|size| if self.windows.contains(&size) { length } else { self.typical });
        if self.excess(&long) * self.safe_ratio > 1.0 {
            return vec![LongWindow { window, need: None }];
        }
        let tolerated = (self.excess(&long) * tuning::LONG_WINDOW_TOLERANCE).clamp(1.0, 1.0 / self.safe_ratio);
        let need = |(dim, size): (usize, usize)| {
            let with = |value: f64| self.shape(|own| if own == size { value } else { long[own] });
            let shapes = [self.least[size]].into_iter().chain(ladder_above(self.least[size], self.typical)).map(with);
            let shapes: Vec<Shape> = shapes.collect();
            let enough = shapes.iter().position(|shape| self.excess(shape) <= tolerated).filter(|&step| step > 0)?;
            let least = sizes.extent(stmt, dim, &sizes.params(&shapes[enough])) as i64;
            Some(LongWindow { window, need: Some((dim, least)) })
        };
        others.into_iter().filter_map(need).collect()
    }

    /// The search has put the terms that a sum needs into some of its loops. This asks only for their number,
    /// if the plan wins with that many, or a few times as many, in each of the loops alone.
    fn with_terms_anywhere(&self) -> Option<Gain> {
        let size_at = |position: usize| self.contest.sizes.size_of(self.gain.stmt, self.gain.least[position].0);
        let open: Vec<usize> = self.gain.sums.iter().copied().filter(|&own| size_at(own).is_some()).collect();
        let sums: Vec<usize> = open.iter().filter_map(|&position| size_at(position)).collect();
        let needed: i64 = open.iter().map(|&position| self.gain.least[position].1).product();
        let is_shared =
            |size: &usize| (0..self.gain.least.len()).filter(|&own| size_at(own) == Some(*size)).count() > 1;
        if needed == 1 || sums.len() < 2 || sums.iter().any(is_shared) {
            return None;
        }
        let mut amounts = (0..=tuning::MOST_TERM_DOUBLINGS).map(|times| needed << times);
        let least = amounts.find(|&terms| sums.iter().all(|&long| self.wins_with_one_long_sum(&sums, long, terms)))?;
        let mut gain = self.gain.clone();
        open.iter().for_each(|&position| gain.least[position].1 = 1);
        Some(Gain { terms: Some(Terms { extents: open, least }), ..gain })
    }

    fn wins_with_one_long_sum(&self, sums: &[usize], long: usize, terms: i64) -> bool {
        let mut search = self.clone();
        sums.iter().for_each(|&size| search.least[size] = if size == long { terms as f64 } else { 1.0 });
        let results: Vec<usize> = self.own.iter().copied().filter(|size| !sums.contains(size)).collect();
        let wins_along =
            |pinned: Vec<usize>| search.last_losing_probe(&search.line(&[&pinned, sums].concat())).is_none();
        sets_to_pin(&results).into_iter().all(wins_along)
    }

    fn apply(&mut self, remedy: Remedy) {
        match remedy {
            Remedy::Work(work) => self.gain.work = work as i64,
            Remedy::Size(size, shape) => self.require(size, &shape),
        }
    }

    fn require(&mut self, size: usize, shape: &[f64]) {
        let (sizes, stmt) = (self.contest.sizes, self.gain.stmt);
        self.least[size] = shape[size];
        let tested = self.gain.least.iter().map(|&(dim, _)| dim);
        let mut dims = tested.chain(0..self.contest.scop.stmts[stmt].depth());
        let dim = dims.find(|&dim| sizes.size_of(stmt, dim) == Some(size)).expect("it is a size of the statement");
        let extent = sizes.extent(stmt, dim, &sizes.params(shape)) as i64;
        match self.gain.least.iter_mut().find(|(own, _)| *own == dim) {
            Some((_, least)) => *least = extent.max(*least),
            None => {
                // The work now has one more factor.
                self.gain.least.push((dim, extent));
                self.gain.work = self.gain.work.saturating_mul(extent);
            }
        }
    }
}
