//! One sweep along one strip: the inner loop of the solver.
//!
//! In its row and its column, a cell stores the messages from the side that the sweep has yet to reach. The two from
//! behind have just been made, and arrive with the wavefront. The cell keeps what arrived for the sweep back.

use core::ops::Range;

use super::kernel::Splitter;
use super::momentum::Packing;
use super::send::send;
use super::wavefront::{Pass, Step, Strip, Wavefront, carried_rows};
use crate::grid::layout::edges::Edges;
use crate::grid::layout::geometry::{Direction, LAST_LANE, Place};
use crate::grid::layout::model::Model;
use crate::grid::layout::order::member;
use crate::grid::primal::decode::Decoder;
use crate::grid::primal::evaluate::Behind;
use crate::grid::problem::cost::{Converter, Cost};
use crate::grid::problem::format::Coupling;
use crate::grid::problem::message::Message;
use crate::grid::problem::neighbours::ROW_AND_COLUMN;
use crate::grid::problem::spec::{MASKED, MessageWidth};
use crate::memory::slices::{Access, cast, cast_mut, row, row_mut, span_mut, split_off};
use crate::numeric::simd::{LANES, Lanes, prefetch};

/// How many rows of lanes ahead of the sweep its costs and messages are fetched, at least.
const PREFETCH_ROWS: usize = 32;

/// Which cells and edges a step has.
struct Links<M> {
    cells: Lanes<u16>,
    /// Whether the costs need no clamp, mask or test for a forbidden label.
    plain: bool,
    ahead: [Edges<M>; 2],
    /// Only set when the sweep decodes.
    behind: [Edges<M>; 2],
}

impl<M: Message> Links<M> {
    #[inline(never)]
    fn new(model: &Model, place: Place, pass: Pass) -> Self {
        model.instructions.run(
            #[inline(always)]
            || {
                let cells = model.geometry.get(model.cells, place, MASKED);
                let [row, column] = [(0, ROW_AND_COLUMN[0]), (1, ROW_AND_COLUMN[1])];
                let (forth, back) = (pass.direction, pass.direction.reversed());
                let ahead = [model.edges(place, forth, row, cells), model.edges(place, forth, column, cells)];
                let behind = match pass.decodes {
                    true => [model.edges(place, back, row, cells), model.edges(place, back, column, cells)],
                    false => ahead,
                };
                Self { cells, plain: model.is_plain(cells), ahead, behind }
            },
        )
    }
}

/// Takes the steps at these `positions`, which are counted in the direction of the sweep.
pub(crate) fn advance<C: Cost, M: Message>(
    model: &Model,
    pass: Pass,
    strip: &mut Strip,
    wavefront: &mut Wavefront,
    positions: Range<usize>,
) {
    model.instructions.run(
        #[inline(always)]
        || run_steps::<C, M>(model, pass, strip, wavefront, positions),
    );
}

