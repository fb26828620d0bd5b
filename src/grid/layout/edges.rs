//! The pair costs in message units, on the edges of one step.

use super::geometry::Direction;
use crate::grid::problem::format::Format;
use crate::grid::problem::message::Message;
use crate::memory::slices::{Access, cast};
use crate::numeric::simd::{Instructions, Lanes};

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
    /// The format's slope and cap on each edge.
    pub slope: Lanes<M>,
    pub cap: Lanes<M>,
    /// The format's range.
    pub range: M,
}

impl<M: Message> Edges<M> {
    #[inline(always)]
    pub fn new(format: &Format, factor: Lanes<M>, weighted: bool) -> Self {
        let edges = Self { factor, weighted, slope: factor, cap: factor, range: M::narrow(format.range) };
        Self { slope: edges.scale(M::narrow(format.slope)), cap: edges.scale(M::narrow(format.cap)), ..edges }
    }

    #[inline(always)]
    pub fn penalties([rows, columns]: &[Self; 2]) -> Penalties<Lanes<M>> {
        Penalties { slopes: [rows.slope, columns.slope], caps: [rows.cap, columns.cap] }
    }

    /// What a pair cost of `units` at full weight comes to on each edge.
    #[inline(always)]
    pub fn scale(&self, units: M) -> Lanes<M> {
        if self.weighted {
            self.factor.map(|factor| self.weigh(units, factor))
        } else {
            self.factor & Lanes::splat(units)
        }
    }

    #[inline(always)]
    pub fn scale_lane(&self, units: M, lane: usize) -> M {
        let factor = self.factor.0.at(lane);
        if self.weighted { self.weigh(units, factor) } else { factor & units }
    }

    #[inline(always)]
    fn weigh(&self, units: M, fraction: M) -> M {
        let forbidden = M::mask(units == M::CEILING && fraction != M::ZERO) & self.range;
        units.times_fraction(fraction).max(forbidden).min(self.range)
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
        let offset = sender as isize * self.sender_stride + receiver as isize * self.receiver_stride;
        self.units.get(self.origin.wrapping_add_signed(offset)).map_or(M::ZERO, |&units| units)
    }
}
