//! Loss-augmented inference on a set of labels: exact on a forest, and otherwise on the LP relaxation.
//!
//! With two states and only edges, the core's `trws` reaches the LP optimum, which is at marginals of
//! 0, 1/2 and 1: Kolmogorov and Wainwright, "On the optimality of tree-reweighted max-product message
//! passing" (2005). The labels whose beliefs are least sure are the halves.

use std::vec;
use std::vec::Vec;

use crate::error::Result;
use crate::learn::structured::inference::cut::{Answer, Extent};
use crate::learn::structured::inference::factor_graph::AugmentedGraph;
use crate::learn::structured::inference::structure::{Effort, Structure};
use crate::learn::structured::inference::unaries::Unaries;
use crate::learn::structured::loss::{Truth, VOID};
use crate::learn::structured::model::trees::is_forest;
use crate::predict::multilabel::label_forest;

/// The costs of an edge, before its weight.
const BOTH: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
const MAX_ROUNDS: usize = 100;

pub(super) struct LabelSets<'a> {
    pub unaries: Unaries<'a>,
    pub truth: &'a Truth,
    pub edges: Vec<[u16; 2]>,
    is_forest: bool,
}

impl<'a> LabelSets<'a> {
    pub fn new(unaries: Unaries<'a>, truth: &'a Truth, edges: Vec<[u16; 2]>) -> Self {
        Self { is_forest: is_forest(unaries.classes, &edges), unaries, truth, edges }
    }
}

/// One row's problem, over how far each label is given.
struct Row<'a> {
    /// What giving each label costs, less what it adds to the loss.
    costs: Vec<f64>,
    edges: &'a [[u16; 2]],
    /// 0 where a label is void.
    edge_costs: Vec<f64>,
}

impl Row<'_> {
    fn cost(&self, given: &[f64]) -> f64 {
        let edges = self.edges.iter().zip(&self.edge_costs);
        let pairs = edges.map(|(edge, &cost)| cost * both(cost, edge.map(|label| given[usize::from(label)])));
        crate::numeric::vector::dot(&self.costs, given) + pairs.sum::<f64>()
    }

    /// The cheapest marginals that follow the signs of `margins`, but for halves on the weakest few.
    fn round(&self, margins: &[f64]) -> Vec<f64> {
        let mut given: Vec<f64> = margins.iter().map(|&margin| f64::from(margin < 0.0)).collect();
        let mut order: Vec<usize> = (0..given.len()).collect();
        order.sort_by(|&a, &b| margins[a].abs().total_cmp(&margins[b].abs()));
        // What each label adds to the cost when it turns to a half, after all the weaker ones have.
        let mut changes: Vec<f64> =
            self.costs.iter().zip(&given).map(|(cost, given)| cost * (0.5 - given)).collect();
        for (edge, &cost) in self.edges.iter().zip(&self.edge_costs) {
            let [a, b] = edge.map(usize::from);
            let [first, second] = if margins[a].abs() <= margins[b].abs() { [a, b] } else { [b, a] };
            let between = both(cost, [0.5, given[second]]);
            changes[first] += cost * (between - both(cost, [given[a], given[b]]));
            changes[second] += cost * (both(cost, [0.5; 2]) - between);
        }
        let (mut halves, mut least, mut total) = (0, 0.0, 0.0);
        for (rank, &label) in order.iter().enumerate() {
            total += changes[label];
            if total < least {
                (halves, least) = (rank + 1, total);
            }
        }
        order[..halves].iter().for_each(|&label| given[label] = 0.5);
        given
    }
}

/// The cheapest mass that the relaxation allows on both labels of an edge.
fn both(cost: f64, [a, b]: [f64; 2]) -> f64 {
    if cost < 0.0 { a.min(b) } else { (a + b - 1.0).max(0.0) }
}

