//! The JSON of a JSCoP file.

use serde::{Deserialize, Serialize};
use std::path::Path;

pub const VERSION: u64 = 1;

#[derive(Debug, Deserialize, Serialize)]
pub struct Document {
    /// Polly writes none.
    pub version: Option<u64>,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub arrays: Vec<ArrayEntry>,
    pub context: String,
    pub statements: Vec<StatementEntry>,
    /// The model takes in forms of loops that those of Polly and of our first release leave out.
    #[serde(default)]
    pub all_forms: bool,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct ArrayEntry {
    pub name: String,
    pub sizes: Vec<Size>,
    #[serde(rename = "type")]
    pub element: String,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(untagged, expecting = "a size is a string or an integer")]
pub enum Size {
    Text(String),
    Number(i64),
}

#[derive(Debug, Deserialize, Serialize)]
pub struct StatementEntry {
    pub name: String,
    pub domain: String,
    pub schedule: String,
    pub accesses: Vec<AccessEntry>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct AccessEntry {
    /// Stands for the access as it was exported, whatever becomes of its relation. Polly writes none.
    pub id: Option<String>,
    pub kind: Kind,
    pub relation: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Read,
    Write,
}

impl Kind {
    pub fn word(self) -> &'static str {
        if self == Kind::Read { "read" } else { "write" }
    }
}

impl ArrayEntry {
    pub fn size_texts(&self) -> Vec<String> {
        let text = |size: &Size| match size {
            Size::Text(text) => text.trim().to_owned(),
            Size::Number(number) => number.to_string(),
        };
        self.sizes.iter().map(text).collect()
    }
}

impl Document {
    pub fn read(path: &Path) -> Result<Document, String> {
        Document::parse(&std::fs::read_to_string(path).map_err(|error| error.to_string())?)
    }

    pub fn parse(text: &str) -> Result<Document, String> {
        let document: Document = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let fault = if error.is_data() { "not a JSCoP file" } else { "malformed JSON" };
            format!("{fault}: {error}")
        })?;
        if let Some(version) = document.version.filter(|&version| version != VERSION) {
            return Err(format!("it has format version {version}, but this polly-rs reads version {VERSION}"));
        }
        let statements = document.statements.iter().map(|entry| &entry.name);
        let mut names: Vec<&String> = statements.chain(document.arrays.iter().map(|entry| &entry.name)).collect();
        names.sort();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(format!("{} is defined twice", pair[0])),
            None => Ok(document),
        }
    }

    /// Whether it may describe Polly's model of the region, not ours.
    pub fn is_foreign(&self) -> bool {
        self.version.is_none()
    }

    pub fn array(&self, name: &str) -> Option<&ArrayEntry> {
        self.arrays.iter().find(|entry| entry.name == name)
    }

    /// Whether a name is one that Polly made up by counting, such as `MemRef3` or `p_0`. Ours count differently.
    pub fn is_meaningless(&self, name: &str) -> bool {
        let rest = ["MemRef", "Stmt", "p_"].iter().find_map(|prefix| name.strip_prefix(prefix));
        self.is_foreign() && rest.is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()))
    }
}

/// FNV-1a, which unlike the standard library's hash is the same in every release.
pub fn fingerprint(text: &str) -> String {
    let hash = text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{hash:08x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_arrays(arrays: &str) -> Result<Document, String> {
        Document::parse(&format!(r#"{{"context": "{{ : }}", "statements": [], "arrays": [{arrays}]}}"#))
    }

    #[test]
    fn sizes_are_text_or_numbers() {
        let document = with_arrays(r#"{"name": "T", "sizes": ["*", " 8", 16], "type": "float"}"#).unwrap();
        assert_eq!(document.arrays[0].size_texts(), ["*", "8", "16"]);
    }

    #[test]
    fn a_name_is_defined_once() {
        let array = r#"{"name": "T", "sizes": [1], "type": "float"}"#;
        assert_eq!(with_arrays(&[array, array].join(",")).unwrap_err(), "T is defined twice");
    }

    #[test]
    fn a_syntax_error_has_its_line() {
        let message = Document::parse("{\n\"context\": }").unwrap_err();
        assert!(message.starts_with("malformed JSON") && message.contains("line 2"), "{message}");
    }
}
