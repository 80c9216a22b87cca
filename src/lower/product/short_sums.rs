//! An unrolled sum of products of narrow integers, with two factors in each packed word.

use super::{LEFT, RIGHT, Writer};
use crate::loops::{CACHE_LINE, Expr, Step, Value};
use crate::lower::statement::Instance;
use crate::model::{Opcode, Operation, ShortSum, Ty};
use crate::target::dots::DotKind;

pub const WORD: Ty = Ty::int(4);
pub const WORDS_IN_A_LINE: u32 = (CACHE_LINE / WORD.bytes) as u32;
const SIGN_OF_LOW_HALF: i64 = 1 << 15;

impl Writer<'_, '_> {
    /// The steps that make the words of one side, and those that store them at `index`.
    pub(super) fn fill_words(&mut self, side: usize, index: &Expr) -> (Vec<Step>, Vec<Step>) {
        let Some(sum) = &self.product.short_sum else { return Default::default() };
        let mut instance = self.expander.start_instance(&self.kernel.run);
        let factors: Vec<_> = sum.products.iter().map(|factors| instance.evaluate(factors[side])).collect();
        let (mut steps, mut stores) = (instance.steps, Vec::new());
        for (pack, halves) in self.words[side].clone().into_iter().zip(factors.chunks(2)) {
            // While it is shifted by its sign, the low half borrows nothing from the high one.
            let mut word = self.with_constant(&mut steps, WORD, Opcode::Add, halves[0], SIGN_OF_LOW_HALF);
            if let Some(&high) = halves.get(1) {
                let high = self.with_constant(&mut steps, WORD, Opcode::Mul, high, 2 * SIGN_OF_LOW_HALF);
                word = self.compute(&mut steps, WORD, Opcode::Add, &[word, high]);
            }
            word = self.with_constant(&mut steps, WORD, Opcode::Xor, word, SIGN_OF_LOW_HALF);
            stores.push(Step::store(pack.at(index.clone()), pack.ty, word));
        }
        (steps, stores)
    }

    /// The loads of the left and the right word of each pair of products.
    pub(super) fn loads_of_words(&self, indices: [&Expr; 2]) -> Vec<[Value; 2]> {
        let load = |word: usize, side: usize| Value::Load(self.words[side][word].at(indices[side].clone()));
        (0..self.words[LEFT].len()).map(|word| [LEFT, RIGHT].map(|side| load(word, side))).collect()
    }
}

/// Gives the total its value, from the packed `words`.
pub fn add_up(instance: &mut Instance, sum: &ShortSum, words: Vec<[Value; 2]>) {
    let mut total = instance.temporary(WORD, Value::Zero);
    for pair in words {
        let pair = pair.map(|word| instance.temporary(WORD, word));
        total = instance.temporary(WORD, Value::Dot(DotKind::Pairs, total, pair));
    }
    for &other in &sum.others {
        let terms = vec![total, instance.evaluate(other)];
        total = instance.temporary(WORD, Value::Compute(Operation::plain(Opcode::Add), terms));
    }
    instance.define(sum.total, Value::Same(total));
}
