//! Addresses of cells, and loads and stores of one cell or of one in each lane.

use super::Emitter;
use crate::llvm::{self, Opcode, Predicate, Value};
use crate::loops::{Access, Cell, Expr, Memory, Pattern, Place, Store, Type, Var};
use crate::model::{ArrayId, ArrayKind, Packing};

/// Memory that overlaps no other once the run-time check has passed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Area {
    Array(ArrayId),
    /// The tables of rows, which nothing writes.
    RowTables,
    Work,
}

impl Emitter<'_> {
    /// The start of an array, or its table of rows.
    fn root(&mut self, array: ArrayId) -> Value {
        match self.scop.arrays[array].kind {
            ArrayKind::Memory { base } | ArrayKind::Packed { base, .. } | ArrayKind::Rows { table: base, .. } => {
                self.invariant(base)
            }
            _ => unreachable!("only the program's own arrays start at an invariant"),
        }
    }

    /// The root of the member whose turn it is: one for each lane, if they differ in that.
    fn root_in_turn(&mut self, members: &[ArrayId], turn: &Expr, lanes: u32) -> Value {
        let is_vector = turn.uses(Var::Lane);
        let turn = if is_vector { self.value_in_lanes(turn, lanes) } else { self.value(turn) };
        let roots: Vec<Value> = members.iter().map(|&member| self.root(member)).collect();
        let b = &self.b;
        let pick = |others: Value, (place, &root): (usize, &Value)| {
            let is_its_turn = b.compare(Predicate::LLVMIntEQ, turn, b.like(turn, b.int(place as i64)));
            b.select(is_its_turn, b.like(turn, root), others)
        };
        roots.iter().enumerate().skip(1).fold(b.like(turn, roots[0]), pick)
    }

    /// The address in a `table` of the pointer to a row. Both may be vectors.
    fn row_entry(&self, array: ArrayId, table: Value, row: Value) -> Value {
        let (own, b) = (&self.scop.arrays[array], &self.b);
        let ArrayKind::Rows { offset, .. } = own.kind else { unreachable!("only a table has rows") };
        let stride = b.like(row, self.polynomial(&own.strides[0]));
        b.offset(b.offset(table, b.int(offset)), b.mul(row, stride))
    }

    pub(super) fn row_pointer(&mut self, array: ArrayId, row: Value) -> Value {
        let table = self.root(array);
        self.load_rows(array, self.row_entry(array, table, row), 1, None)
    }

    /// The pointers to the rows of so many lanes. Their `entries` are one address for each, or the first of neighbours.
    fn load_rows(&mut self, array: ArrayId, entries: Value, lanes: u32, mask: Option<Value>) -> Value {
        let (function, scop) = (self.b.function, self.scop);
        let in_lanes = |ty: llvm::Type| if lanes > 1 { ty.vector(lanes) } else { ty };
        let Some(indexing) = scop.arrays[array].indexing() else {
            return self.annotate(self.b.load(in_lanes(function.pointer_type()), entries, 1, mask), Area::RowTables);
        };
        let ty = in_lanes(function.int_type(8 * indexing.entry_bytes as u32));
        let index = self.annotate(self.b.load(ty, entries, 1, mask), Area::RowTables);
        let index = self.b.resize(index, in_lanes(self.index_type()), indexing.is_signed);
        let base = self.invariant(indexing.base);
        self.b.offset(base, self.b.mul(index, self.b.like(index, self.polynomial(&indexing.scale))))
    }

    /// The bytes before column 0 of a row of a triangle. The row may be a vector.
    pub(super) fn packed_row(&self, packing: &Packing, row: Value) -> Value {
        let b = &self.b;
        let [one, growth, pitch] =
            [b.int(1), b.int(packing.growth), self.polynomial(&packing.pitch)].map(|own| b.like(row, own));
        let triangle = b.binary(Opcode::LLVMLShr, b.mul(row, b.add(row, one)), one);
        b.add(b.mul(triangle, growth), b.mul(row, pitch))
    }

    /// Where a cell's subscripts start from, and those subscripts with the bytes that each step takes.
    fn layout<'c>(&mut self, cell: &'c Cell, lanes: u32, mask: Option<Value>) -> (Value, Vec<(&'c Expr, Value)>) {
        let array = match cell.memory {
            Memory::Array(array) => array,
            Memory::Work { offset, bytes, .. } => {
                let start = self.b.offset(self.storage.work(), self.b.int(offset as i64));
                return (start, vec![(&cell.subscripts[0], self.b.int(bytes as i64))]);
            }
        };
        let own = &self.scop.arrays[array];
        if let ArrayKind::Buffer { .. } = own.kind {
            let buffer = &self.storage.buffers[&array];
            return (buffer.origin, cell.subscripts.iter().zip(buffer.strides.iter().copied()).collect());
        }
        let mut dims: Vec<_> = cell.subscripts.iter().zip(own.strides.iter().map(|own| self.polynomial(own))).collect();
        let (array, root) = match &own.kind {
            ArrayKind::Ring { members } => (members[0], self.root_in_turn(members, dims.remove(0).0, lanes)),
            _ => (array, self.root(array)),
        };
        if let ArrayKind::Memory { .. } = self.scop.arrays[array].kind {
            return (root, dims);
        }
        let (row, _) = dims.remove(0);
        if let ArrayKind::Packed { packing, .. } = &self.scop.arrays[array].kind {
            let row = if row.uses(Var::Lane) { self.value_in_lanes(row, lanes) } else { self.value(row) };
            return (self.b.offset(root, self.packed_row(packing, row)), dims);
        }
        if !row.uses(Var::Lane) && root.ty().is_pointer() {
            return (self.load_rows(array, self.row_entry(array, root, self.value(row)), 1, None), dims);
        }
        let rows = &self.scop.arrays[array];
        let is_dense = rows.indexing().is_some_and(|own| rows.strides[0].as_constant() == Some(own.entry_bytes.into()));
        let numbers = match is_dense && row.slope(Var::Lane) == Some(1) {
            true => self.value_in_lane(row, 0),
            false => self.value_in_lanes(row, lanes),
        };
        (self.load_rows(array, self.row_entry(array, root, numbers), lanes, mask), dims)
    }

    /// One step for each dimension, and the constant last, so that neighbours share the rest.
    fn address_in_lane(&self, start: Value, dims: &[(&Expr, Value)], lane: u32) -> Value {
        let (b, mut address, mut constant) = (&self.b, start, self.b.int(0));
        for (index, &(subscript, stride)) in dims.iter().enumerate() {
            let subscript = subscript.with(Var::Lane, &Expr::int(lane.into()));
            let is_fixed_stride = index + 1 == dims.len() || stride.as_int().is_some();
            let own_constant = if is_fixed_stride { subscript.constant } else { 0 };
            address = b.offset(address, b.mul(self.value(&subscript.plus(-own_constant)), stride));
            constant = b.add(constant, b.mul(b.int(own_constant), stride));
        }
        b.offset(address, constant)
    }

    /// The address of one lane's cell. The lanes share their row, if the array has rows.
    pub(super) fn address(&mut self, cell: &Cell, lane: u32) -> Value {
        let (start, dims) = self.layout(cell, 1, None);
        self.address_in_lane(start, &dims, lane)
    }

    /// A vector of the addresses of all lanes.
    fn addresses(&mut self, cell: &Cell, lanes: u32, mask: Option<Value>) -> Value {
        let (start, dims) = self.layout(cell, lanes, mask);
        let (linear, curved): (Vec<_>, Vec<_>) = dims.into_iter().partition(|dim| dim.0.slope(Var::Lane).is_some());
        let b = &self.b;
        let slopes = linear.iter().map(|&(own, stride)| b.mul(b.int(own.slope(Var::Lane).unwrap_or(0)), stride));
        let mut offsets = self.ramp(slopes.fold(b.int(0), |sum, slope| b.add(sum, slope)), lanes);
        for (subscript, stride) in curved {
            offsets = b.add(offsets, b.mul(self.value_in_lanes(subscript, lanes), b.splat(stride, lanes)));
        }
        b.offset(self.address_in_lane(start, &linear, 0), offsets)
    }

    /// The address of a place, or one for each of several lanes, whatever their pattern.
    pub(super) fn place_address(&mut self, place: &Place, lanes: u32, mask: Option<Value>) -> Value {
        match place {
            &Place::Slot(slot) => self.slot_address(slot),
            Place::Cell(cell) if lanes == 1 => self.address(cell, 0),
            Place::Cell(cell) => self.addresses(cell, lanes, mask),
            &Place::Pointer(_, address) => self.spread(address, lanes),
        }
    }

    pub(super) fn load(&mut self, access: &Access, ty: Type) -> Value {
        let (whole, mask) = (self.ty(ty), access.mask.map(|mask| self.spread(mask, ty.lanes)));
        if let (1, Some(is_on)) = (ty.lanes, mask) {
            let unmasked = Access { mask: None, ..access.clone() };
            return self.either(is_on, |this| vec![this.load(&unmasked, ty)], |_| vec![whole.zero()])[0];
        }
        match &access.place {
            &Place::Slot(slot) => {
                let slot = self.slot_address(slot);
                self.b.load(whole, slot, 0, None).named(&format!("{}.reload", slot.name()))
            }
            Place::Cell(cell @ Cell { pattern: Pattern::Spaced(-1), .. }) => {
                let (lowest, mask) = (self.address(cell, ty.lanes - 1), mask.map(|mask| self.b.reverse(mask)));
                self.b.reverse(self.load_from(access, ty, lowest, mask))
            }
            Place::Cell(cell @ Cell { pattern: Pattern::Spaced(spacing), .. }) => {
                let first = self.address(cell, 0);
                self.load_spaced(access, ty, first, *spacing, mask)
            }
            place => {
                let address = self.place_address(place, ty.lanes, mask);
                self.load_from(access, ty, address, mask)
            }
        }
    }

    pub(super) fn load_from(&self, access: &Access, ty: Type, address: Value, mask: Option<Value>) -> Value {
        self.annotate(self.b.load(self.ty(ty), address, access.alignment, mask), area(&access.place))
    }

    /// For the vector of cells from `start` on: those that belong to a lane of `mask`.
    fn spaced_mask(&self, mask: Value, lanes: i64, spacing: i64, start: i64) -> Value {
        let lane_of = |cell: i64| if cell % spacing == 0 { cell / spacing } else { lanes };
        self.b.shuffle(mask, mask.ty().zero(), (start..start + lanes).map(lane_of))
    }

    /// Picks the lanes from `spacing` vectors, of which the last ends with the last lane.
    fn load_spaced(&self, access: &Access, ty: Type, first: Value, spacing: i64, mask: Option<Value>) -> Value {
        if spacing == 1 {
            return self.load_from(access, ty, first, mask);
        }
        let (b, lanes) = (&self.b, i64::from(ty.lanes));
        let mut picked = self.ty(ty).zero();
        for part in 0..spacing {
            let start = (part * lanes).min((lanes - 1) * spacing + 1 - lanes);
            let own_mask = mask.map(|mask| self.spaced_mask(mask, lanes, spacing, start));
            let loaded = self.load_from(access, ty, b.offset(first, b.int(start * ty.element.bytes as i64)), own_mask);
            let source = |lane: i64| if lane * spacing / lanes == part { lanes + lane * spacing - start } else { lane };
            picked = b.shuffle(picked, loaded, (0..lanes).map(source));
        }
        picked
    }

    pub(super) fn store(&mut self, Store { access, ty, value, .. }: &Store) {
        let (mut value, mut mask) =
            (self.spread(*value, ty.lanes), access.mask.map(|mask| self.spread(mask, ty.lanes)));
        if let Place::Cell(cell @ Cell { pattern: Pattern::Spaced(spacing), .. }) = &access.place
            && let Some(mask) = mask.filter(|_| ty.lanes > 1 && !self.target.can_mask(ty.element.bytes))
        {
            let first = self.address(cell, 0);
            return self.store_each_lane(access, *ty, value, first, *spacing, mask);
        }
        let address = match &access.place {
            &Place::Slot(slot) => {
                let (slot, b) = (self.slot_address(slot), &self.b);
                b.store(
                    mask.map_or(value, |mask| b.select(mask, value, b.load(value.ty(), slot, 0, None))),
                    slot,
                    0,
                    None,
                );
                return;
            }
            Place::Cell(cell @ Cell { pattern: Pattern::Spaced(1), .. }) => self.address(cell, 0),
            Place::Cell(cell @ Cell { pattern: Pattern::Spaced(-1), .. }) => {
                (value, mask) = (self.b.reverse(value), mask.map(|mask| self.b.reverse(mask)));
                self.address(cell, ty.lanes - 1)
            }
            Place::Cell(cell @ Cell { pattern: Pattern::Spaced(spacing), .. }) => {
                let first = self.address(cell, 0);
                return self.store_spaced(access, *ty, value, first, *spacing, mask);
            }
            place => self.place_address(place, ty.lanes, mask),
        };
        self.store_to(access, value, address, mask);
    }

    /// For a machine without masks, where LLVM would branch on each lane. The lanes that are off go to a sink.
    fn store_each_lane(&mut self, access: &Access, ty: Type, value: Value, first: Value, spacing: i64, mask: Value) {
        let (sink, b) = (self.sink(area(&access.place)), &self.b);
        let one = Access { alignment: access.alignment.min(ty.element.bytes as u32), ..access.clone() };
        for lane in 0..ty.lanes {
            let cell = b.offset(first, b.int(i64::from(lane) * spacing * ty.element.bytes as i64));
            self.store_to(&one, b.extract(value, lane), b.select(b.extract(mask, lane), cell, sink), None);
        }
    }

    /// Spreads the lanes over `spacing` vectors, whose masks leave out the cells in between.
    fn store_spaced(&self, access: &Access, ty: Type, value: Value, first: Value, spacing: i64, mask: Option<Value>) {
        let (b, lanes) = (&self.b, i64::from(ty.lanes));
        let mask = mask.unwrap_or_else(|| b.splat(b.truth(true), ty.lanes));
        for start in (0..spacing).map(|part| part * lanes) {
            let cells = b.shuffle(value, value, (start..start + lanes).map(|cell| cell / spacing));
            let own_mask = self.spaced_mask(mask, lanes, spacing, start);
            self.store_to(access, cells, b.offset(first, b.int(start * ty.element.bytes as i64)), Some(own_mask));
        }
    }

    pub(super) fn store_to(&self, access: &Access, value: Value, address: Value, mask: Option<Value>) {
        self.annotate(self.b.store(value, address, access.alignment, mask), area(&access.place));
    }

    pub(super) fn prefetch(&mut self, cell: &Cell) {
        let (address, b) = (self.address(cell, 0), &self.b);
        let [for_reading, into_all_caches, as_data] = [0, 3, 1].map(|number| b.function.int_type(32).constant(number));
        b.intrinsic("llvm.prefetch", b.function.void_type(), &[address, for_reading, into_all_caches, as_data]);
    }

    pub(super) fn is_nonzero(&self, value: Value) -> Value {
        self.b.compare(Predicate::LLVMIntNE, value, value.ty().zero())
    }

    fn annotate(&self, access: Value, area: Area) -> Value {
        if let Some(&[own, others]) = self.scopes.get(&area) {
            self.b.attach(access, "alias.scope", own);
            self.b.attach(access, "noalias", others);
        }
        access
    }

    /// Tells LLVM that the areas do not overlap.
    pub(super) fn declare_scopes(&mut self) {
        let (b, scop) = (&self.b, self.scop);
        let mut areas: Vec<(Area, &str)> = Vec::new();
        for array in scop.array_ids().filter(|&array| !scop.accesses_to(array).is_empty()) {
            let is_stored = scop.arrays[array].is_memory() || self.storage.buffers.contains_key(&array);
            areas.extend(is_stored.then_some((Area::Array(array), scop.arrays[array].name.as_str())));
        }
        let has_rows = scop.arrays.iter().any(|array| matches!(array.kind, ArrayKind::Rows { .. }));
        areas.extend(has_rows.then_some((Area::RowTables, "rows")));
        areas.extend((self.program.work_bytes > 0).then_some((Area::Work, "work")));
        let domain = b.alias_domain();
        let scopes: Vec<_> =
            areas.iter().map(|(_, name)| b.alias_scope(domain, &format!("polly.alias.scope.{name}"))).collect();
        for (index, &(area, _)) in areas.iter().enumerate() {
            let own = b.metadata_list(&scopes[index..=index]);
            b.intrinsic("llvm.experimental.noalias.scope.decl", b.function.void_type(), &[b.metadata_value(own)]);
            self.scopes.insert(area, [own, b.metadata_list(&[&scopes[..index], &scopes[index + 1..]].concat())]);
        }
    }
}

fn area(place: &Place) -> Area {
    match *place {
        Place::Cell(Cell { memory: Memory::Array(array), .. }) | Place::Pointer(array, _) => Area::Array(array),
        Place::Cell(_) => Area::Work,
        Place::Slot(_) => unreachable!("LLVM can tell slots apart"),
    }
}
