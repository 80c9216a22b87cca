//! Any text is imported or refused with a message, and the check can judge whatever is imported.

#![no_main]

use polly_rs::decline::{Decline, contain};
use polly_rs::jscop::{self, Document};
use polly_rs::model::Scop;
use polly_rs::{isl, legality};

const MODEL: &str = "
    params n : n > 0
    array A[n, n], y[n]
    phi sum
    S[i] at 0 0 : 0 <= i < n
      sum = 0
    T[i, j] at 0 1 0 : 0 <= i, j < n
      let new = fadd(sum, A[i, j])
      y[i] = new
      sum = new";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(document) = Document::parse(text) else { return };
    isl::budget(300_000);
    let outcome = contain(|| {
        let scop = Scop::parse(MODEL).expect("the model is well formed");
        let imported = jscop::apply(&document, &scop, &["outside".to_owned()]);
        Ok(imported.and_then(|(result, tree)| legality::check(&result, &result, &tree, true)))
    });
    if let Err(Decline::Bug(message)) = outcome {
        panic!("{message}");
    }
    assert!(isl::context_is_unused());
});
