//! Minimises over the free entries, with no bounds on them and the others held.
//!
//! Gram-Schmidt writes the rows as `A = L Q`, where the rows of `Q` are orthogonal over the free entries in
//! the metric `1 / w`. The move is a combination of those, so that only a system of the size of `L` is left.
//! Pivots go by weight, as in Hough and Vavasis's "Complete orthogonal decomposition for weighted least
//! squares", so the ratios of the rows' weights cost no accuracy. Hard rows come first, and their part of the
//! system is solved as least squares of its own, which gives the nearest demand if they conflict.

use super::blocks::{Block, WIDTH, add_scaled, dot, multiply, squared_norm, sum_of, update};
use super::problem::{MAX_ROWS, Spec};
use super::state::{Row, Side, State};
use crate::memory::arena::Arena;
use crate::memory::fault::{Fault, OrBroken};
use crate::memory::slices::{Access, range, range_mut, row, row_mut, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::simd::{HAS_VECTORS, Instructions};

/// A row depends on the pivots if no more than this many epsilons of it are left.
const DEPENDENT: f32 = 8.0;

/// A row in the order of the factorisation: the pivots, and then those that depend on them.
#[derive(Clone, Copy)]
struct Reduced<T> {
    index: u32,
    /// 1 for a hard row, and otherwise 0.
    tier: u32,
    /// 1 for a hard row.
    weight: T,
    /// The squared norm of what is left of it; once it is a pivot, the inverse of that.
    norm: T,
    /// The squared norm of all that was added up to make it, which its rounding follows.
    size: T,
    /// How far it is from its demand: before the move, and for a dependent row then after it.
    miss: T,
    /// The part of `miss` that may be rounding.
    noise: T,
    /// For a pivot, its share of the move.
    share: T,
}

/// Half the rate at which the rows' cost falls as an entry rises.
#[derive(Clone, Copy)]
pub(super) struct Pull<T> {
    /// That of the hard rows' distance from their demands, which comes first.
    pub hard: T,
    pub soft: T,
}

pub(super) struct Subproblem<'a, T> {
    /// The minimiser.
    pub point: &'a mut [Block<T>],
    /// The pull of the pivots.
    pull: &'a mut [Block<T>],
    /// `1 / w` for a free entry, and otherwise 0.
    metric: &'a mut [Block<T>],
    scratch: &'a mut [Block<T>],
    /// `Q`, and what is left of the dependent rows at the held entries, in the caller's order of rows.
    basis: &'a mut [Block<T>],
    /// `L`, in the same order, with each row's miss after its last column.
    factor: &'a mut [Block<T>],
    /// The normal equations, with their right side likewise.
    system: &'a mut [Block<T>],
    order: &'a mut [Reduced<T>],
    /// The blocks in a row of `factor` or `system`.
    stride: usize,
    rank: usize,
    /// How many units of rounding in a row count as no miss at all.
    pub slack: T,
}

impl<'a, T: Real> Subproblem<'a, T> {
    pub fn new(&Spec { rows, entries }: &Spec, arena: &mut Arena<'a>) -> Self {
        let (blocks, stride, zero) = (entries.div_ceil(WIDTH), (rows + 1).div_ceil(WIDTH), T::ZERO);
        let reduced = Reduced {
            index: 0,
            tier: 0,
            weight: zero,
            norm: zero,
            size: zero,
            miss: zero,
            noise: zero,
            share: zero,
        };
        let mut take = |length| arena.take_filled(length, [zero; WIDTH]);
        Self {
            point: take(blocks),
            pull: take(blocks),
            metric: take(blocks),
            scratch: take(blocks),
            basis: take(rows * blocks),
            factor: take(rows * stride),
            system: take(rows * stride),
            order: arena.take_filled(rows, reduced),
            stride,
            rank: 0,
            slack: zero,
        }
    }

