//! Three more kinds of block coordinate ascent on the dual of the LP relaxation.
//!
//! - Diffusion evens out one factor and one variable: Algorithm 1.6 of Franc, Sonnenburg and Werner,
//!   "Cutting-plane methods in machine learning".
//! - The star update evens out a variable and all its factors: section 2.2 of Meshi, "Efficient
//!   methods for learning and inference in structured output prediction", without smoothing.
//! - MPLP evens out a factor and all its variables: Globerson and Jaakkola, "Fixing max-product".

use super::bound::BoundSum;
use super::choices::reference;
use super::messages::Dual;
use super::plan::{Plan, Shares};
use crate::graph::meter::{Flow, Meter};
use crate::graph::model::domains::Domains;
use crate::graph::model::member::{Member, role};
use crate::graph::model::storage::Model;
use crate::graph::rows::update;
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::vector::{copy, count};

const STAR: Plan =
    Plan { pull: role::SWEEPS, store: true, push: role::SWEEPS, shares: Shares::Star, ..Plan::LOOK };

/// Moves `amount(index, belief)` from each label of a member's message into its variable's belief.
#[inline]
fn shift<T: Real>(member: Member, messages: &mut [T], belief: &mut [T], amount: impl Fn(usize, T, T) -> T) {
    let first = member.first_label();
    let reference = reference(member, belief);
    let belief = span_mut(belief, first, member.length());
    for (index, (message, belief)) in member.of_mut(messages).iter_mut().zip(belief).enumerate() {
        let amount = amount(index, *belief - reference, *message);
        if amount.abs() < T::INFINITY {
            *message += amount;
            *belief += amount;
        }
    }
}

impl<T: Real> Dual<'_, T> {
    /// The bound that the messages give now. After a stop it must be called again.
    pub fn bound(&mut self, model: &Model<T>, domains: &Domains, meter: &mut Meter) -> Flow<f64> {
        self.update_and_bound(model, domains, meter, 0, |_, _| 0)
    }

    /// Calls `update` for each of `steps` steps, and then finds the bound.
    fn update_and_bound(
        &mut self,
        model: &Model<T>,
        domains: &Domains,
        meter: &mut Meter,
        steps: usize,
        update: impl Fn(&mut Self, usize) -> usize,
    ) -> Flow<f64> {
        let mut sweep = core::mem::take(&mut self.sweep);
        self.is_fresh = false;
        while sweep.step < steps + model.variables.len() {
            let work = match sweep.step.checked_sub(steps) {
                None => update(self, sweep.step),
                Some(variable) => self.visit(model, domains.live, variable, &Plan::EVALUATE, &mut sweep.sum),
            };
            sweep.step += 1;
            meter.spend(work).inspect_err(|_| self.sweep = sweep)?;
        }
        Ok(sweep.sum.lower::<T>(model.constant))
    }

    pub fn update_star(&mut self, model: &Model<T>, live: &[u8], variable: usize) -> usize {
        self.is_fresh = false;
        self.visit(model, live, variable, &STAR, &mut BoundSum::default())
    }

    /// Sets `belief` to that of `variable`. Unlike a visit, it takes nothing off for rounding.
    fn add_up(&mut self, model: &Model<T>, live: &[u8], variable: usize) -> usize {
        let record = model.variable(variable);
        copy(self.scratch.belief, record.of(&model.costs));
        for (_, member) in model.members_at(variable) {
            let belief = span_mut(self.scratch.belief, member.first_label(), member.length());
            update(belief, member.of(&self.messages), |sum, value| sum + value);
        }
        update(self.scratch.belief, record.of(live), |sum, live| if live != 0 { sum } else { T::INFINITY });
        usize::from(record.labels) * (1 + model.links(variable).len())
    }

    fn diffuse(&mut self, model: &Model<T>, live: &[u8], variable: usize) -> usize {
        let mut work = self.add_up(model, live, variable);
        for (index, member) in model.members_at(variable) {
            work += self.min_marginal(model, index);
            let (out, belief) = (
                &*self.scratch.buffers.out,
                span_mut(self.scratch.belief, 0, model.variable(variable).labels.into()),
            );
            shift(member, &mut self.messages, belief, |label, belief, message| {
                (out.at(label) - message - belief) * 0.5.into()
            });
        }
        work
    }

    fn share_out(&mut self, model: &Model<T>, factor: usize) -> usize {
        let Ok(view) = model.view(factor).or_fault() else { return 0 };
        let base = view.members.first().map_or(0, |first| first.message);
        let own = |member: &Member| model.variable(member.variable as usize);
        for member in view.members {
            shift(*member, &mut self.messages, own(member).of_mut(self.beliefs), |_, belief, _| -belief);
        }
        let mut work = 1;
        for (index, member) in (view.factor.first as usize..).zip(view.members) {
            work += self.min_marginal(model, index) + 2 * member.length();
            copy(
                span_mut(self.scratch.copy, (member.message - base) as usize, member.length()),
                self.scratch.buffers.out,
            );
        }
        let share = T::ONE / count(view.members.len());
        for member in view.members {
            let pulled = span(self.scratch.copy, (member.message - base) as usize, member.length());
            let belief = own(member).of_mut(self.beliefs);
            shift(*member, &mut self.messages, belief, |label, _, message| {
                share * (pulled.at(label) - message)
            });
        }
        work
    }
}

pub(crate) fn diffusion<T: Real>(
    dual: &mut Dual<T>,
    model: &Model<T>,
    domains: &Domains,
    meter: &mut Meter,
) -> Flow<f64> {
    dual.update_and_bound(model, domains, meter, model.variables.len(), |dual, variable| {
        dual.diffuse(model, domains.live, variable)
    })
}

pub(crate) fn star<T: Real>(
    dual: &mut Dual<T>,
    model: &Model<T>,
    domains: &Domains,
    meter: &mut Meter,
) -> Flow<f64> {
    dual.update_and_bound(model, domains, meter, model.variables.len(), |dual, variable| {
        dual.update_star(model, domains.live, variable)
    })
}

pub(crate) fn mplp<T: Real>(
    dual: &mut Dual<T>,
    model: &Model<T>,
    domains: &Domains,
    meter: &mut Meter,
) -> Flow<f64> {
    let variables = model.variables.len();
    dual.update_and_bound(model, domains, meter, variables + model.factors.len(), |dual, step| {
        if let Some(factor) = step.checked_sub(variables) {
            return dual.share_out(model, factor);
        }
        let work = dual.add_up(model, domains.live, step);
        copy(model.variable(step).of_mut(dual.beliefs), dual.scratch.belief);
        work
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::api::testing::feasible_graphs;
    use crate::graph::dual::trws::trws;

    #[test]
    fn every_update_raises_the_bound_and_stays_under_the_optimum() {
        for update in [diffusion, star, mplp, trws] {
            let mut total_gain = 0.0;
            for mut graph in feasible_graphs() {
                let (optimum, (mut context, _)) = (graph.optimum(), graph.context());
                let bounds = [(); 12].map(|()| context.pass(update).unwrap());
                assert!(bounds.is_sorted_by(|a, b| *a <= b + 1e-9) && bounds[11] <= optimum, "{bounds:?}");
                total_gain += bounds[11] - bounds[0];
            }
            assert!(total_gain > 1.0);
        }
    }
}
