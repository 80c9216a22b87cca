//! What each pass makes of a small program.

use super::square;
use crate::loops::Program;
use crate::lower::{Setting, ast, buffers, edges, expand, jam, reuse, transpose, vectorize};
use crate::model::{Scop, Tree};
use crate::options::Options;
use crate::target::Target;
use crate::transform::{Nest, Step};

/// Without indentation or empty lines.
fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

fn assert_pass(pass: impl Fn(Setting, &mut Program), before: &str, after: &str) {
    let scop = square("y[i] = fadd(y[i], A[j, i])");
    let mut program = Program::parse(&scop, before).unwrap();
    pass(Setting { scop: &scop, target: Target::example(32), options: &Options::default() }, &mut program);
    let text = program.text(&scop, 0);
    assert_eq!(lines(&text), lines(after), "\n{text}");
}

fn expanded(scop: &Scop, tree: &Tree, target: Target) -> Result<String, String> {
    let setting = Setting { scop, target, options: &Options::default() };
    let mut program = expand::expand(setting, &ast::build(scop, tree));
    buffers::allot(setting, &scop.context, &mut program).map_err(|decline| decline.to_string())?;
    Ok(program.text(scop, 0))
}

#[test]
fn an_instance_becomes_a_unit_of_scalar_steps() {
    let scop = square("y[i] = fadd(y[i], A[j, i]) if j > 0");
    let text = expanded(&scop, &Tree::original(&scop), Target::example(32)).unwrap();
    let expected = "for c0 = 0 to n - 1 depth 0 final {
          for c1 = 0 to n - 1 depth 1 {
            unit S {
              $r0: f64 = load y[c0] align 8
              $r1: f64 = load A[c1, c0] align 8
              $r2: f64 = fadd ($r0, $r1)
              if c1 >= 1 {
                store $r2: f64 to y[c0] align 8
              }
            }
          }
        }";
    assert_eq!(lines(&text), lines(expected));
}

#[test]
fn a_loop_on_threads_becomes_a_team() {
    let scop = square("A[i, j] = 1");
    let mut tree = Tree::original(&scop);
    let Tree::Loop(style, _) = &mut tree else { panic!("it is a loop") };
    (style.threads, style.copies, style.independent) = (true, Some(4), true);
    let text = expanded(&scop, &tree, Target::example(32)).unwrap();
    assert!(text.starts_with("team c4, c5 = 0 to n - 1 depth 0 unit 4 chunks 8 if "), "{text}");
    assert_eq!(lines(&text)[1], "for c0 = c4 to c5 depth 0 copies 4 final {");
}

#[test]
fn a_buffer_is_on_the_stack_only_if_its_size_is_small_and_constant() {
    let with_bound = |bound: &str, heap| {
        let scop = Scop::parse(&format!("params n\n buffer t[*]\n S[i] at 0 0 : 2 <= i < {bound}\n t[i] = 1")).unwrap();
        let text = expanded(&scop, &Tree::original(&scop), Target { heap, ..Target::example(32) })?;
        Ok::<_, String>(lines(&text)[..2].join("; "))
    };
    assert_eq!(with_bound("n", true).unwrap(), "storage heap work 0; buffer t[2 to n - 1] if n >= 3");
    assert_eq!(with_bound("9", false).unwrap(), "storage stack work 0; buffer t[2 to 8] if 1");
    assert!(with_bound("n", false).is_err() && with_bound("9000", false).is_err());
}

const WIDE_LOOP: &str = "for c0 = 0 to n - 1 depth 0 copies 2 lanes 4 {\n unit S {\n }\n }";

#[test]
fn a_masked_group_takes_what_the_whole_ones_leave() {
    assert_pass(
        |setting, program| edges::group_iterations(setting.target, program),
        WIDE_LOOP,
        "for c1 = 0 to n - 8 step 8 depth 0 final {
           group c0 = c1 depth 0 copies 2 lanes 4 {
             unit S {
             }
           }
         }
         for c2 = 8 * (max(n, 0) / 8) to n - 1 step 4 depth 0 verbatim {
           group c0 = c2 to n - 1 depth 0 lanes 4 {
             unit S {
             }
           }
         }",
    );
}

