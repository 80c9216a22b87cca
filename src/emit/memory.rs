//! Where cells live, and loads and stores of one of them or of one in each lane.

use super::{Emitter, Offsets};
use crate::ast::{Expr, is_private};
use crate::llvm::{Opcode, Type, TypeKind, Value};
use crate::model::{Access, ArrayId, ArrayKind, Node};
use crate::target::WIDEST_SPACING;

pub struct Buffer {
    /// The address of the cell whose subscripts are 0.
    pub base: Value,
    /// For each dimension that is not folded.
    pub strides: Vec<Value>,
}

/// Where an access goes.
#[derive(Clone, Copy)]
pub enum Place {
    /// A stack slot of this type.
    Slot(Value, Type),
    /// One address for all lanes, or a vector of them.
    Cells(Value),
    /// The lowest address of neighbours, and whether the lanes go down from the highest.
    Run(Value, bool),
    /// The address of the first lane, and the elements from each to the next. Only for reads.
    Spaced(Value, i64),
}

pub fn is_vector(value: Value) -> bool {
    matches!(value.ty().kind(), TypeKind::Vector(_))
}

impl Emitter<'_> {
    pub(super) fn stack_slot(&mut self, ty: Type, name: &str) -> Value {
        let at_frame = crate::llvm::Builder::new(self.b.function);
        at_frame.move_to_start(self.frame);
        at_frame.alloca(ty, name)
    }

    /// The slot of a scalar, or of a folded buffer in one copy of the loops that it is folded into.
    pub(super) fn scalar_slot(&mut self, array: ArrayId, offsets: &Offsets) -> (Value, Type) {
        let own = &self.scop.arrays[array];
        let lanes = self.lanes.filter(|lanes| is_private(self.scop, array, lanes.depth)).map(|lanes| lanes.count);
        let mut copy: Offsets = offsets
            .iter()
            .enumerate()
            .map(|(depth, &offset)| if is_private(self.scop, array, depth) { offset } else { 0 })
            .collect();
        copy.truncate(copy.iter().rposition(|&offset| offset != 0).map_or(0, |last| last + 1));
        let (key, ty) =
            ((array, copy, lanes), lanes.map_or(self.ty(own.element), |lanes| self.ty(own.element).vector(lanes)));
        if !self.slots.contains_key(&key) {
            let name = match own.kind {
                ArrayKind::Scalar { value, phi, .. } => {
                    self.links.values[value.0].name() + if phi { ".phiops" } else { ".s2a" }
                }
                _ => format!("{}.s2a", own.name),
            };
            let slot = self.stack_slot(ty, &name);
            self.slots.insert(key.clone(), slot);
        }
        (self.slots[&key], ty)
    }

    /// With a `slope`, each lane has a row of its own.
    pub(super) fn row_pointer(&mut self, array: ArrayId, row: Value, slope: i64) -> Value {
        let own = &self.scop.arrays[array];
        let ArrayKind::Rows { table, offset } = own.kind else { unreachable!("only a table has rows") };
        let (table, b) = (self.invariant(table), &self.b);
        let stride = self.polynomial(&own.strides[0]);
        let (address, pointer) = (b.offset(table, b.add(b.mul(row, stride), b.int(offset))), b.function.pointer_type());
        let load = match self.lanes.filter(|_| slope != 0) {
            Some(lanes) => {
                let addresses = b.offset(address, self.ramp(b.mul(stride, b.int(slope * lanes.step)), lanes.count));
                b.load(pointer.vector(lanes.count), addresses, 1, lanes.mask)
            }
            None => b.load(pointer, address, 1, None),
        };
        self.scopes.get(&ArrayId(usize::MAX)).into_iter().for_each(|&scopes| self.annotate(load, scopes));
        load
    }

    /// The address of a cell, and the bytes from one lane's cell to the next.
    pub(super) fn address(&mut self, array: ArrayId, subscripts: &[Expr]) -> (Value, Value) {
        let own = &self.scop.arrays[array];
        let strides = |skipped: usize| {
            own.strides.iter().map(|stride| self.polynomial(stride)).zip(subscripts).skip(skipped).collect::<Vec<_>>()
        };
        let (dims, base) = match &own.kind {
            &ArrayKind::Memory { base } => (strides(0), self.invariant(base)),
            ArrayKind::Rows { .. } => {
                let slope = self.lanes.and_then(|lanes| subscripts[0].slope(lanes.depth)).unwrap_or(0);
                (strides(1), self.row_pointer(array, self.value(&subscripts[0]), slope))
            }
            ArrayKind::Buffer { folded } => {
                let kept = subscripts
                    .iter()
                    .zip(folded)
                    .filter(|(_, folded)| folded.is_none())
                    .map(|(subscript, _)| subscript);
                (self.buffers[&array].strides.iter().copied().zip(kept).collect(), self.buffers[&array].base)
            }
            _ => unreachable!("a scalar has a slot"),
        };
        // One step for each dimension, and the constant last, so that neighbours share the rest.
        let b = &self.b;
        let (mut address, mut constant, mut slope) = (base, b.int(0), b.int(0));
        for (index, &(stride, subscript)) in dims.iter().enumerate() {
            let own_constant =
                if index + 1 == dims.len() || stride.as_int().is_some() { subscript.constant } else { 0 };
            address = b.offset(address, b.mul(self.value(&subscript.plus(-own_constant)), stride));
            constant = b.add(constant, b.mul(b.int(own_constant), stride));
            let steps = self
                .lanes
                .map_or(0, |lanes| lanes.step * subscript.slope(lanes.depth).expect("lanes are evenly spaced"));
            slope = b.add(slope, b.mul(b.int(steps), stride));
        }
        (b.offset(address, constant), slope)
    }

    /// `subscripts` are shifted by `offsets` already.
    pub(super) fn place(&mut self, node: &Node, subscripts: &[Expr], offsets: &Offsets) -> Place {
        let array = node.access().expect("it is an access").array;
        if !self.scop.arrays[array].is_memory() && !self.buffers.contains_key(&array) {
            let (slot, ty) = self.scalar_slot(array, offsets);
            return Place::Slot(slot, ty);
        }
        if let Some(&slot) = self.held.get(&(array, subscripts.to_vec())) {
            return Place::Slot(slot, self.lane_type(self.ty(node.ty)));
        }
        let ((address, slope), b, bytes) = (self.address(array, subscripts), &self.b, node.ty.bytes as i64);
        match (self.lanes, slope.as_int()) {
            (None, _) | (_, Some(0)) => Place::Cells(address),
            (Some(lanes), _) if is_vector(address) => Place::Cells(b.offset(address, self.ramp(slope, lanes.count))),
            (_, Some(slope)) if slope == bytes => Place::Run(address, false),
            (_, Some(slope)) if node.is_read() && (2..=WIDEST_SPACING).any(|spacing| slope == spacing * bytes) => {
                Place::Spaced(address, slope / bytes)
            }
            (Some(lanes), Some(slope)) if slope == -bytes => {
                Place::Run(b.offset(address, b.int(slope * i64::from(lanes.count - 1))), true)
            }
            (Some(lanes), _) => Place::Cells(b.offset(address, self.ramp(slope, lanes.count))),
        }
    }

    /// `[0, step, 2 * step, ...]`
    pub(super) fn ramp(&self, step: Value, lanes: u32) -> Value {
        self.b.binary(Opcode::LLVMMul, self.b.int_vector(step.ty(), 0..lanes.into()), self.b.splat(step, lanes))
    }

    pub(super) fn lane_type(&self, ty: Type) -> Type {
        self.lanes.map_or(ty, |lanes| ty.vector(lanes.count))
    }

    /// In vector code, a value that is the same in all lanes as a vector.
    pub(super) fn spread(&self, value: Value) -> Value {
        self.lanes.filter(|_| !is_vector(value)).map_or(value, |lanes| self.b.splat(value, lanes.count))
    }

    fn alignment(&self, node: &Node, access: &Access) -> u32 {
        if self.scop.arrays[access.array].is_memory() {
            access.alignment.clamp(1, 1 << node.ty.bytes.trailing_zeros().min(6))
        } else {
            1
        }
    }

    /// `guard` holds the lanes that take a branch inside the statement.
    pub(super) fn read(&self, node: &Node, place: Place, guard: Option<Value>) -> Value {
        let (b, ty, access) = (&self.b, self.ty(node.ty), node.access().expect("it is an access"));
        let (mask, alignment) = (guard.or(self.lanes.and_then(|lanes| lanes.mask)), self.alignment(node, access));
        let load = match place {
            Place::Slot(slot, ty) => return b.load(ty, slot, 0, None).named(&format!("{}.reload", slot.name())),
            Place::Spaced(address, spacing) => return self.read_spaced(node, address, spacing, mask),
            Place::Cells(address) if guard.is_none() && !is_vector(address) => b.load(ty, address, alignment, None),
            Place::Cells(address) => b.load(self.lane_type(ty), self.spread(address), alignment, mask),
            Place::Run(address, down) => b.load(
                self.lane_type(ty),
                address,
                alignment,
                mask.map(|mask| if down { b.reverse(mask) } else { mask }),
            ),
        };
        self.scopes.get(&access.array).into_iter().for_each(|&scopes| self.annotate(load, scopes));
        if matches!(place, Place::Run(_, true)) { b.reverse(load) } else { load }
    }

    /// Picks the lanes from `spacing` vectors, of which the last ends with the last lane.
    fn read_spaced(&self, node: &Node, address: Value, spacing: i64, mask: Option<Value>) -> Value {
        let (b, ty, access) = (&self.b, self.lane_type(self.ty(node.ty)), node.access().expect("it is an access"));
        let lanes = i64::from(self.lanes.expect("only lanes are spaced").count);
        (0..spacing).fold(ty.zero(), |picked, part| {
            let start = (part * lanes).min((lanes - 1) * spacing + 1 - lanes);
            let own_mask = mask.map(|mask| {
                let lane = |cell: i64| if cell % spacing == 0 { cell / spacing } else { lanes };
                b.shuffle(mask, mask.ty().zero(), (start..start + lanes).map(lane))
            });
            let first = b.offset(address, b.int(start * node.ty.bytes as i64));
            let load = b.load(ty, first, self.alignment(node, access), own_mask);
            self.scopes.get(&access.array).into_iter().for_each(|&scopes| self.annotate(load, scopes));
            let source = |lane: i64| if lane * spacing / lanes == part { lanes + lane * spacing - start } else { lane };
            b.shuffle(picked, load, (0..lanes).map(source))
        })
    }

    pub(super) fn write(&self, node: &Node, place: Place, value: Value, guard: Option<Value>) {
        let (b, access) = (&self.b, node.access().expect("it is an access"));
        let (mask, alignment) = (guard.or(self.lanes.and_then(|lanes| lanes.mask)), self.alignment(node, access));
        let store = match place {
            Place::Slot(slot, ty) => {
                let kept = |mask| b.select(mask, self.spread(value), b.load(ty, slot, 0, None));
                b.store(mask.map_or(self.spread(value), kept), slot, 0, None);
                return;
            }
            Place::Run(address, true) => {
                b.store(b.reverse(self.spread(value)), address, alignment, mask.map(|mask| b.reverse(mask)))
            }
            Place::Run(address, false) => b.store(self.spread(value), address, alignment, mask),
            Place::Spaced(..) => unreachable!("a write is scattered"),
            Place::Cells(address) => b.store(self.spread(value), self.spread(address), alignment, mask),
        };
        self.scopes.get(&access.array).into_iter().for_each(|&scopes| self.annotate(store, scopes));
    }

    fn annotate(&self, access: Value, [own, others]: [crate::llvm::Metadata; 2]) {
        self.b.attach(access, "alias.scope", own);
        self.b.attach(access, "noalias", others);
    }

    /// Tells LLVM that arrays do not overlap. The tables of rows, which nothing writes, share a scope.
    pub(super) fn declare_scopes(&mut self) {
        let (b, scop) = (&self.b, self.scop);
        let has_rows = scop.arrays.iter().any(|array| matches!(array.kind, ArrayKind::Rows { .. }));
        let is_stored = |array: &ArrayId| {
            (scop.arrays[*array].is_memory() || self.buffers.contains_key(array))
                && !scop.accesses_to(*array).is_empty()
        };
        let arrays: Vec<ArrayId> =
            scop.array_ids().filter(is_stored).chain(has_rows.then_some(ArrayId(usize::MAX))).collect();
        let domain = b.alias_domain();
        let name = |array: &ArrayId| {
            format!("polly.alias.scope.{}", scop.arrays.get(array.0).map_or("rows", |array| &array.name))
        };
        let scopes: Vec<_> = arrays.iter().map(|array| b.alias_scope(domain, &name(array))).collect();
        for (index, &array) in arrays.iter().enumerate() {
            let own = b.metadata_list(&scopes[index..=index]);
            b.intrinsic("llvm.experimental.noalias.scope.decl", b.function.void_type(), &[b.metadata_value(own)]);
            self.scopes.insert(array, [own, b.metadata_list(&[&scopes[..index], &scopes[index + 1..]].concat())]);
        }
    }
}
