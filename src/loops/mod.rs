//! The lowered form: loops, guards, vector operations, masks and buffers.
//!
//! It refers to the model only for names: parameters, arrays, invariants and source instructions.
//! Every form of it, from before the first pass to after the last, can be printed, parsed and
//! interpreted. A variable or register is visible in the steps after its definition, and a step that
//! has been copied defines the same one again.

mod expr;
mod parse;
mod print;
mod tokens;
mod walk;

pub use expr::{End, Expr, Term, Var};
pub use walk::{any_step, size, substitute, visit, visit_mut};

use crate::model::{ArrayId, InvariantId, Operation, ParamId, Poly, Scop, StmtId, Ty, ValueId, index};
use crate::target::dots::DotKind;

/// In bytes. Each buffer and each pack starts on one.
pub const CACHE_LINE: u64 = 64;

index!(
    /// A value, scalar or vector, that does not change once it is defined.
    Reg
);
index!(SlotId => Slot);
index!(BlockId => Block);

pub struct Program {
    pub names: Names,
    pub buffers: Vec<Buffer>,
    /// The size, for each thread, of the room that [`Memory::Work`] refers to.
    pub work_bytes: u64,
    /// Where that room and the buffers are.
    pub home: Home,
    /// Scalar code has been interleaved that would be slower if LLVM gathered it into vectors.
    pub stays_scalar: bool,
    pub body: Vec<Step>,
}

/// The slots, and how many variables and registers have been handed out.
#[derive(Default)]
pub struct Names {
    pub slots: Vec<Slot>,
    pub vars: usize,
    pub regs: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Heap,
    Stack,
}

/// Room for the dimensions of a buffer of the model that are not folded away.
pub struct Buffer {
    pub array: ArrayId,
    /// Otherwise it has no cells.
    pub when: Expr,
    /// The first and last subscript in each dimension.
    pub bounds: Vec<[Expr; 2]>,
}

/// A variable, which LLVM will keep in a register.
#[derive(Clone)]
pub struct Slot {
    pub ty: Type,
    pub scope: Scope,
    /// The scalar or folded buffer of the model that it stands for.
    pub array: Option<ArrayId>,
}

/// How long the value in a slot is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Region,
    /// For one iteration of the loop at this depth.
    Iteration(usize),
    /// Within one [`Unit`], or one step that a pass has made.
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub element: Ty,
    /// 1 for a scalar.
    pub lanes: u32,
}

#[derive(Clone)]
pub enum Step {
    Let(Var, Expr),
    For(Loop),
    Group(Group),
    Team(Team),
    If {
        condition: Expr,
        then: Vec<Step>,
        otherwise: Vec<Step>,
    },
    Unit(Unit),
    /// The branches of a statement. Control enters the first block, and leaves from the last.
    Flow(Vec<Block>),
    /// Runs its body if a scalar is true.
    When {
        condition: Reg,
        body: Vec<Step>,
    },
    /// Runs its body until a scalar that the body defines is false.
    Repeat {
        body: Vec<Step>,
        condition: Reg,
    },
    Define(Definition),
    Columns(Columns),
    StoreColumns(Columns),
    Store(Store),
    /// The cell need not exist.
    Prefetch(Cell),
    /// Writes a line to standard output.
    Print(Vec<Piece>),
}

/// `for (var = first; var <= last; var += step)`
#[derive(Clone)]
pub struct Loop {
    pub var: Var,
    /// How many loops of the schedule are around it.
    pub depth: usize,
    pub first: Expr,
    pub last: Expr,
    pub step: Expr,
    /// What the schedule asks of it. A pass turns that into groups.
    pub width: Width,
    pub finish: Finish,
    /// It packs an operand of a product, or walks its tiles. No slot carries a value from one run of it to the next.
    pub is_phase: bool,
    pub body: Vec<Step>,
}

/// What LLVM's loop passes may do to a loop, from most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Finish {
    /// It only adds to sums whose order is free, so it is left to them even among jammed copies.
    Reducing,
    Free,
    /// They neither unroll nor vectorize it: it is vector code already, or too short to matter.
    Final,
    /// Nor do they reduce the strength of its addresses. That takes half of LLVM's time on a product, and
    /// only pays in the loops that do the bulk of the work.
    Verbatim,
}

/// How many iterations go through a body together: `copies` vectors of `lanes` each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Width {
    pub copies: u32,
    pub lanes: u32,
}

/// The iterations `first`, `first + step`, ... that go through a body together. It means the same
/// as running them one after another.
#[derive(Clone)]
pub struct Group {
    pub var: Var,
    pub depth: usize,
    pub first: Expr,
    pub step: i64,
    pub width: Width,
    /// If it is given, iterations past it are left out. The first never is.
    pub last: Option<Expr>,
    pub body: Vec<Step>,
}

