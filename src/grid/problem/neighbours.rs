//! Which cells are joined by an edge.

/// The offset from a cell to a neighbour, in slices, rows and columns.
pub(crate) type Offset = [i8; 3];

/// The neighbours of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Neighbours {
    /// In an image, the cells that share a side.
    Four = 4,
    /// In an image, the cells that share a side or a corner.
    Eight = 8,
    /// In a volume, the cells that share a face.
    Six = 6,
    /// In a volume, the cells that share a face or an edge.
    Eighteen = 18,
    /// In a volume, the cells that share a face, an edge or a corner.
    TwentySix = 26,
}

/// The first two sides of every neighbourhood.
pub(crate) const ROW_AND_COLUMN: [Offset; 2] = [[0, 0, 1], [0, 1, 0]];
const IN_IMAGES: &[Offset] = &[[0, 0, 1], [0, 1, 0], [0, 1, 1], [0, 1, -1]];
#[rustfmt::skip]
const IN_VOLUMES: &[Offset] = &[
    [0, 0, 1], [0, 1, 0], [1, 0, 0],
    [0, 1, 1], [0, 1, -1], [1, 0, 1], [1, 0, -1], [1, 1, 0], [1, -1, 0],
    [1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1],
];

impl Neighbours {
    /// The neighbourhood of so many cells, if there is one.
    pub const fn from_count(count: usize) -> Option<Self> {
        match count {
            4 => Some(Self::Four),
            8 => Some(Self::Eight),
            6 => Some(Self::Six),
            18 => Some(Self::Eighteen),
            26 => Some(Self::TwentySix),
            _ => None,
        }
    }

    /// The offsets to the half of the neighbours that come later in raster order. A cell's edge
    /// weights are given in this order.
    #[inline]
    pub const fn offsets(self) -> &'static [[i8; 3]] {
        let all = if self.joins_slices() { IN_VOLUMES } else { IN_IMAGES };
        if let Some((offsets, _)) = all.split_at_checked(self.sides()) { offsets } else { all }
    }

    /// The number and the offset of each side after the row and the column.
    #[inline(always)]
    pub(crate) fn further_sides(self) -> impl Iterator<Item = (usize, Offset)> {
        (2..).zip(self.offsets().get(2..).unwrap_or_default().iter().copied())
    }

    /// The number of offsets.
    #[inline(always)]
    pub(crate) const fn sides(self) -> usize {
        self as usize / 2
    }

    /// Whether it is for volumes.
    #[inline(always)]
    pub const fn joins_slices(self) -> bool {
        !matches!(self, Self::Four | Self::Eight)
    }

    #[inline(always)]
    pub(crate) const fn has_diagonals(self) -> bool {
        !matches!(self, Self::Four | Self::Six)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_offsets_and_their_opposites_are_the_neighbourhood() {
        for (count, depth, most_axes) in [(4, 0, 1), (8, 0, 2), (6, 1, 1), (18, 1, 2), (26, 1, 3)] {
            let offsets = Neighbours::from_count(count).unwrap().offsets();
            assert!(offsets.iter().all(|&offset| offset > [0; 3]));
            let found: BTreeSet<_> = offsets.iter().flat_map(|&it| [it, it.map(|step| -step)]).collect();
            let cube = (0..27i8).map(|code| [code / 9 - 1, code / 3 % 3 - 1, code % 3 - 1]);
            let is_near =
                |it: &Offset| (1..=most_axes).contains(&it.iter().map(|step| step.abs()).sum::<i8>());
            assert_eq!(found, cube.filter(|it| it[0].abs() <= depth && is_near(it)).collect());
            assert_eq!(2 * offsets.len(), count);
        }
    }
}
