//! Sizes and sets up bundles.

mod solve;

use core::ffi::c_void;

use super::Float;
use crate::bundle::{Bundle, Method};
use crate::ffi::boundary::{call, cutplane_error};
use crate::ffi::bundle::cutplane_bundle;
use crate::ffi::bundle::spec::{cutplane_bundle_spec, read_spec};
use crate::ffi::handle::{bare, give_bytes, place};

unsafe fn init(
    bundle: *mut *mut cutplane_bundle<Float>,
    spec: *const cutplane_bundle_spec<Float>,
    (memory, bytes): (*mut c_void, usize),
    error: *mut cutplane_error,
    method: Method<Float>,
) -> i32 {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        call(error, || {
            let spec = read_spec(spec)?;
            place(bare(bundle, cutplane_bundle), memory, bytes, |memory| Bundle::new(method, &spec, memory))
        })
    }
}

/// The bytes that a bundle of any method needs, at any alignment. For a static buffer, use
/// CUTPLANE_BUNDLE_BYTES or CUTPLANE_BUNDLE_PAYLOAD_BYTES.
#[unsafe(export_name = symbol!("cutplane_bundle_bytes"))]
pub unsafe extern "C" fn bytes(
    spec: *const cutplane_bundle_spec<Float>,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || give_bytes::<cutplane_bundle<Float>>(bytes, Bundle::bytes(&read_spec(spec)?)?)) }
}

/// Sets up the proximal bundle method in `memory`, and points `*bundle` at it. It takes any domain,
/// has no bound, and ends CUTPLANE_CONVERGED when it predicts little more decrease.
#[unsafe(export_name = symbol!("cutplane_bundle_init_proximal"))]
pub unsafe extern "C" fn init_proximal(
    bundle: *mut *mut cutplane_bundle<Float>,
    spec: *const cutplane_bundle_spec<Float>,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { init(bundle, spec, (memory, bytes), error, Method::PROXIMAL) }
}

/// Sets up the level method, which needs a simplex or a finite box, and takes any capacity.
#[unsafe(export_name = symbol!("cutplane_bundle_init_level"))]
pub unsafe extern "C" fn init_level(
    bundle: *mut *mut cutplane_bundle<Float>,
    spec: *const cutplane_bundle_spec<Float>,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { init(bundle, spec, (memory, bytes), error, Method::LEVEL) }
}

/// Sets up Kelley's method, which needs a simplex or a finite box, and a capacity of dimension + 2.
/// It alone takes cuts of constraints.
#[unsafe(export_name = symbol!("cutplane_bundle_init_kelley"))]
pub unsafe extern "C" fn init_kelley(
    bundle: *mut *mut cutplane_bundle<Float>,
    spec: *const cutplane_bundle_spec<Float>,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { init(bundle, spec, (memory, bytes), error, Method::KELLEY) }
}

/// Sets up BMRM, which minimises lambda * penalty + f over any domain.
#[unsafe(export_name = symbol!("cutplane_bundle_init_bmrm"))]
pub unsafe extern "C" fn init_bmrm(
    bundle: *mut *mut cutplane_bundle<Float>,
    spec: *const cutplane_bundle_spec<Float>,
    memory: *mut c_void,
    bytes: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { init(bundle, spec, (memory, bytes), error, Method::BMRM) }
}
