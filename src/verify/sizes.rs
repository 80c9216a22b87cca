//! The parameters to try: a few small ones, and those round each edge of a vector, a group or a tile.
//!
//! All parameters take a size together, and each takes it alone beside small others, since one long
//! loop is cheap where several are not. The sizes grow, until a run would take too long.

use super::index::Indices;
use crate::isl::{Aff, AstOp, Dim, Set};
use crate::loops::{Expr, Program, Step, Term, visit};
use crate::model::Scop;
use std::collections::{BTreeSet, HashSet, VecDeque};

/// In steps of a run: what it takes to choose the parameters and to set the run up.
pub const COST_OF_A_TRIAL: u64 = 1500;
/// The size of the loops beside the one that is long. Loops that leave out a border still run.
const SMALL: i64 = 4;
/// No run of a larger size would end in time.
const LARGEST_EDGE: i64 = 4096;

/// The parameter that takes the size, or `None` for all.
type Which = Option<usize>;

pub struct Trials<'a> {
    scop: &'a Scop,
    valid: Set,
    is_valid: Expr,
    /// For each parameter of `valid`, its place among those of the model.
    places: Vec<usize>,
    pending: VecDeque<(i64, Which)>,
    last: Which,
    tried: HashSet<Vec<i64>>,
}

/// The divisors, and the constant limits, in an expression.
fn edges_in(expr: &Expr, edges: &mut BTreeSet<i64>) {
    for term in expr.terms.keys() {
        if let Term::Op(op, operands) = term {
            if matches!(op, AstOp::Div | AstOp::FloorDiv) {
                edges.extend(operands[1].as_int());
            }
            operands.iter().for_each(|operand| edges_in(operand, edges));
        }
    }
}

fn sizes(program: &Program) -> BTreeSet<i64> {
    let mut edges = BTreeSet::new();
    visit(&program.body, &mut |step| match step {
        Step::Let(_, value) => edges_in(value, &mut edges),
        Step::For(inner) => {
            edges.extend(inner.step.as_int());
            edges_in(&inner.first, &mut edges);
            edges_in(&inner.last, &mut edges);
        }
        _ => {}
    });
    // A loop may start or end a little inside its array, so sizes go further past an edge than before it.
    let round = |edge: i64| [edge - 1, edge, edge + 1, edge + 3, 2 * edge + 1];
    edges
        .into_iter()
        .filter(|edge| (2..=LARGEST_EDGE).contains(edge))
        .flat_map(round)
        .chain([0, 1, 2, 3, 5, 7])
        .collect()
}

pub fn text(scop: &Scop, params: &[i64]) -> String {
    let values: Vec<String> =
        scop.params.iter().zip(params).map(|(own, value)| format!("{} = {value}", own.name)).collect();
    if values.is_empty() { "when run".to_owned() } else { format!("at {}", values.join(", ")) }
}

impl<'a> Trials<'a> {
    pub fn new(scop: &'a Scop, program: &Program) -> Trials<'a> {
        let valid = scop.valid_context();
        let place = |name: &String| scop.params.iter().position(|param| param.name == *name);
        let places = valid.space().param_names().iter().filter_map(place).collect();
        let bounds: BTreeSet<String> = scop.stmts.iter().flat_map(|stmt| stmt.domain.used_params()).collect();
        let alone = bounds.iter().map(place).filter(|_| bounds.len() > 1);
        let choices: Vec<Which> = [None].into_iter().chain(alone).collect();
        let mut pending = VecDeque::new();
        for size in sizes(program) {
            pending.extend(choices.iter().map(|&which| (size, which)));
        }
        let is_valid = Expr::of_set(scop, &valid, &Set::universe(&valid.space()), &[]);
        Trials { scop, valid, is_valid, places, pending, last: None, tried: HashSet::new() }
    }

    /// A value for each parameter of the model.
    pub fn next(&mut self) -> Option<Vec<i64>> {
        loop {
            let (size, which) = self.pending.pop_front()?;
            self.last = which;
            let wanted = |place| if which.is_none_or(|own| own == place) { size } else { SMALL };
            let params = self.nearest_valid((0..self.scop.params.len()).map(wanted).collect())?;
            if self.tried.insert(params.clone()) {
                return Some(params);
            }
        }
    }

    /// The last trial was too long, so those that make the same parameters larger will be too.
    pub fn give_up_larger(&mut self) {
        self.pending.retain(|&(_, which)| which != self.last);
    }

    /// Each parameter in turn takes the least value, from the wanted one up, that the new code can run with.
    fn nearest_valid(&self, mut params: Vec<i64>) -> Option<Vec<i64>> {
        if Indices::new(&params).holds(&self.is_valid) {
            return Some(params);
        }
        let mut left = self.valid.from_params();
        for (dim, &place) in self.places.iter().enumerate() {
            let param = Aff::zero(&left.space()).add_coefficient(Dim::Param, dim, 1);
            let above = left.intersect(&param.plus(-params[place]).nonneg_set());
            params[place] = if above.is_empty() { left.max_val(&param)? } else { above.min_val(&param)? };
            left = left.intersect(&param.plus(-params[place]).zero_set());
        }
        Some(params)
    }
}
