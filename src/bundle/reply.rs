//! Ask and tell: hands out points, and checks and takes the replies.

use super::region::Kind;
use super::store::Role;
use super::{Bundle, Flow, Poll, Stop, bmrm};
use crate::api::report::Status;
use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;
use crate::numeric::scalar::larger;
use crate::numeric::vector::{copy, dot, dot_error, norm, subtract};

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

impl<T: Real> Bundle<'_, T> {
    /// The open question. It stays the same until a reply is accepted.
    pub fn ask(&self) -> Question<'_, T> {
        match self.search.waiting {
            true => {
                Question::Search { from: self.best, direction: self.direction, max_step: self.max_step() }
            }
            false => Question::Evaluate(self.point),
        }
    }

    /// Gives the value and a subgradient of `f`, without any penalty, at the point asked for.
    /// It solves one master problem, or for the level method a few.
    pub fn tell(&mut self, value: T, subgradient: &[T]) -> Result<()> {
        self.take_value(value, subgradient).map(|()| self.choose_at_once())
    }

    pub(super) fn take_value(&mut self, value: T, subgradient: &[T]) -> Result<()> {
        self.check_reply(value, subgradient)?;
        let (model, size) = self.store.model(self.point);
        if self.check_cuts {
            self.check_cut(value, subgradient, model, size)?;
        }
        let is_known = value - model <= dot_error::<T>(subgradient.len()) * (size + value.abs());
        self.progress.count_reply(is_known);
        subtract(self.master.slope, self.best, self.point);
        let before = if self.progress.record.objective.is_finite() { self.best_value } else { value };
        let (distance, is_best) = (norm(self.master.slope), self.consider(value));
        self.surroundings.note((self.point, value, subgradient), (distance, before), is_best);
        self.progress.magnitude = self.surroundings.magnitude(self.best, self.best_value).wide();
        self.advance(Role::Objective, value, subgradient);
        Ok(())
    }

    /// For BMRM with no line search: gives a cut that may lie below `f`, by its `value` at the point
    /// asked for. The caller keeps the best point, and gives its `objective`.
    #[cfg(feature = "std")]
    pub(crate) fn tell_cut(&mut self, value: T, slope: &[T], objective: f64) -> Result<()> {
        self.check_reply(value, slope)?;
        self.progress.count_reply(false);
        self.progress.record.lower_objective(objective);
        self.progress.highest = f64::INFINITY;
        self.advance(Role::Objective, value, slope);
        self.choose_at_once();
        Ok(())
    }

    /// For Kelley's method: says that the point asked for breaks a convex constraint `c(x) <= 0`,
    /// with the positive value and a subgradient of `c` there. The points approach the feasible set
    /// from outside, so accept one that is feasible within your own tolerance.
    pub fn tell_violation(&mut self, value: T, subgradient: &[T]) -> Result<()> {
        self.take_any_violation(value, subgradient).map(|()| self.choose_at_once())
    }

    pub(super) fn take_any_violation(&mut self, value: T, subgradient: &[T]) -> Result<()> {
        let refusal = Error::new(ErrorKind::State, cause!("only Kelley's method takes constraints"));
        self.method.violation.ok_or(refusal)?(self, value, subgradient)
    }

    /// Answers a [`Question::Search`] with the step, and the value of `f` there.
    pub fn tell_step(&mut self, step: T, value: T) -> Result<()> {
        let refusal = Error::new(ErrorKind::State, cause!("no line search was asked for"));
        self.method.searched.filter(|_| self.search.waiting).ok_or(refusal)?(self, step, value)
    }

    /// The point with the lowest objective; the start until there is one.
    pub fn best(&self) -> &[T] {
        self.best
    }

    /// Keeps the current point, where `f` is `value`, if it is the best.
    pub(super) fn consider(&mut self, value: T) -> bool {
        let penalty = (self.method.penalty)(self, self.point);
        // An objective is rounded up, also when it overflows.
        let objective = (Enclosure::exact(value.wide()) + larger(penalty, f64::MIN)).upper();
        let better =
            self.progress.record.lower_objective(if objective < f64::MIN { f64::MIN } else { objective });
        self.progress.highest = larger(objective, self.progress.highest);
        if better {
            copy(self.best, self.point);
            self.best_value = value;
        }
        better
    }

    fn advance(&mut self, role: Role, value: T, slope: &[T]) {
        if self.is_choosing {
            self.master.abandon();
        }
        self.is_choosing = (self.method.add)(self, role, value, slope);
        self.stay_finite();
    }

    /// Goes on choosing the next point, if that is still to do.
    pub(super) fn choose(&mut self, poll: Poll) -> Flow {
        if self.is_choosing {
            self.is_choosing = (self.method.choose)(self, poll).is_err();
            self.stay_finite();
        }
        if self.is_choosing { Err(Stop) } else { Ok(()) }
    }

    fn choose_at_once(&mut self) {
        let _ = self.choose(&mut || Ok(()));
    }

    /// An oracle is never asked about a point that has overflowed.
    fn stay_finite(&mut self) {
        if !self.point.iter().all(|value| value.is_finite()) {
            copy(self.point, self.best);
            self.search.waiting = false;
            self.progress.verdict.get_or_insert(Status::Stalled);
        }
    }

    fn max_step(&self) -> T {
        if self.region.kind == Kind::Free { T::INFINITY } else { T::ONE }
    }

    fn check_reply(&self, value: T, subgradient: &[T]) -> Result<()> {
        require(!self.search.waiting, ErrorKind::State, cause!("a line search was asked for, not a cut"))?;
        if subgradient.len() != self.store.dimension {
            let refusal = Error::new(
                ErrorKind::Buffer,
                cause!("the subgradient must have one entry for each variable"),
            );
            return Err(refusal.needing(self.store.dimension));
        }
        check_number(value)?;
        if dot(subgradient, subgradient).is_finite() {
            return Ok(());
        }
        subgradient
            .iter()
            .enumerate()
            .try_for_each(|(index, &entry)| check_number(entry).map_err(|cause| cause.at(index)))?;
        Err(Error::new(ErrorKind::Argument, cause!("the subgradient is so large that its square overflows")))
    }

    /// `model` is the highest earlier cut at the point, and `size` the size of its terms.
    fn check_cut(&mut self, value: T, subgradient: &[T], model: T, size: T) -> Result<()> {
        let cause = cause!(
            "the cuts are not valid: this value lies below an earlier cut; if the oracle is only inexact, say so in the spec"
        );
        require(model - value <= leniency::<T>() * (size + value.abs()), ErrorKind::Oracle, cause)?;
        let cause = cause!(
            "the cuts are not valid: this one lies above an earlier value; if the oracle is only inexact, say so in the spec"
        );
        require(
            !(self.progress.record.objective.is_finite()
                && self.passes_above(value, subgradient, self.best_value)),
            ErrorKind::Oracle,
            cause,
        )
    }

    /// Whether a cut at the current point is clearly above `height` at the best point.
    fn passes_above(&mut self, value: T, slope: &[T], height: T) -> bool {
        subtract(self.master.slope, self.best, self.point);
        let size = value.abs() + height.abs() + norm(slope) * (norm(self.best) + norm(self.point));
        value + dot(slope, self.master.slope) - height > leniency::<T>() * size
    }
}

