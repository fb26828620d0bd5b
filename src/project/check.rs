//! Names what is wrong with a general problem.

use core::ffi::CStr;

use super::problem::{Problem, Values};
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::memory::slices::Access;
use crate::numeric::real::Real;

// In tables, messages take less flash than in code.
const WRONG_LENGTHS: [&CStr; 5] = [
    cause!("the answer and the targets differ in length"),
    cause!("the weights and the targets differ in length"),
    cause!("the coefficients and the targets differ in length"),
    cause!("the lower bounds and the targets differ in length"),
    cause!("the upper bounds and the targets differ in length"),
];
const NOT_NUMBERS: [&CStr; 5] = [
    cause!("a target is NaN"),
    cause!("a weight is NaN"),
    cause!("a coefficient is NaN"),
    cause!("a lower bound is NaN"),
    cause!("an upper bound is NaN"),
];

/// Checks all that takes no pass over the entries.
#[inline(never)]
pub(super) fn shape<T: Real>(problem: &Problem<T>, length: usize, answer: usize) -> Result<()> {
    require(length > 0, ErrorKind::Size, cause!("there are no values to project"))?;
    let length_of = |values| match values {
        Values::Shared(_) => length,
        Values::Each(values) => values.len(),
    };
    let parts = [problem.weights, problem.coefficients, problem.lower, problem.upper].map(length_of);
    for (found, &message) in core::iter::once(&answer).chain(&parts).zip(&WRONG_LENGTHS) {
        require(*found == length, ErrorKind::Buffer, message).map_err(|error| error.needing(length))?;
    }
    let Problem { low, high, .. } = *problem;
    require(!low.is_nan() && !high.is_nan(), ErrorKind::NotANumber, cause!("a limit on the sum is NaN"))?;
    require(holds_a_number(low, high), ErrorKind::Argument, cause!("no finite sum lies between low and high"))
}

/// Finds the first invalid entry. The vector code only notices that there may be one.
#[cold]
pub(super) fn entries<T: Real>(problem: &Problem<T>, targets: &[T]) -> Result<()> {
    (0..targets.len()).try_for_each(|index| entry(problem, targets, index).map_err(|error| error.at(index)))
}

pub(super) const OVERFLOW: Error =
    Error::new(ErrorKind::Argument, cause!("the sum overflows: rescale the problem"));

fn entry<T: Real>(problem: &Problem<T>, targets: &[T], index: usize) -> Result<()> {
    let entry = problem.entry(targets.at(index), index);
    let values = [entry.target, entry.weight, entry.coefficient, entry.lower, entry.upper];
    for (value, message) in values.iter().zip(&NOT_NUMBERS) {
        require(!value.is_nan(), ErrorKind::NotANumber, message)?;
    }
    let needs = |holds, message| require(holds, ErrorKind::Argument, message);
    needs(entry.target.is_finite(), cause!("a target is infinite"))?;
    needs(entry.weight > T::ZERO && entry.weight.is_finite(), cause!("a weight is not positive and finite"))?;
    needs(entry.coefficient.is_finite(), cause!("a coefficient is infinite"))?;
    needs(entry.rate().is_finite(), cause!("a coefficient divided by its weight overflows"))?;
    needs(entry.lower <= entry.upper, cause!("a lower bound is above its upper bound"))?;
    needs(holds_a_number(entry.lower, entry.upper), cause!("both bounds of an entry are the same infinity"))
}

fn holds_a_number<T: Real>(low: T, high: T) -> bool {
    low <= high && low < T::INFINITY && high > -T::INFINITY
}
