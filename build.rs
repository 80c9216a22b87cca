//! Compiles the C++ bridge against the headers of the chosen LLVM. Nothing links libLLVM: the
//! host that loads the plugin provides it.

use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};

const VERSIONS: [u32; 5] = [18, 19, 20, 21, 22];
/// See src/isl/meter.rs and repairs.rs.
const WRAPPED_ISL_FUNCTIONS: [&str; 6] = [
    "isl_calloc_or_die",
    "isl_seq_normalize",
    "isl_seq_inner_product",
    "isl_seq_cpy",
    "isl_mp_int_gcd",
    "isl_basic_map_try_find_any_output_div_mod",
];

fn output_of(program: &str, argument: &str) -> Option<String> {
    let output = Command::new(program).arg(argument).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn stop(message: &str) -> ! {
    eprintln!("error: {message}");
    std::process::exit(1)
}

/// Looks where llvm-sys and llvm-plugin look, so that all three find the same LLVM.
fn include_directory(version: u32) -> PathBuf {
    let variable = format!("LLVM_SYS_{version}{}_PREFIX", if version == 18 { 0 } else { 1 });
    println!("cargo:rerun-if-env-changed={variable}");
    let candidates = match env::var(&variable) {
        Ok(prefix) => vec![format!("{prefix}/bin/llvm-config")],
        Err(_) => vec![format!("llvm-config-{version}"), "llvm-config".to_owned()],
    };
    let is_right = |program: &&String| {
        output_of(program, "--version").is_some_and(|found| found.starts_with(&format!("{version}.")))
    };
    let directory = candidates.iter().find(is_right).and_then(|program| output_of(program, "--includedir"));
    match directory.map(PathBuf::from) {
        Some(directory) if directory.join("llvm/IR/Function.h").exists() => directory,
        _ => stop(&format!(
            "polly-rs needs the headers of LLVM {version}, and {} did not lead to them. Install llvm-{version}-dev \
             (scripts/setup --llvm {version} does), or set {variable} to the directory of an LLVM {version}.",
            candidates.join(" or ")
        )),
    }
}

/// Another LLVM lacks some of the symbols that the bridge names. With weak references the plugin
/// still loads there, and its entry point can say what is wrong.
fn weaken_llvm_symbols(archive: &Path) {
    let status = Command::new("objcopy").args(["--wildcard", "--weaken-symbol=_Z*4llvm*"]).arg(archive).status();
    if !status.is_ok_and(|status| status.success()) {
        stop("objcopy could not be run on the C++ bridge; install binutils");
    }
}

/// llvm-plugin asks for `-lLLVM`, which would bring a second LLVM into a host that has another.
/// The linker finds this empty script first.
fn shadow_libllvm(searched_first: &Path) {
    fs::write(searched_first.join("libLLVM.so"), "/* The host provides LLVM. */\n").expect("OUT_DIR is writable");
}

/// A file that includes all `sources`. Reading LLVM's headers takes most of the time, and is then done once.
fn one_unit(sources: &[&str], directory: &Path) -> PathBuf {
    let lines: Vec<String> = sources.iter().map(|source| format!("#include \"{source}\"\n")).collect();
    let unit = directory.join("bridge.cpp");
    fs::write(&unit, lines.concat()).expect("OUT_DIR is writable");
    unit
}

fn main() {
    let enabled = |version: &u32| env::var_os(format!("CARGO_FEATURE_LLVM{version}")).is_some();
    let [version] = VERSIONS.into_iter().filter(enabled).collect::<Vec<_>>()[..] else {
        stop("choose exactly one LLVM, for example with --no-default-features --features llvm19")
    };
    let sources = [
        "src/llvm/annotations.cpp",
        "src/llvm/bridge.cpp",
        "src/llvm/facts.cpp",
        "src/llvm/operations.cpp",
        "src/llvm/outline.cpp",
        "src/llvm/passes.cpp",
        "src/llvm/platform.cpp",
        "src/llvm/profile.cpp",
        "src/llvm/remarks.cpp",
    ];
    for file in sources.iter().chain(&["src/llvm/bridge.h"]) {
        println!("cargo:rerun-if-changed={file}");
    }
    println!("cargo:rerun-if-env-changed=POLLY_RS_DENY_WARNINGS");
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .file(one_unit(&sources, &output))
        .include(".")
        .flag(format!("-isystem{}", include_directory(version).display()))
        .flags(["-fno-rtti", "-fno-exceptions", "-fvisibility=hidden"])
        .define("NDEBUG", None)
        .opt_level(1)
        .debug(false)
        .warnings_into_errors(env::var_os("POLLY_RS_DENY_WARNINGS").is_some())
        .compile("bridge");

    for function in WRAPPED_ISL_FUNCTIONS {
        println!("cargo:rustc-link-arg=-Wl,--wrap={function}");
    }

    weaken_llvm_symbols(&output.join("libbridge.a"));
    if version == 18 {
        shadow_libllvm(&output);
    }
}
