//! A bundle's questions, and the callbacks that answer them.

use core::ffi::c_void;

use crate::bundle::{Oracle, Question, Reply};
use crate::error::cause;
use crate::ffi::boundary::Growing;
use crate::numeric::real::Real;

/// Reply: the value and subgradient are of the objective f.
pub const CUTPLANE_REPLY_VALUE: i32 = 0;
/// Reply, for Kelley's method: the point breaks a convex constraint c(x) <= 0, and the positive value
/// and the subgradient are of c. The points approach the feasible set from outside, so accept one
/// that is feasible within your own tolerance.
pub const CUTPLANE_REPLY_VIOLATION: i32 = 1;
/// Reply, from a callback: there is no answer. The solve ends, and can resume with the same question.
pub const CUTPLANE_REPLY_STOP: i32 = 2;

/// What a bundle needs to know next. The arrays are in its memory, and last until the next reply.
#[repr(C)]
pub struct cutplane_question<T> {
    /// If `direction` is null, evaluate f here, and reply with cutplane_bundle_tell.
    pub point: *const T,
    /// Otherwise, which happens only under CUTPLANE_SEARCH_CALLER, find the step from 0 to `max_step` that
    /// minimises the whole objective at point + step * direction, and reply with cutplane_bundle_tell_step.
    pub direction: *const T,
    pub dimension: usize,
    pub max_step: T,
}

/// Callbacks that answer a bundle's questions. Start it from CUTPLANE_ORACLE_INIT. They must return,
/// and must not call into the bundle.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_oracle<T> {
    pub struct_size: usize,
    /// Writes a value and a subgradient, whose array starts as zeros, and returns CUTPLANE_REPLY_VALUE,
    /// _VIOLATION or _STOP. Any other result is refused like a NaN. If the spec has a payload, the array
    /// has that many more entries, for it.
    pub evaluate: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            point: *const T,
            dimension: usize,
            value: *mut T,
            subgradient: *mut T,
        ) -> i32,
    >,
    /// For CUTPLANE_SEARCH_CALLER: writes the best step, and the value of f there.
    pub search: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            question: *const cutplane_question<T>,
            step: *mut T,
            value: *mut T,
        ),
    >,
    /// Passed to both.
    pub context: *mut c_void,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only nullable pointers.
unsafe impl<T: Real> Growing for cutplane_oracle<T> {
    const FIRST_SIZE: usize = 4 * size_of::<usize>();
    const DEFAULT: Self =
        Self { struct_size: size_of::<Self>(), evaluate: None, search: None, context: core::ptr::null_mut() };
    const NULL: &'static core::ffi::CStr = cause!("the oracle is null");
}

/// Outputs start as NaN, so that one that a callback forgets is refused.
impl<T: Real> Oracle<T> for cutplane_oracle<T> {
    fn evaluate(&mut self, point: &[T], subgradient: &mut [T]) -> Reply<T> {
        let mut value = T::from(f32::NAN);
        // SAFETY: the callback gets its own context, and arrays of at least the length that it is told.
        let reply = self.evaluate.map(|evaluate| unsafe {
            evaluate(self.context, point.as_ptr(), point.len(), &mut value, subgradient.as_mut_ptr())
        });
        match reply {
            Some(CUTPLANE_REPLY_VALUE) => Reply::Value(value),
            Some(CUTPLANE_REPLY_VIOLATION) => Reply::Violation(value),
            Some(CUTPLANE_REPLY_STOP) => Reply::Stop,
            _ => Reply::Value(T::from(f32::NAN)),
        }
    }

    fn search(&mut self, from: &[T], direction: &[T], max_step: T) -> Option<(T, T)> {
        let [mut step, mut value] = [T::from(f32::NAN); 2];
        // SAFETY: the callback gets its own context, and a question that outlives the call.
        unsafe {
            self.search?(
                self.context,
                &Question::Search { from, direction, max_step }.into(),
                &mut step,
                &mut value,
            )
        };
        Some((step, value))
    }
}

impl<T: Real> From<Question<'_, T>> for cutplane_question<T> {
    fn from(question: Question<T>) -> Self {
        let (point, direction, max_step) = match question {
            Question::Evaluate(point) => (point, core::ptr::null(), T::ZERO),
            Question::Search { from, direction, max_step } => (from, direction.as_ptr(), max_step),
        };
        Self { point: point.as_ptr(), direction, dimension: point.len(), max_step }
    }
}
