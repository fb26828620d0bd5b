//! What ties the levels of the stack together: each one's state, and the way down to its parent.

use bytemuck::{Pod, Zeroable};

use crate::graph::exact::elimination::bucket::Elimination;
use crate::graph::exact::subproblem::layout::{Level, head};
use crate::graph::exact::subproblem::restrict::Part;

/// What a level is doing, and below, what it is waiting for a child to do.
pub(crate) mod state {
    pub const SWEEP: u32 = 0;
    pub const PLAN: u32 = 1;
    /// As `PLAN`, but it eliminates every variable if the memory allows.
    pub const PAY: u32 = 2;
    pub const ELIMINATE: u32 = 3;
    pub const DIVIDE: u32 = 4;
    pub const BRANCH: u32 = 5;

    pub const AWAIT_ALL: u32 = 6;
    pub const AWAIT_REST: u32 = 7;
    pub const AWAIT_COMPONENT: u32 = 8;
    pub const AWAIT_BRANCH: u32 = 9;
    pub const AWAIT_MERGED: u32 = 10;
}

/// The search's record of a level.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    pub state: u32,
    /// A place in a sweep, the current component, or the variable to branch on.
    pub cursor: u32,
    /// Sweeps so far, or the label to branch on.
    pub detail: u32,
    /// Variables to eliminate, or components.
    pub total: u32,
    /// How many choices lie between it and the root. At 0 its constant bounds the whole problem.
    pub depth: u64,
    /// The level that this one solves a component of, unless it is the last. Labellings stop there.
    pub owner: u64,
    /// For such a level: the best cost of the component, and what a better one must be under.
    pub best: i64,
    pub limit: i64,
    /// The constant before this sweep.
    pub before: i64,
    /// How far above their optima the components below may be, together.
    pub slack: i64,
    /// At this much work the level `payer` stops searching, and eliminates.
    pub deadline: u64,
    pub payer: u64,
    pub elimination: Elimination,
}

/// Half of a level's slack is shared by the components before its last.
pub(crate) fn slack_of_each(node: &Node) -> i64 {
    node.slack / 4 / i64::from(node.total).max(1)
}

/// A level, and the bytes from `above` on.
pub(crate) fn open_below(stack: &mut [u8], at: u64, above: u64) -> Option<(Level<'_>, &mut [u8])> {
    let (below, rest) = stack.split_at_mut_checked(above as usize)?;
    Some((Level::open(below.get_mut(at as usize..)?)?, rest))
}

pub(crate) fn part_awaited(node: &Node) -> Part {
    match node.state {
        state::AWAIT_REST => Part::From(node.total),
        state::AWAIT_COMPONENT => Part::Group(node.cursor),
        state::AWAIT_BRANCH => Part::Given(node.cursor, node.detail as u16),
        state::AWAIT_MERGED => Part::Merged,
        _ => Part::All,
    }
}

/// Hands the `chosen` labels of the level at `from` down to that at `to`.
pub(crate) fn hand_down(stack: &mut [u8], mut from: u64, to: u64) -> Option<()> {
    while from != to {
        let at = head(stack, from)?.parent;
        let (mut parent, rest) = open_below(stack, at, from)?;
        parent.take_labels(part_awaited(&parent.head.node), &Level::open(rest)?);
        from = at;
    }
    Some(())
}
