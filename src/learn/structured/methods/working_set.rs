//! One example's block of the dual: a few cuts, and a share for each.

use std::vec;
use std::vec::Vec;

use crate::learn::structured::inference::cut::Cut;

/// A cut with no share is dropped after this many visits.
const PATIENCE: u32 = 8;

#[derive(Clone)]
pub(crate) struct Member {
    pub cut: Cut,
    pub share: f64,
    /// How far the last [`WorkingSet::balance`] moved the share.
    pub moved: f64,
    /// The cut's value at the current weights, during a visit.
    pub value: f64,
    /// The product of its slope with each member's.
    products: Vec<f64>,
    idle: u32,
}

/// The shares add up to 1. The first member is the truth, whose cut is 0, and it always stays.
#[derive(Clone)]
pub(crate) struct WorkingSet(pub Vec<Member>);

impl WorkingSet {
    pub fn new() -> Self {
        Self(vec![Member {
            cut: Cut::default(),
            share: 1.0,
            moved: 0.0,
            value: 0.0,
            products: vec![0.0],
            idle: 0,
        }])
    }

    pub fn highest(&self) -> f64 {
        self.0.iter().map(|member| member.value).fold(0.0, f64::max)
    }

    /// What the block adds to the duality gap, as far as its members show.
    pub fn gap(&self) -> f64 {
        self.highest() - self.0.iter().map(|member| member.share * member.value).sum::<f64>()
    }

    /// `products` are with each member, and last with the new one itself.
    pub fn push(&mut self, cut: Cut, value: f64, products: Vec<f64>) {
        self.0.iter_mut().zip(&products).for_each(|(member, &product)| member.products.push(product));
        self.0.push(Member { cut, share: 0.0, moved: 0.0, value, products, idle: 0 });
    }

    /// Moves shares between pairs of members while that raises the dual. A unit of share moves the
    /// weights by `-rate` times the slope. Says whether anything moved.
    pub fn balance(&mut self, rate: f64) -> bool {
        let members = &mut self.0[..];
        members.iter_mut().for_each(|member| member.moved = 0.0);
        let mut first_gain = 0.0;
        for _ in 0..2 * members.len() {
            let to = (0..members.len())
                .fold(0, |to, it| if members[it].value > members[to].value { it } else { to });
            let (mut from, mut step, mut gain) = (to, 0.0, 0.0);
            for (index, member) in members.iter().enumerate().filter(|(_, member)| member.share > 0.0) {
                let rise = members[to].value - member.value;
                if rise * member.share <= gain {
                    continue;
                }
                let distance = members[to].products[to] + member.products[index] - 2.0 * member.products[to];
                let curvature = rate * distance.max(0.0);
                let amount = if rise < member.share * curvature { rise / curvature } else { member.share };
                if amount * (rise - 0.5 * amount * curvature) > gain {
                    (from, step, gain) = (index, amount, amount * (rise - 0.5 * amount * curvature));
                }
            }
            if gain <= 0.1 * first_gain {
                break;
            }
            first_gain = f64::max(first_gain, gain);
            for (index, amount) in [(to, step), (from, -step)] {
                members[index].share += amount;
                members[index].moved += amount;
            }
            for member in &mut *members {
                member.value -= rate * step * (member.products[to] - member.products[from]);
            }
        }
        first_gain > 0.0
    }

    /// Drops idle cuts, and merges others until at most `capacity` are left in at most `bytes`, or only
    /// one. Says whether the bytes forced a merge.
    pub fn trim(&mut self, capacity: usize, bytes: usize) -> bool {
        for index in (1..self.0.len()).rev() {
            let member = &mut self.0[index];
            member.idle = if member.share > 0.0 { 0 } else { member.idle + 1 };
            if member.idle > PATIENCE {
                self.remove(index);
            }
        }
        let mut was_forced = false;
        while self.0.len() > capacity + 1 || (self.0.len() > 2 && self.bytes() > bytes) {
            let is_forced = self.0.len() <= capacity + 1;
            let gone = self.least(0);
            if self.0[gone].share > 0.0 {
                self.merge(gone, self.least(gone));
                was_forced |= is_forced;
            }
            self.remove(gone);
        }
        was_forced
    }

    fn bytes(&self) -> usize {
        self.0.iter().map(|member| member.cut.bytes() + 8 * member.products.capacity() + 64).sum()
    }

    /// The member, other than the truth and `except`, with the least share, and then the longest idle.
    fn least(&self, except: usize) -> usize {
        let key = |index: usize| self.0[index].share - f64::from(self.0[index].idle);
        let others = (1..self.0.len()).filter(|&it| it != except);
        others.min_by(|&a, &b| key(a).total_cmp(&key(b))).expect("only a set of three or more is trimmed")
    }

    /// Makes `kept` the mixture of the two, which leaves the weights where they are.
    fn merge(&mut self, gone: usize, kept: usize) {
        let members = &mut self.0[..];
        let total = members[gone].share + members[kept].share;
        let share = members[gone].share / total;
        let blend = |products: &[f64]| share * products[gone] + (1.0 - share) * products[kept];
        let mut products: Vec<f64> = members.iter().map(|member| blend(&member.products)).collect();
        products[kept] = blend(&products);
        members.iter_mut().zip(&products).for_each(|(member, &product)| member.products[kept] = product);
        let cut = members[gone].cut.mix(share, &members[kept].cut);
        members[kept] = Member { cut, share: total, moved: 0.0, value: 0.0, products, idle: 0 };
    }

    fn remove(&mut self, index: usize) {
        self.0.swap_remove(index);
        for member in &mut self.0 {
            member.products.swap_remove(index);
        }
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::learn::testing::{assert_all_near, assert_near, numbers};
    use crate::numeric::vector::{add_scaled, dot};

    #[test]
    fn balancing_closes_the_block_s_gap_and_merging_keeps_its_weights() {
        let slope = |cut: &Cut| {
            cut.entries.iter().fold(vec![0.0; 3], |mut slope, &(place, amount)| {
                slope[place] += amount;
                slope
            })
        };
        let weights = |set: &WorkingSet| {
            set.0.iter().fold(vec![0.0; 3], |mut weights, member| {
                add_scaled(&mut weights, -member.share, &slope(&member.cut));
                weights
            })
        };
        let mut set = WorkingSet::new();
        for seed in 0..6 {
            let (own, entries) = (numbers(seed, 3), (0..).zip(numbers(seed, 3)).collect());
            let products =
                set.0.iter().map(|member| dot(&slope(&member.cut), &own)).chain([dot(&own, &own)]).collect();
            set.push(Cut { loss: 0.5, entries, ..Cut::default() }, 0.5, products);
        }
        (0..200).for_each(|_| _ = set.balance(1.0));
        let found = weights(&set);
        set.0.iter().for_each(|member| assert_near(member.value, member.cut.value(&found, &[]), 1e-12));
        assert_near(set.gap(), 0.0, 1e-9);
        assert!(!set.trim(1, usize::MAX) && set.0.len() == 2);
        assert_all_near(&weights(&set), &found, 1e-12);
    }
}
