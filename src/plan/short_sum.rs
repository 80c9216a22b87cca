//! Recognises, within the update of a product, an unrolled sum of products of narrow integers. So are
//! quantized blocks multiplied, each with its scale, and small windows.

use super::dot::{Axes, fits_16_bits, inputs_of, left_then_right};
use super::product::varies;
use super::tuning;
use crate::model::{NodeId, Opcode, ShortSum, Stmt};

/// The longest, if it has enough products.
pub fn find(stmt: &Stmt, axes: &Axes) -> Option<ShortSum> {
    let mut uses = vec![0; stmt.body.len()];
    stmt.body.iter().flat_map(|node| &node.inputs).for_each(|input| uses[input.0] += 1);
    let is_addition = |id: NodeId| inputs_of(stmt, id, Opcode::Add).is_some();
    let is_a_term =
        |id: NodeId| uses[id.0] == 1 && stmt.nodes().any(|(user, node)| node.inputs.contains(&id) && is_addition(user));
    let is_mixed = |id: NodeId| varies(stmt, id, axes.row) && varies(stmt, id, axes.column);
    let totals = stmt.nodes().map(|(id, _)| id).filter(|&id| is_addition(id) && !is_a_term(id) && is_mixed(id));
    let longest = totals.map(|total| sum_at(stmt, total, &uses, axes)).max_by_key(|sum| sum.products.len())?;
    tuning::SHORT_SUM_TERMS.contains(&longest.products.len()).then_some(longest)
}

fn sum_at(stmt: &Stmt, total: NodeId, uses: &[usize], axes: &Axes) -> ShortSum {
    let mut sum = ShortSum { total, products: Vec::new(), others: Vec::new(), inner: Vec::new() };
    let mut pending = vec![total];
    while let Some(id) = pending.pop() {
        let inputs = |opcode| inputs_of(stmt, id, opcode).filter(|_| id == total || uses[id.0] == 1);
        let factors = inputs(Opcode::Mul).and_then(|factors| left_then_right(stmt, factors, axes));
        if let Some(terms) = inputs(Opcode::Add) {
            pending.extend(terms);
            sum.inner.push(id);
        } else if let Some(factors) = factors.filter(|both| both.iter().all(|&own| fits_16_bits(stmt, own))) {
            sum.products.push(factors);
            sum.inner.push(id);
        } else {
            sum.others.push(id);
        }
    }
    sum.products.sort();
    sum
}
