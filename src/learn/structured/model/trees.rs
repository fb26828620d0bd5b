//! Spanning trees over labels.

use std::vec;
use std::vec::Vec;

/// Which edges are in the spanning forest whose `costs` are largest in size, by Kruskal's method.
pub(crate) fn heaviest_tree(labels: usize, edges: &[[u16; 2]], costs: &[f64]) -> Vec<bool> {
    let mut order: Vec<usize> = (0..edges.len()).collect();
    order.sort_by(|&a, &b| costs[b].abs().total_cmp(&costs[a].abs()));
    let (mut tree, mut parts) = (vec![false; edges.len()], (0..labels).collect::<Vec<_>>());
    for edge in order {
        let [a, b] = edges[edge].map(|label| parts[usize::from(label)]);
        if a != b {
            tree[edge] = true;
            parts.iter_mut().filter(|part| **part == a).for_each(|part| *part = b);
        }
    }
    tree
}

pub(crate) fn is_forest(labels: usize, edges: &[[u16; 2]]) -> bool {
    edges.len() < labels && !heaviest_tree(labels, edges, &vec![1.0; edges.len()]).contains(&false)
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::learn::testing::{labellings, least, numbers};

    #[test]
    fn kruskal_s_tree_is_the_heaviest_of_all() {
        let edges = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
        for costs in (0..10).map(|seed| numbers(seed, 6)) {
            // Three edges on four labels are a tree unless they leave a label out.
            let is_tree = |kept: &Vec<u16>| {
                let labels: Vec<u16> =
                    (0..6).filter(|&edge| kept[edge] == 1).flat_map(|edge| edges[edge]).collect();
                labels.len() == 6 && (0..4).all(|label| labels.contains(&label))
            };
            let weight = |kept: Vec<u16>| {
                kept.iter().zip(&costs).map(|(&kept, cost)| -f64::from(kept) * cost.abs()).sum()
            };
            let found = heaviest_tree(4, &edges, &costs).into_iter().map(u16::from).collect();
            assert!(is_tree(&found) && weight(found) == least(labellings(6, 2).filter(is_tree).map(weight)));
        }
        assert!(is_forest(4, &edges[..3]) && !is_forest(4, &[[0, 1], [0, 2], [1, 2]]));
    }
}
