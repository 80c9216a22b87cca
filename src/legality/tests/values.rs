use super::assert_caught;
use crate::isl::Set;
use crate::legality::{Verdict, check};
use crate::model::{Check, NodeId, Op, Scop, Tree};

fn edited(original: &str, rewritten: &str, edit: impl Fn(&mut Scop, &mut Scop)) -> Verdict {
    let (mut original, mut result) = Scop::parse_rewrite(original, rewritten).unwrap();
    edit(&mut original, &mut result);
    check(&original, &result, &Tree::original(&result), false)
}

fn rewrite(original: &str, rewritten: &str) -> Verdict {
    edited(original, rewritten, |_, _| {})
}

/// The statements alone, as a rewrite that changes nothing.
fn statements(text: &str) -> &str {
    &text[text.find("S[").unwrap()..]
}

const DOT: &str = "
    params n, m : n > 0 and m > 0
    array A[n, m], y[n]
    phi sum
    S[i] at 0 0 : 0 <= i < n
      sum = 0
    T[i, j] at 0 1 0 : 0 <= i < n and 0 <= j < m
      let old = sum
      let new = fadd(old, A[i, j])
      y[i] = new
      sum = new";

const DOT_IN_PLACE: &str = "
    S[i] at 0 0 : 0 <= i < n
      y[i] = 0
    T[i, j] at 0 1 0 : 0 <= i < n and 0 <= j < m
      let old = y[i]
      let new = fadd(old, A[i, j])
      y[i] = new";

#[test]
fn an_accumulator_may_live_in_the_cell_that_it_ends_in() {
    assert_eq!(rewrite(DOT, statements(DOT)), Ok(()));
    assert_eq!(rewrite(DOT, DOT_IN_PLACE), Ok(()));
}

#[test]
fn an_accumulator_may_live_in_a_buffer() {
    let rewritten = format!("buffer B[*]\n{}", statements(DOT).replace("sum", "B[i]"));
    assert_eq!(rewrite(DOT, &rewritten), Ok(()));
    assert_caught(rewrite(DOT, &rewritten.replace("B[i] = 0", "B[i + 1] = 0")), "T reads a different value from B");
}

#[test]
fn a_wrong_first_value_is_caught() {
    assert_caught(rewrite(DOT, &DOT_IN_PLACE.replace("y[i] = 0", "y[i] = 1")), "T reads a different value from y");
}

#[test]
fn a_cell_must_not_be_cleared_when_the_loop_that_writes_it_is_empty() {
    assert_caught(rewrite(&DOT.replace("m > 0", "m >= 0"), DOT_IN_PLACE), "writes cells of y that the source does not");
}

#[test]
fn only_the_last_write_of_a_cell_has_to_stay() {
    let only = |instances| statements(DOT).replace("y[i] = new", &format!("y[i] = new if {instances}"));
    assert_eq!(rewrite(DOT, &only("j = m - 1")), Ok(()));
    assert_caught(rewrite(DOT, &only("j = 0")), "y ends with different values");
    assert_caught(rewrite(DOT, &statements(DOT).replace("y[i] = new", "")), "y ends with different values");
}

#[test]
fn a_changed_computation_is_caught() {
    let changed = |from, to| rewrite(DOT, &statements(DOT).replace(from, to));
    assert_caught(changed("fadd", "fsub"), "T computes a different value");
    assert_caught(changed("old, A[i, j]", "A[i, j], old"), "T computes a different value");
    assert_caught(changed("y[i] = new", "y[i] = old"), "T writes a different value to y");
}

#[test]
fn an_instance_that_the_source_lacks_is_caught() {
    assert_caught(
        rewrite(DOT, &statements(DOT).replace("j < m", "j <= m")),
        "an iteration that the source does not have",
    );
}

#[test]
fn the_context_must_hold_all_valid_parameters() {
    let narrow =
        |_: &mut Scop, result: &mut Scop| result.context = Set::parse("[n, m] -> { : n > 1 and m > 0 }").unwrap();
    assert_caught(edited(DOT, statements(DOT), narrow), "the context leaves out");
}

