//! Viterbi's recursion itself. A score is the least cost of a path that ends in a label.
//!
//! Call these under [`Instructions::run`]. Every choice of instructions gives the same bits.

use core::hint::{black_box, select_unpredictable};

use super::costs::{least_by, least_lane, least_marked, marked, to_bits};
use super::step::{Layout, Step};
use crate::memory::fault::broken;
use crate::memory::slices::{Access, row, span, span_mut, split_off};
use crate::numeric::min_plus::down_columns;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::simd::{HAS_VECTORS, Instructions, keep_lanes_together};

/// Writes the cheapest path of `path.len()` frames, and returns the least score of the last frame.
///
/// `scores` is scratch for `path.len() * labels` values. `add_costs(frame, scores)` is called for
/// each frame in order, and adds that frame's costs to its scores, which for frame 0 are zeros.
#[cfg_attr(not(feature = "std"), allow(dead_code, reason = "only training calls it"))]
#[inline(always)]
pub(crate) fn best_path<T: Real>(
    transitions: &[T],
    labels: usize,
    scores: &mut [T],
    path: &mut [u16],
    mut add_costs: impl FnMut(usize, &mut [T]),
) -> T {
    let step = Step::new(labels, labels, transitions, Layout::Dense);
    let (mut rest, mut previous): (_, &[T]) = (&mut *scores, &[]);
    for frame in 0..path.len() {
        let next = split_off(&mut rest, labels);
        if frame == 0 {
            next.fill(T::ZERO);
        } else {
            min_plus(&step, previous, next);
        }
        add_costs(frame, next);
        previous = next;
    }
    let (mut label, total) = cheapest(previous);
    for (frame, slot) in path.iter_mut().enumerate().rev() {
        *slot = label;
        if let Some(earlier) = frame.checked_sub(1) {
            // Finding one predecessor again is cheaper than recording them all.
            label = predecessor_in_run(&step, row(scores, earlier, labels), label.into()).0;
        }
    }
    total
}

/// What was taken off a frame's scores to bring the least to 0, which keeps them from drifting.
#[derive(Clone, Copy)]
pub(super) struct Shift<T> {
    /// The least of the frame's marked costs. It goes first, or it would take digits from the scores.
    pub shared: T,
    /// The rest. It is not finite if no path reaches the frame, and the scores then mean nothing.
    pub least: T,
    /// The highest finite score that is left, where it comes cheaply.
    pub highest: Option<T>,
}

/// The most labels of a dense frame that stays in registers.
pub(super) const NARROW: usize = 16;

/// Extends the paths behind `previous` by a frame. If `RECORDS`, it writes each label's predecessor too.
#[inline(always)]
pub(super) fn advance<T: Real, const RECORDS: bool>(
    step: &Step<T>,
    previous: &[T],
    costs: &[T],
    next: &mut [T],
    backpointers: &mut [u16],
) -> Shift<T> {
    match costs.len() {
        // Vectors would feel the subtraction, so they have a copy without it.
        _ if HAS_VECTORS && step.offset != T::ZERO => {
            return advance_wide::<T, RECORDS, true>(*step, previous, costs, next, backpointers);
        }
        _ if !(RECORDS && HAS_VECTORS && matches!(step.layout, Layout::Dense)) => {}
        1 => return advance_narrow::<T, 1>(step.costs, previous, costs, next, backpointers),
        2..=4 => return advance_narrow::<T, 2>(step.costs, previous, costs, next, backpointers),
        5..=8 => return advance_narrow::<T, 4>(step.costs, previous, costs, next, backpointers),
        9..=NARROW => return advance_narrow::<T, 8>(step.costs, previous, costs, next, backpointers),
        _ => {}
    }
    advance_wide::<T, RECORDS, { !HAS_VECTORS }>(*step, previous, costs, next, backpointers)
}

#[inline(never)]
fn advance_wide<T: Real, const RECORDS: bool, const OFFSET: bool>(
    step: Step<T>,
    previous: &[T],
    costs: &[T],
    next: &mut [T],
    backpointers: &mut [u16],
) -> Shift<T> {
    Instructions::detect().run(
        #[inline(always)]
        || {
            let step = if OFFSET { step } else { Step { offset: T::ZERO, ..step } };
            if RECORDS {
                min_plus_recording(&step, previous, next, backpointers);
            } else {
                min_plus(&step, previous, next);
            }
            add_and_shift(next, costs)
        },
    )
}

