//! Sequential reweighted message passing, which maximises the dual of the LP relaxation.
//!
//! Kolmogorov, "A new look at reweighted message passing" (2015), which is TRW-S on edges. A sweep
//! visits the variables in order: each pulls from the factors that have an earlier variable, and
//! pushes into those that have a later one. On a forest one sweep, from the leaves, is dynamic
//! programming, and rounding from the roots is its second pass.

use super::bound::BoundSum;
use super::messages::Dual;
use super::plan::{Plan, Shares};
use crate::graph::meter::{Flow, Meter};
use crate::graph::model::domains::Domains;
use crate::graph::model::member::role;
use crate::graph::model::storage::Model;
use crate::graph::rows::minimum;
use crate::memory::slices::{Access, span};
use crate::numeric::real::Real;
use crate::numeric::simd::HAS_VECTORS;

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

/// One iteration, which returns its bound: a forward sweep and a backward one.
pub(crate) fn trws<T: Real>(
    dual: &mut Dual<T>,
    model: &Model<T>,
    domains: &Domains,
    meter: &mut Meter,
) -> Flow<f64> {
    trws_with_beliefs(dual, model, domains, meter, &mut |_, _| ())
}

/// The same, and the backward sweep shows each variable's belief to `watch`, where there are minimum cuts to use it.
#[inline(never)]
pub(crate) fn trws_with_beliefs<T: Real>(
    dual: &mut Dual<T>,
    model: &Model<T>,
    domains: &Domains,
    meter: &mut Meter,
    watch: &mut dyn FnMut(usize, &[T]),
) -> Flow<f64> {
    let (variables, mut sweep) = (model.variables.len(), core::mem::take(&mut dual.sweep));
    if model.is_forest && sweep.step == 0 {
        dual.messages.fill(T::ZERO);
        sweep.step = variables;
    }
    dual.is_fresh = false;
    let back = if model.is_forest { &TO_ROOTS } else { &BACKWARD };
    while sweep.step < 2 * variables {
        if sweep.step == variables {
            sweep.sum = BoundSum::default();
        }
        let (place, plan, direction) = if sweep.step < variables {
            (sweep.step, &FORWARD, 1)
        } else {
            (2 * variables - 1 - sweep.step, back, -1)
        };
        let variable = model.order.at(place) as usize;
        dual.prefetch(model, place, direction);
        let work = dual.visit(model, domains.live, variable, plan, &mut sweep.sum);
        if HAS_VECTORS && direction < 0 {
            watch(variable, dual.scratch.belief);
        }
        sweep.step += 1;
        meter.spend(work).inspect_err(|_| dual.sweep = sweep)?;
    }
    dual.is_fresh = true;
    Ok(sweep.sum.lower::<T>(model.constant))
}

/// Takes one iteration, and writes each label's belief above its variable's least.
pub(crate) fn write_beliefs<T: Real>(
    dual: &mut Dual<T>,
    model: &Model<T>,
    domains: &Domains,
    beliefs: &mut [T],
) {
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
            dual.visit(model, domains.live, variable, &plan, &mut BoundSum::default());
            let out = model.variable(variable).of_mut(beliefs);
            let lowest = minimum(span(dual.scratch.belief, 0, out.len()));
            out.iter_mut().zip(&*dual.scratch.belief).for_each(|(out, &belief)| *out = belief - lowest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Budget;
    use crate::graph::Graph;
    use crate::graph::api::testing::feasible_graphs;

    #[test]
    fn one_iteration_solves_a_tree() {
        for mut graph in (0..20).map(Graph::random_tree) {
            let (optimum, bound) = (graph.optimum(), graph.context().0.pass(trws).unwrap());
            assert!(optimum - 1e-9 < bound && bound <= optimum);
        }
    }

    #[test]
    fn stops_change_no_bit() {
        for (mut whole, mut cut) in feasible_graphs().zip(feasible_graphs()) {
            let expected = whole.context().0.pass(trws);
            if cut.context().0.meter.verdict().is_none() {
                let mut tries =
                    core::iter::repeat_with(|| cut.context_within(Budget::new().work(1)).0.pass(trws));
                assert!(tries.next().unwrap().is_err());
                assert_eq!(tries.find(Result::is_ok), Some(expected));
            }
        }
    }
}
