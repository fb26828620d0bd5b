//! Loss-augmented inference on a sequence, by the core's dynamic programming.

use core::ops::Range;
use std::vec;
use std::vec::Vec;

use crate::chain::kernel::best_path;
use crate::error::Result;
use crate::learn::structured::inference::cut::{Answer, Extent};
use crate::learn::structured::inference::factor_graph::AugmentedGraph;
use crate::learn::structured::inference::structure::{Effort, Structure};
use crate::learn::structured::inference::unaries::Unaries;
use crate::learn::structured::loss::{Truth, VOID, augment};
use crate::numeric::simd::Instructions;

pub(super) struct Chains<'a> {
    pub unaries: Unaries<'a>,
    pub truth: Truth,
    pub extents: Vec<Extent>,
}

impl<'a> Chains<'a> {
    pub fn new(unaries: Unaries<'a>, truth: Truth) -> Self {
        let extent = |example| {
            let ((feature_norm, entries), span) = (unaries.feature_norm(example), unaries.span(example));
            let (tokens, loss) = (span.len(), truth.loss_weights[span].iter().sum());
            Extent { feature_norm: feature_norm + tokens as f64, loss, roundings: entries + 3 * tokens }
        };
        Self { extents: (0..unaries.examples()).map(extent).collect(), unaries, truth }
    }

    /// The stretches of an example between its void tokens, counted from its start.
    pub fn runs(&self, example: usize) -> impl Iterator<Item = Range<usize>> {
        let mut first = 0;
        let runs =
            self.truth.labels[self.unaries.span(example)].split(|&label| label == VOID).map(move |run| {
                first += run.len() + 1;
                first - run.len() - 1..first - 1
            });
        runs.filter(|run| !run.is_empty())
    }

    /// The first transition among the weights.
    pub fn first_pair(&self) -> usize {
        self.unaries.biases().end
    }

    fn decode(&self, example: usize, weights: &[f64], costs: &mut [f64]) -> Answer {
        let (count, first_pair) = (self.unaries.classes, self.first_pair());
        let ((truth, loss_weights), transitions) =
            (self.truth.of(self.unaries.span(example)), &weights[first_pair..]);
        let (mut scores, mut path) = (vec![0.0; costs.len()], vec![0; truth.len()]);
        let (mut entries, mut loss, mut hinge_bound) = (Vec::with_capacity(4 * truth.len()), 0.0, 0.0);
        for run in self.runs(example) {
            hinge_bound -= Instructions::detect().run(
                #[inline(always)]
                || {
                    best_path(
                        transitions,
                        count,
                        &mut scores,
                        &mut path[run.clone()],
                        #[inline(always)]
                        |step, scores| {
                            let token = run.start + step;
                            let costs = &mut costs[token * count..][..count];
                            augment(costs, truth[token], loss_weights[token]);
                            scores.iter_mut().zip(costs).for_each(|(score, cost)| *score += *cost);
                        },
                    )
                },
            );
            for token in run.clone() {
                let [right, found] = [truth, &path].map(|labels| token * count + usize::from(labels[token]));
                hinge_bound += costs[right];
                if right != found {
                    entries.extend([(weights.len() + right, 1.0), (weights.len() + found, -1.0)]);
                    loss += loss_weights[token];
                }
                if token > run.start {
                    let pair =
                        |labels: &[u16]| usize::from(labels[token - 1]) * count + usize::from(labels[token]);
                    let [right, found] = [truth, &path].map(pair);
                    hinge_bound += transitions[right];
                    if right != found {
                        entries.extend([(first_pair + right, 1.0), (first_pair + found, -1.0)]);
                    }
                }
            }
        }
        Answer::new(entries, loss, hinge_bound, self.extents[example], 0.0)
    }
}

impl Structure for Chains<'_> {
    fn examples(&self) -> usize {
        self.unaries.examples()
    }

    fn unaries(&self) -> Option<&Unaries<'_>> {
        Some(&self.unaries)
    }

    fn infer(
        &self,
        example: usize,
        weights: &[f64],
        effort: Effort,
        messages: &mut Vec<f64>,
    ) -> Result<Answer> {
        let mut costs = Vec::new();
        self.unaries.write(example, weights, &mut costs);
        if matches!(effort, Effort::Within(_)) || costs.is_empty() {
            return Ok(self.decode(example, weights, &mut costs));
        }
        let (span, first_pair) = (self.unaries.span(example), self.first_pair());
        let mut augmented = AugmentedGraph::new(
            span.clone().map(|_| self.unaries.classes),
            costs,
            self.truth.of(span.clone()),
        );
        augmented.tables.push(weights[first_pair..].into());
        (1..span.len() as u32).for_each(|token| augmented.add(&[token - 1, token], 0, 1.0, 0));
        let found = augmented.infer(effort, messages)?;
        let labels = found.labels.iter().map(|&(place, mass)| (weights.len() + place, mass));
        let entries = found.tuples.iter().map(|&(_, pair, mass)| (first_pair + pair, mass)).chain(labels);
        Ok(Answer::new(
            entries.collect(),
            found.loss,
            found.hinge_bound,
            self.extents[example],
            found.violation,
        ))
    }

    fn messages(&self, effort: Effort) -> f64 {
        match effort {
            Effort::Within(_) | Effort::Limited { .. } => 0.0,
            Effort::StarUpdates(_) => 2.0 * self.unaries.rows.len() as f64 * self.unaries.classes as f64,
        }
    }

    fn inference_cost(&self) -> usize {
        2
    }

    fn operations(&self, effort: Effort) -> f64 {
        let pairs = self.unaries.rows.len() as f64 * (self.unaries.classes as f64).powi(2);
        let looks = if let Effort::StarUpdates(rounds) = effort { 4 * rounds + 4 } else { 1 };
        self.unaries.operations() + looks as f64 * pairs / self.examples() as f64
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::learn::Rows;
    use crate::learn::testing::{assert_all_near, labellings, least, numbers};

    #[test]
    fn the_cut_and_the_bound_both_give_the_hinge_loss_of_brute_force() {
        let (values, right) = (numbers(1, 4), [2, 0, 0, 1]);
        let rows = Rows::dense(&values[..], 4, 1).unwrap();
        let unaries = Unaries { rows, starts: &[0, 4], features: 1, classes: 3, has_bias: false };
        let chains = Chains::new(unaries, Truth { labels: right.into(), loss_weights: vec![0.5; 4] });
        for weights in (0..10).map(|seed| numbers(seed, 12)) {
            let augmented = |labels: &[u16]| {
                let own = (0..4).map(|t| {
                    weights[usize::from(labels[t])] * values[t] - 0.5 * f64::from(labels[t] != right[t])
                });
                own.chain(labels.windows(2).map(|pair| weights[usize::from(3 + 3 * pair[0] + pair[1])]))
                    .sum::<f64>()
            };
            let hinge = augmented(&right) - least(labellings(4, 3).map(|labels| augmented(&labels)));
            let (answer, mut costs) =
                (chains.infer(0, &weights, Effort::Within(0.0), &mut Vec::new()).unwrap(), Vec::new());
            unaries.write(0, &weights, &mut costs);
            assert_all_near(&[answer.cut.value(&weights, &costs), answer.hinge(1.0)], &[hinge; 2], 1e-12);
        }
    }
}
