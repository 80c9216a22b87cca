//! Values that can be computed before the region, and the parameters made of them.

use super::assignments::StandIn;
use super::cfg::{BlockId, Cfg};
use super::collapsed::SecondReading;
use super::guesses::Guess;
use super::instructions::{Role, role};
use super::shape::Shape;
use super::symbolic::{Base, Piece, Sum, Symbolic};
use super::windows::Settings;
use crate::limits;
use crate::llvm::{Host, Opcode, Type, Value};
use crate::model::{Invariant, InvariantId, ParamId, ParamValue, Probe, ValueId};
use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

/// How deep a computation may be that is found again before the region.
const REPEATED_OPERATIONS: usize = 4;

/// Loads of one type from one invariant address, or values that one scan stands for.
pub struct LoadClass {
    pub load: InvariantId,
    pub members: Vec<Value>,
    /// What stands for its members: `load`, or what the cell was loaded as or set to just before the region.
    pub value: InvariantId,
    pub(super) source: Source,
}

/// The address and the type of a load.
type Cell = (Option<Base>, Sum, Type);

pub(super) enum Source {
    Cell(Cell),
    Scan(Probe<Sum>),
    /// What a [carried](super::carried) cell holds before this store first writes it.
    FirstContent(Value),
}

impl LoadClass {
    pub fn probe(&self) -> Option<&Probe<Sum>> {
        if let Source::Scan(probe) = &self.source { Some(probe) } else { None }
    }

    /// The one store that may write its cell.
    pub fn only_store(&self) -> Option<Value> {
        if let Source::FirstContent(store) = self.source { Some(store) } else { None }
    }

    fn reads(&self, cell: &Cell) -> bool {
        matches!(&self.source, Source::Cell(own) if own == cell)
    }
}

/// All that is known about the values of one region.
pub struct Symbols<'a> {
    pub host: Host,
    pub cfg: &'a Cfg,
    pub shape: &'a Shape,
    /// Blocks that are assumed not to run, and blocks of loops that have no counter.
    pub errors: BTreeSet<BlockId>,
    pub uncounted: BTreeSet<BlockId>,
    /// Loads that must stay where they are; `None` stands for all.
    pub(super) pinned: Option<Vec<Value>>,
    /// Blocks of earlier regions. New code there keeps only the values that escape.
    pub(super) claimed: &'a [bool],
    /// Whether arrays behind Fortran's descriptors are assumed to have unit stride.
    pub(super) has_descriptors: bool,
    pub takes_all_forms: bool,
    /// The calls that allocate and free [temporaries](super::temporaries).
    pub(super) temporaries: Vec<Value>,
    pub stand_ins: &'a [StandIn],
    pub(super) guesses: Vec<Guess>,
    /// The operands of minima and maxima that were not affine.
    pub(super) clamped: Vec<Sum>,
    pub(super) settings: Settings,
    pub values: Vec<Value>,
    pub invariants: Vec<Invariant>,
    pub params: Vec<ParamValue>,
    pub classes: Vec<LoadClass>,
    pub pieces: Vec<Piece>,
    pub(super) known_invariants: HashMap<Value, Option<InvariantId>>,
    pub(super) known_sums: HashMap<Value, Option<Symbolic>>,
    pub(super) second_reading: SecondReading,
    value_ids: HashMap<Value, ValueId>,
    instructions_before: OnceCell<Vec<Value>>,
    pub(super) depth: usize,
}

pub(super) fn intern<T: PartialEq>(table: &mut Vec<T>, item: T) -> usize {
    table.iter().position(|known| *known == item).unwrap_or_else(|| {
        table.push(item);
        table.len() - 1
    })
}

pub fn is_division(value: Value) -> bool {
    use Opcode::*;
    matches!(value.opcode(), Some(LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem))
}