/// A dense frame of `N` to `2 * N` labels stays in registers, as its first `N` and its last `N`.
#[inline(always)]
fn advance_narrow<T: Real, const N: usize>(
    table: &[T],
    previous: &[T],
    costs: &[T],
    next: &mut [T],
    backpointers: &mut [u16],
) -> Shift<T> {
    let (mut sums, rows) = least_rows::<T, N>(table, T::ZERO, previous, costs.len(), 0, costs.len());
    record(backpointers, rows);
    let (costs, mut least) = (ends::<T, N>(costs), [T::ZERO; N]);
    for lane in 0..N {
        least[lane] = smaller(marked(costs[0][lane]), marked(costs[1][lane]));
    }
    let shared = least_lane(least);
    for end in 0..2 {
        for lane in 0..N {
            sums[end][lane] += costs[end][lane] - shared;
        }
    }
    for lane in 0..N {
        least[lane] = smaller(sums[0][lane], sums[1][lane]);
    }
    let (finite, mut negated) = (|sum: T| if sum < T::INFINITY { -sum } else { T::INFINITY }, [T::ZERO; N]);
    for lane in 0..N {
        negated[lane] = smaller(finite(sums[0][lane]), finite(sums[1][lane]));
    }
    let (least, negated) = (least_lane(least), least_lane(negated));
    for sum in sums.as_flattened_mut() {
        *sum -= least;
    }
    set_ends(next, sums);
    Shift { shared, least, highest: Some(-negated - least) }
}

/// The first `N` values and the last `N`.
#[inline(always)]
fn ends<T: Real, const N: usize>(values: &[T]) -> [[T; N]; 2] {
    // On aarch64, `last_chunk` would leave a panic here.
    let back = values.get(values.len().wrapping_sub(N)..).and_then(<[T]>::first_chunk);
    match (values.first_chunk(), back) {
        (Some(&first), Some(&last)) => [first, last],
        _ => broken([[T::INFINITY; N]; 2]),
    }
}

#[inline(always)]
fn set_ends<T, const N: usize>(values: &mut [T], [first, last]: [[T; N]; 2]) {
    if let Some(end) = values.first_chunk_mut() {
        *end = first;
    }
    if let Some(end) = values.last_chunk_mut() {
        *end = last;
    }
}

/// The least sum down each column at the [`ends`] of `width` columns from `first` on. It also
/// gives the first row with that sum, as a float, which has the lanes of the sums.
#[inline(always)]
fn least_rows<T: Real, const N: usize>(
    table: &[T],
    offset: T,
    previous: &[T],
    columns: usize,
    first: usize,
    width: usize,
) -> ([[T; N]; 2], [[T; N]; 2]) {
    // From here up the floats are the integers, so the low bits of one are its row.
    let mut from = [T::ONE / T::EPSILON; N];
    let (mut least, mut rows) = ([[T::INFINITY; N]; 2], [from; 2]);
    let mut rest = table;
    for &score in previous {
        keep_lanes_together();
        let Some((costs, later)) = rest.split_at_checked(columns) else { return broken((least, rows)) };
        let costs = span(costs, first, width);
        let (Some(front), Some(back)) = (costs.first_chunk::<N>(), costs.last_chunk::<N>()) else {
            return broken((least, rows));
        };
        let costs = [front, back];
        for end in 0..2 {
            for lane in 0..N {
                let sum = score + (costs[end][lane] - offset);
                let row = if sum < least[end][lane] { from[lane] } else { T::ZERO };
                rows[end][lane] = larger(rows[end][lane], row);
                least[end][lane] = smaller(sum, least[end][lane]);
            }
        }
        rest = later;
        for row in &mut from {
            *row += T::ONE;
        }
    }
    (least, rows)
}

#[inline(always)]
fn record<T: Real, const N: usize>(backpointers: &mut [u16], rows: [[T; N]; 2]) {
    // Left to itself, the compiler cuts the registers of `rows` up to suit this packing.
    let (rows, mut labels) = (black_box(&rows), [[0; N]; 2]);
    for (label, row) in labels.as_flattened_mut().iter_mut().zip(rows.as_flattened()) {
        *label = to_bits(*row) as u16;
    }
    set_ends(backpointers, labels);
}

/// `next[b] = min over a of previous[a] + (transitions[a][b] - offset)`.
#[inline(always)]
pub(super) fn min_plus<T: Real>(step: &Step<T>, previous: &[T], next: &mut [T]) {
    min_plus_by(
        step,
        previous,
        next,
        #[inline(always)]
        |score, cost| step.add(score, cost),
    );
}

