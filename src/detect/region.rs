//! Whether a shape can be modelled, and which of its blocks are error blocks or opaque units.

use super::cfg::{BlockId, Cfg, LoopId};
use super::conditions::Condition;
use super::guesses::Guess;
use super::instructions::{Role, role};
use super::invariants::Symbols;
use super::pointers::only_root;
use super::shape::{Shape, shapes_from};
use super::symbolic::{Atom, Base, Symbolic, is_affine, is_multilinear};
use super::windows::Settings;
use super::{Rejection, Search};
use super::{temporaries, triangles};
use crate::decline::{Decline, Obstacle};
use crate::limits;
use crate::llvm::{Opcode, Value};
use crate::model::InvariantId;
use std::collections::BTreeSet;

/// A valid region.
pub struct Region<'a> {
    pub symbols: Symbols<'a>,
    /// Subregions with control flow that is not affine. Each becomes one statement.
    pub opaque: Vec<Shape>,
}

/// Where a load, a store or one side of a bulk operation goes.
pub enum Address {
    Known(Symbolic),
    Within(InvariantId),
}

impl Symbols<'_> {
    pub fn live_blocks(&self) -> Vec<BlockId> {
        self.shape.blocks.iter().copied().filter(|block| !self.errors.contains(block)).collect()
    }

    pub fn instructions(&self, block: BlockId) -> Vec<Value> {
        self.cfg.blocks[block].block.instructions().filter(|&value| self.home(value).is_some()).collect()
    }

    pub fn is_error_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.cfg.is_side_exit(from, to) || self.errors.contains(&to)
    }

    pub fn address(&mut self, pointer: Value) -> Option<Address> {
        let mut root = pointer;
        for _ in 0..limits::EXPRESSION_DEPTH {
            match self.symbolic(root) {
                Some(known) if root == pointer && is_multilinear(&known.sum) => {
                    return triangles::with_pitch(known).map(Address::Known);
                }
                Some(Symbolic { base: Some(Base::Invariant(base)), .. }) => return Some(Address::Within(base)),
                None if root.is_gep() => root = root.operand(0),
                _ => break,
            }
        }
        match self.symbolic(only_root(root)?)?.base {
            Some(Base::Invariant(base)) => Some(Address::Within(base)),
            _ => None,
        }
    }

    /// The condition under which a block's branch avoids every error.
    pub fn safe_condition(&self, block: BlockId, conditions: &[Condition]) -> Condition {
        let edges = self.cfg.blocks[block].successors.iter().zip(conditions);
        let errors = edges.filter(|&(&to, _)| self.is_error_edge(block, to));
        Condition::All(errors.map(|(_, taken)| as_bound(taken.negated())).collect())
    }
}

/// LLVM turns `i * n + j < len` into `j != len - i * n`. Corners bound only an inequality, so ask
/// for the side from which the innermost counter comes.
fn as_bound(safe: Condition) -> Condition {
    let Condition::NonZero(sum) = &safe else { return safe };
    let innermost = sum.variables().filter(|atom| matches!(atom, Atom::Counter(_))).max();
    let slope = sum.terms().find(|(monomial, _)| innermost.is_some_and(|counter| monomial.contains(&counter)));
    match slope.filter(|_| !is_affine(sum)) {
        Some((_, slope)) => Condition::NonNegative(sum.scale(-slope.signum()).plus(-1)),
        None => safe,
    }
}

/// The pointers that an instruction follows, the written one first.
pub fn pointers(instruction: Value, role: &Role) -> Vec<Value> {
    match role {
        Role::Access => vec![instruction.address()],
        Role::Bulk => instruction.inputs().into_iter().take(2).filter(|input| input.ty().is_pointer()).collect(),
        _ => Vec::new(),
    }
}

fn reject(obstacle: Obstacle, at: Value) -> Rejection {
    Rejection { decline: obstacle.into(), at: Some(at) }
}

