//! Room for slots, buffers, temporaries and packed operands.
//!
//! All that is on the heap shares one allocation for each run, so the code is re-entrant.

use super::check::Checker;
use super::memory::Area;
use super::{Emitter, library};
use crate::llvm::{Block, Builder, Opcode, Type, Value};
use crate::loops::{self, Home, SlotId};
use crate::model::{ArrayId, ArrayKind, InvariantId};
use std::collections::HashMap;

const ALIGNMENT: i64 = loops::CACHE_LINE as i64;

/// The stack frame of the new code, or of each thread of a team.
pub struct Frame {
    /// Where its slots are declared.
    pub block: Block,
    slots: HashMap<SlotId, Value>,
    /// One for each area, since LLVM is told that those share no memory.
    sinks: HashMap<Area, Value>,
    /// The start of its work room.
    work: Option<Value>,
}

pub struct Buffer {
    /// The address of the cell whose subscripts are 0.
    pub origin: Value,
    pub strides: Vec<Value>,
}

pub struct Storage {
    pub frame: Frame,
    /// While the body of a team is written: the team's depth, and its frame.
    team: Option<(usize, Frame)>,
    pub buffers: HashMap<ArrayId, Buffer>,
    allocation: Option<Value>,
    /// How many threads may work at once, if any are started.
    pub threads: Option<Value>,
}

/// A buffer before there is room for it.
struct Layout {
    array: ArrayId,
    /// From the start of the allocation to the cell whose subscripts are 0.
    origin: Value,
    strides: Vec<Value>,
}

impl Frame {
    fn new(block: Block) -> Frame {
        Frame { block, slots: HashMap::new(), sinks: HashMap::new(), work: None }
    }

    fn declare(&self, b: &Builder, ty: Type, name: &str) -> Value {
        let at_start = Builder::new(b.function);
        at_start.move_to_start(self.block);
        at_start.alloca(ty, name)
    }

    fn declare_bytes(&self, b: &Builder, bytes: u64, name: &str) -> Value {
        self.declare(b, b.function.int_type(8).array(bytes), name).aligned(ALIGNMENT as u32)
    }
}

impl Storage {
    pub fn new(block: Block) -> Storage {
        Storage { frame: Frame::new(block), team: None, buffers: HashMap::new(), allocation: None, threads: None }
    }

    fn innermost(&self) -> &Frame {
        self.team.as_ref().map_or(&self.frame, |(_, frame)| frame)
    }

    pub fn work(&self) -> Value {
        self.innermost().work.expect("there is a work room")
    }
}

impl Emitter<'_> {
    /// A variable of the emitter's own.
    pub(super) fn stack_slot(&self, ty: Type, name: &str) -> Value {
        self.storage.innermost().declare(&self.b, ty, name)
    }

    /// Room for a number that nobody reads.
    pub(super) fn sink(&mut self, area: Area) -> Value {
        let frame = self.storage.team.as_mut().map_or(&mut self.storage.frame, |(_, frame)| frame);
        if !frame.sinks.contains_key(&area) {
            frame.sinks.insert(area, frame.declare(&self.b, self.b.function.int_type(128), "polly.sink").aligned(16));
        }
        // In plain sight, SROA would turn a choice of this address back into a branch.
        self.b.freeze(frame.sinks[&area])
    }

    pub(super) fn slot_address(&mut self, slot: SlotId) -> Value {
        let own = &self.program.names.slots[slot];
        let (ty, name) = (self.ty(own.ty), self.slot_name(own));
        let frame = match &mut self.storage.team {
            Some((depth, frame)) if own.scope.is_within(*depth) => frame,
            _ => &mut self.storage.frame,
        };
        if !frame.slots.contains_key(&slot) {
            frame.slots.insert(slot, frame.declare(&self.b, ty, &name));
        }
        frame.slots[&slot]
    }

    fn slot_name(&self, slot: &loops::Slot) -> String {
        let Some(array) = slot.array.map(|array| &self.scop.arrays[array]) else { return "polly.slot".to_owned() };
        match array.kind {
            ArrayKind::Scalar { value, phi: true, .. } => self.links.values[value.0].name() + ".phiops",
            ArrayKind::Scalar { value, .. } => self.links.values[value.0].name() + ".s2a",
            _ => format!("{}.s2a", array.name),
        }
    }

    /// Gives each thread of a team a frame in the present block. `seats` counts those that have one.
    pub(super) fn open_team_frame(&mut self, depth: usize, seats: Value, is_alone: Value) {
        assert!(self.program.home == Home::Heap, "threads come with a heap");
        let mut frame = Frame::new(self.b.block());
        if let Some(rooms) = self.storage.frame.work {
            let seat = self.take_from(seats, self.b.int(1), is_alone);
            frame.work = Some(self.b.offset(rooms, self.b.mul(seat, self.b.int(self.program.work_bytes as i64))));
        }
        self.storage.team = Some((depth, frame));
    }

    pub(super) fn close_team_frame(&mut self) {
        self.storage.team = None;
    }

    pub(super) fn free_storage(&self) {
        if let Some(allocation) = self.storage.allocation {
            library::free(&self.b, allocation);
        }
    }
}

