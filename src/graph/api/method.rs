//! The ways to solve a graph.

use super::layout::Graph;
use crate::api::report::Status;
use crate::error::{ErrorKind, Result, cause, require};
use crate::graph::ascent::Step;
use crate::graph::lp::family::{Family, Schedule};
use crate::graph::lp::methods::admm::Admm;
use crate::graph::lp::methods::gradient::Gradient;
use crate::graph::lp::methods::star::Star;
use crate::graph::lp::methods::subgradient::Subgradient;
use crate::graph::progress::{Flow, Meter};
use crate::numeric::real::Real;

pub(crate) type Run<T> = fn(&mut Graph<T>, &mut Meter) -> Flow<Status>;

/// How to solve a graph. A program links only the methods that it names.
///
/// All share the graph's messages, so one can take over from another. All round the messages to a
/// labelling and improve it by local search.
#[derive(Clone, Copy)]
pub struct Method<T: Real> {
    /// Tells methods apart, so that a solve knows whether it resumes.
    pub(crate) number: u8,
    /// Refuses a graph that the method cannot take.
    pub(crate) check: fn(&mut Graph<T>) -> Result<()>,
    pub(crate) run: Run<T>,
    /// Takes over once `run` slows down.
    pub(crate) then: Option<Run<T>>,
    pub(crate) seed: u64,
}

pub(crate) fn needs_two_messages<T: Real>(graph: &mut Graph<T>) -> Result<()> {
    require(
        !graph.model.spec.lean,
        ErrorKind::State,
        cause!("a lean graph has only trws, assignment and auto"),
    )
}

impl<T: Real> Method<T> {
    /// Sequential reweighted passing: the fastest on most models, and exact on forests.
    pub const TRWS: Self = Self::new(
        1,
        |_| Ok(()),
        |graph, meter| graph.ascend(meter, &mut |graph, meter| graph.sweep_twice(meter).map(Step::Rising)),
    );

    /// Min-sum diffusion, which evens out one factor and one variable at a time.
    pub const DIFFUSION: Self = Self::new(2, needs_two_messages, |graph, meter| {
        graph.ascend(meter, &mut |graph, meter| graph.diffuse(meter).map(Step::Rising))
    });

    /// Evens out a variable and all its factors at a time.
    pub const STAR: Self = Self::new(3, needs_two_messages, |graph, meter| {
        graph.ascend(meter, &mut |graph, meter| graph.update_stars(meter).map(Step::Rising))
    });

    /// Evens out a factor and all its variables at a time.
    pub const MPLP: Self = Self::new(4, needs_two_messages, |graph, meter| {
        graph.ascend(meter, &mut |graph, meter| graph.update_factors(meter).map(Step::Rising))
    });

    /// Shortest augmenting paths: exact where every factor is at-most-one or exactly-one, and no
    /// choice is in two. It refuses other graphs.
    pub const ASSIGNMENT: Self = Self::new(
        5,
        |graph| {
            let other = cause!("assignment takes only factors of choices, with no choice in two of them");
            require(graph.is_assignment() || graph.model.members.is_empty(), ErrorKind::Argument, other)
        },
        |graph, meter| {
            if graph.choices > 0 { graph.assign(meter) } else { (Self::TRWS.run)(graph, meter) }
        },
    );

    /// Goes on until it has a proof or the budget ends: assignment where that applies, else `TRWS`,
    /// and then cutting planes, elimination, branch and bound and neighbourhood search, in the spare
    /// memory.
    pub const AUTO: Self = Self {
        then: Some(|graph, meter| graph.finish(meter)),
        ..Self::new(
            6,
            |_| Ok(()),
            |graph, meter| {
                // By now the bound rules out most labels, and passing goes on faster without them.
                meter.haste = Some(5);
                if graph.is_assignment() { graph.assign(meter) } else { (Self::TRWS.run)(graph, meter) }
            },
        )
    };

    /// The same method until it slows down, and then cutting planes in the spare memory, with rounding
    /// but no search.
    #[must_use]
    pub const fn tightened(self) -> Self {
        match self.then {
            Some(_) => self,
            None => {
                Self { number: self.number | 1 << 7, then: Some(|graph, meter| graph.tighten(meter)), ..self }
            }
        }
    }

    pub(crate) const fn new(number: u8, check: fn(&mut Graph<T>) -> Result<()>, run: Run<T>) -> Self {
        Self { number, check, run, then: None, seed: 0 }
    }

    /// The same method, with another seed for whatever it does at random.
    #[must_use]
    pub const fn seeded(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}

/// A method holds plain functions, so each needs its own pair.
macro_rules! method {
    ($number:literal, $solver:expr) => {{
        const FAMILY: Family = Family::of($number).unwrap();
        Method::new(
            $number,
            |graph| graph.check_relaxation(FAMILY),
            |graph, meter| graph.relax(meter, FAMILY, &$solver),
        )
    }};
}

/// These need spare memory ([`Graph::spare_bytes`](crate::graph::Graph::spare_bytes)), and refuse a lean
/// graph and a factor of more than [`MAX_TUPLES`] tuples. They end as `Converged` when the LP is
/// solved to the budget's gap, and as `Stalled` when they cannot show that.
impl<T: Real> Method<T> {
    /// The alternating direction method of multipliers on the dual: the first choice for the LP.
    pub const ADLP: Self = method!(16, Admm::Dual);

    /// The alternating direction method of multipliers on the primal.
    pub const APLP: Self = method!(17, Admm::Primal);

    /// Star updates on the smoothed dual, with the schedule that is fastest on most models.
    pub const SMOOTH: Self = Self::smooth(Schedule::Cyclic);

    /// Accelerated gradient ascent on the smoothed dual. It stores nothing for each tuple.
    pub const FISTA: Self = method!(18, Gradient::Accelerated);

    /// [`Self::FISTA`] without its momentum.
    pub const GRADIENT: Self = method!(19, Gradient::Plain);

    /// Subgradient ascent, which is slow to become accurate.
    pub const SUBGRADIENT: Self = method!(23, Subgradient);

    /// Star updates on the smoothed dual. They store nothing for each tuple.
    pub const fn smooth(schedule: Schedule) -> Self {
        match schedule {
            Schedule::Cyclic => method!(20, Star(Schedule::Cyclic)),
            Schedule::Stochastic => method!(21, Star(Schedule::Stochastic)),
            Schedule::Greedy => method!(22, Star(Schedule::Greedy)),
        }
    }
}
