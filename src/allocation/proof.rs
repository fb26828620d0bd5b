//! Turns any point of the box and any multipliers into an objective and a bound.
//!
//! For multipliers `y` and residuals `r = A x - d`, the dual function is
//!
//! ```text
//! sum_i (w_i (x_i - m_i)^2 - gain_i) - sum_r (2 y_r r_r + y_r^2 / v_r)
//! ```
//!
//! where `gain_i` is how far the Lagrangian falls when entry `i` alone moves to its best place in the box. In
//! this form no large terms cancel. Every sum is in the solver's own type, with a bound on its error.

use super::problem::Problem;
use super::state::{Entry, Row, State};
use crate::memory::slices::row;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller, two_sum};
use crate::numeric::vector::count;

/// A row may be this many units of rounding from where its multiplier puts it.
const ROW_TOLERANCE: f32 = 32.0;

/// A compensated sum, and the size that its error follows.
#[derive(Clone, Copy)]
struct Sum<T> {
    high: T,
    low: T,
    size: T,
}

impl<T: Real> Sum<T> {
    const ZERO: Self = Self { high: T::ZERO, low: T::ZERO, size: T::ZERO };

    #[inline(always)]
    fn add(&mut self, term: T) {
        let (high, error) = two_sum(self.high, term);
        (self.high, self.low) = (high, self.low + error);
        self.size += term.abs() + self.low.abs();
    }

    #[inline(always)]
    fn value(&self) -> T {
        self.high + self.low
    }

    /// The error if each term was rounded so often. A rounding is half an epsilon, and `size` itself may have lost
    /// an eighth. Two more cover the total and what is next done with it.
    #[inline(always)]
    fn error(&self, roundings: f32) -> T {
        T::from(0.6 * (roundings + 2.0)) * T::EPSILON * self.size
    }
}

pub(super) struct Proof<T> {
    /// Not below the cost of the point, without its hard rows.
    pub objective: T,
    pub bound: T,
    /// The part of the gap that rounding does not explain.
    pub excess: T,
    /// The objective above each entry's least cost, without the rounding of the rows.
    pub height: T,
    pub meets_hard_rows: bool,
    /// Whether every row is where the last subproblem meant it to be.
    pub is_accurate: bool,
}

/// The most that `2 slope t - weight t^2` reaches for `t` from 0 to `room`.
#[inline(always)]
fn gain<T: Real>(entry: &Entry<T>, slope: T, room: T) -> T {
    let slope = larger(T::ZERO, slope);
    let length = smaller(slope * entry.inverse_weight, room);
    // The second factor is below `slope` only if `length` has overflowed.
    length * larger(slope + slope - entry.weight * length, slope)
}

/// Sums the rows, each times its `factor`, into `pulls`, and bounds the error of each sum in `errors`.
fn combine<T: Real>(
    problem: &Problem<T>,
    state: &State<T>,
    [pulls, errors]: [&mut [T]; 2],
    factor: fn(&Row<T>) -> T,
) {
    let (entries, share) =
        (state.entries.len(), count::<T>(state.rows.len() + 4) * T::from(0.6) * T::EPSILON);
    for (pull, error) in pulls.iter_mut().zip(errors.iter_mut()).take(entries) {
        (*pull, *error) = (T::ZERO, T::ZERO);
    }
    for (index, own) in state.rows.iter().enumerate() {
        let factor = factor(own);
        if factor == T::ZERO {
            continue;
        }
        let sums = pulls.iter_mut().zip(errors.iter_mut());
        for ((pull, error), &coefficient) in sums.zip(row(problem.coefficients, index, entries)) {
            let underflow = if coefficient == T::ZERO { T::ZERO } else { T::MIN_POSITIVE };
            *pull += factor * coefficient;
            *error += share * (factor * coefficient).abs() + underflow;
        }
    }
}

fn multiplier<T: Real>(row: &Row<T>) -> T {
    if row.weight > T::ZERO { row.settled + row.multiplier } else { T::ZERO }
}

/// A row's value less its demand, a bound on the error of that, and the size of the value's terms.
#[inline(always)]
fn residual<T: Real>(coefficients: &[T], entries: &[Entry<T>], demand: T) -> (T, T, T) {
    let mut sum = Sum::ZERO;
    coefficients.iter().zip(entries).for_each(|(&coefficient, entry)| sum.add(coefficient * entry.value));
    let is_exact = sum.size == T::ZERO && entries.iter().all(|entry| entry.value == T::ZERO);
    let underflow = if is_exact { T::ZERO } else { count::<T>(entries.len()) * T::MIN_POSITIVE };
    let size = sum.size;
    sum.add(-demand);
    (sum.value(), sum.error(1.0) + underflow, size)
}