impl<'a> Symbols<'a> {
    pub(super) fn new(host: Host, cfg: &'a Cfg, shape: &'a Shape, claimed: &'a [bool]) -> Self {
        Symbols {
            host,
            cfg,
            shape,
            claimed,
            errors: BTreeSet::new(),
            uncounted: BTreeSet::new(),
            pinned: None,
            has_descriptors: false,
            takes_all_forms: false,
            temporaries: Vec::new(),
            stand_ins: &[],
            guesses: Vec::new(),
            clamped: Vec::new(),
            settings: Settings::default(),
            values: Vec::new(),
            invariants: Vec::new(),
            params: Vec::new(),
            classes: Vec::new(),
            pieces: Vec::new(),
            known_invariants: HashMap::new(),
            known_sums: HashMap::new(),
            second_reading: SecondReading::default(),
            value_ids: HashMap::new(),
            instructions_before: OnceCell::new(),
            depth: 0,
        }
    }

    pub fn id_of(&mut self, value: Value) -> ValueId {
        *self.value_ids.entry(value).or_insert_with(|| {
            self.values.push(value);
            ValueId(self.values.len() - 1)
        })
    }

    /// The block of a value that the region computes.
    pub fn home(&self, value: Value) -> Option<BlockId> {
        let block = self.cfg.block_of(value).filter(|&block| self.shape.contains(block))?;
        let is_entry_phi = block == self.shape.entry && value.is(Opcode::LLVMPHI) && !self.starts_with_loop();
        (!is_entry_phi).then_some(block)
    }

    /// Such a value is taken never to be computed, so the check has no iterations to load or scan it for.
    pub(super) fn is_in_error_block(&self, value: Value) -> bool {
        self.home(value).is_some_and(|block| self.errors.contains(&block))
    }

    pub fn starts_with_loop(&self) -> bool {
        self.cfg.loop_at(self.shape.entry).is_some()
    }

    /// The incoming values of a PHI on the edges that can be taken.
    pub fn incoming(&self, phi: Value) -> Vec<(Value, BlockId)> {
        let edges = phi.incoming().into_iter().filter_map(|(value, block)| Some((value, self.cfg.id(block)?)));
        edges.filter(|(_, block)| !self.errors.contains(block)).collect()
    }

    /// The values that flow into a PHI through other PHIs of the region, and those PHIs.
    pub(super) fn web(&self, phi: Value, follows: impl Fn(BlockId) -> bool) -> Option<Vec<Value>> {
        let (mut phis, mut leaves) = (vec![phi], Vec::new());
        for next in 0..16 {
            let Some(&phi) = phis.get(next) else { return Some(leaves) };
            for (value, _) in self.incoming(phi).into_iter().filter(|(value, _)| !value.is_undefined()) {
                let is_inner = value.is(Opcode::LLVMPHI) && self.home(value).is_some_and(&follows);
                intern(if is_inner || value == phis[0] { &mut phis } else { &mut leaves }, value);
            }
        }
        None
    }

    pub fn invariant(&mut self, value: Value) -> Option<InvariantId> {
        if let Some(&known) = self.known_invariants.get(&value) {
            return known;
        }
        if self.home(value).is_some() && self.depth > limits::EXPRESSION_DEPTH {
            return None;
        }
        self.known_invariants.insert(value, None);
        self.depth += 1;
        let found = self.find_invariant(value);
        self.depth -= 1;
        self.known_invariants.insert(value, found);
        found
    }

    pub(super) fn add_invariant(&mut self, invariant: Invariant) -> InvariantId {
        self.invariants.push(invariant);
        InvariantId(self.invariants.len() - 1)
    }

