//! When a solve ends, and what a stop within a master problem leaves.

use cutplane::bundle::{Domain, Method, Penalty, Question, Spec};
use cutplane::{Budget, Real, Report, Status};

use crate::random::Random;
use crate::tours::Cities;
use crate::{solve, with_bundle};

#[test]
fn the_proximal_method_does_not_converge_between_clusters() {
    let cities = Cities::clustered(&mut Random(1), 60, 3);
    let mut oracle = |point: &[f64], slope: &mut [f64]| cities.evaluate(point, slope);
    let [rough, fine] = [1e-2, 1e-6]
        .map(|gap| solve(Method::PROXIMAL, &Spec::new(60, 80), Budget::new().gap(gap), &mut oracle).0);
    assert_eq!((rough.status, fine.status), (Status::Converged, Status::Converged));
    assert!(rough.objective <= 0.99 * fine.objective, "{rough:?} {fine:?}");
}

/// `offset + sum of weights[i] * |x[i] - centre[i]|^power`
fn bowl<T: Real>(
    centre: &[f64],
    weights: &[f64],
    power: i32,
    offset: f64,
) -> impl FnMut(&[T], &mut [T]) -> T {
    move |point, slope| {
        let mut value = offset;
        for (((x, slope), centre), weight) in point.iter().zip(slope).zip(centre).zip(weights) {
            let error = x.wide() - centre;
            value += weight * error.abs().powi(power);
            *slope = T::narrow(weight * f64::from(power) * error.abs().powi(power - 1) * error.signum());
        }
        T::narrow(value)
    }
}

fn centre(seed: u64, dimension: usize) -> Vec<f64> {
    let mut random = Random(seed);
    (0..dimension).map(|_| 2.0 * random.unit() - 1.0).collect()
}

#[test]
fn the_proximal_method_in_f32_does_not_converge_on_a_shallow_slope() {
    const DIMENSION: usize = 30;
    for seed in 10..20 {
        // 30 plus the largest residual of barely more equations than unknowns.
        let numbers = centre(seed, DIMENSION * (DIMENSION + 3));
        let (solution, rows) = numbers.split_at(DIMENSION);
        let mut oracle = |point: &[f32], slope: &mut [f32]| {
            let residual = |row: &[f64]| {
                (0..DIMENSION).map(|i| row[i] * (f64::from(point[i]) - solution[i])).sum::<f64>()
            };
            let residuals = rows.chunks(DIMENSION).map(|row| (residual(row), row));
            let (worst, row) = residuals.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs())).unwrap();
            slope.iter_mut().zip(row).for_each(|(slope, entry)| *slope = (entry * worst.signum()) as f32);
            (worst.abs() + 30.0) as f32
        };
        let (report, best) = solve(Method::PROXIMAL, &Spec::new(DIMENSION, 40), Budget::new(), &mut oracle);
        let is_near = best.iter().zip(solution).all(|(&found, x)| (f64::from(found) - x).abs() < 0.01);
        assert!(report.status == Status::Converged && is_near, "seed {seed}: {report:?}");
    }
}

/// Solves within a box, and returns the error in the value.
fn solve_bowl<T: Real>(
    method: Method<T>,
    status: Status,
    centre: &[f64],
    (unit, power, offset): (f64, i32, f64),
) -> f64 {
    let dimension = centre.len();
    let (lower, upper, weights) =
        (vec![T::narrow(-2.0); dimension], vec![T::narrow(2.0); dimension], vec![unit; dimension]);
    let spec = Spec::new(dimension, 30).within(Domain::Box { lower: &lower, upper: &upper });
    let (report, _) = solve(method, &spec, Budget::new(), &mut bowl(centre, &weights, power, offset));
    assert_eq!(report.status, status, "{centre:?} {unit} {power} {offset} {report:?}");
    (report.objective - offset) / unit
}

fn each_method<T: Real>() -> [(Method<T>, Status); 3] {
    [
        (Method::LEVEL, Status::Optimal),
        (Method::KELLEY, Status::Optimal),
        (Method::PROXIMAL, Status::Converged),
    ]
}

fn zero_is_reached<T: Real>(error: f64) {
    for (seed, power) in (0..12).zip([1, 2, 4].into_iter().cycle()) {
        let centre = centre(seed, 1 + seed as usize % 4);
        for (method, status) in each_method::<T>() {
            assert!(solve_bowl(method, status, &centre, (1.0, power, 0.0)) <= error, "seed {seed}");
        }
    }
}

#[test]
fn an_optimum_of_zero_is_recognised() {
    zero_is_reached::<f64>(1e-8);
    zero_is_reached::<f32>(1e-4);
}

#[test]
fn a_constant_a_unit_and_an_order_leave_the_quality_unchanged() {
    for seed in 0..24 {
        let (random, mut centre) = (&mut Random(seed), centre(seed / 4, 4));
        centre.rotate_left(seed as usize % 4);
        let unit = random.pick(&[1e-7, 1.0, 1e9]);
        let shape = (unit, random.pick(&[1, 2]), unit * random.pick(&[1.0, 1e3, -1e6]));
        for (method, status) in each_method::<f64>() {
            // The tolerance is a millionth of how much the function varies, which is under 40.
            assert!(solve_bowl(method, status, &centre, shape) <= 4e-5, "seed {seed}");
        }
    }
}

#[test]
fn a_stop_within_a_master_problem_resumes_or_takes_a_reply() {
    let cities = Cities::clustered(&mut Random(1), 12, 3);
    // In this unit the best multipliers lie within 1, so that the simplex matters too.
    let mut oracle = |point: &[f64], slope: &mut [f64]| {
        cities.evaluate(&point.iter().map(|x| 300.0 * x).collect::<Vec<_>>(), slope) / 300.0
    };
    let boxed = Domain::Box { lower: &[-0.3; 12], upper: &[0.3; 12] };
    for (method, domain) in [
        (Method::PROXIMAL, Domain::Unconstrained),
        (Method::PROXIMAL, Domain::Simplex),
        (Method::LEVEL, boxed),
        (Method::KELLEY, boxed),
        (Method::BMRM, boxed),
    ] {
        let spec = Spec::new(12, 30).within(domain).penalty(Penalty::SquaredNorm, 1e-3);
        let expected = solve(method, &spec, Budget::new(), &mut oracle);
        for replies in [false, true] {
            with_bundle(method, &spec, |bundle| {
                let mut calls = 0;
                let report = loop {
                    let mut polls = 0;
                    let mut stop = |_: &Report| {
                        polls += 1;
                        polls == 2
                    };
                    let report = bundle.solve(&mut oracle, Budget::new().stop(&mut stop)).unwrap();
                    calls += 1;
                    if report.status != Status::Limit {
                        break report;
                    } else if replies && calls < 100 && calls % 7 == 0 {
                        let (Question::Evaluate(point), mut slope) = (bundle.ask(), [0.0; 12]) else {
                            unreachable!()
                        };
                        bundle.tell(oracle(point, &mut slope), &slope).unwrap();
                    }
                };
                if replies {
                    let error = (report.objective / expected.0.objective - 1.0).abs();
                    assert!(report.status == expected.0.status && error <= 2e-6, "{report:?} {expected:?}");
                } else {
                    assert_eq!((report, bundle.best()), (expected.0, expected.1.as_slice()));
                    assert!(calls > report.iterations, "no master problem was cut: {report:?}");
                }
            });
        }
    }
}
