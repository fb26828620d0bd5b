//! Integer costs, and loops along one axis of a table of them.

use crate::graph::rows::{Axis, BLOCK, combine, update};
use crate::memory::slices::{Access, row_mut, span};
use crate::numeric::scalar::smaller;
use crate::numeric::simd::{HAS_VECTORS, keep_lanes_together};

/// Seven of these add up without overflow. Every cost that matters is under a sixteenth of it.
pub(crate) const FORBIDDEN: i64 = 1 << 60;

/// A cost that alone closes the `gap` is in no better labelling, since no other is negative.
#[inline(always)]
pub(crate) fn clip(cost: i64, gap: i64) -> i64 {
    if cost < gap { cost } else { FORBIDDEN }
}

/// The sum, or [`FORBIDDEN`] if either is.
#[inline(always)]
pub(crate) fn add(a: i64, b: i64) -> i64 {
    clip(a + b, FORBIDDEN / 2)
}

/// Takes about one part in some number from a cost that is not negative, without dividing.
#[derive(Clone, Copy)]
pub(crate) struct Share(u64);

impl Share {
    pub fn one_in(parts: usize) -> Self {
        Self(u64::from(u32::MAX / (parts as u32).max(1)) + u64::from(parts.is_power_of_two()))
    }

    #[inline(always)]
    pub fn of(self, cost: i64) -> i64 {
        let (high, low) = (cost as u64 >> 32, u64::from(cost as u32));
        (high * self.0 + ((low * self.0) >> 32)) as i64
    }
}

/// The least `of(a[x], b[x])`, and at most [`FORBIDDEN`].
#[inline(always)]
pub(crate) fn least_of(mut a: &[i64], mut b: &[i64], of: impl Fn(i64, i64) -> i64) -> i64 {
    let mut least = FORBIDDEN;
    if HAS_VECTORS && a.len() >= 2 * BLOCK {
        let mut lanes = [FORBIDDEN; BLOCK];
        while let Some(((first, a_rest), (second, b_rest))) =
            a.split_first_chunk::<BLOCK>().zip(b.split_first_chunk::<BLOCK>())
        {
            keep_lanes_together();
            for lane in 0..BLOCK {
                lanes[lane] = smaller(of(first[lane], second[lane]), lanes[lane]);
            }
            (a, b) = (a_rest, b_rest);
        }
        least = lanes.into_iter().fold(least, smaller);
    }
    for (&a, &b) in a.iter().zip(b) {
        keep_lanes_together();
        least = smaller(of(a, b), least);
    }
    least
}

#[inline(always)]
pub(crate) fn least_cost(costs: &[i64]) -> i64 {
    least_of(costs, costs, |cost, _| cost)
}

/// The first place of the least cost.
pub(crate) fn argmin(costs: &[i64]) -> usize {
    let lowest = least_cost(costs);
    costs.iter().position(|&cost| cost == lowest).unwrap_or(0)
}

/// Short runs along an axis are taken together, in blocks of at most this many entries.
const SHORT_BLOCK: usize = 64;

/// Lowers `out` to the least entry at each label of the axis whose stride is `stride`.
#[inline(always)]
pub(crate) fn lower_along(mut table: &[i64], stride: usize, out: &mut [i64]) {
    if table.len() <= 32 {
        let mut axis = Axis::new(stride, out.len());
        for &cost in table {
            keep_lanes_together();
            let label = axis.next_label();
            out.set(label, smaller(cost, out.at(label)));
        }
    } else if stride == 1 {
        while let Some(row) = table.split_off(..out.len().max(1)) {
            update(out, row, smaller);
        }
    } else {
        let (mut store, length) = ([FORBIDDEN; SHORT_BLOCK], (stride * out.len()).max(1));
        let mut table = table;
        if let Some(block) = store.get_mut(..length) {
            while let Some(row) = table.split_off(..length) {
                update(block, row, smaller);
            }
            table = block;
        }
        while !table.is_empty() {
            for out in out.iter_mut() {
                let Some(row) = table.split_off(..stride) else { return };
                *out = smaller(least_cost(row), *out);
            }
        }
    }
}

