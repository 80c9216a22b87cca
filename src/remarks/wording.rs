//! Puts a refusal in the terms of the source. [`Decline`] by itself speaks of C, and of symbols.

use super::{source_name, standing};
use crate::decline::{Decline, Objection, Obstacle};
use crate::llvm::Function;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// Also C++, and whatever else made the IR.
    C,
    Fortran,
    Rust,
}

impl Language {
    pub fn of(function: Function) -> Language {
        if function.was_compiled_by("flang") {
            Language::Fortran
        } else if function.was_compiled_by("rustc") {
            Language::Rust
        } else {
            Language::C
        }
    }
}

pub fn message(decline: &Decline, language: Language) -> String {
    if let Decline::Unprofitable(Objection::Stands(own)) = decline {
        return format!("not optimized (unprofitable): {}", standing::describe(own, language));
    }
    let reworded = match decline {
        Decline::Unsupported(Obstacle::Call(Some(symbol))) => Some(of_call(symbol, language)),
        Decline::Unsupported(obstacle) if language == Language::Fortran => in_fortran(obstacle).map(str::to_owned),
        Decline::Unsupported(obstacle) if language == Language::Rust => in_rust(obstacle).map(str::to_owned),
        _ => None,
    };
    reworded.map_or_else(|| decline.to_string(), |text| format!("not optimized (unsupported): {text}"))
}

/// What in the source makes a compiler call a function of its own.
#[derive(Clone, Copy)]
enum Construct {
    BuiltIn,
    OpenMp,
    Allocation,
    InputOutput,
    ArrayAssignment,
    FortranIntrinsic,
    CppRuntime,
}

/// By the start of the symbol. The first match counts.
const CONSTRUCTS: &[(&str, Construct)] = &[
    ("llvm.", Construct::BuiltIn),
    ("__kmpc_", Construct::OpenMp),
    ("GOMP_", Construct::OpenMp),
    ("_FortranAio", Construct::InputOutput),
    ("_FortranAAssign", Construct::ArrayAssignment),
    ("_FortranAAllocatable", Construct::Allocation),
    ("_FortranAPointer", Construct::Allocation),
    ("_Fortran", Construct::FortranIntrinsic),
    ("__cxa_", Construct::CppRuntime),
];

fn construct_of(symbol: &str, name: &str) -> Option<Construct> {
    let is_allocator = ["malloc", "calloc", "realloc", "free"].contains(&symbol)
        || ["operator new", "operator delete", "__rust_", "__rustc::", "alloc::raw_vec::"]
            .iter()
            .any(|start| name.starts_with(start));
    if is_allocator {
        return Some(Construct::Allocation);
    }
    CONSTRUCTS.iter().find(|(start, _)| symbol.starts_with(start)).map(|&(_, construct)| construct)
}

fn of_call(symbol: &str, language: Language) -> String {
    // Fortran's external procedures end in an underscore that the source does not have.
    let name = source_name(if language == Language::Fortran { symbol.trim_end_matches('_') } else { symbol });
    if let Some(construct) = construct_of(symbol, &name) {
        return of_construct(construct, language).to_owned();
    }
    let advice = match language {
        Language::C => "let it be inlined, mark it const and nothrow, or move it out of the loop",
        Language::Fortran => "define it in this file, so that it can be inlined, or move it out of the loop",
        Language::Rust => "mark it #[inline(always)], or move it out of the loop",
    };
    format!("the call to '{name}' may have side effects; {advice}")
}

fn of_construct(construct: Construct, language: Language) -> &'static str {
    match (construct, language) {
        (Construct::Allocation, Language::Fortran) => {
            "an array or an array temporary is allocated inside the loop; allocate the array before it, \
             and write array expressions as DO loops"
        }
        (Construct::Allocation, _) => "memory is allocated or freed inside the loop; allocate it once, before the loop",
        (Construct::BuiltIn, _) => "a built-in operation has side effects; move it out of the loop",
        (Construct::OpenMp, _) => {
            "an OpenMP directive starts or joins threads inside the loop; put the directive on the outermost loop"
        }
        (Construct::InputOutput, _) => "the loop does input or output; move the READ, WRITE or PRINT out of it",
        (Construct::ArrayAssignment, _) => {
            "the assignment of a whole array may allocate it anew, or copy through a temporary; write it as DO loops"
        }
        (Construct::FortranIntrinsic, _) => {
            "an intrinsic procedure is left to the run-time library; write it as DO loops, or move it out of the loop"
        }
        (Construct::CppRuntime, _) => {
            "a static variable is initialized, or an exception handled, inside the loop; move that out of the loop"
        }
    }
}

fn in_fortran(obstacle: &Obstacle) -> Option<&'static str> {
    Some(match obstacle {
        Obstacle::StackArray => {
            "an automatic array or an array temporary is made inside the loop; declare the array outside it, \
             and write array expressions as DO loops"
        }
        Obstacle::ControlFlow => "a GO TO enters the loop in the middle; use a DO loop",
        Obstacle::SeveralExits => {
            "the loop is left for several places; let each EXIT, RETURN or GO TO lead to the code right after it"
        }
        Obstacle::LoopBound => {
            "the number of iterations is not an affine function of outer counters and invariant values; \
             use a DO loop with a constant step, bounds that are known beforehand, and no EXIT on data"
        }
        Obstacle::ErrorOnData => {
            "a STOP, a call, or input or output is under a condition that cannot be tested before the loop; \
             test it in a loop of its own"
        }
        Obstacle::BasePointer => "which array is used changes inside the loop; use one array with a further dimension",
        Obstacle::LoadChanges => {
            "the loop may change a bound or an array's shape that it also reads; copy the bound to a local variable \
             before the loop, or pass the array to a subroutine that holds the loop"
        }
        Obstacle::LoadUnsafe => {
            "a bound or an array's shape cannot safely be read before the loop; copy the bound to a local variable \
             there, or pass the array to a subroutine that holds the loop"
        }
        Obstacle::Aliasing => {
            "an array with a subscript that is not affine may overlap another one; \
             pass them as dummy arguments without POINTER or TARGET"
        }
        _ => return None,
    })
}

fn in_rust(obstacle: &Obstacle) -> Option<&'static str> {
    Some(match obstacle {
        Obstacle::SeveralExits => {
            "the loop is left for several places; let each break, return or ? lead to the code right after it"
        }
        Obstacle::LoopBound => {
            "the number of iterations is not an affine function of outer counters and invariant values; \
             loop over a range that is known beforehand, without a break on data"
        }
        Obstacle::ErrorOnData => {
            "a bounds check, an assertion or a call is under a condition that cannot be tested before the loop; \
             index one flat slice by the counters, and check data in a loop of its own"
        }
        Obstacle::Condition => {
            "whether an inner loop runs is not an affine function of outer counters and invariant values; \
             loop over ranges that are known beforehand, and index by the counters"
        }
        Obstacle::BasePointer => "a slice is chosen or followed inside the loop; index one flat slice instead",
        Obstacle::LoadChanges => {
            "the loop may change a length or a Vec that it also reads; borrow it as a slice before the loop"
        }
        Obstacle::LoadUnsafe => "a length or a Vec cannot safely be read before the loop; borrow it as a slice there",
        Obstacle::Aliasing => {
            "a slice with an index that is not affine may overlap another one; \
             pass both as arguments to a function that holds the loop"
        }
        _ => return None,
    })
}
