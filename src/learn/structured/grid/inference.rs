//! Loss-augmented inference on an image. Each image keeps a grid solver, which starts from its last messages.
//! Once that leaves a gap, the image goes over to a solver of the LP relaxation, which also starts warm.

use std::sync::Mutex;
use std::vec;
use std::vec::Vec;

use super::moments::Moments;
use super::relaxation::{Energy, Relaxation};
use crate::api::budget::Budget;
use crate::api::threads::lock;
use crate::api::view::Plane;
use crate::error::Result;
use crate::grid::{FREE, Grid, MASKED};
use crate::learn::run::deadline::Deadline;
use crate::learn::structured::inference::cut::{Answer, Extent};
use crate::learn::structured::inference::factor_graph::AugmentedGraph;
use crate::learn::structured::inference::structure::{Curved, Effort, Structure};
use crate::learn::structured::inference::unaries::Unaries;
use crate::learn::structured::loss::{Truth, VOID, augment};
use crate::learn::structured::model::images::Images;
use crate::learn::{Row, Rows};
use crate::predict;

/// The relaxation starts cold, so it waits until so many iterations of the grid solver leave so many tolerances.
const ITERATIONS: u64 = 100;
const LOOSE: f64 = 4.0;
/// Its iterations for each of those. They take about as long, but an exact solve gets more, and a small image this
/// much work in all.
const LIMITED_RATIO: u64 = 4;
const EXACT_RATIO: u64 = 10;
const LEAST_WORK: u64 = 2_000_000;
/// The solvers have single precision, so they prove no more than this share of the worst loss.
const RESOLUTION: f64 = 1e-6;

