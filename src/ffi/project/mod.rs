//! Projections: their problem, options and outcome.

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
use crate::error::{ErrorKind, Result, cause, require};
use crate::numeric::real::Real;
use crate::numeric::simd::Instructions;
use crate::project::{Active, Options, Outcome, Problem, Values};

/// Flag: use only the instructions that every processor of the target has. The bits are the same.
pub const CUTPLANE_PROJECT_BASELINE: u64 = 1;
/// Flag: begin at `start`.
pub const CUTPLANE_PROJECT_WARM: u64 = 2;

/// A number for each entry. With `length` 1 all entries share it, and {NULL, 0} means the default.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_values<T> {
    pub data: *const T,
    pub length: usize,
}

/// The projection of targets m onto a box with one linear constraint. Over x, it minimises
///
///     1/2 sum w_i (x_i - m_i)^2   with   lower <= x <= upper   and   low <= sum s_i x_i <= high
///
/// Start it from CUTPLANE_PROJECT_PROBLEM_F32_INIT or CUTPLANE_PROJECT_PROBLEM_F64_INIT.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_project_problem<T> {
    pub struct_size: usize,
    /// w, positive and finite; 1 by default.
    pub weights: cutplane_values<T>,
    /// s, finite, of any sign or zero; 1 by default.
    pub coefficients: cutplane_values<T>,
    /// -INFINITY by default.
    pub lower: cutplane_values<T>,
    /// INFINITY by default. An upper bound that equals the lower fixes the entry.
    pub upper: cutplane_values<T>,
    /// Equal, for an equality; both are 0 by default. Either side may be open, at infinity.
    pub low: T,
    pub high: T,
}

/// How a projection searches. No option changes the answer by more than rounding. Start it from
/// CUTPLANE_PROJECT_OPTIONS_INIT; null options mean the same.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_project_options {
    pub struct_size: usize,
    /// Switch to bisection after this many Newton steps; 32 by default.
    pub newton_steps: u32,
    /// With CUTPLANE_PROJECT_WARM, the `multiplier` of a similar problem. An infinite one is ignored.
    pub start: f64,
    /// CUTPLANE_PROJECT_ flags, joined with |; none by default.
    pub flags: u64,
}

/// How a projection ended. With any status, the answer is exactly inside the box. Start it from
/// CUTPLANE_PROJECT_OUTCOME_INIT.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_project_outcome {
    pub struct_size: usize,
    /// CUTPLANE_OPTIMAL: the constraint holds to within 20 * epsilon * sum |s_i x_i|.
    /// CUTPLANE_INFEASIBLE: the box misses the constraint; the answer is the nearest corner.
    /// CUTPLANE_STALLED: the multiplier or the sum leaves the range of the type. Rescale.
    pub status: i32,
    /// How many times the search read the whole input.
    pub passes: u32,
    /// x_i = clamp(m_i + multiplier * s_i / w_i); infinite if the constraint cannot be met. For the
    /// simplex, the l1 ball and trimming it is the threshold t.
    pub multiplier: f64,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and nullable pointers. It
// ends in two floats, which fill whole words.
unsafe impl<T: Real> Growing for cutplane_project_problem<T> {
    const FIRST_SIZE: usize = offset_of!(Self, high) + size_of::<T>();
    const DEFAULT: Self = {
        let none = cutplane_values { data: core::ptr::null(), length: 0 };
        let (struct_size, low, high) = (size_of::<Self>(), T::ZERO, T::ZERO);
        Self { struct_size, weights: none, coefficients: none, lower: none, upper: none, low, high }
    };
    const NULL: &'static CStr = cause!("the problem is null");
}

// SAFETY: it is `repr(C)`, starts with its size, holds only numbers, and ends in the widest.
unsafe impl Growing for cutplane_project_options {
    const FIRST_SIZE: usize = offset_of!(Self, flags) + size_of::<u64>();
    const DEFAULT: Self = Self {
        struct_size: size_of::<Self>(),
        newton_steps: Options::<f64>::NEWTON_STEPS,
        start: 0.0,
        flags: 0,
    };
    const NULL: &'static CStr = cause!("the options are null");
}

