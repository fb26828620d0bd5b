//! The step at one variable that every bound comes from.
//!
//! To *pull* a message is to set it to the factor's min-marginal, which leaves the factor a minimum
//! of 0. If each factor's last change in a sweep is a pull, the bound is the sum of the variables'
//! minima. To *push* is to move a share of a variable's belief into a message.
//!
//! Rounding is allowed for label by label: a belief is lowered by a few epsilons of the sizes of its own
//! terms before any of it is pushed. That covers the sum, the push and the factor's use of the
//! message, and a huge cost on one label takes nothing from the precision of another. Where a
//! bound is wanted the costs first lose a *base* near the least belief, so what they share takes none either.

use super::bound::BoundSum;
use super::choices::add_choice;
use super::messages::Dual;
use super::plan::{Plan, share_of};
use super::scratch::Scratch;
use crate::graph::model::costs::is_allowed;
use crate::graph::model::kind::Inputs;
use crate::graph::model::member::role;
use crate::graph::model::storage::Model;
use crate::graph::rows::{LANES, block, blocks, blocks_mut, least_in, store_within, with_width};
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, span};
use crate::numeric::real::Real;
use crate::numeric::simd::{HAS_VECTORS, prefetch};
use crate::numeric::vector::count;

/// What a member costs a visit, besides its labels.
const MEMBER_WORK: usize = 8;

impl<T: Real> Dual<'_, T> {
    /// Starts loading what a sweep needs after `place`. Neighbours in the order are usually neighbours in
    /// memory, and even then a sweep reads more arrays than the processor follows by itself.
    #[inline(always)]
    pub fn prefetch(&self, model: &Model<T>, place: usize, direction: isize) -> Option<()> {
        if !HAS_VECTORS {
            return None;
        } else if model.is_reordered {
            return self.prefetch_scattered(model, place, direction);
        }
        let variable = model.order.at(place) as usize;
        let links = model.links(variable);
        let member = model.members.get(*if direction > 0 { links.last() } else { links.first() }? as usize)?;
        prefetch(member, 32 * direction);
        prefetch(model.factors.get(member.factor as usize)?, 16 * direction);
        prefetch(self.messages.get(member.message as usize..)?.first_chunk::<32>()?, 8 * direction);
        prefetch(model.costs.get(model.variable(variable).start as usize)?, 128 * direction);
        Some(())
    }

    #[inline]
    fn prefetch_scattered(&self, model: &Model<T>, place: usize, direction: isize) -> Option<()> {
        let load = |row: &[T]| {
            row.iter().step_by(64 / size_of::<T>()).take(4).chain(row.last()).for_each(|it| prefetch(it, 0))
        };
        let order = span(model.order, 0, model.variables.len());
        model.prefetch_ahead(order, place, direction, |member| {
            // The next factor's record says where this one's members end.
            model.factors.iter().skip(member.factor as usize).take(2).for_each(|it| prefetch(&it.first, 0));
            load(member.of(&self.messages));
        })?;
        load(model.variable(*order.get(place.checked_add_signed(2 * direction)?)? as usize).of(&model.costs));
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
        sum: &mut BoundSum,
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
                        |width| self.visit_inline(model, live, (variable, width), *plan, sum),
                    )
                },
            )
            .or_broken()
    }

    #[inline(always)]
    fn visit_inline(
        &mut self,
        model: &Model<T>,
        live: &[u8],
        (variable, width): (usize, usize),
        plan: Plan,
        sum: &mut BoundSum,
    ) -> Option<usize> {
        let Self { messages, scratch: Scratch { buffers, belief, sizes, .. }, .. } = self;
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
                work += view.kind().min_marginal(&view, position, Inputs::new(messages), buffers);
            }
            if member.is(role::CHOICE) {
                let pulled = is_pulled.then_some(*buffers.out.first()?);
                let arrays = (&mut *messages, belief.as_flattened_mut(), sizes.as_flattened_mut());
                add_choice(member, arrays, pulled, plan, sum);
                work += 1 + MEMBER_WORK;
            } else {
                let message = blocks_mut(messages, member.message as usize, width)?;
                if is_pulled && plan.store {
                    store_pulled(message, blocks(buffers.out, 0, width)?, belief, labels);
                }
                add_message(if is_pulled { blocks(buffers.out, 0, width)? } else { message }, belief, sizes);
                work += labels + MEMBER_WORK;
            }
            pushes += usize::from(plan.pushes(member));
            roles |= member.role;
        }

        let slack = count::<T>(links.len() + 2 * model.roundings + 6) * T::EPSILON;
        let costs = blocks(model.costs.padded(), record.start as usize, width)?;
        let base = if plan.close != 0 { base_of(costs, belief) } else { [T::ZERO; LANES] };
        sum.bases.add(base[0]);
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
            self.push_with_choices(model, variable, plan, slack, sum);
            return Some(work);
        } else if pushes > 0 && lowest < T::INFINITY {
            let share = share_of::<T>(plan.shares, pushes, links.len() - pushes);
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
        sum.add(lowest, slack * lowest.abs());
        Some(work)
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
