//! The process-wide options: the environment, then Polly's flags, then `-polly-rs=`.

use crate::llvm::flags::{self, FlagType};
use crate::options::Options;
use once_cell::sync::Lazy;
use std::sync::Once;

/// Polly's flags that have a meaning here, how Polly stores each, and the option that it sets.
const POLLY_FLAGS: &[(&str, FlagType, &str)] = {
    use FlagType::*;
    &[
        ("polly-process-unprofitable", ExternalBool, "force"),
        ("polly-parallel", Bool, "parallel"),
        ("polly-tile-sizes", Ints, "tile-sizes"),
        ("polly-target-1st-cache-level-size", Int, "l1-cache"),
        ("polly-target-2nd-cache-level-size", Int, "l2-cache"),
        ("polly-target-vector-register-bitwidth", Int, "vector-bits"),
        ("polly-only-func", Strings, "only-func"),
        ("polly-ignore-func", Strings, "ignore-func"),
        ("polly-invariant-load-hoisting", ExternalBool, "invariant-load-hoisting"),
        ("polly-allow-nonaffine", Bool, "allow-nonaffine"),
        ("polly-allow-nonaffine-branches", Bool, "allow-nonaffine-branches"),
        ("polly-allow-nonaffine-loops", Bool, "allow-nonaffine-loops"),
        ("polly-allow-error-blocks", Bool, "allow-error-blocks"),
        ("polly-allow-dereference-of-all-function-parameters", Bool, "allow-dereference-of-all-function-parameters"),
        ("polly-analyze-read-only-scalars", ExternalBool, "analyze-read-only-scalars"),
        ("polly-unprofitable-scalar-accs", Bool, "unprofitable-scalar-accs"),
        ("polly-detect-fortran-arrays", Bool, "detect-fortran-arrays"),
        ("polly-ignore-aliasing", Bool, "ignore-aliasing"),
        ("polly-ignore-inbounds", Bool, "ignore-inbounds"),
        ("polly-ignore-integer-wrapping", Bool, "ignore-integer-wrapping"),
        ("polly-ignore-parameter-bounds", Bool, "ignore-parameter-bounds"),
        ("polly-precise-fold-accesses", Bool, "precise-fold-accesses"),
        ("polly-stmt-granularity", Enum, "stmt-granularity"),
        ("polly-codegen-trace-stmts", Bool, "trace-stmts"),
        ("polly-codegen-trace-scalars", Bool, "trace-scalars"),
        ("polly-codegen-add-debug-printing", ExternalBool, "debug-printing"),
        ("polly-import-jscop-dir", String, "jscop-dir"),
        ("polly-import-jscop-postfix", String, "jscop-postfix"),
    ]
};

/// Asks for what is always done here.
const NAMES_FLAG: &str = "polly-use-llvm-names";
/// Imports from the directory that another flag gives.
const IMPORT_FLAG: &str = "polly-import";
const OWN_FLAG: &str = "polly-rs";
const GRANULARITIES: [&str; 3] = ["bb", "scalar-indep", "store"];

/// Registers our flags, and those of Polly that the host lacks.
pub fn declare_flags() {
    static DECLARED: Once = Once::new();
    DECLARED.call_once(|| {
        flags::declare(OWN_FLAG, FlagType::String);
        flags::declare(NAMES_FLAG, FlagType::ExternalBool);
        flags::declare(IMPORT_FLAG, FlagType::Bool);
        POLLY_FLAGS.iter().for_each(|&(name, kind, _)| flags::declare(name, kind));
    });
}

pub fn process_options() -> Result<Options, String> {
    static OPTIONS: Lazy<Result<Options, String>> = Lazy::new(read);
    OPTIONS.clone()
}

fn read() -> Result<Options, String> {
    let _ = env_logger::try_init_from_env(env_logger::Env::new().filter_or("POLLY_RS_LOG", "off"));
    let mut options = Options::default();
    let environment = std::env::var_os("POLLY_RS_OPTIONS").unwrap_or_default();
    options.apply(&environment.to_string_lossy()).map_err(|message| format!("POLLY_RS_OPTIONS: {message}"))?;

    let mut given = flags::given();
    given.sort();
    let is_given = |flag: &str| given.iter().any(|name| name == flag);
    let is_set = |flag: &str, kind| is_given(flag) && flags::values(flag, kind) == ["true"];
    let is_pollys = |name: &&String| name.starts_with("polly-") || name.contains("-polly-");
    for name in given.iter().filter(is_pollys).filter(|name| ![OWN_FLAG, IMPORT_FLAG].contains(&name.as_str())) {
        match POLLY_FLAGS.iter().find(|(flag, ..)| flag == name) {
            Some(&(_, kind, option)) => {
                let text = flags::values(name, kind).join(",");
                let choice = text.parse().ok().and_then(|index: usize| GRANULARITIES.get(index));
                let value = choice.filter(|_| kind == FlagType::Enum).map_or(text.as_str(), |choice| choice);
                options.set(option, Some(value)).map_err(|message| format!("-{name}: {message}"))?;
            }
            // With -polly the flag is meant for the host's own Polly.
            None if is_given("polly") => {}
            None if name == NAMES_FLAG && is_set(NAMES_FLAG, FlagType::ExternalBool) => {}
            None => {
                eprintln!("polly-rs: warning: -{name} asks for a feature of Polly that polly-rs lacks; it is ignored")
            }
        }
    }
    if is_given(OWN_FLAG) {
        options
            .apply(&flags::values(OWN_FLAG, FlagType::String).concat())
            .map_err(|message| format!("-{OWN_FLAG}: {message}"))?;
    }
    if is_set(IMPORT_FLAG, FlagType::Bool) && options.import_jscop.is_none() {
        options.import_jscop = Some(options.jscop_dir.clone().unwrap_or_else(|| ".".to_owned()));
    }
    log::debug!("{options:?}");
    let mut patterns = options.only_functions.iter().chain(&options.ignored_functions);
    match patterns.find(|pattern| flags::regex_matches(pattern, "").is_none()) {
        Some(pattern) => Err(format!("'{pattern}' in only-func or ignore-func is not a regular expression")),
        None => Ok(options),
    }
}
