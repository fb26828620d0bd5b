//! The quadratic distance transform in time linear in the labels, one lane at a time.

use crate::grid::problem::message::Message;
use crate::memory::slices::{Access, cast, span};
use crate::numeric::simd::{LANES, Lanes};

/// `out(b) = min(cap, min over a of (terms(a) - low + slope (a - b)^2))`, exactly.
///
/// Only labels on the lower convex hull of `terms(a) + slope a^2` can be a minimiser, and the
/// minimiser moves up the hull as `b` rises. `hull` has room for every label.
#[inline(never)]
pub(crate) fn lower_envelope<M: Message>(
    terms: &[Lanes<M>],
    low: Lanes<M>,
    slope: Lanes<M>,
    cap: Lanes<M>,
    hull: &mut [u16],
    out: &mut [Lanes<M>],
) {
    for lane in 0..LANES {
        let [low, slope, cap]: [i64; 3] = [low, slope, cap].map(|values| values.0[lane].into());
        let term = |label: u16| cast::<_, M>(terms).at(usize::from(label) * LANES + lane).into() - low;
        let distance = |a: u16, b: u16| M::Wide::from(a.abs_diff(b).into());
        let value =
            |a: u16, b: u16| M::Wide::from(term(a)) + M::Wide::from(slope) * distance(a, b) * distance(a, b);
        let rise = |from: u16, to: u16| value(to, 0) - value(from, 0);

        let mut length = 0;
        for label in (0..terms.len() as u16).filter(|&label| term(label) <= cap) {
            while let Some(&[.., first, middle]) = hull.get(..length)
                && rise(first, middle) * distance(label, middle)
                    >= rise(middle, label) * distance(middle, first)
            {
                length -= 1;
            }
            hull.set(length, label);
            length += 1;
        }

        let mut rest = span(hull, 0, length);
        for (label, out) in (0..).zip(out.iter_mut()) {
            while let [best, later @ ..] = rest
                && later.first().is_some_and(|&next| value(next, label) <= value(*best, label))
            {
                rest = later;
            }
            let best = value(rest.at(0), label);
            out.0[lane] = M::narrow(best.min(cap.into()).try_into().unwrap_or(cap));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::mix;

    #[test]
    fn the_envelope_is_the_least_of_all_parabolas() {
        let terms: [Lanes<i32>; 40] = core::array::from_fn(|label| {
            Lanes::from_fn(|lane| (mix(label as u64, lane as u64) % 900) as i32)
        });
        let low = terms.into_iter().reduce(Lanes::min).unwrap();
        for (slope, cap) in [(0, 50), (1, 2000), (7, 300), (400, 500)] {
            let mut out = terms;
            lower_envelope(&terms, low, Lanes::splat(slope), Lanes::splat(cap), &mut [0; 40], &mut out);
            for (b, out) in (0..).zip(out) {
                let parabolas =
                    (0..).zip(terms).map(|(a, term)| term - low + Lanes::splat(slope * (a - b) * (a - b)));
                assert_eq!(out, parabolas.fold(Lanes::splat(cap), Lanes::min));
            }
        }
    }
}
