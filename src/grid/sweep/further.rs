//! The sides after the row and the column: diagonal neighbours, and those in other slices.
//!
//! Each of these sides takes an equal share of a cell's belief, and the row and the column split what is left. So
//! the shares sum to the belief, as [the bound](super::kernel) needs.
//!
//! A cell keeps the message that it last sent on each of these sides. Its neighbour behind has just sent this way, and
//! its neighbour ahead last sent the other way, so those two hold the messages that it receives.

use super::kernel::least;
use super::momentum::Packing;
use super::send::send_side;
use super::wavefront::{Pass, Step};
use crate::grid::layout::edges::Edges;
use crate::grid::layout::geometry::{Direction, Geometry, LAST_LANE, Place};
use crate::grid::layout::model::Model;
use crate::grid::primal::decode::add_pair_costs;
use crate::grid::problem::format::Coupling;
use crate::grid::problem::message::Message;
use crate::grid::problem::neighbours::Offset;
use crate::grid::problem::spec::MASKED;
use crate::memory::slices::{cast, cast_mut, row_mut, span, span_mut, split_off};
use crate::numeric::simd::{LANES, Lanes, prefetch};
use crate::numeric::vector::copy;

/// Sends a step's messages on these sides, and returns their part of the bound.
pub(crate) fn send_further<M: Message>(model: &Model, pass: Pass, place: Place, step: Step) -> i128 {
    model.instructions.run(
        #[inline(always)]
        || match pass.extrapolates() {
            true => send::<M>(model, pass, place, step, true),
            false => send::<M>(model, pass, place, step, false),
        },
    )
}

#[inline(always)]
fn send<M: Message>(model: &Model, pass: Pass, place: Place, step: Step, extrapolates: bool) -> i128 {
    let (geometry, direction, back) = (&model.geometry, pass.direction, pass.direction.reversed());
    let (labels, neighbours) = (geometry.labels, geometry.lattice.neighbours);
    let (unary, mut scratch): (&mut [Lanes<M>], &mut [Lanes<M>]) =
        (cast_mut(step.unary), cast_mut(step.scratch));
    let (sums, scores) = (split_off(&mut scratch, labels), split_off(&mut scratch, labels));
    let (shares, out) = (split_off(&mut scratch, labels), split_off(&mut scratch, labels));
    let (messages, all_ahead): (&mut [Lanes<M>], _) = (cast_mut(step.messages), scratch);
    let (cells, length) = (geometry.get(model.cells, place, MASKED), model.cells.len() * labels);
    let packing = Packing::<M>::new(&model.format, pass.damping);
    let prefetch_rows = if direction == Direction::Forward { 3 } else { -3 } * labels as isize;

    for (index, (_, offset)) in neighbours.further_sides().enumerate() {
        let from_ahead = Sent::new(geometry, messages, index * length, place, direction.along(offset));
        let from_behind = Sent::new(geometry, messages, index * length, place, back.along(offset));
        let (ahead, earlier_sides) = (row_mut(all_ahead, index, labels), Lanes::splat(M::mask(index > 0)));
        for ((sum, ahead), rows) in sums.iter_mut().zip(ahead).zip(from_ahead.rows().zip(from_behind.rows()))
        {
            let (from_ahead, from_behind) =
                (from_ahead.read(rows.0, prefetch_rows), from_behind.read(rows.1, prefetch_rows));
            let message =
                if extrapolates { packing.extrapolate(from_ahead) } else { packing.message(from_ahead) };
            (*ahead, *sum) = (message, (*sum & earlier_sides) + message + packing.message(from_behind));
        }
    }
    if pass.decodes {
        copy(scores, unary);
        add_scores(model, direction, place, (cells, step.labels), all_ahead, scores);
    }

    let (stored, [across, along]) =
        (cast::<_, [Lanes<M>; 2]>(step.ahead), step.arrived.map(cast::<_, Lanes<M>>));
    let beside = stored.iter().zip(across.iter().zip(along));
    let (fraction, count) =
        (M::narrow(M::WIDTH.ceiling() / neighbours.sides() as i64), M::narrow(neighbours.sides() as i64 - 2));
    for (((share, unary), &sum), (stored, (&across, &along))) in
        shares.iter_mut().zip(unary).zip(&*sums).zip(beside)
    {
        let own = *unary + sum;
        let belief = own + packing.message(stored[0]) + packing.message(stored[1]) + across + along;
        let part = if neighbours.sides() == 4 {
            belief.map(|it| it >> 2)
        } else {
            belief.map(|it| it.times_fraction(fraction))
        };
        (*share, *unary) = (part, own - part * Lanes::splat(count));
    }

    let mut lows = Lanes::splat(M::ZERO);
    for (index, side) in neighbours.further_sides().enumerate() {
        let (terms, edges) =
            (row_mut(all_ahead, index, labels), model.edges::<M>(place, direction, side, cells));
        let mut low = Lanes::splat(M::CEILING);
        for (term, &share) in terms.iter_mut().zip(&*shares) {
            let new = share - *term;
            (*term, low) = (new, low.min(new));
        }
        lows = lows + low;
        let stored = span_mut(messages, 1 + index * length + geometry.index(place) * labels, labels);
        let keep = |stored: Lanes<M>| if extrapolates { packing.remember(stored) } else { stored };
        if model.format.coupling == Coupling::Potts {
            let cap = edges.cap;
            for (stored, &term) in stored.iter_mut().zip(&*terms) {
                *stored = packing.replace(keep(*stored), (term - low).min(cap));
            }
        } else {
            send_any(model, direction, terms, edges, step.hull, out);
            stored
                .iter_mut()
                .zip(&*out)
                .for_each(|(stored, &out)| *stored = packing.replace(keep(*stored), out));
        }
    }
    M::sum(lows).into()
}

