//! The places of variables in factors.
//!
//! A factor has a run of members, one for each variable of its scope, and each member has a message.
//! Most members see every label of their variable. A member that is a *choice* sees only whether its
//! variable takes one label, and its message is one number.

use bytemuck::{Pod, Zeroable};

use crate::memory::slices::{span, span_mut};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Member {
    pub factor: u32,
    pub variable: u32,
    /// Where its message starts.
    pub message: u32,
    /// The variable's label count, or the label of a choice.
    pub extent: u16,
    pub role: u16,
}

/// The bits of [`Member::role`]. A sweep's bits are shifted left by one for the backward sweep.
pub(crate) mod role {
    /// The factor has a variable that the sweep reaches later.
    pub const PUSHES: u16 = 1;
    /// The factor has a variable that the sweep reached earlier, or this member closes it.
    pub const PULLS: u16 = 1 << 2;
    /// It is the factor's last member in the sweep.
    pub const CLOSES: u16 = 1 << 4;
    pub const SWEEPS: u16 = (1 << 6) - 1;
    pub const CHOICE: u16 = 1 << 6;
    /// The factor forbids something.
    pub const HARD: u16 = 1 << 7;
    /// It is not a choice: its message covers every label.
    pub const WHOLE: u16 = 1 << 8;
    /// The factor's two members keep their messages in one place, in turns.
    pub const SHARED: u16 = 1 << 9;
}

impl Member {
    #[inline(always)]
    pub fn is(self, role: u16) -> bool {
        self.role & role != 0
    }

    /// The length of its message.
    #[inline(always)]
    pub fn length(self) -> usize {
        if self.is(role::CHOICE) { 1 } else { self.extent.into() }
    }

    /// The first label that its message is added to.
    #[inline(always)]
    pub fn first_label(self) -> usize {
        if self.is(role::CHOICE) { self.extent.into() } else { 0 }
    }

    #[inline(always)]
    pub fn of<T>(self, messages: &[T]) -> &[T] {
        span(messages, self.message as usize, self.length())
    }

    #[inline(always)]
    pub fn of_mut<T>(self, messages: &mut [T]) -> &mut [T] {
        span_mut(messages, self.message as usize, self.length())
    }
}
