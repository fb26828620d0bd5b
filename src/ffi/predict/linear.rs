//! Features, and linear models.

use crate::error::{Result, cause};
use crate::ffi::array::list;
use crate::ffi::boundary::{Growing, borrow};
use crate::numeric::real::Real;
use crate::predict::{Features, Scaling};

/// One row of finite features, which count from 0. A model ignores those that it does not know.
#[repr(C)]
pub struct cutplane_features<T> {
    pub values: *const T,
    pub length: usize,
    /// The feature of each value, in rising order; the others are 0. If it is null, the row is dense,
    /// and has all of the model's features or none.
    pub indices: *const u32,
}

/// Scores weights . scaled features + bias. `cutplane export` writes one; otherwise start it from
/// CUTPLANE_LINEAR_MODEL_INIT.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_linear_model<T> {
    pub struct_size: usize,
    pub features: usize,
    /// One for each class; one in all for two classes, or for regression.
    pub scores: usize,
    /// A row of `features` weights for each score.
    pub weights: *const T,
    /// One for each score.
    pub bias: *const T,
    /// A feature x becomes (x - mean) * factor. Each is null, or has `features` elements. With means, a
    /// sparse row takes as long as a dense one.
    pub means: *const T,
    pub factors: *const T,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and nullable pointers.
unsafe impl<T: Copy> Growing for cutplane_linear_model<T> {
    const FIRST_SIZE: usize = core::mem::offset_of!(Self, factors) + size_of::<usize>();
    const DEFAULT: Self = {
        let (struct_size, null) = (size_of::<Self>(), core::ptr::null());
        Self { struct_size, features: 0, scores: 0, weights: null, bias: null, means: null, factors: null }
    };
    const NULL: &'static core::ffi::CStr = cause!("the model is null");
}

pub(super) unsafe fn features<'a, T: Real>(row: *const cutplane_features<T>) -> Result<Features<'a, T>> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        let row = borrow(row, cause!("the features are null"))?;
        let values = list(row.values, row.length, cause!("the values of the features are null"))?;
        match row.indices.is_null() && row.length > 0 {
            true => Features::dense(values),
            false => Features::sparse(list(row.indices, row.length, cause!("the indices are null"))?, values),
        }
    }
}

/// Each array is null, or has `count` elements.
pub(super) unsafe fn scaling<'a, T: Real>(
    means: *const T,
    factors: *const T,
    count: usize,
) -> Result<Scaling<'a, T>> {
    // SAFETY: the caller passes on what C gave.
    let array = |data: *const T| unsafe { list(data, if data.is_null() { 0 } else { count }, cause!("")) };
    Ok(Scaling::new(array(means)?, array(factors)?))
}
