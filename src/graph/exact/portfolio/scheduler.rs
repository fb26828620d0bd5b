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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_inverse_to_charges_among_those_that_are_ready() {
        let (mut scheduler, mut slices) = (Scheduler::<4>::NEW, [0; 4]);
        for _ in 0..700 {
            let next = scheduler.next(|activity| activity != 3).unwrap();
            scheduler.charge(next, 1 << next);
            slices[next] += 1;
        }
        assert_eq!(
            (slices, scheduler.next(|_| true), scheduler.next(|_| false)),
            ([400, 200, 100, 0], Some(3), None)
        );
        scheduler.catch_up_with(2);
        assert_eq!(scheduler.next(|_| true), Some(0));
    }
}
