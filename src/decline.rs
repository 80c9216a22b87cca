//! Why a loop is left as it was.

use crate::isl;
use std::cell::Cell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decline {
    Unsupported(Obstacle),
    Unprofitable(Objection),
    /// Names the limit.
    OverBudget(&'static str),
    Bug(String),
}

/// Why new code, which could be made, is not wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Objection {
    Off,
    MixedOptions,
    Cold,
    OptimizedForSize,
    Pragma,
    SingleLoop,
    ScalarWrites,
    /// No proposer has a gain. For a remark, it is looked into and becomes the next.
    InGoodOrder,
    Stands(Standing),
    MostlyCases,
    TooShort,
    /// With the estimate for the plan, as a part of the original's time.
    NoFaster {
        percent: u32,
    },
    LargeTemporary,
    NeedsHeap,
    IrregularBounds,
    IdleLoops,
}

/// What keeps a nest as it stands, and what it costs so.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Standing {
    pub pin: Pin,
    pub variable: Option<String>,
    pub line: Option<u32>,
    /// Hundredths of a cycle for each innermost iteration.
    pub centicycles: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pin {
    /// A floating-point sum in a fixed order, over all loops or over the innermost.
    WholeSum,
    InnerSum,
    /// Any other value that the innermost loop carries.
    Recurrence,
    UnknownCell,
    AgainstInterchange,
    AgainstLanes,
    LoopOnData,
    /// There is none, and the innermost loop reads unknown cells, jumps through memory, or does neither.
    Gathers,
    NoBetterWalk,
    NoneNeeded,
}

impl fmt::Display for Objection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Off => write!(out, "the option 'off' is set"),
            Self::MixedOptions => write!(out, "it holds an inlined function that is annotated with other options"),
            Self::Cold => write!(out, "the profile says that it seldom runs"),
            Self::OptimizedForSize => write!(out, "the function is optimized for size"),
            Self::Pragma => write!(out, "a pragma turns loop transformations off"),
            Self::SingleLoop => write!(out, "a single loop is left to LLVM's vectorizer"),
            Self::ScalarWrites => write!(out, "its statements write scalars, and unprofitable-scalar-accs is set"),
            Self::InGoodOrder | Self::Stands(_) => write!(out, "no better order of its loops was found"),
            Self::MostlyCases => write!(out, "its outer loop is mostly a choice among cases"),
            Self::TooShort => write!(out, "the loops that another order would change are too short to gain"),
            Self::NoFaster { percent } => write!(
                out,
                "by the estimate of its costs, another order would take {percent}% of the time of what LLVM makes of it"
            ),
            Self::LargeTemporary => write!(out, "a better order would need a temporary for every iteration"),
            Self::NeedsHeap => write!(out, "a better order would need a buffer, and new code may not allocate"),
            Self::IrregularBounds => write!(out, "its bounds are too irregular for vector code"),
            Self::IdleLoops => write!(out, "in another order, most iterations of its loops would have nothing to do"),
        }
    }
}

/// What keeps code from being described exactly, or from being checked beforehand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    OptNone,
    NotSsa,
    Instrumented,
    StrictFloat,
    Stack,
    Call(Option<String>),
    VolatileOrAtomic,
    Instruction,
    StackArray,
    ControlFlow,
    SeveralExits,
    LoopBound,
    EndlessLoop,
    /// The next two are kinds of it, which are told apart for the remark.
    Branch,
    Condition,
    BranchNotAllowed,
    ErrorOnData,
    Subscript,
    BasePointer,
    LoadChanges,
    LoadUnsafe,
    Scan,
    Aliasing,
    CheckNeverPasses,
    Import(String),
}

