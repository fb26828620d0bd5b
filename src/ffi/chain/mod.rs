//! Chains: their spec, and the handles of a stream and a filter.

#[path = "."]
mod in_f32 {
    precision!(f32);
    mod calls;
    mod probabilities;
}

#[path = "."]
mod in_f64 {
    precision!(f64);
    mod calls;
    mod probabilities;
}

use super::array::{COSTS, list, slice, slice_mut};
use super::boundary::Growing;
use crate::chain::{Filter, Layout, Spec, Stream};
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::numeric::real::Real;

/// `transitions[a * columns + b]`.
pub const CUTPLANE_CHAIN_DENSE: i32 = 0;
/// Diagonal after diagonal, from the lowest: `transitions[(b - a + below) * rows + a]`. The places where b is
/// no label are not read.
pub const CUTPLANE_CHAIN_BANDED: i32 = 1;
/// `transitions[i]` leads from `pairs[2 * i]` to `pairs[2 * i + 1]`, in any order. A pair that is listed twice
/// has two transitions: a path takes the cheaper, and their probabilities add up.
pub const CUTPLANE_CHAIN_SPARSE: i32 = 2;

/// How a table of transitions is stored. Its rows are the labels a of the earlier frame, and its columns the
/// labels b of the later one. A transition that it leaves out is forbidden. Start it from
/// CUTPLANE_CHAIN_LAYOUT_INIT. A null layout is dense.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_chain_layout {
    pub struct_size: usize,
    /// CUTPLANE_CHAIN_DENSE, CUTPLANE_CHAIN_BANDED or CUTPLANE_CHAIN_SPARSE.
    pub kind: i32,
    /// In a band, how far the label can fall in a step.
    pub below: u16,
    /// How far it can rise.
    pub above: u16,
    /// In a sparse table, two labels for each transition.
    pub pairs: *const u16,
    pub pairs_length: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl Growing for cutplane_chain_layout {
    const FIRST_SIZE: usize = core::mem::offset_of!(Self, pairs_length) + size_of::<usize>();
    // SAFETY: any bits are valid. Every field is in the first size, so none of these is used.
    const DEFAULT: Self = unsafe { core::mem::zeroed() };
    const NULL: &'static core::ffi::CStr = c"";
}

#[inline(never)]
unsafe fn read_given_layout<'a>(layout: *const cutplane_chain_layout) -> Result<Layout<'a>> {
    // SAFETY: the caller passes on what C gave.
    let given = unsafe { cutplane_chain_layout::read(layout)? };
    match given.kind {
        CUTPLANE_CHAIN_DENSE => Ok(Layout::Dense),
        CUTPLANE_CHAIN_BANDED => Ok(Layout::Banded { below: given.below, above: given.above }),
        CUTPLANE_CHAIN_SPARSE => {
            // SAFETY: as above.
            let (pairs, odd) =
                unsafe { list(given.pairs, given.pairs_length, cause!("the pairs are null"))? }.as_chunks();
            require(odd.is_empty(), ErrorKind::Buffer, cause!("the pairs have an odd length"))?;
            Ok(Layout::Sparse(pairs))
        }
        _ => Err(Error::new(ErrorKind::Argument, cause!("the layout's kind is unknown"))),
    }
}

#[inline(always)]
unsafe fn read_layout<'a>(layout: *const cutplane_chain_layout) -> Result<Layout<'a>> {
    // SAFETY: the caller passes on what C gave.
    if layout.is_null() { Ok(Layout::Dense) } else { unsafe { read_given_layout(layout) } }
}

/// The same for a push, where an `Argument` error without an index means that the chain broke.
unsafe fn read_pushed_layout<'a>(layout: *const cutplane_chain_layout) -> Result<Layout<'a>> {
    // SAFETY: the caller passes on what C gave.
    unsafe { read_layout(layout) }.map_err(|error| error.at(0))
}

unsafe fn scratch<'a>(memory: *mut core::ffi::c_void, bytes: usize) -> Result<&'a mut [u8]> {
    // SAFETY: the caller passes on what C gave.
    unsafe { slice_mut(memory.cast(), bytes, cause!("the memory is null")) }
}

const TRANSITIONS: &core::ffi::CStr = cause!("the transitions are null");

/// A chain without its frames' costs. Start it from CUTPLANE_CHAIN_SPEC_INIT. Any cost may
/// be INFINITY, which forbids. A finite one is at most 1e30 in size, or 1e290 in double.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_chain_spec<T> {
    pub struct_size: usize,
    /// The most labels that a frame has, from 1 to 32768.
    pub labels: usize,
    /// The costs of one label followed by another: one table, or one for each step, end to end. In a dense
    /// table, `transitions[a * labels + b]` is the cost of label a followed by label b.
    pub transitions: *const T,
    /// It must be exact: labels * labels for one dense table.
    pub transitions_length: usize,
    /// Null, or a further cost for each label in the first frame. There are `labels` of them.
    pub start: *const T,
    /// Null if the tables are dense.
    pub layout: *const cutplane_chain_layout,
    /// Not 0 if each step from a frame to the next has its own table. A stream or a filter then gets that with
    /// the frame, and reads only `labels` and `start` here.
    pub per_step: i32,
    /// Null, or the number of labels in each frame. It needs `per_step`.
    pub candidates: *const u16,
    pub candidates_length: usize,
    /// The number of pairs in each step, if the tables are sparse and `per_step`.
    pub entries: *const u32,
    pub entries_length: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl<T: Real> Growing for cutplane_chain_spec<T> {
    const FIRST_SIZE: usize = core::mem::offset_of!(Self, start) + size_of::<usize>();
    const SIZE: usize = core::mem::offset_of!(Self, entries_length) + size_of::<usize>();
    // SAFETY: any bits are valid, and zeros mean one dense table.
    const DEFAULT: Self = unsafe { core::mem::zeroed() };
    const NULL: &'static core::ffi::CStr = cause!("the spec is null");
}

unsafe fn read_spec<'a, T: Real>(spec: *const cutplane_chain_spec<T>) -> Result<Spec<'a, T>> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        let given = cutplane_chain_spec::read(spec)?;
        let transitions = list(given.transitions, given.transitions_length, TRANSITIONS)?;
        let start = (!given.start.is_null()).then(|| slice(given.start, given.labels, COSTS)).transpose()?;
        let counts = cause!("the candidates or the entries are null");
        let candidates = list(given.candidates, given.candidates_length, counts)?;
        Ok(Spec {
            start,
            layout: read_layout(given.layout)?,
            per_step: given.per_step != 0,
            candidates: (!given.candidates.is_null()).then_some(candidates),
            entries: list(given.entries, given.entries_length, counts)?,
            ..Spec::new(given.labels, transitions)
        })
    }
}

/// A streaming decoder. A frame gets the label that it has, `lag` frames later, on the
/// cheapest path so far. Unless that label is known to be allowed after the one handed out before, the paths
/// that disagree with that one are dropped first, so the output never has a forbidden transition.
pub struct cutplane_chain_stream<T: 'static>(Stream<'static, T>);

/// Gives the probability of each label of the newest frame, given all frames so far.
pub struct cutplane_chain_filter<T: 'static>(Filter<'static, T>);

/// From a stream: no frame is old enough for its label yet.
pub const CUTPLANE_NO_LABEL_YET: i32 = -1;
