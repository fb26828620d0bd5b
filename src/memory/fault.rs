//! What happens when the library breaks one of its own invariants, as by a wrong index.
//!
//! Debug and test builds panic there. A release build may not, and goes on with an empty or zero
//! value, which could leave a term out of a bound. With `std` it therefore counts the fault, and each
//! solver looks at the count before it reports. Without `std` there is no global state to count in, so
//! only the faults that a solver passes up with `?`, or that contradict its report, end in an error.

#[cfg(feature = "std")]
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::error::{Error, ErrorKind, Result, cause};

/// What a call returns in place of a report.
pub(crate) const INTERNAL: Error =
    Error::new(ErrorKind::Internal, cause!("cutplane broke an invariant; please report this bug"));

#[cfg(feature = "std")]
static FAULTS: AtomicU32 = AtomicU32::new(0);

/// Marks a place that only a bug can reach, and gives `stand_in` to go on with.
///
/// It is inlined so that a kernel has no call to save its registers around.
#[cold]
#[inline(always)]
#[cfg_attr(debug_assertions, track_caller)]
pub(crate) fn broken<T>(stand_in: T) -> T {
    if cfg!(any(debug_assertions, test)) {
        panic!("a broken invariant");
    }
    #[cfg(feature = "std")]
    FAULTS.fetch_add(1, Relaxed);
    stand_in
}

/// A fault that is on its way up to the caller.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fault;

impl From<Fault> for Error {
    fn from(_: Fault) -> Self {
        INTERNAL
    }
}

/// For an `Option` or a `Result` that only a bug can make fail.
pub(crate) trait OrBroken<T>: Sized {
    /// The value, or a fault to pass up with `?`. Prefer this, since it works without `std`.
    fn or_fault(self) -> core::result::Result<T, Fault>;

    /// The value, or its default after [`broken`].
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    fn or_broken(self) -> T
    where
        T: Default,
    {
        self.or_fault().unwrap_or_default()
    }
}

impl<T> OrBroken<T> for Option<T> {
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    fn or_fault(self) -> core::result::Result<T, Fault> {
        match self {
            Some(value) => Ok(value),
            None => Err(broken(Fault)),
        }
    }
}

impl<T, E> OrBroken<T> for core::result::Result<T, E> {
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    fn or_fault(self) -> core::result::Result<T, Fault> {
        self.ok().or_fault()
    }
}

/// The moment when a solver was set up. A fault since then, on any thread, may have harmed its state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Checkpoint {
    #[cfg(feature = "std")]
    faults: u32,
}

impl Checkpoint {
    pub fn now() -> Self {
        Self {
            #[cfg(feature = "std")]
            faults: FAULTS.load(Relaxed),
        }
    }

    /// Fails if there has been a fault since.
    pub fn check(self) -> Result<()> {
        #[cfg(feature = "std")]
        if self.faults != FAULTS.load(Relaxed) {
            return Err(INTERNAL);
        }
        Ok(())
    }

    /// One that a fault has followed. A real fault would fail the tests that run beside it.
    #[cfg(all(test, feature = "std"))]
    pub fn before_a_fault() -> Self {
        Self { faults: FAULTS.load(Relaxed).wrapping_sub(1) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "a broken invariant"]
    fn a_test_build_panics() {
        None::<u8>.or_broken();
    }

    #[test]
    #[cfg(feature = "std")]
    fn a_checkpoint_fails_only_after_a_fault() {
        assert_eq!(Checkpoint::now().check(), Ok(()));
        assert_eq!(Checkpoint::before_a_fault().check(), Err(INTERNAL));
    }
}
