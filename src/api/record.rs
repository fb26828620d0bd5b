//! What every iterative solver keeps of its run: the best objective and bound, and the two tests for a
//! stall. The thresholds of those tests belong to each solver.

use bytemuck::{Pod, Zeroable};

use super::report::{Report, Status};

/// The best objective and the best bound so far, and the effort that they took.
#[derive(Clone, Copy)]
pub(crate) struct Record {
    pub objective: f64,
    pub bound: f64,
    pub iterations: u64,
    pub work: u64,
    /// Whether a full store has cost some progress.
    pub degraded: bool,
}

impl Record {
    /// Nothing is known yet.
    pub const NEW: Self =
        Self { objective: f64::INFINITY, bound: f64::NEG_INFINITY, iterations: 0, work: 0, degraded: false };

    /// Notes an objective that was rounded up, and says whether it is better than all before.
    pub fn lower_objective(&mut self, objective: f64) -> bool {
        let is_better = objective < self.objective;
        if is_better {
            self.objective = objective;
        }
        is_better
    }

    /// Notes a bound that was rounded down, and says whether it is better than all before. One that has
    /// overflowed proves nothing, so a proof of infeasibility sets the field itself.
    pub fn raise_bound(&mut self, bound: f64) -> bool {
        let is_better = bound.is_finite() && bound > self.bound;
        if is_better {
            self.bound = bound;
        }
        is_better
    }

    /// The absolute gap.
    pub fn gap(&self) -> f64 {
        self.objective - self.bound
    }

    pub fn report(&self, status: Status) -> Report {
        let report = Report::new(status, self.objective, self.bound, self.iterations, self.work);
        Report { degraded: self.degraded, ..report }
    }

    /// A window that opens now.
    pub fn window(&self) -> StallWindow {
        StallWindow { iterations: self.iterations, objective: self.objective, bound: self.bound }
    }
}

impl Default for Record {
    fn default() -> Self {
        Self::NEW
    }
}

/// The stall test that compares the two ends of a window of iterations. It holds the values at the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StallWindow {
    pub iterations: u64,
    pub objective: f64,
    pub bound: f64,
}

impl StallWindow {
    /// Once the window has lasted for `length` iterations, returns its start and opens the next one `now`.
    /// A length of `self.iterations` doubles the run with each window.
    pub fn close(&mut self, now: Self, length: u64) -> Option<Self> {
        (now.iterations >= self.iterations + length).then(|| core::mem::replace(self, now))
    }
}

/// The stall test that counts the iterations since the gap last shrank by some share.
#[derive(Clone, Copy)]
pub(crate) struct LastProgress {
    pub iteration: u64,
    pub gap: f64,
}

impl LastProgress {
    pub const NEW: Self = Self { iteration: 0, gap: f64::INFINITY };

    /// Notes the `gap` at this `iteration`, and says whether it has lost `share` of that of the last progress.
    pub fn note(&mut self, iteration: u64, gap: f64, share: f64) -> bool {
        let is_progress = gap < (1.0 - share) * self.gap;
        if is_progress {
            *self = Self { iteration, gap };
        }
        is_progress
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_better_values_enter_the_report() {
        let mut record = Record { iterations: 3, work: 40, degraded: true, ..Record::NEW };
        let lowered = [f64::NAN, 5.0, 6.0, 5.0, 4.0].map(|objective| record.lower_objective(objective));
        assert_eq!(lowered, [false, true, false, false, true]);
        let raised = [1.0, f64::INFINITY, f64::NAN, 0.0, 3.0].map(|bound| record.raise_bound(bound));
        assert_eq!(raised, [true, false, false, false, true]);
        let Report { objective, bound, gap, iterations, work, degraded, .. } = record.report(Status::Limit);
        assert_eq!((objective, bound, gap, iterations, work, degraded), (4.0, 3.0, 0.25, 3, 40, true));
    }

    #[test]
    fn a_window_as_long_as_the_run_so_far_doubles_it() {
        let mut window = Record::NEW.window();
        let mut ends = (1..=40).filter_map(|iterations| {
            let now = Record { iterations, bound: iterations as f64, ..Record::NEW }.window();
            window.close(now, window.iterations.max(4)).map(|start| (start.bound, iterations))
        });
        assert!(ends.by_ref().eq([(f64::NEG_INFINITY, 4), (4.0, 8), (8.0, 16), (16.0, 32)]));
    }

    #[test]
    fn small_gains_add_up_to_progress() {
        let mut last = LastProgress::NEW;
        let noted =
            [(1, 100.0), (2, 95.0), (3, 91.0), (4, 89.0), (5, 85.0)].map(|(at, gap)| last.note(at, gap, 0.1));
        assert_eq!((noted, last.iteration), ([true, false, false, true, false], 4));
    }
}
