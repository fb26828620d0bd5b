//! The messages, which are the dual variables, and how far an iteration over them has come.

use super::bound::BoundSum;
use super::scratch::Scratch;
use crate::graph::model::domains::Domains;
use crate::graph::model::kind::Inputs;
use crate::graph::model::member::{Member, role};
use crate::graph::model::spec::Spec;
use crate::graph::model::storage::Model;
use crate::graph::rows::{BLOCK, update};
use crate::memory::arena::Arena;
use crate::memory::list::List;
use crate::memory::slices::span;
use crate::numeric::real::Real;

pub(crate) struct Dual<'a, T> {
    pub messages: List<'a, T>,
    pub scratch: Scratch<'a, T>,
    /// Room for the belief of every variable, unless the graph is lean.
    pub beliefs: &'a mut [T],
    /// A label this far above the best is in no better labelling, so a choice need push no more. A huge
    /// push would cancel against its factor's minimum, and take the bound's precision with it.
    pub headroom: T,
    /// Whether each factor's first variable has just pulled from it.
    pub is_fresh: bool,
    pub sweep: Sweep,
}

/// The iteration that is under way: its next step, and its bound so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sweep {
    pub step: usize,
    pub sum: BoundSum,
}

impl<'a, T: Real> Dual<'a, T> {
    #[inline(always)]
    pub fn carve(spec: &Spec, arena: &mut Arena<'a>) -> Self {
        Self {
            messages: List::with_padding(arena.take(&[spec.messages + BLOCK]), BLOCK),
            scratch: Scratch::carve(spec, arena),
            beliefs: arena.take(&[if spec.lean { 0 } else { spec.labels }]),
            headroom: T::INFINITY,
            is_fresh: false,
            sweep: Sweep::default(),
        }
    }

    pub fn is_mid_iteration(&self) -> bool {
        self.sweep.step > 0
    }

    /// Leaves the min-marginal of the member at `index` in `buffers.out`, and returns the work.
    #[inline(always)]
    pub fn min_marginal(&mut self, model: &Model<T>, index: usize) -> usize {
        let Some((view, position)) = model.view_from(index) else { return 0 };
        view.kind().min_marginal(
            &view,
            position,
            Inputs::new(self.messages.padded()),
            &mut self.scratch.buffers,
        )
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
