//! The problem as the steps read it, and the point that they have reached.

use super::problem::{Problem, Spec};
use crate::memory::arena::Arena;
use crate::memory::slices::row;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::sum;

/// A row's size is at most this many times what its own terms, or the rows that reach it, explain.
const SIZE_MARGIN: f32 = 8.0;

/// The bound that an entry is held at.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Side {
    Free,
    Lower,
    Upper,
}

#[derive(Clone, Copy)]
pub(super) struct Entry<T> {
    pub weight: T,
    pub inverse_weight: T,
    /// Refinement moves it.
    pub target: T,
    pub lower: T,
    pub upper: T,
    /// Always finite, and in the box.
    pub value: T,
    /// For the dual method: the value before it is clamped.
    pub unclamped: T,
    pub side: Side,
    /// How often it has been freed.
    pub releases: u32,
}

impl<T: Real> Entry<T> {
    #[inline(always)]
    pub fn clamp(&self, value: T) -> T {
        smaller(larger(value, self.lower), self.upper)
    }

    /// Moves as near to `value` as the box allows, and is held at any bound that stops it.
    #[inline(always)]
    pub fn saturate(&mut self, value: T) {
        self.value = self.clamp(value);
        self.side = if value < self.lower || self.lower == self.upper {
            Side::Lower
        } else if value > self.upper {
            Side::Upper
        } else {
            Side::Free
        };
    }
}

#[derive(Clone, Copy)]
pub(super) struct Row<T> {
    /// Infinite for a hard row, except while the dual method runs.
    pub weight: T,
    /// Refinement moves it.
    pub demand: T,
    /// The sum of the sizes of the coefficients.
    pub length: T,
    /// The sum of the sizes of the terms, as [`State::share_sizes`] leaves it.
    pub size: T,
    /// The multiplier from the last subproblem.
    pub multiplier: T,
    /// What refinement, or the dual method, has added up of the multiplier.
    pub settled: T,
    /// What the last subproblem left of a hard row's demand.
    pub unmet: T,
}

impl<T: Real> Row<T> {
    #[inline(always)]
    pub fn is_hard(&self) -> bool {
        self.weight == T::INFINITY
    }

    /// How far short of its demand the row falls where this is its multiplier.
    #[inline(always)]
    pub fn shortfall(&self, multiplier: T) -> T {
        if self.weight > T::ZERO { multiplier / self.weight } else { T::ZERO }
    }

    /// A unit of rounding in the row's value.
    #[inline(always)]
    pub fn rounding(&self) -> T {
        T::EPSILON * (self.size + self.demand.abs())
    }
}

pub(super) struct State<'a, T> {
    pub entries: &'a mut [Entry<T>],
    pub rows: &'a mut [Row<T>],
}

impl<'a, T: Real> State<'a, T> {
    pub fn new(spec: &Spec, arena: &mut Arena<'a>) -> Self {
        let zero = T::ZERO;
        let entry = Entry {
            weight: zero,
            inverse_weight: zero,
            target: zero,
            lower: zero,
            upper: zero,
            value: zero,
            unclamped: zero,
            side: Side::Free,
            releases: 0,
        };
        let row = Row {
            weight: zero,
            demand: zero,
            length: zero,
            size: zero,
            multiplier: zero,
            settled: zero,
            unmet: zero,
        };
        Self { entries: arena.take_filled(spec.entries, entry), rows: arena.take_filled(spec.rows, row) }
    }

    /// Rounding passes from one row to another through the free entries, so a row whose own terms are all 0 still
    /// has some. Each row gets the largest size of any, but no more than its length gives at the same values, nor
    /// much more than can reach it.
    pub fn share_sizes(&mut self, coefficients: &[T]) {
        let (mut most, mut value) = (T::ZERO, T::ZERO);
        for row in self.rows.iter().filter(|row| row.weight > T::ZERO && row.length > T::ZERO) {
            (most, value) = (larger(row.size, most), larger(row.size / row.length, value));
        }
        let limit = |row: &Row<T>| smaller(row.length * value, most);
        let is_small = |row: &Row<T>| row.weight > T::ZERO && T::from(SIZE_MARGIN) * row.size < limit(row);
        for _ in 0..self.rows.len() {
            if !(self.rows.iter().any(is_small) && self.pass_sizes(coefficients, is_small)) {
                break;
            }
        }
        self.rows.iter_mut().for_each(|row| row.size = smaller(T::from(SIZE_MARGIN) * row.size, limit(row)));
    }

