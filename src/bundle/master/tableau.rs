//! The linear master problem: minimise `t` above the objective's cuts, within the constraints' cuts
//! and the domain. It is the dual simplex method on a dense tableau, so a new cut costs a few pivots.
//!
//! The variables are `x - centre`, then `t`, then the simplex's sum, then each cut's slack. Nothing
//! here is trusted: it only proposes a point and multipliers, from which the store proves a bound.

use super::poll::{Flow, Poll};
use crate::bundle::model::region::{Kind, Region};
use crate::bundle::model::store::{Role, Store};
use crate::memory::arena::Arena;
use crate::memory::fault::{OrBroken, broken};
use crate::memory::slices::{Access, row, row_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{add_scaled, copy, sum};

pub(crate) struct Tableau<'a, T> {
    /// A row for each basic variable, with its rate in each of the others.
    entries: &'a mut [T],
    columns: usize,
    rows: usize,
    /// The variable of each row.
    basic: &'a mut [u32],
    /// The variable of each column.
    nonbasic: &'a mut [u32],
    costs: &'a mut [T],
    scratch: &'a mut [T],
    /// For each variable: its value, its bounds, and the size of its typical change.
    variables: &'a mut [[T; 4]],
    /// The cuts that `t` lies above. Until there are any of the objective it is those of the
    /// constraints, which leads to a point well inside them.
    pub minimised: Role,
    pub pivots: u64,
    /// The pivots that the latest cut may still take.
    pivots_left: usize,
}

const VALUE: usize = 0;
const SCALE: usize = 3;

impl<'a, T: Real> Tableau<'a, T> {
    /// `entries` has room for `slots` rows of `dimension + 1`, or is empty if this is never used.
    pub fn carve(arena: &mut Arena<'a>, dimension: usize, slots: usize, entries: &'a mut [T]) -> Self {
        // The method needs more slots than columns, so `slots` bounds every length.
        Self {
            entries,
            columns: dimension + 1,
            rows: 0,
            basic: arena.take(&[slots]),
            nonbasic: arena.take(&[slots]),
            costs: arena.take(&[slots]),
            scratch: arena.take(&[slots]),
            variables: arena.take(&[2 * slots]),
            minimised: Role::Objective,
            pivots: 0,
            pivots_left: 0,
        }
    }

    fn slack(&self, slot: usize) -> usize {
        self.columns + 1 + slot
    }

    fn row_of(&self, variable: usize) -> Option<usize> {
        self.basic.iter().take(self.rows).position(|&basic| basic as usize == variable)
    }

    /// Whether a cut can be dropped without moving the solution.
    pub fn is_idle(&self, slot: usize) -> bool {
        self.row_of(self.slack(slot)).is_some()
    }

    /// Starts again from the centre, which also clears the rounding that pivots pile up.
    pub fn rebuild(&mut self, store: &Store<T>, region: &Region<T>) {
        let height = self.columns - 1;
        for (index, ((lower, upper), &centre)) in region.bounds().zip(&*store.centre).enumerate() {
            self.variables.set(index, [T::ZERO, lower - centre, upper - centre, upper - lower]);
        }
        let has_objective = (0..store.length).any(|slot| store.is(slot, Role::Objective));
        self.minimised = if has_objective { Role::Objective } else { Role::Constraint };
        // Any floor well below one such cut makes the first basis dual feasible.
        let cuts = (0..store.length).filter(|&slot| store.is(slot, self.minimised));
        let floors = cuts.map(|slot| {
            let spread = self.spread(store.slope(slot)) + T::EPSILON * store.values.at(slot).abs();
            (store.values.at(slot) - T::from(2.0) * spread, spread)
        });
        let (floor, spread) =
            floors.reduce(|a, b| if b.0 > a.0 { b } else { a }).unwrap_or((T::ZERO, T::ONE));
        self.variables.set(height, [floor, floor, T::INFINITY, spread]);
        self.nonbasic.iter_mut().zip(0..).for_each(|(variable, index)| *variable = index);
        self.costs.fill(T::ZERO);
        self.costs.set(height, T::ONE);
        self.rows = 0;
        if region.kind == Kind::Simplex {
            self.variables.set(self.columns, [T::ZERO, T::ZERO, T::ZERO, T::ONE]);
            self.append(self.columns, T::ZERO, |variable| if variable < height { T::ONE } else { T::ZERO });
        }
        (0..store.length).for_each(|slot| self.add(store, slot));
    }

