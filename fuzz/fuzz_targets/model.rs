//! Any text is a model or is refused with a message, and every model can be printed.

#![no_main]

use polly_rs::decline::{Decline, contain};
use polly_rs::isl;
use polly_rs::model::Scop;

libfuzzer_sys::fuzz_target!(|text: &str| {
    isl::budget(100_000);
    let outcome = contain(|| {
        let (original, rewritten) = text.split_once("\n---\n").unwrap_or((text, ""));
        Ok(Scop::parse_rewrite(original, rewritten).map(|(original, result)| format!("{original}{result}")))
    });
    if let Err(Decline::Bug(message)) = outcome {
        panic!("{message}");
    }
    assert!(isl::context_is_unused());
});
