//! Passes over whole rows of a dense matrix, in vectors.
//!
//! The last block of a row overlaps the one before it, so a pass may see a column twice. The top
//! bit of an owner is set only if the column is free.

use core::ops::Range;

use super::costs::Costs;
use super::frontier::{BAND, Bid, Columns, Frontier};
use super::price::DoubleWord;
use crate::memory::fault::{OrBroken, broken};
use crate::memory::list::List;
use crate::memory::slices::{Access, span};
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;
use crate::numeric::simd::Instructions;
use crate::numeric::simd::floats::{BLOCK, Floats, with_floats};
use crate::numeric::vector::count;

/// Runs `$body` on the blocks of some arrays of one length, with `$start` at each block's first column.
/// `$seen` is how many of its columns the block before has had.
macro_rules! for_blocks {
    ($start:pat, $seen:pat, $length:expr, [$($input:ident),*], [$($output:ident),*], $body:block) => {{
        let length: usize = $length;
        if let ($(Some($input),)* $(Some($output),)*) = ($($input.get(..length),)* $($output.get_mut(..length),)*) {
            for block in 0..length / BLOCK {
                let ($start, $seen) = (block * BLOCK, 0);
                $(let Some($input) = $input.as_chunks::<BLOCK>().0.get(block) else { break };)*
                $(let Some($output) = $output.as_chunks_mut::<BLOCK>().0.get_mut(block) else { break };)*
                $body
            }
            if !length.is_multiple_of(BLOCK)
                $(&& let Some($input) = $input.last_chunk::<BLOCK>())*
                $(&& let Some($output) = $output.last_chunk_mut::<BLOCK>())*
            {
                let ($start, $seen) = (length - BLOCK, BLOCK - length % BLOCK);
                $body
            }
        } else {
            broken(());
        }
    }};
}

/// The least of `costs`, and exactly the least of `rival` and `costs - prices`.
#[inline(always)]
pub(super) fn least_reduced<T: Real>(costs: &[T], prices: &[T], rival: DoubleWord<T>) -> (T, DoubleWord<T>) {
    let instructions = Instructions::detect();
    with_floats!(instructions, |floats| exact_least(floats, costs, prices, rival))
}

#[inline(always)]
fn exact_least<T: Real>(
    floats: impl Floats<T>,
    costs: &[T],
    prices: &[T],
    rival: DoubleWord<T>,
) -> (T, DoubleWord<T>) {
    let (mut cheapest, mut least) = (floats.splat(T::INFINITY), rival);
    for_blocks!(_, _, costs.len(), [costs, prices], [], {
        let (cost, price) = (floats.load(costs), floats.load(prices));
        let reduced = floats.sub(cost, price);
        cheapest = floats.min(cost, cheapest);
        let high = floats.splat(least.high());
        let near = floats.at_most(reduced, high);
        if near != 0 {
            // The two-sum, in vectors, so that ties cost little.
            let part = floats.sub(reduced, cost);
            let lost = floats.sub(floats.sub(cost, floats.sub(reduced, part)), floats.add(price, part));
            let mut below =
                near & !(floats.at_most(high, reduced) & floats.at_most(floats.splat(least.low()), lost));
            while below != 0 {
                let lane = below.trailing_zeros() as usize % BLOCK;
                least = smaller(DoubleWord::sum(costs[lane], -prices[lane]), least);
                below &= below - 1;
            }
        }
    });
    (floats.least(cheapest), least)
}

/// The first of the columns in `lanes`, whose block begins at `start`.
#[inline(always)]
fn first(start: usize, lanes: u32) -> Option<usize> {
    (lanes != 0).then(|| start + lanes.trailing_zeros() as usize)
}

#[inline(always)]
fn first_at_most<T: Real>(floats: impl Floats<T>, values: &[T], level: T) -> Option<usize> {
    for_blocks!(start, _, values.len(), [values], [], {
        if let Some(column) = first(start, floats.at_most(floats.load(values), floats.splat(level))) {
            return Some(column);
        }
    });
    None
}

