//! The best labelling so far.

use super::fuse::{Fusing, Fusion};
use crate::memory::fault::{Fault, OrBroken};
use crate::numeric::enclosure::Enclosure;
use crate::numeric::simd::Lanes;

pub(crate) struct Incumbent<'a> {
    pub labels: &'a mut [Lanes<u16>],
    /// Its cost, once a whole sweep has chosen labels for this problem.
    pub objective: Option<Enclosure>,
    /// How far another labelling has been fused into it, while that is under way between two sweeps.
    pub fusing: Option<Fusing>,
    patch: &'a mut [u64],
}

impl<'a> Incumbent<'a> {
    #[inline(always)]
    pub fn new(labels: &'a mut [Lanes<u16>], patch: &'a mut [u64]) -> Self {
        Self { labels, objective: None, fusing: None, patch }
    }

    /// Not below its cost; `+inf` if that is not known.
    pub fn cost(&self) -> f64 {
        self.objective.map_or(f64::INFINITY, Enclosure::upper)
    }

    /// The fusion with `other`, which must be under way.
    pub fn fusion<'f>(&'f mut self, other: &'f mut [Lanes<u16>]) -> core::result::Result<Fusion<'f>, Fault> {
        let (fusing, objective) = self.fusing.as_mut().zip(self.objective.as_mut()).or_fault()?;
        Ok(Fusion { fusing, best: self.labels, objective, other, patch: self.patch })
    }

    /// Takes a half-tried patch out of the labels for the time between two solves, or puts it back.
    #[inline(never)]
    pub fn exchange_patch(&mut self) {
        if let Some(fusing) = &self.fusing {
            fusing.exchange(self.labels, self.patch);
        }
    }
}