/// Adds to the `scores` these sides' messages from `ahead`, and their pair costs with the `labels` behind.
#[inline(never)]
fn add_scores<M: Message>(
    model: &Model,
    direction: Direction,
    place: Place,
    (cells, labels): (Lanes<u16>, &[Lanes<u16>]),
    ahead: &[Lanes<M>],
    scores: &mut [Lanes<M>],
) {
    let (geometry, back) = (&model.geometry, direction.reversed());
    model.instructions.run(
        #[inline(always)]
        || {
            for (side, ahead) in
                geometry.lattice.neighbours.further_sides().zip(ahead.chunks(scores.len().max(1)))
            {
                scores.iter_mut().zip(ahead).for_each(|(score, &ahead)| *score = *score + ahead);
                let chosen = geometry.neighbours(labels, place, back.along(side.1), MASKED);
                add_pair_costs(model, direction, chosen, &model.edges(place, back, side, cells), scores);
            }
        },
    );
}

/// The message for any coupling. It finds the least term again, so that the caller's stays in registers.
#[inline(never)]
fn send_any<M: Message>(
    model: &Model,
    direction: Direction,
    terms: &[Lanes<M>],
    edges: Edges<M>,
    hull: &mut [u16],
    out: &mut [Lanes<M>],
) {
    model.instructions.run(
        #[inline(always)]
        || {
            let (low, mut last) = (least(terms), edges.cap);
            if model.format.coupling != Coupling::Linear {
                return send_side(&model.pairs(), direction, terms, low, edges, hull, out);
            }
            for (out, &term) in out.iter_mut().zip(terms) {
                last = (term - low).min(last + edges.slope).min(edges.cap);
                *out = last;
            }
            for out in out.iter_mut().rev() {
                last = out.min(last + edges.slope);
                *out = last;
            }
        },
    );
}

/// What a step's neighbours at one offset last sent.
struct Sent<'a, M> {
    /// The two steps that they are in. Each is read some elements off, which moves it to the receivers' lanes.
    steps: [&'a [Lanes<M>]; 2],
    /// The lanes that come from each.
    masks: [Lanes<M>; 2],
}

impl<'a, M: Message> Sent<'a, M> {
    /// The side's messages start so many rows after the `first` guard.
    #[inline(always)]
    fn new(
        geometry: &Geometry,
        messages: &'a [Lanes<M>],
        first: usize,
        place: Place,
        offset: Offset,
    ) -> Self {
        let ([near, across], labels, dy) =
            (geometry.steps_at(place, offset), geometry.labels, isize::from(offset[1]));
        let step = |index: Option<usize>, lanes: isize| {
            let start = (1 + first + index.unwrap_or(0) * labels) * LANES;
            cast(span(cast::<_, M>(messages), start.wrapping_add_signed(lanes), labels * LANES))
        };
        let seam = M::narrow(if dy > 0 { LAST_LANE as i64 } else { -1 - dy as i64 });
        let is_across = Lanes::from_fn(|lane| M::mask(M::narrow(lane as i64) == seam));
        let is_near = Lanes::splat(M::narrow(-1)) - is_across;
        Self {
            steps: [step(near, dy), step(across.or(near), -dy * LAST_LANE as isize)],
            masks: [
                is_near & Lanes::splat(M::mask(near.is_some())),
                is_across & Lanes::splat(M::mask(across.is_some())),
            ],
        }
    }

    #[inline(always)]
    fn rows(&self) -> impl Iterator<Item = (&'a Lanes<M>, &'a Lanes<M>)> {
        self.steps[0].iter().zip(self.steps[1])
    }

    /// The messages for the label of these rows.
    #[inline(always)]
    fn read(&self, (near, across): (&Lanes<M>, &Lanes<M>), prefetch_rows: isize) -> Lanes<M> {
        prefetch(near, prefetch_rows);
        prefetch(across, prefetch_rows);
        (*near & self.masks[0]) + (*across & self.masks[1])
    }
}
