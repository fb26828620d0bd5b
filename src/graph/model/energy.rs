//! Evaluates labellings, with a bound on the rounding in their sum.

use super::storage::Model;
use super::variables::NO_LABEL;
use crate::memory::fault::OrBroken;
use crate::memory::slices::Access;
use crate::numeric::accumulator::Accumulator;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;
use crate::numeric::simd::HAS_VECTORS;

/// The cost of a labelling.
#[derive(Clone, Copy)]
pub(crate) struct Energy {
    /// Rounded up; the ceiling is not applied.
    pub total: f64,
    /// Rounded down.
    pub at_least: f64,
    /// The sum of the sizes of its terms.
    pub magnitude: f64,
}

/// How far the evaluation of a labelling has come: through the variables, and then the factors.
#[derive(Clone, Copy, Default)]
pub(crate) struct Evaluation {
    next: usize,
    total: Accumulator<Enclosure>,
    magnitude: Accumulator<f64>,
}

impl Evaluation {
    pub fn energy(&self) -> Energy {
        let total = self.total.total();
        Energy { total: total.upper(), at_least: total.lower(), magnitude: self.magnitude.total() }
    }
}

impl<T: Real> Model<'_, T> {
    pub fn energy(&self, labels: &[u16]) -> Energy {
        let mut evaluation = Evaluation::default();
        self.evaluate(labels, &mut evaluation, usize::MAX);
        evaluation.energy()
    }

    /// Adds terms for about `allowance` of work, and returns the work, which is less once all are in.
    #[inline(never)]
    pub fn evaluate(&self, labels: &[u16], evaluation: &mut Evaluation, allowance: usize) -> usize {
        let (Evaluation { mut next, mut total, mut magnitude }, mut work) = (*evaluation, 0);
        while let Some((variable, &label)) =
            self.variables.get(next).zip(labels.get(next)).filter(|_| work < allowance)
        {
            let is_allowed = variable.clamp == NO_LABEL || variable.clamp == label;
            let cost = if is_allowed { variable.of(&self.costs).at(label.into()) } else { T::INFINITY };
            total.add(cost);
            magnitude.add(cost.abs());
            (next, work) = (next + 1, work + 4);
        }
        while work < allowance
            && let Some(view) = self.view(next - self.variables.len())
        {
            if HAS_VECTORS && view.kind().is_potts() {
                // A row of Potts edges needs no call, and no branch on the labels.
                let factors = self.factors.get(next - self.variables.len()..).or_broken();
                let edges = self.members.get(view.factor.first as usize..).or_broken().as_chunks().0;
                for (factor, [a, b]) in factors.iter().zip(edges) {
                    if work >= allowance || !core::ptr::eq(factor.kind, view.factor.kind) {
                        break;
                    }
                    let differs = labels.at(a.variable as usize) != labels.at(b.variable as usize);
                    let cost = factor.weight * [T::ZERO, T::ONE][usize::from(differs)];
                    total.add(cost);
                    magnitude.add(cost.abs());
                    (next, work) = (next + 1, work + 8);
                }
                continue;
            }
            let (weight, entry) = (view.factor.weight, view.entry(labels));
            if entry == T::INFINITY {
                (total.settled, magnitude.settled) = (f64::INFINITY.into(), f64::INFINITY);
                break;
            } else if entry != T::ZERO {
                total.add_product(weight, entry);
                magnitude.add((weight * entry).abs());
            }
            (next, work) = (next + 1, work + 4 * view.members.len());
        }
        *evaluation = Evaluation { next, total, magnitude };
        work
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Graph;

    #[test]
    fn an_evaluation_in_pieces_encloses_the_plain_sum() {
        for mut graph in (0..8).map(Graph::random) {
            for (labels, cost) in graph.brute_force() {
                let (model, mut evaluation) = (graph.context().0.model, Evaluation::default());
                while model.evaluate(&labels, &mut evaluation, 5) >= 5 {}
                let Energy { total, at_least, .. } = evaluation.energy();
                assert_eq!((total, model.energy(&labels).total), (cost, cost));
                assert!(cost == f64::INFINITY || at_least == cost);
            }
        }
    }
}
