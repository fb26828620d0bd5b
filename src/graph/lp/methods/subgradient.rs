//! Subgradient ascent on the dual, as in section 1.2.4 of Meshi, "Efficient methods for learning and
//! inference in structured output prediction".
//!
//! Each term takes its cheapest label or tuple, and a message moves where two disagree. The step
//! shrinks when the bound stops rising, and the marginals are a running mean of what was taken.

use crate::graph::lp::memory::Relaxation;
use crate::graph::lp::state::State;
use crate::graph::lp::steps::LpMethod;
use crate::graph::lp::terms::Term;
use crate::graph::rows::{minimum, update};
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::vector::{copy, count};

pub(crate) struct Subgradient;

/// Leaves in `table` a 1 at the term's least cost.
fn choose<T: Real>(relaxation: &mut Relaxation<T>, term: &Term<T>) {
    relaxation.reparameterise(term);
    let table = term.within(relaxation.table);
    let lowest = minimum(table);
    let place = table.iter().position(|&cost| cost == lowest).unwrap_or(0);
    table.fill(T::ZERO);
    table.set(place, T::ONE);
}

impl<T: Real> LpMethod<T> for Subgradient {
    fn first_step(&self) -> f64 {
        0.1
    }

    fn estimate(&self, relaxation: &mut Relaxation<T>, term: &Term<T>) {
        copy(relaxation.table, term.of(relaxation.primal));
    }

    fn prime(&self, relaxation: &mut Relaxation<T>, term: &Term<T>) -> usize {
        choose(relaxation, term);
        copy(term.of(relaxation.primal), relaxation.table);
        term.work(relaxation.model)
    }

    fn update(&self, relaxation: &mut Relaxation<T>, term: &Term<T>) -> usize {
        choose(relaxation, term);
        // The mean is mostly of the last quarter of the sweeps.
        let share = T::ONE / count(4 + 4 * relaxation.state.convergence.iterations as usize);
        let taken = term.within(relaxation.table);
        update(term.of(relaxation.primal), taken, |mean, taken| mean + share * (taken - mean));
        let Some(tuples) = term.factor else {
            relaxation.keep_marginal(term);
            return term.work(relaxation.model);
        };
        relaxation.compare(&tuples);
        for axis in tuples.axes() {
            let step = T::narrow(relaxation.state.step) / (relaxation.degree(axis.member) + T::ONE);
            let message = axis.member.of_mut(relaxation.messages);
            update(message, axis.of(relaxation.sums), |message, slope| message + step * slope);
            // The iterates zigzag, and their recent mean has a better bound.
            let blend = |mean: T, message: T| mean * 0.875.into() + message * 0.125.into();
            update(axis.member.of_mut(relaxation.offer), message, blend);
        }
        2 * term.work(relaxation.model)
    }

    /// The later a cut comes, the less it takes.
    fn adapt(&self, state: &mut State) -> bool {
        if state.convergence.latest < state.convergence.peak {
            state.step *= 1.0 - 1.0 / (4.0 + state.convergence.iterations as f64 * 0.125);
        }
        false
    }
}
