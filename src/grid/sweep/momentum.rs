//! Momentum: each backward sweep moves the messages from ahead on, by most of their change over the last iteration.
//! It starts again when the bound falls, as in O'Donoghue and Candes, "Adaptive restart for accelerated gradient
//! schemes" (2015). Under strong smoothness that saves most iterations, and [the bound](super::kernel) holds
//! whatever those messages are.
//!
//! It takes no memory. A stored message gives up its lowest bits, which hold the highest bits of its last value. So
//! a change is known only roughly. Where that noise makes the bound fall at once, momentum pauses, for longer each time.

use super::wavefront::Pass;
use crate::grid::layout::geometry::Direction;
use crate::grid::problem::format::Format;
use crate::grid::problem::message::Message;
use crate::grid::problem::spec::MessageWidth;
use crate::numeric::simd::Lanes;

/// At most, a message moves by all but `2^-6` of its change.
const MAX_DAMPING: u32 = 6;
/// A fall of the bound within so many iterations is put down to noise, and the first pause is so many iterations.
const SHORT_RUN: u32 = 4;
const FIRST_PAUSE: u32 = 8;
/// There is no momentum if the least change that it can see is over so many times the cost of adjacent labels.
const MAX_SLOPES: i64 = 16;

/// The bits that hold the last value. Narrow messages have none to spare.
const fn spare_bits(width: MessageWidth) -> u32 {
    match width {
        MessageWidth::I16 => 0,
        MessageWidth::I32 => 10,
        MessageWidth::I64 => 20,
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Momentum {
    /// Backward sweeps since it started again.
    age: u32,
    /// The bound of the last forward sweep, in units.
    last: i128,
    /// The iterations of the latest pause, and those that are left of it.
    pause: u32,
    waiting: u32,
}

impl Momentum {
    /// Notes the bound of a whole sweep, in `units`.
    pub fn note(&mut self, pass: &Pass, units: i128) {
        if pass.direction == Direction::Backward {
            self.age = if pass.extrapolates() { self.age.saturating_add(1) } else { 0 };
        } else if units < core::mem::replace(&mut self.last, units) {
            if (1..=SHORT_RUN).contains(&core::mem::take(&mut self.age)) {
                self.pause = self.pause.saturating_mul(2).max(FIRST_PAUSE);
                self.waiting = self.pause;
            }
        } else {
            self.waiting = self.waiting.saturating_sub(1);
        }
    }

    /// For the next sweep, the `d` for which messages move by `1 - 2^-d` of their change. There is none once the `gap`
    /// is so small that the problem's `terms` would miss the spare bits.
    pub fn damping(&mut self, format: &Format, gap: f64, terms: u64) -> Option<u8> {
        let bits = spare_bits(format.width);
        let is_too_rough = format.slope > 0 && format.slope < (format.range >> bits) / MAX_SLOPES;
        if bits == 0
            || self.waiting > 0
            || is_too_rough
            || gap < (terms << bits) as f64 / 16.0 * format.unit()
        {
            self.age = 0;
            return None;
        }
        Some((u32::BITS - self.age.leading_zeros()).min(MAX_DAMPING) as u8)
    }
}

/// How one sweep reads and writes stored messages.
#[derive(Clone, Copy)]
pub(crate) struct Packing<M> {
    /// The spare bits; none without momentum.
    spare: Lanes<M>,
    /// Takes a message to those bits.
    shift: u32,
    damping: u32,
    range: Lanes<M>,
}

impl<M: Message> Packing<M> {
    #[inline(always)]
    pub fn new(format: &Format, damping: Option<u8>) -> Self {
        let bits = if damping.is_some() { spare_bits(M::WIDTH) } else { 0 };
        Self {
            spare: Lanes::splat(M::narrow((1 << bits) - 1)),
            shift: format.range.trailing_ones() - bits,
            damping: damping.unwrap_or(0).into(),
            range: Lanes::splat(M::narrow(format.range)),
        }
    }

    /// The message that is `stored`, rounded down.
    #[inline(always)]
    pub fn message(&self, stored: Lanes<M>) -> Lanes<M> {
        if spare_bits(M::WIDTH) == 0 { stored } else { stored - (stored & self.spare) }
    }

    /// A new `message` with the spare bits of what is `stored`.
    #[inline(always)]
    pub fn replace(&self, stored: Lanes<M>, message: Lanes<M>) -> Lanes<M> {
        if spare_bits(M::WIDTH) == 0 { message } else { self.message(message) + (stored & self.spare) }
    }

    /// The spare bits that remember what is `stored`.
    #[inline(always)]
    pub fn remember(&self, stored: Lanes<M>) -> Lanes<M> {
        stored.map(|value| value >> self.shift)
    }

    /// The message that is `stored`, moved on.
    #[inline(always)]
    pub fn extrapolate(&self, stored: Lanes<M>) -> Lanes<M> {
        let change = (self.remember(stored) - (stored & self.spare)).map(|change| change << self.shift);
        let moved = self.message(stored) + change - change.map(|change| change >> self.damping);
        moved.max(Lanes::splat(M::ZERO)).min(self.range)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::problem::format::choose_format;
    use crate::grid::{CostType, Spec};

    #[test]
    fn a_message_moves_on_by_most_of_its_change_and_stays_in_range() {
        let format = choose_format(&Spec::new(2, 2, 3, CostType::F32)).unwrap().1;
        let (packing, eighths) =
            (Packing::<i32>::new(&format, Some(1)), |count: i32| Lanes::splat(count << 25));
        for (before, now, moved) in
            [(2, 4, eighths(5)), (6, 4, eighths(3)), (7, 1, eighths(0)), (1, 7, packing.range)]
        {
            let stored = packing.replace(packing.remember(eighths(before)), eighths(now) + Lanes::splat(5));
            assert_eq!((packing.message(stored), packing.extrapolate(stored)), (eighths(now), moved));
        }
    }
}
