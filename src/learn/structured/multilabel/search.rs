//! One of CRANK's searches for a tree.

use std::vec::Vec;

use super::inference::LabelSets;
use crate::error::Result;
use crate::learn::structured::inference::structure::Effort;
use crate::learn::structured::methods::dual::Dual;
use crate::learn::structured::model::trees::heaviest_tree;
use crate::learn::structured::problem::Problem;

/// Each step raises `beta` by this factor.
const GROWTH: f64 = 2.0;

/// One run of the convex-concave procedure.
pub(super) struct Search<'a> {
    pub problem: Problem<'a>,
    pub dual: Dual,
    pub messages: Vec<Vec<f64>>,
    /// The weights of the edges at which the concave part is made linear.
    pub anchor: Vec<f64>,
    /// `beta / lambda`
    pub strength: f64,
    pub order: Vec<usize>,
}

impl Search<'_> {
    /// Penalises the edges outside the anchor's tree, and those inside if they change sign.
    pub fn linearise(&mut self, unpenalised: &Problem, sets: &LabelSets) {
        let tree = heaviest_tree(sets.unaries.classes, &sets.edges, &self.anchor);
        let Problem { constraints, dimension, .. } = &mut self.problem;
        constraints.clone_from(&unpenalised.constraints);
        for (place, (is_kept, anchor)) in
            (sets.unaries.biases().end..).zip(tree.into_iter().zip(&self.anchor))
        {
            let (group, sign) =
                (constraints.claim(place, *dimension), if is_kept { anchor.signum() } else { 0.0 });
            let [low, high] = &mut constraints.groups[group].dead_zone;
            (*low, *high) = (*low - self.strength * (1.0 + sign), *high + self.strength * (1.0 - sign));
        }
        self.dual.point.refresh(&self.problem);
    }

    /// Visits 16 batches from the place `first` in the order, with inference if there is an `effort`.
    pub fn visit(&mut self, first: usize, effort: Option<Effort>) -> Result<()> {
        let Self { problem, dual, messages, order, .. } = self;
        for &example in order[first..].iter().take(16 * problem.batch()) {
            problem.deadline.check()?;
            let infer = |effort| {
                problem.structure.infer(example, &dual.point.weights, effort, &mut messages[example])
            };
            let answer = effort.map(infer).transpose()?;
            dual.visit(problem, example, answer.map(|answer| answer.cut));
        }
        Ok(())
    }

    /// Moves the anchor to the weights and raises `beta`. Returns the heaviest tree.
    pub fn advance(&mut self, sets: &LabelSets) -> Vec<bool> {
        let (point, constraints) = (&self.dual.point, &self.problem.constraints);
        for (place, anchor) in (sets.unaries.biases().end..).zip(&mut self.anchor) {
            // Of edges at 0, those with the largest subgradient come first.
            let subgradient = constraints.group(place).map_or(0.0, |group| point.sums[group]);
            *anchor = point.weights[place] + 1e-30 * subgradient;
        }
        self.strength *= GROWTH;
        heaviest_tree(sets.unaries.classes, &sets.edges, &self.anchor)
    }
}
