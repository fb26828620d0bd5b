//! Chains: their spec, and the handle of a stream.

#[path = "."]
mod in_f32 {
    precision!(f32);
    mod calls;
}

#[path = "."]
mod in_f64 {
    precision!(f64);
    mod calls;
}

use super::array::{COSTS, list, slice};
use super::boundary::Growing;
use crate::chain::{Spec, Stream};
use crate::error::{Result, cause};
use crate::numeric::real::Real;

/// The costs that all frames of a chain share. Start it from CUTPLANE_CHAIN_SPEC_INIT. Any cost may
/// be INFINITY, which forbids. A finite one is at most 1e30 in size, or 1e290 in double.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_chain_spec<T> {
    pub struct_size: usize,
    /// 1 to 32768.
    pub labels: usize,
    /// `transitions[a * labels + b]` is the cost of label a followed by label b.
    pub transitions: *const T,
    /// It must be labels * labels.
    pub transitions_length: usize,
    /// Null, or a further cost for each label in the first frame.
    pub start: *const T,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl<T: Real> Growing for cutplane_chain_spec<T> {
    const FIRST_SIZE: usize = core::mem::offset_of!(Self, start) + size_of::<usize>();
    // SAFETY: any bits are valid. Every field is in the first size, so none of these is used.
    const DEFAULT: Self = unsafe { core::mem::zeroed() };
    const NULL: &'static core::ffi::CStr = cause!("the spec is null");
}

unsafe fn read_spec<'a, T: Real>(spec: *const cutplane_chain_spec<T>) -> Result<Spec<'a, T>> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        let given = cutplane_chain_spec::read(spec)?;
        let transitions =
            list(given.transitions, given.transitions_length, cause!("the transitions are null"))?;
        let start = (!given.start.is_null()).then(|| slice(given.start, given.labels, COSTS)).transpose()?;
        Ok(Spec { start, ..Spec::new(given.labels, transitions) })
    }
}

/// A streaming decoder. A frame gets the label that it has, `lag` frames later, on the
/// cheapest path so far. If that label may not follow the one handed out before, the paths that disagree
/// with that one are dropped first, so the output never has a forbidden transition.
pub struct cutplane_chain_stream<T: 'static>(Stream<'static, T>);

/// From a stream: no frame is old enough for its label yet.
pub const CUTPLANE_NO_LABEL_YET: i32 = -1;
