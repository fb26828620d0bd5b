//! The interval that is known to hold the multiplier.
//!
//! The paper halves the kinks at their median, which takes memory to reorder them in. Bisection at
//! the median of the floats in the interval takes none, so it works in place. Each step settles one
//! bit of the multiplier, so there are at most 32 or 64 passes whatever the number of entries.

use crate::numeric::real::Real;

/// A multiplier, and by how much the sum there falls short of its goal.
#[derive(Clone, Copy)]
pub(super) struct End<T> {
    pub at: T,
    pub shortfall: T,
}

pub(super) struct Bracket<T> {
    pub below: End<T>,
    pub above: End<T>,
}

impl<T: Real> Bracket<T> {
    pub fn everything() -> Self {
        let (below, above) = (-T::INFINITY, T::INFINITY);
        Self { below: End { at: below, shortfall: above }, above: End { at: above, shortfall: below } }
    }

    pub fn narrow(&mut self, end: End<T>) {
        *if end.shortfall > T::ZERO { &mut self.below } else { &mut self.above } = end;
    }

    pub fn is_open(&self) -> bool {
        !(self.below.at.is_finite() && self.above.at.is_finite())
    }

    /// Whether `at` lies strictly inside.
    pub fn contains(&self, at: T) -> bool {
        self.below.at < at && at < self.above.at
    }

    /// The median of the floats inside, if there are any.
    pub fn median(&self) -> Option<T> {
        let median = from_rank(rank(self.below.at).midpoint(rank(self.above.at)));
        self.contains(median).then_some(median)
    }

    /// Where the chord between the ends meets the goal.
    pub fn secant(&self) -> T {
        self.between(self.below.shortfall / (self.below.shortfall - self.above.shortfall))
    }

    pub fn middle(&self) -> T {
        self.between(T::from(0.5))
    }

    fn between(&self, share: T) -> T {
        self.below.at * (T::ONE - share) + self.above.at * share
    }
}

/// The next float above or below a finite `value`.
pub(super) fn neighbour<T: Real>(value: T, rising: bool) -> T {
    from_rank(rank(value).wrapping_add(if rising { 1 } else { -1 }))
}

/// The place of `value` in the order of all floats, counted from zero.
fn rank<T: Real>(value: T) -> i64 {
    let size = value.abs();
    let bits = bytemuck::try_cast(size).or(bytemuck::try_cast::<T, i32>(size).map(i64::from)).unwrap_or(0);
    if value < T::ZERO { -bits } else { bits }
}

fn from_rank<T: Real>(rank: i64) -> T {
    let bits = rank.unsigned_abs();
    let size: T = bytemuck::try_cast(bits).or(bytemuck::try_cast(bits as u32)).unwrap_or(T::ZERO);
    if rank < 0 { -size } else { size }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bisection_reaches_adjacent_floats_in_a_step_for_each_bit() {
        for root in [-3e38f32, -1.5, 0.0, 1e-44, 0.1, 7e20] {
            let (mut bracket, mut steps) = (Bracket::<f32>::everything(), 0);
            while let Some(at) = bracket.median() {
                bracket.narrow(End { at, shortfall: if at < root { 1.0 } else { -1.0 } });
                steps += 1;
            }
            assert_eq!((bracket.below.at, bracket.above.at), (root.next_down(), root));
            assert!(steps <= 32 && neighbour(root, true) == root.next_up());
        }
    }
}
