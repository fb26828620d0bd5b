//! Problems whose answers are known.

use cutplane::allocation::Allocation;
use cutplane::{Budget, Report, Status};

use crate::instance::{INFINITY, Instance};
use crate::random::Random;

fn assert_answer(instance: &Instance<f64>, status: Status, expected: &[f64]) {
    for (answer, report) in [instance.solve(), instance.to::<f32>().solve()] {
        assert_eq!(report.status, status);
        assert!(answer.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{answer:?}");
    }
}

#[test]
fn conflicting_hard_rows_meet_half_way_and_the_rest_is_still_minimised() {
    let mut instance = Instance::plain(&[1.0, 1.0, 1.0, 1.0], &[0.5, 1.5]);
    instance.weights = vec![1.0, 3.0];
    assert_answer(&instance, Status::Infeasible, &[0.75, 0.25]);
    (instance.lower, instance.upper) = (vec![-INFINITY; 2], vec![INFINITY; 2]);
    assert_answer(&instance, Status::Stalled, &[0.75, 0.25]);
}

#[test]
fn a_hard_row_comes_before_any_soft_one() {
    let mut instance = Instance::plain(&[1.0, 1.0, 1.0, 0.0], &[0.5, -7.0]);
    for weight in [1e3, 1e15, 1e30] {
        instance.row_weights[1] = weight;
        assert_answer(&instance, Status::Optimal, &[-0.5, 1.0]);
    }
}

#[test]
fn an_idle_vehicle_costs_exactly_nothing() {
    let (answer, report) = Instance::plain(&[1.0, 2.0, 3.0, -1.0, 0.0, 1.0], &[0.0, 0.0]).solve();
    assert_eq!(
        (answer, report.status, report.objective, report.gap),
        (vec![0.0; 3], Status::Optimal, 0.0, 0.0)
    );
}

#[test]
fn hard_rows_that_allow_only_zero_get_it() {
    let mut instance = Instance::plain(&[0.3, 0.7, -0.9, 0.1], &[0.0, 0.0]);
    instance.targets = vec![0.4, -0.6];
    assert_answer(&instance, Status::Optimal, &[0.0, 0.0]);
}

#[test]
fn an_overflow_stalls_and_does_no_lasting_harm() {
    let sound = Instance::plain(&[1.0, 1.0], &[1.0]).to::<f32>();
    let huge = Instance { targets: vec![3e38; 2], ..sound.clone() };
    let mut memory = sound.memory();
    let mut allocation = Allocation::new(&sound.spec(), &mut memory).unwrap();
    assert_eq!(huge.solve_with(&mut allocation, Budget::new()).1.status, Status::Stalled);
    assert_eq!(sound.solve_with(&mut allocation, Budget::new()), sound.solve());
}

#[test]
fn an_overflow_in_the_proof_is_no_proof() {
    let mut instance = Instance::plain(&[8.0], &[-1.0]).to::<f32>();
    (instance.weights, instance.row_weights, instance.lower) =
        (vec![f32::MIN_POSITIVE], vec![15.0], vec![f32::NEG_INFINITY]);
    let (answer, report) = instance.solve();
    assert!(report.status == Status::Stalled || (answer[0] + 0.125).abs() < 1e-6, "{report:?}");
}

#[test]
fn a_warm_start_follows_moving_bounds_and_a_reset_forgets_it() {
    let mut instance = Instance::dense(&mut Random(3), 6, 8, &[900.0]);
    instance.demands.fill(3.0);
    let mut memory = instance.memory();
    let mut allocation = Allocation::new(&instance.spec(), &mut memory).unwrap();
    assert!(instance.solve_with(&mut allocation, Budget::new()).1.iterations > 2);
    (instance.lower, instance.upper) = (vec![-1.001; 8], vec![1.001; 8]);
    assert_eq!(instance.solve_with(&mut allocation, Budget::new()).1.iterations, 1);
    allocation.reset();
    assert_eq!(instance.solve_with(&mut allocation, Budget::new()), instance.solve());
}

#[test]
fn every_limit_of_the_budget_holds() {
    let mut instance = Instance::dense(&mut Random(3), 6, 8, &[900.0]);
    instance.demands.fill(3.0);
    let mut stop = |progress: &Report| progress.iterations == 2;
    for budget in [Budget::new().iterations(2), Budget::new().work(96), Budget::new().stop(&mut stop)] {
        let (_, report) = instance
            .solve_with(&mut Allocation::new(&instance.spec(), &mut instance.memory()).unwrap(), budget);
        assert_eq!((report.status, report.iterations, report.work), (Status::Limit, 2, 96));
    }
    let exact = Budget::new().gap(0.0).absolute_gap(0.0);
    let (_, report) =
        instance.solve_with(&mut Allocation::new(&instance.spec(), &mut instance.memory()).unwrap(), exact);
    assert!(report.status == Status::Stalled && report.gap < 1e-12);
}
