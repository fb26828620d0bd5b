//! A rendered stereo pair whose depth is known, for trying and timing the grid solver.

use std::vec::Vec;

use crate::numeric::random::mix;

/// A rectified pair of RGB images, and the disparity of each pixel of the left one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scene {
    /// Height x width x 3.
    pub left: Vec<u8>,
    /// Height x width x 3.
    pub right: Vec<u8>,
    /// Height x width.
    pub disparities: Vec<u16>,
}

#[derive(Clone, Copy)]
enum Outline {
    Wall,
    Floor,
    Block,
    Disc,
    Ring,
}

/// Each outline with its centre, its radius as a share of the height, and its nearness, far to near.
const LAYERS: [(Outline, [f32; 2], f32, f32); 7] = [
    (Outline::Wall, [0.0, 0.0], 1.0, 0.1),
    (Outline::Floor, [0.0, 0.62], 0.38, 0.1),
    (Outline::Block, [0.24, 0.44], 0.27, 0.33),
    (Outline::Ring, [0.7, 0.42], 0.3, 0.48),
    (Outline::Disc, [0.44, 0.62], 0.19, 0.65),
    (Outline::Block, [0.82, 0.8], 0.13, 0.8),
    (Outline::Disc, [0.2, 0.83], 0.11, 0.95),
];

impl Scene {
    /// Renders textured shapes at disparities below `labels`, with sensor noise. `seed` chooses the
    /// textures and the noise.
    pub fn render(width: usize, height: usize, labels: usize, seed: u64) -> Self {
        let mut scene = Self { left: Vec::new(), right: Vec::new(), disparities: Vec::new() };
        // A layer's disparity on a row, if it covers the pixel of the left image.
        let cover = |layer: usize, x: usize, y: usize, shifted: bool| {
            let (outline, centre, radius, nearness) = LAYERS[layer];
            let v = (y as f32 / height as f32 - centre[1]) / radius;
            let nearness = if matches!(outline, Outline::Floor) { nearness + 0.5 * v } else { nearness };
            let disparity = (nearness * labels.saturating_sub(1) as f32).round() as usize;
            let x = if shifted { x + disparity } else { x };
            let u = (x as f32 - centre[0] * width as f32) / (radius * height as f32);
            let inside = match outline {
                Outline::Wall => true,
                Outline::Floor => v >= 0.0,
                Outline::Block => u.abs() <= 0.7 && v.abs() <= 1.0,
                Outline::Disc => u.hypot(v) <= 1.0,
                Outline::Ring => (0.55..=1.0).contains(&u.hypot(v)),
            };
            inside.then_some((layer, x, disparity))
        };
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            for (camera, image) in [&mut scene.left, &mut scene.right].into_iter().enumerate() {
                let nearest = (0..LAYERS.len()).rev().find_map(|layer| cover(layer, x, y, camera == 1));
                let (layer, along, disparity) = nearest.unwrap_or_default();
                for channel in 0..3 {
                    let surface = 3 * layer + channel;
                    let grain = |size: usize| random(seed, [surface, size, along / size, y / size]);
                    let noise = random(!seed, [camera, channel, x, y]);
                    image.push(
                        (110.0 * grain(usize::MAX) + 70.0 * grain(13) + 35.0 * grain(3) + 22.0 * noise) as u8,
                    );
                }
                if camera == 0 {
                    scene.disparities.push(disparity as u16);
                }
            }
        }
        scene
    }

    /// The share of `labels` that are more than 1 from the true disparity.
    pub fn wrong_share(&self, labels: &[u16]) -> f64 {
        self.wrong_share_from(labels, 0)
    }

    /// The same, where label 0 is `min_disparity`.
    pub fn wrong_share_from(&self, labels: &[u16], min_disparity: i32) -> f64 {
        let is_wrong =
            |&(&label, &truth): &(&u16, &u16)| (i32::from(label) + min_disparity).abs_diff(truth.into()) > 1;
        let wrong = labels.iter().zip(&self.disparities).filter(is_wrong);
        wrong.count() as f64 / self.disparities.len() as f64
    }
}

/// A number in `0..1` that depends only on the arguments.
fn random(seed: u64, keys: [usize; 4]) -> f32 {
    let mixed = keys.into_iter().fold(seed, |state, key| mix(state, key as u64));
    (mixed & 0xff_ffff) as f32 / (1 << 24) as f32
}
