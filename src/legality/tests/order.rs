use super::assert_caught;
use crate::isl::{Aff, Set};
use crate::legality::{Verdict, check};
use crate::model::{AccessRef, Part, Scop, StmtId, Style, Tree};

/// A part in the coordinates `i`, `j` and `k`, with rows such as `"i; j"`.
fn part(scop: &Scop, stmt: usize, rows: &str) -> Part {
    let coordinates = ["i", "j", "k"][..scop.stmts[stmt].depth()].join(", ");
    let row = |row| Aff::parse(&format!("[n] -> {{ [{coordinates}] -> [({row})] }}")).unwrap();
    Part { rows: rows.split_terminator(';').map(row).collect(), ..Part::whole(scop, StmtId(stmt)) }
}

fn leaf(scop: &Scop, stmt: usize, rows: &str) -> Tree {
    Tree::Leaf(part(scop, stmt, rows))
}

fn nest(styles: &[Style], body: Tree) -> Tree {
    styles.iter().rfold(body, |body, style| Tree::Loop(style.clone(), Box::new(body)))
}

fn plain() -> Style {
    Style::default()
}

fn lanes(count: u32) -> Style {
    Style { lanes: Some(count), ..plain() }
}

fn copies(count: u32) -> Style {
    Style { copies: Some(count), ..plain() }
}

fn threads() -> Style {
    Style { threads: true, ..plain() }
}

fn verdict(scop: &Scop, tree: &Tree) -> Verdict {
    check(scop, scop, tree, false)
}

/// One statement in a square of `i` and `j`.
fn square(body: &str) -> Scop {
    Scop::parse(&format!("params n\n array A[n, n], x[n]\n S[i, j] at 0 0 0 : 0 <= i, j < n\n{body}")).unwrap()
}

fn run(body: &str, rows: &str, styles: &[Style]) -> Verdict {
    let scop = square(body);
    verdict(&scop, &nest(styles, leaf(&scop, 0, rows)))
}

const DIAGONAL: &str = "A[i, j] = f(A[i - 1, j + 1])";

#[test]
fn an_interchange_must_keep_distances_positive() {
    assert_eq!(run("A[i, j] = f(A[i - 1, j - 1])", "j; i", &[plain(), plain()]), Ok(()));
    let expected = "the schedule runs instances of S out of order, which breaks a dependence on A";
    assert_caught(run(DIAGONAL, "j; i", &[plain(), plain()]), expected);
    assert_caught(run("A[i, j] = f(A[i + 1, j - 1])", "j; i", &[plain(), plain()]), expected);
    assert_caught(run("A[0, i + j] = 0", "j; i", &[plain(), plain()]), expected);
}

#[test]
fn tiles_need_a_skew_where_a_distance_is_negative() {
    let styles = [plain(), plain(), plain(), plain()];
    assert_eq!(run(DIAGONAL, "floor(i/32); floor((i + j)/32); i; j", &styles), Ok(()));
    assert_caught(run(DIAGONAL, "floor(i/32); floor(j/32); i; j", &styles), "out of order");
}

#[test]
fn threads_carry_no_dependence() {
    assert_eq!(run(DIAGONAL, "i; j", &[plain(), threads()]), Ok(()));
    assert_caught(run(DIAGONAL, "i; j", &[threads(), plain()]), "on different threads");
}

#[test]
fn a_jam_is_an_interchange_among_neighbours() {
    assert_eq!(run("A[i, j] = f(A[i - 1, j])", "i; j", &[copies(4), lanes(8)]), Ok(()));
    assert_caught(run(DIAGONAL, "i; j", &[copies(4), plain()]), "out of order");
    assert_eq!(run("A[i, j] = f(A[i - 4, j + 1])", "i; j", &[copies(4), plain()]), Ok(()));
    assert_caught(run("A[i, j] = f(A[i - 3, j + 1])", "2i; j", &[copies(4), plain()]), "out of order");
}

#[test]
fn lanes_read_before_they_write() {
    assert_eq!(run("A[i, j] = f(A[i, j + 1])", "i; j", &[plain(), lanes(8)]), Ok(()));
    assert_eq!(run("A[i, j] = f(A[i, j - 8])", "i; j", &[plain(), Style { copies: Some(2), ..lanes(8) }]), Ok(()));
    assert_caught(run("A[i, j] = f(A[i, j - 7])", "i; j", &[plain(), lanes(8)]), "in the lanes of one vector");
    assert_caught(run("x[i] = A[i, j]", "i; j", &[plain(), lanes(8)]), "in the lanes of one vector");
}

