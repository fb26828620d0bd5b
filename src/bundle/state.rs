//! What all methods share: the cuts, the master problems, the points and the progress.

use super::progress::Progress;
use super::scale::LocalScale;
use super::spec::LineSearch;
use crate::api::report::Status;
use crate::bundle::master::stabilised::Master;
use crate::bundle::master::tableau::Tableau;
use crate::bundle::model::region::{Kind, Region};
use crate::bundle::model::store::Store;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;
use crate::numeric::scalar::larger;
use crate::numeric::vector::copy;

pub(crate) struct State<'a, T> {
    pub region: Region<'a, T>,
    pub store: Store<'a, T>,
    pub master: Master<'a, T>,
    pub tableau: Tableau<'a, T>,
    /// The point to evaluate next.
    pub point: &'a mut [T],
    pub best: &'a mut [T],
    /// `f` at the best point.
    pub best_value: T,
    /// The line of a search, and otherwise scratch.
    pub direction: &'a mut [T],
    pub scale: LocalScale<T>,
    pub progress: Progress,
    /// Whether a stop has left `point` half chosen. It is in the domain all the same.
    pub is_choosing: bool,
    /// Whether the caller owes the step of a line search.
    pub awaits_step: bool,
    pub check_cuts: bool,
    pub lambda: f64,
    pub line_search: LineSearch,
}

impl<T: Real> State<'_, T> {
    /// Keeps the current point, where `f` is `value` and the objective has this `penalty` besides, if it is the best.
    pub fn consider(&mut self, value: T, penalty: f64) -> bool {
        // An objective is rounded up, also when it overflows.
        let objective = (Enclosure::exact(value.wide()) + larger(penalty, f64::MIN)).upper();
        let better =
            self.progress.record.lower_objective(if objective < f64::MIN { f64::MIN } else { objective });
        self.progress.highest = larger(objective, self.progress.highest);
        if better {
            copy(self.best, self.point);
            self.best_value = value;
        }
        better
    }

    /// An oracle is never asked about a point that has overflowed.
    pub fn stay_finite(&mut self) {
        if self.point.iter().fold(false, |found, value| found | !value.is_finite()) {
            copy(self.point, self.best);
            self.awaits_step = false;
            self.progress.outcome.get_or_insert(Status::Stalled);
        }
    }

    pub fn max_step(&self) -> T {
        if self.region.kind == Kind::Free { T::INFINITY } else { T::ONE }
    }
}
