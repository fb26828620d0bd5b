//! Dual cutting planes: raises the bound past that of the LP by adding clusters of zero cost.
//!
//! Algorithm 1.7 of Franc, Sonnenburg and Werner, "Cutting-plane methods in machine learning". A
//! cluster is a triangle, coupled to its three edges. A longer cycle is cut into triangles, with
//! chords of zero cost. A table over more variables is coupled to the pairs that it shares.
//!
//! It works on a copy of a level, and hands back a bound, labellings and the labels it rules out.

use super::pool::{Pool, Size};
use crate::graph::exact::search::node::open_below;
use crate::graph::exact::steps::{Halt, Partial, Steps};
use crate::graph::exact::subproblem::cost::FORBIDDEN;
use crate::graph::exact::subproblem::layout::Level;
use crate::graph::exact::subproblem::restrict::Part;
use crate::graph::model::variables::NONE;
use crate::memory::arena::{ALIGNMENT, Arena};
use crate::memory::slices::Access;
use crate::numeric::simd::Instructions;

const WORK_IN_A_STEP: usize = 1 << 16;
/// Sweeps between batches: at least, and at most while there is something to add.
const SWEEPS: [u32; 2] = [2, 12];
/// It gives up after this many batches in a row have won next to nothing.
const PATIENCE: u32 = 12;
/// The pool takes at most this many times the bytes of its level.
const ROOM_TO_GROW: usize = 256;

#[derive(Clone, Copy, Default)]
pub(crate) struct Tightening {
    /// Where its pool starts, where its level does, and where both end.
    start: u64,
    pub level: u64,
    pub end: u64,
    room: Size,
    used: Size,
    cursor: usize,
    sweeps: u32,
    batches: u32,
    idle_batches: u32,
    /// The bound before this sweep, and before this batch.
    before: [i64; 2],
    pub bound: i64,
    pub is_full: bool,
    has_drifted: bool,
    is_coupled: bool,
    /// How far the removal of idle clusters has come.
    kept: [u32; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Passing,
    /// The level has `chosen` labels, and a new batch of clusters.
    Rounded,
    /// It makes no more progress.
    Spent,
}

impl Tightening {
    /// Copies the level at `base` into the bytes from `start` on, of which it takes at most `bytes`.
    pub fn new(stack: &mut [u8], base: u64, start: u64, bytes: usize, steps: &mut Steps) -> Partial<Self> {
        let (mut parent, rest) = open_below(stack, base, start).ok_or(Halt::Full)?;
        let (size, tables) = (parent.head.bytes(), parent.head.used.tables as usize);
        let bytes = bytes.min(rest.len()).min(size.saturating_mul(ROOM_TO_GROW).saturating_add(1 << 18))
            / ALIGNMENT
            * ALIGNMENT;
        let extra = bytes.checked_sub(size).ok_or(Halt::Full)?;
        let chords = (16 * tables + 256).min(extra / 512);
        let room = Size {
            edges: tables + chords,
            clusters: (32 * tables + 1024).min(extra / 256),
            parts: (extra / 20).min(1 << 30),
        };
        let mut arena = Arena::measuring();
        Pool::carve(&mut arena, room);
        let pool_bytes = arena.needed().map_err(|_| Halt::Full)?.next_multiple_of(ALIGNMENT);
        let own = rest.get_mut(pool_bytes..bytes).ok_or(Halt::Full)?;
        let mut copy = parent.shrink(Part::All, own, base, (chords as u32, 0), steps)?;
        copy.round(|_, _, _| {}, steps)?;
        let (bound, level) = (copy.head.constant, start + pool_bytes as u64);
        let made = Self {
            start,
            level,
            end: start + bytes as u64,
            room,
            before: [bound; 2],
            bound,
            ..Self::default()
        };
        made.open(stack).ok_or(Halt::Full)?.0.firsts.fill(NONE);
        Ok(made)
    }

