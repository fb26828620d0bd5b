//! The loop around every method that raises the dual: when to round, and when to give up.

use super::context::Context;
use super::meter::{Flow, Meter};
use super::primal::rounding::{Rounded, Rounding};
use crate::api::record::StallWindow;
use crate::api::report::Status;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};

/// Dead ends that the first rounding may meet. Each rounding that gives up allows the next twice as
/// many, and with no budget to end the search, no more than the second figure.
const FIRST_DEAD_ENDS: u64 = 32;
const MAX_DEAD_ENDS: u64 = 1 << 16;

/// How long a method goes on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Until {
    Converged,
    /// A stronger method follows, so slow progress is not worth the wait.
    Slow {
        max_iterations: u64,
    },
}

/// How an iteration ended.
pub(crate) enum Iteration {
    /// With this bound, by a method that never lowers it. It has converged when that rises too slowly.
    Monotone(f64),
    /// The method has recorded its bound, and has a test of its own.
    Tested { has_converged: bool },
}

/// Takes one iteration, or the rest of one that was stopped.
pub(crate) type Iterate<'i, T> = &'i mut dyn FnMut(&mut Context<T>) -> Flow<Iteration>;

#[derive(Clone, Copy, Default)]
pub(crate) struct Ascent {
    window: Option<StallWindow>,
    iterations: u64,
    has_converged: bool,
    is_iterating: bool,
    /// Whether the messages have changed since they were rounded.
    is_unrounded: bool,
    rounding: Option<Rounding>,
    failed_roundings: u32,
    /// The work when the last rounding or local search began, and that at which the next of each is due.
    began: u64,
    rounding_due: u64,
    search_due: Option<u64>,
}

impl Ascent {
    /// Repeats `iterate`, and rounds in between.
    pub fn run<T: Real>(
        &mut self,
        context: &mut Context<T>,
        until: Until,
        iterate: Iterate<T>,
    ) -> Flow<Status> {
        while !self.step(context, until, iterate)? {}
        // With no feasible labelling yet, rounding goes on with more and more backtracking.
        while context.meter.progress.objective == f64::INFINITY
            && until == Until::Converged
            && (context.meter.is_limited() || self.dead_ends() <= MAX_DEAD_ENDS)
        {
            self.is_unrounded = true;
            self.round_if_due(context)?;
        }
        *self = Self { failed_roundings: self.failed_roundings, ..Self::default() };
        context.primal.abandon();
        Ok(context.meter.progress.unproved())
    }

    /// Rounds if that is due, and takes one iteration unless the method has converged, which it returns.
    pub fn step<T: Real>(
        &mut self,
        context: &mut Context<T>,
        until: Until,
        iterate: Iterate<T>,
    ) -> Flow<bool> {
        if !self.is_iterating {
            self.round_if_due(context)?;
            if self.has_converged {
                return Ok(true);
            }
            context.meter.allow_iteration()?;
            let progress = &context.meter.progress;
            context.dual.headroom =
                T::narrow(2.0 * (progress.objective.abs() + progress.costs.least_magnitude));
        }
        self.is_iterating = true;
        let iteration = iterate(context)?;
        context.meter.progress.iterations += 1;
        self.has_converged = match iteration {
            Iteration::Monotone(bound) => self.test(&mut context.meter, until, bound),
            Iteration::Tested { has_converged } => has_converged,
        };
        (self.is_iterating, self.is_unrounded) = (false, true);
        context.meter.poll().map(|()| false)
    }

    pub fn iterations(&self) -> u64 {
        self.iterations
    }

    /// Whether no iteration and no rounding is under way.
    pub fn is_idle(&self) -> bool {
        !self.is_iterating && self.rounding.is_none()
    }

