//! What the methods keep in the spare memory, and how much that is.

use bytemuck::{Pod, Zeroable};

use super::assess::Assessment;
use super::convergence::Record;
use super::family::Family;
use super::methods::admm::Epoch;
use super::methods::gradient::Momentum;
use super::tuples::{MAX_TUPLES, Tuples};
use crate::error::{Error, ErrorKind, Result, cause};
use crate::graph::api::layout::Graph;
use crate::graph::api::method::{Method, needs_two_messages};
use crate::graph::model::spec::Spec;
use crate::graph::model::storage::Model;
use crate::memory::arena::Arena;
use crate::memory::slices::Access;
use crate::numeric::random::mix;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};

/// How many costs are sampled for their median.
const SAMPLES: usize = 63;
/// The bit that [`Method::tightened`] sets in a method's number.
const TIGHTENED: u8 = 1 << 7;

/// Everything but the arrays.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct State {
    pub phase: u32,
    /// The sweeps done in this phase.
    pub sweeps: u32,
    /// The next term of a pass, and its place among all labels and tuples.
    pub term: u64,
    pub place: u64,
    seed: u64,
    /// How many random numbers have been drawn.
    draws: u64,
    /// How many costs have been offered as samples.
    pub sampled: u64,
    /// About how far a message is from the optimum at the start.
    pub scale: f64,
    /// The penalty, the temperature or the step length. Each is a cost.
    pub step: f64,
    pub record: Record,
    pub assessment: Assessment,
    pub epoch: Epoch,
    pub momentum: Momentum,
}

impl State {
    pub fn new(seed: u64) -> Self {
        Self { seed, record: Record::NEW, ..Self::zeroed() }
    }

    /// A new state whose random numbers follow on from this one's.
    pub fn renewed(&self) -> Self {
        Self { draws: self.draws, ..Self::new(self.seed) }
    }

    /// Keeps the step where it and its inverse are well inside the range of `T`.
    pub fn set_step<T: Real>(&mut self, step: f64) {
        let most = T::MAX_COST.wide();
        self.step = smaller(larger(step, 1.0 / most), most);
    }

    /// A number below `limit`.
    pub fn draw(&mut self, limit: usize) -> usize {
        let mixed = mix(self.seed, self.draws);
        self.draws += 1;
        (((mixed >> 32) * limit as u64) >> 32) as usize
    }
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
    pub family: Family,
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
    /// Gives nothing if the memory is too small.
    pub fn carve(
        model: &'s Model<'a, T>,
        family: Family,
        shape: Shape,
        arena: &mut Arena<'s>,
    ) -> Option<Self> {
        let (variables, labels) = (model.variables.len(), model.costs.len());
        let (term, primal) =
            (shape.max_tuples.max(model.spec.max_labels), labels.saturating_add(shape.tuples));
        let [admm, greedy, subgradient] =
            [Family::Admm, Family::Greedy, Family::Subgradient].map(|other| usize::from(family == other));
        let state = arena.take(&[1]).first_mut();
        let relaxation = Self {
            model,
            family,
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
            // Last, so that an arena that only counts sees every array.
            state: state?,
        };
        arena.finish().is_ok().then_some(relaxation)
    }
}

impl<T: Real> Graph<'_, T> {
    /// How many bytes beyond [`Self::bytes`] `method` needs on this graph. It is 0 for the methods
    /// that need none.
    ///
    /// # Errors
    /// A factor has too many tuples, with its index.
    pub fn spare_bytes(&self, method: Method<T>) -> Result<usize> {
        let Some(family) = Family::of(method.number & !TIGHTENED) else { return Ok(0) };
        Ok(self.bytes_to_relax(family)?.1.saturating_sub(Self::bytes(&self.model.spec)?))
    }

    /// Not below [`Self::spare_bytes`] for any graph within `spec` whose factors have `tuples` tuples
    /// in all and `max_tuples` in the largest, in this and every later release. A factor of choices
    /// has one tuple more than it has choices.
    pub const fn max_spare_bytes(spec: &Spec, method: Method<T>, tuples: usize, max_tuples: usize) -> usize {
        let for_tuples = match Family::of(method.number & !TIGHTENED) {
            None => return 0,
            Some(Family::Admm) => tuples.saturating_mul(2),
            Some(Family::Subgradient) => tuples,
            Some(Family::Soft | Family::Greedy) => 0,
        };
        let term = max_tuples.saturating_add(spec.max_labels).saturating_add(spec.arity);
        let rows = spec.variables.saturating_add(spec.labels).saturating_add(spec.messages);
        let numbers = rows.saturating_add(term).saturating_mul(4).saturating_add(for_tuples);
        numbers.saturating_add(spec.variables).saturating_mul(size_of::<T>()).saturating_add(4096)
    }

    /// The spare bytes that a family lays out, and the size of a workspace that has them.
    fn bytes_to_relax(&self, family: Family) -> Result<(usize, usize)> {
        let mut arena = Arena::measuring();
        Relaxation::carve(&self.model, family, Shape::of(&self.model)?, &mut arena);
        let spare = arena.needed()?;
        Ok((spare, spare + Self::measure(&self.model.spec).needed()?))
    }

    pub(crate) fn check_relaxation(&mut self, family: Family) -> Result<()> {
        needs_two_messages(self)?;
        let (spare, total) = self.bytes_to_relax(family)?;
        let short =
            Error::new(ErrorKind::Memory, cause!("the workspace has too little to spare for this method"));
        if self.spare.len() < spare { Err(short.needing(total)) } else { Ok(()) }
    }
}
