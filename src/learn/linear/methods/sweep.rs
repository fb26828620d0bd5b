//! The sweeps of coordinate ascent over the rows that are still active.
//!
//! A free bias is a constraint across the rows. It is met by the method of multipliers: the bias is
//! penalised like a weight, but about a centre that follows it.

use std::vec;
use std::vec::Vec;

use crate::learn::Row;
use crate::learn::linear::problem::Problem;
use crate::learn::linear::state::State;
use crate::learn::loss::row::{TINY, Visit};
use crate::learn::run::shuffle::shuffle;
use crate::numeric::random::mix;
use crate::numeric::simd::prefetch;

/// Rows are shuffled within windows of this many, which stay in the cache.
const WINDOW_ROWS: usize = 512;
/// A window is made of random runs of up to this many neighbours.
const MAX_RUN_ROWS: usize = 16;
/// How many rows ahead memory is asked for.
const AHEAD: usize = 3;
/// Successive over-relaxation: the slower the gap falls, the further a step goes past its best point, up to
/// this share.
const OVER_RELAXATION: f64 = 0.6;
/// Shrinking leaves a row out when its slack is this many times the mean gap of the rows that moved.
const SLACK_LIMIT: f64 = 2.0;
/// The constant feature that stands for the bias has this share of a row's mean squared norm.
const BIAS_SHARE: f64 = 0.03;

pub struct Ascent<'a> {
    problem: Problem<'a>,
    pub duals: Vec<f64>,
    pub weights: Vec<f64>,
    /// The weights before their signs are imposed; empty if they are free.
    unclamped: Vec<f64>,
    /// The square of the bias's feature.
    bias_square: f64,
    centres: Vec<f64>,
    /// In rising order.
    active: Vec<u32>,
    is_kept: Vec<bool>,
    /// A row whose slack is above this stays out of the sweeps until the next unshrinking.
    threshold: f64,
    /// The last epoch's gap, and about what share of it an epoch leaves.
    trend: (f64, f64),
}

/// What an epoch found.
#[derive(Default)]
struct Tally {
    /// The duality gap, added up while the weights moved.
    gap: f64,
    /// The shares of the rows that moved.
    moved: f64,
    work: usize,
}

impl<'a> Ascent<'a> {
    pub fn new(state: &mut State<'a, '_>) -> Self {
        let (problem, duals) = (state.problem, core::mem::take(&mut state.duals));
        state.aggregate.follow(&problem, &duals);
        let mut weights: Vec<f64> = state.aggregate.sum.iter().map(|sum| sum / problem.lambda).collect();
        let square = BIAS_SHARE * problem.sizes.mean_square + problem.lambda * problem.sizes.spread;
        let bias_square = if problem.has_bias { square } else { 0.0 };
        let centres: Vec<f64> = problem.biases(&state.best).collect();
        for (bias, centre) in problem.biases_mut(&mut weights).zip(&centres) {
            *bias = centre + bias_square * *bias;
        }
        let unclamped = if problem.signs.is_empty() { Vec::new() } else { weights.clone() };
        problem.clamp(&mut weights);
        let is_kept: Vec<bool> = problem.shares.iter().map(|&share| share > 0.0).collect();
        let active = (0..is_kept.len() as u32).filter(|&row| is_kept[row as usize]).collect();
        let (threshold, trend) = (f64::INFINITY, (f64::INFINITY, 0.0));
        Self { problem, duals, weights, unclamped, bias_square, centres, active, is_kept, threshold, trend }
    }

    /// Visits the active rows in a new order, and gives an estimate of the gap that is left.
    pub fn epoch(&mut self, state: &mut State) -> f64 {
        let (seed, mut tally) = (mix(self.problem.seed, state.record.iterations), Tally::default());
        let (mut active, mut window) = (core::mem::take(&mut self.active), Vec::new());
        let run = (active.len() / WINDOW_ROWS).clamp(1, MAX_RUN_ROWS);
        let mut runs: Vec<&[u32]> = active.chunks(run).collect();
        shuffle(&mut runs, seed, 0);
        let between_polls = self.problem.block_rows().div_ceil(WINDOW_ROWS) as u64;
        for (round, runs) in (1u64..).zip(runs.chunks(WINDOW_ROWS / run)) {
            if round.is_multiple_of(between_polls) && state.record.is_interrupted() {
                break;
            }
            window.clear();
            runs.iter().for_each(|run| window.extend(run.iter().copied()));
            if run > 1 {
                shuffle(&mut window, seed, round);
            }
            match self.problem.columns {
                1 => self.sweep(&window, 1, &mut tally),
                columns => self.sweep(&window, columns, &mut tally),
            }
        }
        active.retain(|&row| self.is_kept[row as usize]);
        self.active = active;
        state.record.iterations += 1;
        state.record.work += (tally.work * self.problem.columns + 1) as u64;

        let fall = (tally.gap / self.trend.0).min(1.0);
        // The tally is half an epoch old, on average. Rows that hardly feel each other settle in the first.
        let gap = tally.gap
            * if self.trend.0.is_finite() { fall.sqrt() } else { self.problem.condition().min(1.0).powi(2) };
        self.trend = (tally.gap, 0.5 * (self.trend.1 + fall));
        self.threshold = (SLACK_LIMIT * tally.gap / tally.moved).max(0.0);
        let estimate = gap.max(0.0) + self.move_centres();
        // If no row moved, those that the biases would move are shrunk away, and only a certificate brings them back.
        if tally.moved > 0.0 { estimate } else { 0.0 }
    }