#[test]
fn a_reduction_may_be_reordered_but_not_run_at_once() {
    const SUM: &str = "x[0] = add(x[0], A[i, j])";
    assert_eq!(run(SUM, "-j; i", &[copies(2), plain()]), Ok(()));
    assert_caught(run(&SUM.replace("add", "fadd"), "j; i", &[plain(), plain()]), "out of order");
    assert_caught(run(&format!("{SUM}\n x[0] = mul(x[0], 2)"), "j; i", &[plain(), plain()]), "out of order");
    assert_caught(run(SUM, "i; -j", &[plain(), lanes(4)]), "in the lanes of one vector");
    assert_caught(run(SUM, "-i; j", &[threads(), plain()]), "on different threads");
}

#[test]
fn an_unknown_cell_may_be_any() {
    assert_eq!(run("x[*A[i, j]]? = 0", "i; j", &[copies(1), copies(2)]), Ok(()));
    assert_caught(run("x[*A[i, j]]? = 0", "j; i", &[plain(), plain()]), "out of order");
}

fn two_loops(declaration: &str, first: &str, second: &str) -> Scop {
    let domain = "0 <= i < n";
    Scop::parse(&format!(
        "params n\n array A[n], B[n]\n{declaration}\nS[i] at 0 0 : {domain}\n{first}\nT[i] at 1 0 : {domain}\n{second}"
    ))
    .unwrap()
}

fn fused(scop: &Scop, style: Style, second_row: &str) -> Verdict {
    verdict(scop, &nest(&[style], Tree::sequence([leaf(scop, 0, "i"), leaf(scop, 1, second_row)])))
}

#[test]
fn fusion_needs_a_shift_to_reach_ahead() {
    let scop = two_loops("", "A[i] = 0", "B[i] = A[i + 1]");
    assert_eq!(fused(&scop, lanes(4), "i + 1"), Ok(()));
    assert_caught(fused(&scop, plain(), "i"), "the schedule runs T before S, which breaks a dependence on A");
    let swapped = [1, 0].map(|stmt| nest(&[plain()], leaf(&scop, stmt, "i")));
    assert_caught(verdict(&scop, &Tree::sequence(swapped)), "T before S");
}

#[test]
fn jammed_iterations_pass_each_leaf_together() {
    let text = "params n\n array A[n], B[n]
        S[i] at 0 0 : 0 <= i < n\n A[i] = B[i - 1]
        T[i] at 0 1 : 0 <= i < n\n B[i] = 0";
    let scop = Scop::parse(text).unwrap();
    assert_eq!(fused(&scop, plain(), "i"), Ok(()));
    assert_caught(fused(&scop, copies(2), "i"), "S before T");
}

#[test]
fn each_instance_runs_once() {
    let scop = square("A[i, j] = 0");
    let pieces = |conditions: &[&str]| {
        let piece = |condition: &&str| {
            let domain = Set::parse(&format!("[n] -> {{ [i, j] : 0 <= j < n and {condition} }}")).unwrap();
            nest(&[plain(), plain()], Tree::Leaf(Part { domain, ..part(&scop, 0, "i; j") }))
        };
        verdict(&scop, &Tree::sequence(conditions.iter().map(piece)))
    };
    assert_eq!(pieces(&["j <= i < n", "0 <= i < j"]), Ok(()));
    assert_caught(pieces(&["j < i < n", "0 <= i < j"]), "leaves out instances of S");
    assert_caught(pieces(&["j <= i < n", "0 <= i <= j"]), "instances of S twice");
    assert_caught(pieces(&["0 <= i <= n"]), "outside its domain");
    assert_caught(run("A[i, j] = 0", "i + j", &[plain()]), "at the same time");
    assert_caught(run("A[i, j] = 0", "i; j", &[plain()]), "one row for each loop");
}

