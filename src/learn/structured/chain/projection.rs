//! Projects onto the marginals of a chain: appendix E.3 of Zhang, Saha and Vishwanathan, "Lower bounds
//! for BMRM and faster rates for training SVMs".
//!
//! A chain of `T` tokens has a distribution over its first label, and then one over each of its
//! `T - 1` pairs. Neighbours must agree on the label that they share. Given a multiplier for each such
//! agreement, each distribution is a projection onto the simplex, and the multipliers rise along the
//! disagreement, with Nesterov's momentum.

use core::ops::Range;
use std::vec;

use crate::error::Result;
use crate::numeric::vector::{add_scaled, dot};
use crate::project::{Options, simplex};

const MAX_STEPS: usize = 200;

/// Where the distribution that ends at `token` lies among those of its chain. Its rows are the labels
/// of the token before, if there is one.
pub(super) fn block(labels: usize, token: usize) -> Range<usize> {
    token.checked_sub(1).map_or(0, |pairs| labels + pairs * labels * labels)..labels + token * labels * labels
}

/// Replaces `marginals` with the nearest feasible ones, to about `tolerance` in each agreement before
/// they are made to agree. `multipliers` start the search and keep its end: `labels` for each pair.
pub(super) fn project(
    labels: usize,
    marginals: &mut [f64],
    multipliers: &mut [f64],
    tolerance: f64,
) -> Result<()> {
    let (target, tokens) = (marginals.to_vec(), 1 + multipliers.len() / labels);
    let (mut ahead, mut disagreement) = (multipliers.to_vec(), vec![0.0; multipliers.len()]);
    let (mut moved, mut run) = (disagreement.clone(), 0.0);
    let mut starts = vec![f64::INFINITY; tokens];
    for _ in 0..MAX_STEPS {
        marginals.copy_from_slice(&target);
        disagreement.fill(0.0);
        for (token, start) in starts.iter_mut().enumerate() {
            let block = &mut marginals[block(labels, token)];
            let (before, after) = (token.saturating_sub(1) * labels..token * labels, token * labels..);
            for (from, row) in block.chunks_exact_mut(labels).enumerate() {
                add_scaled(row, -1.0, &ahead[after.clone()]);
                let gain = ahead[before.clone()].get(from).copied().unwrap_or(0.0);
                row.iter_mut().for_each(|mass| *mass += gain);
            }
            *start = simplex(block, 1.0, Options::new().start(*start))?.multiplier;
            for (from, row) in block.chunks_exact(labels).enumerate() {
                add_scaled(&mut disagreement[after.clone()], 1.0, row);
                if let Some(entry) = disagreement[before.clone()].get_mut(from) {
                    *entry -= row.iter().sum::<f64>();
                }
            }
        }
        if disagreement.iter().all(|entry| entry.abs() <= tolerance) {
            multipliers.copy_from_slice(&ahead);
            break;
        }
        // A multiplier moves `labels` entries of each of two distributions.
        add_scaled(&mut ahead, 0.5 / labels as f64, &disagreement);
        crate::numeric::vector::subtract(&mut moved, &ahead, multipliers);
        multipliers.copy_from_slice(&ahead);
        run = if dot(&moved, &disagreement) < 0.0 { 0.0 } else { run + 1.0 };
        add_scaled(&mut ahead, run / (run + 3.0), &moved);
    }
    make_agree(labels, marginals, tokens);
    Ok(())
}

/// Keeps each pair's distribution of its second label given its first, and runs them from the front.
fn make_agree(labels: usize, marginals: &mut [f64], tokens: usize) {
    let mut before = vec![1.0];
    for token in 0..tokens {
        let (block, mut after) = (&mut marginals[block(labels, token)], vec![0.0; labels]);
        let mut fallback = after.clone();
        block.chunks_exact(labels).for_each(|row| add_scaled(&mut fallback, 1.0, row));
        for (row, mass) in block.chunks_exact_mut(labels).zip(before) {
            if row.iter().sum::<f64>() < 1e-100 {
                row.copy_from_slice(&fallback);
            }
            let factor = mass / row.iter().sum::<f64>();
            row.iter_mut().for_each(|entry| *entry *= factor);
            add_scaled(&mut after, 1.0, row);
        }
        before = after;
    }
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::learn::testing::{assert_near, labellings, least, numbers};

    #[test]
    fn no_labelling_is_in_a_direction_nearer_the_target() {
        for target in (0..5).map(|seed| numbers(seed, block(3, 3).end)) {
            let mut found = target.clone();
            project(3, &mut found, &mut [0.0; 9], 1e-9).unwrap();
            let away: Vec<f64> = found.iter().zip(&target).map(|(found, target)| found - target).collect();
            let product = |labels: Vec<u16>| {
                let place =
                    |token: usize| if token == 0 { labels[0] } else { 3 * labels[token - 1] + labels[token] };
                (0..4).map(|token| away[block(3, token).start + usize::from(place(token))]).sum()
            };
            assert_near(least(labellings(4, 3).map(product)), dot(&away, &found), 1e-5);
        }
    }
}
