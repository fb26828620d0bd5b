//! The squared error `(y - s)^2 / 2` and the squared hinge `max(0, 1 - y s)^2`. Their dual is
//! `a y - softness a^2 / 2`; the hinge's `a` has the sign of `y`.

use super::scalar::Scalar;
use crate::numeric::scalar::larger;

pub struct Squared {
    softness: f64,
    is_one_sided: bool,
}

impl Squared {
    pub const ERROR: Self = Self { softness: 1.0, is_one_sided: false };
    pub const HINGE: Self = Self { softness: 0.5, is_one_sided: true };

    #[inline(always)]
    fn error(&self, target: f64, score: f64) -> f64 {
        if self.is_one_sided { target * larger(1.0 - target * score, 0.0) } else { target - score }
    }
}

impl Scalar for Squared {
    fn value(&self, target: f64, score: f64) -> f64 {
        self.error(target, score).powi(2) * (0.5 / self.softness)
    }

    fn dual(&self, target: f64, dual: f64) -> f64 {
        dual * (target - 0.5 * self.softness * dual)
    }

    fn step(&self, target: f64, pull: f64, stiffness: f64, _: f64) -> f64 {
        self.error(target, pull) * (stiffness + self.softness).recip()
    }

    fn curvature(&self, _: f64, dual: f64, stiffness: f64) -> f64 {
        if self.is_one_sided && dual == 0.0 { 0.0 } else { (stiffness + self.softness).recip() }
    }

    fn slack(&self, target: f64, score: f64, dual: f64) -> f64 {
        if self.is_one_sided && dual == 0.0 { target * score - 1.0 } else { 0.0 }
    }
}
