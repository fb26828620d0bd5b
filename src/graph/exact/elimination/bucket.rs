//! Variable elimination: replaces the tables of a variable by their least sum over its labels
//! (Bertele and Brioschi, "Nonserial dynamic programming", 1972).
//!
//! The new table is filled a block of its last axes at a time. Its axes are in the order of
//! elimination, so a large table usually lies in the next one's block just as it is stored.

use bytemuck::{Pod, Zeroable};

use crate::graph::exact::subproblem::cost::{FORBIDDEN, add, cheapest, clip, update_all};
use crate::graph::exact::subproblem::layout::{Level, Table, WIDEST};
use crate::graph::model::variables::NONE;
use crate::graph::rows::update;
use crate::memory::arena::Arena;
use crate::memory::slices::{Access, cast_mut, row, row_mut, span, span_mut};
use crate::numeric::scalar::smaller;
use crate::numeric::simd::{HAS_VECTORS, Instructions};
use crate::numeric::sort::sort_by;
use crate::numeric::vector::copy;

/// Axes join the block while it has at most this many entries.
const BLOCK_ENTRIES: usize = if HAS_VECTORS { 256 } else { 32 };
const WORK_IN_A_STEP: usize = if HAS_VECTORS { 1 << 17 } else { 1 << 9 };

/// A table of the bucket, as the new table sees it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Input {
    /// Its stride along each axis of the new table, and along the variable that goes.
    strides: [u32; WIDEST],
    own_stride: u32,
    start: u32,
    /// Where it is at the current block.
    at: u32,
    shape: u32,
}

/// The values of [`Input::shape`]: it is the same in every block, or throughout each, or else lies in
/// a block as stored, or scattered.
const SAME_IN_ALL: u32 = 0;
const FLAT: u32 = 1;
const IN_ORDER: u32 = 2;
const SCATTERED: u32 = 3;

/// How far elimination has come: a place in the order, and a block of that variable's new table.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Elimination {
    pub place: u32,
    block: u32,
    is_adding: u64,
}

struct Bucket<'a> {
    inputs: &'a mut [Input],
    /// For each input, where each entry of a block is in it.
    offsets: &'a mut [u32],
    /// For each label, the sum of the inputs that are the same in all blocks.
    common: &'a mut [i64],
    sums: &'a mut [i64],
    least: &'a mut [i64],
}

