//! The plans that are chosen for models in the text form.

use super::{Schedule, schedules};
use crate::decline::{Decline, Objection};
use crate::legality;
use crate::limits;
use crate::model::{Scop, Tree};
use crate::options::Options;
use crate::simplify::simplify;
use crate::target::Target;
use crate::transform::testing::PRODUCT;
use crate::transform::{Nest, outline};

fn planned_for(text: &str, options: &str, target: Target) -> Result<(Scop, Schedule), Decline> {
    let (original, mut all_options) = (Scop::parse(text).unwrap(), Options::default());
    all_options.apply(options).unwrap();
    let has_scalars = original.arrays.iter().any(|array| array.rank() == 0);
    let scop = if has_scalars { simplify(original.clone()) } else { original.clone() };
    let (scop, schedule) = schedules(scop, target, &all_options, false)?.remove(0);
    assert_eq!(legality::check(&original, &scop, &schedule.tree, false), Ok(()));
    Ok((scop, schedule))
}

fn plan_lines(text: &str, options: &str) -> Vec<String> {
    let (scop, schedule) = planned_for(text, options, Target::example(32)).unwrap();
    schedule.plan.lines(&scop)
}

const FACTORIZATION: &str = "params n\n array A[n, n]
    S[k, i] at 0 0 0 : 0 <= k < i < n\n A[i, k] = div(A[i, k], A[k, k])
    T[k, i, j] at 0 0 1 0 : 0 <= k < i < n and k < j < n\n A[i, j] = f(A[i, j], A[i, k], A[k, j])";

#[test]
fn a_column_walk_is_turned_and_vectorized() {
    let text = "params n\n array A[n, n], X[n]
        S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < n\n X[i] = f(X[i], A[j, i])";
    let expected = [
        "interchange at depth 0: S along j",
        "vectorize loop 1 of S in 4 lanes",
        "jam loop 1 of S in 2 copies",
        "unjam loop 1 of S",
        "jam loop 0 of S in 4 copies",
    ];
    assert_eq!(plan_lines(text, ""), expected);
}

#[test]
fn the_plan_alone_gives_the_tree() {
    let (scop, schedule) = planned_for(FACTORIZATION, "parallel", Target::example(32)).unwrap();
    let replayed = schedule.plan.steps.iter().try_fold(Nest::in_source_order(&scop), |nest, step| step.apply(&nest));
    let found = outline(&scop, &schedule.tree);
    assert_eq!(outline(&scop, &replayed.unwrap().tree), found);
    assert!(found.contains("product (threads) T."), "{found}");
}

#[test]
fn copies_are_not_proposed_around_lanes_that_would_break_a_dependence() {
    let text = "params n\n array A[n, n], B[n, n], C[n, n]
        S[i, j] at 0 0 0 : 4 < i < n and 3 < j < n\n B[i, j] = f(B[i - 1, j - 1])
        T[i, j] at 0 0 1 : 4 < i < n and 3 < j < n\n C[i, j] = f(C[i, j - 1])
        U[i, j] at 0 0 2 : 4 < i < n and 3 < j < n\n B[i, j] = f(A[i, j])";
    assert!(plan_lines(text, "force").iter().any(|line| line.starts_with("vectorize")));
}

#[test]
fn a_nest_in_good_order_is_left_alone() {
    let text = "params n\n array A[n, n]\n S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < n\n A[i, j] = f(A[i, j])";
    assert_eq!(planned_for(text, "", Target::example(32)).err(), Some(Objection::InGoodOrder.into()));
}

#[test]
fn without_a_heap_the_packs_fit_on_the_stack() {
    for vector_bytes in [16, 32, 64] {
        let target = Target { heap: false, threads: false, ..Target::example(vector_bytes) };
        let Tree::Product(_, product) = planned_for(PRODUCT, "", target).unwrap().1.tree else { panic!("no product") };
        let bytes = 8 * u64::from(product.block_sums * (product.block_rows + product.block_columns));
        assert!((limits::STACK_BYTES * 3 / 4..=limits::STACK_BYTES - 2048).contains(&bytes), "{bytes}");
    }
}

