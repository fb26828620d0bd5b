//! What a solve found, and how much of it is proved.

use core::fmt;

use crate::error::Result;
use crate::memory::fault::{Checkpoint, INTERNAL, broken};
use crate::numeric::scalar::larger;

/// How a solve ended. The numbers are the C status codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The gap is within the tolerance.
    Optimal = 1,
    /// The method met its own test, but has no proof.
    Converged = 2,
    /// The budget ended. Solving again resumes.
    Limit = 3,
    /// The method makes no more progress.
    Stalled = 4,
    /// It is proved that no answer has a finite cost.
    Infeasible = 5,
    /// The objective has no lower bound.
    Unbounded = 6,
}

impl Status {
    pub(crate) const fn name(self) -> &'static core::ffi::CStr {
        match self {
            Self::Optimal => c"optimal",
            Self::Converged => c"converged",
            Self::Limit => c"limit",
            Self::Stalled => c"stalled",
            Self::Infeasible => c"infeasible",
            Self::Unbounded => c"unbounded",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name().to_str().map_err(|_| fmt::Error)?)
    }
}

/// The outcome of a solve: `bound <= optimum <= objective`, rounding included.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// How the solve ended.
    pub status: Status,
    /// The cost of the answer handed back; `+inf` if no feasible one was found.
    pub objective: f64,
    /// No answer costs less than this; `-inf` if the method has no bound.
    pub bound: f64,
    /// `(objective - bound) / max(|objective|, |bound|)`: 0 if they are equal, else infinite if
    /// either is.
    pub gap: f64,
    /// Iterations since the problem last changed.
    pub iterations: u64,
    /// Work since the problem last changed, in the solver's own unit.
    pub work: u64,
    /// Whether a full store cost some progress, as when cuts were merged. The bound still holds.
    pub degraded: bool,
}

impl Report {
    pub(crate) fn new(status: Status, objective: f64, bound: f64, iterations: u64, work: u64) -> Self {
        let gap = if objective == bound {
            0.0
        } else if objective.is_finite() && bound.is_finite() {
            (objective - bound) / larger(objective.abs(), bound.abs())
        } else {
            f64::INFINITY
        };
        Self { status, objective, bound, gap, iterations, work, degraded: false }
    }

    /// The report, unless it contradicts itself or there has been a fault since the solver was `set_up`.
    pub(crate) fn checked(self, set_up: Checkpoint) -> Result<Self> {
        set_up.check()?;
        if self.bound <= self.objective { Ok(self) } else { Err(broken(INTERNAL)) }
    }

    /// This report combined with an `earlier` solve of the same problem: the better objective, the
    /// better bound, and the effort of both. The status stays.
    #[cfg(feature = "std")]
    pub(crate) fn after(&self, earlier: &Self) -> Self {
        let (objective, bound) = (self.objective.min(earlier.objective), self.bound.max(earlier.bound));
        let (iterations, work) = (self.iterations + earlier.iterations, self.work + earlier.work);
        Self { degraded: self.degraded, ..Self::new(self.status, objective, bound, iterations, work) }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "status      {}", self.status)?;
        writeln!(out, "objective   {:?}", self.objective)?;
        writeln!(out, "bound       {:?}", self.bound)?;
        writeln!(out, "gap         {:.2e}", self.gap)?;
        write!(out, "iterations  {}", self.iterations)
    }
}
