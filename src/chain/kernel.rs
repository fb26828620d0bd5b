//! The recursion itself, with no checks. A score is the least cost of a path that ends in a label.
//!
//! Call these under [`Instructions::run`](crate::numeric::simd::Instructions::run). Every choice of
//! instructions gives the same bits.

use crate::memory::fault::broken;
use crate::memory::slices::{row, split_off};
use crate::numeric::min_plus::down_columns;
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;
use crate::numeric::simd::HAS_VECTORS;

/// Writes the cheapest path of `path.len()` frames, and returns the least score of the last frame.
///
/// `scores` is scratch for `path.len() * labels` values. `add_costs(frame, scores)` is called for
/// each frame in order, and adds that frame's costs to its scores, which for frame 0 are zeros.
#[inline(always)]
pub(crate) fn best_path<T: Real>(
    transitions: &[T],
    labels: usize,
    scores: &mut [T],
    path: &mut [u16],
    mut add_costs: impl FnMut(usize, &mut [T]),
) -> T {
    let (mut rest, mut previous): (_, &[T]) = (&mut *scores, &[]);
    for frame in 0..path.len() {
        let next = split_off(&mut rest, labels);
        if frame == 0 {
            next.fill(T::ZERO);
        } else {
            min_plus(transitions, previous, next);
        }
        add_costs(frame, next);
        previous = next;
    }
    let (mut label, total) = cheapest(previous);
    for (frame, slot) in path.iter_mut().enumerate().rev() {
        *slot = label;
        if let Some(earlier) = frame.checked_sub(1) {
            // Finding one predecessor again is cheaper than recording them all.
            label = predecessor(transitions, row(scores, earlier, labels), label.into()).0;
        }
    }
    total
}

/// `next[b] = min over a of previous[a] + transitions[a][b]`.
#[inline(always)]
fn min_plus<T: Real>(transitions: &[T], previous: &[T], next: &mut [T]) {
    if HAS_VECTORS && next.len() >= 4 {
        return down_columns(
            transitions,
            previous,
            next,
            |_| true,
            #[inline(always)]
            |score, cost| score + cost,
        );
    }
    for (to, score) in next.iter_mut().enumerate() {
        *score = predecessor(transitions, previous, to).1;
    }
}

/// The best label to have before `to`, the lowest of equals, and the score that it gives `to`.
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn predecessor<T: Real>(transitions: &[T], previous: &[T], to: usize) -> (u16, T) {
    let (mut best, mut index) = ((0, T::INFINITY), to);
    for (from, &score) in previous.iter().enumerate() {
        let Some(&cost) = transitions.get(index) else { return broken(best) };
        if score + cost < best.1 {
            best = (from as u16, score + cost);
        }
        index += previous.len();
    }
    best
}

/// As [`min_plus`], and writes each label's predecessor too.
#[inline(always)]
pub(super) fn min_plus_recording<T: Real>(
    transitions: &[T],
    previous: &[T],
    next: &mut [T],
    backpointers: &mut [u16],
) {
    if !HAS_VECTORS {
        for (to, (score, backpointer)) in next.iter_mut().zip(backpointers).enumerate() {
            (*backpointer, *score) = predecessor(transitions, previous, to);
        }
        return;
    }
    next.fill(T::INFINITY);
    backpointers.fill(0);
    for (from, &score) in previous.iter().enumerate() {
        let costs = row(transitions, from, previous.len());
        for ((least, backpointer), &cost) in next.iter_mut().zip(&mut *backpointers).zip(costs) {
            *backpointer = core::hint::select_unpredictable(score + cost < *least, from as u16, *backpointer);
            *least = smaller(score + cost, *least);
        }
    }
}

/// The lowest label with the least score, and that score.
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn cheapest<T: Real>(scores: &[T]) -> (u16, T) {
    let keep = |best: (u16, T), (label, &score)| if score < best.1 { (label as u16, score) } else { best };
    scores.iter().enumerate().fold((0, T::INFINITY), keep)
}

/// Adds `costs` to `scores`, and shifts them so that the least is 0, which keeps them from drifting.
/// Returns the shift in two parts, of which the second is `+inf` if every label is forbidden.
/// `round` is applied to the scores that come in, and to every sum.
#[inline(always)]
pub(crate) fn add_and_shift<T: Real>(scores: &mut [T], costs: &[T], round: impl Fn(T) -> T) -> [T; 2] {
    // What all of a frame's costs share would take digits from the scores.
    let shared = Some(cheapest(costs).1).filter(|least| least.is_finite()).unwrap_or(T::ZERO);
    for (score, &cost) in scores.iter_mut().zip(costs) {
        *score = round(round(*score) + round(cost - shared));
    }
    let least = cheapest(scores).1;
    if least.is_finite() {
        scores.iter_mut().for_each(|score| *score = round(*score - least));
    }
    [shared, least]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::uniform;

    #[test]
    fn the_best_path_is_the_cheapest_of_all() {
        for seed in 0..10 {
            let (transitions, costs, mut path) = (uniform::<25>(seed), uniform::<20>(seed + 100), [0; 4]);
            let cost = |path: [usize; 4]| {
                (0..4).map(|frame| costs[5 * frame + path[frame]]).sum::<f64>()
                    + path.windows(2).map(|pair| transitions[5 * pair[0] + pair[1]]).sum::<f64>()
            };
            let total = best_path(&transitions, 5, &mut [0.0; 20], &mut path, |frame, scores| {
                scores.iter_mut().zip(&costs[5 * frame..]).for_each(|(score, cost)| *score += cost);
            });
            let truth = (0..625)
                .map(|code| cost([1, 5, 25, 125].map(|digit| code / digit % 5)))
                .fold(f64::MAX, f64::min);
            assert!((total - truth).abs() < 1e-12 && (cost(path.map(usize::from)) - truth).abs() < 1e-12);
        }
    }
}
