//! Adds up the terms of a bound, so that the sum holds under rounding.

use crate::numeric::accumulator::Accumulator;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;

/// A sum of minima, and what to take off for its rounding.
#[derive(Clone, Copy, Default)]
pub(crate) struct BoundSum {
    sum: Accumulator<f64>,
    size: Accumulator<f64>,
    allowance: Accumulator<f64>,
    terms: u32,
    /// What was taken off the beliefs before their minima were found.
    pub bases: Accumulator<Enclosure>,
}

impl BoundSum {
    #[inline(always)]
    pub fn add<T: Real>(&mut self, term: T, allowance: T) {
        self.sum.add(term);
        self.size.add(term.abs());
        self.allowance.add(allowance);
        self.terms += 1;
    }

    /// Not above the true sum of terms in `T`, plus `constant`.
    pub fn lower<T: Real>(&self, constant: f64) -> f64 {
        let (sum, terms) = (self.sum.total(), f64::from(self.terms));
        if sum == f64::INFINITY {
            return sum;
        }
        let allowance = self.allowance.total() + terms * T::MIN_POSITIVE.wide();
        let summing = (self.size.total() + allowance) * (terms + 4.0) * f64::EPSILON;
        (self.bases.total() + constant + (sum - (allowance + summing))).lower()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::mix;

    #[test]
    fn the_sum_is_not_above_the_exact_one_when_terms_cancel() {
        for seed in 0..50 {
            let (mut sum, mut exact) = (BoundSum::default(), 0i128);
            for index in 0..200 {
                let term = (mix(seed, index) as i64 >> (index % 60)) as f64;
                sum.add(term, 0.0);
                exact += term as i128;
            }
            let lower = sum.lower::<f64>(0.0);
            assert!(lower as i128 <= exact && exact as f64 - lower < 1e-11 * i64::MAX as f64);
        }
    }
}
