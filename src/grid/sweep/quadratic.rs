//! The quadratic distance transform, in all lanes at once:
//!
//! ```text
//! out(b) = min(cap, min over a of (terms(a) - low + slope (a - b)^2))
//! ```
//!
//! The costs form a Monge matrix, so the best sender `a` never falls as the receiver `b` rises: Aggarwal, Klawe,
//! Moran, Shor and Wilber, "Geometric applications of a matrix-searching algorithm" (1987). Some receivers, the
//! pivots, are solved by bisection, and the best senders of two pivots enclose those of all receivers between. The
//! lanes share that range. It is short, since neighbouring cells have much the same beliefs.

use core::ops::RangeInclusive;

use super::parabolas::lower_envelope;
use crate::grid::layout::edges::Edges;
use crate::grid::problem::message::Message;
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, cast_mut, span_mut};
use crate::numeric::simd::{HAS_VECTORS, Lanes};

/// Up to this reach, pairs beyond it cost the cap, even where a slope that was rounded down stays below that.
const WINDOW_LIMIT: usize = 64;
/// Up to this reach, or with so few labels, trying every distance is faster than narrowing them down.
const SHORT_REACH: usize = 10;
const FEW_LABELS: usize = 24;
/// The receivers whose least costs stay in registers together.
const BLOCK: usize = if HAS_VECTORS { 4 } else { 1 };
/// From one pivot to the next: two blocks lie between.
const SPACING: usize = 2 * BLOCK + 1;
/// If the lanes' best senders lie further apart than this, an envelope for each lane is faster.
const MAX_SPREAD: usize = 256;

/// `scratch` has room for every label.
#[inline(always)]
pub(super) fn quadratic<M: Message>(
    terms: &[Lanes<M>],
    low: Lanes<M>,
    Edges { slope, cap, .. }: Edges<M>,
    reach: usize,
    scratch: &mut [u16],
    out: &mut [Lanes<M>],
) {
    let window = Window { terms, low, slope, cap, reach };
    let window = if reach <= WINDOW_LIMIT { Some(window) } else { window.widened() };
    if !window.is_some_and(
        #[inline(always)]
        |window| window.send(scratch, out),
    ) {
        lower_envelope(terms, low, slope, cap, scratch, out);
    }
}

/// The transform over the pairs that are less than `reach` apart. The slope times the square of such a distance
/// is under five ranges, so nothing overflows.
#[derive(Clone, Copy)]
struct Window<'a, M> {
    terms: &'a [Lanes<M>],
    low: Lanes<M>,
    slope: Lanes<M>,
    cap: Lanes<M>,
    reach: usize,
}

