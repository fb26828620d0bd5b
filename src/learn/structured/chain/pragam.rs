//! Nesterov's excessive gap method on the marginals of chains: appendix E of Zhang, Saha and
//! Vishwanathan, "Lower bounds for BMRM and faster rates for training SVMs". With the dual's gradient
//! `g(w)` at the weights `w(a)` of marginals `a`, and the projection `P`, step `k` is
//!
//! ```text
//! t = 2 / (k + 3);  b = (1 - t) a + t P(g(w) / mu);  w = (1 - t) w + t w(b)
//! a = P(b + g(w(b)) / L);  mu = (1 - t) mu
//! ```
//!
//! The projections are inexact but feasible, so every bound holds.

use std::vec;
use std::vec::Vec;

use super::inference::Chains;
use super::projection::{block, project};
use crate::api::budget::Budget;
use crate::error::Result;
use crate::learn::structured::inference::cut::{Answer, Cut};
use crate::learn::structured::loss::augment;
use crate::learn::structured::methods::mixture::Mixture;
use crate::learn::structured::methods::state::State;
use crate::learn::structured::problem::Problem;
use crate::learn::{Pool, Trained};
use crate::numeric::vector::{add_scaled, dot};

/// The state of one stretch of tokens with no void among them.
struct Run {
    example: usize,
    /// Counted from the start of the example.
    tokens: core::ops::Range<usize>,
    /// `a` and `b`.
    marginals: [Vec<f64>; 2],
    /// The multipliers of the projections that make them.
    multipliers: [Vec<f64>; 2],
}

const DUAL: usize = 0;
const BLEND: usize = 1;

struct Pragam<'a> {
    problem: &'a Problem<'a>,
    chains: &'a Chains<'a>,
    runs: Vec<Run>,
}

pub(super) fn learn(
    problem: &Problem,
    chains: &Chains,
    start: &[f64],
    budget: Budget,
) -> Result<Trained<Vec<f64>>> {
    let (labels, pool) = (chains.unaries.classes, Pool::new(budget.threads));
    problem.require_memory(chains.unaries.rows.len() as f64 * (2 * labels * (labels + 1)) as f64)?;
    let mut state = State::new(problem, &pool, start, budget)?;
    let runs =
        (0..problem.examples()).flat_map(|example| chains.runs(example).map(move |run| (example, run)));
    let runs = runs.map(|(example, tokens)| Run {
        example,
        marginals: [DUAL, BLEND].map(|_| vec![0.0; block(labels, tokens.len() - 1).end]),
        multipliers: [DUAL, BLEND].map(|_| vec![0.0; (tokens.len() - 1) * labels]),
        tokens,
    });
    let mut pragam = Pragam { problem, chains, runs: runs.collect() };

    // One example alone gives the dual's gradient this Lipschitz constant. Where a step shows more, the method
    // starts over.
    let examples = problem.examples() as f64;
    let feature_norm = chains.extents.iter().map(|extent| extent.feature_norm).sum::<f64>()
        / chains.unaries.rows.len() as f64;
    let mut curvature = feature_norm * feature_norm / (problem.lambda * examples);
    let (mut weights, mut step, mut smoothing) = (state.best.clone(), 0.0, 2.0 * curvature);
    while !state.is_over() {
        let (share, tolerance) = (2.0 / (step + 2.0), 0.1 / (step + 2.0f64).powi(2));
        let blend = |run: &mut Run| {
            let mut response = vec![0.0; run.marginals[DUAL].len()];
            ascend(chains, run, BLEND, &weights, 1.0 / smoothing, &mut response, tolerance)?;
            let [dual, blend] = &mut run.marginals;
            blend
                .iter_mut()
                .zip(dual)
                .zip(response)
                .for_each(|((to, a), b)| *to = (1.0 - share) * *a + share * b);
            Ok(0.0)
        };
        let Some(_) = pragam.sweep(&mut state, &blend)? else { break };
        let (before, blended) = pragam.add_up(BLEND);
        let rise = |run: &mut Run| {
            let mut risen = core::mem::take(&mut run.marginals[DUAL]);
            risen.clone_from(&run.marginals[BLEND]);
            ascend(chains, run, DUAL, &blended, 1.0 / curvature, &mut risen, tolerance)?;
            let distance = risen.iter().zip(&run.marginals[BLEND]).map(|(a, b)| (a - b) * (a - b)).sum();
            run.marginals[DUAL] = risen;
            Ok(distance)
        };
        let Some(distance) = pragam.sweep(&mut state, &rise)? else { break };
        let (after, _) = pragam.add_up(DUAL);
        state.certify(&after, examples);
        state.record.iterations += 1;
        state.record.work += problem.examples() as u64;

        let change: Vec<f64> = after.slope.iter().zip(&before.slope).map(|(a, b)| a - b).collect();
        let seen = dot(&change, &change) / (problem.lambda * examples * distance.max(1e-20));
        if seen > curvature {
            curvature = (2.0 * curvature).max(seen);
            (step, smoothing) = (0.0, 2.0 * curvature);
            weights.clone_from(&state.best);
            continue;
        }
        weights.iter_mut().zip(&blended).for_each(|(weight, new)| *weight += share * (new - *weight));
        state.evaluate(&weights, state.effort(), &mut |_, _| ())?;
        if step > 0.0 {
            smoothing *= 1.0 - share;
            pragam
                .runs
                .iter_mut()
                .flat_map(|run| &mut run.multipliers[BLEND])
                .for_each(|it| *it /= 1.0 - share);
        }
        step += 1.0;
    }
    state.finish()
}

