//! Runs sweeps within a budget, and keeps the best bound and labelling.

use super::Grid;
use super::format::Format;
use super::front::Sums;
use super::fuse::{Fusing, Fusion};
use super::schedule::BAND;
use super::spec::CostType;
use super::state::State;
use super::survey::Survey;
use crate::api::budget::{Budget, Terms};
use crate::api::record::{Record, StallWindow};
use crate::api::report::{Report, Status};
use crate::api::view::Plane;
use crate::error::{Error, ErrorKind, Result, cause};
use crate::numeric::enclosure::Enclosure;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::simd::HAS_VECTORS;

pub(super) const USUAL_GAP: f64 = 1e-3;
/// The most work between two polls of the stop callback, unless a single step is more.
pub const POLL_WORK: usize = if HAS_VECTORS { 8192 } else { 512 };
/// The limit of a budget that has none is the work of this many sweeps.
const USUAL_SWEEPS: u64 = 1 << 16;
/// A solve gives up when this many sweeps close less than `MIN_PROGRESS` of what is left to close.
const PATIENCE: u64 = 100;
const MIN_PROGRESS: f64 = 0.01;

/// Labellings of these first sweeps differ almost everywhere, so fusing them would not pay.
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

/// What the sweeps have established since the problem last changed.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    survey: Survey,
    pub record: Record,
    /// The cost of the best labels, once a whole sweep has chosen them. The record has its upper end.
    objective: Option<Enclosure>,
    sweeps: u64,
    window: StallWindow,
}

impl Progress {
    fn set_objective(&mut self, objective: Option<Enclosure>) {
        (self.objective, self.record.objective) =
            (objective, objective.map_or(f64::INFINITY, Enclosure::upper));
    }
}