pub(super) fn take_violation<T: Real>(bundle: &mut Bundle<T>, value: T, subgradient: &[T]) -> Result<()> {
    bundle.check_reply(value, subgradient)?;
    require(value > T::ZERO, ErrorKind::Argument, cause!("a violation must be positive"))?;
    if bundle.check_cuts && bundle.progress.record.objective.is_finite() {
        let cause = cause!("the cut is not valid: it excludes a point that the oracle called feasible");
        require(!bundle.passes_above(value, subgradient, T::ZERO), ErrorKind::Oracle, cause)?;
    }
    bundle.progress.count_reply(false);
    bundle.advance(Role::Constraint, value, subgradient);
    Ok(())
}

pub(super) fn take_step<T: Real>(bundle: &mut Bundle<T>, step: T, value: T) -> Result<()> {
    check_number(step)?;
    check_number(value)?;
    require(
        T::ZERO <= step && step <= bundle.max_step(),
        ErrorKind::Argument,
        cause!("the step is outside 0 to its limit"),
    )?;
    bmrm::take_step(bundle, step, value);
    bundle.stay_finite();
    Ok(())
}

/// The share of its terms by which an oracle's own rounding may be wrong.
fn leniency<T: Real>() -> T {
    T::EPSILON.sqrt()
}

fn check_number<T: Real>(value: T) -> Result<()> {
    require(!value.is_nan(), ErrorKind::NotANumber, cause!("the oracle's reply has a NaN"))?;
    require(value.is_finite(), ErrorKind::Argument, cause!("the oracle's reply has an infinity"))
}
