//! Grids: a label for each pixel of an image. The cost is
//!
//! ```text
//! sum over pixels p of costs(x_p)[y_p]  +  sum over neighbours pq of edge_weights . (1, e_pq) [y_p != y_q]
//! ```
//!
//! The features `e_pq` of the edges and their weights are never negative, so the core's grid solver
//! runs the model.

mod inference;

use std::vec;
use std::vec::Vec;

use serde::{Deserialize, Serialize};

use super::frame::Frame;
use super::problem::Problem;
use super::{LabelCosts, Part, Rule, Spec, Start, capped, learn};
use crate::api::budget::Budget;
use crate::error::{Error, ErrorKind, Result, require};
use crate::learn::memory::require_available;
use crate::learn::{Rows, Trained, Watch, watch};
use crate::memory::workspace::Workspace;
use crate::predict;
use inference::Grids;

/// About the bytes that inference takes while it runs, for each pixel and for each of its classes.
const NET_BYTES: [usize; 2] = [400, 64];

/// Images, as features.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Images<'a> {
    /// The height and the width of each image.
    pub shapes: &'a [[usize; 2]],
    /// A row for each pixel, row by row and image by image.
    pub pixels: Rows<'a>,
    /// Two rows for each pixel: of its edge to the right, and of its edge down. Those that leave the
    /// image are ignored.
    pub edges: Option<Rows<'a>>,
}

impl<'a> Images<'a> {
    /// Joins the three.
    pub const fn new(shapes: &'a [[usize; 2]], pixels: Rows<'a>, edges: Option<Rows<'a>>) -> Self {
        Self { shapes, pixels, edges }
    }

    fn edge_features(&self) -> usize {
        self.edges.map_or(0, |edges| edges.features())
    }

    /// Checks the images, and gives the first pixel of each and then the number of pixels.
    fn starts(&self) -> Result<Vec<usize>> {
        let mut starts = vec![0usize];
        for (image, &[height, width]) in self.shapes.iter().enumerate() {
            let fits = (1..=crate::grid::MAX_CELLS).contains(&height.saturating_mul(width));
            require(fits, ErrorKind::Size, c"an image has 1 to 2^30 pixels")
                .map_err(|error| error.at(image))?;
            starts.push(starts[image].saturating_add(height * width));
        }
        let pixels = starts[self.shapes.len()];
        if self.pixels.len() != pixels {
            return Err(
                Error::new(ErrorKind::Buffer, c"each pixel needs one row of features").needing(pixels)
            );
        }
        let Some(edges) = self.edges else { return Ok(starts) };
        require(edges.len() == 2 * pixels, ErrorKind::Buffer, c"each pixel needs two rows of edge features")?;
        for (edge, row) in edges.iter().enumerate() {
            let mut is_allowed = true;
            row.for_each(|_, value| is_allowed &= value >= 0.0);
            let cause = c"a feature of this edge is negative";
            require(is_allowed, ErrorKind::Argument, cause).map_err(|error| error.at(edge))?;
        }
        Ok(starts)
    }
}

/// Labelled images.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Data<'a> {
    /// The features.
    pub images: Images<'a>,
    /// The class of each pixel, which is any number.
    pub targets: &'a [f64],
}

impl<'a> Data<'a> {
    /// Joins the two.
    pub const fn new(images: Images<'a>, targets: &'a [f64]) -> Self {
        Self { images, targets }
    }
}

/// A trained grid model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Model {
    /// The cost of each class for a pixel.
    #[serde(flatten)]
    pub costs: LabelCosts,
    /// What neighbours that differ always cost, and then the weight of each feature of their edge.
    pub edge_weights: Vec<f64>,
}

/// Learns a grid model, on the LP relaxation.
pub fn train(data: &Data, spec: &Spec, budget: Budget) -> Result<Trained<Model>> {
    let pass = spec.pass(&data.images.pixels, data.targets, 1000.0);
    watch::run(budget, pass, |budget, watch| {
        capped::train(
            (data.images.pixels, data.images.shapes.len()),
            spec,
            budget,
            |model: &mut Model| &mut model.costs,
            |rows, spec, budget| {
                solve(&Data { images: Images { pixels: rows, ..data.images }, ..*data }, spec, budget, watch)
            },
        )
    })
}

