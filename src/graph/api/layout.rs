//! Lays a graph out in the caller's memory.

use super::prepare::{Stale, Survey};
use super::solve::Task;
use crate::error::{Error, ErrorKind, Result, cause};
use crate::graph::assignment::Matching;
use crate::graph::dual::messages::Dual;
use crate::graph::dual::trws::Sweep;
use crate::graph::model::domains::Domains;
use crate::graph::model::kind::{LONGEST_TAIL, Room, placeholder};
use crate::graph::model::spec::Spec;
use crate::graph::model::storage::Model;
use crate::graph::model::tables::{Table, Tables};
use crate::graph::primal::local::{Subtree, TREE_LABELS, TREE_VARIABLES};
use crate::graph::progress::Progress;
use crate::graph::rows::BLOCK;
use crate::memory::arena::Arena;
use crate::memory::list::List;
use crate::numeric::real::Real;
use crate::numeric::simd::Instructions;

/// A factor graph and the state of its solver, in the caller's memory.
pub struct Graph<'a, T: Real> {
    pub(crate) model: Model<'a, T>,
    pub(crate) dual: Dual<'a, T>,
    pub(crate) domains: Domains<'a>,
    pub(crate) subtree: Subtree<'a, T>,
    /// The best labelling, and the one being worked on.
    pub(crate) best: &'a mut [u16],
    pub(crate) trial: &'a mut [u16],
    /// The rest of the caller's memory. It starts on a cache line.
    pub(crate) spare: &'a mut [u8],
    /// How many factors of choices there are.
    pub(crate) choices: usize,
    pub(crate) stale: Stale,
    /// The next factor that propagation at the root will revise.
    pub(crate) root_cursor: usize,
    /// The factors whose messages have been fitted to the new costs.
    pub(crate) fitted: usize,
    pub(crate) survey: Survey,
    pub(crate) progress: Progress,
    pub(crate) sweep: Sweep,
    pub(crate) task: Task,
}

impl<'a, T: Real> Graph<'a, T> {
    /// The least memory for a graph, at any alignment. Message passing and assignment need no more.
    ///
    /// # Errors
    /// A capacity is past its limit.
    pub fn bytes(spec: &Spec) -> Result<usize> {
        spec.check()?;
        let mut arena = Self::measure(spec);
        Matching::<T>::carve(&mut arena, spec);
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
        graph.spare = arena.rest().get_mut(..spare).unwrap_or_default();
        Ok(graph)
    }

    /// An arena that has counted the arrays of a graph.
    #[inline(never)]
    pub(crate) fn measure(spec: &Spec) -> Arena<'a> {
        let mut arena = Arena::measuring();
        Self::carve(spec, &mut arena);
        arena
    }

    /// Inlined, it needs no copy of the graph on the stack.
    #[inline(always)]
    fn carve(spec: &Spec, arena: &mut Arena<'a>) -> Self {
        let Spec { variables, labels, members, arity, .. } = *spec;
        let row = spec.max_labels.next_multiple_of(BLOCK);
        let (ids, unless_lean) =
            (if spec.label_ids { labels } else { 0 }, if spec.lean { 0 } else { labels });
        let model = Model {
            spec: *spec,
            instructions: spec.instructions.unwrap_or_else(Instructions::detect),
            variables: List::new(arena.take(&[variables])),
            costs: List::with_padding(arena.take(&[labels + BLOCK]), BLOCK),
            ids: arena.take(&[ids]),
            by_id: arena.take(&[ids]),
            factors: List::new(arena.take_filled(spec.factors, placeholder())),
            members: List::new(arena.take(&[members])),
            tables: Tables {
                records: List::new(arena.take_filled(spec.tables, Table::EMPTY)),
                entries: List::new(arena.take(&[spec.entries])),
                tuples: List::new(arena.take(&[spec.tuple_labels])),
            },
            ceiling: f64::INFINITY,
            link_starts: arena.take(&[variables + 1]),
            links: arena.take(&[members]),
            order: arena.take(&[variables]),
            is_forest: false,
        };
        let dual = Dual {
            messages: List::with_padding(arena.take(&[spec.messages + BLOCK]), BLOCK),
            belief: arena.take(&[row]),
            sizes: arena.take(&[row]),
            copy: arena.take(&[arity.saturating_mul(spec.max_labels).min(spec.messages) + BLOCK]),
            room: Room {
                out: arena.take(&[row]),
                values: arena.take(&[3 * row.max(LONGEST_TAIL) + arity + 2]),
                counters: arena.take(&[2, arity + 1]),
            },
            beliefs: arena.take(&[unless_lean]),
            roundings: 0,
            headroom: T::INFINITY,
            is_fresh: false,
        };
        let domains =
            Domains {
                live: arena.take(&[labels]),
                remaining: arena.take(&[variables]),
                assigned: arena.take(&[variables]),
                trail: List::new(arena.take(&[
                    variables + if spec.lean { labels.min(variables + TREE_LABELS) } else { labels }
                ])),
                head: 0,
                removals_left: 0,
                is_at_root: true,
                overflowed: false,
                failed: false,
            };
        let subtree = Subtree {
            nodes: List::new(arena.take(&[variables.min(TREE_VARIABLES)])),
            costs: List::new(arena.take(&[labels.min(TREE_LABELS).max(spec.max_labels)])),
            marks: arena.take(&[variables]),
        };
        Self {
            model,
            dual,
            domains,
            subtree,
            best: arena.take(&[variables]),
            trial: arena.take(&[variables]),
            spare: &mut [],
            choices: 0,
            stale: Stale::Structure,
            root_cursor: 0,
            fitted: 0,
            survey: Default::default(),
            progress: Default::default(),
            sweep: Default::default(),
            task: Default::default(),
        }
    }
}
