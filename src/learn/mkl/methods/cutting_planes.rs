//! Minimises, over kernel weights on the simplex, the optimum of the support vector machine with their
//! weighted kernel: Algorithm 1.5 of Franc, Sonnenburg and Werner, "Cutting-plane methods in machine
//! learning" (2011), and the same with the level method.
//!
//! Any feasible `r` gives the cut `y . r - sum weight * r' K r / (2 strength)`, so the SVM need not be
//! solved exactly.

use std::vec;
use std::vec::Vec;

use super::smo::Smo;
use crate::api::budget::Budget;
use crate::api::record::LastProgress;
use crate::api::report::Status;
use crate::bundle::{self, Bundle, Domain, Question};
use crate::error::Result;
use crate::learn::mkl::Method;
use crate::learn::mkl::state::State;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::vector::dot;

/// The most cuts that the level method keeps.
const LEVEL_CAPACITY: usize = 300;
/// The SVM's gap is closed to this share of what matters.
const INNER_SHARE: f64 = 0.1;
/// The SVM's gap is measured after this many steps.
const ROUND: u64 = 32;
/// The SVM is left after this many steps for each row that took less than this share off its gap.
const PATIENCE: u64 = 500;
const LEAST_PROGRESS: f64 = 0.01;

pub(crate) fn bundle_spec(method: Method, kernels: usize) -> bundle::Spec<'static, f64> {
    let capacity = if method == Method::Silp { kernels + 8 } else { LEVEL_CAPACITY.min(kernels + 8) };
    let mut spec = bundle::Spec::new(kernels, capacity).within(Domain::Simplex);
    spec.inexact_oracle = true;
    spec
}

/// Gives up after the SVMs have taken `steps` in all.
pub(crate) fn solve(state: &mut State, method: Method, steps: u64) -> Result<()> {
    let spec = bundle_spec(method, state.cache.all().len());
    let mut memory = vec![0; Bundle::bytes(&spec)?];
    let method = if method == Method::Silp { bundle::Method::KELLEY } else { bundle::Method::LEVEL };
    let mut smo = Smo::new(&state.targets, state.has_bias, steps);
    // Nearly equal kernels, or the steep cuts of poor first points, can stall a bundle early. A new one
    // starts from the best point.
    let (mut start, mut last_gap) = (vec![0.0; spec.dimension], f64::INFINITY);
    loop {
        let mut bundle = Bundle::new(method, &spec.start(&start), &mut memory)?;
        cut(state, &mut bundle, &mut smo)?;
        let gap = state.record.gap();
        if state.is_over() || gap >= last_gap / 2.0 {
            return Ok(());
        }
        (start, last_gap) = (bundle.best().to_vec(), gap);
    }
}

fn cut(state: &mut State, bundle: &mut Bundle<f64>, smo: &mut Smo) -> Result<()> {
    while !state.is_over() && smo.steps_left > 0 {
        let Question::Evaluate(point) = bundle.ask() else { break };
        let kernels: Vec<_> = (0..point.len()).filter(|&kernel| point[kernel] > 0.0).collect();
        let weights: Vec<_> = kernels.iter().map(|&kernel| point[kernel] / state.penalty.strength).collect();
        state.cache.store(&kernels);
        state.cache.combine(&kernels, &weights, &mut smo.kernel);
        if solve_svm(state, smo) {
            state.evaluate(&kernels, &weights, &smo.r, 0.0);
        }

        // At the optimum `y . r` is at most twice the objective. A longer `r` makes a steep cut that says
        // little there, and a shorter one still rules this point out.
        let longest = 4.0 * state.record.objective * state.count();
        let factor = (longest / dot(&state.targets, &smo.r).abs()).min(1.0);
        let dual_point = state.certify(smo.r.iter().map(|r| factor * r).collect());
        let slope: Vec<_> =
            dual_point.norms.iter().map(|&norm| -state.penalty.conjugate(&[norm], 1.0)).collect();
        let terms = slope.iter().zip(point).map(|(&slope, &weight)| Enclosure::exact(slope) * weight);
        let value = terms.fold(state.dual_sum(&dual_point.duals, 1.0), |sum, term| sum + term).lower();
        state.record.iterations += 1;
        // Only a cut whose square overflows is refused.
        if state.cache.deadline.has_passed() || bundle.tell(value, &slope).is_err() {
            break;
        }
        let report = bundle.report(&Budget::new().gap(0.0))?;
        state.raise_bound(report.bound);
        if report.status != Status::Limit {
            break;
        }
    }
    Ok(())
}

/// Says whether the SVM may beat the best model. One that is clearly worse is solved only as far as
/// makes its cut deep.
fn solve_svm(state: &mut State, smo: &mut Smo) -> bool {
    if !smo.restart(state.cache.deadline) {
        return false;
    }
    let (objective, rows) = (state.record.objective * state.count(), smo.r.len());
    let share = state.record.tolerance() / state.record.objective;
    let (mut progress, mut steps) = (LastProgress::NEW, 0);
    loop {
        let has_moved = (0..ROUND).all(|_| smo.step());
        let (dual, primal) = smo.values(&*state.loss);
        let gap = primal - dual;
        steps += ROUND;
        progress.note(steps, gap, LEAST_PROGRESS);
        let is_solved = dual > 2.0 * objective || gap <= INNER_SHARE * (share * dual).max(dual - objective);
        if is_solved
            || !has_moved
            || steps - progress.iteration > PATIENCE * rows as u64
            || state.record.is_interrupted()
        {
            return primal < objective;
        }
    }
}
