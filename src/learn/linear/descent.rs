//! Newton steps on the objective with each loss replaced by its Moreau envelope.

use std::vec::Vec;

use super::aggregate::Aggregate;
use super::direction::Curvature;
use super::loss::Line;
use super::problem::Problem;
use super::search::{Parabola, by_slopes};
use crate::vector::{add_scaled, dot};

/// A line search ends when the slope has fallen to this share.
const SLOPE_SHARE: f64 = 0.2;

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
        let damping = 0.1 * self.imbalance() / problem.sizes.spread;
        let (direction, work) =
            Curvature::new(problem, &self.duals, self.stiffness, damping, &mut self.moves)
                .solve(&self.gradient, stop);
        self.work += work + problem.pass_work();
        let slope = dot(&direction, &self.gradient);
        if !(slope < 0.0 && slope.is_finite()) {
            return 0.0;
        }
        problem.score(&direction, &mut self.moves);
        let line = Line { from: &self.pulls, moves: &self.moves, step: 1.0 };
        let penalty = Parabola::along(problem, &self.weights, &direction);
        let step = by_slopes(problem, (line, penalty), self.stiffness, [slope, SLOPE_SHARE], &mut self.duals);
        add_scaled(&mut self.weights, step, &direction);
        add_scaled(&mut self.pulls, step, &self.moves);
        self.differentiate();
        -0.5 * slope * step
    }
}
