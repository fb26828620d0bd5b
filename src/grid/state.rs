//! Everything that a solve changes, so that it can stop at any step and resume there.

use super::front::{Front, Pass, Strip, Sums};
use super::geometry::{Direction, Geometry};
use super::model::Model;
use super::routines::Routines;
use super::spec::MASKED;
use crate::arena::row_mut;
use crate::simd::Lanes;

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
    pub fusing: Option<usize>,
    pub front: Front<'a>,
    pub pass: Pass,
    /// Strips done in this sweep.
    pub strips_done: usize,
    /// Their sums.
    pub sums: Sums,
    /// The problem changed during this sweep, so its sums mean nothing.
    pub interrupted: bool,
    /// The problem changed since the last solve.
    pub stale: bool,
}

impl State<'_> {
    /// Forgets the messages and labels.
    pub fn clear(&mut self) {
        self.messages.fill(0);
        self.best.fill(Lanes::splat(MASKED));
        self.decoded.fill(Lanes::splat(MASKED));
        self.margins.fill(Lanes::splat(0.0));
        // An iteration then ends by choosing labels in raster order, as TRW-S does.
        self.pass.direction = Direction::Backward;
        (self.strips_done, self.front.position, self.sums) = (0, 0, Sums::default());
        self.invalidate();
    }

    /// The sweep under way still runs to its end, since half of the messages face the other way.
    pub fn invalidate(&mut self) {
        self.interrupted = !self.between_sweeps();
        (self.stale, self.fusing) = (true, None);
    }

    pub fn between_sweeps(&self) -> bool {
        self.strips_done == 0 && self.front.position == 0
    }

    /// Moves the sweep on by `count` steps, which its strip has.
    pub fn advance(&mut self, model: &Model, routines: &Routines, count: usize) {
        let geometry = &model.geometry;
        let index = self.pass.direction.nth(self.strips_done, geometry.strips);
        let mut strip = Strip {
            index,
            messages: row_mut(self.messages, index, Strip::message_bytes(model)),
            labels: row_mut(self.decoded, index, geometry.steps),
            margins: row_mut(self.margins, index, geometry.steps),
        };
        (routines.advance)(model, self.pass, &mut strip, &mut self.front, count);
        if self.front.position == geometry.steps {
            self.finish_strip(self.front.sums);
        }
    }

    pub fn finish_strip(&mut self, sums: Sums) {
        self.sums.units += sums.units;
        self.sums.energy.merge(&sums.energy);
        self.strips_done += 1;
        self.front.position = 0;
    }

    /// Copies the labels that this sweep has chosen so far over the best ones.
    pub fn adopt_decoded(&mut self, geometry: &Geometry) {
        let done =
            if self.pass.decodes { self.strips_done * geometry.steps + self.front.position } else { 0 };
        let skipped = if self.pass.direction == Direction::Forward { 0 } else { self.best.len() - done };
        let pairs = self.best.iter_mut().zip(&*self.decoded).skip(skipped).take(done);
        pairs.for_each(|(best, &decoded)| *best = decoded);
    }
}
