//! What the sweeps have established since the problem last changed, and the status that follows.

use super::trivial_bounds::TrivialBounds;
use crate::api::budget::{Budget, Terms};
use crate::api::record::{Record, StallWindow};
use crate::api::report::Status;
use crate::grid::layout::model::Model;
use crate::grid::problem::spec::CostType;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::scalar::{larger, smaller};

pub(super) const USUAL_GAP: f64 = 1e-3;
/// A solve gives up when this many sweeps close less than `MIN_PROGRESS` of what is left to close. At that
/// rate, closing the rest would take ten thousand sweeps or more.
const STALL_SWEEPS: u64 = 100;
const MIN_PROGRESS: f64 = 0.01;

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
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

    /// Counts a whole sweep, whose rows and columns had minima that sum to so many `units`.
    pub fn add_sweep(&mut self, model: &Model, units: i128) {
        self.sweeps += 1;
        self.record.iterations = self.sweeps.div_ceil(2);
        let mut bound = (self.trivial.lower + Enclosure::from_integer(units) * model.format.unit()).lower();
        if model.cost_type != CostType::F32 && model.pair.integral && model.edge_range.is_none() {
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

    /// `Stalled` or `Converged`, if a window of sweeps ends here that gained too little.
    pub fn stall(&mut self, model: &Model, budget: &Budget) -> Option<Status> {
        let now = StallWindow { iterations: self.sweeps, ..self.record.window() };
        let start = self.window.close(now, STALL_SWEEPS)?;
        let rise = now.bound - start.bound;
        if now.objective == f64::INFINITY {
            return (rise <= MIN_PROGRESS * (self.trivial.upper - now.bound)).then_some(Status::Stalled);
        }
        if rise + (start.objective - now.objective) > MIN_PROGRESS * self.shortfall(budget, now.objective) {
            return None;
        }
        // Each cell can lose about a unit to its cost and to each of its edges.
        let cells = model.geometry.width * model.geometry.height;
        let rounding =
            3.0 * cells as f64 * model.format.unit() + f64::from(4.0 * f32::EPSILON) * self.excess();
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
                    let status = progress.stall(model, &budget);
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
