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

/// One side of a step: the terms to send, their least, and the edges to send them over.
pub(super) struct Sender<'a, M> {
    /// For `Coupling::Linear`, already relaxed from the lower labels upward.
    pub terms: &'a [Lanes<M>],
    pub low: Lanes<M>,
    pub edges: Edges<M>,
}

impl<M: Message> Sender<'_, M> {
    #[inline(always)]
    pub fn send(&self, model: &Model, direction: Direction, hull: &mut [u16], out: &mut [Lanes<M>]) {
        let format = &model.format;
        let cap = self.edges.scale(M::narrow(format.cap));
        let slope = self.edges.scale(M::narrow(format.slope));
        match format.coupling {
            Coupling::Potts => self.potts(cap, out),
            Coupling::Repelling => self.repelling(cap, out),
            Coupling::Linear => self.linear(slope, cap, out),
            Coupling::Quadratic if format.reach <= WINDOW_LIMIT => self.window(slope, cap, format.reach, out),
            Coupling::Quadratic => lower_envelope(self.terms, &self.low, &slope, &cap, hull, out),
            Coupling::Table => self.table(Lookup::new(model, direction), out),
        }
    }

    #[inline(always)]
    fn potts(&self, cap: Lanes<M>, out: &mut [Lanes<M>]) {
        for (out, &term) in out.iter_mut().zip(self.terms) {
            *out = (term - self.low).min(cap);
        }
    }

    /// Only the best label is charged, and it can take the runner-up as its partner instead.
    #[inline(always)]
    fn repelling(&self, cap: Lanes<M>, out: &mut [Lanes<M>]) {
        let mut first = self.low + cap;
        let mut second = first;
        for &term in self.terms {
            second = second.min(first.max(term));
            first = first.min(term);
        }
        for (out, &term) in out.iter_mut().zip(self.terms) {
            *out = (second - self.low) & term.zip(self.low, |term, low| M::mask(term == low));
        }
    }

    #[inline(always)]
    fn linear(&self, slope: Lanes<M>, cap: Lanes<M>, out: &mut [Lanes<M>]) {
        let mut above = cap;
        for (out, &term) in out.iter_mut().zip(self.terms).rev() {
            above = (term - self.low).min(cap).min(above + slope);
            *out = above;
        }
    }

    #[inline(always)]
    fn window(&self, slope: Lanes<M>, cap: Lanes<M>, reach: u16, out: &mut [Lanes<M>]) {
        self.potts(cap, out);
        for distance in 1..usize::from(reach) {
            let pair = (slope * Lanes::splat(M::narrow((distance * distance) as i64))).min(cap);
            let above = self.terms.get(distance..).unwrap_or_default();
            for (out, &term) in out.iter_mut().zip(above) {
                *out = out.min((term - self.low).min(cap) + pair);
            }
            for (out, &term) in out.iter_mut().skip(distance).zip(self.terms) {
                *out = out.min((term - self.low).min(cap) + pair);
            }
        }
    }

    #[inline(always)]
    fn table(&self, lookup: Lookup<M>, out: &mut [Lanes<M>]) {
        for (receiver, out) in out.iter_mut().enumerate() {
            let mut best = self.low + Lanes::splat(M::RANGE);
            for (sender, &term) in self.terms.iter().enumerate() {
                best = best.min(term + self.edges.scale(lookup.get(sender, receiver)));
            }
            *out = best - self.low;
        }
    }
}
