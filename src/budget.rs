//! When a solve should stop.

use crate::error::{ErrorKind, Result, require};
use crate::report::Report;
use crate::scalar::larger;

/// The limits on one call to a solver. The default runs to a gap of 0.1% on one thread.
///
/// ```
/// let budget = cutplane::Budget::new().gap(1e-2).iterations(20);
/// ```
#[must_use]
pub struct Budget<'a> {
    pub(crate) iterations: u64,
    pub(crate) work: u64,
    pub(crate) gap: f64,
    pub(crate) absolute_gap: Option<f64>,
    pub(crate) threads: usize,
    pub(crate) stop: Option<&'a mut dyn FnMut(&Report) -> bool>,
}

/// An objective counts as near 0 when its terms cancel to this share of their size.
const NEAR_ZERO: f64 = 1e-3;

impl<'a> Budget<'a> {
    /// The default budget.
    pub const fn new() -> Self {
        Self { iterations: u64::MAX, work: u64::MAX, gap: 1e-3, absolute_gap: None, threads: 1, stop: None }
    }

    /// Stops after this many more iterations.
    pub const fn iterations(self, iterations: u64) -> Self {
        Self { iterations, ..self }
    }

    /// Stops after this much more work, in the solver's own unit.
    pub const fn work(self, work: u64) -> Self {
        Self { work, ..self }
    }

    /// Stops, as optimal, at this relative gap.
    pub const fn gap(self, gap: f64) -> Self {
        Self { gap, ..self }
    }

    /// Also stops, as optimal, when `objective - bound` is at most this. The default is a
    /// thousandth of the relative gap, times the size of the objective's terms.
    pub const fn absolute_gap(self, absolute_gap: f64) -> Self {
        Self { absolute_gap: Some(absolute_gap), ..self }
    }

    /// Uses up to this many threads; 0 is one for each core. The answer does not depend on it.
    /// Without `std` there is always one.
    pub const fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Calls `stop` often, on the calling thread, with the progress so far. `true` ends the solve.
    pub fn stop(self, stop: &'a mut dyn FnMut(&Report) -> bool) -> Self {
        Self { stop: Some(stop), ..self }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let valid = |gap: f64| gap >= 0.0 && gap.is_finite();
        require(
            valid(self.gap) && self.absolute_gap.is_none_or(valid),
            ErrorKind::Argument,
            c"a gap must be finite and not negative",
        )
    }

    /// How far `report` is from being optimal, in cost; 0 or less if it is. `magnitude` is the size
    /// of the objective's terms.
    pub(crate) fn shortfall(&self, report: &Report, magnitude: f64) -> f64 {
        if !(report.objective.is_finite() && report.bound.is_finite()) {
            return f64::INFINITY;
        }
        let relative = self.gap * larger(report.objective.abs(), report.bound.abs());
        let absolute = self.absolute_gap.unwrap_or(self.gap * NEAR_ZERO * magnitude);
        (report.objective - report.bound) - larger(relative, absolute)
    }

    pub(crate) fn interrupted(&mut self, progress: &Report) -> bool {
        self.stop.as_mut().is_some_and(|stop| stop(progress))
    }
}

impl Default for Budget<'_> {
    fn default() -> Self {
        Self::new()
    }
}
