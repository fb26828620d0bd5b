//! Makes a method's marginals feasible, and evaluates them.
//!
//! This is the job of Algorithm 1 in Meshi, Jaakkola and Globerson, "Convergence rate analysis of MAP
//! coordinate minimization algorithms". That mixes every table with the uniform one, by as much as
//! the worst table needs, and so puts mass on every costly or forbidden tuple. Here the variables keep
//! their marginals and each factor is repaired alone: it is scaled down until no label has too much,
//! and what the labels then lack is added as a product. Only tuples of labels in use get any mass.

use super::memory::Relaxation;
use super::terms::{Term, covered};
use super::tuples::Tuples;
use crate::graph::rows::update;
use crate::memory::slices::{range, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{copy, count, sum};

/// The mean cost, the mean size of a cost, and how many entries count.
fn expectation<T: Real>(table: &[T], costs: &[T]) -> (T, T, usize) {
    let used = table.iter().zip(costs).filter(|&(&mass, _)| mass > T::ZERO);
    used.fold((T::ZERO, T::ZERO, 0), |(total, size, entries), (&mass, &cost)| {
        (total + mass * cost, size + mass * cost.abs(), entries + 1)
    })
}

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
        if tuples.are_choices() {
            self.repair_choices(&tuples);
        } else {
            if disagreement > T::ZERO {
                self.repair(&tuples);
            }
            self.evaluate_repaired(&tuples);
        }
        4 * term.work(self.model)
    }

    fn repair(&mut self, tuples: &Tuples<T>) {
        let table = span_mut(self.table, 0, tuples.count);
        for axis in tuples.axes() {
            let shares = axis.of_mut(self.sums);
            axis.sum(table, shares);
            update(shares, covered(self.model, axis.member, self.marginals), |sum, marginal| {
                if sum > marginal { marginal / sum } else { T::ONE }
            });
            axis.multiply(table, shares);
        }
        self.compare(tuples);
        let (product, mut lacking) = (span_mut(self.product, 0, tuples.count), T::INFINITY);
        product.fill(T::ONE);
        for axis in tuples.axes() {
            let lacks = axis.of_mut(self.sums);
            let total = sum(lacks.iter().map(|&lack| larger(lack, T::ZERO)));
            lacks.iter_mut().for_each(|lack| *lack = if *lack > T::ZERO { *lack / total } else { T::ZERO });
            axis.multiply(product, lacks);
            lacking = smaller(total, lacking);
        }
        update(self.table, product, |mass, share| mass + lacking * share);
    }

    /// A table whose sums are off by `e` in all is within `2 e` of one whose sums are exact, and that
    /// one too has mass only on tuples of labels in use. Their costliest sets the allowance.
    fn evaluate_repaired(&mut self, tuples: &Tuples<T>) {
        let (table, costs) = (span_mut(self.table, 0, tuples.count), span_mut(self.scratch, 0, tuples.count));
        for axis in tuples.axes() {
            let marginal = covered(self.model, axis.member, self.marginals);
            axis.spread(costs, marginal, |cost, marginal| if marginal > T::ZERO { cost } else { T::ZERO });
        }
        let costliest = costs.iter().map(|cost| cost.abs()).fold(T::ZERO, larger);
        update(table, costs, |mass, cost| if cost < T::INFINITY { mass } else { T::ZERO });
        let (cost, _, entries) = expectation(table, costs);

        self.compare(tuples);
        let misses = span(self.sums, 0, tuples.messages().len()).iter().map(|miss| miss.abs());
        let roundings = count::<T>((entries + 2) * (tuples.view.members.len() + 1) + 2 * misses.len());
        let error = sum(misses.clone()) + roundings * T::EPSILON;
        let assessment = &mut self.state.assessment;
        assessment.add(cost, (error + error) * costliest + roundings * T::MIN_POSITIVE);
        assessment.violation = larger(misses.fold(T::ZERO, larger).wide(), assessment.violation);
    }
}
