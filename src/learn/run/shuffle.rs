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

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn every_order_is_about_as_likely() {
        let mut counts = std::collections::BTreeMap::new();
        for round in 0..6000 {
            let mut items = [0, 1, 2];
            shuffle(&mut items, 7, round);
            *counts.entry(items).or_insert(0) += 1;
        }
        assert!(counts.len() == 6 && counts.values().all(|count| (880..1120).contains(count)), "{counts:?}");
    }
}
