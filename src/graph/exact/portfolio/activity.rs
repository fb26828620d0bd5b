//! What the portfolio's activities share, and what each must provide.

use crate::graph::context::Context;
use crate::graph::exact::search::tree::Search;
use crate::graph::exact::spare::Spare;
use crate::graph::exact::tightening::batches::Tightening;
use crate::graph::meter::Flow;
use crate::graph::progress::Progress;
use crate::numeric::real::Real;

/// The presolved problem, and what stands on it in the stack.
#[derive(Clone, Copy)]
pub(crate) struct Base {
    /// Where the presolved subproblem starts and ends.
    pub at: u64,
    pub end: u64,
    /// The copy for cutting planes comes next, while they gain anything.
    pub tightening: Option<Tightening>,
    /// The search's nodes start here.
    pub nodes: u64,
    pub search: Search,
    /// Whether the search is eliminating every variable, which will end the solve.
    pub is_eliminating: bool,
}

impl Base {
    /// See [`Search::restart`].
    pub fn restart_search(&mut self, seed: Option<u64>) {
        self.search.restart(self.at, self.nodes, seed);
    }
}

/// What an activity may use in one time slice.
pub(crate) struct Slice<'b> {
    pub base: &'b mut Base,
    /// The stack is free from here on.
    pub free: u64,
    /// What the activity has been charged so far.
    pub charged: u64,
}

/// How a time slice ended.
pub(crate) enum Ending {
    /// With this charge: its work, times a factor that is larger the less it has helped.
    Charge(u64),
    /// Nothing is left under the limit.
    Exhausted,
    /// The base has lost so many labels that it should be presolved again.
    Shrunk,
    OutOfMemory,
}

/// A way to close the gap, which can work in short slices.
///
/// It adds its work to `context.meter.progress`, and is charged about `tuning::SEARCH_CHARGE` times that for a
/// share like the search's. To offer a labelling it writes `context.primal.trial()`, calls `queue_offer` or
/// `queue_improvement` there, and ends its slice. The portfolio evaluates it before the next slice.
pub(crate) trait Activity<T: Real> {
    /// Called when there is a new base.
    fn restart(&mut self, _: &Progress) {}

    /// It must not change while a slice is stopped, so that the same activity resumes.
    fn is_ready(&self, base: &Base, progress: &Progress) -> bool;

    /// One slice. After a stop it is called again, before any other activity.
    fn run(&mut self, context: &mut Context<T>, spare: &mut Spare, slice: Slice) -> Flow<Ending>;

    /// Called after every activity's slice.
    fn review(&mut self, _: &mut Base, _stack: &mut [u8], _: &Progress) -> Flow {
        Ok(())
    }
}
