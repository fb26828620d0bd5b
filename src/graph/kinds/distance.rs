//! `min(|a - b|, K)` and `min((a - b)^2, K^2)`.
//!
//! A message slides a window of `K` labels each way over the input. Wide linear windows take the two
//! passes of a distance transform instead. The lower envelope of parabolas is not used: its
//! rounding errors can only be covered by a large allowance, and below a few hundred labels the
//! vectorised window is as fast.

use crate::error::{ErrorKind, Result, cause, require};
use crate::graph::model::costs::Summary;
use crate::graph::model::kind::{Buffers, Inputs, Kind, Potential, View};
use crate::graph::model::member::Member;
use crate::graph::model::tables::Tables;
use crate::graph::model::variables::Variables;
use crate::graph::rows::{LANES, block, blocks, blocks_mut, least, least_in, update, with_width};
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, span_mut};
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;
use crate::numeric::vector::count;

struct Distance<const SQUARED: bool>;

impl<T: Real> Potential<T> {
    /// `min(|a - b|, truncate)` for two labels; `truncate` may be infinite.
    pub const fn linear(truncate: T) -> Self {
        Self { truncate, ..Self::of(const { &(&Distance::<false> as &dyn Kind<T>) }) }
    }

    /// `min((a - b)^2, truncate^2)` for two labels; `truncate` may be infinite.
    pub const fn quadratic(truncate: T) -> Self {
        Self { truncate, ..Self::of(const { &(&Distance::<true> as &dyn Kind<T>) }) }
    }
}

/// Linear windows wider than this are slower than two passes.
const WIDEST_WINDOW: f32 = 12.0;

impl<const SQUARED: bool> Distance<SQUARED> {
    #[inline(always)]
    fn cost<T: Real>(distance: T, truncate: T) -> T {
        let distance = smaller(distance, truncate);
        if SQUARED { distance * distance } else { distance }
    }

    fn takes_two_passes<T: Real>(view: &View<T>) -> bool {
        !SQUARED && view.factor.truncate > WIDEST_WINDOW.into()
    }

    /// `reach` is the longest distance under the truncation, and `margin` is no less, in whole blocks.
    /// `width` covers both variables.
    #[inline(always)]
    fn slide<T: Real>(
        view: &View<T>,
        from: Member,
        inputs: Inputs<T>,
        buffers: &mut Buffers<T>,
        [width, margin, reach]: [usize; 3],
    ) -> Option<()> {
        let (weight, truncate) = (view.factor.weight, view.factor.truncate);
        // The negated input, with +inf as far as the window reaches around it.
        let padded = blocks_mut(buffers.values, 0, width + 2 * margin)?;
        for padded in padded.iter_mut() {
            *padded = block(|_| T::INFINITY);
        }
        let inner = padded.get_mut(margin / LANES..)?.get_mut(..width / LANES)?;
        if from.length() == width {
            for (padded, input) in inner.iter_mut().zip(inputs.blocks(from, width)?) {
                *padded = block(|lane| -input[lane]);
            }
        } else {
            update(inner.as_flattened_mut(), inputs.of(from), |_, input| -input);
        }
        let (least, farthest) =
            (least_in(inner.iter().copied()), weight * Self::cost(count(reach + 1), truncate));
        let padded = padded.as_flattened();
        for (index, out) in blocks_mut(buffers.out, 0, width)?.iter_mut().enumerate() {
            let (centre, mut distance) = (margin + index * LANES, T::ZERO);
            let own = blocks(padded, centre, LANES)?.first()?;
            let mut best = block(|lane| smaller(own[lane], least[lane] + farthest));
            for step in 1..reach + 1 {
                distance += T::ONE;
                let cost = weight * Self::cost(distance, truncate);
                let (below, above) = (
                    blocks(padded, centre - step, LANES)?.first()?,
                    blocks(padded, centre + step, LANES)?.first()?,
                );
                best = block(|lane| smaller(best[lane], smaller(below[lane], above[lane]) + cost));
            }
            *out = best;
        }
        Some(())
    }
}