#[inline(always)]
fn bid<T: Real>(floats: impl Floats<T>, costs: &[T], prices: &[T], owners: &[u32], miss: T) -> Bid<T> {
    let infinity = floats.splat(T::INFINITY);
    let (mut firsts, mut seconds) = (infinity, infinity);
    for_blocks!(_, seen, costs.len(), [costs, prices], [], {
        let mut reduced = floats.sub(floats.load(costs), floats.load(prices));
        if seen > 0
            && let Some(is_new) = span(T::STEP, BLOCK - seen, BLOCK).first_chunk()
        {
            reduced = floats.if_less(floats.splat(T::ZERO), floats.load(is_new), reduced, infinity);
        }
        seconds = floats.min(floats.max(reduced, firsts), seconds);
        firsts = floats.min(reduced, firsts);
    });
    let least = floats.least(firsts);
    if miss < least {
        return Bid { column: usize::MAX, least, second: least };
    }
    let level = floats.splat(least);
    let second = match floats.at_most(firsts, level).is_power_of_two() {
        true => floats.least(floats.if_less(level, firsts, firsts, seconds)),
        false => least,
    };
    let mut found = Bid { column: usize::MAX, least, second };
    for is_any in [false, true].into_iter().skip(usize::from(least < second)) {
        for_blocks!(start, _, costs.len(), [costs, prices, owners], [], {
            let lanes = floats.at_most(floats.sub(floats.load(costs), floats.load(prices)), level);
            if let Some(column) = first(start, if is_any { lanes } else { lanes & floats.top_bits(owners) }) {
                found.column = column;
                return found;
            }
        });
    }
    found
}

/// A frontier with no order. Each row reaches every column, so the same pass finds the least distance.
pub(super) struct Scan<'a, T> {
    /// NaN for a closed column, which no comparison then takes.
    open: &'a mut [T],
    settled: &'a mut [T],
    /// The row that reached each open column, as a float so that it fits the same lanes.
    origins: &'a mut [T],
    closed: List<'a, u32>,
    /// The least of `open`, if that is known.
    least: Option<T>,
    instructions: Instructions,
}

impl<'a, T: Real> Scan<'a, T> {
    /// `distances` has two numbers for each column.
    pub fn new(distances: &'a mut [T], origins: &'a mut [T], order: &'a mut [u32]) -> Self {
        let (open, settled) = distances.split_at_mut_checked(order.len()).or_broken();
        Self {
            open,
            settled,
            origins,
            closed: List::new(order),
            least: None,
            instructions: Instructions::detect(),
        }
    }

    #[inline(always)]
    fn relax(&mut self, floats: impl Floats<T>, costs: &[T], prices: &[T], row: usize, base: T) {
        let (base, row, mut least) =
            (floats.splat(base), floats.splat(count(row)), floats.splat(T::INFINITY));
        let Self { open, origins, .. } = self;
        for_blocks!(_, _, costs.len(), [costs, prices], [open, origins], {
            let distance = floats.add(base, floats.sub(floats.load(costs), floats.load(prices)));
            let before = floats.load(open);
            let after = floats.min(distance, before);
            *origins = floats.store(floats.if_less(distance, before, row, floats.load(origins)));
            *open = floats.store(after);
            least = floats.min(after, least);
        });
        self.least = Some(floats.least(least));
    }

    /// Goes down each block of columns in registers.
    #[inline(always)]
    fn relax_band(&mut self, floats: impl Floats<T>, band: &[&[T]], first_row: usize) {
        let Self { open, origins, .. } = self;
        for_blocks!(start, _, open.len(), [], [open, origins], {
            let (mut least, mut origin, mut row) =
                (floats.load(open), floats.load(origins), floats.splat(count(first_row)));
            for costs in band.iter().filter_map(|costs| span(costs, start, BLOCK).first_chunk()) {
                origin = floats.if_less(floats.load(costs), least, row, origin);
                least = floats.min(floats.load(costs), least);
                row = floats.add(row, floats.splat(T::ONE));
            }
            (*open, *origins) = (floats.store(least), floats.store(origin));
        });
        self.least = None;
    }

