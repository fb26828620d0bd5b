//! Where the dual treats a choice, whose message is one number, otherwise than a whole variable.

use super::bound::BoundSum;
use super::messages::Dual;
use super::plan::{Plan, Shares, share_of};
use crate::graph::model::costs::is_allowed;
use crate::graph::model::member::{Member, role};
use crate::graph::model::storage::Model;
use crate::graph::rows::{Lowest, least, update};
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};

impl<T: Real> Dual<'_, T> {
    /// A choice takes its label's belief above a reference between the best and the second best, so
    /// that the best label stays the best. Choices of different labels each take a full share.
    #[inline(never)]
    pub fn push_with_choices(
        &mut self,
        model: &Model<T>,
        variable: usize,
        plan: Plan,
        slack: T,
        sum: &mut BoundSum,
    ) {
        let labels = usize::from(model.variable(variable).labels);
        let (belief, left) = (span(self.scratch.belief, 0, labels), span_mut(self.scratch.sizes, 0, labels));
        let members = model.members_at(variable).map(|(_, member)| member);
        let (mut whole, mut deepest, mut others, mut has_other_choices) = (0, T::ZERO, 0, false);
        left.fill(T::ZERO);
        for member in members.clone() {
            match (plan.pushes(member), member.is(role::CHOICE)) {
                (true, true) => {
                    left.set(member.first_label(), left.at(member.first_label()) + T::ONE);
                    deepest = larger(deepest, left.at(member.first_label()));
                }
                (true, false) => whole += 1,
                (false, true) => has_other_choices = true,
                (false, false) => others += 1,
            }
        }
        let share = share_of::<T>(
            plan.shares,
            whole + deepest.wide() as f32 as usize,
            others + usize::from(has_other_choices),
        );
        let lowest = Lowest::of(belief.iter().copied());
        let second = if lowest.second < T::INFINITY {
            smaller(lowest.second, lowest.best + self.headroom)
        } else {
            lowest.best
        };
        let middle = lowest.best + (second - lowest.best) * 0.5.into();
        let mut largest_reference = lowest.best.abs();
        update(left, belief, |_, value| value);
        for member in members.filter(|&member| plan.pushes(member)) {
            let first = member.first_label();
            let reference = match member.is(role::CHOICE) {
                true if plan.shares != Shares::Whole => middle,
                true if first == lowest.label => second,
                _ => lowest.best,
            };
            // A push that raises the best label must be exact there, or it would cost that label.
            if first == lowest.label {
                largest_reference = larger(largest_reference, reference.abs());
            }
            for (label, message) in (first..).zip(member.of_mut(&mut self.messages)) {
                let above = belief.at(label) - reference;
                let amount = share * if above < T::INFINITY { smaller(above, self.headroom) } else { above };
                *message -= amount;
                left.set(label, left.at(label) - amount);
            }
        }
        let least = least(left, belief, |left, _| left);
        sum.add(least, slack * (least.abs() + largest_reference + largest_reference));
    }
}

/// Adds a choice's message to its label's belief. If it is `pulled`, that takes the message's place.
#[inline(always)]
pub(crate) fn add_choice<T: Real>(
    member: Member,
    (messages, belief, sizes): (&mut [T], &mut [T], &mut [T]),
    pulled: Option<T>,
    plan: Plan,
    sum: &mut BoundSum,
) {
    let (place, label) = (member.message as usize, member.first_label());
    let value = pulled.unwrap_or(messages.at(place));
    if plan.store && pulled.is_some() {
        messages.set(place, if is_allowed(belief.at(label)) { value } else { T::NEG_INFINITY });
    }
    belief.set(label, belief.at(label) + value);
    sizes.set(label, sizes.at(label) + value.abs());
    if pulled.is_some() && member.is(plan.close) {
        sum.add(-value, T::ZERO);
    }
}

/// What a member measures its variable's `belief` from. For a choice, that is the best of the other labels.
#[inline]
pub(crate) fn reference<T: Real>(member: Member, belief: &[T]) -> T {
    match member.is(role::CHOICE) {
        true => Lowest::of(belief.iter().copied()).without(member.first_label()),
        false => T::ZERO,
    }
}

/// The least reparameterised cost of a factor, from one member's `message` and its min-marginal.
pub(crate) fn factor_minimum<T: Real>(member: Member, message: &[T], min_marginal: &[T]) -> T {
    match member.is(role::CHOICE) {
        true => smaller(-message.at(0), -min_marginal.at(0)),
        false => least(message, min_marginal, |message, min_marginal| min_marginal - message),
    }
}

/// Lowers a message by its value at `label`. That changes no belief's differences, unless it is a choice's.
pub(crate) fn remove_offset<T: Real>(member: Member, message: &mut [T], label: u16) {
    let offset = if member.is(role::CHOICE) { T::ZERO } else { message.at(label.into()) };
    if offset != T::ZERO && offset.is_finite() {
        message.iter_mut().for_each(|value| *value -= offset);
    }
}

/// Looks at the min-marginal of each factor that sees every label. That of a choice leaves out its minimum.
pub(crate) const MIN_MARGINALS: Plan = Plan { pull: role::WHOLE, ..Plan::LOOK };