impl Structure for LabelSets<'_> {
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
        let (count, first_edge) = (self.unaries.classes, self.unaries.biases().end);
        let (truth, loss_weights) = self.truth.of(example * count..(example + 1) * count);
        let (mut costs, (feature_norm, entries)) = (Vec::new(), self.unaries.feature_norm(example));
        self.unaries.write(example, weights, &mut costs);
        let feature_norm = feature_norm * count as f64 + self.edges.len() as f64;
        let extent = Extent {
            feature_norm,
            loss: loss_weights.iter().sum(),
            roundings: entries + 4 * (count + self.edges.len()),
        };
        let augmented = || {
            let mut augmented = AugmentedGraph::new(
                (0..count).map(|_| 2),
                costs.iter().flat_map(|&cost| [0.0, cost]).collect(),
                (truth, loss_weights),
            );
            augmented.tables.push(BOTH[..].into());
            for (place, edge) in (first_edge..).zip(&self.edges) {
                augmented.add(&edge.map(u32::from), 0, weights[place], place);
            }
            augmented
        };
        let Effort::Within(tolerance) = effort else {
            let found = augmented().infer(effort, messages)?;
            let labels =
                found.labels.iter().filter(|it| it.0 % 2 == 1).map(|it| (weights.len() + it.0 / 2, it.1));
            let entries = found.tuples.iter().filter(|it| it.1 == 3).map(|it| (it.0, it.2)).chain(labels);
            return Ok(Answer::new(entries.collect(), found.loss, found.hinge_bound, extent, 0.0));
        };

        let is_known = |edge: &[u16; 2]| edge.iter().all(|&label| truth[usize::from(label)] != VOID);
        let right: Vec<f64> = truth.iter().map(|&label| f64::from(label == 1)).collect();
        let augment = |label: usize| {
            if truth[label] == VOID {
                0.0
            } else {
                costs[label] + loss_weights[label] * (2.0 * right[label] - 1.0)
            }
        };
        let edge_costs = self
            .edges
            .iter()
            .zip(&weights[first_edge..])
            .map(|(edge, &cost)| if is_known(edge) { cost } else { 0.0 });
        let row = Row {
            costs: (0..count).map(augment).collect(),
            edges: &self.edges,
            edge_costs: edge_costs.collect(),
        };
        let (mut labels, mut links) = (vec![0; count], vec![[0; 3]; count]);
        let (given, least) =
            if label_forest(&mut row.costs.clone(), row.edges, &row.edge_costs, &mut links, &mut labels) {
                let given: Vec<f64> = labels.into_iter().map(f64::from).collect();
                let least = row.cost(&given);
                (given, least)
            } else {
                // The graph's costs also have the loss of giving no label.
                let (offset, mut beliefs) =
                    (crate::numeric::vector::dot(loss_weights, &right), vec![[0.0; 2]; count]);
                augmented().with_graph(0, messages, |graph| {
                    let mut round = 0;
                    loop {
                        round += 1;
                        graph.beliefs(beliefs.as_flattened_mut())?;
                        let given = row
                            .round(&beliefs.iter().map(|belief| belief[1] - belief[0]).collect::<Vec<_>>());
                        let bound = graph.pass_chains() + offset;
                        if row.cost(&given) - bound <= tolerance.max(1e-10 * extent.loss)
                            || round == MAX_ROUNDS
                        {
                            return Ok((given, bound));
                        }
                    }
                })?
            };

        let pairs =
            (first_edge..).zip(&self.edges).filter(|(_, edge)| is_known(edge)).map(|(place, edge)| {
                let [right, given] = [&right, &given]
                    .map(|masses| both(weights[place], edge.map(|it| masses[usize::from(it)])));
                (place, right - given)
            });
        let wrong = (0..count)
            .filter(|&label| truth[label] != VOID)
            .map(|label| (label, right[label] - given[label]));
        let loss = wrong.clone().map(|(label, mass)| loss_weights[label] * mass.abs()).sum();
        let entries =
            pairs.chain(wrong.map(|(label, mass)| (weights.len() + label, mass))).filter(|it| it.1 != 0.0);
        Ok(Answer::new(entries.collect(), loss, row.cost(&right) - least, extent, 0.0))
    }

    fn messages(&self, effort: Effort) -> f64 {
        let is_exact = self.is_forest && matches!(effort, Effort::Within(_));
        if is_exact { 0.0 } else { 4.0 * self.edges.len() as f64 * self.examples() as f64 }
    }

    fn inference_cost(&self) -> usize {
        if self.is_forest { 1 } else { 8 }
    }

    fn operations(&self, effort: Effort) -> f64 {
        // Each edge takes some tens of messages, of about a hundred operations each.
        let for_edge = if self.messages(effort) == 0.0 { 10.0 } else { 2000.0 };
        self.unaries.operations() + for_edge * self.edges.len() as f64
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::learn::Rows;
    use crate::learn::testing::{assert_all_near, labellings, least, numbers};

    #[test]
    fn a_loopy_row_reaches_the_best_marginals_of_0_a_half_and_1() {
        let edges = vec![[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
        let unaries =
            Unaries { rows: Rows::featureless(1), starts: &[0, 1], features: 0, classes: 4, has_bias: true };
        let truth = Truth { labels: vec![0; 4], loss_weights: vec![1.0; 4] };
        let sets = LabelSets::new(unaries, &truth, edges.clone());
        for seed in 0..30 {
            let weights: Vec<f64> = numbers(seed, 10)
                .iter()
                .zip(0..)
                .map(|(it, place)| if place < 4 { *it } else { 1.0 + 2.0 * it })
                .collect();
            let row = Row {
                costs: weights[..4].iter().map(|cost| cost - 1.0).collect(),
                edges: &edges,
                edge_costs: weights[4..].into(),
            };
            let halves = labellings(4, 3)
                .map(|halves| halves.iter().map(|&it| f64::from(it) / 2.0).collect::<Vec<_>>());
            let hinge = -least(halves.map(|marginals| row.cost(&marginals)));
            let answer = sets.infer(0, &weights, Effort::Within(1e-7), &mut Vec::new()).unwrap();
            assert_all_near(
                &[answer.cut.value(&weights, &weights[..4]), answer.hinge(1.0)],
                &[hinge; 2],
                1e-4,
            );
        }
    }
}
