//! The loop that the methods share: pass messages first, then sweep, offer messages and judge.

use super::assess::Assessment;
use super::convergence::Verdict;
use super::family::Family;
use super::memory::{Relaxation, Shape, State};
use super::terms::Term;
use crate::api::report::Status;
use crate::graph::api::layout::Graph;
use crate::graph::ascent::Step;
use crate::graph::progress::{Flow, Meter, Progress};
use crate::memory::arena::Arena;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::copy;

/// The sweeps of one iteration. A bound and an assessment cost about three.
const SWEEPS: u32 = 16;
const MAX_WARM_SWEEPS: u32 = 32;

pub(crate) mod phase {
    pub const WARM: u32 = 0;
    pub const JUDGE_WARM: u32 = 1;
    pub const EVEN_OUT: u32 = 2;
    pub const JUDGE_EVEN: u32 = 3;
    pub const LOAD: u32 = 4;
    pub const BEGIN: u32 = 5;
    pub const PRIME: u32 = 6;
    pub const SWEEP: u32 = 7;
    pub const OFFER: u32 = 8;
    pub const ASSESS: u32 = 9;
}

pub(crate) trait Solver<T: Real> {
    /// The first `step`, as a share of the scale.
    fn first_step(&self) -> f64;

    /// Sets up the method's own arrays for one term. Returns the work.
    fn prime(&self, _: &mut Relaxation<T>, _: &Term<T>) -> usize {
        0
    }

    /// One term's share of a sweep, which must keep `offer` up to date. Returns the work.
    fn update(&self, relaxation: &mut Relaxation<T>, term: &Term<T>) -> usize;

    fn end_sweep(&self, _: &mut State) {}

    /// Changes the `step` after an iteration. True if the terms must be primed again.
    fn adapt(&self, state: &mut State) -> bool;
}