pub(super) struct Grids<'a> {
    shapes: &'a [[usize; 2]],
    edges: Option<Rows<'a>>,
    unaries: Unaries<'a>,
    truth: Truth,
    solvers: Vec<Mutex<(Grid<'a>, Option<Relaxation>)>>,
    extents: Vec<Extent>,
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
            solvers.push(Mutex::new((solver, None)));
            let square = |edge| images.edges.map_or(0.0, |edges| edges.row(edge).squared_norm());
            let edges: f64 = (2 * span.start..2 * span.end).map(|edge| (1.0 + square(edge)).sqrt()).sum();
            let (feature_norm, entries) = unaries.feature_norm(image);
            // The longest sums have a term for each edge.
            let roundings = entries + images.edge_features() + 4 * count + 2 * span.len();
            extents.push(Extent {
                feature_norm: feature_norm + edges,
                loss: loss_weights.iter().sum(),
                roundings,
            });
        }
        Ok(Self { shapes: images.shapes, edges: images.edges, unaries, truth, solvers, extents, deadline })
    }

    /// Calls `visit` with the number and the two pixels of each edge of an image, unless either is void.
    #[inline(always)]
    fn for_each_edge(&self, image: usize, mut visit: impl FnMut(usize, [usize; 2])) {
        let ([height, width], truth) = (self.shapes[image], self.truth.of(self.unaries.span(image)).0);
        for y in 0..height {
            for (x, pixel) in (y * width..).take(width).enumerate().filter(|it| truth[it.1] != VOID) {
                if x + 1 < width && truth[pixel + 1] != VOID {
                    visit(2 * pixel, [pixel, pixel + 1]);
                }
                if y + 1 < height && truth[pixel + width] != VOID {
                    visit(2 * pixel + 1, [pixel, pixel + width]);
                }
            }
        }
    }

    fn edge_row(&self, image: usize, edge: usize) -> Option<Row<'a>> {
        self.edges.map(|edges| edges.row(2 * self.unaries.starts[image] + edge))
    }

    fn edge_cost(&self, image: usize, edge: usize, weights: &[f64]) -> f64 {
        let pairs = &weights[self.unaries.biases().end..];
        pairs[0] + self.edge_row(image, edge).map_or(0.0, |row| row.dot(&pairs[1..]))
    }

    /// The costs less the loss, each rounded down, and what the truth costs there before the rounding.
    fn energy(&self, image: usize, weights: &[f64]) -> (Energy, f64) {
        let (count, (truth, loss_weights)) = (self.unaries.classes, self.truth.of(self.unaries.span(image)));
        let (mut unaries, mut costs) = (Vec::new(), Vec::with_capacity(count * truth.len()));
        self.unaries.write(image, weights, &mut unaries);
        // Costs relative to the truth's are small, which keeps their precision.
        for (own, (&truth, &loss_weight)) in
            unaries.chunks_exact_mut(count).zip(truth.iter().zip(loss_weights))
        {
            augment(own, truth, loss_weight);
            let right = own.get(usize::from(truth)).copied().unwrap_or(0.0);
            costs.extend(own.iter().map(|cost| round_down(cost - right)));
        }
        let (mut planes, mut cost_of_truth) = ([0; 2].map(|_| vec![0.0; truth.len()]), 0.0);
        self.for_each_edge(image, |edge, [pixel, other]| {
            let cost = self.edge_cost(image, edge, weights);
            planes[edge % 2][pixel] = round_down(cost);
            cost_of_truth += if truth[pixel] == truth[other] { 0.0 } else { cost };
        });
        (Energy { costs, weights: planes }, cost_of_truth)
    }

    /// Marginals for each pixel, and a bound on the energy. Under a `limit` on its iterations, the grid solver stays.
    fn solve(
        &self,
        image: usize,
        energy: &Energy,
        tolerance: f64,
        limit: Option<u64>,
    ) -> Result<(Vec<f64>, f64)> {
        let ([height, width], count) = (self.shapes[image], self.unaries.classes);
        let ((grid, relaxation), mut bound) = (&mut *lock(&self.solvers[image]), f64::NEG_INFINITY);
        let relaxation = match relaxation {
            Some(relaxation) => relaxation,
            None => {
                predict::grid::load(grid, width, &energy.costs, [&energy.weights[0], &energy.weights[1]])?;
                let (mut stop, mut labels) = (|_: &_| self.deadline.has_passed(), vec![0; height * width]);
                let budget = Budget::new()
                    .gap(0.0)
                    .absolute_gap(tolerance)
                    .iterations(limit.unwrap_or(ITERATIONS))
                    .stop(&mut stop);
                let report = grid.solve(budget, Plane::packed_mut(&mut labels))?;
                self.deadline.check()?;
                bound = report.bound;
                if limit.is_some() || report.objective - bound <= LOOSE * tolerance {
                    let masses = |label: u16| (0..count).map(move |it| f64::from(it == usize::from(label)));
                    return Ok((labels.into_iter().flat_map(masses).collect(), bound));
                }
                relaxation.insert(Relaxation::new(width, count, &labels))
            }
        };
        let iterations = limit.map_or(EXACT_RATIO * ITERATIONS, |limit| LIMITED_RATIO * limit);
        let iterations = iterations.max(LEAST_WORK / relaxation.work());
        bound = bound.max(relaxation.solve(energy, tolerance, iterations, self.deadline));
        self.deadline.check().map(|()| (relaxation.marginals(), bound))
    }

    /// The truth less these marginals of the pixels, where each edge has as little mass on different labels as it can.
    fn change(&self, image: usize, mut marginals: Vec<f64>) -> Change {
        let (count, (truth, loss_weights)) = (self.unaries.classes, self.truth.of(self.unaries.span(image)));
        let (mut edges, mut loss) = (vec![0.0; 2 * truth.len()], 0.0);
        self.for_each_edge(image, |edge, [pixel, other]| {
            let masses = marginals[pixel * count..][..count].iter().zip(&marginals[other * count..][..count]);
            let distance: f64 = masses.map(|(own, others)| (own - others).abs()).sum();
            edges[edge] = f64::from(truth[pixel] != truth[other]) - 0.5 * distance;
        });
        for (masses, (&right, loss_weight)) in
            marginals.chunks_exact_mut(count).zip(truth.iter().zip(loss_weights))
        {
            masses.iter_mut().for_each(|mass| *mass = if right == VOID { 0.0 } else { -*mass });
            if let Some(mass) = masses.get_mut(usize::from(right)) {
                *mass += 1.0;
                loss += loss_weight * *mass;
            }
        }
        Change { labels: marginals, edges, loss }
    }

    /// Inference on the image as a factor graph, which has the star updates. It also bounds the hinge loss.
    fn on_graph(
        &self,
        image: usize,
        weights: &[f64],
        effort: Effort,
        messages: &mut Vec<f64>,
    ) -> Result<(Change, f64)> {
        let (span, count, mut costs) = (self.unaries.span(image), self.unaries.classes, Vec::new());
        self.unaries.write(image, weights, &mut costs);
        let mut change =
            Change { labels: vec![0.0; costs.len()], edges: vec![0.0; 2 * span.len()], loss: 0.0 };
        let mut augmented = AugmentedGraph::new(span.clone().map(|_| count), costs, self.truth.of(span));
        let differs = |pair: usize| f64::from(!pair.is_multiple_of(count + 1));
        augmented.deadline = self.deadline;
        augmented.tables.push((0..count * count).map(differs).collect());
        self.for_each_edge(image, |edge, pixels| {
            augmented.add(&pixels.map(|pixel| pixel as u32), 0, self.edge_cost(image, edge, weights), edge);
        });
        self.deadline.check()?;
        let found = augmented.infer(effort, messages)?;
        found.labels.iter().for_each(|&(place, mass)| change.labels[place] += mass);
        found.tuples.iter().for_each(|&(edge, pair, mass)| change.edges[edge] += differs(pair) * mass);
        Ok((Change { loss: found.loss, ..change }, found.hinge_bound))
    }

    /// The slope of a change. An image has far more pixels than there are weights, so it names weights.
    fn slope(&self, image: usize, change: &Change, dimension: usize) -> Vec<(usize, f64)> {
        let (mut slope, first_pair) = (vec![0.0; dimension], self.unaries.biases().end);
        self.unaries.scatter(image, &change.labels, |place, amount| slope[place] += amount);
        for (edge, &mass) in change.edges.iter().enumerate().filter(|(_, mass)| **mass != 0.0) {
            slope[first_pair] += mass;
            self.edge_row(image, edge).inspect(|row| row.add_to(mass, &mut slope[first_pair + 1..]));
        }
        slope.into_iter().enumerate().filter(|entry| entry.1 != 0.0).collect()
    }
}

