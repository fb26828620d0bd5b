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
use crate::numeric::vector::{add_scaled, copy, norm};

/// Half of the repeats that make a stall.
const REPEATS_BEFORE_LOOK: u64 = 4;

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

    /// From afar, an optimum very near the origin looks like one of 0 there. So before a stall or a
    /// descent passes for that, one point is taken much nearer.
    pub fn is_looking_closer(&self) -> bool {
        let Progress { repeats, sizes, .. } = self.progress;
        (sizes.needs_look || (repeats == REPEATS_BEFORE_LOOK && sizes.is_at_origin))
            && self.line_search == LineSearch::None
    }

    /// A descent tries the origin, and next a step down the slope there. A stall shrinks the chosen point,
    /// or takes that step if it is the origin.
    pub fn look_closer(&mut self) {
        let is_descent = core::mem::take(&mut self.progress.sizes.needs_look);
        if is_descent {
            self.scale.looks += 1;
            self.point.fill(T::ZERO);
        }
        if !(is_descent && self.scale.looks == 1) && self.point.iter().all(|&entry| entry == T::ZERO) {
            let slope = self.store.slope(self.store.newest);
            add_scaled(self.point, -T::EPSILON / norm(slope), slope);
        }
        self.point.iter_mut().for_each(|entry| *entry *= T::EPSILON);
        self.region.tidy(self.point);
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