impl<T: Real> Proof<T> {
    /// It also writes each row's value to `achieved`.
    pub fn new(
        problem: &Problem<T>,
        demands: &[T],
        state: &mut State<T>,
        achieved: &mut [T],
        [pulls, errors]: [&mut [T]; 2],
    ) -> Self {
        let entries = state.entries.len();
        let (mut cost, mut excess, mut height, mut is_zero) = (Sum::ZERO, T::ZERO, T::ZERO, true);
        let mut dual = Sum::ZERO;
        combine(problem, state, [pulls, errors], multiplier);
        for (index, (entry, (&pull, &error))) in
            state.entries.iter().zip(pulls.iter().zip(&*errors)).enumerate()
        {
            let (target, value) = (problem.targets.at(index), entry.value);
            let (nearest, own_pull) = (entry.clamp(target), entry.weight * (target - value));
            cost.add(own_pull * (target - value));
            height += entry.weight * (value - nearest) * ((value - target) + (nearest - target));
            let underflow = if target == value { T::ZERO } else { T::MIN_POSITIVE };
            let (slope, error) =
                (pull + own_pull, error + T::from(3.0) * T::EPSILON * own_pull.abs() + underflow);
            let (up, down) = (entry.upper - value, value - entry.lower);
            dual.add(-gain(entry, error + slope, up));
            dual.add(-gain(entry, error - slope, down));
            let rounding = T::from(4.0) * (error + T::EPSILON * entry.weight * value.abs());
            excess += gain(entry, slope.abs() - rounding, if slope > T::ZERO { up } else { down });
            is_zero &= error == T::ZERO;
        }
        dual.add(cost.value());
        dual.add(-cost.error(4.0));

        for (index, (own, (slot, &demand))) in
            state.rows.iter_mut().zip(achieved.iter_mut().zip(demands)).enumerate()
        {
            let (residual, error, size) =
                residual(row(problem.coefficients, index, entries), state.entries, demand);
            let (multiplier, most) = (multiplier(own), residual.abs() + error);
            (*slot, own.size) = (residual, size);
            if own.weight > T::ZERO {
                dual.add(-(multiplier + multiplier) * residual);
                dual.add(-multiplier.abs() * (error + error));
                dual.add(-multiplier * own.shortfall(multiplier));
                cost.add(if own.is_hard() { T::ZERO } else { own.weight * most * most });
                is_zero &= most == T::ZERO && multiplier == T::ZERO;
            }
        }
        state.share_sizes(problem.coefficients);
        let (mut meets_hard_rows, mut is_accurate) = (true, true);
        for (own, (slot, &demand)) in state.rows.iter().zip(achieved.iter_mut().zip(demands)) {
            let residual = core::mem::replace(slot, demand + *slot);
            let tolerance = T::from(ROW_TOLERANCE) * Row { demand, ..*own }.rounding();
            let beyond = |value: T| larger(T::ZERO, value.abs() - tolerance);
            if own.is_hard() {
                meets_hard_rows &= residual.abs() <= tolerance && tolerance.is_finite();
                is_accurate &= (residual + own.unmet).abs() <= tolerance;
            } else if own.weight > T::ZERO {
                let off = beyond(residual + own.shortfall(multiplier(own)));
                excess += own.weight * off * off;
                height += own.weight * beyond(residual) * beyond(residual);
                is_accurate &= off == T::ZERO;
            }
        }

        let underflow =
            if is_zero { T::ZERO } else { count::<T>(4 * (entries + state.rows.len())) * T::MIN_POSITIVE };
        // After an overflow these are NaN, and give way to the second argument.
        let objective = smaller(cost.value() + cost.error(6.0) + underflow, T::INFINITY);
        let bound = larger(dual.value() - dual.error(8.0) - underflow, T::ZERO);
        Self { objective, bound, excess, height, meets_hard_rows, is_accurate }
    }
}

/// Whether the rows' `unmet` prove that no point of the box meets the hard rows. They do if the rows' sum, with
/// those as factors, is below that of the demands throughout the box.
pub(super) fn is_unreachable<T: Real>(
    problem: &Problem<T>,
    demands: &[T],
    state: &State<T>,
    [pulls, errors]: [&mut [T]; 2],
) -> bool {
    let unmet = |row: &Row<T>| if row.is_hard() { row.unmet } else { T::ZERO };
    combine(problem, state, [pulls, errors], unmet);
    let mut margin = Sum::ZERO;
    for (entry, (&pull, &error)) in state.entries.iter().zip(pulls.iter().zip(&*errors)) {
        for (slope, room) in
            [(error + pull, entry.upper - entry.value), (error - pull, entry.value - entry.lower)]
        {
            margin.add(if slope <= T::ZERO { T::ZERO } else { -slope * room });
        }
    }
    let entries = state.entries.len();
    for (index, (own, &demand)) in
        state.rows.iter().zip(demands).enumerate().filter(|(_, (own, _))| own.is_hard())
    {
        let (residual, error, _) = residual(row(problem.coefficients, index, entries), state.entries, demand);
        margin.add(-own.unmet * residual);
        margin.add(-own.unmet.abs() * error);
    }
    margin.value() > margin.error(3.0) + count::<T>(2 * (entries + state.rows.len())) * T::MIN_POSITIVE
}