impl<'a> Region<'a> {
    /// The `pinned` loads are not hoisted.
    pub fn validate(search: &'a Search, shape: &'a Shape, pinned: &[Value]) -> Result<Region<'a>, Rejection> {
        let (cfg, options) = (search.cfg, search.options);
        let depth = shape.nests(cfg).map(|nest| cfg.height(nest)).max().unwrap_or(0);
        let size: usize = shape.blocks.iter().map(|&block| cfg.blocks[block].block.instructions().count()).sum();
        let excesses = [
            (shape.blocks.len() > limits::BLOCKS, "blocks"),
            (size > limits::INSTRUCTIONS, "instructions"),
            (depth > limits::DEPTH, "nested loops"),
        ];
        if let Some(&(_, limit)) = excesses.iter().find(|(exceeded, _)| *exceeded) {
            return Err(Decline::OverBudget(limit).into());
        }
        check_edges(cfg, shape)?;
        let temporaries = temporaries::calls(search, shape);
        let errors = error_blocks(search, shape, &temporaries)?;
        check_stack_marks(search, shape)?;
        let (mut uncounted, mut guesses, mut settings) = (BTreeSet::new(), Vec::new(), Settings::default());
        loop {
            let mut symbols = Symbols::new(search.host, cfg, shape, &search.claimed);
            (symbols.errors, symbols.uncounted) = (errors.clone(), uncounted.clone());
            symbols.has_descriptors =
                options.fortran_arrays.unwrap_or_else(|| search.host.function.was_compiled_by("flang"));
            symbols.pinned = options.hoist_loads.then(|| pinned.to_vec());
            (symbols.takes_all_forms, symbols.guesses) = (search.takes_all_forms, guesses.clone());
            (symbols.temporaries, symbols.stand_ins) = (temporaries.clone(), search.stand_ins);
            symbols.settings = settings;
            let about_windows = symbols.guesses_about_windows(search.reading);
            settings = symbols.settings;
            if extend(&mut guesses, about_windows) {
                continue;
            }
            let mut region = Region { symbols, opaque: Vec::new() };
            if extend(&mut guesses, region.guesses_about_branches()) {
                continue;
            }
            region.check_branches(search)?;
            let boxed_loops = region.opaque.iter().flat_map(|unit| unit.loops(cfg));
            let found: BTreeSet<BlockId> = boxed_loops.flat_map(|inner| cfg.blocks[inner.0].members.clone()).collect();
            if !found.is_subset(&uncounted) {
                uncounted.extend(found);
                continue;
            }
            if extend(&mut guesses, region.guesses_about_tables()) {
                continue;
            }
            region.check_accesses(search)?;
            if !extend(&mut guesses, region.symbols.guesses_about_strides()) {
                return Ok(region);
            }
        }
    }

    pub fn settings(&self) -> Settings {
        self.symbols.settings
    }

    pub fn unit_of(&self, block: BlockId) -> Option<&Shape> {
        self.opaque.iter().find(|unit| unit.contains(block))
    }

    fn check_branches(&mut self, search: &Search) -> Result<(), Rejection> {
        let (cfg, shape) = (self.symbols.cfg, self.symbols.shape);
        let has_error_edge = |symbols: &Symbols, block: BlockId| {
            cfg.blocks[block].successors.iter().any(|&to| symbols.is_error_edge(block, to))
        };
        for block in self.symbols.live_blocks() {
            let conditions = self.symbols.edge_conditions(block, &mut Vec::new());
            let onward: BTreeSet<BlockId> = cfg.onward(block).filter(|to| !self.symbols.errors.contains(to)).collect();
            if has_error_edge(&self.symbols, block) {
                let is_checkable = |part: &&Condition| {
                    part.is_affine() || matches!(part, Condition::NonNegative(sum) if is_multilinear(sum))
                };
                let safe = conditions.as_ref().map(|conditions| self.symbols.safe_condition(block, conditions));
                if !safe.is_some_and(|safe| safe.conjuncts().iter().all(is_checkable)) {
                    return Err(reject(Obstacle::ErrorOnData, cfg.terminator(block)));
                }
            }
            let is_affine = conditions.is_some_and(|conditions| conditions.iter().all(Condition::is_affine));
            if onward.len() > 1 && !is_affine && self.unit_of(block).is_none() {
                let unit = self.enclose(search, block)?;
                self.opaque.retain(|inner| !unit.contains(inner.entry));
                self.opaque.push(unit);
            }
        }
        let mut inside = self.opaque.iter().flat_map(|unit| &unit.blocks);
        if let Some(&block) =
            inside.find(|&&block| self.symbols.errors.contains(&block) || has_error_edge(&self.symbols, block))
        {
            return Err(reject(Obstacle::ErrorOnData, cfg.terminator(block)));
        }
        match shape.loops(cfg).all(|inner| self.opaque.iter().any(|unit| unit.loops(cfg).any(|boxed| boxed == inner))) {
            true => Err(reject(Obstacle::LoopBound, cfg.latch_branch(shape.loops(cfg).next().expect("it has a loop")))),
            false => Ok(()),
        }
    }

    /// The smallest subregion in which all ways from a branch meet again.
    pub(super) fn smallest_unit(&self, block: BlockId) -> Option<Shape> {
        let (cfg, shape) = (self.symbols.cfg, self.symbols.shape);
        let above = std::iter::successors(Some(block), |&block| cfg.blocks[block].dominator)
            .take_while(|&start| shape.contains(start));
        let starts = above.flat_map(|start| {
            let as_loop = cfg.loop_at(start).map(|inner| (start, cfg.parent(inner)));
            std::iter::once((start, cfg.blocks[start].innermost)).chain(as_loop)
        });
        let is_whole = |unit: &Shape| {
            self.opaque
                .iter()
                .all(|other| other.blocks.iter().all(|&own| unit.contains(own) == unit.contains(other.entry)))
        };
        let mut units = starts.filter_map(|(start, level)| {
            shapes_from(cfg, start, level).find(|unit| unit.contains(block) && is_whole(unit))
        });
        units.next()
    }

    /// The unit around a branch on data, if the options allow what is in it.
    fn enclose(&mut self, search: &Search, block: BlockId) -> Result<Shape, Rejection> {
        let (cfg, shape, options) = (self.symbols.cfg, self.symbols.shape, search.options);
        let ends_loop =
            cfg.blocks[block].innermost.is_some_and(|inner| cfg.onward(block).any(|to| !cfg.contains(inner, to)));
        let must_end = |inner: LoopId| {
            search.host.function.has_attribute("mustprogress")
                || cfg.latch_branch(inner).loop_property("llvm.loop.mustprogress").is_some()
                || (search.takes_all_forms && search.host.has_a_limit(cfg.blocks[inner.0].block))
        };
        // The test before the first iteration of a `while` loop belongs to that loop. A bound that had
        // to stay in memory is no such test, and is what the user should hear of.
        let has_pinned_loads = self.symbols.pinned.as_ref().is_some_and(|loads| !loads.is_empty());
        let guarded: Vec<LoopId> = self.smallest_unit(block).iter().flat_map(|unit| unit.loops(cfg)).collect();
        let starts_loop =
            search.takes_all_forms && !has_pinned_loads && guarded.len() == 1 && self.ends_on_data(guarded[0]);
        let allows = |inner| {
            options
                .nonaffine_loops
                .unwrap_or_else(|| (ends_loop || starts_loop) && cfg.height(inner) == 1 && must_end(inner))
        };
        let is_allowed = |unit: &Shape| {
            let has_loop = unit.loops(cfg).next().is_some();
            unit.blocks.iter().all(|&own| shape.contains(own))
                && unit.loops(cfg).all(allows)
                && (has_loop || options.nonaffine_branches)
        };
        let obstacle = if ends_loop { Obstacle::LoopBound } else { Obstacle::Branch };
        self.smallest_unit(block).filter(is_allowed).ok_or_else(|| reject(obstacle, cfg.terminator(block)))
    }

    fn ends_on_data(&mut self, inner: LoopId) -> bool {
        let cfg = self.symbols.cfg;
        let leaves = |&&block: &&BlockId| cfg.onward(block).any(|to| !cfg.contains(inner, to));
        cfg.blocks[inner.0].members.iter().filter(leaves).any(|&block| {
            let conditions = self.symbols.edge_conditions(block, &mut Vec::new());
            !conditions.is_some_and(|conditions| conditions.iter().all(Condition::is_affine))
        })
    }

    fn check_accesses(&mut self, search: &Search) -> Result<(), Rejection> {
        for block in self.symbols.live_blocks() {
            for instruction in self.symbols.instructions(block) {
                let role = role(search.host, instruction);
                let is_bulk = matches!(role, Role::Bulk);
                for pointer in pointers(instruction, &role) {
                    match self.symbols.address(pointer) {
                        None => return Err(reject(Obstacle::BasePointer, instruction)),
                        Some(Address::Within(_)) if is_bulk || !search.options.nonaffine_subscripts => {
                            return Err(reject(Obstacle::Subscript, instruction));
                        }
                        Some(_) => {}
                    }
                }
                // The run-time check would load the row whatever the data say.
                let is_row = |known: Symbolic| matches!(known.base, Some(Base::Row(..) | Base::Turn(..)));
                if instruction.is(Opcode::LLVMLoad)
                    && self.unit_of(block).is_some_and(|unit| unit.entry != block)
                    && self.symbols.symbolic(instruction).is_some_and(is_row)
                {
                    return Err(reject(Obstacle::BasePointer, instruction));
                }
                let is_countable = |length: Symbolic| is_affine(&length.sum);
                if is_bulk
                    && (self.unit_of(block).is_some()
                        || !self.symbols.symbolic(instruction.operand(2)).is_some_and(is_countable))
                {
                    return Err(reject(Obstacle::Subscript, instruction));
                }
            }
        }
        Ok(())
    }
}

