//! The cuts, in a fixed number of slots.
//!
//! Cut `i` says `f(x) >= value_i + (slope_i + e) . (x - centre)` for some `|e| <= slope_error_i`. Values are
//! rounded down, and `slope_error` covers the rounding of merged slopes, so every cut stays true.

use super::payloads::Payloads;
use super::region::{Kind, Region};
use super::rows;
use crate::memory::arena::Arena;
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, row, row_mut};
use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{copy, count, dot, dot_error, norm, sum};

/// What a cut is of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Objective = 0,
    /// Of a constraint: feasible points make the cut at most 0.
    Constraint = 1,
    /// A flat cut of the level method's own. It is never dropped, and proves nothing.
    Level = 2,
}

pub(crate) struct Store<'a, T> {
    pub dimension: usize,
    /// Slots in use.
    pub length: usize,
    /// Slots that may be used.
    pub limit: usize,
    pub centre: &'a mut [T],
    pub values: &'a mut [T],
    /// The master problem's multipliers.
    pub weights: &'a mut [T],
    pub norms: &'a mut [T],
    slopes: &'a mut [T],
    slope_errors: &'a mut [T],
    roles: &'a mut [u8],
    /// Master problems since each cut last had weight.
    idle: &'a mut [u32],
    /// A point less the centre.
    offset: &'a mut [T],
    /// How much each cut rises along `offset`, if `knows_rises`. The master problem's last point is
    /// also the next reply's, and may be the next centre, so one pass serves all three.
    rises: &'a mut [T],
    knows_rises: bool,
    pub payloads: Payloads<'a, T>,
    /// The slot of the caller's latest cut.
    pub newest: usize,
    /// A cut that has been idle for longer than this gives way even if there are unused slots.
    pub patience: u32,
    pub has_merged: bool,
}

/// A weighted sum of cuts, whose slope is kept by the caller.
pub(crate) struct Aggregate<T> {
    pub value: T,
    pub slope_error: T,
}

impl<'a, T: Real> Store<'a, T> {
    pub fn carve(arena: &mut Arena<'a>, dimension: usize, slots: usize, payload: usize) -> Self {
        Self {
            dimension,
            length: 0,
            limit: slots - 1,
            centre: arena.take(&[dimension]),
            values: arena.take(&[slots]),
            weights: arena.take(&[slots]),
            norms: arena.take(&[slots]),
            slopes: arena.take(&[slots, dimension]),
            slope_errors: arena.take(&[slots]),
            roles: arena.take(&[slots]),
            idle: arena.take(&[slots]),
            offset: arena.take(&[dimension]),
            rises: arena.take(&[slots]),
            knows_rises: false,
            payloads: Payloads::carve(arena, dimension, slots, payload),
            newest: 0,
            patience: u32::MAX,
            has_merged: false,
        }
    }

    pub fn slope(&self, slot: usize) -> &[T] {
        row(self.slopes, slot, self.dimension)
    }

    pub fn is(&self, slot: usize, role: Role) -> bool {
        self.roles.at(slot) == role as u8
    }

    /// The slots that have weight, with it.
    pub fn weighted(&self) -> impl Iterator<Item = (usize, T)> {
        self.weights.iter().copied().take(self.length).enumerate().filter(|&(_, weight)| weight > T::ZERO)
    }

    /// Writes the product of `vector` with each of the first slopes.
    pub fn multiply(&self, products: &mut [T], vector: &[T]) {
        rows::multiply(products, self.slopes, vector);
    }

    /// Writes a weighted sum of the slopes.
    pub fn sum_slopes(&self, slope: &mut [T], mut parts: impl Iterator<Item = (usize, T)>) {
        rows::combine(slope, self.slopes, &mut parts);
    }

    /// Aims at `point`, and returns the step there from the centre.
    pub fn look_at(&mut self, point: &[T]) -> &[T] {
        let mut is_same = self.knows_rises;
        for (offset, (&point, &centre)) in self.offset.iter_mut().zip(point.iter().zip(&*self.centre)) {
            is_same &= *offset == point - centre;
            *offset = point - centre;
        }
        self.knows_rises = is_same;
        self.offset
    }

    /// Prepares [`Self::value_there`] for the point looked at.
    pub fn evaluate(&mut self) {
        if !core::mem::replace(&mut self.knows_rises, true) {
            rows::multiply(row_mut(self.rises, 0, self.length), self.slopes, self.offset);
        }
    }

    pub fn value_there(&self, slot: usize) -> T {
        self.values.at(slot) + self.rises.at(slot)
    }

