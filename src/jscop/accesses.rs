//! Finds out which access of the model each entry stands for, and which entries change theirs.
//!
//! An entry is known by its id, or else by touching what an access touches. One that does neither
//! changes the only access that is left over for it.

use super::cells::{Layout, are_same};
use super::export::{id_of, kind_of};
use super::format::{AccessEntry, Kind};
use super::notation::Notation;
use super::statements::{Pair, instances};
use crate::isl::{Dim, Map, Set};
use crate::model::{AccessRef, ArrayId, ArrayKind};

/// An entry with its relation read.
pub struct Given<'a> {
    pub entry: &'a AccessEntry,
    pub array: String,
    pub relation: Map,
}

pub struct Change<'a> {
    /// Splitting a statement repeats its reads.
    pub copies: Vec<AccessRef>,
    pub given: Given<'a>,
    pub target: Option<ArrayId>,
}

struct Matcher<'a, 'b> {
    notation: &'b Notation<'a>,
    /// The arrays that Polly's numbered names have turned out to mean.
    numbered: Vec<(String, ArrayId)>,
}

pub fn changes<'a>(notation: &Notation<'a>, pairs: &[Pair<'a>]) -> Result<Vec<Change<'a>>, String> {
    let (mut matcher, mut changes) = (Matcher { notation, numbered: Vec::new() }, Vec::new());
    for pair in pairs {
        for kind in [Kind::Read, Kind::Write] {
            changes.extend(matcher.changes(pair, kind)?);
        }
    }
    Ok(changes)
}

impl<'a> Matcher<'a, '_> {
    fn read(&self, pair: &Pair, entry: &'a AccessEntry) -> Result<Given<'a>, String> {
        let what = format!("a {} of {}", entry.kind.word(), pair.entry.name);
        let relation = self.notation.relation(&entry.relation, &what, pair.entry, pair.rank)?;
        if !relation.space().has_name(Dim::Out) {
            return Err(format!("{what} names no array: {}", entry.relation));
        }
        Ok(Given { entry, array: relation.space().name(Dim::Out), relation: relation.unnamed(Dim::Out) })
    }

    /// The accesses of one kind in the statements of a pair, each with its copies.
    fn own(&self, pair: &Pair, kind: Kind) -> Vec<Vec<AccessRef>> {
        let scop = self.notation.scop;
        let identity = |at: AccessRef| (scop.node(at).source, scop.access(at).array);
        let mut own: Vec<Vec<AccessRef>> = Vec::new();
        for (at, _) in scop.accesses().filter(|&(at, _)| pair.stmts.contains(&at.stmt) && kind_of(scop, at) == kind) {
            match own.iter_mut().find(|copies| identity(copies[0]) == identity(at) && copies[0].stmt != at.stmt) {
                Some(copies) => copies.push(at),
                None => own.push(vec![at]),
            }
        }
        own
    }

    fn array_called(&self, name: &str) -> Option<ArrayId> {
        let scop = self.notation.scop;
        match self.notation.document.is_meaningless(name) {
            true => self.numbered.iter().find(|(known, _)| known == name).map(|&(_, array)| array),
            false => scop.array_ids().find(|&array| scop.arrays[array].name == name),
        }
    }

    fn may_mean(&self, name: &str, array: ArrayId) -> bool {
        let (document, own) = (self.notation.document, &self.notation.scop.arrays[array]);
        let is_named_otherwise = document.array(&own.name).is_some() && !document.is_meaningless(&own.name);
        let is_free = !is_named_otherwise && self.numbered.iter().all(|&(_, known)| known != array);
        self.array_called(name)
            .map_or(document.is_meaningless(name) && own.is_memory() && is_free, |known| known == array)
    }

    /// Whether an entry says what `relation`, one of the model's, says.
    fn says(&mut self, given: &Given, array: ArrayId, relation: &Map, is_exact: bool) -> Result<bool, String> {
        if !self.may_mean(&given.array, array) {
            return Ok(false);
        }
        let own = &self.notation.scop.arrays[array];
        let layout = Layout::given(self.notation, &given.array, own)?;
        let is_same = match is_exact {
            true => are_same(relation, own, &given.relation, &layout),
            false => given.relation.dim(Dim::Out) == layout.rank() && !given.relation.is_single_valued(),
        };
        if is_same && self.array_called(&given.array).is_none() {
            self.numbered.push((given.array.clone(), array));
        }
        Ok(is_same)
    }

    fn is_unchanged(&mut self, given: &Given, at: AccessRef, rank: usize) -> Result<bool, String> {
        let scop = self.notation.scop;
        let relation = scop.relation(at).project_out(Dim::In, rank, scop.stmts[at.stmt].depth() - rank);
        let access = scop.access(at);
        self.says(given, access.array, &relation.intersect_params(&self.notation.valid), access.subscripts.is_some())
    }

    /// Whether it is a load that we hoist and Polly does not.
    fn is_preload(&mut self, given: &Given, domain: &Set) -> Result<bool, String> {
        let scop = self.notation.scop;
        for preload in scop.preloads.iter().filter(|_| given.entry.kind == Kind::Read) {
            let relation = Map::from_domain_and_range(domain, &preload.relation.range());
            let array = scop.array_ids().find(|&array| scop.arrays[array].name == preload.array);
            if self.says(given, array.expect("a preload names an array"), &relation, true)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn change(&self, copies: Vec<AccessRef>, given: Given<'a>) -> Change<'a> {
        Change { copies, target: self.array_called(&given.array), given }
    }

    fn changes(&mut self, pair: &Pair<'a>, kind: Kind) -> Result<Vec<Change<'a>>, String> {
        let (scop, document) = (self.notation.scop, self.notation.document);
        let (mut own, mut changes, mut unknown) = (self.own(pair, kind), Vec::new(), Vec::new());
        let mut entries: Vec<&AccessEntry> = pair.entry.accesses.iter().filter(|entry| entry.kind == kind).collect();
        entries.sort_by_key(|entry| entry.id.is_none());
        for entry in entries {
            let given = self.read(pair, entry)?;
            let by_id = entry.id.as_ref().and_then(|id| own.iter().position(|copies| id_of(scop, copies[0]) == *id));
            let mut unchanged = None;
            for index in by_id.map_or(0..own.len(), |index| index..index + 1) {
                if unchanged.is_none() && self.is_unchanged(&given, own[index][0], pair.rank)? {
                    unchanged = Some(index);
                }
            }
            match (unchanged, by_id, &entry.id) {
                (Some(index), ..) => drop(own.remove(index)),
                (None, Some(index), _) => changes.push(self.change(own.remove(index), given)),
                (None, None, Some(id)) => {
                    let (kind, name) = (kind.word(), &pair.entry.name);
                    return Err(format!(
                        "{name} has no {kind} with the id {id}; if the code has changed, export it again"
                    ));
                }
                _ if self.is_preload(&given, &instances(self.notation, pair.stmts[0], pair.rank))? => {}
                _ => unknown.push(given),
            }
        }
        let is_scalar = |given: &Given| given.relation.dim(Dim::Out) == 0 && document.array(&given.array).is_none();
        let (scalars, unknown): (Vec<_>, Vec<_>) =
            unknown.into_iter().partition(|given| document.is_foreign() && is_scalar(given));
        // Polly's scalars are not ours, so one that is left over says nothing.
        own.retain(|copies| match scop.arrays[scop.access(copies[0]).array].kind {
            ArrayKind::Memory { .. } | ArrayKind::Rows { .. } | ArrayKind::Packed { .. } | ArrayKind::Ring { .. } => {
                true
            }
            ArrayKind::Scalar { .. } => scalars.is_empty(),
            _ => false,
        });
        changes.extend(self.pair_leftovers(pair, own, unknown)?);
        Ok(changes)
    }

    fn pair_leftovers(
        &self,
        pair: &Pair,
        mut own: Vec<Vec<AccessRef>>,
        mut unknown: Vec<Given<'a>>,
    ) -> Result<Vec<Change<'a>>, String> {
        let (scop, name) = (self.notation.scop, &pair.entry.name);
        let array_of = |copies: &[AccessRef]| scop.access(copies[0]).array;
        let is_memory = |copies: &[AccessRef]| scop.arrays[array_of(copies)].is_memory();
        let mut changes = Vec::new();
        while !unknown.is_empty() {
            let only = |is_candidate: &dyn Fn(&[AccessRef]) -> bool| {
                let candidates: Vec<usize> = (0..own.len()).filter(|&index| is_candidate(&own[index])).collect();
                (candidates.len() == 1).then(|| candidates[0])
            };
            let in_same_array = unknown.iter().enumerate().find_map(|(index, given)| {
                let is_alone = unknown.iter().filter(|other| other.array == given.array).count() == 1;
                let array = self.array_called(&given.array).filter(|_| is_alone)?;
                Some((index, only(&|copies| array_of(copies) == array)?))
            });
            let last = || Some((0, only(&is_memory).or_else(|| only(&|_| true)).filter(|_| unknown.len() == 1)?));
            let Some((index, own_index)) = in_same_array.or_else(last) else {
                let AccessEntry { kind, relation, .. } = unknown[0].entry;
                return Err(match own.len() < unknown.len() {
                    true => format!("{name} has no {} that could become {relation}", kind.word()),
                    false => format!(
                        "cannot tell which {} of {name} becomes {relation}; \
                         edit a file from polly-export-jscop, whose accesses have ids",
                        kind.word()
                    ),
                });
            };
            changes.push(self.change(own.remove(own_index), unknown.remove(index)));
        }
        match own.iter().find(|copies| is_memory(copies) || !self.notation.document.is_foreign()) {
            Some(copies) => {
                Err(format!("it lacks the {} {}", kind_of(scop, copies[0]).word(), scop.named_relation(copies[0])))
            }
            None => Ok(changes),
        }
    }
}