    #[inline(always)]
    fn sweep(&mut self, order: &[u32], columns: usize, tally: &mut Tally) {
        let problem = self.problem;
        let (scale, relaxation) = (problem.lambda.recip(), (1.0 + OVER_RELAXATION * self.trend.1).recip());
        let (mut scores, mut prox_scores, mut new) =
            (vec![0.0; columns], vec![0.0; columns], vec![0.0; columns]);
        for (position, &index) in order.iter().enumerate() {
            if let Some(&[near, .., far]) = order.get(position + AHEAD..=position + 2 * AHEAD) {
                let near = near as usize;
                problem.rows.prefetch_start(far as usize);
                problem.rows.row(near).prefetch();
                for array in [problem.targets, problem.shares, problem.norms] {
                    prefetch(&array[near], 0);
                }
                prefetch(&self.duals[near * columns], 0);
            }
            if columns > 1 && problem.deadline.has_passed() {
                return;
            }
            let index = index as usize;
            let (row, share) = (problem.rows.row(index), problem.shares[index]);
            problem.score_row(row, &self.weights, &mut scores[..columns]);
            tally.work += row.entries() + 1;
            let prox_weight =
                relaxation * share * scale * (problem.norms[index].powi(2) + self.bias_square) + TINY;
            let old = &self.duals[index * columns..][..columns];
            match problem.loss.visit(
                problem.targets[index],
                prox_weight,
                [&scores, old],
                [&mut prox_scores, &mut new],
            ) {
                Visit::Optimal { slack } => self.is_kept[index] = slack <= self.threshold,
                Visit::Moved { gap } => {
                    (tally.gap, tally.moved) = (tally.gap + share * gap, tally.moved + share);
                    for (column, &new) in new[..columns].iter().enumerate() {
                        let change = new - core::mem::replace(&mut self.duals[index * columns + column], new);
                        if change != 0.0 {
                            self.add(row, column, share * scale * change);
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, row: Row, column: usize, factor: f64) {
        let (stride, signs) = (self.problem.stride(), self.problem.signs);
        let weights = &mut self.weights[column * stride..][..stride];
        weights[stride - 1] += factor * self.bias_square;
        if signs.is_empty() {
            return row.add_to(factor, weights);
        }
        let unclamped = &mut self.unclamped[column * stride..];
        row.for_each(|feature, value| {
            unclamped[feature] += factor * value;
            weights[feature] = signs[feature].clamp(unclamped[feature]);
        });
    }

    /// Moves the centres to the biases, and gives about what their distance added to the gap.
    fn move_centres(&mut self) -> f64 {
        let problem = self.problem;
        if !problem.has_bias {
            return 0.0;
        }
        let strays = problem.biases(&self.weights).zip(&self.centres).map(|(bias, centre)| bias - centre);
        let distance: f64 = strays.map(f64::abs).sum();

        self.threshold += 2.0 * distance;
        for (bias, centre) in problem.biases_mut(&mut self.weights).zip(&mut self.centres) {
            (*centre, *bias) = (*bias, 2.0 * *bias - *centre);
        }
        problem.lambda / self.bias_square * distance * (distance + problem.sizes.spread)
    }

    /// Makes active the rows that `scores` leave within the threshold.
    pub fn unshrink(&mut self, scores: &[f64]) {
        let problem = self.problem;
        let rows = scores.chunks_exact(problem.columns).zip(self.duals.chunks_exact(problem.columns));
        self.active.clear();
        for (row, (scores, duals)) in rows.enumerate() {
            let slack = problem.loss.slack(problem.targets[row], scores, duals);
            self.is_kept[row] = slack <= self.threshold && problem.shares[row] > 0.0;
            self.active.extend(self.is_kept[row].then_some(row as u32));
        }
    }

    pub fn is_mostly_shrunk(&self) -> bool {
        4 * self.active.len() < self.is_kept.len()
    }

    /// Without the care that a bound needs.
    pub fn dual_objective(&self) -> f64 {
        let problem = &self.problem;
        problem.mean_dual(&self.duals)[0] - 0.5 * problem.lambda * problem.inner(&self.weights, &self.weights)
    }
}
