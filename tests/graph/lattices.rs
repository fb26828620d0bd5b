//! Lattices against a test of every pair of cells.

use cutplane::ErrorKind;
use cutplane::graph::{Graph, Lattice, Potential, Spec};

use crate::problem::labellings;
use crate::random::Random;

/// Each pair of cells whose squared distance is at most `reach`, with that distance.
fn close_pairs([width, height, depth]: [usize; 3], reach: usize) -> Vec<([u32; 2], usize)> {
    let places: Vec<_> = labellings(&[depth, height, width]).collect();
    let distance = |pair: &[u16]| -> usize {
        let axes = places[usize::from(pair[0])].iter().zip(&places[usize::from(pair[1])]);
        axes.map(|(a, b)| usize::from(a.abs_diff(*b)).pow(2)).sum()
    };
    labellings(&[places.len(); 2])
        .filter(|pair| pair[0] < pair[1] && distance(pair) <= reach)
        .map(|pair| ([pair[0].into(), pair[1].into()], distance(&pair)))
        .collect()
}

#[test]
fn edges_are_the_close_pairs() {
    for sides in labellings(&[4, 4, 3]) {
        let extents @ [width, height, depth] = [0, 1, 2].map(|axis| usize::from(sides[axis]) + 1);
        for (neighbours, reach) in [(4, 1), (8, 2), (6, 1), (18, 2), (26, 3)] {
            let lattice = Lattice::new(width, height, depth, neighbours);
            if depth > 1 && [4, 8].contains(&neighbours) {
                assert_eq!(lattice.unwrap_err().kind, ErrorKind::Argument);
                continue;
            }
            let (lattice, expected) = (lattice.unwrap(), close_pairs(extents, reach));
            assert_eq!(lattice.edges().collect::<Vec<_>>(), expected, "{lattice:?}");
            assert_eq!((lattice.cells(), lattice.edge_count()), (width * height * depth, expected.len()));
        }
    }
}

#[test]
fn factors_take_their_weights_and_their_offset() {
    let (lattice, weights, first) = (Lattice::new(3, 2, 4, 26).unwrap(), [1.0, 1e3, 1e6], 5);
    let (variables, random) = (first + lattice.cells(), &mut Random(1));
    let spec = Spec::new(variables, 4).edges(1 + lattice.edge_count());
    let mut memory = vec![0; Graph::<f64>::bytes(&spec).unwrap()];
    let mut graph = Graph::new(&spec, &mut memory).unwrap();
    graph.add_variables(variables, 4, &[]).unwrap();
    graph.add_factor(&[0, 1], Potential::potts(), 0.0).unwrap();
    assert_eq!(graph.add_lattice(first as u32, lattice, Potential::linear(9.0), weights), Ok(1));
    for _ in 0..20 {
        let labels: Vec<_> = (0..variables).map(|_| random.below(4) as u16).collect();
        let cost_of = |([a, b], distance): ([u32; 2], usize)| {
            weights[distance - 1] * f64::from(labels[first + a as usize].abs_diff(labels[first + b as usize]))
        };
        assert_eq!(graph.objective(&labels), Ok(close_pairs([3, 2, 4], 3).into_iter().map(cost_of).sum()));
    }
}

#[test]
fn impossible_lattices_are_refused() {
    assert_eq!(Lattice::new(3, 3, 1, 5).unwrap_err().kind, ErrorKind::Argument);
    for [width, height, depth] in [[0, 3, 3], [3, 3, 0], [1 << 16, 1 << 15, 1], [usize::MAX; 3]] {
        assert_eq!(Lattice::new(width, height, depth, 6).unwrap_err().kind, ErrorKind::Size);
    }
}