impl<T: Real> Graph<'_, T> {
    pub(crate) fn relax(
        &mut self,
        meter: &mut Meter,
        family: Family,
        solver: &dyn Solver<T>,
    ) -> Flow<Status> {
        // A method that hands over to this one has made no check for it.
        let (Ok(()), Ok(shape)) = (self.check_relaxation(family), Shape::of(&self.model)) else {
            self.progress.degraded = true;
            return Ok(Status::Stalled);
        };
        if !core::mem::replace(&mut self.task.holds_spare, true) {
            self.with_state(|state| *state = State::new(meter.seed));
        }
        let status =
            self.ascend(meter, &mut |graph, meter| graph.relax_once(meter, family, shape, solver))?;
        let is_solved = self.with_state(|state| state.record.verdict() == Verdict::Solved) == Some(true);
        Ok(if status == Status::Converged && !is_solved { Status::Stalled } else { status })
    }

    fn with_state<R>(&mut self, action: impl FnOnce(&mut State) -> R) -> Option<R> {
        Arena::new(self.spare).take(&[1]).first_mut().map(action)
    }

    fn relax_once(
        &mut self,
        meter: &mut Meter,
        family: Family,
        shape: Shape,
        solver: &dyn Solver<T>,
    ) -> Flow<Step> {
        while let Some(mut relaxation) =
            Relaxation::carve(&self.model, family, shape, &mut Arena::new(self.spare))
        {
            let progress = &mut self.progress;
            match relaxation.state.phase {
                phase::WARM => {
                    self.sweep_twice(meter)?;
                    self.with_state(|state| state.phase = phase::JUDGE_WARM);
                }
                phase::EVEN_OUT => {
                    self.update_stars(meter)?;
                    self.with_state(|state| state.phase = phase::JUDGE_EVEN);
                }
                phase::JUDGE_WARM | phase::JUDGE_EVEN => return self.judge_warm_up(meter),
                phase::LOAD => {
                    let (live, messages) = (&*self.domains.live, &*self.dual.messages);
                    relaxation.pass(progress, meter, &mut |it, term| it.load(term, live, messages))?;
                    relaxation.state.scale = relaxation.find_scale(progress);
                    relaxation.state.set_step::<T>(solver.first_step() * relaxation.state.scale);
                    relaxation.state.phase = phase::BEGIN;
                }
                phase::BEGIN | phase::PRIME => {
                    relaxation.pass(progress, meter, &mut |it, term| solver.prime(it, term))?;
                    (relaxation.state.phase, relaxation.state.sweeps) = (phase::SWEEP, 0);
                }
                phase::SWEEP if relaxation.state.sweeps < SWEEPS => {
                    relaxation.pass(progress, meter, &mut |it, term| solver.update(it, term))?;
                    solver.end_sweep(relaxation.state);
                    relaxation.state.sweeps += 1;
                }
                phase::SWEEP => {
                    (relaxation.state.phase, relaxation.state.sweeps) = (phase::OFFER, 0);
                    relaxation.state.assessment = Assessment::default();
                    self.exchange_offer(family, shape);
                    // A sum that overflowed would pass for a proof of infeasibility.
                    let most = T::MAX_COST * 16.0.into();
                    self.dual.align(&self.model, &self.domains, |value| larger(smaller(value, most), -most));
                }
                phase::OFFER => self.take_offer(meter, family, shape)?,
                _ => {
                    relaxation.pass(progress, meter, &mut Relaxation::assess)?;
                    return Ok(Step::Judged {
                        has_settled: relaxation.end_iteration(progress, meter, solver),
                    });
                }
            }
        }
        Ok(Step::Judged { has_settled: true })
    }

    /// Sequential passing makes the easy progress. It leaves ties in every factor, which star
    /// updates then break.
    fn judge_warm_up(&mut self, meter: &mut Meter) -> Flow<Step> {
        let bound = self.raise_bound(meter)?;
        let (objective, height) = (self.progress.objective, bound - self.progress.terms.least);
        self.with_state(|state| {
            let is_sequential = state.phase == phase::JUDGE_WARM;
            state.phase = if is_sequential { phase::WARM } else { phase::EVEN_OUT };
            let gain = bound - core::mem::replace(&mut state.record.best, bound);
            state.sweeps += 1;
            let is_slow = gain <= 1e-3 * smaller(objective - bound, height.abs());
            if is_sequential && (is_slow || state.sweeps == MAX_WARM_SWEEPS) {
                (state.phase, state.sweeps) = (phase::EVEN_OUT, 0);
            } else if !is_sequential && state.sweeps == 4 {
                state.phase = phase::LOAD;
            }
        });
        Ok(Step::Judged { has_settled: false })
    }

    fn exchange_offer(&mut self, family: Family, shape: Shape) {
        let relaxation = Relaxation::carve(&self.model, family, shape, &mut Arena::new(self.spare));
        let offer = relaxation.map(|relaxation| relaxation.offer).unwrap_or_default();
        offer.iter_mut().zip(self.dual.messages.iter_mut()).for_each(|(a, b)| core::mem::swap(a, b));
    }

    /// The graph has the offered messages, and keeps them if their bound is at least that of its own.
    fn take_offer(&mut self, meter: &mut Meter, family: Family, shape: Shape) -> Flow {
        let bound = self.raise_bound(meter)?;
        let is_best = self.with_state(|state| {
            state.phase = phase::ASSESS;
            state.record.note_bound(bound)
        });
        if is_best != Some(true) {
            self.exchange_offer(family, shape);
        } else if let Some(it) = Relaxation::carve(&self.model, family, shape, &mut Arena::new(self.spare)) {
            copy(it.offer, &self.dual.messages);
        }
        Ok(())
    }
}

impl<T: Real> Relaxation<'_, '_, T> {
    /// Says whether the method has settled.
    fn end_iteration(&mut self, progress: &Progress, meter: &Meter, solver: &dyn Solver<T>) -> bool {
        self.state.judge::<T>(progress, meter);
        if self.state.record.verdict() != Verdict::Open {
            self.state.phase = phase::SWEEP;
            return true;
        }
        // The scale is far too large, as when it came from huge costs that a labelling has since avoided.
        if self.scale_of_gap(progress) < 1e-6 * self.state.scale {
            let best = self.state.record.best;
            *self.state = self.state.renewed();
            (self.state.phase, self.state.record.best) = (phase::LOAD, best);
            return false;
        }
        self.state.phase = if solver.adapt(self.state) { phase::PRIME } else { phase::SWEEP };
        self.state.set_step::<T>(self.state.step);
        false
    }
}
