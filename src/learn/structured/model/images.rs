//! The input of a grid model.

use std::vec;
use std::vec::Vec;

use crate::error::{Error, ErrorKind, Result, require};
use crate::learn::Rows;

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

    pub(crate) fn edge_features(&self) -> usize {
        self.edges.map_or(0, |edges| edges.features())
    }

    /// Checks the images, and gives the first pixel of each and then the number of pixels.
    pub(crate) fn starts(&self) -> Result<Vec<usize>> {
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
