//! What the portfolio does on the graph itself, when subproblems do not fit the spare memory. Neighbourhoods
//! are small, so they go on beside it.

use crate::graph::ascent::{Ascent, Iteration, Until};
use crate::graph::context::Context;
use crate::graph::dual::trws::trws;
use crate::graph::exact::neighbourhood::adapt::Neighbourhoods;
use crate::graph::exact::search::in_place::InPlaceSearch;
use crate::graph::exact::spare::Spare;
use crate::graph::exact::tuning;
use crate::graph::meter::Flow;
use crate::graph::progress::Progress;
use crate::numeric::real::Real;

/// Passes messages, in the hope that a smaller gap rules out enough labels for the root to fit.
pub(crate) struct Passing {
    /// The gap and the work when it began.
    gap: f64,
    work: u64,
    neighbourhoods_charged: u64,
}

pub(crate) enum Passed {
    GoingOn,
    /// The gap has shrunk enough to try the root again.
    Narrowed,
    Converged,
}

impl Passing {
    pub fn new(progress: &Progress) -> Self {
        Self { gap: progress.gap(), work: progress.work, neighbourhoods_charged: 0 }
    }

    pub fn step<T: Real>(
        &mut self,
        ascent: &mut Ascent,
        neighbourhoods: &mut Neighbourhoods,
        context: &mut Context<T>,
        spare: &mut Spare,
    ) -> Flow<Passed> {
        let is_idle = |ascent: &Ascent, context: &Context<T>| ascent.is_idle() && context.primal.is_idle();
        if is_idle(ascent, context) {
            if self.neighbourhoods_charged < context.meter.progress.work - self.work {
                let charge = neighbourhoods.try_one(context, spare, 0)?;
                self.neighbourhoods_charged += tuning::NEIGHBOURHOOD_CHARGE_BESIDE_PASSING * charge;
                return Ok(Passed::GoingOn);
            } else if ascent.iterations()
                > tuning::ITERATIONS_BEFORE_BRANCHING + context.model.variables.len() as u64
            {
                return Ok(Passed::Converged);
            }
        }
        if ascent
            .step(context, Until::Converged, &mut |context| context.pass(trws).map(Iteration::Monotone))?
        {
            return Ok(Passed::Converged);
        }
        let is_narrowed = context.meter.progress.gap() < tuning::GAP_LEFT_FOR_A_RETRY * self.gap;
        Ok(if is_narrowed && is_idle(ascent, context) { Passed::Narrowed } else { Passed::GoingOn })
    }
}

/// Branches on the graph itself.
#[derive(Default)]
pub(crate) struct Branching {
    search: InPlaceSearch,
    search_charged: u64,
    neighbourhoods_charged: u64,
}

impl Branching {
    /// True when it can do no more.
    pub fn step<T: Real>(
        &mut self,
        neighbourhoods: &mut Neighbourhoods,
        context: &mut Context<T>,
        spare: &mut Spare,
    ) -> Flow<bool> {
        let fits = InPlaceSearch::fits(context);
        let is_due = self.neighbourhoods_charged < self.search_charged && !context.dual.is_mid_iteration();
        if is_due || (!fits && neighbourhoods.failures < tuning::MAX_FAILURES) {
            self.neighbourhoods_charged += neighbourhoods.try_one(context, spare, 0)?;
            return Ok(false);
        }
        let is_over = !fits || self.search.step(context)?;
        context.meter.progress.iterations += 1;
        self.search_charged += tuning::SEARCH_CHARGE * (2 * context.dual.messages.len() as u64 + 32);
        Ok(is_over)
    }
}
