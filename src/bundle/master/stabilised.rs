//! The master problem of the stabilised methods: over the domain, minimise the highest cut plus
//! `u |x - centre|^2 / 2` in the scales of the variables, or plus `u` times the entropy.
//!
//! It is solved in the dual, over the cuts' weights. Without constraints the dual is one quadratic.
//! Otherwise Newton's method solves a quadratic for each step, whose Gram matrix counts each
//! coordinate by how freely it moves. Any weights give a valid bound, so stopping early is safe.

use super::active_set::ActiveSet;
use super::metric::Metric;
use super::poll::{Flow, Poll};
use crate::bundle::model::region::{Kind, Region};
use crate::bundle::model::store::{Role, Store};
use crate::memory::arena::Arena;
use crate::memory::slices::{Access, row, row_mut, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{add_scaled, copy, dot, sum};

/// A master problem is solved to this share of what the method has left to gain.
pub(crate) const MASTER_SHARE: f32 = 1e-3;
/// Besides two for each cut, since a step may do no more than free one coordinate.
const NEWTON_STEPS: usize = 40;
const SEARCH_STEPS: usize = 80;

pub(crate) type Softmin<T> = fn(&mut [T], T);

/// What a Newton step does next. All but the first have the mean of the cuts before the step.
#[derive(Clone, Copy)]
enum Stage<T> {
    Examine,
    Free(T),
    /// The rows of the Gram matrix from this one on.
    Refresh(T, usize),
    Solve(T),
}

pub(crate) struct Master<'a, T> {
    pub active: ActiveSet<'a, T>,
    pub metric: Metric<'a, T>,
    /// Each cut's steepness in the metric.
    pub sizes: &'a mut [T],
    /// So many rows of the Gram matrix are still those of earlier scales.
    stale_rows: usize,
    /// [`softmin`], if the stabiliser is the entropy. Only BMRM links it.
    pub entropy: Option<Softmin<T>>,
    /// The error in the Gram matrix, as a share of a cut's squared norm.
    rounding: T,
    /// `u`, the weight of the stabiliser. In BMRM it is `lambda`.
    pub prox_weight: T,
    /// The weighted sum of the slopes.
    pub slope: &'a mut [T],
    /// The diagonal of the point's derivative by the slope: how much each coordinate counts in the Gram matrix.
    jacobian: &'a mut [T],
    pub scratch: &'a mut [T],
    earlier_weights: &'a mut [T],
    /// How far a solve has come, and whether this Newton step has changed the Gram matrix.
    newton_steps: usize,
    stage: Stage<T>,
    has_changed: bool,
}

impl<'a, T: Real> Master<'a, T> {
    pub fn carve(arena: &mut Arena<'a>, dimension: usize, slots: usize, matrices: &'a mut [T]) -> Self {
        Self {
            active: ActiveSet::carve(arena, slots, matrices),
            metric: Metric::carve(arena, dimension),
            sizes: arena.take(&[slots]),
            stale_rows: 0,
            entropy: None,
            rounding: T::ZERO,
            prox_weight: T::ONE,
            slope: arena.take(&[dimension]),
            jacobian: arena.take(&[dimension]),
            scratch: arena.take(&[dimension]),
            earlier_weights: arena.take(&[slots]),
            newton_steps: 0,
            stage: Stage::Examine,
            has_changed: false,
        }
    }

    pub fn clear(&mut self, kind: Kind) {
        self.rounding = T::EPSILON * T::from(if kind == Kind::Free { 1.0 } else { 16.0 });
        self.active.forget_all();
        if self.metric.is_plain {
            self.metric.squares.fill(T::ONE);
        }
        copy(self.jacobian, self.metric.squares);
    }

    /// Lets the estimate of the scales change, between two solves.
    pub fn review_scales(&mut self, store: &Store<T>) {
        if let Some(factor) = self.metric.review(store.centre, self.scratch) {
            for (jacobian, &square) in self.jacobian.iter_mut().zip(&*self.metric.squares) {
                *jacobian = if *jacobian > T::ZERO { square } else { T::ZERO };
            }
            (self.prox_weight, self.stale_rows) = (self.prox_weight * factor, store.length);
            self.active.forget_all();
        }
    }

