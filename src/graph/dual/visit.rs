//! The step at one variable that every bound comes from.
//!
//! To *pull* a message is to set it to the factor's min-marginal, which leaves the factor a minimum
//! of 0. If each factor's last change in a sweep is a pull, the bound is the sum of the variables'
//! minima. To *push* is to move a share of a variable's belief into a message.
//!
//! Rounding is paid for label by label: a belief is lowered by a few epsilons of the sizes of its own
//! terms before any of it is pushed. That covers the sum, the push and the factor's use of the
//! message, and a huge cost on one label takes nothing from the precision of another. Where a
//! bound is wanted the costs first lose a *base* near the least belief, so what they share takes none either.

use super::messages::{Dual, Tally};
use crate::graph::model::costs::is_allowed;
use crate::graph::model::kind::Inputs;
use crate::graph::model::member::{Member, role};
use crate::graph::model::storage::Model;
use crate::graph::rows::{
    LANES, Lowest, block, blocks, blocks_mut, least, least_in, store_within, update, with_width,
};
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::simd::prefetch;
use crate::numeric::vector::count;

/// What a member costs a visit, besides its labels.
const MEMBER_WORK: usize = 8;

/// How a belief is divided between the messages that it is pushed into.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shares {
    /// Kolmogorov's weights: it keeps a share for each factor that ends here and is not continued.
    Chains,
    /// It keeps as much as each factor gets.
    Star,
    /// Each factor gets all of it. That is a reparameterisation only if there is one.
    Whole,
}

/// What a visit does with each member, by its role.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub pull: u16,
    /// Whether a pull replaces the message, or is only looked at.
    pub store: bool,
    pub push: u16,
    pub never_push: u16,
    /// The members that count their factor's minimum.
    pub close: u16,
    pub shares: Shares,
}

impl Plan {
    /// Finds the bound and changes nothing.
    pub const EVALUATE: Self = Self { pull: role::CLOSES, close: role::CLOSES, ..Self::LOOK };
    /// Finds the belief and changes nothing.
    pub const LOOK: Self =
        Self { pull: 0, store: false, push: 0, never_push: 0, close: 0, shares: Shares::Whole };

    #[inline(always)]
    fn pushes(self, member: Member) -> bool {
        member.is(self.push) && !member.is(self.never_push)
    }
}