#[inline(always)]
fn run_steps<C: Cost, M: Message>(
    model: &Model,
    pass: Pass,
    strip: &mut Strip,
    wavefront: &mut Wavefront,
    positions: Range<usize>,
) {
    let (geometry, direction) = (model.geometry, pass.direction);
    let (labels, width, skew) = (geometry.labels, geometry.lattice.width, geometry.skew);
    let origin = (strip.index - strip.first) * geometry.steps;
    let all_stored: &mut [[Lanes<M>; 2]] = cast_mut(strip.messages);
    let all_costs: &[Lanes<C>] = row(cast(model.costs), strip.index, geometry.steps * labels);
    let seam: &mut [M] = cast_mut(wavefront.seam.messages);
    let mut scratch: &mut [Lanes<M>] = cast_mut(wavefront.scratch);
    let unary = split_off(&mut scratch, labels);
    let terms = [split_off(&mut scratch, labels), split_off(&mut scratch, labels)];
    let mut carried: &mut [Lanes<M>] =
        row_mut(cast_mut(wavefront.carried), member(strip.index), carried_rows(&geometry));
    let (across, columns) = (split_off(&mut carried, labels), carried);
    let (mut terms, pairs) = (Terms::new(model, pass, terms), model.pairs());
    let scale = C::scale::<M>(model.format.exponent);
    let has_seam = geometry.has_seam(strip.index, direction.reversed());
    let (shift, entry_lane) =
        if direction == Direction::Forward { (LANES - 1, 0) } else { (LANES + 1, LAST_LANE) };

    let mut known: Option<Links<M>> = None;
    for position in positions {
        let place = Place { strip: strip.index, step: direction.nth(position, geometry.steps) };
        let index = geometry.index(place);
        // Away from the ends of a strip, one step of a uniform grid is linked like the last.
        let steady = model.uniform && (skew * LANES + 1..width - 1).contains(&position);
        let links = match &mut known {
            Some(links) if steady => links,
            known => known.insert(Links::new(model, place, pass)),
        };
        let (costs, stored) =
            (row(all_costs, place.step, labels), row_mut(all_stored, origin + place.step, labels));
        // The columns of the cells that face the strips before and after, where there are such cells.
        let entering = (has_seam && position < width).then_some(position);
        let leaving = position.checked_sub(skew * LAST_LANE);
        let along = row_mut(columns, position & (skew - 1), labels + 2);

        // Reading the column messages one element off moves each to the next lane. That leaves the
        // lane at the seam, which the strip before has filled.
        let shifted: &mut [Lanes<M>] = cast_mut(span_mut(cast_mut::<_, M>(along), shift, labels * LANES));
        if let Some(x) = entering {
            let entries = row(seam, x, labels);
            shifted.iter_mut().zip(entries).for_each(|(message, &entry)| message.0[entry_lane] = entry);
        } else {
            shifted.iter_mut().for_each(|message| message.0[entry_lane] = M::ZERO);
        }

        if M::WIDTH > MessageWidth::I16 && pass.extrapolates() {
            let packing = Packing::new(&model.format, pass.damping);
            for stored in stored.as_flattened_mut() {
                *stored = packing.replace(packing.remember(*stored), packing.extrapolate(*stored));
            }
        }

        model.prefetch::<C>(index, direction);
        let base = model.base::<C>(index);
        let converter = Converter::<C> { base, scale };
        let converts_late = links.plain && !pass.decodes && wavefront.further.is_none();
        if !links.plain {
            model.restrict(links.cells, costs, converter, unary);
        } else if !converts_late {
            for (unary, costs) in unary.iter_mut().zip(costs) {
                *unary = converter.units(costs);
            }
        }
        if let Some(send_further) = wavefront.further {
            let step = Step {
                unary: cast_mut(unary),
                ahead: cast(stored),
                arrived: [cast(across), cast(shifted)],
                scratch: cast_mut(scratch),
                hull: wavefront.hull,
                messages: strip.further,
                labels: strip.labels,
            };
            wavefront.sums.units += send_further(model, pass, place, step);
        }
        if pass.decodes {
            let (further, scores) = match wavefront.further {
                Some(_) => (row(scratch, 0, labels), row(scratch, 1, labels)),
                None => (&[][..], &*unary),
            };
            let decoder = Decoder { cells: links.cells, unary: scores, ahead: stored };
            let entry = entering.map_or(MASKED, |x| wavefront.seam.labels.at(x));
            let earlier = |steps: usize| match position.checked_sub(steps) {
                Some(position) => strip.labels.at(origin + direction.nth(position, geometry.steps)),
                None => Lanes::splat(MASKED),
            };
            let beside = [earlier(1), direction.carry(earlier(skew), entry)];
            let chosen = &decoder.labels(model, direction, beside, &links.behind);
            wavefront.sums.energy.add_step(
                model,
                place,
                direction,
                costs,
                *chosen,
                &Behind { beside, all: strip.labels },
            );
            strip.labels.set(origin + place.step, *chosen);
            if let Some(x) = leaving {
                wavefront.seam.labels.set(x, direction.leaving(chosen));
            }
            if !strip.margins.is_empty() {
                strip.margins.set(
                    origin + place.step,
                    decoder.margins(model, costs, base, [across, shifted], further),
                );
            }
        }

        let slopes = [links.ahead[0].slope, links.ahead[1].slope];
        let arrived = [&*across, &*shifted];
        let low = match (converts_late, model.format.coupling == Coupling::Linear) {
            (true, true) => terms.split(costs, Some(converter), unary, stored, arrived, Some(slopes)),
            (true, false) => terms.split(costs, Some(converter), unary, stored, arrived, None),
            (false, true) => terms.split(costs, None, unary, stored, arrived, Some(slopes)),
            (false, false) => terms.split(costs, None, unary, stored, arrived, None),
        };
        wavefront.sums.units += i128::from(M::sum(low[0] + low[1]));

        let along = span_mut(along, 1, labels);
        let sent = ([&*terms.terms[0], &*terms.terms[1]], low);
        send(&pairs, direction, sent, &links.ahead, wavefront.hull, [across, along]);
        if let Some(x) = leaving {
            for (exit, message) in row_mut(seam, x, labels).iter_mut().zip(along) {
                *exit = message.0[LAST_LANE - entry_lane];
            }
        }
    }
}