    /// How much `slope` rises from the centre to the point looked at.
    pub fn along(&self, slope: &[T]) -> T {
        dot(slope, self.offset)
    }

    /// Puts the cut through `value` at `point` in `slot`, which is free or the first unused one.
    pub fn put(&mut self, slot: usize, role: Role, point: &[T], value: T, slope: &[T]) {
        let (distance, size) = (norm(self.look_at(point)), norm(slope));
        let error = dot_error::<T>(self.dimension) * size * distance + T::EPSILON * value.abs();
        self.rises.set(slot, self.along(slope));
        self.values.set(slot, value - self.rises.at(slot) - error);
        self.payloads.release(slot, row(self.slopes, slot, self.dimension));
        if role != Role::Level {
            self.newest = slot;
        }
        copy(row_mut(self.slopes, slot, self.dimension), slope);
        self.norms.set(slot, size);
        self.slope_errors.set(slot, T::ZERO);
        self.weights.set(slot, T::ZERO);
        self.roles.set(slot, role as u8);
        self.idle.set(slot, 0);
        self.length = self.length.max(slot + 1);
    }

    pub fn move_centre(&mut self, point: &[T]) {
        let distance = norm(self.look_at(point));
        self.evaluate();
        for slot in 0..self.length {
            let moved = self.value_there(slot);
            let slope_error =
                dot_error::<T>(self.dimension) * self.norms.at(slot) + self.slope_errors.at(slot);
            self.values.set(slot, moved - (slope_error * distance + T::EPSILON * moved.abs()));
        }
        copy(self.centre, point);
    }

    /// Notes which cuts the last master problem used.
    pub fn age(&mut self) {
        for (idle, &weight) in self.idle.iter_mut().zip(&*self.weights).take(self.length) {
            *idle = if weight > T::ZERO { 0 } else { idle.saturating_add(1) };
        }
    }

    /// An unused slot, or the longest idle one of those that `may_go` if there is none or patience has run out.
    pub fn vacancy(&self, may_go: impl Fn(usize) -> bool) -> Option<usize> {
        let has_room = self.length < self.limit;
        let is_due = |slot: usize| !has_room || self.idle.at(slot) > self.patience;
        (0..self.length)
            .filter(|&slot| is_due(slot) && !self.is(slot, Role::Level) && may_go(slot))
            .max_by_key(|&slot| self.idle.at(slot))
            .or(has_room.then_some(self.length))
    }

    /// Merges the two lightest cuts, which leaves the weighted sum of all cuts as it was. Returns
    /// the slot of the result, and the one that is now free. `slope` is scratch.
    pub fn merge_lightest(&mut self, slope: &mut [T]) -> (usize, usize) {
        let lightest = |other: usize| {
            let slots = (0..self.length).filter(|&slot| slot != other && self.is(slot, Role::Objective));
            slots.reduce(|a, b| if self.weights.at(b) < self.weights.at(a) { b } else { a }).or_broken()
        };
        let freed = lightest(usize::MAX);
        let kept = lightest(freed);
        let total = self.weights.at(kept) + self.weights.at(freed);
        let parts = [kept, freed].map(|slot| (slot, self.weights.at(slot) / total));

        for slot in [kept, freed] {
            self.payloads.release(slot, row(self.slopes, slot, self.dimension));
        }
        self.payloads.merge(parts);
        let merged = self.combine(parts.into_iter(), slope);
        copy(row_mut(self.slopes, kept, self.dimension), slope);
        self.norms.set(kept, norm(slope));
        self.rises.set(kept, self.along(slope));
        self.values.set(kept, merged.value);
        self.slope_errors.set(kept, merged.slope_error);
        self.weights.set(kept, total);
        self.weights.set(freed, T::ZERO);
        self.has_merged = true;
        (kept, freed)
    }

    /// The cut that the weights prove: their sum, scaled to give the cuts of `role` a weight of 1.
    pub fn aggregate(&self, role: Role, slope: &mut [T]) -> Option<Aggregate<T>> {
        shares(row(self.weights, 0, self.length), self.roles, role).map(|parts| self.combine(parts, slope))
    }

    /// Makes the present weights those of primal recovery.
    pub fn keep_proof(&mut self) {
        if self.payloads.length > 0
            && let Some(parts) = shares(row(self.weights, 0, self.length), self.roles, Role::Objective)
        {
            self.payloads.prove(parts);
        }
    }

    pub fn recover(&self, payload: &mut [T], residual: &mut [T]) {
        self.payloads.recover(self.slopes, payload, row_mut(residual, 0, self.dimension));
    }

