//! Three more kinds of block coordinate ascent on the dual of the LP relaxation.
//!
//! - Diffusion evens out one factor and one variable: Algorithm 1.6 of Franc, Sonnenburg and Werner,
//!   "Cutting-plane methods in machine learning".
//! - The star update evens out a variable and all its factors: section 2.2 of Meshi, "Efficient
//!   methods for learning and inference in structured output prediction", without smoothing.
//! - MPLP evens out a factor and all its variables: Globerson and Jaakkola, "Fixing max-product".

use super::messages::{Dual, Tally};
use super::visit::{Plan, Shares};
use crate::graph::api::layout::Graph;
use crate::graph::model::member::{Member, role};
use crate::graph::model::storage::Model;
use crate::graph::progress::{Flow, Meter};
use crate::graph::rows::{Lowest, update};
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::vector::{copy, count};

pub(crate) const STAR: Plan =
    Plan { pull: role::SWEEPS, store: true, push: role::SWEEPS, shares: Shares::Star, ..Plan::LOOK };

/// Moves `amount(index, belief)` from each label of a member's message into its variable's belief.
/// For a choice, the belief is that above the best of the other labels.
#[inline]
fn shift<T: Real>(member: Member, messages: &mut [T], belief: &mut [T], amount: impl Fn(usize, T, T) -> T) {
    let first = member.first_label();
    let others = || Lowest::of(belief.iter().copied()).without(first);
    let level = if member.is(role::CHOICE) { others() } else { T::ZERO };
    let belief = span_mut(belief, first, member.length());
    for (index, (message, belief)) in member.of_mut(messages).iter_mut().zip(belief).enumerate() {
        let amount = amount(index, *belief - level, *message);
        if amount.abs() < T::INFINITY {
            *message += amount;
            *belief += amount;
        }
    }
}

impl<T: Real> Dual<'_, T> {
    /// Sets `belief` to that of `variable`. Unlike a visit, it takes nothing off for rounding.
    fn add_up(&mut self, model: &Model<T>, live: &[u8], variable: usize) -> usize {
        let record = model.variable(variable);
        copy(self.belief, record.of(&model.costs));
        for (_, member) in model.members_at(variable) {
            let belief = span_mut(self.belief, member.first_label(), member.length());
            update(belief, member.of(&self.messages), |sum, value| sum + value);
        }
        update(self.belief, record.of(live), |sum, live| if live != 0 { sum } else { T::INFINITY });
        usize::from(record.labels) * (1 + model.links(variable).len())
    }

    fn diffuse(&mut self, model: &Model<T>, live: &[u8], variable: usize) -> usize {
        let mut work = self.add_up(model, live, variable);
        for (index, member) in model.members_at(variable) {
            work += self.min_marginal(model, index);
            let (out, belief) =
                (&*self.room.out, span_mut(self.belief, 0, model.variable(variable).labels.into()));
            shift(member, &mut self.messages, belief, |label, belief, message| {
                (out.at(label) - message - belief) * 0.5.into()
            });
        }
        work
    }

    fn share_out(&mut self, model: &Model<T>, factor: usize) -> usize {
        let Some(view) = model.view(factor) else { return 0 };
        let base = view.members.first().map_or(0, |first| first.message);
        let own = |member: &Member| model.variable(member.variable as usize);
        for member in view.members {
            shift(*member, &mut self.messages, own(member).of_mut(self.beliefs), |_, belief, _| -belief);
        }
        let mut work = 1;
        for (index, member) in (view.factor.first as usize..).zip(view.members) {
            work += self.min_marginal(model, index) + 2 * member.length();
            copy(span_mut(self.copy, (member.message - base) as usize, member.length()), self.room.out);
        }
        let share = T::ONE / count(view.members.len());
        for member in view.members {
            let pulled = span(self.copy, (member.message - base) as usize, member.length());
            let belief = own(member).of_mut(self.beliefs);
            shift(*member, &mut self.messages, belief, |label, _, message| {
                share * (pulled.at(label) - message)
            });
        }
        work
    }
}

impl<T: Real> Graph<'_, T> {
    /// Takes `steps` steps and then finds the bound.
    pub(crate) fn step_and_evaluate(
        &mut self,
        meter: &mut Meter,
        steps: usize,
        take: impl Fn(&mut Dual<T>, &Model<T>, &[u8], usize) -> usize,
    ) -> Flow<f64> {
        let Self { model, dual, domains, sweep, progress, .. } = self;
        dual.is_fresh = false;
        while sweep.step < steps + model.variables.len() {
            let work = match sweep.step.checked_sub(steps) {
                None => take(dual, model, domains.live, sweep.step),
                Some(variable) => {
                    dual.visit(model, domains.live, variable, &Plan::EVALUATE, &mut sweep.tally)
                }
            };
            sweep.step += 1;
            meter.spend(progress, work)?;
        }
        Ok(core::mem::take(sweep).tally.lower::<T>(self.survey.constant))
    }

    pub(crate) fn diffuse(&mut self, meter: &mut Meter) -> Flow<f64> {
        self.step_and_evaluate(meter, self.variable_count(), |dual, model, live, step| {
            dual.diffuse(model, live, step)
        })
    }

    pub(crate) fn update_stars(&mut self, meter: &mut Meter) -> Flow<f64> {
        self.step_and_evaluate(meter, self.variable_count(), |dual, model, live, step| {
            dual.visit(model, live, step, &STAR, &mut Tally::default())
        })
    }

    pub(crate) fn update_factors(&mut self, meter: &mut Meter) -> Flow<f64> {
        let variables = self.variable_count();
        self.step_and_evaluate(meter, variables + self.factor_count(), |dual, model, live, step| {
            if let Some(factor) = step.checked_sub(variables) {
                return dual.share_out(model, factor);
            }
            let work = dual.add_up(model, live, step);
            copy(model.variable(step).of_mut(dual.beliefs), dual.belief);
            work
        })
    }
}
