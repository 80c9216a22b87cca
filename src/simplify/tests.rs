//! Each step alone, on a model from text. Every result must also pass the check.

use super::*;
use crate::isl::Aff;
use crate::legality;
use crate::model::{Check, Node, Tree};

/// Runs a step on a model, and sets the result against that model.
fn after(text: &str, step: impl FnOnce(&mut Scop)) -> Scop {
    let original = Scop::parse(text).unwrap();
    let mut result = original.clone();
    step(&mut result);
    assert_eq!(legality::check(&original, &result, &Tree::original(&result), false), Ok(()));
    result
}

/// A linear function, with the coordinates called `i`, `j` and `k`.
fn function_text(scop: &Scop, function: &Aff) -> String {
    let linear = function.linear().unwrap();
    let coordinates = ["i", "j", "k"].into_iter().zip(linear.dims);
    let params = scop.params.iter().map(|param| param.name.as_str()).zip(linear.params);
    let mut terms = Vec::new();
    for (name, factor) in coordinates.chain(params) {
        match factor {
            0 => {}
            1 => terms.push(name.to_owned()),
            -1 => terms.push(format!("-{name}")),
            _ => terms.push(format!("{factor}{name}")),
        }
    }
    if linear.constant != 0 || terms.is_empty() {
        terms.push(linear.constant.to_string());
    }
    terms.join(" + ").replace("+ -", "- ")
}

fn access_text(scop: &Scop, access: &Access) -> String {
    let name = &scop.arrays[access.array].name;
    let functions = access.subscripts.iter().flatten();
    let subscripts: Vec<String> = functions.map(|own| function_text(scop, &own.single().unwrap())).collect();
    if subscripts.is_empty() { name.clone() } else { format!("{name}[{}]", subscripts.join(", ")) }
}

/// For each statement, what it writes and what it reads: `y[i] <- y[i], A[i, j]`.
fn accesses(scop: &Scop) -> Vec<String> {
    let list = |stmt: &Stmt, is_wanted: fn(&Node) -> bool| {
        let wanted = stmt.body.iter().filter(|node| is_wanted(node));
        wanted.map(|node| access_text(scop, node.access().unwrap())).collect::<Vec<_>>().join(", ")
    };
    let line = |stmt: &Stmt| format!("{} <- {}", list(stmt, Node::is_write), list(stmt, Node::is_read));
    scop.stmts.iter().map(|stmt| line(stmt).trim_end().to_owned()).collect()
}

#[track_caller]
fn assert_unchanged(text: &str, step: impl FnOnce(&mut Scop)) {
    assert_eq!(accesses(&after(text, step)), accesses(&Scop::parse(text).unwrap()));
}

#[track_caller]
fn assert_set(set: &Set, expected: &str) {
    assert!(set.is_equal(&Set::parse(&format!("[n] -> {{ {expected} }}")).unwrap()), "it is {set}");
}

#[test]
fn the_context_decides_pieces_and_drops_statements() {
    let text = "
        params n : n > 0
        array A[n]
        S[i] at 0 0 : 0 <= i < n
          A[min(i, n)] = 1
        T[] at 1 : n < 0
          A[0] = 2";
    assert_eq!(accesses(&after(text, restrict_to_context)), ["A[i] <-"]);
}

/// The model at its usual sizes. Its check must turn away just the `unusual` ones.
#[track_caller]
fn at_usual_sizes(text: &str, unusual: &str) -> Scop {
    let result = after(text, |scop| {
        assume_usual_sizes(scop);
        restrict_to_context(scop);
    });
    let [Check::Avoid(avoided)] = &result.checks[..] else { panic!("there is one step") };
    assert_set(avoided, unusual);
    result
}

#[test]
fn the_one_round_of_a_loop_with_a_bound_of_zero_is_left_to_the_original() {
    let text = "
        params n
        array A[n, n]
        S[i, j] at 0 0 0 : 0 <= i < 9 and (0 <= j < n or (j = 0 and n <= 0))
          A[i, j] = 1";
    let result = at_usual_sizes(text, ": n <= 0");
    assert_set(&result.stmts[0].domain, "[i, j] : 0 <= i < 9 and 0 <= j < n");

    let two_strips = text.replace("j = 0 and n <= 0", "n + 5 <= j < n + 9");
    assert!(after(&two_strips, assume_usual_sizes).checks.is_empty());
}

