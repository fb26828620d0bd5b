//! A loop that puts the solver's questions to an oracle.

use super::solver::{Bundle, Question};
use crate::api::budget::Budget;
use crate::api::report::{Report, Status};
use crate::bundle::master::poll::Stop;
use crate::error::{Error, ErrorKind, Result, cause};
use crate::numeric::real::Real;

/// The limit of a budget that has none.
const USUAL_ITERATIONS: u64 = 1 << 20;

/// What an oracle found at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reply<T> {
    /// The value of `f`, as in [`Bundle::tell`].
    Value(T),
    /// The value of a broken constraint, as in [`Bundle::tell_violation`].
    Violation(T),
    /// No answer: the solve ends, and can resume with the same question.
    Stop,
}

/// Answers a bundle's questions. A closure `|point, subgradient| value` is one.
pub trait Oracle<T> {
    /// Writes a subgradient at `point` over zeros, then any payload, and says what it is of.
    fn evaluate(&mut self, point: &[T], subgradient: &mut [T]) -> Reply<T>;

    /// The step and the value of `f` that answer a [`Question::Search`], if this oracle can.
    fn search(&mut self, from: &[T], direction: &[T], max_step: T) -> Option<(T, T)> {
        let _ = (from, direction, max_step);
        None
    }
}

impl<T, F: FnMut(&[T], &mut [T]) -> T> Oracle<T> for F {
    fn evaluate(&mut self, point: &[T], subgradient: &mut [T]) -> Reply<T> {
        Reply::Value(self(point, subgradient))
    }
}

impl<T: Real> Bundle<'_, T> {
    /// Asks `oracle` until the status is no longer [`Status::Limit`] or the budget ends. The stop
    /// callback is polled before each question, and after each step of a master problem. If a
    /// reply is refused, the earlier ones are kept.
    #[inline(never)]
    pub fn solve(&mut self, oracle: &mut dyn Oracle<T>, mut budget: Budget) -> Result<Report> {
        budget.check()?;
        let start = self.state.report(&budget);
        let iterations = if budget.is_endless() { USUAL_ITERATIONS } else { budget.iterations };
        loop {
            let progress =
                (budget.stop.is_some() && self.state.is_choosing).then(|| self.state.report(&budget));
            let mut poll =
                || if progress.is_some_and(|it| budget.interrupted(&it)) { Err(Stop) } else { Ok(()) };
            let is_stopped = self.choose(&mut poll).is_err();
            let report = self.state.report(&budget);
            let spent = is_stopped
                || report.iterations - start.iterations >= iterations
                || report.work - start.work >= budget.work;
            if report.status != Status::Limit
                || spent
                || budget.interrupted(&report)
                || !self.consult(oracle)?
            {
                return report.checked(self.set_up);
            }
        }
    }

    /// Says whether the oracle answered.
    fn consult(&mut self, oracle: &mut dyn Oracle<T>) -> Result<bool> {
        if let Question::Search { from, direction, max_step } = self.ask() {
            let refusal = Error::new(
                ErrorKind::State,
                cause!("the spec asks for the caller's line search, but the oracle gave no step"),
            );
            let (step, value) = oracle.search(from, direction, max_step).ok_or(refusal)?;
            return self.tell_step(step, value).map(|()| true);
        }
        let subgradient = core::mem::take(&mut self.subgradient);
        subgradient.fill(T::ZERO);
        let told = match oracle.evaluate(self.state.point, subgradient) {
            Reply::Value(value) => self.take_value(value, subgradient).map(|()| true),
            Reply::Violation(value) => self.take_any_violation(value, subgradient).map(|()| true),
            Reply::Stop => Ok(false),
        };
        self.subgradient = subgradient;
        told
    }
}
