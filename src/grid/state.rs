//! Everything that a solve changes, so that it can stop at any step and resume there.

use super::front::{Front, Pass, Strip, Sums};
use super::fuse::Fusing;
use super::geometry::{Direction, Geometry};
use super::model::Model;
use super::routines::Routines;
use super::schedule::STRIPS;
use super::spec::MASKED;
use crate::memory::slices::{span, span_mut};
use crate::numeric::simd::Lanes;
use crate::numeric::vector::copy;

pub(super) struct State<'a> {
    /// Every message lies in `0..=RANGE`.
    pub messages: &'a mut [u8],
    /// The labelling that is handed back.
    pub best: &'a mut [Lanes<u16>],
    /// The labelling that a sweep is writing.
    pub decoded: &'a mut [Lanes<u16>],
    pub margins: &'a mut [Lanes<f32>],
    pub patch: &'a mut [u64],
    /// How far `decoded` has been fused into `best`, while that is under way between two sweeps.
    pub fusing: Option<Fusing>,
    pub front: Front<'a>,
    pub pass: Pass,
    /// Bands done in this sweep.
    pub bands_done: usize,
    /// Their sums.
    pub sums: Sums,
    /// The problem changed during this sweep, so its sums mean nothing.
    pub interrupted: bool,
    /// The problem changed since the last solve.
    pub stale: bool,
}

impl State<'_> {
    /// Forgets the messages and labels.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.messages.fill(0);
        self.best.fill(Lanes::splat(MASKED));
        self.decoded.fill(Lanes::splat(MASKED));
        self.margins.fill(Lanes::splat(0.0));
        // An iteration then ends by choosing labels in raster order, as TRW-S does.
        self.pass.direction = Direction::Backward;
        (self.bands_done, self.front.position, self.sums) = (0, 0, Sums::default());
        self.invalidate();
    }

    /// The sweep under way still runs to its end, since half of the messages face the other way.
    #[inline(always)]
    pub fn invalidate(&mut self) {
        self.interrupted = !self.between_sweeps();
        (self.stale, self.fusing) = (true, None);
    }

    pub fn between_sweeps(&self) -> bool {
        self.bands_done == 0 && self.front.position == 0
    }

    /// Moves the sweep on by `count` diagonals, which its band has.
    pub fn advance(&mut self, model: &Model, routines: &Routines, count: usize) {
        let band = self.pass.direction.nth(self.bands_done, model.geometry.bands());
        let mut all =
            Strip { index: 0, messages: self.messages, labels: self.decoded, margins: self.margins };
        self.front.advance(
            model,
            routines,
            self.pass,
            &mut all.part(model, band, band * STRIPS, STRIPS),
            count,
        );
        if self.front.position == model.geometry.diagonals() {
            self.finish_band(self.front.sums);
        }
    }

    pub fn finish_band(&mut self, sums: Sums) {
        self.sums.units += sums.units;
        self.sums.energy.merge(&sums.energy);
        self.bands_done += 1;
        self.front.position = 0;
    }

    /// Copies the labels that this sweep has chosen so far over the best ones.
    pub fn adopt_decoded(&mut self, geometry: &Geometry) {
        let (direction, diagonals) = (self.pass.direction, geometry.diagonals());
        let done = if self.pass.decodes { self.bands_done * diagonals + self.front.position } else { 0 };
        for strip in 0..geometry.strips {
            let before = direction.nth(strip / STRIPS, geometry.bands()) * diagonals;
            let steps = geometry.steps_taken(direction, strip, done.saturating_sub(before));
            let skipped = if direction == Direction::Forward { 0 } else { geometry.steps - steps };
            let first = strip * geometry.steps + skipped;
            copy(span_mut(self.best, first, steps), span(self.decoded, first, steps));
        }
    }
}