    /// At most the least over a bounded domain of the cut that the weights prove.
    pub fn least(&self, region: &Region<T>, role: Role, scratch: &mut [T]) -> f64 {
        let Some(parts) = shares(row(self.weights, 0, self.length), self.roles, role) else {
            return f64::NEG_INFINITY;
        };
        let Aggregate { value, slope_error } = self.combine(parts.clone(), scratch);
        let (fall, radius) = (region.least(scratch, self.centre), region.radius(self.centre));
        let mut allowance = slope_error * radius;
        // A product of norms pairs the steepest variable with the widest. Where that costs precision, the
        // rounding of the sum is bounded for each variable instead.
        if region.kind == Kind::Box && allowance > T::EPSILON.sqrt() * value.abs() {
            let error = count::<T>(parts.clone().count() + 2) * T::EPSILON;
            let each = |slot| {
                self.slope_errors.at(slot) * radius + error * region.swing(self.slope(slot), self.centre)
            };
            let total = sum(parts.map(|(slot, weight)| weight * each(slot)));
            allowance = smaller(total * (T::ONE + T::from(2.0) * error) + T::MIN_POSITIVE, allowance);
        }
        (Enclosure::exact(value.wide()) + fall.wide() - allowance.wide()).lower()
    }

    /// The allowance covers the sums, and weights whose own sum is 1 only up to rounding.
    fn combine(&self, parts: impl Iterator<Item = (usize, T)>, slope: &mut [T]) -> Aggregate<T> {
        let [mut value, mut slope_error, mut value_size, mut slope_size] = [T::ZERO; 4];
        let mut terms = 0;
        let parts = parts.inspect(|&(slot, weight)| {
            value += weight * self.values.at(slot);
            value_size += weight * self.values.at(slot).abs();
            slope_error += weight * self.slope_errors.at(slot);
            slope_size += weight * self.norms.at(slot);
            terms += 1;
        });
        self.sum_slopes(slope, parts);
        let error = count::<T>(terms + 2) * T::EPSILON;
        Aggregate {
            value: value - error * value_size,
            slope_error: slope_error + error * (slope_size + slope_error),
        }
    }

    /// The highest cut of the objective at `point`, and the size of the terms that make it up.
    pub fn model(&mut self, point: &[T]) -> (T, T) {
        let reach = larger(norm(self.look_at(point)), norm(point));
        self.evaluate();
        let cuts = (0..self.length).filter(|&slot| self.is(slot, Role::Objective));
        let found = cuts
            .map(|slot| (self.value_there(slot), self.values.at(slot).abs() + self.norms.at(slot) * reach));
        found.fold((-T::INFINITY, T::ZERO), |best, cut| if cut.0 > best.0 { cut } else { best })
    }
}

/// The weighted cuts of `role` and of the constraints, scaled so that the former have a weight of 1.
fn shares<T: Real>(
    weights: &[T],
    roles: &[u8],
    role: Role,
) -> Option<impl Iterator<Item = (usize, T)> + Clone> {
    let of = move |other: Role| {
        let counts = move |slot: usize| [role as u8, other as u8].contains(&roles.at(slot));
        weights.iter().copied().enumerate().filter(move |&(slot, weight)| weight > T::ZERO && counts(slot))
    };
    let total = sum(of(role).map(|(_, weight)| weight));
    (total > T::ZERO).then(|| of(Role::Constraint).map(move |(slot, weight)| (slot, weight / total)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::uniform;

    #[test]
    fn a_merge_keeps_the_aggregate_and_the_bound_stays_true() {
        let mut memory = [0; 4096];
        let mut store = Store::<f64>::carve(&mut Arena::new(&mut memory), 2, 5, 0);
        // Tangents of 1 + |x|^2.
        for (slot, weight) in [0.4, 0.1, 0.3, 0.2].into_iter().enumerate() {
            let point = uniform::<2>(slot as u64);
            store.put(slot, Role::Objective, &point, 1.0 + dot(&point, &point), &point.map(|x| 2.0 * x));
            store.weights[slot] = weight;
        }
        let region = Region { kind: Kind::Box, lower: &mut [-1.0; 2], upper: &mut [1.0; 2] };
        let before = store.least(&region, Role::Objective, &mut [0.0; 2]);
        assert_eq!((store.merge_lightest(&mut [0.0; 2]), store.has_merged), ((3, 1), true));
        store.move_centre(&[0.5, -0.25]);
        assert!(
            (store.least(&region, Role::Objective, &mut [0.0; 2]) - before).abs() < 1e-12 && before <= 1.0
        );
        for point in (0..50).map(uniform::<2>) {
            assert!(store.model(&point).0 <= 1.0 + dot(&point, &point));
        }
    }
}