fn two_passes<T: Real>(view: &View<T>, input: &[T], out: &mut [T]) -> usize {
    let weight = view.factor.weight;
    let far =
        least(input, input, |input, _| -input) + weight * smaller(count(out.len()), view.factor.truncate);
    let mut carried = T::INFINITY;
    for (label, out) in out.iter_mut().enumerate() {
        carried = smaller(input.get(label).map_or(T::INFINITY, |&input| -input), carried + weight);
        *out = carried;
    }
    for out in out.iter_mut().rev() {
        carried = smaller(*out, carried + weight);
        *out = smaller(carried, far);
    }
    4 * out.len()
}

impl<T: Real, const SQUARED: bool> Kind<T> for Distance<SQUARED> {
    fn check(
        &self,
        _: &Variables,
        _: &Tables<T>,
        potential: &Potential<T>,
        counts: &mut dyn Iterator<Item = usize>,
    ) -> Result<()> {
        require(
            potential.truncate >= T::ZERO,
            ErrorKind::Argument,
            cause!("a truncation must be 0 or more"),
        )?;
        require(counts.count() == 2, ErrorKind::Argument, cause!("this kind of factor takes two variables"))
    }

    fn summary(&self, _: &Tables<T>, potential: &Potential<T>, largest: usize) -> Summary<T> {
        Summary::up_to(Self::cost(count(largest.saturating_sub(1)), potential.truncate))
    }

    fn entry(&self, view: &View<T>, labels: &[u16]) -> T {
        let [a, b] = view.pair(labels);
        Self::cost(count(a.abs_diff(b)), view.factor.truncate)
    }

    fn add_column(&self, view: &View<T>, target: usize, labels: &mut [u16], out: &mut [T]) {
        let other = i32::from(labels.at(view.ends(target).1.variable as usize));
        let (weight, truncate) = (view.factor.weight, view.factor.truncate);
        for (out, offset) in out.iter_mut().zip(-other..) {
            *out += weight * Self::cost(T::from(offset as f32).abs(), truncate);
        }
    }

    fn roundings(&self, view: &View<T>) -> usize {
        let (a, b) = view.ends(0);
        3 + if Self::takes_two_passes(view) { a.length().max(b.length()) } else { 0 }
    }

    fn min_marginal(
        &self,
        view: &View<T>,
        target: usize,
        inputs: Inputs<T>,
        buffers: &mut Buffers<T>,
    ) -> usize {
        let (to, from) = view.ends(target);
        let (input, longest) = (inputs.of(from), to.length().max(from.length()));
        let (weight, truncate) = (view.factor.weight, view.factor.truncate);
        if weight < T::ZERO {
            for (label, out) in span_mut(buffers.out, 0, to.length()).iter_mut().enumerate() {
                let cost = |other: usize| weight * Self::cost(count(label.abs_diff(other)), truncate);
                let costs = input.iter().enumerate().map(|(other, &input)| cost(other) - input);
                *out = costs.fold(T::INFINITY, smaller);
            }
            to.length() * from.length()
        } else if Self::takes_two_passes(view) {
            two_passes(view, input, span_mut(buffers.out, 0, longest))
        } else {
            let (mut reach, mut distance) = (0, T::ONE);
            while reach + 1 < longest && distance < truncate {
                (reach, distance) = (reach + 1, distance + T::ONE);
            }
            view.instructions.run(
                #[inline(always)]
                || {
                    with_width(
                        longest,
                        #[inline(always)]
                        |width| match reach {
                            1 => Self::slide(view, from, inputs, buffers, [width, LANES, 1]),
                            _ => Self::slide(
                                view,
                                from,
                                inputs,
                                buffers,
                                [width, reach.next_multiple_of(LANES), reach],
                            ),
                        },
                    )
                    .or_broken()
                },
            );
            longest * (2 + reach)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::api::testing::check_kind;

    #[test]
    fn agrees_with_its_entries_at_any_weight_and_truncation() {
        for truncate in [0.0, 1.0, 1.5, 2.0, f64::INFINITY] {
            for potential in [Potential::linear(truncate), Potential::quadratic(truncate)] {
                check_kind(|graph, draws| {
                    _ = graph.add_factor(&draws.scope(2), potential, draws.costs(1, 0)[0]).unwrap()
                });
            }
        }
    }
}
