//! The values that steps define.

use super::{Emitter, dots};
use crate::extract::operations::{Spelling, spelling};
use crate::llvm::{self, Predicate, Type};
use crate::loops::{Definition, Reg, Value};
use crate::model::{Flag, Flags, Operation};

fn set_flags(instruction: llvm::Value, flags: Flags) {
    for flag in flags.iter() {
        match flag {
            Flag::NoSignedWrap => instruction.set_no_signed_wrap(),
            Flag::NoUnsignedWrap => instruction.set_no_unsigned_wrap(),
            Flag::Exact => instruction.set_exact(),
            Flag::Disjoint => instruction.set_disjoint(),
            Flag::NonNegative => instruction.set_non_negative(),
            _ => {}
        }
    }
    let fast_math = Flag::FAST_MATH.iter().enumerate().filter(|&(_, &flag)| flags.has(flag));
    instruction.set_fast_math(fast_math.map(|(bit, _)| 1 << bit).sum());
}

impl Emitter<'_> {
    pub(super) fn compute(&mut self, definition: &Definition) -> llvm::Value {
        let (ty, lanes) = (self.ty(definition.ty), definition.ty.lanes);
        let b = &self.b;
        match &definition.value {
            Value::Load(access) => self.load(access, definition.ty),
            &Value::Same(value) => self.spread(value, lanes),
            &Value::Invariant(invariant) => self.invariant(invariant),
            Value::Formula(terms, pointer) => self.formula(terms, *pointer, definition.ty),
            &Value::Fill(byte) => self.fill(self.spread(byte, lanes), definition),
            Value::Compute(operation, inputs) => {
                let input = |(index, &reg): (usize, &Reg)| match operation.keeps_scalar(index) {
                    true => self.reg(reg),
                    false => self.spread(reg, lanes),
                };
                let inputs: Vec<llvm::Value> = inputs.iter().enumerate().map(input).collect();
                match operation.library_lanes {
                    part @ 2.. if lanes > part => self.in_parts(definition, *operation, &inputs, part),
                    _ => self.operation(definition, *operation, &inputs, lanes),
                }
            }
            Value::EachLane(operation, inputs, mask) => self.each_lane(definition, *operation, inputs, *mask),
            Value::Zero => ty.zero(),
            Value::Undefined => b.poison(ty),
            Value::Test(condition) if lanes == 1 => self.test(condition),
            Value::Test(condition) => self.test_lanes(condition, lanes),
            // Unlike `and`, a selection hides what is undefined in the lanes that are off.
            &Value::Both(mask, value) => b.select(self.spread(mask, lanes), self.spread(value, lanes), ty.zero()),
            &Value::Either(first, second) => b.or(self.spread(first, lanes), self.spread(second, lanes)),
            &Value::Not(mask) => b.not(self.spread(mask, lanes)),
            Value::Any(mask) => {
                let (mask, count) = self.regs[mask];
                let bits = b.function.int_type(count);
                b.compare(Predicate::LLVMIntNE, b.cast(llvm::Opcode::LLVMBitCast, mask, bits), bits.zero())
            }
            &Value::Blend(mask, [on, off]) => b.select(self.reg(mask), self.spread(on, lanes), self.spread(off, lanes)),
            &Value::Words(pieces) => b.cast(llvm::Opcode::LLVMBitCast, self.reg(pieces), ty),
            // Without the `freeze`, x86's back end adds up the lanes of each product in it on their own.
            &Value::Total(vector) => b.intrinsic("llvm.vector.reduce.add", ty, &[b.freeze(self.reg(vector))]),
            &Value::Dot(kind, sum, words) => {
                dots::add_terms(b, kind, lanes, self.spread(sum, lanes), words.map(|word| self.spread(word, lanes)))
            }
        }
    }

    /// The operation of a definition on these inputs, which have so many lanes.
    fn operation(
        &self,
        definition: &Definition,
        operation: Operation,
        inputs: &[llvm::Value],
        lanes: u32,
    ) -> llvm::Value {
        let (b, ty) = (&self.b, self.ty(crate::loops::Type { lanes, ..definition.ty }));
        let source = definition.source.map(|source| self.links.values[source.0]);
        let result = match spelling(operation.opcode) {
            Spelling::Binary(opcode) => b.binary(opcode, inputs[0], inputs[1]),
            Spelling::Cast(opcode) => b.cast(opcode, inputs[0], ty),
            Spelling::Comparison(predicate) => b.compare(predicate, inputs[0], inputs[1]),
            Spelling::FloatComparison(predicate) => b.compare_floats(predicate, inputs[0], inputs[1]),
            Spelling::Intrinsic(name) => b.intrinsic(name, ty, inputs),
            Spelling::Negation => b.negate_float(inputs[0]),
            Spelling::Select => b.select(inputs[0], inputs[1], inputs[2]),
            Spelling::Freeze => b.freeze(inputs[0]),
            Spelling::Source => {
                let source = source.expect("an operation without an opcode of its own has a source");
                let mut inputs = inputs.to_vec();
                if source.hides_errno() {
                    inputs[0] = self.pinned(inputs[0]);
                }
                return b.copy(source, &inputs, (lanes > 1).then_some(lanes), operation.moved);
            }
        };
        // The builder answers some operations with one of their inputs.
        if !inputs.contains(&result) {
            set_flags(result, operation.flags);
            if let Some(name) = source.map(llvm::Value::name).filter(|name| !name.is_empty()) {
                result.named(&format!("p_{name}"));
            }
        }
        result
    }

    /// The same value, by a way that keeps later passes from moving its users above the tests around them.
    fn pinned(&self, value: llvm::Value) -> llvm::Value {
        let slot = self.stack_slot(value.ty(), "polly.pinned");
        self.b.store(value, slot, 0, None).volatile();
        self.b.load(value.ty(), slot, 0, None).volatile()
    }

    /// The back end turns an intrinsic into a call of the vector library only if it has that call's lanes.
    fn in_parts(
        &self,
        definition: &Definition,
        operation: Operation,
        inputs: &[llvm::Value],
        lanes: u32,
    ) -> llvm::Value {
        let part_from = |first: u32| {
            let part = |(index, &input): (usize, &llvm::Value)| match operation.keeps_scalar(index) {
                true => input,
                false => self.b.shuffle(input, input, (first..first + lanes).map(i64::from)),
            };
            self.operation(definition, operation, &inputs.iter().enumerate().map(part).collect::<Vec<_>>(), lanes)
        };
        let parts: Vec<llvm::Value> = (0..definition.ty.lanes).step_by(lanes as usize).map(part_from).collect();
        self.b.concatenate(&parts)
    }

    fn in_lane(&self, reg: Reg, lane: u32) -> llvm::Value {
        let (value, lanes) = self.regs[&reg];
        if lanes > 1 { self.b.extract(value, lane) } else { value }
    }

    fn each_lane(
        &mut self,
        definition: &Definition,
        operation: Operation,
        inputs: &[Reg],
        mask: Option<Reg>,
    ) -> llvm::Value {
        let mut vector = self.b.poison(self.ty(definition.ty));
        for lane in 0..definition.ty.lanes {
            let is_on = mask.map_or(self.b.truth(true), |mask| self.in_lane(mask, lane));
            let with_lane = |this: &mut Self| {
                let inputs: Vec<llvm::Value> = inputs.iter().map(|&input| this.in_lane(input, lane)).collect();
                vec![this.b.insert(vector, this.operation(definition, operation, &inputs, 1), lane)]
            };
            vector = self.either(is_on, with_lane, |_| vec![vector])[0];
        }
        vector
    }

    fn fill(&self, byte: llvm::Value, definition: &Definition) -> llvm::Value {
        let (b, bytes, lanes) = (&self.b, definition.ty.element.bytes, definition.ty.lanes);
        let bits = b.function.int_type(8 * bytes as u32);
        let ones = bits.constant((0x0101_0101_0101_0101_u64 >> (64 - 8 * bytes)) as i64);
        let ones = if lanes > 1 { b.splat(ones, lanes) } else { ones };
        let pattern = b.mul(b.resize(byte, ones.ty(), false), ones);
        let element: Type = self.element_type(definition.ty.element);
        let cast = if element.is_pointer() { llvm::Opcode::LLVMIntToPtr } else { llvm::Opcode::LLVMBitCast };
        b.cast(cast, pattern, self.ty(definition.ty))
    }
}
