//! Shortest augmenting paths (Jonker and Volgenant, 1987), with misses and births.
//!
//! Each column has a price, at most its birth, and each placed row has the least of its miss and of its
//! costs less those prices. The assignment is then optimal once every row is placed and every free column
//! is priced at its birth.
//!
//! One more node, the *outside*, stands for all misses and births, so the matrix is never padded. A path
//! goes out by a miss or a free column. It comes in by taking a missed row back, or by freeing a column.

use core::ops::Range;

use super::costs::Costs;
use super::frontier::{BAND, Bid, Columns, Frontier, Heap, NONE};
use super::price::Price;
use super::proof::Answer;
use crate::error::Result;
use crate::memory::arena::Arena;
use crate::memory::slices::{Access, cast_mut, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;
use crate::numeric::simd::HAS_VECTORS;

/// In place of a row's column: it has none yet, and is not missed either.
const UNPLACED: u32 = NONE - 1;
/// In place of the row that reached a column: a path through it has been used.
const USED: u32 = NONE - 1;

/// How many rows bid in turn, each displaced by the one before. Longer runs save no time in the searches.
const BIDS: usize = 4;
/// A bid lowers a price by at most this many times the costs that compete. More would be a huge penalty,
/// which the answer may never pay, and the price would lose its digits.
const LARGEST_BID: f32 = 1024.0;

/// How far the steps have come.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    is_bidding: bool,
    row: usize,
}

impl Cursor {
    pub const START: Self = Self { is_bidding: true, row: 0 };
}

/// The arrays of a [`Matching`].
pub(crate) struct Store<'a, T> {
    pub(super) column_of: &'a mut [u32],
    pub(super) prices: &'a mut [T],
    pub(super) distances: &'a mut [T],
    pub(super) owners: &'a mut [u32],
    pub(super) from: &'a mut [u32],
    pub(super) order: &'a mut [u32],
    pub(super) places: &'a mut [u32],
}

impl<'a, T: Real> Store<'a, T> {
    /// With room for prices of so many `words`, which is 1 or 2.
    pub fn carve(arena: &mut Arena<'a>, rows: usize, columns: usize, words: usize) -> Self {
        Self {
            column_of: arena.take(&[rows]),
            prices: arena.take(&[words, columns]),
            distances: arena.take(&[words, columns]),
            owners: arena.take(&[columns]),
            from: arena.take(&[columns]),
            order: arena.take(&[columns]),
            places: arena.take(&[columns]),
        }
    }

    /// The matching as it was left, with prices of type `P`.
    pub fn with_heap<P: Price<T>>(&mut self) -> Matching<'_, T, Heap<'_, P>> {
        let count = self.owners.len();
        let [prices, distances] =
            [&mut *self.prices, self.distances].map(|array| span_mut(cast_mut(array), 0, count));
        Matching::new(
            self.column_of,
            Columns { owners: self.owners, from: self.from, prices },
            Heap::new(distances, self.order, self.places),
        )
    }
}

/// Where a search ends.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Outside,
    Column(usize),
    /// At the last of so many free columns that must have a row.
    Required(usize),
}

/// How a path goes outside.
#[derive(Clone, Copy)]
enum Exit {
    Miss(usize),
    Free(usize),
}

/// The state of one search, beside its frontier.
pub(super) struct Search<P> {
    goal: Goal,
    /// The rows before this one may not move.
    first: usize,
    exit: Exit,
    /// The distance of the outside.
    outside: P,
    has_come_in: bool,
    /// The distance of the goal, once it is found.
    pub length: P,
}

/// What is left to do after a step.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step {
    More,
    Done,
    /// The frontier is left as the proof.
    Infeasible,
}

pub(crate) struct Matching<'a, T: Real, F: Frontier<T>> {
    /// `NONE` is a miss.
    pub column_of: &'a mut [u32],
    pub columns: Columns<'a, F::Price>,
    pub(super) frontier: F,
    pub searches: u64,
    /// The costs that the searches have read.
    pub work: u64,
}

impl<'a, T: Real, P: Price<T>, F: Frontier<T, Price = P>> Matching<'a, T, F> {
    pub(super) fn new(column_of: &'a mut [u32], columns: Columns<'a, P>, frontier: F) -> Self {
        Self { column_of, columns, frontier, searches: 0, work: 0 }
    }

