//! Decodes an endless sequence with a fixed lag.

use super::kernel::{add_and_shift, cheapest, min_plus_recording};
use super::spec::{NOT_A_FRAME, Spec, check_costs, output};
use crate::error::{ErrorKind, Result, cause, require};
use crate::memory::arena::Arena;
use crate::memory::fault::Checkpoint;
use crate::memory::slices::{Access, row_mut, span, split_off};
use crate::numeric::real::Real;
use crate::numeric::simd::Instructions;

/// A decoder that labels each frame `lag` frames after it came, in the caller's memory.
///
/// A frame gets the label that it has on the cheapest path through all frames so far. If that label
/// may not follow the one handed out before, the paths that disagree with that one are dropped first,
/// so the output never has a forbidden transition.
pub struct Stream<'a, T> {
    spec: Spec<'a, T>,
    lag: usize,
    /// The scores of the newest frame, and two rows of scratch.
    scores: &'a mut [T],
    /// Each label's predecessor, in a ring of `lag + 1` frames.
    backpointers: &'a mut [u16],
    /// The newest frame's place in the ring.
    newest: usize,
    /// The frames that have no label yet.
    waiting: usize,
    handed_out: Option<u16>,
    set_up: Checkpoint,
}

impl<'a, T: Real> Stream<'a, T> {
    /// The bytes of memory that a stream needs, at any alignment.
    pub fn bytes(spec: &Spec<'a, T>, lag: usize) -> Result<usize> {
        spec.check_size()?;
        let mut arena = Arena::measuring();
        Self::carve(&mut arena, spec, lag);
        arena.needed()
    }

    /// Enough memory for a static buffer, in this and every later release. Of the spec it reads only
    /// the number of labels.
    pub const fn max_bytes(spec: &Spec<'a, T>, lag: usize) -> usize {
        spec.labels * (2 * (lag + 2) + 4 * size_of::<T>()) + 512
    }

    /// Sets a stream up in `memory`, whose content does not matter.
    pub fn new(spec: &Spec<'a, T>, lag: usize, memory: &'a mut [u8]) -> Result<Self> {
        spec.check()?;
        let mut arena = Arena::new(memory);
        let stream = Self::carve(&mut arena, spec, lag);
        arena.finish().map(|()| stream)
    }

    fn carve(arena: &mut Arena<'a>, spec: &Spec<'a, T>, lag: usize) -> Self {
        let (scores, backpointers) =
            (arena.take(&[3, spec.labels]), arena.take(&[lag.saturating_add(1), spec.labels]));
        Self {
            spec: *spec,
            lag,
            scores,
            backpointers,
            newest: 0,
            waiting: 0,
            handed_out: None,
            set_up: Checkpoint::now(),
        }
    }

    /// Takes a frame's cost for each label, and returns the label of the frame `lag` before it, once
    /// there is one. A frame that no path can reach is refused.
    pub fn push(&mut self, costs: &[T]) -> Result<Option<u16>> {
        check_costs(costs, self.spec.labels, NOT_A_FRAME)?;
        let rows = core::mem::take(&mut self.scores);
        let outcome = self.advance(costs, rows);
        self.scores = rows;
        self.set_up.check().and(outcome)
    }

    fn advance(&mut self, costs: &[T], mut rows: &mut [T]) -> Result<Option<u16>> {
        let labels = self.spec.labels;
        let (scores, next) = (split_off(&mut rows, labels), split_off(&mut rows, labels));
        let place = if self.newest == self.lag { 0 } else { self.newest + 1 };
        let mut label = self.step(scores, costs, next, place)?;
        if let Some(last) = self.handed_out.filter(|&last| self.spec.transition(last, label) == T::INFINITY) {
            for (end, (kept, &score)) in rows.iter_mut().zip(&*scores).enumerate() {
                *kept = if self.ancestor(self.newest, end as u16, self.lag) == last {
                    score
                } else {
                    T::INFINITY
                };
            }
            label = self.step(rows, costs, next, place)?;
        }
        scores.iter_mut().zip(next).for_each(|(score, next)| *score = *next);
        self.newest = place;
        if self.waiting < self.lag {
            self.waiting += 1;
        } else {
            self.handed_out = Some(label);
        }
        Ok(self.handed_out)
    }

    /// Extends the paths behind `scores` by a frame at `place`, and returns the label that the cheapest
    /// has in the oldest frame that waits.
    #[inline(never)]
    fn step(&mut self, scores: &[T], costs: &[T], next: &mut [T], place: usize) -> Result<u16> {
        if self.waiting == 0 && self.handed_out.is_none() {
            self.spec.open(next);
        } else {
            let backpointers = row_mut(self.backpointers, place, self.spec.labels);
            Instructions::detect().run(
                #[inline(always)]
                || min_plus_recording(self.spec.transitions, scores, next, backpointers),
            );
        }
        let [_, least] = add_and_shift(next, costs, |sum| sum);
        require(least.is_finite(), ErrorKind::Argument, cause!("no path reaches this frame"))?;
        Ok(self.ancestor(place, cheapest(next).0, self.waiting))
    }

    /// The label `steps` frames earlier on the path that has `label` at `place`.
    #[inline(never)]
    fn ancestor(&self, mut place: usize, mut label: u16, steps: usize) -> u16 {
        for _ in 0..steps {
            (label, place) =
                (self.backpointers.at(place * self.spec.labels + usize::from(label)), self.before(place));
        }
        label
    }

    fn before(&self, place: usize) -> usize {
        place.checked_sub(1).unwrap_or(self.lag)
    }

    /// Writes the best labels so far for the frames that wait, oldest first, and returns their number,
    /// which is at most the lag. Later frames may change them.
    pub fn peek(&self, labels: &mut [u16]) -> Result<usize> {
        let scores = span(self.scores, 0, self.spec.labels);
        let (mut label, mut place) = (cheapest(scores).0, self.newest);
        for slot in output(labels, self.waiting)?.iter_mut().rev() {
            *slot = label;
            (label, place) = (self.ancestor(place, label, 1), self.before(place));
        }
        self.set_up.check().map(|()| self.waiting)
    }

    /// Ends the sequence with the labels of [`peek`](Self::peek). The next frame starts a new one.
    pub fn flush(&mut self, labels: &mut [u16]) -> Result<usize> {
        let count = self.peek(labels)?;
        (self.waiting, self.handed_out) = (0, None);
        Ok(count)
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::*;
    use crate::memory::fault::INTERNAL;

    #[test]
    fn a_fault_ends_in_an_error() {
        const SPEC: Spec<f32> = Spec::new(1, &[0.0]);
        let mut memory = [0; Stream::max_bytes(&SPEC, 1)];
        let mut stream = Stream::new(&SPEC, 1, &mut memory).unwrap();
        stream.set_up = Checkpoint::before_a_fault();
        assert_eq!((stream.push(&[1.0]), stream.flush(&mut [0])), (Err(INTERNAL), Err(INTERNAL)));
    }
}