impl Grid<'_> {
    /// Improves the labels and the bound until the gap closes, progress ends or the budget does, then
    /// writes the best `labels`, height x width, unless that is `None`. Calling it again resumes: a
    /// solve in pieces ends with the same bits as one solve, unless a stop within the first sweep
    /// already has labels that are within the gap.
    ///
    /// An iteration is a sweep there and back. A unit of work is one label of one cell in one
    /// sweep, and work is done in steps of 16 cells. [`Status::Stalled`] means that wider messages
    /// may close the gap, and [`Status::Converged`] that they would not.
    ///
    /// # Errors
    /// There are no costs yet, `labels` is too short, or a gap is negative.
    pub fn solve<'l>(
        &mut self,
        budget: Budget,
        labels: impl Into<Option<Plane<&'l mut [u16]>>>,
    ) -> Result<Report> {
        let labels = labels.into();
        labels.as_ref().map(|labels| self.check_output(labels)).transpose()?;
        let report = self.run(budget)?;
        labels.map_or(Ok(()), |labels| self.read(self.state.best, labels, |label, _| label)).map(|()| report)
    }

    #[inline(never)]
    fn run(&mut self, mut budget: Budget) -> Result<Report> {
        budget.check()?;
        let highest_cost =
            self.highest_cost.ok_or(Error::new(ErrorKind::State, cause!("set the costs before solving")))?;
        if self.state.stale {
            self.restart(highest_cost);
        }
        let last_sweep = (self.progress.sweeps / 2).saturating_add(budget.iterations).saturating_mul(2);
        let last_work = self.progress.record.work.saturating_add(budget.work_or(self.usual_work()));
        let mut outcome = self.proof(&budget, &self.progress());
        self.exchange_patch();
        while outcome.is_none() {
            let iterations_done = self.progress.sweeps >= last_sweep && self.state.fusing.is_none();
            if iterations_done
                || self.progress.record.work >= last_work
                || budget.interrupted(&self.progress())
            {
                break;
            }
            let work_left = last_work - self.progress.record.work;
            if self.state.fusing.is_some() {
                outcome = self.fuse(work_left, &budget);
                continue;
            }
            let stopped = self.advance(work_left, &mut budget);
            if self.state.bands_done == self.model.geometry.bands() {
                outcome = self.finish_sweep(&budget);
            }
            if stopped {
                break;
            }
        }
        self.exchange_patch();
        Ok(self.conclude(outcome, &budget))
    }

    #[inline(never)]
    fn exchange_patch(&mut self) {
        if let Some(fusing) = &self.state.fusing {
            fusing.exchange(self.state.best, self.state.patch);
        }
    }

    pub(super) fn usual_work(&self) -> u64 {
        let geometry = &self.model.geometry;
        USUAL_SWEEPS * (geometry.bands() * geometry.diagonals()) as u64 * self.step_work() as u64
    }

    pub(super) fn step_work(&self) -> usize {
        BAND * self.model.geometry.labels
    }

    pub(super) fn progress(&self) -> Report {
        self.progress.record.report(Status::Limit)
    }

    fn restart(&mut self, highest_cost: f32) {
        let survey = (self.routines.survey)(&self.model, highest_cost);
        let bound = if survey.infeasible { f64::INFINITY } else { survey.cheapest.lower() };
        let record = Record { bound, ..Record::NEW };
        self.progress = Progress { survey, record, objective: None, sweeps: 0, window: record.window() };
        self.state.stale = false;
        if self.state.between_sweeps() {
            self.state.pass.decodes = true;
        }
        if !survey.infeasible {
            let excess = self.excess();
            (self.routines.reformat)(&mut self.model, self.state.messages, excess);
        }
    }

    /// No optimal labelling costs more than this above the cheapest terms.
    fn excess(&self) -> f64 {
        let dearest = smaller(self.progress().objective, self.progress.survey.dearest);
        larger((Enclosure::exact(dearest) - self.progress.survey.cheapest).upper(), 0.0)
    }

    /// Does some of the `work` that is left, and says whether the stop callback ended it.
    fn advance(&mut self, work: u64, budget: &mut Budget) -> bool {
        #[cfg(feature = "std")]
        if let Some(stopped) = self.advance_in_parallel(work.div_ceil(self.step_work() as u64), budget) {
            return stopped;
        }
        let in_band = self.model.geometry.diagonals() - self.state.front.position;
        let steps = (work.min(1 << 24) as usize).div_ceil(self.step_work().max(1));
        let count =
            steps.min(in_band).min(if budget.stop.is_some() { self.steps_between_polls() } else { steps });
        self.state.advance(&self.model, &self.routines, count);
        self.progress.record.work += (count * self.step_work()) as u64;
        false
    }

    fn steps_between_polls(&self) -> usize {
        // Without vectors, a cell of few labels takes far longer than its work says, above all to label.
        let most = if HAS_VECTORS {
            usize::MAX
        } else if self.state.pass.decodes {
            2
        } else {
            4
        };
        (POLL_WORK / self.step_work().max(1)).min(most).max(1)
    }

    fn finish_sweep(&mut self, budget: &Budget) -> Option<Status> {
        let (state, progress) = (&mut self.state, &mut self.progress);
        let (sums, decoded) = (core::mem::take::<Sums>(&mut state.sums), state.pass.decodes);
        let counts = !core::mem::take(&mut state.interrupted);
        progress.sweeps += u64::from(counts);
        progress.record.iterations = progress.sweeps.div_ceil(2);
        state.bands_done = 0;
        state.pass.direction = state.pass.direction.reversed();
        state.pass.decodes = decodes(progress.sweeps);

        let objective = sums.energy.total(&self.model.pair);
        if decoded && progress.objective.is_none_or(|best| objective.upper() < best.upper()) {
            core::mem::swap(&mut state.best, &mut state.decoded);
            progress.set_objective(counts.then_some(objective));
        }
        if !counts {
            return None;
        }
        let fuses = decoded && progress.sweeps > EARLY_SWEEPS && objective.upper().is_finite();
        self.raise_bound(sums.units);
        if fuses {
            self.state.fusing = Some(Fusing::default());
            return self.proof(budget, &self.progress());
        }
        self.review(budget)
    }

    /// Fuses the other labelling into the best for up to `work`, and a few cells more.
    fn fuse(&mut self, work: u64, budget: &Budget) -> Option<Status> {
        let last_work = self.progress.record.work + work.min(POLL_WORK as u64);
        while self.progress.record.work < last_work {
            let State { best, decoded: other, patch, fusing, .. } = &mut self.state;
            let cells = self.model.geometry.ranks();
            let (place, objective) = (fusing.as_mut()?, self.progress.objective.as_mut()?);
            self.progress.record.work += (self.routines.fuse)(
                &self.model,
                &mut Fusion { fusing: place, best, objective, other, patch },
            );
            self.progress.record.objective = objective.upper();
            if place.length > 0 {
                continue;
            } else if place.position >= cells {
                *fusing = None;
                return self.review(budget);
            }
            // Testing after each patch makes the end independent of where earlier calls stopped.
            if let Some(status) = self.proof(budget, &self.progress()) {
                return Some(status);
            }
        }
        None
    }

    /// Whether the solve ends with this sweep.
    fn review(&mut self, budget: &Budget) -> Option<Status> {
        self.proof(budget, &self.progress()).or_else(|| {
            self.refine_format();
            self.judge_progress(budget)
        })
    }

    fn raise_bound(&mut self, units: i128) {
        let (model, progress) = (&self.model, &mut self.progress);
        let mut bound =
            (progress.survey.cheapest + Enclosure::from_integer(units) * model.format.unit()).lower();
        if model.cost_type != CostType::F32 && model.pair.whole && model.edge_range.is_none() {
            bound = libm::ceil(bound);
        }
        if bound > progress.survey.dearest {
            progress.record.bound = f64::INFINITY;
        } else {
            progress.record.raise_bound(bound);
        }
    }

    /// A good labelling can show that huge pair costs may be clipped, which frees bits for the rest.
    fn refine_format(&mut self) {
        let excess = self.excess();
        if Format::new(self.model.format.width, &self.model.demand(excess)).exponent
            > self.model.format.exponent
        {
            (self.routines.reformat)(&mut self.model, self.state.messages, excess);
        }
    }

    pub(super) fn terms(&self) -> Terms {
        let Survey { cheapest, magnitude, .. } = self.progress.survey;
        // An objective of as many terms rounds about as much as the sum of the cheapest.
        let rounding = 2.0 * (cheapest.upper() - cheapest.lower()) + 8.0 * f64::EPSILON * magnitude;
        Terms { least: cheapest.lower(), rounding }
    }

    fn shortfall(&self, budget: &Budget, report: &Report) -> f64 {
        budget.shortfall(USUAL_GAP, report, self.terms())
    }

    fn proof(&self, budget: &Budget, report: &Report) -> Option<Status> {
        if report.bound == f64::INFINITY {
            return Some(Status::Infeasible);
        }
        (self.shortfall(budget, report) <= 0.0).then_some(Status::Optimal)
    }

    fn judge_progress(&mut self, budget: &Budget) -> Option<Status> {
        let (now, Progress { record, sweeps, window, .. }) = (self.progress(), &mut self.progress);
        let StallWindow { objective, bound, .. } =
            window.close(StallWindow { iterations: *sweeps, ..record.window() }, PATIENCE)?;
        if now.objective == f64::INFINITY {
            let left = self.progress.survey.dearest - now.bound;
            return (now.bound - bound <= MIN_PROGRESS * left).then_some(Status::Stalled);
        }
        if (now.bound - bound) + (objective - now.objective) > MIN_PROGRESS * self.shortfall(budget, &now) {
            return None;
        }
        // Each cell can lose about a unit to its cost and to each of its edges.
        let geometry = &self.model.geometry;
        let rounding = 3.0 * (geometry.width * geometry.height) as f64 * self.model.format.unit()
            + f64::from(4.0 * f32::EPSILON) * self.excess();
        Some(if now.objective - now.bound <= rounding { Status::Stalled } else { Status::Converged })
    }

    fn conclude(&mut self, outcome: Option<Status>, budget: &Budget) -> Report {
        let mut report = self.progress();
        if self.progress.objective.is_none() {
            self.state.adopt_decoded(&self.model.geometry);
            let cost = (self.routines.repair)(&self.model, self.state.best);
            let objective = if self.progress.survey.infeasible { f64::INFINITY } else { cost };
            report = Report::new(report.status, objective, report.bound, report.iterations, report.work);
        }
        report.status = outcome.or_else(|| self.proof(budget, &report)).unwrap_or(Status::Limit);
        report
    }
}