    fn find_invariant(&mut self, value: Value) -> Option<InvariantId> {
        let id = self.id_of(value);
        if self.home(value).is_none() {
            return Some(self.add_invariant(Invariant::Outside(id)));
        }
        match role(self.host, value) {
            _ if self.temporaries.contains(&value) => Some(self.add_invariant(Invariant::Temporary(id))),
            // Nothing of a temporary exists during the run-time check.
            _ if value.inputs().iter().any(|input| self.temporaries.contains(input)) => None,
            Role::Phi => {
                let leaves = self.web(value, |_| true)?;
                let ids: Vec<InvariantId> = leaves.iter().map(|&leaf| self.invariant(leaf)).collect::<Option<_>>()?;
                let is_computed = |&&id: &&InvariantId| matches!(self.invariants[id], Invariant::Compute(..));
                let meant = *ids.iter().find(is_computed).or(ids.first())?;
                leaves.into_iter().all(|leaf| self.computes(leaf, meant, REPEATED_OPERATIONS)).then_some(meant)
            }
            Role::Access if value.is(Opcode::LLVMLoad) => self.invariant_load(value),
            Role::Pure if value.is_speculatable() || is_division(value) && value.ty().is_integer() => {
                let inputs: Vec<InvariantId> =
                    value.inputs().into_iter().map(|input| self.invariant(input)).collect::<Option<_>>()?;
                let is_twin = |known: &Invariant| match known {
                    Invariant::Compute(twin, same) => *same == inputs && is_same(self.values[twin.0], value),
                    _ => false,
                };
                let twin = self.invariants.iter().position(is_twin).map(InvariantId);
                Some(twin.unwrap_or_else(|| self.add_invariant(Invariant::Compute(id, inputs))))
            }
            _ => None,
        }
    }

    /// Whether a value is an invariant, or the same computation from before the region. LLVM makes such a
    /// copy of `v.size()` for the first iteration of a loop that it tests at the end.
    fn computes(&mut self, value: Value, id: InvariantId, depth: usize) -> bool {
        if self.invariant(value) == Some(id) {
            return true;
        }
        let Invariant::Compute(own, inputs) = self.invariants[id].clone() else { return false };
        let is_a_copy = self.takes_all_forms && depth > 0 && self.home(value).is_none() && value.is_instruction();
        // Two copies of a `freeze` might differ.
        is_a_copy
            && !value.is(Opcode::LLVMFreeze)
            && is_same(value, self.values[own.0])
            && value.inputs().into_iter().zip(inputs).all(|(input, id)| self.computes(input, id, depth - 1))
    }

    fn cell_of(&mut self, access: Value) -> Option<Cell> {
        let address = self.invariant(access.address())?;
        Some(match self.symbolic(access.address()) {
            Some(known) if known.needs.is_empty() => (known.base, known.sum, access.accessed_type()),
            _ => (Some(Base::Invariant(address)), Sum::constant(0), access.accessed_type()),
        })
    }

    fn invariant_load(&mut self, load: Value) -> Option<InvariantId> {
        if self.pinned.as_ref()?.contains(&load) || self.is_in_error_block(load) || self.takes_turns(load) {
            return None;
        }
        let key = self.cell_of(load)?;
        let (address, home) = (self.invariant(load.address())?, self.home(load)?);
        // Equal keys mean equal addresses only if neither is poison, as that of a load that runs is not.
        let serves = |class: &LoadClass| {
            class.value != class.load
                || matches!(self.invariants[class.load], Invariant::Load(_, own) if own == address)
                || [load, class.members[0]].iter().all(|own| self.is_field_of_assigned_array(own.address()))
                || self.home(class.members[0]).is_some_and(|first| self.cfg.dominates(first, home))
        };
        if let Some(class) = self.classes.iter().position(|class| class.reads(&key) && serves(class)) {
            self.classes[class].members.push(load);
            return Some(self.classes[class].value);
        }
        let loads = self.loads_just_before().into_iter().filter(|&before| gives_what_is_stored(before));
        let twin = loads.chain(self.store_just_before()).find(|&before| self.cell_of(before).as_ref() == Some(&key));
        let new = Invariant::Load(self.id_of(load), twin.map_or(Some(address), |twin| self.invariant(twin.address()))?);
        let id = self.add_invariant(new);
        let content = twin.map(|twin| if twin.is(Opcode::LLVMStore) { twin.operand(0) } else { twin });
        let value = content.and_then(|content| self.invariant(content)).unwrap_or(id);
        self.classes.push(LoadClass { load: id, members: vec![load], value, source: Source::Cell(key) });
        Some(value)
    }

