//! Whole nests through all passes. Nothing here looks at the result but the check and `verify`, so a
//! mutant that fails these tests has been caught by one of them.

use crate::legality::check_loops;
use crate::loops::Program;
use crate::lower::{Setting, ast, lower};
use crate::model::{ArrayId, Dot, Narrow, NodeId, Op, Opcode, Operation, ParamId, Poly, Product, Scop, Tree, Ty};
use crate::options::Options;
use crate::target::Target;
use crate::target::dots::DotKind;
use crate::transform::testing::{Example, PRODUCT, small_product};
use crate::transform::{Folding, Step};
use crate::verify::verify;

const HEAD: &str = "params n\n array A[n, n], B[n, n], x[n], y[n]\n";
const SQUARE: &str = "S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < n\n";

fn lowered(scop: &Scop, ast: &ast::Ast, vector_bytes: u64) -> Program {
    let setting = Setting { scop, target: Target::example(vector_bytes), options: &Options::default() };
    lower(setting, ast, &scop.context).unwrap()
}

/// With masks and without. The text of each program must also read back as it is.
fn assert_right(example: &Example, steps: &[Step]) {
    let nest = example.nest_after(steps).unwrap();
    let tree = independent_where_true(&example.scop, nest.tree.clone());
    let ast = ast::build(&nest.scop, &tree);
    assert_eq!(check_loops(&nest.scop, &tree, &ast), Ok(()), "caught by the check");
    for vector_bytes in [16, 32] {
        let text = lowered(&nest.scop, &ast, vector_bytes).text(&nest.scop, 0);
        let program = Program::parse(&nest.scop, &text).unwrap();
        assert_eq!(program.text(&nest.scop, 0), text);
        let sizes =
            verify(&example.scop, &nest.scop, &program).unwrap_or_else(|fault| panic!("caught by verify: {fault}"));
        assert!(sizes >= 6);
    }
}

fn independent_where_true(scop: &Scop, mut tree: Tree) -> Tree {
    crate::plan::mark_independent_loops(&crate::plan::Graph::of(scop), &mut tree);
    tree
}

/// Lanes and copies on the outer loop of a nest whose first statement is `S`.
fn assert_right_in_outer_lanes(text: &str) {
    let example = Example::new(&format!("{HEAD}{text}"));
    let at = example.at("S", 0);
    assert_right(&example, &[Step::Lanes { at, count: 4 }, Step::Jam { at, copies: 2 }, Step::Hold]);
}

#[test]
fn results_are_held_across_a_sum() {
    assert_right_in_outer_lanes(&format!("{SQUARE} y[i] = fadd(y[i], fmul(A[j, i], x[j]))"));
}

#[test]
fn rows_are_transposed() {
    assert_right_in_outer_lanes(&format!("{SQUARE} y[i] = f(y[i], A[i, j], A[i, j + 1], B[n - i, j])"));
    assert_right_in_outer_lanes(&format!("{SQUARE} A[i, j + 1] = f(A[i, j], B[i, j])"));
}

#[test]
fn stores_beside_whole_blocks_are_made() {
    assert_right_in_outer_lanes(&format!(
        "{SQUARE} A[i, j] = f(A[i, j], B[i, j])
         T[i, j] at 0 0 1 : 0 <= i < n and 0 <= j < n\n A[i, j + 1] = g(A[i, j + 1], B[i, j])"
    ));
}

#[test]
fn stores_do_not_wait_in_a_row_that_is_reached_in_two_ways() {
    assert_right_in_outer_lanes(&format!("{SQUARE} A[i, j] = f(A[i, j], A[i, floor(j / 2)])"));
}

#[test]
fn an_empty_sum_touches_nothing() {
    assert_right_in_outer_lanes("S[i, j] at 0 0 0 : 0 <= i < n and 3 <= j < n\n y[i] = f(y[i], A[j, i])");
}

#[test]
fn lanes_may_lie_anywhere() {
    assert_right_in_outer_lanes(&format!("{SQUARE} B[j, n - i] = f(A[i, j], x[2 * i], x[floor(i / 3)], (i * 5 + j))"));
}

#[test]
fn bounds_may_move_with_the_lanes() {
    for bounds in
        ["0 <= j <= i", "i < j < n", "i - 2 <= j <= i + 9", "0 <= 2j <= i", "i <= j < n and (j - i) mod 3 = 0"]
    {
        assert_right_in_outer_lanes(&format!("S[i, j] at 0 0 0 : 0 <= i < n and {bounds}\n y[i] = f(y[i], A[j, i])"));
    }
}

#[test]
fn conditions_may_differ_between_the_lanes() {
    assert_right_in_outer_lanes(
        "S[i] at 0 0 : 0 <= i < n\n y[i] = f(x[i])
         T[i, j] at 0 1 0 : 2 < i < n - 1 and 0 <= j < n\n y[i] = sdiv(y[i], A[j, i])
         U[i] at 0 2 : 0 <= i < n and i mod 2 = 0\n B[0, i] = other(y[i])",
    );
}

