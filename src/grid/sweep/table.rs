//! The message across an edge whose pair costs are looked up.

use crate::grid::layout::edges::{Edges, Lookup};
use crate::grid::problem::message::Message;
use crate::memory::fault::broken;
use crate::memory::slices::{Access, range, range_mut};
use crate::numeric::simd::{HAS_VECTORS, Lanes};

/// The senders whose terms stay in registers together.
const GROUP: usize = 4;

/// `out(b) = min over a of (terms(a) - low + pair(a, b))`. No pair costs more than the cap, and those that lie
/// `reach` or more apart cost just that.
///
/// The least term gives every receiver the cap or less. That leaves only the pairs within reach, of the
/// senders that are below the cap in some lane.
#[inline(always)]
pub(super) fn table<M: Message>(
    terms: &[Lanes<M>],
    low: Lanes<M>,
    edges: Edges<M>,
    (lookup, reach): (Lookup<M>, usize),
    senders: &mut [u16],
    out: &mut [Lanes<M>],
) {
    let mut count = 0;
    for (sender, (&term, out)) in terms.iter().zip(&mut *out).enumerate() {
        *out = edges.cap;
        senders.set(count, sender as u16);
        count += usize::from(
            !(term - low).zip(edges.cap, |term, cap| M::mask(term < cap)).all(|mask| mask == M::ZERO),
        );
    }
    // Senders that share a pass also share its receivers, which in a narrow band wastes more than it saves.
    let shared = if HAS_VECTORS && 2 * reach > terms.len() { count - count % GROUP } else { 0 };
    let (groups, singles) = (range(senders, 0..shared), range(senders, shared..count));
    if HAS_VECTORS {
        relax::<M, GROUP>(terms, low, edges, (lookup, reach), groups, out);
    }
    relax::<M, 1>(terms, low, edges, (lookup, reach), singles, out);
}

/// Lowers `out` by what these rising `senders` offer, `N` of them in each pass.
#[inline(always)]
fn relax<M: Message, const N: usize>(
    terms: &[Lanes<M>],
    low: Lanes<M>,
    edges: Edges<M>,
    (lookup, reach): (Lookup<M>, usize),
    senders: &[u16],
    out: &mut [Lanes<M>],
) {
    for senders in senders.as_chunks::<N>().0 {
        let mut offers = [(0, low); N];
        for (offer, &sender) in offers.iter_mut().zip(senders) {
            *offer = (usize::from(sender), (terms.at(sender.into()) - low).min(edges.cap));
        }
        let (first, end) =
            ((offers[0].0 + 1).saturating_sub(reach), terms.len().min(offers[N - 1].0 + reach));
        let receivers = range_mut(out, first..end).iter_mut().zip(first..);
        macro_rules! relax_with {
            (|$units:ident| $cost:expr) => {
                for (out, receiver) in receivers {
                    // With all checks before the first load, each entry is broadcast straight from memory.
                    let mut entries = [&edges.range; N];
                    for (entry, &(sender, _)) in entries.iter_mut().zip(&offers) {
                        let Some(found) = lookup.find(sender, receiver) else { return broken(()) };
                        *entry = found;
                    }
                    let mut least = *out;
                    for (&$units, &(_, term)) in entries.into_iter().zip(&offers) {
                        least = least.min(term + $cost);
                    }
                    *out = least;
                }
            };
        }
        if edges.weighted {
            relax_with!(|units| if units == M::CEILING { edges.cap } else { edges.scale_unclipped(units) });
        } else {
            // An edge that is missing has a cap of 0, so it needs no mask.
            relax_with!(|units| Lanes::splat(units));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::vec;
    use std::vec::Vec;

    use super::*;
    use crate::grid::layout::edges::{Pairs, PickedRows};
    use crate::grid::layout::geometry::Direction;
    use crate::grid::problem::format::{Requirements, choose_format};
    use crate::grid::{CostType, MASKED, Smoothness, Spec};
    use crate::numeric::random::mix;
    use crate::numeric::simd::Instructions;

    fn check<M: Message + core::fmt::Debug>(seed: u64) {
        let draw = |purpose: u64, index: usize| mix(mix(seed, purpose), index as u64);
        let (labels, weighted) = (1 + draw(0, 0) as usize % 19, seed % 2 == 1);
        let (band, far) = (draw(0, 1) as usize % 24, [9.0, f32::INFINITY, 4.0][draw(0, 2) as usize % 3]);
        let entry = |at: usize| {
            if (at / labels).abs_diff(at % labels) > band { far } else { (draw(1, at) % 10) as f32 }
        };
        let costs: Vec<f32> = (0..labels * labels).map(entry).collect();
        let mut spec =
            Spec::new(2, 2, labels, CostType::U8).smooth(Smoothness::Table(&costs), 3.0).messages(M::WIDTH);
        (spec.edge_weights, spec.max_edge_weight) = (weighted, 0.7);
        let Ok((pair, format)) = choose_format(&spec) else { return assert!(far.is_infinite()) };
        let mut units = vec![M::ZERO; costs.len()];
        format.write_pair_units::<M>(&Requirements::of(&spec, &pair), bytemuck::cast_slice_mut(&mut units));
        let (instructions, units) = (Instructions::BASELINE, bytemuck::cast_slice(&units));
        let pairs = Pairs { instructions, format: &format, labels, units, has_table: true };
        let share = |lane| (draw(2, lane) % 8) as i64;
        let factor = Lanes::from_fn(|lane| {
            if weighted { M::narrow(M::CEILING.into() / 7 * share(lane)) } else { M::mask(share(lane) > 0) }
        });
        let edges = Edges::new(&format, factor, weighted);
        // Every third label or so is too dear in all lanes.
        let term = |label: usize, lane: usize| {
            let lift = if draw(3, label) % 3 == 0 { 3 * format.range } else { 0 };
            M::narrow(lift + (draw(4, 16 * label + lane) % (2 * format.range as u64)) as i64 - format.range)
        };
        let terms: Vec<_> = (0..labels).map(|label| Lanes::from_fn(|lane| term(label, lane))).collect();
        let (low, mut out) = (terms.iter().copied().reduce(Lanes::min).unwrap(), terms.clone());
        for lookup in
            [Direction::Forward, Direction::Backward].map(|direction| Lookup::new(&pairs, direction))
        {
            table(&terms, low, edges, (lookup, format.reach.into()), &mut vec![0; labels], &mut out);
            let senders = Lanes::from_fn(|lane| {
                if share(lane) == 0 { MASKED } else { (draw(5, lane) % labels as u64) as u16 }
            });
            for (b, &out) in out.iter().enumerate() {
                let via = (0..labels).map(|a| terms[a] - low + edges.scale(lookup.get(a, b)));
                assert_eq!(Some(out), via.reduce(Lanes::min), "seed {seed}");
                let picked = senders.map(|a| if a == MASKED { M::ZERO } else { lookup.get(a.into(), b) });
                assert_eq!(PickedRows::new(lookup, senders).get(b), picked);
            }
        }
    }

    #[test]
    fn the_message_is_the_least_over_all_senders_at_every_width() {
        for seed in 0..60 {
            check::<i16>(seed);
            check::<i32>(seed);
            check::<i64>(seed);
        }
    }
}