    /// Whether a load gives what its cell holds in the region, provided that the region does not write it.
    pub(super) fn is_fresh(&self, load: Value) -> bool {
        load.is(Opcode::LLVMLoad)
            && (self.home(load).is_some() || (gives_what_is_stored(load) && self.loads_just_before().contains(&load)))
    }

    /// The loads on the only way into the region after which nothing is written.
    fn loads_just_before(&self) -> Vec<Value> {
        let unwritten = self.instructions_before().take_while(|at| !at.writes_memory());
        unwritten.filter(|at| at.is(Opcode::LLVMLoad)).take(32).collect()
    }

    /// The last write on the only way into the region, if it plainly stores a computed value. LLVM uses
    /// that value in the first iteration and loads it in the others, as with the end of an OpenMP thread's share.
    fn store_just_before(&self) -> Option<Value> {
        let last = self.instructions_before().find(|at| at.writes_memory())?;
        let is_plain = last.is(Opcode::LLVMStore) && matches!(role(self.host, last), Role::Access);
        (self.takes_all_forms && is_plain && last.operand(0).is_instruction()).then_some(last)
    }

    /// The last few blocks' worth on the only way into the region, nearest first.
    fn instructions_before(&self) -> impl Iterator<Item = Value> {
        let only_way_into = |&block: &BlockId| {
            let from = self.cfg.blocks[block]
                .predecessors
                .iter()
                .filter(|&&from| block != self.shape.entry || !self.shape.contains(from));
            if let [&from] = from.collect::<Vec<_>>()[..] { Some(from) } else { None }
        };
        let blocks = std::iter::successors(Some(self.shape.entry), only_way_into).skip(1).take(6);
        let backwards =
            |block: BlockId| self.cfg.blocks[block].block.instructions().collect::<Vec<_>>().into_iter().rev();
        let all = || blocks.take_while(|block| !self.claimed[block.0]).flat_map(backwards).collect();
        self.instructions_before.get_or_init(all).iter().copied()
    }

    pub fn param(&mut self, value: ParamValue) -> ParamId {
        ParamId(intern(&mut self.params, value))
    }

    /// The instruction or argument that an invariant repeats.
    pub fn origin(&self, id: InvariantId) -> Value {
        self.values[self.invariants[id].source().0]
    }

    /// The classes of loads that an invariant is computed from, not looking through them.
    pub fn classes_in(&self, id: InvariantId) -> BTreeSet<usize> {
        let (mut seen, mut pending, mut found) = (BTreeSet::new(), vec![id], BTreeSet::new());
        while let Some(id) = pending.pop() {
            found.extend(self.classes.iter().position(|class| class.value == id));
            if let Invariant::Compute(_, inputs) = &self.invariants[id] {
                pending.extend(inputs.iter().filter(|&&input| seen.insert(input)));
            }
        }
        found
    }

    pub fn classes_in_param(&self, id: ParamId) -> BTreeSet<usize> {
        match &self.params[id.0] {
            &(ParamValue::Signed(invariant) | ParamValue::Unsigned(invariant)) => self.classes_in(invariant),
            ParamValue::Product(factors) => factors.iter().flat_map(|&factor| self.classes_in_param(factor)).collect(),
            &ParamValue::Quotient(dividend, _) => self.classes_in_param(dividend),
            ParamValue::Floor { dividend, divisor } => {
                dividend.variables().chain(divisor.variables()).flat_map(|part| self.classes_in_param(part)).collect()
            }
        }
    }
}

/// Whether one copy can stand for both. It drops the flags of integers, but keeps those of
/// floating-point numbers, which change the result.
pub(super) fn is_same(first: Value, second: Value) -> bool {
    first.is_same_operation(second)
        && first.callee() == second.callee()
        && first.fast_math() == second.fast_math()
        && first.metadata("fpmath") == second.metadata("fpmath")
}

/// A load whose claim about its value is false gives poison, unless it also claims not to.
fn gives_what_is_stored(load: Value) -> bool {
    let claims = ["range", "nonnull", "align", "nofpclass"];
    load.metadata("noundef").is_some() || claims.iter().all(|kind| load.metadata(kind).is_none())
}
