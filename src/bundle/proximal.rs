//! Minimises a convex `f` by the proximal bundle method, with the weight control of Kiwiel,
//! "Proximity control in bundle methods for convex nondifferentiable minimization" (1990).
//!
//! The next point minimises the model plus `u |x - centre|^2 / 2`. The centre follows only when `f`
//! falls by a share of what the model predicted. There is no lower bound.
//!
//! A small prediction shows only that no short step helps. So the method goes on until the weighted
//! sum of its cuts also rules out a gain anywhere within a long reach of the centre.

use super::store::Role;
use super::{Bundle, Flow, MASTER_SHARE, Poll};
use crate::api::report::Status;
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{dot, norm, subtract, sum};

/// The share of the predicted decrease that moves the centre.
const SERIOUS: f32 = 0.1;
/// The share that shows that the model is good enough for longer steps.
const TRUSTED: f32 = 0.5;
/// A decrease of this many roundings of `f` cannot be told from none.
const NOISE: f32 = 8.0;
/// The most that one step changes the weight by.
const MAX_CHANGE: f32 = 10.0;
/// The reach is this many times the norm of the centre, or of 1 if that is more.
const REACH: f32 = 2.0;

#[derive(Clone, Copy)]
pub(super) struct Proximity<T> {
    centre_value: T,
    predicted: T,
    /// Estimates how much `f` varies around the centre.
    variation: T,
    /// Serious steps in a row at this weight, or minus the null steps.
    streak: i32,
    /// A centre past this has run off.
    horizon: T,
    /// Of the last step: whether it moved the centre, and its prediction if it fell short of that.
    moved: bool,
    tested: T,
    /// The weight that the last step called for. The master problem's may be lower for a while.
    stiffness: T,
    /// Whether the master problem is back at that weight, since no longer step helps.
    is_restored: bool,
    /// The most that the cuts allow to be gained within reach of the centre.
    within_reach: T,
}

impl<T: Real> Proximity<T> {
    pub const NEW: Self = Self {
        centre_value: T::ZERO,
        predicted: T::ZERO,
        variation: T::INFINITY,
        streak: 0,
        horizon: T::ZERO,
        moved: true,
        tested: T::INFINITY,
        stiffness: T::ONE,
        is_restored: false,
        within_reach: T::INFINITY,
    };
}

pub(super) fn add<T: Real>(bundle: &mut Bundle<T>, _: Role, value: T, slope: &[T]) -> bool {
    let Bundle { store, master, point, progress, proximity: state, .. } = bundle;
    let (mut moved, mut tested) = (true, T::INFINITY);
    if store.length == 0 {
        let size = larger(norm(point), T::ONE);
        (master.stiffness, state.horizon) = (norm(slope) / size, size / (T::EPSILON * T::EPSILON));
    } else {
        subtract(master.slope, store.centre, point);
        let decrease = state.centre_value - value;
        let error = decrease - dot(slope, master.slope);
        moved = decrease > T::ZERO && decrease >= T::from(SERIOUS) * state.predicted;
        if decrease < T::from(TRUSTED) * state.predicted {
            tested = state.predicted;
        }
        master.stiffness = state.next_stiffness(master.stiffness, moved, decrease, error);
    }
    if moved {
        store.move_centre(point);
        (state.centre_value, state.within_reach) = (value, T::INFINITY);
        if norm(point) > state.horizon {
            progress.verdict = Some(Status::Unbounded);
        }
    }
    master.add(store, Role::Objective, point, value, slope);
    *state = Proximity { moved, tested, stiffness: master.stiffness, is_restored: false, ..*state };
    true
}

pub(super) fn choose<T: Real>(bundle: &mut Bundle<T>, poll: Poll) -> Flow {
    // A decrease that rounding would hide tests nothing, so the step is lengthened until one shows.
    loop {
        let outlook = predict(bundle, poll)?;
        let (stiffness, state) = (&mut bundle.master.stiffness, &mut bundle.proximity);
        if outlook == Outlook::Visible || state.is_restored {
            break;
        } else if outlook == Outlook::Hidden && *stiffness > state.stiffness * T::EPSILON {
            *stiffness *= T::ONE / T::from(MAX_CHANGE * MAX_CHANGE);
        } else {
            (state.tested, state.is_restored) = (T::ZERO, true);
            if core::mem::replace(stiffness, state.stiffness) == state.stiffness {
                break;
            }
        }
        poll()?;
    }
    // A small prediction that came true may only mean that the weight is too large. It counts once
    // a step has fallen short of one.
    let (progress, Proximity { predicted, tested, moved, within_reach, .. }) =
        (&mut bundle.progress, bundle.proximity);
    (progress.predicted, progress.within_reach) = (larger(tested, predicted).wide(), within_reach.wide());
    if moved {
        progress.note_progress(predicted.wide());
    } else {
        progress.note_gap(predicted.wide());
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outlook {
    /// The predicted decrease is more than rounding.
    Visible,
    /// It is not, but a longer step may show one.
    Hidden,
    /// The slopes cancel as far as the master problem can tell.
    Flat,
}

/// Chooses the next point.
fn predict<T: Real>(bundle: &mut Bundle<T>, poll: Poll) -> Flow<Outlook> {
    let Bundle { store, master, region, point, proximity: state, .. } = bundle;
    master.solve(store, region, T::from(MASTER_SHARE) * state.predicted, point, poll)?;
    let distance = store.look_at(point);
    let mean = |values: &[T]| sum(store.weighted().map(|(slot, weight)| weight * values.at(slot)));
    let error = larger(state.centre_value - mean(store.values), T::ZERO);
    let noise =
        T::from(NOISE) * T::EPSILON * (state.centre_value.abs() + mean(store.norms) * norm(store.centre));
    state.predicted = error + larger(-store.along(master.slope), master.stiffness * distance * distance);
    let reach = T::from(REACH) * larger(norm(store.centre), T::ONE);
    state.within_reach = smaller(error + region.fall(master.slope, store.centre, reach), state.within_reach);
    if !state.moved {
        state.variation = smaller(state.variation, master.stiffness * distance + error);
    }
    Ok(if master.stiffness * distance <= (T::from(NOISE) * T::EPSILON).sqrt() * mean(store.norms) {
        Outlook::Flat
    } else if state.predicted <= noise {
        Outlook::Hidden
    } else {
        Outlook::Visible
    })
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
            self.streak = if next == stiffness { self.streak.min(0).saturating_sub(1) } else { -1 };
        }
        next
    }
}
