//! What a visit to a variable does with each of its messages. A kind of message passing is a plan.

use crate::graph::model::member::{Member, role};
use crate::numeric::real::Real;
use crate::numeric::vector::count;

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
    pub fn pushes(self, member: Member) -> bool {
        member.is(self.push) && !member.is(self.never_push)
    }
}

#[inline(always)]
pub(crate) fn share_of<T: Real>(shares: Shares, pushes: usize, others: usize) -> T {
    T::ONE
        / match shares {
            Shares::Chains => count(pushes.max(others)),
            Shares::Star => count(pushes + 1),
            Shares::Whole => T::ONE,
        }
}
