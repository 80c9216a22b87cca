//! From the schedule relations of a document to a tree of loops and sequences.

use super::format::StatementEntry;
use super::notation::Notation;
use super::statements::{Matching, Pair, instances};
use crate::isl::{Aff, Dim, Map, MultiAff};
use crate::model::{Part, Scop, StmtId, Tree};

const MAX_DIMENSIONS: usize = 64;
const MAX_PIECES: usize = 256;

/// Instances whose time is affine.
struct Timed {
    part: Part,
    time: Vec<Aff>,
}

pub fn tree(notation: &Notation, matching: &Matching) -> Result<Tree, String> {
    let scop = notation.scop;
    let schedules: Vec<Map> = matching.pairs.iter().map(|pair| schedule(notation, pair)).collect::<Result<_, _>>()?;
    let mut timed = Vec::new();
    for (pair, schedule) in matching.pairs.iter().zip(&schedules) {
        let (own, first) = (schedule.dim(Dim::Out), schedules[0].dim(Dim::Out));
        if own != first {
            let (name, other) = (&pair.entry.name, &matching.pairs[0].entry.name);
            return Err(format!("the schedule of {name} has {own} output dimensions, but that of {other} has {first}"));
        }
        timed.extend(pair.stmts.iter().flat_map(|&stmt| pieces(notation, stmt, schedule)));
    }
    matching.outside.iter().try_for_each(|entry| check_apart(notation, entry, &schedules))?;
    timed.sort_by_key(|timed| timed.part.stmt);
    let leaf = |&stmt: &StmtId| Tree::Leaf(Part::whole(scop, stmt));
    let (before, after) = (matching.before.iter().map(leaf), matching.after.iter().map(leaf));
    Ok(Tree::sequence(before.chain((!timed.is_empty()).then(|| nest(scop, timed, 0))).chain(after)))
}

/// `{ instance -> time }`, for the instances that run.
fn schedule(notation: &Notation, pair: &Pair) -> Result<Map, String> {
    let (text, what) = (&pair.entry.schedule, format!("the schedule of {}", pair.entry.name));
    let running = pair.stmts.iter().map(|&stmt| instances(notation, stmt, pair.rank)).reduce(|a, b| a.union(&b));
    let running = running.expect("a pair has a statement").coalesce();
    let map = notation
        .relation(text, &what, pair.entry, pair.rank)?
        .flatten_range()
        .unnamed(Dim::Out)
        .intersect_domain(&running);
    match () {
        () if map.dim(Dim::Out) > MAX_DIMENSIONS => Err(format!("{what} has more than {MAX_DIMENSIONS} dimensions")),
        () if !running.is_subset(&map.domain()) => Err(format!("{what} leaves out some instances: {text}")),
        () if !map.is_single_valued() => Err(format!("{what} gives an instance several times: {text}")),
        () => Ok(map),
    }
}

/// A statement outside the region keeps its place, so the document must not mix it with ours.
fn check_apart(notation: &Notation, entry: &StatementEntry, schedules: &[Map]) -> Result<(), String> {
    let schedule = notation.unchecked_relation(&entry.schedule, &format!("the schedule of {}", entry.name))?;
    let times = schedule.unnamed(Dim::In).unnamed(Dim::Out);
    let is_comparable = schedules.iter().all(|own| own.dim(Dim::Out) == times.dim(Dim::Out));
    let is_last = || schedules.iter().all(|own| times.lex_lt(own).is_empty());
    let is_first = || schedules.iter().all(|own| own.lex_lt(&times).is_empty());
    match is_comparable && (is_first() || is_last()) {
        true => Ok(()),
        false => {
            Err(format!("statement {} lies outside the region, but is scheduled among its statements", entry.name))
        }
    }
}

/// Cuts a statement where a row of its schedule changes its formula.
fn pieces(notation: &Notation, stmt: StmtId, schedule: &Map) -> Vec<Timed> {
    let scop = notation.scop;
    let space = scop.stmts[stmt].domain.space();
    let outer = MultiAff::prefix(&space, &scop.space(schedule.dim(Dim::In)));
    let mut timed = vec![Timed { part: Part::whole(scop, stmt), time: Vec::new() }];
    for row in schedule.functions().iter().map(|row| row.pullback(&outer)) {
        let cut = |Timed { part, time }: Timed| {
            let (mut rest, mut found, mut formulas) = (part.domain, Vec::new(), row.pieces());
            // The last formula also takes the instances that never run.
            let last = loop {
                if let Some(formula) = row.affine_on(&rest.intersect_params(&notation.valid)) {
                    break formula;
                }
                let Some(formula) = formulas.pop() else { break Aff::zero(&space) };
                let agreeing = rest.intersect(&row.sub(&formula.to_pw()).zero_set()).coalesce();
                rest = rest.subtract(&agreeing).coalesce();
                found.extend((!agreeing.is_empty()).then_some((agreeing, formula)));
            };
            found.push((rest, last));
            let extend = |(domain, formula)| Timed {
                part: Part { stmt, piece: 0, domain, rows: Vec::new() },
                time: [&time[..], &[formula]].concat(),
            };
            found.into_iter().map(extend).collect::<Vec<_>>()
        };
        timed = timed.into_iter().flat_map(cut).collect();
        crate::decline::limit(timed.len() <= MAX_PIECES, "pieces in a schedule");
    }
    timed
}

fn as_constant(function: &Aff) -> Option<i64> {
    let linear = function.linear()?;
    linear.dims.iter().chain(&linear.params).all(|&coefficient| coefficient == 0).then_some(linear.constant)
}

/// A dimension of constants is a sequence, and any other a loop. Ties go by the source.
fn nest(scop: &Scop, mut timed: Vec<Timed>, dim: usize) -> Tree {
    if dim == timed[0].time.len() {
        let parts: Vec<Part> = timed.into_iter().map(|timed| timed.part).collect();
        return match parts.iter().all(|part| part.placement().intersect_params(&scop.context).is_injective()) {
            true => Tree::sequence(parts.into_iter().map(Tree::Leaf)),
            false => Tree::in_source_order(scop, parts, 0),
        };
    }
    let place = |timed: &Timed| as_constant(&timed.time[dim]);
    if timed.iter().any(|timed| place(timed).is_none()) {
        timed.iter_mut().for_each(|timed| timed.part = timed.part.with_row(&timed.time[dim]));
        return Tree::plain_loop(nest(scop, timed, dim + 1));
    }
    let mut children = Vec::new();
    while let Some(first) = timed.iter().map(place).min() {
        children.push(nest(scop, timed.extract_if(.., |timed| place(timed) == first).collect(), dim + 1));
    }
    Tree::sequence(children)
}
