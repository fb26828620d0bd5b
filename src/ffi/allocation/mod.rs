//! Allocations: their spec, problem and handle.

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

use core::ffi::CStr;
use core::mem::offset_of;

use super::array::slice;
use super::boundary::Growing;
use super::project::cutplane_values;
use crate::allocation::{Allocation, Problem, Spec};
use crate::error::{Result, cause};
use crate::numeric::real::Real;

/// The shape of an allocation. Start it from CUTPLANE_ALLOCATION_SPEC_INIT.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_allocation_spec {
    pub struct_size: usize,
    /// 1 to 16.
    pub rows: usize,
    /// 1 to 2^20.
    pub entries: usize,
}

/// All of an allocation but its demands. Any of it may change from one solve to the next. Start it from
/// CUTPLANE_ALLOCATION_PROBLEM_INIT.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_allocation_problem<T> {
    pub struct_size: usize,
    /// `coefficients[r * entries + i]` is what a unit of entry i adds to row r. All are finite.
    pub coefficients: *const T,
    /// It must be rows * entries.
    pub coefficients_length: usize,
    /// v, one for each row. INFINITY, the default, makes a row hard, and 0 leaves it out.
    pub row_weights: cutplane_values<T>,
    /// w, positive and finite; 1 by default.
    pub weights: cutplane_values<T>,
    /// m, finite; 0 by default.
    pub targets: cutplane_values<T>,
    /// -INFINITY by default.
    pub lower: cutplane_values<T>,
    /// INFINITY by default. An upper bound that equals the lower fixes the entry.
    pub upper: cutplane_values<T>,
}

/// Solves allocations of one shape, each from the answer to the last.
pub struct cutplane_allocation<T: 'static>(Allocation<'static, T>);

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers.
unsafe impl Growing for cutplane_allocation_spec {
    const FIRST_SIZE: usize = offset_of!(Self, entries) + size_of::<usize>();
    const DEFAULT: Self = Self { struct_size: size_of::<Self>(), rows: 0, entries: 0 };
    const NULL: &'static CStr = cause!("the spec is null");
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and nullable pointers.
unsafe impl<T: Real> Growing for cutplane_allocation_problem<T> {
    const FIRST_SIZE: usize = offset_of!(Self, upper) + size_of::<cutplane_values<T>>();
    // SAFETY: any bits are valid. Every field is in the first size, so none of these is used.
    const DEFAULT: Self = unsafe { core::mem::zeroed() };
    const NULL: &'static CStr = cause!("the problem is null");
}

unsafe fn read_spec(spec: *const cutplane_allocation_spec) -> Result<Spec> {
    // SAFETY: the caller passes on what C gave.
    unsafe { cutplane_allocation_spec::read(spec) }.map(|given| Spec::new(given.rows, given.entries))
}

unsafe fn read_problem<'a, T: Real>(
    problem: *const cutplane_allocation_problem<T>,
) -> Result<Problem<'a, T>> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        let given = cutplane_allocation_problem::read(problem)?;
        Ok(Problem::new(slice(
            given.coefficients,
            given.coefficients_length,
            cause!("the coefficients are null"),
        )?)
        .row_weights(given.row_weights.or(T::INFINITY, cause!("the row weights are null"))?)
        .weights(given.weights.or(T::ONE, cause!("the weights are null"))?)
        .targets(given.targets.or(T::ZERO, cause!("the targets are null"))?)
        .lower(given.lower.or(T::NEG_INFINITY, cause!("the lower bounds are null"))?)
        .upper(given.upper.or(T::INFINITY, cause!("the upper bounds are null"))?))
    }
}