    #[inline(always)]
    fn locate(&self, floats: impl Floats<T>, owners: &[u32]) -> Option<usize> {
        let (open, mut lanes) = (&*self.open, floats.splat(T::INFINITY));
        if self.least.is_none() {
            for_blocks!(_, _, open.len(), [open], [], { lanes = floats.min(floats.load(open), lanes) });
        }
        let least = Some(self.least.unwrap_or(floats.least(lanes))).filter(|&least| least < T::INFINITY)?;
        let level = floats.splat(least);
        if let Some(last) =
            self.closed.last().map(|&last| last as usize).filter(|&last| self.settled.at(last) == least)
        {
            for_blocks!(start, _, open.len(), [open, owners], [], {
                if let Some(column) =
                    first(start, floats.at_most(floats.load(open), level) & floats.top_bits(owners))
                {
                    return Some(column);
                }
            });
            // To begin at the same column every time would try the same rows, which have led nowhere.
            let later = span(open, last, open.len() - last);
            if let Some(column) = first_at_most(floats, later, least) {
                return Some(last + column);
            }
        }
        first_at_most(floats, open, least)
    }
}

impl<T: Real> Frontier<T> for Scan<'_, T> {
    type Price = T;

    fn reset(&mut self) {
        let open = &mut *self.open;
        self.instructions.run(
            #[inline(always)]
            || for_blocks!(_, _, open.len(), [], [open], { *open = [T::INFINITY; BLOCK] }),
        );
        self.closed.clear();
        self.least = Some(T::INFINITY);
    }

    fn clear(&mut self) {
        self.reset();
    }

    #[inline(always)]
    fn reach(&mut self, _: &mut Columns<T>, column: usize, distance: T, row: u32) {
        if distance < self.open.at(column) {
            self.open.set(column, distance);
            self.origins.set(column, T::from(row as i32 as f32));
            self.least = None;
        }
    }

    #[inline(always)]
    fn leave(&mut self, costs: &impl Costs<T>, columns: &mut Columns<T>, row: usize, base: T) -> usize {
        let (costs, prices) = (costs.dense_row(row), &*columns.prices);
        with_floats!(self.instructions, |floats| self.relax(floats, costs, prices, row, base));
        costs.len()
    }

    fn leave_all(&mut self, costs: &impl Costs<T>, _: &mut Columns<T>, rows: Range<usize>) -> usize {
        let mut band = [&[][..]; BAND];
        band.iter_mut().zip(rows.clone()).for_each(|(slot, row)| *slot = costs.dense_row(row));
        let band = span(&band, 0, rows.len());
        with_floats!(self.instructions, |floats| self.relax_band(floats, band, rows.start));
        band.len() * costs.columns()
    }

    #[inline(always)]
    fn bid(&self, costs: &impl Costs<T>, columns: &Columns<T>, row: usize) -> (Bid<T>, usize) {
        let (miss, costs, prices, owners) =
            (costs.miss(row), costs.dense_row(row), &*columns.prices, &*columns.owners);
        (with_floats!(self.instructions, |floats| bid(floats, costs, prices, owners, miss)), costs.len())
    }

    #[inline(always)]
    fn nearest(&self, owners: &[u32]) -> Option<(usize, T)> {
        let column = with_floats!(self.instructions, |floats| self.locate(floats, owners))?;
        Some((column, self.open.at(column)))
    }

    #[inline(always)]
    fn origin(&self, _: &Columns<T>, column: usize) -> u32 {
        self.origins.at(column).wide() as i32 as u32
    }

    #[inline(always)]
    fn close(&mut self, columns: &mut Columns<T>, column: usize) {
        let origin = self.origin(columns, column);
        columns.from.set(column, origin);
        self.settled.set(column, self.open.at(column));
        self.open.set(column, T::from(f32::NAN));
        self.closed.push(column as u32).or_broken();
        self.least = None;
    }

    #[inline(always)]
    fn closed(&self) -> &[u32] {
        &self.closed
    }

    #[inline(always)]
    fn distance(&self, column: usize) -> T {
        if self.open.at(column).is_nan() { self.settled.at(column) } else { self.open.at(column) }
    }
}
