//! Sequential reweighted message passing, which maximises the dual of the LP relaxation.
//!
//! Kolmogorov, "A new look at reweighted message passing" (2015), which is TRW-S on edges. A sweep
//! visits the variables in order: each pulls from the factors that have an earlier variable, and
//! pushes into those that have a later one. On a forest one sweep, from the leaves, is dynamic
//! programming, and rounding from the roots is its second pass.

use super::messages::Tally;
use super::visit::{Plan, Shares};
use crate::error::{Error, ErrorKind, Result, cause};
use crate::graph::api::layout::Graph;
use crate::graph::model::member::role;
use crate::graph::progress::{Flow, Meter};
use crate::graph::rows::minimum;
use crate::memory::slices::{Access, span};
use crate::numeric::real::Real;

/// How far an iteration has come.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sweep {
    pub step: usize,
    pub tally: Tally,
}

const fn sweep_plan(backward: bool, shares: Shares) -> Plan {
    let shift = backward as u16;
    let (pull, push, close) = (role::PULLS << shift, role::PUSHES << shift, role::CLOSES << shift);
    Plan { pull, store: true, push, never_push: 0, close, shares }
}

const FORWARD: Plan = sweep_plan(false, Shares::Chains);
const BACKWARD: Plan = sweep_plan(true, Shares::Chains);
const TO_ROOTS: Plan = sweep_plan(true, Shares::Whole);
/// Belief propagation, which leaves each variable's message to its parent for its siblings to read.
const TO_LEAVES: Plan = Plan { store: false, never_push: role::PULLS, ..sweep_plan(false, Shares::Whole) };

impl<T: Real> Graph<'_, T> {
    /// One iteration, which returns its bound: a forward sweep and a backward one.
    pub(crate) fn sweep_twice(&mut self, meter: &mut Meter) -> Flow<f64> {
        let variables = self.variable_count();
        if self.model.is_forest && self.sweep.step == 0 {
            self.dual.messages.fill(T::ZERO);
            self.sweep.step = variables;
        }
        let Self { model, dual, domains, sweep, progress, .. } = self;
        dual.is_fresh = false;
        let back = if model.is_forest { &TO_ROOTS } else { &BACKWARD };
        while sweep.step < 2 * variables {
            if sweep.step == variables {
                sweep.tally = Tally::default();
            }
            let (place, plan) = if sweep.step < variables {
                (sweep.step, &FORWARD)
            } else {
                (2 * variables - 1 - sweep.step, back)
            };
            dual.prefetch(model, model.order.at(place) as usize, if sweep.step < variables { 1 } else { -1 });
            let work =
                dual.visit(model, domains.live, model.order.at(place) as usize, plan, &mut sweep.tally);
            sweep.step += 1;
            meter.spend(progress, work)?;
        }
        dual.is_fresh = true;
        Ok(core::mem::take(sweep).tally.lower::<T>(self.survey.constant))
    }

    /// Writes, for every label, how much more the best labelling with that label costs than the best
    /// of all. On a forest these are the min-marginals, rounded. Otherwise they are estimates from the
    /// messages, so call it after a solve. The labels of each variable follow those of the one before.
    /// Each variable's least is 0, unless all are `+inf` because propagation finds no labelling.
    ///
    /// It takes one iteration of `trws`. A search that was cut short starts over afterwards.
    ///
    /// # Errors
    /// `beliefs` is too short, or a weight times a cost is too large.
    pub fn beliefs(&mut self, beliefs: &mut [T]) -> Result<()> {
        let short = Error::new(ErrorKind::Buffer, cause!("there must be room for a belief for each label"));
        let beliefs = beliefs.get_mut(..self.label_count()).ok_or(short.needing(self.label_count()))?;
        if !self.settle()? {
            beliefs.fill(T::INFINITY);
            return Ok(());
        }
        let Self { model, dual, domains, .. } = self;
        dual.headroom = T::INFINITY;
        if model.is_forest {
            dual.messages.fill(T::ZERO);
        }
        let variables = model.variables.len();
        let sweeps = if model.is_forest {
            [(TO_ROOTS, true), (TO_LEAVES, false)]
        } else {
            [(FORWARD, false), (BACKWARD, true)]
        };
        for (plan, backward) in sweeps {
            for step in 0..variables {
                let variable = model.order.at(if backward { variables - 1 - step } else { step }) as usize;
                dual.visit(model, domains.live, variable, &plan, &mut Tally::default());
                let out = model.variable(variable).of_mut(beliefs);
                let lowest = minimum(span(dual.belief, 0, out.len()));
                out.iter_mut().zip(&*dual.belief).for_each(|(out, &belief)| *out = belief - lowest);
            }
        }
        Ok(())
    }
}
