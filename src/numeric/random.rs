//! Seeded random numbers that need no state.

/// The `index`th number of the sequence of `seed`: SplitMix64 (Steele, Lea and Flood, 2014).
#[inline]
pub(crate) fn mix(seed: u64, index: u64) -> u64 {
    let state = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let state = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ (state >> 31)
}

/// Numbers in `-1..=1`, for tests.
#[cfg(test)]
pub(crate) fn uniform<const N: usize>(seed: u64) -> [f64; N] {
    core::array::from_fn(|index| (mix(seed, index as u64) % 2001) as f64 / 1000.0 - 1.0)
}
