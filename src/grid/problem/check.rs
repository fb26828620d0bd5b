//! Checks the caller's costs, cells and edge weights, for whole grids and for streams.

use super::cost::Cost;
use super::pair::{MAX_PAIR_COST, Pair};
use super::spec::{CostType, FREE};
use crate::error::{Error, ErrorKind, Result, cause, require};

pub(crate) fn check_cells<'a>(
    mut cells: impl Iterator<Item = (usize, &'a u16)>,
    labels: usize,
) -> Result<()> {
    let invalid = Error::new(ErrorKind::Argument, cause!("a cell is clamped to a label that does not exist"));
    cells
        .find(|(_, cell)| (labels..FREE.into()).contains(&usize::from(**cell)))
        .map_or(Ok(()), |(index, _)| Err(invalid.at(index)))
}

pub(crate) fn check_weight(weight: f32, pair: &Pair) -> Result<()> {
    require(!weight.is_nan(), ErrorKind::NotANumber, cause!("an edge weight is NaN"))?;
    require(
        weight >= 0.0 && weight.is_finite() && f64::from(weight) * pair.range <= MAX_PAIR_COST,
        ErrorKind::Argument,
        cause!("an edge weight is negative, or makes a pair cost overflow f32"),
    )
}

pub(crate) fn check_costs<C: Cost>(
    data: &[C],
    [height, width, labels]: [usize; 3],
    strides: [usize; 3],
) -> Result<()> {
    if C::TYPE != CostType::F32 {
        return Ok(());
    }
    let accepted = |cost: &C| *cost >= C::LOWEST;
    // Nearly always the whole array passes, padding and all, and that test vectorises.
    let span = (height - 1) * strides[0] + (width - 1) * strides[1] + (labels - 1) * strides[2] + 1;
    if span <= 2 * height * width * labels
        && data.iter().take(span).fold(true, |all, cost| all & accepted(cost))
    {
        return Ok(());
    }
    let cells = (0..height).flat_map(|y| (0..width).map(move |x| y * strides[0] + x * strides[1]));
    for index in cells.flat_map(|cell| (0..labels).map(move |label| cell + label * strides[2])) {
        match data.get(index).filter(|cost| !accepted(cost)).map(|&cost| Into::<f32>::into(cost)) {
            Some(cost) if cost.is_nan() => {
                return Err(Error::new(ErrorKind::NotANumber, cause!("a cost is NaN")).at(index));
            }
            Some(_) => {
                return Err(
                    Error::new(ErrorKind::Argument, cause!("a cost is -inf, or below -1e30")).at(index)
                );
            }
            None => {}
        }
    }
    Ok(())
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