#[test]
fn a_further_assumption_must_be_part_of_the_run_time_check() {
    let large = Set::parse("[n, m] -> { : n > 1 }").unwrap();
    let unchecked = |_: &mut Scop, result: &mut Scop| result.assumed = large.clone();
    assert_caught(edited(DOT, statements(DOT), unchecked), "the context leaves out");
    let checked = |_: &mut Scop, result: &mut Scop| {
        result.assumed = large.clone();
        result.checks.push(Check::Avoid(large.complement()));
    };
    assert_eq!(edited(DOT, statements(DOT), checked), Ok(()));
}

#[test]
fn coordinates_may_change_if_the_counters_follow() {
    let original = "params n\n array A[n]\n S[i] at 0 0 : 0 <= i < n\n let x = A[n - i]\n A[n - i - 1] = f(x)";
    let reversed = |counter| {
        rewrite(original, &format!("S[k] counts [{counter}] at 0 0 : 0 < k <= n\n let x = A[k]\n A[k - 1] = f(x)"))
    };
    assert_eq!(reversed("n - k"), Ok(()));
    assert_caught(reversed("k - 1"), "S reads a different value from A");
    assert_caught(reversed("0"), "stand for the same iteration");
}

#[test]
fn a_changed_formula_is_caught() {
    let original = "params n\n array A[n]\n S[i] at 0 0 : 0 <= i < n\n let x = (2i)\n A[i] = x";
    assert_eq!(rewrite(original, &statements(original).replace("2i", "min(2i, 2n)")), Ok(()));
    assert_caught(rewrite(original, &statements(original).replace("2i", "min(2i, n)")), "S computes a different value");
}

const CARRIED: &str = "
    params n : n > 0
    array A[n], B[n]
    phi last
    S[] at 0
      let first = A[0]
      last = first
    T[i] at 1 0 : 0 <= i < n
      let old = last
      let next = A[i + 1]
      B[i] = f(old, next)
      last = next";

#[test]
fn a_carried_load_may_be_repeated() {
    let reloaded = "T[i] at 1 0 : 0 <= i < n\n let old = A[i]\n let next = A[i + 1]\n B[i] = f(old, next)";
    assert_eq!(rewrite(CARRIED, reloaded), Ok(()));
    assert_caught(rewrite(CARRIED, &reloaded.replace("A[i]", "A[0]")), "T reads a different value from A");
    let overwriting = |text: &str| text.replace("B[i]", "A[i + 1]");
    assert_caught(rewrite(&overwriting(CARRIED), &overwriting(reloaded)), "T reads a different value from A");
}

#[test]
fn an_expression_may_move_to_its_consumer_while_its_operands_last() {
    let original = "
        params n
        array A[n], B[n, n]
        scalar t
        S[i] at 0 0 : 0 <= i < n
          let a = A[i]
          let x = fmul(a, 2)
          t = x
        T[i, j] at 0 1 0 : 0 <= i < n and 0 <= j < n
          let y = g(t)
          B[i, j] = y";
    let forwarded = "
        T[i, j] at 0 1 0 : 0 <= i < n and 0 <= j < n
          let a = A[i] via [i]
          let x = fmul(a, 2) via [i]
          let y = g(x)
          B[i, j] = y";
    assert_eq!(rewrite(original, forwarded), Ok(()));
    assert_caught(rewrite(original, &forwarded.replace("[i]", "[j]")), "T computes a different value");
    let overwriting = |text: &str| text.replace("B[i, j]", "A[j]");
    assert_caught(rewrite(&overwriting(original), &overwriting(forwarded)), "T reads a different value from A");
}

#[test]
fn a_value_may_be_handed_on_through_any_number_of_iterations() {
    let original = "
        params n, m : 0 < m < n
        array A[n], y[1]
        phi sum
        S[] at 0
          sum = y[0]
        T[i] at 1 0 : 0 <= i < m
          let old = sum
          sum = fadd(old, A[i])
        Idle[i] at 1 1 : m <= i < n
          sum = sum
        U[] at 2
          y[0] = sum";
    let in_place = "T[i] at 1 0 : 0 <= i < m\n let old = y[0]\n y[0] = fadd(old, A[i])";
    assert_eq!(rewrite(original, in_place), Ok(()));
    assert_caught(rewrite(original, &in_place.replace("< m", "< m - 1")), "y ends with different values");
}