/// Threads that take chunks of a range, in any order.
#[derive(Clone)]
pub struct Team {
    pub depth: usize,
    pub range: [Expr; 2],
    /// The first and last value of the chunk that the body works on.
    pub chunk: [Var; 2],
    /// The length of a chunk is a multiple of this.
    pub unit: i64,
    pub chunks_per_thread: i64,
    /// Unless this holds, one thread does it all.
    pub is_worth_threads: Expr,
    pub body: Vec<Step>,
}

/// Steps that jammed copies go through one after another. No register is used outside its unit.
#[derive(Clone)]
pub struct Unit {
    /// The statement of which it is an instance.
    pub stmt: Option<StmtId>,
    pub body: Vec<Step>,
}

#[derive(Clone)]
pub struct Block {
    pub body: Vec<Step>,
    pub exit: Exit,
}

#[derive(Clone)]
pub enum Exit {
    Leave,
    Jump(BlockId),
    /// To the first block if the condition is true.
    Branch(Reg, [BlockId; 2]),
    /// With the cases of the source instruction. The default comes first.
    Switch(Reg, ValueId, Vec<BlockId>),
}

#[derive(Clone)]
pub struct Definition {
    pub result: Reg,
    pub ty: Type,
    pub value: Value,
    /// The instruction that it stands for.
    pub source: Option<ValueId>,
}

/// A vector, and the vectors of the cells that follow its own in their last dimension, which move as one block.
#[derive(Clone)]
pub struct Columns {
    pub regs: Vec<Reg>,
    pub ty: Type,
    pub first: Access,
}

/// Where a result is a vector, an input that is a scalar counts for all lanes.
#[derive(Clone)]
pub enum Value {
    Load(Access),
    Same(Reg),
    Invariant(InvariantId),
    /// `sum(factor * expression)`, wrapped to the type, and added to the pointer if there is one.
    Formula(Vec<(Poly<ParamId>, Expr)>, Option<Reg>),
    /// The input in every byte.
    Fill(Reg),
    Compute(Operation, Vec<Reg>),
    /// A scalar operation in each lane that the mask has on.
    EachLane(Operation, Vec<Reg>, Option<Reg>),
    Zero,
    /// A value that nothing may depend on.
    Undefined,
    /// Whether a condition holds.
    Test(Expr),
    /// The lanes of a mask in which a value is true. In the others the value may be undefined.
    Both(Reg, Reg),
    Either(Reg, Reg),
    Not(Reg),
    /// Whether a mask has a lane on.
    Any(Reg),
    /// The first value in the lanes of the mask, and the second in the others.
    Blend(Reg, [Reg; 2]),
    /// A sum, with the terms of two words added to it.
    Dot(DotKind, Reg, [Reg; 2]),
    /// The bits of a vector in fewer and wider lanes, the first lane lowest.
    Words(Reg),
    /// The sum of the lanes of a vector of integers.
    Total(Reg),
}

#[derive(Clone)]
pub struct Store {
    pub access: Access,
    pub ty: Type,
    pub value: Reg,
    pub source: Option<ValueId>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Access {
    pub place: Place,
    /// Lanes that are off touch nothing. A scalar access may have a scalar mask.
    pub mask: Option<Reg>,
    /// In bytes.
    pub alignment: u32,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Place {
    Slot(SlotId),
    Cell(Cell),
    /// Somewhere in an array, by an address or a vector of them.
    Pointer(ArrayId, Reg),
}

#[derive(Clone, PartialEq, Eq)]
pub struct Cell {
    pub memory: Memory,
    pub subscripts: Vec<Expr>,
    pub pattern: Pattern,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// One of the program's arrays, or a [`Buffer`].
    Array(ArrayId),
    /// A row of `length` elements of so many `bytes`, which starts `offset` bytes into the thread's work room.
    Work { offset: u64, length: u64, bytes: u64 },
}

/// How the cells of the lanes lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Each is this many elements past the one before: 1, -1 or a few.
    Spaced(i64),
    /// Anywhere. A scalar access has this pattern too.
    Scattered,
}

#[derive(Clone)]
pub enum Piece {
    Text(String),
    /// The name that a value has in the IR.
    Name(ValueId),
    Index(Expr),
    Value(Reg),
    Address(Place),
}

impl Names {
    pub fn new_var(&mut self) -> Var {
        self.vars += 1;
        Var::Numbered(self.vars - 1)
    }

    pub fn new_reg(&mut self) -> Reg {
        self.regs += 1;
        Reg(self.regs - 1)
    }

    pub fn new_slot(&mut self, slot: Slot) -> SlotId {
        self.slots.push(slot);
        SlotId(self.slots.len() - 1)
    }

