//! Depth-first branch and bound on the dual bound, over a stack of levels.
//!
//! Each node passes messages, which rules labels out; shrinks; eliminates its cheap variables;
//! solves its components one by one; and only then branches. A node that could eliminate all its
//! variables does so once the search below it has cost about as much, so it never takes much longer
//! than the better of the two.

use bytemuck::Zeroable;

use super::node::{Node, hand_down, open_below, part_awaited, slack_of_each, state};
use crate::graph::exact::steps::{Halt, Partial, Steps};
use crate::graph::exact::subproblem::cost::FORBIDDEN;
use crate::graph::exact::subproblem::layout::{Head, Level, NARROW, NOWHERE, WIDEST, head};
use crate::graph::progress::Flow;
use crate::memory::slices::Access;
use crate::numeric::simd::Instructions;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Event {
    Nothing,
    /// No labelling under the limit costs less than this.
    Bound(i64),
    /// The root has `chosen` labels of this cost, under the limit. The caller must lower the limit.
    Found(i64),
    /// The top level is as simple as it gets. Call [`Search::resume_from`].
    Simplified,
    /// Nothing is left under the limit.
    Finished,
    OutOfMemory,
}

/// A child that is to be made of the top level: where, what that waits for, and the child's first state.
#[derive(Clone, Copy)]
pub(crate) struct Child {
    above: u64,
    awaiting: u32,
    first: u32,
    /// The outcome of the step that asked for it.
    event: Event,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Search {
    /// Where the level at work is. The root is at 0.
    pub top: u64,
    pub limit: i64,
    /// Two costs that differ do so by at least this.
    pub grain: i64,
    pub work: u64,

    /// Whether to stop before the first choice.
    pub only_simplifies: bool,
    /// Of the order of elimination at the next level that pays.
    pub seed: u64,
    /// While there is one, the next step makes it, and nothing else may use the stack.
    pub child: Option<Child>,
}

impl Search {
    /// Starts on the root.
    pub fn begin(&mut self, level: &mut Head, slack: i64) {
        // Costs differ by whole grains only while no component has been given slack.
        let (slack, grain) = if slack < self.grain { (0, self.grain) } else { (slack, 1) };
        self.grain = grain;
        level.node = Node {
            owner: NOWHERE,
            payer: NOWHERE,
            deadline: u64::MAX,
            slack,
            before: level.constant,
            ..Node::zeroed()
        };
        (self.top, self.work) = (0, 0);
    }

    /// Goes on with a copy of the level at `base`, placed at `above`. It starts with messages, or with
    /// elimination in the order of `seed`.
    pub fn resume_from(&mut self, base: u64, above: u64, seed: Option<u64>) {
        (self.top, self.seed) = (base, seed.unwrap_or(0));
        let first = if seed.is_some() { state::PAY } else { state::SWEEP };
        self.child = Some(Child { above, awaiting: state::AWAIT_ALL, first, event: Event::Nothing });
    }

    /// The first byte that the search does not use.
    pub fn end(&self, stack: &mut [u8]) -> u64 {
        self.top + head(stack, self.top).map_or(0, |head| head.bytes() as u64)
    }

    /// Whether it is still on its way through an elimination that [`Self::resume_from`] asked for.
    pub fn is_paying(&self, stack: &mut [u8]) -> bool {
        head(stack, self.top).is_some_and(|top| {
            top.node.depth == 0 && !matches!(top.node.state, state::DIVIDE | state::BRANCH)
        })
    }

    /// Does a few passes over the top level, or less. After a stop it must be called again.
    pub fn step(&mut self, stack: &mut [u8], instructions: Instructions, steps: &mut Steps) -> Flow<Event> {
        if self.child.is_none() {
            let event = steps.run(|steps| self.try_step(stack, instructions, steps))?;
            self.work += 64;
            match (event, &mut self.child) {
                (Some(event), Some(child)) => child.event = event,
                _ => return Ok(event.unwrap_or(Event::OutOfMemory)),
            }
        }
        let event = steps.run(|steps| self.make_child(stack, steps))?;
        self.child = None;
        Ok(event.unwrap_or(Event::OutOfMemory))
    }