/// The same with another way to add a score and a cost.
#[inline(always)]
pub(super) fn min_plus_by<T: Real>(step: &Step<T>, previous: &[T], next: &mut [T], add: impl Fn(T, T) -> T) {
    match step.layout {
        Layout::Dense if HAS_VECTORS && next.len() >= 4 => {
            down_columns(step.costs, previous, next, |_| true, add)
        }
        Layout::Banded { below, above } if HAS_VECTORS => {
            // Every diagonal crosses the inner columns, so blocks of those stay in registers.
            let (start, end) = (usize::from(above), next.len().min(step.rows.saturating_sub(below.into())));
            let inner = if end >= start + BAND_BLOCK { start..end } else { 0..0 };
            for block in 0..inner.len().div_ceil(BAND_BLOCK) {
                band_block(step, previous, next, (start + block * BAND_BLOCK).min(end - BAND_BLOCK), &add);
            }
            for edge in [0..inner.start, inner.end..next.len()].into_iter().filter(|edge| !edge.is_empty()) {
                span_mut(next, edge.start, edge.len()).fill(T::INFINITY);
                for diagonal in step.diagonals(edge) {
                    let length = diagonal.costs.len();
                    let terms = span(previous, diagonal.from, length).iter().zip(diagonal.costs);
                    for (least, (&score, &cost)) in span_mut(next, diagonal.to, length).iter_mut().zip(terms)
                    {
                        *least = smaller(add(score, cost), *least);
                    }
                }
            }
        }
        Layout::Sparse(pairs) => {
            next.fill(T::INFINITY);
            for (&[from, to], &cost) in pairs.iter().zip(step.costs) {
                let (Some(&score), Some(least)) =
                    (previous.get(usize::from(from)), next.get_mut(usize::from(to)))
                else {
                    return broken(());
                };
                *least = smaller(*least, add(score, cost));
            }
        }
        _ => {
            for (to, score) in next.iter_mut().enumerate() {
                let mut least = T::INFINITY;
                step.for_run(to, |from, cost| least = smaller(add(previous.at(from), cost), least));
                *score = least;
            }
        }
    }
}

const BAND_BLOCK: usize = 32;

#[inline(always)]
fn band_block<T: Real>(
    step: &Step<T>,
    previous: &[T],
    next: &mut [T],
    first: usize,
    add: &impl Fn(T, T) -> T,
) {
    let ((rows, mut index, stride), mut least) = (step.run(first), [T::INFINITY; BAND_BLOCK]);
    for from in rows {
        keep_lanes_together();
        let (Some(scores), Some(costs)) = (block_at(previous, from), block_at(step.costs, index)) else {
            return broken(());
        };
        for lane in 0..BAND_BLOCK {
            least[lane] = smaller(least[lane], add(scores[lane], costs[lane]));
        }
        index = index.wrapping_add(stride);
    }
    if let Some(next) = span_mut(next, first, BAND_BLOCK).first_chunk_mut() {
        *next = least;
    }
}

#[inline(always)]
fn block_at<T>(values: &[T], first: usize) -> Option<&[T; BAND_BLOCK]> {
    values.get(first..)?.first_chunk()
}

/// As [`min_plus`], and writes each label's predecessor too.
#[inline(always)]
fn min_plus_recording<T: Real>(step: &Step<T>, previous: &[T], next: &mut [T], backpointers: &mut [u16]) {
    const WIDTH: usize = 16;
    match step.layout {
        Layout::Dense if HAS_VECTORS && step.columns >= WIDTH => {
            for block in 0..step.columns.div_ceil(WIDTH) {
                let first = (block * WIDTH).min(step.columns - WIDTH);
                let (least, rows) =
                    least_rows::<T, 8>(step.costs, step.offset, previous, step.columns, first, WIDTH);
                set_ends(span_mut(next, first, WIDTH), least);
                record(span_mut(backpointers, first, WIDTH), rows);
            }
        }
        Layout::Banded { .. } if HAS_VECTORS => {
            next.fill(T::INFINITY);
            backpointers.fill(0);
            for diagonal in step.diagonals(0..step.columns) {
                let (length, mut from) = (diagonal.costs.len(), diagonal.from as u16);
                let terms = span(previous, diagonal.from, length).iter().zip(diagonal.costs);
                let labels = span_mut(next, diagonal.to, length).iter_mut();
                let labels = labels.zip(span_mut(backpointers, diagonal.to, length));
                for ((least, backpointer), (&score, &cost)) in labels.zip(terms) {
                    *backpointer = select_unpredictable(step.add(score, cost) < *least, from, *backpointer);
                    (*least, from) = (smaller(step.add(score, cost), *least), from + 1);
                }
            }
        }
        Layout::Sparse(pairs) => {
            next.fill(T::INFINITY);
            backpointers.fill(0);
            for (&[from, to], &cost) in pairs.iter().zip(step.costs) {
                let to = usize::from(to);
                let (Some(&score), Some(least), Some(backpointer)) =
                    (previous.get(usize::from(from)), next.get_mut(to), backpointers.get_mut(to))
                else {
                    return broken(());
                };
                let is_better = precedes(step.add(score, cost), from, *least, *backpointer);
                *backpointer = select_unpredictable(is_better, from, *backpointer);
                *least = smaller(*least, step.add(score, cost));
            }
        }
        _ => {
            for (to, (score, backpointer)) in next.iter_mut().zip(backpointers).enumerate() {
                (*backpointer, *score) = predecessor_in_run(step, previous, to);
            }
        }
    }
}