    /// Finds `point`, and says whether it is finite.
    #[inline(never)]
    pub fn solve(&mut self, coefficients: &[T], state: &mut State<T>) -> Result<bool, Fault> {
        Instructions::detect().run(
            #[inline(always)]
            || {
                // On most vehicles every vector is one block. A copy of the code that knows so has few loops left.
                if HAS_VECTORS && let Some(mut short) = self.as_short() {
                    let is_finite = short.run(coefficients, state);
                    self.rank = short.rank;
                    return is_finite;
                }
                self.run(coefficients, state)
            },
        )
    }

    #[inline(always)]
    fn as_short(&mut self) -> Option<Subproblem<'_, T>> {
        let Self {
            point: point @ [_],
            pull: pull @ [_],
            metric: metric @ [_],
            scratch: scratch @ [_],
            stride: 1,
            ..
        } = self
        else {
            return None;
        };
        let (basis, factor, system, order) =
            (&mut *self.basis, &mut *self.factor, &mut *self.system, &mut *self.order);
        Some(Subproblem {
            point,
            pull,
            metric,
            scratch,
            basis,
            factor,
            system,
            order,
            stride: 1,
            rank: 0,
            slack: self.slack,
        })
    }

    #[inline(always)]
    fn run(&mut self, coefficients: &[T], state: &mut State<T>) -> Result<bool, Fault> {
        let free = self.load(coefficients, state);
        self.factorise(free)?;
        self.solve_system();
        self.find_move()?;
        Ok(sum_of(self.point, self.pull, |point, pull| point * T::ZERO + pull * T::ZERO) == T::ZERO)
    }

    /// Starts `point` with the free entries at their targets, and counts those.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn load(&mut self, coefficients: &[T], state: &mut State<T>) -> usize {
        let (entries, blocks, mut free) = (state.entries.len(), self.point.len(), 0);
        // An overflow may have reached the padding.
        for padded in [&mut *self.point, &mut *self.scratch] {
            padded.set(blocks.wrapping_sub(1), [T::ZERO; WIDTH]);
        }
        let slots = self.point.as_flattened_mut().iter_mut().zip(self.metric.as_flattened_mut());
        for (entry, ((point, metric), size)) in
            state.entries.iter().zip(slots.zip(self.scratch.as_flattened_mut()))
        {
            let is_free = entry.side == Side::Free;
            (*point, *metric) =
                if is_free { (entry.target, entry.inverse_weight) } else { (entry.value, T::ZERO) };
            *size = point.abs() + entry.value.abs();
            free += usize::from(is_free);
        }
        for (index, (own, reduced)) in state.rows.iter_mut().zip(self.order.iter_mut()).enumerate() {
            let copy = row_mut(self.basis, index, blocks);
            let (whole, rest) = row(coefficients, index, entries).as_chunks();
            if !rest.is_empty() {
                copy.set(whole.len(), core::array::from_fn(|lane| *rest.get(lane).unwrap_or(&T::ZERO)));
            }
            update(copy, whole, |_, coefficient| coefficient);
            own.size = sum_of(copy, self.scratch, |coefficient, size| coefficient.abs() * size);
            let norm = if own.weight > T::ZERO { squared_norm(copy, self.metric) } else { T::ZERO };
            *reduced = Reduced {
                index: index as u32,
                tier: own.is_hard().into(),
                weight: if own.is_hard() { T::ONE } else { own.weight },
                norm,
                size: norm,
                miss: own.demand - dot(copy, self.point),
                ..*reduced
            };
        }
        state.share_sizes(coefficients);
        for (own, reduced) in state.rows.iter().zip(self.order.iter_mut()) {
            reduced.noise = self.slack * own.rounding();
        }
        self.factor.fill([T::ZERO; WIDTH]);
        free
    }

    #[inline(always)]
    fn dependent() -> T {
        T::from(DEPENDENT * DEPENDENT) * T::EPSILON * T::EPSILON
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn factorise(&mut self, free: usize) -> Result<(), Fault> {
        let (blocks, stride) = (self.point.len(), self.stride);
        let mut open = &mut *self.order;
        self.rank = 0;
        while self.rank < free {
            while let Some(at) = open.iter().position(|row| row.norm <= Self::dependent() * row.size) {
                let (last, rest) = core::mem::take(&mut open).split_last_mut().or_fault()?;
                if let Some(row) = rest.get_mut(at) {
                    core::mem::swap(row, last);
                }
                open = rest;
            }
            let Some((pivot, rest)) = core::mem::take(&mut open).split_first_mut() else { break };
            let (mut best, mut tier, mut heaviest) = (usize::MAX, pivot.tier, pivot.weight * pivot.norm);
            for (at, row) in rest.iter().enumerate() {
                let heft = row.weight * row.norm;
                if (row.tier > tier) | ((row.tier == tier) & (heft > heaviest)) {
                    (best, tier, heaviest) = (at, row.tier, heft);
                }
            }
            if let Some(row) = rest.get_mut(best) {
                core::mem::swap(row, pivot);
            }
            pivot.norm = T::ONE / pivot.norm;
            let source = row(self.basis, pivot.index as usize, blocks);
            update(self.pull, source, |_, value| value);
            multiply(self.scratch, source, self.metric);
            let column = self.rank;
            let mut record = |row: &Reduced<T>, value| {
                self.factor.as_flattened_mut().set(row.index as usize * stride * WIDTH + column, value)
            };
            record(pivot, T::ONE);
            for row in rest.iter_mut() {
                let left = row_mut(self.basis, row.index as usize, blocks);
                let along = dot(left, self.scratch) * pivot.norm;
                add_scaled(left, -along, self.pull);
                row.norm = squared_norm(left, self.metric);
                row.size += along * along * pivot.size;
                record(row, along);
            }
            (open, self.rank) = (rest, self.rank + 1);
        }
        Ok(())
    }

    /// Finds how far the move goes along each pivot, as `share`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn solve_system(&mut self) {
        let (rank, stride) = (self.rank, self.stride);
        let (line, used) = (stride * WIDTH, stride.min(rank / WIDTH + 1));
        for row in self.order.iter() {
            self.factor.as_flattened_mut().set(row.index as usize * line + rank, row.miss);
        }
        self.system.fill([T::ZERO; WIDTH]);
        for (at, pivot) in range(self.order, 0..rank).iter().enumerate() {
            let equation = span_mut(self.system, at * stride, used);
            for row in range(self.order, at..self.order.len()).iter().filter(|row| row.tier == pivot.tier) {
                let factors = span(self.factor, row.index as usize * stride, used);
                add_scaled(equation, row.weight * factors.as_flattened().at(at), factors);
            }
        }
        // Within each tier the system is positive definite, so elimination needs no pivoting.
        let mut rest = &mut *self.system;
        for (at, pivot) in range_mut(self.order, 0..rank).iter_mut().enumerate() {
            let equation = rest.split_off_mut(..stride).or_broken();
            let own_cost = if pivot.tier == 0 { pivot.norm } else { T::ZERO };
            pivot.share = T::ONE / (equation.as_flattened().at(at) + own_cost);
            for below in 0..rank - at - 1 {
                let other = span_mut(rest, below * stride, used);
                add_scaled(other, -other.as_flattened().at(at) * pivot.share, equation);
            }
        }
        let mut pivots = range_mut(self.order, 0..rank);
        while let Some((pivot, before)) = core::mem::take(&mut pivots).split_last_mut() {
            let (at, system) = (before.len(), self.system.as_flattened_mut());
            pivot.share *= system.at(at * line + rank);
            for above in (0..at).map(|above| above * line) {
                system.set(above + rank, system.at(above + rank) - system.at(above + at) * pivot.share);
            }
            pivots = before;
        }
    }

    /// Finds what the dependent rows miss, and moves `point`. A pivot's `share` becomes its factor in the pull.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn find_move(&mut self) -> Result<(), Fault> {
        let (pivots, dependent) = self.order.split_at_mut_checked(self.rank).or_fault()?;
        for own in dependent {
            for (pivot, &along) in
                pivots.iter().zip(row(self.factor, own.index as usize, self.stride).as_flattened())
            {
                own.miss -= along * pivot.share;
                own.noise += along.abs() * pivot.noise;
            }
            if own.miss.abs() <= own.noise {
                (own.miss, own.noise) = (T::ZERO, T::ZERO);
            }
        }
        update(self.pull, self.metric, |_, _| T::ZERO);
        update(self.scratch, self.metric, |_, _| T::ZERO);
        // Going backward, and taking off what the move has already, makes up for the orthogonality that
        // Gram-Schmidt loses.
        for pivot in pivots.iter_mut().rev() {
            let direction = row(self.basis, pivot.index as usize, self.point.len());
            pivot.share = (pivot.share - dot(direction, self.scratch)) * pivot.norm;
            add_scaled(self.pull, pivot.share, direction);
            multiply(self.scratch, self.pull, self.metric);
        }
        update(self.point, self.scratch, |point, change| point + change);
        Ok(())
    }

    /// Gives the rows their multipliers, from `L' multipliers = shares`, and their `unmet`, from `L' unmet = 0`.
    /// A dependent row's part is known from its miss. A pivot's miss would have lost its digits under a large weight.
    pub fn find_multipliers(&self, rows: &mut [Row<T>]) -> Result<(), Fault> {
        let (mut multipliers, mut unmet) = ([T::ZERO; MAX_ROWS], [T::ZERO; MAX_ROWS]);
        for (at, own) in self.order.iter().enumerate().rev() {
            let values = match own.tier {
                _ if at < self.rank => [own.share + multipliers.at(at), unmet.at(at)],
                0 => [own.weight * own.miss, T::ZERO],
                _ => [T::ZERO, own.miss],
            };
            let row = rows.get_mut(own.index as usize).or_fault()?;
            [row.multiplier, row.unmet] = values;
            let factors = span(self.factor, own.index as usize * self.stride, self.rank.div_ceil(WIDTH));
            add_scaled(multipliers.as_chunks_mut().0, -values[0], factors);
            add_scaled(unmet.as_chunks_mut().0, -values[1], factors);
        }
        Ok(())
    }

    /// The pull on an entry that is held. Terms that may be mere rounding are left out, since a huge weight
    /// would let them drown the rest.
    pub fn pull(&self, index: usize) -> Pull<T> {
        let (pivots, dependent) = self.order.split_at_checked(self.rank).or_broken();
        let line = self.point.len() * WIDTH;
        let left = |row: &Reduced<T>| self.basis.as_flattened().at(row.index as usize * line + index);
        let mut pull = Pull { hard: T::ZERO, soft: self.pull.as_flattened().at(index) };
        if dependent.is_empty() {
            return pull;
        }
        let leverage = pivots.iter().fold(T::ZERO, |sum, pivot| sum + left(pivot) * pivot.norm * left(pivot));
        let (mut hard, mut noise) = (T::ZERO, T::ZERO);
        for row in dependent {
            let coefficient = left(row);
            if coefficient * coefficient <= Self::dependent() * row.size * leverage {
            } else if row.tier == 0 {
                pull.soft += coefficient * (row.weight * row.miss);
            } else {
                (hard, noise) = (hard + coefficient * row.miss, noise + coefficient.abs() * row.noise);
            }
        }
        if hard.abs() > noise {
            pull.hard = hard;
        }
        pull
    }

    /// Two arrays with a number for each entry, which the next `solve` overwrites.
    pub fn spare(&mut self) -> [&mut [T]; 2] {
        [self.scratch.as_flattened_mut(), self.metric.as_flattened_mut()]
    }
}
