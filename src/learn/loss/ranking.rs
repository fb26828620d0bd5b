//! The hinge on all pairs of a positive and a negative row of one query, in `n log n`: Joachims, "A support
//! vector method for multivariate performance measures" (2005).
//!
//! Targets are 1/2 and -1/2, so a pair is violated when the positive row's `score - target` is the
//! lower. The risk is then the mean of `dual * (target - score)`, like a plain hinge's.

use std::collections::BTreeSet;
use std::vec::Vec;

use super::row::{Block, Line};

/// Writes the duals of a subgradient on the `line`, and gives the mean of `duals . moves`.
pub fn subgradient(block: Block, line: Line, duals: &mut [f64]) -> f64 {
    let Block { targets, shares, queries } = block;
    let heights = (0..targets.len()).map(|row| line.from[row] + line.step * line.moves[row] - targets[row]);
    let order = ranked(heights, queries);

    let mut pass = |rows: &mut dyn Iterator<Item = &(f64, usize)>, sign: f64| {
        let mut passed = 0.0;
        for &(_, row) in rows {
            if sign * targets[row] > 0.0 {
                passed += shares[row];
            } else {
                duals[row] = -sign * passed;
            }
        }
        passed
    };
    let groups = order.chunk_by(|a, b| queries.get(a.1) == queries.get(b.1));
    let pairs: f64 =
        groups.map(|rows| pass(&mut rows.iter(), 1.0) * pass(&mut rows.iter().rev(), -1.0)).sum();
    // The rows that a fold holds out may have no pair.
    let scale = if pairs > 0.0 { pairs.recip() } else { 0.0 };
    duals.iter_mut().for_each(|dual| *dual *= scale);
    duals.iter().zip(shares).zip(line.moves).map(|((dual, share), speed)| dual * share * speed).sum()
}

/// The mean hinge over the pairs.
pub fn risk(block: Block, scores: &[f64]) -> f64 {
    let (violated, lead) = violations(block, scores);
    (violated - lead).max(0.0)
}

/// The share of the pairs that are in the wrong order: one minus the area under the ROC curve.
pub fn disorder(block: Block, scores: &[f64]) -> f64 {
    let shifted: Vec<f64> = scores.iter().zip(block.targets).map(|(score, target)| score + target).collect();
    violations(block, &shifted).0
}

/// The share of the pairs that are violated, and the positive rows' mean lead over those pairs.
fn violations(block: Block, scores: &[f64]) -> (f64, f64) {
    let mut duals = std::vec![0.0; scores.len()];
    let lead = subgradient(block, Line { from: scores, moves: scores, step: 0.0 }, &mut duals);
    (duals.iter().zip(block.shares).map(|(dual, share)| share * dual.max(0.0)).sum(), lead)
}

/// The score above which calling rows positive makes the fewest errors.
pub fn threshold(block: Block, scores: &[f64]) -> f64 {
    let order = ranked(scores.iter().copied(), &[]);
    let beyond = 1.0 + scores.iter().map(|score| score.abs()).fold(0.0, f64::max);
    // The errors, counted from those of calling every row positive.
    let (mut errors, mut best) = (0.0, (0.0, -beyond));
    for (place, &(score, row)) in order.iter().enumerate() {
        errors += block.shares[row].copysign(block.targets[row]);
        let next = order.get(place + 1).map_or(beyond, |next| next.0);
        if score < next && errors < best.0 {
            best = (errors, score.midpoint(next));
        }
    }
    best.1
}

/// The queries that have a row of each class, in rising order.
pub fn queries_with_pairs(block: Block) -> Vec<i64> {
    let [lesser, greater] = [false, true].map(|is_greater| {
        let rows = (0..block.queries.len()).filter(|&row| (block.targets[row] > 0.0) == is_greater);
        rows.filter(|&row| block.shares[row] > 0.0).map(|row| block.queries[row]).collect::<BTreeSet<_>>()
    });
    lesser.intersection(&greater).copied().collect()
}

/// Each key with its row, query by query and in rising order.
fn ranked(keys: impl Iterator<Item = f64>, queries: &[i64]) -> Vec<(f64, usize)> {
    let mut order: Vec<_> = keys.zip(0..).collect();
    let by_key = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0);
    if queries.is_empty() {
        order.sort_unstable_by(by_key);
    } else {
        order.sort_by_key(|entry| queries[entry.1]);
        order
            .chunk_by_mut(|a, b| queries[a.1] == queries[b.1])
            .for_each(|rows| rows.sort_unstable_by(by_key));
    }
    order
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::learn::testing::{assert_near, grid, least, numbers};

    #[test]
    fn sorting_agrees_with_listing_the_pairs() {
        for seed in 0..20 {
            let (scores, shares) = (numbers(seed, 14), numbers(seed + 50, 14));
            let shares: Vec<f64> = shares.iter().map(|share| share.abs() / 7.0).collect();
            let targets: Vec<f64> = (0..14).map(|row| if row % 3 == 0 { 0.5 } else { -0.5 }).collect();
            let queries: Vec<i64> = (0..14).map(|row| row % 2).collect();
            let (mut total, mut hinge, mut wrong) = (0.0, 0.0, 0.0);
            for (i, j) in (0..14).flat_map(|i| (0..14).map(move |j| (i, j))) {
                let weight =
                    shares[i] * shares[j] * f64::from(targets[i] > targets[j] && queries[i] == queries[j]);
                total += weight;
                hinge += weight * (1.0 - scores[i] + scores[j]).max(0.0);
                wrong += weight * f64::from(scores[i] < scores[j]);
            }
            let block = Block { targets: &targets, shares: &shares, queries: &queries };
            assert_near(risk(block, &scores), hinge / total, 1e-12);
            assert_near(disorder(block, &scores), wrong / total, 1e-12);

            let errors = |at: f64| {
                (0..14).map(|i| shares[i] * f64::from((scores[i] > at) != (targets[i] > 0.0))).sum::<f64>()
            };
            assert!(errors(threshold(block, &scores)) <= least(grid(1.1).map(errors)) + 1e-12);
        }
    }
}