impl<M: Message> Window<'_, M> {
    /// A window that has every pair below the cap, if half as much reach again is enough for that.
    #[inline(always)]
    fn widened(self) -> Option<Self> {
        let reach = self.terms.len().min(self.reach + self.reach / 2);
        let cap = self.cap & self.slope.map(|slope| M::mask(slope != M::ZERO));
        let shortfall = cap - self.slope * Lanes::splat(M::narrow((reach * reach) as i64));
        let is_enough = reach == self.terms.len() || shortfall.all(|shortfall| shortfall <= M::ZERO);
        (HAS_VECTORS && is_enough).then_some(Self { cap, reach, ..self })
    }

    /// Gives up, and returns false, if an envelope would be faster.
    #[inline(always)]
    fn send(&self, scratch: &mut [u16], out: &mut [Lanes<M>]) -> bool {
        let labels = self.terms.len();
        if !HAS_VECTORS || self.reach <= SHORT_REACH || labels <= FEW_LABELS {
            self.try_all(out);
            return true;
        }
        // Pivot `k` is the label `k * SPACING - 1`, and has its lowest and its highest best sender here. The
        // first and the last lie outside the labels.
        let last = labels / SPACING + 1;
        let senders: &mut [[u16; 2]] = cast_mut(span_mut(scratch, 0, 2 * (last + 1)));
        senders.set(0, [0; 2]);
        senders.set(last, [labels as u16 - 1; 2]);
        for level in (0..=last.ilog2()).rev() {
            let step = 1 << level;
            for pivot in (step..last).step_by(2 * step) {
                let (receiver, next) = (pivot * SPACING - 1, last.min(pivot + step));
                let (least, [lowest, highest]) =
                    self.pivot(receiver, [senders.at(pivot - step)[0], senders.at(next)[1]]);
                if usize::from(highest - lowest) > MAX_SPREAD {
                    return false;
                }
                out.set(receiver, least);
                senders.set(pivot, [lowest, highest]);
            }
        }
        for (pivot, out) in out.chunks_mut(SPACING).enumerate() {
            let senders = [senders.at(pivot)[0], senders.at(pivot + 1)[1]];
            for (block, out) in out.chunks_mut(BLOCK).take(SPACING / BLOCK).enumerate() {
                for (out, least) in out.iter_mut().zip(self.block(pivot * SPACING + block * BLOCK, senders)) {
                    *out = least;
                }
            }
        }
        true
    }

    #[inline(always)]
    fn try_all(&self, out: &mut [Lanes<M>]) {
        for (out, &term) in out.iter_mut().zip(self.terms) {
            *out = (term - self.low).min(self.cap);
        }
        for distance in 1..self.reach {
            let offset = self.parabola(distance as isize).cost.min(self.cap - self.low);
            for (out, &term) in out.iter_mut().zip(self.terms.get(distance..).or_broken()) {
                *out = out.min(term + offset);
            }
            for (out, &term) in out.get_mut(distance..).or_broken().iter_mut().zip(self.terms) {
                *out = out.min(term + offset);
            }
        }
    }

    /// The message to one receiver from these `senders`, and the lowest and the highest of the lanes' best.
    ///
    /// In a lane that stays at the cap, no sender beyond the receiver can serve a label on this side of it, so
    /// the receiver itself counts as the best.
    #[inline(always)]
    fn pivot(&self, receiver: usize, senders: [u16; 2]) -> (Lanes<M>, [u16; 2]) {
        let distances = self.distances(receiver, 1, senders);
        let first = receiver.wrapping_add_signed(*distances.start());
        let (mut parabola, highest) = (self.parabola(*distances.start()), self.cap - self.low);
        // Senders count from 1 here, so that 0 means none.
        let (mut least, mut best, mut sender) =
            (self.cap, Lanes::splat(M::ZERO), Lanes::splat(M::narrow(first as i64)));
        for &term in self.terms.iter().skip(first).take(distances.count()) {
            let cost = term + parabola.next().min(highest);
            sender = sender + Lanes::splat(M::narrow(1));
            best = best.max(sender & cost.zip(least, |cost, least| M::mask(cost < least)));
            least = least.min(cost);
        }
        let own = (receiver as u16).max(senders[0]).min(senders[1]);
        let best = best.map(|best| best.into() as u16).map(|best| if best == 0 { own } else { best - 1 });
        (least, [best.0.into_iter().fold(u16::MAX, u16::min), best.0.into_iter().fold(0, u16::max)])
    }

    /// The messages from these `senders` to a block of receivers, from the `first` on.
    #[inline(always)]
    fn block(&self, first: usize, senders: [u16; 2]) -> [Lanes<M>; BLOCK] {
        let distances = self.distances(first, BLOCK, senders);
        let (mut parabola, highest) = (self.parabola(*distances.start()), self.cap - self.low);
        let mut least = [self.cap; BLOCK];
        for distance in *distances.start()..*distances.end() + 1 {
            let (offset, sender) = (parabola.next().min(highest), first as isize + distance);
            if let Some(terms) = self.terms.get(sender as usize..).and_then(<[_]>::first_chunk::<BLOCK>) {
                for (least, &term) in least.iter_mut().zip(terms) {
                    *least = least.min(term + offset);
                }
            } else {
                // The label at the end stands in for those past it. It is nearer, so this overstates its cost.
                for (least, sender) in least.iter_mut().zip(sender..) {
                    *least =
                        least.min(self.terms.at((sender.max(0) as usize).min(self.terms.len() - 1)) + offset);
                }
            }
        }
        least
    }

    /// The distances within reach that lead from any of `count` receivers to any of the `senders`.
    #[inline(always)]
    fn distances(&self, first: usize, count: usize, [lowest, highest]: [u16; 2]) -> RangeInclusive<isize> {
        let (first, furthest) = (first as isize, self.reach as isize - 1);
        (lowest as isize - first - (count as isize - 1)).max(-furthest).min(self.reach as isize)
            ..=(highest as isize - first).min(furthest)
    }

    #[inline(always)]
    fn parabola(&self, distance: isize) -> Parabola<M> {
        let times = |factor: isize| self.slope * Lanes::splat(M::narrow(factor as i64));
        Parabola {
            cost: times(distance * distance) - self.low,
            rise: times(2 * distance + 1),
            bend: self.slope + self.slope,
        }
    }
}