impl<T: Real> Dual<'_, T> {
    /// Starts loading what lies beyond a variable's own records. Neighbours in the order are usually
    /// neighbours in memory, and a sweep reads more arrays than the processor follows by itself.
    #[inline(always)]
    pub fn prefetch(&self, model: &Model<T>, variable: usize, direction: isize) -> Option<()> {
        let links = model.links(variable);
        let member = model.members.get(*if direction > 0 { links.last() } else { links.first() }? as usize)?;
        prefetch(member, 32 * direction);
        prefetch(model.factors.get(member.factor as usize)?, 16 * direction);
        prefetch(self.messages.get(member.message as usize..)?.first_chunk::<32>()?, 8 * direction);
        prefetch(model.costs.get(model.variable(variable).start as usize)?, 128 * direction);
        Some(())
    }

    /// Pulls, adds up the belief and pushes at one variable. Returns the work.
    #[inline(never)]
    pub fn visit(
        &mut self,
        model: &Model<T>,
        live: &[u8],
        variable: usize,
        plan: &Plan,
        tally: &mut Tally,
    ) -> usize {
        let labels = model.variable(variable).labels.into();
        model
            .instructions
            .run(
                #[inline(always)]
                || {
                    with_width(
                        labels,
                        #[inline(always)]
                        |width| self.visit_inline(model, live, (variable, width), *plan, tally),
                    )
                },
            )
            .unwrap_or(0)
    }

    #[inline(always)]
    fn visit_inline(
        &mut self,
        model: &Model<T>,
        live: &[u8],
        (variable, width): (usize, usize),
        plan: Plan,
        tally: &mut Tally,
    ) -> Option<usize> {
        let Self { messages, room, belief, sizes, .. } = self;
        let (messages, belief, sizes) =
            (messages.padded_mut(), blocks_mut(belief, 0, width)?, blocks_mut(sizes, 0, width)?);
        let (record, links, members) = (model.variable(variable), model.links(variable), &*model.members);
        let labels = usize::from(record.labels);
        start_belief(record.of(live), belief, sizes);
        let (mut work, mut pushes, mut roles) = (labels, 0, 0);
        for &index in links {
            let member = *members.get(index as usize)?;
            let is_pulled = member.is(plan.pull);
            if is_pulled {
                let (view, position) = model.view_from(index as usize)?;
                work += view.kind().send(&view, position, Inputs::new(messages), room);
            }
            if member.is(role::CHOICE) {
                let pulled = is_pulled.then_some(*room.out.first()?);
                let (belief, size) = (belief.as_flattened_mut(), sizes.as_flattened_mut());
                let place = (belief.get_mut(member.first_label())?, size.get_mut(member.first_label())?);
                add_choice(messages.get_mut(member.message as usize)?, pulled, plan.store, place);
                if let Some(pulled) = pulled.filter(|_| member.is(plan.close)) {
                    tally.add(-pulled, T::ZERO);
                }
                work += 1 + MEMBER_WORK;
            } else {
                let message = blocks_mut(messages, member.message as usize, width)?;
                if is_pulled && plan.store {
                    store_pulled(message, blocks(room.out, 0, width)?, belief, labels);
                }
                add_message(if is_pulled { blocks(room.out, 0, width)? } else { message }, belief, sizes);
                work += labels + MEMBER_WORK;
            }
            pushes += usize::from(plan.pushes(member));
            roles |= member.role;
        }

        let slack = count::<T>(links.len() + 2 * self.roundings + 6) * T::EPSILON;
        let costs = blocks(model.costs.padded(), record.start as usize, width)?;
        let base = if plan.close != 0 { base_of(costs, belief) } else { [T::ZERO; LANES] };
        tally.bases.add(base[0]);
        for ((belief, sizes), costs) in belief.iter_mut().zip(&*sizes).zip(costs) {
            *belief = block(|lane| {
                let cost = costs[lane] - base[lane];
                let lowered = (belief[lane] + cost) - slack * (sizes[lane] + cost.abs());
                // A label that is gone has +inf or NaN here.
                if is_allowed(lowered) { lowered } else { T::INFINITY }
            });
        }
        let least = least_in(belief.iter().copied());
        let lowest = least[0];
        if pushes > 0 && lowest < T::INFINITY && roles & role::CHOICE != 0 {
            self.push_with_choices(model, variable, plan, slack, tally);
            return Some(work);
        } else if pushes > 0 && lowest < T::INFINITY {
            let share = share::<T>(plan.shares, pushes, links.len() - pushes);
            for &index in links {
                let member = *members.get(index as usize)?;
                if plan.pushes(member) {
                    let message = blocks_mut(messages, member.message as usize, width)?;
                    for (index, (message, belief)) in message.iter_mut().zip(&*belief).enumerate() {
                        let pushed = block(|lane| message[lane] - share * (belief[lane] - least[lane]));
                        store_within(message, labels - index * LANES, pushed);
                    }
                }
            }
        }
        tally.add(lowest, slack * lowest.abs());
        Some(work)
    }

    /// A choice takes its label's belief above a level between the best and the second best, so
    /// that the best label stays the best. Choices of different labels each take a full share.
    #[inline(never)]
    fn push_with_choices(
        &mut self,
        model: &Model<T>,
        variable: usize,
        plan: Plan,
        slack: T,
        tally: &mut Tally,
    ) {
        let labels = usize::from(model.variable(variable).labels);
        let (belief, left) = (span(self.belief, 0, labels), span_mut(self.sizes, 0, labels));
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
        let share = share::<T>(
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
        let mut highest_level = lowest.best.abs();
        update(left, belief, |_, value| value);
        for member in members.filter(|&member| plan.pushes(member)) {
            let first = member.first_label();
            let level = match member.is(role::CHOICE) {
                true if plan.shares != Shares::Whole => middle,
                true if first == lowest.label => second,
                _ => lowest.best,
            };
            // A push that raises the best label must be exact there, or it would cost that label.
            if first == lowest.label {
                highest_level = larger(highest_level, level.abs());
            }
            for (label, message) in (first..).zip(member.of_mut(&mut self.messages)) {
                let above = belief.at(label) - level;
                let amount = share * if above < T::INFINITY { smaller(above, self.headroom) } else { above };
                *message -= amount;
                left.set(label, left.at(label) - amount);
            }
        }
        let least = least(left, belief, |left, _| left);
        tally.add(least, slack * (least.abs() + highest_level + highest_level));
    }
}

