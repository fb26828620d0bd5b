//! When a solve should stop.

use crate::error::{ErrorKind, Result, cause, require};
use crate::report::Report;
use crate::scalar::larger;

/// The limits on one call to a solver. The default runs to the solver's usual gap, on one thread.
///
/// ```
/// let budget = cutplane::Budget::new().gap(1e-2).iterations(20);
/// ```
#[must_use]
pub struct Budget<'a> {
    pub(crate) iterations: u64,
    pub(crate) work: u64,
    pub(crate) gap: Option<f64>,
    pub(crate) absolute_gap: Option<f64>,
    #[cfg_attr(
        not(any(feature = "std", feature = "capi")),
        expect(dead_code, reason = "there are no threads")
    )]
    pub(crate) threads: usize,
    pub(crate) stop: Option<&'a mut dyn FnMut(&Report) -> bool>,
}

/// An objective counts as near 0 when its terms cancel to this share of their size.
const NEAR_ZERO: f64 = 1e-3;

impl<'a> Budget<'a> {
    /// The default budget.
    pub const fn new() -> Self {
        Self { iterations: u64::MAX, work: u64::MAX, gap: None, absolute_gap: None, threads: 1, stop: None }
    }

    /// Stops after this many more iterations.
    pub const fn iterations(self, iterations: u64) -> Self {
        Self { iterations, ..self }
    }

    /// Stops after this much more work, in the solver's own unit.
    pub const fn work(self, work: u64) -> Self {
        Self { work, ..self }
    }

    /// Stops, as optimal, at this relative gap. The default is 1e-3, or 1e-6 for solvers in `f64`.
    pub const fn gap(self, gap: f64) -> Self {
        Self { gap: Some(gap), ..self }
    }

    /// Also stops, as optimal, when `objective - bound` is at most this. The default applies only
    /// while 0 lies between the two, where a relative gap means nothing. It is a thousandth of the
    /// relative gap, times the size of the objective's terms.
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
            self.gap.is_none_or(valid) && self.absolute_gap.is_none_or(valid),
            ErrorKind::Argument,
            cause!("a gap must be finite and not negative"),
        )
    }

    /// The difference that counts as closed between `low` and `high`. `magnitude` is the size of the
    /// objective's terms, and `usual_gap` the solver's default.
    #[cfg_attr(target_os = "none", inline(never))]
    pub(crate) fn tolerance(&self, usual_gap: f64, [low, high]: [f64; 2], magnitude: f64) -> f64 {
        let gap = self.gap.unwrap_or(usual_gap);
        let near_zero = if low <= 0.0 && 0.0 <= high { gap * NEAR_ZERO * magnitude } else { 0.0 };
        larger(gap * larger(low.abs(), high.abs()), self.absolute_gap.unwrap_or(near_zero))
    }

    /// How far `report` is from being optimal, in cost; 0 or less if it is.
    pub(crate) fn shortfall(&self, usual_gap: f64, report: &Report, magnitude: f64) -> f64 {
        if !(report.objective.is_finite() && report.bound.is_finite()) {
            return f64::INFINITY;
        }
        (report.objective - report.bound)
            - self.tolerance(usual_gap, [report.bound, report.objective], magnitude)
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
