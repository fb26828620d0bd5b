//! What each LP method provides.

use super::memory::Relaxation;
use super::state::State;
use super::terms::Term;
use crate::numeric::real::Real;

pub(crate) trait LpMethod<T: Real>: Sync {
    /// The first `step`, as a share of the scale.
    fn first_step(&self) -> f64;

    /// Leaves in `table` the method's own marginal of a term. Those of two terms need not agree.
    fn estimate(&self, relaxation: &mut Relaxation<T>, term: &Term<T>);

    /// Sets up the method's own arrays for one term. Returns the work.
    fn prime(&self, _: &mut Relaxation<T>, _: &Term<T>) -> usize {
        0
    }

    /// One term's share of a sweep, which must keep `offer` up to date. Returns the work.
    fn update(&self, relaxation: &mut Relaxation<T>, term: &Term<T>) -> usize;

    fn end_sweep(&self, _: &mut State) {}

    /// Changes the `step` after an iteration. True if the terms must be primed again.
    fn adapt(&self, state: &mut State) -> bool;
}
