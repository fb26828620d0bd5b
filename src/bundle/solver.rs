//! Ask and tell: hands out points, and takes the replies.

use super::state::State;
use crate::api::budget::Budget;
use crate::api::report::Report;
use crate::bundle::master::poll::{Flow, Poll, Stop};
use crate::bundle::methods::method::{Controls, Method};
use crate::bundle::model::store::Role;
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::memory::fault::{Checkpoint, OrBroken};
use crate::numeric::real::Real;
use crate::numeric::vector::{dot_error, norm, subtract};

/// What the solver needs to know next.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Question<'a, T> {
    /// The value and a subgradient of `f` at this point; see [`Bundle::tell`].
    Evaluate(&'a [T]),
    /// Only under [`LineSearch::Caller`](super::LineSearch::Caller): the step in `0..=max_step` that
    /// minimises the whole objective at `from + step * direction`; see [`Bundle::tell_step`].
    Search {
        /// The best point so far.
        from: &'a [T],
        /// From there to the minimiser of the model.
        direction: &'a [T],
        /// 1 if there are constraints, and otherwise infinite.
        max_step: T,
    },
}

/// A cutting-plane solver, in the caller's memory.
pub struct Bundle<'a, T> {
    pub(super) method: Method<T>,
    pub(super) state: State<'a, T>,
    pub(super) controls: Controls<T>,
    /// Where `solve` has the oracle write a subgradient and its payload.
    pub(super) subgradient: &'a mut [T],
    pub(super) set_up: Checkpoint,
}

