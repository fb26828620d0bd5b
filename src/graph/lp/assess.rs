//! Makes a method's marginals feasible, and prices them.
//!
//! This is the job of Algorithm 1 in Meshi, Jaakkola and Globerson, "Convergence rate analysis of MAP
//! coordinate minimization algorithms". That mixes every table with the uniform one, by as much as
//! the worst table needs, and so pays for every dear or forbidden tuple. Here the variables keep
//! their marginals and each factor is mended alone: it is scaled down until no label has too much,
//! and what the labels then lack is added as a product. Only tuples of labels in use get any mass.

use bytemuck::{Pod, Zeroable};

use super::memory::Relaxation;
use super::terms::{Term, covered};
use super::tuples::Tuples;
use crate::graph::rows::update;
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{copy, count, sum};

/// Sums over the terms.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Assessment {
    /// Of the method's own marginals: their cost with the messages added, the sum of the sizes of
    /// their costs, and the sum of the sizes of their disagreements.
    pub lagrangian: f64,
    pub magnitude: f64,
    pub disagreement: f64,
    /// Of the mended marginals: their cost, and the most that any constraint is missed by.
    pub objective: f64,
    pub violation: f64,
    /// Some marginals that are exactly feasible cost at most this much more.
    pub allowance: f64,
}

impl Assessment {
    pub fn upper_bound(&self) -> f64 {
        (self.objective + self.allowance * (1.0 + 1e-5)).next_up()
    }

    /// Above the LP optimum if no message is further than a few times `scale` from an optimal one.
    pub fn guess(&self, scale: f64) -> f64 {
        self.lagrangian + 4.0 * scale * self.disagreement
    }

    fn add<T: Real>(&mut self, cost: T, allowance: T) {
        self.objective += cost.wide();
        self.allowance += allowance.wide() + self.objective.abs() * f64::EPSILON;
    }
}

/// The mean cost, the mean size of a cost, and how many entries count.
fn price<T: Real>(table: &[T], costs: &[T]) -> (T, T, usize) {
    let used = table.iter().zip(costs).filter(|&(&mass, _)| mass > T::ZERO);
    used.fold((T::ZERO, T::ZERO, 0), |(total, size, entries), (&mass, &cost)| {
        (total + mass * cost, size + mass * cost.abs(), entries + 1)
    })
}

impl<T: Real> Relaxation<'_, '_, T> {
    /// Adds a term to the assessment, and leaves its mended marginal in `table`. Returns the work.
    pub fn assess(&mut self, term: &Term<T>) -> usize {
        self.estimate(term);
        let (table, costs) = (term.within(self.table), term.within(self.scratch));
        let total = sum(table.iter().copied());
        table.iter_mut().for_each(|mass| *mass = if *mass > T::ZERO { *mass / total } else { T::ZERO });
        match term.factor {
            None => copy(costs, term.of(self.costs)),
            Some(tuples) => tuples.write_costs(costs, self.labels),
        }
        let (cost, size, entries) = price(table, costs);
        self.state.assessment.lagrangian += cost.wide();
        self.state.assessment.magnitude += size.wide();
        let Some(tuples) = term.factor else {
            self.keep_marginal(term);
            let rounding = count::<T>(2 * entries + 2) * (T::EPSILON * size + T::MIN_POSITIVE);
            self.state.assessment.add(cost, if entries > 0 { rounding } else { T::INFINITY });
            return term.work(self.model);
        };

        self.compare(&tuples);
        let (mut paid, mut disagreement) = (T::ZERO, T::ZERO);
        for (&message, &slope) in
            self.messages.get(tuples.messages()).unwrap_or_default().iter().zip(&*self.sums)
        {
            if message > T::NEG_INFINITY {
                paid += message * slope;
                disagreement += slope.abs();
            }
        }
        self.state.assessment.lagrangian += paid.wide();
        self.state.assessment.disagreement += disagreement.wide();
        if tuples.are_choices() {
            self.mend_choices(&tuples);
        } else {
            if disagreement > T::ZERO {
                self.mend(&tuples);
            }
            self.price_mended(&tuples);
        }
        4 * term.work(self.model)
    }

    fn mend(&mut self, tuples: &Tuples<T>) {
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
    /// one too has mass only on tuples of labels in use. Their dearest sets the allowance.
    fn price_mended(&mut self, tuples: &Tuples<T>) {
        let (table, costs) = (span_mut(self.table, 0, tuples.count), span_mut(self.scratch, 0, tuples.count));
        for axis in tuples.axes() {
            let marginal = covered(self.model, axis.member, self.marginals);
            axis.spread(costs, marginal, |cost, marginal| if marginal > T::ZERO { cost } else { T::ZERO });
        }
        let dearest = costs.iter().map(|cost| cost.abs()).fold(T::ZERO, larger);
        update(table, costs, |mass, cost| if cost < T::INFINITY { mass } else { T::ZERO });
        let (cost, _, entries) = price(table, costs);

        self.compare(tuples);
        let misses = span(self.sums, 0, tuples.messages().len()).iter().map(|miss| miss.abs());
        let roundings = count::<T>((entries + 2) * (tuples.view.members.len() + 1) + 2 * misses.len());
        let error = sum(misses.clone()) + roundings * T::EPSILON;
        let assessment = &mut self.state.assessment;
        assessment.add(cost, (error + error) * dearest + roundings * T::MIN_POSITIVE);
        assessment.violation = larger(misses.fold(T::ZERO, larger).wide(), assessment.violation);
    }

    /// The variables leave a factor of choices no freedom, so they meet its constraint or miss it.
    fn mend_choices(&mut self, tuples: &Tuples<T>) {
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
        let margin = if is_whole { T::ZERO } else { count::<T>(roundings) * T::EPSILON };
        let none = if tuples.view.needs_one() { T::ZERO } else { larger(T::ONE - taken, T::ZERO) };
        self.table.set(tuples.view.members.len(), none);
        let is_met =
            if tuples.view.needs_one() { is_whole && taken == T::ONE } else { taken + margin <= T::ONE };
        let assessment = &mut self.state.assessment;
        assessment.add(T::ZERO, if is_met { T::ZERO } else { T::INFINITY });
        assessment.violation = larger((taken + none - T::ONE).abs().wide(), assessment.violation);
    }
}
