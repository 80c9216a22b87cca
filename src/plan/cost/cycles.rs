//! Time that remembers what it is spent on, so that the costs can be shown and fitted.

use super::machine::Item;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul};

/// By [`Item`].
#[derive(Clone, Copy)]
pub struct Cycles([f64; Item::ALL.len()]);

impl Cycles {
    pub const NONE: Cycles = Cycles([0.0; Item::ALL.len()]);

    pub fn total(&self) -> f64 {
        self.0.iter().sum()
    }

    pub fn max(self, other: Cycles) -> Cycles {
        if self.total() >= other.total() { self } else { other }
    }

    pub fn min(self, other: Cycles) -> Cycles {
        if self.total() < other.total() { self } else { other }
    }
}

impl Mul<f64> for Item {
    type Output = Cycles;

    fn mul(self, count: f64) -> Cycles {
        let mut cycles = Cycles::NONE;
        cycles.0[self as usize] = self.cycles() * count;
        cycles
    }
}

impl Mul<f64> for Cycles {
    type Output = Cycles;

    fn mul(self, times: f64) -> Cycles {
        Cycles(self.0.map(|own| own * times))
    }
}

impl AddAssign for Cycles {
    fn add_assign(&mut self, other: Cycles) {
        for (own, more) in self.0.iter_mut().zip(other.0) {
            *own += more;
        }
    }
}

impl Add for Cycles {
    type Output = Cycles;

    fn add(mut self, other: Cycles) -> Cycles {
        self += other;
        self
    }
}

impl Sum for Cycles {
    fn sum<I: Iterator<Item = Cycles>>(all: I) -> Cycles {
        all.reduce(Add::add).unwrap_or(Cycles::NONE)
    }
}

/// `Issue 120, LoopStart 8`
impl fmt::Display for Cycles {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let spent = Item::ALL.iter().zip(self.0).filter(|&(_, cycles)| cycles > 0.0);
        let parts: Vec<String> = spent.map(|(item, cycles)| format!("{item:?} {cycles:.1}")).collect();
        out.write_str(&parts.join(", "))
    }
}