#[test]
fn a_light_loop_is_spared_a_slow_masked_store() {
    let scop = square("A[i, j] = 1");
    let is_masked = |vector_bytes| {
        let mut tree = Tree::original(&scop);
        let Tree::Loop(_, inner) = &mut tree else { panic!("it is a loop") };
        let Tree::Loop(style, _) = &mut **inner else { panic!("it is a loop") };
        (style.lanes, style.independent) = (Some(4), true);
        let setting = Setting { scop: &scop, target: Target::example(vector_bytes), options: &Options::default() };
        let mut program = expand::expand(setting, &ast::build(&scop, &tree));
        edges::group_iterations(setting.target, &mut program);
        program.text(&scop, 0).contains("to n - 1 depth 1 lanes 4")
    };
    assert!(is_masked(64) && !is_masked(32));
}

#[test]
fn a_triangle_is_cut_into_a_shared_middle_and_a_tail() {
    assert_pass(
        |setting, program| edges::group_iterations(setting.target, program),
        "group c0 = n depth 0 copies 4 {\n for c1 = 0 to c0 depth 1 {\n }\n }",
        "group c0 = n depth 0 copies 4 {
           for c1 = 0 to n depth 1 final {
           }
           for c1 = max(0, n + 1) to c0 depth 1 verbatim {
           }
         }",
    );
}

#[test]
fn copies_share_a_loop_and_have_their_own_slots() {
    assert_pass(
        |_, program| jam::jam(program),
        "slot $s0: f64 depth 0
         group c0 = n depth 0 copies 2 {
           for c1 = 0 to 9 depth 1 {
             unit {
               $r0: f64 = load A[c1, c0]
               store $r0: f64 to $s0
             }
           }
         }",
        "slot $s0: f64 depth 0
         slot $s1: f64 depth 0
         for c1 = 0 to 9 depth 1 {
           unit {
             $r0: f64 = load A[c1, n]
             store $r0: f64 to $s0
           }
           unit {
             $r0: f64 = load A[c1, n + 1]
             store $r0: f64 to $s1
           }
         }",
    );
}

#[test]
fn what_all_lanes_share_stays_scalar_and_a_division_is_defused() {
    assert_pass(
        vectorize::vectorize,
        "group c0 = 0 to n depth 0 lanes 4 {
           $r0: f64 = load x[n]
           $r1: f64 = load A[c0, 0]
           $r2: f64 = sdiv risky ($r0, $r1)
           store $r2: f64 to y[n - c0]
         }",
        "$r3: i1 x 4 = test $lane <= n
         $r0: f64 = load x[n]
         $r1: f64 x 4 = load A[$lane, 0] if $r3
         $r4: f64 = formula [1] 1
         $r5: f64 x 4 = blend ($r3, $r1, $r4)
         $r2: f64 x 4 = sdiv risky ($r0, $r5)
         store $r2: f64 x 4 to y[n - $lane] spaced -1 if $r3",
    );
}

#[test]
fn a_branch_that_all_lanes_take_alike_stays_a_branch() {
    let flow = |load: &str, store: &str| {
        format!(
            "flow {{\n block 0 {{\n $r0: i1 = load x[0]\n }} branch $r0 to 1, 2
             block 1 {{\n $r1: {load}\n store $r1: {store}\n }} jump 2\n block 2 {{\n }} leave\n }}"
        )
    };
    assert_pass(
        vectorize::vectorize,
        &format!("group c0 = 0 depth 0 lanes 2 {{\n{}\n}}", flow("f64 = load x[c0]", "f64 to y[c0]")),
        &flow("f64 x 2 = load x[$lane] spaced 1", "f64 x 2 to y[$lane] spaced 1"),
    );
}

#[test]
fn a_held_cell_is_loaded_and_stored_once_where_its_loop_has_iterations() {
    let model = "params n\n array y[n]\n S[i, j] at 0 0 0 : 0 <= j < i < n\n y[i] = fneg(y[i])
        T[i] at 0 1 : 0 <= i < n\n y[i] = 0";
    let scop = Scop::parse(model).unwrap();
    let held = Step::Hold.apply(&Nest::in_source_order(&scop)).unwrap().tree;
    let text = expanded(&scop, &held, Target::example(32)).unwrap();
    let expected = "if c0 >= 1 {
          unit {
            $r0: f64 = load y[c0] align 8
            store $r0: f64 to $s0
          }
        }
        for c1 = 0 to c0 - 1 depth 1 {
          unit S {
            $r2: f64 = load $s0
            $r3: f64 = fneg ($r2)
            store $r3: f64 to $s0
          }
        }
        if c0 >= 1 {";
    assert!(lines(&text).join("\n").contains(&lines(expected).join("\n")), "\n{text}");
}

