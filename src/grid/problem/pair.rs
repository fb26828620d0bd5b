//! The cost between neighbours as the caller stated it, before any rounding to fixed point.

use super::spec::{Smoothness, Spec};
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::memory::slices::Access;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::scalar::{larger, smaller};

/// The largest pair cost, weights included.
pub(crate) const MAX_PAIR_COST: f64 = f32::MAX as f64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Potts is linear, truncated at 1.
    Linear,
    Quadratic,
    Table,
}

#[derive(Clone, Copy)]
pub(crate) struct Pair {
    pub shape: Shape,
    pub weight: f64,
    /// The longest distance that is not truncated.
    pub near: u16,
    /// The truncated cost, before the weight.
    pub far: Enclosure,
    /// No pair costs less. Messages carry what a pair costs above this.
    pub floor: f64,
    /// No allowed pair costs more than this above the floor.
    pub range: f64,
    /// No pair that costs more than the floor is closer to it than this.
    pub step: f64,
    /// An entry that is forbidden, or else costs the most.
    pub dearest: usize,
    /// All pairs at this distance or more cost as much as that entry.
    pub band: u16,
    /// Whether a table forbids some pair.
    pub forbids: bool,
    /// Whether every pair cost is a whole number.
    pub integral: bool,
}

impl Pair {
    pub fn new(spec: &Spec) -> Result<Self> {
        require(!spec.weight.is_nan(), ErrorKind::NotANumber, cause!("the weight is NaN"))?;
        require(
            spec.weight.abs() <= MAX_PAIR_COST,
            ErrorKind::Argument,
            cause!("the weight must be within the range of f32"),
        )?;
        let (shape, truncate) = match spec.smoothness {
            Smoothness::Potts => (Shape::Linear, 1.0),
            Smoothness::Linear { truncate } => (Shape::Linear, truncate),
            Smoothness::Quadratic { truncate } => (Shape::Quadratic, truncate),
            Smoothness::Table(table) => {
                check_table(table, spec.labels)?;
                (Shape::Table, 0.0)
            }
        };
        require(!truncate.is_nan(), ErrorKind::NotANumber, cause!("the truncation is NaN"))?;
        require(truncate >= 0.0, ErrorKind::Argument, cause!("the truncation must not be negative"))?;
        let truncate = smaller(truncate, f64::from(spec.labels as u32 - 1));
        let far = Enclosure::exact(truncate) * if shape == Shape::Quadratic { truncate } else { 1.0 };
        let (weight, near) = (spec.weight, truncate as u16);
        let mut pair = Self {
            shape,
            weight,
            near,
            far,
            floor: 0.0,
            range: 0.0,
            step: f64::INFINITY,
            dearest: 0,
            band: 0,
            forbids: false,
            integral: true,
        };

        let (mut lowest, mut highest) = (f64::INFINITY, f64::NEG_INFINITY);
        for entry in 0..pair.entries(spec.labels) {
            let Some(cost) = pair.cost(spec.table(), entry) else {
                (pair.forbids, pair.dearest) = (true, entry);
                continue;
            };
            if cost.upper() > highest && !pair.forbids {
                pair.dearest = entry;
            }
            (lowest, highest) = (smaller(lowest, cost.lower()), larger(highest, cost.upper()));
            pair.integral &= is_integral(cost);
        }
        if lowest <= highest {
            (pair.floor, pair.range) = (lowest, (Enclosure::exact(highest) - lowest).upper());
        }
        let dearest = pair.cost(spec.table(), pair.dearest).map(Enclosure::lower);
        for entry in 0..pair.entries(spec.labels) {
            let Some(cost) = pair.cost(spec.table(), entry).map(Enclosure::lower) else { continue };
            if cost > lowest {
                pair.step = smaller(pair.step, cost - lowest);
            }
            if Some(cost) != dearest {
                pair.band = pair
                    .band
                    .max((entry / spec.labels.max(1)).abs_diff(entry % spec.labels.max(1)) as u16 + 1);
            }
        }
        require(
            pair.range <= MAX_PAIR_COST,
            ErrorKind::Argument,
            cause!("the weight times the smoothness overflows f32"),
        )?;
        Ok(pair)
    }

    /// Whether any two different labels cost the weight, and equal ones nothing.
    #[inline(always)]
    pub fn is_potts(&self) -> bool {
        self.shape != Shape::Table && self.near == 1 && self.far.upper() == 1.0
    }

    /// How many entries describe the costs: one for each pair in a table, else for each distance.
    pub fn entries(&self, labels: usize) -> usize {
        if self.shape == Shape::Table { labels * labels } else { labels }
    }

    /// The weighted cost of an entry; `None` if it is forbidden.
    pub fn cost(&self, table: &[f32], entry: usize) -> Option<Enclosure> {
        let unweighted = match self.shape {
            Shape::Table => f64::from(Some(table.at(entry)).filter(|cost| cost.is_finite())?).into(),
            _ if entry > self.near.into() => self.far,
            _ => f64::from(self.near_cost(entry as u16)).into(),
        };
        Some(unweighted * self.weight)
    }

    /// The cost of a distance that is not truncated, before the weight.
    #[inline(always)]
    pub fn near_cost(&self, distance: u16) -> u32 {
        let distance = u32::from(distance);
        if self.shape == Shape::Quadratic { distance * distance } else { distance }
    }
}

pub(crate) fn is_integral(number: Enclosure) -> bool {
    number.is_exact() && libm::floor(number.lower()) == number.lower()
}

fn check_table(table: &[f32], labels: usize) -> Result<()> {
    if table.len() != labels * labels {
        let refusal = Error::new(ErrorKind::Buffer, cause!("the table must have labels x labels entries"));
        return Err(refusal.needing(labels * labels));
    }
    match table.iter().enumerate().find(|(_, cost)| cost.is_nan() || **cost == f32::NEG_INFINITY) {
        Some((index, cost)) if cost.is_nan() => {
            Err(Error::new(ErrorKind::NotANumber, cause!("a table entry is NaN")).at(index))
        }
        Some((index, _)) => Err(Error::new(ErrorKind::Argument, cause!("a table entry is -inf")).at(index)),
        None => Ok(()),
    }
}

impl<'a> Spec<'a> {
    /// The table, or nothing.
    pub(crate) const fn table(&self) -> &'a [f32] {
        if let Smoothness::Table(table) = self.smoothness { table } else { &[] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::fixture::Sample;

    #[test]
    fn the_floor_and_the_range_are_those_of_all_pairs() {
        for sample in Sample::all() {
            let pair = Pair::new(&sample.spec).unwrap();
            let (lowest, highest) =
                (sample.pairs().fold(f64::MAX, f64::min), sample.pairs().fold(f64::MIN, f64::max));
            let step = sample.pairs().filter(|&cost| cost > lowest).fold(f64::MAX, f64::min) - lowest;
            assert_eq!((pair.floor, pair.range, pair.step), (lowest, highest - lowest, step));
        }
    }
}