#[inline(always)]
fn share<T: Real>(shares: Shares, pushes: usize, others: usize) -> T {
    T::ONE
        / match shares {
            Shares::Chains => count(pushes.max(others)),
            Shares::Star => count(pushes + 1),
            Shares::Whole => T::ONE,
        }
}

/// The least of the costs plus the `messages` in every lane, or 0 if no label is left.
#[inline(always)]
fn base_of<T: Real>(costs: &[[T; LANES]], messages: &[[T; LANES]]) -> [T; LANES] {
    let sums = costs.iter().zip(messages).map(
        #[inline(always)]
        |(costs, messages)| block(|lane| costs[lane] + messages[lane]),
    );
    let least = least_in(sums);
    block(|lane| if is_allowed(least[lane].abs()) { least[lane] } else { T::ZERO })
}

/// Starts from 0, with `+inf` on the labels that are gone and on the padding.
#[inline(always)]
fn start_belief<T: Real>(live: &[u8], belief: &mut [[T; LANES]], sizes: &mut [[T; LANES]]) {
    for (index, (belief, sizes)) in belief.iter_mut().zip(sizes).enumerate() {
        (*belief, *sizes) = ([T::INFINITY; LANES], [T::ZERO; LANES]);
        store_within(belief, live.len() - index * LANES, [T::ZERO; LANES]);
    }
    let (eights, rest) = live.as_chunks::<8>();
    if eights.iter().any(|eight| *eight != [1; 8]) || !rest.iter().all(|&live| live == 1) {
        let gone = belief.as_flattened_mut().iter_mut().zip(live).filter(|&(_, &live)| live == 0);
        gone.for_each(|(belief, _)| *belief = T::INFINITY);
    }
}

#[inline(always)]
fn store_pulled<T: Real>(
    message: &mut [[T; LANES]],
    pulled: &[[T; LANES]],
    belief: &[[T; LANES]],
    labels: usize,
) {
    for (index, ((message, pulled), belief)) in message.iter_mut().zip(pulled).zip(belief).enumerate() {
        let masked = block(|lane| if is_allowed(belief[lane]) { pulled[lane] } else { T::NEG_INFINITY });
        store_within(message, labels - index * LANES, masked);
    }
}

#[inline(always)]
fn add_message<T: Real>(message: &[[T; LANES]], belief: &mut [[T; LANES]], sizes: &mut [[T; LANES]]) {
    for ((&message, belief), sizes) in message.iter().zip(belief).zip(sizes) {
        *belief = block(|lane| belief[lane] + message[lane]);
        *sizes = block(|lane| sizes[lane] + message[lane].abs());
    }
}

#[inline(always)]
fn add_choice<T: Real>(message: &mut T, pulled: Option<T>, store: bool, (belief, size): (&mut T, &mut T)) {
    let value = pulled.unwrap_or(*message);
    if store && pulled.is_some() {
        *message = if is_allowed(*belief) { value } else { T::NEG_INFINITY };
    }
    (*belief, *size) = (*belief + value, *size + value.abs());
}
