//! Rules out a label if another is no worse whatever the other variables take (Goldstein, "Efficient
//! rotamer elimination applied to protein side-chains and related spin glasses", 1994). It keeps an
//! optimum, and needs no bound.

use crate::graph::exact::steps::{Partial, Steps};
use crate::graph::exact::subproblem::cost::{FORBIDDEN, least_of, update_all};
use crate::graph::exact::subproblem::layout::Subproblem;
use crate::graph::rows::{combine, update};
use crate::memory::slices::{Access, row, span_mut};
use crate::numeric::scalar::{larger, smaller};
use crate::numeric::simd::Instructions;

/// How much more an entry costs than its rival. Where it is forbidden, the rival cannot be worse.
#[inline(always)]
fn excess(cost: i64, rival: i64) -> i64 {
    if cost < FORBIDDEN { cost - rival } else { FORBIDDEN }
}

impl Subproblem<'_> {
    /// Compares every label with its variable's preferred label. Returns the work.
    pub fn rule_out_dominated(&mut self, instructions: Instructions, steps: &mut Steps) -> Partial<usize> {
        steps.each(self.count(), |variable| {
            instructions.run(
                #[inline(always)]
                || self.compare_labels(variable),
            )
        })
    }

    #[inline(always)]
    fn compare_labels(&mut self, variable: usize) -> usize {
        let (record, rival, links) =
            (self.variables.at(variable), self.preferred_label(variable), self.links(variable));
        let (labels, mut work) = (record.labels as usize, 8);
        let rival_cost = record.of(self.costs).at(rival);
        update(self.rows[0], record.of(self.costs), |_, cost| excess(cost, rival_cost));
        for link in links {
            let (_, table, stride) = self.link(link);
            let [totals, least] = self.rows.each_mut().map(|row| span_mut(row, 0, labels));
            let mut rest = table.of(self.entries);
            update_all(least, |_| FORBIDDEN);
            while let Some(block) = rest.split_off(..(labels * stride).max(1)) {
                if stride == 1 {
                    let rival = block.at(rival);
                    update(least, block, |least, cost| smaller(least, excess(cost, rival)));
                    continue;
                }
                for (label, least) in
                    least.iter_mut().enumerate().filter(|&(label, _)| totals.at(label) < FORBIDDEN)
                {
                    *least = smaller(
                        *least,
                        least_of(row(block, label, stride), row(block, rival, stride), excess),
                    );
                }
            }
            // Sums stick at either end, and a rival that is forbidden somewhere dominates nothing there.
            combine(totals, least, least, |total, least, _| {
                let sum = larger(smaller(total + least, FORBIDDEN), -FORBIDDEN);
                if smaller(total, least) < -FORBIDDEN / 2 { -FORBIDDEN } else { sum }
            });
            work += table.size as usize / 2 + 8;
        }
        for (label, cost) in record.of_mut(self.costs).iter_mut().enumerate() {
            if label != rival && self.rows[0].at(label) >= 0 {
                *cost = FORBIDDEN;
            }
        }
        work
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::exact::subproblem::testing::{random_stack, unlimited};

    #[test]
    fn an_optimum_survives() {
        let mut removed = 0;
        for seed in 0..60 {
            let mut root = Subproblem::open(random_stack(seed, 4, 9)).unwrap();
            let optimum = root.optimum();
            unlimited(|steps| root.rule_out_dominated(Instructions::detect(), steps));
            assert_eq!(root.optimum(), optimum);
            removed += root.costs[..root.header.used.labels as usize]
                .iter()
                .filter(|&&cost| cost == FORBIDDEN)
                .count();
        }
        assert!(removed > 60);
    }
}
