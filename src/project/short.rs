//! The trimming threshold of a few values, where the search's bookkeeping would be most of the work.
//!
//! This is Newton's method again, on depths below the largest value. No term is negative, so
//! nothing cancels and a plain sum will do.

use super::{Options, Outcome};
use crate::api::report::Status;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};

pub(super) const LONGEST: usize = 16;

/// Gives nothing for input that is long, invalid or extreme, which is left to the search.
#[inline]
pub(super) fn threshold<T: Real>(values: &[T], amount: T, options: Options<T>) -> Option<Outcome<T>> {
    if values.len() > LONGEST || amount < T::ZERO || options.warm_start().is_err() {
        return None;
    }
    // NaN becomes +inf, and the threshold is then not finite.
    let largest = values.iter().fold(-T::INFINITY, |most, &value| larger(most, smaller(value, T::INFINITY)));
    let mut depth = amount;
    for step in 0..options.newton_steps {
        let (mut sum, mut count) = (amount, T::ZERO);
        for &value in values {
            let is_clipped = largest - value <= depth;
            sum += if is_clipped { largest - value } else { T::ZERO };
            count += if is_clipped { T::ONE } else { T::ZERO };
        }
        let next = sum / count;
        if next < depth {
            depth = next;
            continue;
        }
        let outcome = Outcome { status: Status::Optimal, multiplier: largest - next, passes: step + 2 };
        return outcome.multiplier.is_finite().then_some(outcome);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::uniform;

    #[test]
    fn the_threshold_takes_the_amount_off() {
        for (length, amount) in
            (1..=LONGEST).flat_map(|length| [0.0, 0.3, 50.0].map(|amount| (length, amount)))
        {
            let values = &uniform::<LONGEST>(length as u64)[..length];
            let threshold = threshold(values, amount, Options::new()).unwrap().multiplier;
            let taken: f64 = values.iter().map(|value| (value - threshold).max(0.0)).sum();
            assert!((taken - amount).abs() < 1e-12);
        }
    }
}
