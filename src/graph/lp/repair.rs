//! Makes a method's marginals feasible, and evaluates them.
//!
//! This is the job of Algorithm 1 in Meshi, Jaakkola and Globerson, "Convergence rate analysis of MAP
//! coordinate minimization algorithms". That mixes every table with the uniform one, by as much as
//! the worst table needs, and so puts mass on every costly or forbidden tuple. Here the variables keep
//! their marginals and each factor is repaired alone: it is scaled down until no label has too much,
//! and what the labels then lack is added as a product. Only tuples of labels in use get any mass.

use super::memory::Relaxation;
use super::terms::covered;
use super::tuples::Tuples;
use crate::graph::rows::update;
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{count, sum};

/// The mean cost, the mean size of a cost, and how many entries count.
pub(crate) fn expectation<T: Real>(table: &[T], costs: &[T]) -> (T, T, usize) {
    let used = table.iter().zip(costs).filter(|&(&mass, _)| mass > T::ZERO);
    used.fold((T::ZERO, T::ZERO, 0), |(total, size, entries), (&mass, &cost)| {
        (total + mass * cost, size + mass * cost.abs(), entries + 1)
    })
}

impl<T: Real> Relaxation<'_, '_, T> {
    /// Repairs a factor's marginal in `table`, whose costs are in `scratch`, and adds it to the assessment.
    pub fn repair(&mut self, tuples: &Tuples<T>, disagrees: bool) {
        if tuples.are_choices() {
            return self.repair_choices(tuples);
        } else if disagrees {
            self.fit_to_variables(tuples);
        }
        self.evaluate_repaired(tuples);
    }

    fn fit_to_variables(&mut self, tuples: &Tuples<T>) {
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

    /// The variables leave a factor of choices no freedom, so they meet its constraint or miss it.
    fn repair_choices(&mut self, tuples: &Tuples<T>) {
        let (mut taken, mut roundings, mut is_whole) = (T::ZERO, 0, true);
        for (place, &member) in tuples.view.members.iter().enumerate() {
            let marginal = self.model.variable(member.variable as usize).of(self.marginals);
            let mass = marginal.at(member.first_label());
            self.table.set(place, mass);
            if mass > T::ZERO {
                let used = marginal.iter().filter(|&&mass| mass > T::ZERO).count();
                (taken, roundings, is_whole) = (taken + mass, roundings + used + 2, is_whole && used == 1);
            }
        }
        let needs_one = tuples.view.cost_of_none() > T::ZERO;
        let margin = if is_whole { T::ZERO } else { count::<T>(roundings) * T::EPSILON };
        let none = if needs_one { T::ZERO } else { larger(T::ONE - taken, T::ZERO) };
        self.table.set(tuples.view.members.len(), none);
        let is_met = if needs_one { is_whole && taken == T::ONE } else { taken + margin <= T::ONE };
        let assessment = &mut self.state.assessment;
        assessment.add(T::ZERO, if is_met { T::ZERO } else { T::INFINITY });
        assessment.violation = larger((taken + none - T::ONE).abs().wide(), assessment.violation);
    }
}
