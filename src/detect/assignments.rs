//! `u = v` on a Fortran array that is allocatable. flang leaves it to its run-time library, which may
//! allocate `u` anew. As a rule both have one shape and no gaps, and the call only copies their bytes.

use super::cfg::Cfg;
use super::descriptors::{self as layout, Dimension};
use super::invariants::Symbols;
use super::needs::Need;
use super::pointers::without_constants;
use super::symbolic::Symbolic;
use crate::llvm::{Function, Opcode, Value};
use std::collections::HashMap;

const ASSIGN: &str = "_FortranAAssign";

/// A call that assigns an array of numbers.
pub struct Assignment {
    pub call: Value,
    /// The address of the left side's descriptor.
    pub target: Value,
    /// The fields of the right side's descriptor. All but its data and its dimensions are constants.
    pub data: Value,
    pub element_bytes: Value,
    pub rank: Value,
    pub type_code: Value,
    pub dimensions: Vec<Dimension>,
}

/// What is modelled in the place of such a call: a `memmove` that does the same if a `condition` holds.
#[derive(Clone, Copy)]
pub struct StandIn {
    pub call: Value,
    pub target: Value,
    pub condition: Value,
    /// That of the `memmove`: `condition ? bytes : 0`.
    pub length: Value,
}

/// Those in loops that hold other loops.
pub fn find(function: Function, cfg: &Cfg) -> Vec<Assignment> {
    let mut found = Vec::new();
    for info in &cfg.blocks {
        let Some(around) = info.innermost else { continue };
        let own = info.block.instructions().filter_map(|at| assignment(function, at));
        found.extend(own.filter(|_| cfg.height(around) > 1));
    }
    found
}

fn assignment(function: Function, call: Value) -> Option<Assignment> {
    if !call.is(Opcode::LLVMCall) || call.callee()? != ASSIGN || function.pointer_bits() != 64 {
        return None;
    }
    let [target, source, _file, _line] = call.inputs()[..] else { return None };
    let stored = fields_stored_before(function, call, source);
    let field = |offset: i64, bits: u32| stored.get(&offset).copied().filter(|own| own.ty() == function.int_type(bits));
    let constant = |offset, bits, is_known: &dyn Fn(i64) -> bool| {
        field(offset, bits).filter(|own| own.as_int().is_some_and(is_known))
    };
    constant(layout::VERSION, 32, &|version| layout::KNOWN_VERSIONS.contains(&version))?;
    let rank = constant(layout::RANK, 8, &|rank| rank > 0)?;
    let dimension =
        |dim| Some(Dimension { extent: field(layout::extent(dim), 64)?, stride: field(layout::stride(dim), 64)? });
    Some(Assignment {
        call,
        target: Some(target).filter(|target| target.ty().is_pointer())?,
        data: stored.get(&layout::DATA).copied().filter(|data| data.ty() == function.pointer_type())?,
        element_bytes: constant(layout::ELEMENT_BYTES, 64, &|bytes| bytes > 0)?,
        rank,
        type_code: constant(layout::TYPE_CODE, 8, &|code| layout::NUMERIC_TYPE_CODES.contains(&code))?,
        dimensions: (0..rank.as_int()?).map(dimension).collect::<Option<_>>()?,
    })
}

/// By their offsets, the values that go into a `descriptor` just before a call, with no other write in between.
fn fields_stored_before(function: Function, call: Value, descriptor: Value) -> HashMap<i64, Value> {
    let mut fields: HashMap<i64, Value> = HashMap::new();
    let before = call.block().into_iter().flat_map(|block| block.instructions()).take_while(|&at| at != call);
    for write in before.filter(|at| at.writes_memory()) {
        let place = write.is(Opcode::LLVMStore).then(|| without_constants(function, write.address()));
        let Some(offset) = place.filter(|place| place.0 == descriptor).and_then(|place| i32::try_from(place.1).ok())
        else {
            fields.clear();
            continue;
        };
        let (start, end_of) = (i64::from(offset), |start: i64, value: Value| start + value.ty().bytes(function) as i64);
        fields.retain(|&own, &mut value| end_of(own, value) <= start || own >= end_of(start, write.operand(0)));
        fields.insert(start, write.operand(0));
    }
    fields
}

impl Symbols<'_> {
    /// Whether an address is one step into a descriptor that a call needs, and so is not poison.
    pub(super) fn is_field_of_assigned_array(&self, address: Value) -> bool {
        address.is_gep() && self.stand_ins.iter().any(|own| own.target == address.operand(0))
    }

    /// The length of a stand-in's copy, where its condition holds.
    pub(super) fn length_of_stand_in(&mut self, value: Value) -> Option<Symbolic> {
        let condition = self.stand_ins.iter().find(|own| own.length == value)?.condition;
        let mut bytes = self.symbolic(value.operand(1))?;
        self.invariant(condition)?;
        let holds = self.number(condition, false, &mut bytes.needs)?;
        bytes.needs.push(Need::exactly(holds, 1));
        Some(bytes)
    }
}
