//! The matcher in the caller's memory, which takes a frame row by row.

use super::spec::Spec;
use crate::api::report::Report;
use crate::api::view::Volume;
use crate::error::{Result, cause};
use crate::grid::window::{self, Block};
use crate::memory::arena::Arena;
use crate::memory::fault::Checkpoint;
use crate::stereo::pipeline::features::{Images, Pair, REACH, Sample};
use crate::stereo::pipeline::filter::Filter;
use crate::stereo::pipeline::matcher::{Given, Matcher, Sweep};
use crate::stereo::pipeline::output::Outputs;

/// A stereo matcher in the caller's memory, which does not grow with the height of the images.
pub struct Stereo<'a> {
    pub(super) spec: Spec,
    pub(super) matcher: Matcher<'a>,
    /// The messages from the last committed row.
    pub(super) seam: &'a mut [u8],
    pub(super) filter: Filter<'a>,
    pub(super) progress: Progress,
    pub(super) set_up: Checkpoint,
}

/// How far the frame has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub(super) pushed: usize,
    pub(super) popped: usize,
    /// The last block that was solved.
    pub(super) block: Block,
    /// For the committed rows, and so for the frame, since no term is below 0.
    pub(super) bound: i64,
    pub(super) objective: u64,
    pub(super) work: u64,
}

impl Progress {
    pub fn add(&mut self, spec: &Spec, block: Block, bound: i64) {
        self.work += ((block.rows + block.committing) * spec.width) as u64 * spec.labels as u64;
        (self.block, self.bound) = (block, self.bound + bound);
    }

    pub fn report(&self, height: usize) -> Report {
        let objective = (self.popped == height).then_some(self.objective as f64);
        window::report(objective, self.bound as f64, 1, self.work)
    }
}

impl<'a> Stereo<'a> {
    /// The bytes of memory that `spec` needs, at any alignment.
    pub fn bytes(spec: &Spec) -> Result<usize> {
        let mut arena = Arena::measuring();
        Stereo::carve(spec, &mut arena)?;
        arena.needed()
    }

    /// Enough memory for a static buffer, in this and every later release. Of the spec it reads the width,
    /// the labels, the window and the speckle size.
    pub const fn max_bytes(spec: &Spec) -> usize {
        spec.max_bytes()
    }

    /// Sets a matcher up in `memory`, whose content does not matter.
    pub fn new(spec: &Spec, memory: &'a mut [u8]) -> Result<Self> {
        let (bytes, mut arena) = (memory.len(), Arena::new(memory));
        let stereo = Self::carve(spec, &mut arena);
        if stereo.is_ok() {
            arena.require_room(bytes, cause!("the workspace is too small for this window"))?;
        }
        stereo
    }

    #[inline(never)]
    fn carve(spec: &Spec, arena: &mut Arena<'a>) -> Result<Self> {
        let (spec, set_up) = (spec.checked()?, Checkpoint::now());
        let matcher = Matcher::carve(arena, &spec);
        let seam = matcher.shape().seam(arena);
        Ok(Self {
            spec,
            matcher,
            seam,
            filter: Filter::carve(arena, &spec),
            progress: Progress::default(),
            set_up,
        })
    }

    /// Takes the next row of the left and right images, each 1 x width x channels. Once [`lag`](Self::lag)
    /// more rows have come, or the last has, a row is ready, and it must be popped before the next push.
    /// Some calls solve a window, and take much longer than the others.
    pub fn push<S: Sample>(&mut self, rows: [Volume<S>; 2]) -> Result<()> {
        window::require_room(self.progress.pushed, self.spec.height, self.is_ready())?;
        let rows = Pair::new(rows, &self.spec, 1)?;
        self.advance(&rows, 0, None, &mut |_| false);
        self.set_up.check()
    }

    /// Writes the next row into `outputs`, which hold one row each, and returns its index, if it is ready.
    pub fn pop(&mut self, mut outputs: Outputs) -> Result<Option<usize>> {
        outputs.check(&self.spec, 1)?;
        if !self.is_ready() {
            return Ok(None);
        }
        let y = self.progress.popped;
        outputs.write(&self.spec, 0, y, self.filter.finished(y));
        self.set_up.check()?;
        self.progress.popped += 1;
        Ok(Some(y))
    }

    /// The rows between a row's push and its pop.
    pub fn lag(&self) -> usize {
        REACH + self.spec.window - 1 + self.filter.lag()
    }

    /// The energy of the labels, and a bound on the least energy. Until the last row is popped, the
    /// objective is infinite and the status is [`Limit`](crate::Status::Limit).
    pub fn report(&self) -> Report {
        // After a fault, which the other calls return as an error, only the bound of no rows is sure.
        self.set_up.check().map_or(Progress::default(), |()| self.progress).report(self.spec.height)
    }

    /// Starts another frame, for [`push`](Self::push).
    pub fn reset(&mut self) {
        self.progress = Progress::default();
    }

    pub(super) fn is_ready(&self) -> bool {
        window::is_ready(self.progress.pushed, self.progress.popped, self.lag(), self.spec.height)
    }

    /// Takes the frame's next row from row `source` of the `images`, and solves the blocks that this
    /// completes. `None` if `stop` ended that.
    pub(super) fn advance(
        &mut self,
        images: &dyn Images,
        source: usize,
        given: Given,
        stop: &mut dyn FnMut(&Progress) -> bool,
    ) -> Option<()> {
        let Self { spec, matcher, seam, filter, progress, .. } = self;
        let (y, height) = (progress.pushed, spec.height);
        matcher.features.read(spec, images, source, y);
        progress.pushed += 1;
        let complete = if y + 1 == height { height } else { (y + 1).saturating_sub(REACH) };
        for y in y.saturating_sub(REACH)..complete {
            let before = *progress;
            let mut stop = || stop(&before);
            (!stop()).then(|| matcher.features.compute(spec, y))?;
            let block = matcher.shape().block(progress.block.end(), height);
            if y + 1 == block.first + block.rows {
                matcher.sweep(spec, block, Sweep::Backward, &mut stop)?;
                let bound = matcher.sweep(spec, block, Sweep::Forward(seam, given), &mut stop)?;
                for (index, y) in (block.first..block.end()).enumerate() {
                    (!stop()).then_some(())?;
                    progress.objective +=
                        u64::from(filter.add(spec, y, matcher.matches(index), matcher.features.row(0, y)));
                }
                progress.add(spec, block, bound);
            }
        }
        Some(())
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::*;
    use crate::Budget;
    use crate::memory::fault::INTERNAL;

    #[test]
    fn a_fault_ends_in_an_error() {
        const SPEC: Spec = Spec::new(4, 1, 2).window(1);
        let (mut memory, images) = ([0; Stereo::max_bytes(&SPEC)], [Volume::packed(&[1u8, 9, 4, 7]); 2]);
        let mut stereo = Stereo::new(&SPEC, &mut memory).unwrap();
        stereo.set_up = Checkpoint::before_a_fault();
        assert_eq!(stereo.solve(images, Budget::new(), Outputs::new()), Err(INTERNAL));
        assert_eq!((stereo.push(images), stereo.pop(Outputs::new())), (Err(INTERNAL), Err(INTERNAL)));
        assert_eq!((stereo.report().objective, stereo.report().bound), (f64::INFINITY, 0.0));
    }
}
