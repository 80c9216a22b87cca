//! The options, and the one grammar that they have wherever they come from:
//! `name;name=value;no-name`.

use crate::limits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Granularity {
    Block,
    IndependentStores,
    Store,
}

/// A way to break the compiler on purpose, to show that faults are contained.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Injection {
    pub stage: String,
    pub isl_error: bool,
}

/// Values for some parameters of a region, by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Point(pub Vec<(String, u64)>);

/// Parses the value of an option; a bare name has none.
trait Setting: Sized {
    fn parse(value: Option<&str>) -> Result<Self, &'static str>;
}

macro_rules! options {
    ($($(#[$doc:meta])* $name:literal $field:ident: $type:ty = $default:expr,)*) => {
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub struct Options { $($(#[$doc])* pub $field: $type,)* }

        impl Default for Options {
            fn default() -> Self { Options { $($field: $default,)* } }
        }

        impl Options {
            pub const NAMES: &[&str] = &[$($name),*];

            fn assign(&mut self, name: &str, value: Option<&str>) -> Option<Result<(), &'static str>> {
                match name {
                    $($name => Some(Setting::parse(value).map(|parsed| self.$field = parsed)),)*
                    _ => None,
                }
            }
        }
    };
}

options! {
    "force" force: bool = false,
    "opt" optimize: bool = true,
    "trap-fallback" trap_fallback: bool = false,
    "verify" verify: bool = false,
    "parallel" parallel: bool = false,
    /// Unless they are set, these two follow the function and the host.
    "heap" heap: Option<bool> = None,
    "vectorize" vectorize: Option<bool> = None,
    "report" report: bool = false,
    "off" off: bool = false,
    "import-jscop" import_jscop: Option<String> = None,
    "jscop-dir" jscop_dir: Option<String> = None,
    "jscop-postfix" jscop_postfix: Option<String> = None,
    "print-remarks" print_remarks: bool = false,
    "trace-stmts" trace_stmts: bool = false,
    "trace-scalars" trace_scalars: bool = false,
    "debug-printing" debug_printing: bool = false,
    "cpus" cpus: Vec<String> = Vec::new(),
    "tile-sizes" tile_sizes: Vec<u64> = Vec::new(),
    "plan" plan: Option<u64> = None,
    "estimate-at" estimate_at: Vec<Point> = Vec::new(),
    "l1-cache" l1_cache: Option<u64> = None,
    "l2-cache" l2_cache: Option<u64> = None,
    "vector-bits" vector_bits: Option<u64> = None,
    "max-operations" max_operations: Option<u64> = None,
    "unprofitable-scalar-accs" unprofitable_scalar_accesses: bool = false,
    "inject" inject: Option<Injection> = None,
    "only-func" only_functions: Vec<String> = Vec::new(),
    "ignore-func" ignored_functions: Vec<String> = Vec::new(),
    "invariant-load-hoisting" hoist_loads: bool = true,
    "allow-nonaffine" nonaffine_subscripts: bool = true,
    "allow-nonaffine-branches" nonaffine_branches: bool = true,
    /// Unless it is set, only innermost loops that must end are allowed.
    "allow-nonaffine-loops" nonaffine_loops: Option<bool> = None,
    "allow-error-blocks" error_blocks: bool = true,
    "allow-dereference-of-all-function-parameters" dereference_parameters: bool = false,
    "analyze-read-only-scalars" read_only_scalars: bool = true,
    /// Only to warn of `false`: descriptors need nothing but load hoisting.
    "detect-fortran-arrays" fortran_arrays: Option<bool> = None,
    "ignore-aliasing" ignore_aliasing: bool = false,
    "ignore-inbounds" ignore_inbounds: bool = false,
    "ignore-integer-wrapping" ignore_wrapping: bool = false,
    "ignore-parameter-bounds" ignore_parameter_bounds: bool = false,
    "precise-fold-accesses" fold_accesses: bool = false,
    "stmt-granularity" granularity: Granularity = Granularity::IndependentStores,
}

impl Options {
    /// The options from this one on change the cached model, so they are process-wide.
    const FIRST_MODEL_OPTION: &str = "only-func";

    pub fn set(&mut self, name: &str, value: Option<&str>) -> Result<(), String> {
        let negated = || name.strip_prefix("no-").filter(|_| value.is_none());
        match self.assign(name, value).or_else(|| self.assign(negated()?, Some("false"))) {
            Some(Ok(())) => Ok(()),
            Some(Err(expected)) => Err(format!("option '{name}' takes {expected}, not '{}'", value.unwrap_or(""))),
            None => {
                let known = Self::NAMES.join(", ").replace(" opt,", " no-opt,").replace(" heap,", " no-heap,");
                Err(format!("unknown option '{name}'; the options are {known}"))
            }
        }
    }

    pub fn apply(&mut self, text: &str) -> Result<(), String> {
        items(text).try_for_each(|(name, value)| self.set(name, value))
    }

    /// Like [`Options::apply`], for the parameters of one pass.
    pub fn apply_parameters(&mut self, text: &str) -> Result<(), String> {
        let process_wide = || Self::NAMES.iter().skip_while(|&&name| name != Self::FIRST_MODEL_OPTION);
        match items(text).find(|(name, _)| process_wide().any(|&wide| wide == name.trim_start_matches("no-"))) {
            Some((name, _)) => Err(format!(
                "option '{name}' changes the model that all passes share; give it in -polly-rs= or POLLY_RS_OPTIONS"
            )),
            None => self.apply(text),
        }
    }

    /// Whether single loops are candidates too, and each loop that is declined gets a remark.
    pub fn tries_every_loop(&self) -> bool {
        self.force || self.import_jscop.is_some()
    }

    /// The isl operations that one nest may take.
    pub fn isl_budget(&self) -> u64 {
        self.max_operations.unwrap_or(if self.tries_every_loop() {
            limits::FORCED_OPERATIONS
        } else {
            limits::OPERATIONS
        })
    }

    /// The same for printers and exporters, which take every region as `force` does.
    pub fn inspection_budget(&self) -> u64 {
        self.max_operations.unwrap_or(limits::FORCED_OPERATIONS)
    }

    /// Whether generated code prints, so that it must run one instance at a time.
    pub fn prints(&self) -> bool {
        self.trace_stmts || self.trace_scalars || self.debug_printing
    }
}

fn items(text: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let items = text.split(';').map(str::trim).filter(|item| !item.is_empty());
    items.map(|item| item.split_once('=').map_or((item, None), |(name, value)| (name, Some(value))))
}

impl Setting for bool {
    fn parse(value: Option<&str>) -> Result<Self, &'static str> {
        match value {
            None | Some("true" | "1") => Ok(true),
            Some("false" | "0") => Ok(false),
            Some(_) => Err("true or false"),
        }
    }
}

impl Setting for u64 {
    fn parse(value: Option<&str>) -> Result<Self, &'static str> {
        let number = value.and_then(|value| value.parse::<u32>().ok()).filter(|&number| number > 0);
        number.map(u64::from).ok_or("a positive number below 2^32")
    }
}

impl Setting for String {
    fn parse(value: Option<&str>) -> Result<Self, &'static str> {
        value.filter(|value| !value.is_empty()).map(str::to_owned).ok_or("a value after '='")
    }
}

impl Setting for Granularity {
    fn parse(value: Option<&str>) -> Result<Self, &'static str> {
        match value {
            Some("bb") => Ok(Self::Block),
            Some("scalar-indep") => Ok(Self::IndependentStores),
            Some("store") => Ok(Self::Store),
            _ => Err("bb, scalar-indep or store"),
        }
    }
}

