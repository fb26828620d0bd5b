//! Minimises a convex `f` over a bounded domain by the level method, in the restricted-memory form
//! of Ben-Tal and Nemirovski, "Non-Euclidean restricted memory level method" (2005).
//!
//! A phase fixes a centre and a level between the bound and the objective. Each point is the one
//! nearest the centre where the model is at most the level. That is a proximal step with the level
//! as one more cut, once the weight is small enough for that cut to be active. Where no weight is,
//! the cuts prove a better bound.

use crate::bundle::master::poll::{Flow, Poll};
use crate::bundle::master::stabilised::{MASTER_SHARE, Master};
use crate::bundle::model::region::Region;
use crate::bundle::model::store::Role;
use crate::bundle::progress::MIN_PROGRESS;
use crate::bundle::state::State;
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::scalar::larger;

/// The level lies this share of the gap above the bound.
const LEVEL_SHARE: f64 = 0.5;
/// A phase ends when the objective or the bound has come this share of the way to the level.
const PHASE_SHARE: f64 = 0.5;
/// The most master problems for one cut.
const ATTEMPTS: usize = 60;

#[derive(Clone, Copy)]
pub(super) struct Phase {
    /// The objective and the bound that end the phase.
    goals: (f64, f64),
    /// The furthest that a point of this phase has been from the centre.
    distance: f64,
    /// The master problems that the latest cut may still take.
    attempts: usize,
    /// Whether a stop came within one of them.
    is_solving: bool,
}

impl Phase {
    pub const NEW: Self =
        Self { goals: (f64::INFINITY, f64::NEG_INFINITY), distance: 0.0, attempts: 0, is_solving: false };

    pub fn add<T: Real>(&mut self, state: &mut State<T>, value: T, slope: &[T]) -> bool {
        let State { store, master, region, point, progress, direction, .. } = state;
        let first = store.length == 0;
        master.metric.observe(slope, direction);
        if first {
            store.move_centre(point);
            store.limit += 1;
            master.prox_weight = master.metric.steepness(slope, direction)
                / larger(radius(master, region, point, direction), T::EPSILON);
        }
        master.add(store, Role::Objective, point, value, slope);
        if first {
            direction.fill(T::ZERO);
            master.add(store, Role::Level, point, value, direction);
            progress.raise_bound(store.least(region, Role::Objective, direction), store);
        }
        (self.attempts, self.is_solving) = (ATTEMPTS, false);
        true
    }

    pub fn choose<T: Real>(&mut self, state: &mut State<T>, poll: Poll) -> Flow {
        const LEVEL: usize = 1;
        let State { store, master, region, point, best, progress, direction, .. } = state;
        while self.attempts > 0 {
            let gap = progress.record.gap();
            if !self.is_solving
                && (progress.record.objective <= self.goals.0 || progress.record.bound >= self.goals.1)
            {
                let level = progress.record.bound + LEVEL_SHARE * gap;
                let toward = |from: f64| from + PHASE_SHARE * (level - from);
                (self.goals, self.distance) =
                    ((toward(progress.record.objective), toward(progress.record.bound)), 0.0);
                store.move_centre(best);
                master.review_scales(store);
                store.values.set(LEVEL, T::narrow(level));
            }
            self.is_solving = true;
            master.solve(store, region, T::from(MASTER_SHARE) * T::narrow(gap), point, poll)?;
            (self.attempts, self.is_solving) = (self.attempts - 1, false);
            progress.raise_bound(store.least(region, Role::Objective, direction), store);
            if progress.record.bound >= self.goals.1 && progress.record.gap() < gap {
                poll()?;
                continue;
            }
            // A weight far too small costs precision, and one too large misses the level.
            let slack = store.weights.at(LEVEL);
            let radius = radius(master, region, store.centre, direction);
            if slack > T::ZERO || master.prox_weight * radius * radius <= T::narrow(gap) * T::from(0.01) {
                master.prox_weight *=
                    if slack > T::from(0.9) && slack < T::ONE { T::from(2.0) } else { T::ONE };
                break;
            }
            master.prox_weight *= T::from(0.25);
            poll()?;
        }
        let distance = master.metric.length(store.look_at(point), direction).wide();
        if distance > self.distance * (1.0 + MIN_PROGRESS) {
            self.distance = distance;
            progress.note_progress(progress.record.gap());
        }
        Ok(())
    }
}

/// The longest step from `centre` within the domain.
fn radius<T: Real>(master: &mut Master<T>, region: &Region<T>, centre: &[T], step: &mut [T]) -> T {
    if master.metric.is_plain {
        return region.radius(centre);
    }
    for (step, ((lower, upper), &centre)) in step.iter_mut().zip(region.bounds().zip(centre)) {
        *step = larger(upper - centre, centre - lower);
    }
    master.metric.length(step, master.scratch)
}
