//! Lays a graph out in the caller's memory.

use super::task::Task;
use crate::error::{Error, ErrorKind, Result, cause};
use crate::graph::assignment::Tables;
use crate::graph::dual::messages::Dual;
use crate::graph::dual::warm_start::WarmStart;
use crate::graph::model::domains::Domains;
use crate::graph::model::spec::Spec;
use crate::graph::model::storage::Model;
use crate::graph::primal::incumbent::Primal;
use crate::graph::primal::local::TREE_LABELS;
use crate::graph::progress::Progress;
use crate::memory::arena::Arena;
use crate::memory::fault::{Checkpoint, OrBroken};
use crate::numeric::real::Real;

/// A factor graph and the state of its solver, in the caller's memory.
pub struct Graph<'a, T: Real> {
    pub(super) model: Model<'a, T>,
    pub(super) domains: Domains<'a>,
    pub(super) dual: Dual<'a, T>,
    pub(super) primal: Primal<'a, T>,
    pub(super) progress: Progress,
    /// The rest of the caller's memory. It starts on a cache line.
    pub(super) spare: &'a mut [u8],
    pub(super) stale: Stale,
    pub(super) warm_start: WarmStart,
    pub(super) task: Task<T>,
    /// `None` after a fault, for good.
    pub(super) set_up: Option<Checkpoint>,
}

/// What has changed since the last solve. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stale {
    Nothing,
    Costs,
    Structure,
}

impl<'a, T: Real> Graph<'a, T> {
    /// The least memory for a graph, at any alignment. Message passing and assignment need no more.
    ///
    /// # Errors
    /// A capacity is past its limit.
    pub fn bytes(spec: &Spec) -> Result<usize> {
        spec.check()?;
        let mut arena = Self::measure(spec);
        Tables::<T>::measure(&mut arena, spec);
        arena.needed()
    }

    /// Enough memory for a static buffer, in this and every later release.
    pub const fn max_bytes(spec: &Spec) -> usize {
        let size = size_of::<T>();
        let for_labels = spec.labels * (2 * size + 20) + spec.max_labels * (spec.arity + 8) * size;
        let for_factors = spec.factors * (4 * size + 40) + spec.members * 24 + spec.arity * 32;
        let for_tables = spec.tables * 80 + spec.entries * size + spec.tuple_labels * 2;
        let for_subtrees = if spec.labels < TREE_LABELS { spec.labels } else { TREE_LABELS } * size;
        for_labels
            + for_factors
            + for_tables
            + for_subtrees
            + spec.variables * (2 * size + 88)
            + spec.messages * size
            + 4096
    }

    /// An empty graph. Whatever `memory` has beyond [`Self::bytes`] is spare: the methods that solve
    /// the LP, tighten it or search work there.
    ///
    /// # Errors
    /// A capacity is past its limit, or `memory` is too small.
    pub fn new(spec: &Spec, memory: &'a mut [u8]) -> Result<Self> {
        let needed = Self::bytes(spec)?;
        if memory.len() < needed {
            return Err(Error::new(ErrorKind::Memory, cause!("the workspace is too small")).needing(needed));
        }
        // How much is spare must not depend on the address, or the answer could.
        let spare = memory.len() - Self::measure(spec).needed()?;
        Self::lay_out(spec, memory, spare)
    }

    /// Kept apart, so that its frame and that of measuring are not on the stack together.
    #[inline(never)]
    fn lay_out(spec: &Spec, memory: &'a mut [u8], spare: usize) -> Result<Self> {
        let mut arena = Arena::new(memory);
        let mut graph = Self::carve(spec, &mut arena);
        graph.spare = arena.rest().get_mut(..spare).or_fault()?;
        Ok(graph)
    }

    /// An arena that has counted the arrays of a graph.
    #[inline(never)]
    pub(super) fn measure(spec: &Spec) -> Arena<'a> {
        let mut arena = Arena::measuring();
        Self::carve(spec, &mut arena);
        arena
    }

    /// Inlined, it needs no copy of the graph on the stack.
    #[inline(always)]
    fn carve(spec: &Spec, arena: &mut Arena<'a>) -> Self {
        Self {
            model: Model::carve(spec, arena),
            dual: Dual::carve(spec, arena),
            domains: Domains::carve(spec, arena),
            primal: Primal::carve(spec, arena),
            progress: Progress::default(),
            spare: &mut [],
            stale: Stale::Structure,
            warm_start: WarmStart::default(),
            task: Task::NONE,
            set_up: Some(Checkpoint::now()),
        }
    }
}