/// The masses of the truth less those of an answer.
struct Change {
    /// On each label of each pixel.
    labels: Vec<f64>,
    /// On different labels, for each pixel's edge to the right and its edge down.
    edges: Vec<f64>,
    loss: f64,
}

fn round_down(value: f64) -> f32 {
    let near = value.min(1e30) as f32;
    if f64::from(near) > value { near.next_down() } else { near }
}

impl Structure for Grids<'_> {
    fn examples(&self) -> usize {
        self.shapes.len()
    }

    fn curved(&self) -> Option<&dyn Curved> {
        Some(self)
    }

    fn infer(
        &self,
        image: usize,
        weights: &[f64],
        effort: Effort,
        messages: &mut Vec<f64>,
    ) -> Result<Answer> {
        let extent = self.extents[image];
        let within = |tolerance: f64, limit: Option<u64>| -> Result<_> {
            let (energy, cost_of_truth) = self.energy(image, weights);
            self.deadline.check()?;
            let (marginals, bound) =
                self.solve(image, &energy, tolerance.max(RESOLUTION * extent.loss), limit)?;
            Ok((self.change(image, marginals), cost_of_truth - bound))
        };
        let (change, hinge_bound) = match effort {
            Effort::Within(tolerance) => within(tolerance, None),
            Effort::Limited { tolerance, iterations } => within(tolerance, Some(iterations)),
            Effort::StarUpdates(_) => self.on_graph(image, weights, effort, messages),
        }?;
        Ok(Answer::new(self.slope(image, &change, weights.len()), change.loss, hinge_bound, extent, 0.0))
    }

    fn messages(&self, _: Effort) -> f64 {
        4.0 * self.unaries.rows.len() as f64 * self.unaries.classes as f64
    }

    fn inference_cost(&self) -> usize {
        200
    }
}

