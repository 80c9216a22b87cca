//! LLVM cuts a pipeline at every comma, also in `polly-codegen<cpus=a,b>`, and offers us the pieces
//! one after another. This puts them together again.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Stands in the pipeline for a piece that is not the last, and does nothing.
#[derive(Clone)]
pub struct Opening {
    pub text: String,
    is_closed: Arc<AtomicBool>,
}

pub enum Piece {
    /// The spelling of a pass, which need not be ours.
    Whole(String),
    Open(Opening),
}

thread_local! {
    static PENDING: RefCell<Option<Opening>> = const { RefCell::new(None) };
}

impl Opening {
    /// Whether a later piece has brought the `>`.
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }
}

/// `starts_ours` tells whether the piece begins with the name of one of our passes.
pub fn join(piece: &str, starts_ours: bool) -> Piece {
    let opening = match PENDING.take().filter(|_| !starts_ours) {
        Some(pending) => Opening { text: format!("{},{piece}", pending.text), ..pending },
        None if starts_ours => Opening { text: piece.to_owned(), is_closed: Arc::default() },
        None => return Piece::Whole(piece.to_owned()),
    };
    if opening.text.matches('<').count() > opening.text.matches('>').count() {
        PENDING.set(Some(opening.clone()));
        return Piece::Open(opening);
    }
    opening.is_closed.store(true, Ordering::Relaxed);
    Piece::Whole(opening.text)
}
