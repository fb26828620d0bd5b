//! What the replies so far have established.

use super::scale::Sizes;
use crate::api::record::{LastProgress, Record};
use crate::api::report::Status;
use crate::bundle::model::store::Store;
use crate::numeric::real::Real;

/// A change of less than this share is not progress.
pub(crate) const MIN_PROGRESS: f64 = 1e-3;

#[derive(Clone, Copy)]
pub(crate) struct Progress {
    pub record: Record,
    /// The highest objective at any point. A constant in `f` raises it as much as the best.
    pub highest: f64,
    pub sizes: Sizes,
    /// The decrease that a method without a bound still expects, and the most that its cuts allow nearby.
    pub predicted: f64,
    pub within_reach: f64,
    pub outcome: Option<Status>,
    pub last: LastProgress,
    /// The latest replies since then that the model already knew.
    pub repeats: u64,
}

impl Progress {
    pub const NEW: Self = Self {
        record: Record::NEW,
        highest: f64::NEG_INFINITY,
        sizes: Sizes::NEW,
        predicted: f64::INFINITY,
        within_reach: f64::INFINITY,
        outcome: None,
        last: LastProgress::NEW,
        repeats: 0,
    };

    pub fn count_reply(&mut self, was_known: bool) {
        self.record.iterations += 1;
        self.repeats = if was_known { self.repeats + 1 } else { 0 };
    }

    /// Takes the `bound` that the weights in `store` prove.
    pub fn raise_bound<T: Real>(&mut self, bound: f64, store: &mut Store<T>) {
        if self.record.raise_bound(bound) {
            store.keep_proof();
        }
        self.note_gap(self.record.gap());
    }

    /// Notes how much is left to gain, which is progress if it has fallen enough.
    pub fn note_gap(&mut self, gap: f64) {
        if self.last.note(self.record.iterations, gap, MIN_PROGRESS) {
            self.repeats = 0;
        }
    }

    /// Counts this iteration as progress, whatever the `gap`.
    pub fn note_progress(&mut self, gap: f64) {
        (self.last, self.repeats) = (LastProgress { iteration: self.record.iterations, gap }, 0);
    }
}
