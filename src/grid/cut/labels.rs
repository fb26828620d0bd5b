//! The labellings, each of which is one bit of the cells' states.

use super::model::{CLAMPED, Model, is_present};
use crate::grid::certificate::energy::Energy;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::lattice::RUN;
use crate::grid::problem::spec::CostType;
use crate::memory::slices::span;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::simd::HAS_VECTORS;

#[inline(always)]
pub(super) fn with_label(state: u8, bit: u8, is_one: bool) -> u8 {
    state & !bit | if is_one { bit } else { 0 }
}

/// Changes the labels in `bit` that are not allowed, and returns their cost, if no cell is infeasible.
pub(super) fn repair<C: Cost>(model: &mut Model, bit: u8) -> Enclosure {
    model.instructions.run(
        #[inline(always)]
        || repair_in_runs::<C>(model, bit),
    )
}

#[inline(always)]
fn repair_in_runs<C: Cost>(model: &mut Model, bit: u8) -> Enclosure {
    let (mut energy, lattice) = (Energy::default(), model.lattice);
    let (mut costs, mut states, mut weights) = ([C::zeroed(); RUN], [0; RUN], [0.0; RUN]);
    for run in lattice.runs() {
        for ((cost, repaired), (state, [zero, one])) in
            costs.iter_mut().zip(&mut states).zip(model.cells::<C>(run))
        {
            let chosen = ((state & bit != 0) | model.is_forbidden(zero)) & !model.is_forbidden(one);
            let is_one = (chosen | (state & CLAMPED[1] != 0)) & (state & CLAMPED[0] == 0);
            *repaired = with_label(state, bit, is_one);
            *cost = if is_one {
                one
            } else if is_present(state) {
                zero
            } else {
                C::zeroed()
            };
        }
        model.states_mut(run).iter_mut().zip(states).for_each(|(state, repaired)| *state = repaired);
        energy.add_costs(span(&costs, 0, run.length));
    }
    lattice.for_each_edge(
        #[inline(always)]
        |side, ends| {
            let [near, far] = ends.map(|run| model.states(run));
            if model.table.is_empty() && near.iter().zip(far).fold(0, |any, (a, b)| any | (a ^ b)) & bit == 0
            {
                return;
            }
            model.weights(side, ends, &mut weights);
            if HAS_VECTORS && C::TYPE == CostType::F32 && model.pair.is_potts() {
                for (weight, (a, b)) in weights.iter_mut().zip(near.iter().zip(far)) {
                    *weight *= f32::from(u8::from((a ^ b) & bit != 0));
                }
                return energy.add_cut(span(&weights, 0, near.len()));
            }
            for ((a, b), &weight) in near.iter().zip(far).zip(&weights) {
                let labels = [a, b].map(|state| u16::from(state & bit != 0));
                energy.add_pair::<C>(&model.pair, model.table, 2, labels, weight);
            }
        },
    );
    energy.total(&model.pair)
}
