//! Solves the blocks of a frame on several threads.
//!
//! A block's features and backward sweep need nothing from other blocks. Its forward sweep waits for that
//! of the block above, and so do its filters, so every step sees what it would on one thread.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use super::solver::{Progress, Stereo};
use super::spec::Spec;
use crate::api::budget::Budget;
use crate::api::threads::{cores, lock};
use crate::grid::window::Block;
use crate::memory::arena::Arena;
use crate::memory::workspace::Workspace;
use crate::stereo::pipeline::features::{Images, REACH};
use crate::stereo::pipeline::filter::Filter;
use crate::stereo::pipeline::matcher::{Given, Matcher, Sweep};
use crate::stereo::pipeline::output::Outputs;

/// Starting a thread and mapping its window take about as long as this many labels of pixels.
const MIN_WORK_FOR_A_THREAD: usize = 1 << 20;
/// The forward sweeps, which run one at a time, are over a quarter of the work.
const MOST_THREADS: usize = 4;

/// A stage that blocks go through in order.
struct InOrder<T> {
    /// The first row of the block whose turn it is.
    turn: AtomicUsize,
    state: Mutex<T>,
}

impl<T> InOrder<T> {
    fn new(state: T) -> Self {
        Self { turn: AtomicUsize::new(0), state: Mutex::new(state) }
    }

    /// Waits for the block's turn unless `stop` ends that, and takes it.
    fn pass<R>(
        &self,
        block: Block,
        stop: &mut dyn FnMut() -> bool,
        work: impl FnOnce(&mut T, &mut dyn FnMut() -> bool) -> Option<R>,
    ) -> Option<R> {
        while self.turn.load(Ordering::Acquire) != block.first {
            (!stop()).then(thread::yield_now)?;
        }
        let result = work(&mut lock(&self.state), stop)?;
        self.turn.store(block.end(), Ordering::Release);
        Some(result)
    }
}

struct Pipeline<'a, 'memory, 'out> {
    spec: &'a Spec,
    images: &'a dyn Images,
    given: Given<'a>,
    /// The first row of the next block to be claimed.
    next: Mutex<usize>,
    seam: InOrder<&'a mut [u8]>,
    filters: InOrder<(&'a mut Filter<'memory>, &'a mut Outputs<'out>)>,
    progress: Mutex<Progress>,
}

impl Stereo<'_> {
    /// Solves the frame, or as much as the stop callback allows, and says so. `false` if threads would
    /// not help here.
    pub(super) fn solve_in_parallel(
        &mut self,
        images: &dyn Images,
        given: Given,
        budget: &mut Budget,
        outputs: &mut Outputs,
    ) -> bool {
        let Self { spec, matcher, seam, filter, progress, .. } = self;
        let work = (spec.width * spec.height).saturating_mul(spec.labels);
        let useful = (work / MIN_WORK_FOR_A_THREAD).min(spec.height / spec.window).min(MOST_THREADS);
        // A limit on work must end every run at the same row.
        if budget.threads == 1 || useful < 2 || budget.work / 4 < work as u64 {
            return false;
        }
        let threads = match budget.threads {
            0 => cores(),
            threads => threads,
        };
        let pipeline = Pipeline {
            spec,
            images,
            given,
            next: Mutex::new(0),
            seam: InOrder::new(seam),
            filters: InOrder::new((filter, outputs)),
            progress: Mutex::new(*progress),
        };
        let stopped = AtomicBool::new(false);
        thread::scope(|scope| {
            // A thread that cannot start, or has no memory, leaves its blocks to the others.
            for _ in 1..threads.min(useful) {
                let _ = thread::Builder::new().spawn_scoped(scope, || {
                    let mut measure = Arena::measuring();
                    Matcher::carve(&mut measure, spec);
                    let mut memory = measure.needed().and_then(Workspace::new).ok()?;
                    let mut matcher = Matcher::carve(&mut Arena::new(&mut memory), spec);
                    pipeline.work(&mut matcher, &mut || stopped.load(Ordering::Relaxed))
                });
            }
            let mut stop =
                || budget.stop.is_some() && budget.interrupted(&pipeline.progress().report(spec.height));
            stopped.store(pipeline.work(matcher, &mut stop).is_none(), Ordering::Relaxed);
        });
        *progress = pipeline.progress();
        true
    }
}

impl Pipeline<'_, '_, '_> {
    fn progress(&self) -> Progress {
        *lock(&self.progress)
    }

    /// Solves blocks until none is left. `None` if `stop` ended that.
    fn work(&self, matcher: &mut Matcher, stop: &mut dyn FnMut() -> bool) -> Option<()> {
        let (spec, height) = (self.spec, self.spec.height);
        loop {
            let mut next = lock(&self.next);
            if *next == height {
                return Some(());
            }
            let block = matcher.shape().block(*next, height);
            *next = block.end();
            drop(next);

            // The row above the block gives it its edges upward.
            let mut read = block.first.saturating_sub(REACH + 1);
            for y in block.first.saturating_sub(1)..block.first + block.rows {
                while read < height.min(y + REACH + 1) {
                    matcher.features.read(spec, self.images, read, read);
                    read += 1;
                }
                (!stop()).then(|| matcher.features.compute(spec, y))?;
            }
            matcher.sweep(spec, block, Sweep::Backward, stop)?;
            let bound = self.seam.pass(block, stop, |seam, stop| {
                matcher.sweep(spec, block, Sweep::Forward(seam, self.given), stop)
            })?;
            self.filters.pass(block, stop, |(filter, outputs), _| {
                let mut progress = self.progress();
                for (index, y) in (block.first..block.end()).enumerate() {
                    progress.objective +=
                        u64::from(filter.add(spec, y, matcher.matches(index), matcher.features.row(0, y)));
                    let finished =
                        if y + 1 == height { height } else { (y + 1).saturating_sub(filter.lag()) };
                    (progress.popped..finished).for_each(|y| outputs.write(spec, y, y, filter.finished(y)));
                    progress.popped = finished;
                }
                progress.add(spec, block, bound);
                *lock(&self.progress) = progress;
                Some(())
            })?;
        }
    }
}