impl Obstacle {
    /// The name of its remark, and what stands in the way with what to change.
    fn describe(&self) -> (&'static str, String) {
        let fixed = |name, text: &str| (name, text.to_owned());
        match self {
            Self::OptNone => fixed(
                "OptNone",
                "the function is marked optnone; compile with -O1 or higher, or with -Xclang -disable-O0-optnone",
            ),
            Self::NotSsa => fixed(
                "NotSSA",
                "local variables still live in memory, not in SSA form; run polly-canonicalize first, or compile with -O1",
            ),
            Self::Instrumented => {
                fixed("Instrumented", "the function is built with a sanitizer; build without one for speed")
            }
            Self::StrictFloat => fixed(
                "StrictFloat",
                "the function observes the floating-point environment; move the loop out of the strict code",
            ),
            Self::Stack => fixed(
                "Stack",
                "new code needs an ordinary stack and pointers that are plain numbers, which this target or \
                 function does not have; build the loop for a CPU",
            ),
            Self::Call(callee) => {
                let callee = callee.as_ref().map_or("an unknown function".to_owned(), |name| format!("'{name}'"));
                let advice = "let it be inlined, mark it const and nothrow, or move it out of the loop";
                ("Call", format!("the call to {callee} may have side effects; {advice}"))
            }
            Self::VolatileOrAtomic => fixed(
                "VolatileOrAtomic",
                "a volatile or atomic access must keep its place; work on a plain local copy inside the loop",
            ),
            Self::Instruction => fixed(
                "Instruction",
                "an exception handler, or a value of a special type or address space, cannot be moved, \
                 nor can a question about the frame or the thread; take it out of the loop",
            ),
            Self::StackArray => fixed(
                "Instruction",
                "a variable-length array or an alloca takes stack space inside the loop; declare it before the loop",
            ),
            Self::ControlFlow => fixed(
                "ControlFlow",
                "the loop is entered in the middle, or by a computed or asm goto; use a plain for or while loop",
            ),
            Self::SeveralExits => fixed(
                "SeveralExits",
                "the loop is left for several places; let each break or return lead to the code right after it",
            ),
            Self::LoopBound => fixed(
                "LoopBound",
                "the number of iterations is not an affine function of outer counters and invariant values; \
                 count in constant steps up to a bound that is known beforehand, without a break on data",
            ),
            Self::EndlessLoop => fixed("EndlessLoop", "nothing in the loop can end it once it runs; give it a bound"),
            Self::Branch => {
                fixed("Branch", "a branch on data guards a loop; move the condition into the innermost loop")
            }
            Self::Condition => fixed(
                "Branch",
                "whether an inner loop runs is not an affine function of outer counters and invariant values; \
                 in its bounds and the conditions round it, use only sums of counters and of \
                 local variables that do not change",
            ),
            Self::BranchNotAllowed => {
                fixed("Branch", "a condition is not affine, and allow-nonaffine-branches is off; turn that option on")
            }
            Self::ErrorOnData => fixed(
                "ErrorOnData",
                "an assertion, bounds check or call is under a condition that cannot be tested before the loop; \
                 test it in a loop of its own",
            ),
            Self::Subscript => fixed(
                "Subscript",
                "a subscript is not an affine function of counters and invariant values; index with sums of \
                 counters times invariant strides",
            ),
            Self::BasePointer => fixed(
                "BasePointer",
                "a pointer is chosen or followed inside the loop; index one array, or a table of rows, instead",
            ),
            Self::LoadChanges => fixed(
                "LoadChanges",
                "the loop may write a bound or pointer that it also loads; copy that to a local variable before the loop",
            ),
            Self::LoadUnsafe => fixed(
                "LoadUnsafe",
                "a bound or pointer cannot safely be loaded before the loop; copy it to a local variable there",
            ),
            Self::Scan => fixed(
                "Scan",
                "a branch tests data that the loop also writes, or that it reads with gaps, so they cannot be \
                 looked through beforehand; test a copy that was made before the loop",
            ),
            Self::Aliasing => fixed(
                "Aliasing",
                "an array with a subscript that is not affine may overlap another one; declare the pointers restrict",
            ),
            Self::CheckNeverPasses => fixed(
                "CheckNeverPasses",
                "whenever the loop runs long enough to gain, a counter wraps or a call with side effects is reached; \
                 widen the counter, or move the call out of the loop",
            ),
            Self::Import(message) => ("Import", message.clone()),
        }
    }
}

impl Decline {
    pub const OUT_OF_OPERATIONS: Decline = Decline::OverBudget("isl operations");

    pub fn remark_name(&self) -> &'static str {
        match self {
            Self::Unsupported(obstacle) => obstacle.describe().0,
            Self::Unprofitable(_) => "Unprofitable",
            Self::OverBudget(_) => "Complexity",
            Self::Bug(_) => "Bug",
        }
    }
}

impl From<Obstacle> for Decline {
    fn from(obstacle: Obstacle) -> Self {
        Decline::Unsupported(obstacle)
    }
}

impl From<Objection> for Decline {
    fn from(objection: Objection) -> Self {
        Decline::Unprofitable(objection)
    }
}

impl fmt::Display for Decline {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unsupported(obstacle) => write!(out, "not optimized (unsupported): {}", obstacle.describe().1),
            Self::Unprofitable(reason) => write!(out, "not optimized (unprofitable): {reason}"),
            Self::OverBudget(limit) => write!(
                out,
                "not optimized (over budget): COMPLEXITY, too many {limit}; split the nest into simpler ones"
            ),
            Self::Bug(message) => write!(out, "not optimized (bug): {message}; please report this"),
        }
    }
}

thread_local! {
    static CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, turning a panic or a failure of isl into a [`Decline`].
pub fn contain<T, E: From<Decline>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let default = panic::take_hook();
        panic::set_hook(Box::new(move |info| match CONTAINED.get() {
            true => log::error!("{info}\n{}", std::backtrace::Backtrace::capture()),
            false => default(info),
        }));
    });
    let was_contained = CONTAINED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CONTAINED.set(was_contained);
    outcome.unwrap_or_else(|payload| {
        if let Some(decline) = payload.downcast_ref::<Decline>() {
            return Err(decline.clone().into());
        }
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let decline = match (payload.downcast_ref::<isl::Failure>(), text) {
            (Some(isl::Failure::Budget), _) => Decline::OUT_OF_OPERATIONS,
            (Some(isl::Failure::Error(message)), _) => Decline::Bug(format!("isl failed: {message}")),
            (_, text) => Decline::Bug(text.unwrap_or("a panic").to_owned()),
        };
        Err(decline.into())
    })
}

/// Unless it is `within` the limit, unwinds to the nearest [`contain`].
pub fn limit(within: bool, name: &'static str) {
    if !within {
        panic::resume_unwind(Box::new(Decline::OverBudget(name)));
    }
}

/// The result of checked arithmetic on the program's constants, which may be of any size. Without
/// one it unwinds like [`limit`]. An overflow that is not foreseen in this way is a bug.
pub fn fitting<T>(result: Option<T>) -> T {
    result.unwrap_or_else(|| panic::resume_unwind(Box::new(Decline::OverBudget("bits in a constant"))))
}
