//! Minimises a convex `f` by the proximal bundle method, with a weight control after Kiwiel,
//! "Proximity control in bundle methods for convex nondifferentiable minimization" (1990).
//!
//! The next point minimises the model plus `u |x - centre|^2 / 2`, in the scales of the variables.
//! The centre follows only when `f` falls by a share of what the model predicted. There is no lower bound.
//!
//! A small prediction shows only that no short step helps. So the method goes on until the weighted
//! sum of its cuts also rules out a gain anywhere within a long reach of the centre.

use crate::api::report::Status;
use crate::bundle::master::poll::{Flow, Poll};
use crate::bundle::master::stabilised::MASTER_SHARE;
use crate::bundle::model::store::Role;
use crate::bundle::state::State;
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
/// The most that one step divides the weight by.
const MAX_CHANGE: f32 = 10.0;
/// The reach is this many times the norm of the centre, or of 1 if that is more.
const REACH: f32 = 2.0;
/// A step is long if it is predicted to gain this share of what the cuts allow within reach.
const LONG: f32 = 0.15;
/// With fewer cuts than variables the model stays rough, and an exact master problem over every old cut saves few
/// replies. It is then solved to this share, and a cut may be idle for so many replies and a quarter of all.
const ROUGH_SHARE: f32 = 0.1;
const PATIENCE: u32 = 10;

#[derive(Clone, Copy)]
pub(super) struct Proximity<T> {
    centre_value: T,
    predicted: T,
    /// Serious steps in a row at this weight, or minus the null steps.
    streak: i32,
    /// A centre past this has run off.
    horizon: T,
    /// Of the last step: whether it moved the centre, and its prediction if it fell short of that.
    moved: bool,
    tested: T,
    /// The weight that the last step called for. The master problem's may be lower for a while.
    prox_weight: T,
    /// Whether the master problem is back at that weight, since no longer step helps.
    is_restored: bool,
    /// The most that the cuts allow to be gained within reach of the centre.
    within_reach: T,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Decrease {
    /// The predicted decrease is more than rounding.
    Visible,
    /// It is not, but a longer step may show one.
    Hidden,
    /// The slopes cancel as far as the master problem can tell.
    Flat,
}

impl<T: Real> Proximity<T> {
    pub const NEW: Self = Self {
        centre_value: T::ZERO,
        predicted: T::ZERO,
        streak: 0,
        horizon: T::ZERO,
        moved: true,
        tested: T::INFINITY,
        prox_weight: T::ONE,
        is_restored: false,
        within_reach: T::INFINITY,
    };

    pub fn add(&mut self, state: &mut State<T>, value: T, slope: &[T]) -> bool {
        let State { store, master, point, progress, direction, .. } = state;
        master.metric.observe(slope, direction);
        let (mut moved, mut tested) = (true, T::INFINITY);
        if store.length == 0 {
            let size = larger(norm(point), T::ONE);
            master.metric.steepness(slope, direction);
            (master.prox_weight, self.horizon) = (norm(direction) / size, size / (T::EPSILON * T::EPSILON));
        } else {
            subtract(master.slope, store.centre, point);
            let decrease = self.centre_value - value;
            let error = decrease - dot(slope, master.slope);
            moved = decrease > T::ZERO && decrease >= T::from(SERIOUS) * self.predicted;
            if decrease < T::from(TRUSTED) * self.predicted {
                tested = self.predicted;
            }
            master.prox_weight =
                self.next_prox_weight(master.prox_weight, moved, decrease, error, store.has_merged);
            // A step is only exact to epsilon times `slope / weight`, which is too coarse for a tiny centre.
            let span = smaller(norm(slope) / master.prox_weight, T::ONE);
            let factor = T::from(MAX_CHANGE * MAX_CHANGE);
            if !moved && progress.repeats > 0 && span > factor * larger(norm(point), norm(store.centre)) {
                master.prox_weight *= factor;
            }
        }
        if moved {
            store.move_centre(point);
            (self.centre_value, self.within_reach) = (value, T::INFINITY);
            if norm(point) > self.horizon {
                progress.outcome = Some(Status::Unbounded);
            }
        }
        master.review_scales(store);
        if store.limit < store.dimension {
            store.patience = PATIENCE + (progress.record.iterations / 4).min(1 << 30) as u32;
        }
        master.add(store, Role::Objective, point, value, slope);
        *self = Proximity { moved, tested, prox_weight: master.prox_weight, is_restored: false, ..*self };
        true
    }

