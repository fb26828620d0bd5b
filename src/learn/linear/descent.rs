//! Newton steps on the objective with each loss replaced by its Moreau envelope.

use std::vec::Vec;

use super::aggregate::Aggregate;
use super::direction::Curvature;
use super::loss::{LIMP, Line};
use super::problem::Problem;
use super::search::{Parabola, by_slopes};
use crate::vector::{add_scaled, dot};

/// A line search ends when the slope has fallen to this share.
const SLOPE_SHARE: f64 = 0.2;
/// A step shorter than this met kinks that the equations did not know.
const SHORT_STEP: f64 = 0.5;
/// Their curvature fades by this factor at each step, and is forgotten below the least.
const FADING: f64 = 0.5;
const LEAST_SECANT: f64 = 1e-3;
/// Where no row is curved, a step moves the biases by this many times the targets' spread.
const BIAS_RANGE: f64 = 10.0;

pub struct Descent<'a> {
    problem: Problem<'a>,
    pub weights: Vec<f64>,
    /// The scores, less the stiffness times the centre of the duals.
    pub pulls: Vec<f64>,
    pub duals: Vec<f64>,
    pub gradient: Vec<f64>,
    /// The work since it was last taken.
    pub work: u64,
    stiffness: f64,
    aggregate: Aggregate,
    moves: Vec<f64>,

    /// For each score, curvature that recent steps met beyond their ends.
    secants: Vec<f64>,
}

impl<'a> Descent<'a> {
    /// The caller fills in the pulls, and then calls [`smooth`](Self::smooth).
    pub fn new(problem: Problem<'a>, weights: Vec<f64>, duals: Vec<f64>) -> Self {
        let (pulls, moves, aggregate) =
            (problem.zero_scores(), problem.zero_scores(), Aggregate::new(&problem));
        Self {
            problem,
            weights,
            pulls,
            duals,
            gradient: Vec::new(),
            work: 0,
            stiffness: 0.0,
            aggregate,
            moves,
            secants: problem.zero_scores(),
        }
    }

    pub fn smooth(&mut self, stiffness: f64) {
        self.stiffness = stiffness;
        self.problem.respond_to(&self.pulls, stiffness, &mut self.duals);
        self.differentiate();
    }

    fn differentiate(&mut self) {
        let problem = &self.problem;
        self.aggregate.follow(problem, &self.duals);
        let pairs = self.weights.iter().zip(&self.aggregate.sum);
        self.gradient = pairs.map(|(weight, sum)| problem.lambda * weight - sum).collect();
        for (slope, mean) in problem.biases_mut(&mut self.gradient).zip(problem.biases(&self.aggregate.sum)) {
            *slope = if problem.has_bias { -mean } else { 0.0 };
        }
        self.work += problem.pass_work();
    }

    /// How far the duals are from balanced.
    pub fn imbalance(&self) -> f64 {
        self.problem.biases(&self.gradient).map(f64::abs).sum()
    }

    /// Takes a step, and gives about what it gained; 0 if there is no way down. Conjugate gradients ask
    /// `stop` whether to settle for what they have.
    pub fn step(&mut self, stop: &mut dyn FnMut() -> bool) -> f64 {
        let problem = &self.problem;
        let damping = self.imbalance() / (BIAS_RANGE * (problem.sizes.spread + self.stiffness)) + LIMP;
        problem.fill(&mut self.moves, |rows, bends| {
            let (duals, secants) = (problem.part(&self.duals, &rows), problem.part(&self.secants, &rows));
            problem.loss.all_curvatures(problem.block(rows), [duals, secants], self.stiffness, bends);
            0.0
        });
        let (direction, work) =
            Curvature { problem, bends: &self.moves, damping }.solve(&self.gradient, stop);
        self.work += work + problem.pass_work();
        let slope = dot(&direction, &self.gradient);
        if !(slope < 0.0 && slope.is_finite()) {
            return 0.0;
        }
        problem.score(&direction, &mut self.moves);
        let line = Line { from: &self.pulls, moves: &self.moves, step: 1.0 };
        let penalty = Parabola::along(problem, &self.weights, &direction);
        let step = by_slopes(problem, (line, penalty), self.stiffness, [slope, SLOPE_SHARE], &mut self.duals);
        if problem.loss.is_kinked() {
            self.secants.iter_mut().for_each(|secant| {
                *secant = FADING * (*secant - LEAST_SECANT / problem.sizes.spread).max(0.0)
            });
            if step < SHORT_STEP {
                let mut far = self.duals.clone();
                problem.respond(line, self.stiffness, &mut far);
                self.remember_kinks(&far, 1.0 - step);
            }
        }
        add_scaled(&mut self.weights, step, &direction);
        add_scaled(&mut self.pulls, step, &self.moves);
        self.differentiate();
        -0.5 * slope * step
    }

    /// Gives each row that cut the step short the curvature of the `rest` of the step, at whose end
    /// the duals are `far`. Otherwise such rows would enter the equations one step at a time.
    fn remember_kinks(&mut self, far: &[f64], rest: f64) {
        let columns = self.problem.columns;
        let ends = self.duals.chunks_exact(columns).zip(far.chunks_exact(columns));
        let rows = self.secants.chunks_exact_mut(columns).zip(self.moves.chunks_exact(columns)).zip(ends);
        for ((secants, moves), (near, far)) in rows.filter(|(_, (near, far))| near.iter().ne(*far)) {
            // One column moves against 0, and several against each other.
            let start = if columns == 1 { 0.0 } else { moves[0] };
            let [low, high] = [f64::min, f64::max].map(|end| moves.iter().copied().fold(start, end));
            for ((secant, near), far) in secants.iter_mut().zip(near).zip(far) {
                *secant = secant.max((far - near).abs() / (rest * (high - low))).min(self.stiffness.recip());
            }
        }
    }
}
