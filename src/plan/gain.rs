//! What a plan does, in a user's terms, and from which sizes each thing pays.

use super::cost::Sizes;
use super::tuning::{self, Threshold};
use crate::model::StmtId;
use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Interchange,
    Fusion,
    Fission,
    Product {
        rows: u32,
        columns: u32,
    },
    Blocks {
        size: i64,
    },
    Pivot,
    PivotBlocks {
        steps: i64,
    },
    TimeTiles {
        steps: i64,
        /// The coordinate that counts them.
        time: usize,
    },
    CrossingTiles {
        rows: i64,
        columns: i64,
    },
    WavefrontTiles {
        rows: i64,
        columns: i64,
    },
    RequestedTiles {
        sizes: Vec<i64>,
    },
    VectorResults {
        copies: u32,
        lanes: u32,
    },
    OuterLanes {
        lanes: u32,
        /// The copies of the jammed loop just inside, if they share what the lanes transpose.
        chains: Option<u32>,
    },
    LaneSum {
        terms: u32,
    },
    Chains {
        copies: u32,
    },
    RowWavefront {
        copies: u32,
    },
    JammedSum {
        copies: u32,
    },
    Threads,
    PeeledEdges,
    CheckedTables,
    SparedDivisions,
    /// Lanes on an innermost loop, which LLVM would have found too.
    Vectorized,
}

/// A change to the loops of a statement that is a reason to have new code.
#[derive(Clone)]
pub struct Gain {
    pub stmt: StmtId,
    pub change: Change,
    /// It pays once these coordinates have such extents, and their product reaches `work`.
    pub least: Vec<(usize, i64)>,
    pub work: i64,
    /// The positions in `least` of the loops of a sum, whose terms may lie in any of them.
    pub sums: Vec<usize>,
    pub terms: Option<Terms>,
    pub long_windows: Vec<LongWindow>,
    /// The width that its bands need, if that is more than usual.
    pub least_band: Option<i64>,
}

/// A test for a window that is longer than usual, along which LLVM's own vectors do well.
#[derive(Clone)]
pub struct LongWindow {
    pub window: usize,
    /// Another coordinate, and the extent that it then needs. `None` if nothing would do.
    pub need: Option<(usize, i64)>,
}

/// Some of the extents that a gain or a gate tests, by position, and the least value of their product.
#[derive(Clone)]
pub struct Terms {
    pub extents: Vec<usize>,
    pub least: i64,
}

impl Gain {
    /// For a change that is about the coordinate `along`, one of the `dims`.
    pub fn along(stmt: StmtId, change: Change, dims: &[usize], along: usize, threshold: Threshold) -> Gain {
        let least = dims.iter().map(|&dim| (dim, if dim == along { threshold.along } else { threshold.across }));
        Gain { least: least.collect(), ..Gain::even(stmt, change, &[], 0, threshold.work) }
    }

    /// For a change that asks the same of all the `dims`.
    pub fn even(stmt: StmtId, change: Change, dims: &[usize], least: i64, work: i64) -> Gain {
        Gain {
            stmt,
            change,
            least: dims.iter().map(|&dim| (dim, least)).collect(),
            work,
            sums: Vec::new(),
            terms: None,
            long_windows: Vec::new(),
            least_band: None,
        }
    }

    /// Whether it speaks for an `earlier` gain too. Chains inside lanes pay as soon as those do.
    pub fn includes(&self, earlier: &Gain) -> bool {
        let Change::OuterLanes { chains: Some(copies), .. } = self.change else { return false };
        earlier.stmt == self.stmt && earlier.change == Change::Chains { copies }
    }

    /// The product of its extents.
    pub(super) fn work_at(&self, sizes: &Sizes, params: &[f64]) -> f64 {
        self.least.iter().map(|&(dim, _)| sizes.extent(self.stmt, dim, params)).product()
    }

    pub(super) fn lets_through(&self, sizes: &Sizes, params: &[f64]) -> bool {
        let extent = |&position: &usize| sizes.extent(self.stmt, self.least[position].0, params);
        let suits = |own: &LongWindow| {
            sizes.extent(self.stmt, own.window, params) <= tuning::LONGEST_USUAL_WINDOW as f64
                || own.need.is_some_and(|(dim, least)| sizes.extent(self.stmt, dim, params) >= least as f64)
        };
        self.long_windows.iter().all(suits)
            && self.least.iter().all(|&(dim, least)| sizes.extent(self.stmt, dim, params) >= least as f64)
            && self.work_at(sizes, params) >= self.work as f64
            && self.terms.iter().all(|terms| terms.extents.iter().map(extent).product::<f64>() >= terms.least as f64)
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Interchange => write!(out, "interchanged loops for unit stride"),
            Self::Fusion => write!(out, "fused passes over the same data"),
            Self::Fission => write!(out, "took a running total out of a vector loop"),
            Self::Product { rows, columns } => write!(out, "packed operands for register tiles ({rows} x {columns})"),
            Self::Blocks { size } => write!(out, "split a triangular recurrence into blocks (of {size})"),
            Self::Pivot => write!(out, "split a loop at its pivot"),
            Self::PivotBlocks { steps } => write!(out, "took each row through several pivots ({steps} at a time)"),
            Self::TimeTiles { steps, .. } => write!(out, "tiled across time steps ({steps} at a time)"),
            Self::CrossingTiles { rows, columns } => write!(out, "tiled crossing walks ({rows} x {columns})"),
            Self::WavefrontTiles { rows, columns } => write!(out, "ran tiles as a wavefront ({rows} x {columns})"),
            Self::RequestedTiles { sizes } => {
                write!(out, "tiled ({})", sizes.iter().map(i64::to_string).collect::<Vec<_>>().join(" x "))
            }
            Self::VectorResults { copies, lanes } => {
                write!(out, "kept results in vector registers ({copies} x {lanes})")
            }
            &Self::OuterLanes { lanes, chains } => {
                chains.map_or(Ok(()), |copies| write!(out, "{}; ", Self::Chains { copies }))?;
                write!(out, "ran an outer loop in vector lanes ({lanes} at a time)")
            }
            Self::LaneSum { terms } => write!(out, "added products of narrow integers ({terms} at a time)"),
            Self::Chains { copies } => write!(out, "interleaved dependence chains ({copies} at a time)"),
            Self::RowWavefront { copies } => write!(out, "ran rows as a wavefront ({copies} at a time)"),
            Self::JammedSum { copies } => write!(out, "unrolled and jammed a sum ({copies} at a time)"),
            Self::Threads => write!(out, "ran on threads"),
            Self::CheckedTables => write!(out, "checked a table of indices"),
            Self::SparedDivisions => write!(out, "took divisions out of a vector loop"),
            Self::PeeledEdges => write!(out, "peeled the edges off loops"),
            Self::Vectorized => write!(out, "vectorized"),
        }
    }
}