#[test]
fn lanes_that_walk_their_own_rows_load_blocks() {
    assert_pass(
        transpose::transpose_blocks,
        "for c0 = 0 to 4 depth 1 {\n unit {\n $r0: f64 x 4 = load A[$lane, c0]\n }\n }",
        "for c1 = 0 to 3 step 2 depth 1 final {
           unit {
             columns $r1, $r2: f64 x 4 of A[$lane, c1]
             $r0: f64 x 4 = same ($r1)
           }
           unit {
             $r0: f64 x 4 = same ($r2)
           }
         }
         for c0 = 4 to 4 depth 1 verbatim {
           unit {
             $r0: f64 x 4 = load A[$lane, c0]
           }
         }",
    );
}

#[test]
fn a_recurrence_along_rows_stays_in_registers_and_is_stored_in_blocks() {
    let scop = square("y[i] = 0");
    let text = "for c0 = 1 to 4 depth 1 {
           unit {
             $r0: f64 x 4 = load A[$lane, c0 - 1]
             store $r0: f64 x 4 to A[$lane, c0]
           }
         }";
    let mut program = Program::parse(&scop, text).unwrap();
    let setting = Setting { scop: &scop, target: Target::example(32), options: &Options::default() };
    transpose::transpose_blocks(setting, &mut program);
    let text = program.text(&scop, 0);
    let moves: Vec<&str> = lines(&text).into_iter().filter(|line| line.contains("A[$lane, c1")).collect();
    let expected = [
        "$r0: f64 x 4 = load A[$lane, c1 - 1]",
        "store_columns $r2, $r3: f64 x 4 to A[$lane, c1]",
        "store_columns $r4, $r5: f64 x 4 to A[$lane, c1 + 2]",
    ];
    assert_eq!(moves, expected);
    assert_eq!(Program::parse(&scop, &text).unwrap().text(&scop, 0), text);
}

#[test]
fn a_load_is_not_repeated_after_a_store_to_another_turn() {
    let steps = |written: &str, kept: &str, second: &str| {
        format!(
            "$r0: f64 = load A[n % 2, 0]\n{kept}
             store $r0: f64 to A[{written}, 0]
             $r1: f64 = {second}
             store $r1: f64 to y[0]"
        )
    };
    let (reuse, load) = (|_: Setting, program: &mut Program| reuse::reuse_loads(program), "load A[n % 2, 0]");
    let other_turn = "(n + 1) % 2";
    assert_pass(reuse, &steps(other_turn, "", load), &steps(other_turn, "$r2: f64 = same ($r0)", "same ($r2)"));
    assert_pass(reuse, &steps("n", "", load), &steps("n", "", load));
}

#[test]
fn a_load_under_the_mask_of_a_store_takes_the_stored_value() {
    let steps = |between: &str, second: &str| {
        format!(
            "$r0: i1 x 4 = test $lane < n
             $r1: f64 x 4 = load A[0, $lane] spaced 1 if $r0
             store $r1: f64 x 4 to y[$lane] spaced 1 if $r0\n{between}
             $r2: f64 x 4 = {second}
             store $r2: f64 x 4 to A[1, $lane] spaced 1 if $r0"
        )
    };
    let reuse = |_: Setting, program: &mut Program| reuse::reuse_loads(program);
    let load = "load y[$lane] spaced 1 if $r0";
    assert_pass(reuse, &steps("", load), &steps("$r3: f64 x 4 = same ($r1)", "same ($r3)"));
    for change in ["$r0: i1 x 4 = test $lane < n - 1", "store $r1: f64 x 4 to y[$lane + 1] spaced 1"] {
        assert_pass(reuse, &steps(change, load), &steps(change, load));
    }
}

#[test]
fn an_error_in_a_program_has_its_line() {
    let error = |text: &str| Program::parse(&square("y[i] = 0"), text).err().unwrap();
    assert_eq!(error("let c0 = n\n let c1 = m"), r#"line 2: expected an expression, not "m""#);
    assert_eq!(error("$r0: f64 = load $s4"), r#"line 1: expected a slot that is declared, not "$s4""#);
}
