//! Answers and reports against the oracle.

use cutplane::allocation::Allocation;
use cutplane::{Budget, Real, Report, Status};

use crate::instance::{INFINITY, Instance, signed};
use crate::random::Random;

const ROW_WEIGHTS: [&[f64]; 5] =
    [&[900.0], &[1e6], &[1e12], &[INFINITY], &[INFINITY, INFINITY, 1e4, 1.0, 1e-3, 0.0]];
/// Above this, the oracle's optimum is its penalty on hard rows that cannot be met.
const UNREACHABLE: f64 = 1e9;

fn tolerance<T>() -> f64 {
    if size_of::<T>() == 4 { 1e-4 } else { 1e-9 }
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

/// What must hold with any status.
fn check_bounds(exact: &Instance<f64>, optimum: f64, answer: &[f64], report: &Report) {
    assert!(report.objective >= exact.cost(answer), "{report:?} {exact:?}");
    if report.status != Status::Infeasible {
        assert!(report.bound <= optimum * (1.0 + 1e-15) + 1e-25, "{optimum} {report:?} {exact:?}");
    }
}

fn check<T: Real>(instance: &Instance<T>, (answer, report): (Vec<f64>, Report)) {
    let exact = instance.to::<f64>();
    let (best, optimum) = exact.optimum();
    assert!(distance(&answer, &best) <= tolerance::<T>(), "{answer:?} {best:?} {exact:?}");
    check_bounds(&exact, optimum, &answer, &report);
    if !exact.row_weights.contains(&INFINITY) || optimum < UNREACHABLE {
        assert_eq!(report.status, Status::Optimal, "{exact:?}");
        // Under larger weights, the rounding of a row's value costs more than this.
        if exact.row_weights.iter().all(|&weight| weight < 1e3) {
            assert!(
                report.objective - report.bound <= 20.0 * tolerance::<T>() * (1.0 + optimum),
                "{report:?}"
            );
        }
    } else if exact.upper.contains(&INFINITY) {
        assert!(
            matches!(report.status, Status::Infeasible | Status::Stalled) && report.objective == INFINITY
        );
    } else {
        assert_eq!((report.status, report.bound), (Status::Infeasible, INFINITY), "{exact:?}");
    }
}

fn check_family(count: u64, make: impl Fn(&mut Random, &[f64]) -> Instance<f64>) {
    for (seed, row_weights) in (0..count).zip(ROW_WEIGHTS.into_iter().cycle()) {
        let instance = make(&mut Random(seed), row_weights);
        check(&instance, instance.solve());
        let single = instance.to::<f32>();
        check(&single, single.solve());
    }
}

#[test]
fn six_axes_and_eight_thrusters() {
    check_family(500, |random, row_weights| Instance::dense(random, 6, 8, row_weights));
}

#[test]
fn every_shape() {
    check_family(60, |random, row_weights| {
        let (rows, entries) = (1 + random.below(16), 1 + random.below(40));
        Instance::dense(random, rows, entries, row_weights)
    });
}

#[test]
fn dependent_rows_parallel_thrusters_and_demands_on_corners() {
    check_family(2500, |random, row_weights| {
        let (rows, entries) = (1 + random.below(7), 1 + random.below(12));
        Instance::degenerate(random, rows, entries, row_weights)
    });
    check_family(40, |random, row_weights| Instance::degenerate(random, 4, 30, row_weights));
}

#[test]
fn targets_far_outside_the_box() {
    check_family(200, |random, _| {
        let mut instance = Instance::dense(random, 4, 8, &[900.0, 1e6, 1e12]);
        instance.targets.iter_mut().for_each(|target| *target *= 1e6);
        instance
    });
}

#[test]
fn units_do_not_matter() {
    for seed in 0..200 {
        let random = &mut Random(seed);
        let plain = Instance::dense(random, 6, 8, &[900.0, 1e9]);
        let (mut scaled, mut units) = (plain.clone(), Vec::new());
        for (row, coefficients) in scaled.coefficients.chunks_mut(8).enumerate() {
            let unit = 1e4f64.powf(signed(random));
            coefficients.iter_mut().chain([&mut scaled.demands[row]]).for_each(|value| *value *= unit);
            scaled.row_weights[row] /= unit * unit;
        }
        for i in 0..8 {
            let unit = 1e4f64.powf(signed(random));
            scaled.coefficients.chunks_mut(8).for_each(|row| row[i] /= unit);
            [&mut scaled.targets, &mut scaled.lower, &mut scaled.upper]
                .into_iter()
                .for_each(|values| values[i] *= unit);
            scaled.weights[i] /= unit * unit;
            units.push(unit);
        }
        let (answer, report) = scaled.to::<f32>().solve();
        let answer: Vec<_> = answer.iter().zip(units).map(|(value, unit)| value / unit).collect();
        assert!(report.status == Status::Optimal && distance(&answer, &plain.optimum().0) < 1e-4, "{seed}");
    }
}

#[test]
fn a_warm_start_from_any_other_problem_finds_the_optimum() {
    let random = &mut Random(1);
    for (rows, entries, count) in [(6, 8, 300), (3, 24, 40)] {
        let first = Instance::dense(random, rows, entries, &[1.0]);
        let mut memory = first.memory();
        let mut allocation = Allocation::new(&first.spec(), &mut memory).unwrap();
        for _ in 0..count {
            let (make, row_weights) =
                (random.pick(&[Instance::dense, Instance::degenerate]), random.pick(&ROW_WEIGHTS));
            let instance = make(random, rows, entries, row_weights);
            if random.chance(0.3) {
                instance.solve_with(&mut allocation, Budget::new().iterations(random.below(3) as u64));
                continue;
            }
            let (answer, report) = instance.solve_with(&mut allocation, Budget::new());
            assert!(distance(allocation.achieved(), &instance.values(&answer)) < 1e-12);
            check(&instance, (answer, report));
        }
    }
}

/// Each solve takes some parts from a new problem, and keeps the others.
fn check_warm_against_cold<T: Real>(seed: u64) {
    let random = &mut Random(seed);
    let (rows, entries) = (1 + random.below(4), random.pick(&[2, 2, 3, 5, 8, 24]));
    let mut instance = Instance::degenerate(random, rows, entries, &[1e6]);
    let mut memory = instance.to::<T>().memory();
    let mut allocation = Allocation::<T>::new(&instance.spec(), &mut memory).unwrap();
    for tick in 0..20 {
        let make = random.pick(&[Instance::dense, Instance::degenerate, Instance::degenerate]);
        let mut new = make(random, rows, entries, &[0.0, 0.0, 1.0, 1e6, INFINITY]);
        if random.chance(0.2) {
            new.upper.fill(random.pick(&[1e9, 3e38]));
        }
        if random.chance(0.5) {
            (instance.lower, instance.upper) = (new.lower, new.upper);
        }
        for (part, new) in [
            (&mut instance.coefficients, new.coefficients),
            (&mut instance.demands, new.demands),
            (&mut instance.row_weights, new.row_weights),
            (&mut instance.weights, new.weights),
            (&mut instance.targets, new.targets),
        ] {
            if random.chance(0.5) {
                *part = new;
            }
        }
        let instance = instance.to::<T>();
        let ((warm, report), (cold, expected)) =
            (instance.solve_with(&mut allocation, Budget::new()), instance.solve());
        let size = cold.iter().fold(1.0, |most, value| value.abs().max(most));
        assert!(
            distance(&warm, &cold) <= 10.0 * tolerance::<T>() * size,
            "{seed} {tick} {warm:?} {cold:?} {:?}",
            instance.to::<f64>()
        );
        assert!(
            report.status == expected.status || expected.status == Status::Stalled,
            "{seed} {tick} {report:?} {:?}",
            instance.to::<f64>()
        );
    }
}

#[test]
fn a_warm_start_agrees_with_a_cold_one_whatever_changes() {
    for seed in 0..500 {
        check_warm_against_cold::<f32>(seed);
        check_warm_against_cold::<f64>(seed);
    }
}

#[test]
fn a_solve_of_one_step_at_a_time_is_sound_and_arrives() {
    for (seed, row_weights) in (0..100).zip(ROW_WEIGHTS.into_iter().cycle()) {
        let instance = Instance::dense(&mut Random(seed), 5, [8, 8, 26][seed as usize % 3], row_weights);
        let (mut memory, optimum) = (instance.memory(), instance.optimum().1);
        let mut allocation = Allocation::new(&instance.spec(), &mut memory).unwrap();
        let mut slices = (0..60).map(|_| instance.solve_with(&mut allocation, Budget::new().iterations(1)));
        let last = slices.find(|(answer, report)| {
            check_bounds(&instance, optimum, answer, report);
            assert_eq!(report.iterations, 1);
            report.status != Status::Limit
        });
        check(&instance, last.unwrap());
    }
}

#[test]
fn many_entries_take_few_steps_and_meet_the_kkt_conditions() {
    for seed in 0..10 {
        let instance = Instance::dense(&mut Random(seed), 8, 3000, &[0.1, 10.0]);
        let (answer, report) = instance.solve();
        assert!(report.status == Status::Optimal && report.iterations < 40, "{report:?}");
        let values = instance.values(&answer);
        for (i, &value) in answer.iter().enumerate() {
            let pull = |r: usize| {
                instance.row_weights[r]
                    * (instance.demands[r] - values[r])
                    * instance.coefficients[r * 3000 + i]
            };
            let wanted = instance.targets[i] + (0..8).map(pull).sum::<f64>() / instance.weights[i];
            assert!((value - wanted.clamp(-1.0, 1.0)).abs() < 1e-8);
        }
    }
}
