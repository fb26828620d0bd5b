//! The simplex, the l1 ball and trimming, against sorting.

use std::fmt::Debug;

use cutplane::project::{Options, l1_ball, simplex, trim};
use cutplane::{Instructions, Real, Status};
use proptest::prelude::*;

use crate::general::searches;
use crate::instance::{bits, length, signed, size, total};
use crate::random::{Random, cases};

/// The threshold is the first number minus the second. Measuring from the largest value keeps digits.
fn by_sorting(values: &[f64], amount: f64) -> (f64, f64) {
    let mut sorted = values.to_vec();
    sorted.sort_by(|a, b| b.total_cmp(a));
    let (mut excess, mut kept) = (0.0, 1);
    while kept < sorted.len() {
        excess += (sorted[kept - 1] - sorted[kept]) * kept as f64;
        if excess >= amount {
            break;
        }
        kept += 1;
    }
    let depths = total(sorted[..kept].iter().map(|value| sorted[0] - value)).0;
    (sorted[0], (amount + depths) / kept as f64)
}

fn draw<T: Real>(random: &mut Random, forbidden: f64) -> (Vec<T>, T) {
    let (decades, shift) = (random.pick(&[0.0, 0.5, 3.0, 15.0]), random.pick(&[0.0, 0.0, -1e6, 1e12]));
    let values = (0..length(random)).map(|index| {
        if index > 0 && random.chance(forbidden) {
            -T::INFINITY
        } else {
            T::narrow(shift + signed(random, decades))
        }
    });
    (values.collect(), T::narrow(size(random, decades) * random.pick(&[0.0, 1.0, 1.0, 1.0, 100.0])))
}

fn assert_simplex<T: Real + Debug>(values: &[f64], amount: T, answer: &[f64]) {
    let ((largest, depth), slack) =
        (by_sorting(values, amount.wide()), 20.0 * T::EPSILON.wide() * amount.wide());
    assert!((total(answer.iter().copied()).0 - amount.wide()).abs() <= slack, "{values:?} {amount:?}");
    for (value, &found) in values.iter().zip(answer) {
        let expected = ((value - largest) + depth).max(0.0);
        assert!(
            found >= 0.0 && (found - expected).abs() <= slack,
            "{found} for {expected}: {values:?} {amount:?}"
        );
    }
}

fn wide<T: Real>(values: &[T]) -> Vec<f64> {
    values.iter().map(|value| value.wide()).collect()
}

fn simplex_and_trim<T: Real + Debug>(seed: u64) {
    let random = &mut Random(seed);
    let (values, amount) = draw::<T>(random, 0.1);
    let (largest, depth) = by_sorting(&wide(&values), amount.wide());
    let near = Options::new().start(T::narrow(largest - 2.0 * depth * random.unit()));
    for options in searches(random).into_iter().chain([near]) {
        let (mut projected, mut trimmed, mut baseline) = (values.clone(), values.clone(), values.clone());
        let outcome = simplex(&mut projected, amount, options).unwrap();
        assert_eq!(outcome.status, Status::Optimal);
        assert_simplex(&wide(&values), amount, &wide(&projected));
        assert_eq!(simplex(&mut baseline, amount, options.instructions(Instructions::BASELINE)), Ok(outcome));
        assert_eq!(bits(&baseline), bits(&projected));

        let threshold = trim(&mut trimmed, amount, options).unwrap().multiplier.wide();
        let slack = T::EPSILON.wide() * (threshold.abs() + 20.0 * amount.wide());
        assert!((threshold - (largest - depth)).abs() <= slack, "{threshold}: {values:?} {amount:?}");
        assert!(values.iter().zip(trimmed).all(|(value, found)| found.wide() == value.wide().min(threshold)));
    }
}

fn ball<T: Real + Debug>(seed: u64) {
    let random = &mut Random(seed);
    let (values, radius) = draw::<T>(random, 0.0);
    let sizes: Vec<f64> = values.iter().map(|value| value.wide().abs()).collect();
    let norm = total(sizes.iter().copied()).0;
    for options in searches(random) {
        let mut answer = values.clone();
        let outcome = l1_ball(&mut answer, radius, options).unwrap();
        if norm * (1.0 + 1e-6) <= radius.wide() {
            assert_eq!((&answer, outcome.multiplier), (&values, T::ZERO));
        } else {
            let found: Vec<f64> =
                values.iter().zip(answer).map(|(old, new)| new.wide() * old.wide().signum()).collect();
            assert_simplex(&sizes, T::narrow(radius.wide().min(norm)), &found);
        }
    }
}

proptest! {
    #![proptest_config(cases(1000))]

    #[test]
    fn simplex_and_trim_match_sorting(seed: u64) {
        simplex_and_trim::<f32>(seed);
        simplex_and_trim::<f64>(seed);
    }

    #[test]
    fn the_ball_matches_sorting(seed: u64) {
        ball::<f32>(seed);
        ball::<f64>(seed);
    }
}

#[test]
fn forbidden_states_stay_forbidden() {
    const FORBIDDEN: f32 = f32::NEG_INFINITY;
    let mut values = [3.0, FORBIDDEN, 1.0];
    assert_eq!(trim(&mut values, 0.0, Options::new()).unwrap().multiplier, 3.0);
    assert_eq!(trim(&mut values, 6.0, Options::new()).unwrap().multiplier, -1.0);
    assert_eq!(values, [-1.0, FORBIDDEN, -1.0]);

    let mut values = [FORBIDDEN; 20];
    assert_eq!(trim(&mut values, 0.0, Options::new()).unwrap().status, Status::Optimal);
    assert_eq!(trim(&mut values, 1.0, Options::new()).unwrap().status, Status::Infeasible);
    assert_eq!(values, [FORBIDDEN; 20]);
    assert_eq!(simplex(&mut values, 1.0, Options::new()).unwrap().status, Status::Infeasible);
    assert_eq!(values, [0.0; 20]);
}

#[test]
fn values_at_the_end_of_the_range_are_projected() {
    let mut values = [f32::MAX, f32::MIN, f32::MAX];
    simplex(&mut values, 1.0, Options::new()).unwrap();
    assert_eq!(values, [0.5, 0.0, 0.5]);
    let mut values = [f32::MAX, f32::MIN];
    l1_ball(&mut values, 1.0, Options::new()).unwrap();
    assert_eq!(values, [0.5, -0.5]);
}
