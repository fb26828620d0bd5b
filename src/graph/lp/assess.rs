//! Adds up what a method's marginals cost, and how far they disagree.

use super::memory::Relaxation;
use super::repair::expectation;
use super::terms::Term;
use crate::memory::slices::range;
use crate::numeric::real::Real;
use crate::numeric::vector::{copy, count, sum};

impl<T: Real> Relaxation<'_, '_, T> {
    /// Adds a term to the assessment. Its marginal is in `table`, and is repaired there. Returns the work.
    pub fn assess(&mut self, term: &Term<T>) -> usize {
        let (table, costs) = (term.within(self.table), term.within(self.scratch));
        let total = sum(table.iter().copied());
        table.iter_mut().for_each(|mass| *mass = if *mass > T::ZERO { *mass / total } else { T::ZERO });
        match term.factor {
            None => copy(costs, term.of(self.costs)),
            Some(tuples) => tuples.write_costs(costs, self.labels),
        }
        let (cost, size, entries) = expectation(table, costs);
        self.state.assessment.lagrangian += cost.wide();
        self.state.assessment.magnitude += size.wide();
        let Some(tuples) = term.factor else {
            self.keep_marginal(term);
            let rounding = count::<T>(2 * entries + 2) * (T::EPSILON * size + T::MIN_POSITIVE);
            self.state.assessment.add(cost, if entries > 0 { rounding } else { T::INFINITY });
            return term.work(self.model);
        };

        self.compare(&tuples);
        let (mut coupling, mut disagreement) = (T::ZERO, T::ZERO);
        for (&message, &slope) in range(self.messages, tuples.messages()).iter().zip(&*self.sums) {
            if message > T::NEG_INFINITY {
                coupling += message * slope;
                disagreement += slope.abs();
            }
        }
        self.state.assessment.lagrangian += coupling.wide();
        self.state.assessment.disagreement += disagreement.wide();
        self.repair(&tuples, disagreement > T::ZERO);
        4 * term.work(self.model)
    }
}
