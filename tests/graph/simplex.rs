//! The LP relaxation of a problem, written out and solved by the simplex method.

use crate::problem::{INFINITY, Kind, Problem, labellings};

const TINY: f64 = 1e-9;

/// Minimise `costs . x` with `x >= 0` and `row . x = total`. The columns are in the order of
/// `Graph::marginals`.
pub struct Program {
    pub costs: Vec<f64>,
    pub rows: Vec<(Vec<f64>, f64)>,
}

impl Program {
    pub fn of(problem: &Problem) -> Self {
        let (sizes, mut costs) = (problem.sizes(), problem.costs.concat());
        let start = |variable: u32| sizes[..variable as usize].iter().sum::<usize>();
        for &(variable, label) in &problem.clamps {
            let others = (0..sizes[variable as usize]).filter(|&other| other != label as usize);
            others.for_each(|other| costs[start(variable) + other] = INFINITY);
        }
        // Each sum is of some columns, and equals another column or 1.
        let mut sums: Vec<(Vec<usize>, Option<usize>)> =
            (0..sizes.len() as u32).map(|it| ((start(it)..start(it + 1)).collect(), None)).collect();
        for factor in &problem.factors {
            let first = costs.len();
            if let Kind::Choices { labels, exactly } = &factor.kind {
                for (&variable, &label) in factor.scope.iter().zip(labels) {
                    sums.push((vec![costs.len()], Some(start(variable) + usize::from(label))));
                    costs.push(0.0);
                }
                costs.push(if *exactly { INFINITY } else { 0.0 });
            } else {
                let own: Vec<_> = factor.scope.iter().map(|&variable| sizes[variable as usize]).collect();
                let (tuples, mut labels) = (labellings(&own).collect::<Vec<_>>(), vec![0; sizes.len()]);
                for tuple in &tuples {
                    factor.scope.iter().zip(tuple).for_each(|(&it, &label)| labels[it as usize] = label);
                    costs.push(problem.cost_of(factor, &labels));
                }
                for (position, &variable) in factor.scope.iter().enumerate() {
                    for label in 0..own[position] {
                        let with = (0..tuples.len()).filter(|&it| usize::from(tuples[it][position]) == label);
                        sums.push((with.map(|it| first + it).collect(), Some(start(variable) + label)));
                    }
                }
            }
            sums.push(((first..costs.len()).collect(), None));
        }
        let row = |(columns, other): (Vec<usize>, Option<usize>)| {
            let mut row = vec![0.0; costs.len()];
            columns.into_iter().for_each(|column| row[column] = 1.0);
            other.into_iter().for_each(|column| row[column] = -1.0);
            (row, f64::from(u8::from(other.is_none())))
        };
        Self { rows: sums.into_iter().map(row).collect(), costs }
    }

    /// The cost of a point, and the most that it misses a row by.
    pub fn judge(&self, point: &[f64]) -> (f64, f64) {
        let dot =
            |row: &[f64]| row.iter().zip(point).filter(|(_, x)| **x != 0.0).map(|(a, x)| a * x).sum::<f64>();
        (dot(&self.costs), self.rows.iter().map(|(row, total)| (dot(row) - total).abs()).fold(0.0, f64::max))
    }

    /// The largest finite cost.
    pub fn scale(&self) -> f64 {
        self.costs.iter().map(|cost| cost.abs()).filter(|&cost| cost < INFINITY).fold(1e-30, f64::max)
    }

    /// Two phases, with Bland's rule.
    pub fn optimum(&self) -> f64 {
        let allowed = |row: &[f64]| -> Vec<f64> {
            row.iter().zip(&self.costs).filter(|(_, cost)| **cost < INFINITY).map(|(&a, _)| a).collect()
        };
        let mut tableau: Vec<_> =
            self.rows.iter().map(|(row, total)| [allowed(row), vec![*total]].concat()).collect();
        let (rows, columns) = (tableau.len(), tableau[0].len() - 1);
        let shortfall =
            (0..=columns).map(|column| -tableau.iter().map(|row| row[column]).sum::<f64>()).collect();
        tableau.push(allowed(&self.costs).iter().map(|cost| cost / self.scale()).chain([0.0]).collect());
        tableau.push(shortfall);
        let mut basis: Vec<_> = (columns..columns + rows).collect();
        for goal in [rows + 1, rows] {
            while let Some(column) = (0..columns).find(|&column| tableau[goal][column] < -TINY) {
                let ratio = |row: usize| (tableau[row][columns] / tableau[row][column] / TINY).round() as i64;
                let blocking = (0..rows).filter(|&row| tableau[row][column] > TINY);
                let row = blocking.min_by_key(|&row| (ratio(row), basis[row])).unwrap();
                pivot(&mut tableau, &mut basis, row, column);
            }
            if tableau[rows + 1][columns] < -1e-6 {
                return INFINITY;
            }
            // An artificial column that is left in the basis could grow again.
            for row in 0..rows {
                let entering = (0..columns).find(|&column| tableau[row][column].abs() > TINY);
                if let Some(column) = entering.filter(|_| basis[row] >= columns) {
                    pivot(&mut tableau, &mut basis, row, column);
                }
            }
        }
        -tableau[rows][columns] * self.scale()
    }
}

fn pivot(tableau: &mut [Vec<f64>], basis: &mut [usize], row: usize, column: usize) {
    let unit: Vec<_> = tableau[row].iter().map(|value| value / tableau[row][column]).collect();
    for other in tableau.iter_mut().filter(|other| other[column] != 0.0) {
        let times = other[column];
        other.iter_mut().zip(&unit).for_each(|(value, unit)| *value -= times * unit);
    }
    (tableau[row], basis[row]) = (unit, column);
}
