//! Minimises the objective by Nesterov's excessive gap technique: Pragam, from Zhang, Saha and
//! Vishwanathan, "Lower bounds for BMRM and faster rates for training SVMs".
//!
//! The loss, smoothed with a stiffness that falls as `1 / k^2`, is kept below the dual, so the gap is
//! at most half that stiffness. The dual's Lipschitz constant is estimated by backtracking.

use std::vec::Vec;

use super::aggregate::Aggregate;
use super::bias;
use super::problem::Problem;
use super::state::State;
use crate::vector::add_scaled;

/// Each iteration first tries the last constant times this, and doubles it until it holds.
const OPTIMISM: f64 = 0.85;
/// The first and the least constant, as shares of the trace, which always holds.
const FIRST_SHARE: f64 = 1.0 / 16.0;
const LEAST_SHARE: f64 = 1e-12;
/// Iterations between reviews of the progress, which is slow but sure.
const REVIEW_PERIOD: u64 = 25;

pub fn run(state: &mut State) {
    let problem = state.problem;
    let centre = state.duals.clone();
    let (mut duals, mut weights) = (centre.clone(), state.best.clone());
    let (mut scores, mut scratch) = (problem.zero_scores(), problem.zero_scores());
    let (mut middle_sum, mut next_sum) = (Aggregate::new(&problem), Aggregate::new(&problem));
    let trace = (problem.sizes.mean_square / problem.lambda).max(problem.sizes.spread);
    let (mut lipschitz, mut smoothing) = (FIRST_SHARE * trace, None::<f64>);

    while !state.is_over() {
        // The share solves `share^2 / (1 - share) = smoothing / lipschitz`.
        let share =
            smoothing.map_or(1.0, |smoothing| 2.0 / (1.0 + (1.0 + 4.0 * lipschitz / smoothing).sqrt()));
        let (mut middle, tolerance) = (duals.clone(), state.record.tolerance());
        if let Some(smoothing) = smoothing {
            mix(&mut middle, share, &proximal_step(&problem, &state.scores, [smoothing, tolerance], &centre));
        }
        middle_sum.follow(&problem, &middle);
        let implied = middle_sum.weights(&problem);
        problem.score(&implied, &mut scores);
        let next = proximal_step(&problem, &scores, [lipschitz, tolerance], &middle);
        next_sum.follow(&problem, &next);
        state.record.work += 3 * problem.pass_work();
        if !holds(&problem, lipschitz, [&middle, &next], [&middle_sum.sum, &next_sum.sum]) {
            lipschitz *= 2.0;
            continue;
        }

        smoothing = Some(smoothing.map_or(lipschitz, |smoothing| (1.0 - share) * smoothing));
        (duals, lipschitz) = (next, (OPTIMISM * lipschitz).max(LEAST_SHARE * trace));
        mix(&mut weights, share, &implied);
        problem.score(&weights, &mut state.scores);
        if problem.has_bias {
            bias::minimise(&problem, tolerance, &mut weights, &mut state.scores, &mut scratch);
        }
        state.offer_scored(&weights);
        state.prove(&duals);
        state.record.iterations += 1;
        if state.record.iterations.is_multiple_of(REVIEW_PERIOD) && state.has_stalled() {
            break;
        }
    }
    state.duals = duals;
}

/// The feasible duals that maximise `dual(a) - a . scores - stiffness |a - centre|^2 / 2`.
fn proximal_step(
    problem: &Problem,
    scores: &[f64],
    [stiffness, tolerance]: [f64; 2],
    centre: &[f64],
) -> Vec<f64> {
    let (mut pulls, mut duals) = (scores.to_vec(), centre.to_vec());
    add_scaled(&mut pulls, -stiffness, centre);
    bias::fit(problem, [stiffness, tolerance], &mut [], &mut pulls, &mut duals);
    duals
}

fn mix(old: &mut [f64], share: f64, new: &[f64]) {
    old.iter_mut().zip(new).for_each(|(old, new)| *old = (1.0 - share) * *old + share * new);
}

/// Whether the dual bends by no more than `lipschitz` between two points, given with their aggregates.
fn holds(problem: &Problem, lipschitz: f64, [from, to]: [&[f64]; 2], sums: [&[f64]; 2]) -> bool {
    let change: Vec<f64> = sums[0].iter().zip(sums[1]).map(|(from, to)| to - from).collect();
    let rows = from.chunks_exact(problem.columns).zip(to.chunks_exact(problem.columns)).zip(problem.shares);
    let distance =
        |from: &[f64], to: &[f64]| from.iter().zip(to).map(|(from, to)| (to - from).powi(2)).sum::<f64>();
    let square: f64 = rows.map(|((from, to), share)| share * distance(from, to)).sum();
    // The trace is a true constant, whatever rounding makes of the test.
    problem.lambda * lipschitz >= problem.sizes.mean_square
        || problem.inner(&change, &change) <= problem.lambda * lipschitz * square
}