fn solve(data: &Data, spec: &Spec, budget: Budget, watch: Watch) -> Result<Trained<Model>> {
    let Data { images, targets } = data;
    let starts = images.starts()?;
    let old =
        if let Start::Grid(model) = spec.start { model.suits(images).map(|()| Some(model))? } else { None };
    let rules = [spec.rules, &[Rule::NonNegative(Part::Pairs)]].concat();
    let frame =
        Frame::new(images.pixels, targets, &Spec { rules: &rules, ..*spec }, old.map(|old| &old.costs))?;
    let (layout, start) =
        frame.lay_out(1 + images.edge_features(), old.map_or(&[], |old| &old.edge_weights))?;
    let specs =
        images.shapes.iter().map(|&[height, width]| predict::grid::spec(width, height, frame.classes.len()));
    let bytes: usize = specs.map(|spec| crate::grid::Grid::bytes(&spec)).sum::<Result<_>>()?;
    frame.spec.require_memory(bytes as f64 / 8.0)?;
    let mut memory = Workspace::new(bytes)?;
    let largest = starts.windows(2).map(|span| span[1] - span[0]).max().unwrap_or(0);
    require_available(largest.saturating_mul(NET_BYTES[0] + NET_BYTES[1] * frame.classes.len()))?;
    let grids =
        Grids::new(images, frame.unaries(&starts), frame.truth(targets, &starts)?, &mut memory, watch)?;
    let problem = Problem::new(
        &grids,
        &layout,
        &Spec { taken: frame.spec.taken + bytes, ..frame.spec },
        &start,
        watch,
    )?;
    let Trained { model: weights, report } = learn(&problem, spec.method, &start, budget)?;
    let (costs, edge_weights) = frame.split(&weights);
    Ok(Trained { model: Model { costs, edge_weights: edge_weights.to_vec() }, report })
}

impl Model {
    /// The class of each pixel, from the core's grid solver with its usual budget. An error of the solver has
    /// the index of the image.
    pub fn predict(&self, images: &Images) -> Result<Vec<f64>> {
        self.suits(images)?;
        let (starts, weights) = (images.starts()?, self.costs.weights.concat());
        let model = predict::GridModel::new(self.costs.lend(&weights)?, &self.edge_weights)?;
        let mut labels = vec![0; images.pixels.len()];
        for (index, (&[height, width], span)) in images.shapes.iter().zip(starts.windows(2)).enumerate() {
            let pixels = dense(&images.pixels, span[0]..span[1]);
            let edges = images.edges.map_or(Vec::new(), |edges| dense(&edges, 2 * span[0]..2 * span[1]));
            let mut memory = Workspace::new(model.bytes(width, height)?)?;
            let image = predict::Image::new(width, height, &pixels, &edges);
            model
                .label(&image, Budget::new(), &mut labels[span[0]..span[1]], &mut memory)
                .map_err(|error| error.at(index))?;
        }
        Ok(labels.into_iter().map(|label| self.costs.classes[usize::from(label)]).collect())
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.costs.check(&self.edge_weights)?;
        let is_allowed =
            !self.edge_weights.is_empty() && self.edge_weights.iter().all(|&weight| weight >= 0.0);
        require(is_allowed, ErrorKind::Argument, c"there must be edge weights, and none may be negative")
    }

    fn suits(&self, images: &Images) -> Result<()> {
        self.check()?;
        let refuse = |cause, needed| Err(Error::new(ErrorKind::Buffer, cause).needing(needed));
        if images.pixels.features() != self.costs.features() {
            return refuse(c"the model has another number of features for a pixel", self.costs.features());
        }
        if images.edge_features() + 1 != self.edge_weights.len() {
            return refuse(
                c"the model has another number of features for an edge",
                self.edge_weights.len() - 1,
            );
        }
        Ok(())
    }
}

fn dense(rows: &Rows, span: core::ops::Range<usize>) -> Vec<f64> {
    let mut values = vec![0.0; span.len() * rows.features()];
    for (row, values) in span.zip(values.chunks_exact_mut(rows.features().max(1))) {
        rows.row(row).add_to(1.0, values);
    }
    values
}
