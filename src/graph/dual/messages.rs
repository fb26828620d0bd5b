//! The dual of the LP relaxation.
//!
//! ```text
//! maximise  sum_i min (cost_i + sum_f message_fi)  +  sum_f min (cost_f - sum_i message_fi)
//! ```
//!
//! Any messages give a bound. They are finite on the labels that are left, and `-inf` on the rest.

use crate::graph::model::domains::Domains;
use crate::graph::model::kind::{Inputs, Room};
use crate::graph::model::member::{Member, role};
use crate::graph::model::storage::Model;
use crate::graph::rows::update;
use crate::memory::list::List;
use crate::memory::slices::span;
use crate::numeric::accumulator::Accumulator;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;

pub(crate) struct Dual<'a, T> {
    pub messages: List<'a, T>,
    /// After a visit, the variable's belief before any push; `+inf` on labels that are gone.
    pub belief: &'a mut [T],
    pub sizes: &'a mut [T],
    /// Room for the messages of one factor.
    pub copy: &'a mut [T],
    pub room: Room<'a, T>,
    /// Room for the belief of every variable, unless the graph is lean.
    pub beliefs: &'a mut [T],
    /// The most times that any factor rounds a sum.
    pub roundings: usize,
    /// A label this far above the best is in no better labelling, so a choice need push no more. A huge
    /// push would cancel against its factor's minimum, and take the bound's precision with it.
    pub headroom: T,
    /// Whether each factor's first variable has just pulled from it.
    pub is_fresh: bool,
}

/// A sum of minima, and what to take off for its rounding.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    sum: Accumulator<f64>,
    size: Accumulator<f64>,
    allowance: Accumulator<f64>,
    terms: u32,
    /// What was taken off the beliefs before their minima were found.
    pub bases: Accumulator<Enclosure>,
}

impl Tally {
    #[inline(always)]
    pub fn add<T: Real>(&mut self, term: T, allowance: T) {
        self.sum.add(term);
        self.size.add(term.abs());
        self.allowance.add(allowance);
        self.terms += 1;
    }

    /// Not above the true sum of terms in `T`, plus `constant`.
    pub fn lower<T: Real>(&self, constant: f64) -> f64 {
        let (sum, terms) = (self.sum.total(), f64::from(self.terms));
        if sum == f64::INFINITY {
            return sum;
        }
        let allowance = self.allowance.total() + terms * T::MIN_POSITIVE.wide();
        let summing = (self.size.total() + allowance) * (terms + 4.0) * f64::EPSILON;
        (self.bases.total() + constant + (sum - (allowance + summing))).lower()
    }
}

impl<T: Real> Dual<'_, T> {
    /// Leaves the min-marginal of the member at `index` in `room.out`, and returns the work.
    #[inline(always)]
    pub fn min_marginal(&mut self, model: &Model<T>, index: usize) -> usize {
        let Some((view, position)) = model.view_from(index) else { return 0 };
        view.kind().send(&view, position, Inputs::new(self.messages.padded()), &mut self.room)
    }

    /// Fits the messages to the labels that are left, through `adjust`, which gets each finite value.
    pub fn align(&mut self, model: &Model<T>, domains: &Domains, adjust: impl Fn(T) -> T) {
        self.align_members(model, &model.members, domains, adjust);
    }

    /// The same for some of the members.
    pub fn align_members(
        &mut self,
        model: &Model<T>,
        members: &[Member],
        domains: &Domains,
        adjust: impl Fn(T) -> T,
    ) {
        // Of two members that share a message, the first in a forward sweep holds it between sweeps.
        for &member in members.iter().filter(|member| !member.is(role::SHARED) || member.is(role::PUSHES)) {
            let live = model.variable(member.variable as usize).of(domains.live);
            update(
                member.of_mut(&mut self.messages),
                span(live, member.first_label(), member.length()),
                |value, live| {
                    if live == 0 {
                        T::NEG_INFINITY
                    } else if value.abs() < T::INFINITY {
                        adjust(value)
                    } else {
                        T::ZERO
                    }
                },
            );
        }
        self.is_fresh = false;
    }
}
