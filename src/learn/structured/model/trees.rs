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
