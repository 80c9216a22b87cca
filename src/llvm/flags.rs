//! The host's command line.

use super::text::{TextSink, collect_texts};
use super::{Text, bridge};
use std::ffi::c_void;

bridge! {
    fn prs_declare_flag(Text, FlagType);
    fn prs_visit_given_flags(*mut c_void, TextSink);
    fn prs_visit_flag_values(Text, FlagType, *mut c_void, TextSink);
    fn prs_regex_matches(Text, Text, &mut bool) -> bool;
}

/// How a flag stores its value. For a flag of a Polly built into the host, it must be the
/// type that Polly declared.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum FlagType {
    Bool,
    ExternalBool,
    String,
    Strings,
    Int,
    Ints,
    /// The statement granularity, read as the number of its choice.
    Enum,
}

/// Registers a flag unless the host has one of that name.
pub fn declare(name: &'static str, kind: FlagType) {
    unsafe { prs_declare_flag(name.into(), kind) }
}

/// The names of the flags that the user gave.
pub fn given() -> Vec<String> {
    collect_texts(|user, sink| unsafe { prs_visit_given_flags(user, sink) })
}

/// The values of a flag that was given.
pub fn values(name: &str, kind: FlagType) -> Vec<String> {
    collect_texts(|user, sink| unsafe { prs_visit_flag_values(name.into(), kind, user, sink) })
}

/// Whether `pattern` matches a part of `subject`; `None` if it is no regular expression.
pub fn regex_matches(pattern: &str, subject: &str) -> Option<bool> {
    let mut valid = false;
    let matches = unsafe { prs_regex_matches(pattern.into(), subject.into(), &mut valid) };
    valid.then_some(matches)
}
