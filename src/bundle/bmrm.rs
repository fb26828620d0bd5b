//! Minimises `lambda * penalty + f` by the bundle method for risk minimisation, with or without
//! a line search: Algorithms 1.3 and 1.4 of Franc, Sonnenburg and Werner, "Cutting-plane methods in
//! machine learning" (2011). Only `f` is modelled by cuts; the penalty stabilises the steps.

use super::region::Kind;
use super::spec::LineSearch;
use super::store::{Aggregate, Role};
use super::{Bundle, Flow, MASTER_SHARE, Poll};
use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{add_scaled, copy, count, dot, dot_error, norm, sum};

/// After an exact search, the cut is made this share of the way on to the model's minimiser.
const CUT_SHARE: f32 = 0.1;
/// The shortest first probe of a search by the oracle.
const SHORTEST_PROBE: f32 = 0.02;

/// Where the line search stands. The line runs from the best point to the model's minimiser.
#[derive(Clone, Copy)]
pub(super) struct Search<T> {
    /// The share of that line at which the next probe is made.
    share: T,
    /// Whether the caller owes a step.
    pub waiting: bool,
}

impl<T: Real> Search<T> {
    pub const NEW: Self = Self { share: T::ONE, waiting: false };
}

/// `lambda` times the penalty at `point`, rounded up.
pub(super) fn penalty<T: Real>(bundle: &Bundle<T>, point: &[T]) -> f64 {
    let (value, error) = if bundle.master.entropy.is_some() {
        let value = sum(point.iter().filter(|&&share| share > T::ZERO).map(|&share| share * share.ln()));
        (value, count::<T>(point.len() + 4) * T::EPSILON)
    } else {
        (dot(point, point) * T::from(0.5), dot_error(point.len()))
    };
    (value + value.abs() * error).wide() * bundle.lambda
}

pub(super) fn add<T: Real>(bundle: &mut Bundle<T>, _: Role, value: T, slope: &[T]) -> bool {
    let first = bundle.store.length == 0;
    bundle.master.add(&mut bundle.store, Role::Objective, bundle.point, value, slope);
    !(bundle.line_search == LineSearch::Oracle && !first && probe_further(bundle, slope))
}

pub(super) fn choose<T: Real>(bundle: &mut Bundle<T>, poll: Poll) -> Flow {
    let gap = bundle.progress.record.gap();
    let tolerance = if gap.is_finite() { T::from(MASTER_SHARE) * T::narrow(gap) } else { T::ZERO };
    bundle.master.solve(&mut bundle.store, &bundle.region, tolerance, bundle.point, poll)?;
    let bound = bound(bundle);
    bundle.progress.raise_bound(bound);

    crate::numeric::vector::subtract(bundle.direction, bundle.point, bundle.best);
    match bundle.line_search {
        LineSearch::None => {}
        LineSearch::Oracle => move_from_best(bundle, bundle.search.share),
        LineSearch::Caller => bundle.search.waiting = true,
    }
    Ok(())
}

/// Takes the caller's step along the line, where `f` is `value`.
pub(super) fn take_step<T: Real>(bundle: &mut Bundle<T>, step: T, value: T) {
    move_from_best(bundle, step);
    let covered = if bundle.consider(value) { step } else { T::ZERO };
    move_from_best(bundle, T::from(CUT_SHARE) * (T::ONE - covered));
    bundle.search.waiting = false;
}

/// Goes on along the line while the objective still falls there. Once it rises, the last cut lifts
/// the model at its minimiser above the best objective, which is what convergence needs.
fn probe_further<T: Real>(bundle: &mut Bundle<T>, slope: &[T]) -> bool {
    let rise = dot(slope, bundle.direction) + bundle.master.stiffness * dot(bundle.point, bundle.direction);
    let share = bundle.search.share;
    if rise < T::ZERO && share < T::ONE {
        bundle.direction.iter_mut().for_each(|entry| *entry *= T::ONE - share);
        bundle.search.share = smaller(share * T::from(2.0), T::ONE);
        add_scaled(bundle.point, bundle.search.share, bundle.direction);
        bundle.region.tidy(bundle.point);
        return true;
    }
    if bundle.best != bundle.point {
        bundle.search.share = larger(share * T::from(0.7), T::from(SHORTEST_PROBE));
    }
    false
}

fn move_from_best<T: Real>(bundle: &mut Bundle<T>, share: T) {
    copy(bundle.point, bundle.best);
    add_scaled(bundle.point, share, bundle.direction);
    bundle.region.tidy(bundle.point);
}

/// At most the least of the penalty plus the cut that the weights prove. `bundle.point` is the
/// master's answer; the bound does not rely on its accuracy.
fn bound<T: Real>(bundle: &mut Bundle<T>) -> f64 {
    let Bundle { store, master, region, point, direction: slope, .. } = bundle;
    let Some(Aggregate { value, doubt }) = store.aggregate(Role::Objective, slope) else {
        return f64::NEG_INFINITY;
    };
    let (lambda, half, error) = (master.stiffness, T::from(0.5), dot_error::<T>(slope.len()));
    let (least, allowance) = if master.entropy.is_some() {
        let lowest = slope.iter().copied().fold(T::INFINITY, smaller);
        let softening = lambda * sum(slope.iter().map(|&slope| ((lowest - slope) / lambda).exp())).ln();
        let error = count::<T>(slope.len() + 8) * T::EPSILON;
        (lowest - softening, doubt + error * (lambda + softening) + T::EPSILON * lowest.abs())
    } else if region.kind == Kind::Simplex {
        // The tangent at any point lies below the function, and is least at a vertex.
        let lowest = slope
            .iter()
            .zip(&**point)
            .map(|(&slope, &share)| slope + lambda * share)
            .fold(T::INFINITY, smaller);
        (lowest - half * lambda * dot(point, point), doubt + error * (lambda + norm(slope)))
    } else {
        let minimiser = &mut *master.slope;
        minimiser.iter_mut().zip(&**slope).for_each(|(value, &slope)| *value = -slope / lambda);
        region.clamp(minimiser);
        let (size, square) = (norm(minimiser), half * lambda * dot(minimiser, minimiser));
        // The least value moves with the slope at the rate `minimiser`, which moves at `1 / lambda`.
        (
            square + dot(slope, minimiser),
            doubt * (size + doubt / lambda) + error * (square + norm(slope) * size),
        )
    };
    (Enclosure::exact(value.wide()) + least.wide() - allowance.wide()).lower()
}