// SAFETY: as above.
unsafe impl Growing for cutplane_project_outcome {
    const FIRST_SIZE: usize = offset_of!(Self, multiplier) + size_of::<f64>();
    const DEFAULT: Self = Self { struct_size: size_of::<Self>(), status: 0, passes: 0, multiplier: 0.0 };
    const NULL: &'static CStr = cause!("the outcome is null");
}

impl<T: Real> cutplane_values<T> {
    /// `data` is null, or has `length` readable elements.
    pub(super) unsafe fn or<'a>(self, default: T, null: &'static CStr) -> Result<Values<'a, T>> {
        if self.data.is_null() && self.length == 0 {
            return Ok(Values::Shared(default));
        }
        // SAFETY: the caller vouches for the elements.
        Ok(match unsafe { slice(self.data, self.length, null)? } {
            &[value] => Values::Shared(value),
            values => Values::Each(values),
        })
    }
}

unsafe fn read_problem<'a, T: Real>(problem: *const cutplane_project_problem<T>) -> Result<Problem<'a, T>> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        let given = cutplane_project_problem::read(problem)?;
        Ok(Problem::between(given.low, given.high)
            .weights(given.weights.or(T::ONE, cause!("the weights are null"))?)
            .coefficients(given.coefficients.or(T::ONE, cause!("the coefficients are null"))?)
            .lower(given.lower.or(-T::INFINITY, cause!("the lower bounds are null"))?)
            .upper(given.upper.or(T::INFINITY, cause!("the upper bounds are null"))?))
    }
}

/// Checks `options` and `outcome`, runs `project`, and writes the outcome.
unsafe fn project_with<T: Real>(
    options: *const cutplane_project_options,
    outcome: *mut cutplane_project_outcome,
    project: impl FnOnce(Options<T>) -> Result<Outcome<T>>,
) -> Result<()> {
    // SAFETY: the caller passes on what C gave.
    let given = unsafe {
        cutplane_project_outcome::size(outcome)?;
        if options.is_null() { cutplane_project_options::DEFAULT } else { Growing::read(options)? }
    };
    let unknown = given.flags & !(CUTPLANE_PROJECT_WARM | CUTPLANE_PROJECT_BASELINE);
    require(unknown == 0, ErrorKind::Argument, cause!("a flag is unknown"))?;
    let mut options = Options::new().newton_steps(given.newton_steps);
    if given.flags & CUTPLANE_PROJECT_WARM != 0 {
        options = options.start(T::narrow(given.start));
    }
    if given.flags & CUTPLANE_PROJECT_BASELINE != 0 {
        options = options.instructions(Instructions::BASELINE);
    }
    let Outcome { status, multiplier, passes } = project(options)?;
    let (status, multiplier) = (status as i32, multiplier.wide());
    // SAFETY: the outcome was checked above.
    unsafe { cutplane_project_outcome { status, passes, multiplier, ..Growing::DEFAULT }.write(outcome) }
}

/// The entry lies strictly between its bounds.
pub const CUTPLANE_AT_NEITHER: u8 = 0;
/// It equals its lower bound.
pub const CUTPLANE_AT_LOWER: u8 = 1;
/// It equals its upper bound.
pub const CUTPLANE_AT_UPPER: u8 = 2;
/// Its two bounds are equal.
pub const CUTPLANE_AT_BOTH: u8 = 3;

const fn code(active: Active) -> u8 {
    match active {
        Active::Neither => CUTPLANE_AT_NEITHER,
        Active::Lower => CUTPLANE_AT_LOWER,
        Active::Upper => CUTPLANE_AT_UPPER,
        Active::Both => CUTPLANE_AT_BOTH,
    }
}
