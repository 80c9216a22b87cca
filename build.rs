//! Compiles the C++ bridge against the headers of the chosen LLVM. Nothing links libLLVM: the
//! host that loads the plugin provides it.

use std::{env, path::PathBuf, process::Command};

const VERSIONS: [u32; 5] = [18, 19, 20, 21, 22];

fn output_of(program: &str, argument: &str) -> Option<String> {
    let output = Command::new(program).arg(argument).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn stop(message: &str) -> ! {
    eprintln!("error: {message}");
    std::process::exit(1)
}

fn include_directory(version: u32) -> PathBuf {
    let candidates = match env::var("LLVM_CONFIG") {
        Ok(chosen) => vec![chosen],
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
             (scripts/setup does), or set LLVM_CONFIG to the llvm-config of an LLVM {version}.",
            candidates.join(" or ")
        )),
    }
}

fn main() {
    println!("cargo:rerun-if-env-changed=LLVM_CONFIG");
    let enabled = |version: &u32| env::var_os(format!("CARGO_FEATURE_LLVM{version}")).is_some();
    let [version] = VERSIONS.into_iter().filter(enabled).collect::<Vec<_>>()[..] else {
        stop("choose exactly one LLVM, for example with --no-default-features --features llvm19")
    };
    let sources = ["src/llvm/bridge.cpp", "src/llvm/passes.cpp"];
    for file in sources.iter().chain(&["src/llvm/bridge.h"]) {
        println!("cargo:rerun-if-changed={file}");
    }
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .files(sources)
        .flag(format!("-isystem{}", include_directory(version).display()))
        .flags(["-fno-rtti", "-fno-exceptions", "-fvisibility=hidden"])
        .define("NDEBUG", None)
        .opt_level(1)
        .debug(false)
        .warnings_into_errors(env::var_os("POLLY_RS_DENY_WARNINGS").is_some())
        .compile("bridge");
}
