//! The projections that look for a threshold `t` with `sum max(v_i - t, 0) = total`.
//!
//! This is the general problem with the multiplier `-t`, unit weights and coefficients, and the
//! box `[0, inf)`. Its sum is convex, so Newton's method closes in from one side.

use super::search::{Curve, Found, Point, Search, estimate};
use super::sum::{Sample, WIDTH, add_blocks, add_tail, join_lanes, run_apart};
use super::{Options, Outcome, check, short};
use crate::api::report::Status;
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::simd::Instructions;

/// Projects `values` onto `x >= 0, sum x_i = total`, in place: `x_i = max(v_i - t, 0)`.
/// A value of `-inf` gives 0; if all are `-inf`, a positive total is infeasible.
///
/// # Errors
/// No values, NaN, `+inf`, or a total that is negative or infinite. `values` is then untouched.
pub fn simplex<T: Real>(values: &mut [T], total: T, options: Options<T>) -> Result<Outcome<T>> {
    let (point, outcome) = Excess::<T, false>::new(values, options).solve(total, options)?;
    replace(
        values,
        options,
        #[inline(always)]
        move |value| larger(moved(value, point), T::ZERO),
    );
    Ok(outcome)
}

/// Projects `values` onto `sum |x_i| <= radius`, in place: each moves toward 0 by `t`, and stops
/// there. Values that are inside the ball stay as they are, with `t = 0`.
///
/// # Errors
/// No values, NaN, an infinite value, or a negative radius. `values` is then untouched.
pub fn l1_ball<T: Real>(values: &mut [T], radius: T, options: Options<T>) -> Result<Outcome<T>> {
    options.warm_start()?;
    let excess = Excess::<T, true>::new(values, options);
    let inside = Outcome { status: Status::Optimal, multiplier: T::ZERO, passes: 1 };
    if radius == T::INFINITY {
        return excess.largest().map(|_| inside);
    }
    if !values.is_empty() && excess.sample(Point::at(T::ZERO)).sum <= radius {
        return Ok(inside);
    }
    let (mut point, outcome) = excess.solve(radius, options)?;
    if point.value() > T::ZERO {
        // The values are on the surface but for rounding, and must not grow.
        point = Point::at(T::ZERO);
    }
    replace(
        values,
        options,
        #[inline(always)]
        move |value| {
            let size = larger(moved(value.abs(), point), T::ZERO);
            if value < T::ZERO { T::ZERO - size } else { size }
        },
    );
    Ok(Outcome { multiplier: T::ZERO - point.value(), passes: outcome.passes.saturating_add(1), ..outcome })
}

/// Clips `values` from above, in place, at the threshold `t` that takes `amount` off their sum:
/// `x_i = min(v_i, t)`. An amount of 0 gives the largest value as `t`. A value of `-inf` stays; if
/// all are `-inf`, a positive amount is infeasible. `t` is rounded to `T`, and each clipped value
/// carries that error.
///
/// # Errors
/// No values, NaN, `+inf`, or an amount that is negative or infinite. `values` is then untouched.
pub fn trim<T: Real>(values: &mut [T], amount: T, options: Options<T>) -> Result<Outcome<T>> {
    let outcome = match short::threshold(values, amount, options) {
        Some(outcome) => outcome,
        None => Excess::<T, false>::new(values, options).solve(amount, options)?.1,
    };
    let threshold = outcome.multiplier;
    replace(
        values,
        options,
        #[inline(always)]
        move |value| smaller(value, threshold),
    );
    Ok(outcome)
}

#[inline(always)]
fn moved<T: Real>(value: T, point: Point<T>) -> T {
    (value + point.base) + point.offset
}

#[inline(always)]
fn replace<T: Real>(values: &mut [T], options: Options<T>, with: impl Fn(T) -> T) {
    let instructions =
        if values.len() <= short::LONGEST { Instructions::BASELINE } else { options.instructions };
    instructions.run(
        #[inline(always)]
        move || {
            for value in values {
                *value = with(*value);
            }
        },
    );
}

/// The curve of the values, or of their `ABSOLUTE` values.
#[derive(Clone, Copy)]
struct Excess<'a, T, const ABSOLUTE: bool> {
    values: &'a [T],
    stride: usize,
    instructions: Instructions,
}

impl<'a, T: Real, const ABSOLUTE: bool> Excess<'a, T, ABSOLUTE> {
    fn new(values: &'a [T], options: Options<T>) -> Self {
        Self { values, stride: 1, instructions: options.instructions }
    }

    #[inline(always)]
    fn read(value: T) -> T {
        if ABSOLUTE { value.abs() } else { value }
    }

