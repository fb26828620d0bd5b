//! The columns that a search has reached, nearest first.

use core::ops::Range;

use super::costs::Costs;
use super::price::Price;
use crate::memory::slices::{Access, span};
use crate::numeric::real::Real;

/// In place of a row or a column: none.
pub(crate) const NONE: u32 = u32::MAX;

/// How many rows are read together at the start.
pub(super) const BAND: usize = 8;

/// What is known of each column.
pub(crate) struct Columns<'a, P> {
    /// Its row.
    pub owners: &'a mut [u32],
    /// Once it is closed, the row from which the search reached it.
    pub from: &'a mut [u32],
    pub prices: &'a mut [P],
}

/// The two least of a row's costs less their prices, and a column with the least. Of equals it has no row, if
/// any has none.
pub(crate) struct Bid<P> {
    pub column: usize,
    pub least: P,
    pub second: P,
}

/// A column is open once it is reached, and closed once its distance is final.
pub(crate) trait Frontier<T: Real> {
    type Price: Price<T>;

    /// Makes every column unreached, whatever the memory holds.
    fn reset(&mut self);

    /// The same after a search.
    fn clear(&mut self);

    /// Tells it that this search will end by `horizon`, and whether at the first free column.
    fn expect(&mut self, _horizon: Self::Price, _ends_at_free: bool) {}

    fn reach(&mut self, columns: &mut Columns<Self::Price>, column: usize, distance: Self::Price, row: u32);

    /// Reaches the columns of `row`, each at `base` plus its cost less its price. Returns the work.
    fn leave(
        &mut self,
        costs: &impl Costs<T>,
        columns: &mut Columns<Self::Price>,
        row: usize,
        base: Self::Price,
    ) -> usize;

    /// Leaves up to [`BAND`] `rows` at a base of 0, when all prices are 0.
    fn leave_all(
        &mut self,
        costs: &impl Costs<T>,
        columns: &mut Columns<Self::Price>,
        rows: Range<usize>,
    ) -> usize {
        rows.map(|row| self.leave(costs, columns, row, Self::Price::of(T::ZERO))).sum()
    }

    /// Returns the work too.
    fn bid(
        &self,
        costs: &impl Costs<T>,
        columns: &Columns<Self::Price>,
        row: usize,
    ) -> (Bid<Self::Price>, usize);

    /// The row from which `column` was reached.
    fn origin(&self, columns: &Columns<Self::Price>, column: usize) -> u32;

    /// The nearest open column and its distance. Of equals it prefers one with no row, which ends a search.
    fn nearest(&self, owners: &[u32]) -> Option<(usize, Self::Price)>;

    /// Closes the column that [`Self::nearest`] has just given.
    fn close(&mut self, columns: &mut Columns<Self::Price>, column: usize);

    fn closed(&self) -> &[u32];

    /// Infinite if `column` has not been reached.
    fn distance(&self, column: usize) -> Self::Price;
}

/// A binary heap, so that a search takes time only for the pairs that it meets.
pub(crate) struct Heap<'a, P> {
    distances: &'a mut [P],
    /// The heap of open columns at the start, and the closed ones at the end.
    order: &'a mut [u32],
    /// Where each reached column is in `order`.
    places: &'a mut [u32],
    open: usize,
    closed: usize,
    /// Columns beyond this distance are left unreached.
    horizon: P,
    ends_at_free: bool,
}

impl<'a, P: bytemuck::Pod + PartialOrd> Heap<'a, P> {
    pub fn new<T: Real>(distances: &'a mut [P], order: &'a mut [u32], places: &'a mut [u32]) -> Self
    where
        P: Price<T>,
    {
        Self {
            distances,
            order,
            places,
            open: 0,
            closed: 0,
            horizon: P::of(T::INFINITY),
            ends_at_free: false,
        }
    }

    #[inline(always)]
    fn precedes(&self, owners: &[u32], a: u32, b: u32) -> bool {
        let (near, far) = (self.distances.at(a as usize), self.distances.at(b as usize));
        near < far || (near == far && owners.at(a as usize) == NONE && owners.at(b as usize) != NONE)
    }

    #[inline(always)]
    fn put(&mut self, place: usize, column: u32) {
        self.order.set(place, column);
        self.places.set(column as usize, place as u32);
    }

    #[inline(never)]
    fn lift(&mut self, owners: &[u32], mut place: usize, column: u32) {
        while place > 0 && self.precedes(owners, column, self.order.at((place - 1) / 2)) {
            self.put(place, self.order.at((place - 1) / 2));
            place = (place - 1) / 2;
        }
        self.put(place, column);
    }
}

impl<T: Real, P: Price<T>> Frontier<T> for Heap<'_, P> {
    type Price = P;

