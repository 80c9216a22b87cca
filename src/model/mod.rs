//! The polyhedral model of one region. It holds no LLVM pointers.
//!
//! All sets and functions share the parameters of `Scop::context`, and their tuples have no
//! names; printers add those. Distinct cells of the model are distinct in memory once the
//! [`Check`]s have passed.

mod body;
mod dot;
mod operation;
mod parse;
mod poly;
mod pragmas;
mod print;
mod scan;
mod split;
mod tree;

pub use body::{Access, AccessRef, Claim, Node, NodeId, Op, Stmt, Ty};
pub use dot::{Dot, LaneSum, Narrow};
pub use operation::{Flag, Flags, Opcode, Operation, Reducer};
pub use poly::{Poly, gcd};
pub use pragmas::Pragma;
pub use scan::{Probe, Scan};
pub use split::independent_groups;
pub use tree::{Instances, Part, PartId, Product, ShortSum, Style, Tree};

use crate::isl::{Aff, Map, PwAff, Set, Space};
use std::cell::RefCell;

/// Declares a typed index into vectors of one type.
macro_rules! index {
    ($(#[$doc:meta])* $name:ident $(=> $item:ty)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub usize);
        $(impl std::ops::Index<$name> for Vec<$item> {
            type Output = $item;
            fn index(&self, id: $name) -> &$item { &self[id.0] }
        }
        impl std::ops::IndexMut<$name> for Vec<$item> {
            fn index_mut(&mut self, id: $name) -> &mut $item { &mut self[id.0] }
        })?
    };
}
pub(crate) use index;

index!(StmtId => Stmt);
index!(ArrayId => Array);
index!(ParamId => Param);
index!(InvariantId => Invariant);
index!(
    /// A value of the IR, in the table that extraction hands to code generation.
    ValueId
);

#[derive(Clone)]
pub struct Scop {
    pub params: Vec<Param>,
    pub invariants: Vec<Invariant>,
    pub preloads: Vec<Preload>,
    pub arrays: Vec<Array>,
    /// In the order in which they run within one iteration of their common loops.
    pub stmts: Vec<Stmt>,
    /// What is known of the parameters.
    pub context: Set,
    /// What the run-time check asks of the parameters, and what it rules out.
    pub assumed: Set,
    pub invalid: Set,
    /// The rest of the run-time check, in the order that makes each step safe.
    pub checks: Vec<Check>,
    /// Those of outer loops come before those of the loops inside them.
    pub pragmas: Vec<Pragma>,
    pub valid: ValidContext,
}

/// The last answer of [`Scop::valid_context`], with the three sets that it was worked out from.
#[derive(Clone, Default)]
pub struct ValidContext(RefCell<Option<([Set; 3], Set)>>);

/// An integer that does not change in the region.
#[derive(Clone)]
pub struct Param {
    pub name: String,
    pub value: ParamValue,
    /// It lies within this power of two; the check sees to it where the type does not.
    pub bits: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ParamValue {
    Signed(InvariantId),
    Unsigned(InvariantId),
    Product(Vec<ParamId>),
    /// Checked to be exact.
    Quotient(ParamId, i64),
    /// Rounded down. It is used only where the divisor is positive.
    Floor {
        dividend: Poly<ParamId>,
        divisor: Poly<ParamId>,
    },
}

/// A value that can be computed before the region.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Invariant {
    Outside(ValueId),
    Compute(ValueId, Vec<InvariantId>),
    /// A class of loads of one type from one address, by one of them.
    Load(ValueId, InvariantId),
    /// What a [`Scan`] finds, which has the type of this instruction.
    Scanned(ValueId),
    /// The start of an array that the region allocates. New code has room for it once the check has passed.
    Temporary(ValueId),
}

impl Invariant {
    /// The instruction or argument that it stands for.
    pub fn source(&self) -> ValueId {
        match *self {
            Self::Outside(value)
            | Self::Compute(value, _)
            | Self::Load(value, _)
            | Self::Scanned(value)
            | Self::Temporary(value) => value,
        }
    }
}

#[derive(Clone)]
pub struct Preload {
    pub load: InvariantId,
    pub bytes: u64,
    /// The parameters for which it runs.
    pub context: Set,
    /// Where it reads, for people: the instances of one of its loads and the array.
    pub statement: String,
    pub array: String,
    pub relation: Map,
    /// For an [`Invariant::Scanned`], which is computed as the original first does.
    pub scan: Option<Scan>,
}

#[derive(Clone)]
pub struct Array {
    pub name: String,
    pub kind: ArrayKind,
    /// The type of one cell.
    pub element: Ty,
    /// For each dimension, the bytes between neighbours. Storage of our own has no use for them.
    pub strides: Vec<Poly<ParamId>>,
}

/// A dimension of a buffer that follows a jammed loop. It has room for the iterations of one group alone, so
/// its subscript is taken modulo `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub dim: usize,
    pub depth: usize,
    pub count: i64,
    /// Those iterations are lanes, so the dimension comes last in memory.
    pub is_of_lanes: bool,
}

