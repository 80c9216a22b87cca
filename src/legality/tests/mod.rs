mod interpreted;
mod order;
mod values;

use super::Verdict;

#[track_caller]
fn assert_caught(verdict: Verdict, expected: &str) {
    let message = verdict.expect_err("the break went unnoticed");
    assert!(message.contains(expected), "'{message}' does not say '{expected}'");
}
