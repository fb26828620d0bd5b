//! Names what is wrong with a general problem.

use super::problem::{Problem, Values};
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::real::Real;

/// Checks all that takes no pass over the entries.
#[inline(never)]
pub(super) fn shape<T: Real>(problem: &Problem<T>, length: usize, answer: usize) -> Result<()> {
    require(length > 0, ErrorKind::Size, cause!("there are no values to project"))?;
    let length_of = |values| match values {
        Values::Shared(_) => length,
        Values::Each(values) => values.len(),
    };
    for (found, message) in [
        (answer, cause!("the answer and the targets differ in length")),
        (length_of(problem.weights), cause!("the weights and the targets differ in length")),
        (length_of(problem.coefficients), cause!("the coefficients and the targets differ in length")),
        (length_of(problem.lower), cause!("the lower bounds and the targets differ in length")),
        (length_of(problem.upper), cause!("the upper bounds and the targets differ in length")),
    ] {
        require(found == length, ErrorKind::Buffer, message).map_err(|error| error.needing(length))?;
    }
    let Problem { low, high, .. } = *problem;
    require(!low.is_nan() && !high.is_nan(), ErrorKind::NotANumber, cause!("a limit on the sum is NaN"))?;
    require(holds_a_number(low, high), ErrorKind::Argument, cause!("no finite sum lies between low and high"))
}

/// Finds the first faulty entry. The vector code only notices that there may be one.
#[cold]
pub(super) fn entries<T: Real>(problem: &Problem<T>, targets: &[T]) -> Result<()> {
    (0..targets.len()).try_for_each(|index| entry(problem, targets, index).map_err(|error| error.at(index)))
}

pub(super) const OVERFLOW: Error =
    Error::new(ErrorKind::Argument, cause!("the sum overflows: rescale the problem"));

fn entry<T: Real>(problem: &Problem<T>, targets: &[T], index: usize) -> Result<()> {
    let entry = problem.entry(Values::Each(targets).at(index), index);
    for (value, message) in [
        (entry.target, cause!("a target is NaN")),
        (entry.weight, cause!("a weight is NaN")),
        (entry.coefficient, cause!("a coefficient is NaN")),
        (entry.lower, cause!("a lower bound is NaN")),
        (entry.upper, cause!("an upper bound is NaN")),
    ] {
        require(!value.is_nan(), ErrorKind::NotANumber, message)?;
    }
    for (holds, message) in [
        (entry.target.is_finite(), cause!("a target is infinite")),
        (entry.weight > T::ZERO && entry.weight.is_finite(), cause!("a weight is not positive and finite")),
        (entry.coefficient.is_finite(), cause!("a coefficient is infinite")),
        (entry.rate().is_finite(), cause!("a coefficient divided by its weight overflows")),
        (entry.lower <= entry.upper, cause!("a lower bound is above its upper bound")),
        (holds_a_number(entry.lower, entry.upper), cause!("both bounds of an entry are the same infinity")),
    ] {
        require(holds, ErrorKind::Argument, message)?;
    }
    Ok(())
}

fn holds_a_number<T: Real>(low: T, high: T) -> bool {
    low <= high && low < T::INFINITY && high > -T::INFINITY
}
