//! Each pass from text, and all of them together against `verify`.

mod passes;
mod together;

use crate::model::Scop;

/// One or two statements in a square of `i` and `j`, over the arrays `A`, `B`, `x` and `y`.
fn square(body: &str) -> Scop {
    let head = "params n\n array A[n, n], B[n, n], x[n], y[n]\n S[i, j] at 0 0 0 : 0 <= i < n and 0 <= j < n";
    Scop::parse(&format!("{head}\n{body}")).unwrap()
}