struct Terms<'a, M> {
    terms: [&'a mut [Lanes<M>]; 2],
    /// The row's share of a belief is the belief shifted right by this.
    row_shift: u32,
    packing: Packing<M>,
    /// In rows of lanes.
    prefetch: isize,
}

impl<'a, M: Message> Terms<'a, M> {
    #[inline(always)]
    fn new(model: &Model, pass: Pass, terms: [&'a mut [Lanes<M>]; 2]) -> Self {
        // A single row or column gets the whole belief, which solves it in one sweep.
        let row_shift = match (model.geometry.lattice.height, model.geometry.lattice.width) {
            (1, _) => 0,
            (_, 1) => M::WIDTH as u32 - 1,
            _ => 1,
        };
        let rows = PREFETCH_ROWS.max(model.geometry.labels) as isize;
        Self {
            terms,
            row_shift,
            packing: Packing::new(&model.format, pass.damping),
            prefetch: if pass.direction == Direction::Forward { rows } else { -rows },
        }
    }

    /// Splits each belief into the terms to send along the row and the column, and returns the
    /// least of each. Given `slopes`, it also does the upward pass of the linear transform. Given a
    /// `converter`, it reads `costs` and not `unary`. Each case is compiled on its own.
    #[inline(always)]
    fn split<C: Cost>(
        &mut self,
        costs: &[Lanes<C>],
        converter: Option<Converter<C>>,
        unary: &[Lanes<M>],
        stored: &mut [[Lanes<M>; 2]],
        arrived: [&[Lanes<M>]; 2],
        slopes: Option<[Lanes<M>; 2]>,
    ) -> [Lanes<M>; 2] {
        let mut splitter = Splitter::new(slopes);
        let [row_terms, column_terms] = &mut self.terms;
        let terms = row_terms.iter_mut().zip(column_terms.iter_mut());
        let inputs = costs.iter().zip(unary).zip(arrived[0].iter().zip(arrived[1]));
        for ((((costs, unary), (&across, &along)), stored), terms) in inputs.zip(stored).zip(terms) {
            prefetch(costs, self.prefetch);
            prefetch(stored, self.prefetch);
            let unary = if let Some(converter) = converter { converter.units(costs) } else { *unary };
            let ahead = [self.packing.message(stored[0]), self.packing.message(stored[1])];
            let belief = unary + across + along + ahead[0] + ahead[1];
            let for_row = belief.map(|belief| belief >> self.row_shift);
            [*terms.0, *terms.1] = splitter.terms([for_row, belief - for_row], ahead);
            *stored = [self.packing.replace(stored[0], across), self.packing.replace(stored[1], along)];
        }
        splitter.low
    }
}
