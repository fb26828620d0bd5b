//! The frames of a whole sequence, each with the step that leads to it.

use core::ops::Range;

use super::costs::{COSTS, check_costs, check_length, is_valid, refusal};
use super::kernel::cheapest;
use super::spec::{MAX_FRAMES, NOT_A_FRAME, Spec, TOO_MANY_LABELS};
use super::step::{Layout, MISCOUNTED, SMALL_CONSTANT, Step};
use crate::error::{ErrorKind, Result, cause, require};
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, span};
use crate::numeric::real::Real;
use crate::numeric::simd::{HAS_VECTORS, Instructions};

/// A sequence whose arrays have the right lengths. Its costs, and the entries of tables that are
/// `per_step`, are checked as they are read, so that they come from memory once.
#[derive(Clone, Copy)]
pub(super) struct Sequence<'a, T> {
    pub spec: Spec<'a, T>,
    pub costs: &'a [T],
    pub frames: usize,
    /// The least cost of a shared table.
    least_shared: T,
    /// The size up to which a constant stays in a table or the start, and the offset of a shared table.
    small: T,
    shared_offset: T,
}

pub(super) struct Frame<'a, T> {
    pub index: usize,
    /// Where its costs start. Arrays of scores and of probabilities have the same shape.
    pub first: usize,
    pub costs: &'a [T],
    /// The step that leads to it, which means nothing for frame 0.
    pub step: Step<'a, T>,
    /// Where that step's table starts.
    first_entry: usize,
}

pub(super) fn check_frames(frames: usize) -> Result<()> {
    require(frames <= MAX_FRAMES, ErrorKind::Size, cause!("there are over 2^26 frames; use a stream"))
}

impl<'a, T: Real> Sequence<'a, T> {
    #[inline(never)]
    pub fn new(spec: &Spec<'a, T>, costs: &'a [T]) -> Result<Self> {
        let least_shared = spec.check()?;
        let frames = spec.candidates.map_or(costs.len().div_ceil(spec.labels.max(1)), <[u16]>::len);
        check_frames(frames)?;
        let small = T::from(SMALL_CONSTANT);
        let shared_offset = spec.shared().offset_for(least_shared, small);
        let sequence = Self { spec: *spec, costs, frames, least_shared, small, shared_offset };
        let needed = if spec.per_step { sequence.check_steps()? } else { frames * spec.labels };
        check_length(costs.len(), needed, NOT_A_FRAME).map(|()| sequence)
    }

    /// Checks the sizes of all steps, and returns the number of costs that the frames need.
    fn check_steps(&self) -> Result<usize> {
        let Spec { labels, transitions, layout, entries, .. } = self.spec;
        if let Layout::Sparse(pairs) = layout {
            let cause = cause!("each sparse step needs its number of entries");
            check_length(entries.len(), self.frames.saturating_sub(1), cause)?;
            check_length(transitions.len(), pairs.len(), MISCOUNTED)?;
        }
        let (frames, mut rows, mut costs, mut total) = (self.frames(), 0, 0usize, 0usize);
        for index in 0..self.frames {
            let columns = frames.labels(index);
            if columns > labels {
                return Err(TOO_MANY_LABELS.at(index));
            }
            total = total.saturating_add(frames.length(index, rows, columns));
            (rows, costs) = (columns, costs.saturating_add(columns));
        }
        check_length(transitions.len(), total, MISCOUNTED).map(|()| costs)
    }

    #[inline(always)]
    pub fn frames(&self) -> Frames<'a, T> {
        Frames { spec: self.spec, costs: self.costs, indices: 0..self.frames, first: 0, first_entry: 0 }
    }

    /// Runs `pass` on the frames, which are dense if they are `NARROW`. A frame of a few labels takes so little
    /// time that looking at the spec would count, so those get copies of `pass` in which parts of it are constants.
    #[inline(always)]
    pub fn specialise<const NARROW: bool, R>(&self, mut pass: impl FnMut(Frames<'a, T>) -> R) -> R {
        match (self.spec.candidates, self.spec.labels) {
            _ if !HAS_VECTORS => pass(self.frames()),
            (None, 2) if NARROW => pass(self.frames().fixed(2)),
            (None, 3) if NARROW => pass(self.frames().fixed(3)),
            (None, 4) if NARROW => pass(self.frames().fixed(4)),
            _ => Instructions::detect().run(
                #[inline(always)]
                || pass(if NARROW { self.frames().dense() } else { self.frames() }),
            ),
        }
    }

    /// Checks every frame at once.
    #[inline(never)]
    pub fn check(&self) -> Result<()> {
        for frame in self.frames() {
            self.floor(&frame)?;
            check_costs(frame.costs, COSTS).map_err(|_| refusal(frame.costs, frame.first, COSTS))?;
        }
        Ok(())
    }

    /// The transitions of all frames.
    pub fn work(&self) -> u64 {
        self.spec.transitions.len() as u64 * if self.spec.per_step { 1 } else { self.frames as u64 }
    }

    /// Checks the step to a frame, and returns the least cost of its table, or of the start.
    #[inline(always)]
    pub fn check_step(&self, frame: &Frame<T>) -> Result<T> {
        match frame.index {
            0 => Ok(self.least_start(frame.costs.len())),
            _ if self.spec.per_step => frame.step.check_entries(frame.first_entry),
            _ => Ok(self.least_shared),
        }
    }

    /// The same out of line.
    #[inline(never)]
    pub fn floor(&self, frame: &Frame<T>) -> Result<T> {
        self.check_step(frame)
    }

    /// What the recursion takes off the step to a frame, or off the start.
    #[inline(always)]
    pub fn offset(&self, frame: &Frame<T>, floor: T) -> T {
        match frame.index {
            0 => self.spec.start_offset(frame.costs, self.small),
            _ if self.spec.per_step => frame.step.offset_for(floor, self.small),
            _ => self.shared_offset,
        }
    }

    /// A frame that has been checked, with its offset, and its floor.
    #[inline(never)]
    pub fn with_offset(&self, mut frame: Frame<'a, T>) -> (Frame<'a, T>, T) {
        let floor = self.floor(&frame).unwrap_or(T::ZERO);
        frame.step.offset = self.offset(&frame, floor);
        (frame, floor)
    }

    pub fn keeps_constants(&self) -> bool {
        self.small > T::ZERO
    }

    /// Makes a feasible sequence take every floor off, however small.
    pub fn drop_constants(&mut self) {
        self.small = T::ZERO;
        self.shared_offset = self.spec.shared().offset_for(self.least_shared, T::ZERO);
    }

    #[inline(never)]
    fn least_start(&self, labels: usize) -> T {
        self.spec.start.map_or(T::ZERO, |start| cheapest(span(start, 0, labels)).1)
    }
}

