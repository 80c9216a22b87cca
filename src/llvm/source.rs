//! What the IR still knows of the source, and remarks at its places.

use super::text::{TextSink, collect_texts};
use super::{Function, Text, Value, bridge};
use std::ffi::c_void;
use std::fmt;

bridge! {
    fn prs_remarks_wanted(Function) -> bool;
    fn prs_remark(Function, RemarkKind, Text, Value, Text);
    fn prs_source_place(Value, &mut u32, &mut u32, *mut c_void, TextSink);
    fn prs_demangle(Text, *mut c_void, TextSink);
    fn prs_function_annotation(Function, *mut c_void, TextSink);
    fn prs_loop_annotation(Value, *mut c_void, TextSink);
}

/// Which of `-Rpass`, `-Rpass-missed` and `-Rpass-analysis` shows a remark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum RemarkKind {
    Passed,
    Missed,
    Analysis,
}

/// The same for all copies that LLVM makes of an instruction.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourcePlace {
    pub file: String,
    /// Where a `file` that is relative starts from.
    pub directory: String,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for SourcePlace {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Value {
    /// Of an instruction, if its line is known. For a latch's branch, it is where the loop starts.
    pub fn source_place(self) -> Option<SourcePlace> {
        let (mut line, mut column) = (0, 0);
        let texts = collect_texts(|user, sink| unsafe { prs_source_place(self, &mut line, &mut column, user, sink) });
        let [file, directory] = texts.try_into().ok()?;
        Some(SourcePlace { file, directory, line, column })
    }

    /// For a latch's branch: the options on the function in which its loop was written.
    pub fn loop_annotation(self) -> String {
        collect_texts(|user, sink| unsafe { prs_loop_annotation(self, user, sink) }).concat()
    }
}

impl Function {
    /// What follows `polly-rs:` in its annotations.
    pub fn annotation(self) -> String {
        collect_texts(|user, sink| unsafe { prs_function_annotation(self, user, sink) }).concat()
    }

    /// Whether the host shows or records any of our remarks.
    pub fn wants_remarks(self) -> bool {
        unsafe { prs_remarks_wanted(self) }
    }

    pub fn remark(self, kind: RemarkKind, name: &str, at: Value, message: &str) {
        unsafe { prs_remark(self, kind, name.into(), at, message.into()) }
    }
}

/// A symbol of C++ as the source spells it; any other as it is.
pub fn demangle(symbol: &str) -> String {
    collect_texts(|user, sink| unsafe { prs_demangle(symbol.into(), user, sink) }).concat()
}
