//! Checks the caller's costs, cells and edge weights, for whole grids and for streams.

use core::ffi::CStr;

use super::cost::{Conversion, Cost};
use super::pair::{MAX_PAIR_COST, Pair};
use super::score::{Score, cost_of};
use super::spec::{CostType, FREE};
use crate::error::{Error, ErrorKind, Result, cause, require};

/// `first` is the index of the first of these cells.
pub(crate) fn check_cells(cells: &[u16], first: usize, labels: usize) -> Result<()> {
    let is_invalid = |&cell: &u16| (cell >= labels as u16) & (cell < FREE);
    // This test vectorises, and the search does not.
    if !cells.iter().fold(false, |any, cell| any | is_invalid(cell)) {
        return Ok(());
    }
    let invalid = Error::new(ErrorKind::Argument, cause!("a cell is given a label that does not exist"));
    Err(invalid.at(first + cells.iter().take_while(|cell| !is_invalid(cell)).count()))
}

pub(crate) fn check_weight(weight: f32, pair: &Pair) -> Result<()> {
    require(!weight.is_nan(), ErrorKind::NotANumber, cause!("an edge weight is NaN"))?;
    require(
        weight >= 0.0 && weight.is_finite() && f64::from(weight) * pair.range <= MAX_PAIR_COST,
        ErrorKind::Argument,
        cause!("an edge weight is negative, or makes a pair cost overflow f32"),
    )
}

/// Checks the `cost` of each value of `data`, and gives its `causes` for a NaN and for a cost that is too low.
#[inline(always)]
fn check_values<T: Copy>(
    data: &[T],
    [height, width, labels]: [usize; 3],
    strides: [usize; 3],
    cost: impl Fn(T) -> f32,
    causes: [&'static CStr; 2],
) -> Result<()> {
    let accepted = |value: &T| cost(*value) >= f32::LOWEST;
    // Nearly always the whole array passes, padding and all, and that test vectorises.
    let span = (height - 1) * strides[0] + (width - 1) * strides[1] + (labels - 1) * strides[2] + 1;
    if span <= 2 * height * width * labels
        && data.iter().take(span).fold(true, |all, value| all & accepted(value))
    {
        return Ok(());
    }
    let cells = (0..height).flat_map(|y| (0..width).map(move |x| y * strides[0] + x * strides[1]));
    for index in cells.flat_map(|cell| (0..labels).map(move |label| cell + label * strides[2])) {
        match data.get(index).filter(|value| !accepted(value)).map(|&value| cost(value)) {
            Some(cost) if cost.is_nan() => return Err(Error::new(ErrorKind::NotANumber, causes[0]).at(index)),
            Some(_) => return Err(Error::new(ErrorKind::Argument, causes[1]).at(index)),
            None => {}
        }
    }
    Ok(())
}

pub(crate) fn check_costs<C: Cost>(data: &[C], extents: [usize; 3], strides: [usize; 3]) -> Result<()> {
    if C::TYPE != CostType::F32 {
        return Ok(());
    }
    let causes = [cause!("a cost is NaN"), cause!("a cost is -inf, or below -1e30")];
    check_values(data, extents, strides, Into::into, causes)
}

pub(crate) fn check_scores<S: Score>(
    data: &[S],
    extents: [usize; 3],
    strides: [usize; 3],
    scale: f32,
) -> Result<()> {
    require(
        scale > 0.0 && scale.is_finite(),
        ErrorKind::Argument,
        cause!("the scale must be finite and above 0"),
    )?;
    let causes = [cause!("a score is NaN"), cause!("a score is +inf, or above 1e30 with its scale")];
    check_values(data, extents, strides, |score| cost_of(score, scale), causes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn padding_may_hold_anything_but_a_cost_may_not() {
        let mut data = [1.0, 2.0, f32::NAN, 3.0, f32::INFINITY];
        assert_eq!(check_costs(&data, [2, 1, 2], [3, 2, 1]), Ok(()));
        for (cost, kind) in [(f32::NAN, ErrorKind::NotANumber), (-2e30, ErrorKind::Argument)] {
            data[3] = cost;
            let refusal = check_costs(&data, [2, 1, 2], [3, 2, 1]).unwrap_err();
            assert_eq!((refusal.kind, refusal), (kind, refusal.at(3)));
        }
    }
}