impl Level<'_> {
    /// Sorts the tables into the buckets of the first `eliminated` variables of the order.
    pub fn fill_buckets(&mut self, eliminated: u32) {
        self.variables.iter_mut().for_each(|variable| variable.chain = NONE);
        (0..self.head.used.tables).for_each(|number| self.put_in_bucket(number, eliminated));
    }

    fn put_in_bucket(&mut self, number: u32, eliminated: u32) {
        let scope = self.tables.at(number as usize).scope(self.scopes).iter();
        if let Some(place) =
            scope.map(|&variable| self.groups.at(variable as usize)).min().filter(|&place| place < eliminated)
        {
            self.enlist(number, self.order.at(place as usize));
        }
    }

    /// Does some of the work on the next of the first `eliminated` variables.
    /// Returns the work, or nothing if the memory has run out.
    pub fn eliminate(
        &mut self,
        Elimination { place, block, is_adding }: &mut Elimination,
        eliminated: u32,
        limit: i64,
        instructions: Instructions,
    ) -> Option<usize> {
        let variable = self.order.at(*place as usize);
        if *block == 0 {
            *is_adding = self.add_table_for(variable, *place > 0)?.into();
        }
        let number = self.head.used.tables - 1;
        let made = self.tables.at(number as usize);
        let mut counts = [1; WIDEST];
        counts
            .iter_mut()
            .zip(made.scope(self.scopes))
            .for_each(|(count, &other)| *count = self.labels(other) as u32);
        let (mut outer, mut length) = (made.arity as usize, 1);
        while outer > 0 && (length == 1 || length * counts.at(outer - 1) as usize <= BLOCK_ENTRIES) {
            outer -= 1;
            length *= counts.at(outer) as usize;
        }

        let entries = core::mem::take(&mut self.entries);
        let done = entries.split_at_mut_checked(made.start as usize).and_then(|(sources, rest)| {
            let (out, free) = rest.split_at_mut_checked(made.size as usize)?;
            let mut bucket = self.gather(variable, made, (outer, length), sources, cast_mut(free))?;
            let (first, gap) = (*block, limit - self.head.constant);
            let each = length * (self.labels(variable) + 2) + 4 * bucket.inputs.len();
            for _ in 0..=WORK_IN_A_STEP / each.max(1) {
                if *block as usize * length >= out.len() {
                    break;
                }
                let out = row_mut(out, *block as usize, length);
                bucket.seek(*block, span(&counts, 0, outer));
                instructions.run(
                    #[inline(always)]
                    || bucket.fill(out, sources, gap, *is_adding != 0),
                );
                *block += 1;
            }
            Some((*block - first) as usize * each + 256)
        });
        self.entries = entries;
        if *block as usize * length >= made.size as usize {
            if *is_adding == 0 {
                self.put_in_bucket(number, eliminated);
            }
            (*place, *block) = (*place + 1, 0);
        }
        done
    }

    /// If the last table that was made has the right scope, the new costs are to be added to it instead.
    fn add_table_for(&mut self, variable: u32, has_made_one: bool) -> Option<bool> {
        let (mut scope, mut arity) = ([0; WIDEST], 0);
        for (_, table) in self.chain(self.variables.at(variable as usize).chain) {
            for &other in table.scope(self.scopes) {
                if other != variable && !span(&scope, 0, arity).contains(&other) {
                    *scope.get_mut(arity)? = other;
                    arity += 1;
                }
            }
        }
        let (scope, key) =
            (span_mut(&mut scope, 0, arity), |other: &u32| (self.groups.at(*other as usize), *other));
        sort_by(scope, |a, b| key(a) < key(b));
        let is_adding = has_made_one && self.tables().last()?.scope(self.scopes).iter().eq(&*scope);
        if is_adding { Some(true) } else { self.add_table(scope).map(|_| false) }
    }

    /// The first `outer` axes of `made` count its blocks, of `length` entries each.
    fn gather<'b>(
        &self,
        variable: u32,
        made: Table,
        (outer, length): (usize, usize),
        sources: &[i64],
        bytes: &'b mut [u8],
    ) -> Option<Bucket<'b>> {
        let (record, axes) = (self.variables.at(variable as usize), made.scope(self.scopes));
        let (tables, mut arena) = (self.chain(record.chain), Arena::new(bytes));
        let count = tables.clone().count();
        let (inputs, offsets) = (arena.take(&[count]), arena.take(&[count, length]));
        let bucket = Bucket {
            inputs,
            offsets,
            common: arena.take(&[record.labels as usize, length]),
            sums: arena.take(&[length]),
            least: arena.take(&[length]),
        };
        arena.finish().ok()?;
        for (label, &cost) in record.of(self.costs).iter().enumerate() {
            row_mut(bucket.common, label, length).fill(cost);
        }
        for (index, (input, (_, table))) in bucket.inputs.iter_mut().zip(tables).enumerate() {
            *input = Input { start: table.start, ..Input::zeroed() };
            let mut stride = 1;
            for &other in table.scope(self.scopes).iter().rev() {
                match axes.iter().position(|&axis| axis == other) {
                    Some(axis) => input.strides.set(axis, stride),
                    None => input.own_stride = stride,
                }
                stride *= self.labels(other) as u32;
            }
            let (offsets, mut filled) = (row_mut(bucket.offsets, index, length), 1);
            offsets.set(0, 0);
            for (&axis, &stride) in axes.iter().zip(&input.strides).skip(outer).rev() {
                (filled..filled * self.labels(axis))
                    .for_each(|place| offsets.set(place, offsets.at(place - filled) + stride));
                filled *= self.labels(axis);
            }
            input.shape = match () {
                () if input.strides.iter().take(outer).all(|&stride| stride == 0) => SAME_IN_ALL,
                () if offsets.last() == Some(&0) => FLAT,
                () if offsets.iter().copied().eq(0..length as u32) => IN_ORDER,
                () => SCATTERED,
            };
            for label in (0..record.labels).filter(|_| input.shape == SAME_IN_ALL) {
                let source = sources.get((input.start + label * input.own_stride) as usize..)?;
                for (sum, &offset) in row_mut(bucket.common, label as usize, length).iter_mut().zip(&*offsets)
                {
                    *sum = add(*sum, source.at(offset as usize));
                }
            }
        }
        Some(bucket)
    }

    /// Gives the first `eliminated` variables of the order their best labels, given all the others.
    pub fn choose_eliminated(&mut self, eliminated: usize) {
        for place in (0..eliminated).rev() {
            let variable = self.order.at(place);
            let (record, store) = (self.variables.at(variable as usize), core::mem::take(&mut self.rows[0]));
            let sums = span_mut(store, 0, record.labels as usize);
            copy(sums, record.of(self.costs));
            for (_, table) in self.chain(record.chain) {
                let (start, stride) = self.locate(table, variable);
                sums.iter_mut().enumerate().for_each(|(label, sum)| {
                    *sum = add(*sum, table.of(self.entries).at(start + label * stride))
                });
            }
            self.chosen.set(variable as usize, cheapest(sums) as u16);
            self.rows[0] = store;
        }
    }
}