#[test]
fn a_split_must_not_move_a_read_past_a_write() {
    let original = "params n\n array A[n], B[n]\n S[i] at 0 0 : 0 <= i < n\n let x = A[i]\n A[i] = 0\n B[i] = x";
    let (clear, copy) = ("S[i] at 0 0 : 0 <= i < n\n A[i] = 0", "S.b[i] at 0 0 : 0 <= i < n\n let x = A[i]\n B[i] = x");
    assert_eq!(rewrite(original, &format!("{copy}\n{clear}")), Ok(()));
    assert_caught(rewrite(original, &format!("{clear}\n{copy}")), "S.b reads a different value from A");
}

#[test]
fn a_row_may_be_expanded_if_its_last_values_are_copied_out() {
    let original = "
        params n : n > 0
        array A[n, n], row[n]
        S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < n
          let x = f(A[i, j])
          row[j] = x
        T[i, j] at 0 1 0 : 0 <= i < n and 0 <= j < n
          let y = row[j]
          A[i, j] = y";
    let expanded = |copy_out: &str| {
        let text = statements(original).replace("row[j]", "rows[i, j]").replace("= x\n", &format!("= x\n{copy_out}\n"));
        rewrite(original, &format!("buffer rows[*, *]\n{text}"))
    };
    assert_eq!(expanded("row[j] = x if i = n - 1"), Ok(()));
    assert_caught(expanded(""), "row ends with different values");
}

#[test]
fn an_escaping_scalar_keeps_its_last_value() {
    let original = "params n\n array A[n]\n result r\n S[i] at 0 0 : 0 <= i < n\n r = A[i]";
    assert_eq!(rewrite(original, &statements(original).replace("0 <= i", "0 <= i = n - 1")), Ok(()));
    assert_caught(rewrite(original, &statements(original).replace("< n", "< n - 1")), "r ends with different values");
}

#[test]
fn accesses_to_unknown_cells_must_stay_as_they_are() {
    let original =
        "params n\n array H[n], I[n]\n S[i] at 0 0 : 0 <= i < n\n let p = I[i]\n H[*p]? = f(H[*p])\n H[0] = 0";
    assert_eq!(rewrite(original, statements(original)), Ok(()));
    assert_caught(rewrite(original, &format!("{} if i = n - 1", statements(original))), "a different value from H");
}

#[test]
fn a_computation_must_stay_under_its_branch() {
    let text =
        "params n\n array A[n]\n S[i] at 0 0 : 0 <= i < n\n let a = A[i]\n let l = l()\n let b = b(a)\n let then = l()
        let q = div(a)\n let end = l()\n A[i] = a";
    let branch = |scop: &mut Scop| {
        let body = &mut scop.stmts[0].body;
        [1, 3, 5].into_iter().for_each(|node| body[node].op = Op::Label);
        body[2].op = Op::Branch(vec![NodeId(3), NodeId(5)]);
    };
    let in_order = |order: [usize; 7]| {
        edited(text, statements(text), |original, result| {
            branch(original);
            branch(result);
            result.stmts[0].keep(&order.map(NodeId));
        })
    };
    assert_eq!(in_order([0, 1, 2, 3, 4, 5, 6]), Ok(()));
    assert_caught(in_order([0, 4, 1, 2, 3, 5, 6]), "S computes a different value");
    assert_caught(in_order([0, 1, 3, 2, 4, 5, 6]), "the control flow inside S has changed");
}

#[test]
fn imported_accesses_are_taken_on_trust() {
    let (original, result) = Scop::parse_rewrite(DOT, &DOT_IN_PLACE.replace("y[i]", "y[0]")).unwrap();
    assert_eq!(check(&original, &result, &Tree::original(&result), true), Ok(()));
    assert_caught(check(&original, &result, &Tree::original(&result), false), "y ends with different values");
}

#[test]
fn a_freeze_must_not_be_repeated() {
    let original =
        "params n\n array x[n], y[n], z[n]\n S[i] at 0 0 : 0 <= i < n\n let v = OP(x[i])\n y[i] = v\n z[i] = v";
    let split = "S[i] at 0 0 : 0 <= i < n\n let v = OP(x[i])\n y[i] = v
                 S.b[i] at 0 1 : 0 <= i < n\n let v = OP(x[i])\n z[i] = v";
    let with = |operation: &str| rewrite(&original.replace("OP", operation), &split.replace("OP", operation));
    assert_eq!(with("fneg"), Ok(()));
    assert_caught(with("freeze"), "S.b repeats a freeze");
}
