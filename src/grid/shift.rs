//! Moves what is stored for each cell by (dx, dy), in place, in the skewed layout.

use bytemuck::Pod;

use super::geometry::{Direction, Geometry, Place};
use crate::simd::{LANES, Lanes};

/// Cell (x, y) takes the values of (x - dx, y - dy), or `vacant` if that is outside the grid.
/// `array` has `depth` rows of lanes for each step.
pub(super) fn shift<T: Pod>(
    geometry: &Geometry,
    array: &mut [Lanes<T>],
    depth: usize,
    [dx, dy]: [isize; 2],
    vacant: T,
) {
    let (width, height) = (geometry.width as isize, geometry.height as isize);
    let (dx, dy) = (dx.max(-width).min(width), dy.max(-height).min(height));
    // A step draws its first `lanes` lanes from one strip, and the rest from the strip below that.
    let (strips, lanes) = (dy.div_euclid(LANES as isize), dy.rem_euclid(LANES as isize));
    let origins = [(strips + 1, dx + lanes - LANES as isize), (strips, dx + lanes)];

    // Nothing may be overwritten before it is read.
    let against = |motion: isize| if motion > 0 { Direction::Backward } else { Direction::Forward };
    let (strip_order, step_order) = (against(dy), against(origins[usize::from(strips >= 0)].1));

    for strip in (0..geometry.strips).map(|order| strip_order.nth(order, geometry.strips)) {
        for step in (0..geometry.steps).map(|order| step_order.nth(order, geometry.steps)) {
            let kept = Lanes::from_fn(|lane| {
                let (x, y) = (step as isize - lane as isize, (strip * LANES + lane) as isize);
                let inside = |x, y| (0..width).contains(&x) && (0..height).contains(&y);
                inside(x, y) && inside(x - dx, y - dy)
            });
            let sources = origins.map(|(strips, steps)| {
                let place = Place {
                    strip: strip.checked_add_signed(-strips)?,
                    step: step.checked_add_signed(-steps)?,
                };
                (place.strip < geometry.strips && place.step < geometry.steps).then(|| geometry.index(place))
            });
            let target = geometry.index(Place { strip, step });
            for row in 0..depth {
                let read = |source: Option<usize>| {
                    source.and_then(|source| array.get(source * depth + row).copied())
                };
                let window = sources.map(|source| read(source).unwrap_or(Lanes::splat(vacant)).0);
                let moved = window.as_flattened().get(LANES - lanes as usize..).and_then(<[T]>::first_chunk);
                if let Some((&moved, out)) = moved.zip(array.get_mut(target * depth + row)) {
                    *out = Lanes(moved).zip(kept, |value, kept| if kept { value } else { vacant });
                }
            }
        }
    }
}
