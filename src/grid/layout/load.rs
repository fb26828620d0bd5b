//! Copies the caller's arrays into the skewed layout.

use super::geometry::Place;
use super::model::Model;
use crate::grid::problem::cost::Cost;
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, cast_mut, row_mut};
use crate::numeric::scalar::larger;
use crate::numeric::simd::{LANES, Lanes};

impl Model<'_> {
    /// Copies in the `cost` of each value of a volume whose `strides` have been checked, and returns what
    /// [`Self::fill`] does.
    pub fn copy_costs<T: Copy, C: Cost>(
        &mut self,
        data: &[T],
        strides: [usize; 3],
        cost: impl Fn(T) -> C,
    ) -> f32 {
        let (geometry, [row_stride, column_stride, label_stride]) = (self.geometry, strides);
        self.fill::<C>(
            #[inline(always)]
            |place, out| {
                let (lanes, first_row) = (geometry.lanes(place), geometry.first_row(place.strip));
                if lanes.len() < LANES {
                    out.fill(Lanes::splat(C::zeroed()));
                }
                for lane in lanes {
                    let start =
                        (first_row + lane) * row_stride + (place.step - geometry.skew * lane) * column_stride;
                    copy_lane(data.get(start..).or_broken(), label_stride, lane, out, &cost);
                }
            },
        )
    }

    /// Has `write` fill in each step's costs, finds each cell's cheapest label while they are in
    /// the cache, and returns a value that no allowed cost is above.
    #[inline(always)]
    pub fn fill<C: Cost>(&mut self, mut write: impl FnMut(Place, &mut [Lanes<C>])) -> f32 {
        let (geometry, forbids) = (self.geometry, self.forbids);
        let (costs, bases) = (cast_mut::<_, Lanes<C>>(self.costs), cast_mut::<_, Lanes<C>>(self.base));
        let cheapest = &mut *self.cheapest;
        let highest = self.instructions.run(
            #[inline(always)]
            || {
                let mut highest = Lanes::splat(C::LOWEST);
                geometry.for_each_place(
                    #[inline(always)]
                    |place, index| {
                        let costs = row_mut(costs, index, geometry.labels);
                        write(place, costs);
                        let (mut base, mut best) = (Lanes::splat(C::FORBIDDEN), Lanes::splat(0));
                        for (label, &costs) in (0u16..).zip(&*costs) {
                            best =
                                best.max(costs.zip(base, |cost, base| if cost < base { label } else { 0 }));
                            base = base.min(costs);
                            let allowed = costs
                                .map(|cost| if forbids & (cost == C::FORBIDDEN) { C::LOWEST } else { cost });
                            highest = highest.max(allowed);
                        }
                        bases.set(index, base);
                        cheapest.set(index, best);
                    },
                );
                highest
            },
        );
        highest.0.into_iter().fold(C::LOWEST, larger).into()
    }
}

#[inline(always)]
fn copy_lane<T: Copy, C>(
    cell: &[T],
    stride: usize,
    lane: usize,
    out: &mut [Lanes<C>],
    cost: impl Fn(T) -> C,
) {
    let (lane, out) = (lane % LANES, out.iter_mut());
    if stride == 1 {
        out.zip(cell).for_each(|(out, &value)| out.0[lane] = cost(value));
    } else {
        out.zip(cell.iter().step_by(stride.max(1))).for_each(|(out, &value)| out.0[lane] = cost(value));
    }
}
