//! Labels an image with a trained grid model.

use super::{Features, LinearModel};
use crate::api::budget::Budget;
use crate::api::report::Report;
use crate::api::view::{Plane, Volume};
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::grid::{self, CostType, MessageWidth, Spec};
use crate::memory::arena::Arena;
use crate::memory::fault::Checkpoint;
use crate::memory::slices::{row, row_mut};
use crate::numeric::real::Real;
use crate::numeric::vector::dot;

/// The features of one image.
#[derive(Clone, Copy, Debug)]
pub struct Image<'a, T> {
    width: usize,
    height: usize,
    pixels: &'a [T],
    edges: &'a [T],
}

impl<'a, T> Image<'a, T> {
    /// `pixels` is height x width x features. `edges` is height x width x 2 x the features of an edge: for
    /// each pixel, its edge to the right and its edge down. No feature of an edge may be negative.
    pub const fn new(width: usize, height: usize, pixels: &'a [T], edges: &'a [T]) -> Self {
        Self { width, height, pixels, edges }
    }
}

/// A grid model in borrowed memory.
#[derive(Clone, Copy, Debug)]
pub struct GridModel<'a, T> {
    costs: LinearModel<'a, T>,
    constant: T,
    edge_weights: &'a [T],
}

impl<'a, T: Real> GridModel<'a, T> {
    /// The scores of `costs` are the costs of a pixel's labels. Neighbours that differ cost the first of
    /// `edge_weights`, and the others times the features of their edge.
    pub fn new(costs: LinearModel<'a, T>, edge_weights: &'a [T]) -> Result<Self> {
        let refusal = Error::new(ErrorKind::Size, cause!("a grid model needs at least one edge weight"));
        let (&constant, edge_weights) = edge_weights.split_first().ok_or(refusal)?;
        Ok(Self { costs, constant, edge_weights })
    }

    /// Enough memory to [`label`](Self::label) an image, at any alignment.
    pub const fn max_bytes(width: usize, height: usize, labels: usize) -> usize {
        grid::Grid::max_bytes(&spec(width, height, labels))
            + 4 * width * height * (labels + 2)
            + 8 * labels
            + 512
    }

    /// The same, for sizes that have yet to be checked.
    pub fn bytes(&self, width: usize, height: usize) -> Result<usize> {
        let mut arena = Arena::measuring();
        self.carve(&spec(width, height, self.costs.outputs()), &mut arena)?;
        arena.needed()
    }

    /// Writes a label for each pixel, row by row. The solver works in `f32` whatever `T` is.
    pub fn label(
        &self,
        image: &Image<T>,
        budget: Budget,
        labels: &mut [u16],
        memory: &mut [u8],
    ) -> Result<Report> {
        let (count, features, edge_features) =
            (self.costs.outputs(), self.costs.features(), self.edge_weights.len());
        let (spec, mut arena) = (spec(image.width, image.height, count), Arena::new(memory));
        let Arrays { scores, costs, planes: [right, down], solver } = self.carve(&spec, &mut arena)?;
        arena.finish()?;
        let (set_up, cells) = (Checkpoint::now(), right.len());
        for (length, each, cause) in [
            (image.pixels.len(), features, cause!("each pixel needs all the model's features")),
            (image.edges.len(), 2 * edge_features, cause!("each pixel needs all the features of two edges")),
        ] {
            let needed = cells.saturating_mul(each);
            require(length == needed, ErrorKind::Buffer, cause).map_err(|error| error.needing(needed))?;
        }
        for (cell, (right, down)) in right.iter_mut().zip(&mut *down).enumerate() {
            Features::dense(row(image.pixels, cell, features))
                .and_then(|pixel| self.costs.scores(pixel, scores))
                .map_err(|error| error.at(cell))?;
            row_mut(costs, cell, count)
                .iter_mut()
                .zip(&*scores)
                .for_each(|(cost, score)| *cost = score.wide() as f32);
            for (edge, weight) in [(2 * cell, right), (2 * cell + 1, down)] {
                *weight = (self.constant + dot(row(image.edges, edge, edge_features), self.edge_weights))
                    .wide() as f32;
            }
        }
        let (mut solver, labels) =
            (grid::Grid::with_types::<f32, i32>(&spec, solver)?, Plane::packed_mut(labels));
        load(&mut solver, image.width, costs, [right, down])?;
        solver.solve(budget, labels)?.checked(set_up)
    }

    fn carve<'m>(&self, spec: &Spec, arena: &mut Arena<'m>) -> Result<Arrays<'m, T>> {
        let Spec { width, height, labels, .. } = *spec;
        Ok(Arrays {
            solver: arena.take(&[grid::Grid::bytes(spec)?]),
            scores: arena.take(&[labels]),
            costs: arena.take(&[height, width, labels]),
            planes: [arena.take(&[height, width]), arena.take(&[height, width])],
        })
    }
}

struct Arrays<'m, T> {
    solver: &'m mut [u8],
    scores: &'m mut [T],
    costs: &'m mut [f32],
    planes: [&'m mut [f32]; 2],
}

/// The grid that runs a model, in training as on the device.
pub(crate) const fn spec(width: usize, height: usize, labels: usize) -> Spec<'static> {
    let mut spec = Spec::new(width, height, labels, CostType::F32).messages(MessageWidth::I32);
    spec.edge_weights = true;
    spec
}

/// The planes have a weight for each pixel's edge to the right, and for its edge down.
pub(crate) fn load(
    solver: &mut grid::Grid,
    width: usize,
    costs: &[f32],
    [right, down]: [&[f32]; 2],
) -> Result<()> {
    solver.set_edge_weights(Plane::strided(right, width), Plane::packed(down))?;
    solver.set_costs(Volume::packed(costs))
}
