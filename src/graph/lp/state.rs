//! Where an LP method has come to. Its arrays are apart, in the spare memory.

use super::convergence::{Assessment, Convergence};
use crate::numeric::random::mix;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    /// An iteration of message passing, and then the test of whether to take another.
    WarmUp(WarmUp),
    TestWarmUp(WarmUp),
    /// Copying the graph's costs and messages.
    Load,
    /// Setting up the method's own arrays: the first time, and after its step has changed.
    Begin,
    Prime,
    Sweep,
    /// Finding the bound of the method's messages, which the graph holds meanwhile.
    Offer,
    Assess,
}

/// Sequential passing makes the easy progress. It leaves ties in every factor, which star updates break.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WarmUp {
    Trws,
    Star,
}

impl Phase {
    pub fn has_marginals(self) -> bool {
        matches!(self, Self::Prime | Self::Sweep | Self::Offer | Self::Assess)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct State {
    pub phase: Phase,
    /// The sweeps done in this phase.
    pub sweeps: u32,
    /// The next term of a pass, and its place among all labels and tuples.
    pub term: usize,
    pub place: usize,
    seed: u64,
    /// How many random numbers have been drawn.
    draws: u64,
    /// How many costs have been offered as samples.
    pub sampled: usize,
    /// About how far a message is from the optimum at the start.
    pub scale: f64,
    /// The penalty, the temperature or the step length. Each is a cost.
    pub step: f64,
    pub convergence: Convergence,
    pub assessment: Assessment,
    pub epoch: Epoch,
    pub momentum: Momentum,
}

impl State {
    pub fn new(seed: u64) -> Self {
        Self {
            phase: Phase::WarmUp(WarmUp::Trws),
            sweeps: 0,
            term: 0,
            place: 0,
            seed,
            draws: 0,
            sampled: 0,
            scale: 0.0,
            step: 0.0,
            convergence: Convergence::NEW,
            assessment: Assessment::default(),
            epoch: Epoch::default(),
            momentum: Momentum::default(),
        }
    }

    /// Starts again from the graph's messages. The random numbers follow on.
    pub fn restart(&mut self) {
        let best = self.convergence.best;
        *self = Self { phase: Phase::Load, draws: self.draws, ..Self::new(self.seed) };
        self.convergence.best = best;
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

/// ADMM's sweeps since its last restart. Distances are squared, with messages in units of the penalty.
#[derive(Clone, Copy, Default)]
pub(crate) struct Epoch {
    pub is_ending: bool,
    pub sweeps: u64,
    pub earlier_sweeps: u64,
    /// The length of the sweep under way, of the last, of the first, and of the last one tested.
    pub moving: f64,
    pub moved: f64,
    pub moved_first: f64,
    pub moved_before: f64,
    /// How far the marginals and the messages end from their anchors.
    pub primal_distance: f64,
    pub dual_distance: f64,
}

/// FISTA's momentum.
#[derive(Clone, Copy, Default)]
pub(crate) struct Momentum {
    /// The share of its last move that a message moves again.
    pub share: f64,
    /// The paper's alpha, less 1.
    pub age: f64,
    /// The slope along the move of this sweep.
    pub slope: f64,
}