    fn try_step(
        &mut self,
        stack: &mut [u8],
        instructions: Instructions,
        steps: &mut Steps,
    ) -> Partial<Event> {
        let Head { node, constant, used, .. } = *head(stack, self.top).ok_or(Halt::Full)?;
        let limit = if node.owner == NOWHERE {
            self.limit
        } else {
            head(stack, node.owner).ok_or(Halt::Full)?.node.limit
        };
        let is_overdue = self.work >= node.deadline && node.state != state::ELIMINATE;
        match node.state {
            _ if steps.is_resuming() => {}
            _ if constant >= limit => return self.pop(stack).ok_or(Halt::Full),
            _ if used.variables == 0 => return self.found(stack, constant).ok_or(Halt::Full),
            _ if is_overdue => {
                self.top = node.payer;
                self.drop_own_deadline(stack).ok_or(Halt::Full)?;
                return Ok(self.push(stack, state::AWAIT_ALL, state::PAY));
            }
            _ => {}
        }
        match node.state {
            state::SWEEP => self.sweep(stack, limit, instructions, steps),
            state::PLAN | state::PAY => self.plan(stack, steps),
            state::ELIMINATE => self.eliminate(stack, limit, instructions, steps),
            state::DIVIDE => self.divide(stack, limit).ok_or(Halt::Full),
            _ => self.branch(stack, limit).ok_or(Halt::Full),
        }
    }

    /// Gives the top level its parent's deadline, and returns the one that it had set itself.
    pub fn drop_own_deadline(&self, stack: &mut [u8]) -> Option<u64> {
        let Head { parent, node, .. } = *head(stack, self.top)?;
        let inherited = head(stack, parent)
            .map_or((u64::MAX, NOWHERE), |parent| (parent.node.deadline, parent.node.payer));
        let kept = &mut head(stack, self.top)?.node;
        (kept.deadline, kept.payer) = inherited;
        Some(if node.payer == self.top { node.deadline } else { u64::MAX })
    }

    pub fn top_level<'s>(&self, stack: &'s mut [u8]) -> Option<Level<'s>> {
        Level::open(stack.get_mut(self.top as usize..)?)
    }

    /// Ends a step by asking for the child that the top level is to wait for.
    pub fn push(&mut self, stack: &mut [u8], awaiting: u32, first: u32) -> Event {
        self.child = Some(Child { above: self.end(stack), awaiting, first, event: Event::Nothing });
        Event::Nothing
    }

    fn make_child(&mut self, stack: &mut [u8], steps: &mut Steps) -> Partial<Event> {
        let Child { above, awaiting, first, event } = self.child.ok_or(Halt::Full)?;
        let (mut parent, rest) = open_below(stack, self.top, above).ok_or(Halt::Full)?;
        parent.head.node.state = awaiting;
        let mut node = parent.head.node;
        if node.depth == 0 && awaiting == state::AWAIT_ALL && self.only_simplifies {
            steps.act(|| parent.fold_edges(self.limit));
        }
        let width = if first == state::PAY { WIDEST } else { NARROW };
        let child = parent.shrink(part_awaited(&node), rest, self.top, (0, width), steps)?;
        if awaiting == state::AWAIT_COMPONENT && node.cursor + 1 < node.total {
            node = Node { owner: self.top, depth: node.depth + 1, slack: slack_of_each(&node), ..node };
        } else if awaiting == state::AWAIT_COMPONENT {
            node.slack /= 2;
        }
        let depth = node.depth + u64::from(awaiting == state::AWAIT_BRANCH);
        child.head.node =
            Node { state: first, cursor: 0, detail: 0, before: child.head.constant, depth, ..node };
        self.work += (child.head.work() + 4 * parent.head.used.members as usize) as u64;
        self.top = above;
        Ok(event)
    }

    /// The top level has nothing under its limit.
    fn pop(&mut self, stack: &mut [u8]) -> Option<Event> {
        while self.top != 0 {
            self.top = head(stack, self.top)?.parent;
            let level = self.top_level(stack)?;
            let node = &mut level.head.node;
            if node.state == state::AWAIT_BRANCH {
                level
                    .variables
                    .at(node.cursor as usize)
                    .of_mut(level.costs)
                    .set(node.detail as usize, FORBIDDEN);
                *node =
                    Node { state: state::SWEEP, cursor: 0, detail: 0, before: level.head.constant, ..*node };
                return Some(Event::Nothing);
            } else if node.state == state::AWAIT_COMPONENT
                && node.cursor + 1 < node.total
                && node.best < FORBIDDEN
            {
                level.head.constant = level.head.constant.max(node.best - slack_of_each(node));
                (node.state, node.cursor) = (state::DIVIDE, node.cursor + 1);
                return Some(Event::Nothing);
            }
        }
        Some(Event::Finished)
    }

    pub fn found(&mut self, stack: &mut [u8], cost: i64) -> Option<Event> {
        let owner = head(stack, self.top)?.node.owner;
        hand_down(stack, self.top, if owner == NOWHERE { 0 } else { owner })?;
        let Some(owner) = head(stack, owner) else { return Some(Event::Found(cost)) };
        owner.node.best = cost;
        owner.node.limit = cost - slack_of_each(&owner.node).max(self.grain - 1);
        Some(Event::Nothing)
    }
}
