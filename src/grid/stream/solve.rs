//! Sweeps a window, and chooses the labels of the rows that it commits.

use super::Stream;
use super::load::load;
use super::width::Width;
use super::window::{Block, Shape, Step, WindowEnergy};
use crate::grid::layout::edges::{Pairs, Penalties};
use crate::grid::layout::geometry::{Direction, Place};
use crate::grid::problem::cost::Cost;
use crate::grid::problem::format::Coupling;
use crate::grid::problem::message::Arithmetic;
use crate::grid::problem::spec::{FREE, MASKED};
use crate::grid::sweep::kernel::{Sender, least};
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, cast, cast_mut, row, row_mut, span_mut};
use crate::numeric::simd::MAX_LANES;
use crate::numeric::vector::copy;

/// Solves the block that starts at the next row to be popped.
pub(super) fn solve<C: Cost, V: Width>(stream: &mut Stream) {
    let (shape, last) = (stream.window.shape, stream.progress.block);
    let block = shape.block(last.end(), stream.rows.height);
    let (above, committed) = stream.labels.split_at_mut_checked(shape.width).or_broken();
    if block.first == 0 {
        above.fill(MASKED);
        stream.seams[0].fill(0);
    } else {
        copy(above, row_mut(committed, last.committing - 1, shape.width));
    }
    for (index, y) in (block.first..block.end()).enumerate() {
        copy(
            row_mut(committed, index, shape.width),
            row(stream.rows.cells, stream.rows.slot(y), shape.width),
        );
    }
    V::run(
        stream.instructions,
        #[inline(always)]
        || load::<C, V>(stream, block),
    );
    sweep::<V>(stream, block);
    stream.instructions.run(
        #[inline(always)]
        || stream.rows.evaluate::<C>(block, stream.labels, &mut stream.progress.sums),
    );
    stream.progress.block = block;
}

#[inline(never)]
fn sweep<V: Width>(stream: &mut Stream, block: Block) {
    let Stream { rows, format, instructions, window, seams: [top, seam], progress, .. } = stream;
    let (shape, instructions) = (window.shape, *instructions);
    let has_table = !rows.table.is_empty();
    let mut terms = Terms::<V> {
        shape,
        pairs: Pairs { instructions, format, labels: shape.labels, units: stream.pair_units, has_table },
        factors: cast(stream.factors),
        weighted: !rows.weights.is_empty(),
        hull: stream.hull,
        scratch: cast_mut(stream.scratch).split_at_mut_checked(shape.labels).or_broken().into(),
        labels: stream.labels,
        committing: 0,
        units: 0,
    };
    for remaining in (0..stream.iterations).rev() {
        let swept = if remaining == 0 { block.committing } else { block.rows };
        V::run(
            instructions,
            #[inline(always)]
            || {
                window.sweep::<V, _, false>(&mut terms, block.rows, seam, &mut || false);
                copy(seam, top);
                terms.committing = if remaining == 0 { block.committing } else { 0 };
                window.sweep::<V, _, true>(&mut terms, swept, seam, &mut || false);
            },
        );
        progress.work += ((block.rows + swept) * shape.width) as u64 * shape.labels as u64;
    }
    core::mem::swap(top, seam);
    progress.units += terms.units;
}

struct Terms<'a, V> {
    shape: Shape,
    pairs: Pairs<'a>,
    factors: &'a [[[V; 2]; 2]],
    weighted: bool,
    hull: &'a mut [u16],
    /// Two vectors for each label.
    scratch: [&'a mut [V]; 2],
    /// The row above the block, then its rows, which start as the states of their cells.
    labels: &'a mut [u16],
    /// The rows whose labels this sweep chooses.
    committing: usize,
    units: i128,
}

impl<V: Width> Terms<'_, V> {
    #[inline(always)]
    fn factors(&self, place: Place, direction: Direction) -> [V; 2] {
        self.factors
            .as_flattened()
            .at(2 * self.shape.index(place) + usize::from(direction == Direction::Forward))
    }

    /// Where the label of a lane's cell is.
    #[inline(always)]
    fn position(&self, place: Place, lane: usize) -> usize {
        (place.strip * V::LANES + lane + 1) * self.shape.width + place.step - lane
    }

    /// Adds to the `scores` the costs of the edges to the labels on the left, or above.
    #[inline(always)]
    fn add_pair_costs(
        &mut self,
        place: Place,
        side: usize,
        [factor, slopes, caps]: [V; 3],
        scores: &mut [V],
    ) {
        let (coupling, reach) = (self.pairs.format.coupling, usize::from(self.pairs.format.reach));
        self.scratch[0].fill(if matches!(coupling, Coupling::Repelling | Coupling::Table) {
            V::zeroed()
        } else {
            caps
        });
        for lane in self.shape.lanes(place, self.committing) {
            let behind = self.position(place, lane) - if side == 0 { 1 } else { self.shape.width };
            let behind = self.labels.at(behind);
            let of_lane = |vector: V| -> i64 { vector.lanes().at(lane).into() };
            if of_lane(factor) == 0 {
                continue;
            }
            if coupling == Coupling::Table {
                V::write_table_row(&self.pairs, (factor, self.weighted), lane, behind, self.scratch[0]);
                continue;
            }
            let (behind, slope, cap) = (usize::from(behind), of_lane(slopes), of_lane(caps));
            let near = self.scratch[0]
                .iter_mut()
                .enumerate()
                .take(behind + reach)
                .skip((behind + 1).saturating_sub(reach));
            for (label, pair) in near {
                let distance = label.abs_diff(behind) as i64;
                let units = match coupling {
                    Coupling::Repelling => cap,
                    Coupling::Quadratic => slope.saturating_mul(distance * distance).min(cap),
                    _ => slope.saturating_mul(distance).min(cap),
                };
                pair.set(lane, V::element(V::Units::narrow(units)));
            }
        }
        for (score, &pair) in scores.iter_mut().zip(&*self.scratch[0]) {
            *score = score.plus_messages(pair);
        }
    }
}

