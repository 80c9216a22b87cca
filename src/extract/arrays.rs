//! The arrays of a region, and the subscripts of each use of one.

use super::{Extractor, delinearize};
use crate::detect::Rejection;
use crate::detect::cfg::BlockId;
use crate::detect::instructions::{Role, role};
use crate::detect::region::{Address, pointers};
use crate::detect::symbolic::{Base, Sum, in_params, is_affine};
use crate::detect::triangles;
use crate::isl::{Aff, PwAff, Set};
use crate::llvm::{Opcode, Type, TypeKind, Value};
use crate::model::{Access, Array, ArrayId, ArrayKind, InvariantId, Poly, gcd};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Read,
    Write,
    /// The load of the pointer to a row, which is part of an address.
    RowPointer,
    /// The first load of a class that is hoisted.
    Preload(usize),
}

#[derive(Clone)]
pub struct Use {
    pub instruction: Value,
    pub block: BlockId,
    pub purpose: Purpose,
    /// The domain of the block; for a bulk operation, with the loops that it stands for.
    pub domain: Set,
    pub access: Access,
    /// `None` for a bulk operation.
    pub(super) ty: Option<Type>,
    pub(super) offset: Option<Sum>,
    pub(super) row: Option<Sum>,
    /// For a ring, the place of the member.
    pub turn: Option<Sum>,
    /// The sizes of the types that its address steps over.
    declared: Vec<i128>,
    /// Those that its address is computed from.
    products: Vec<Sum>,
}

/// Whether every bit of its bytes belongs to the value.
pub fn is_dense(ty: Type, bytes: u64) -> bool {
    matches!(ty.kind(), TypeKind::Float(_) | TypeKind::Pointer(_)) || ty.kind() == TypeKind::Int(8 * bytes as u32)
}

/// `[i, j]` becomes `[i - 1, j + size]` where `j < 0`, and `[i + 1, j - size]` where `j >= size`.
fn fold_into_row(subscripts: &mut [PwAff], size: &PwAff) {
    let [row, column] = subscripts else { unreachable!("a row and a column") };
    let below = column.neg().add_constant(-1).nonneg_set();
    let above = column.sub(size).nonneg_set().subtract(&below);
    let carry = |step: &PwAff| {
        let inside = step.scale(0).subtract_domain(&below.union(&above));
        inside.union_add(&step.neg().intersect_domain(&below)).union_add(&step.intersect_domain(&above))
    };
    (*row, *column) = (row.add(&carry(&PwAff::constant(&row.domain_space(), 1))), column.sub(&carry(size)));
}

/// The table from which a pointer is loaded, and the bytes to its entry.
fn table_of(base: &Base) -> Option<(Base, Sum)> {
    match base {
        Base::Invariant(_) | Base::Packed(..) => None,
        Base::Row(table, at) | Base::Indexed(_, table, at) => Some((Base::Invariant(*table), at.clone())),
        Base::Turn(members, count) => {
            let (tables, mut entries): (Vec<_>, Vec<_>) = members.iter().map(table_of).collect::<Option<_>>()?;
            Some((Base::Turn(tables, count.clone()), entries.swap_remove(0)))
        }
    }
}

/// What the strides of an array are read from.
fn offsets_and_products(uses: &[Use], array: ArrayId) -> (Vec<&Sum>, Vec<&Sum>) {
    let own = uses.iter().filter(|used| used.access.array == array);
    (own.clone().filter_map(|used| used.offset.as_ref()).collect(), own.flat_map(|used| &used.products).collect())
}

impl Extractor<'_, '_> {
    pub(super) fn build_arrays(&mut self) -> Result<(), Rejection> {
        for block in self.region.symbols.live_blocks() {
            for instruction in self.region.symbols.instructions(block) {
                let role = role(self.region.symbols.host, instruction);
                if instruction.is(Opcode::LLVMLoad) && self.region.symbols.invariant(instruction).is_some() {
                    continue;
                }
                for (index, pointer) in pointers(instruction, &role).into_iter().enumerate() {
                    let purpose =
                        if index == 0 && !instruction.is(Opcode::LLVMLoad) { Purpose::Write } else { Purpose::Read };
                    self.add_use(
                        instruction,
                        block,
                        purpose,
                        pointer,
                        matches!(role, Role::Access).then(|| instruction.accessed_type()),
                    );
                }
            }
        }
        // Describing an address may find more classes.
        for class in 0.. {
            let Some(own) = self.region.symbols.classes.get(class) else { break };
            if own.probe().is_some() {
                continue;
            }
            let load = own.members[0];
            let block = self.region.symbols.home(load).expect("a member is in the region");
            self.add_use(load, block, Purpose::Preload(class), load.address(), Some(load.ty()));
            for member in self.region.symbols.classes[class].members.clone() {
                let symbols = &mut self.region.symbols;
                if let Some((home, known)) = symbols.home(member).zip(symbols.symbolic(member.address())) {
                    self.require(home, &known.needs, true);
                }
            }
        }
        self.join_rings()?;
        let elements = self.element_sizes();
        let strides: Vec<Vec<Sum>> =
            elements.iter().enumerate().map(|(id, &element)| self.shape_array(ArrayId(id), element)).collect();
        (0..self.uses.len()).try_for_each(|index| self.expand_bulk(index, &strides))
    }

