//! Maximises the dual one row at a time, with shrinking: Hsieh, Chang, Lin, Keerthi and Sundararajan,
//! "A dual coordinate descent method for large-scale linear SVM" (2008).
//!
//! A free bias is a constraint across the rows. It is met by the method of multipliers: the bias is
//! penalised like a weight, but about a centre that follows it.

use std::vec;
use std::vec::Vec;

use super::loss::Visit;
use super::problem::Problem;
use super::state::State;
use crate::learn::shuffle::shuffle;
use crate::simd::prefetch;

/// The gap is proved again when its estimate has fallen to this share,
const PROOF_SHARE: f64 = 0.03;
/// or after the work of this many passes.
const PASSES_BETWEEN_PROOFS: u64 = 12;
/// The stop callback is polled after this many rows.
const ROWS_BETWEEN_POLLS: usize = 1 << 16;
/// How many rows ahead memory is asked for.
const AHEAD: usize = 4;

struct Ascent<'a> {
    problem: Problem<'a>,
    duals: Vec<f64>,
    weights: Vec<f64>,
    /// The weights before their signs are imposed; empty if they are free.
    unclamped: Vec<f64>,
    /// The square of the constant feature that stands for the bias.
    bias_square: f64,
    centres: Vec<f64>,
    active: Vec<u32>,
    /// A row whose slack is above this is dropped until the next proof.
    threshold: f64,
}

/// What a sweep found.
#[derive(Default)]
struct Tally {
    /// The duality gap, added up while the weights moved.
    gap: f64,
    /// The shares of the rows that moved.
    moved: f64,
    /// The largest gap of one row.
    worst: f64,
    work: u64,
}

/// Runs until the solve is over or stalls, or has done `patience` more work.
pub fn run(state: &mut State, patience: u64) {
    let end = state.record.work.saturating_add(patience);
    let mut ascent = Ascent::new(state);
    let mut share = 1.0;
    while !state.record.is_over() && !state.has_stalled() && state.record.work < end {
        let goal = (share * state.record.tolerance()).max(PROOF_SHARE * state.gap());
        let next_proof = state.record.work + PASSES_BETWEEN_PROOFS * state.problem.pass_work();
        let estimate = loop {
            let estimate = ascent.epoch(state);
            if estimate <= goal || state.record.work >= next_proof.min(end) || state.record.is_over() {
                break estimate;
            }
        };
        state.offer(&ascent.weights);
        state.prove(&ascent.duals);
        if estimate <= state.record.tolerance() {
            share *= 0.7;
        }
        ascent.recall(&state.scores);
    }
    state.duals = ascent.duals;
}

impl<'a> Ascent<'a> {
    fn new(state: &mut State<'a, '_>) -> Self {
        let problem = state.problem;
        let duals = core::mem::take(&mut state.duals);
        state.aggregate.follow(&problem, &duals);
        let mut weights: Vec<f64> = state.aggregate.sum.iter().map(|sum| sum / problem.lambda).collect();
        let bias_square =
            if problem.has_bias { problem.sizes.mean_square.max(problem.lambda) / 4.0 } else { 0.0 };
        let centres: Vec<f64> = problem.biases(&state.best).collect();
        for (bias, centre) in problem.biases_mut(&mut weights).zip(&centres) {
            *bias = centre + bias_square * *bias;
        }
        let unclamped = if problem.signs.is_empty() { Vec::new() } else { weights.clone() };
        problem.clamp(&mut weights);
        let active =
            (0..problem.rows.len() as u32).filter(|&row| problem.shares[row as usize] > 0.0).collect();
        Self { problem, duals, weights, unclamped, bias_square, centres, active, threshold: f64::INFINITY }
    }

    /// Visits the active rows in a new order, and gives an estimate of the gap.
    fn epoch(&mut self, state: &mut State) -> f64 {
        shuffle(&mut self.active, self.problem.seed, state.record.iterations);
        let (mut tally, mut kept) = (Tally::default(), 0);
        for start in (0..self.active.len()).step_by(ROWS_BETWEEN_POLLS) {
            if start > 0 && state.record.is_interrupted() {
                return 0.0;
            }
            let span = start..self.active.len().min(start + ROWS_BETWEEN_POLLS);
            match self.problem.columns {
                1 => self.sweep(span, 1, &mut kept, &mut tally),
                columns => self.sweep(span, columns, &mut kept, &mut tally),
            }
        }
        self.active.truncate(kept);
        self.threshold = crate::learn::linear::tune("TA", 1.0)
            * tally.worst.min(crate::learn::linear::tune("TB", 8.0) * tally.gap / tally.moved);
        state.record.iterations += 1;
        state.record.work += tally.work + 1;
        tally.gap + self.move_centres(tally.gap)
    }

