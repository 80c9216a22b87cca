//! What arithmetic costs, as LLVM's TargetTransformInfo says.

use crate::llvm::{Host, OperationCost};
use crate::model::Opcode;

/// The operations whose cost differs from one machine or width to another.
const PRICED: [Opcode; 6] = [Opcode::Mul, Opcode::SMin, Opcode::FAdd, Opcode::FMul, Opcode::FDiv, Opcode::Sqrt];
const WIDTH_BYTES: [u64; 4] = [1, 2, 4, 8];

/// LLVM prices a scalar division of integers like an addition. No machine has one for vectors.
const INTEGER_DIVISION: OperationCost = OperationCost { scalar: 8, vector: u8::MAX, latency: 14 };

/// By operation and by width.
#[derive(Clone, Copy)]
pub struct OperationCosts([[OperationCost; WIDTH_BYTES.len()]; PRICED.len()]);

impl OperationCosts {
    /// For vectors of the width that LLVM prefers.
    pub fn of(host: Host, vector_bits: u32) -> OperationCosts {
        let ask = |opcode: Opcode, bytes: u64| {
            let is_float = !matches!(opcode, Opcode::Mul | Opcode::SMin);
            let bits = 8 * bytes as u32;
            host.operation_cost(opcode.name(), is_float, bits, (vector_bits / bits).max(2))
        };
        OperationCosts(PRICED.map(|opcode| WIDTH_BYTES.map(|bytes| ask(opcode, bytes))))
    }

    /// Round figures, for a processor that LLVM has not been asked about.
    pub fn usual() -> OperationCosts {
        let usual = |opcode| match opcode {
            Opcode::Mul => OperationCost { scalar: 1, vector: 2, latency: 3 },
            Opcode::SMin => OperationCost { scalar: 1, vector: 1, latency: 2 },
            Opcode::FDiv | Opcode::Sqrt => OperationCost { scalar: 6, vector: 12, latency: 14 },
            _ => OperationCost { scalar: 1, vector: 1, latency: 4 },
        };
        OperationCosts(PRICED.map(|opcode| [usual(opcode); WIDTH_BYTES.len()]))
    }

    /// `None` for an operation that is as cheap as any.
    pub fn get(&self, opcode: Opcode, bytes: u64) -> Option<OperationCost> {
        let alike = match opcode {
            _ if opcode.is_integer_division() => return Some(INTEGER_DIVISION),
            Opcode::SMax | Opcode::UMin | Opcode::UMax => Opcode::SMin,
            Opcode::FSub | Opcode::FMulAdd => Opcode::FAdd,
            Opcode::LibrarySqrt => Opcode::Sqrt,
            _ => opcode,
        };
        let by_width = self.0[PRICED.iter().position(|&own| own == alike)?];
        Some(by_width[WIDTH_BYTES.iter().position(|&own| own >= bytes).unwrap_or(WIDTH_BYTES.len() - 1)])
    }
}
