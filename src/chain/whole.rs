//! Decodes a whole sequence, and proves how good the answer is.
//!
//! The recursion runs twice. Rounded down at every step, it gives the bound. Rounded to nearest, which
//! keeps ties, it gives the labels.

use super::kernel::{add_and_shift, best_path, cheapest};
use super::spec::{MAX_FRAMES, NOT_A_FRAME, Spec, check_costs, output};
use crate::api::report::{Report, Status};
use crate::error::{ErrorKind, Result, cause, require};
use crate::memory::arena::Arena;
use crate::memory::fault::Checkpoint;
use crate::memory::slices::{Access, row};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller, two_sum};
use crate::numeric::simd::Instructions;

/// Enough memory for a static buffer, in this and every later release. Of the spec it reads only the
/// number of labels.
pub const fn max_bytes<T: Real>(spec: &Spec<T>, frames: usize) -> usize {
    (frames + 4) * spec.labels * size_of::<T>() + 256
}

/// The bytes of memory that [`decode`] needs for up to `frames` frames, at any alignment.
pub fn bytes<T: Real>(spec: &Spec<T>, frames: usize) -> Result<usize> {
    spec.check_size()?;
    let mut arena = Arena::measuring();
    carve::<T>(&mut arena, spec.labels, frames)?;
    arena.needed()
}

fn carve<'a, T: Real>(arena: &mut Arena<'a>, labels: usize, frames: usize) -> Result<&'a mut [T]> {
    require(frames <= MAX_FRAMES, ErrorKind::Size, cause!("there are over 2^26 frames; use a stream"))?;
    Ok(arena.take(&[frames, labels]))
}

/// Writes the cheapest labels for `costs`, which has a cost for each label, frame after frame.
/// `memory` is scratch. Of equal paths it takes the lowest last label, then the lowest before that.
///
/// The status is `Optimal`; `Infeasible`, with labels of 0; or `Stalled` if rounding leaves a gap
/// above 1e-3 (1e-6 in `f64`) of the objective, or of its height above the sum of each term's least
/// cost if that is smaller. A unit of work is one pair of labels in one frame.
pub fn decode<T: Real>(spec: &Spec<T>, costs: &[T], labels: &mut [u16], memory: &mut [u8]) -> Result<Report> {
    spec.check()?;
    let set_up = Checkpoint::now();
    let frames = costs.len().div_ceil(spec.labels.max(1));
    let mut arena = Arena::new(memory);
    let scores = carve(&mut arena, spec.labels, frames)?;
    check_costs(costs, frames * spec.labels, NOT_A_FRAME)?;
    let path = output(labels, frames)?;
    arena.finish()?;
    let (status, objective, bound) = solve(spec, costs, scores, path);
    Report::new(status, objective, bound, 1, frames as u64 * spec.transitions.len() as u64).checked(set_up)
}

/// Writes the path, and returns the status, the objective and the bound.
#[inline(never)]
fn solve<T: Real>(spec: &Spec<T>, costs: &[T], scores: &mut [T], path: &mut [u16]) -> (Status, f64, f64) {
    let Some(bound) = pass(spec, costs, scores, path, T::EPSILON) else {
        path.fill(0);
        return (Status::Infeasible, f64::INFINITY, f64::INFINITY);
    };
    pass(spec, costs, scores, path, T::ZERO);
    let PathCost { negated, height, magnitude } = evaluate(spec, costs, path);
    // Where the terms cancel, a relative gap means nothing, and their own rounding is the measure.
    let relative = T::narrow(T::USUAL_GAP) * smaller(negated.high.abs(), height);
    let tolerance = larger(relative, T::from(16.0) * T::EPSILON * magnitude);
    // The high parts alone would hide a gap under the rounding of a large constant.
    let gap = -((negated.high + bound.high) + (negated.low + bound.low));
    let status = if gap <= tolerance { Status::Optimal } else { Status::Stalled };
    (status, 0.0 - negated.value(), bound.value())
}