    /// Appends the definition of a new register to `steps`.
    pub fn define(&mut self, steps: &mut Vec<Step>, ty: Type, value: Value) -> Reg {
        let result = self.new_reg();
        steps.push(Step::Define(Definition { result, ty, value, source: None }));
        result
    }

    /// The slot of a scalar of the model.
    pub fn slot_of(&self, array: ArrayId) -> Option<SlotId> {
        self.slots.iter().position(|slot| slot.array == Some(array)).map(SlotId)
    }
}

impl Scope {
    /// Whether each iteration of a loop at this depth may have a slot of its own.
    pub fn is_within(self, depth: usize) -> bool {
        match self {
            Scope::Region => false,
            Scope::Iteration(own) => own >= depth,
            Scope::Local => true,
        }
    }
}

impl Type {
    pub fn scalar(element: Ty) -> Type {
        Type { element, lanes: 1 }
    }

    pub fn mask(lanes: u32) -> Type {
        Type { element: Ty::BOOL, lanes }
    }
}

impl Width {
    pub const ONE: Width = Width { copies: 1, lanes: 1 };

    pub fn iterations(self) -> i64 {
        i64::from(self.copies * self.lanes)
    }
}

impl Loop {
    /// A loop that neither LLVM nor a pass of ours widens.
    pub fn plain(var: Var, depth: usize, [first, last]: [Expr; 2], step: Expr, body: Vec<Step>) -> Loop {
        Loop { var, depth, first, last, step, width: Width::ONE, finish: Finish::Final, is_phase: false, body }
    }

    /// A loop of `start` over every so many of its iterations, from its first one up to `last`.
    pub fn in_strides(&self, start: Var, last: Expr, stride: i64, body: Vec<Step>) -> Loop {
        let plain = Loop::plain(start, self.depth, [self.first.clone(), last], Expr::int(stride), body);
        Loop { finish: self.finish.max(Finish::Final), ..plain }
    }

    /// The first iteration that is left after as many whole strides as fit, each a multiple of its constant step.
    pub fn first_after_strides(&self, stride: i64) -> Expr {
        let span = self.last.minus(&self.first).add(1, &self.step).greatest(&Expr::int(0));
        self.first.clone().add(stride, &span.divided_by(&Expr::int(stride)))
    }
}

impl Group {
    /// The first and last value of its variable, counting iterations that are left out.
    pub fn range(&self) -> [Expr; 2] {
        [self.first.clone(), self.first.plus(self.step * (self.width.iterations() - 1))]
    }
}

impl Value {
    pub fn number(value: Expr) -> Value {
        Value::Formula(vec![(Poly::constant(1), value)], None)
    }
}

impl Access {
    pub fn slot(slot: SlotId) -> Access {
        Access { place: Place::Slot(slot), mask: None, alignment: 1 }
    }
}

impl Step {
    /// A store that the passes add, of a value of type `ty`.
    pub fn store(access: Access, ty: Type, value: Reg) -> Step {
        Step::Store(Store { access, ty, value, source: None })
    }

    pub fn only_if(condition: Expr, then: Vec<Step>) -> Step {
        Step::If { condition, then, otherwise: Vec::new() }
    }
}

impl Exit {
    pub fn targets(&self) -> &[BlockId] {
        match self {
            Exit::Leave => &[],
            Exit::Jump(target) => std::slice::from_ref(target),
            Exit::Branch(_, targets) => targets,
            Exit::Switch(_, _, targets) => targets,
        }
    }

    pub fn input(&self) -> Option<Reg> {
        match self {
            Exit::Branch(input, _) | Exit::Switch(input, ..) => Some(*input),
            Exit::Leave | Exit::Jump(_) => None,
        }
    }
}

impl Program {
    pub fn has_threads(&self) -> bool {
        any_step(&self.body, &|step| matches!(step, Step::Team(_)))
    }

    /// The room that one thread's work and all buffers take in whole cache lines, if that is a constant.
    pub fn fixed_bytes(&self, scop: &Scop) -> Option<u64> {
        let mut total = self.work_bytes.next_multiple_of(CACHE_LINE);
        for Buffer { array, bounds, .. } in &self.buffers {
            let mut bytes = scop.arrays[*array].element.bytes;
            for [first, last] in bounds {
                bytes = bytes.checked_mul(u64::try_from(last.minus(first).as_int()? + 1).ok()?)?;
            }
            total = total.checked_add(bytes.checked_next_multiple_of(CACHE_LINE)?)?;
        }
        Some(total)
    }

    pub fn has_vectors(&self) -> bool {
        any_step(&self.body, &|step| match step {
            Step::Define(Definition { ty, .. }) | Step::Store(Store { ty, .. }) => ty.lanes > 1,
            _ => false,
        })
    }
}
