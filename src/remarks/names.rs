//! The names of functions as their source spells them.

use crate::llvm;

pub fn source_name(symbol: &str) -> String {
    match rustc_demangle::try_demangle(symbol) {
        Ok(path) => format!("{path:#}"),
        Err(_) => fortran_name(symbol).unwrap_or_else(|| llvm::demangle(symbol)),
    }
}

/// flang writes the procedure `p` of the module `m` as `_QMmPp`, with all names in lower case.
fn fortran_name(symbol: &str) -> Option<String> {
    let (_scopes, procedure) = symbol.strip_prefix("_Q")?.rsplit_once('P')?;
    Some(procedure.to_owned())
}