    /// Drops a solve that was stopped. Its weights are as valid as any.
    pub fn abandon(&mut self) {
        (self.newton_steps, self.stage, self.active.run) = (0, Stage::Examine, None);
        self.active.forget_all();
    }

    /// Adds a cut. In a full store it replaces an idle one, or two that have weight are merged.
    pub fn add(&mut self, store: &mut Store<T>, role: Role, point: &[T], value: T, slope: &[T]) {
        let slot = store.vacancy(|slot| store.weights.at(slot) == T::ZERO).unwrap_or_else(|| {
            let (kept, freed) = store.merge_lightest(self.scratch);
            self.active.forget(kept);
            self.update_gram(store, kept, false, store.length);
            freed
        });
        self.active.forget(slot);
        store.put(slot, role, point, value, slope);
        if store.length == 1 {
            store.weights.set(slot, T::ONE);
        }
        self.update_gram(store, slot, false, store.length);
    }

    /// Recomputes a cut's products with the first `others`. `centred` removes the direction that
    /// leaves the simplex.
    fn update_gram(&mut self, store: &Store<T>, slot: usize, centred: bool, others: usize) {
        let slope = store.slope(slot);
        let size = if self.metric.is_plain {
            store.norms.at(slot)
        } else {
            self.metric.steepness(slope, self.scratch)
        };
        self.sizes.set(slot, size);
        self.active.ridges.set(slot, self.rounding * size * size);
        let mean =
            if centred { dot(slope, self.jacobian) / sum(self.jacobian.iter().copied()) } else { T::ZERO };
        for (scaled, (&slope, &jacobian)) in self.scratch.iter_mut().zip(slope.iter().zip(&*self.jacobian)) {
            *scaled = (slope - mean) * jacobian;
        }
        let ActiveSet { gram, stride, .. } = &mut self.active;
        store.multiply(span_mut(gram, slot * *stride, others), self.scratch);
        (0..others).for_each(|other| gram.set(other * *stride + slot, gram.at(slot * *stride + other)));
    }

    /// Improves the weights until `tolerance` is left to gain, and writes the point that they give.
    /// After a stop it goes on where it was.
    pub fn solve(
        &mut self,
        store: &mut Store<T>,
        region: &Region<T>,
        tolerance: T,
        point: &mut [T],
        poll: Poll,
    ) -> Flow {
        let length = store.length;
        while self.stale_rows > 0 {
            self.update_gram(store, self.stale_rows - 1, false, self.stale_rows);
            self.stale_rows -= 1;
            poll()?;
        }
        // Whether the last stage has left the point and the slope of the final weights.
        let mut is_followed = false;
        if region.kind == Kind::Free {
            if self.active.run.is_none() {
                copy(self.active.gradient, store.values);
                for (slot, weight) in store.weighted() {
                    let products = span(self.active.gram, slot * self.active.stride, length);
                    add_scaled(self.active.gradient, -weight / self.prox_weight, products);
                }
            }
            self.active.solve(row_mut(store.weights, 0, length), self.prox_weight, tolerance, poll)?;
        } else {
            while self.newton_steps < NEWTON_STEPS + 2 * length {
                if !self.newton_step(store, region, tolerance, point, poll)? {
                    is_followed = matches!(self.stage, Stage::Examine);
                    break;
                }
            }
            (self.newton_steps, self.stage) = (0, Stage::Examine);
        }
        if !is_followed {
            self.follow_weights(store, region, point);
        }
        store.age();
        Ok(())
    }

    fn follow_weights(&mut self, store: &Store<T>, region: &Region<T>, point: &mut [T]) {
        store.sum_slopes(self.slope, store.weighted());
        copy(point, self.slope);
        self.respond(store, region, point);
    }

    /// Turns a slope into the point that minimises it plus the stabiliser.
    fn respond(&self, store: &Store<T>, region: &Region<T>, point: &mut [T]) {
        if let Some(softmin) = self.entropy {
            softmin(point, self.prox_weight);
            region.tidy(point);
        } else {
            let origins = store.centre.iter().zip(&*self.metric.squares);
            for (value, (&centre, &square)) in point.iter_mut().zip(origins) {
                *value = centre - *value * square / self.prox_weight;
            }
            region.project(point);
        }
    }