    fn array(&mut self, kind: ArrayKind, named_after: InvariantId, row_stride: Option<i128>) -> ArrayId {
        let strides: Vec<_> = row_stride.into_iter().map(Poly::constant).collect();
        let known = self.arrays.iter().position(|array| array.kind == kind && array.strides == strides);
        ArrayId(known.unwrap_or_else(|| {
            let suffix = if row_stride.is_some() { "_rows" } else { "" };
            let name =
                self.names.fresh("MemRef", &self.region.symbols.origin(named_after).name(), self.arrays.len(), suffix);
            let element = self.ty(self.region.symbols.host.function.int_type(8));
            self.arrays.push(Array { name, kind, element, strides });
            self.arrays.len() - 1
        }))
    }

    fn add_use(&mut self, instruction: Value, block: BlockId, purpose: Purpose, pointer: Value, ty: Option<Type>) {
        let function = self.region.symbols.host.function;
        let (base, offset) = match self.region.symbols.address(pointer).expect("detection has found the base") {
            Address::Within(base) => (Base::Invariant(base), None),
            Address::Known(known) => {
                self.require(block, &known.needs, true);
                (known.base.expect("a pointer has a base"), Some(known.sum))
            }
        };
        if let (Base::Packed(_, packing, row), Some(column)) = (&base, &offset) {
            let bytes = match ty {
                Some(ty) => Sum::constant(ty.bytes(function).into()),
                None => {
                    self.region.symbols.symbolic(instruction.operand(2)).expect("detection has read the length").sum
                }
            };
            self.require(block, &triangles::needs_of_access(packing, row, column, &bytes), true);
        }
        let steps = std::iter::successors(Some(pointer), |step| step.is_gep().then(|| step.operand(0)))
            .take(16)
            .filter(|step| step.is_gep());
        let types = steps.flat_map(|step| {
            std::iter::successors(Some(step.gep_source_type()), |ty| ty.array_element())
                .filter(|ty| ty.array_element().is_some())
        });
        let declared: Vec<i128> = types.map(|ty| ty.bytes(function).into()).collect();
        let products = self.region.symbols.products_in(pointer);
        let is_conditional = self
            .region
            .unit_of(block)
            .is_some_and(|unit| unit.entry != block || self.region.symbols.uncounted.contains(&block));
        let certain = !is_conditional && ty.is_none_or(|ty| is_dense(ty, ty.bytes(function)));
        let alignment = if ty.is_some() { instruction.alignment() } else { 1 };
        let domain = self.finite_domain(block);
        let is_dead = !matches!(purpose, Purpose::Preload(_)) && domain.is_empty();
        let offset = if is_dead { Some(Sum::constant(0)) } else { offset };
        let new = |array, purpose, ty, offset, row| {
            let access = Access { subscripts: None, certain, alignment, ..Access::scalar(array) };
            Use {
                instruction,
                block,
                purpose,
                domain: domain.clone(),
                access,
                ty,
                offset,
                row,
                turn: None,
                declared: declared.clone(),
                products: products.clone(),
            }
        };
        let (array, row) = self.array_at(&base);
        let turn = self.turn_of(&base);
        self.uses.push(Use { turn: turn.clone(), ..new(array, purpose, ty, offset, row) });
        if let Some((table, at)) = table_of(&base) {
            let table = self.array_at(&table).0;
            let indexing = self.arrays[array].indexing();
            let entry = indexing.map_or(function.pointer_type(), |own| function.int_type(8 * own.entry_bytes as u32));
            self.uses.push(Use { turn, ..new(table, Purpose::RowPointer, Some(entry), Some(at), None) });
        }
    }

