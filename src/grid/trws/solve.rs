//! Runs sweeps and fusion moves within a budget.

use super::state::Trws;
use crate::api::budget::Budget;
use crate::api::report::{Report, Status};
use crate::error::Result;
use crate::grid::certificate::progress::{POLL_WORK, Progress, USUAL_SWEEPS};
use crate::grid::primal::fuse::Fusing;
use crate::grid::problem::format::Format;
use crate::grid::sweep::momentum::Momentum;
use crate::numeric::simd::HAS_VECTORS;

/// Labellings of these first sweeps differ almost everywhere, so fusing them would gain little.
const EARLY_SWEEPS: u64 = 8;

/// Whether a sweep chooses labels, which takes about as long as its messages. The first does, so
/// that there are labels soon, and so does the end of each early iteration. Later periods are odd
/// because on a given image one direction can decode much better than the other.
fn decodes(sweep: u64) -> bool {
    match sweep {
        0..EARLY_SWEEPS => sweep == 0 || sweep % 2 == 1,
        EARLY_SWEEPS..48 => sweep as u32 % 3 == 1,
        // A remainder of 64 bits would link a division routine into firmware.
        _ => sweep as u32 % 5 == 1,
    }
}

impl Trws<'_> {
    /// If the problem has changed, `restart` is a value that no allowed cost is above.
    #[inline(never)]
    pub fn solve(&mut self, restart: Option<f32>, mut budget: Budget) -> Result<Report> {
        if let Some(highest_cost) = restart {
            self.restart(highest_cost);
        }
        let last_sweep = (self.progress.sweeps / 2).saturating_add(budget.iterations).saturating_mul(2);
        let last_work = self.progress.record.work.saturating_add(budget.work_or(self.usual_work()));
        let mut outcome = self.proof(&budget);
        self.incumbent.exchange_patch();
        while outcome.is_none() {
            let (record, is_fusing) = (&self.progress.record, self.incumbent.fusing.is_some());
            let is_spent = (self.progress.sweeps >= last_sweep && !is_fusing) || record.work >= last_work;
            if is_spent || budget.interrupted(&record.report(Status::Limit)) {
                break;
            }
            let work_left = last_work - record.work;
            if is_fusing {
                outcome = self.fuse(work_left, &budget)?;
                continue;
            }
            let stopped = self.advance(work_left, &mut budget);
            if self.sweep.bands_done == self.model.geometry.bands() {
                outcome = self.finish_sweep(&budget);
            }
            if stopped {
                break;
            }
        }
        self.incumbent.exchange_patch();
        Ok(self.conclude(outcome, &budget))
    }

    pub fn usual_work(&self) -> u64 {
        let geometry = &self.model.geometry;
        USUAL_SWEEPS * (geometry.bands() * geometry.diagonals()) as u64 * geometry.step_work() as u64
    }

    fn restart(&mut self, highest_cost: f32) {
        self.progress = Progress::new((self.routines.trivial_bounds)(&self.model, highest_cost));
        self.incumbent.objective = None;
        if core::mem::take(&mut self.has_start) && !self.progress.trivial.infeasible {
            self.incumbent.objective = Some((self.routines.repair)(&self.model, self.incumbent.labels));
            self.progress.record.objective = self.incumbent.cost();
        }
        self.sweep.momentum = Momentum::default();
        if self.sweep.between_sweeps() {
            (self.sweep.pass.decodes, self.sweep.pass.damping) = (true, None);
        }
        if !self.progress.trivial.infeasible {
            (self.routines.reformat)(&mut self.model, self.sweep.messages, self.progress.excess());
        }
    }

    /// Does some of the `work` that is left, and says whether the stop callback ended it.
    fn advance(&mut self, work: u64, budget: &mut Budget) -> bool {
        let (model, advance, step_work) =
            (&self.model, self.routines.advance, self.model.geometry.step_work());
        #[cfg(feature = "std")]
        if let Some(stopped) = self.sweep.advance_in_parallel(
            model,
            advance,
            work.div_ceil(step_work as u64),
            &mut self.progress.record,
            budget,
        ) {
            return stopped;
        }
        let in_band = model.geometry.diagonals() - self.sweep.wavefront.position;
        let steps = (work.min(1 << 24) as usize).div_ceil(step_work.max(1));
        let count =
            steps.min(in_band).min(if budget.stop.is_some() { self.steps_between_polls() } else { steps });
        self.sweep.advance(model, advance, count);
        self.progress.record.work += (count * step_work) as u64;
        false
    }

    fn steps_between_polls(&self) -> usize {
        // Without vectors, a cell of few labels takes far longer than its work says, above all to label.
        let most = if HAS_VECTORS {
            usize::MAX
        } else if self.sweep.pass.decodes {
            2
        } else {
            4
        };
        (POLL_WORK / self.model.geometry.step_work().max(1)).min(most).max(1)
    }

    fn finish_sweep(&mut self, budget: &Budget) -> Option<Status> {
        let Self { model, sweep, incumbent, progress, .. } = self;
        let (counts, pass, sums) = (!sweep.interrupted, sweep.pass, sweep.turn());
        let has_decoded = pass.decodes;
        if counts {
            sweep.momentum.note(&pass, sums.units);
            progress.sweeps += 1;
            progress.record.iterations = progress.sweeps.div_ceil(2);
            progress.raise_bound(
                sums.units,
                &model.format,
                model.requirements(0.0).is_integral(model.cost_type),
            );
        }
        sweep.pass.decodes = decodes(progress.sweeps);

        let objective = sums.energy.total(&model.pair);
        if has_decoded && (incumbent.objective.is_none() || counts && objective.upper() < incumbent.cost()) {
            core::mem::swap(&mut incumbent.labels, &mut sweep.decoded);
            incumbent.objective = counts.then_some(objective);
            progress.record.objective = incumbent.cost();
        }
        sweep.pass.damping =
            sweep.momentum.damping(&model.format, progress.record.gap(), model.geometry.lattice.terms());
        if !counts {
            return None;
        }
        if has_decoded && progress.sweeps > EARLY_SWEEPS && objective.upper().is_finite() {
            incumbent.fusing = Some(Fusing::default());
            return self.proof(budget);
        }
        self.review(budget)
    }

    /// Fuses the other labelling into the best for up to `work`, and a few cells more.
    fn fuse(&mut self, work: u64, budget: &Budget) -> Result<Option<Status>> {
        let last_work = self.progress.record.work + work.min(POLL_WORK as u64);
        while self.progress.record.work < last_work {
            let mut fusion = self.incumbent.fusion(self.sweep.decoded)?;
            self.progress.record.work += (self.routines.fuse)(&self.model, &mut fusion);
            if fusion.fusing.length > 0 {
                continue;
            }
            self.progress.record.objective = fusion.objective.upper();
            if fusion.fusing.position >= self.model.geometry.ranks() {
                self.incumbent.fusing = None;
                return Ok(self.review(budget));
            }
            // Testing after each patch makes the end independent of where earlier calls stopped.
            if let Some(status) = self.proof(budget) {
                return Ok(Some(status));
            }
        }
        Ok(None)
    }

    /// Whether the solve ends with this sweep.
    fn review(&mut self, budget: &Budget) -> Option<Status> {
        self.proof(budget).or_else(|| {
            self.refine_format();
            self.progress.stall(self.model.geometry.lattice.terms(), &self.model.format, budget)
        })
    }

    /// A good labelling can show that huge pair costs may be clipped, which frees bits for the rest.
    fn refine_format(&mut self) {
        let excess = self.progress.excess();
        if Format::new(self.model.format.width, &self.model.requirements(excess)).exponent
            > self.model.format.exponent
        {
            (self.routines.reformat)(&mut self.model, self.sweep.messages, excess);
            (self.sweep.momentum, self.sweep.pass.damping) = (Momentum::default(), None);
        }
    }

    fn proof(&self, budget: &Budget) -> Option<Status> {
        self.progress.proof(budget, self.progress.record.objective)
    }

    fn conclude(&mut self, outcome: Option<Status>, budget: &Budget) -> Report {
        let mut record = self.progress.record;
        if self.incumbent.objective.is_none() {
            self.sweep.copy_decoded(&self.model.geometry, self.incumbent.labels);
            let cost = (self.routines.repair)(&self.model, self.incumbent.labels).upper();
            record.objective = if self.progress.trivial.infeasible { f64::INFINITY } else { cost };
        }
        record.report(
            outcome.or_else(|| self.progress.proof(budget, record.objective)).unwrap_or(Status::Limit),
        )
    }
}
