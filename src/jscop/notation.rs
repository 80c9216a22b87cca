//! Reads a document's sets and relations over the parameters of a model.

use super::format::{Document, StatementEntry};
use crate::isl::{Dim, Map, Set};
use crate::model::Scop;

/// isl's parser recurses on brackets and on operators.
const MAX_TEXT_BYTES: usize = 16_384;
const MAX_NESTING: i32 = 64;

pub struct Notation<'a> {
    pub document: &'a Document,
    pub scop: &'a Scop,
    /// The model's context, narrowed by the document's.
    pub context: Set,
    /// The parameters for which the new code runs. Elsewhere, models may differ.
    pub valid: Set,
}

fn parse<T>(text: &str, what: &str, parser: fn(&str) -> Option<T>) -> Result<T, String> {
    let depths = text.bytes().scan(0, |depth, byte| {
        *depth += i32::from(b"([".contains(&byte)) - i32::from(b")]".contains(&byte));
        Some(*depth)
    });
    if text.len() > MAX_TEXT_BYTES || depths.max().is_some_and(|depth| depth > MAX_NESTING) {
        return Err(format!("{what} is longer than {MAX_TEXT_BYTES} bytes or more than {MAX_NESTING} brackets deep"));
    }
    let ends_once = text.trim_end().ends_with('}') && text.matches('}').count() == 1;
    let parsed = if ends_once { parser(text) } else { None };
    parsed.ok_or_else(|| format!("{what} is not in isl's notation, or uses a name that it does not declare: {text}"))
}

impl<'a> Notation<'a> {
    pub fn new(document: &'a Document, scop: &'a Scop) -> Result<Self, String> {
        let mut notation = Notation { document, scop, context: scop.context.clone(), valid: scop.valid_context() };
        let mut promise = notation.set(&document.context, "the context")?;
        for (position, name) in promise.space().param_names().iter().enumerate() {
            if document.is_meaningless(name) {
                promise = promise.eliminate(Dim::Param, position, 1);
            }
        }
        if promise.rank() > 0 {
            return Err(format!("the context may only constrain parameters: {}", document.context));
        }
        notation.context = notation.context.intersect(&promise.params()).coalesce();
        notation.valid = notation.valid.intersect(&promise.params()).coalesce();
        match notation.valid.is_empty() {
            true => Err(format!("the context leaves no parameters for which the new code runs: {}", document.context)),
            false => Ok(notation),
        }
    }

    fn has_param(&self, name: &String) -> bool {
        self.scop.context.space().param_names().contains(name)
    }

    fn check_params(&self, used: &[String], what: &str) -> Result<(), String> {
        let known = self.scop.context.space().param_names().join(", ");
        match used.iter().find(|name| !self.has_param(name)) {
            Some(name) => Err(format!("{what} uses the unknown parameter {name}; the region has [{known}]")),
            None => Ok(()),
        }
    }

    pub fn set(&self, text: &str, what: &str) -> Result<Set, String> {
        let mut set = parse(text, what, Set::parse)?;
        // Polly also has parameters for the sizes of arrays, and for guards that lie outside our region.
        for (position, name) in set.space().param_names().iter().enumerate().rev() {
            if self.document.is_foreign() && !self.has_param(name) {
                set = set.project_out(Dim::Param, position, 1);
            }
        }
        self.check_params(&set.used_params(), what)?;
        Ok(set.drop_unused_params().align_params(&self.scop.context.space()))
    }

    /// A relation from the instances of a statement of `rank` dimensions. Only its range keeps a name.
    pub fn relation(&self, text: &str, what: &str, entry: &StatementEntry, rank: usize) -> Result<Map, String> {
        let map = self.unchecked_relation(text, what)?;
        self.check_params(&map.space().param_names(), what)?;
        if !map.space().has_name(Dim::In) || map.space().name(Dim::In) != entry.name {
            return Err(format!("{what} must start from {}: {text}", entry.name));
        }
        match map.dim(Dim::In) {
            own if own == rank => Ok(map.unnamed(Dim::In).align_params(&self.scop.context.space())),
            own => Err(format!("{what} has {own} input dimensions, but the statement has {rank}: {text}")),
        }
    }

    pub fn unchecked_relation(&self, text: &str, what: &str) -> Result<Map, String> {
        Ok(parse(text, what, Map::parse)?.drop_unused_params())
    }
}
