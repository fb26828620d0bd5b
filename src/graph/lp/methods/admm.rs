//! ADLP and APLP: the alternating direction method of multipliers on the dual of the LP and on its
//! primal. They are Algorithm 1 and appendix B of Meshi and Globerson, "An alternating direction
//! method for dual MAP LP relaxation".
//!
//! With the copies and their multipliers eliminated, a sweep of either is
//!
//! ```text
//! new marginal = the distribution nearest to  marginal - reparameterised costs / (penalty * weight)
//! message     += penalty * disagreement of (2 * new marginal - marginal)
//!                / (1 + tuples for each label / damping)
//! ```
//!
//! A variable's weight is its degree. A factor's is its damping (1 in the paper) in ADLP, and that
//! times its arity in APLP. No cost is ever subtracted from itself, so huge ones do no harm.
//!
//! Each sweep is reflected, and drawn toward the point of the last restart (Halpern's iteration). A
//! restart moves the penalty toward the ratio of the distances that messages and marginals have gone.

use crate::graph::lp::memory::Relaxation;
use crate::graph::lp::state::{Epoch, State};
use crate::graph::lp::steps::LpMethod;
use crate::graph::lp::terms::Term;
use crate::graph::lp::tuples::Tuples;
use crate::graph::model::member::Member;
use crate::graph::rows::{least, minimum, update};
use crate::memory::slices::{Access, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{copy, count};
use crate::project::{Options, trim};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Admm {
    Dual,
    Primal,
}

/// Moves values on from a sweep's results, and adds up the squares of how far they go.
struct Mover<T> {
    is_ending: bool,
    pull: T,
    unit: T,
    moved: T,
    distance: T,
}

impl<T: Real> Mover<T> {
    fn new(epoch: &Epoch, unit: T) -> Self {
        let pull = T::ONE / count(epoch.sweeps as usize + 2);
        Self { is_ending: epoch.is_ending, pull, unit, moved: T::ZERO, distance: T::ZERO }
    }

    /// Returns the reflection of `value` in `new`.
    #[inline]
    fn advance(&mut self, value: &mut T, anchor: &mut T, new: T) -> T {
        let (change, square) = (new - *value, |length: T| length * length);
        self.moved += square(change * self.unit);
        if self.is_ending {
            self.distance += square((new - *anchor) * self.unit);
            (*value, *anchor) = (new, new);
        } else {
            *value = (new + change) + self.pull * (*anchor - (new + change));
        }
        new + change
    }
}

/// How many live labels a member's message covers.
fn width<T: Real>(relaxation: &Relaxation<T>, member: Member) -> T {
    smaller(relaxation.widths.at(member.variable as usize), count(member.length()))
}

/// The square root of a factor's live tuples. A weight of 1 would move its messages too slowly.
fn damping<T: Real>(relaxation: &Relaxation<T>, tuples: &Tuples<T>) -> T {
    let widths = tuples.view.members.iter().map(|&member| width(relaxation, member));
    widths.fold(T::ONE, |all, width| all * width).sqrt()
}

impl Admm {
    fn weight<T: Real>(self, relaxation: &Relaxation<T>, term: &Term<T>) -> T {
        match term.factor {
            None => relaxation.degrees.at(term.index),
            Some(tuples) if self == Self::Dual => damping(relaxation, &tuples),
            Some(tuples) => damping(relaxation, &tuples) * count(tuples.arity().max(1)),
        }
    }
}

impl<T: Real> LpMethod<T> for Admm {
    fn first_step(&self) -> f64 {
        1.0
    }

    /// Leaves the term's new marginal in `table`. It is what TRIM takes off.
    fn estimate(&self, relaxation: &mut Relaxation<T>, term: &Term<T>) {
        let rate = T::ONE / (T::narrow(relaxation.state.step) * self.weight(relaxation, term));
        relaxation.reparameterise(term);
        let table = term.within(relaxation.table);
        let lowest = minimum(table);
        update(table, term.of(relaxation.primal), |cost, marginal| marginal + (lowest - cost) * rate);
        // Few values are near enough to the top to be trimmed.
        let (floor, mut near) = (-least(table, table, |value, _| -value) - T::ONE, 0);
        for &value in table.iter().filter(|&&value| value > floor) {
            relaxation.scratch.set(near, value);
            near += 1;
        }
        let options = Options::new().instructions(relaxation.model.instructions);
        let trimmed = (near > 1).then(|| trim(span_mut(relaxation.scratch, 0, near), T::ONE, options).ok());
        let threshold = trimmed.flatten().map_or(floor, |outcome| outcome.multiplier);
        table.iter_mut().for_each(|value| *value = larger(*value - threshold, T::ZERO));
    }

    fn prime(&self, relaxation: &mut Relaxation<T>, term: &Term<T>) -> usize {
        term.of(relaxation.primal).fill(T::ZERO);
        self.estimate(relaxation, term);
        copy(term.of(relaxation.primal), relaxation.table);
        copy(term.of(relaxation.primal_anchor), relaxation.table);
        for member in term.factor.iter().flat_map(|tuples| tuples.view.members) {
            copy(member.of_mut(relaxation.anchor), member.of(relaxation.messages));
        }
        term.work(relaxation.model)
    }

    fn update(&self, relaxation: &mut Relaxation<T>, term: &Term<T>) -> usize {
        self.estimate(relaxation, term);
        let (weight, mut mover) =
            (self.weight(relaxation, term), Mover::new(&relaxation.state.epoch, T::ONE));
        let stored = term.of(relaxation.primal).iter_mut().zip(term.of(relaxation.primal_anchor));
        for (new, (marginal, anchor)) in relaxation.table.iter_mut().zip(stored) {
            // Most of a large table is 0, and stays so.
            if *new + marginal.abs() + *anchor != T::ZERO {
                *new = mover.advance(marginal, anchor, *new);
            }
        }
        relaxation.state.epoch.moving += (weight * mover.moved).wide();
        relaxation.state.epoch.primal_distance += (weight * mover.distance).wide();
        match term.factor {
            None => relaxation.keep_marginal(term),
            Some(tuples) => move_messages(relaxation, &tuples),
        }
        2 * term.work(relaxation.model)
    }

    fn end_sweep(&self, state: &mut State) {
        let epoch = &mut state.epoch;
        epoch.moved = core::mem::take(&mut epoch.moving);
        if epoch.sweeps == 0 {
            (epoch.moved_first, epoch.moved_before) = (epoch.moved, f64::INFINITY);
        }
        epoch.sweeps += 1;
        if epoch.is_ending {
            let ratio = libm::sqrt(libm::sqrt(epoch.dual_distance / epoch.primal_distance));
            let earlier_sweeps = epoch.earlier_sweeps + epoch.sweeps;
            *epoch = Epoch { earlier_sweeps, ..Epoch::default() };
            if !ratio.is_nan() {
                state.set_step::<T>(state.step * smaller(larger(ratio, 0.25), 4.0));
            }
        }
    }

    /// Restarts once sweeps are much shorter than at first, or have begun to grow, or after too long.
    fn adapt(&self, state: &mut State) -> bool {
        let epoch = &mut state.epoch;
        let has_turned = epoch.moved < 0.64 * epoch.moved_first && epoch.moved > epoch.moved_before;
        let is_long = 4 * epoch.sweeps >= epoch.earlier_sweeps;
        epoch.is_ending = epoch.moved < 0.04 * epoch.moved_first || has_turned || is_long;
        epoch.moved_before = epoch.moved;
        false
    }
}

fn move_messages<T: Real>(relaxation: &mut Relaxation<T>, tuples: &Tuples<T>) {
    relaxation.compare(tuples);
    let (penalty, mut moved, mut distance) = (T::narrow(relaxation.state.step), T::ZERO, T::ZERO);
    let all = damping(relaxation, tuples);
    for axis in tuples.axes() {
        let member = axis.member;
        let weight = T::ONE + all / width(relaxation, member);
        let (step, mut mover) = (penalty / weight, Mover::new(&relaxation.state.epoch, T::ONE / penalty));
        let stored = member.of_mut(relaxation.messages).iter_mut().zip(member.of_mut(relaxation.anchor));
        let offered = member.of_mut(relaxation.offer).iter_mut().zip(axis.of(relaxation.sums));
        for ((message, anchor), (offer, &slope)) in stored.zip(offered) {
            if *message > T::NEG_INFINITY {
                *offer = *message + step * slope;
                mover.advance(message, anchor, *offer);
            }
        }
        moved += weight * mover.moved;
        distance += weight * mover.distance;
    }
    relaxation.state.epoch.moving += moved.wide();
    relaxation.state.epoch.dual_distance += distance.wide();
}
