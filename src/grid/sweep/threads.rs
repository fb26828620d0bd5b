//! Sweeps several bands at once, each a little behind the one before.
//!
//! Every step sees the inputs that it would on one thread, and the bands' sums are added in order,
//! so the bits are the same. Further sides read the messages of other bands, so only four neighbours get threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::vec::Vec;
use std::{thread, vec};

use super::state::Sweep;
use super::wavefront::{Advance, Pass, Seam, Strip, Sums, Wavefront};
use crate::api::budget::Budget;
use crate::api::record::Record;
use crate::api::report::Status;
use crate::api::threads::{cores, lock};
use crate::grid::layout::geometry::{BAND, Direction};
use crate::grid::layout::model::Model;
use crate::grid::layout::order::STRIPS;
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;

/// Starting a thread takes about as long as this much work.
const MIN_WORK_FOR_A_THREAD: usize = 1 << 19;
/// Work between two exchanges with the neighbouring bands.
const EXCHANGE_WORK: usize = 1 << 14;

struct Pipeline<'a, 'grid> {
    model: &'a Model<'a>,
    advance: Advance,
    pass: Pass,
    /// Steps between two exchanges.
    stride: usize,
    /// Bands are claimed in order, so a band only ever waits for one that is running.
    waiting: Mutex<core::iter::Enumerate<vec::IntoIter<Strip<'a>>>>,
    seam: Mutex<&'a mut Seam<'grid>>,
    /// For each band, the columns that it has written to the seam.
    published: Vec<AtomicUsize>,
    stopped: AtomicBool,
}

impl Sweep<'_> {
    /// Sweeps the whole bands that fit in `steps`, adds their work to the `record`, and says whether the stop
    /// callback ended that. `None` if threads would not help here.
    pub fn advance_in_parallel(
        &mut self,
        model: &Model,
        advance: Advance,
        steps: u64,
        record: &mut Record,
        budget: &mut Budget,
    ) -> Option<bool> {
        let geometry = model.geometry;
        if budget.threads == 1 || self.wavefront.position != 0 || self.wavefront.further.is_some() {
            return None;
        }
        let bands =
            (geometry.bands() - self.bands_done).min((steps / geometry.diagonals() as u64).try_into().ok()?);
        let band_work = geometry.diagonals() * geometry.step_work();
        let stride = (EXCHANGE_WORK / geometry.step_work()).clamp(1, geometry.diagonals().div_ceil(8));
        let useful = (bands * band_work / MIN_WORK_FOR_A_THREAD)
            .min(bands)
            .min(geometry.diagonals() / (2 * stride + BAND - 1));
        if useful < 2 {
            return None;
        }
        if budget.threads == 0 {
            budget.threads = cores();
        }

        let mut margins = self.margins.chunks_mut(STRIPS * geometry.steps);
        let parts = self
            .messages
            .chunks_mut(STRIPS * Self::strip_bytes(model))
            .zip(self.decoded.chunks_mut(STRIPS * geometry.steps));
        let mut all: Vec<Strip> = (parts.enumerate())
            .map(|(band, (messages, labels))| Strip {
                index: 0,
                first: band * STRIPS,
                messages,
                further: &mut [],
                labels,
                margins: margins.next().unwrap_or_default(),
            })
            .collect();
        if self.pass.direction == Direction::Backward {
            all.reverse();
        }
        let chosen: Vec<Strip> = all.into_iter().skip(self.bands_done).take(bands).collect();
        let pipeline = Pipeline {
            model,
            advance,
            pass: self.pass,
            stride,
            waiting: Mutex::new(chosen.into_iter().enumerate()),
            seam: Mutex::new(&mut self.wavefront.seam),
            published: (0..bands).map(|_| AtomicUsize::new(0)).collect(),
            stopped: AtomicBool::new(false),
        };

        let finished = Mutex::new(vec![None; bands]);
        let helpers = budget.threads.min(useful) - 1;
        thread::scope(|scope| {
            // A thread that cannot start leaves its bands to the others.
            for _ in 0..helpers {
                let _ =
                    thread::Builder::new().spawn_scoped(scope, || pipeline.work(&finished, &mut |_| false));
            }
            pipeline.work(&finished, &mut |order| {
                let work = record.work + (order * band_work) as u64;
                budget.interrupted(&Record { work, ..*record }.report(Status::Limit))
            });
        });

        let stopped = pipeline.stopped.load(Ordering::Relaxed);
        drop(pipeline);
        for &sums in lock(&finished).iter().flatten() {
            self.finish_band(sums);
            record.work += band_work as u64;
        }
        Some(stopped)
    }
}

impl Pipeline<'_, '_> {
    /// Sweeps bands until none is left. `stop` is asked at each exchange, with the number of bands
    /// before this one. A band that is begun is finished, since the next may wait for it.
    fn work(&self, finished: &Mutex<Vec<Option<Sums>>>, stop: &mut dyn FnMut(usize) -> bool) {
        let (geometry, width) = (&self.model.geometry, self.model.format.width);
        let mut measure = Arena::measuring();
        Wavefront::carve(&mut measure, geometry, width);
        let mut memory = vec![0; measure.needed().or_broken()];
        let mut wavefront = Wavefront::carve(&mut Arena::new(&mut memory), geometry, width);

        while !self.stopped.load(Ordering::Relaxed) {
            let Some((order, mut band)) = lock(&self.waiting).next() else { break };
            self.sweep(order, &mut band, &mut wavefront, &mut || {
                if !self.stopped.load(Ordering::Relaxed) && stop(order) {
                    self.stopped.store(true, Ordering::Relaxed);
                }
            });
            lock(finished)[order] = Some(wavefront.sums);
        }
    }

    fn sweep(&self, order: usize, band: &mut Strip, wavefront: &mut Wavefront, poll: &mut dyn FnMut()) {
        let geometry = &self.model.geometry;
        wavefront.position = 0;
        while wavefront.position < geometry.diagonals() {
            let (from, to) = (wavefront.position, geometry.diagonals().min(wavefront.position + self.stride));
            let needed = from.min(geometry.lattice.width)..to.min(geometry.lattice.width);
            while order > 0 && self.published[order - 1].load(Ordering::Acquire) < needed.end {
                thread::yield_now();
            }
            copy(&lock(&self.seam), &mut wavefront.seam, needed);
            wavefront.advance(self.model, self.advance, self.pass, (band.first / STRIPS, band), to - from);
            let written = from.saturating_sub(BAND - 1)..to.saturating_sub(BAND - 1);
            copy(&wavefront.seam, &mut lock(&self.seam), written.clone());
            self.published[order].store(written.end, Ordering::Release);
            poll();
        }
    }
}

fn copy(from: &Seam, to: &mut Seam, columns: core::ops::Range<usize>) {
    let column_bytes = from.messages.len() / from.labels.len();
    let bytes = columns.start * column_bytes..columns.end * column_bytes;
    to.messages[bytes.clone()].copy_from_slice(&from.messages[bytes]);
    to.labels[columns.clone()].copy_from_slice(&from.labels[columns]);
}
