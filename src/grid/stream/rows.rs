//! The caller's rows as they came, for as long as the window holds them.

use super::window::Block;
use crate::api::view::Volume;
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::grid::certificate::energy::Energy;
use crate::grid::problem::check::{check_cells, check_costs, check_weight};
use crate::grid::problem::cost::Cost;
use crate::grid::problem::pair::Pair;
use crate::grid::problem::spec::{CostType, FREE, MASKED};
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, cast, cast_mut, row, row_mut};
use crate::numeric::enclosure::Enclosure;
use crate::numeric::scalar::smaller;
use crate::numeric::vector::copy;

/// One row of a grid.
#[derive(Clone, Copy, Debug)]
pub struct Row<'a, C> {
    costs: Volume<'a, C>,
    cells: Option<&'a [u16]>,
    weights: Option<[&'a [f32]; 2]>,
}

impl<'a, C> Row<'a, C> {
    /// A row of free cells with 1 x width x labels `costs`, whose edges have a weight of 1.
    pub const fn new(costs: Volume<'a, C>) -> Self {
        Self { costs, cells: None, weights: None }
    }

    /// The same row with cells as in [`Grid::set_cells`](crate::grid::Grid::set_cells).
    #[must_use]
    pub const fn cells(self, cells: &'a [u16]) -> Self {
        Self { cells: Some(cells), ..self }
    }

    /// The same row with weights as in [`Grid::set_edge_weights`](crate::grid::Grid::set_edge_weights).
    /// None may be above [`Spec::max_edge_weight`](crate::grid::Spec::max_edge_weight).
    #[must_use]
    pub const fn edge_weights(self, right: &'a [f32], down: &'a [f32]) -> Self {
        Self { weights: Some([right, down]), ..self }
    }
}

/// A ring of the window's rows, and the one above them.
pub(super) struct Rows<'a> {
    pub width: usize,
    pub height: usize,
    pub labels: usize,
    pub capacity: usize,
    pub cost_type: CostType,
    /// Whether the largest value of the cost type forbids a label.
    pub forbids: bool,
    pub max_edge_weight: f32,
    pub pair: Pair,
    /// The caller's table; empty if there is none.
    pub table: &'a mut [f32],
    pub costs: &'a mut [u8],
    pub cells: &'a mut [u16],
    /// Of each cell's edges to the right and downward; empty if edges have no weights.
    pub weights: &'a mut [[f32; 2]],
}

/// What the committed rows cost.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub energy: Energy,
    /// Each cell's cheapest cost.
    bases: Energy,
    /// The weights of all edges, if it matters.
    edges: Enclosure,
    /// Whether some cell has no allowed label.
    pub infeasible: bool,
}

impl Sums {
    /// The sum of each term's cheapest cost.
    pub fn cheapest(&self, pair: &Pair) -> Enclosure {
        self.bases.total(pair) + self.edges * pair.floor
    }
}