#[test]
fn a_held_cell_is_steady_and_private() {
    let holding = |body: &str, outer: Style| {
        let scop = square(body);
        let held = vec![AccessRef { stmt: StmtId(0), node: scop.stmts[0].writes()[0] }];
        verdict(&scop, &nest(&[outer, Style { held, ..plain() }], leaf(&scop, 0, "i; j")))
    };
    assert_eq!(holding("x[i] = f(x[i], A[i, j])", copies(4)), Ok(()));
    assert_eq!(holding("x[i] = f(x[i], x[i - 4])", copies(4)), Ok(()));
    assert_caught(holding("x[j] = f(x[j], A[i, j])", plain()), "the cell changes in the loop");
    assert_caught(holding("x[i] = f(x[i], x[j])", plain()), "S touches it meanwhile");
    assert_caught(holding("x[0] = add(x[0], A[i, j])", copies(4)), "S touches it meanwhile");
}

#[test]
fn a_folded_cell_lives_within_one_iteration() {
    let scop = two_loops("buffer t[0]", "t[i] = A[i]", "B[i] = t[i]");
    assert_eq!(fused(&scop, lanes(4), "i"), Ok(()));
    assert_caught(fused(&scop, plain(), "i + 1"), "one iteration needs several of its cells");
    assert_caught(verdict(&scop, &Tree::original(&scop)), "it is used outside that loop");
}

#[test]
fn a_folded_cell_does_not_outlive_an_outer_iteration() {
    let across = |body: &str| {
        let scop =
            Scop::parse(&format!("params n\n array A[n, n]\n buffer t[1]\n S[i, j] at 0 0 0 : 0 <= i, j < n\n{body}"))
                .unwrap();
        verdict(&scop, &Tree::original(&scop))
    };
    assert_eq!(across("t[j] = f(A[i, j])\n A[i, j] = t[j]"), Ok(()));
    assert_caught(across("A[i, j] = t[j]\n t[j] = 0"), "a value in it outlives its iteration");
}

#[test]
fn iterations_that_run_together_do_not_share_the_room_of_a_buffer() {
    let text = "params n\n array A[n, n]\n buffer t[0, *]
        S[i, j] at 0 0 0 : 0 <= i, j < n\n t[i, j] = 0\n A[i, j] = t[i, j]";
    let scop = Scop::parse(text).unwrap();
    let styled = |styles: &[Style]| verdict(&scop, &nest(styles, leaf(&scop, 0, "i; j")));
    assert_eq!(styled(&[plain(), lanes(4)]), Ok(()));
    assert_caught(styled(&[threads(), plain()]), "iterations that run together would share it");

    let scop = Scop::parse(&text.replace("t[0, *]", "t[1]").replace("t[i, j]", "t[j]")).unwrap();
    let jammed = nest(&[copies(2), plain()], leaf(&scop, 0, "i; j"));
    assert_caught(verdict(&scop, &jammed), "iterations that run together would share it");
}

/// Runs `result = operation(result, left, right)` as a product over `i`, `j` and the sum `k`.
fn product(result: &str, left: &str, right: &str, order: &str) -> Verdict {
    let head = format!(
        "params n\n array A[n, n], B[n, n], C[n, n]\n S[i, j, k] counts [{order}] at 0 0 0 0 : 0 <= i, j, k < n"
    );
    let scop = Scop::parse(&format!("{head}\n {result} = f({result}, {left}, {right})")).unwrap();
    let product = crate::transform::testing::small_product();
    check(&scop, &scop, &Tree::Product(part(&scop, 0, ""), Box::new(product)), true)
}

#[test]
fn a_product_has_independent_results_and_steady_operands() {
    assert_eq!(product("C[i, j]", "A[i, k]", "B[k, j]", "k, j, i"), Ok(()));
    assert_caught(product("C[i, j]", "A[j, k]", "B[k, j]", "i, j, k"), "packed for every column varies");
    assert_caught(product("C[i, j]", "A[i, k]", "B[i, j]", "i, j, k"), "packed for every row varies");
    assert_caught(product("C[i, k]", "A[i, k]", "B[k, j]", "i, j, k"), "its result moves along the sum");
    let broken = "as a blocked product, which breaks a dependence on C";
    assert_caught(product("C[i, j]", "C[i, k]", "B[k, j]", "i, j, k"), broken);
    assert_caught(product("C[0, i + j]", "A[i, k]", "B[k, j]", "i, j, k"), broken);
    assert_caught(product("C[i, j]", "A[i, k]", "B[k, j]", "i, j, n - k"), broken);
}
