//! Seeded numbers and searches by brute force for the unit tests.

use std::vec::Vec;

use crate::numeric::random::mix;

/// So many numbers from -1 to 1.
pub fn numbers(seed: u64, count: usize) -> Vec<f64> {
    (0..count as u64).map(|index| (mix(seed, index) >> 11) as f64 / (1u64 << 52) as f64 - 1.0).collect()
}

/// Evenly spaced points from `-end` to `end`, for a search by brute force.
pub fn grid(end: f64) -> impl Iterator<Item = f64> + Clone {
    (-1000..=1000).map(move |step| end * f64::from(step) / 1000.0)
}

pub fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected}");
}

#[track_caller]
pub fn assert_all_near(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    found.iter().zip(expected).for_each(|(&found, &expected)| assert_near(found, expected, tolerance));
}

/// Every way to give so many `variables` one of `labels` each.
pub fn labellings(variables: usize, labels: usize) -> impl Iterator<Item = Vec<u16>> {
    let digit = move |number: usize, place: usize| (number / labels.pow(place as u32) % labels) as u16;
    (0..labels.pow(variables as u32))
        .map(move |number| (0..variables).map(|place| digit(number, place)).collect())
}
