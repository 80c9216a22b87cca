//! Recovers the dimensions of an array from the polynomials of its byte offsets.
//!
//! Any choice of strides gives the right addresses. Whether different subscripts mean
//! different cells is checked at run time, so the choice only decides how often that passes.

use crate::detect::symbolic::{self, Atom, Sum};
use crate::model::gcd;
use std::collections::BTreeMap;

/// A constant stride that no type declares must span this many elements.
const SHORTEST_ROW: i128 = 16;

/// For each thing that varies, the bytes that one step of it moves.
fn steps(offset: &Sum) -> Vec<Sum> {
    symbolic::steps(offset).into_iter().map(|(_, step)| step.scale(step.leading().1.signum())).collect()
}

fn parametric_steps(sums: &[&Sum]) -> Vec<Sum> {
    sums.iter().flat_map(|sum| steps(sum)).filter(|step| step.as_constant().is_none()).collect()
}

/// The plainest among a step and the multiples of pitches that differ from it by a constant. A loop that starts on the
/// diagonal adds one cell to the step from row to row, and rows of that length would reach past the array's end.
fn without_diagonal(step: Sum, pitches: &[Sum]) -> Sum {
    let pitches = pitches.iter().map(|pitch| pitch.scale_down(pitch.content()));
    let multiples = pitches.map(|pitch| pitch.scale(step.leading().1 / pitch.leading().1));
    let near = multiples.filter(|multiple| multiple.sub(&step).as_constant().is_some());
    near.chain([step.clone()]).min_by_key(|own| own.coefficient(&[]).abs()).unwrap_or(step)
}

/// One stride for each leading monomial. A diagonal adds to a step, so the plainest is taken.
fn parametric_strides(offsets: &[&Sum], products: &[&Sum]) -> Vec<Sum> {
    let pitches = parametric_steps(products);
    let mut groups: BTreeMap<Vec<Atom>, Vec<Sum>> = BTreeMap::new();
    for step in parametric_steps(offsets).into_iter().map(|step| without_diagonal(step, &pitches)) {
        groups.entry(step.leading().0).or_default().push(step);
    }
    let stride = |steps: Vec<Sum>| {
        let primitive = |step: &Sum| step.scale_down(step.content());
        let plainest =
            steps.iter().map(primitive).min_by_key(|step| (step.term_count(), step.coefficient(&[]).abs()))?;
        Some(plainest.scale(
            steps.iter().filter(|step| primitive(step) == plainest).fold(0, |all, step| gcd(all, step.content())),
        ))
    };
    let mut strides: Vec<Sum> = groups.into_values().filter_map(stride).collect();
    strides.sort_by_key(|stride| std::cmp::Reverse(stride.leading().0.len()));
    strides
}

/// `declared` are the sizes of the array types that addresses step over.
fn constant_strides(offsets: &[&Sum], element: i128, declared: &[i128]) -> Vec<i128> {
    let mut candidates: Vec<i128> = Vec::new();
    for offset in offsets {
        let own: Vec<i128> = steps(offset).iter().filter_map(Sum::as_constant).collect();
        let is_row = |&step: &i128| {
            own.iter().any(|&inner| inner < step) && (step >= SHORTEST_ROW * element || declared.contains(&step))
        };
        candidates.extend(own.iter().copied().filter(is_row));
    }
    candidates.extend(declared.iter().filter(|&&size| size >= SHORTEST_ROW * element));
    candidates.retain(|step| step % element == 0 && *step > element);
    // Steps that are close differ by a diagonal, and a multiple of a row skips rows.
    candidates.sort_by_key(|step| (!declared.contains(step), *step >> step.trailing_zeros(), *step));
    let mut strides: Vec<i128> = Vec::new();
    for step in candidates {
        let factor = if declared.contains(&step) { 2 } else { 4 };
        if strides.iter().all(|&other| step >= factor * other || other >= factor * step) {
            strides.push(step);
        }
    }
    strides.sort_by(|a, b| b.cmp(a));
    strides
}

