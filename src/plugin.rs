//! The entry point, and what the C++ passes call. No panic gets past this file.

use crate::commas::{self, Opening, Piece};
use crate::llvm::{Function, Host, Text};
use crate::passes::Pass;
use crate::settings;
use crate::timing::timed;
use std::any::Any;
use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

unsafe extern "C" {
    fn prs_plugin_api_version() -> u32;
    fn prs_built_for_version() -> u32;
    fn prs_host_version() -> u32;
    #[cfg(not(feature = "llvm18"))]
    fn prs_register(builder: *mut c_void);
}

/// Registers through the llvm-plugin crate. The passes are the bridge's, as on every version,
/// since the crate's own cannot reach LLVM's analyses.
#[cfg(feature = "llvm18")]
unsafe extern "C" fn prs_register(builder: *mut c_void) {
    use llvm_plugin::{FunctionPassManager, OptimizationLevel, PassBuilder, PipelineParsing};

    unsafe extern "C" {
        fn prs_register_annotations(builder: *mut c_void);
        fn prs_register_analyses(builder: *mut c_void);
        fn prs_add_pass(passes: *mut c_void, name: Text) -> bool;
        fn prs_host_vectorizes(builder: *mut c_void) -> bool;
        fn prs_add_default_pass(passes: *mut c_void, host_vectorizes: bool);
    }
    fn raw(passes: &FunctionPassManager) -> *mut c_void {
        // The crate has no accessor for the pointer, which is the wrapper's only field.
        const { assert!(size_of::<FunctionPassManager>() == size_of::<*mut c_void>()) };
        unsafe { std::mem::transmute_copy(passes) }
    }

    unsafe { prs_register_annotations(builder) };
    unsafe { prs_register_analyses(builder) };
    let host_vectorizes = unsafe { prs_host_vectorizes(builder) };
    let mut builder = unsafe { PassBuilder::from_raw(builder) };
    builder.add_function_pipeline_parsing_callback(|name, passes| {
        if unsafe { prs_add_pass(raw(passes), name.into()) } {
            PipelineParsing::Parsed
        } else {
            PipelineParsing::NotParsed
        }
    });
    builder.add_vectorizer_start_ep_callback(move |passes, level| {
        if matches!(level, OptimizationLevel::O2 | OptimizationLevel::O3) {
            unsafe { prs_add_default_pass(raw(passes), host_vectorizes) }
        }
    });
}

#[repr(C)]
struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: unsafe extern "C" fn(*mut c_void),
    #[cfg(feature = "llvm22")]
    before_code_generation: Option<extern "C" fn()>,
}

/// For errors met where LLVM gives a plugin no way to report one.
fn stop(message: &str) -> ! {
    eprintln!("polly-rs: error: {message}");
    std::process::exit(1)
}

/// Before version 22, clang reads `-mllvm` before it asks a plugin for its entry point. It knows
/// our flags only if they are declared as soon as `-fplugin=` loads the library.
#[cfg(not(feature = "llvm22"))]
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn declare_flags() {
        if unsafe { prs_built_for_version() == prs_host_version() } {
            settings::declare_flags();
        }
    }
    declare_flags
};

#[unsafe(no_mangle)]
extern "C" fn llvmGetPassPluginInfo() -> PluginInfo {
    let (built_for, host) = unsafe { (prs_built_for_version(), prs_host_version()) };
    if built_for != host {
        let host =
            if host == 0 { "one that is older than 16 or hides its C API".to_owned() } else { format!("LLVM {host}") };
        stop(&format!(
            "this plugin was built for LLVM {built_for} but is loaded into {host}; use a compiler on LLVM {built_for}, \
             or rebuild with --no-default-features --features llvmNN (18 to 22)"
        ));
    }
    settings::declare_flags();
    PluginInfo {
        api_version: unsafe { prs_plugin_api_version() },
        name: c"polly-rs".as_ptr(),
        version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
        register: prs_register,
        #[cfg(feature = "llvm22")]
        before_code_generation: None,
    }
}

fn into_object(pass: impl Any) -> *mut c_void {
    Box::into_raw(Box::<Box<dyn Any>>::new(Box::new(pass))).cast()
}

#[unsafe(no_mangle)]
extern "C" fn polly_rs_parse_pass(name: Text) -> *mut c_void {
    let piece = name.to_owned();
    let spelling = match commas::join(&piece, Pass::has_name_at_start(&piece)) {
        Piece::Whole(spelling) => spelling,
        Piece::Open(opening) => return into_object(opening),
    };
    match Pass::parse(&spelling) {
        Ok(pass) => pass.map_or(std::ptr::null_mut(), into_object),
        Err(message) => stop(&message),
    }
}

#[unsafe(no_mangle)]
extern "C" fn polly_rs_default_pass(host_vectorizes: bool) -> *mut c_void {
    into_object(Pass::for_default_pipeline(host_vectorizes).unwrap_or_else(|message| stop(&message)))
}

#[unsafe(no_mangle)]
extern "C" fn polly_rs_run_pass(pass: &Box<dyn Any>, function: Function, analyses: *mut c_void) -> bool {
    if let Some(opening) = pass.downcast_ref::<Opening>().filter(|opening| !opening.is_closed()) {
        stop(&format!("'{}' lacks its '>'", opening.text));
    }
    let host = unsafe { Host::new(function, analyses) };
    let run = || pass.downcast_ref::<Pass>().is_some_and(|pass| pass.run(host));
    catch_unwind(AssertUnwindSafe(|| timed("other", run))).unwrap_or(true)
}

#[unsafe(no_mangle)]
extern "C" fn polly_rs_drop(object: Box<Box<dyn Any>>) {
    drop(object);
}
