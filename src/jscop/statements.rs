//! Matches a document's statements with the model's, by name, and sets their domains side by side.

use super::format::{Kind, StatementEntry};
use super::notation::Notation;
use crate::isl::{Dim, Set};
use crate::model::{Scop, StmtId};

/// One entry may stand for several statements, since we split blocks at independent stores and
/// at bulk operations. The latter have loops of their own, past the entry's dimensions.
pub struct Pair<'a> {
    pub entry: &'a StatementEntry,
    pub stmts: Vec<StmtId>,
    pub rank: usize,
}

pub struct Matching<'a> {
    pub pairs: Vec<Pair<'a>>,
    /// Entries for blocks that only Polly's region holds.
    pub outside: Vec<&'a StatementEntry>,
    /// Statements in blocks that only our region holds.
    pub before: Vec<StmtId>,
    pub after: Vec<StmtId>,
}

/// The name of the statement that this one may have been split from.
fn unsplit(name: &str) -> Option<&str> {
    let (whole, suffix) = name.rsplit_once('_')?;
    let is_part = suffix.strip_prefix("part").is_some_and(|number| number.parse::<usize>().is_ok());
    (is_part || matches!(suffix.as_bytes(), [b'b'..=b'z'])).then_some(whole)
}

fn names_block(statement: &str, block: &str) -> bool {
    let first = statement.split("__TO__").next().unwrap_or(statement);
    first.strip_prefix("Stmt_") == Some(&block.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))
}

/// Whether Polly has the statement only to pass on values, which we do in our own way.
fn only_passes_scalars(notation: &Notation, entry: &StatementEntry) -> bool {
    let is_scalar = |text: &str| notation.unchecked_relation(text, "").is_ok_and(|map| map.dim(Dim::Out) == 0);
    let mut writes = entry.accesses.iter().filter(|access| access.kind == Kind::Write).peekable();
    writes.peek().is_some() && writes.all(|access| is_scalar(&access.relation))
}

fn pair<'a>(notation: &Notation, entry: &'a StatementEntry, stmts: Vec<StmtId>) -> Result<Pair<'a>, String> {
    let (scop, what) = (notation.scop, format!("the domain of {}", entry.name));
    let domain = notation.set(&entry.domain, &what)?;
    let space = domain.space();
    if space.is_params() || !space.has_name(Dim::Out) || space.name(Dim::Out) != entry.name {
        return Err(format!("{what} is that of another statement: {}", entry.domain));
    }
    let rank = domain.rank();
    for &id in &stmts {
        let stmt = &scop.stmts[id];
        let is_bulk = notation.document.is_foreign() && stmt.depth() > rank && has_own_loop(scop, id);
        if stmt.depth() != rank && !is_bulk {
            return Err(format!("{what} has {rank} dimensions, but the statement has {}", stmt.depth()));
        }
        let own = stmt.domain.intersect_params(&notation.valid).with_rank(rank);
        // If a guard lies outside Polly's region, its domain has instances where ours has none.
        let given = domain.unnamed().intersect_params(&own.params());
        let given =
            if notation.document.is_foreign() { given } else { domain.unnamed().intersect_params(&notation.valid) };
        if !own.is_subset(&given) || !(is_bulk || given.is_subset(&own)) {
            return Err(format!("{what} is {}, but the code runs {}", entry.domain, scop.named_domain(id)));
        }
    }
    Ok(Pair { entry, stmts, rank })
}

/// Whether its accesses all stand for one instruction, as those of `memset` and `memcpy` do.
fn has_own_loop(scop: &Scop, id: StmtId) -> bool {
    let body = &scop.stmts[id].body;
    matches!(&body[..], [.., value, write] if write.is_write() && value.source == write.source)
}

/// The instances of a statement, in the dimensions of its entry, that the new code runs.
pub fn instances(notation: &Notation, stmt: StmtId, rank: usize) -> Set {
    notation.scop.stmts[stmt].domain.intersect_params(&notation.valid).with_rank(rank)
}

pub fn match_statements<'a>(notation: &Notation<'a>, other_blocks: &[String]) -> Result<Matching<'a>, String> {
    let (document, scop) = (notation.document, notation.scop);
    let entry_of = |id: StmtId| {
        let mut names = std::iter::successors(Some(scop.stmts[id].name.as_str()), |name| unsplit(name));
        names.find(|name| document.statements.iter().any(|entry| entry.name == *name))
    };
    let mut matching = Matching { pairs: Vec::new(), outside: Vec::new(), before: Vec::new(), after: Vec::new() };
    for entry in &document.statements {
        let stmts: Vec<StmtId> = scop.stmt_ids().filter(|&id| entry_of(id) == Some(&entry.name)).collect();
        if document.is_meaningless(&entry.name) {
            return Err(format!(
                "{} has a number for a name, and Polly numbers differently; \
                 export from IR whose blocks have names, with -polly-use-llvm-names",
                entry.name
            ));
        } else if !stmts.is_empty() {
            matching.pairs.push(pair(notation, entry, stmts)?);
        } else if document.is_foreign() && only_passes_scalars(notation, entry) {
            log::debug!("{} has no counterpart", entry.name);
        } else if document.is_foreign() && other_blocks.iter().any(|block| names_block(&entry.name, block)) {
            matching.outside.push(entry);
        } else {
            let known: Vec<&str> = scop.stmts.iter().map(|stmt| stmt.name.as_str()).collect();
            return Err(format!("unknown statement {}; the region has {}", entry.name, known.join(", ")));
        }
    }
    let matched: Vec<StmtId> = scop.stmt_ids().filter(|&id| entry_of(id).is_some()).collect();
    for id in scop.stmt_ids().filter(|id| !matched.contains(id)) {
        let is_at_border = document.is_foreign() && scop.stmts[id].depth() == 0;
        match () {
            () if is_at_border && matched.first().is_some_and(|&first| id < first) => matching.before.push(id),
            () if is_at_border && matched.last().is_some_and(|&last| id > last) => matching.after.push(id),
            () => return Err(format!("it lacks the region's statement {}", scop.stmts[id].name)),
        }
    }
    Ok(matching)
}
