//! What every sweep does to a step's labels, whatever the width of its messages.
//!
//! A cell splits its belief between its row and its column, takes off each part the message that came
//! from ahead, and sends the resulting terms on. The parts never sum to more than the belief, so
//! whatever the messages from ahead are, the sweep minimises each row and column of a decomposition of
//! the energy, and the minima sum to a bound.

use crate::grid::layout::edges::Penalties;
use crate::grid::layout::geometry::Direction;
use crate::grid::problem::message::{BYTE_RANGE, Message};
use crate::numeric::simd::{Bytes, Instructions, LANES, Lanes, Vector};

/// Beliefs or messages of several cells, for one label.
pub(crate) trait Messages: Vector {
    /// What [`Self::halves`] adds to each half, so that unsigned terms stay at or above 0.
    const OFFSET: u8;

    /// No term is above this, and a slope can still be added to it.
    fn highest() -> Self;

    /// A cost with messages, whose sum is at most four pair costs.
    fn plus_messages(self, messages: Self) -> Self;

    /// The row's and the column's part of a belief.
    fn halves(self) -> [Self; 2];
}

impl<B: Bytes> Messages for B {
    const OFFSET: u8 = BYTE_RANGE;

    #[inline(always)]
    fn highest() -> Self {
        Self::splat(u8::MAX - BYTE_RANGE)
    }

    #[inline(always)]
    fn plus_messages(self, messages: Self) -> Self {
        self.saturating_add(messages)
    }

    #[inline(always)]
    fn halves(self) -> [Self; 2] {
        [self.half_sum(2 * BYTE_RANGE), self.half_sum(2 * BYTE_RANGE + 1)]
    }
}

impl<M: Message> Messages for Lanes<M> {
    const OFFSET: u8 = 0;

    #[inline(always)]
    fn highest() -> Self {
        Self::splat(M::CEILING + M::narrow(3) * M::RANGE)
    }

    #[inline(always)]
    fn plus_messages(self, messages: Self) -> Self {
        self + messages
    }

    #[inline(always)]
    fn halves(self) -> [Self; 2] {
        let half = self.map(|belief| belief >> 1);
        [half, self - half]
    }
}

impl<M: Message> Vector for Lanes<M> {
    type Element = M;
    const LANES: usize = LANES;

    #[inline(always)]
    fn splat(value: M) -> Self {
        Self::splat(value)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.min(other)
    }

    #[inline(always)]
    fn to_next_lane(self, entering: M) -> Self {
        Direction::Forward.carry(self, entering)
    }

    #[inline(always)]
    fn to_previous_lane(self, entering: M) -> Self {
        Direction::Backward.carry(self, entering)
    }

    #[inline(always)]
    fn run<R>(instructions: Instructions, kernel: impl FnOnce() -> R) -> R {
        instructions.run(kernel)
    }
}

/// Turns a step's beliefs into terms, from the lowest label up.
pub(crate) struct Splitter<V> {
    /// The least terms so far.
    pub low: [V; 2],
    last: [V; 2],
    /// Given these, it also does the upward pass of the linear distance transform.
    slopes: Option<[V; 2]>,
}

impl<V: Messages> Splitter<V> {
    #[inline(always)]
    pub fn new(slopes: Option<[V; 2]>) -> Self {
        Self { low: [V::highest(); 2], last: [V::highest(); 2], slopes }
    }

    /// The terms of the next label, for the row and the column.
    #[inline(always)]
    pub fn terms(&mut self, parts: [V; 2], ahead: [V; 2]) -> [V; 2] {
        let (row, column) = (parts[0] - ahead[0], parts[1] - ahead[1]);
        self.low = [self.low[0].min(row), self.low[1].min(column)];
        self.last = match self.slopes {
            Some(slopes) => [row.min(self.last[0] + slopes[0]), column.min(self.last[1] + slopes[1])],
            None => [row, column],
        };
        self.last
    }
}

/// Turns a step's terms into messages, from the highest label down:
/// `out(b) = min over a of (term(a) + pair(a, b)) - low`.
pub(crate) struct Sender<V> {
    low: [V; 2],
    penalties: Penalties<V>,
    last: [V; 2],
}

impl<V: Messages> Sender<V> {
    #[inline(always)]
    pub fn new(low: [V; 2], penalties: Penalties<V>) -> Self {
        Self { low, penalties, last: [V::highest(); 2] }
    }

    #[inline(always)]
    pub fn potts(&self, [row, column]: [V; 2]) -> [V; 2] {
        let caps = self.penalties.caps;
        [(row - self.low[0]).min(caps[0]), (column - self.low[1]).min(caps[1])]
    }

    /// The downward pass of the distance transform, after the [`Splitter`]'s upward one.
    #[inline(always)]
    pub fn linear(&mut self, [row, column]: [V; 2]) -> [V; 2] {
        let slopes = self.penalties.slopes;
        self.last = [row.min(self.last[0] + slopes[0]), column.min(self.last[1] + slopes[1])];
        self.potts(self.last)
    }
}

/// Each lane's least score.
#[inline(always)]
pub(crate) fn least<V: Messages>(scores: &[V]) -> V {
    let mut least = scores.first().map_or(V::zeroed(), |&first| first);
    for &score in scores {
        least = least.min(score);
    }
    least
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::mix;

    #[test]
    fn the_two_passes_are_the_truncated_linear_distance_transform() {
        let beliefs: [Lanes<i16>; 9] = core::array::from_fn(|label| {
            Lanes::from_fn(|lane| (mix(label as u64, lane as u64) % 200) as i16)
        });
        let penalties = Penalties { slopes: [3, 10].map(Lanes::splat), caps: [11, 25].map(Lanes::splat) };
        let mut splitter = Splitter::new(Some(penalties.slopes));
        let mut sent = beliefs.map(|belief| splitter.terms(belief.halves(), [Lanes::splat(0); 2]));
        let mut sender = Sender::new(splitter.low, penalties);
        sent.iter_mut().rev().for_each(|terms| *terms = sender.linear(*terms));
        for (lane, b) in (0..LANES).flat_map(|lane| (0..9).map(move |b| (lane, b))) {
            for (side, (slope, cap)) in [(3, 11), (10, 25)].into_iter().enumerate() {
                let part = |a: usize| (beliefs[a].0[lane] + side as i16) / 2;
                let truth = (0..9).map(|a| part(a) + (slope * a.abs_diff(b) as i16).min(cap)).min();
                assert_eq!(Some(sent[b][side].0[lane] + splitter.low[side].0[lane]), truth);
            }
        }
    }
}
