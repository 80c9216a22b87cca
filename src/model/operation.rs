//! What a computation does, apart from its inputs.

/// Declares an enum whose variants each have a name in text.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$note])* $variant,)* }

        impl $name {
            pub const ALL: &[$name] = &[$($name::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $($name::$variant => $text,)* }
            }

            pub fn named(text: &str) -> Option<$name> {
                Self::ALL.iter().copied().find(|variant| variant.name() == text)
            }
        }
    };
}

named! {
    /// Each means what LLVM's instruction or intrinsic of that name does.
    Opcode {
        Add "add", Sub "sub", Mul "mul", SDiv "sdiv", UDiv "udiv", SRem "srem", URem "urem",
        Shl "shl", LShr "lshr", AShr "ashr", And "and", Or "or", Xor "xor",
        SMin "smin", SMax "smax", UMin "umin", UMax "umax",
        FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", FNeg "fneg", FMulAdd "fmuladd", Sqrt "sqrt",
        Trunc "trunc", ZExt "zext", SExt "sext", FpTrunc "fptrunc", FpExt "fpext",
        FpToSi "fptosi", FpToUi "fptoui", SiToFp "sitofp", UiToFp "uitofp", BitCast "bitcast",
        Select "select", Freeze "freeze",
        Equal "eq", NotEqual "ne", SLess "slt", SAtMost "sle", SGreater "sgt", SAtLeast "sge",
        ULess "ult", UAtMost "ule", UGreater "ugt", UAtLeast "uge",
        FEqual "oeq", FLessOrGreater "one", FLess "olt", FAtMost "ole", FGreater "ogt", FAtLeast "oge",
        FOrdered "ord", FUnordered "uno", FNotLessOrGreater "ueq", FNotEqual "une",
        FNotAtLeast "fult", FNotGreater "fule", FNotAtMost "fugt", FNotLess "fuge",
        /// Of an integer. It repeats the source of its node.
        Abs "abs",
        /// The C library's square root, which also sets `errno`.
        LibrarySqrt "library_sqrt",
        /// Any other instruction that has a vector form. It repeats the source of its node.
        Lanewise "lanewise",
        /// Any other instruction at all. It repeats the source of its node.
        Other "other",
    }
}

named! {
    /// A promise about the operands of an operation, or a freedom in its result, as in LLVM.
    Flag {
        NoSignedWrap "nsw", NoUnsignedWrap "nuw", Exact "exact", Disjoint "disjoint", NonNegative "nneg",
        Reassociate "reassoc", NoNans "nnan", NoInfinities "ninf", NoSignedZeros "nsz",
        Reciprocal "arcp", Contract "contract", Approximate "afn",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operation {
    pub opcode: Opcode,
    pub flags: Flags,
    /// It may run on any input.
    pub speculatable: bool,
    /// One vector instruction does it in all lanes.
    pub vectorizable: bool,
    /// Bit `k` is set if input `k` stays a scalar in that instruction.
    pub scalar_inputs: u8,
    /// The numbers of lanes for which a vector library has it. Each is a power of two, and so a bit of this.
    pub library_lanes: u32,
    /// It takes as long as a division.
    pub slow: bool,
    /// It has been moved from under the conditions on which its flags rest.
    pub moved: bool,
    /// How it combines its first two inputs, or a product with its third, in any order.
    pub reducer: Option<Reducer>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reducer {
    Add,
    Mul,
    And,
    Or,
    Xor,
    Min { signed: bool },
    Max { signed: bool },
}

impl Flag {
    /// The fast-math flags, in the order of LLVM's bits.
    pub const FAST_MATH: [Flag; 7] = [
        Flag::Reassociate,
        Flag::NoNans,
        Flag::NoInfinities,
        Flag::NoSignedZeros,
        Flag::Reciprocal,
        Flag::Contract,
        Flag::Approximate,
    ];
}

impl Flags {
    pub fn has(self, flag: Flag) -> bool {
        self.0 & (1 << flag as u16) != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Flag> {
        Flag::ALL.iter().copied().filter(move |&flag| self.has(flag))
    }
}

impl FromIterator<Flag> for Flags {
    fn from_iter<I: IntoIterator<Item = Flag>>(flags: I) -> Flags {
        Flags(flags.into_iter().fold(0, |bits, flag| bits | 1 << flag as u16))
    }
}

impl Opcode {
    /// Whether it traps if its second input is zero.
    pub fn is_integer_division(self) -> bool {
        matches!(self, Opcode::SDiv | Opcode::UDiv | Opcode::SRem | Opcode::URem)
    }

    /// Whether only the source instruction tells what it does.
    pub fn repeats_source(self) -> bool {
        matches!(self, Opcode::Abs | Opcode::LibrarySqrt | Opcode::Lanewise | Opcode::Other)
    }
}

impl Operation {
    /// All that follows from an opcode and its flags.
    pub fn new(opcode: Opcode, flags: Flags) -> Operation {
        let may_trap = opcode.is_integer_division() || opcode == Opcode::LibrarySqrt;
        Operation {
            opcode,
            flags,
            speculatable: !may_trap,
            vectorizable: opcode != Opcode::Other,
            scalar_inputs: 0,
            library_lanes: 0,
            slow: may_trap || matches!(opcode, Opcode::FDiv | Opcode::Sqrt),
            moved: false,
            reducer: reducer(opcode, flags),
        }
    }

    /// The same, with only the widest call of a vector library that has up to so many lanes.
    pub fn with_one_library_call(self, most_lanes: u32) -> Operation {
        let narrow_enough = self.library_lanes & ((2 << most_lanes.ilog2()) - 1);
        Operation { library_lanes: narrow_enough.checked_ilog2().map_or(0, |bit| 1 << bit), ..self }
    }

    pub fn plain(opcode: Opcode) -> Operation {
        Operation::new(opcode, Flags::default())
    }

    /// The same operation for a place where its integer operands may be any.
    pub fn without_promises(self) -> Operation {
        let flags = self.flags.iter().filter(|flag| Flag::FAST_MATH.contains(flag)).collect();
        Operation { flags, moved: true, ..self }
    }

    /// Whether two copies of it give the same value. Those of a `freeze` of poison need not.
    pub fn is_repeatable(self) -> bool {
        self.opcode != Opcode::Freeze
    }

    pub fn keeps_scalar(self, input: usize) -> bool {
        input < u8::BITS as usize && self.scalar_inputs & (1 << input) != 0
    }
}

fn reducer(opcode: Opcode, flags: Flags) -> Option<Reducer> {
    match opcode {
        Opcode::FAdd | Opcode::FMulAdd if flags.has(Flag::Reassociate) => Some(Reducer::Add),
        Opcode::FMul if flags.has(Flag::Reassociate) => Some(Reducer::Mul),
        Opcode::Add => Some(Reducer::Add),
        Opcode::Mul => Some(Reducer::Mul),
        Opcode::And => Some(Reducer::And),
        Opcode::Or => Some(Reducer::Or),
        Opcode::Xor => Some(Reducer::Xor),
        Opcode::SMin | Opcode::UMin => Some(Reducer::Min { signed: opcode == Opcode::SMin }),
        Opcode::SMax | Opcode::UMax => Some(Reducer::Max { signed: opcode == Opcode::SMax }),
        _ => None,
    }
}
