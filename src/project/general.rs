//! Solves the general problem: chooses the side of the range, searches, and writes the answer.

use super::entries::{Columns, Entries, direction};
use super::problem::Problem;
use super::search::{Curve, Found, Point, Search, estimate};
use super::sum::Sample;
use super::{Options, Outcome, check};
use crate::api::report::Status;
use crate::error::Result;
use crate::memory::fault::Checkpoint;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};

/// Each round of refinement gains nearly a float's width of digits, so these span its exponents.
const ROUNDS: u32 = 40;

impl<T: Real> Problem<'_, T> {
    /// Writes the nearest feasible point to `targets` into `answer`, which has the same length.
    ///
    /// # Errors
    /// A NaN, a value outside its range, a wrong length, or a sum that overflows. `answer` is
    /// then untouched.
    pub fn project(&self, targets: &[T], answer: &mut [T], options: Options<T>) -> Result<Outcome<T>> {
        project(self, Some(targets), answer, options)
    }

    /// Like [`project`](Self::project), with the answer replacing the targets.
    pub fn project_in_place(&self, values: &mut [T], options: Options<T>) -> Result<Outcome<T>> {
        project(self, None, values, options)
    }
}

/// With no `targets`, `answer` holds them.
fn project<T: Real>(
    problem: &Problem<T>,
    targets: Option<&[T]>,
    answer: &mut [T],
    options: Options<T>,
) -> Result<Outcome<T>> {
    check::shape(problem, targets.unwrap_or(answer).len(), answer.len())?;
    let set_up = Checkpoint::now();
    let columns = Columns::new(problem, options.instructions);
    let first = first_search(problem, &columns, targets.unwrap_or(answer), options)?;
    let outcome = finish(&columns, targets, answer, first, options.newton_steps);
    set_up.check().map(|()| outcome)
}

/// Refines what was found, if need be, and writes the answer. Nothing is refused from here on.
fn finish<T: Real>(
    columns: &Columns<T>,
    mut targets: Option<&[T]>,
    answer: &mut [T],
    (mut found, goal, mut passes): (Found<T>, T, u32),
    newton_steps: u32,
) -> Outcome<T> {
    let (mut applied, mut last_size, mut rounds) = (T::ZERO, T::INFINITY, 0);
    let (status, point) = loop {
        let (near, far) = match found {
            Found::Root(point) => break (Status::Optimal, point),
            Found::Unreachable { rising } => {
                let direction = direction(rising);
                columns.write(
                    targets,
                    answer,
                    #[inline(always)]
                    move |entry| entry.corner(direction),
                );
                return Outcome { status: Status::Infeasible, multiplier: direction * T::INFINITY, passes };
            }
            Found::Jump { below, above } if below.abs() < above.abs() => (below, above),
            Found::Jump { below, above } => (above, below),
        };
        let point = Point::at(near);
        if rounds == ROUNDS || !far.is_finite() || near == T::ZERO || near.abs() >= last_size {
            break (Status::Stalled, point);
        }
        // The multiplier has run out of digits. Moving the targets by it leaves the same problem
        // with a far smaller multiplier.
        columns.write(
            targets,
            answer,
            #[inline(always)]
            move |entry| entry.moved(point),
        );
        (targets, applied, last_size, rounds) = (None, applied + near, near.abs(), rounds + 1);
        let entries = columns.with(answer);
        let mut search = Search::new(&entries, goal);
        let first = search.sample(Point::at(T::ZERO));
        if !first.is_finite() {
            break (Status::Stalled, Point::at(T::ZERO));
        }
        found = search.run(T::ZERO, first, newton_steps);
        passes = passes.saturating_add(search.passes).saturating_add(1);
    };
    columns.write(
        targets,
        answer,
        #[inline(always)]
        move |entry| entry.clamp(entry.moved(point)),
    );
    Outcome { status, multiplier: applied + point.value(), passes }
}

/// Checks the entries and searches, writing nothing. It also gives the goal and the passes made.
fn first_search<T: Real>(
    problem: &Problem<T>,
    columns: &Columns<T>,
    targets: &[T],
    options: Options<T>,
) -> Result<(Found<T>, T, u32)> {
    let (entries, warm) = (columns.with(targets), options.warm_start()?);
    let guess = |goal| warm.unwrap_or_else(|| estimate(&entries, goal, T::ZERO));
    let is_range = problem.low < problem.high;
    // Only the sum at 0 tells which side of a range binds, if either does.
    let start = if is_range { T::ZERO } else { guess(problem.low) };
    let (mut start, mut sample, checks) = first_sample(problem, &entries, targets, start)?;
    let goal = smaller(larger(sample.sum, problem.low), problem.high);
    let mut search = Search::new(&entries, goal);
    if is_range && !search.accepts(sample) {
        let guess = guess(goal);
        if guess * direction(goal > sample.sum) > T::ZERO {
            search.narrow(start, sample);
            (start, sample) = (guess, search.sample(Point::at(guess)));
        }
    }
    let found = search.run(start, sample, options.newton_steps);
    Ok((found, goal, search.passes.saturating_add(checks)))
}

/// A multiplier whose sum is finite, the sample there, and the passes that it took.
#[inline(never)]
fn first_sample<T: Real>(
    problem: &Problem<T>,
    entries: &Entries<T>,
    targets: &[T],
    start: T,
) -> Result<(T, Sample<T>, u32)> {
    let sample = entries.checked_sample(start);
    if sample.is_finite() {
        return Ok((start, sample, 1));
    }
    check::entries(problem, targets)?;
    let sample = entries.sample(Point::at(T::ZERO));
    if sample.is_finite() { Ok((T::ZERO, sample, 3)) } else { Err(check::OVERFLOW) }
}
