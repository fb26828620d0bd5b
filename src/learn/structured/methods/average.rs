//! Polynomial-decay averaging of the iterates.

use std::vec::Vec;

/// It forgets the poor first iterates, and still averages over most of the run.
pub const USUAL_POWER: f64 = 3.0;

/// A mean of iterates in which the later count for more.
pub(crate) struct Average {
    pub weights: Vec<f64>,
    count: f64,
    /// The iterate at step `t` counts in proportion to about `t` to this power.
    power: f64,
}

impl Average {
    pub fn new(start: &[f64], power: f64) -> Self {
        Self { weights: start.to_vec(), count: 0.0, power }
    }

    /// Rounding keeps ties, signs and frozen values, since a step is between two equal or same-signed numbers.
    pub fn add(&mut self, weights: &[f64]) {
        self.count += 1.0;
        let share = (self.power + 1.0) / (self.count + self.power);
        self.weights.iter_mut().zip(weights).for_each(|(mean, weight)| *mean += share * (weight - *mean));
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::learn::testing::assert_near;

    #[test]
    fn a_power_of_0_gives_the_mean_and_one_of_1_weighs_by_the_step() {
        for (power, expected) in [(0.0, 14.0 / 3.0), (1.0, 36.0 / 6.0)] {
            let mut average = Average::new(&[100.0], power);
            [1.0, 4.0, 9.0].iter().for_each(|&iterate| average.add(&[iterate]));
            assert_near(average.weights[0], expected, 1e-13);
        }
    }
}