    fn spread(&self, slope: &[T]) -> T {
        sum(slope.iter().zip(&*self.variables).map(|(slope, variable)| slope.abs() * variable[SCALE]))
            + T::MIN_POSITIVE.sqrt()
    }

    /// Drops the row of an idle cut.
    pub fn remove(&mut self, slot: usize) {
        let Some(index) = self.row_of(self.slack(slot)) else { return broken(()) };
        self.rows -= 1;
        self.basic.set(index, self.basic.at(self.rows));
        (0..self.columns).for_each(|column| {
            self.entries
                .set(index * self.columns + column, self.entries.at(self.rows * self.columns + column))
        });
    }

    pub fn add(&mut self, store: &Store<T>, slot: usize) {
        let slope = store.slope(slot);
        let height = if store.is(slot, self.minimised) { T::ONE } else { T::ZERO };
        self.variables.set(self.slack(slot), [T::ZERO, T::ZERO, T::INFINITY, self.spread(slope)]);
        self.append(self.slack(slot), -store.values.at(slot), |variable| {
            slope.get(variable).map_or(height, |&slope| -slope)
        });
    }

    /// Adds the row `variable = constant + sum of rate(v) v` over `x` and `t`.
    fn append(&mut self, variable: usize, constant: T, rate: impl Fn(usize) -> T) {
        let columns = self.columns;
        let rate =
            |variable: u32| if (variable as usize) < columns { rate(variable as usize) } else { T::ZERO };
        let (old, new) = self.entries.split_at_mut_checked(self.rows * columns).or_broken();
        let new = row_mut(new, 0, columns);
        new.iter_mut().zip(&*self.nonbasic).for_each(|(entry, &other)| *entry = rate(other));
        for index in (0..self.rows).filter(|&index| rate(self.basic.at(index)) != T::ZERO) {
            add_scaled(new, rate(self.basic.at(index)), row(old, index, columns));
        }
        let value =
            constant + sum((0..columns).map(|other| rate(other as u32) * self.variables.at(other)[VALUE]));
        self.shift(variable, value);
        self.basic.set(self.rows, variable as u32);
        self.rows += 1;
        self.pivots_left = 10 * (self.rows + self.columns);
    }

    fn shift(&mut self, variable: usize, change: T) {
        if let Ok(variable) = self.variables.get_mut(variable).or_fault() {
            variable[VALUE] += change;
        }
    }

    /// Pivots to the optimum, and writes the multipliers and the point.
    pub fn solve(&mut self, store: &mut Store<T>, point: &mut [T], poll: Poll) -> Flow {
        while self.pivots_left > 0 {
            // The best point meets every cut, so only rounding can leave a row without a pivot.
            let Some((index, change)) = self.worst_row() else { break };
            let Some(column) = self.entering(index, change) else { break };
            self.pivot(index, column, change);
            self.pivots_left -= 1;
            poll()?;
        }
        store.weights.fill(T::ZERO);
        for (&variable, &cost) in self.nonbasic.iter().zip(&*self.costs).take(self.columns) {
            if let Some(slot) = (variable as usize).checked_sub(self.slack(0)) {
                store.weights.set(slot, larger(cost, T::ZERO));
            }
        }
        let offsets = store.centre.iter().zip(&*self.variables);
        point
            .iter_mut()
            .zip(offsets)
            .for_each(|(value, (&centre, variable))| *value = centre + variable[VALUE]);
        Ok(())
    }

    /// The basic variable that is furthest outside its bounds, and the change that would mend it.
    fn worst_row(&self) -> Option<(usize, T)> {
        let (mut worst, mut found) = (T::EPSILON, None);
        for index in 0..self.rows {
            let [value, lower, upper, scale] = self.variables.at(self.basic.at(index) as usize);
            let change = if value < lower {
                lower - value
            } else if value > upper {
                upper - value
            } else {
                continue;
            };
            if change.abs() > worst * scale {
                (worst, found) = (change.abs() / scale, Some((index, change)));
            }
        }
        found
    }

