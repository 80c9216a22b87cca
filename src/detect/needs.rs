//! The ranges on which a description of a value rests. Extraction proves or checks each.

use super::symbolic::Sum;

/// The sum lies within the limits wherever the value is used.
#[derive(Clone, Debug, PartialEq)]
pub struct Need {
    pub sum: Sum,
    pub least: Option<i128>,
    pub most: Option<i128>,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The model has left a case out. A program may get there though nothing in it wraps.
    Assumption,
    /// Outside the limits, signed arithmetic has wrapped.
    SignedWrap,
    /// Above the limits, unsigned arithmetic has wrapped. Below them it need not have, since the
    /// model takes a large unsigned parameter for a negative one.
    UnsignedWrap,
}

impl Need {
    pub fn at_least(sum: Sum, least: i128) -> Need {
        Need { sum, least: Some(least), most: None, cause: Cause::Assumption }
    }

    pub fn exactly(sum: Sum, value: i128) -> Need {
        Need { most: Some(value), ..Need::at_least(sum, value) }
    }

    /// What is left of it once the user has promised that nothing wraps.
    pub fn without_wrapping(&self) -> Option<Need> {
        match self.cause {
            Cause::Assumption => Some(self.clone()),
            Cause::SignedWrap => None,
            Cause::UnsignedWrap => Some(Need { most: None, ..self.clone() }),
        }
    }
}
