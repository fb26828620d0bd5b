//! What is known of a graph's marginals.

use crate::error::cause;
use crate::ffi::boundary::Growing;

/// The quality of the marginals, and bounds on the LP optimum. Start it from CUTPLANE_MARGINALS_INIT.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_marginals {
    pub struct_size: usize,
    /// The cost of the marginals.
    pub objective: f64,
    /// The most by which they miss any constraint. It is mere rounding, unless a factor forbids some
    /// tuple of labels that are in use.
    pub violation: f64,
    /// Not above the LP optimum, unless tightening or search has raised it.
    pub lower_bound: f64,
    /// Not below the LP optimum. It is just above `objective` where costs are finite and not huge.
    /// Elsewhere it may be only the cost of the best labelling, or INFINITY.
    pub upper_bound: f64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Growing for cutplane_marginals {
    const FIRST_SIZE: usize = core::mem::offset_of!(Self, upper_bound) + size_of::<f64>();
    // SAFETY: any bits are valid.
    const DEFAULT: Self = unsafe { core::mem::zeroed() };
    const NULL: &'static core::ffi::CStr = cause!("the summary is null");
}
