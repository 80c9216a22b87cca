//! Invariants, parameters and expressions as values.

use super::Emitter;
use crate::detect::invariants::is_division;
use crate::isl::AstOp;
use crate::llvm::{Opcode, Predicate, TypeKind, Value};
use crate::loops::{Expr, Term};
use crate::model::{Invariant, InvariantId, ParamId, ParamValue, Poly};

impl Emitter<'_> {
    /// `None` while it waits for a preload, or for room.
    pub(super) fn try_invariant(&mut self, id: InvariantId) -> Option<Value> {
        if self.invariants[id.0].is_none() {
            self.invariants[id.0] = Some(match &self.scop.invariants[id] {
                Invariant::Outside(value) => self.links.values[value.0],
                Invariant::Load(..) | Invariant::Scanned(_) | Invariant::Temporary(_) => return None,
                Invariant::Compute(value, inputs) => {
                    let mut inputs: Vec<Value> =
                        inputs.iter().map(|&input| self.try_invariant(input)).collect::<Option<_>>()?;
                    let original = self.links.values[value.0];
                    if !original.is_speculatable() {
                        self.defuse_division(original, &mut inputs);
                    }
                    self.b.copy(original, &inputs, None, true)
                }
            });
        }
        self.invariants[id.0]
    }

    /// Divides by 1 where the division would trap, and so cannot have been reached.
    fn defuse_division(&self, original: Value, inputs: &mut [Value]) {
        assert!(is_division(original), "only divisions are hoisted without being speculatable");
        let b = &self.b;
        let (dividend, divisor, ty) = (b.freeze(inputs[0]), b.freeze(inputs[1]), inputs[1].ty());
        let equals = |value, constant| b.compare(Predicate::LLVMIntEQ, value, constant);
        let mut traps = equals(divisor, ty.zero());
        if let Some(Opcode::LLVMSDiv | Opcode::LLVMSRem) = original.opcode() {
            let is_least = b.and(equals(b.sub(ty.zero(), dividend), dividend), b.not(equals(dividend, ty.zero())));
            traps = b.or(traps, b.and(is_least, equals(divisor, ty.constant(-1))));
        }
        (inputs[0], inputs[1]) = (dividend, b.select(traps, ty.constant(1), divisor));
    }

    pub(super) fn invariant(&mut self, id: InvariantId) -> Value {
        self.try_invariant(id).expect("a value is used after the loads that it needs")
    }

    pub(super) fn try_param(&mut self, id: ParamId) -> Option<Value> {
        if self.params[id.0].is_none() {
            self.params[id.0] = Some(match &self.scop.params[id].value {
                kind @ (ParamValue::Signed(invariant) | ParamValue::Unsigned(invariant)) => {
                    let value = self.try_invariant(*invariant)?;
                    self.b.resize(self.b.freeze(value), self.index_type(), matches!(kind, ParamValue::Signed(_)))
                }
                ParamValue::Product(factors) => {
                    let factors: Vec<Value> =
                        factors.iter().map(|&factor| self.try_param(factor)).collect::<Option<_>>()?;
                    factors.into_iter().fold(self.b.int(1), |product, factor| self.b.mul(product, factor))
                }
                &ParamValue::Quotient(dividend, divisor) => {
                    let dividend = self.try_param(dividend)?;
                    self.b.binary(Opcode::LLVMAShr, dividend, self.b.int(divisor.ilog2().into()))
                }
                ParamValue::Floor { dividend, divisor } => {
                    for part in dividend.variables().chain(divisor.variables()) {
                        self.try_param(part)?;
                    }
                    let b = &self.b;
                    let (dividend, divisor) = (self.polynomial(dividend), b.max(self.polynomial(divisor), b.int(1)));
                    let is_rounded_up = b.not(b.at_most(b.int(0), b.binary(Opcode::LLVMSRem, dividend, divisor)));
                    b.sub(b.binary(Opcode::LLVMSDiv, dividend, divisor), b.resize(is_rounded_up, dividend.ty(), false))
                }
            });
        }
        self.params[id.0]
    }

    pub(super) fn param(&self, id: ParamId) -> Value {
        self.params[id.0].expect("a parameter is used after the loads that it needs")
    }

    /// Modulo 2^64.
    pub(super) fn polynomial(&self, poly: &Poly<ParamId>) -> Value {
        let term = |(monomial, coefficient): (Vec<ParamId>, i128)| {
            monomial.into_iter().fold(self.b.int(coefficient as i64), |product, id| self.b.mul(self.param(id), product))
        };
        poly.terms().map(term).fold(self.b.int(0), |sum, term| self.b.add(sum, term))
    }

    pub(super) fn value(&self, expr: &Expr) -> Value {
        let b = &self.b;
        let sum = expr.terms.iter().fold(b.int(0), |sum, (term, &factor)| {
            let value = b.resize(self.term(term), self.index_type(), false);
            if factor == -1 { b.sub(sum, value) } else { b.add(sum, b.mul(value, b.int(factor))) }
        });
        b.add(sum, b.int(expr.constant))
    }

    pub(super) fn test(&self, expr: &Expr) -> Value {
        self.truth(self.operand(expr))
    }

    fn truth(&self, value: Value) -> Value {
        if value.ty().kind() == TypeKind::Int(1) { value } else { self.is_nonzero(value) }
    }

    /// A comparison stays a flag, and all else is a number.
    fn operand(&self, expr: &Expr) -> Value {
        let Some((op, operands)) = expr.as_op() else { return self.value(expr) };
        self.operation_of(op, operands)
    }

    fn term(&self, term: &Term) -> Value {
        match term {
            Term::Param(id) => self.param(*id),
            Term::Var(var) => self.vars[var],
            Term::Op(op, operands) => self.operation_of(*op, operands),
        }
    }

    fn operation_of(&self, op: AstOp, operands: &[Expr]) -> Value {
        let value = |(index, operand)| match (op, index) {
            (AstOp::And | AstOp::Or, _) | (AstOp::Select, 0) => self.operand(operand),
            _ => self.value(operand),
        };
        self.operator(op, operands, &operands.iter().enumerate().map(value).collect::<Vec<_>>())
    }

    /// Applies an operator to the `values` of its operands, which are all scalars or all vectors.
    pub(super) fn operator(&self, op: AstOp, operands: &[Expr], values: &[Value]) -> Value {
        let (b, first, second) = (&self.b, values[0], values[1]);
        let number = |number: i64| b.like(first, b.int(number));
        let power_of_two = operands[1].as_int().filter(|&divisor| divisor > 0 && divisor.count_ones() == 1);
        match (op, power_of_two) {
            (AstOp::And, _) => b.and(self.truth(first), self.truth(second)),
            (AstOp::Or, _) => b.or(self.truth(first), self.truth(second)),
            (AstOp::Min, _) => values[1..].iter().fold(first, |least, &value| b.min(least, value)),
            (AstOp::Max, _) => values[1..].iter().fold(first, |greatest, &value| b.max(greatest, value)),
            (AstOp::Mul, _) => b.mul(first, second),
            (AstOp::Div | AstOp::FloorDiv, Some(divisor)) => {
                b.binary(Opcode::LLVMAShr, first, number(divisor.ilog2().into()))
            }
            (AstOp::Rem, Some(divisor)) => b.binary(Opcode::LLVMAnd, first, number(divisor - 1)),
            (AstOp::Div, _) => b.binary(Opcode::LLVMSDiv, first, second),
            (AstOp::Rem, _) => b.binary(Opcode::LLVMSRem, first, second),
            (AstOp::FloorDiv, _) => {
                let lowered = b.select(b.at_most(number(0), first), first, b.sub(first, b.sub(second, number(1))));
                b.binary(Opcode::LLVMSDiv, lowered, second)
            }
            (AstOp::Select, _) => b.select(self.truth(first), second, values[2]),
            (AstOp::Eq, _) => b.compare(Predicate::LLVMIntEQ, first, second),
            (AstOp::Le, _) => b.compare(Predicate::LLVMIntSLE, first, second),
            (AstOp::Lt, _) => b.compare(Predicate::LLVMIntSLT, first, second),
            (AstOp::Ge, _) => b.compare(Predicate::LLVMIntSGE, first, second),
            (AstOp::Gt, _) => b.compare(Predicate::LLVMIntSGT, first, second),
            (AstOp::Neg | AstOp::Add | AstOp::Sub | AstOp::Call, _) => unreachable!("sums are in normal form"),
        }
    }
}