/// Runs the recursion with every sum lowered by `margin`, and returns its total if that is finite.
#[inline(never)]
fn pass<T: Real>(
    spec: &Spec<T>,
    costs: &[T],
    scores: &mut [T],
    path: &mut [u16],
    margin: T,
) -> Option<LowerSum<T>> {
    let mut total = LowerSum::ZERO;
    let last = Instructions::detect().run(
        #[inline(always)]
        || {
            best_path(
                spec.transitions,
                spec.labels,
                scores,
                path,
                #[inline(always)]
                |frame, scores| {
                    if frame == 0 {
                        spec.open(scores);
                    }
                    let shift =
                        add_and_shift(scores, row(costs, frame, spec.labels), |sum| lower(sum, margin));
                    shift.into_iter().for_each(|part| total.add(part));
                },
            )
        },
    );
    (last.is_finite() || path.is_empty()).then_some(total)
}

/// What a path costs, from the caller's own numbers.
struct PathCost<T> {
    negated: LowerSum<T>,
    /// How far that is above the sum of each term's least cost.
    height: T,
    /// The size of its terms, without what a frame's costs share, which the recursion takes off exactly.
    magnitude: T,
}

fn evaluate<T: Real>(spec: &Spec<T>, costs: &[T], path: &[u16]) -> PathCost<T> {
    let (mut total, mut previous) =
        (PathCost { negated: LowerSum::ZERO, height: T::ZERO, magnitude: T::ZERO }, None);
    let zero = [T::ZERO];
    let start = spec.start.unwrap_or(&zero);
    let [least_start, least_transition] = [start, spec.transitions].map(|costs| cheapest(costs).1);
    for (frame, &label) in path.iter().enumerate() {
        let pick = |costs: &[T]| costs.at(label.into());
        let (entry, least) = match previous.replace(label) {
            Some(previous) => (spec.transition(previous, label), least_transition),
            None => (spec.start.map_or(T::ZERO, pick), least_start),
        };
        let costs = row(costs, frame, spec.labels);
        let (cost, excess) = (pick(costs), pick(costs) - cheapest(costs).1);
        [entry, cost].into_iter().for_each(|term| total.negated.add(-term));
        total.height += (entry - least) + excess;
        total.magnitude += entry.abs() + smaller(cost.abs(), excess);
    }
    total
}

/// With a `margin` of epsilon, this moves a sum down by at least one float, unless it is so small that
/// it was exact. Infinity stays.
#[inline(always)]
fn lower<T: Real>(sum: T, margin: T) -> T {
    smaller(sum * (T::ONE - margin), sum * (T::ONE + margin))
}

/// Not above `a + b`, and equal to it if that is a float.
#[inline(always)]
fn add_down<T: Real>(a: T, b: T) -> T {
    let (sum, lost) = two_sum(a, b);
    if lost < T::ZERO { lower(sum, T::EPSILON) } else { sum }
}

/// A sum with twice the digits of `T`, never above the true one. An `Enclosure` would put `f64` in
/// every frame, which a microcontroller does in software.
#[derive(Clone, Copy)]
struct LowerSum<T> {
    high: T,
    low: T,
}

impl<T: Real> LowerSum<T> {
    const ZERO: Self = Self { high: T::ZERO, low: T::ZERO };

    #[cfg_attr(target_os = "none", inline(never))]
    fn add(&mut self, term: T) {
        let (high, error) = two_sum(self.high, term);
        (self.high, self.low) = two_sum(high, add_down(self.low, error));
    }

    #[inline(never)]
    fn value(self) -> f64 {
        add_down(self.high.wide(), self.low.wide())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::mix;

    #[test]
    fn a_lower_sum_is_never_above_the_truth_and_keeps_twice_the_digits() {
        let (mut sum, mut truth, mut size) = (LowerSum::<f32>::ZERO, 0i128, 0.0);
        for index in 0..2000 {
            let term = i128::from(mix(1, index) as i32 >> 8) << (mix(2, index) % 50);
            sum.add(term as f32);
            (truth, size) = (truth + term, size + term.abs() as f64);
            assert!((0.0..=1e-11 * size).contains(&((truth - sum.value() as i128) as f64)));
        }
    }
}
