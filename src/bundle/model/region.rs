//! The domain: the nearest point in it, and the least of a linear function over it.

use crate::api::report::Status;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::vector::{count, dot, dot_error, norm, sum};
use crate::project;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Free,
    Box,
    Simplex,
}

/// Every kind has bounds: infinite if free, and 0 and 1 for the simplex.
pub(crate) struct Region<'a, T> {
    pub kind: Kind,
    pub lower: &'a mut [T],
    pub upper: &'a mut [T],
}

impl<T: Real> Region<'_, T> {
    pub fn bounds(&self) -> impl Iterator<Item = (T, T)> {
        self.lower.iter().copied().zip(self.upper.iter().copied())
    }

    pub fn clamp(&self, point: &mut [T]) {
        for (value, (lower, upper)) in point.iter_mut().zip(self.bounds()) {
            *value = smaller(larger(*value, lower), upper);
        }
    }

    pub fn project(&self, point: &mut [T]) {
        match self.kind {
            Kind::Free => {}
            Kind::Box => self.clamp(point),
            Kind::Simplex => {
                // It fails only on a point that has overflowed, which then goes to a vertex or a face.
                let outcome = project::simplex(point, T::ONE, project::Options::new());
                if !outcome.is_ok_and(|outcome| outcome.status == Status::Optimal) {
                    self.tidy(point);
                }
            }
        }
    }

    /// Undoes the rounding in a point that should be in the domain.
    pub fn tidy(&self, point: &mut [T]) {
        self.clamp(point);
        if self.kind == Kind::Simplex {
            let total = sum(point.iter().copied());
            point.iter_mut().for_each(|value| {
                *value = if total > T::ZERO { *value / total } else { T::ONE / count(self.lower.len()) }
            });
        }
    }

    /// No point of the domain is further than this from `centre`, which is in it or is 0.
    pub fn radius(&self, centre: &[T]) -> T {
        if self.kind == Kind::Simplex {
            return T::from(1.5);
        }
        let reaches =
            self.bounds().zip(centre).map(|((lower, upper), &centre)| larger(upper - centre, centre - lower));
        sum(reaches.map(|reach| reach * reach)).sqrt() * (T::ONE + count::<T>(centre.len() + 4) * T::EPSILON)
    }

    /// At least the most that `slope . x` changes from `centre` within a box, whatever the signs of its entries.
    pub fn swing(&self, slope: &[T], centre: &[T]) -> T {
        let terms = self.bounds().zip(slope.iter().zip(centre)).map(|((lower, upper), (&slope, &centre))| {
            (slope.abs() + T::MIN_POSITIVE) * larger(upper - centre, centre - lower) + T::MIN_POSITIVE
        });
        sum(terms) * (T::ONE + count::<T>(slope.len() + 4) * T::EPSILON)
    }

    /// At least how far `slope . x` can fall from `centre`, within the domain and a distance of `reach`.
    /// That is measured in scales with these `squares`.
    pub fn fall(&self, slope: &[T], centre: &[T], reach: T, squares: &[T], scratch: &mut [T]) -> T {
        if self.kind == Kind::Simplex {
            return dot(slope, centre) - slope.iter().copied().fold(T::INFINITY, smaller);
        }
        // The entries that soon meet a bound are written to `scratch` for one sum, then the others for another.
        let near = reach * reach / count(slope.len());
        let [to_bounds, square] = [true, false].map(|wants_near| {
            let entries = self.bounds().zip(slope.iter().zip(centre)).zip(squares);
            for (out, (((lower, upper), (&slope, &centre)), &square)) in scratch.iter_mut().zip(entries) {
                let room = centre - if slope > T::ZERO { lower } else { upper };
                let entry = if wants_near { room } else { slope * square };
                *out = if (room * room < near * square) == wants_near { entry } else { T::ZERO };
            }
            dot(scratch, slope)
        });
        to_bounds + square.sqrt() * reach
    }

    /// At most the least of `slope . (x - centre)` over the domain.
    pub fn least(&self, slope: &[T], centre: &[T]) -> T {
        if self.kind == Kind::Simplex {
            let lowest = slope.iter().copied().fold(T::INFINITY, smaller);
            return lowest - dot(slope, centre) - T::from(2.0) * dot_error::<T>(slope.len()) * norm(slope);
        }
        let terms = self.bounds().zip(slope.iter().zip(centre));
        // No term is positive, so their errors are a share of the sum.
        let least = sum(terms.map(|((lower, upper), (&slope, &centre))| {
            slope * (if slope > T::ZERO { lower } else { upper } - centre)
        }));
        least * (T::ONE + count::<T>(slope.len() + 4) * T::EPSILON)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::uniform;

    #[test]
    fn the_least_value_and_the_radius_are_those_of_the_vertices() {
        let (corners, units) = ([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]], [[0.0, 1.0], [1.0, 0.0]]);
        for (kind, vertices) in [(Kind::Box, &corners[..]), (Kind::Simplex, &units)] {
            let (region, centre) =
                (Region { kind, lower: &mut [0.0; 2], upper: &mut [1.0; 2] }, [0.25, 0.75]);
            let offsets = || vertices.iter().map(|vertex| [vertex[0] - centre[0], vertex[1] - centre[1]]);
            assert!(offsets().all(|offset| dot::<f64>(&offset, &offset).sqrt() <= region.radius(&centre)));
            for slope in (0..20).map(uniform::<2>) {
                let truth = offsets().map(|offset| dot(&slope, &offset)).fold(f64::MAX, f64::min);
                assert!(offsets().all(|offset| dot(&slope, &offset).abs() <= region.swing(&slope, &centre)));
                assert!((0.0..1e-13).contains(&(truth - region.least(&slope, &centre))));
            }
        }
    }
}