#[test]
fn a_first_round_that_always_runs_joins_the_others() {
    let text = "
        params n
        array A[n, n]
        S[i, j] at 0 0 0 : 0 <= j < 9 and (i = 0 or 0 < 8i < n)
          A[i, j] = 1";
    let result = at_usual_sizes(text, ": n <= 0");
    assert_eq!(result.stmts[0].domain.disjunct_count(), 1);
}

#[test]
fn a_sum_that_may_have_no_terms_is_left_with_one_variable() {
    let text = "
        params n
        array A[n, n], y[n]
        phi sum, last
        S[i] at 0 0 : 0 <= i < 9
          sum = 0
          last = 0
        T[i, j] at 0 1 0 : 0 <= i < 9 and 0 <= j < n
          let next = fadd(sum, A[i, j])
          sum = next
          last = next
        U[i] at 0 2 : 0 <= i < 9
          y[i] = last";
    let result = after(text, |scop| {
        assume_usual_sizes(scop);
        run_steps(scop);
    });
    assert_eq!(accesses(&result)[1], "sum_buffer[i] <- sum_buffer[i], A[i, j]");
}

const TWO_BLOCKS: &str = "
    params n
    array A[n], B[n]
    scalar t
    S[i] at 0 0 : 0 <= i < n
      t = f(A[i])
    T[i] at 0 1 : 0 <= i < n
      B[i] = g(t)";

#[test]
fn blocks_merge_if_they_run_together() {
    assert_eq!(accesses(&after(TWO_BLOCKS, merge::merge_blocks)), ["t, B[i] <- A[i]"]);
    assert_unchanged(&TWO_BLOCKS.replace("at 0 1 : 0", "at 0 1 : 1"), merge::merge_blocks);
    assert_unchanged(&TWO_BLOCKS.replace("at 0 1", "at 1 0"), merge::merge_blocks);
}

#[test]
fn a_result_is_copied_out_if_its_loop_has_run() {
    let text = "
        params n
        array A[n]
        result r
        S[i] at 0 0 : 0 <= i < n
          r = f(A[i])";
    let result = after(text, escapes::copy_out);
    assert_eq!(accesses(&result), ["r_inner <- A[i]", "r <- r_inner"]);
    assert_set(&result.stmts[1].domain, "[] : n > 0");
}

#[test]
fn scalars_that_only_feed_each_other_go() {
    let text = "
        params n
        array A[n]
        scalar s, t, u
        S[i] at 0 0 : 0 <= i < n
          s = f(t)
          t = g(s)
          u = h(u)
        T[i] at 0 1 : 0 <= i < n
          A[i] = u";
    assert_eq!(accesses(&after(text, dead::drop_unused_scalars)), ["u <- u", "A[i] <- u"]);
}

#[test]
fn a_write_is_idle_unless_an_access_comes_between() {
    let with = |body: &str| format!("params n\n array A[n], B[n]\n S[i] at 0 0 : 0 <= i < n\n {body}");
    let dropped = |body: &str| accesses(&after(&with(body), dead::drop_idle_writes));
    assert_eq!(dropped("let x = A[i]\n B[i] = x\n A[i] = x"), ["B[i] <- A[i]"]);
    assert_eq!(dropped("A[i] = B[i]\n A[i] = 2"), ["A[i] <-"]);
    assert_unchanged(&with("let x = A[i]\n A[0] = 1\n A[i] = x"), dead::drop_idle_writes);
    assert_unchanged(&with("A[i] = 1\n B[i] = A[0]\n A[i] = 2"), dead::drop_idle_writes);
}

#[test]
fn a_scalar_that_is_read_after_its_loop_is_written_in_the_last_iteration_alone() {
    let text = "
        params n : n > 0
        array A[n], B[n]
        scalar t
        S[i] at 0 0 : 0 <= i < n
          t = f(A[i])
        T[] at 1
          B[0] = t";
    let result = after(text, |scop| {
        restrict_to_context(scop);
        dead::drop_dead_writes(scop, &[]);
    });
    assert_set(&result.stmts[0].domain, "[i] : i = n - 1 and n > 0");
}

#[test]
fn a_value_that_is_read_after_two_loops_gets_a_second_scalar() {
    let text = "
        params n : n > 0
        array A[n, n], y[n], z[n]
        scalar t
        S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < n
          t = f(A[i, j])
        T[i] at 0 1 : 0 <= i < n
          y[i] = t
        U[] at 1
          z[0] = t";
    let separate = |scop: &mut Scop| _ = last_values::separate(scop);
    assert_eq!(accesses(&after(text, separate)), ["t <- A[i, j]", "y[i], t_last <- t", "z[0] <- t_last"]);
    // The last row would not be copied.
    assert_unchanged(&text.replace("at 0 1 : 0 <= i < n", "at 0 1 : 0 <= i < n - 1"), separate);
}