/// Adds the guesses that are new, and returns whether there were any.
fn extend(guesses: &mut Vec<Guess>, mut more: Vec<Guess>) -> bool {
    more.retain(|guess| !guesses.contains(guess));
    guesses.extend(&more);
    !more.is_empty()
}

/// clang marks the stack round an array of variable length, and the marks stay when the length
/// turns out constant. A region has no `alloca`, so marks that begin and end in it do nothing.
fn check_stack_marks(search: &Search, shape: &Shape) -> Result<(), Rejection> {
    let cfg = search.cfg;
    let is_inside = |mark: Value, name: &str| {
        mark.intrinsic().is_some_and(|own| own == name) && cfg.block_of(mark).is_some_and(|block| shape.contains(block))
    };
    for mark in shape.blocks.iter().flat_map(|&block| cfg.blocks[block].block.instructions()) {
        let is_paired = match mark.intrinsic().as_deref() {
            Some("stacksave") => mark.users().all(|user| is_inside(user, "stackrestore")),
            Some("stackrestore") => is_inside(mark.operand(0), "stacksave"),
            _ => continue,
        };
        if !is_paired || !search.takes_all_forms {
            return Err(reject(Obstacle::Instruction, mark));
        }
    }
    Ok(())
}

/// The new code is hooked in on the edges into and out of a region, and every cycle is a loop.
fn check_edges(cfg: &Cfg, shape: &Shape) -> Result<(), Rejection> {
    let entries: Vec<Value> = cfg.blocks[shape.entry]
        .block
        .predecessors()
        .into_iter()
        .filter(|&from| cfg.id(from).is_none_or(|from| !shape.contains(from)))
        .map(|from| from.terminator())
        .collect();
    let is_plain =
        |edge: &Value| matches!(edge.opcode(), Some(Opcode::LLVMBr | Opcode::LLVMSwitch | Opcode::LLVMInvoke));
    let is_hookable = cfg.loop_at(shape.entry).is_none() || (entries.len() == 1 && is_plain(&entries[0]));
    let is_natural =
        |&from: &BlockId| cfg.onward(from).all(|to| to > from || cfg.dominates(to, from) || to == shape.exit);
    let is_pad = |at: Value| {
        matches!(
            at.opcode(),
            Some(Opcode::LLVMLandingPad | Opcode::LLVMCatchPad | Opcode::LLVMCleanupPad | Opcode::LLVMCatchSwitch)
        )
    };
    match is_hookable && shape.blocks.iter().all(is_natural) && !cfg.blocks[shape.exit].block.instructions().any(is_pad)
    {
        true => Ok(()),
        false => Err(Decline::from(Obstacle::ControlFlow).into()),
    }
}

