//! One sweep along one strip: the inner loop of the solver.
//!
//! A cell stores the two messages from the side that the sweep has yet to reach. The two from
//! behind have just been made, and arrive in a small front that moves with the sweep. The cell
//! splits its belief between its row and its column, sends both parts on, and keeps what arrived
//! for the sweep back. The parts sum exactly to the belief, so whatever the stored messages are,
//! the sweep minimises each row and column of a true decomposition, and the minima sum to a bound.

use super::cost::Cost;
use super::decode::Decoder;
use super::energy::Energy;
use super::format::Coupling;
use super::geometry::{Direction, Geometry, Place, SKEW};
use super::message::Message;
use super::model::Model;
use super::send::Sender;
use super::spec::{MASKED, Width};
use crate::arena::{Arena, cast, cast_mut, row, row_mut, split_off};
use crate::simd::{LANES, Lanes, prefetch};

/// How far ahead of the sweep, in bytes, messages are fetched.
const PREFETCH_DISTANCE: usize = 2048;

#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub direction: Direction,
    /// Whether the sweep chooses labels.
    pub decodes: bool,
}

/// What a sweep writes in one strip.
pub(super) struct Strip<'a> {
    pub index: usize,
    /// `[step][label][row, column]` lanes of messages.
    pub messages: &'a mut [u8],
    pub labels: &'a mut [Lanes<u16>],
    /// Empty unless the grid keeps confidences.
    pub margins: &'a mut [Lanes<f32>],
}

impl Strip<'_> {
    pub fn message_bytes(model: &Model) -> usize {
        model.geometry.steps * model.geometry.labels * 2 * LANES * model.format.width.bytes()
    }
}

/// What the steps so far contribute to the bound and to the objective.
#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub units: i128,
    pub energy: Energy,
}

/// What one strip hands to the next: for each column, in sweep order, a message and a label.
pub(super) struct Seam<'a> {
    pub messages: &'a mut [u8],
    pub labels: &'a mut [u16],
}

impl<'a> Seam<'a> {
    pub fn carve(arena: &mut Arena<'a>, geometry: &Geometry, width: Width) -> Self {
        let messages = arena.take(&[geometry.width, geometry.labels, width.bytes()]);
        Self { messages, labels: arena.take(&[geometry.width]) }
    }
}

/// The state that moves along a strip with the sweep.
pub(super) struct Front<'a> {
    /// Steps done in this strip.
    pub position: usize,
    pub sums: Sums,
    pub seam: Seam<'a>,
    /// Three rows of lanes for each label that no step leaves anything in.
    pub scratch: &'a mut [u8],
    /// The messages along the rows, then those along the columns between two guards.
    carried: &'a mut [u8],
    /// The labels of the last step.
    labels: Lanes<u16>,
    hull: &'a mut [u16],
}

impl<'a> Front<'a> {
    pub fn carve(arena: &mut Arena<'a>, geometry: &Geometry, width: Width) -> Self {
        Self {
            position: 0,
            sums: Sums::default(),
            seam: Seam::carve(arena, geometry, width),
            scratch: arena.take(&[3 * geometry.labels, LANES, width.bytes()]),
            carried: arena.take(&[2 * geometry.labels + 2, LANES, width.bytes()]),
            labels: Lanes::splat(MASKED),
            hull: arena.take(&[geometry.labels]),
        }
    }
}

/// Moves `front` on by `count` steps, which the strip has.
pub(super) fn advance<C: Cost, M: Message>(model: &Model, pass: Pass, strip: &mut Strip, front: &mut Front, count: usize) {
    if front.position == 0 {
        front.carried.fill(0);
        front.labels = Lanes::splat(MASKED);
        front.sums = Sums::default();
    }
    model.instructions.run(
        #[inline(always)]
        || {
            for _ in 0..count {
                step::<C, M>(model, pass, strip, front);
                front.position += 1;
            }
        },
    );
}

