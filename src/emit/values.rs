//! Invariants, parameters and the AST's expressions as values.

use super::Emitter;
use crate::ast::{Expr, Term};
use crate::detect::invariants::is_division;
use crate::isl::AstOp;
use crate::llvm::{Opcode, Predicate, TypeKind, Value};
use crate::model::{Invariant, InvariantId, ParamId, ParamValue, Poly};

impl Emitter<'_> {
    /// `None` while it waits for a preload.
    pub(super) fn try_invariant(&mut self, id: InvariantId) -> Option<Value> {
        if self.invariants[id.0].is_none() {
            self.invariants[id.0] = Some(match &self.scop.invariants[id] {
                Invariant::Outside(value) => self.links.values[value.0],
                Invariant::Load(..) => return None,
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
        let value = match expr.terms.iter().next() {
            Some((term, 1)) if expr.terms.len() == 1 && expr.constant == 0 => self.term(term),
            _ => self.value(expr),
        };
        if value.ty().kind() == TypeKind::Int(1) {
            value
        } else {
            self.b.compare(Predicate::LLVMIntNE, value, self.b.int(0))
        }
    }

    fn term(&self, term: &Term) -> Value {
        let b = &self.b;
        let (op, operands) = match term {
            Term::Param(id) => return self.param(*id),
            Term::Var(depth) => return self.vars[*depth],
            Term::Op(op, operands) => (*op, operands),
        };
        let (value, test) = (|index: usize| self.value(&operands[index]), |index: usize| self.test(&operands[index]));
        let fold = |combine: &dyn Fn(Value, Value) -> Value| {
            (1..operands.len()).fold(value(0), |all, index| combine(all, value(index)))
        };
        let compare = |predicate| b.compare(predicate, value(0), value(1));
        let shift = operands
            .get(1)
            .and_then(Expr::as_int)
            .filter(|&divisor| divisor > 0 && divisor.count_ones() == 1)
            .map(|divisor| i64::from(divisor.ilog2()));
        match (op, shift) {
            (AstOp::And, _) => b.and(test(0), test(1)),
            (AstOp::Or, _) => b.or(test(0), test(1)),
            (AstOp::Min, _) => fold(&|x, y| b.min(x, y)),
            (AstOp::Max, _) => fold(&|x, y| b.max(x, y)),
            (AstOp::Mul, _) => b.mul(value(0), value(1)),
            (AstOp::Div | AstOp::FloorDiv, Some(shift)) => b.binary(Opcode::LLVMAShr, value(0), b.int(shift)),
            (AstOp::Rem, Some(shift)) => b.binary(Opcode::LLVMAnd, value(0), b.int((1 << shift) - 1)),
            (AstOp::Div, _) => b.binary(Opcode::LLVMSDiv, value(0), value(1)),
            (AstOp::Rem, _) => b.binary(Opcode::LLVMSRem, value(0), value(1)),
            (AstOp::FloorDiv, _) => {
                let (dividend, divisor) = (value(0), value(1));
                let lowered =
                    b.select(b.at_most(b.int(0), dividend), dividend, b.sub(dividend, b.sub(divisor, b.int(1))));
                b.binary(Opcode::LLVMSDiv, lowered, divisor)
            }
            (AstOp::Select, _) => b.select(test(0), value(1), value(2)),
            (AstOp::Eq, _) => compare(Predicate::LLVMIntEQ),
            (AstOp::Le, _) => compare(Predicate::LLVMIntSLE),
            (AstOp::Lt, _) => compare(Predicate::LLVMIntSLT),
            (AstOp::Ge, _) => compare(Predicate::LLVMIntSGE),
            (AstOp::Gt, _) => compare(Predicate::LLVMIntSGT),
            (AstOp::Neg | AstOp::Add | AstOp::Sub | AstOp::Call, _) => unreachable!("sums are in normal form"),
        }
    }

    pub(super) fn set_var(&mut self, depth: usize, value: Value) {
        self.vars.resize(self.vars.len().max(depth + 1), value);
        self.vars[depth] = value;
    }
}
