//! Which file belongs to a region.

use super::format::{Document, fingerprint};
use crate::model::Scop;
use std::path::{Path, PathBuf};

/// Where a region is in the IR.
pub struct Place {
    pub function: String,
    /// As the IR spells them: `%for.body`.
    pub entry: String,
    pub exit: String,
    /// The names of the function's blocks outside the region.
    pub other_blocks: Vec<String>,
}

/// File systems allow 255 bytes, and a postfix needs some.
const FUNCTION_BYTES: usize = 170;
const STEM_BYTES: usize = 224;

/// A name as a part of one file's name, at most `bytes` long.
fn file_name_part(name: &str, bytes: usize) -> String {
    let escape = |letter: char| match letter {
        '/' | '\0'..='\x1f' => format!("%{:02X}", u32::from(letter)),
        _ => letter.to_string(),
    };
    let escaped: String = name.chars().map(escape).collect();
    if escaped.len() <= bytes {
        return escaped;
    }
    let suffix = format!("~{}", fingerprint(name));
    let end = (0..=bytes - suffix.len()).rfind(|&end| escaped.is_char_boundary(end)).unwrap_or(0);
    format!("{}{suffix}", &escaped[..end])
}

pub fn function_in_file_name(function: &str) -> String {
    file_name_part(function, FUNCTION_BYTES)
}

fn prefix_of(function: &str) -> String {
    function_in_file_name(function) + "___"
}

impl Place {
    pub fn region_name(&self) -> String {
        format!("{}---{}", self.entry, self.exit)
    }

    fn prefix(&self) -> String {
        prefix_of(&self.function)
    }

    pub fn file_name(&self) -> String {
        let prefix = self.prefix();
        format!("{prefix}{}.jscop", file_name_part(&self.region_name(), STEM_BYTES - prefix.len()))
    }
}

fn dotted(postfix: Option<&str>) -> String {
    postfix.map_or(String::new(), |postfix| format!(".{postfix}"))
}

/// The files of the function, each after the name of its region, in order.
fn listing(function: &str, directory: &Path, postfix: Option<&str>) -> Result<Vec<(String, PathBuf)>, String> {
    let entries = std::fs::read_dir(directory).map_err(|error| format!("{}: {error}", directory.display()))?;
    let (prefix, suffix) = (prefix_of(function), format!(".jscop{}", dotted(postfix)));
    let of_function = |entry: std::fs::DirEntry| {
        let region = entry.file_name().to_str()?.strip_prefix(&prefix)?.strip_suffix(&suffix)?.to_owned();
        region.starts_with('%').then(|| (region, entry.path()))
    };
    let mut files: Vec<_> = entries.flatten().filter_map(of_function).collect();
    files.sort();
    Ok(files)
}

/// Whether the function's files were written for the present model. If not, its regions must be
/// drawn and modelled as they were then.
pub fn takes_all_forms(function: &str, directory: &Path, postfix: Option<&str>) -> bool {
    let files = listing(function, directory, postfix).unwrap_or_default();
    files.iter().any(|(_, path)| Document::read(path).is_ok_and(|document| document.all_forms))
}

/// The blocks at which the function's files end, unless the region has a file of its own name.
pub fn other_exits(place: &Place, directory: &Path, postfix: Option<&str>) -> Vec<String> {
    let files = listing(&place.function, directory, postfix).unwrap_or_default();
    let has_own = files.iter().any(|(region, _)| *region == place.region_name());
    files.iter().filter(|_| !has_own).filter_map(|(region, _)| Some(region.rsplit_once("---")?.1.to_owned())).collect()
}

/// The file with the region's name, or else the one file of its function that holds one of its
/// statements, since Polly draws other borders.
pub fn find(scop: &Scop, place: &Place, directory: &Path, postfix: Option<&str>) -> Result<PathBuf, String> {
    let expected = directory.join(place.file_name() + &dotted(postfix));
    if expected.exists() {
        return Ok(expected);
    }
    let files: Vec<_> = listing(&place.function, directory, postfix)?
        .into_iter()
        .map(|(_, path)| (Document::read(&path), path))
        .collect();
    let is_own = |document: &Document| {
        let mut names = document.statements.iter().map(|entry| &entry.name);
        names.any(|name| scop.stmts.iter().any(|stmt| stmt.name == *name))
    };
    let own: Vec<_> = files.iter().filter(|(document, _)| document.as_ref().is_ok_and(is_own)).collect();
    match own[..] {
        [(_, path)] => Ok(path.clone()),
        [(_, first), (_, second), ..] => Err(format!(
            "{} and {} both describe the region {}",
            first.display(),
            second.display(),
            place.region_name()
        )),
        [] => Err(match files.iter().find(|(document, _)| document.is_err()).or(files.first()) {
            Some((Err(cause), path)) => format!("{}: {cause}", path.display()),
            Some((_, path)) => format!(
                "{}: no such file, and no other, such as {}, has a statement of the region; \
                 export from IR whose blocks have names, with -polly-use-llvm-names for Polly",
                expected.display(),
                path.display()
            ),
            None => format!("{}: no such file; polly-export-jscop writes it", expected.display()),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file_name(function: &str, entry: &str) -> String {
        Place { function: function.into(), entry: entry.into(), exit: "%end".into(), other_blocks: Vec::new() }
            .file_name()
    }

    #[test]
    fn a_name_cannot_leave_the_directory() {
        assert_eq!(file_name("../f", "%\"a/b\""), "..%2Ff___%\"a%2Fb\"---%end.jscop");
    }

    #[test]
    fn long_names_fit_and_stay_distinct() {
        let [first, second] = ["a", "b"].map(|last| file_name(&("é".repeat(200) + last), &"%x".repeat(200)));
        assert!(first != second && first.len() < 240, "{first}");
    }
}
