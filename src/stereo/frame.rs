//! Takes a whole frame through the pipeline, within a budget.

use super::solver::{Progress, Stereo};
use crate::api::budget::Budget;
use crate::api::report::Report;
use crate::api::view::Volume;
use crate::error::Result;
use crate::stereo::pipeline::features::{Images, Pair, Sample};
use crate::stereo::pipeline::matcher::Given;
use crate::stereo::pipeline::output::Outputs;

impl Stereo<'_> {
    /// Matches a frame: the left and right images, each height x width x channels. It drops any frame
    /// that was being pushed, and the next push starts a new one.
    ///
    /// Of the budget it reads the threads, the limit on work and the stop callback. A unit of work is one
    /// label of one pixel in one sweep. If the budget ends first, the status is
    /// [`Limit`](crate::Status::Limit), and the rows that were not finished have no match and label 0.
    pub fn solve<S: Sample>(
        &mut self,
        images: [Volume<S>; 2],
        budget: Budget,
        outputs: Outputs,
    ) -> Result<Report> {
        self.solve_frame(&Pair::new(images, &self.spec, self.spec.height)?, None, budget, outputs)
    }

    pub(super) fn solve_frame(
        &mut self,
        images: &dyn Images,
        given: Given,
        mut budget: Budget,
        mut outputs: Outputs,
    ) -> Result<Report> {
        budget.check()?;
        outputs.check(&self.spec, self.spec.height)?;
        self.reset();
        #[cfg(feature = "std")]
        let is_done = self.solve_in_parallel(images, given, &mut budget, &mut outputs);
        #[cfg(not(feature = "std"))]
        let is_done = false;
        let height = self.spec.height;
        let mut stop = |progress: &Progress| {
            progress.work >= budget.work
                || (budget.stop.is_some() && budget.interrupted(&progress.report(height)))
        };
        while !is_done && self.progress.popped < height {
            let y = self.progress.popped;
            if self.is_ready() {
                outputs.write(&self.spec, y, y, self.filter.finished(y));
                self.progress.popped += 1;
            } else if self.advance(images, self.progress.pushed, given, &mut stop).is_none() {
                break;
            }
        }
        let report = self.report();
        if self.progress.popped < height {
            let unmatched = self.filter.unmatched();
            (self.progress.popped..height).for_each(|y| outputs.write(&self.spec, y, y, unmatched));
        }
        self.reset();
        report.checked(self.set_up)
    }
}
