//! Names that isl can read back, made from those of the IR.

use std::collections::HashSet;

const RESERVED: [&str; 22] = [
    "exists", "and", "or", "implies", "not", "infty", "infinity", "nan", "min", "max", "rat", "true", "false", "ceild",
    "floord", "mod", "ceil", "floor", "xor", "if", "else", "for",
];

#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// `prefix`, then `_name` or else `number`, then `suffix`; made unique.
    pub fn fresh(&mut self, prefix: &str, name: &str, number: usize, suffix: &str) -> String {
        let clean: String =
            name.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' }).collect();
        // isl calls dimensions i0, o1, e2 and c3.
        let is_dimension = clean.len() > 1
            && clean.starts_with(['i', 'o', 'e', 'c'])
            && clean[1..].bytes().all(|letter| letter.is_ascii_digit());
        let is_taken = is_dimension
            || RESERVED.contains(&clean.to_lowercase().as_str())
            || clean.starts_with(|letter: char| letter.is_ascii_digit());
        let stem = match (prefix, name) {
            ("", "") => format!("p_{number}"),
            ("", _) if is_taken => format!("p_{clean}"),
            ("", _) => clean,
            (_, "") => format!("{prefix}{number}"),
            _ => format!("{prefix}_{clean}"),
        } + suffix;
        let mut candidates = std::iter::once(stem.clone()).chain((1..).map(|copy| format!("{stem}_{copy}")));
        candidates.find(|candidate| self.0.insert(candidate.clone())).expect("the numbers do not run out")
    }
}
