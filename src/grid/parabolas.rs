//! The quadratic distance transform in time linear in the labels, one lane at a time.

use super::message::Message;
use crate::numeric::simd::{LANES, Lanes};

/// `out(b) = min(cap, min over a of (terms(a) - low + slope (a - b)^2))`, exactly.
///
/// Only labels on the lower convex hull of `terms(a) + slope a^2` can be a minimiser, and the
/// minimiser moves up the hull as `b` rises. `hull` has room for every label.
#[inline(never)]
pub(super) fn lower_envelope<M: Message>(
    terms: &[Lanes<M>],
    low: Lanes<M>,
    slope: Lanes<M>,
    cap: Lanes<M>,
    hull: &mut [u16],
    out: &mut [Lanes<M>],
) {
    for lane in 0..LANES {
        let [low, slope, cap]: [i64; 3] = [low, slope, cap].map(|values| values.0[lane].into());
        let term = |label: u16| terms.get(usize::from(label)).map_or(0, |term| term.0[lane].into() - low);
        let span = |a: u16, b: u16| M::Wide::from(a.abs_diff(b).into());
        let value = |a: u16, b: u16| M::Wide::from(term(a)) + M::Wide::from(slope) * span(a, b) * span(a, b);
        let rise = |from: u16, to: u16| value(to, 0) - value(from, 0);

        let mut length = 0;
        for label in (0..terms.len() as u16).filter(|&label| term(label) <= cap) {
            while let Some(&[.., first, middle]) = hull.get(..length)
                && rise(first, middle) * span(label, middle) >= rise(middle, label) * span(middle, first)
            {
                length -= 1;
            }
            if let Some(slot) = hull.get_mut(length) {
                *slot = label;
                length += 1;
            }
        }

        let mut rest = hull.get(..length).unwrap_or_default();
        for (label, out) in (0..).zip(out.iter_mut()) {
            while let [best, later @ ..] = rest
                && later.first().is_some_and(|&next| value(next, label) <= value(*best, label))
            {
                rest = later;
            }
            let best = rest.first().map_or(0.into(), |&best| value(best, label));
            out.0[lane] = M::narrow(best.min(cap.into()).try_into().unwrap_or(cap));
        }
    }
}
