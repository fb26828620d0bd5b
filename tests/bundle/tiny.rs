//! Optimal points far smaller than the first step, and true optima of 0, which look alike from there.

use cutplane::bundle::{Domain, Method, Penalty, Spec};
use cutplane::{Budget, Real, Report, Status};

use crate::covering::Covering;
use crate::solve;

fn claims(report: &Report) -> bool {
    matches!(report.status, Status::Optimal | Status::Converged)
}

/// The manual's covering problem, whose optimum is `-1.5 * cost`.
fn triangle(cost: f64, factors: [f64; 3]) -> Covering {
    let columns = [[0, 1], [1, 2], [0, 2]].map(|rows| (cost, rows.to_vec()));
    Covering { columns: columns.to_vec(), factors: factors.to_vec() }
}

fn large_rows<T: Real>(factors: [f64; 4]) {
    let (lower, finite, open) = ([T::ZERO; 3], [T::narrow(2.0); 3], [T::INFINITY; 3]);
    for factor in factors {
        let problem = triangle(1.0, [factor; 3]);
        for (offset, start) in [0.0, 1.5, 3.0].into_iter().flat_map(|it| [(it, T::ZERO), (it, T::ONE)]) {
            let mut oracle =
                |point: &[T], slope: &mut [T]| problem.evaluate(point, slope) + T::narrow(offset);
            // The penalty adds under a tenth of the tolerance.
            let (start, lambda) = ([start; 3], 0.1 * T::USUAL_GAP * factor * factor);
            for (method, upper, must_reach) in [
                (Method::PROXIMAL, &open, true),
                (Method::LEVEL, &finite, false),
                (Method::KELLEY, &finite, false),
                (Method::BMRM, &open, false),
            ] {
                let spec = Spec::new(3, 8).within(Domain::Box { lower: &lower, upper }).start(&start);
                let spec = spec.penalty(Penalty::SquaredNorm, lambda);
                let (report, _) = solve(method, &spec, Budget::new(), &mut oracle);
                let is_right = (report.objective - (offset - 1.5)).abs() <= 2.0 * T::USUAL_GAP;
                assert!(
                    is_right || !(must_reach || claims(&report)),
                    "{factor} {offset} {} {report:?}",
                    start[0].wide()
                );
            }
        }
    }
}

#[test]
fn a_tiny_optimal_point_is_not_taken_for_an_optimum_of_zero() {
    large_rows::<f32>([1e4, 1e6, 1e7, 1e10]);
    large_rows::<f64>([1e6, 1e9, 1e12, 1e16]);
}

#[test]
fn a_tiny_smooth_minimum_is_found_from_afar() {
    let spec =
        Spec::new(3, 9).within(Domain::Box { lower: &[0.0; 3], upper: &[2.0; 3] }).start(&[1.0, 0.9, 0.8]);
    for optimum in [-1.5, 0.0, 1.5] {
        let mut bowl = |point: &[f64], slope: &mut [f64]| {
            let errors = point.iter().map(|x| 1e7 * x - 1.0);
            slope.iter_mut().zip(errors.clone()).for_each(|(slope, error)| *slope = 1e7 * error);
            optimum + errors.map(|error| 0.5 * error * error).sum::<f64>()
        };
        for method in [Method::PROXIMAL, Method::LEVEL, Method::KELLEY] {
            let (report, _) = solve(method, &spec, Budget::new(), &mut bowl);
            assert!(claims(&report) && report.objective <= optimum + 2e-6, "{optimum} {report:?}");
        }
    }
}

#[test]
fn small_costs_with_unequal_rows_converge_to_the_optimum() {
    let problem = triangle(1e-6, [1.0, 1e2, 1e4]);
    for scales in [None, Some(&[1.0, 1e-2, 1e-4][..])] {
        let mut spec = Spec::new(3, 8).within(Domain::Box { lower: &[0.0; 3], upper: &[f64::INFINITY; 3] });
        spec.scales = scales;
        let mut oracle = |point: &[f64], slope: &mut [f64]| problem.evaluate(point, slope);
        let (report, _) = solve(Method::PROXIMAL, &spec, Budget::new(), &mut oracle);
        assert!(claims(&report) && (report.objective / -1.5e-6 - 1.0).abs() <= 2e-6, "{report:?}");
    }
}

fn zero_near_the_origin<T: Real>() {
    let (lower, upper) = ([T::narrow(-2.0); 2], [T::narrow(3.0); 2]);
    for (centre, start) in [(0.0, 0.0), (0.0, 0.9), (0.013, 0.0)] {
        for (power, calls) in [(1, 40), (2, 100)] {
            let mut bowl = |point: &[T], slope: &mut [T]| {
                let mut value = 0.0;
                for ((x, slope), weight) in point.iter().zip(slope).zip([1.0, 1.37]) {
                    let error = x.wide() - centre;
                    value += weight * error.abs().powi(power);
                    *slope =
                        T::narrow(weight * f64::from(power) * error.abs().powi(power - 1) * error.signum());
                }
                T::narrow(value)
            };
            let start = [T::narrow(start); 2];
            let spec = Spec::new(2, 8).within(Domain::Box { lower: &lower, upper: &upper }).start(&start);
            for method in [Method::PROXIMAL, Method::LEVEL, Method::KELLEY] {
                let (report, _) = solve(method, &spec, Budget::new().iterations(calls), &mut bowl);
                let is_right = report.objective <= 0.01 * T::USUAL_GAP;
                assert!(claims(&report) && is_right, "{centre} {} {power} {report:?}", start[0].wide());
            }
        }
    }
}

#[test]
fn an_oracle_that_cancels_at_the_origin_is_not_refused() {
    let mut kink = |point: &[f64], slope: &mut [f64]| {
        slope[0] = point[0].signum();
        (1.0 + point[0].abs()) - 1.0
    };
    for method in [Method::PROXIMAL, Method::LEVEL, Method::KELLEY] {
        let spec = Spec::new(1, 7).within(Domain::Box { lower: &[-2.0], upper: &[3.0] });
        let (report, _) = solve(method, &spec, Budget::new(), &mut kink);
        assert!(claims(&report) && report.objective <= 1e-15, "{report:?}");
    }
}

#[test]
fn an_optimum_of_zero_at_or_near_the_origin_takes_few_calls() {
    zero_near_the_origin::<f32>();
    zero_near_the_origin::<f64>();
}
