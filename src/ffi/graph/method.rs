//! A way to solve a graph, and its options.

use core::ffi::CStr;

use crate::error::cause;
use crate::ffi::boundary::Growing;
use crate::graph::Method;
use crate::numeric::real::Real;

/// A way to solve a graph. Get one from a cutplane_graph_method function; it is constant.
pub struct cutplane_graph_method<T: Real>(pub(super) Method<T>);

pub(super) const METHOD: &CStr = cause!("the method is null");

/// Adjusts a method. Start it from CUTPLANE_GRAPH_OPTIONS_INIT; null options mean the same.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_graph_options {
    pub struct_size: usize,
    /// For whatever the method does at random; 0 by default.
    pub seed: u64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Growing for cutplane_graph_options {
    const FIRST_SIZE: usize = core::mem::offset_of!(Self, seed) + size_of::<u64>();
    const DEFAULT: Self = Self { struct_size: size_of::<Self>(), seed: 0 };
    const NULL: &'static CStr = cause!("the options are null");
}