impl Bucket<'_> {
    fn seek(&mut self, mut block: u32, counts: &[u32]) {
        self.inputs.iter_mut().for_each(|input| input.at = input.start);
        for (axis, &count) in counts.iter().enumerate().rev() {
            let label = block % count.max(1);
            block /= count.max(1);
            self.inputs.iter_mut().for_each(|input| input.at += label * input.strides.at(axis));
        }
    }

    #[inline(always)]
    fn fill(&mut self, out: &mut [i64], sources: &[i64], gap: i64, is_adding: bool) {
        let length = out.len();
        update_all(self.least, |_| FORBIDDEN);
        for label in 0..(self.common.len() / length.max(1)) as u32 {
            let common = row(self.common, label as usize, length);
            let source = |input: &Input| {
                sources.get((input.at + label * input.own_stride) as usize..).unwrap_or_default()
            };
            let flat = self
                .inputs
                .iter()
                .filter(|input| input.shape == FLAT)
                .fold(0, |sum, input| add(sum, source(input).at(0)));
            if flat >= gap {
                continue;
            }
            let mut added = 0;
            for (index, input) in self.inputs.iter().enumerate().filter(|(_, input)| input.shape >= IN_ORDER)
            {
                let source = source(input);
                if added == 0 {
                    update(self.sums, common, |_, cost| cost);
                } else if added % 6 == 0 {
                    update_all(self.sums, |sum| smaller(sum, FORBIDDEN));
                }
                added += 1;
                if input.shape == IN_ORDER {
                    update(self.sums, span(source, 0, length), |sum, cost| sum + cost);
                } else {
                    for (sum, &offset) in self.sums.iter_mut().zip(row(self.offsets, index, length)) {
                        *sum += source.at(offset as usize);
                    }
                }
            }
            let sums = if added == 0 { common } else { &*self.sums };
            update(self.least, sums, |least, sum| smaller(sum + flat, least));
        }
        if is_adding {
            update(out, self.least, |cost, least| clip(cost + least, gap));
        } else {
            update(out, self.least, |_, least| clip(least, gap));
        }
    }
}