    pub fn choose(&mut self, state: &mut State<T>, poll: Poll) -> Flow {
        // A decrease that rounding would hide tests nothing, so the step is lengthened until one shows.
        loop {
            let decrease = self.predict(state, poll)?;
            let prox_weight = &mut state.master.prox_weight;
            if decrease == Decrease::Visible || self.is_restored {
                break;
            } else if decrease == Decrease::Hidden && *prox_weight > self.prox_weight * T::EPSILON {
                *prox_weight *= T::ONE / T::from(MAX_CHANGE * MAX_CHANGE);
            } else {
                (self.tested, self.is_restored) = (T::ZERO, true);
                if core::mem::replace(prox_weight, self.prox_weight) == self.prox_weight {
                    break;
                }
            }
            poll()?;
        }
        // A small prediction that came true may only mean that the weight is too large. It counts once
        // a step has fallen short of one.
        let (progress, Proximity { predicted, tested, moved, within_reach, .. }) =
            (&mut state.progress, *self);
        (progress.predicted, progress.within_reach) = (larger(tested, predicted).wide(), within_reach.wide());
        if moved {
            progress.note_progress(predicted.wide());
        } else {
            progress.note_gap(predicted.wide());
        }
        Ok(())
    }

    /// Chooses the next point.
    fn predict(&mut self, state: &mut State<T>, poll: Poll) -> Flow<Decrease> {
        let State { store, master, region, point, direction, .. } = state;
        let share = if store.limit < store.dimension { ROUGH_SHARE } else { MASTER_SHARE };
        master.solve(store, region, T::from(share) * self.predicted, point, poll)?;
        let distance = master.metric.length(store.look_at(point), direction);
        let size = master.metric.length(store.centre, direction);
        let mean = |values: &[T]| sum(store.weighted().map(|(slot, weight)| weight * values.at(slot)));
        let error = larger(self.centre_value - mean(store.values), T::ZERO);
        let steepness = mean(master.sizes);
        let noise = T::from(NOISE) * T::EPSILON * (self.centre_value.abs() + steepness * size);
        self.predicted = error + larger(-store.along(master.slope), master.prox_weight * distance * distance);
        let reach = T::from(REACH) * larger(size, T::ONE);
        let within_reach =
            error + region.fall(master.slope, store.centre, reach, master.metric.squares, direction);
        if within_reach <= self.within_reach {
            self.within_reach = within_reach;
            store.keep_proof();
        }
        Ok(if master.prox_weight * distance <= (T::from(NOISE) * T::EPSILON).sqrt() * steepness {
            Decrease::Flat
        } else if self.predicted <= noise {
            Decrease::Hidden
        } else {
            Decrease::Visible
        })
    }

    /// `error` is how far the new cut lies below `f` at the centre.
    fn next_prox_weight(
        &mut self,
        prox_weight: T,
        serious: bool,
        decrease: T,
        error: T,
        has_merged: bool,
    ) -> T {
        let (two, share) = (T::from(2.0), decrease / self.predicted);
        let mut next = prox_weight;
        if serious {
            if share >= T::from(TRUSTED) && self.streak > 0 {
                // The weight that fits a parabola through the last step.
                next = larger(two * prox_weight * (T::ONE - share), prox_weight / T::from(MAX_CHANGE));
            } else if self.streak > 3 {
                next = prox_weight / two;
            }
            self.streak = if next == prox_weight { self.streak.max(0).saturating_add(1) } else { 1 };
        } else {
            // Steps that are short already would only creep if they were shortened for every poor cut.
            let is_long = share < -T::from(TRUSTED) || self.predicted >= T::from(LONG) * self.within_reach;
            // Merged cuts predict poorly at any length, so it then takes a far worse cut to blame the step.
            let is_poor = error > self.predicted && (!has_merged || error > self.within_reach);
            if is_long && is_poor && self.streak < -1 {
                next = prox_weight * two;
            }
            self.streak = if next == prox_weight { self.streak.min(0).saturating_sub(1) } else { -1 };
        }
        next
    }
}
