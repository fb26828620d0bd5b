//! What a grid is before it has costs: its size, its smoothness and its number formats.

use super::lattice::Lattice;
use super::neighbours::Neighbours;
use crate::error::{ErrorKind, Result, cause, require};
use crate::numeric::simd::Instructions;

/// The most labels that a grid can have.
pub(crate) const MAX_LABELS: usize = 4096;
/// The most cells that a grid can have.
pub(crate) const MAX_CELLS: usize = 1 << 30;
/// In [`Grid::set_cells`](crate::grid::Grid::set_cells): the solver chooses the cell's label.
pub const FREE: u16 = 0xfffe;
/// In [`Grid::set_cells`](crate::grid::Grid::set_cells): the cell and its edges are no part of the
/// problem. It is also the label that such a cell gets.
pub const MASKED: u16 = 0xffff;

/// The cost of labels `a` and `b` on neighbouring cells, before weights.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Smoothness<'a> {
    /// 1 if `a != b`.
    Potts,
    /// `min(|a - b|, truncate)`.
    Linear {
        /// The distance past which the cost stops rising; it may be infinite.
        truncate: f64,
    },
    /// `min(|a - b|, truncate)^2`.
    Quadratic {
        /// The distance past which the cost stops rising; it may be infinite.
        truncate: f64,
    },
    /// `table[a * labels + b]`, where `a` comes first in raster order. `+inf` forbids the pair.
    Table(&'a [f32]),
}

/// The type of the costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CostType {
    /// `u8`
    U8,
    /// `u16`
    U16,
    /// `f32`
    F32,
}

impl CostType {
    pub(crate) const fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 => 2,
            Self::F32 => 4,
        }
    }
}

/// The width of the fixed-point messages. Narrow ones are smaller and faster; wide ones hold a
/// wider range of weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum MessageWidth {
    /// `i16`
    I16 = 16,
    /// `i32`
    I32 = 32,
    /// `i64`
    I64 = 64,
}

impl MessageWidth {
    pub(crate) const fn wider(self) -> Option<Self> {
        match self {
            Self::I16 => Some(Self::I32),
            Self::I32 => Some(Self::I64),
            Self::I64 => None,
        }
    }

    pub(crate) const fn bytes(self) -> usize {
        self as usize / 8
    }
}

/// Everything about a grid that is fixed at set-up.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Spec<'a> {
    /// Cells in a row.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Slices; 1 for an image. Every array of a volume holds `depth * height` rows, slice after slice.
    pub depth: usize,
    /// The cells that edges join; four by default.
    pub neighbours: Neighbours,
    /// Labels for each cell, at most 4,096.
    pub labels: usize,
    /// The type of the costs.
    pub costs: CostType,
    /// The shape of the cost between neighbours.
    pub smoothness: Smoothness<'a>,
    /// Multiplies the smoothness. It may be negative.
    pub weight: f64,
    /// The width of the messages; `None` takes the narrowest that suits the weight, and at least 32 bits
    /// for `f32` costs or more than four neighbours.
    pub messages: Option<MessageWidth>,
    /// Makes room for edge weights, as from [`Grid::set_guide`](crate::grid::Grid::set_guide).
    pub edge_weights: bool,
    /// The largest edge weight that will come, which decides the width of the messages; 1 by default.
    pub max_edge_weight: f32,
    /// Makes room for [`Grid::confidence`](crate::grid::Grid::confidence), and computes it. That needs messages,
    /// so the grid does not use max-flow.
    pub confidence: bool,
    /// Reads the largest integer cost, 255 or 65535, as `+inf`.
    pub max_cost_forbids: bool,
    /// Passes messages even where max-flow could solve the grid.
    pub force_trws: bool,
    /// The vector instructions; `None` takes the fastest.
    pub instructions: Option<Instructions>,
}

impl<'a> Spec<'a> {
    /// A grid with Potts smoothness of weight 1.
    pub const fn new(width: usize, height: usize, labels: usize, costs: CostType) -> Self {
        Self {
            width,
            height,
            depth: 1,
            neighbours: Neighbours::Four,
            labels,
            costs,
            smoothness: Smoothness::Potts,
            weight: 1.0,
            messages: None,
            edge_weights: false,
            max_edge_weight: 1.0,
            confidence: false,
            max_cost_forbids: false,
            force_trws: false,
            instructions: None,
        }
    }

    /// The same grid with another smoothness and weight.
    #[must_use]
    pub const fn smooth(self, smoothness: Smoothness<'a>, weight: f64) -> Self {
        Self { smoothness, weight, ..self }
    }

    /// The same grid with other neighbours.
    #[must_use]
    pub const fn neighbours(self, neighbours: Neighbours) -> Self {
        Self { neighbours, ..self }
    }

    /// A volume of so many slices of this size, with these neighbours.
    #[must_use]
    pub const fn volume(self, depth: usize, neighbours: Neighbours) -> Self {
        Self { depth, neighbours, ..self }
    }

    pub(crate) const fn lattice(&self) -> Lattice {
        Lattice { width: self.width, height: self.height, depth: self.depth, neighbours: self.neighbours }
    }

    /// The number of cells, or `usize::MAX` if there are more.
    pub(crate) const fn cells(&self) -> usize {
        self.width.saturating_mul(self.height).saturating_mul(self.depth)
    }

    /// The same grid with messages of this width.
    #[must_use]
    pub const fn messages(self, width: MessageWidth) -> Self {
        Self { messages: Some(width), ..self }
    }

    /// The narrowest messages that are used unless the caller asks for narrower.
    pub(crate) fn default_width(&self) -> MessageWidth {
        if self.costs == CostType::F32 || self.neighbours.sides() > 2 {
            MessageWidth::I32
        } else {
            MessageWidth::I16
        }
    }

    pub(crate) fn check_size(&self) -> Result<()> {
        let Self { depth, labels, .. } = *self;
        require(self.cells() > 0, ErrorKind::Size, cause!("the width, height and depth must be at least 1"))?;
        require(self.cells() <= MAX_CELLS, ErrorKind::Size, cause!("a grid has at most 2^30 cells"))?;
        require(
            depth == 1 || self.neighbours.joins_slices(),
            ErrorKind::Argument,
            cause!("a volume has 6, 18 or 26 neighbours"),
        )?;
        require((1..=MAX_LABELS).contains(&labels), ErrorKind::Size, cause!("a grid has 1 to 4096 labels"))
    }
}
