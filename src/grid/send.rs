//! Sends a message across an edge: `out(b) = min over a of (term(a) + pair(a, b)) - low`, where
//! `low` is the least term. Linear and quadratic pairs use the distance transforms of Felzenszwalb
//! and Huttenlocher, "Efficient belief propagation for early vision" (2006).

use super::format::Coupling;
use super::geometry::Direction;
use super::message::Message;
use super::model::{Edges, Model};
use super::parabolas::lower_envelope;
use crate::arena::cast;
use crate::simd::Lanes;

/// Up to this reach, trying each distance in all lanes at once beats an envelope for each lane.
const WINDOW_LIMIT: u16 = 64;

/// Where the cost of a pair of labels is in `Model::pair_units`.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a, M> {
    units: &'a [M],
    origin: usize,
    sender_stride: isize,
    receiver_stride: isize,
}

impl<'a, M: Message> Lookup<'a, M> {
    /// For a message that travels in `direction`.
    #[inline(always)]
    pub fn new(model: &'a Model, direction: Direction) -> Self {
        let labels = model.geometry.labels;
        let (origin, sender_stride, receiver_stride) = match direction {
            _ if model.table.is_empty() => (labels - 1, 1, -1),
            Direction::Forward => (0, labels as isize, 1),
            Direction::Backward => (0, 1, labels as isize),
        };
        Self { units: cast(model.pair_units), origin, sender_stride, receiver_stride }
    }

    #[inline(always)]
    pub fn get(&self, sender: usize, receiver: usize) -> M {
        let offset = sender as isize * self.sender_stride + receiver as isize * self.receiver_stride;
        self.units.get(self.origin.wrapping_add_signed(offset)).map_or(M::ZERO, |&units| units)
    }
}

/// A step's terms, their least, and the edges to send them over: for the rows, then the columns.
pub(super) struct Sender<'a, M> {
    /// For `Coupling::Linear`, already relaxed from the lower labels upward.
    pub terms: [&'a [Lanes<M>]; 2],
    pub low: [Lanes<M>; 2],
    pub edges: &'a [Edges<M>; 2],
}

impl<M: Message> Sender<'_, M> {
    #[inline(always)]
    pub fn send(&self, model: &Model, direction: Direction, hull: &mut [u16], out: [&mut [Lanes<M>]; 2]) {
        let ([row_low, column_low], [&rows, &columns]) = (self.low, self.edges.each_ref());
        let [across, along] = out;
        let labels = (across.iter_mut().zip(along.iter_mut())).zip(self.terms[0].iter().zip(self.terms[1]));
        match model.format.coupling {
            Coupling::Potts => {
                for ((across, along), (&row, &column)) in labels {
                    (*across, *along) =
                        ((row - row_low).min(rows.cap), (column - column_low).min(columns.cap));
                }
            }
            Coupling::Linear => {
                let (mut row_above, mut column_above) = (highest_term(), highest_term());
                for ((across, along), (&row, &column)) in labels.rev() {
                    (row_above, column_above) =
                        (row.min(row_above + rows.slope), column.min(column_above + columns.slope));
                    (*across, *along) =
                        ((row_above - row_low).min(rows.cap), (column_above - column_low).min(columns.cap));
                }
            }
            _ => {
                for (side, out) in [across, along].into_iter().enumerate() {
                    send_side(
                        model,
                        direction,
                        self.terms[side],
                        self.low[side],
                        self.edges[side],
                        hull,
                        out,
                    );
                }
            }
        }
    }
}

/// No term is above this, and a slope can still be added to it.
#[inline(always)]
pub(super) fn highest_term<M: Message>() -> Lanes<M> {
    Lanes::splat(M::CEILING + M::narrow(3) * M::RANGE)
}

#[inline(never)]
fn send_side<M: Message>(
    model: &Model,
    direction: Direction,
    terms: &[Lanes<M>],
    low: Lanes<M>,
    edges: Edges<M>,
    hull: &mut [u16],
    out: &mut [Lanes<M>],
) {
    model.instructions.run(
        #[inline(always)]
        || {
            let reach = model.format.reach;
            match model.format.coupling {
                Coupling::Repelling => repelling(terms, low, edges.cap, out),
                Coupling::Quadratic if reach <= WINDOW_LIMIT => window(terms, low, edges, reach, out),
                Coupling::Quadratic => lower_envelope(terms, low, edges.slope, edges.cap, hull, out),
                _ => table(terms, low, edges, Lookup::new(model, direction), out),
            }
        },
    )
}

/// Only the best label is charged, and it can take the runner-up as its partner instead.
#[inline(always)]
fn repelling<M: Message>(terms: &[Lanes<M>], low: Lanes<M>, cap: Lanes<M>, out: &mut [Lanes<M>]) {
    let (mut first, mut second) = (low + cap, low + cap);
    for &term in terms {
        second = second.min(first.max(term));
        first = first.min(term);
    }
    for (out, &term) in out.iter_mut().zip(terms) {
        *out = (second - low) & term.zip(low, |term, low| M::mask(term == low));
    }
}

#[inline(always)]
fn window<M: Message>(terms: &[Lanes<M>], low: Lanes<M>, edges: Edges<M>, reach: u16, out: &mut [Lanes<M>]) {
    for (out, &term) in out.iter_mut().zip(terms) {
        *out = (term - low).min(edges.cap);
    }
    for distance in 1..usize::from(reach) {
        let offset =
            (edges.slope * Lanes::splat(M::narrow((distance * distance) as i64))).min(edges.cap) - low;
        for (out, &term) in out.iter_mut().zip(terms.get(distance..).unwrap_or_default()) {
            *out = out.min(term + offset);
        }
        for (out, &term) in out.get_mut(distance..).unwrap_or_default().iter_mut().zip(terms) {
            *out = out.min(term + offset);
        }
    }
}

#[inline(always)]
fn table<M: Message>(
    terms: &[Lanes<M>],
    low: Lanes<M>,
    edges: Edges<M>,
    lookup: Lookup<M>,
    out: &mut [Lanes<M>],
) {
    for (receiver, out) in out.iter_mut().enumerate() {
        let mut best = low + Lanes::splat(M::RANGE);
        for (sender, &term) in terms.iter().enumerate() {
            best = best.min(term + edges.scale(lookup.get(sender, receiver)));
        }
        *out = best - low;
    }
}