impl Checker<'_, '_> {
    /// Ends the run-time check by finding room for all buffers and packed operands.
    pub(super) fn allocate(&mut self, fallback: Block) {
        let program = self.e.program;
        let mut total = self.e.b.int(0);
        let layouts: Vec<Layout> = program.buffers.iter().map(|buffer| self.lay_out(buffer, &mut total)).collect();
        let temporaries: Vec<_> =
            self.e.scop.array_ids().filter_map(|id| self.place_temporary(id, &mut total)).collect();
        self.e.storage.threads = program.has_threads().then(|| library::thread_count(&self.e.b));
        let rooms = self.e.storage.threads.unwrap_or(self.e.b.int(1));
        let work = self.reserve(&mut total, self.e.b.mul(rooms, self.e.b.int(program.work_bytes as i64)));
        let needs_room = !layouts.is_empty() || !temporaries.is_empty() || program.work_bytes > 0;
        let start = match program.home {
            Home::Heap if needs_room => self.allocate_on_heap(total, fallback),
            _ => {
                self.e.continue_if(self.ok, "polly.checked", fallback);
                let Some(bytes) = program.fixed_bytes(self.e.scop).filter(|_| needs_room) else { return };
                self.e.storage.frame.declare_bytes(&self.e.b, bytes, "polly.storage")
            }
        };
        for Layout { array, origin, strides } in layouts {
            self.e.storage.buffers.insert(array, Buffer { origin: self.e.b.offset(start, origin), strides });
        }
        for (base, origin) in temporaries {
            self.e.invariants[base.0] = Some(self.e.b.offset(start, origin));
        }
        self.e.storage.frame.work = (program.work_bytes > 0).then(|| self.e.b.offset(start, work));
    }

    /// Adds whole cache lines for so many bytes to `total`, and returns where they start.
    fn reserve(&mut self, total: &mut Value, bytes: Value) -> Value {
        let (always, start) = (self.e.b.truth(true), *total);
        let padded = self.exact("sadd", always, bytes, self.e.b.int(ALIGNMENT - 1));
        *total = self.exact("sadd", always, start, self.e.b.binary(Opcode::LLVMAnd, padded, self.e.b.int(-ALIGNMENT)));
        start
    }

    fn lay_out(&mut self, buffer: &loops::Buffer, total: &mut Value) -> Layout {
        let has_cells = self.e.test(&buffer.when);
        let mut size = self.e.b.int(self.e.scop.arrays[buffer.array].element.bytes as i64);
        let (mut strides, mut first_cell) = (Vec::new(), self.e.b.int(0));
        for [low, high] in buffer.bounds.iter().rev() {
            strides.insert(0, size);
            first_cell = self.e.b.add(first_cell, self.e.b.mul(self.e.value(low), size));
            size = self.exact("smul", has_cells, size, self.e.value(&high.minus(low).plus(1)));
        }
        let start = self.reserve(total, self.e.b.select(has_cells, size, self.e.b.int(0)));
        Layout { array: buffer.array, origin: self.e.b.sub(start, first_cell), strides }
    }

    /// For a temporary: its base, and how far that lies from the start of the allocation. It keeps its strides,
    /// and the alignment that its accesses claim.
    fn place_temporary(&mut self, array: ArrayId, total: &mut Value) -> Option<(InvariantId, Value)> {
        let base = self.e.scop.arrays[array].temporary(&self.e.scop.invariants)?;
        let extent = self.boxes.get(&array)?.clone();
        let [first, last] = self.offsets(array, &extent);
        let first = self.e.b.binary(Opcode::LLVMAnd, first, self.e.b.int(-ALIGNMENT));
        let bytes = self.exact("sadd", extent.any, last, self.e.b.sub(self.e.b.int(1), first));
        let start = self.reserve(total, self.e.b.select(extent.any, bytes, self.e.b.int(0)));
        Some((base, self.e.b.sub(start, first)))
    }

    /// Returns the first aligned address. If there is no room, the original loops run.
    fn allocate_on_heap(&mut self, bytes: Value, fallback: Block) -> Value {
        let bytes = self.exact("sadd", self.e.b.truth(true), bytes, self.e.b.int(ALIGNMENT));
        let largest_object = i64::MAX >> (64 - self.e.b.function.pointer_bits());
        self.require(self.e.b.at_most(bytes, self.e.b.int(largest_object)));
        self.e.continue_if(self.ok, "polly.checked", fallback);
        let allocation = library::allocate(&self.e.b, bytes);
        self.e.continue_if(self.e.is_nonzero(allocation), "polly.allocated", fallback);
        self.e.storage.allocation = Some(allocation);
        let b = &self.e.b;
        let padding = b.binary(Opcode::LLVMAnd, b.sub(b.int(0), self.number(allocation)), b.int(ALIGNMENT - 1));
        b.offset(allocation, padding)
    }
}