/// Sparse pairs come in any order, so a tie needs a look at the labels.
#[inline(always)]
fn precedes<T: Real>(score: T, label: u16, other_score: T, other_label: u16) -> bool {
    (score < other_score) | ((score == other_score) & (label < other_label))
}

/// The best label to have before `to`, the lowest of equals, and the score that it gives `to`.
#[inline(always)]
pub(super) fn predecessor<T: Real>(step: &Step<T>, previous: &[T], to: usize) -> (u16, T) {
    let Layout::Sparse(_) = step.layout else { return predecessor_in_run(step, previous, to) };
    let mut best = (0, T::INFINITY);
    step.for_column(to, |from, cost| {
        if precedes(step.add(previous.at(from), cost), from as u16, best.1, best.0) {
            best = (from as u16, step.add(previous.at(from), cost));
        }
    });
    best
}

/// The same in a dense table or a band.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
fn predecessor_in_run<T: Real>(step: &Step<T>, previous: &[T], to: usize) -> (u16, T) {
    let (rows, mut index, stride) = step.run(to);
    let (mut from, mut best) = (rows.start, (0, T::INFINITY));
    for &score in previous.get(rows).unwrap_or_default() {
        let Some(&cost) = step.costs.get(index) else { return broken((0, best.1)) };
        if HAS_VECTORS {
            best = (
                select_unpredictable(step.add(score, cost) < best.1, from, best.0),
                smaller(step.add(score, cost), best.1),
            );
        } else if step.add(score, cost) < best.1 {
            best = (from, step.add(score, cost));
        }
        (from, index) = (from + 1, index.wrapping_add(stride));
    }
    (best.0 as u16, best.1)
}

/// The lowest label with the least score, and that score.
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn cheapest<T: Real>(scores: &[T]) -> (u16, T) {
    let keep = |best: (u16, T), (label, &score)| if score < best.1 { (label as u16, score) } else { best };
    scores.iter().enumerate().fold((0, T::INFINITY), keep)
}

/// The same label for scores that have been shifted.
#[inline(always)]
pub(super) fn first_zero<T: Real>(scores: &[T]) -> u16 {
    let mut first = u32::from(u16::MAX);
    for (label, &score) in (0..).zip(scores) {
        first = first.min(select_unpredictable(score > T::ZERO, u32::MAX, label));
    }
    first as u16
}

/// Adds `costs` to `scores`, and shifts them so that the least is 0.
#[cfg_attr(target_os = "none", inline(never))]
#[cfg_attr(not(target_os = "none"), inline(always))]
pub(super) fn add_and_shift<T: Real>(scores: &mut [T], costs: &[T]) -> Shift<T> {
    add_and_shift_by(scores, costs, |sum| sum)
}

/// The same, with `round` applied to the scores that come in, and to every sum.
#[inline(always)]
pub(super) fn add_and_shift_by<T: Real>(scores: &mut [T], costs: &[T], round: impl Fn(T) -> T) -> Shift<T> {
    let shared = least_marked(costs);
    for (score, &cost) in scores.iter_mut().zip(costs) {
        *score = round(round(*score) + round(cost - shared));
    }
    let least = least_by(scores, |score| score);
    for score in scores {
        *score = round(*score - least);
    }
    Shift { shared, least, highest: None }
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