const HOISTED: &str = "
    params n
    array A[n, n], x[n]
    scalar t
    S[i] at 0 0 : 0 <= i < n
      t = x[i]
    T[i, j] at 0 1 0 : 0 <= i < n and 0 <= j < n
      A[i, j] = g(t)";

#[test]
fn a_hoisted_load_is_repeated_while_its_cell_is_intact() {
    assert_eq!(accesses(&after(HOISTED, forward::forward)), ["A[i, j] <- x[i]"]);
    assert_unchanged(&HOISTED.replace("A[i, j] =", "x[j] ="), forward::forward);
}

#[test]
fn only_a_cheap_expression_is_computed_again() {
    let computed = |value: &str| HOISTED.replace("t = x[i]", &format!("t = {value}"));
    assert_eq!(accesses(&after(&computed("mul(x[i], x[0])"), forward::forward)), ["A[i, j] <- x[i], x[0]"]);
    assert_unchanged(&computed("div(x[i], x[0])"), forward::forward);
    assert_unchanged(&computed("freeze(x[i])"), forward::forward);
    assert_unchanged(&computed("a(b(c(d(e(x[i])))))"), forward::forward);
    assert_unchanged(&computed("mul(x[i], 2)").replace("A[i, j] =", "x[j] ="), forward::forward);
}

const ROW_SUMS: &str = "
    params n : n > 0
    array A[n, n], y[n]
    phi sum
    S[i] at 0 0 : 0 <= i < n
      sum = 0
    T[i, j] at 0 1 0 : 0 <= i < n and 0 <= j < n
      sum = fadd(sum, A[i, j])
    U[i] at 0 2 : 0 <= i < n
      y[i] = sum";

fn move_accumulators(scop: &mut Scop) {
    webs::map_onto_arrays(scop, &[]);
}

#[test]
fn an_accumulator_moves_into_the_cell_that_it_ends_in() {
    assert_eq!(accesses(&after(ROW_SUMS, move_accumulators)), ["y[i] <-", "y[i] <- y[i], A[i, j]"]);
}

#[test]
fn an_accumulator_stays_out_of_a_cell_whose_old_value_is_needed() {
    assert_unchanged(&ROW_SUMS.replace("y[i] = sum", "y[i] = fadd(y[i], sum)"), move_accumulators);
    assert_unchanged(&ROW_SUMS.replace("A[i, j])", "y[j])"), move_accumulators);
}

#[test]
fn a_scalar_gets_a_cell_for_each_iteration_in_which_it_is_private() {
    let expand = |scop: &mut Scop| webs::expand(scop, &[]);
    let expected = ["sum_buffer[i] <-", "sum_buffer[i] <- sum_buffer[i], A[i, j]", "y[i] <- sum_buffer[i]"];
    assert_eq!(accesses(&after(ROW_SUMS, expand)), expected);
    // A running total.
    assert_unchanged(&ROW_SUMS.replace("at 0 0 : 0 <= i < n", "at 0 0 : i = 0"), expand);
}

const SCRATCH_ROW: &str = "
    params n : n > 0
    array A[n, n], row[n]
    S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < n
      row[j] = 0
    T[i, j, k] at 0 0 1 0 : 0 <= i < n and 0 <= j < n and 0 <= k < n
      row[j] = fadd(row[j], A[i, k])
    U[i, j] at 0 1 0 : 0 <= i < n and 0 <= j < n
      A[i, j] = row[j]";

#[test]
fn each_iteration_gets_its_own_scratch_row_and_the_last_is_copied_back() {
    let result = after(SCRATCH_ROW, temporaries::expand_rows);
    let expected = [
        "row_buffer[i, j] <-",
        "row_buffer[i, j] <- row_buffer[i, j], A[i, k]",
        "A[i, j] <- row_buffer[i, j]",
        "row[j] <- row_buffer[i, j]",
    ];
    assert_eq!(accesses(&result), expected);
    assert_set(&result.stmts[3].domain, "[i, j] : i = n - 1 and 0 <= j < n");
    assert_unchanged(&SCRATCH_ROW.replace("row[j] = 0", "row[j] = f(row[j])"), temporaries::expand_rows);
}

