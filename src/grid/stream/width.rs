//! What differs between 8-bit messages, which take only linear pair costs, and wider ones.

use crate::grid::layout::edges::{Edges, Lookup, Pairs, Penalties};
use crate::grid::layout::geometry::Direction;
use crate::grid::problem::format::Format;
use crate::grid::problem::message::Message;
use crate::grid::sweep::kernel::Messages;
use crate::grid::sweep::send::send_side;
use crate::numeric::simd::{Bytes, Lanes};

pub(super) trait Width: Messages {
    const IS_ALWAYS_LINEAR: bool;

    /// The type in which costs and edge factors are worked out.
    type Units: Message;

    /// Clips a cost, and keeps a mask.
    fn element(units: Self::Units) -> Self::Element;

    fn penalties(format: &Format, factors: [Self; 2], weighted: bool) -> Penalties<Self>;

    /// Sends terms, given with their least, where the pair costs are neither Potts nor linear.
    fn send(_: &Pairs, _: Direction, _: (&[Self], Self), _: (Self, bool), _: &mut [u16], _: &mut [Self]) {}

    /// Writes into one lane the table's cost of each label after the label `behind`.
    fn write_table_row(_: &Pairs, _: (Self, bool), _: usize, _: u16, _: &mut [Self]) {}
}

impl<B: Bytes> Width for B {
    const IS_ALWAYS_LINEAR: bool = true;

    type Units = i16;

    #[inline(always)]
    fn element(units: i16) -> u8 {
        units.min(u8::MAX.into()) as u8
    }

    #[inline(always)]
    fn penalties(format: &Format, [rows, columns]: [Self; 2], _: bool) -> Penalties<Self> {
        let (slope, cap) = (Self::splat(format.slope as u8), Self::splat(format.cap as u8));
        Penalties { slopes: [rows & slope, columns & slope], caps: [rows & cap, columns & cap] }
    }
}

impl<M: Message> Width for Lanes<M> {
    const IS_ALWAYS_LINEAR: bool = false;

    type Units = M;

    #[inline(always)]
    fn element(units: M) -> M {
        units
    }

    #[inline(always)]
    fn penalties(format: &Format, factors: [Self; 2], weighted: bool) -> Penalties<Self> {
        Edges::penalties(&[
            Edges::new(format, factors[0], weighted),
            Edges::new(format, factors[1], weighted),
        ])
    }

    #[inline(always)]
    fn send(
        pairs: &Pairs,
        direction: Direction,
        (terms, low): (&[Self], Self),
        (factor, weighted): (Self, bool),
        hull: &mut [u16],
        out: &mut [Self],
    ) {
        send_side(pairs, direction, terms, low, Edges::new(pairs.format, factor, weighted), hull, out);
    }

    #[inline(never)]
    fn write_table_row(
        pairs: &Pairs,
        (factor, weighted): (Self, bool),
        lane: usize,
        behind: u16,
        out: &mut [Self],
    ) {
        let (lookup, edges) =
            (Lookup::new(pairs, Direction::Forward), Edges::new(pairs.format, factor, weighted));
        for (label, out) in out.iter_mut().filter_map(|out| out.0.get_mut(lane)).enumerate() {
            *out = edges.scale_lane(lookup.get(behind.into(), label), lane);
        }
    }
}
