//! What is fixed when a bundle is set up.

use crate::bundle::{Domain, LineSearch, Penalty, Spec};
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::ffi::array::slice;
use crate::ffi::boundary::Growing;
use crate::numeric::real::Real;

/// Domain: the point may lie anywhere.
pub const CUTPLANE_DOMAIN_UNCONSTRAINED: i32 = 0;
/// Domain: between `lower` and `upper`, which may be infinite or equal.
pub const CUTPLANE_DOMAIN_BOX: i32 = 1;
/// Domain: not negative, with a sum of 1.
pub const CUTPLANE_DOMAIN_SIMPLEX: i32 = 2;

/// Penalty: |x|^2 / 2.
pub const CUTPLANE_PENALTY_SQUARED_NORM: i32 = 0;
/// Penalty: the sum of x ln x, on the simplex.
pub const CUTPLANE_PENALTY_ENTROPY: i32 = 1;

/// Line search: none, which is plain BMRM.
pub const CUTPLANE_SEARCH_NONE: i32 = 0;
/// Line search: by a few calls to the oracle, each of which adds its cut.
pub const CUTPLANE_SEARCH_ORACLE: i32 = 1;
/// Line search: by your own exact search; see cutplane_question.
pub const CUTPLANE_SEARCH_CALLER: i32 = 2;

/// Flag: the oracle is inexact. Without it, a reply that contradicts an earlier one gets
/// CUTPLANE_ERROR_ORACLE.
pub const CUTPLANE_BUNDLE_INEXACT_ORACLE: u64 = 2;

/// Everything about a bundle that is fixed at set-up. Start it from CUTPLANE_BUNDLE_SPEC_INIT.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_bundle_spec<T> {
    pub struct_size: usize,
    /// How many variables there are, and the length of each of the four arrays.
    pub dimension: usize,
    /// The most cuts to keep, 2 to 32768. Kelley's method needs dimension + 2.
    pub capacity: usize,
    /// The first point, which is moved into the domain. Null is 0, or the middle of the simplex.
    pub start: *const T,
    /// For CUTPLANE_DOMAIN_BOX, its bounds; otherwise null.
    pub lower: *const T,
    pub upper: *const T,
    /// For BMRM, the positive weight of the penalty; 1 by default.
    pub lambda: f64,
    /// CUTPLANE_DOMAIN_UNCONSTRAINED (the default), _BOX or _SIMPLEX.
    pub domain: i32,
    /// For BMRM, CUTPLANE_PENALTY_SQUARED_NORM (the default) or _ENTROPY.
    pub penalty: i32,
    /// For BMRM with the squared norm, CUTPLANE_SEARCH_NONE (the default), _ORACLE or _CALLER.
    pub line_search: i32,
    /// CUTPLANE_BUNDLE_ flags, joined with |; none by default.
    pub flags: u64,
    /// The positive size of a typical change in each variable. Only their ratios matter, and null has them
    /// estimated. The proximal and the level method use them, except on the simplex.
    pub scales: *const T,
    /// How many numbers follow the subgradient in each reply, for cutplane_bundle_recover; none by default.
    pub payload: usize,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl<T: Real> Growing for cutplane_bundle_spec<T> {
    const FIRST_SIZE: usize = core::mem::offset_of!(Self, flags) + size_of::<u64>();
    const SIZE: usize = core::mem::offset_of!(Self, payload) + size_of::<usize>();
    // SAFETY: any bits are valid. Zeros are the defaults of the fields after the first size.
    const DEFAULT: Self = unsafe { core::mem::zeroed() };
    const NULL: &'static core::ffi::CStr = cause!("the spec is null");
}

pub(super) unsafe fn read_spec<'a, T: Real>(spec: *const cutplane_bundle_spec<T>) -> Result<Spec<'a, T>> {
    // SAFETY: the caller passes on what C gave.
    let given = unsafe { cutplane_bundle_spec::read(spec)? };
    // SAFETY: as above.
    let array = |data| unsafe { slice(data, given.dimension, cause!("a bound of the box is null")) };
    let unknown =
        Error::new(ErrorKind::Argument, cause!("the domain, the penalty or the line search is unknown"));
    let mut spec = Spec::new(given.dimension, given.capacity).payload(given.payload);
    spec.scales = (!given.scales.is_null()).then(|| array(given.scales)).transpose()?;
    spec.start = (!given.start.is_null()).then(|| array(given.start)).transpose()?;
    spec.domain = match given.domain {
        CUTPLANE_DOMAIN_UNCONSTRAINED => Domain::Unconstrained,
        CUTPLANE_DOMAIN_BOX => Domain::Box { lower: array(given.lower)?, upper: array(given.upper)? },
        CUTPLANE_DOMAIN_SIMPLEX => Domain::Simplex,
        _ => return Err(unknown),
    };
    let ignored = given.domain != CUTPLANE_DOMAIN_BOX && !(given.lower.is_null() && given.upper.is_null());
    require(
        !ignored,
        ErrorKind::Argument,
        cause!("there are bounds, but the domain is not CUTPLANE_DOMAIN_BOX"),
    )?;
    spec.penalty = match given.penalty {
        CUTPLANE_PENALTY_SQUARED_NORM => Penalty::SquaredNorm,
        CUTPLANE_PENALTY_ENTROPY => Penalty::Entropy,
        _ => return Err(unknown),
    };
    spec.line_search = match given.line_search {
        CUTPLANE_SEARCH_NONE => LineSearch::None,
        CUTPLANE_SEARCH_ORACLE => LineSearch::Oracle,
        CUTPLANE_SEARCH_CALLER => LineSearch::Caller,
        _ => return Err(unknown),
    };
    require(
        given.flags & !CUTPLANE_BUNDLE_INEXACT_ORACLE == 0,
        ErrorKind::Argument,
        cause!("a flag is unknown"),
    )?;
    (spec.lambda, spec.inexact_oracle) = (given.lambda, given.flags & CUTPLANE_BUNDLE_INEXACT_ORACLE != 0);
    Ok(spec)
}
