//! Held and Karp's bound on a travelling salesman's tour, as a function of the cities' multipliers.

use crate::random::Random;

pub struct Cities(Vec<Vec<f64>>);

impl Cities {
    /// Within 10 units of one of `clusters` centres, in a square of 1,000.
    pub fn clustered(random: &mut Random, count: usize, clusters: usize) -> Self {
        let centres: Vec<_> =
            (0..clusters).map(|_| [random.unit(), random.unit()].map(|x| 1000.0 * x)).collect();
        let places: Vec<_> =
            (0..count).map(|city| centres[city % clusters].map(|x| x + 14.0 * random.unit() - 7.0)).collect();
        Self(
            places
                .iter()
                .map(|a| places.iter().map(|b| (a[0] - b[0]).hypot(a[1] - b[1])).collect())
                .collect(),
        )
    }

    /// Minus the bound from the cheapest 1-tree, by Prim's method. It adds a subgradient to `slope`.
    pub fn evaluate(&self, multipliers: &[f64], slope: &mut [f64]) -> f64 {
        let cost = |a: usize, b: usize| self.0[a][b] + multipliers[a] + multipliers[b];
        let mut waiting: Vec<_> = (2..multipliers.len()).map(|city| (cost(1, city), 1, city)).collect();
        let mut edges = Vec::new();
        while let Some(nearest) = (0..waiting.len()).min_by(|&a, &b| waiting[a].0.total_cmp(&waiting[b].0)) {
            let edge @ (_, _, joined) = waiting.swap_remove(nearest);
            edges.push(edge);
            for link in waiting.iter_mut().filter(|link| cost(joined, link.2) < link.0) {
                *link = (cost(joined, link.2), joined, link.2);
            }
        }
        let mut spokes: Vec<_> = (1..multipliers.len()).map(|city| (cost(0, city), 0, city)).collect();
        spokes.sort_by(|a, b| a.0.total_cmp(&b.0));
        slope.fill(2.0);
        let mut value = 2.0 * multipliers.iter().sum::<f64>();
        for &(length, a, b) in edges.iter().chain(&spokes[..2]) {
            (value, slope[a], slope[b]) = (value - length, slope[a] - 1.0, slope[b] - 1.0);
        }
        value
    }
}
