//! Edge weights that fall where a guide image has contrast:
//!
//! ```text
//! w_pq = exp(-|I_p - I_q|^2 / (2 sigma^2)) / distance(p, q)
//! ```
//!
//! from Boykov and Jolly, "Interactive graph cuts" (2001). By default `sigma^2` is the mean of `|I_p - I_q|^2`
//! over all edges, as in Rother, Kolmogorov and Blake, "GrabCut" (2004).

use super::cost::Cost;
use super::lattice::{Lattice, RUN, Run};
use super::spec::CostType;
use crate::error::{Error, ErrorKind, Result, cause};
use crate::memory::slices::{Access, span_mut};
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::gather;

/// The squares of larger values could overflow `f32`.
const LARGEST_VALUE: f32 = 1e15;
/// Weights stop falling at `exp` of minus this. A weight of 0 would remove the pairs that a table forbids.
const LARGEST_POWER: f32 = 16.0;
/// No weight is lighter or heavier.
pub(crate) const GUIDE_RANGE: [f32; 2] = [6e-8, 1.0];

/// An image whose strides have been checked.
pub(crate) struct Guide<'a, C> {
    pub data: &'a [C],
    pub strides: [usize; 3],
    pub channels: usize,
}

impl<C: Cost> Guide<'_, C> {
    pub fn check(&self, lattice: &Lattice) -> Result<()> {
        let [row, column, channel] = self.strides;
        for run in lattice.runs().take_while(|_| C::TYPE == CostType::F32) {
            for start in (0..self.channels).map(|index| run.start(row, column) + index * channel) {
                for index in (0..run.length).map(|cell| start + cell * column) {
                    let value: f32 = self.data.at(index).into();
                    if value.is_nan() {
                        return Err(
                            Error::new(ErrorKind::NotANumber, cause!("a guide's value is NaN")).at(index)
                        );
                    } else if value.abs() > LARGEST_VALUE {
                        let large = cause!("a guide's value is infinite, or past 1e15");
                        return Err(Error::new(ErrorKind::Argument, large).at(index));
                    }
                }
            }
        }
        Ok(())
    }

    /// The mean squared difference across an edge; 0 if there is none.
    pub fn mean_square(&self, lattice: &Lattice) -> f64 {
        let (mut sum, mut count, mut squares) = (0.0, 0u64, [0.0; RUN]);
        lattice.for_each_edge(|_, ends| {
            let squares = span_mut(&mut squares, 0, ends[0].length);
            self.squares(ends, squares);
            sum += squares.iter().map(|&square| f64::from(square)).sum::<f64>();
            count += squares.len() as u64;
        });
        sum / count.max(1) as f64
    }

    /// Writes the weights of a run of edges on this `side`.
    pub fn weights(&self, lattice: &Lattice, side: usize, ends: [Run; 2], variance: f64, out: &mut [f32]) {
        self.squares(ends, out);
        let axes = lattice.offset(side).iter().filter(|&&step| step != 0).count();
        let inverse_distance = [1.0, core::f32::consts::FRAC_1_SQRT_2, 0.577_350_26].at(axes - 1);
        let rate = smaller(0.5 / variance, f32::MAX.into()) as f32;
        for weight in out {
            *weight =
                inverse_distance * decay(smaller(*weight * larger(rate, f32::MIN_POSITIVE), LARGEST_POWER));
        }
    }

    fn squares(&self, ends: [Run; 2], out: &mut [f32]) {
        let [row, column, channel] = self.strides;
        let mut values = [[0f32; RUN]; 2];
        out.fill(0.0);
        for offset in (0..self.channels).map(|index| index * channel) {
            for (values, run) in values.iter_mut().zip(ends) {
                gather(
                    span_mut(values, 0, run.length),
                    self.data,
                    run.start(row, column) + offset,
                    column,
                    Into::into,
                );
            }
            for (out, (a, b)) in out.iter_mut().zip(values[0].iter().zip(&values[1])) {
                *out += (a - b) * (a - b);
            }
        }
    }
}

/// `exp(-power)` up to `LARGEST_POWER`. Unlike `libm`'s, it vectorises and needs no `f64`.
#[inline(always)]
fn decay(power: f32) -> f32 {
    /// Adding this rounds to an integer, and leaves it in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    let rounded = power * core::f32::consts::LOG2_E + ROUNDER;
    let rest = (rounded - ROUNDER) * core::f32::consts::LN_2 - power;
    let series =
        [6.0, 5.0, 4.0, 3.0, 2.0, 1.0].into_iter().fold(1.0, |sum, n: f32| 1.0 + sum * rest * n.recip());
    series * f32::from_bits((127 - (rounded.to_bits() & 63)) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_decay_is_the_exponential_and_stays_in_its_range() {
        for power in (0..=16_000).map(|step| step as f32 * LARGEST_POWER / 16_000.0) {
            assert!((f64::from(decay(power)) / f64::from(-power).exp() - 1.0).abs() < 2e-6, "{power}");
            assert!(GUIDE_RANGE[0] <= decay(power) / 3f32.sqrt() && decay(power) <= GUIDE_RANGE[1]);
        }
    }
}