    fn reset(&mut self) {
        self.distances.fill(P::of(T::INFINITY));
        self.places.fill(NONE);
        (self.open, self.closed, self.horizon, self.ends_at_free) = (0, 0, P::of(T::INFINITY), false);
    }

    fn clear(&mut self) {
        for place in (0..self.open).chain(self.order.len() - self.closed..self.order.len()) {
            let column = self.order.at(place) as usize;
            self.distances.set(column, P::of(T::INFINITY));
            self.places.set(column, NONE);
        }
        (self.open, self.closed, self.horizon, self.ends_at_free) = (0, 0, P::of(T::INFINITY), false);
    }

    fn expect(&mut self, horizon: P, ends_at_free: bool) {
        (self.horizon, self.ends_at_free) = (horizon, ends_at_free);
    }

    #[inline(always)]
    fn reach(&mut self, columns: &mut Columns<P>, column: usize, distance: P, row: u32) {
        if distance < self.distances.at(column) {
            let place = match self.places.at(column) {
                NONE => {
                    self.open += 1;
                    self.open - 1
                }
                place if (place as usize) < self.open => place as usize,
                // Rounding can make a closed column seem nearer.
                _ => return,
            };
            self.distances.set(column, distance);
            columns.from.set(column, row);
            if self.ends_at_free && columns.owners.at(column) == NONE {
                self.horizon = distance;
            }
            self.lift(columns.owners, place, column as u32);
        }
    }

    fn leave(&mut self, costs: &impl Costs<T>, columns: &mut Columns<P>, row: usize, base: P) -> usize {
        costs.for_each(row, |column, cost| {
            let price = columns.prices.at(column);
            if cost < T::INFINITY
                && price.may_come_within(base, cost, [self.horizon, self.distances.at(column)])
            {
                let distance = base + (P::of(cost) - price);
                if distance <= self.horizon {
                    self.reach(columns, column, distance, row as u32);
                }
            }
        })
    }

    #[inline(always)]
    fn nearest(&self, _: &[u32]) -> Option<(usize, P)> {
        let column = *self.order.first().filter(|_| self.open > 0)? as usize;
        Some((column, self.distances.at(column)))
    }

    fn bid(&self, costs: &impl Costs<T>, columns: &Columns<P>, row: usize) -> (Bid<P>, usize) {
        let mut bid = Bid { column: usize::MAX, least: P::of(T::INFINITY), second: P::of(T::INFINITY) };
        let work = costs.for_each(row, |column, cost| {
            let price = columns.prices.at(column);
            if !(cost < T::INFINITY && price.may_come_within(P::of(T::ZERO), cost, [bid.second; 2])) {
                return;
            }
            let reduced = P::of(cost) - price;
            if reduced < bid.least || (reduced == bid.least && columns.owners.at(column) == NONE) {
                bid = Bid { column, least: reduced, second: bid.least };
            } else if reduced < bid.second {
                bid.second = reduced;
            }
        });
        (bid, work)
    }

    #[inline(always)]
    fn origin(&self, columns: &Columns<P>, column: usize) -> u32 {
        columns.from.at(column)
    }

    fn close(&mut self, columns: &mut Columns<P>, column: usize) {
        let owners = &*columns.owners;
        self.open -= 1;
        // The gap sinks to a leaf, and the last column rises from there.
        let (last, mut gap) = (self.order.at(self.open), 0);
        while 2 * gap + 1 < self.open {
            let left = 2 * gap + 1;
            let child =
                left + usize::from(self.precedes(owners, self.order.at(left + 1), self.order.at(left)));
            if child == self.open {
                break;
            }
            self.put(gap, self.order.at(child));
            gap = child;
        }
        if self.open > 0 {
            self.lift(owners, gap, last);
        }
        self.closed += 1;
        self.put(self.order.len() - self.closed, column as u32);
    }

    #[inline(always)]
    fn closed(&self) -> &[u32] {
        span(self.order, self.order.len() - self.closed, self.closed)
    }

    #[inline(always)]
    fn distance(&self, column: usize) -> P {
        self.distances.at(column)
    }
}
