//! Polynomials with integer coefficients.

use crate::decline::fitting;
use std::collections::BTreeMap;

/// A sum of monomials, each a sorted list of variables. No coefficient is zero.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Poly<V: Ord>(BTreeMap<Vec<V>, i128>);

pub fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl<V: Ord + Copy> FromIterator<(Vec<V>, i128)> for Poly<V> {
    fn from_iter<I: IntoIterator<Item = (Vec<V>, i128)>>(terms: I) -> Self {
        let mut sum = BTreeMap::new();
        for (mut monomial, coefficient) in terms {
            monomial.sort();
            let total: &mut i128 = sum.entry(monomial).or_insert(0);
            // Without the least number, each can be negated.
            *total = fitting(total.checked_add(coefficient).filter(|&total| total != i128::MIN));
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Poly(sum)
    }
}

impl<V: Ord + Copy> Poly<V> {
    pub fn constant(value: i128) -> Self {
        Self::from_iter([(Vec::new(), value)])
    }

    pub fn variable(variable: V) -> Self {
        Self::from_iter([(vec![variable], 1)])
    }

    pub fn terms(&self) -> impl Iterator<Item = (Vec<V>, i128)> {
        self.0.iter().map(|(monomial, &coefficient)| (monomial.clone(), coefficient))
    }

    pub fn term_count(&self) -> usize {
        self.0.len()
    }

    pub fn variables(&self) -> impl Iterator<Item = V> {
        self.0.keys().flatten().copied()
    }

    pub fn coefficient(&self, monomial: &[V]) -> i128 {
        self.0.get(monomial).copied().unwrap_or(0)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_constant(&self) -> Option<i128> {
        self.0.keys().all(Vec::is_empty).then(|| self.coefficient(&[]))
    }

    /// The term of the highest degree.
    pub fn leading(&self) -> (Vec<V>, i128) {
        self.terms().max_by_key(|(monomial, _)| monomial.len()).unwrap_or_default()
    }

    /// The greatest common divisor of the coefficients.
    pub fn content(&self) -> i128 {
        self.0.values().fold(0, |content, &coefficient| gcd(content, coefficient))
    }

    pub fn add(&self, other: &Self) -> Self {
        self.terms().chain(other.terms()).collect()
    }

    pub fn sub(&self, other: &Self) -> Self {
        self.add(&other.scale(-1))
    }

    pub fn plus(&self, constant: i128) -> Self {
        self.add(&Self::constant(constant))
    }

    pub fn scale(&self, factor: i128) -> Self {
        self.terms().map(|(monomial, coefficient)| (monomial, fitting(coefficient.checked_mul(factor)))).collect()
    }

    /// `divisor` divides the content.
    pub fn scale_down(&self, divisor: i128) -> Self {
        self.terms().map(|(monomial, coefficient)| (monomial, coefficient / divisor)).collect()
    }

    pub fn mul(&self, other: &Self) -> Self {
        let times = |(left, a): (Vec<V>, i128)| {
            other.terms().map(move |(right, b)| ([&left[..], &right].concat(), fitting(a.checked_mul(b))))
        };
        self.terms().flat_map(times).collect()
    }

    pub fn substitute<W: Ord + Copy>(&self, value: impl Fn(V) -> Poly<W>) -> Poly<W> {
        let product = |(monomial, coefficient): (Vec<V>, i128)| {
            monomial.into_iter().fold(Poly::constant(coefficient), |product, variable| product.mul(&value(variable)))
        };
        self.terms().map(product).fold(Poly::constant(0), |sum, term| sum.add(&term))
    }

    /// The quotient and the remainder, in which no term is a multiple of the divisor's leading one.
    pub fn divide(&self, divisor: &Self) -> (Self, Self) {
        let (lead, lead_coefficient) = divisor.leading();
        let (mut quotient, mut remainder) = (Self::constant(0), self.clone());
        loop {
            let multiples = remainder.terms().filter(|(_, coefficient)| coefficient % lead_coefficient == 0);
            let step = multiples.filter_map(|(mut monomial, coefficient)| {
                for variable in &lead {
                    monomial.remove(monomial.iter().position(|own| own == variable)?);
                }
                Some((monomial, coefficient / lead_coefficient))
            });
            let step: Self = step.collect();
            if step.is_zero() {
                return (quotient, remainder);
            }
            (quotient, remainder) = (quotient.add(&step), remainder.sub(&step.mul(divisor)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn division_recovers_the_row_of_a_padded_grid() {
        let [n, i, j] = ['n', 'i', 'j'].map(Poly::variable);
        let pitch = n.plus(2);
        let (row, column) = i.plus(1).mul(&pitch).add(&j.plus(-1)).divide(&pitch);
        assert_eq!((row, column), (i.plus(1), j.plus(-1)));
    }
}
