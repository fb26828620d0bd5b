//! Small random grids for unit tests, and their energy by the plain formula.

use std::vec;
use std::vec::Vec;

use super::layout::geometry::Geometry;
use super::layout::model::Model;
use super::{CostType, Grid, MASKED, Smoothness, Spec};
use crate::api::view::Volume;
use crate::numeric::random::mix;
use crate::numeric::simd::Lanes;

pub(super) struct Sample {
    pub spec: Spec<'static>,
    pub costs: Vec<u8>,
}

impl Sample {
    /// Grids of three labels with every kind of pair cost. They are tall enough to have a seam.
    pub fn all() -> impl Iterator<Item = Self> {
        const TABLE: [f32; 9] = [0.0, 2.0, 7.0, 1.0, 3.0, 4.0, 5.0, -1.0, 0.0];
        let kinds = [
            (Smoothness::Potts, 5.0),
            (Smoothness::Potts, -5.0),
            (Smoothness::Linear { truncate: 1.5 }, 4.0),
            (Smoothness::Linear { truncate: 2.0 }, -3.0),
            (Smoothness::Quadratic { truncate: 2.0 }, 3.0),
            (Smoothness::Table(&TABLE), 2.0),
        ];
        (0..).zip(kinds).map(|(seed, (smoothness, weight))| Self {
            spec: Spec::new(4, 18, 3, CostType::U8).smooth(smoothness, weight),
            costs: (0..4 * 18 * 3).map(|index| (mix(seed, index) % 30) as u8).collect(),
        })
    }

    pub fn geometry(&self) -> Geometry {
        Geometry::new(self.spec.lattice(), self.spec.labels)
    }

    pub fn with_grid<R>(&self, test: impl FnOnce(&mut Grid) -> R) -> R {
        let mut memory = vec![0; Grid::bytes(&self.spec).unwrap()];
        let mut grid = Grid::new(&self.spec, &mut memory).unwrap();
        grid.set_costs(Volume::packed(&self.costs)).unwrap();
        test(&mut grid)
    }

    pub fn with_model<R>(&self, test: impl FnOnce(&mut Model) -> R) -> R {
        self.with_grid(|grid| test(grid.model_mut()))
    }

    pub fn pair(&self, a: usize, b: usize) -> f64 {
        let distance = a.abs_diff(b) as f64;
        self.spec.weight
            * match self.spec.smoothness {
                Smoothness::Potts => distance.min(1.0),
                Smoothness::Linear { truncate } => distance.min(truncate),
                Smoothness::Quadratic { truncate } => distance.min(truncate).powi(2),
                Smoothness::Table(table) => table[a * self.spec.labels + b].into(),
            }
    }

    /// Those of all pairs of labels.
    pub fn pairs(&self) -> impl Iterator<Item = f64> {
        let labels = self.spec.labels;
        (0..labels * labels).map(move |index| self.pair(index / labels, index % labels))
    }

    pub fn energy(&self, labels: &[u16]) -> f64 {
        let (width, label) = (self.spec.width, |cell: usize| usize::from(labels[cell]));
        let terms = (0..labels.len()).map(|cell| {
            f64::from(self.costs[cell * self.spec.labels + label(cell)])
                + if cell % width > 0 { self.pair(label(cell - 1), label(cell)) } else { 0.0 }
                + if cell >= width { self.pair(label(cell - width), label(cell)) } else { 0.0 }
        });
        terms.sum()
    }

    pub fn random_labels(&self, seed: u64) -> Vec<u16> {
        let cells = (self.spec.width * self.spec.height) as u64;
        (0..cells).map(|cell| (mix(seed, cell) % self.spec.labels as u64) as u16).collect()
    }
}

/// Raster order to the skewed layout, with `MASKED` as padding.
pub(super) fn skew(geometry: &Geometry, values: &[u16]) -> Vec<Lanes<u16>> {
    let mut skewed = vec![Lanes::splat(MASKED); geometry.strips * geometry.steps];
    for run in geometry.lattice.runs() {
        geometry
            .run_mut(&mut skewed, run)
            .zip(&values[geometry.lattice.cells_of(run)])
            .for_each(|(out, &value)| *out = value);
    }
    skewed
}

pub(super) fn unskew(geometry: &Geometry, skewed: &[Lanes<u16>]) -> Vec<u16> {
    geometry.lattice.runs().flat_map(|run| geometry.run(skewed, run).copied()).collect()
}