#[inline(always)]
fn step<C: Cost, M: Message>(model: &Model, pass: Pass, strip: &mut Strip, front: &mut Front) {
    let (geometry, direction) = (&model.geometry, pass.direction);
    let count = geometry.labels;
    let place = Place { strip: strip.index, step: direction.nth(front.position, geometry.steps) };
    let index = geometry.index(place);
    let cells = geometry.get(model.cells, place, MASKED);
    let stored: &mut [[Lanes<M>; 2]] = row_mut(cast_mut(strip.messages), place.step, count);

    let mut scratch: &mut [Lanes<M>] = cast_mut(front.scratch);
    let (unary, row_terms, column_terms) = (split_off(&mut scratch, count), split_off(&mut scratch, count), scratch);
    let mut carried: &mut [Lanes<M>] = cast_mut(front.carried);
    let (across, along) = (split_off(&mut carried, count), carried);

    // Reading the column messages one element off moves each to the next lane. That leaves the
    // lane at the seam, which the strip before has filled.
    let first_strip = direction.nth(0, geometry.strips) == strip.index;
    let entering = if first_strip { geometry.width } else { front.position };
    let (start, entry_lane) = if direction == Direction::Forward { (LANES - 1, 0) } else { (LANES + 1, SKEW) };
    let shifted = cast_mut::<_, M>(along).get_mut(start..start + count * LANES).unwrap_or_default();
    let shifted: &mut [Lanes<M>] = cast_mut(shifted);
    match row(cast::<_, M>(front.seam.messages), entering, count) {
        [] => shifted.iter_mut().for_each(|message| message.0[entry_lane] = M::ZERO),
        seam => shifted.iter_mut().zip(seam).for_each(|(message, &entry)| message.0[entry_lane] = entry),
    }

    model.unary::<C, M>(index, cells, unary);
    let leaving = front.position.checked_sub(SKEW).unwrap_or(geometry.width);
    if pass.decodes {
        let decoder = Decoder { cells, unary, ahead: stored };
        let entry = front.seam.labels.get(entering).map_or(MASKED, |&label| label);
        let behind = [front.labels, direction.carry(front.labels, entry)];
        let labels = decoder.labels(model, direction, behind, model.edges(place, direction.reversed(), cells, behind));
        front.sums.energy.add_step::<C>(model, place, direction, labels, behind);
        front.labels = labels;
        if let Some(slot) = strip.labels.get_mut(place.step) {
            *slot = labels;
        }
        if let Some(slot) = front.seam.labels.get_mut(leaving) {
            *slot = direction.leaving(&labels);
        }
        if let Some(slot) = strip.margins.get_mut(place.step) {
            *slot = decoder.margins::<C>(model, index, [across, shifted]);
        }
    }

    let edges = model.edges::<M>(place, direction, cells, geometry.neighbours(model.cells, place, direction, MASKED));
    let mut splitter = Splitter { unary, stored, arrived: [across, shifted], terms: [row_terms, column_terms] };
    let low = if model.format.coupling == Coupling::Linear {
        let slope = M::narrow(model.format.slope);
        splitter.split(geometry, direction, Some([edges[0].scale(slope), edges[1].scale(slope)]))
    } else {
        splitter.split(geometry, direction, None)
    };
    front.sums.units += i128::from(M::sum(low[0] + low[1]));

    let along = along.get_mut(1..=count).unwrap_or_default();
    for (side, (terms, out)) in [(&*row_terms, across), (&*column_terms, &mut *along)].into_iter().enumerate() {
        Sender { terms, low: low[side], edges: edges[side] }.send(model, direction, front.hull, out);
    }
    for (exit, message) in row_mut(cast_mut::<_, M>(front.seam.messages), leaving, count).iter_mut().zip(along) {
        *exit = message.0[SKEW - entry_lane];
    }
}

struct Splitter<'a, M> {
    unary: &'a [Lanes<M>],
    stored: &'a mut [[Lanes<M>; 2]],
    arrived: [&'a [Lanes<M>]; 2],
    terms: [&'a mut [Lanes<M>]; 2],
}

impl<M: Message> Splitter<'_, M> {
    /// Splits each belief into the terms to send along the row and the column, and returns the
    /// least of each. Given `slopes`, it also does the upward pass of the linear transform.
    #[inline(always)]
    fn split(&mut self, geometry: &Geometry, direction: Direction, slopes: Option<[Lanes<M>; 2]>) -> [Lanes<M>; 2] {
        // A single row or column gets the whole belief, which solves it in one sweep.
        let row_shift = match (geometry.height, geometry.width) {
            (1, _) => 0,
            (_, 1) => M::WIDTH as u32 - 1,
            _ => 1,
        };
        let distance = PREFETCH_DISTANCE.max(size_of_val(self.stored)) as isize;
        let distance = if direction == Direction::Forward { distance } else { -distance };

        let highest = Lanes::splat(M::CEILING + M::narrow(3) * M::RANGE);
        let (mut low, mut below) = ([highest; 2], [highest; 2]);
        let [row_terms, column_terms] = &mut self.terms;
        let terms = row_terms.iter_mut().zip(column_terms.iter_mut());
        let arrived = self.arrived[0].iter().zip(self.arrived[1]);
        for (((&unary, stored), (&across, &along)), terms) in self.unary.iter().zip(&mut *self.stored).zip(arrived).zip(terms) {
            for line in (0..size_of_val(stored)).step_by(64) {
                prefetch(stored, distance + line as isize);
            }
            let ahead = *stored;
            let belief = unary + across + along + ahead[0] + ahead[1];
            let for_row = belief.map(|belief| belief >> row_shift);
            let mut term = [for_row - ahead[0], belief - for_row - ahead[1]];
            low = [low[0].min(term[0]), low[1].min(term[1])];
            if let Some(slopes) = slopes {
                term = [term[0].min(below[0] + slopes[0]), term[1].min(below[1] + slopes[1])];
                below = term;
            }
            *stored = [across, along];
            (*terms.0, *terms.1) = (term[0], term[1]);
        }
        low
    }
}