#[test]
fn a_branch_on_data_becomes_masks() {
    assert_right_in_outer_lanes(&format!(
        "{SQUARE} label start\n let a = A[j, i]\n branch olt(a, 0) then end
         label then\n let b = sdiv(x[j], a)\n B[j, i] = b\n goto end
         label end\n let c = phi(start: a, then: b)\n y[i] = f(y[i], c)"
    ));
}

#[test]
fn a_loop_on_data_runs_until_its_last_lane_is_done() {
    for decided_by in ["A[j, i]", "x[j]"] {
        assert_right_in_outer_lanes(&format!(
            "{SQUARE} label start\n let first = {decided_by}\n let none = y[i]\n goto again
             label again\n let z = phi(start: first, more: next)\n let sum = phi(start: none, more: total)
             let next = f(z)\n let total = g(sum, z)\n branch olt(next, 2) more done
             label more\n branch olt(next, 3) again done
             label done\n B[j, i] = h(total, next)"
        ));
    }
}

#[test]
fn lanes_that_wait_for_another_round_keep_their_values() {
    let head = "label start\n let first = A[j, i]\n goto again\n label again";
    let two_ways_back = "let z = phi(start: first, again: next, more: other)\n let next = f(z)
         branch olt(next, 2) again more
         label more\n let other = g(next, z)\n branch olt(other, 3) again done";
    let loop_in_a_loop = "let z = phi(start: first, more: other)\n goto inner
         label inner\n let w = phi(again: z, inner: next)\n let next = f(w)\n branch olt(next, 2) inner more
         label more\n let other = g(next, w, z)\n branch olt(other, 3) again done";
    for blocks in [two_ways_back, loop_in_a_loop] {
        assert_right_in_outer_lanes(&format!("{SQUARE} {head}\n {blocks}\n label done\n B[j, i] = h(other, z)"));
    }
}

#[test]
fn each_copy_and_lane_has_its_own_temporaries() {
    let example = Example::new(
        "params n\n buffer t[*]\n array A[n, n], y[n]
         S[i] at 0 0 : 0 <= i < n\n t[i] = f(y[i])
         T[i, j] at 0 1 0 : 0 <= i < n and 0 <= j < i\n t[i] = g(t[i], A[j, i])
         U[i] at 0 2 : 0 <= i < n\n y[i] = t[i]",
    );
    let folding = Folding { folded: vec![Some(0)], period: None };
    let (at, fold) = (example.at("S", 0), Step::Fold { buffer: ArrayId(0), folding });
    let (lanes, copies) = (Step::Lanes { at, count: 2 }, Step::Jam { at, copies: 3 });
    assert_right(&example, &[lanes.clone(), copies.clone(), Step::Threads(at), fold]);
    assert_right(&example, &[lanes, copies, Step::Hold]);
}

#[test]
fn copies_keep_a_dependence_that_the_inner_loop_orders() {
    let example = Example::new(&format!(
        "{HEAD} S[i, j] at 0 0 0 : 0 < i < n and 0 < j < n\n A[i, j] = f(A[i - 1, j + 1], A[i, j - 1])"
    ));
    let skew = Step::Skew { at: example.at("S", 1), by_depth: 0, factor: 1 };
    assert_right(&example, &[skew, Step::Jam { at: example.at("S", 0), copies: 4 }]);
}

#[test]
fn a_product_has_edges_on_every_side() {
    for domain in ["0 <= j < n", "i <= j < n"] {
        let example = Example::new(&PRODUCT.replace("0 <= j < n", domain));
        for threads in [false, true] {
            let product = Product { threads, ..small_product() };
            assert_right(&example, &[Step::Pack { part: example.part("S"), depth: 0, product: Box::new(product) }]);
        }
    }
}

/// The text form has only doubles. This makes bytes of `A` and `B`, and 32-bit integers of all else.
fn make_integers(scop: &mut Scop) {
    for array in &mut scop.arrays {
        array.element = Ty::int(if ["A", "B"].contains(&array.name.as_str()) { 1 } else { 4 });
        let in_elements = |stride: &Poly<ParamId>| stride.scale_down(8).scale(array.element.bytes.into());
        array.strides = array.strides.iter().map(in_elements).collect();
    }
    for node in &mut scop.stmts[0].body {
        node.ty = node.access().map_or(Ty::int(4), |access| scop.arrays[access.array].element);
        match node.operation().map(|operation| operation.opcode) {
            Some(Opcode::FAdd) => node.op = Op::Compute(Operation::plain(Opcode::Add)),
            Some(Opcode::FMul) => node.op = Op::Compute(Operation::plain(Opcode::Mul)),
            _ => {}
        }
    }
}

