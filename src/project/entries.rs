//! The passes over the entries of a general problem.

use super::entry::{Entry, indirect, only_if};
use super::problem::{Problem, Values};
use super::search::{Curve, Point};
use super::sum::{Block, Sample, WIDTH, add_blocks, add_tail, run_apart};
use crate::numeric::real::Real;
use crate::numeric::simd::{HAS_VECTORS, Instructions};

/// Values in blocks. A shared value has no blocks and stands in for each, so one loop serves both.
struct Column<'a, T> {
    blocks: &'a [Block<T>],
    shared: Block<T>,
}

impl<'a, T: Real> Column<'a, T> {
    fn new(values: Values<'a, T>) -> Self {
        match values {
            Values::Shared(value) => Self { blocks: &[], shared: [value; WIDTH] },
            Values::Each(values) => Self { blocks: values.as_chunks().0, shared: [T::ZERO; WIDTH] },
        }
    }

    #[inline(always)]
    fn block(&self, block: usize) -> &Block<T> {
        self.blocks.get(block).unwrap_or(&self.shared)
    }
}

/// A problem, laid out for vector code.
pub(super) struct Columns<'a, T> {
    problem: &'a Problem<'a, T>,
    columns: [Column<'a, T>; 4],
    instructions: Instructions,
}

impl<'a, T: Real> Columns<'a, T> {
    #[inline(never)]
    pub fn new(problem: &'a Problem<'a, T>, instructions: Instructions) -> Self {
        let columns = [problem.weights, problem.coefficients, problem.lower, problem.upper].map(Column::new);
        Self { problem, columns, instructions }
    }

    pub fn with(&'a self, targets: &'a [T]) -> Entries<'a, T> {
        Entries { columns: self, targets, stride: 1 }
    }

    #[inline(always)]
    fn entry(&self, block: usize, targets: &Block<T>, lane: usize) -> Entry<T> {
        let [weights, coefficients, lower, upper] = &self.columns;
        Entry {
            target: targets[lane],
            weight: weights.block(block)[lane],
            coefficient: coefficients.block(block)[lane],
            lower: lower.block(block)[lane],
            upper: upper.block(block)[lane],
        }
    }

    /// Sets each entry of `answer` to its `value`. With no `targets`, `answer` holds them.
    #[inline(always)]
    pub fn write(&self, targets: Option<&[T]>, answer: &mut [T], value: impl Fn(Entry<T>) -> T + Copy) {
        if HAS_VECTORS {
            self.write_each(targets, answer, value);
        } else {
            self.write_each(targets, answer, indirect(&value));
        }
    }

    #[inline(never)]
    fn write_each(&self, targets: Option<&[T]>, answer: &mut [T], value: impl Fn(Entry<T>) -> T + Copy) {
        let targets = targets.unwrap_or_default();
        let (sources, (blocks, tail)) = (targets.as_chunks().0, answer.as_chunks_mut());
        self.instructions.run(
            #[inline(always)]
            || {
                for (index, block) in blocks.iter_mut().enumerate() {
                    // All is read before any is written, so that aliasing cannot stop the vector code.
                    let (source, mut values) = (sources.get(index).unwrap_or(block), [T::ZERO; WIDTH]);
                    for (lane, slot) in values.iter_mut().enumerate() {
                        *slot = value(self.entry(index, source, lane));
                    }
                    *block = values;
                }
            },
        );
        for (index, slot) in (blocks.len() * WIDTH..).zip(tail) {
            *slot = value(self.problem.entry(*targets.get(index).unwrap_or(slot), index));
        }
    }
}

/// The curve of a general problem.
#[derive(Clone, Copy)]
pub(super) struct Entries<'a, T> {
    columns: &'a Columns<'a, T>,
    targets: &'a [T],
    stride: usize,
}

impl<T: Real> Entries<'_, T> {
    /// A sample that is not finite if any entry is invalid, which saves a pass of checks.
    pub fn checked_sample(&self, at: T) -> Sample<T> {
        self.add_seldom::<true>(
            #[inline(always)]
            move |entry| {
                let term = entry.term(Point::at(at));
                Sample { magnitude: term.magnitude + entry.poison(), ..term }
            },
        )
    }

    #[inline(always)]
    fn add_seldom<const SIGNED: bool>(&self, term: impl Fn(Entry<T>) -> Sample<T> + Copy) -> Sample<T> {
        if HAS_VECTORS { self.add::<SIGNED>(term) } else { self.add::<true>(indirect(&term)) }
    }

    /// The tail is part of the kernel, which saves a stack frame.
    #[inline(always)]
    fn add<const SIGNED: bool>(&self, term: impl Fn(Entry<T>) -> Sample<T> + Copy) -> Sample<T> {
        run_apart(
            self.columns.instructions,
            #[inline(always)]
            move || {
                let Self { columns, targets, stride } = *self;
                let (blocks, tail) = targets.as_chunks();
                let total = add_blocks::<T, SIGNED>(
                    blocks,
                    stride,
                    #[inline(always)]
                    |index, block, lane| term(columns.entry(index, block, lane)),
                );
                let tail = (blocks.len() * WIDTH..).zip(if stride == 1 { tail } else { &[] });
                add_tail(
                    total,
                    tail.map(
                        #[inline(always)]
                        |(index, &target)| term(columns.problem.entry(target, index)),
                    ),
                )
            },
        )
    }
}

impl<T: Real> Curve<T> for Entries<'_, T> {
    fn length(&self) -> usize {
        self.targets.len()
    }

    fn thinned(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    fn sample(&self, point: Point<T>) -> Sample<T> {
        self.add::<true>(
            #[inline(always)]
            move |entry| entry.term(point),
        )
    }

    /// The step that would be right if every entry that has yet to move were free.
    fn escape(&self, point: Point<T>, shortfall: T) -> T {
        let direction = direction(shortfall > T::ZERO);
        let waiting = self.add_seldom::<false>(
            #[inline(always)]
            move |entry| {
                let moved = entry.moved(point);
                let waits = only_if(entry.clamp(moved) != entry.corner(direction), T::ONE);
                let share = entry.share(entry.clamp(moved) - moved, true);
                Sample { sum: share.sum * waits, magnitude: T::ZERO, slope: share.slope * waits }
            },
        );
        (shortfall + waiting.sum) / waiting.slope
    }

    fn corner(&self, rising: bool) -> Option<Sample<T>> {
        let direction = direction(rising);
        Some(self.add_seldom::<true>(
            #[inline(always)]
            move |entry| entry.share(entry.corner(direction), false),
        ))
    }
}

pub(super) fn direction<T: Real>(rising: bool) -> T {
    if rising { T::ONE } else { -T::ONE }
}
