//! Newton's method on the dual, with an exact line search. A step may hold or free any number of entries, so
//! the count of steps hardly grows with them. It only finds a start for the active-set method.
//!
//! The multipliers are the rows' `settled`, and each entry is `clamp(m_i + a_i . multipliers / w_i)`.

use super::state::{Side, State};
use super::subproblem::Subproblem;
use crate::memory::fault::Fault;
use crate::memory::slices::{Access, row};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};

const LINE_SEARCH_PASSES: u32 = 60;

/// Makes the hard rows soft but heavy, so that the dual has a maximum, and sets the entries from the multipliers.
pub(super) fn begin<T: Real>(coefficients: &[T], state: &mut State<T>) {
    let (mut shortest, mut heaviest) = (T::INFINITY, T::ZERO);
    state.entries.iter_mut().for_each(|entry| entry.unclamped = entry.target);
    for (index, own) in state.rows.iter_mut().enumerate() {
        if own.weight == T::ZERO {
            own.settled = T::ZERO;
        }
        let (coefficients, mut norm) = (row(coefficients, index, state.entries.len()), T::ZERO);
        for (entry, &coefficient) in state.entries.iter_mut().zip(coefficients) {
            entry.unclamped += own.settled * coefficient * entry.inverse_weight;
            norm += coefficient * entry.inverse_weight * coefficient;
        }
        if !own.is_hard() {
            heaviest = larger(heaviest, own.weight * norm);
        } else if norm > T::ZERO {
            shortest = smaller(shortest, norm);
        }
    }
    let heavy = larger(T::from(0.1) / T::EPSILON, T::from(1e3) * heaviest) / shortest;
    state.rows.iter_mut().filter(|row| row.is_hard()).for_each(|row| row.weight = heavy);
    for entry in state.entries.iter_mut().filter(|entry| entry.unclamped.is_finite()) {
        entry.saturate(entry.unclamped);
    }
}

/// Moves the multipliers toward those of the subproblem, and says whether an entry changed sides.
pub(super) fn step<T: Real>(state: &mut State<T>, subproblem: &mut Subproblem<T>) -> Result<bool, Fault> {
    subproblem.find_multipliers(state.rows)?;
    let mut row_curvature = T::ZERO;
    for row in state.rows.iter() {
        row_curvature += row.shortfall(row.multiplier - row.settled) * (row.multiplier - row.settled);
    }
    // For Newton's step, the dual's first slope along it equals its curvature.
    let mut slope = row_curvature;
    for (index, entry) in state.entries.iter().enumerate() {
        let change = if entry.side == Side::Free {
            let change = subproblem.point.as_flattened().at(index) - entry.unclamped;
            slope += entry.weight * change * change;
            change
        } else {
            entry.target + subproblem.pull(index).soft * entry.inverse_weight - entry.unclamped
        };
        subproblem.point.as_flattened_mut().set(index, change);
    }
    let changes = subproblem.point.as_flattened();
    let length = line_search(state, changes, slope, row_curvature);
    let mut has_changed = false;
    for (entry, &change) in state.entries.iter_mut().zip(changes) {
        let side = entry.side;
        entry.unclamped += length * change;
        if entry.unclamped.is_finite() {
            entry.saturate(entry.unclamped);
        }
        has_changed |= entry.side != side;
    }
    for row in state.rows.iter_mut() {
        (row.settled, row.multiplier) = (row.settled + length * (row.multiplier - row.settled), T::ZERO);
    }
    Ok(has_changed)
}

/// The root of the dual's slope, which is piecewise linear and falls: Newton's method within a bracket.
fn line_search<T: Real>(state: &State<T>, changes: &[T], first_slope: T, row_curvature: T) -> T {
    let (mut short, mut long, mut length) = (T::ZERO, T::INFINITY, T::ONE);
    for _ in 0..LINE_SEARCH_PASSES {
        let (mut slope, mut curvature) = (first_slope - length * row_curvature, row_curvature);
        for (entry, &change) in state.entries.iter().zip(changes) {
            let (moved, pull) = (entry.unclamped + length * change, entry.weight * change);
            let value = entry.clamp(moved);
            slope -= pull * (value - entry.value);
            curvature += if value == moved { pull * change } else { T::ZERO };
        }
        if slope.abs() <= T::from(1e-3) * first_slope {
            return length;
        }
        *(if slope > T::ZERO { &mut short } else { &mut long }) = length;
        length += slope / curvature;
        if !(short < length && length < long) {
            length = if short > T::ZERO { T::from(0.5) * (short + long) } else { T::from(0.0625) * long };
        }
    }
    short
}
