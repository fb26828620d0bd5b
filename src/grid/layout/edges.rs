//! The pair costs in message units, on the edges of one step.

use super::geometry::Direction;
use crate::grid::problem::format::{Coupling, Format};
use crate::grid::problem::message::Message;
use crate::grid::problem::spec::{MASKED, MessageWidth};
use crate::memory::slices::{Access, cast};
use crate::numeric::simd::{Instructions, LANES, Lanes};

/// Linear pair costs on a step's edges, in its rows and in its columns. A cap of 0 removes an edge.
#[derive(Clone, Copy)]
pub(crate) struct Penalties<V> {
    pub slopes: [V; 2],
    pub caps: [V; 2],
}

/// One edge for each lane.
#[derive(Clone, Copy)]
pub(crate) struct Edges<M> {
    /// If `weighted`, the weight as a fraction of the ceiling; else a mask of the edges that exist.
    pub factor: Lanes<M>,
    pub weighted: bool,
    /// The format's slope and cap on each edge. With no slope, both are the cap.
    pub slope: Lanes<M>,
    pub cap: Lanes<M>,
    /// The format's range.
    pub range: M,
}

impl<M: Message> Edges<M> {
    #[inline(always)]
    pub fn new(format: &Format, factor: Lanes<M>, weighted: bool) -> Self {
        let edges = Self { factor, weighted, slope: factor, cap: factor, range: M::narrow(format.range) };
        let cap = edges.scale(M::narrow(format.cap));
        let has_slope = matches!(format.coupling, Coupling::Linear | Coupling::Quadratic);
        Self { slope: if has_slope { edges.scale(M::narrow(format.slope)) } else { cap }, cap, ..edges }
    }

    #[inline(always)]
    pub fn penalties([rows, columns]: &[Self; 2]) -> Penalties<Lanes<M>> {
        Penalties { slopes: [rows.slope, columns.slope], caps: [rows.cap, columns.cap] }
    }

    /// What a pair cost of `units` at full weight comes to on each edge.
    #[inline(always)]
    pub fn scale(&self, units: M) -> Lanes<M> {
        if self.weighted && units != M::CEILING {
            return self.scale_unclipped(units).min(Lanes::splat(self.range));
        }
        self.scale_each(Lanes::splat(units))
    }

    /// The same, for another pair cost on each edge.
    #[inline(always)]
    pub fn scale_each(&self, units: Lanes<M>) -> Lanes<M> {
        if self.weighted {
            units.zip(self.factor, |units, factor| units.weigh(factor, self.range))
        } else {
            self.factor & units
        }
    }

    /// The same on weighted edges, for a pair that is not forbidden. It may be up to twice the range.
    #[inline(always)]
    pub fn scale_unclipped(&self, units: M) -> Lanes<M> {
        if M::WIDTH == MessageWidth::I16 {
            // The upper half of a product is one instruction.
            let units = i32::from((units.into() << (16 - M::WIDTH.bits_in_use())) as i16);
            return self.factor.map(|factor| M::narrow(((units * factor.into() as i32) >> 16).into()));
        }
        self.factor.map(|factor| units.times_fraction(factor))
    }

    #[inline(always)]
    pub fn scale_lane(&self, units: M, lane: usize) -> M {
        let factor = self.factor.0.at(lane);
        if self.weighted { units.weigh(factor, self.range) } else { factor & units }
    }
}

/// The pair costs in message units.
pub(crate) struct Pairs<'a> {
    pub instructions: Instructions,
    pub format: &'a Format,
    pub labels: usize,
    /// For `Coupling::Table`: a message for each pair if the caller gave a table, else for each difference.
    pub units: &'a [u8],
    pub has_table: bool,
}

/// Where the cost of a pair of labels is in [`Pairs::units`].
#[derive(Clone, Copy)]
pub(crate) struct Lookup<'a, M> {
    units: &'a [M],
    origin: usize,
    sender_stride: isize,
    receiver_stride: isize,
}

impl<'a, M: Message> Lookup<'a, M> {
    /// For a message that travels in `direction`.
    #[inline(always)]
    pub fn new(pairs: &Pairs<'a>, direction: Direction) -> Self {
        let labels = pairs.labels;
        let (origin, sender_stride, receiver_stride) = match direction {
            _ if !pairs.has_table => (labels - 1, 1, -1),
            Direction::Forward => (0, labels as isize, 1),
            Direction::Backward => (0, 1, labels as isize),
        };
        Self { units: cast(pairs.units), origin, sender_stride, receiver_stride }
    }

    /// The `sender` may be a masked cell, whose edge then scales the result to 0.
    #[inline(always)]
    pub fn get(&self, sender: usize, receiver: usize) -> M {
        self.find(sender, receiver).map_or(M::ZERO, |&units| units)
    }

    #[inline(always)]
    pub fn find(&self, sender: usize, receiver: usize) -> Option<&'a M> {
        let offset = sender as isize * self.sender_stride + receiver as isize * self.receiver_stride;
        self.units.get(self.origin.wrapping_add_signed(offset))
    }
}

/// The rows of a table that a step's labels pick. Neighbours mostly agree, so there are far fewer than lanes.
pub(crate) struct PickedRows<'a, M> {
    lookup: Lookup<'a, M>,
    /// Each distinct sender, and a mask of its lanes.
    rows: [(u16, Lanes<M>); LANES],
    count: usize,
}

impl<'a, M: Message> PickedRows<'a, M> {
    #[inline(always)]
    pub fn new(lookup: Lookup<'a, M>, senders: Lanes<u16>) -> Self {
        let (mut rows, mut count, mut left) = ([(0, Lanes::splat(M::ZERO)); LANES], 0, senders);
        for row in &mut rows {
            let sender = left.0.into_iter().fold(MASKED, u16::min);
            if sender == MASKED {
                break;
            }
            (*row, count) = ((sender, senders.map(|own| M::mask(own == sender))), count + 1);
            left = left.map(|own| if own == sender { MASKED } else { own });
        }
        Self { lookup, rows, count }
    }

    /// The cost of each lane's sender with `receiver`, or 0 if it is masked.
    #[inline(always)]
    pub fn get(&self, receiver: usize) -> Lanes<M> {
        let mut units = Lanes::splat(M::ZERO);
        for &(sender, lanes) in self.rows.iter().take(self.count) {
            units = units + (lanes & Lanes::splat(self.lookup.get(sender.into(), receiver)));
        }
        units
    }
}
