//! Gradient ascent on the smoothed dual, plain or with FISTA's momentum: Algorithms 1 and 2 in the
//! supplement to Meshi, Jaakkola and Globerson, "Convergence rate analysis of MAP coordinate
//! minimization algorithms".
//!
//! Each message has its own Lipschitz constant, `(degree + arity) / (2 * temperature)`, and the
//! momentum starts again whenever it points downhill.

use super::soft::{FIRST_TEMPERATURE, cool, soft_marginal};
use crate::graph::lp::memory::Relaxation;
use crate::graph::lp::state::{Momentum, State};
use crate::graph::lp::steps::LpMethod;
use crate::graph::lp::terms::Term;
use crate::numeric::real::Real;
use crate::numeric::vector::count;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Gradient {
    Plain,
    Accelerated,
}

impl<T: Real> LpMethod<T> for Gradient {
    fn first_step(&self) -> f64 {
        FIRST_TEMPERATURE
    }

    fn estimate(&self, relaxation: &mut Relaxation<T>, term: &Term<T>) {
        soft_marginal(relaxation, term);
    }

    /// `messages` is the point ahead, and `offer` the iterate.
    fn update(&self, relaxation: &mut Relaxation<T>, term: &Term<T>) -> usize {
        soft_marginal(relaxation, term);
        let Some(tuples) = term.factor else {
            relaxation.keep_marginal(term);
            return term.work(relaxation.model);
        };
        relaxation.compare(&tuples);
        let (temperature, share) =
            (T::narrow(relaxation.state.step), T::narrow(relaxation.state.momentum.share));
        let arity = count::<T>(tuples.arity());
        let mut along = T::ZERO;
        for axis in tuples.axes() {
            let step = (temperature + temperature) / (relaxation.degree(axis.member) + arity);
            let (ahead, iterate) =
                (axis.member.of_mut(relaxation.messages), axis.member.of_mut(relaxation.offer));
            for ((ahead, iterate), &slope) in ahead.iter_mut().zip(iterate).zip(axis.of(relaxation.sums)) {
                if *ahead > T::NEG_INFINITY {
                    let new = *ahead + step * slope;
                    along += slope * (new - *iterate);
                    (*ahead, *iterate) = (new + share * (new - *iterate), new);
                }
            }
        }
        relaxation.state.momentum.slope += along.wide();
        2 * term.work(relaxation.model)
    }

    fn end_sweep(&self, state: &mut State) {
        let Momentum { age, slope, .. } = state.momentum;
        state.momentum = Momentum::default();
        if *self == Self::Accelerated && slope > 0.0 {
            let next = 0.5 + libm::sqrt(0.25 + (age + 1.0) * (age + 1.0));
            state.momentum = Momentum { share: age / next, age: next - 1.0, slope: 0.0 };
        }
    }

    fn adapt(&self, state: &mut State) -> bool {
        cool(state);
        false
    }
}