    /// Takes the next stage of a step, and says whether there may be more to gain.
    fn newton_step(
        &mut self,
        store: &mut Store<T>,
        region: &Region<T>,
        tolerance: T,
        point: &mut [T],
        poll: Poll,
    ) -> Flow<bool> {
        let length = store.length;
        self.stage = match self.stage {
            Stage::Examine => {
                self.follow_weights(store, region, point);
                store.look_at(point);
                store.evaluate();
                (0..length).for_each(|slot| self.active.gradient.set(slot, store.value_there(slot)));
                let (highest, mean, _) = self.active.examine(row(store.weights, 0, length), self.prox_weight);
                if self.active.gradient.at(highest) - mean <= larger(tolerance, T::EPSILON * mean.abs()) {
                    return Ok(false);
                }
                self.has_changed = region.kind == Kind::Simplex;
                Stage::Free(mean)
            }
            Stage::Free(mean) => {
                self.update_jacobian(store, region, point, poll)?;
                Stage::Refresh(mean, if self.has_changed { 0 } else { length })
            }
            Stage::Refresh(mean, slot) if slot < length => {
                // Where the updates have cancelled nearly all of a cut, what is left is rounding.
                let size = self.sizes.at(slot);
                if region.kind == Kind::Simplex {
                    self.update_gram(store, slot, true, slot + 1);
                } else if self.active.diagonal(slot) < T::EPSILON.sqrt() * size * size {
                    self.update_gram(store, slot, false, length);
                } else {
                    self.stage = Stage::Refresh(mean, slot + 1);
                    return Ok(true);
                }
                Stage::Refresh(mean, slot + 1)
            }
            Stage::Refresh(mean, _) => {
                if self.has_changed {
                    self.active.forget_all();
                }
                copy(self.earlier_weights, store.weights);
                Stage::Solve(mean)
            }
            Stage::Solve(mean) => {
                self.active.solve(
                    row_mut(store.weights, 0, length),
                    self.prox_weight,
                    tolerance * T::from(0.5),
                    poll,
                )?;
                if !self.search_line(store, region, mean, point) {
                    return Ok(false);
                }
                self.newton_steps += 1;
                self.stage = Stage::Examine;
                // The search has used the point as scratch.
                return Ok(true);
            }
        };
        poll().map(|()| true)
    }

    /// The quadratic holds only until a coordinate meets or leaves a bound, so the weights go only part of
    /// the way from the earlier ones. Says whether they move at all.
    fn search_line(&mut self, store: &mut Store<T>, region: &Region<T>, mean: T, point: &mut [T]) -> bool {
        let length = store.length;
        let changes =
            || (0..length).map(|slot| (slot, store.weights.at(slot) - self.earlier_weights.at(slot)));
        let changes = || changes().filter(|&(_, change)| change != T::ZERO);
        store.sum_slopes(self.scratch, changes());
        let offset = sum(changes().map(|(slot, change)| change * (store.values.at(slot) - mean)));
        let mut rise = |share: T| {
            copy(point, self.slope);
            add_scaled(point, share, self.scratch);
            self.respond(store, region, point);
            add_scaled(point, -T::ONE, store.centre);
            offset + dot(self.scratch, point)
        };
        let share = highest_share(&mut rise);
        for (weight, &earlier) in store.weights.iter_mut().zip(&*self.earlier_weights).take(length) {
            *weight = share * *weight + (T::ONE - share) * earlier;
        }
        share > T::ZERO
    }

    fn update_jacobian(&mut self, store: &Store<T>, region: &Region<T>, point: &[T], poll: Poll) -> Flow {
        for (index, (&value, (lower, upper))) in point.iter().zip(region.bounds()).enumerate() {
            let is_free = lower < value && (value < upper || region.kind == Kind::Simplex);
            let freedom = T::from(f32::from(u8::from(is_free))) * self.metric.squares.at(index);
            let jacobian = if self.entropy.is_some() { value } else { freedom };
            let change = jacobian - self.jacobian.at(index);
            self.jacobian.set(index, jacobian);
            if change != T::ZERO && region.kind == Kind::Box {
                self.has_changed = true;
                let column = row_mut(self.earlier_weights, 0, store.length);
                column.iter_mut().enumerate().for_each(|(slot, entry)| *entry = store.slope(slot).at(index));
                for (slot, &entry) in column.iter().enumerate() {
                    add_scaled(row_mut(self.active.gram, slot, self.active.stride), change * entry, column);
                }
                poll()?;
            }
        }
        Ok(())
    }
}

