//! Long sums of floats, kept in `f64` without a call to its software routines for each term.

use core::ops::AddAssign;

use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;
use crate::numeric::scalar::two_sum;
use crate::numeric::simd::HAS_VECTORS;

/// A sum in `S`, which is `f64` or an `Enclosure`.
///
/// A processor with no vectors seldom has `f64` either. There, `f32` terms wait in a pair of `f32`s
/// for as long as that holds their sum exactly. `S` gets at most two more additions than there are terms.
#[derive(Clone, Copy, Default)]
pub(crate) struct Accumulator<S> {
    pub settled: S,
    waiting: [f32; 2],
}

impl<S: Copy + AddAssign<f64>> Accumulator<S> {
    #[inline(always)]
    pub fn add<T: Real>(&mut self, term: T) {
        if HAS_VECTORS || size_of::<T>() > size_of::<f32>() {
            self.settled += term.wide();
        } else {
            self.defer(term.wide() as f32);
        }
    }

    fn defer(&mut self, term: f32) {
        let (high, error) = two_sum(self.waiting[0], term);
        let (low, lost) = two_sum(self.waiting[1], error);
        // After an overflow or an infinity, `lost` is NaN.
        if lost == 0.0 {
            self.waiting = [high, low];
        } else {
            *self = Self { settled: self.total(), waiting: [term, 0.0] };
        }
    }

    #[inline]
    pub fn total(&self) -> S {
        let mut total = self.settled;
        for part in self.waiting.into_iter().filter(|&part| (!HAS_VECTORS || cfg!(test)) && part != 0.0) {
            total += part.into();
        }
        total
    }
}

impl Accumulator<Enclosure> {
    #[inline(always)]
    pub fn add_product<T: Real>(&mut self, weight: T, cost: T) {
        if size_of::<T>() > size_of::<f32>() {
            self.settled += Enclosure::exact(weight.wide()) * cost.wide();
        } else if HAS_VECTORS || !self.defer_product(weight.wide() as f32, cost.wide() as f32) {
            // The product has at most 48 significant bits, so it is exact.
            self.settled += weight.wide() * cost.wide();
        }
    }

    /// Adds the product if either factor has at most 12 significant bits, as a small integer has.
    /// Its products with the two halves of the other are then exact, away from the ends of the range.
    fn defer_product(&mut self, a: f32, b: f32) -> bool {
        let upper_half = |value: f32| f32::from_bits(value.to_bits() & !0xfff);
        let (short, long) = if upper_half(a) == a { (a, b) } else { (b, a) };
        let splits = upper_half(short) == short && (1e-20..1e30).contains(&(a * b).abs());
        if splits {
            self.defer(short * upper_half(long));
            self.defer(short * (long - upper_half(long)));
        }
        splits
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::mix;

    #[test]
    fn deferred_terms_lose_nothing() {
        for scales in [1, 8, 30, 90] {
            let (mut sum, mut truth) = (Accumulator::<Enclosure>::default(), 0i128);
            for index in 0..2000 {
                let term = i128::from(mix(1, index) as i32 >> 8) << (mix(2, index) % scales);
                sum.defer(term as f32);
                truth += term;
                let found = sum.total();
                assert!(found.lower() as i128 <= truth && truth <= found.upper() as i128);
                assert!(scales > 8 || (sum.settled.upper() == 0.0 && found.is_exact()));
            }
        }
    }

    #[test]
    fn deferred_products_are_exact() {
        let mut deferred = 0;
        for index in 0..4000 {
            let long = f32::from_bits(mix(3, index) as u32);
            let short = f32::from_bits(mix(4, index) as u32 & u32::MAX << (10 + index % 4));
            let mut sum = Accumulator::<Enclosure>::default();
            if sum.defer_product(long, short) {
                let product = f64::from(long) * f64::from(short);
                assert_eq!((sum.total().lower(), sum.total().upper()), (product, product));
                deferred += 1;
            }
        }
        assert!(deferred > 1000);
    }

    #[test]
    fn deferred_terms_pass_the_range_of_f32() {
        let mut sum = Accumulator::<f64>::default();
        (0..3).for_each(|_| sum.defer(f32::MAX));
        assert_eq!(sum.total(), 3.0 * f64::from(f32::MAX));
        [f32::INFINITY, 1.0].into_iter().for_each(|term| sum.defer(term));
        assert_eq!(sum.total(), f64::INFINITY);
    }
}