impl Curved for Grids<'_> {
    fn labels(&self) -> usize {
        self.unaries.rows.len() * self.unaries.classes
    }

    /// A term's slope turns by its features while its cost moves by about a pixel's loss. That gives each class, and
    /// the edges, the second moments of their features over that loss.
    fn curvature(&self, dimension: usize) -> Vec<f64> {
        let Unaries { features, classes, has_bias, .. } = self.unaries;
        let first_pair = self.unaries.biases().end;
        let mut of_pixels = Moments::new(first_pair / classes, self.deadline);
        let mut of_edges = Moments::new(dimension - first_pair, self.deadline);
        for image in (0..self.examples()).filter(|&image| self.extents[image].loss > 0.0) {
            let (span, truth) = (self.unaries.span(image), self.truth.of(self.unaries.span(image)).0);
            let known = span.zip(truth).filter(|(_, label)| **label != VOID).map(|(pixel, _)| pixel);
            let root =
                (known.clone().count() as f64 / self.extents[image].loss / self.examples() as f64).sqrt();
            for pixel in known.take_while(|_| !self.deadline.has_passed()) {
                let row = of_pixels.next_row();
                self.unaries.rows.row(pixel).add_to(root, row);
                if has_bias {
                    row[features] = root;
                }
            }
            if self.deadline.has_passed() {
                break;
            }
            self.for_each_edge(image, |edge, _| {
                let row = of_edges.next_row();
                row[0] = root;
                self.edge_row(image, edge).inspect(|features| features.add_to(root, &mut row[1..]));
            });
        }
        let mut curvature = vec![0.0; dimension * dimension];
        of_pixels.for_each(|a, b, moment| {
            (0..classes).for_each(|class| {
                curvature[(a * classes + class) * dimension + b * classes + class] = moment
            });
        });
        of_edges.for_each(|a, b, moment| curvature[(first_pair + a) * dimension + first_pair + b] = moment);
        curvature
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::structured::Loss;
    use crate::learn::testing::numbers;
    use crate::numeric::random::mix;

    /// The graph's LP solver is the peer. The widest image has rows of more than a block.
    #[test]
    fn the_relaxation_encloses_the_hinge_loss_of_the_factor_graph() {
        let mut loose = 0;
        for (seed, (shape, classes)) in
            (1..).zip([([1, 1], 3), ([7, 1], 3), ([9, 8], 3), ([12, 11], 5), ([3, 131], 4)])
        {
            let ([height, width], pixels) = (shape, shape[0] * shape[1]);
            let (values, starts, shapes) = (numbers(seed, 2 * pixels), [0, pixels], [shape]);
            let contrasts: Vec<f64> = numbers(seed + 10, 2 * pixels).iter().map(|it| it.abs()).collect();
            let (rows, edges) = (
                Rows::dense(&values[..], pixels, 2).unwrap(),
                Rows::dense(&contrasts[..], 2 * pixels, 1).unwrap(),
            );
            let label = |pixel| {
                if pixel % 17 == 5 { VOID } else { (mix(seed, pixel as u64) % classes as u64) as u16 }
            };
            let mut truth = Truth::default();
            truth.push(Loss::Hamming, (0..pixels).map(label), |_, label| 1.0 + f64::from(label));
            let unaries = Unaries { rows, starts: &starts, features: 2, classes, has_bias: true };
            let mut memory = vec![0; Grid::bytes(&predict::grid::spec(width, height, classes)).unwrap()];
            let images = Images::new(&shapes, rows, Some(edges));
            let grids = Grids::new(&images, unaries, truth, &mut memory, Deadline::NONE).unwrap();
            let mut weights: Vec<f64> = numbers(seed + 20, 3 * classes).iter().map(|it| 0.2 * it).collect();
            weights.extend([0.4, 0.3]);

            let (change, hinge) = grids.on_graph(0, &weights, Effort::Within(1e-4), &mut Vec::new()).unwrap();
            let least = change.loss
                + grids
                    .slope(0, &change, weights.len())
                    .iter()
                    .map(|&(place, it)| it * weights[place])
                    .sum::<f64>();
            assert!(hinge - least < 1e-2, "{hinge} {least}");
            loose += usize::from(change.labels.iter().any(|mass| (mass.abs() - 0.5).abs() < 0.1));
            lock(&grids.solvers[0]).1 = Some(Relaxation::new(width, classes, &vec![0; pixels]));
            for tolerance in [100.0, 1.0, 1e-2] {
                let answer = grids.infer(0, &weights, Effort::Within(tolerance), &mut Vec::new()).unwrap();
                let (lower, upper) = (answer.cut.value(&weights, &[]), answer.hinge(1.0));
                assert!(
                    lower <= hinge && least <= upper + 1e-9 && upper - lower <= 1.01 * tolerance,
                    "{lower} {upper} {hinge}"
                );
            }
        }
        assert!(loose > 0);
    }
}
