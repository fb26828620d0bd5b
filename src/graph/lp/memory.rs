//! What the methods keep in the spare memory, and how much that is.

use super::state::State;
use super::tuples::{MAX_TUPLES, Tuples};
use crate::error::{Error, ErrorKind, Result, cause};
use crate::graph::model::spec::Spec;
use crate::graph::model::storage::Model;
use crate::memory::arena::Arena;
use crate::memory::fault::{Fault, OrBroken};
use crate::numeric::real::Real;

/// How many costs are sampled for their median.
const SAMPLES: usize = 63;
/// Methods of one family keep the same arrays.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Family {
    Admm,
    Soft,
    Greedy,
    Subgradient,
}

/// The sizes that take a pass over the factors to find.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shape {
    pub tuples: usize,
    max_tuples: usize,
    messages: usize,
    max_messages: usize,
}

impl Shape {
    pub fn of<T: Real>(model: &Model<T>) -> Result<Self> {
        let too_large = Error::new(
            ErrorKind::Size,
            cause!("a factor has too many tuples to enumerate: the most is 4194304"),
        );
        let mut shape = Self::default();
        for (factor, tuples) in model.views().map(Tuples::of).enumerate() {
            if tuples.count > MAX_TUPLES {
                return Err(too_large.at(factor));
            }
            shape = Self {
                tuples: shape.tuples.saturating_add(tuples.count),
                max_tuples: shape.max_tuples.max(tuples.count),
                messages: shape.messages.max(tuples.messages().end),
                max_messages: shape.max_messages.max(tuples.messages().len()),
            };
        }
        Ok(shape)
    }
}

pub(crate) struct Relaxation<'s, 'a, T: Real> {
    pub model: &'s Model<'a, T>,
    pub state: &'s mut State,
    pub samples: &'s mut [T],
    /// The variables' costs, with `+inf` on the labels that are gone.
    pub costs: &'s mut [T],
    /// For each variable, its labels that are left, and the most messages on any one of them.
    pub widths: &'s mut [T],
    pub degrees: &'s mut [T],
    pub messages: &'s mut [T],
    /// The messages that a sweep offers to the graph.
    pub offer: &'s mut [T],
    /// The variables' marginals in the pass under way.
    pub marginals: &'s mut [T],
    /// A marginal for every label and then every tuple, in the families that store them.
    pub primal: &'s mut [T],
    /// Where ADMM last restarted.
    pub primal_anchor: &'s mut [T],
    pub anchor: &'s mut [T],
    /// For the greedy schedule: each member's disagreement, and the queue of variables.
    pub disagreements: &'s mut [T],
    pub queue: &'s mut [T],
    /// Room for one term each.
    pub table: &'s mut [T],
    pub scratch: &'s mut [T],
    pub product: &'s mut [T],
    /// Room for the messages of one factor.
    pub sums: &'s mut [T],
    pub labels: &'s mut [u16],
}

impl<'s, 'a, T: Real> Relaxation<'s, 'a, T> {
    /// The arrays in `spare`, which [`relaxation_bytes`] has sized.
    pub fn open(
        model: &'s Model<'a, T>,
        family: Family,
        shape: Shape,
        state: &'s mut State,
        spare: &'s mut [u8],
    ) -> core::result::Result<Self, Fault> {
        let mut arena = Arena::new(spare);
        let relaxation = Self::carve(model, family, shape, state, &mut arena);
        arena.finish().or_fault().map(|()| relaxation)
    }

    fn carve(
        model: &'s Model<'a, T>,
        family: Family,
        shape: Shape,
        state: &'s mut State,
        arena: &mut Arena<'s>,
    ) -> Self {
        let (variables, labels) = (model.variables.len(), model.costs.len());
        let (term, primal) =
            (shape.max_tuples.max(model.spec.max_labels), labels.saturating_add(shape.tuples));
        let [admm, greedy, subgradient] =
            [Family::Admm, Family::Greedy, Family::Subgradient].map(|other| usize::from(family == other));
        Self {
            model,
            state,
            samples: arena.take(&[SAMPLES]),
            costs: arena.take(&[labels]),
            widths: arena.take(&[variables]),
            degrees: arena.take(&[variables]),
            messages: arena.take(&[shape.messages]),
            offer: arena.take(&[shape.messages]),
            marginals: arena.take(&[labels]),
            primal: arena.take(&[admm + subgradient, primal]),
            primal_anchor: arena.take(&[admm, primal]),
            anchor: arena.take(&[admm, shape.messages]),
            disagreements: arena.take(&[greedy, model.members.len()]),
            queue: arena.take(&[greedy, 2, variables]),
            table: arena.take(&[term]),
            scratch: arena.take(&[term]),
            product: arena.take(&[term]),
            sums: arena.take(&[shape.max_messages]),
            labels: arena.take(&[variables]),
        }
    }
}

/// The spare bytes that a family needs for this model.
pub(crate) fn relaxation_bytes<T: Real>(model: &Model<T>, family: Family) -> Result<usize> {
    let (state, mut arena) = (&mut State::new(0), Arena::measuring());
    Relaxation::carve(model, family, Shape::of(model)?, state, &mut arena);
    arena.needed()
}

/// Not below that for any model within `spec`, with so many `tuples` in all and `max_tuples` in one factor.
pub(crate) const fn max_relaxation_bytes<T>(
    spec: &Spec,
    family: Family,
    tuples: usize,
    max_tuples: usize,
) -> usize {
    let for_tuples = match family {
        Family::Admm => tuples.saturating_mul(2),
        Family::Subgradient => tuples,
        Family::Soft | Family::Greedy => 0,
    };
    let term = max_tuples.saturating_add(spec.max_labels).saturating_add(spec.arity);
    let rows = spec.variables.saturating_add(spec.labels).saturating_add(spec.messages);
    let numbers = rows.saturating_add(term).saturating_mul(4).saturating_add(for_tuples);
    numbers.saturating_add(spec.variables).saturating_mul(size_of::<T>()).saturating_add(4096)
}