    /// The array that a pointer leads to, and the number of its row if it comes from a table.
    fn array_at(&mut self, base: &Base) -> (ArrayId, Option<Sum>) {
        match base {
            &Base::Invariant(base) => (self.array(ArrayKind::Memory { base }, base, None), None),
            &(Base::Row(table, ref at) | Base::Indexed(_, table, ref at)) => {
                // A fixed entry of tables that take turns has no stride of its own.
                let stride = match at.plus(-at.coefficient(&[])).content() {
                    0 => (self.region.symbols.host.function.pointer_bits() / 8).into(),
                    stride => stride,
                };
                let within = at.coefficient(&[]).rem_euclid(stride);
                let indexing = if let Base::Indexed(indexing, ..) = base { Some(indexing.clone()) } else { None };
                let named_after = indexing.as_ref().map_or(table, |indexing| indexing.base);
                let rows =
                    self.array(ArrayKind::Rows { table, offset: within as i64, indexing }, named_after, Some(stride));
                (rows, Some(at.plus(-within).scale_down(stride)))
            }
            &Base::Packed(base, ref packing, ref row) => {
                let kind = ArrayKind::Packed { base, packing: packing.clone() };
                (self.array(kind, base, Some(packing.growth.into())), Some(row.clone()))
            }
            Base::Turn(members, _) => {
                let (members, mut rows): (Vec<_>, Vec<_>) = members.iter().map(|own| self.array_at(own)).unzip();
                (self.ring(members), rows.swap_remove(0))
            }
        }
    }

    /// For each array, the largest unit in which all its uses can be counted.
    fn element_sizes(&mut self) -> Vec<i128> {
        let function = self.region.symbols.host.function;
        let mut sizes = vec![0; self.arrays.len()];
        for used in &self.uses {
            let length = |symbols: &mut crate::detect::invariants::Symbols| {
                symbols.symbolic(used.instruction.operand(2)).map_or(1, |length| length.sum.content())
            };
            let width = match used.ty {
                Some(ty) => ty.bytes(function).into(),
                None => self.struct_bytes(used).unwrap_or_else(|| gcd(8, length(&mut self.region.symbols))),
            };
            let size = &mut sizes[used.access.array.0];
            *size = gcd(*size, width);
        }
        // A pitch in bytes may be any number, so only what lies within a row counts.
        for (id, size) in sizes.iter_mut().enumerate() {
            let (offsets, products) = offsets_and_products(&self.uses, ArrayId(id));
            *size = delinearize::within_rows(&offsets, &products).1.iter().map(Sum::content).fold(*size, gcd);
        }
        // A struct is one element only if nothing reaches into it.
        for used in self.uses.iter().filter(|used| used.ty.is_none()) {
            let size = &mut sizes[used.access.array.0];
            if self.struct_bytes(used) != Some(*size) {
                *size = gcd(*size, 8);
            }
        }
        // Both sides of a copy count alike.
        let bulk: Vec<&Use> = self.uses.iter().filter(|used| used.ty.is_none()).collect();
        let copies = bulk
            .windows(2)
            .filter(|pair| pair[0].instruction == pair[1].instruction)
            .map(|pair| [0, 1].map(|side| pair[side].access.array.0));
        while let Some([a, b]) = copies.clone().find(|&[a, b]| sizes[a] != sizes[b]) {
            sizes[a] = gcd(sizes[a], sizes[b]);
            sizes[b] = sizes[a];
        }
        sizes
    }

    /// Gives an array its element and strides, and its uses their subscripts.
    fn shape_array(&mut self, id: ArrayId, element: i128) -> Vec<Sum> {
        let function = self.region.symbols.host.function;
        let own: Vec<usize> = (0..self.uses.len()).filter(|&index| self.uses[index].access.array == id).collect();
        if own.is_empty() {
            return Vec::new();
        }
        let fits = |ty: &Type| i128::from(ty.bytes(function)) == element && is_dense(*ty, element as u64);
        let ty = own.iter().filter_map(|&index| self.uses[index].ty).find(fits);
        self.arrays[id].element = self.ty(ty.unwrap_or_else(|| function.int_type(8 * element as u32)));
        self.arrays[id].element.bytes = element as u64;
        let declared: Vec<i128> = own.iter().flat_map(|&index| self.uses[index].declared.clone()).collect();
        let is_written = own.iter().any(|&index| self.uses[index].purpose == Purpose::Write);
        let mut strides = Vec::new();
        for declared in [Some(&declared[..]), None] {
            let (offsets, products) = offsets_and_products(&self.uses, id);
            strides = delinearize::strides(&offsets, &products, element, declared);
            own.iter().for_each(|&index| self.subscribe(index, &strides));
            if !is_written || !self.rows_overlap(&own, &strides) {
                break;
            }
        }
        self.arrays[id].strides.extend(strides.iter().map(in_params));
        strides
    }

