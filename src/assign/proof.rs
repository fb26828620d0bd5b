//! The objective of an assignment, and the bound that its prices prove.
//!
//! Any prices up to the births give a bound, if each row is priced at the least of its miss and its costs
//! less those prices. That bound lies below the objective by the *slack*: what each row pays above its
//! price, and each free column's birth above its own. The slack is summed directly, so that huge prices
//! cannot cancel, and is rounded up.

use super::costs::Costs;
use super::dense::least_reduced;
use super::frontier::NONE;
use super::price::{DoubleWord, Price};
use crate::memory::slices::{Access, cast};
use crate::numeric::accumulator::Accumulator;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};

/// An assignment with every row placed, and its prices.
pub(crate) struct Answer<'a, P> {
    pub column_of: &'a [u32],
    pub owners: &'a [u32],
    pub prices: &'a [P],
}

#[derive(Clone, Copy)]
pub(crate) struct Proof {
    pub objective: f64,
    pub bound: f64,
    pub slack: f64,
    /// Whether the slack is within the usual gap.
    pub is_closed: bool,
    /// Whether prices with more digits might give a better answer or close the gap.
    pub wants_digits: bool,
}

impl<P: bytemuck::Pod> Answer<'_, P> {
    fn paid<T: Real>(&self, costs: &impl Costs<T>, row: usize) -> T {
        match self.column_of.at(row) {
            NONE => costs.miss(row),
            column => costs.cost(row, column as usize),
        }
    }

    fn free_columns(&self) -> impl Iterator<Item = usize> {
        self.owners.iter().enumerate().filter(|&(_, &owner)| owner == NONE).map(|(column, _)| column)
    }

    pub(super) fn objective<T: Real>(&self, costs: &impl Costs<T>) -> Enclosure {
        let mut sum = Accumulator::<Enclosure>::default();
        (0..costs.rows()).for_each(|row| sum.add(self.paid(costs, row)));
        self.free_columns().for_each(|column| sum.add(costs.birth(column)));
        sum.total()
    }

    /// Whether a rounding `error` comes from numbers far larger than the ordinary terms of the objective, and
    /// is a sizeable share of those. Terms that are large enough to have caused it are not ordinary.
    pub(super) fn is_swamped<T: Real>(&self, costs: &impl Costs<T>, error: T) -> bool {
        if error == T::ZERO {
            return false;
        }
        let (cause, mut ordinary) = (error / (T::from(64.0) * T::EPSILON), T::ZERO);
        let mut take = |size: T| ordinary = if size < cause { larger(size, ordinary) } else { ordinary };
        for row in 0..costs.rows() {
            let mut size = self.paid(costs, row).abs();
            if size == T::ZERO {
                // It has no scale, so the nearest of its rivals stands in.
                size = T::INFINITY;
                costs.for_each(row, |_, cost| {
                    size = if cost == T::ZERO { size } else { smaller(cost.abs(), size) }
                });
            }
            take(size);
        }
        self.free_columns().for_each(|column| take(costs.birth(column).abs()));
        ordinary > T::ZERO && error > T::EPSILON.sqrt() * ordinary
    }

    /// `duals` is empty, or receives the prices of the rows and the columns that prove the bound, rounded down.
    pub fn prove<T: Real>(&self, costs: &impl Costs<T>, duals: &mut [f64]) -> Proof
    where
        P: Price<T>,
    {
        // The height is that of the objective above each term's least cost, which is a bound too.
        let [mut slack, mut height] = [Accumulator::<f64>::default(); 2];
        let mut worst = T::ZERO;
        for row in 0..costs.rows() {
            let (paid, miss) = (self.paid(costs, row), costs.miss(row));
            let price = self.prices.get(self.column_of.at(row) as usize);
            let [_, own] = price.map_or(DoubleWord::of(T::ZERO), |price| price.widen()).taken_from(paid);
            let (cheapest, least) = self.least(costs, row, smaller(DoubleWord::of(miss), own));
            let excess = own.excess(least);
            worst = larger(excess, worst);
            slack.add(excess);
            height.add(paid - smaller(cheapest, miss));
            if let Some(dual) = duals.get_mut(row) {
                *dual = least.floor();
            }
        }
        for (column, price) in self.prices.iter().enumerate() {
            let (birth, is_free) = (costs.birth(column), self.owners.at(column) == NONE);
            // The search leaves both of these at 0, but the proof does not rely on that.
            let (price, limit) = (price.widen(), DoubleWord::of(birth));
            if !is_free && worst > T::ZERO {
                // A huge price is a warning too, even if it happened to round well.
                worst = larger(price.high().abs() * T::EPSILON, worst);
            }
            if is_free && price < limit {
                slack.add(limit.excess(price));
            } else if !is_free && limit < price {
                slack.add(price.excess(limit));
            } else if price.high().is_nan() {
                slack.add(T::INFINITY);
            }
            if let Some(dual) = duals.get_mut(costs.rows() + column) {
                *dual = price.floor();
            }
            height.add(if is_free { birth } else { T::ZERO } - smaller(birth, T::ZERO));
        }
        let (objective, height) = (self.objective(costs), height.total());
        let (slack, gap) = (slack.total(), smaller(slack.total(), height) * MARGIN);
        if height < slack {
            for (index, dual) in duals.iter_mut().enumerate() {
                *dual = match index.checked_sub(costs.rows()) {
                    None => smaller(
                        self.least(costs, index, DoubleWord::of(T::NEG_INFINITY)).0,
                        costs.miss(index),
                    ),
                    Some(column) => smaller(costs.birth(column), T::ZERO),
                }
                .wide();
            }
        }
        let is_closed = gap <= T::USUAL_GAP * smaller(height, objective.upper().abs());
        Proof {
            objective: objective.upper(),
            bound: (objective - gap).lower(),
            slack,
            is_closed,
            wants_digits: !is_closed || self.is_swamped(costs, worst),
        }
    }

    /// The least cost of `row`, and the least of `rival` and its costs less their prices, rounded down.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn least<T: Real>(&self, costs: &impl Costs<T>, row: usize, rival: DoubleWord<T>) -> (T, DoubleWord<T>)
    where
        P: Price<T>,
    {
        if size_of::<P>() == size_of::<T>() && !costs.dense_row(row).is_empty() {
            return least_reduced(costs.dense_row(row), cast(self.prices), rival);
        }
        let (mut cheapest, mut least) = (T::INFINITY, rival);
        costs.for_each(row, |column, cost| {
            let price = self.prices.at(column);
            cheapest = smaller(cost, cheapest);
            if price.may_undercut(cost, least) {
                least = smaller(price.widen().taken_from(cost)[0], least);
            }
        });
        (cheapest, least)
    }
}

/// Covers the rounding of a sum of up to 2^32 differences, none of them negative.
const MARGIN: f64 = 1.0 + 1e-6;