impl Setting for Injection {
    fn parse(value: Option<&str>) -> Result<Self, &'static str> {
        match value.and_then(|value| value.split_once(':')) {
            Some((kind @ ("panic" | "isl"), stage)) => {
                Ok(Injection { stage: stage.to_owned(), isl_error: kind == "isl" })
            }
            _ => Err("panic:STAGE or isl:STAGE"),
        }
    }
}

impl Setting for Point {
    fn parse(value: Option<&str>) -> Result<Self, &'static str> {
        let pair = |text: &str| {
            let (name, number) = text.split_once(':').ok_or("NAME:VALUE, with '+' between parameters")?;
            Ok((name.to_owned(), u64::parse(Some(number))?))
        };
        value.unwrap_or("").split('+').map(pair).collect::<Result<_, _>>().map(Point)
    }
}

impl<T: Setting> Setting for Option<T> {
    fn parse(value: Option<&str>) -> Result<Self, &'static str> {
        T::parse(value).map(Some)
    }
}

impl<T: Setting> Setting for Vec<T> {
    fn parse(value: Option<&str>) -> Result<Self, &'static str> {
        value.unwrap_or("").split(',').map(|item| T::parse(Some(item))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_items_win() {
        let mut options = Options::default();
        options.apply("force; no-opt;tile-sizes=8,16;force=false;import-jscop=a=b").unwrap();
        assert!(!options.force && !options.optimize);
        assert_eq!(options.tile_sizes, [8, 16]);
        assert_eq!(options.import_jscop.as_deref(), Some("a=b"));
    }

    #[test]
    fn an_unknown_option_lists_the_known_ones() {
        let message = Options::default().apply("froce").unwrap_err();
        assert!(message.contains("'froce'") && message.contains("force, no-opt, trap-fallback"));
    }

    #[test]
    fn a_bad_value_says_what_is_expected() {
        assert!(Options::default().apply("tile-sizes=4,0").unwrap_err().contains("a positive number"));
    }

    #[test]
    fn model_options_are_not_pass_parameters() {
        assert!(Options::default().apply_parameters("no-allow-nonaffine").unwrap_err().contains("POLLY_RS_OPTIONS"));
    }
}
