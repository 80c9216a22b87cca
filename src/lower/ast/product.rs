//! The bounds of a blocked product.

use super::Run;
use super::read::Reader;
use crate::loops::Expr;
use crate::model::{Part, Product};

/// A [`Product`] at one point of the outer loops. Its row, its column and its sums are the
/// variables from `depth` on.
pub struct Kernel {
    pub product: Product,
    pub depth: usize,
    pub run: Run,
    /// The first and last value of each of those variables.
    pub ranges: Vec<[Expr; 2]>,
    /// The first and last column of one row.
    pub row_columns: [Expr; 2],
}

impl Reader<'_> {
    pub(super) fn kernel(&mut self, node: usize, part: &Part, product: &Product, outer: &[Expr]) -> Kernel {
        let depth = outer.len();
        let instances = part.instances_by_rows();
        let range = |given: &[usize], dim: usize, coordinates: &[Expr]| {
            instances.range_of(given, dim).map(|bound| Expr::of_function(self.scop, &bound, coordinates))
        };
        let own: Vec<usize> = [product.row, product.column].into_iter().chain(product.sums.iter().copied()).collect();
        let ranges: Vec<[Expr; 2]> = own.iter().map(|&dim| range(&[], dim, outer)).collect();
        let row_columns = range(&[product.row], product.column, &[outer, &[Expr::var(depth)]].concat());
        let coordinate = |dim| match own.iter().position(|&other| other == dim) {
            Some(index) => Expr::var(depth + index),
            None => range(&[], dim, outer)[0].clone(),
        };
        let coordinates = (0..part.domain.rank()).map(coordinate).collect();
        for (index, range) in ranges.iter().enumerate() {
            self.magnitudes[depth + index] =
                range.iter().map(|bound| bound.magnitude(self.scop, &self.magnitudes)).fold(0.0, f64::max);
        }
        let row_columns = row_columns.map(|bound| self.checked(bound));
        Kernel { product: product.clone(), depth, run: self.run(node, part, coordinates), ranges, row_columns }
    }
}