    fn subscribe(&mut self, index: usize, strides: &[Sum]) {
        let used = &self.uses[index];
        let (place, domain) = (self.place(used.block), used.domain.clone());
        let pointers: Vec<Sum> = used.turn.iter().chain(&used.row).cloned().collect();
        let (bytes, element) = (
            used.ty.map(|ty| ty.bytes(self.region.symbols.host.function)),
            self.arrays[used.access.array].element.bytes,
        );
        let subscripts = used.offset.as_ref().map(|offset| delinearize::subscripts(offset, strides));
        let functions = subscripts.filter(|subscripts| subscripts.iter().all(is_affine)).map(|mut subscripts| {
            // `a[i][n - 1 - j]` comes out as `a[i + 1][-1 - j]`: borrow the row back.
            for dim in (1..strides.len()).rev() {
                let (size, rest) = strides[dim - 1].divide(&strides[dim]);
                let may_be_negative = rest.is_zero() && subscripts[dim].terms().any(|(_, slope)| slope < 0);
                if may_be_negative
                    && !domain.is_empty()
                    && domain.is_disjoint(&self.function(&subscripts[dim], &place).nonneg_set())
                {
                    (subscripts[dim - 1], subscripts[dim]) = (subscripts[dim - 1].plus(-1), subscripts[dim].add(&size));
                }
            }
            let simplest = |function: PwAff| {
                if function.piece_count() > 1 && !domain.is_empty() {
                    function.gist(&domain).coalesce()
                } else {
                    function
                }
            };
            let mut functions: Vec<PwAff> =
                subscripts.iter().map(|subscript| self.function(subscript, &place)).collect();
            for dim in (1..strides.len()).rev().filter(|_| self.options.fold_accesses) {
                let (size, rest) = strides[dim - 1].divide(&strides[dim]);
                if rest.is_zero() && is_affine(&size) {
                    fold_into_row(&mut functions[dim - 1..=dim], &self.function(&size, &place));
                }
            }
            pointers.iter().map(|pointer| self.function(pointer, &place)).chain(functions).map(simplest).collect()
        });
        let access = &mut self.uses[index].access;
        (access.subscripts, access.cells) = (functions, bytes.map_or(1, |bytes| bytes / element));
    }

    /// Whether, whatever the parameters, a subscript spans more than a row of constant size.
    fn rows_overlap(&self, own: &[usize], strides: &[Sum]) -> bool {
        strides.windows(2).rev().enumerate().any(|(from_end, pair)| {
            let (Some(outer), Some(inner)) = (pair[0].as_constant(), pair[1].as_constant()) else { return false };
            let extremes = self.distinct_subscripts(own, from_end).into_iter().filter_map(|(used, subscript)| {
                let values = used.domain.apply(&subscript.to_map());
                let value = Aff::var(&values.space(), 0);
                let neighbours = if from_end == 0 { used.access.cells as i64 - 1 } else { 0 };
                Some((values.min_val(&value)?, values.max_val(&value)? + neighbours))
            });
            extremes
                .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
                .is_some_and(|(low, high)| i128::from(high - low + 1) * inner > outer)
        })
    }

    /// The subscript of these uses in one dimension, less those that plainly take the same values as another.
    fn distinct_subscripts(&self, uses: &[usize], from_end: usize) -> Vec<(&Use, &PwAff)> {
        let mut distinct: Vec<(&Use, &PwAff)> = Vec::new();
        for used in uses.iter().map(|&index| &self.uses[index]) {
            let Some(subscript) = used.access.subscripts.iter().flatten().rev().nth(from_end) else { continue };
            let is_twin = |(other, known): &(&Use, &PwAff)| {
                (other.block, other.access.cells) == (used.block, used.access.cells)
                    && known.is_plainly_equal(subscript)
            };
            if !distinct.iter().any(is_twin) {
                distinct.push((used, subscript));
            }
        }
        distinct
    }
}
