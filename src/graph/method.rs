//! The ways to solve a graph.

use super::Graph;
use super::ascend::Step;
use super::progress::{Flow, Meter};
use crate::api::report::Status;
use crate::error::{ErrorKind, Result, cause, require};
use crate::numeric::real::Real;

pub(super) type Run<T> = fn(&mut Graph<T>, &mut Meter) -> Flow<Status>;

/// How to solve a graph. A program links only the methods that it names.
///
/// All share the graph's messages, so one can take over from another. All round the messages to a
/// labelling and improve it by local search.
#[derive(Clone, Copy)]
pub struct Method<T: Real> {
    /// Tells methods apart, so that a solve knows whether it resumes.
    pub(super) number: u8,
    /// Refuses a graph that the method cannot take.
    pub(super) check: fn(&mut Graph<T>) -> Result<()>,
    pub(super) run: Run<T>,
    /// Takes over once `run` slows down.
    pub(super) then: Option<Run<T>>,
    pub(super) seed: u64,
}

pub(super) fn needs_two_messages<T: Real>(graph: &mut Graph<T>) -> Result<()> {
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

    pub(super) const fn new(number: u8, check: fn(&mut Graph<T>) -> Result<()>, run: Run<T>) -> Self {
        Self { number, check, run, then: None, seed: 0 }
    }

    /// The same method, with another seed for whatever it does at random.
    #[must_use]
    pub const fn seeded(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}
