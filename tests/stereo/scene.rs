//! A rendered scene whose truth is known: a slanted plane, a block before it, and a blank wall below.

use std::ops::Range;

use cutplane::stereo::{Score, Spec};

use crate::pair::Pair;
use crate::random::Random;

const WIDTH: usize = 240;
const HEIGHT: usize = 150;
const BLOCK: [Range<usize>; 2] = [150..200, 30..70];
const BLOCK_DISPARITY: f64 = 28.0;
const WALL_TOP: usize = 100;

fn plane(x: f64, y: f64) -> f64 {
    5.0 + 0.031 * x + 0.017 * y
}

/// The right camera has the given gain, and both have uniform noise of this size.
fn render(gain: f64, noise: f64) -> Pair {
    let mut random = Random(9);
    let knots: Vec<f64> = (0..200 * 200).map(|_| random.unit()).collect();
    let texture = |x: f64, y: usize, surface: usize| {
        let (u, row) = (x / 2.3 + 20.0, &knots[(y / 2 + 100 * surface) * 200..]);
        40.0 + 120.0 * (row[u as usize] * (1.0 - u.fract()) + row[u as usize + 1] * u.fract())
            + 60.0 * surface as f64
    };
    let images = [0.0, 1.0].map(|side: f64| {
        let pixel = |index: usize| {
            let (x, y) = ((index % WIDTH) as f64, index / WIDTH);
            let (on_block, on_plane) =
                (x + side * BLOCK_DISPARITY, x + side * plane(x, y as f64) / (1.0 - 0.031));
            let light = match y {
                WALL_TOP.. => 200.0,
                _ if BLOCK[0].contains(&(on_block as usize)) && BLOCK[1].contains(&y) => {
                    texture(on_block, y, 1)
                }
                _ => texture(on_plane, y, 0),
            };
            (light * gain.powf(side) + noise * (random.unit() - 0.5)).round() as u8
        };
        (0..WIDTH * HEIGHT).map(pixel).collect()
    });
    Pair { spec: Spec::new(WIDTH, HEIGHT, 40), images }
}

fn within(disparities: &[f32], [columns, rows]: [Range<usize>; 2]) -> Vec<(f64, f64, f64)> {
    let places = rows.flat_map(|y| columns.clone().map(move |x| (x, y)));
    places.map(|(x, y)| (x as f64, y as f64, disparities[y * WIDTH + x].into())).collect()
}

fn matched_share(pixels: &[(f64, f64, f64)]) -> f64 {
    pixels.iter().filter(|pixel| pixel.2.is_finite()).count() as f64 / pixels.len() as f64
}

#[test]
fn the_scene_is_measured_where_it_can_be_and_nowhere_else() {
    for (gain, noise) in [(1.0, 0.0), (1.0, 2.0), (0.7, 6.0)] {
        let found = render(gain, noise).solve().disparities;

        let slanted = within(&found, [20..120, 4..92]);
        let errors = slanted
            .iter()
            .filter(|pixel| pixel.2.is_finite())
            .map(|&(x, y, found)| (found - plane(x, y)).abs());
        let mean_error = errors.sum::<f64>() / slanted.len() as f64;
        // Whole disparities would be off by 0.25.
        assert!(matched_share(&slanted) > 0.99 && mean_error < 0.11, "{noise}: {mean_error}");

        let block = within(&found, [153..197, 33..67]);
        assert!(block.iter().all(|pixel| (pixel.2 - BLOCK_DISPARITY).abs() < 0.5), "{noise}");
        // The block hides 17 columns of the plane from the right camera, which also misses the first 5.
        for hidden in [[135..148, 33..67], [0..4, 4..92]] {
            let share = matched_share(&within(&found, hidden.clone()));
            assert!(share < 0.05, "{noise} {hidden:?}: {share}");
        }
        let share = matched_share(&within(&found, [0..WIDTH, WALL_TOP + 8..HEIGHT]));
        assert!(share < 0.03, "{noise}: {share} of the wall");
    }
}

#[test]
fn a_score_fills_holes_from_the_farther_side() {
    let none = f32::INFINITY;
    let score = Score::new(&[none, 4.0, none, none, 9.0, none], &[4.0, 4.75, 5.5, 9.0, none, 9.0], 6);
    assert_eq!((score.bad, score.mean_error), ([0.6, 0.4, 0.2], 0.75));
}