    /// Raises each small row's size to that of its terms in the cheapest move that changes another row by that
    /// one's size. No choice of units alters this. It says whether a size more than doubled.
    #[inline(never)]
    fn pass_sizes(&mut self, coefficients: &[T], is_small: impl Fn(&Row<T>) -> bool) -> bool {
        let overlap = |first, second| {
            let [first, second] = [first, second].map(|index| row(coefficients, index, self.entries.len()));
            let terms = self.entries.iter().zip(first.iter().zip(second));
            let free = terms.filter(|(entry, _)| entry.side == Side::Free);
            free.fold(T::ZERO, |sum, (entry, (&a, &b))| sum + (a * entry.inverse_weight * b).abs())
        };
        let mut has_grown = false;
        for from in 0..self.rows.len() {
            let Some(source) = self.rows.get(from).filter(|row| row.weight > T::ZERO) else { continue };
            let (size, norm) = (source.size, overlap(from, from));
            for (to, own) in self.rows.iter_mut().enumerate().filter(|(_, own)| is_small(own)) {
                // A row without free entries gives NaN, which passes nothing.
                let passed = overlap(from, to) / norm * size;
                has_grown |= passed > own.size + own.size;
                own.size = larger(passed, own.size);
            }
        }
        has_grown
    }

    /// Whether a bound that held an entry has moved so far away that the last answer is no guide. A rate limit moves
    /// by less than the width of its box, and by little beside the answer.
    pub fn is_lifted(&self, problem: &Problem<T>) -> bool {
        let largest = self.entries.iter().fold(T::ZERO, |most, entry| larger(entry.value.abs(), most));
        self.entries.iter().enumerate().any(|(index, entry)| {
            let (down, up) = (entry.lower - problem.lower.at(index), problem.upper.at(index) - entry.upper);
            let (width, far) = (entry.upper - entry.lower, T::from(4.0) * largest);
            match entry.side {
                Side::Free => false,
                _ if width == T::ZERO => larger(down, up) > far,
                Side::Lower => down > smaller(width, far),
                Side::Upper => up > smaller(width, far),
            }
        })
    }

    /// Takes a checked problem. Unless the start `is_cold`, an entry that was at a bound moves with it.
    pub fn load(&mut self, problem: &Problem<T>, demands: &[T], is_cold: bool) {
        for (index, entry) in self.entries.iter_mut().enumerate() {
            let was_fixed = entry.lower == entry.upper;
            (entry.weight, entry.target) = (problem.weights.at(index), problem.targets.at(index));
            (entry.lower, entry.upper) = (problem.lower.at(index), problem.upper.at(index));
            (entry.inverse_weight, entry.releases) = (T::ONE / entry.weight, 0);
            let start = match entry.side {
                _ if is_cold || was_fixed => entry.clamp(entry.target),
                Side::Lower if entry.lower.is_finite() => T::NEG_INFINITY,
                Side::Upper if entry.upper.is_finite() => T::INFINITY,
                _ => entry.value,
            };
            entry.saturate(start);
        }
        for (index, (own, &demand)) in self.rows.iter_mut().zip(demands).enumerate() {
            (own.weight, own.demand) = (problem.row_weights.at(index), demand);
            own.length = sum(row(problem.coefficients, index, self.entries.len()).iter().map(|a| a.abs()));
            if is_cold {
                (own.multiplier, own.settled) = (T::ZERO, T::ZERO);
            }
        }
    }
}