/// The dimensions of a buffer that take room, in the order that they have in memory.
pub fn dimensions_in_memory(folded: &[Option<usize>], period: Option<Period>) -> Vec<usize> {
    let mut kept: Vec<usize> = (0..folded.len()).filter(|&dim| folded[dim].is_none()).collect();
    kept.sort_by_key(|&dim| period.is_some_and(|period| period.is_of_lanes && period.dim == dim));
    kept
}

/// A row starts `index * scale` bytes past `base`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Indexing {
    pub base: InvariantId,
    pub scale: Poly<ParamId>,
    pub entry_bytes: u64,
    pub is_signed: bool,
}

/// Column 0 of row `r` lies `growth * r (r + 1) / 2 + pitch * r` bytes into a triangular matrix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packing {
    pub growth: i64,
    pub pitch: Poly<ParamId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArrayKind {
    Memory {
        base: InvariantId,
    },
    /// The first subscript, with `offset` bytes, leads from `table` to the pointer to a row, or to its index.
    Rows {
        table: InvariantId,
        offset: i64,
        indexing: Option<Indexing>,
    },
    /// The first subscript is a row of a triangle, and has no stride to speak of. Every access lies within its row.
    Packed {
        base: InvariantId,
        packing: Packing,
    },
    /// Arrays of one shape that take turns behind a pointer. The first subscript picks one, and has no stride
    /// to speak of. Statements reach them only in this way, and the run-time check knows only the members.
    Ring {
        members: Vec<ArrayId>,
    },
    /// An SSA value that crosses statements, or the incoming values of a PHI. One that
    /// `escapes` is read after the region.
    Scalar {
        value: ValueId,
        phi: bool,
        escapes: bool,
    },
    /// A value from before the region. Its reads are for show.
    ReadOnly,
    /// What library calls set. If all set the same value, their order is free.
    Errno {
        ordered: bool,
    },
    /// Storage of our own, dead before and after the region. A dimension that is `folded` into
    /// the loop at a depth of the schedule takes no room: its cells live one after another, or
    /// one in each lane, copy and thread of that loop.
    Buffer {
        folded: Vec<Option<usize>>,
        period: Option<Period>,
    },
}

/// The least and greatest value of a function, for the parameters for which it has any.
#[derive(Clone)]
pub struct Span {
    pub low: PwAff,
    pub high: PwAff,
}

/// A step of the run-time check.
#[derive(Clone)]
pub enum Check {
    /// Runs `Scop::preloads[_]`, if all has been well so far.
    Preload(usize),
    /// The value that `Scop::preloads[_]` has found is the same in all iterations of its scan.
    Scan(usize),
    /// Widens an array's box to these subscripts, one span for each dimension.
    Touches(ArrayId, Vec<Span>),
    /// The box so far of an array does not hold the cell of `Scop::preloads[_]`.
    Spares(ArrayId, usize),
    /// `sum(factor * span)` stays within the limits, where the spans are defined.
    InRange { terms: Vec<(Poly<ParamId>, Span)>, least: i64, most: i64 },
    /// The parameters are not in this set.
    Avoid(Set),
    /// Different subscripts in the array's box lead to different addresses.
    Injective(ArrayId),
    /// The boxes of two arrays do not overlap. That of `errno` is its one cell.
    Apart(ArrayId, ArrayId),
}

impl Array {
    pub fn rank(&self) -> usize {
        self.strides.len()
    }

    /// Its base, if that is an [`Invariant::Temporary`].
    pub fn temporary(&self, invariants: &[Invariant]) -> Option<InvariantId> {
        let ArrayKind::Memory { base } = self.kind else { return None };
        matches!(invariants.get(base.0), Some(Invariant::Temporary(_))).then_some(base)
    }

