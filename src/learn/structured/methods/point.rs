//! Weights that follow a changing sum of cuts through the rules, at the cost of the change alone.

use std::vec;
use std::vec::Vec;

use crate::learn::structured::inference::cut::Cut;
use crate::learn::structured::problem::Problem;
use crate::learn::structured::setup::constraints::Group;

#[derive(Clone)]
pub(crate) struct Point {
    pub weights: Vec<f64>,
    /// What the cuts add up to over each group.
    pub sums: Vec<f64>,
    /// The groups whose weights are behind their sums, and a mark on each.
    stale: Vec<usize>,
    is_stale: Vec<bool>,
    scratch: Vec<f64>,
}

impl Point {
    /// All zeros, whatever the rules.
    pub fn zero(problem: &Problem) -> Self {
        let groups = problem.constraints.groups.len();
        Self {
            weights: vec![0.0; problem.dimension],
            sums: vec![0.0; groups],
            stale: Vec::new(),
            is_stale: vec![false; groups],
            scratch: Vec::new(),
        }
    }

    /// Reads every group's weights again, as after a change of the rules.
    pub fn refresh(&mut self, problem: &Problem) {
        self.stale.extend(0..self.sums.len());
        self.project_stale(problem, Group::weight);
    }

    pub fn add<'c>(&mut self, problem: &Problem, example: usize, cuts: impl Iterator<Item = (f64, &'c Cut)>) {
        self.change(problem, example, cuts, |entry, amount| *entry += amount);
        self.project_stale(problem, Group::weight);
    }

    /// Shows `look` the part of a cut's slope that the weights can move along. The point must be zero,
    /// and is so again afterwards.
    pub fn with_slope<R>(
        &mut self,
        problem: &Problem,
        example: usize,
        cut: &Cut,
        look: impl FnOnce(&[f64]) -> R,
    ) -> R {
        let along = |group: &Group, sum: f64| {
            if group.frozen.is_some() { 0.0 } else { sum / group.members.len() as f64 }
        };
        self.change(problem, example, [(1.0, cut)], |entry, amount| *entry += amount);
        self.project_stale(problem, along);
        let seen = look(&self.weights);
        self.change(problem, example, [(1.0, cut)], |entry, _| *entry = 0.0);
        self.project_stale(problem, along);
        seen
    }

    fn change<'c>(
        &mut self,
        problem: &Problem,
        example: usize,
        cuts: impl IntoIterator<Item = (f64, &'c Cut)>,
        apply: impl Fn(&mut f64, f64),
    ) {
        let Self { weights, sums, stale, is_stale, scratch } = self;
        let weights = &mut weights[..];
        if sums.is_empty() {
            return problem
                .scatter(example, cuts, scratch, |place, amount| apply(&mut weights[place], amount));
        }
        problem.scatter(
            example,
            cuts,
            scratch,
            #[inline(always)]
            |place, amount| match problem.constraints.group(place) {
                None => apply(&mut weights[place], amount),
                Some(group) => {
                    apply(&mut sums[group], amount);
                    if !core::mem::replace(&mut is_stale[group], true) {
                        stale.push(group);
                    }
                }
            },
        );
    }

    fn project_stale(&mut self, problem: &Problem, weight: impl Fn(&Group, f64) -> f64) {
        for number in self.stale.drain(..) {
            let group = &problem.constraints.groups[number];
            let weight = weight(group, self.sums[number]);
            group.members.iter().for_each(|&member| self.weights[member] = weight);
            self.is_stale[number] = false;
        }
    }
}
