//! The loop around every method that raises the dual: when to round, and when to give up.

use super::api::inspect::Energy;
use super::api::layout::Graph;
use super::primal::rounding::Rounded;
use super::progress::{Flow, Meter};
use crate::api::report::Status;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::copy;

/// Dead ends that the first rounding may meet. Each rounding that gives up allows the next twice as
/// many, and with no budget to end the search, no more than the second figure.
const FIRST_DEAD_ENDS: u64 = 32;
const MAX_DEAD_ENDS: u64 = 1 << 16;
const MAX_PASSES: usize = 8;
const PRICING_STEP: usize = 512;

#[derive(Clone, Copy, Default)]
pub(crate) struct Ascent {
    /// The iteration and the bound when progress was last judged.
    judged: Option<(u64, f64)>,
    pub taken: u64,
    has_settled: bool,
    is_iterating: bool,
    /// Whether the messages have changed since they were rounded.
    is_unrounded: bool,
    /// The work when the last rounding or local search began, and that at which the next of each is due.
    began: u64,
    rounding_due: u64,
    search_due: Option<u64>,
    failed_roundings: u32,
    pub trial: Trial,
    last_improved: f64,
}

/// What is to be done next with the labelling in `trial`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Trial {
    #[default]
    Nothing,
    Offer,
    /// Offer it, and improve it by local search unless it was the last one too.
    Improve,
    /// A pass of local search, and the cost before it.
    Move(usize, f64),
    /// The same, once only its offer is left.
    Moved(usize, f64),
}

/// How an iteration ended.
pub(crate) enum Step {
    /// With this bound, by a method that never lowers it. It has settled when that rises too slowly.
    Rising(f64),
    /// The method has raised the bound itself, and knows whether it has settled.
    Judged { has_settled: bool },
}