/// Whether the loop `around` a block is one of the region, and can go round without it.
fn is_conditional(cfg: &Cfg, shape: &Shape, block: BlockId, around: Option<LoopId>) -> bool {
    around != shape.level && around.is_some_and(|own| !cfg.latches(own).all(|latch| cfg.dominates(block, latch)))
}

/// Where a bounds check does not change in a loop, LLVM copies the loop for the case that it fails. All that
/// is left of the copy is the way to the panic.
fn only_awaits_failure(cfg: &Cfg, shape: &Shape, inner: LoopId) -> bool {
    let members = &cfg.blocks[inner.0].members;
    let can_fail = |&block: &BlockId| cfg.onward(block).count() < cfg.blocks[block].successors.len();
    let does_work = |&block: &BlockId| cfg.blocks[block].block.instructions().any(Value::touches_memory);
    is_conditional(cfg, shape, inner.0, cfg.parent(inner))
        && members.iter().any(can_fail)
        && !members.iter().any(does_work)
}

/// The blocks of loops that call something unknown, and those that only lead to, or follow, them.
fn error_blocks(search: &Search, shape: &Shape, temporaries: &[Value]) -> Result<BTreeSet<BlockId>, Rejection> {
    let cfg = search.cfg;
    let (mut errors, mut cause) = (BTreeSet::new(), None);
    let mut unsupported = Vec::new();
    for &block in &shape.blocks {
        for instruction in cfg.blocks[block].block.instructions() {
            match role(search.host, instruction) {
                _ if temporaries.contains(&instruction) => {}
                _ if search.stand_ins.iter().any(|own| own.call == instruction) => {}
                Role::UnknownCall => {
                    let call = reject(Obstacle::Call(instruction.callee()), instruction);
                    let is_conditional = is_conditional(cfg, shape, block, cfg.blocks[block].innermost);
                    // Threads that fail different steps of the check would no longer reach the call together.
                    if !is_conditional || !search.options.error_blocks || instruction.is_convergent() {
                        return Err(call);
                    }
                    cause.get_or_insert(call);
                    errors.insert(block);
                }
                Role::Unsupported(obstacle) => unsupported.push((block, reject(obstacle, instruction))),
                _ => {}
            }
        }
        if !search.options.error_blocks && cfg.onward(block).count() < cfg.blocks[block].successors.len() {
            return Err(reject(Obstacle::SeveralExits, cfg.terminator(block)));
        }
    }
    if search.takes_all_forms {
        errors.extend(shape.loops(cfg).filter(|&inner| only_awaits_failure(cfg, shape, inner)).map(|inner| inner.0));
    }
    while let Some(&block) = shape.blocks.iter().find(|&&block| {
        let mut entries = cfg.blocks[block].predecessors.iter().filter(|&&from| !cfg.dominates(block, from));
        let only_follows = block != shape.entry && entries.all(|from| errors.contains(from));
        !errors.contains(&block) && (only_follows || cfg.onward(block).all(|to| errors.contains(&to)))
    }) {
        errors.insert(block);
    }
    let is_lost = |inner: LoopId| cfg.latches(inner).all(|latch| errors.contains(&latch)) && !errors.contains(&inner.0);
    if errors.contains(&shape.entry)
        || shape.nests(cfg).any(|nest| errors.contains(&nest.0))
        || shape.loops(cfg).any(is_lost)
    {
        return Err(cause.unwrap_or_else(|| Decline::from(Obstacle::SeveralExits).into()));
    }
    unsupported
        .into_iter()
        .find(|(block, _)| !errors.contains(block))
        .map_or(Ok(errors), |(_, rejection)| Err(rejection))
}
