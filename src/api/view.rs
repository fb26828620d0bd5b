//! The caller's images and volumes, with their strides.

use crate::error::{Error, ErrorKind, Result, cause};

/// Height x width x channels values. In a cost volume the channels are the labels.
#[derive(Clone, Copy, Debug)]
pub struct Volume<'a, T> {
    pub(crate) data: &'a [T],
    /// Row, column and channel strides.
    strides: Option<[usize; 3]>,
}

impl<'a, T> Volume<'a, T> {
    /// Channel-last values with no padding.
    pub const fn packed(data: &'a [T]) -> Self {
        Self { data, strides: None }
    }

    /// Values at `y * row + x * column + c * channel`, counted in elements.
    pub const fn strided(data: &'a [T], row: usize, column: usize, channel: usize) -> Self {
        Self { data, strides: Some([row, column, channel]) }
    }

    /// The row, column and channel strides, if the view holds a volume of this size.
    pub(crate) fn strides(&self, height: usize, width: usize, channels: usize) -> Result<[usize; 3]> {
        let strides = self.strides.unwrap_or([width.saturating_mul(channels), channels, 1]);
        check(self.data.len(), [height, width, channels], strides)?;
        Ok(strides)
    }
}

/// Height x width values: `D` is `&[T]` for an input and `&mut [T]` for an output.
#[derive(Clone, Copy, Debug)]
pub struct Plane<D> {
    pub(crate) data: D,
    row_stride: Option<usize>,
}

impl<'a, T> Plane<&'a [T]> {
    /// An input with no padding.
    pub const fn packed(data: &'a [T]) -> Self {
        Self { data, row_stride: None }
    }

    /// An input whose rows start `row` elements apart.
    pub const fn strided(data: &'a [T], row: usize) -> Self {
        Self { data, row_stride: Some(row) }
    }
}

impl<'a, T> Plane<&'a mut [T]> {
    /// An output with no padding.
    pub const fn packed_mut(data: &'a mut [T]) -> Self {
        Self { data, row_stride: None }
    }

    /// An output whose rows start `row` elements apart. The padding is left alone.
    pub const fn strided_mut(data: &'a mut [T], row: usize) -> Self {
        Self { data, row_stride: Some(row) }
    }
}

impl<T, D: core::ops::Deref<Target = [T]>> Plane<D> {
    /// The row stride, if the view holds a plane of this size.
    pub(crate) fn stride(&self, height: usize, width: usize) -> Result<usize> {
        let stride = self.row_stride.unwrap_or(width);
        check(self.data.len(), [height, width, 1], [stride, 1, 1])?;
        Ok(stride)
    }
}

/// Requires that no two values share an element, and that all lie within `length`.
fn check(length: usize, extents: [usize; 3], strides: [usize; 3]) -> Result<()> {
    let ordered = |a: (usize, usize), b| if a > b { (b, a) } else { (a, b) };
    let (a, b) = ordered((strides[0], extents[0]), (strides[1], extents[1]));
    let (b, c) = ordered(b, (strides[2], extents[2]));
    let (a, b) = ordered(a, b);
    let mut span = 1usize;
    for (stride, extent) in [a, b, c].into_iter().filter(|&(_, extent)| extent > 1) {
        if stride < span {
            return Err(Error::new(ErrorKind::Buffer, cause!("a stride is too short, so values overlap"))
                .needing(span));
        }
        let grown = stride.checked_mul(extent - 1).and_then(|reach| reach.checked_add(span));
        span = grown.ok_or(Error::new(ErrorKind::Size, cause!("the strides overflow the address space")))?;
    }
    if length < span {
        return Err(Error::new(ErrorKind::Buffer, cause!("an array is too short for its size and strides"))
            .needing(span));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;

    #[test]
    fn an_accepted_view_has_its_own_element_for_each_value() {
        let mut accepted = 0;
        for (code, extents) in
            (0..8 * 8 * 8).flat_map(|code| [[2, 3, 2], [1, 2, 3], [3, 1, 1]].map(|extents| (code, extents)))
        {
            let strides = [code % 8, code / 8 % 8, code / 64];
            let count = extents.iter().product();
            let place = |index: usize| {
                index % extents[0] * strides[0]
                    + index / extents[0] % extents[1] * strides[1]
                    + index / extents[0] / extents[1] * strides[2]
            };
            if check(14, extents, strides).is_ok() {
                let mut places: Vec<_> = (0..count).map(place).filter(|&place| place < 14).collect();
                places.sort_unstable();
                places.dedup();
                assert_eq!(places.len(), count);
                accepted += 1;
            }
        }
        assert!(accepted > 400);
    }
}
