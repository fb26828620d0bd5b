//! Turns the model's costs into excesses. Any flow within the capacities is a dual solution, so the old one stays
//! wherever it fits: Kohli and Torr, "Dynamic graph cuts for efficient inference in Markov random fields" (2007).

use super::model::{ABSENT, CLAMPED, Model, is_present};
use super::network::Flow;
use crate::grid::certificate::trivial_bounds::{Tally, TrivialBounds};
use crate::grid::problem::cost::Cost;
use crate::grid::problem::lattice::{RUN, Run};
use crate::grid::problem::message::Message;
use crate::memory::slices::{cast, cast_mut, range, range_mut, span, span_mut};
use crate::numeric::scalar::smaller;

/// `highest_cost` is at least every allowed cost.
pub(super) fn trivial_bounds<C: Cost>(model: &Model, highest_cost: f32) -> TrivialBounds {
    let (mut tally, mut cheapest) = (Tally::default(), [C::zeroed(); RUN]);
    model.instructions.run(
        #[inline(always)]
        || {
            for run in model.lattice.runs() {
                for (cheapest, (state, [zero, one])) in cheapest.iter_mut().zip(model.cells::<C>(run)) {
                    let allowed =
                        |label: usize, own, other| if state & CLAMPED[1 - label] == 0 { own } else { other };
                    let least = smaller(allowed(0, zero, one), allowed(1, one, zero));
                    *cheapest = if is_present(state) { least } else { C::zeroed() };
                }
                tally.add_cells(span(&cheapest, 0, run.length), model.forbids);
            }
        },
    );
    if Tally::counts_edges(&model.pair) {
        let mut weights = [0.0; RUN];
        tally.present = model.states.iter().map(|&state| u32::from(is_present(state))).sum();
        model.lattice.for_each_edge(|side, ends| {
            model.weights(side, ends, &mut weights);
            span(&weights, 0, ends[0].length)
                .iter()
                .for_each(|&weight| tally.edges.add_product::<C>(weight, 1.0));
        });
    }
    tally.bounds::<C>(&model.pair, highest_cost)
}

impl Flow<'_> {
    /// Multiplies the flow by `2^change`, and cuts it back to the capacities.
    #[inline(always)]
    pub fn fit<M: Message>(&mut self, model: &Model, change: i32) {
        let (lattice, mut weights, mut room) = (model.lattice, [0.0; RUN], [[M::ZERO; RUN]; 2]);
        let bits = |change: i32| change.clamp(0, M::WIDTH.bits_in_use() - 1) as u32;
        let (up, down) = (bits(change), bits(-change));
        let widest = M::narrow(model.format.range) >> up;
        for run in lattice.runs() {
            for (side, &offset) in lattice.neighbours.offsets().iter().enumerate() {
                weights.fill(0.0);
                if let Some(ends) = lattice.edges(run, offset) {
                    model.weights(
                        side,
                        ends,
                        span_mut(&mut weights, ends[0].column - run.column, ends[0].length),
                    );
                }
                self.capacities.write(span(&weights, 0, run.length), &mut room);
                let flows = range_mut(cast_mut::<_, M>(self.flows), model.edges(side, run));
                for (flow, (&backward, &forward)) in flows.iter_mut().zip(room[0].iter().zip(&room[1])) {
                    *flow = ((*flow >> down).max(M::ZERO - widest).min(widest) << up)
                        .max(M::ZERO - backward)
                        .min(forward);
                }
            }
        }
    }

    /// Writes the excesses of a run. Returns the units that its cells would cost if all had label 0.
    #[inline(always)]
    pub fn excesses<C: Cost, M: Message>(&self, model: &Model, run: Run, out: &mut [M]) -> i128 {
        let (lattice, scale) = (model.lattice, C::scale::<M>(model.format.exponent));
        for (out, (state, [zero, one])) in out.iter_mut().zip(model.cells::<C>(run)) {
            let (base, is_free) = (smaller(zero, one), state & ABSENT == 0);
            let units = |label: usize, cost: C| {
                let is_forbidden = (state & CLAMPED[1 - label] != 0) | (is_free & model.is_forbidden(cost));
                (cost.units::<M>(base, scale) & M::mask(is_free)).max(M::CEILING & M::mask(is_forbidden))
            };
            *out = units(0, zero) - units(1, one);
        }
        let shared =
            if self.capacities.unary == [[0; 2]; 2] { 0 } else { self.add_unary_terms(model, run, out) };
        let units = shared + surplus(out);

        for (side, &offset) in lattice.neighbours.offsets().iter().enumerate() {
            let flows = |run| range(cast::<_, M>(self.flows), model.edges(side, run));
            out.iter_mut().zip(flows(run)).for_each(|(out, &flow)| *out = *out - flow);
            if let Some([near, far]) = lattice.edges(run, offset.map(|step| -step)) {
                let out = span_mut(out, near.column - run.column, near.length);
                out.iter_mut().zip(flows(far)).for_each(|(out, &flow)| *out = *out + flow);
            }
        }
        units
    }

    /// Adds what a table makes each end of an edge pay for its own label. Returns the units that both labels share.
    #[inline(never)]
    fn add_unary_terms<M: Message>(&self, model: &Model, run: Run, out: &mut [M]) -> i128 {
        let (lattice, mut shared) = (model.lattice, 0);
        for (column, out) in (run.column..).zip(out) {
            let (cell, difference): (_, i64) = (Run { column, length: 1, ..run }, (*out).into());
            let mut costs = [difference.max(0), (-difference).max(0)];
            for (side, &offset) in lattice.neighbours.offsets().iter().enumerate() {
                let backward = lattice.edges(cell, offset.map(|step| -step)).map(|[near, far]| [far, near]);
                for (ends, terms) in
                    [lattice.edges(cell, offset), backward].into_iter().zip(self.capacities.unary)
                {
                    let mut weight = [0.0];
                    ends.inspect(|&ends| model.weights(side, ends, &mut weight));
                    for (cost, term) in costs.iter_mut().zip(terms) {
                        *cost += self.capacities.weigh::<M>(term, weight[0]).into();
                    }
                }
            }
            let ceiling = M::WIDTH.ceiling();
            *out = M::narrow((costs[0] - costs[1]).clamp(-ceiling, ceiling));
            shared += i128::from(costs[0].min(costs[1]));
        }
        shared
    }
}

/// The sum of the positive ones of up to [`RUN`] excesses.
#[inline(always)]
pub(super) fn surplus<M: Message>(excesses: &[M]) -> i128 {
    excesses.iter().map(|&excess| excess.max(M::ZERO).into() as u64).sum::<u64>().into()
}
