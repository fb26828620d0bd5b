//! Minimises a convex `f` over a bounded domain by the level method, in the restricted-memory form
//! of Ben-Tal and Nemirovski, "Non-Euclidean restricted memory level method" (2005).
//!
//! A phase fixes a centre and a level between the bound and the objective. Each point is the one
//! nearest the centre where the model is at most the level. That is a proximal step with the level
//! as one more cut, once the weight is small enough for that cut to be active. Where no weight is,
//! the cuts prove a better bound.

use super::status::MIN_PROGRESS;
use super::store::Role;
use super::{Bundle, Flow, MASTER_SHARE, Poll};
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::scalar::larger;
use crate::numeric::vector::norm;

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
}

pub(super) fn add<T: Real>(bundle: &mut Bundle<T>, _: Role, value: T, slope: &[T]) -> bool {
    let Bundle { store, master, region, point, progress, phase, direction, .. } = bundle;
    let first = store.length == 0;
    if first {
        store.move_centre(point);
        store.limit += 1;
        master.stiffness = norm(slope) / larger(region.radius(point), T::EPSILON);
    }
    master.add(store, Role::Objective, point, value, slope);
    if first {
        direction.fill(T::ZERO);
        master.add(store, Role::Level, point, value, direction);
        progress.raise_bound(store.least(region, Role::Objective, direction));
    }
    (phase.attempts, phase.is_solving) = (ATTEMPTS, false);
    true
}

pub(super) fn choose<T: Real>(bundle: &mut Bundle<T>, poll: Poll) -> Flow {
    const LEVEL: usize = 1;
    let Bundle { store, master, region, point, best, progress, phase, direction, .. } = bundle;
    while phase.attempts > 0 {
        let gap = progress.record.gap();
        if !phase.is_solving
            && (progress.record.objective <= phase.goals.0 || progress.record.bound >= phase.goals.1)
        {
            let level = progress.record.bound + LEVEL_SHARE * gap;
            let toward = |from: f64| from + PHASE_SHARE * (level - from);
            (phase.goals, phase.distance) =
                ((toward(progress.record.objective), toward(progress.record.bound)), 0.0);
            store.move_centre(best);
            store.values.set(LEVEL, T::narrow(level));
        }
        phase.is_solving = true;
        master.solve(store, region, T::from(MASTER_SHARE) * T::narrow(gap), point, poll)?;
        (phase.attempts, phase.is_solving) = (phase.attempts - 1, false);
        progress.raise_bound(store.least(region, Role::Objective, direction));
        if progress.record.bound >= phase.goals.1 && progress.record.gap() < gap {
            poll()?;
            continue;
        }
        // A weight far too small costs precision, and one too large misses the level.
        let slack = store.weights.at(LEVEL);
        let radius = region.radius(store.centre);
        if slack > T::ZERO || master.stiffness * radius * radius <= T::narrow(gap) * T::from(0.01) {
            master.stiffness *= if slack > T::from(0.9) && slack < T::ONE { T::from(2.0) } else { T::ONE };
            break;
        }
        master.stiffness *= T::from(0.25);
        poll()?;
    }
    let distance = store.look_at(point).wide();
    if distance > phase.distance * (1.0 + MIN_PROGRESS) {
        phase.distance = distance;
        progress.note_progress(progress.record.gap());
    }
    Ok(())
}