    /// Harris's ratio test: of the columns that nearly tie, the one with the largest pivot.
    fn entering(&self, index: usize, change: T) -> Option<usize> {
        let rates = row(self.entries, index, self.columns);
        let variable = |column: usize| self.variables.at(self.nonbasic.at(column) as usize);
        let effect = |column: usize| rates.at(column).abs() * variable(column)[SCALE];
        let negligible = (0..self.columns).map(effect).fold(T::ZERO, larger) * T::EPSILON * T::from(64.0);
        let candidates = || {
            (0..self.columns).filter(|&column| {
                let [value, lower, upper, _] = variable(column);
                let rises = (rates.at(column) > T::ZERO) == (change > T::ZERO);
                effect(column) > negligible && if rises { value < upper } else { value > lower }
            })
        };
        let leeway = T::EPSILON * self.variables.at(self.columns - 1)[SCALE];
        let ratio = |column: usize| self.costs.at(column).abs() / rates.at(column).abs();
        let limit = candidates().map(|column| ratio(column) + leeway / effect(column)).reduce(smaller)?;
        candidates()
            .filter(|&column| ratio(column) <= limit)
            .reduce(|a, b| if effect(b) > effect(a) { b } else { a })
    }

    fn pivot(&mut self, index: usize, column: usize, change: T) {
        let (columns, leaving, entering) = (self.columns, self.basic.at(index), self.nonbasic.at(column));
        let rate = self.entries.at(index * columns + column);
        let solved = row_mut(self.scratch, 0, columns);
        solved
            .iter_mut()
            .zip(row(self.entries, index, columns))
            .for_each(|(solved, &entry)| *solved = -entry / rate);
        solved.set(column, T::ONE / rate);

        let substitute = |entries: &mut [T]| {
            let factor = entries.at(column);
            entries.set(column, T::ZERO);
            add_scaled(entries, factor, solved);
            factor
        };
        substitute(self.costs);
        for other in 0..self.rows {
            let factor = substitute(row_mut(self.entries, other, columns));
            if let Ok([value, lower, upper, _]) =
                self.variables.get_mut(self.basic.at(other) as usize).or_fault()
            {
                let bound = if change > T::ZERO { *lower } else { *upper };
                *value = if other == index { bound } else { *value + factor * (change / rate) };
            }
        }
        copy(row_mut(self.entries, index, columns), solved);
        self.shift(entering as usize, change / rate);
        self.basic.set(index, entering);
        self.nonbasic.set(column, leaving);
        self.pivots += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::uniform;
    use crate::numeric::vector::dot;

    #[test]
    fn the_point_and_the_multipliers_leave_no_duality_gap() {
        for seed in 0..30 {
            let (mut memory, mut entries, mut point) = ([0; 4096], [0.0; 9 * 4], [0.0; 3]);
            let mut arena = Arena::new(&mut memory);
            let region = Region { kind: Kind::Box, lower: &mut [-1.0; 3], upper: &mut [1.0; 3] };
            let (mut store, mut tableau) =
                (Store::carve(&mut arena, 3, 9, 0), Tableau::carve(&mut arena, 3, 9, &mut entries));
            let cuts: [[f64; 4]; 8] = core::array::from_fn(|cut| uniform(8 * seed + cut as u64));
            for (slot, cut) in cuts.iter().enumerate() {
                store.put(slot, Role::Objective, &[0.0; 3], cut[0], &cut[1..]);
                if slot == 0 {
                    tableau.rebuild(&store, &region)
                } else {
                    tableau.add(&store, slot)
                }
                assert!(tableau.solve(&mut store, &mut point, &mut || Ok(())).is_ok());
            }
            let primal = cuts.iter().map(|cut| cut[0] + dot(&cut[1..], &point)).fold(f64::MIN, f64::max);
            let [value, slope @ ..] =
                [0, 1, 2, 3].map(|index| dot(store.weights, &cuts.map(|cut| cut[index])));
            assert!(point.iter().all(|value| value.abs() <= 1.0 + 1e-12));
            assert!((primal - (value - sum(slope.map(f64::abs)))).abs() < 1e-10);
        }
    }
}