/// Sets `out` to the least entry at each label of the axis whose stride is `stride`.
#[inline(always)]
pub(crate) fn least_along(table: &[i64], stride: usize, out: &mut [i64]) {
    if let (&[a, b, c, d], [low, high]) = (table, &mut *out) {
        let (b, c) = if stride == 1 { (c, b) } else { (b, c) };
        (*low, *high) = (smaller(a, b), smaller(c, d));
        return;
    }
    update_all(out, |_| FORBIDDEN);
    lower_along(table, stride, out);
}

/// Adds `amounts` along the axis whose stride is `stride`. None may be below minus the gap.
#[inline(always)]
pub(crate) fn add_along(mut table: &mut [i64], stride: usize, amounts: &[i64], gap: i64) {
    if let ([a, b, c, d], &[low, high]) = (&mut *table, amounts) {
        let (for_b, for_c) = if stride == 1 { (high, low) } else { (low, high) };
        (*a, *b, *c, *d) =
            (clip(*a + low, gap), clip(*b + for_b, gap), clip(*c + for_c, gap), clip(*d + high, gap));
        return;
    }
    let length = (stride * amounts.len()).max(1);
    if table.len() <= 32 {
        let mut axis = Axis::new(stride, amounts.len());
        for cost in table {
            keep_lanes_together();
            *cost = clip(*cost + amounts.at(axis.next_label()), gap);
        }
    } else if stride == 1 || length <= SHORT_BLOCK {
        let mut block = [0; SHORT_BLOCK];
        for (label, &amount) in amounts.iter().enumerate().take_while(|_| stride > 1) {
            update_all(row_mut(&mut block, label, stride), |_| amount);
        }
        let amounts = if stride == 1 { amounts } else { span(&block, 0, length) };
        while let Some(row) = table.split_off_mut(..length) {
            update(row, amounts, |cost, amount| clip(cost + amount, gap));
        }
    } else {
        for &amount in amounts.iter().cycle() {
            let Some(row) = table.split_off_mut(..stride.max(1)) else { return };
            update_all(row, |cost| clip(cost + amount, gap));
        }
    }
}

#[inline(always)]
pub(crate) fn update_all(costs: &mut [i64], with: impl Fn(i64) -> i64) {
    let nothing = span(&[(); usize::MAX], 0, costs.len());
    combine(costs, nothing, nothing, |cost, (), ()| with(cost));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::mix;
    use std::vec::Vec;

    #[test]
    fn loops_along_an_axis_agree_with_plain_ones_at_every_shape() {
        for (outer, labels, stride) in [1, 2, 9]
            .into_iter()
            .flat_map(|outer| [2, 3, 17].map(|labels| (outer, labels)))
            .flat_map(|(outer, labels)| [1, 2, 5, 40].map(|stride| (outer, labels, stride)))
        {
            let mut table: Vec<_> =
                (0..outer * labels * stride).map(|index| (mix(1, index as u64) % 1000) as i64).collect();
            let (label_at, mut out) = (|index: usize| index / stride % labels, std::vec![0; labels]);
            least_along(&table, stride, &mut out);
            let at = |label| {
                table
                    .iter()
                    .enumerate()
                    .filter(move |&(index, _)| label_at(index) == label)
                    .map(|(_, &cost)| cost)
            };
            assert!(out.iter().enumerate().all(|(label, &least)| Some(least) == at(label).min()));
            let expected: Vec<_> = table
                .iter()
                .enumerate()
                .map(|(index, cost)| clip(cost + out[label_at(index)], 900))
                .collect();
            add_along(&mut table, stride, &out, 900);
            assert_eq!(table, expected);
        }
    }

    #[test]
    fn the_shares_of_a_cost_add_up_to_nearly_all_of_it_and_no_more() {
        for (parts, cost) in (1..70).flat_map(|parts| [0, 1, 12345, (1 << 56) - 1].map(|cost| (parts, cost)))
        {
            let taken = Share::one_in(parts).of(cost) * parts as i64;
            assert!(taken <= cost && cost - taken <= cost / (1 << 24) + 2 * parts as i64);
        }
    }
}
