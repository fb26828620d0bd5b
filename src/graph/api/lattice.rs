//! Joins variables into 2D and 3D lattices.

use super::layout::Graph;
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::graph::model::kind::Potential;
use crate::graph::model::spec::MAX_CAPACITY;
use crate::numeric::real::Real;

/// A box of cells, numbered with x fastest, then y, then z, and which of them are neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lattice {
    extents: [usize; 3],
    /// The most axes along which neighbours differ.
    axes: usize,
}

impl Lattice {
    /// A lattice in which an inner cell has `neighbours` neighbours: 4 or 8 with a depth of 1, or
    /// else 6, 18 or 26.
    ///
    /// # Errors
    /// Another number of neighbours, no cells, or more than a graph can hold.
    pub const fn new(width: usize, height: usize, depth: usize, neighbours: usize) -> Result<Self> {
        let axes = match (neighbours, depth) {
            (4, 1) | (6, _) => 1,
            (8, 1) | (18, _) => 2,
            (26, _) => 3,
            _ => 0,
        };
        let cells = width.saturating_mul(height).saturating_mul(depth);
        let unknown = cause!("a cell has 4 or 8 neighbours at a depth of 1, or else 6, 18 or 26");
        match (require(axes > 0, ErrorKind::Argument, unknown), cells > 0 && cells <= MAX_CAPACITY) {
            (Err(error), _) => Err(error),
            (_, false) => Err(Error::new(ErrorKind::Size, cause!("a lattice has 1 to 2147483647 cells"))),
            _ => Ok(Self { extents: [width, height, depth], axes }),
        }
    }

    /// How many cells there are.
    pub const fn cells(&self) -> usize {
        self.extents[0] * self.extents[1] * self.extents[2]
    }

    /// How many pairs of neighbours there are.
    pub fn edge_count(&self) -> usize {
        let pairs = |step: [isize; 3]| (0..3).map(move |axis| self.extents[axis] - step[axis].unsigned_abs());
        self.steps().map(|step| pairs(step).product()).fold(0, usize::saturating_add)
    }

    /// The steps to the neighbours that have higher numbers.
    fn steps(self) -> impl Iterator<Item = [isize; 3]> + Clone {
        let forward = (14..27).map(|code| [code % 3 - 1, code / 3 % 3 - 1, code / 9 - 1]);
        forward.filter(move |&step| axes_of(step) <= self.axes)
    }

    /// Each pair of neighbouring cells, with the number of axes along which they differ: 1 across a
    /// face, 2 across an edge and 3 across a corner. Pairs ascend by first cell, then by second.
    pub fn edges(self) -> impl Iterator<Item = ([u32; 2], usize)> + Clone {
        (0..self.cells()).flat_map(move |cell| {
            // In here, the compiler sees that no divisor is 0.
            let [width, height] = [self.extents[0].max(1), self.extents[1].max(1)];
            let place = [cell % width, cell / width % height, cell / width / height];
            self.steps().filter_map(move |step| {
                let along = |axis: usize| {
                    place[axis].checked_add_signed(step[axis]).filter(|&to| to < self.extents[axis])
                };
                let other = (along(2)? * height + along(1)?) * width + along(0)?;
                Some(([cell as u32, other as u32], axes_of(step)))
            })
        })
    }
}

fn axes_of(step: [isize; 3]) -> usize {
    step.iter().filter(|&&along| along != 0).count()
}

impl<T: Real> Graph<'_, T> {
    /// Adds a factor for each pair of neighbours, in the order of [`Lattice::edges`], and returns the
    /// number of the first. Cell 0 is variable `first`. `weights` are for neighbours across a face,
    /// an edge and a corner.
    ///
    /// # Errors
    /// Too few variables, or those of [`Self::add_edges`].
    pub fn add_lattice(
        &mut self,
        first: u32,
        lattice: Lattice,
        potential: Potential<T>,
        weights: [T; 3],
    ) -> Result<u32> {
        let fits = lattice.cells().saturating_add(first as usize) <= self.variable_count();
        require(fits, ErrorKind::Argument, cause!("the lattice has more cells than there are variables"))?;
        let weighted =
            move |(cells, axes): ([u32; 2], usize)| (cells.map(|cell| first + cell), weights[(axes + 2) % 3]);
        self.add_weighted_edges(lattice.edges().map(weighted), potential)
    }
}