impl<V: Width> WindowEnergy<V> for Terms<'_, V> {
    const ITERATED: bool = true;

    #[inline(always)]
    fn penalties(&self, place: Place, direction: Direction) -> Penalties<V> {
        V::penalties(self.pairs.format, self.factors(place, direction), self.weighted)
    }

    #[inline(always)]
    fn is_linear(&self) -> bool {
        V::IS_ALWAYS_LINEAR || self.pairs.format.coupling == Coupling::Linear
    }

    #[inline(always)]
    fn send(&mut self, place: Place, direction: Direction, low: [V; 2], terms: &mut [[V; 2]]) {
        if self.pairs.format.coupling == Coupling::Potts {
            let sender = Sender::new(low, self.penalties(place, direction));
            for terms in terms {
                *terms = sender.potts(*terms);
            }
            return;
        }
        for (side, (factor, low)) in self.factors(place, direction).into_iter().zip(low).enumerate() {
            for (one_side, terms) in self.scratch[0].iter_mut().zip(&*terms) {
                *one_side = terms[side % 2];
            }
            let [given, sent] = &mut self.scratch;
            V::send(&self.pairs, direction, (given, low), (factor, self.weighted), self.hull, sent);
            for (terms, &sent) in terms.iter_mut().zip(&**sent) {
                terms[side % 2] = sent;
            }
        }
    }

    /// Chooses each label given those behind it and the messages from ahead.
    #[inline(always)]
    fn visit(&mut self, Step { place, scores, low, .. }: Step<V>) {
        let lanes = self.shape.lanes(place, self.committing);
        if lanes.is_empty() {
            return;
        }
        let scores = span_mut(scores, 1, self.shape.labels);
        let (factors, behind) =
            (self.factors(place, Direction::Backward), self.penalties(place, Direction::Backward));
        for (side, factor) in factors.into_iter().enumerate() {
            self.add_pair_costs(
                place,
                side,
                [factor, behind.slopes[side % 2], behind.caps[side % 2]],
                scores,
            );
        }
        let chosen = cheapest(scores, least(scores));
        let lows = low[0].lanes().iter().zip(low[1].lanes());
        let mut units = 0;
        for (lane, (&label, (&row, &column))) in
            chosen.iter().zip(lows).enumerate().take(lanes.end).skip(lanes.start)
        {
            let position = self.position(place, lane);
            let cell = self.labels.at(position);
            if cell != MASKED {
                self.labels.set(position, if cell == FREE { label } else { cell });
                units += row.into() + column.into() - 2 * i64::from(V::OFFSET);
            }
        }
        self.units += i128::from(units);
    }
}

/// Each lane's lowest label whose score is the `least`.
#[inline(always)]
fn cheapest<V: Width>(scores: &[V], least: V) -> [u16; MAX_LANES] {
    let (mut labels, mut searching) = ([0; MAX_LANES], V::splat(1.into()));
    // A byte counts this many.
    for scores in scores.chunks(u8::MAX.into()) {
        let mut passed = V::zeroed();
        for &score in scores {
            searching = searching.min(score - least);
            passed = passed + searching;
        }
        for (label, &passed) in labels.iter_mut().zip(passed.lanes()) {
            *label += passed.into() as u16;
        }
    }
    labels
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::numeric::random::mix;
    use crate::numeric::simd::{LANES, Lanes};

    #[test]
    fn the_cheapest_label_is_the_first_of_the_least_even_past_255() {
        let scores: Vec<_> =
            (0..600).map(|label| Lanes::from_fn(|lane| (mix(label, lane as u64) % 400) as i16)).collect();
        let found = cheapest(&scores, least(&scores));
        for (lane, &found) in found.iter().enumerate().take(LANES) {
            assert_eq!(Some(found), (0..600).min_by_key(|&label| scores[usize::from(label)].0[lane]));
        }
    }
}
