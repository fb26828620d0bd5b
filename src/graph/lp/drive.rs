//! The loop that the methods share: pass messages first, then sweep, offer messages and test.

use super::convergence::{Assessment, Verdict};
use super::memory::{Family, Relaxation, Shape};
use super::state::{Phase, State, WarmUp};
use super::steps::LpMethod;
use crate::api::report::Status;
use crate::graph::ascent::{Ascent, Iteration, Until};
use crate::graph::context::Context;
use crate::graph::dual::coordinate::star;
use crate::graph::dual::messages::Dual;
use crate::graph::dual::trws::trws;
use crate::graph::meter::{Flow, Meter};
use crate::graph::progress::Progress;
use crate::memory::fault::OrBroken;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::copy;

/// The sweeps of one iteration. A bound and an assessment cost about three.
const SWEEPS: u32 = 16;
/// The warm-up takes at most this many iterations of TRW-S, and then this many of star updates.
const MAX_TRWS_ITERATIONS: u32 = 32;
const STAR_ITERATIONS: u32 = 4;

pub(crate) struct Lp<T: Real> {
    pub(super) family: Family,
    pub(super) steps: &'static dyn LpMethod<T>,
    pub(super) state: State,
    ascent: Ascent,
}

impl<T: Real> Lp<T> {
    pub fn new(family: Family, steps: &'static dyn LpMethod<T>, seed: u64) -> Self {
        Self { family, steps, state: State::new(seed), ascent: Ascent::default() }
    }

    pub fn run(&mut self, context: &mut Context<T>, spare: &mut [u8], until: Until) -> Flow<Status> {
        let (model, steps) = (context.model, self.steps);
        let mut relaxation =
            Relaxation::open(model, self.family, Shape::of(model).or_fault()?, &mut self.state, spare)?;
        let status =
            self.ascent.run(context, until, &mut |context| relaxation.iterate(steps, context, until))?;
        let is_solved = self.state.convergence.verdict == Verdict::Solved;
        Ok(if status == Status::Converged && !is_solved { Status::Stalled } else { status })
    }
}

impl<T: Real> Relaxation<'_, '_, T> {
    fn iterate(
        &mut self,
        steps: &dyn LpMethod<T>,
        context: &mut Context<T>,
        until: Until,
    ) -> Flow<Iteration> {
        loop {
            let meter = &mut context.meter;
            self.state.phase = match self.state.phase {
                Phase::WarmUp(kind) => {
                    context.pass(if kind == WarmUp::Trws { trws } else { star })?;
                    Phase::TestWarmUp(kind)
                }
                Phase::TestWarmUp(kind) => {
                    let bound = context.raise_bound()?;
                    self.state.phase = self.after_warm_up(kind, bound, context.meter.progress);
                    return Ok(Iteration::Tested { has_converged: false });
                }
                Phase::Load => {
                    let (live, messages) = (&*context.domains.live, &*context.dual.messages);
                    self.pass(meter, &mut |it, term| it.load(term, live, messages))?;
                    self.state.scale = self.find_scale(meter.progress);
                    self.state.set_step::<T>(steps.first_step() * self.state.scale);
                    Phase::Begin
                }
                Phase::Begin | Phase::Prime => {
                    self.pass(meter, &mut |it, term| steps.prime(it, term))?;
                    self.state.sweeps = 0;
                    Phase::Sweep
                }
                Phase::Sweep if self.state.sweeps < SWEEPS => {
                    self.pass(meter, &mut |it, term| steps.update(it, term))?;
                    steps.end_sweep(self.state);
                    self.state.sweeps += 1;
                    Phase::Sweep
                }
                Phase::Sweep => {
                    (self.state.sweeps, self.state.assessment) = (0, Assessment::default());
                    self.exchange_offer(context.dual);
                    // A sum that overflowed would pass for a proof of infeasibility.
                    let most = T::MAX_COST * 16.0.into();
                    context
                        .dual
                        .align(self.model, context.domains, |value| larger(smaller(value, most), -most));
                    Phase::Offer
                }
                Phase::Offer => {
                    // The graph keeps the offered messages if their bound is at least that of its own.
                    if self.state.convergence.note_bound(context.raise_bound()?) {
                        copy(self.offer, &context.dual.messages);
                    } else {
                        self.exchange_offer(context.dual);
                    }
                    Phase::Assess
                }
                Phase::Assess => {
                    self.pass(meter, &mut |it, term| {
                        steps.estimate(it, term);
                        it.assess(term)
                    })?;
                    return Ok(Iteration::Tested { has_converged: self.end_iteration(steps, meter, until) });
                }
            };
        }
    }

    fn after_warm_up(&mut self, kind: WarmUp, bound: f64, progress: &Progress) -> Phase {
        let gain = bound - core::mem::replace(&mut self.state.convergence.best, bound);
        let is_slow =
            gain <= 1e-3 * smaller(progress.objective - bound, (bound - progress.costs.least).abs());
        self.state.sweeps += 1;
        match kind {
            WarmUp::Trws if is_slow || self.state.sweeps == MAX_TRWS_ITERATIONS => {
                self.state.sweeps = 0;
                Phase::WarmUp(WarmUp::Star)
            }
            WarmUp::Star if self.state.sweeps == STAR_ITERATIONS => Phase::Load,
            _ => Phase::WarmUp(kind),
        }
    }

    fn exchange_offer(&mut self, dual: &mut Dual<T>) {
        self.offer.iter_mut().zip(dual.messages.iter_mut()).for_each(|(a, b)| core::mem::swap(a, b));
    }

    /// Says whether the method has converged or is stuck.
    fn end_iteration(&mut self, steps: &dyn LpMethod<T>, meter: &Meter, until: Until) -> bool {
        let State { convergence, assessment, scale, .. } = self.state;
        convergence.test::<T>(assessment, *scale, meter, until);
        if convergence.verdict != Verdict::Open {
            self.state.phase = Phase::Sweep;
            return true;
        }
        // The scale is far too large, as when it came from huge costs that a labelling has since avoided.
        if self.scale_of_gap(meter.progress) < 1e-6 * self.state.scale {
            self.state.restart();
        } else {
            self.state.phase = if steps.adapt(self.state) { Phase::Prime } else { Phase::Sweep };
            self.state.set_step::<T>(self.state.step);
        }
        false
    }
}
