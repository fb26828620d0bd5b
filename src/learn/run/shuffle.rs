//! Seeded orders of examples.

use crate::numeric::random::mix;

/// Puts `items` in the order that `seed` gives to this `round`, by Fisher and Yates's method.
pub(crate) fn shuffle<T>(items: &mut [T], seed: u64, round: u64) {
    let seed = mix(seed, round);
    for last in 1..items.len() {
        let other = (u128::from(mix(seed, last as u64)) * (last as u128 + 1)) >> 64;
        items.swap(last, other as usize);
    }
}