impl<T: Real> Bundle<'_, T> {
    /// The open question. It stays the same until a reply is accepted.
    pub fn ask(&self) -> Question<'_, T> {
        match self.state.awaits_step {
            true => Question::Search {
                from: self.state.best,
                direction: self.state.direction,
                max_step: self.state.max_step(),
            },
            false => Question::Evaluate(self.state.point),
        }
    }

    /// Gives the value and a subgradient of `f`, without any penalty, at the point asked for.
    /// If the spec has a payload, that follows the subgradient in the same slice.
    /// It solves one master problem, or for the level method a few.
    pub fn tell(&mut self, value: T, subgradient: &[T]) -> Result<()> {
        self.take_value(value, subgradient)?;
        self.choose_at_once()
    }

    pub(super) fn take_value(&mut self, value: T, reply: &[T]) -> Result<()> {
        let state = &mut self.state;
        let subgradient = state.check_reply(value, reply)?;
        let (model, size) = state.store.model(state.point);
        if state.check_cuts {
            state.check_cut(value, subgradient, model, size)?;
        }
        let is_known = value - model <= dot_error::<T>(subgradient.len()) * (size + value.abs());
        state.progress.count_reply(is_known || state.is_looking_closer());
        let penalty = (self.method.penalty)(state, state.point);
        subtract(state.master.slope, state.best, state.point);
        let before = if state.progress.record.objective.is_finite() { state.best_value } else { value };
        let (distance, is_best) = (norm(state.master.slope), state.consider(value, penalty));
        state.scale.note((state.point, value, subgradient), (distance, before), is_best);
        let objective = T::narrow(state.progress.record.objective);
        state.progress.sizes = state.scale.sizes(state.best, state.best_value, objective);
        self.advance(Role::Objective, value, reply);
        Ok(())
    }

    /// For BMRM with no line search: gives a cut that may lie below `f`, by its `value` at the point
    /// asked for. The caller keeps the best point, and gives its `objective`.
    #[cfg(feature = "std")]
    pub(crate) fn tell_cut(&mut self, value: T, slope: &[T], objective: f64) -> Result<()> {
        self.state.check_reply(value, slope)?;
        self.state.progress.count_reply(false);
        self.state.progress.record.lower_objective(objective);
        self.state.progress.highest = f64::INFINITY;
        self.advance(Role::Objective, value, slope);
        self.choose_at_once()
    }

    /// For Kelley's method: says that the point asked for breaks a convex constraint `c(x) <= 0`,
    /// with the positive value and a subgradient of `c` there. The points approach the feasible set
    /// from outside, so accept one that is feasible within your own tolerance.
    pub fn tell_violation(&mut self, value: T, subgradient: &[T]) -> Result<()> {
        self.take_any_violation(value, subgradient)?;
        self.choose_at_once()
    }

    pub(super) fn take_any_violation(&mut self, value: T, subgradient: &[T]) -> Result<()> {
        let refusal = Error::new(ErrorKind::State, cause!("only Kelley's method takes constraints"));
        self.method.violation.ok_or(refusal)?(&mut self.state, value, subgradient)?;
        self.state.progress.count_reply(false);
        self.advance(Role::Constraint, value, subgradient);
        Ok(())
    }

    /// Answers a [`Question::Search`] with the step, and the value of `f` there.
    pub fn tell_step(&mut self, step: T, value: T) -> Result<()> {
        let refusal = Error::new(ErrorKind::State, cause!("no line search was asked for"));
        self.method.searched.filter(|_| self.state.awaits_step).ok_or(refusal)?(
            &mut self.state,
            step,
            value,
        )?;
        self.set_up.check()
    }

    /// The point with the lowest objective; the start until there is one.
    pub fn best(&self) -> &[T] {
        self.state.best
    }

    /// Primal recovery: writes a weighted mean of the cuts' payloads, and as `residual` the same mean of their
    /// subgradients. The weights are those that prove the bound, or the proximal method's convergence.
    ///
    /// In a Lagrangian relaxation whose payloads are the subproblem's solutions, `payload` approaches a
    /// solution of the convexified problem, and `residual` is its slack in the relaxed rows.
    pub fn recover(&self, payload: &mut [T], residual: &mut [T]) -> Result<()> {
        let store = &self.state.store;
        require(store.payloads.length > 0, ErrorKind::State, cause!("the spec has no payload"))?;
        for (given, needed) in [(payload.len(), store.payloads.length), (residual.len(), store.dimension)] {
            if given < needed {
                let cause = cause!("the array for the payload or for the residual is too short");
                return Err(Error::new(ErrorKind::Buffer, cause).needing(needed));
            }
        }
        require(
            store.payloads.has_proof,
            ErrorKind::State,
            cause!("no cut of the objective has a weight yet"),
        )?;
        store.recover(payload, residual);
        self.set_up.check()
    }

    /// Where the solve stands, judged by the gaps in `budget`. The status `Limit` means: go on.
    ///
    /// An iteration is one reply with a cut. A unit of work is one step of the master problem.
    pub fn report(&self, budget: &Budget) -> Result<Report> {
        budget.check()?;
        self.state.report(budget).checked(self.set_up)
    }

    fn advance(&mut self, role: Role, value: T, reply: &[T]) {
        let state = &mut self.state;
        let (slope, payload) = reply.split_at_checked(state.store.dimension).or_broken();
        if state.is_choosing {
            state.master.abandon();
        }
        state.is_choosing = (self.method.add)(state, &mut self.controls, role, value, slope);
        state.store.payloads.set(state.store.newest, payload);
        state.stay_finite();
    }

    /// Goes on choosing the next point, if that is still to do.
    pub(super) fn choose(&mut self, poll: Poll) -> Flow {
        let state = &mut self.state;
        if state.is_choosing {
            state.is_choosing = (self.method.choose)(state, &mut self.controls, poll).is_err();
            if !state.is_choosing && state.is_looking_closer() {
                state.look_closer();
            }
            state.stay_finite();
        }
        if state.is_choosing { Err(Stop) } else { Ok(()) }
    }

    fn choose_at_once(&mut self) -> Result<()> {
        self.choose(&mut || Ok(())).or_fault()?;
        self.set_up.check()
    }
}

#[cfg(all(test, feature = "std"))]
mod tests {
    use super::*;
    use crate::bundle::Spec;
    use crate::memory::fault::INTERNAL;

    #[test]
    fn a_fault_ends_in_an_error() {
        const SPEC: Spec<f64> = Spec::new(1, 4);
        let mut memory = [0; Bundle::max_bytes(&SPEC)];
        let mut bundle = Bundle::new(Method::PROXIMAL, &SPEC, &mut memory).unwrap();
        bundle.set_up = Checkpoint::before_a_fault();
        assert_eq!((bundle.tell(0.0, &[0.0]), bundle.report(&Budget::new())), (Err(INTERNAL), Err(INTERNAL)));
        assert_eq!(bundle.solve(&mut |_: &[f64], _: &mut [f64]| 0.0, Budget::new()), Err(INTERNAL));
    }
}
