//! Shares work among activities. The one that has been charged least goes next, so an activity that is
//! charged twice its work gets half the share.

use crate::memory::slices::Access;

#[derive(Clone, Copy)]
pub(crate) struct Scheduler<const N: usize> {
    charged: [u64; N],
}

impl<const N: usize> Scheduler<N> {
    pub const NEW: Self = Self { charged: [0; N] };

    /// Ties go to the first.
    pub fn next(&self, is_ready: impl Fn(usize) -> bool) -> Option<usize> {
        (0..N).filter(|&activity| is_ready(activity)).min_by_key(|&activity| self.charged(activity))
    }

    pub fn charged(&self, activity: usize) -> u64 {
        self.charged.at(activity)
    }

    pub fn charge(&mut self, activity: usize, amount: u64) {
        let total = self.charged(activity) + amount;
        self.charged.set(activity, total);
    }

    /// Brings all even with an activity that has run alone, so that the others do not now shut it out.
    pub fn catch_up_with(&mut self, activity: usize) {
        self.charged = [self.charged(activity); N];
    }
}
