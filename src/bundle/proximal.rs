//! Minimises a convex `f` by the proximal bundle method, with the weight control of Kiwiel,
//! "Proximity control in bundle methods for convex nondifferentiable minimization" (1990).
//!
//! The next point minimises the model plus `u |x - centre|^2 / 2`. The centre follows only when `f`
//! falls by a share of what the model predicted. There is no lower bound.

use super::store::Role;
use super::{Bundle, MASTER_SHARE};
use crate::real::Real;
use crate::report::Status;
use crate::scalar::{larger, smaller};
use crate::vector::{Total, dot, norm, subtract, sum};

/// The share of the predicted decrease that moves the centre.
const SERIOUS: f32 = 0.1;
/// The share that shows that the model is good enough for longer steps.
const TRUSTED: f32 = 0.5;
/// The most that one step changes the weight by.
const MAX_CHANGE: f32 = 10.0;

#[derive(Clone, Copy)]
pub(super) struct Proximity<T> {
    centre_value: T,
    predicted: T,
    /// Estimates how much `f` varies around the centre.
    variation: T,
    /// Serious steps in a row at this weight, or minus the null steps.
    streak: i32,
    /// Until a step fails, the weight may be far too large, and the predicted decrease too small.
    has_failed: bool,
    /// A centre past this has run off.
    horizon: T,
}

impl<T: Real> Proximity<T> {
    pub const NEW: Self = Self {
        centre_value: T::ZERO,
        predicted: T::ZERO,
        variation: T::INFINITY,
        streak: 0,
        has_failed: false,
        horizon: T::ZERO,
    };
}

pub(super) fn step<T: Real>(bundle: &mut Bundle<T>, _: Role, value: T, slope: &[T]) {
    let Bundle { store, master, region, point, record, proximity: state, .. } = bundle;
    let mut moved = true;
    if store.length == 0 {
        let size = larger(norm(point), T::ONE);
        (master.stiffness, state.horizon) = (norm(slope) / size, size / (T::EPSILON * T::EPSILON));
    } else {
        subtract(master.slope, store.centre, point);
        let error = state.centre_value - value - dot(slope, master.slope);
        moved =
            value < state.centre_value && state.centre_value - value >= T::from(SERIOUS) * state.predicted;
        master.stiffness = state.next_stiffness(master.stiffness, moved, state.centre_value - value, error);
    }
    if moved {
        store.move_centre(point);
        state.centre_value = value;
        if norm(point) > state.horizon {
            record.verdict = Some(Status::Unbounded);
        }
    }
    master.add(store, Role::Objective, point, value, slope);
    master.solve(store, region, T::from(MASTER_SHARE) * state.predicted, point);

    let distance = store.look_at(point);
    let model = sum(store.weighted().map(|(slot, weight)| weight * store.values.at(slot)));
    let error = larger(state.centre_value - model, T::ZERO);
    let fall = dot(master.slope, store.centre) - dot(master.slope, point);
    state.predicted = error + larger(fall, master.stiffness * distance * distance);
    if moved {
        record.note_progress(state.predicted.wide());
    } else {
        record.note_left(state.predicted.wide());
        state.variation = smaller(state.variation, master.stiffness * distance + error);
    }
    let is_stuck = point.iter().zip(&*store.centre).all(|(point, centre)| point == centre);
    record.predicted = if state.has_failed || is_stuck { state.predicted.wide() } else { f64::INFINITY };
}

impl<T: Real> Proximity<T> {
    /// `error` is how far the new cut lies below `f` at the centre.
    fn next_stiffness(&mut self, stiffness: T, serious: bool, decrease: T, error: T) -> T {
        let (two, change) = (T::from(2.0), T::from(MAX_CHANGE));
        // The weight that fits a parabola through the last step.
        let fitted = two * stiffness * (T::ONE - decrease / self.predicted);
        let mut next = stiffness;
        if serious {
            if decrease >= T::from(TRUSTED) * self.predicted && self.streak > 0 {
                next = larger(fitted, stiffness / change);
            } else if self.streak > 3 {
                next = stiffness / two;
            }
            self.variation = larger(self.variation, two * self.predicted);
            self.streak = if next == stiffness { self.streak.max(0).saturating_add(1) } else { 1 };
        } else {
            if error > larger(self.variation, change * self.predicted) && self.streak < -3 {
                next = smaller(fitted, stiffness * change);
            }
            self.has_failed = true;
            self.streak = if next == stiffness { self.streak.min(0).saturating_sub(1) } else { -1 };
        }
        next
    }
}