    /// NaN becomes `+inf`, so that one test finds both.
    #[inline(always)]
    fn keep_larger(largest: T, value: T) -> T {
        larger(largest, smaller(Self::read(value), T::INFINITY))
    }

    #[inline(always)]
    fn term(value: T, point: Point<T>) -> Sample<T> {
        let moved = moved(Self::read(value), point);
        let sum = larger(T::ZERO, moved);
        Sample { sum, magnitude: sum, slope: if moved >= T::ZERO { T::ONE } else { T::ZERO } }
    }

    fn solve(&self, total: T, options: Options<T>) -> Result<(Point<T>, Outcome<T>)> {
        require(!total.is_nan(), ErrorKind::NotANumber, cause!("the total, radius or amount is NaN"))?;
        let in_range = total >= T::ZERO && total.is_finite();
        require(
            in_range,
            ErrorKind::Argument,
            cause!("the total, radius or amount is negative or infinite"),
        )?;
        let (warm, largest) = (options.warm_start()?, self.largest()?);
        if total == T::ZERO || !largest.is_finite() {
            let status = if total == T::ZERO { Status::Optimal } else { Status::Infeasible };
            let point = Point::at(if largest.is_finite() { -largest } else { T::ZERO });
            return Ok((point, Outcome { status, multiplier: largest, passes: 1 }));
        }
        // At `least` nothing is above the threshold, and at `most` the largest value is enough alone.
        let (least, most) = (-largest, total - largest);
        if !most.is_finite() {
            return Err(check::OVERFLOW);
        }
        let guess = warm.map_or_else(|| estimate(self, total, most), T::neg);
        let start = if (least..=most).contains(&guess) { guess } else { most };
        let mut search = Search::new(self, total);
        search.narrow(least, Sample::ZERO);
        let first = search.sample(Point::at(start));
        let point = match search.run(start, first, options.newton_steps) {
            Found::Root(point) => point,
            // Kinks lie at floats, so the sum is linear between neighbours.
            Found::Jump { below, .. } => {
                let sample = search.sample(Point::at(below));
                Point { base: below, offset: (total - sample.sum) / sample.slope }
            }
            Found::Unreachable { .. } => return Err(check::OVERFLOW),
        };
        let passes = search.passes.saturating_add(1);
        Ok((point, Outcome { status: Status::Optimal, multiplier: T::ZERO - point.value(), passes }))
    }

    /// The largest value, once all are checked.
    fn largest(&self) -> Result<T> {
        require(!self.values.is_empty(), ErrorKind::Size, cause!("there are no values to project"))?;
        let (blocks, tail) = self.values.as_chunks::<WIDTH>();
        let mut largest = tail.iter().copied().fold(-T::INFINITY, Self::keep_larger);
        if !blocks.is_empty() {
            let mut lanes = [largest; WIDTH];
            self.instructions.run(
                #[inline(always)]
                || {
                    for block in blocks {
                        for (lane, &value) in lanes.iter_mut().zip(block) {
                            *lane = Self::keep_larger(*lane, value);
                        }
                    }
                },
            );
            largest = join_lanes(lanes, larger);
        }
        if largest < T::INFINITY { Ok(largest) } else { Err(self.refusal()) }
    }

    #[cold]
    fn refusal(&self) -> Error {
        let is_invalid = |&(_, &value): &(usize, &T)| value.is_nan() || Self::read(value) == T::INFINITY;
        match self.values.iter().enumerate().find(is_invalid) {
            Some((index, value)) if value.is_nan() => {
                Error::new(ErrorKind::NotANumber, cause!("a value is NaN")).at(index)
            }
            Some((index, _)) => Error::new(ErrorKind::Argument, cause!("a value is infinite")).at(index),
            None => check::OVERFLOW,
        }
    }
}

impl<T: Real, const ABSOLUTE: bool> Curve<T> for Excess<'_, T, ABSOLUTE> {
    fn length(&self) -> usize {
        self.values.len()
    }

    fn thinned(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    #[inline]
    fn sample(&self, point: Point<T>) -> Sample<T> {
        let ((blocks, tail), stride) = (self.values.as_chunks(), self.stride);
        let mut total = Sample::ZERO;
        if !blocks.is_empty() {
            total = run_apart(
                self.instructions,
                #[inline(always)]
                move || {
                    add_blocks::<T, false>(
                        blocks,
                        stride,
                        #[inline(always)]
                        |_, block, lane| Self::term(block[lane], point),
                    )
                },
            );
        }
        add_tail(total, if stride == 1 { tail } else { &[] }.iter().map(|&value| Self::term(value, point)))
    }

    /// The only plateau lies outside the bracket.
    fn escape(&self, _: Point<T>, _: T) -> T {
        T::INFINITY
    }

    fn corner(&self, _: bool) -> Option<Sample<T>> {
        None
    }
}
