//! Loss-augmented inference on an image. Each image keeps a grid solver, which starts from its last
//! messages. Where that leaves a gap, the relaxation may be loose, and the LP solver takes over.

use std::sync::Mutex;
use std::vec;
use std::vec::Vec;

use crate::api::budget::Budget;
use crate::api::threads::lock;
use crate::api::view::Plane;
use crate::error::Result;
use crate::grid::{FREE, Grid, MASKED};
use crate::learn::Rows;
use crate::learn::run::deadline::Deadline;
use crate::learn::structured::inference::cut::{Answer, Extent};
use crate::learn::structured::inference::factor_graph::{AugmentedGraph, Difference};
use crate::learn::structured::inference::structure::{Effort, Structure};
use crate::learn::structured::inference::unaries::Unaries;
use crate::learn::structured::loss::{Truth, VOID};
use crate::learn::structured::model::images::Images;
use crate::predict;

/// The LP solver is far slower, so it waits for a gap of this many tolerances.
const LOOSE: f64 = 4.0;
/// The grid solver has single precision, so it proves no more than this share of the worst loss.
const RESOLUTION: f64 = 1e-6;

pub(super) struct Grids<'a> {
    shapes: &'a [[usize; 2]],
    edges: Option<Rows<'a>>,
    unaries: Unaries<'a>,
    truth: Truth,
    solvers: Vec<Mutex<Grid<'a>>>,
    extents: Vec<Extent>,
    /// 1 where the two labels differ.
    potts: Vec<f64>,
    deadline: Deadline<'a>,
}

impl<'a> Grids<'a> {
    /// `memory` holds a grid solver for each image.
    pub fn new(
        images: &Images<'a>,
        unaries: Unaries<'a>,
        truth: Truth,
        mut memory: &'a mut [u8],
        deadline: Deadline<'a>,
    ) -> Result<Self> {
        let (count, mut solvers, mut extents) = (unaries.classes, Vec::new(), Vec::new());
        for (image, &[height, width]) in images.shapes.iter().enumerate() {
            let (spec, span) = (predict::grid::spec(width, height, count), unaries.span(image));
            let mut solver =
                Grid::new(&spec, crate::memory::slices::split_off(&mut memory, Grid::bytes(&spec)?))?;
            let (labels, loss_weights) = truth.of(span.clone());
            let cells: Vec<u16> =
                labels.iter().map(|&label| if label == VOID { MASKED } else { FREE }).collect();
            solver.set_cells(Plane::packed(&cells))?;
            solvers.push(Mutex::new(solver));
            let square = |edge| images.edges.map_or(0.0, |edges| edges.row(edge).squared_norm());
            let edges: f64 = (2 * span.start..2 * span.end).map(|edge| (1.0 + square(edge)).sqrt()).sum();
            let (feature_norm, entries) = unaries.feature_norm(image);
            let roundings = entries + images.edge_features() + (4 + count) * span.len();
            extents.push(Extent {
                feature_norm: feature_norm + edges,
                loss: loss_weights.iter().sum(),
                roundings,
            });
        }
        let potts = (0..count * count).map(|pair| f64::from(pair % (count + 1) != 0)).collect();
        Ok(Self {
            shapes: images.shapes,
            edges: images.edges,
            unaries,
            truth,
            solvers,
            extents,
            potts,
            deadline,
        })
    }

    /// The labelling of the image's grid solver, and its bound. It gets every cost rounded down.
    fn solve(
        &self,
        image: usize,
        augmented: &AugmentedGraph,
        edge_costs: &[f64],
        tolerance: f64,
    ) -> Result<(Vec<u16>, f64)> {
        let (count, truth) = (self.unaries.classes, self.truth.of(self.unaries.span(image)).0);
        // Costs relative to the truth's are small, which keeps their precision.
        let (mut costs, mut offset) = (Vec::with_capacity(augmented.costs.len()), 0.0);
        for (own, &truth) in augmented.costs.chunks_exact(count).zip(truth) {
            let right = own.get(usize::from(truth)).copied().unwrap_or(0.0);
            costs.extend(own.iter().map(|cost| round_down(cost - right)));
            offset += right;
        }
        let planes: [Vec<f32>; 2] =
            [0, 1].map(|it| edge_costs.iter().skip(it).step_by(2).map(|&it| round_down(it)).collect());
        let mut solver = lock(&self.solvers[image]);
        predict::grid::load(&mut solver, self.shapes[image][1], &costs, [&planes[0], &planes[1]])?;
        let mut stop = |_: &_| self.deadline.has_passed();
        let budget = Budget::new().gap(0.0).absolute_gap(tolerance).iterations(100).stop(&mut stop);
        let mut labels = vec![0; truth.len()];
        let report = solver.solve(budget, Plane::packed_mut(&mut labels))?;
        self.deadline.check().map(|()| (labels, report.bound + offset))
    }

