//! The cells that a relation of a document means, in the arrays of the model.
//!
//! Two descriptions of one array are compared in bytes: the inner dimensions of constant size
//! collapse into one offset, so Polly's `A[100i + j]` is our `A[i, j]`.

use super::format::ArrayEntry;
use super::notation::Notation;
use crate::isl::{Aff, Dim, Map, PwAff, Set};
use crate::model::{Access, Array, ArrayId};

#[derive(PartialEq, Eq)]
pub struct Layout {
    /// How many dimensions have strides that are known only at run time.
    outer: usize,
    /// The bytes between neighbours in the others.
    strides: Vec<i128>,
    element_bytes: u64,
}

pub fn type_bytes(name: &str) -> Option<u64> {
    match name {
        "half" | "bfloat" => Some(2),
        "float" => Some(4),
        "double" | "ptr" => Some(8),
        "x86_fp80" | "fp128" => Some(16),
        _ => {
            name.strip_prefix('i')?.parse::<u16>().ok().filter(|&bits| bits > 0).map(|bits| u64::from(bits).div_ceil(8))
        }
    }
}

impl Layout {
    pub fn of(array: &Array) -> Layout {
        let inner = if matches!(array.kind, crate::model::ArrayKind::Memory { .. }) { array.rank() } else { 1 };
        let mut strides: Vec<i128> =
            array.strides.iter().rev().take(inner).map_while(|stride| stride.as_constant()).collect();
        strides.reverse();
        Layout { outer: array.rank() - strides.len(), strides, element_bytes: array.element.bytes }
    }

    /// How the document lays out an array of the model, which it calls `name`.
    pub fn given(notation: &Notation, name: &str, array: &Array) -> Result<Layout, String> {
        let is_ours = |entry: &ArrayEntry| {
            entry.element == array.element_text() && entry.size_texts() == notation.scop.size_texts(array)
        };
        let Some(entry) = notation.document.array(name).filter(|entry| !is_ours(entry)) else {
            return Ok(Layout::of(array));
        };
        let bytes =
            if entry.element == array.element_text() { Some(array.element.bytes) } else { type_bytes(&entry.element) };
        let (Some(element_bytes), true) = (bytes, notation.document.is_foreign() && !entry.sizes.is_empty()) else {
            let sizes = notation.scop.size_texts(array).join("][");
            return Err(format!(
                "array {name} is {}[{sizes}] in the code, and cannot be changed",
                array.element_text()
            ));
        };
        let mut strides = vec![i128::from(element_bytes)];
        for size in entry.size_texts()[1..].iter().rev().map_while(|size| size.parse::<u32>().ok()) {
            strides.insert(0, strides[0] * i128::from(size));
        }
        Ok(Layout { outer: entry.sizes.len() - strides.len(), strides, element_bytes })
    }

    pub fn rank(&self) -> usize {
        self.outer + self.strides.len()
    }

    /// `{ instance -> [outer subscript, ..., byte] }` for each byte of the cells.
    pub fn bytes(&self, cells: &Map) -> Map {
        if self.strides.is_empty() {
            return cells.clone();
        }
        let space = cells.space().range();
        let term = |(dim, &stride): (usize, &i128)| Aff::var(&space, self.outer + dim).scale(stride);
        let offset = self.strides.iter().enumerate().map(term).fold(Aff::zero(&space), |sum, term| sum.add(&term));
        let first = (0..self.outer).map(|dim| Aff::var(&space, dim)).chain([offset]).map(|function| function.to_pw());
        cells.then(&run_of(first.collect(), self.element_bytes, &Set::universe(&space)))
    }

    /// The subscripts of the one value of `width` bytes that each instance touches in `cells`, which
    /// are laid out as `given`.
    pub fn subscripts(&self, given: &Layout, cells: &Map, width: u64) -> Option<Vec<PwAff>> {
        let (instances, bytes) = (cells.domain(), given.bytes(cells));
        if given.outer != self.outer || bytes.is_empty() || !width.is_multiple_of(self.element_bytes) {
            return None;
        }
        if given == self && width == self.element_bytes {
            return cells.is_single_valued().then(|| cells.functions());
        }
        let first = bytes.lexmin().functions();
        if self.strides.is_empty() || !run_of(first.clone(), width, &instances).is_equal(&bytes) {
            return None;
        }
        let (mut subscripts, mut rest) = (first[..self.outer].to_vec(), first[self.outer].clone());
        for &stride in &self.strides {
            let subscript = rest.scale_down(stride).floor().gist(&instances);
            rest = rest.sub(&subscript.scale(stride));
            subscripts.push(subscript);
        }
        instances.is_subset(&rest.zero_set()).then_some(subscripts)
    }
}

/// `{ x -> [first(x)] }` and the neighbours that follow it in the last dimension, `length` in all.
fn run_of(first: Vec<PwAff>, length: u64, domain: &Set) -> Map {
    let rank = first.len();
    Access { subscripts: Some(first), cells: length, ..Access::scalar(ArrayId(0)) }.relation(domain, rank)
}

/// Whether `given`, laid out as `layout`, touches the same bytes as `own` does in `array`.
pub fn are_same(own: &Map, array: &Array, given: &Map, layout: &Layout) -> bool {
    let (own_layout, given) = (Layout::of(array), given.intersect_domain(&own.domain()));
    let is_comparable = given.dim(Dim::Out) == layout.rank() && layout.outer == own_layout.outer;
    is_comparable
        && if *layout == own_layout {
            own.is_equal(&given)
        } else {
            own_layout.bytes(own).is_equal(&layout.bytes(&given))
        }
}
