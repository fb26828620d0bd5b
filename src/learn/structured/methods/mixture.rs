//! A weighted mean of cuts over all examples, and the bound that it proves.

use std::vec;
use std::vec::Vec;

use crate::learn::run::lambda::radius;
use crate::learn::structured::inference::cut::Cut;
use crate::learn::structured::problem::Problem;
use crate::numeric::vector::{dot, dot_error, norm};

/// A sum of cuts. Divided by a total that is at least each example's factors times the number of
/// examples, it lies below the mean loss: the truth, whose cut is 0, makes up the rest.
pub(crate) struct Mixture {
    pub slope: Vec<f64>,
    pub loss: f64,
    size: f64,
    allowance: f64,
    /// The most additions that any number has been through.
    terms: f64,
    scratch: Vec<f64>,
}

impl Mixture {
    pub fn new(dimension: usize) -> Self {
        Self {
            slope: vec![0.0; dimension],
            loss: 0.0,
            size: 0.0,
            allowance: 0.0,
            terms: 8.0,
            scratch: Vec::new(),
        }
    }

    /// Adds cuts of one example, each times a factor that is not negative.
    pub fn add<'c>(&mut self, problem: &Problem, example: usize, cuts: impl Iterator<Item = (f64, &'c Cut)>) {
        let Self { slope, loss, size, allowance, terms, scratch } = self;
        let cuts = cuts.inspect(|&(factor, cut)| {
            *loss += factor * cut.loss;
            *size += factor * cut.size;
            *allowance += factor * cut.allowance;
            *terms += 2.0;
        });
        problem.scatter(example, cuts, scratch, |place, amount| slope[place] += amount);
        *terms += problem.structure.unaries().map_or(0, |rows| rows.span(example).len()) as f64;
    }

    /// The slope over `total`, and a constant with which it lies below the mean loss at all weights
    /// that meet the rules and have a norm of at most `radius`.
    pub fn cut(&self, problem: &Problem, total: f64, radius: f64) -> (Vec<f64>, f64) {
        let mut slope: Vec<f64> = self.slope.iter().map(|entry| entry / total).collect();
        problem.constraints.average_ties(&mut slope);
        let rounding = (self.terms + 2.0 * problem.constraints.largest_group() as f64) * f64::EPSILON;
        let allowance = (self.allowance + rounding * self.size) * (1.0 + rounding);
        (slope, (self.loss * (1.0 - rounding) - allowance * radius) / total)
    }

    /// Not above the optimum, which is at most `objective`.
    pub fn bound(&self, problem: &Problem, total: f64, objective: f64) -> f64 {
        let (slope, constant) = self.cut(problem, total, radius(objective, problem.lambda));
        let mut least: Vec<f64> = slope.iter().map(|entry| -entry / problem.lambda).collect();
        problem.constraints.project(&mut least);
        let penalty = 0.5 * problem.lambda * dot(&least, &least);
        let error = dot_error::<f64>(slope.len() + 8 * problem.constraints.largest_group());
        constant + penalty + dot(&slope, &least)
            - error * (constant.abs() + penalty + norm(&slope) * norm(&least))
    }
}