impl<T: Real> Graph<'_, T> {
    /// Repeats `iterate`, which must be able to resume, and rounds in between.
    pub(crate) fn ascend(
        &mut self,
        meter: &mut Meter,
        iterate: &mut dyn FnMut(&mut Self, &mut Meter) -> Flow<Step>,
    ) -> Flow<Status> {
        while !self.iterate(meter, iterate)? {}
        self.conclude(meter)
    }

    /// Rounds if that is due, and takes one iteration unless the method has settled, which it returns.
    pub(crate) fn iterate(
        &mut self,
        meter: &mut Meter,
        iterate: &mut dyn FnMut(&mut Self, &mut Meter) -> Flow<Step>,
    ) -> Flow<bool> {
        if !self.task.ascent.is_iterating {
            self.round_if_due(meter)?;
            if self.task.ascent.has_settled {
                return Ok(true);
            }
            meter.allow_iteration(&self.progress)?;
            self.dual.headroom =
                T::narrow(2.0 * (self.progress.objective.abs() + self.progress.least_magnitude));
        }
        self.task.ascent.is_iterating = true;
        let step = iterate(self, meter)?;
        self.progress.iterations += 1;
        let has_settled = match step {
            Step::Rising(bound) => self.judge(meter, bound),
            Step::Judged { has_settled } => has_settled,
        };
        self.task.ascent =
            Ascent { is_iterating: false, is_unrounded: true, has_settled, ..self.task.ascent };
        meter.poll(&self.progress).map(|()| false)
    }

    pub(crate) fn is_between_iterations(&self) -> bool {
        !self.task.ascent.is_iterating
            && self.task.rounding.is_none()
            && self.task.ascent.trial == Trial::Nothing
    }

    fn judge(&mut self, meter: &Meter, bound: f64) -> bool {
        let progress = &mut self.progress;
        progress.raise(bound);
        self.task.ascent.taken += 1;
        if meter.haste.is_some_and(|most| self.task.ascent.taken >= most) {
            return true;
        }
        let (then, before) = *self.task.ascent.judged.get_or_insert((progress.iterations, bound));
        let window = if meter.haste.is_some() { 4 } else { 16 + progress.iterations / 8 };
        if progress.iterations < then + window {
            return false;
        }
        self.task.ascent.judged = Some((progress.iterations, larger(bound, before)));
        let height = bound - progress.terms.least;
        let enough = match meter.haste.is_some() {
            true if progress.is_feasible() => 0.1 * (progress.objective - bound),
            true => 1e-3 * smaller(bound.abs(), height),
            false => {
                let unit = if progress.is_exact { 1.0 } else { f64::INFINITY };
                0.01 * smaller(meter.relaxed_tolerance(progress, bound.abs(), height), unit)
            }
        };
        bound - before <= enough
    }

    /// With no feasible labelling yet, rounding goes on with more and more backtracking.
    fn conclude(&mut self, meter: &mut Meter) -> Flow<Status> {
        while self.progress.objective == f64::INFINITY && meter.haste.is_none() {
            if !meter.is_limited() && self.dead_ends() > MAX_DEAD_ENDS {
                break;
            }
            self.task.ascent.is_unrounded = true;
            self.round_if_due(meter)?;
        }
        self.task.ascent =
            Ascent { failed_roundings: self.task.ascent.failed_roundings, ..Ascent::default() };
        Ok(if self.progress.is_feasible() { Status::Converged } else { Status::Stalled })
    }

    fn dead_ends(&self) -> u64 {
        FIRST_DEAD_ENDS << self.task.ascent.failed_roundings.min(40)
    }

    /// Rounding takes a fifth of the work at first, and less later. Local search can cost as much as
    /// many iterations, so it has a share of its own, and a stop still finds a recent labelling.
    fn round_if_due(&mut self, meter: &mut Meter) -> Flow {
        let ascent = self.task.ascent;
        let is_last_chance = ascent.has_settled || meter.allow_iteration(&self.progress).is_err();
        if ascent.is_unrounded && (is_last_chance || self.progress.work >= ascent.rounding_due) {
            self.task.ascent = Ascent { is_unrounded: false, began: self.progress.work, ..ascent };
            self.begin_rounding(self.dead_ends());
        } else if self.task.rounding.is_none() && ascent.trial == Trial::Nothing {
            return Ok(());
        }
        if self.task.rounding.is_some() {
            let rounded = self.round(meter)?;
            let (ascent, work) = (&mut self.task.ascent, self.progress.work);
            ascent.rounding_due = work + (4 * (work - ascent.began)).max(work / 16);
            ascent.began = work;
            match rounded {
                Rounded::Labelling if is_last_chance || ascent.search_due.is_none_or(|due| work >= due) => {
                    (ascent.trial, ascent.search_due) = (Trial::Improve, None);
                }
                Rounded::Labelling => ascent.trial = Trial::Offer,
                Rounded::Impossible => self.progress.raise(f64::INFINITY),
                Rounded::GaveUp => ascent.failed_roundings += 1,
            }
        }
        self.attend_to_trial(meter)?;
        let (ascent, work) = (&mut self.task.ascent, self.progress.work);
        ascent.rounding_due += work - ascent.began;
        ascent.search_due.get_or_insert(work + (8 * (work - ascent.began)).max(work / 4));
        meter.poll(&self.progress)
    }

    /// Does what is left to do with `trial`. Passes go on while each wins a fair part of what is left to win.
    pub(crate) fn attend_to_trial(&mut self, meter: &mut Meter) -> Flow {
        loop {
            self.task.ascent.trial = match self.task.ascent.trial {
                Trial::Nothing => return Ok(()),
                Trial::Offer => self.offer_trial(meter).map(|_| Trial::Nothing)?,
                Trial::Improve => {
                    let cost = self.offer_trial(meter)?.total;
                    let is_new = core::mem::replace(&mut self.task.ascent.last_improved, cost) != cost;
                    if is_new { Trial::Move(0, cost) } else { Trial::Nothing }
                }
                Trial::Move(pass, before) => {
                    meter.poll(&self.progress)?;
                    self.improve(meter, pass)?;
                    if pass == 0 { Trial::Move(1, before) } else { Trial::Moved(pass, before) }
                }
                Trial::Moved(pass, before) => {
                    let cost = self.offer_trial(meter)?.total;
                    let is_worthwhile =
                        pass < MAX_PASSES && before - cost > 0.1 * (cost - self.progress.bound);
                    if is_worthwhile { Trial::Move(pass + 1, cost) } else { Trial::Nothing }
                }
            };
        }
    }

    /// Keeps `trial` if it is the best so far, and returns its cost. After a stop it must be called again.
    pub(crate) fn offer_trial(&mut self, meter: &mut Meter) -> Flow<Energy> {
        loop {
            let work = self.model.price(self.trial, &mut self.task.pricing, PRICING_STEP);
            if work < PRICING_STEP {
                self.progress.work += work as u64;
                break;
            }
            meter.spend(&mut self.progress, work)?;
        }
        let energy = core::mem::take(&mut self.task.pricing).energy();
        if self.progress.lower(energy) {
            copy(self.best, self.trial);
        }
        Ok(energy)
    }

    /// Takes the bound that the messages give now, and returns it. After a stop it must be called again.
    pub(crate) fn raise_bound(&mut self, meter: &mut Meter) -> Flow<f64> {
        let bound = self.step_and_evaluate(meter, 0, |_, _, _, _| 0)?;
        self.progress.raise(bound);
        Ok(bound)
    }
}
