//! A step of the active-set method. The point stays in the box.

use super::state::{Entry, Row, Side, State};
use super::subproblem::Subproblem;
use crate::memory::slices::{Access, row};
use crate::numeric::real::Real;

/// An entry is freed at most this often between refinements, which ends any cycle that rounding causes.
const RELEASES: u32 = 8;

/// Whether such a change in one entry is more than rounding to any row that is not left out.
#[inline(always)]
fn is_noticed<T: Real>(coefficients: &[T], rows: &[Row<T>], column: (usize, usize), change: T) -> bool {
    let (index, entries) = column;
    let notices = |(at, row): (usize, &Row<T>)| {
        row.weight > T::ZERO && (change * coefficients.at(at * entries + index)).abs() > row.rounding()
    };
    change != T::ZERO && rows.iter().enumerate().any(notices)
}

/// Whether rounding alone can explain the move to the subproblem's point: it is short, and no row changes.
fn is_rounding<T: Real>(coefficients: &[T], state: &State<T>, subproblem: &Subproblem<T>) -> bool {
    state.rows.iter().enumerate().filter(|(_, own)| own.weight > T::ZERO).all(|(index, own)| {
        let (mut change, mut size) = (T::ZERO, T::ZERO);
        let moves = state.entries.iter().zip(subproblem.point.as_flattened());
        for (&coefficient, (entry, &goal)) in row(coefficients, index, state.entries.len()).iter().zip(moves)
        {
            let term = coefficient * (goal - entry.value);
            (change, size) = (change + term, size + term.abs());
        }
        let allowed = T::from(8.0) * subproblem.slack * own.rounding();
        change.abs() <= allowed && size <= T::from(8.0) * allowed
    })
}

/// Moves to the subproblem's point, and holds every entry that leaves the box. This may raise the cost, but it
/// finds most of the saturated entries in a few steps. It says whether it held any.
pub(super) fn clamp<T: Real>(coefficients: &[T], state: &mut State<T>, subproblem: &Subproblem<T>) -> bool {
    let (entries, mut has_held) = (state.entries.len(), false);
    for (index, (entry, &goal)) in state.entries.iter_mut().zip(subproblem.point.as_flattened()).enumerate() {
        entry.value = entry.clamp(goal);
        if is_noticed(coefficients, state.rows, (index, entries), goal - entry.value) {
            entry.saturate(goal);
            has_held = true;
        }
    }
    has_held
}

/// Moves toward the subproblem's point until an entry meets a bound, and holds that one. It says whether one did.
///
/// At a degenerate corner an entry must be able to stay free although it lies on a bound. To hold it because of
/// rounding would start a cycle.
pub(super) fn advance<T: Real>(coefficients: &[T], state: &mut State<T>, subproblem: &Subproblem<T>) -> bool {
    let (goals, entries) = (subproblem.point.as_flattened(), state.entries.len());
    let (mut length, mut blocking) = (T::ONE, None);
    for (index, (entry, &goal)) in state.entries.iter().zip(goals).enumerate() {
        if is_noticed(coefficients, state.rows, (index, entries), goal - entry.clamp(goal)) {
            let reach = (entry.clamp(goal) - entry.value) / (goal - entry.value);
            if reach <= length {
                (length, blocking) = (reach, Some(index));
            }
        }
    }
    let stays = blocking.is_some() && is_rounding(coefficients, state, subproblem);
    for (index, (entry, &goal)) in state.entries.iter_mut().zip(goals).enumerate() {
        if stays {
            if !is_noticed(coefficients, state.rows, (index, entries), goal - entry.value) {
                entry.value = entry.clamp(goal);
            }
        } else if blocking == Some(index) {
            entry.saturate(goal);
        } else if blocking.is_some() {
            entry.value = entry.clamp(entry.value + length * (goal - entry.value));
        } else {
            entry.value = entry.clamp(goal);
        }
    }
    blocking.is_some() && !stays
}

/// Whether the entries are at the subproblem's point to half of their digits. The gap cannot show this where a huge
/// cost is forced on a row, and a proof that the hard rows are out of reach says nothing of it.
pub(super) fn has_arrived<T: Real>(state: &State<T>, subproblem: &Subproblem<T>) -> bool {
    let (mut distance, mut size) = (T::ZERO, T::ZERO);
    for (entry, &goal) in state.entries.iter().zip(subproblem.point.as_flattened()) {
        let (left, scale) =
            (entry.clamp(goal) - entry.value, entry.value.abs() + entry.clamp(entry.target).abs());
        (distance, size) = (distance + entry.weight * left * left, size + entry.weight * scale * scale);
    }
    distance <= T::EPSILON * size + T::MIN_POSITIVE
}

/// Frees the entry that is pulled hardest into the box, and says whether there was one.
pub(super) fn release<T: Real>(state: &mut State<T>, subproblem: &Subproblem<T>) -> bool {
    let (mut strongest, mut chosen) = ((T::ZERO, T::ZERO), None);
    for (index, entry) in state.entries.iter_mut().enumerate() {
        if entry.side == Side::Free || entry.lower == entry.upper || entry.releases >= RELEASES {
            continue;
        }
        let inward = if entry.side == Side::Lower { T::ONE } else { -T::ONE };
        let pull = subproblem.pull(index);
        let strength =
            (inward * pull.hard, inward * (pull.soft - entry.weight * (entry.value - entry.target)));
        if strength > strongest {
            (strongest, chosen) = (strength, Some(entry));
        }
    }
    chosen.map(|entry| (entry.side, entry.releases) = (Side::Free, entry.releases + 1)).is_some()
}

/// Moves the targets and the demands by the multipliers. That leaves the same problem with multipliers near 0,
/// whose solution restores the digits that cancelled in this one.
pub(super) fn refine<T: Real>(state: &mut State<T>, subproblem: &Subproblem<T>) {
    for (index, entry) in state.entries.iter_mut().enumerate() {
        entry.releases = 0;
        entry.target = match entry.side {
            Side::Free => subproblem.point.as_flattened().at(index),
            _ => entry.target + subproblem.pull(index).soft * entry.inverse_weight,
        };
    }
    for row in state.rows.iter_mut() {
        row.demand -= row.shortfall(row.multiplier);
        (row.settled, row.multiplier) = (row.settled + row.multiplier, T::ZERO);
    }
}

/// Where refinement takes away nearly all of every value that it moves, those were rounding, and so is the rest.
/// Without this an answer of 0 would be approached for ever. If the answer is not 0, the next round finds it.
pub(super) fn drop_rounding<T: Real>(state: &State<T>, subproblem: &mut Subproblem<T>) {
    let has_moved = |entry: &Entry<T>, goal: T| entry.side == Side::Free && goal != entry.target;
    let (goals, mut before, mut after) = (subproblem.point.as_flattened_mut(), T::ZERO, T::ZERO);
    for (entry, &goal) in state.entries.iter().zip(&*goals).filter(|&(entry, &goal)| has_moved(entry, goal)) {
        (before, after) = (before + entry.value.abs(), after + goal.abs());
    }
    for (entry, goal) in state.entries.iter().zip(goals) {
        if after < T::from(1e-3) * before && has_moved(entry, *goal) {
            *goal = T::ZERO;
        }
    }
}