    fn open<'s>(&self, stack: &'s mut [u8]) -> Option<(Pool<'s>, Level<'s>, &'s mut [u8])> {
        let (own, above) = stack.split_at_mut_checked(self.end as usize)?;
        let (below, level) = own.split_at_mut_checked(self.level as usize)?;
        let pool =
            Pool::carve(&mut Arena::new(below.get_mut(self.start as usize..)?), self.room).resume(self.used);
        Some((pool, Level::open(level)?, above))
    }

    /// Does part of a sweep, or adds a batch. It works in the bytes from `free` on. Returns the work.
    pub fn step(
        &mut self,
        stack: &mut [u8],
        free: u64,
        limit: i64,
        instructions: Instructions,
        steps: &mut Steps,
    ) -> Partial<(Stage, usize)> {
        let (mut pool, level, above) = self.open(stack).ok_or(Halt::Full)?;
        let scratch = above.get_mut((free - self.end) as usize..).unwrap_or_default();
        let outcome = self.step_in(&mut pool, (level, scratch), limit, instructions, steps);
        (self.used, self.is_full) = (pool.used(), self.is_full || pool.is_full);
        outcome
    }

    fn step_in(
        &mut self,
        pool: &mut Pool,
        (mut level, scratch): (Level, &mut [u8]),
        limit: i64,
        instructions: Instructions,
        steps: &mut Steps,
    ) -> Partial<(Stage, usize)> {
        if !self.is_coupled {
            pool.couple_tables(&mut level, false, steps)?;
            self.is_coupled = true;
            return Ok((Stage::Passing, 1));
        }
        let count = level.count();
        let mut work = 1 + steps.repeat(|_, work| {
            let (step, backward) = (self.cursor, self.cursor >= count);
            Ok((step < 2 * count && work < WORK_IN_A_STEP && level.head.constant < limit).then(|| {
                let variable = if backward { 2 * count - 1 - step } else { step };
                let work = pool.visit(&mut level, variable, backward, limit, instructions);
                (self.cursor, self.has_drifted) = (step + 1, self.has_drifted || pool.has_drifted);
                work
            }))
        })?;
        if self.has_drifted {
            return Ok((Stage::Spent, work));
        }
        steps.act(|| self.bound = level.head.constant);
        if self.bound >= limit || count == 0 {
            return Ok((Stage::Spent, work));
        } else if self.cursor < 2 * count {
            return Ok((Stage::Passing, work));
        }
        let ([in_sweep, in_batch], sweeps) = (self.before.map(|before| self.bound - before), self.sweeps + 1);
        if sweeps < SWEEPS[0] << self.idle_batches.min(3) || (sweeps < SWEEPS[1] && in_sweep > in_batch / 8) {
            (self.cursor, self.sweeps, self.before[0]) = (0, sweeps, self.bound);
            return Ok((Stage::Passing, work));
        }

        pool.round(&mut level, steps)?;
        let idle_batches = if in_batch > (limit - self.bound) / 2048 { 0 } else { self.idle_batches + 1 };
        steps.group(|steps| pool.remove_idle(&mut level, limit, &mut self.kept, steps))?;
        steps.group(
            |steps| if idle_batches == 2 { pool.couple_tables(&mut level, true, steps) } else { Ok(()) },
        )?;
        let may_guess = in_batch < (limit - self.bound) / 8;
        work += pool.add_batch(&mut level, scratch, limit, (self.batches, may_guess), steps)?;
        work += level.head.work() + 8 * pool.parts.len();
        (self.cursor, self.sweeps, self.before) = (0, 0, [level.head.constant; 2]);
        (self.batches, self.idle_batches) = (self.batches + 1, idle_batches);
        Ok((if idle_batches < PATIENCE { Stage::Rounded } else { Stage::Spent }, work))
    }

