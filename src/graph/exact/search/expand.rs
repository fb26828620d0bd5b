//! What the search does at a level: pass messages, plan, eliminate, divide or branch.

use bytemuck::Zeroable;

use super::node::{Node, open_below, state};
use super::tree::{Event, Search};
use crate::graph::exact::elimination::bucket::Elimination;
use crate::graph::exact::steps::{Halt, Partial, Steps};
use crate::graph::exact::subproblem::cost::FORBIDDEN;
use crate::graph::exact::subproblem::layout::head;
use crate::memory::slices::Access;
use crate::numeric::simd::Instructions;

/// Shares of a level's entries that are left: all, and so few that a node is worth copying.
const ALL: usize = 256;
const WORTH_A_COPY: usize = 208;
/// Merging makes one more copy of a level, and must leave the search its own.
const ROOM_TO_MERGE: usize = 8;
const WORK_IN_A_STEP: usize = 1 << 16;

impl Search {
    /// Sweeps go on while each closes a fair part of the gap.
    pub fn sweep(
        &mut self,
        stack: &mut [u8],
        limit: i64,
        instructions: Instructions,
        steps: &mut Steps,
    ) -> Partial<Event> {
        let mut level = self.top_level(stack).ok_or(Halt::Full)?;
        let count = level.count();
        let mut work = steps.repeat(|_, work| {
            let step = level.head.node.cursor as usize;
            Ok((step < 2 * count && work < WORK_IN_A_STEP && level.head.constant < limit).then(|| {
                level.head.node.cursor += 1;
                let backward = step >= count;
                level.visit(if backward { 2 * count - 1 - step } else { step }, backward, limit, instructions)
            }))
        })?;
        let (node, constant) = (level.head.node, level.head.constant);
        let bound = if node.depth == 0 { Event::Bound(constant) } else { Event::Nothing };
        if (node.cursor as usize) < 2 * count || constant >= limit {
            self.work += work as u64;
            return Ok(bound);
        }
        let patience = if node.depth == 0 { 64 } else { 8 };
        let is_slow =
            constant - node.before < (limit - constant) / patience || node.detail >= 4 * patience as u32;
        if node.detail.is_power_of_two() || (node.detail == 0 && node.depth == 0) {
            work += level.rule_out_dominated(instructions, steps)?;
        }
        let (left, has_settled) = level.remainder();
        let rounds = is_slow || left <= ALL / 2;
        if rounds {
            level.round(|_, _, _| {}, steps)?;
            work += level.head.work() / 2;
        }
        self.work += work as u64;
        level.head.node = Node { cursor: 0, detail: node.detail + 1, before: constant, ..node };
        if !rounds {
            return Ok(bound);
        }
        let cost = level.energy();
        if cost < limit {
            return self.found(stack, cost).ok_or(Halt::Full);
        } else if has_settled || left < WORTH_A_COPY || (node.depth == 0 && left < ALL) {
            self.push(stack, state::AWAIT_ALL, if is_slow { state::PLAN } else { state::SWEEP });
        } else {
            level.head.node.state = state::PLAN;
        }
        Ok(bound)
    }

    pub fn plan(&mut self, stack: &mut [u8], steps: &mut Steps) -> Partial<Event> {
        // A level that eliminates or divides is changed by it, and could not pay afterwards.
        let (above, earlier) = (self.end(stack), steps.once(|| self.drop_own_deadline(stack))?);
        let (mut level, rest) = open_below(stack, self.top, above).ok_or(Halt::Full)?;
        let (mut node, count, pass) = (level.head.node, level.count() as u32, level.head.work() as u64);
        let must_pay = node.state == state::PAY;
        let order = level.plan(if must_pay { self.seed } else { 0 }, room_for_tables(rest), rest, steps)?;
        if must_pay {
            self.seed = 0;
        }
        self.work += order.work as u64;
        let is_worth_paying = order.price.is_some_and(|price| must_pay || price <= 32 * pass);
        if is_worth_paying && !order.is_narrow && !must_pay {
            return Ok(self.push(stack, state::AWAIT_ALL, state::PAY));
        }
        (node.cursor, node.detail) = (0, 0);
        node.total = match (is_worth_paying && order.is_narrow, self.only_simplifies) {
            (true, _) => count,
            (false, true) => order.harmless,
            (false, false) => order.cheap,
        };
        if node.total == count || node.total > count / 16 {
            level.fill_buckets(node.total);
            level.head.node = Node { state: state::ELIMINATE, elimination: Elimination::zeroed(), ..node };
            return Ok(Event::Nothing);
        } else if self.only_simplifies {
            if rest.len() >= ROOM_TO_MERGE * level.head.bytes() && level.find_followers() {
                return Ok(self.push(stack, state::AWAIT_MERGED, state::SWEEP));
            }
            return Ok(Event::Simplified);
        }
        node.total = level.find_components();
        node.state = if node.total > 1 { state::DIVIDE } else { state::BRANCH };
        if let Some(deadline) = order
            .price
            .map(|price| earlier.min(self.work + price / 2))
            .filter(|&deadline| deadline < node.deadline && node.total == 1)
        {
            (node.deadline, node.payer) = (deadline, self.top);
        }
        level.head.node = node;
        Ok(Event::Nothing)
    }

    pub fn eliminate(
        &mut self,
        stack: &mut [u8],
        limit: i64,
        instructions: Instructions,
        steps: &mut Steps,
    ) -> Partial<Event> {
        let mut level = self.top_level(stack).ok_or(Halt::Full)?;
        let Node { mut elimination, total, .. } = level.head.node;
        let work = steps.repeat(|_, work| {
            if elimination.place >= total || work >= WORK_IN_A_STEP {
                return Ok(None);
            }
            level.eliminate(&mut elimination, total, limit, instructions).map(Some).ok_or(Halt::Full)
        });
        level.head.node.elimination = elimination;
        self.work += work? as u64;
        Ok(if elimination.place < total {
            Event::Nothing
        } else {
            self.push(stack, state::AWAIT_REST, state::SWEEP)
        })
    }

    pub fn divide(&mut self, stack: &mut [u8], limit: i64) -> Option<Event> {
        let node = &mut head(stack, self.top)?.node;
        (node.best, node.limit) = (FORBIDDEN, limit);
        Some(self.push(stack, state::AWAIT_COMPONENT, state::SWEEP))
    }

    /// Picks a variable that is in many tables, has few labels and is in doubt; and its best label.
    pub fn branch(&mut self, stack: &mut [u8], limit: i64) -> Option<Event> {
        let level = self.top_level(stack)?;
        let gap = (limit - level.head.constant) as f32;
        let mut best = (0.0, 0);
        for (index, &variable) in level.variables().iter().enumerate() {
            let neighbours: u32 = level.links(index).map(|link| level.link(link).1.arity - 1).sum();
            let doubt = 1.0 / (0.05 + level.margins.at(index).min(limit - level.head.constant) as f32 / gap);
            let score = (1 + neighbours) as f32 * doubt / level.live(variable) as f32;
            if score > best.0 {
                best = (score, index);
            }
        }
        let label = level.favourite(best.1);
        (level.head.node.cursor, level.head.node.detail) = (best.1 as u32, label as u32);
        Some(self.push(stack, state::AWAIT_BRANCH, state::SWEEP))
    }
}

/// How many entries elimination may add, leaving room for its own work and for a child.
pub(crate) fn room_for_tables(free: &[u8]) -> usize {
    ((free.len() - (free.len() / 2).min(1 << 22)) / 8).min(1 << 30)
}
