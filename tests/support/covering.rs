//! Set covering, `minimise c . x` subject to `A x >= 1` and `0 <= x <= 1`, with its rows relaxed.

use cutplane::Real;

use crate::random::Random;

#[derive(Clone)]
pub struct Covering {
    /// The cost of each column, and the rows that it covers.
    pub columns: Vec<(f64, Vec<u32>)>,
    /// What both sides of each row are multiplied by. That changes the multipliers, and not the bound.
    pub factors: Vec<f64>,
}

impl Covering {
    /// Costs are 1 to 100, and a column covers `height` rows on average. Every row is covered twice or more.
    pub fn random(random: &mut Random, rows: usize, columns: usize, height: usize) -> Self {
        let mut column = |_| {
            let covered =
                (0..1 + random.below(height) + random.below(height + 1)).map(|_| random.below(rows) as u32);
            let covered: Vec<_> = covered.collect();
            ((1 + random.below(100)) as f64, covered)
        };
        let mut columns: Vec<_> = (0..columns).map(&mut column).collect();
        for row in 0..rows {
            let (first, half) = (random.below(columns.len() / 2), columns.len() / 2);
            [first, half + random.below(half)]
                .into_iter()
                .for_each(|column| columns[column].1.push(row as u32));
        }
        for (_, covered) in &mut columns {
            covered.sort_unstable();
            covered.dedup();
        }
        Self { columns, factors: vec![1.0; rows] }
    }

    /// Minus the Lagrangian bound. `reply` is zeros, and gets `A x - 1`, then `x` if it has room.
    pub fn evaluate<T: Real>(&self, multipliers: &[T], reply: &mut [T]) -> T {
        let prices: Vec<_> =
            multipliers.iter().zip(&self.factors).map(|(y, factor)| y.wide() * factor).collect();
        let (slope, chosen) = reply.split_at_mut(prices.len());
        let mut bound: f64 = prices.iter().sum();
        for (column, (cost, covered)) in self.columns.iter().enumerate() {
            let reduced = cost - covered.iter().map(|&row| prices[row as usize]).sum::<f64>();
            if reduced < 0.0 {
                bound += reduced;
                covered.iter().for_each(|&row| slope[row as usize] += T::ONE);
                if let Some(share) = chosen.get_mut(column) {
                    *share = T::ONE;
                }
            }
        }
        for (slope, factor) in slope.iter_mut().zip(&self.factors) {
            *slope = T::narrow((slope.wide() - 1.0) * factor);
        }
        T::narrow(-bound)
    }
}