#[test]
fn signed_bytes_with_a_zero_point_are_packed_as_words() {
    let mut example = Example::new(
        "params n\n array A[n, n], B[n, n], C[n, n], zero[1]
         S[i, j, k] at 0 0 0 0 : 0 <= i < n and 0 <= j < n and 0 <= k < n
           C[i, j] = add(C[i, j], mul(sext(A[i, k]), sub(sext(B[j, k]), zero[0])))",
    );
    make_integers(&mut example.scop);
    let [left, right, zero, write] = [1, 3, 5, 9].map(NodeId);
    let signed = |value, offset| Narrow { value, is_signed: true, offset, subtracts_offset: true };
    for kind in [DotKind::MixedBytes, DotKind::SignedBytes, DotKind::Pairs] {
        let dot = Some(Dot { kind, operands: [signed(left, None), signed(right, Some(zero))] });
        let product = Product { dot, block_sums: 2, right: vec![right], write, ..small_product() };
        assert_right(&example, &[Step::Pack { part: example.part("S"), depth: 0, product: Box::new(product) }]);
    }
}

#[test]
fn a_load_is_kept_across_a_store_to_the_other_turn_alone() {
    for written in ["(t + 1) % 2", "t % 2"] {
        let example = Example::new(&format!(
            "params n\n array A[2, n], x[n]
             S[t, i] at 0 0 0 : 0 <= t < n and 0 <= i < n\n A[{written}, i] = f(A[t % 2, i])
             T[t, i] at 0 0 1 : 0 <= t < n and 0 <= i < n\n x[i] = g(A[t % 2, i], x[i])"
        ));
        assert_right(&example, &[]);
    }
}

/// Styles that are right for the tree, but not for the loops that isl makes of it.
fn assert_caught_unless_dropped(example: &Example, steps: &[Step]) {
    let (scop, tree) = (&example.scop, example.nest_after(steps).unwrap().tree);
    assert_eq!(crate::legality::check(scop, scop, &tree, false), Ok(()));
    let as_asked = ast::loops_of(scop, &tree);
    assert!(check_loops(scop, &tree, &as_asked).unwrap_err().contains("breaks a dependence"));
    assert!(verify(scop, scop, &lowered(scop, &as_asked, 32)).unwrap_err().contains("leave another value"));
    assert_right(example, steps);
}

#[test]
fn copies_go_round_no_loop_that_isl_has_split() {
    let example = Example::new(&format!(
        "{HEAD} S[i, j] at 0 0 0 : 2 <= j < i < n\n A[i, j] = f(A[i, j - 1], B[i - 2, j - 1])
         T[i, j] at 0 0 1 : 2 <= i <= j < n\n B[i, j] = g(B[i, j - 1], A[i - 1, j - 2])"
    ));
    assert_caught_unless_dropped(&example, &[Step::Jam { at: example.at("S", 0), copies: 8 }]);
}

#[test]
fn lanes_go_round_no_loop_that_isl_has_dropped() {
    let example = Example::new(&format!("{HEAD} S[i, j] at 0 0 0 : 0 < i < n and j = i\n x[i] = f(x[i - 1])"));
    assert_caught_unless_dropped(&example, &[Step::Lanes { at: example.at("S", 0), count: 4 }]);
}

#[test]
fn statements_that_take_turns_share_an_iteration() {
    assert_right_in_outer_lanes(
        "S[i, j] at 0 0 0 : 0 <= i < n and 0 < j < n and j mod 2 = 1\n A[j, i] = f(B[j - 1, i])
         T[i, j] at 0 0 1 : 0 <= i < n and 0 < j < n and j mod 2 = 0\n B[j, i] = g(A[j - 1, i])",
    );
}

#[test]
fn a_row_may_skip_values() {
    let example = Example::new(&format!("{HEAD} S[i] at 0 0 : 0 <= i < n\n x[i] = f(x[i - 1])"));
    assert_right(&example, &[Step::Interchange(example.axis(0, "S: 3i"))]);
}

#[test]
fn loops_that_are_not_the_trees_are_caught() {
    let example = Example::new(&format!("{HEAD}{SQUARE} A[i, j] = f(A[i, j])"));
    let (scop, tree) = (&example.scop, example.tree());
    let verdict = |change: fn(&mut ast::Loop)| {
        let mut ast = ast::build(scop, &tree);
        let ast::Ast::For(outer) = &mut ast else { panic!("it is a loop") };
        change(outer);
        check_loops(scop, &tree, &ast).unwrap_err()
    };
    assert_eq!(verdict(|outer| outer.last = outer.last.plus(-1)), "the loops leave out instances of S");
    assert_eq!(verdict(|outer| outer.step = 2), "the loops leave out instances of S");
    assert_eq!(verdict(|outer| outer.first.constant = -1), "the loops run S outside its domain, or out of turn");
}