impl<T: Real> Frame<'_, T> {
    /// The frame before it, in an array with the shape of the costs.
    #[inline(always)]
    pub fn previous<'s>(&self, array: &'s [T]) -> &'s [T] {
        span(array, self.first - self.step.rows, self.step.rows)
    }

    /// Refuses the frame unless the least of its marked costs is valid.
    #[inline(always)]
    pub fn check(&self, least: T) -> Result<()> {
        if is_valid(least) { Ok(()) } else { Err(refusal(self.costs, self.first, COSTS)) }
    }
}

/// The frames that are left, from either end. Their costs and their own tables are split off as they go.
pub(super) struct Frames<'a, T> {
    spec: Spec<'a, T>,
    costs: &'a [T],
    indices: Range<usize>,
    /// Where the costs and the tables that are left start in the caller's arrays.
    first: usize,
    first_entry: usize,
}

impl<'a, T: Real> Frames<'a, T> {
    #[inline(always)]
    fn dense(mut self) -> Self {
        self.spec.layout = Layout::Dense;
        self
    }

    #[inline(always)]
    fn fixed(mut self, labels: usize) -> Self {
        (self.spec.labels, self.spec.candidates) = (labels, None);
        self.dense()
    }

    #[inline(always)]
    fn labels(&self, index: usize) -> usize {
        self.spec.candidates.map_or(self.spec.labels, |counts| counts.at(index).into())
    }

    /// The length of the table that leads to a frame.
    #[inline(always)]
    fn length(&self, index: usize, rows: usize, columns: usize) -> usize {
        match self.spec.layout {
            _ if index == 0 => 0,
            Layout::Sparse(_) if self.spec.per_step => self.spec.entries.at(index - 1) as usize,
            layout => layout.length(rows, columns),
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn take_from(&mut self, is_front: bool) -> Option<Frame<'a, T>> {
        let index = if is_front { self.indices.next() } else { self.indices.next_back() }?;
        let (rows, columns) = (self.labels(index.saturating_sub(1)), self.labels(index));
        let length = self.length(index, rows, columns);
        let (costs, first) = split(&mut self.costs, &mut self.first, columns, is_front)?;
        let (mut step, mut first_entry) = (Step { rows, columns, ..self.spec.shared() }, 0);
        if self.spec.per_step {
            (step.costs, first_entry) =
                split(&mut self.spec.transitions, &mut self.first_entry, length, is_front)?;
            if let Layout::Sparse(pairs) = &mut step.layout {
                *pairs = span(pairs, first_entry, length);
            }
        }
        Some(Frame { index, first, costs, step, first_entry })
    }
}

/// Splits `length` values off an end of those that are `left` from `first` on, and says where they start.
#[inline(always)]
fn split<'a, T>(
    left: &mut &'a [T],
    first: &mut usize,
    length: usize,
    is_front: bool,
) -> Option<(&'a [T], usize)> {
    let middle = if is_front { length } else { left.len().wrapping_sub(length) };
    let (front, back) = left.split_at_checked(middle).or_fault().ok()?;
    if is_front {
        (*left, *first) = (back, *first + length);
        Some((front, *first - length))
    } else {
        *left = front;
        Some((back, *first + middle))
    }
}

impl<'a, T: Real> Iterator for Frames<'a, T> {
    type Item = Frame<'a, T>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        self.take_from(true)
    }
}

impl<T: Real> DoubleEndedIterator for Frames<'_, T> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.take_from(false)
    }
}