/// Moves `marginals` by `rate` times the gradient of the dual at `weights`, and projects them.
fn ascend(
    chains: &Chains,
    run: &mut Run,
    which: usize,
    weights: &[f64],
    rate: f64,
    marginals: &mut [f64],
    tolerance: f64,
) -> Result<()> {
    let (labels, mut costs) = (chains.unaries.classes, Vec::new());
    let (truth, loss_weights) = chains.truth.of(chains.unaries.span(run.example));
    chains.unaries.write(run.example, weights, &mut costs);
    for (step, token) in run.tokens.clone().enumerate() {
        let (block, costs) = (&mut marginals[block(labels, step)], &mut costs[token * labels..][..labels]);
        augment(costs, truth[token], loss_weights[token]);
        block.chunks_exact_mut(labels).for_each(|row| add_scaled(row, -rate, costs));
        if step > 0 {
            add_scaled(block, -rate, &weights[chains.first_pair()..]);
        }
    }
    project(labels, marginals, &mut run.multipliers[which], tolerance)
}

impl Pragam<'_> {
    /// The sum of `work` over the runs, unless the stop callback cuts it short.
    fn sweep(
        &mut self,
        state: &mut State,
        work: &(dyn Fn(&mut Run) -> Result<f64> + Sync),
    ) -> Result<Option<f64>> {
        let (mut total, deadline) = (0.0, self.problem.deadline);
        for runs in self.runs.chunks_mut(64) {
            if state.record.is_interrupted() {
                return Ok(None);
            }
            let parts = state.pool.map(runs, |run| deadline.check().and_then(|()| work(run)));
            if deadline.has_passed() {
                return Ok(None);
            }
            total += parts.into_iter().sum::<Result<f64>>()?;
        }
        Ok(Some(total))
    }

    /// The cuts of the runs' marginals, and the weights that they give.
    fn add_up(&self, which: usize) -> (Mixture, Vec<f64>) {
        let (problem, mut mixture) = (self.problem, Mixture::new(self.problem.dimension));
        for run in self.runs.iter().take_while(|_| !problem.deadline.has_passed()) {
            mixture.add(problem, run.example, [(1.0, &self.cut(run, &run.marginals[which]))].into_iter());
        }
        let rate = 1.0 / (problem.lambda * problem.examples() as f64);
        let mut weights: Vec<f64> = mixture.slope.iter().map(|entry| -rate * entry).collect();
        problem.constraints.project(&mut weights);
        (mixture, weights)
    }

    fn cut(&self, run: &Run, marginals: &[f64]) -> Cut {
        let (labels, first_pair) = (self.chains.unaries.classes, self.chains.first_pair());
        let (truth, loss_weights) = self.chains.truth.of(self.chains.unaries.span(run.example));
        // The transitions, and then the unaries up to the end of the run, lie in a row.
        let (mut slope, mut loss) = (vec![0.0; labels * (labels + run.tokens.end)], 0.0);
        let (pairs, unaries) = slope.split_at_mut(labels * labels);
        for (step, token) in run.tokens.clone().enumerate() {
            let (block, own) = (&marginals[block(labels, step)], &mut unaries[token * labels..][..labels]);
            let right = usize::from(truth[token]);
            own[right] = 1.0;
            block.chunks_exact(labels).for_each(|row| add_scaled(own, -1.0, row));
            loss += loss_weights[token] * own[right];
            if step > 0 {
                add_scaled(pairs, -1.0, block);
                pairs[usize::from(truth[token - 1]) * labels + right] += 1.0;
            }
        }
        let violation = (8 * labels * run.tokens.len()) as f64 * f64::EPSILON;
        Answer::new(
            (first_pair..).zip(slope).collect(),
            loss,
            0.0,
            self.chains.extents[run.example],
            violation,
        )
        .cut
    }
}
