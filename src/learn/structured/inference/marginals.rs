//! An example's answer as marginals: those of the LP relaxation, or those that its messages suggest.

use std::vec;
use std::vec::Vec;

use super::factor_graph::{AugmentedGraph, Difference};
use super::structure::Effort;
use crate::api::budget::Budget;
use crate::error::Result;
use crate::graph::{Graph, Method};
use crate::numeric::scalar::smaller;

/// An LP solve ends after this much work for each tuple, or this much in all if that is more.
const WORK_FOR_TUPLE: u64 = 2_000;
const LEAST_WORK: u64 = 10_000_000;

impl AugmentedGraph<'_> {
    pub fn infer(&self, effort: Effort, messages: &mut Vec<f64>) -> Result<Difference> {
        match effort {
            Effort::Within(tolerance) | Effort::Limited { tolerance, .. } => self.relax(tolerance, messages),
            Effort::StarUpdates(rounds) => {
                self.with_graph(0, messages, |graph| {
                    (0..rounds).for_each(|_| graph.pass_stars());
                    Ok(())
                })?;
                Ok(self.read(messages))
            }
        }
    }

    fn relax(&self, tolerance: f64, messages: &mut Vec<f64>) -> Result<Difference> {
        let sizes = self.factors.iter().map(|factor| self.tables[factor.table].len());
        let (spec, tuples, most) = (self.spec(), sizes.clone().sum(), sizes.clone().max().unwrap_or(0));
        let (mut of_labels, mut of_tuples) = (vec![0.0; self.costs.len()], vec![0.0; tuples]);
        let spare = Graph::<f64>::max_spare_bytes(&spec, Method::ADLP, tuples, most);
        let found = self.with_graph(spare, messages, |graph| {
            let work = LEAST_WORK.max(WORK_FOR_TUPLE * tuples as u64);
            let mut stop = |_: &_| self.deadline.has_passed();
            let budget = Budget::new().gap(1e-12).absolute_gap(tolerance).work(work).stop(&mut stop);
            graph.solve(Method::ADLP, budget, &mut vec![0; self.truth.len()])?;
            self.deadline.check()?;
            graph.marginals(&mut of_labels, &mut of_tuples)
        })?;
        // Each constraint that is missed can be mended by moving that much mass a few times.
        let largest = most.max(spec.max_labels) as f64;
        let violation =
            8.0 * (spec.arity * spec.max_labels) as f64 * (found.violation + largest * f64::EPSILON);
        let hinge_bound = self.cost(self.truth) - found.lower_bound;
        let mut difference = Difference { hinge_bound, violation, ..Difference::default() };
        for (variable, span) in self.firsts.windows(2).enumerate() {
            for (label, &mass) in of_labels[span[0]..span[1]].iter().enumerate() {
                self.move_label(&mut difference, variable, label, mass);
            }
        }
        let mut masses = of_tuples.into_iter();
        for (factor, size) in self.factors.iter().zip(sizes) {
            for (tuple, mass) in masses.by_ref().take(size).enumerate() {
                self.move_tuple(&mut difference, factor, tuple, mass);
            }
        }
        Ok(difference)
    }

    /// Lets each variable and each factor take its own cheapest state under `messages`.
    fn read(&self, mut messages: &[f64]) -> Difference {
        let (mut difference, mut beliefs, mut table) =
            (Difference::default(), self.costs.clone(), Vec::new());
        for factor in &self.factors {
            table.clear();
            table.extend(self.tables[factor.table].iter().map(|cost| factor.weight * cost));
            let mut stride = table.len();
            for &variable in self.scope(factor) {
                let message = messages.split_off(..self.count(variable)).expect("each member has a message");
                crate::numeric::vector::add_scaled(
                    &mut beliefs[self.firsts[variable as usize]..],
                    1.0,
                    message,
                );
                for block in table.chunks_exact_mut(stride) {
                    match stride / message.len() {
                        1 => crate::numeric::vector::add_scaled(block, -1.0, message),
                        run => (block.chunks_exact_mut(run).zip(message))
                            .for_each(|(costs, sent)| costs.iter_mut().for_each(|cost| *cost -= sent)),
                    }
                }
                stride /= message.len();
            }
            self.move_tuple(&mut difference, factor, cheapest(&table), 1.0);
        }
        for (variable, span) in self.firsts.windows(2).enumerate() {
            self.move_label(&mut difference, variable, cheapest(&beliefs[span[0]..span[1]]), 1.0);
        }
        difference
    }
}

fn cheapest(costs: &[f64]) -> usize {
    let (blocks, rest) = costs.as_chunks::<8>();
    let lows = blocks.iter().fold([f64::INFINITY; 8], |lows, block| {
        core::array::from_fn(|lane| smaller(lows[lane], block[lane]))
    });
    let least = lows.iter().chain(rest).copied().fold(f64::INFINITY, smaller);
    costs.iter().position(|&cost| cost == least).unwrap_or(0)
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::learn::testing::{assert_near, labellings, least, numbers};

    #[test]
    fn the_relaxation_bounds_the_hinge_loss_and_is_tight_on_a_tree() {
        for (seed, edges) in (0..12).zip([3, 4].into_iter().cycle()) {
            let mut graph =
                AugmentedGraph::new([3; 4].into_iter(), numbers(seed, 12), (&[0, 2, 1, 1], &[1.0; 4]));
            graph.tables.push(numbers(seed + 50, 9).into());
            (0..edges).for_each(|edge| graph.add(&[edge, (edge + 1) % 4], 0, 2.0, 0));
            let hinge = graph.cost(graph.truth) - least(labellings(4, 3).map(|labels| graph.cost(&labels)));
            let found = graph.infer(Effort::Within(1e-7), &mut Vec::new()).unwrap();
            let labels = found.labels.iter().map(|&(place, mass)| mass * graph.costs[place]);
            let tuples = found.tuples.iter().map(|&(_, tuple, mass)| 2.0 * mass * graph.tables[0][tuple]);
            assert_near(labels.chain(tuples).sum(), found.hinge_bound, 1e-6);
            assert!(hinge <= found.hinge_bound + 1e-12 && (edges == 4 || found.hinge_bound <= hinge + 1e-6));
        }
    }
}
