//! A kind of factor, as C holds it.

use core::ffi::c_void;

use crate::error::{Result, cause};
use crate::ffi::boundary::borrow;
use crate::graph::Potential;
use crate::numeric::real::Real;

/// A factor's cost as a function of its labels, before its weight is applied. Get one from a
/// cutplane_potential function; a program links only the kinds that it names. The fields are private.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_potential<T> {
    kind: *const c_void,
    table: u32,
    truncate: T,
}

/// Makes a potential from the table and the truncation.
pub(super) type Make<T> = fn(u32, T) -> Potential<T>;

impl<T: Real> cutplane_potential<T> {
    pub(super) fn new(kind: &'static Make<T>, table: u32, truncate: T) -> Self {
        Self { kind: core::ptr::from_ref(kind).cast(), table, truncate }
    }

    pub(super) unsafe fn read(self) -> Result<Potential<T>> {
        let null = cause!("the potential must come from a cutplane_potential function");
        // SAFETY: it came from `new`, unless C zeroed it.
        unsafe { borrow(self.kind.cast::<Make<T>>(), null) }.map(|make| make(self.table, self.truncate))
    }
}
