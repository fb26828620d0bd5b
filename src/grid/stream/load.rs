//! Turns a block of the caller's rows into message units and edge factors, in the window's layout, and
//! clears the messages.

use super::Stream;
use super::rows::{Rows, base};
use super::width::Width;
use super::window::{Block, Entry};
use crate::grid::layout::geometry::Place;
use crate::grid::problem::cost::Cost;
use crate::grid::problem::message::Arithmetic;
use crate::grid::problem::spec::{CostType, FREE, MASKED};
use crate::memory::fault::broken;
use crate::memory::slices::{Access, cast_mut, row_mut};
use crate::numeric::simd::MAX_LANES;

#[inline(always)]
pub(super) fn load<C: Cost, V: Width>(stream: &mut Stream, block: Block) {
    let Stream { rows, format, window, factors, scratch, .. } = stream;
    let (shape, scale) = (window.shape, C::scale::<V::Units>(format.exponent));
    let (entries, factors): (&mut [Entry<V>], &mut [[V; 4]]) = (cast_mut(window.entries), cast_mut(factors));
    let units: &mut [V::Element] = row_mut(cast_mut(scratch), 0, shape.labels);
    let (weight_scale, ceiling) = (format.weight_scale(), V::element(V::Units::CEILING));
    // An infinite f32 cost reaches the ceiling by itself.
    let forbids = rows.forbids && C::TYPE != CostType::F32;

    for strip in 0..block.rows.div_ceil(V::LANES) {
        // Where the row above the strip, its own rows and the one below start in the ring.
        let starts: [Option<usize>; MAX_LANES + 2] = core::array::from_fn(|row| {
            let y = (block.first + strip * V::LANES + row).checked_sub(1);
            y.filter(|&y| y < block.first + block.rows).map(|y| rows.slot(y) * shape.width)
        });
        for step in 0..shape.steps() {
            let (place, mut edges) = (Place { strip, step }, [V::zeroed(); 4]);
            let out = row_mut(entries, shape.index(place), shape.labels);
            out.fill([V::zeroed(); 3]);
            for lane in shape.lanes(place, block.rows).filter(|&lane| lane < V::LANES) {
                let Some(&[above, Some(start), below]) = starts.get(lane..lane + 3) else {
                    return broken(());
                };
                let (x, y) = (step - lane, block.first + strip * V::LANES + lane);
                let (costs, cell) = rows.cell::<C>(start + x);
                if cell == MASKED {
                    continue;
                }
                let base = base(costs, cell);
                for (label, (units, &cost)) in (0..).zip(units.iter_mut().zip(costs)) {
                    let is_forbidden =
                        (forbids & (cost == C::FORBIDDEN)) | ((cell != FREE) & (cell != label));
                    *units = if is_forbidden { ceiling } else { V::element(cost.units(base, scale)) };
                }
                for (out, &units) in out.iter_mut().zip(&*units) {
                    out[0].set(lane, units);
                }
                let neighbours = Neighbours { x, start, above, below, is_last_row: y + 1 == rows.height };
                for (edge, weight) in edges.iter_mut().zip(neighbours.weights(rows)) {
                    let factor = match rows.weights {
                        [] => V::Units::mask(weight > 0.0),
                        _ => V::Units::clip(weight * weight_scale),
                    };
                    edge.set(lane, V::element(factor));
                }
            }
            factors.set(shape.index(place), edges);
        }
    }
}

/// A cell, and where the rows around it start in the ring.
struct Neighbours {
    x: usize,
    start: usize,
    above: Option<usize>,
    below: Option<usize>,
    is_last_row: bool,
}

impl Neighbours {
    /// The weights of the edges to the left, up, right and down; 0 where there is none. The cell below
    /// the window may turn out to be masked, and then nothing counts the message that it is sent.
    #[inline(always)]
    fn weights(&self, rows: &Rows) -> [f32; 4] {
        let (x, here) = (self.x, self.start + self.x);
        let edge = |other: usize, owner: usize, side| match rows.state(other) {
            MASKED => 0.0,
            _ => rows.weight(owner, side),
        };
        [
            if x > 0 { edge(here - 1, here - 1, 0) } else { 0.0 },
            self.above.map_or(0.0, |above| edge(above + x, above + x, 1)),
            if x + 1 < rows.width { edge(here + 1, here, 0) } else { 0.0 },
            if self.is_last_row { 0.0 } else { edge(self.below.map_or(here, |below| below + x), here, 1) },
        ]
    }
}