#[test]
fn without_a_heap_a_buffer_must_be_small() {
    let reversal = |length: &str| {
        let text = format!(
            "params n\n array A[n]\n buffer B[*]
             S[i] at 0 0 : 0 <= i < {length}\n B[i] = A[i]
             T[i] at 1 0 : 0 <= i < {length}\n A[i] = B[{length} - 1 - i]"
        );
        planned_for(&text, "force", Target { heap: false, threads: false, ..Target::example(32) }).err()
    };
    assert_eq!(reversal("256"), None);
    assert_eq!(reversal("257"), Some(Objection::NeedsHeap.into()));
    assert_eq!(reversal("n"), Some(Objection::NeedsHeap.into()));
}

/// The least extents of a gate.
fn least_extents(text: &str) -> Vec<i64> {
    let (_, schedule) = planned_for(text, "", Target::example(64)).unwrap();
    schedule.gate.extents.iter().map(|(_, least)| *least).collect()
}

#[test]
fn a_better_rival_raises_the_gate() {
    let product = |result: &str, left: &str, right: &str| {
        format!(
            "params n, m, p\n array A[n, n], B[n, n], C[n, n]
             S[i, j, k] at 0 0 0 0 : 0 <= i < n and 0 <= j < m and 0 <= k < p
             C[{result}] = fmuladd(A[{left}], B[{right}], C[{result}])"
        )
    };
    let least_terms = |text: String| least_extents(&text)[2];
    assert!(least_terms(product("i, k", "i, j", "j, k")) > least_terms(product("i, j", "i, k", "k, j")));
}

#[test]
fn a_buffer_for_all_pairs_is_folded_into_the_outer_loop() {
    let text = "params n, m, d\n array X[n, d], Y[m, d], Z[n]\n phi s
        S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < m\n s = 0
        T[i, j, k] at 0 0 1 0 : 0 <= i < n and 0 <= j < m and 0 <= k < d\n s = fmuladd(X[i, k], Y[j, k], s)
        U[i, j] at 0 0 2 : 0 <= i < n and 0 <= j < m\n Z[i] = f(Z[i], s)";
    let has_step = |options, start| plan_lines(text, options).iter().any(|line| line.starts_with(start));
    assert!(has_step("force", "pack") && !has_step("force", "fold"));
    assert!(!has_step("", "pack") && has_step("", "fold"));
}

#[test]
fn streams_are_screened_out_and_sums_and_crossings_are_not() {
    let screened = |assignment: &str| {
        let head = "params n\n array A[n, n], B[n, n]\n S[i, j] at 0 0 0 : 0 < i < n and 0 < j < n";
        super::screen(&Scop::parse(&format!("{head}\n {assignment}")).unwrap()).is_err()
    };
    assert!(screened("A[i, j] = f(A[i, j], B[i - 1, j], B[i, j + 1])"));
    for assignment in ["A[i, j] = f(A[i, j - 1])", "A[0, j] = f(A[0, j], B[i, j])", "A[i, j] = B[j, i]"] {
        assert!(!screened(assignment), "{assignment}");
    }
}

#[test]
fn a_row_and_a_column_do_not_share_more_loops_than_they_have() {
    let alone = "params n, m\n array A[n, n], B[n, n], X[n]
        S[j, k] at 0 0 0 : 0 <= j < n and 0 <= k < m\n A[1, k] = 0
        T[j, k] at 0 0 1 : 0 <= j < n and 0 <= k < m\n A[k, j] = f(X[k])";
    let beside_a_deeper_nest = format!(
        "{alone}
        U[i, j, k, l] at 1 0 0 0 0 : 0 <= i < n and 0 <= j < n and 0 <= k < 3 and 0 <= l < 3
        B[i, j] = f(B[i, j], A[k, l])"
    );
    for (text, options) in [(alone, ""), (alone, "force"), (&beside_a_deeper_nest, "force")] {
        assert_eq!(planned_for(text, options, Target::example(32)).err(), Some(Objection::IdleLoops.into()));
    }
}