    pub fn indexing(&self) -> Option<&Indexing> {
        if let ArrayKind::Rows { indexing, .. } = &self.kind { indexing.as_ref() } else { None }
    }

    /// Whether it is the program's own memory.
    pub fn is_memory(&self) -> bool {
        matches!(
            self.kind,
            ArrayKind::Memory { .. } | ArrayKind::Rows { .. } | ArrayKind::Packed { .. } | ArrayKind::Ring { .. }
        )
    }

    /// Whether what it holds after the region matters.
    pub fn lives_on(&self) -> bool {
        self.is_memory() || matches!(self.kind, ArrayKind::Scalar { escapes: true, .. } | ArrayKind::Errno { .. })
    }

    /// Whether the order of its accesses matters.
    pub fn is_ordered(&self) -> bool {
        !matches!(self.kind, ArrayKind::ReadOnly | ArrayKind::Errno { ordered: false })
    }
}

impl Scop {
    /// The space of `rank` dimensions over the parameters.
    pub fn space(&self, rank: usize) -> Space {
        self.context.space().add_unnamed_tuple(rank)
    }

    pub fn stmt_ids(&self) -> impl Iterator<Item = StmtId> + use<> {
        (0..self.stmts.len()).map(StmtId)
    }

    pub fn array_ids(&self) -> impl Iterator<Item = ArrayId> + use<> {
        (0..self.arrays.len()).map(ArrayId)
    }

    /// Every access, in the order of statements and bodies.
    pub fn accesses(&self) -> impl Iterator<Item = (AccessRef, &Access)> {
        let of = move |stmt: StmtId| {
            self.stmts[stmt].accesses().map(move |(node, access)| (AccessRef { stmt, node }, access))
        };
        self.stmt_ids().flat_map(of)
    }

    pub fn accesses_to(&self, array: ArrayId) -> Vec<AccessRef> {
        self.accesses().filter(|(_, access)| access.array == array).map(|(at, _)| at).collect()
    }

    pub fn node(&self, at: AccessRef) -> &Node {
        &self.stmts[at.stmt].body[at.node]
    }

    pub fn access(&self, at: AccessRef) -> &Access {
        self.node(at).access().expect("the reference is to an access")
    }

    /// `{ instance -> cell }`
    pub fn relation(&self, at: AccessRef) -> Map {
        let access = self.access(at);
        access.relation(&self.stmts[at.stmt].domain, self.arrays[access.array].rank())
    }

    /// How many of an array's first subscripts pick a pointer, so that their cells lie at no fixed distance.
    pub fn pointer_dimensions(&self, array: ArrayId) -> usize {
        match &self.arrays[array].kind {
            ArrayKind::Rows { .. } | ArrayKind::Packed { .. } => 1,
            ArrayKind::Ring { members } => 1 + self.pointer_dimensions(members[0]),
            _ => 0,
        }
    }

    pub fn depth(&self) -> usize {
        self.stmts.iter().map(Stmt::depth).max().unwrap_or(0)
    }

    /// The loops around each statement that writes no scalar, added up.
    pub fn loops_free_of_scalars(&self) -> usize {
        let writes_scalar = |stmt: &Stmt| {
            stmt.accesses().any(|(node, access)| stmt.body[node].is_write() && !self.arrays[access.array].is_memory())
        };
        self.stmts.iter().filter(|stmt| !writes_scalar(stmt)).map(Stmt::depth).sum()
    }

    /// The parameters for which the new code may run, as far as isl can tell.
    pub fn valid_context(&self) -> Set {
        let sets = [&self.context, &self.assumed, &self.invalid];
        let mut last = self.valid.0.borrow_mut();
        last.take_if(|(before, _)| !before.iter().zip(sets).all(|(before, now)| before.is_plainly_equal(now)));
        let work_out = || self.assumed.subtract(&self.invalid).coalesce().intersect(&self.context);
        last.get_or_insert_with(|| (sets.map(Set::clone), work_out())).1.clone()
    }
}

/// What is known of the parameters, less the limits of their types, which only slow isl down.
pub fn small_context(context: &Set) -> Set {
    let bounds = context.simple_hull().inequalities().into_iter();
    let is_small = |bound: &Aff| bound.constant().is_some_and(|constant| constant.unsigned_abs() < 1 << 24);
    bounds.filter(is_small).fold(Set::universe(&context.space()), |set, bound| set.intersect(&bound.nonneg_set()))
}
