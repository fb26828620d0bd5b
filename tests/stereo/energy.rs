//! The energy and its bound, against their definitions and brute force.

use cutplane::stereo::Spec;
use cutplane::{Instructions, Status};
use proptest::prelude::*;

use crate::pair::Pair;
use crate::random::{Random, cases};

/// The census and the gradient of a pixel, as the manual defines them.
fn features(spec: &Spec, image: &[u8], x: i32, y: i32) -> (Vec<bool>, i32) {
    let (width, height) = (spec.width as i32, spec.height as i32);
    let grey =
        |x: i32, y: i32| i32::from(image[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize]);
    let sum = |x, y| grey(x, y) + grey(x + 1, y);
    let half = [(1, 0), (2, 0), (3, 0), (-2, 1), (0, 1), (2, 1), (-1, 2), (1, 2)];
    let census =
        half.iter().flat_map(|&(dx, dy)| [1, -1].map(|way| sum(x, y) < sum(x + way * dx, y + way * dy)));
    let gradient = |x| grey(x + 1, y) - grey(x - 1, y);
    let mean = (0..width).map(|x| gradient(x).abs()).sum::<i32>() as f32 / width as f32;
    let scaled = if mean == 0.0 { 0.0 } else { gradient(x) as f32 * (12.0 / mean) };
    (census.collect(), ((scaled + 128.5) as i32).clamp(0, 255))
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn costs_follow_their_formula(seed: u64, width in 1usize..24, height in 1usize..8) {
        let mut random = Random(seed);
        let labels = 1 + random.below(width);
        let pair = Pair::random(&mut random, [width, height, labels]);
        for (index, &cost) in pair.energy().costs.iter().enumerate() {
            let (x, y) = ((index / labels % width) as i32, (index / labels / width) as i32);
            let column = x - pair.spec.min_disparity - (index % labels) as i32;
            let (left, right) = (features(&pair.spec, &pair.images[0], x, y), features(&pair.spec, &pair.images[1], column, y));
            let differing = left.0.iter().zip(&right.0).filter(|(a, b)| a != b).count() as i32;
            if (0..width as i32).contains(&column) {
                prop_assert_eq!(cost, 2 * differing + (left.1 - right.1).abs().min(14));
            } else {
                prop_assert!(cost <= 16);
            }
        }
    }

    #[test]
    fn every_window_brackets_the_optimum(seed: u64) {
        let mut random = Random(seed);
        let size = random.pick(&[[2, 6, 2], [3, 4, 2], [4, 2, 3], [3, 1, 3], [1, 5, 1]]);
        let mut pair = Pair::random(&mut random, size);
        let energy = pair.energy();
        let optimum = f64::from(energy.optimum());
        for window in 1..=size[1] {
            pair.spec.window = window;
            let found = pair.solve();
            prop_assert!(found.report.bound <= optimum && found.report.objective == f64::from(energy.of(&found.labels)));
            prop_assert_eq!(found.report.status == Status::Optimal, found.report.gap == 0.0);
        }
    }

    /// Windows of up to 4 rows take words, and the others each kind of vector register.
    #[test]
    fn vector_code_equals_plain_code(seed: u64, width in 6usize..50, height in 1usize..70, labels in 1usize..7) {
        let mut pair = Pair::random(&mut Random(seed), [width, height, labels]);
        check_against_plain(&pair);
        pair.spec.window = 1 + height % 4;
        check_against_plain(&pair);
    }
}

fn check_against_plain(pair: &Pair) {
    let (energy, found) = (pair.energy(), pair.solve());
    let (labels, bound) = energy.solve(pair.spec.window);
    assert_eq!((&found.labels, found.report.bound), (&labels, bound.into()), "{:?}", pair.spec);
    assert_eq!(found.report.objective, f64::from(energy.of(&labels)));
    let mut baseline = pair.clone();
    baseline.spec.instructions = Some(Instructions::BASELINE);
    assert_eq!(baseline.solve(), found);
}

#[test]
fn labels_past_a_byte_are_found() {
    let mut random = Random(3);
    let right: Vec<u8> = (0..330 * 5).map(|_| random.below(256) as u8).collect();
    let left = (0..right.len()).map(|index| right[index - (index % 330).min(270)]).collect();
    let found = Pair { spec: Spec::new(330, 5, 300), images: [left, right] }.solve();
    assert!(
        found.disparities[2 * 330..][290..325].iter().all(|disparity| (disparity - 270.0).abs() < 0.3),
        "{found:?}"
    );
}