    pub fn answer(&self) -> Answer<'_, P> {
        Answer { column_of: self.column_of, owners: self.columns.owners, prices: self.columns.prices }
    }

    /// Gives `column` to the row that reached it, that row's column to the one before, and so on. Returns
    /// the column that is left free, if the path came in from outside that way.
    fn shift(&mut self, mut column: u32) -> Option<usize> {
        while column < UNPLACED {
            let row = self.columns.from.at(column as usize);
            self.columns.from.set(column as usize, USED);
            self.columns.owners.set(column as usize, row);
            let Some(own) = self.column_of.get_mut(row as usize) else { return Some(column as usize) };
            column = core::mem::replace(own, column);
        }
        None
    }

    /// Whether the path to `column` shares no row with one that has been shifted.
    fn is_unused(&self, mut column: u32) -> bool {
        while column < UNPLACED {
            match self.columns.from.at(column as usize) {
                USED => return false,
                NONE => break,
                row => column = self.column_of.at(row as usize),
            }
        }
        true
    }

    /// Sets the first prices. It passes rows to `check` just before it may read them, to save a pass.
    pub fn start(
        &mut self,
        costs: &impl Costs<T>,
        mut check: impl FnMut(Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let (count, zero) = (costs.columns(), P::of(T::ZERO));
        self.frontier.reset();
        self.column_of.fill(UNPLACED);
        self.columns.owners.fill(NONE);
        self.columns.prices.fill(zero);
        let required = (0..count).filter(|&column| costs.birth(column) == T::INFINITY).count();
        for band in 0..costs.rows().div_ceil(BAND) {
            let rows = band * BAND..costs.rows().min((band + 1) * BAND);
            check(rows.clone())?;
            if required > 0 {
                self.work += self.frontier.leave_all(costs, &mut self.columns, rows) as u64;
            }
        }
        // A column that must have a row may start at any price, and starts at its least cost.
        for column in 0..count {
            let (birth, least) = (costs.birth(column), self.frontier.distance(column));
            if birth < T::INFINITY {
                self.columns.prices.set(column, P::of(birth));
            } else if least.is_below_infinity() {
                self.columns.prices.set(column, least);
                let row = self.frontier.origin(&self.columns, column) as usize;
                if required == count && self.column_of.at(row) == UNPLACED && costs.miss(row) >= T::ZERO {
                    self.column_of.set(row, column as u32);
                    self.columns.owners.set(column, row as u32);
                }
            }
        }
        self.frontier.clear();
        Ok(())
    }

    /// Augmenting row reduction: `row` takes its best column, and lowers that one's price until its next best is
    /// as good. The row that it displaces goes next.
    fn bid(&mut self, costs: &impl Costs<T>, mut row: usize) {
        for _ in 0..BIDS {
            let (Bid { column, least, second }, work) = self.frontier.bid(costs, &self.columns, row);
            let miss = P::of(costs.miss(row));
            self.work += work as u64;
            if miss < least {
                return self.column_of.set(row, NONE);
            } else if !least.is_below_infinity() {
                return;
            }
            let (owner, fall) = (self.columns.owners.at(column), smaller(second, miss) - least);
            if owner != NONE {
                let size = costs.cost(row, column).abs() + costs.cost(owner as usize, column).abs();
                if !(P::of(T::ZERO) < fall && fall < P::of(T::from(LARGEST_BID) * size)) {
                    return;
                }
                self.columns.prices.set(column, self.columns.prices.at(column) - fall);
                self.column_of.set(owner as usize, UNPLACED);
            }
            self.columns.owners.set(column, row as u32);
            self.column_of.set(row, column as u32);
            if owner == NONE {
                return;
            }
            row = owner as usize;
        }
    }

    /// Lets the next unplaced row bid or search. With none left, it fills some required columns.
    pub fn step(&mut self, costs: &impl Costs<T>, cursor: &mut Cursor) -> Step {
        while self.column_of.get(cursor.row).is_some_and(|&column| column != UNPLACED) {
            cursor.row += 1;
        }
        // Firmware has small problems, on which bids are not worth their flash.
        if HAS_VECTORS && cursor.is_bidding {
            *cursor = if cursor.row < costs.rows() {
                self.bid(costs, cursor.row);
                Cursor { row: cursor.row + 1, ..*cursor }
            } else {
                Cursor { is_bidding: false, row: 0 }
            };
            return Step::More;
        }
        let mut search = Self::begin(Goal::Outside, 0);
        if cursor.row < costs.rows() {
            self.frontier.expect(P::of(costs.miss(cursor.row)), true);
            self.leave(costs, &mut search, cursor.row, P::of(T::ZERO));
        } else {
            match (0..costs.columns()).filter(|&column| self.is_required(costs, column)).count() {
                0 => return Step::Done,
                count => (search.goal, search.outside) = (Goal::Required(count), P::of(T::ZERO)),
            }
        }
        if !self.search(costs, &mut search, P::of(T::INFINITY)) {
            return Step::Infeasible;
        }
        self.augment(costs, &search);
        Step::More
    }

    /// Searches for the cheapest way to move `row` to none of the `excluded` columns, among which `NONE` is
    /// the miss and its own must be. Earlier rows stay, and must have been [fixed](Self::fix). It finds only
    /// a way that adds less than `limit`, and changes nothing. Either [`Self::reroute`] or clear the frontier.
    pub(super) fn detour(
        &mut self,
        costs: &impl Costs<T>,
        row: usize,
        excluded: impl Iterator<Item = u32> + Clone,
        saved: &[P],
        limit: P,
    ) -> Option<Search<P>> {
        let own = self.column_of.at(row);
        let goal = if own == NONE { Goal::Outside } else { Goal::Column(own as usize) };
        let (mut search, base) = (Self::begin(goal, row + 1), P::of(T::ZERO) - self.row_price(costs, row));
        let columns = excluded.clone().filter(|&column| column != NONE).map(|column| column as usize);
        columns.clone().for_each(|column| self.columns.prices.set(column, P::of(T::NEG_INFINITY)));
        self.frontier.expect(limit, goal == Goal::Outside);
        self.leave(costs, &mut search, row, base);
        for column in columns.filter(|&column| self.columns.owners.at(column) as usize >= row) {
            self.columns.prices.set(column, saved.at(column));
        }
        if { excluded }.any(|column| column == NONE) {
            search.outside = P::of(T::INFINITY);
        }
        self.search(costs, &mut search, limit).then_some(search)
    }

    pub(super) fn reroute(&mut self, costs: &impl Costs<T>, row: usize, search: &Search<P>) {
        self.column_of.set(row, UNPLACED);
        self.augment(costs, search);
    }

    /// Puts the column of `row` out of every search's reach.
    pub(super) fn fix(&mut self, row: usize) {
        if let Some(price) = self.columns.prices.get_mut(self.column_of.at(row) as usize) {
            *price = P::of(T::NEG_INFINITY);
        }
    }

    /// What a placed row pays, less the price of its column.
    pub(super) fn row_price(&self, costs: &impl Costs<T>, row: usize) -> P {
        match self.column_of.at(row) {
            NONE => P::of(costs.miss(row)),
            column => P::of(costs.cost(row, column as usize)) - self.columns.prices.at(column as usize),
        }
    }

    /// After [`Step::Infeasible`], writes a direction in which the dual rises for ever. It marks rows that
    /// have too few columns between them, or columns that have too few rows.
    pub(super) fn write_ray(
        &self,
        costs: &impl Costs<T>,
        cursor: Cursor,
        rows: &mut [f64],
        columns: &mut [f64],
    ) {
        let stuck = cursor.row;
        let by_rows = stuck < costs.rows();
        rows.iter_mut().enumerate().for_each(|(row, dual)| *dual = if row == stuck { 1.0 } else { 0.0 });
        for (column, dual) in columns.iter_mut().enumerate() {
            let is_reached = self.frontier.distance(column).is_below_infinity();
            let is_short = !by_rows && !is_reached && costs.birth(column) == T::INFINITY;
            let duals = if is_short {
                [-1.0, 1.0]
            } else if by_rows && is_reached {
                [1.0, -1.0]
            } else {
                [0.0; 2]
            };
            *dual = duals[1];
            if let Some(dual) = rows.get_mut(self.columns.owners.at(column) as usize) {
                *dual = duals[0];
            }
        }
    }

    fn is_required(&self, costs: &impl Costs<T>, column: usize) -> bool {
        self.columns.owners.at(column) == NONE && costs.birth(column) == T::INFINITY
    }

    fn begin(goal: Goal, first: usize) -> Search<P> {
        let (outside, length) = (P::of(T::INFINITY), P::of(T::ZERO));
        Search { goal, first, exit: Exit::Miss(0), outside, has_come_in: false, length }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn leave(&mut self, costs: &impl Costs<T>, search: &mut Search<P>, row: usize, base: P) {
        self.work += self.frontier.leave(costs, &mut self.columns, row, base) as u64;
        let distance = base + P::of(costs.miss(row));
        if !search.has_come_in && distance < search.outside {
            (search.outside, search.exit) = (distance, Exit::Miss(row));
        }
    }

    /// Goes on from the outside.
    fn come_in(&mut self, costs: &impl Costs<T>, search: &mut Search<P>) {
        search.has_come_in = true;
        if let Goal::Column(goal) = search.goal
            && self.columns.prices.at(goal) == P::of(costs.birth(goal))
        {
            // No other way there can be shorter.
            return self.frontier.reach(&mut self.columns, goal, search.outside, NONE);
        }
        for column in 0..costs.columns() {
            if self.columns.owners.at(column) != NONE {
                let distance = search.outside + (P::of(costs.birth(column)) - self.columns.prices.at(column));
                self.frontier.reach(&mut self.columns, column, distance, NONE);
            }
        }
        for row in search.first..costs.rows() {
            if self.column_of.at(row) == NONE {
                self.leave(costs, search, row, search.outside - P::of(costs.miss(row)));
            }
        }
    }

    /// Dijkstra's search. False if the goal is not nearer than `limit`.
    fn search(&mut self, costs: &impl Costs<T>, search: &mut Search<P>, limit: P) -> bool {
        self.searches += 1;
        loop {
            let nearest =
                self.frontier.nearest(self.columns.owners).filter(|&(_, distance)| distance < limit);
            // On a tie, a free column goes before a miss, and a miss before a longer path.
            let nearest = nearest.filter(|&(column, distance)| {
                search.has_come_in
                    || distance < search.outside
                    || (distance == search.outside && self.columns.owners.at(column) == NONE)
            });
            if let Some((column, distance)) = nearest {
                self.frontier.close(&mut self.columns, column);
                search.length = distance;
                let owner = self.columns.owners.at(column);
                match &mut search.goal {
                    Goal::Column(goal) if *goal == column => return true,
                    _ if owner != NONE => {
                        let row = owner as usize;
                        self.leave(costs, search, row, distance - self.row_price(costs, row));
                        continue;
                    }
                    Goal::Required(count) if costs.birth(column) == T::INFINITY => {
                        *count -= 1;
                        if *count == 0 {
                            return true;
                        }
                    }
                    _ => {}
                }
                if search.has_come_in {
                    continue;
                }
                (search.outside, search.exit) = (distance, Exit::Free(column));
            } else if search.has_come_in || search.outside >= limit {
                return false;
            }
            if search.goal == Goal::Outside {
                search.length = search.outside;
                return true;
            }
            self.come_in(costs, search);
        }
    }

    /// Moves the prices by the distances, and the rows along the path.
    fn augment(&mut self, costs: &impl Costs<T>, search: &Search<P>) {
        let Columns { owners, prices, .. } = &mut self.columns;
        if search.has_come_in {
            for (column, price) in prices.iter_mut().enumerate() {
                let birth = costs.birth(column);
                if owners.at(column) != NONE || birth == T::INFINITY {
                    let rise = smaller(self.frontier.distance(column), search.length) - search.outside;
                    *price = smaller(*price + rise, P::of(birth));
                }
            }
        } else {
            for column in self.frontier.closed().iter().map(|&column| column as usize) {
                let fall = smaller(self.frontier.distance(column) - search.length, P::of(T::ZERO));
                prices.set(column, prices.at(column) + fall);
            }
        }
        match search.goal {
            Goal::Outside => self.go_out(search.exit),
            Goal::Column(column) => {
                self.shift_in(costs, column);
                if self.column_of.at(search.first - 1) == UNPLACED {
                    self.go_out(search.exit);
                }
            }
            // Every path of the tree is now as short as any, so all that share no row can be used.
            Goal::Required(_) => {
                for column in 0..costs.columns() {
                    if self.is_required(costs, column) && self.is_unused(column as u32) {
                        self.shift_in(costs, column);
                    }
                }
            }
        }
        self.frontier.clear();
    }

    fn go_out(&mut self, exit: Exit) {
        let column = match exit {
            Exit::Free(column) => column as u32,
            Exit::Miss(row) => {
                let column = self.column_of.at(row);
                self.column_of.set(row, NONE);
                column
            }
        };
        self.shift(column);
    }

    fn shift_in(&mut self, costs: &impl Costs<T>, column: usize) {
        if let Some(freed) = self.shift(column as u32) {
            self.columns.prices.set(freed, P::of(costs.birth(freed)));
        }
    }
}