    #[inline(always)]
    fn sweep(&mut self, span: core::ops::Range<usize>, columns: usize, kept: &mut usize, tally: &mut Tally) {
        let problem = self.problem;
        let (stride, scale) = (problem.stride(), problem.lambda.recip());
        let (mut scores, mut pulls, mut new) = (vec![0.0; columns], vec![0.0; columns], vec![0.0; columns]);
        for position in span {
            if let Some(&[near, .., far]) = self.active.get(position + AHEAD..=position + 2 * AHEAD) {
                let (near, far) = (near as usize, far as usize);
                problem.rows.prefetch_start(far);
                problem.rows.row(near).prefetch();
                for array in [problem.targets, problem.shares, problem.norms] {
                    prefetch(&array[near], 0);
                }
                prefetch(&self.duals[near * columns], 0);
            }
            let index = self.active[position] as usize;
            let (row, rate) = (problem.rows.row(index), problem.shares[index] * scale);
            let duals = &mut self.duals[index * columns..][..columns];
            problem.score_row(row, &self.weights, &mut scores);
            tally.work += ((row.entries() + 1) * columns) as u64;
            let stiffness = rate * (problem.norms[index].powi(2) + self.bias_square) + super::loss::LIMP;
            let visit = problem.loss.visit(
                problem.targets[index],
                stiffness,
                [&scores, duals],
                [&mut pulls, &mut new],
            );
            self.active[*kept] = index as u32;
            let gap = match visit {
                Visit::Still { slack } => {
                    *kept += usize::from(slack <= self.threshold);
                    continue;
                }
                Visit::Moved { gap } => gap,
            };
            *kept += 1;
            tally.gap += problem.shares[index] * gap;
            tally.moved += problem.shares[index];
            tally.worst = crate::scalar::larger(tally.worst, gap);
            for (column, (dual, &new)) in duals.iter_mut().zip(&new).enumerate() {
                let factor = rate * (new - core::mem::replace(dual, new));
                if factor == 0.0 {
                    continue;
                }
                let weights = &mut self.weights[column * stride..][..stride];
                weights[stride - 1] += factor * self.bias_square;
                if problem.signs.is_empty() {
                    row.add_to(factor, weights);
                } else {
                    let unclamped = &mut self.unclamped[column * stride..];
                    row.for_each(|feature, value| {
                        unclamped[feature] += factor * value;
                        weights[feature] = problem.signs[feature].clamp(unclamped[feature]);
                    });
                }
            }
        }
    }

    /// Moves the centres to the biases once the rows' `gap` is small beside their distance, and gives
    /// about what that distance adds to the gap.
    fn move_centres(&mut self, gap: f64) -> f64 {
        let problem = self.problem;
        if !problem.has_bias {
            return 0.0;
        }
        let stiffness = problem.lambda / self.bias_square;
        let strays = || problem.biases(&self.weights).zip(&self.centres).map(|(bias, centre)| bias - centre);
        let penalty = stiffness * strays().map(|stray| stray * stray).sum::<f64>();
        let imbalance = stiffness * strays().map(f64::abs).sum::<f64>();
        if gap <= crate::learn::linear::tune("TC", 10.0) * (penalty + imbalance * problem.sizes.spread) {
            for (bias, centre) in problem.biases_mut(&mut self.weights).zip(&mut self.centres) {
                (*centre, *bias) = (*bias, 2.0 * *bias - *centre);
            }
        }
        penalty + imbalance * problem.sizes.spread
    }

    /// Makes active the rows that `scores` leave within the threshold.
    fn recall(&mut self, scores: &[f64]) {
        let problem = self.problem;
        let rows = scores.chunks_exact(problem.columns).zip(self.duals.chunks_exact(problem.columns));
        self.active.clear();
        self.active.extend(rows.enumerate().filter_map(|(row, (scores, duals))| {
            let is_near = problem.loss.slack(problem.targets[row], scores, duals) <= self.threshold;
            (is_near && problem.shares[row] > 0.0).then_some(row as u32)
        }));
    }
}
