//! What a method has established since the problem last changed, and the status that follows.

use super::trivial_bounds::TrivialBounds;
use crate::api::budget::{Budget, Terms};
use crate::api::record::{Record, StallWindow};
use crate::api::report::Status;
use crate::grid::problem::format::Format;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::simd::HAS_VECTORS;

pub(crate) const USUAL_GAP: f64 = 1e-3;
/// The most work between two polls of the stop callback, unless a single step is more.
pub(crate) const POLL_WORK: usize = if HAS_VECTORS { 8192 } else { 512 };
/// The limit of a budget that has none is the work of this many sweeps.
pub(crate) const USUAL_SWEEPS: u64 = 1 << 16;
/// A solve gives up when this many sweeps close less than `MIN_PROGRESS` of what is left to close. At that
/// rate, closing the rest would take ten thousand sweeps or more.
const STALL_SWEEPS: u64 = 100;
const MIN_PROGRESS: f64 = 0.01;

#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub trivial: TrivialBounds,
    pub record: Record,
    pub sweeps: u64,
    /// It counts sweeps.
    window: StallWindow,
}

impl Progress {
    pub fn new(trivial: TrivialBounds) -> Self {
        let bound = if trivial.infeasible { f64::INFINITY } else { trivial.lower.lower() };
        let record = Record { bound, ..Record::NEW };
        Self { trivial, record, sweeps: 0, window: record.window() }
    }

    /// Notes that no labelling costs less than so many `units` above the cheapest terms.
    pub fn raise_bound(&mut self, units: i128, format: &Format, is_integral: bool) {
        let mut bound = (self.trivial.lower + Enclosure::from_integer(units) * format.unit()).lower();
        if is_integral {
            bound = libm::ceil(bound);
        }
        if bound > self.trivial.upper {
            self.record.bound = f64::INFINITY;
        } else {
            self.record.raise_bound(bound);
        }
    }

    /// No optimal labelling costs more than this above the cheapest terms.
    pub fn excess(&self) -> f64 {
        let upper = smaller(self.record.objective, self.trivial.upper);
        larger((Enclosure::exact(upper) - self.trivial.lower).upper(), 0.0)
    }

    pub fn terms(&self) -> Terms {
        let TrivialBounds { lower: cheapest, magnitude, .. } = self.trivial;
        // An objective of as many terms rounds about as much as the sum of the cheapest.
        let rounding = 2.0 * (cheapest.upper() - cheapest.lower()) + 8.0 * f64::EPSILON * magnitude;
        Terms { least: cheapest.lower(), rounding }
    }

    /// `Optimal` or `Infeasible`, if the bound proves either of labels that cost `objective`.
    pub fn proof(&self, budget: &Budget, objective: f64) -> Option<Status> {
        if self.record.bound == f64::INFINITY {
            return Some(Status::Infeasible);
        }
        (self.shortfall(budget, objective) <= 0.0).then_some(Status::Optimal)
    }

    fn shortfall(&self, budget: &Budget, objective: f64) -> f64 {
        budget.shortfall(USUAL_GAP, &Record { objective, ..self.record }.report(Status::Limit), self.terms())
    }

    /// `Stalled` or `Converged`, if a window of sweeps ends here that gained too little. The problem has so many
    /// cells and edges, its `terms`.
    pub fn stall(&mut self, terms: u64, format: &Format, budget: &Budget) -> Option<Status> {
        let now = StallWindow { iterations: self.sweeps, ..self.record.window() };
        let start = self.window.close(now, STALL_SWEEPS)?;
        let rise = now.bound - start.bound;
        if now.objective == f64::INFINITY {
            return (rise <= MIN_PROGRESS * (self.trivial.upper - now.bound)).then_some(Status::Stalled);
        }
        if rise + (start.objective - now.objective) > MIN_PROGRESS * self.shortfall(budget, now.objective) {
            return None;
        }
        // Each term can lose about a unit.
        let rounding = terms as f64 * format.unit() + f64::from(4.0 * f32::EPSILON) * self.excess();
        Some(if self.record.gap() <= rounding { Status::Stalled } else { Status::Converged })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::fixture::Sample;

    #[test]
    fn a_window_that_gains_too_little_ends_the_solve() {
        Sample::all().next().unwrap().with_model(|model| {
            // In its second window the bound rises by so much, with this gap left.
            let after = |rise: f64, gap: f64| {
                let (mut progress, budget) =
                    (Progress::new(TrivialBounds::default()), Budget::new().gap(0.0));
                progress.record.objective = rise + gap;
                [STALL_SWEEPS, 2 * STALL_SWEEPS - 1, 2 * STALL_SWEEPS].map(|sweeps| {
                    progress.sweeps = sweeps;
                    let status = progress.stall(3 * 4 * 18, &model.format, &budget);
                    progress.record.bound = rise;
                    status
                })
            };
            assert_eq!(after(2.0, 100.0), [None; 3]);
            assert_eq!(after(0.5, 100.0), [None, None, Some(Status::Converged)]);
            assert_eq!(after(0.0, 0.01), [None, None, Some(Status::Stalled)]);
        });
    }
}
