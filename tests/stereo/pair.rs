//! Pairs of images, and the ways to match them.

use cutplane::stereo::{Outputs, Sample, Spec, Stereo};
use cutplane::{Budget, Plane, Report, Volume};

use crate::plain::Energy;
use crate::random::Random;

#[derive(Clone, Debug)]
pub struct Pair<S = u8> {
    pub spec: Spec,
    pub images: [Vec<S>; 2],
}

#[derive(Debug, PartialEq)]
pub struct Found {
    pub report: Report,
    pub disparities: Vec<f32>,
    pub labels: Vec<u16>,
    pub confidence: Vec<f32>,
}

impl Pair {
    /// Random texture in patches of random disparity, with some noise, under random options.
    pub fn random(random: &mut Random, [width, height, labels]: [usize; 3]) -> Self {
        let mut spec = Spec::new(width, height, labels).window(1 + random.below(height + 2));
        spec.min_disparity = random.below(width - labels + 1).min(3) as i32 - random.below(labels) as i32;
        (spec.weight, spec.truncate) = random.pick(&[(20, 3), (20, 3), (63, 1), (9, 7), (0, 2), (5, 0)]);
        spec.speckle_size = random.pick(&[0, 3, 100]);
        let (contrast, patch) = (if random.chance(0.3) { 4 } else { 250 }, 2 + random.below(20));
        let right: Vec<u8> = (0..width * height).map(|_| random.below(contrast) as u8).collect();
        let shifts: Vec<usize> = (0..64).map(|_| random.below(labels)).collect();
        let left = |index: usize| {
            let (x, y) = (index % width, index / width);
            let disparity = spec.min_disparity + shifts[(x / patch + 7 * (y / patch)) % 64] as i32;
            right[y * width + (x as i32 - disparity).rem_euclid(width as i32) as usize]
                + random.below(3) as u8
        };
        Self { spec, images: [(0..width * height).map(left).collect(), right] }
    }

    pub fn map<S>(&self, convert: impl Fn(u8) -> S) -> Pair<S> {
        Pair {
            spec: self.spec,
            images: self.images.each_ref().map(|image| image.iter().map(|&s| convert(s)).collect()),
        }
    }
}

impl<S: Sample> Pair<S> {
    pub fn volumes(&self) -> [Volume<'_, S>; 2] {
        self.images.each_ref().map(|image| Volume::packed(image))
    }

    /// Sets a matcher up in dirty memory.
    pub fn with_stereo<R>(&self, body: impl FnOnce(&mut Stereo) -> R) -> R {
        let mut memory = vec![0xa5; Stereo::bytes(&self.spec).unwrap()];
        assert!(memory.len() <= Stereo::max_bytes(&self.spec));
        body(&mut Stereo::new(&self.spec, &mut memory).unwrap())
    }

    pub fn solve(&self) -> Found {
        self.with_stereo(|stereo| {
            self.collect(|outputs| stereo.solve(self.volumes(), Budget::new(), outputs).unwrap())
        })
    }

    pub fn collect(&self, fill: impl FnOnce(Outputs) -> Report) -> Found {
        let pixels = self.spec.width * self.spec.height;
        let (mut disparities, mut labels, mut confidence) =
            (vec![-7.0; pixels], vec![7; pixels], vec![-7.0; pixels]);
        let outputs = Outputs::new().disparity(Plane::packed_mut(&mut disparities));
        let report = fill(
            outputs.labels(Plane::packed_mut(&mut labels)).confidence(Plane::packed_mut(&mut confidence)),
        );
        Found { report, disparities, labels, confidence }
    }

    pub fn energy(&self) -> Energy {
        let Spec { width, height, labels, weight, truncate, .. } = self.spec;
        let (mut costs, mut weights) =
            (vec![0; width * height * labels], [0, 1].map(|_| vec![0.0; width * height]));
        let planes = weights.each_mut().map(|weights| Plane::packed_mut(weights));
        self.with_stereo(|stereo| stereo.write_energy(self.volumes(), &mut costs, planes)).unwrap();
        let edge = |factor: f32| [1, truncate as i32].map(|steps| (factor * weight as f32) as i32 * steps);
        let edges =
            weights[0].iter().zip(&weights[1]).map(|(&right, &down)| [edge(right), edge(down)]).collect();
        Energy { width, height, labels, costs: costs.into_iter().map(i32::from).collect(), edges }
    }
}