    /// Records `bound`, and says whether it has risen too little over a window of iterations.
    fn test(&mut self, meter: &mut Meter, until: Until, bound: f64) -> bool {
        meter.progress.raise(bound);
        let progress = &*meter.progress;
        self.iterations += 1;
        let length = match until {
            Until::Slow { max_iterations } if self.iterations >= max_iterations => return true,
            Until::Slow { .. } => 4,
            Until::Converged => 16 + progress.iterations / 8,
        };
        let now = StallWindow { bound, ..progress.window() };
        let window = self.window.get_or_insert(now);
        let highest = StallWindow { bound: larger(bound, window.bound), ..now };
        let Some(start) = window.close(highest, length) else { return false };
        let height = bound - progress.costs.least;
        let enough = match until {
            Until::Slow { .. } if progress.is_feasible() => 0.1 * (progress.objective - bound),
            Until::Slow { .. } => 1e-3 * smaller(bound.abs(), height),
            Until::Converged => {
                let unit = if progress.is_exact { 1.0 } else { f64::INFINITY };
                0.01 * smaller(meter.relaxed_tolerance(bound.abs(), height), unit)
            }
        };
        bound - start.bound <= enough
    }

    fn dead_ends(&self) -> u64 {
        FIRST_DEAD_ENDS << self.failed_roundings.min(40)
    }

    /// Rounding takes a fifth of the work at first, and less later. Local search can cost as much as
    /// many iterations, so it has a share of its own, and a stop still finds a recent labelling.
    fn round_if_due<T: Real>(&mut self, context: &mut Context<T>) -> Flow {
        let Context { model, domains, dual, primal, meter, .. } = context;
        let is_last = self.has_converged || meter.allow_iteration().is_err();
        if self.is_unrounded && (is_last || meter.progress.work >= self.rounding_due) {
            (self.is_unrounded, self.began) = (false, meter.progress.work);
            self.rounding = Some(Rounding::new(domains, self.dead_ends()));
        } else if self.rounding.is_none() && primal.is_idle() {
            return Ok(());
        }
        if let Some(rounding) = &mut self.rounding {
            let rounded = rounding.run(model, domains, dual, primal.trial(), meter)?;
            let work = meter.progress.work;
            self.rounding_due = work + (4 * (work - self.began)).max(work / 16);
            (self.rounding, self.began) = (None, work);
            match rounded {
                Rounded::Labelling if is_last || self.search_due.is_none_or(|due| work >= due) => {
                    primal.queue_improvement();
                    self.search_due = None;
                }
                Rounded::Labelling => primal.queue_offer(),
                Rounded::Impossible => meter.progress.raise(f64::INFINITY),
                Rounded::GaveUp => self.failed_roundings += 1,
            }
        }
        context.process_trial()?;
        let work = context.meter.progress.work;
        self.rounding_due += work - self.began;
        self.search_due.get_or_insert(work + (8 * (work - self.began)).max(work / 4));
        context.meter.poll()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Graph;

    /// The iterations that it takes when the bound rises by `gain` in each.
    fn iterations(until: Until, gain: impl Fn(u64) -> f64) -> u64 {
        let mut graph = Graph::random(0);
        let (mut context, _) = graph.context();
        let mut bound = context.meter.progress.bound;
        let iterate = &mut |context: &mut Context<f64>| {
            bound += gain(context.meter.progress.iterations);
            Ok(Iteration::Monotone(bound))
        };
        assert_eq!(Ascent::default().run(&mut context, until, iterate), Ok(Status::Converged));
        context.meter.progress.iterations
    }

    #[test]
    fn it_goes_on_while_the_bound_rises_unless_a_stronger_method_follows() {
        let rising = |iteration| if iteration < 100 { 1e-3 } else { 0.0 };
        assert!((116..170).contains(&iterations(Until::Converged, rising)));
        assert_eq!(iterations(Until::Slow { max_iterations: u64::MAX }, rising), 5);
        assert_eq!(iterations(Until::Slow { max_iterations: 3 }, rising), 3);
    }
}
