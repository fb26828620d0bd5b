//! The flow in a grid. Neighbours are found by arithmetic and capacities from the edge weights, so an edge
//! stores one number. The search reads only bits that say which arcs are open, which keeps it in the cache, as in
//! Jamriska, Sykora and Hornung, "Cache-efficient graph cuts on structured grids" (2012).

use super::capacities::Capacities;
use super::model::{BORDER, Model};
use crate::flow::{MaxFlow, Network};
use crate::grid::problem::lattice::{RUN, Run};
use crate::grid::problem::message::Message;
use crate::memory::slices::{Access, cast, cast_mut, range, range_mut, row_mut, span};

/// The arcs that share an entry of [`Flow::open`].
pub(super) const GROUP: usize = 8;

/// Arc `2 * side` leads to the neighbour on that side, and arc `2 * side + 1` to the opposite one.
pub(super) struct Flow<'a> {
    /// `[side][cell]` numbers of the message type: the flow to the later cell, which is 0 where there is no edge.
    pub flows: &'a mut [u8],
    /// For each cell, how much more label 0 costs than label 1, plus the flow in, less the flow out.
    pub excesses: &'a mut [u8],
    /// `[group][cell]` bits: in the low byte the open arcs, and in the high one those whose reverse is open.
    pub open: &'a mut [u16],
    pub capacities: Capacities,
}

impl Flow<'_> {
    /// Notes which of a run's arcs are open, and plants its cells. All earlier runs must have been.
    #[inline(always)]
    pub fn plant<M: Message>(&mut self, model: &mut Model, search: &mut MaxFlow<u8>, run: Run) {
        let (lattice, excesses) = (model.lattice, cast::<_, M>(self.excesses));
        let (mut weights, mut bits, mut borders, mut room) =
            ([0.0; RUN], [0u16; RUN], [0; RUN], [[M::ZERO; RUN]; 2]);
        for (side, &offset) in lattice.neighbours.offsets().iter().enumerate() {
            let Some(ends) = lattice.edges(run, offset) else { continue };
            model.weights(side, ends, &mut weights);
            let flows = range(cast::<_, M>(self.flows), model.edges(side, ends[0]));
            self.capacities.write(span(&weights, 0, flows.len()), &mut room);
            for ((bits, &flow), (&backward, &forward)) in
                bits.iter_mut().zip(flows).zip(room[0].iter().zip(&room[1]))
            {
                *bits = u16::from(flow < forward) | u16::from(flow > M::ZERO - backward) << 8;
            }
            let signs = |run| {
                range(excesses, lattice.cells_of(run))
                    .iter()
                    .map(|&excess| excess.max(M::narrow(-1)).min(M::narrow(1)))
            };
            for (border, (near, far)) in borders.iter_mut().zip(signs(ends[0]).zip(signs(ends[1]))) {
                *border = if near == far { 0 } else { BORDER };
            }
            let (open, shift) = (row_mut(self.open, 2 * side / GROUP, lattice.cells()), 2 * side % GROUP);
            for (end, run) in ends.into_iter().enumerate() {
                for (open, &bits) in range_mut(open, lattice.cells_of(run)).iter_mut().zip(&bits) {
                    let bits = if end == 0 { bits } else { bits.swap_bytes() };
                    *open = *open & !(0x101 << (shift + end)) | bits << (shift + end);
                }
                model.states_mut(run).iter_mut().zip(&borders).for_each(|(state, border)| *state |= border);
            }
        }
        let cells = lattice.cells_of(run);
        for ((cell, state), &excess) in cells.clone().zip(model.states_mut(run)).zip(range(excesses, cells)) {
            search.plant(cell, excess.into(), *state & BORDER == 0);
            *state &= !BORDER;
        }
    }
}