/// The strides that are not constant, and what they leave of each offset. The source computes the
/// offsets from the `products`, which show its own pitches.
pub fn within_rows(offsets: &[&Sum], products: &[&Sum]) -> (Vec<Sum>, Vec<Sum>) {
    let strides = parametric_strides(offsets, products);
    let rest = |&offset: &&Sum| strides.iter().fold(offset.clone(), |rest, stride| rest.divide(stride).1);
    let rests = offsets.iter().map(rest).collect();
    (strides, rests)
}

/// The strides in bytes, outermost first; the last is `element`.
pub fn strides(offsets: &[&Sum], products: &[&Sum], element: i128, declared: Option<&[i128]>) -> Vec<Sum> {
    let (mut strides, rests) = within_rows(offsets, products);
    let constants = declared.map(|declared| constant_strides(&rests.iter().collect::<Vec<_>>(), element, declared));
    // Within a row of any length, a constant step is that of a tile.
    let is_row = |step: &i128| strides.iter().all(|stride| stride.content() % step == 0);
    let constants: Vec<i128> = constants.into_iter().flatten().filter(is_row).collect();
    strides.extend(constants.into_iter().chain([element]).map(Sum::constant));
    strides
}

/// The subscripts for which `sum(subscript * stride) == offset`.
pub fn subscripts(offset: &Sum, strides: &[Sum]) -> Vec<Sum> {
    let mut rest = offset.clone();
    let mut take = |stride: &Sum| {
        let subscript = match stride.as_constant() {
            // A small negative term belongs to the inner dimension.
            Some(size) => {
                let bias = |monomial: &[Atom]| if monomial.is_empty() { size / 4 } else { (size - 1) / 2 };
                rest.terms()
                    .map(|(monomial, bytes)| ((bytes + bias(&monomial)).div_euclid(size), monomial))
                    .map(|(rows, monomial)| (monomial, rows))
                    .collect()
            }
            None => rest.divide(stride).0,
        };
        rest = rest.sub(&subscript.mul(stride));
        subscript
    };
    strides.iter().map(&mut take).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ParamId;

    fn atoms() -> [Sum; 4] {
        [Atom::Param(ParamId(0)), Atom::Param(ParamId(1)), Atom::Piece(0), Atom::Piece(1)].map(Sum::variable)
    }

    #[test]
    fn a_diagonal_shares_the_pitch_of_the_rows() {
        let [n, _, i, j] = atoms();
        let (cell, diagonal) = (i.mul(&n).add(&j).scale(8), i.mul(&n.plus(1)).scale(8));
        let found = strides(&[&cell, &diagonal], &[], 8, Some(&[]));
        assert_eq!(found, [n.scale(8), Sum::constant(8)]);
        assert_eq!(subscripts(&diagonal, &found), [i.clone(), i]);
    }

    #[test]
    fn the_source_tells_an_upper_triangle_from_longer_rows() {
        let [n, _, i, j] = atoms();
        let offset = i.mul(&n.plus(1)).add(&j).scale(8);
        let pitch = |product: Sum| strides(&[&offset], &[&product], 8, None).swap_remove(0);
        assert_eq!(pitch(i.mul(&n)), n.scale(8));
        assert_eq!(pitch(i.mul(&n.plus(1))), n.plus(1).scale(8));
    }

    #[test]
    fn the_neighbour_above_and_to_the_left_keeps_its_subscripts() {
        let [_, _, i, j] = atoms();
        let offset = i.plus(-1).scale(1000).add(&j.plus(-1)).scale(4);
        let found = strides(&[&offset], &[], 4, Some(&[]));
        assert_eq!(subscripts(&offset, &found), [i.plus(-1), j.plus(-1)]);
    }

    #[test]
    fn planes_come_before_rows() {
        let [n, m, i, j] = atoms();
        let offset = i.mul(&n).add(&j).mul(&m);
        assert_eq!(strides(&[&offset], &[], 1, None), [n.mul(&m), m, Sum::constant(1)]);
    }
}
