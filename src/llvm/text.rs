//! Strings across the bridge.

use std::ffi::{CString, c_void};
use std::marker::PhantomData;

/// Borrowed bytes, laid out like `Text` in `bridge.h`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Text<'a> {
    data: *const u8,
    length: usize,
    borrowed: PhantomData<&'a [u8]>,
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Text { data: text.as_ptr(), length: text.len(), borrowed: PhantomData }
    }
}

impl Text<'_> {
    pub fn to_owned(self) -> String {
        copy_bytes(self.data.cast(), self.length)
    }
}

pub(super) fn copy_bytes(data: *const std::ffi::c_char, length: usize) -> String {
    if length == 0 {
        return String::new();
    }
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(data.cast(), length) }).into_owned()
}

/// Copies and frees a string that LLVM has printed.
///
/// # Safety
/// `message` comes from one of the C API's `ToString` functions, and is not used again.
pub(super) unsafe fn take_message(message: *mut std::ffi::c_char) -> String {
    let text = unsafe { std::ffi::CStr::from_ptr(message) }.to_string_lossy().into_owned();
    unsafe { super::sys::core::LLVMDisposeMessage(message) };
    text
}

pub(super) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "?")).expect("no NUL is left")
}

pub(super) type TextSink = extern "C" fn(*mut c_void, Text);

/// The strings that `produce` hands to the sink that it is given.
pub(super) fn collect_texts(produce: impl FnOnce(*mut c_void, TextSink)) -> Vec<String> {
    extern "C" fn push(user: *mut c_void, text: Text) {
        unsafe { &mut *user.cast::<Vec<String>>() }.push(text.to_owned());
    }
    let mut texts = Vec::new();
    produce((&raw mut texts).cast(), push);
    texts
}