    /// The slope of a difference. An image has far more pixels than there are weights, so it names weights.
    fn slope(&self, image: usize, found: &Difference, dimension: usize) -> Vec<(usize, f64)> {
        let (span, first_pair) = (self.unaries.span(image), self.unaries.biases().end);
        let (mut slope, mut amounts) = (vec![0.0; dimension], vec![0.0; span.len() * self.unaries.classes]);
        found.labels.iter().for_each(|&(place, mass)| amounts[place] += mass);
        self.unaries.scatter(image, &amounts, |place, amount| slope[place] += amount);
        for &(edge, _, mass) in found.tuples.iter().filter(|tuple| self.potts[tuple.1] == 1.0) {
            slope[first_pair] += mass;
            self.edges
                .inspect(|edges| edges.row(2 * span.start + edge).add_to(mass, &mut slope[first_pair + 1..]));
        }
        slope.into_iter().enumerate().filter(|entry| entry.1 != 0.0).collect()
    }
}

fn round_down(value: f64) -> f32 {
    let near = value.min(1e30) as f32;
    if f64::from(near) > value { near.next_down() } else { near }
}

impl Structure for Grids<'_> {
    fn examples(&self) -> usize {
        self.shapes.len()
    }

    fn infer(
        &self,
        image: usize,
        weights: &[f64],
        effort: Effort,
        messages: &mut Vec<f64>,
    ) -> Result<Answer> {
        let (span, width, extent) = (self.unaries.span(image), self.shapes[image][1], self.extents[image]);
        let (mut costs, pairs) = (Vec::new(), &weights[self.unaries.biases().end..]);
        self.unaries.write(image, weights, &mut costs);
        let mut augmented = AugmentedGraph::new(
            span.clone().map(|_| self.unaries.classes),
            costs,
            self.truth.of(span.clone()),
        );
        augmented.deadline = self.deadline;
        augmented.tables.push(self.potts[..].into());
        let edge_cost = |edge| pairs[0] + self.edges.map_or(0.0, |edges| edges.row(edge).dot(&pairs[1..]));
        let edge_costs: Vec<f64> = (2 * span.start..2 * span.end).map(edge_cost).collect();
        for (edge, &cost) in edge_costs.iter().enumerate() {
            let (pixel, is_down) = (edge / 2, edge % 2 == 1);
            let other = pixel + if is_down { width } else { 1 };
            if if is_down { other < span.len() } else { other % width != 0 } {
                augmented.add(&[pixel as u32, other as u32], 0, cost, edge);
            }
        }
        self.deadline.check()?;
        let found = match effort {
            Effort::StarUpdates(_) => augmented.infer(effort, messages)?,
            Effort::Within(tolerance) => {
                let tolerance = tolerance.max(RESOLUTION * extent.loss);
                let (labels, bound) = self.solve(image, &augmented, &edge_costs, tolerance)?;
                let whole = augmented.difference_for(&labels, bound);
                if augmented.cost(&labels) - bound <= LOOSE * tolerance {
                    whole
                } else {
                    let relaxed = augmented.infer(Effort::Within(tolerance), messages)?;
                    Difference { hinge_bound: relaxed.hinge_bound.min(whole.hinge_bound), ..relaxed }
                }
            }
        };
        Ok(Answer::new(
            self.slope(image, &found, weights.len()),
            found.loss,
            found.hinge_bound,
            extent,
            found.violation,
        ))
    }

    fn messages(&self, _: Effort) -> f64 {
        4.0 * self.unaries.rows.len() as f64 * self.unaries.classes as f64
    }

    fn inference_cost(&self) -> usize {
        200
    }
}
