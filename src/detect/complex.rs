//! Complex products as C and C++ compile them:
//!
//! ```text
//! re = a * c - b * d;  im = a * d + b * c;
//! if (isnan(re) && isnan(im)) (re, im) = __muldc3(a, b, c, d);
//! ```
//!
//! With finite factors the call is never reached. `re` is then a NaN only if `a * c` and `b * d`
//! overflow with one sign, and `im` only if `a * d` and `b * c` do with opposite signs. But the
//! product of either pair has the sign of `a * b * c * d`.

use crate::llvm::{Block, FloatPredicate, Opcode, Value};

const MENDERS: [&str; 2] = ["__mulsc3", "__muldc3"];

/// A branch on whether a number is a NaN.
struct NanTest {
    number: Value,
    if_nan: Block,
}

impl NanTest {
    fn of(branch: Value) -> Option<NanTest> {
        let flag = branch.condition().filter(|_| branch.is(Opcode::LLVMBr))?;
        let is_test = flag.float_predicate()? == FloatPredicate::LLVMRealUNO
            && (flag.operand(1).is_null() || flag.operand(1) == flag.operand(0))
            && flag.users().count() == 1;
        let if_nan = branch.block()?.successors()[0];
        (is_test && if_nan.predecessors().len() == 1).then(|| NanTest { number: flag.operand(0), if_nan })
    }
}

fn is_product(value: Value, [x, y]: [Value; 2]) -> bool {
    value.is(Opcode::LLVMFMul) && (value.inputs() == [x, y] || value.inputs() == [y, x])
}

/// Whether it combines these two products, in either order.
fn combines(value: Value, opcode: Opcode, first: [Value; 2], second: [Value; 2]) -> bool {
    let is_in_order = |left, right| is_product(value.operand(0), left) && is_product(value.operand(1), right);
    value.is(opcode) && (is_in_order(first, second) || is_in_order(second, first))
}

/// The four factors, if `real` tests the real part of their product, and leads to a test of the
/// imaginary part that has nothing else to do but lead to the call.
fn factors_behind(real: Value) -> Option<[Value; 4]> {
    let real = NanTest::of(real)?;
    let imaginary = NanTest::of(real.if_nan.terminator())?;
    if real.if_nan.instructions().any(|instruction| instruction.has_side_effects()) {
        return None;
    }
    let is_mender = |call: &Value| call.callee().is_some_and(|name| MENDERS.contains(&name.as_str()));
    let call = imaginary.if_nan.instructions().find(is_mender).filter(|call| call.is(Opcode::LLVMCall))?;
    let &[.., a, b, c, d] = &call.inputs()[..] else { return None };
    let is_complex_product = combines(real.number, Opcode::LLVMFSub, [a, c], [b, d])
        && combines(imaginary.number, Opcode::LLVMFAdd, [a, d], [b, c]);
    (is_complex_product && hands_on_the_same(&real, &imaginary)).then_some([a, b, c, d])
}

/// Whether skipping the second test comes to the same as passing it.
fn hands_on_the_same(real: &NanTest, imaginary: &NanTest) -> bool {
    let (first, second) = (real.if_nan.predecessors()[0], real.if_nan);
    let next = first.successors()[1];
    let from = |phi: Value, block| phi.incoming().into_iter().find(|&(_, from)| from == block).map(|(value, _)| value);
    second.successors() == [imaginary.if_nan, next] && next.phis().all(|phi| from(phi, first) == from(phi, second))
}

/// The factors, if a branch is either of the two tests of a complex product.
pub(super) fn factors_of_tested_product(branch: Value) -> Option<[Value; 4]> {
    factors_behind(branch).or_else(|| match branch.block()?.predecessors()[..] {
        [before] if before.successors()[0] == branch.block()? => factors_behind(before.terminator()),
        _ => None,
    })
}
