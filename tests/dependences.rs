//! Dependences of models in the text form.

use polly_rs::deps;
use polly_rs::isl::{Map, Set};
use polly_rs::model::{AccessRef, NodeId, Scop, StmtId};

fn at(stmt: usize, node: usize) -> AccessRef {
    AccessRef { stmt: StmtId(stmt), node: NodeId(node) }
}

#[track_caller]
fn assert_pairs(found: &Map, expected: &str) {
    assert!(found.is_equal(&Map::parse(&format!("[n] -> {{ {expected} }}")).unwrap()), "{found}");
}

#[test]
fn a_read_sees_only_the_last_write() {
    let scop = Scop::parse(
        "params n
         array A[n]
         phi sum
         S[] at 0
           sum = 0
         T[i] at 1 0 : 0 <= i < n
           sum = add(sum, A[i])",
    )
    .unwrap();
    let flows = deps::sources(&scop, &[at(1, 0)]);
    assert_eq!(flows.iter().map(|flow| flow.from).collect::<Vec<_>>(), [at(0, 1), at(1, 3)]);
    assert_pairs(&flows[0].pairs, "[] -> [0] : n > 0");
    assert_pairs(&flows[1].pairs, "[i] -> [i + 1] : 0 <= i < n - 1");
}

#[test]
fn a_write_that_may_not_happen_hides_nothing() {
    let text = "params n
        array A[n], B[n]
        S[i] at 0 0 : 0 <= i < n
          A[i] = 0
          A[i]? = 1
          B[i] = A[i]";
    let writers = |text: &str| -> Vec<AccessRef> {
        deps::sources(&Scop::parse(text).unwrap(), &[at(0, 4)]).iter().map(|flow| flow.from).collect()
    };
    assert_eq!(writers(text), [at(0, 1), at(0, 3)]);
    assert_eq!(writers(&text.replace('?', "")), [at(0, 3)]);
}

#[test]
fn a_partial_write_reaches_some_reads() {
    let scop = Scop::parse("params n\n array A[n]\n S[i] at 0 0 : 0 <= i < n\n A[i + 1] = A[i] if i < 3").unwrap();
    let reached = deps::reached(&scop, &deps::sources(&scop, &[at(0, 0)]), at(0, 0));
    assert!(reached.is_equal(&Set::parse("[n] -> { [i] : 0 < i <= 3 and i < n }").unwrap()), "{reached}");
}

#[test]
fn pairs_are_ordered_by_counters_not_coordinates() {
    let scop = Scop::parse("params n\n scalar s\n S[i] counts [n - i] at 0 0 : 0 < i <= n\n s = s").unwrap();
    let (stmt, (read, write)) = (&scop.stmts[0], (at(0, 0), at(0, 1)));
    let all = Map::from_domain_and_range(&stmt.domain, &stmt.domain);
    assert_pairs(&deps::in_order(&scop, read, write, &all), "[i] -> [j] : 0 < j <= i <= n");
    let carried = deps::in_order(&scop, write, read, &all);
    assert_pairs(&carried, "[i] -> [j] : 0 < j < i <= n");
    assert_eq!(deps::least_distance(&carried, &stmt.counters[0], &stmt.counters[0]), Some(1));
}

#[test]
fn the_three_kinds_are_told_apart() {
    let scop = Scop::parse("params n\n array A[n]\n S[i] at 0 0 : 0 <= i < n\n A[i] = f(A[i - 1], A[i + 2])").unwrap();
    let text = deps::describe(&scop);
    let lines: Vec<&str> = text.lines().collect();
    let pairs = |line: usize| Map::parse(&lines[line].replace("S[", "[")).unwrap();
    assert_pairs(&pairs(1), "[i] -> [i + 1] : 0 <= i < n - 1");
    assert_pairs(&pairs(3), "[i] -> [i + 2] : 0 <= i < n - 2");
    assert!(lines[4].contains("WAW") && !lines[5].contains("S["), "{text}");
}