/// Turns a slope into a multiple of the point that minimises it plus `prox_weight` times the entropy.
pub(crate) fn softmin<T: Real>(slope: &mut [T], prox_weight: T) {
    let lowest = slope.iter().copied().fold(T::INFINITY, smaller);
    slope.iter_mut().for_each(|value| *value = ((lowest - *value) / prox_weight).exp());
}

/// Where in `0..=1` a concave function is highest, given its derivative. The search is near exact,
/// because the next Newton step has to see which coordinate came off its bound there.
fn highest_share<T: Real>(rise: &mut dyn FnMut(T) -> T) -> T {
    let first = rise(T::ZERO);
    if first <= T::ZERO || first.is_nan() {
        return T::ZERO;
    }
    let (mut low, mut high) = ((T::ZERO, first), (T::ONE, rise(T::ONE)));
    let negligible = T::EPSILON.sqrt();
    for step in 0..SEARCH_STEPS {
        // The function gains at least this by `low`, and loses at most the other by `high`.
        let (gain, loss) = (low.0 * low.1, (low.0 - high.0) * high.1);
        if high.1 >= T::ZERO || (-high.1 <= negligible * first && loss <= negligible * gain) {
            return high.0;
        }
        // The secant is exact on one piece. The other steps find that piece.
        let part = match step % 2 {
            1 => low.1 / (low.1 - high.1),
            _ if low.0 == T::ZERO => T::from(0.125),
            _ => T::from(0.5),
        };
        let share = low.0 + part * (high.0 - low.0);
        let found = rise(share);
        if T::ZERO <= found && found <= negligible * first {
            return share;
        }
        *if found > T::ZERO { &mut low } else { &mut high } = (share, found);
    }
    low.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::uniform;

    /// The point minimises the weighted cuts plus the stabiliser, so it is optimal if only the highest cuts have weight.
    #[test]
    fn the_answer_meets_the_optimality_conditions() {
        let domains =
            [(Kind::Free, -f64::INFINITY, f64::INFINITY), (Kind::Box, -0.1, 0.2), (Kind::Simplex, 0.0, 1.0)];
        for ((kind, lower, upper), seed) in
            domains.into_iter().flat_map(|domain| (0..20).map(move |seed| (domain, seed)))
        {
            let (mut memory, mut matrices, mut point) = ([0; 4096], [0.0; 2 * 9 * 9], [0.0; 3]);
            let (mut arena, region) =
                (Arena::new(&mut memory), Region { kind, lower: &mut [lower; 3], upper: &mut [upper; 3] });
            let (mut store, mut master) =
                (Store::carve(&mut arena, 3, 9, 0), Master::carve(&mut arena, 3, 9, &mut matrices));
            master.clear(kind);
            // The last two cuts repeat the first two.
            let cuts = [0, 1, 2, 3, 4, 5, 0, 1].map(|cut| uniform::<4>(8 * seed + cut));
            for cut in &cuts {
                master.add(&mut store, Role::Objective, &[0.0; 3], cut[0], &cut[1..]);
                assert!(master.solve(&mut store, &region, 0.0, &mut point, &mut || Ok(())).is_ok());
            }
            let (weights, values) = (&store.weights[..8], cuts.map(|cut| cut[0] + dot(&cut[1..], &point)));
            assert!(
                weights.iter().all(|&weight| weight >= 0.0)
                    && (weights.iter().sum::<f64>() - 1.0).abs() < 1e-12
            );
            assert!(values.iter().all(|value| value - dot(weights, &values) < 1e-9));
            let mut minimiser = [1, 2, 3].map(|index| -dot(weights, &cuts.map(|cut| cut[index])));
            region.project(&mut minimiser);
            assert!(point.iter().zip(minimiser).all(|(a, b)| (a - b).abs() < 1e-9));
        }
    }
}