impl Rows<'_> {
    pub fn store<C: Cost>(&mut self, y: usize, given: &Row<C>) -> Result<()> {
        let Self { width, labels, .. } = *self;
        self.cost_type.require::<C>()?;
        let strides = given.costs.strides(1, width, labels)?;
        check_costs(given.costs.data, [1, width, labels], strides)?;
        let short =
            |needed| Error::new(ErrorKind::Buffer, cause!("an array is shorter than a row")).needing(needed);
        let cells = given.cells.map(|cells| cells.get(..width).ok_or(short(width))).transpose()?;
        check_cells(cells.unwrap_or_default(), 0, labels)?;
        let mut weights: [&[f32]; 2] = [&[], &[]];
        if let Some(given) = given.weights {
            require(
                !self.weights.is_empty(),
                ErrorKind::State,
                cause!("the grid was set up without edge weights"),
            )?;
            let lengths = [width - 1, if y + 1 < self.height { width } else { 0 }];
            for ((weights, given), length) in weights.iter_mut().zip(given).zip(lengths) {
                *weights = given.get(..length).ok_or(short(length))?;
                for (index, &weight) in weights.iter().enumerate() {
                    check_weight(weight, &self.pair)
                        .and_then(|()| self.admit(weight))
                        .map_err(|e| e.at(index))?;
                }
            }
        } else if !self.weights.is_empty() {
            self.admit(1.0)?;
        }

        let slot = self.slot(y);
        let kept = row_mut(cast_mut::<_, C>(self.costs), slot, width * labels);
        for (x, kept) in kept.chunks_exact_mut(labels.max(1)).enumerate() {
            let cell = given.costs.data.get(x * strides[1]..).or_broken();
            match strides[2] {
                0 | 1 => copy(kept, cell),
                stride => {
                    kept.iter_mut().zip(cell.iter().step_by(stride)).for_each(|(kept, &cost)| *kept = cost)
                }
            }
        }
        let kept = row_mut(self.cells, slot, width);
        kept.fill(FREE);
        copy(kept, cells.unwrap_or_default());
        if !self.weights.is_empty() {
            for (x, kept) in row_mut(self.weights, slot, width).iter_mut().enumerate() {
                *kept = weights.map(|weights| weights.get(x).map_or(1.0, |&weight| weight));
            }
        }
        Ok(())
    }

    fn admit(&self, weight: f32) -> Result<()> {
        let heavy = cause!("an edge weight is above the spec's max_edge_weight");
        require(weight <= self.max_edge_weight, ErrorKind::Argument, heavy)
    }

    #[inline(always)]
    pub fn slot(&self, y: usize) -> usize {
        y.checked_rem(self.capacity).or_broken()
    }

    /// The costs and the state of the cell at this index of the ring.
    #[inline(always)]
    pub fn cell<C: Cost>(&self, index: usize) -> (&[C], u16) {
        (row(cast(self.costs), index, self.labels), self.state(index))
    }

    #[inline(always)]
    pub fn state(&self, index: usize) -> u16 {
        self.cells.at(index)
    }

    /// It is 1 if edges have no weights, and left of the ring's first cell.
    #[inline(always)]
    pub fn weight(&self, index: usize, side: usize) -> f32 {
        self.weights.get(index).and_then(|weights| weights.get(side)).map_or(1.0, |&weight| weight)
    }

    /// Adds a block's committed rows to the `sums`. `labels` starts with the row above them.
    pub fn evaluate<C: Cost>(&self, block: Block, labels: &[u16], sums: &mut Sums) {
        let width = self.width;
        for (index, y) in (block.first..block.end()).enumerate() {
            let (start, above) = (self.slot(y) * width, self.slot(y + self.capacity - 1) * width);
            let mut left = MASKED;
            for (x, (&label, &up)) in
                row(labels, index + 1, width).iter().zip(row(labels, index, width)).enumerate()
            {
                let (costs, cell) = self.cell::<C>(start + x);
                if label != MASKED {
                    let base = base(costs, cell);
                    sums.infeasible |= self.forbids && base == C::FORBIDDEN;
                    sums.bases.add_costs(&[base]);
                    sums.energy.add_costs(&[costs.at(label.into())]);
                    let weights = [self.weight((start + x).wrapping_sub(1), 0), self.weight(above + x, 1)];
                    for (behind, weight) in [left, up].into_iter().zip(weights) {
                        sums.energy.add_pair::<C>(
                            &self.pair,
                            self.table,
                            self.labels,
                            [behind, label],
                            weight,
                        );
                        if self.pair.floor != 0.0 && behind != MASKED {
                            sums.edges += f64::from(weight);
                        }
                    }
                }
                left = label;
            }
        }
    }
}

/// The cheapest cost that a cell may take.
#[inline(always)]
pub(super) fn base<C: Cost>(costs: &[C], cell: u16) -> C {
    costs
        .get(usize::from(cell))
        .map_or_else(|| costs.iter().copied().fold(C::FORBIDDEN, smaller), |&cost| cost)
}
