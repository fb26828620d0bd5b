//! Finds where a rising, piecewise linear sum meets its goal.
//!
//! A multiplier is accepted only when the sum, computed from the very values that will be written,
//! meets the goal. The steps that lead there are free to be guesses.
//!
//! What is inlined here and in the callers is chosen to keep the stack under 2 KB.

use super::bracket::{Bracket, End, neighbour};
use super::sum::{Sample, WIDTH};
use crate::numeric::real::Real;
use crate::numeric::scalar::larger;
use crate::numeric::vector::count;

/// A sum this near its goal is accepted, in units of `EPSILON * magnitude`.
const ACCEPTED: f32 = 4.0;
/// A corner this far from the goal proves infeasibility. It exceeds the error of a [`Sample`].
const PROVED: f32 = 8.0;
/// Steps that may share one base, and so leave the bracket as it is.
const FINE_STEPS: u32 = 6;
/// After this many steps from one side, a pass goes to asking whether the goal can be reached.
const PATIENCE: u32 = 8;

/// A multiplier in two parts, which are applied one after the other. Where `base` cancels most of
/// a target, `offset` still reaches the last digits of the answer.
#[derive(Clone, Copy)]
pub(super) struct Point<T> {
    pub base: T,
    pub offset: T,
}

impl<T: Real> Point<T> {
    pub fn at(base: T) -> Self {
        Self { base, offset: T::ZERO }
    }

    pub fn value(self) -> T {
        self.base + self.offset
    }
}

/// The sum as a function of the multiplier.
pub(super) trait Curve<T>: Copy {
    fn length(&self) -> usize;
    /// The curve of every `stride`th block alone.
    fn thinned(self, stride: usize) -> Self;
    fn sample(&self, point: Point<T>) -> Sample<T>;
    /// A step off the plateau at `point`; not finite if none is known.
    fn escape(&self, point: Point<T>, shortfall: T) -> T;
    /// The sum at an infinite multiplier, unless it is known to pass the goal.
    fn corner(&self, rising: bool) -> Option<Sample<T>>;
}

pub(super) enum Found<T> {
    Root(Point<T>),
    /// The sum jumps over the goal between these neighbouring floats.
    Jump {
        below: T,
        above: T,
    },
    /// The goal lies beyond the corner in this direction.
    Unreachable {
        rising: bool,
    },
}

pub(super) struct Search<'a, T, C> {
    curve: &'a C,
    goal: T,
    bracket: Bracket<T>,
    /// The last multiplier whose sum did not overflow.
    latest: T,
    corner_seen: bool,
    pub passes: u32,
}

impl<'a, T: Real, C: Curve<T>> Search<'a, T, C> {
    pub fn new(curve: &'a C, goal: T) -> Self {
        Self { curve, goal, bracket: Bracket::everything(), latest: T::ZERO, corner_seen: false, passes: 0 }
    }

    pub fn sample(&mut self, point: Point<T>) -> Sample<T> {
        self.passes = self.passes.saturating_add(1);
        self.curve.sample(point)
    }

    /// Learns from the `sample` at `at`, which lies inside the bracket.
    pub fn narrow(&mut self, at: T, sample: Sample<T>) {
        let shortfall = if sample.is_finite() {
            self.latest = at;
            self.goal - sample.sum
        } else if at > self.latest {
            -T::INFINITY
        } else {
            T::INFINITY
        };
        self.bracket.narrow(End { at, shortfall });
    }

    /// Searches from `start`, where the sum is `sample`.
    pub fn run(&mut self, start: T, sample: Sample<T>, newton_steps: u32) -> Found<T> {
        self.newton(start, sample, newton_steps).unwrap_or_else(|| self.bisect())
    }

    #[inline(always)]
    fn newton(&mut self, start: T, mut sample: Sample<T>, limit: u32) -> Option<Found<T>> {
        let (mut point, mut steps, mut fine_steps) = (Point::at(start), 0, 0);
        while !self.accepts(sample) {
            if fine_steps == 0 {
                self.narrow(point.base, sample);
            }
            if steps == limit {
                return None;
            }
            steps += 1;
            let shortfall = self.goal - sample.sum;
            let mut step = shortfall / sample.slope;
            if self.bracket.is_open() {
                if sample.slope == T::ZERO {
                    self.passes = self.passes.saturating_add(1);
                    step = self.curve.escape(point, shortfall);
                }
                if !step.is_finite() || steps == PATIENCE {
                    if let Some(unreachable) = self.look_at_corner() {
                        return Some(unreachable);
                    } else if self.accepts(sample) {
                        break;
                    }
                }
            }
            let next = Point { offset: point.offset + step, ..point };
            if fine_steps < FINE_STEPS && next.offset != point.offset && self.is_fine(next, sample) {
                (point, fine_steps) = (next, fine_steps + 1);
            } else {
                (point, fine_steps) = (Point::at(self.safeguard(next, steps)?), 0);
            }
            sample = self.sample(point);
        }
        Some(Found::Root(point))
    }

