//! The smoothed dual, in which each minimum of the dual is a soft one:
//!
//! ```text
//! soft minimum = -temperature * ln sum exp(-cost / temperature)
//! ```
//!
//! See Meshi, Jaakkola and Globerson, "Convergence rate analysis of MAP coordinate minimization
//! algorithms", whose tau is the inverse of the temperature.

use crate::graph::lp::memory::Relaxation;
use crate::graph::lp::state::State;
use crate::graph::lp::terms::Term;
use crate::graph::rows::minimum;
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::scalar::larger;
use crate::numeric::vector::sum;

/// The first temperature, as a share of the scale.
pub(crate) const FIRST_TEMPERATURE: f64 = 0.1;

#[derive(Clone, Copy)]
pub(crate) struct Softness<T> {
    pub temperature: T,
    rate: T,
    /// A cost this far above the least is lost in the rounding of their sum.
    pub reach: T,
}

impl<T: Real> Softness<T> {
    pub fn of(state: &State) -> Self {
        let temperature = T::narrow(state.step);
        let reach = temperature * if size_of::<T>() == 4 { 17.0 } else { 37.0 }.into();
        Self { temperature, rate: T::ONE / temperature, reach }
    }

    /// The weight of a cost that is `excess` above the least. NaN has none.
    #[inline]
    pub fn weight(self, excess: T) -> T {
        if excess == T::ZERO {
            T::ONE
        } else if excess < self.reach {
            (-excess * self.rate).exp()
        } else {
            T::ZERO
        }
    }

    /// The soft minimum of costs, from their least and the sum of their weights.
    pub fn lower(self, lowest: T, weights: T) -> T {
        if weights > T::ONE { lowest - self.temperature * weights.ln() } else { lowest }
    }

    /// The soft minimum of all costs but one, which is lost.
    pub fn minimum_without(self, costs: &mut [T], skipped: usize) -> T {
        costs.set(skipped, T::INFINITY);
        let lowest = minimum(costs);
        self.lower(lowest, sum(costs.iter().map(|&cost| self.weight(cost - lowest))))
    }
}

/// Leaves the slope of the term's soft minimum, a distribution, in `table`.
pub(crate) fn soft_marginal<T: Real>(relaxation: &mut Relaxation<T>, term: &Term<T>) {
    relaxation.reparameterise(term);
    let (table, softness) = (term.within(relaxation.table), Softness::of(relaxation.state));
    let (lowest, mut total) = (minimum(table), T::ZERO);
    for value in table.iter_mut() {
        *value = softness.weight(*value - lowest);
        total += *value;
    }
    let share = if total > T::ZERO { T::ONE / total } else { T::ZERO };
    table.iter_mut().for_each(|value| *value *= share);
}

/// Lowers the temperature once the smoothing costs more than the disagreement that is left, and says
/// whether it did. Lower than the tolerance needs, it would only slow the marginals down.
pub(crate) fn cool(state: &mut State) -> bool {
    let smoothing = state.assessment.lagrangian - state.convergence.latest;
    let is_due =
        0.25 * larger(state.scale * state.assessment.disagreement, state.convergence.tolerance) < smoothing;
    if is_due {
        state.step *= 0.5;
    }
    is_due
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_soft_minimum_is_the_log_sum_of_exponentials() {
        let mut state = State::new(0);
        state.step = 0.5;
        let soft =
            Softness::of(&state).minimum_without(&mut [1e3 + 1.0, -7.0, 1e3, f64::INFINITY, 1e3 + 0.25], 1);
        assert!((soft - (1e3 - 0.5 * (1.0 + libm::exp(-2.0) + libm::exp(-0.5)).ln())).abs() < 1e-12);
    }
}
