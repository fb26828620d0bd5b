//! Over-relaxed diffusion: each edge moves most of the difference between its ends' excesses, if it has the capacity.
//!
//! In noisy data most excess cancels within a few cells. These vector sweeps do that at a small share of what
//! the search would take for each path. A new excess lies between the two old ones, so the surplus never rises.

use super::model::Model;
use super::network::Flow;
use crate::grid::problem::lattice::{RUN, Run};
use crate::grid::problem::message::Message;
use crate::memory::slices::{cast_mut, range, range_mut, span};

impl Flow<'_> {
    /// Diffuses across the edges that leave a run, and returns how many had ends of opposite signs and room for more.
    #[inline(always)]
    pub fn diffuse<M: Message>(&mut self, model: &Model, run: Run) -> u32 {
        let (lattice, excesses, capacities) =
            (model.lattice, cast_mut::<_, M>(self.excesses), self.capacities);
        let (mut weights, mut room, mut moved, mut bridges) =
            ([0.0; RUN], [[M::ZERO; RUN]; 2], [M::ZERO; RUN], 0);
        for (side, &offset) in lattice.neighbours.offsets().iter().enumerate() {
            let Some(ends) = lattice.edges(run, offset) else { continue };
            model.weights(side, ends, &mut weights);
            let flows = range_mut(cast_mut::<_, M>(self.flows), model.edges(side, ends[0]));
            let [near, far] = ends.map(|run| lattice.cells_of(run));
            capacities.write(span(&weights, 0, flows.len()), &mut room);
            // Along the row, edges share their ends, so the even ones go first and then the odd ones.
            let parity = u32::from(side == 0);
            for turn in 0..=parity {
                let ends = range(excesses, near.clone()).iter().zip(range(excesses, far.clone()));
                let edges = flows.iter_mut().zip(room[0].iter().zip(&room[1])).zip(&mut moved).zip(ends);
                for ((((flow, (&backward, &forward)), moved), (&from, &to)), index) in
                    edges.zip(0..RUN as u32)
                {
                    // Halves cannot overflow. One unit nearer to 0 makes up for their rounding.
                    let half =
                        ((from >> 1) - (to >> 1)).max(M::ZERO - (M::CEILING >> 1)).min(M::CEILING >> 1);
                    let half =
                        (half - half.max(M::narrow(-1)).min(M::narrow(1))) & M::mask(index & parity == turn);
                    let wanted = *flow + half + half - (half >> 2);
                    let new = wanted.max(M::ZERO - backward).min(forward);
                    bridges += u32::from(
                        (from.min(to) < M::ZERO)
                            & (from.max(to) > M::ZERO)
                            & (new == wanted)
                            & (half != M::ZERO),
                    );
                    (*moved, *flow) = (new - *flow, new);
                }
                range_mut(excesses, near.clone())
                    .iter_mut()
                    .zip(&moved)
                    .for_each(|(it, &moved)| *it = *it - moved);
                range_mut(excesses, far.clone())
                    .iter_mut()
                    .zip(&moved)
                    .for_each(|(it, &moved)| *it = *it + moved);
            }
        }
        bridges
    }
}
