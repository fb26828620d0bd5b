//! The messages, and the sweep that is under way, which can stop at any step and resume there.

use super::momentum::Momentum;
use super::wavefront::{Advance, Pass, Strip, Sums, Wavefront};
use crate::grid::layout::geometry::{Direction, Geometry};
use crate::grid::layout::model::Model;
use crate::grid::layout::order::STRIPS;
use crate::grid::problem::spec::MASKED;
use crate::memory::slices::{span, span_mut, split_off};
use crate::numeric::simd::{LANES, Lanes};
use crate::numeric::vector::copy;

pub(crate) struct Sweep<'a> {
    /// Those of the rows and columns, then those of any further sides. Each lies between 0 and the format's range.
    pub messages: &'a mut [u8],
    /// The labelling that it writes, if it decodes.
    pub decoded: &'a mut [Lanes<u16>],
    pub margins: &'a mut [Lanes<f32>],
    pub wavefront: Wavefront<'a>,
    pub pass: Pass,
    pub momentum: Momentum,
    /// The bands that are done, and their sums.
    pub bands_done: usize,
    pub sums: Sums,
    /// The problem changed during this sweep, so its sums mean nothing. It still runs to its end, since
    /// half of the messages face the other way.
    pub interrupted: bool,
}

impl Sweep<'_> {
    /// The bytes of a strip's messages in its rows and columns.
    pub fn strip_bytes(model: &Model) -> usize {
        model.geometry.steps * model.geometry.labels * 2 * LANES * model.format.width.bytes()
    }

    /// Forgets the messages and labels.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.messages.fill(0);
        self.decoded.fill(Lanes::splat(MASKED));
        self.margins.fill(Lanes::splat(0.0));
        // An iteration then ends by choosing labels in raster order, as TRW-S does.
        self.pass.direction = Direction::Backward;
        (self.bands_done, self.wavefront.position, self.sums) = (0, 0, Sums::default());
    }

    /// Turns round after the last band, and returns the sums.
    #[inline(always)]
    pub fn turn(&mut self) -> Sums {
        (self.bands_done, self.interrupted, self.pass.direction) = (0, false, self.pass.direction.reversed());
        core::mem::take(&mut self.sums)
    }

    pub fn between_sweeps(&self) -> bool {
        self.bands_done == 0 && self.wavefront.position == 0
    }

    /// Moves the sweep on by `count` diagonals, which its band has.
    pub fn advance(&mut self, model: &Model, advance: Advance, count: usize) {
        let band = self.pass.direction.nth(self.bands_done, model.geometry.bands());
        let mut further = &mut *self.messages;
        let messages = split_off(&mut further, model.geometry.strips * Self::strip_bytes(model));
        let mut arrays =
            Strip { index: 0, first: 0, messages, further, labels: self.decoded, margins: self.margins };
        self.wavefront.advance(model, advance, self.pass, (band, &mut arrays), count);
        if self.wavefront.position == model.geometry.diagonals() {
            self.finish_band(self.wavefront.sums);
        }
    }

    pub fn finish_band(&mut self, sums: Sums) {
        self.sums.units += sums.units;
        self.sums.energy.merge(&sums.energy);
        self.bands_done += 1;
        self.wavefront.position = 0;
    }

    /// Copies the labels that this sweep has chosen so far over those of `best`.
    pub fn copy_decoded(&self, geometry: &Geometry, best: &mut [Lanes<u16>]) {
        let (direction, diagonals) = (self.pass.direction, geometry.diagonals());
        let done = if self.pass.decodes { self.bands_done * diagonals + self.wavefront.position } else { 0 };
        for strip in 0..geometry.strips {
            let before = direction.nth(strip / STRIPS, geometry.bands()) * diagonals;
            let steps = geometry.steps_taken(direction, strip, done.saturating_sub(before));
            let skipped = if direction == Direction::Forward { 0 } else { geometry.steps - steps };
            let first = strip * geometry.steps + skipped;
            copy(span_mut(best, first, steps), span(self.decoded, first, steps));
        }
    }
}
