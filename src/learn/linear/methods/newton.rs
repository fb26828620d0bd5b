//! Minimises the objective by Newton's method. A kinked loss is smoothed by a proximal term on its
//! duals, whose centre follows them and whose stiffness falls: the augmented Lagrangian method,
//! with semismooth Newton steps inside. Signs are imposed only between rounds, which needs a good start.

use super::newton_step::Descent;
use crate::learn::linear::state::State;
use crate::learn::loss::row::{LIMP, product};
use crate::numeric::vector::add_scaled;

/// The stiffness of a cold start, as a share of the targets' spread.
const FIRST_STIFFNESS: f64 = 2.0;
/// Each round multiplies it by this,
const SOFTENING: f64 = 0.65;
/// down to this share.
const LEAST_STIFFNESS: f64 = 1e-5;
/// A round ends when a step gains less than this share of what the smoothing costs.
const GAIN_SHARE: f64 = 0.03;
/// For the first round, the share is of the whole gap.
const FIRST_GAIN_SHARE: f64 = 0.01;
/// The shares of the tolerance that the gradient and the smoothing may take.
const GRADIENT_SHARE: f64 = 0.3;
const SMOOTHING_SHARE: f64 = 0.6;
/// After a step that gains only this share of the objective, the next is lost in rounding.
const EXACT_GAIN: f64 = 1e-20;
const MAX_STEPS_A_ROUND: usize = 12;
/// A stop in a long job loses no more than the work of this many passes, or one step.
const PASSES_BETWEEN_OFFERS: u64 = 24;

pub fn run(state: &mut State) {
    let problem = state.problem;
    let (is_kinked, spread) = (problem.loss.is_kinked(), problem.sizes.spread);
    let mut centre = core::mem::take(&mut state.duals);
    let mut descent = Descent::new(problem, state.best.clone(), centre.clone());
    state.offer(&descent.weights);
    let mut stiffness = if is_kinked {
        FIRST_STIFFNESS * spread * (state.gap() / state.record.objective).sqrt()
    } else {
        LIMP
    };
    let mut enough = if is_kinked { FIRST_GAIN_SHARE * state.gap() } else { 0.0 };
    let mut due = 0;

    while !state.is_over() && !state.has_stalled() {
        descent.pulls.copy_from_slice(&state.scores);
        add_scaled(&mut descent.pulls, -stiffness, &centre);
        descent.smooth(stiffness);
        let (mut is_solved, mut is_exact) = (false, false);
        for _ in 0..MAX_STEPS_A_ROUND {
            let gain = descent.step(&mut || state.record.is_interrupted());
            state.record.iterations += 1;
            state.record.work += core::mem::take(&mut descent.work);
            // What the gradient adds to the gap, and what balancing the duals will.
            let imbalance = descent.imbalance();
            let square = problem.inner(&descent.gradient, &descent.gradient)
                + imbalance.powi(2) * problem.sizes.mean_square;
            let residual = 0.5 * square / problem.lambda + imbalance * spread;
            is_exact = problem.is_stiff() && gain <= EXACT_GAIN * state.record.objective;
            is_solved = is_exact
                || gain <= enough
                || residual <= GRADIENT_SHARE * state.record.tolerance().min(state.gap());
            if is_solved || state.is_over() {
                break;
            }
            if problem.watch.is_long && problem.signs.is_empty() && state.record.work >= due {
                state.offer(&descent.weights);
                due = state.record.work + PASSES_BETWEEN_OFFERS * problem.pass_work();
            }
        }
        problem.clamp(&mut descent.weights);
        state.offer(&descent.weights);
        state.prove(&descent.duals);
        if is_exact
            && !state.record.is_closed()
            && let Some((far, share)) = descent.magnified_step(&mut || state.record.is_interrupted())
        {
            state.prove_between([&descent.duals, &far], share);
        }
        if is_kinked && is_solved && !problem.watch.is_halted() {
            let smoothing = smoothing_gap(state, &descent.duals);
            enough = 0.0;
            if smoothing > SMOOTHING_SHARE * state.record.tolerance() {
                centre.copy_from_slice(&descent.duals);
                stiffness = (SOFTENING * stiffness).max(LEAST_STIFFNESS * spread);
                enough = GAIN_SHARE * smoothing;
            }
        }
    }
    state.duals = descent.duals;
}

/// The part of the gap that remains when the gradient is 0.
fn smoothing_gap(state: &State, duals: &[f64]) -> f64 {
    let problem = &state.problem;
    let rows = duals.chunks_exact(problem.columns).zip(state.scores.chunks_exact(problem.columns));
    let pull = rows.zip(problem.shares).map(|((duals, scores), share)| share * product(duals, scores));
    problem.risk(&state.scores) - problem.gain(duals)[0] + pull.sum::<f64>()
}