    /// Whether the offset is small enough to keep apart from its base: its own rounding must not
    /// show in the sum, and it must not undo a base that has already cost the targets their digits.
    fn is_fine(&self, point: Point<T>, sample: Sample<T>) -> bool {
        let (size, at) = (point.offset.abs(), point.value());
        size + size <= point.base.abs()
            && size * sample.slope <= larger(self.goal.abs(), sample.magnitude * T::from(0.25))
            && (self.bracket.below.at..=self.bracket.above.at).contains(&at)
    }

    /// Newton's proposal if it lies inside the bracket, or else a point that does.
    fn safeguard(&self, proposal: Point<T>, steps: u32) -> Option<T> {
        let mut at = proposal.value();
        if at == proposal.base {
            at = neighbour(at, at == self.bracket.below.at);
        }
        if !self.bracket.contains(at) {
            // The secant alone would creep along a plateau, and the middle across many scales.
            at = match steps % 4 {
                0 => self.bracket.median().filter(|_| !self.bracket.is_open())?,
                3 => self.bracket.middle(),
                _ => self.bracket.secant(),
            };
        }
        if self.bracket.contains(at) {
            Some(at)
        } else if self.bracket.is_open() {
            None
        } else {
            self.bracket.median()
        }
    }

    fn bisect(&mut self) -> Found<T> {
        if let Some(unreachable) = self.look_at_corner() {
            return unreachable;
        }
        while let Some(median) = self.bracket.median() {
            let sample = self.sample(Point::at(median));
            if self.accepts(sample) {
                return Found::Root(Point::at(median));
            }
            self.narrow(median, sample);
        }
        Found::Jump { below: self.bracket.below.at, above: self.bracket.above.at }
    }

    /// Proves the goal out of reach, if it is. One that is out by rounding alone moves to the corner.
    fn look_at_corner(&mut self) -> Option<Found<T>> {
        if !self.bracket.is_open() || core::mem::replace(&mut self.corner_seen, true) {
            return None;
        }
        let rising = self.bracket.below.at.is_finite();
        let corner = self.curve.corner(rising)?;
        self.passes = self.passes.saturating_add(1);
        let beyond = if rising { self.goal - corner.sum } else { corner.sum - self.goal };
        if corner.is_finite() && beyond > T::ZERO {
            if beyond > self.rounding(corner) * T::from(PROVED) {
                return Some(Found::Unreachable { rising });
            }
            self.goal = corner.sum;
        }
        None
    }

    pub fn accepts(&self, sample: Sample<T>) -> bool {
        sample.is_finite() && (self.goal - sample.sum).abs() <= self.rounding(sample) * T::from(ACCEPTED)
    }

    /// The second term covers products that underflow.
    fn rounding(&self, sample: Sample<T>) -> T {
        (sample.magnitude + count::<T>(self.curve.length()) * T::MIN_POSITIVE) * T::EPSILON
    }
}

/// A start for a long input, from solving a small part of it. That saves the first few passes,
/// which are the ones whose number grows with the length. Firmware is better off without its code.
#[inline(never)]
pub(super) fn estimate<T: Real, C: Curve<T>>(curve: &C, goal: T, start: T) -> T {
    /// Prime, so as not to fall in step with a pattern in the input.
    const STRIDE: usize = 31;
    const STEPS: u32 = 16;
    /// About 2,000 entries, below which the sample is too small to tell much.
    const MIN_BLOCKS: usize = 8 * STRIDE;
    let blocks = curve.length() / WIDTH;
    if cfg!(target_os = "none") || blocks < MIN_BLOCKS {
        return start;
    }
    let thinned = curve.thinned(STRIDE);
    let mut search = Search::new(&thinned, goal * (count::<T>(blocks.div_ceil(STRIDE)) / count(blocks)));
    let first = search.sample(Point::at(start));
    match search.newton(start, first, STEPS) {
        Some(Found::Root(point)) => point.value(),
        None if search.passes > STEPS => search.latest,
        _ => start,
    }
}