    /// Rules out at `base` the labels that the copy has lost, and returns the share of its entries
    /// that is left, out of 256. A level that is being searched may lose labels at any time.
    pub fn hand_back(&self, stack: &mut [u8], base: u64) -> Option<usize> {
        let (mut parent, rest) = open_below(stack, base, self.level)?;
        let copy = Level::open(rest)?;
        for variable in copy.variables() {
            let costs = parent.variables.at(variable.origin as usize).of_mut(parent.costs);
            let labels = variable.of(copy.costs).iter().zip(variable.of(copy.origins));
            labels
                .filter(|&(&cost, _)| cost == FORBIDDEN)
                .for_each(|(_, &origin)| costs.set(origin.into(), FORBIDDEN));
        }
        Some(parent.remainder().0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::exact::subproblem::layout::{NOWHERE, Shape};
    use crate::graph::exact::tightening::pool;
    use crate::graph::progress::{Meter, Progress};
    use crate::numeric::random::mix;

    const COUNT: u32 = 6;
    const LABELS: u32 = 3;

    /// The cost of every labelling, with what the triangles hold.
    fn costs(level: &mut Level, pool: Option<&Pool>) -> std::vec::Vec<i64> {
        let each = |code: u32| {
            (0..COUNT).for_each(|variable| {
                level.chosen[variable as usize] = (code / LABELS.pow(variable) % LABELS) as u16
            });
            let held = |(pool, cluster): (&Pool, &pool::Cluster)| -> i64 {
                let place = |side: usize| level.locate(level.tables[cluster.edges[side] as usize], NONE).0;
                (0..3).map(|side| pool.parts[cluster.part(side)][place(side)]).sum()
            };
            let clusters =
                pool.into_iter().flat_map(|pool| pool.clusters.iter().map(move |cluster| (pool, cluster)));
            level.energy() + clusters.map(held).sum::<i64>()
        };
        (0..LABELS.pow(COUNT)).map(each).collect()
    }

    #[test]
    fn clusters_come_and_go_with_no_change_to_any_cost_and_no_fall_in_the_bound() {
        let (mut removals, mut memory) = (0, std::vec![0; 1 << 20]);
        for seed in 0..12 {
            let stack = Arena::new(&mut memory).rest();
            let room = Shape {
                variables: COUNT,
                labels: COUNT * LABELS,
                max_labels: LABELS,
                tables: 15,
                members: 30,
                entries: 0,
            };
            let mut root = Level::create(stack, room, 0, NOWHERE).unwrap();
            for second in 0..COUNT {
                root.add_variable(NONE, (0..LABELS as u16).map(|label| (label, 0)));
                (0..second).for_each(|first| assert!(root.table_over(&[first, second]).is_some()));
            }
            root.entries
                .iter_mut()
                .zip(0..135)
                .for_each(|(cost, index)| *cost = (mix(seed, index) >> 34) as i64);
            root.relink();
            let (expected, start) = (costs(&mut root, None), root.head.bytes() as u64);
            let (progress, bookmark) = (Progress::default(), &mut Default::default());
            let mut meter = Meter::unlimited(&progress);
            let mut steps = Steps::new(bookmark, &mut meter, &progress);
            let mut tightening =
                steps.run(|steps| Tightening::new(stack, 0, start, 1 << 19, steps)).ok().flatten().unwrap();
            for _ in 0..200 {
                let before = tightening.bound;
                // The limit is far enough for nothing to be forbidden, and near enough to add clusters.
                let (stage, _) = steps
                    .run(|steps| {
                        tightening.step(stack, tightening.end, 1 << 36, Instructions::detect(), steps)
                    })
                    .ok()
                    .flatten()
                    .unwrap();
                let (mut pool, mut level, _) = tightening.open(stack).unwrap();
                // A step may add back as many as it removes, which would hide them.
                if stage == Stage::Passing && tightening.cursor == 0 {
                    assert!(
                        steps.run(|steps| pool.remove_idle(&mut level, 1 << 36, &mut [0; 2], steps)).is_ok()
                    );
                }
                removals += tightening.used.clusters - pool.clusters.len();
                tightening.used = pool.used();
                assert!(
                    before <= tightening.bound
                        && tightening.bound <= level.head.constant
                        && level.head.constant <= *expected.iter().min().unwrap()
                );

                if stage != Stage::Passing {
                    assert_eq!(costs(&mut level, Some(&pool)), expected, "seed {seed}");
                }
                if stage == Stage::Spent {
                    break;
                }
            }
        }
        assert!(removals > 0);
    }
}
