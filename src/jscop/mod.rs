//! JSCoP, Polly's exchange format: models go out, and contexts, schedules, accesses and arrays
//! come in. Nothing here touches LLVM.
//!
//! Polly's model of a region differs from ours in its borders, its scalars and the shapes of its
//! arrays, so a file is matched by name and by meaning. What matches in neither way is refused.

mod accesses;
mod cells;
mod export;
mod files;
mod format;
mod guard;
mod notation;
mod order;
mod redirect;
mod statements;

pub use files::{Place, function_in_file_name, other_exits, takes_all_forms};
pub use format::Document;

use crate::decline::{Decline, Obstacle, contain};
use crate::model::{Check, Scop, Tree};
use notation::Notation;
use std::path::{Path, PathBuf};

pub fn export(scop: &Scop, place: &Place, directory: &Path) -> Result<PathBuf, String> {
    let path = directory.join(place.file_name());
    let text = serde_json::to_string_pretty(&export::document(scop, place)).expect("it holds only text and lists");
    match std::fs::write(&path, text + "\n") {
        Ok(()) => Ok(path),
        Err(error) => Err(format!("cannot write {}: {error}", path.display())),
    }
}

/// The model and the order that the region's file asks for. The order keeps every dependence.
pub struct Import {
    pub path: PathBuf,
    pub scop: Scop,
    pub tree: Tree,
}

pub fn import(scop: &Scop, place: &Place, directory: &Path, postfix: Option<&str>) -> Result<Import, Decline> {
    let path = files::find(scop, place, directory, postfix).map_err(Obstacle::Import)?;
    let work = || {
        let document = Document::read(&path).map_err(Obstacle::Import)?;
        apply(&document, scop, &place.other_blocks).map_err(|cause| Decline::from(Obstacle::Import(cause)))
    };
    match contain(work) {
        Ok((scop, tree)) => Ok(Import { path, scop, tree }),
        Err(Decline::Unsupported(Obstacle::Import(cause))) => Err(refusal(&path, &cause)),
        Err(Decline::OverBudget(limit)) => Err(refusal(&path, &format!("it takes too many {limit}"))),
        Err(Decline::Bug(cause)) => Err(refusal(&path, &cause)),
        Err(other) => Err(other),
    }
}

fn refusal(path: &Path, cause: &str) -> Decline {
    Obstacle::Import(format!("{}: {cause}", path.display())).into()
}

/// `other_blocks` names the blocks of the function that lie outside the region. Like all that
/// uses isl, this must run under [`contain`].
pub fn apply(document: &Document, scop: &Scop, other_blocks: &[String]) -> Result<(Scop, Tree), String> {
    let notation = Notation::new(document, scop)?;
    let matching = statements::match_statements(&notation, other_blocks)?;
    let changes = accesses::changes(&notation, &matching.pairs)?;
    let mut changed = redirect::apply(&notation, &changes)?;
    if let Some(outside) = matching.outside.first().filter(|_| changed.arrays.len() > scop.arrays.len()) {
        return Err(format!("a new array lives only in the region, but statement {} lies outside it", outside.name));
    }
    changed.context = notation.context.clone();
    // Polly may read a parameter as signed where we do not, so its context is not the user's word.
    if document.is_foreign() && !scop.context.is_subset(&changed.context) {
        changed.checks.push(Check::Avoid(scop.context.subtract(&changed.context).coalesce()));
    }
    let tree = order::tree(&notation, &matching)?;
    crate::legality::check(&changed, &changed, &tree, true)
        .map_err(|fault| format!("the schedule breaks a dependence: {fault}"))?;
    Ok((changed, tree))
}