/// A [`Flow`] as the search sees it.
pub(super) struct Residual<'a, M> {
    flows: &'a mut [M],
    excesses: &'a mut [M],
    open: &'a mut [u16],
    weights: &'a [f32],
    capacities: Capacities,
    /// What each arc adds to the number of a cell, with wrapping.
    steps: [usize; 32],
}

impl<'a, M: Message> Residual<'a, M> {
    pub fn new(flow: &'a mut Flow, model: &'a Model) -> Self {
        let (lattice, mut steps) = (model.lattice, [0; 32]);
        for (steps, offset) in steps.as_chunks_mut().0.iter_mut().zip(lattice.neighbours.offsets()) {
            let [dz, dy, dx] = offset.map(|step| step as usize);
            let step =
                dz.wrapping_mul(lattice.height).wrapping_add(dy).wrapping_mul(lattice.width).wrapping_add(dx);
            *steps = [step, step.wrapping_neg()];
        }
        Self {
            flows: cast_mut(flow.flows),
            excesses: cast_mut(flow.excesses),
            open: flow.open,
            weights: model.weights,
            capacities: flow.capacities,
            steps,
        }
    }

    #[inline(always)]
    fn edge(&self, node: usize, arc: u32) -> usize {
        let earlier = if arc & 1 == 0 { node } else { self.head(node, arc) };
        arc as usize / 2 * self.excesses.len() + earlier
    }
}

impl<M: Message> Network for Residual<'_, M> {
    type Arc = u8;

    #[inline(always)]
    fn open_arcs(&self, node: usize, inward: bool, first: u32) -> impl Iterator<Item = (u32, usize)> {
        let byte = |bits: u16| u32::from(if inward { bits >> 8 } else { bits & 0xff });
        let (mut arcs, mut index, mut shift) = (byte(self.open.at(node)), node + self.excesses.len(), GROUP);
        while let Some(&bits) = self.open.get(index) {
            (arcs, index, shift) = (arcs | byte(bits) << shift, index + self.excesses.len(), shift + GROUP);
        }
        arcs &= u32::MAX << first;
        core::iter::from_fn(move || {
            let arc = (arcs != 0).then(|| arcs.trailing_zeros())?;
            arcs &= arcs - 1;
            Some((arc, self.head(node, arc)))
        })
    }

    #[inline(always)]
    fn head(&self, node: usize, arc: u32) -> usize {
        node.wrapping_add(self.steps[arc as usize % 32])
    }

    #[inline(always)]
    fn reverse(&self, arc: u32) -> u32 {
        arc ^ 1
    }

    #[inline(always)]
    fn residual(&self, node: usize, arc: u32) -> i64 {
        let edge = self.edge(node, arc);
        let weight = self.weights.get(edge).map_or(1.0, |&weight| weight);
        self.capacities.arc::<M>(arc & 1 == 1, weight).into() - direction(arc) * self.flows.at(edge).into()
    }

    #[inline(always)]
    fn push(&mut self, node: usize, arc: u32, amount: i64, residual: i64) {
        let (edge, head) = (self.edge(node, arc), self.head(node, arc));
        self.flows.set(edge, self.flows.at(edge) + M::narrow(direction(arc) * amount));
        let (group, arc) = (arc as usize / GROUP * self.excesses.len(), arc as usize % GROUP);
        let closes = u16::from(amount == residual);
        self.open.set(group + node, self.open.at(group + node) & !(closes << arc) | 0x100 << arc);
        self.open
            .set(group + head, self.open.at(group + head) & !(closes << 8 << (arc ^ 1)) | 1 << (arc ^ 1));
    }

    #[inline(always)]
    fn excess(&self, node: usize) -> i64 {
        self.excesses.at(node).into()
    }

    #[inline(always)]
    fn set_excess(&mut self, node: usize, excess: i64) {
        self.excesses.set(node, M::narrow(excess));
    }
}

/// 1 for an arc to a later cell, and -1 for one to an earlier.
#[inline(always)]
fn direction(arc: u32) -> i64 {
    1 - 2 * i64::from(arc & 1)
}
