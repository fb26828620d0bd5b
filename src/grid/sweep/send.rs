//! Sends a message across an edge: `out(b) = min over a of (term(a) + pair(a, b)) - low`, where
//! `low` is the least term. Linear pairs use the distance transform of Felzenszwalb and
//! Huttenlocher, "Efficient belief propagation for early vision" (2006).

use super::kernel::Sender;
use super::quadratic::quadratic;
use super::table::table;
use crate::grid::layout::edges::{Edges, Lookup, Pairs};
use crate::grid::layout::geometry::Direction;
use crate::grid::problem::format::Coupling;
use crate::grid::problem::message::Message;
use crate::numeric::simd::Lanes;

/// Sends a step's `terms`, whose least are `low`, along its rows and its columns. For `Coupling::Linear`
/// they are already relaxed from the lower labels upward.
#[inline(always)]
pub(crate) fn send<M: Message>(
    pairs: &Pairs,
    direction: Direction,
    (terms, low): ([&[Lanes<M>]; 2], [Lanes<M>; 2]),
    edges: &[Edges<M>; 2],
    hull: &mut [u16],
    [across, along]: [&mut [Lanes<M>]; 2],
) {
    let mut sender = Sender::new(low, Edges::penalties(edges));
    let labels = (across.iter_mut().zip(along.iter_mut())).zip(terms[0].iter().zip(terms[1]));
    match pairs.format.coupling {
        Coupling::Potts => {
            for ((across, along), (&row, &column)) in labels {
                [*across, *along] = sender.potts([row, column]);
            }
        }
        Coupling::Linear => {
            for ((across, along), (&row, &column)) in labels.rev() {
                [*across, *along] = sender.linear([row, column]);
            }
        }
        _ => {
            for (side, out) in [across, along].into_iter().enumerate() {
                send_side(pairs, direction, terms[side], low[side], edges[side], hull, out);
            }
        }
    }
}

/// For couplings other than Potts and linear. `hull` is scratch, with room for every label.
#[inline(never)]
pub(crate) fn send_side<M: Message>(
    pairs: &Pairs,
    direction: Direction,
    terms: &[Lanes<M>],
    low: Lanes<M>,
    edges: Edges<M>,
    hull: &mut [u16],
    out: &mut [Lanes<M>],
) {
    pairs.instructions.run(
        #[inline(always)]
        || {
            let reach = usize::from(pairs.format.reach);
            match pairs.format.coupling {
                Coupling::Repelling => repelling(terms, low, edges.cap, out),
                Coupling::Quadratic => quadratic(terms, low, edges, reach, hull, out),
                _ => table(terms, low, edges, (Lookup::new(pairs, direction), reach), hull, out),
            }
        },
    )
}

/// Only the best label has a pair cost, and it can take the runner-up as its partner instead.
#[inline(always)]
fn repelling<M: Message>(terms: &[Lanes<M>], low: Lanes<M>, cap: Lanes<M>, out: &mut [Lanes<M>]) {
    let (mut first, mut second) = (low + cap, low + cap);
    for &term in terms {
        second = second.min(first.max(term));
        first = first.min(term);
    }
    for (out, &term) in out.iter_mut().zip(terms) {
        *out = (second - low) & term.zip(low, |term, low| M::mask(term == low));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::fixture::Sample;
    use crate::grid::problem::format::{Requirements, choose_format};
    use crate::numeric::random::mix;

    #[test]
    fn other_messages_are_min_convolutions_with_the_pair_costs() {
        for sample in Sample::all() {
            let (pair, format) = choose_format(&sample.spec).unwrap();
            if matches!(format.coupling, Coupling::Potts | Coupling::Linear) {
                continue;
            }
            let (mut units, has_table) = ([0i16; 9], !sample.spec.table().is_empty());
            let units: &mut [u8] = bytemuck::cast_slice_mut(&mut units[..if has_table { 9 } else { 5 }]);
            format.write_pair_units::<i16>(&Requirements::of(&sample.spec, &pair), units);
            let pairs = Pairs {
                instructions: crate::Instructions::detect(),
                format: &format,
                labels: 3,
                units,
                has_table,
            };
            let terms = [1, 2, 3].map(|seed| Lanes::from_fn(|lane| (mix(seed, lane as u64) % 5000) as i16));
            let (low, edges) =
                (terms[0].min(terms[1]).min(terms[2]), Edges::new(&format, Lanes::splat(-1), false));
            for direction in [Direction::Forward, Direction::Backward] {
                let mut out = terms;
                send_side(&pairs, direction, &terms, low, edges, &mut [0; 3], &mut out);
                let cost = |a, b| {
                    if direction == Direction::Forward { sample.pair(a, b) } else { sample.pair(b, a) }
                };
                for (b, out) in out.into_iter().enumerate() {
                    let via = |a: usize| {
                        terms[a] + Lanes::splat(((cost(a, b) - pair.floor) / format.unit()) as i16)
                    };
                    assert_eq!(out + low, via(0).min(via(1)).min(via(2)));
                }
            }
        }
    }
}