/// The pair cost less the least term, at one distance after another.
struct Parabola<M> {
    cost: Lanes<M>,
    rise: Lanes<M>,
    bend: Lanes<M>,
}

impl<M: Message> Parabola<M> {
    #[inline(always)]
    fn next(&mut self) -> Lanes<M> {
        let cost = self.cost;
        (self.cost, self.rise) = (cost + self.rise, self.rise + self.bend);
        cost
    }
}

#[cfg(test)]
mod tests {
    use std::vec;
    use std::vec::Vec;

    use super::*;
    use crate::numeric::random::mix;
    use crate::numeric::simd::LANES;

    /// Noise, valleys that lie close together or anywhere, or plateaus with ties, over the whole range of a term.
    fn random_terms<M: Message>(seed: u64, labels: usize, cap: i64) -> Vec<Lanes<M>> {
        let range: i64 = M::RANGE.into();
        let term = |label: usize, lane: usize| {
            let noise = (mix(seed, (label * LANES + lane) as u64) >> 1) as i64;
            let own = mix(seed + 1, lane as u64) as usize;
            let valley = |bottom: usize| {
                (label.abs_diff(bottom).pow(2) as i64).saturating_mul((cap >> (own % 16)).max(1))
            };
            let height = match seed % 4 {
                0 => noise % (3 * cap + 1),
                1 => valley(labels / 3 + own % 7).saturating_add(noise % 5),
                2 => valley(own % labels),
                _ => noise % 23 / 8 * (cap / 2),
            };
            M::narrow((own as i64).rem_euclid(range) - range + height.min(5 * range))
        };
        (0..labels).map(|label| Lanes::from_fn(|lane| term(label, lane))).collect()
    }

    fn check<M: Message>() {
        let range: i64 = M::RANGE.into();
        let shapes = [
            (2, 1),
            (7, 6),
            (25, 11),
            (26, 25),
            (27, 3),
            (45, 12),
            (70, 64),
            (71, 65),
            (110, 66),
            (300, 299),
        ];
        for (seed, (labels, reach)) in (0..).zip(shapes.into_iter().flat_map(|shape| [shape; 4])) {
            // The steepest slope that such a reach can have, or nearly the flattest.
            let steepest = (2 * range / (reach * reach)).min(range);
            let slope = if seed % 3 == 0 { steepest.min(3) } else { steepest };
            let weighted = |units: i64| {
                let share =
                    |lane: usize| i128::from(if seed % 5 < 3 { mix(seed, lane as u64) % 9 } else { 8 });
                Lanes::from_fn(|lane| M::narrow(((i128::from(units) * share(lane) / 8) as i64).min(range)))
            };
            let (slopes, caps) = (weighted(slope), weighted(slope * reach * reach));
            let terms = random_terms::<M>(seed, labels, (slope * reach * reach).min(range));
            let (low, mut out) = (terms.iter().copied().reduce(Lanes::min).unwrap(), terms.clone());
            let edges = Edges { factor: caps, weighted: true, slope: slopes, cap: caps, range: M::RANGE };
            quadratic(&terms, low, edges, reach as usize, &mut vec![0; labels], &mut out);
            for (b, lane) in (0..labels).flat_map(|b| (0..LANES).map(move |lane| (b, lane))) {
                let of = |values: &Lanes<M>| i128::from(values.0[lane].into());
                let senders = (0..labels).filter(|a| reach > 64 || a.abs_diff(b) < reach as usize);
                let costs =
                    senders.map(|a| of(&terms[a]) - of(&low) + of(&slopes) * a.abs_diff(b).pow(2) as i128);
                assert_eq!(
                    of(&out[b]),
                    costs.fold(of(&caps), i128::min),
                    "seed {seed}, label {b}, lane {lane}"
                );
            }
        }
    }

    #[test]
    fn the_message_is_the_least_over_all_senders_at_every_width() {
        check::<i16>();
        check::<i32>();
        check::<i64>();
    }
}
