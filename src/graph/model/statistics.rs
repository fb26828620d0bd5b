//! One pass over all costs, which gives the first bound and the scale for every tolerance.

use super::costs::{Summary, is_whole};
use super::kind::Factor;
use super::member::role;
use super::storage::Model;
use crate::error::Result;
use crate::memory::fault::OrBroken;
use crate::memory::slices::{span, span_mut};
use crate::numeric::accumulator::Accumulator;
use crate::numeric::enclosure::Enclosure;
use crate::numeric::real::Real;
use crate::numeric::simd::HAS_VECTORS;

/// Facts about the costs as a whole. A term is a variable's costs or a factor.
#[derive(Clone, Copy, Default)]
pub(crate) struct Statistics {
    /// The sum of each term's least cost, rounded down, and of its largest finite one, rounded up.
    pub least: f64,
    pub most: f64,
    /// The sum of the sizes of those least costs.
    pub least_magnitude: f64,
    /// The size of a small cost that is not 0. It stands in for that of terms that are all 0.
    pub finest: f64,
    /// Whether every cost is an integer.
    pub whole: bool,
    pub terms: f64,
    /// The machine epsilon of the costs' type.
    pub epsilon: f64,
}

/// The sums of the least and of the largest finite cost of each term.
#[derive(Default)]
struct Extremes {
    low: Accumulator<Enclosure>,
    high: Accumulator<Enclosure>,
    magnitude: Accumulator<f64>,
    has_fractions: bool,
}

impl Extremes {
    /// Returns the size of one of the term's costs, or their range if that is less. It is 0 only if all are.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add<T: Real>(&mut self, summary: Summary<T>, weight: T) -> T {
        self.has_fractions |= !(summary.whole && is_whole(weight));
        if summary.low > summary.high {
            self.low.add(T::INFINITY);
            return T::ZERO;
        }
        let (low, high) =
            if weight < T::ZERO { (summary.high, summary.low) } else { (summary.low, summary.high) };
        for (sum, cost) in [(&mut self.low, low), (&mut self.high, high)] {
            if weight == T::ONE {
                sum.add(cost);
            } else if cost != T::ZERO {
                sum.add_product(weight, cost);
            }
        }
        if weight == T::ONE {
            self.magnitude.add(low.abs());
        } else if low != T::ZERO {
            // The exact methods take their unit from the magnitude, so it must not underflow in `f32`.
            self.magnitude.settled += (weight.wide() * low.wide()).abs();
        }
        let range = (high - low).abs();
        let size = if low == T::ZERO || (range > T::ZERO && range < low.abs()) { range } else { low };
        (weight * size).abs()
    }
}

impl<T: Real> Model<'_, T> {
    /// How many factors in a row, from this one on, have the same potential and arity. It looks only so far
    /// ahead that they are still in the cache afterwards.
    fn count_alike(&self, factor: usize) -> usize {
        let Some(factors @ [first, second, ..]) = self.factors.get(factor..) else { return 1 };
        let is_alike = |(own, next): &(&Factor<T>, &Factor<T>)| {
            core::ptr::eq(own.kind, first.kind)
                && (own.table, own.truncate, next.first - own.first)
                    == (first.table, first.truncate, second.first - first.first)
        };
        factors.iter().zip(factors.iter().skip(1)).take(256).take_while(is_alike).count().max(1)
    }

    /// Also marks the factors that forbid something, and refuses a weight that has become too large.
    pub fn summarise(&mut self) -> Result<Statistics> {
        let (mut extremes, mut constant) = (Extremes::default(), Enclosure::ZERO);
        (self.has_hard_factors, self.roundings) = (false, 0);
        let mut finest = T::ZERO;
        let mut refine = |size: T| {
            if size > T::ZERO && (finest == T::ZERO || size < finest) {
                finest = size;
            }
        };
        for variable in self.variables.iter() {
            let costs = variable.of(&self.costs);
            // A clamped variable's cost is a constant.
            let allowed = costs.get(usize::from(variable.clamp)).map_or(costs, core::slice::from_ref);
            refine(extremes.add(Summary::of(allowed), T::ONE));
        }
        let labels = self.variables.first().map(|first| first.labels);
        let is_uniform = HAS_VECTORS && self.variables.iter().all(|variable| Some(variable.labels) == labels);
        let mut factor = 0;
        while factor < self.factors.len() {
            let view = self.view(factor).or_fault()?;
            let (first, length) = (view.factor.first as usize, view.members.len());
            let summary = if length == 0 { Summary::of(&[view.entry(&[])]) } else { view.summary() };
            let run = if is_uniform && length > 0 { self.count_alike(factor) } else { 1 };
            for (factor, &Factor { weight, .. }) in (factor..).zip(span(&self.factors, factor, run)) {
                summary.check_weight(weight).map_err(|error| error.at(factor))?;
                refine(extremes.add(summary, weight));
            }
            if length == 0 && !summary.hard {
                constant += Enclosure::exact(view.factor.weight.wide()) * summary.low.wide();
            }
            self.roundings = self.roundings.max(view.kind().roundings(&view));
            self.has_hard_factors |= summary.hard;
            if summary.hard || self.may_have_hard_marks {
                self.may_have_hard_marks = true;
                for member in span_mut(&mut self.members, first, run * length) {
                    member.role = member.role & !role::HARD | if summary.hard { role::HARD } else { 0 };
                }
            }
            factor += run;
        }
        self.constant = constant.lower();
        Ok(Statistics {
            least: extremes.low.total().lower(),
            most: extremes.high.total().upper(),
            least_magnitude: extremes.magnitude.total(),
            finest: finest.wide(),
            whole: !extremes.has_fractions,
            terms: f64::from((self.variables.len() + self.factors.len()) as u32),
            epsilon: T::EPSILON.wide(),
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::graph::api::testing::feasible_graphs;

    #[test]
    fn the_extremes_bracket_every_finite_cost() {
        for mut graph in feasible_graphs() {
            let costs = graph.context().0.meter.progress.costs;
            let finite =
                graph.brute_force().into_iter().map(|(_, cost)| cost).filter(|cost| cost.is_finite());
            assert!(costs.whole && finite.into_iter().all(|cost| costs.least <= cost && cost <= costs.most));
            graph.set_weights(0, &[0.3]).unwrap();
            assert!(!graph.context().0.meter.progress.costs.whole);
        }
    }
}
