//! Minimises `lambda * penalty + f` by the bundle method for risk minimisation, with or without
//! a line search: Algorithms 1.3 and 1.4 of Franc, Sonnenburg and Werner, "Cutting-plane methods in
//! machine learning" (2011). Only `f` is modelled by cuts; the penalty stabilises the steps.

use crate::bundle::check::check_step;
use crate::bundle::master::poll::{Flow, Poll};
use crate::bundle::master::stabilised::MASTER_SHARE;
use crate::bundle::model::region::Kind;
use crate::bundle::model::store::{Aggregate, Role};
use crate::bundle::spec::LineSearch;
use crate::bundle::state::State;
use crate::error::Result;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{add_scaled, copy, count, dot, dot_error, norm, subtract, sum};

/// After an exact search, the cut is made this share of the way on to the model's minimiser.
const CUT_SHARE: f32 = 0.1;
/// The shortest first probe of a search by the oracle.
const SHORTEST_PROBE: f32 = 0.02;

/// The line search by the oracle. The line runs from the best point to the model's minimiser.
pub(super) struct Probe<T> {
    /// The share of that line at which the next probe is made.
    share: T,
}

impl<T: Real> Probe<T> {
    pub const NEW: Self = Self { share: T::ONE };

    pub fn add(&mut self, state: &mut State<T>, value: T, slope: &[T]) -> bool {
        let first = state.store.length == 0;
        state.master.add(&mut state.store, Role::Objective, state.point, value, slope);
        !(state.line_search == LineSearch::Oracle && !first && self.probe_further(state, slope))
    }

    pub fn choose(&mut self, state: &mut State<T>, poll: Poll) -> Flow {
        let gap = state.progress.record.gap();
        let tolerance = if gap.is_finite() { T::from(MASTER_SHARE) * T::narrow(gap) } else { T::ZERO };
        state.master.solve(&mut state.store, &state.region, tolerance, state.point, poll)?;
        let bound = bound(state);
        state.progress.raise_bound(bound, &mut state.store);

        subtract(state.direction, state.point, state.best);
        match state.line_search {
            LineSearch::None => {}
            LineSearch::Oracle => move_from_best(state, self.share),
            LineSearch::Caller => state.awaits_step = true,
        }
        Ok(())
    }

    /// Goes on along the line while the objective still falls there. Once it rises, the last cut lifts
    /// the model at its minimiser above the best objective, which is what convergence needs.
    fn probe_further(&mut self, state: &mut State<T>, slope: &[T]) -> bool {
        let rise = dot(slope, state.direction) + state.master.prox_weight * dot(state.point, state.direction);
        let share = self.share;
        if rise < T::ZERO && share < T::ONE {
            state.direction.iter_mut().for_each(|entry| *entry *= T::ONE - share);
            self.share = smaller(share * T::from(2.0), T::ONE);
            add_scaled(state.point, self.share, state.direction);
            state.region.tidy(state.point);
            return true;
        }
        if state.best != state.point {
            self.share = larger(share * T::from(0.7), T::from(SHORTEST_PROBE));
        }
        false
    }
}

/// `lambda` times the penalty at `point`, rounded up.
pub(super) fn penalty<T: Real>(state: &State<T>, point: &[T]) -> f64 {
    let (value, error) = if state.master.entropy.is_some() {
        let value = sum(point.iter().filter(|&&share| share > T::ZERO).map(|&share| share * share.ln()));
        (value, count::<T>(point.len() + 4) * T::EPSILON)
    } else {
        (dot(point, point) * T::from(0.5), dot_error(point.len()))
    };
    (value + value.abs() * error).wide() * state.lambda
}

/// Takes the caller's step along the line, where `f` is `value`.
pub(super) fn take_step<T: Real>(state: &mut State<T>, step: T, value: T) -> Result<()> {
    check_step(state, step, value)?;
    move_from_best(state, step);
    let covered = if state.consider(value, penalty(state, state.point)) { step } else { T::ZERO };
    move_from_best(state, T::from(CUT_SHARE) * (T::ONE - covered));
    state.awaits_step = false;
    state.stay_finite();
    Ok(())
}

fn move_from_best<T: Real>(state: &mut State<T>, share: T) {
    copy(state.point, state.best);
    add_scaled(state.point, share, state.direction);
    state.region.tidy(state.point);
}

/// At most the least of the penalty plus the cut that the weights prove. `state.point` is the
/// master's answer; the bound does not rely on its accuracy.
fn bound<T: Real>(state: &mut State<T>) -> f64 {
    let State { store, master, region, point, direction: slope, .. } = state;
    let Some(Aggregate { value, slope_error }) = store.aggregate(Role::Objective, slope) else {
        return f64::NEG_INFINITY;
    };
    let (lambda, half, error) = (master.prox_weight, T::from(0.5), dot_error::<T>(slope.len()));
    let (least, allowance) = if master.entropy.is_some() {
        let lowest = slope.iter().copied().fold(T::INFINITY, smaller);
        let log_sum = lambda * sum(slope.iter().map(|&slope| ((lowest - slope) / lambda).exp())).ln();
        let error = count::<T>(slope.len() + 8) * T::EPSILON;
        (lowest - log_sum, slope_error + error * (lambda + log_sum) + T::EPSILON * lowest.abs())
    } else if region.kind == Kind::Simplex {
        // The tangent at any point lies below the function, and is least at a vertex.
        let lowest = slope
            .iter()
            .zip(&**point)
            .map(|(&slope, &share)| slope + lambda * share)
            .fold(T::INFINITY, smaller);
        (lowest - half * lambda * dot(point, point), slope_error + error * (lambda + norm(slope)))
    } else {
        let minimiser = &mut *master.slope;
        minimiser.iter_mut().zip(&**slope).for_each(|(value, &slope)| *value = -slope / lambda);
        region.clamp(minimiser);
        let (size, square) = (norm(minimiser), half * lambda * dot(minimiser, minimiser));
        // The least value moves with the slope at the rate `minimiser`, which moves at `1 / lambda`.
        (
            square + dot(slope, minimiser),
            slope_error * (size + slope_error / lambda) + error * (square + norm(slope) * size),
        )
    };
    (Enclosure::exact(value.wide()) + least.wide() - allowance.wide()).lower()
}