#[test]
fn a_subscript_becomes_the_coordinate() {
    let text = "
        params n
        array A[n, n], x[n]
        S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < n - i
          A[i, i + j] = x[i + j]";
    let result = after(text, rebase::rebase);
    assert_eq!(accesses(&result), ["A[i, j] <- x[j]"]);
    assert_set(&result.stmts[0].domain, "[i, j] : 0 <= i <= j < n");
}

#[test]
fn any_field_of_an_element_turns_a_loop_that_runs_down() {
    let text = "
        params n
        array z[*]
        S[i] at 0 0 : 0 <= i < n
          z[2n - 1 - 2i] = 0";
    let turned = Scop::parse(&text.replace("2n - 1 - 2i", "2i + 1")).unwrap();
    assert_eq!(accesses(&after(text, rebase::rebase)), accesses(&turned));
}

#[test]
fn a_sum_keeps_its_direction_and_a_window_its_counter() {
    let sum = "
        params n
        array x[n], y[n]
        S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < i
          y[i] = fadd(y[i], x[i - j])";
    assert_eq!(accesses(&after(sum, rebase::rebase)), ["y[i] <- y[i], x[-j]"]);
    assert_unchanged(&sum.replace("j < i", "j < 5"), rebase::rebase);
}

#[test]
fn statements_that_share_a_freeze_stay_together() {
    let shared = |operation: &str| {
        let text =
            "params n\n array x[n], y[n], z[n]\n S[i] at 0 0 : 0 <= i < n\n let v = OP(x[i])\n y[i] = v\n z[i] = v";
        after(&text.replace("OP", operation), |scop| scop.split_statements(Granularity::Store)).stmts.len()
    };
    assert_eq!([shared("fneg"), shared("freeze")], [2, 1]);
}

#[test]
fn each_field_of_a_deep_sum_gets_a_statement() {
    let text = "
        params n
        array A[n, n], B[n, n], C[n, n]
        S[i, j, k] at 0 0 0 0 : 0 <= i < n and 0 <= j < n and 0 <= k < n
          let b = B[k, j]
          C[2i, j] = fmuladd(A[2i, k], b, C[2i, j])
          C[2i + 1, j] = fmuladd(A[2i + 1, k], b, C[2i + 1, j])";
    let expected = ["C[2i, j] <- B[k, j], A[2i, k], C[2i, j]", "C[2i + 1, j] <- B[k, j], A[2i + 1, k], C[2i + 1, j]"];
    assert_eq!(accesses(&after(text, fields::separate)), expected);
    assert_unchanged(
        &text.replace("b, C[2i + 1, j])", "b, C[2i, j])").replace("C[2i, j] =", "B[k, j] ="),
        fields::separate,
    );
}

#[test]
fn a_running_total_leaves_a_statement_with_much_other_work() {
    let text = "
        params n
        array A[n, n], B[n, n], total[1]
        S[i, j] at 0 0 0 : 0 < i < n and 0 < j < n
          let new = a(b(c(d(e(f(A[i - 1, j], A[i, j - 1], A[i, j]))))))
          B[i, j] = new
          total[0] = fadd(total[0], new)";
    let [work, sum] = &accesses(&after(text, totals::set_apart))[..] else { panic!("there are two statements") };
    assert!(work.starts_with("B[i, j], ") && !work.contains("total[0]"), "{work}");
    assert!(sum.starts_with("total[0] <- ") && !sum.contains("A["), "{sum}");
    assert_unchanged(&text.replace("a(b(c(d(e(f(", "f(").replace("))))))", ")"), totals::set_apart);
}

#[test]
fn a_grid_that_is_copied_back_stays_in_place_and_is_copied_whole() {
    let text = "
        params n, m, p, q, steps
        array u[n], v[n]
        S[t, i] at 0 0 0 : 0 <= t < steps and 0 < i < n
          v[i + p] = fadd(u[i + q - 1], u[i + q + 1])
        T[t, i] at 0 1 0 : 0 <= t < steps and 0 <= i < m
          u[i] = v[i]";
    let usual = |text: &str| copied_back::usual_parameters(&Scop::parse(text).unwrap());
    let [found] = &usual(text)[..] else { panic!("there is one pair") };
    let expected = "[n, m, p, q, steps] -> { : p = q and p >= -1 and n + p <= m and n >= 2 and steps > 0 }";
    assert!(found.is_equal(&Set::parse(expected).unwrap()), "it is {found}");
    let shift = text.replace("fadd(u[i + q - 1], u[i + q + 1])", "fneg(u[i + q])");
    let plain = text.replace(" + p", "").replace(" + q", "").replace("i < m", "i < n");
    assert!(usual(&shift).is_empty() && usual(&plain).is_empty());
}
