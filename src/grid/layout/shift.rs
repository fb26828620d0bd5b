//! Moves what is stored for each cell by (dx, dy), in place, in the skewed layout.

use bytemuck::{Pod, Zeroable, bytes_of_mut};

use super::geometry::{Direction, Geometry, Place};
use crate::grid::problem::lattice::Lattice;
use crate::memory::slices::{cast, cast_mut, span_mut};
use crate::numeric::simd::{LANES, Lanes};

/// In each slice, cell (x, y) takes the values of (x - dx, y - dy), or `vacant` if that is outside the grid.
/// `array` has `depth` rows of lanes for each step.
pub(crate) fn shift<T: Pod>(
    geometry: &Geometry,
    array: &mut [Lanes<T>],
    depth: usize,
    motion: [isize; 2],
    vacant: T,
) {
    let image = Geometry::new(Lattice { depth: 1, ..geometry.lattice }, geometry.labels);
    for slice in array.chunks_mut((geometry.slice_strips * geometry.steps * depth).max(1)) {
        shift_image(&image, slice, depth, motion, vacant);
    }
}

fn shift_image<T: Pod>(
    geometry: &Geometry,
    array: &mut [Lanes<T>],
    depth: usize,
    [dx, dy]: [isize; 2],
    vacant: T,
) {
    let values: &mut [T] = cast_mut(array);
    let [width, height, skew] =
        [geometry.lattice.width, geometry.lattice.height, geometry.skew].map(|it| it as isize);
    let (dx, dy) = (dx.max(-width).min(width), dy.max(-height).min(height));
    // A step draws its first `lanes` lanes from one strip, and the rest from the strip below that.
    let (strips, lanes) = (dy.div_euclid(LANES as isize), dy.rem_euclid(LANES as isize));
    let origins = [(strips + 1, dx + skew * (lanes - LANES as isize)), (strips, dx + skew * lanes)];

    // Nothing may be overwritten before it is read.
    let against = |motion: isize| if motion > 0 { Direction::Backward } else { Direction::Forward };
    let (strip_order, step_order) = (against(dy), against(origins[usize::from(strips >= 0)].1));

    // The columns and rows whose cells have a source.
    let (columns, rows) = (dx.max(0)..width.min(width + dx), dy.max(0)..height.min(height + dy));
    let (mut kept, mut masks, mut rest) = (0..0, [Lanes::<T>::zeroed(); 2], Lanes::splat(vacant));
    for strip in (0..geometry.strips).map(|order| strip_order.nth(order, geometry.strips)) {
        for step in (0..geometry.steps).map(|order| step_order.nth(order, geometry.steps)) {
            let (x, y) = (step as isize, (strip * LANES) as isize);
            let lane_before = |column: isize| ((x - column) >> (skew - 1)) + 1;
            let first = lane_before(columns.end).max(rows.start - y).max(0);
            let end = lane_before(columns.start).min(rows.end - y).min(LANES as isize);
            if core::mem::replace(&mut kept, first..end) != kept {
                (masks, rest) = ([Lanes::zeroed(); 2], Lanes::splat(vacant));
                for lane in kept.clone() {
                    let (mask, lane) = (&mut masks[usize::from(lane >= lanes)], lane as usize % LANES);
                    bytes_of_mut(&mut mask.0[lane]).fill(0xff);
                    rest.0[lane] = T::zeroed();
                }
            }
            let sources = origins.map(|(strips, steps)| {
                let place = Place {
                    strip: strip.checked_add_signed(-strips)?,
                    step: step.checked_add_signed(-steps)?,
                };
                (place.strip < geometry.strips && place.step < geometry.steps).then(|| geometry.index(place))
            });
            // Each row is read where it lies, out of step with the lanes. The masks drop what comes with it.
            let target = geometry.index(Place { strip, step }) * depth * LANES;
            let [upper, lower] = sources.map(|source| source.map_or(target, |source| source * depth * LANES));
            let starts = [upper + LANES - lanes as usize, lower.wrapping_sub(lanes as usize)];
            // Rows go the same way as steps, so that the processor sees one stream to fetch ahead.
            for row in (0..depth).map(|order| step_order.nth(order, depth) * LANES) {
                let mut moved = rest;
                add_masked(&mut moved, values, starts[0] + row, &masks[0]);
                add_masked(&mut moved, values, starts[1].wrapping_add(row), &masks[1]);
                if let Some(out) = span_mut(values, target + row, LANES).first_chunk_mut() {
                    *out = moved.0;
                }
            }
        }
    }
}

/// Adds the bits of the values from `start` on that `mask` has. Those outside the array are 0.
#[inline(always)]
fn add_masked<T: Pod>(out: &mut Lanes<T>, values: &[T], start: usize, mask: &Lanes<T>) {
    let at_end;
    let row = match values.get(start..).and_then(<[T]>::first_chunk::<LANES>) {
        Some(row) => row,
        None => {
            at_end = read_at_end(values, start);
            &at_end.0
        }
    };
    let (row, mask) = (cast::<T, Lanes<u16>>(row), cast::<T, Lanes<u16>>(&mask.0));
    for ((out, &row), &mask) in cast_mut::<T, Lanes<u16>>(&mut out.0).iter_mut().zip(row).zip(mask) {
        *out = *out + (row & mask);
    }
}

#[cold]
fn read_at_end<T: Pod>(values: &[T], start: usize) -> Lanes<T> {
    Lanes::from_fn(|lane| values.get(start.wrapping_add(lane)).map_or(T::zeroed(), |&value| value))
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::grid::Neighbours;
    use crate::grid::fixture::{skew, unskew};

    #[test]
    fn a_shift_is_a_translation() {
        for (depth, neighbours) in [(1, Neighbours::Four), (2, Neighbours::Eighteen)] {
            let geometry = Geometry::new(Lattice { width: 6, height: 35, depth, neighbours }, 1);
            let numbers: Vec<u16> = (1..=geometry.lattice.cells() as u16).collect();
            for (dx, dy) in [-7, -2, 0, 1, 5].into_iter().flat_map(|dx| (-36..=36).map(move |dy| (dx, dy))) {
                let mut skewed = skew(&geometry, &numbers);
                shift(&geometry, &mut skewed, 1, [dx, dy], 0);
                for (cell, found) in (0..).zip(unskew(&geometry, &skewed)) {
                    let is_inside =
                        (0..6).contains(&(cell % 6 - dx)) && (0..35).contains(&(cell / 6 % 35 - dy));
                    assert_eq!(
                        found as isize,
                        if is_inside { cell - 6 * dy - dx + 1 } else { 0 },
                        "{dx} {dy}"
                    );
                }
            }
        }
    }
}
