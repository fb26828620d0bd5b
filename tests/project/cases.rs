//! Inputs that other codes get wrong.

use cutplane::Status;
use cutplane::project::{Active, Options, Problem, simplex};

use crate::instance::total;

/// The status and the answer, by Newton's method and by halving.
fn both<const N: usize>(problem: Problem<f32>, targets: [f32; N]) -> [(Status, [f32; N]); 2] {
    [Options::new(), Options::new().newton_steps(0)].map(|options| {
        let mut answer = targets;
        (problem.project_in_place(&mut answer, options).unwrap().status, answer)
    })
}

fn assert_near<const N: usize>(problem: Problem<f32>, targets: [f32; N], expected: [f32; N]) {
    for (status, answer) in both(problem, targets) {
        assert_eq!(status, Status::Optimal);
        assert!(answer.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-6), "{answer:?}");
    }
}

fn unit_box(total: f32) -> Problem<'static, f32> {
    Problem::equal_to(total).lower(0.0).upper(1.0)
}

#[test]
fn large_targets_cancel() {
    assert_near(unit_box(1.0), [1e6, 1e6 + 0.5], [0.25, 0.75]);
    assert_near(unit_box(0.9), [1e6, 1e6 + 0.5], [0.2, 0.7]);
    assert_near(unit_box(1.3), [1e30, -1e30, -1e30], [1.0, 0.15, 0.15]);
    assert_near(Problem::equal_to(3.0).coefficients(3.0).weights(7.0), [1e30], [1.0]);
}

#[test]
fn a_sum_just_out_of_reach_is_infeasible() {
    assert_eq!(both(unit_box(2.001), [0.0; 2]), [(Status::Infeasible, [1.0; 2]); 2]);
    assert_eq!(both(unit_box(2.0), [0.0; 2]), [(Status::Optimal, [1.0; 2]); 2]);
    assert_eq!(both(unit_box(-1e-30), [0.5; 2]), [(Status::Infeasible, [0.0; 2]); 2]);
}

#[test]
fn a_sum_out_of_reach_by_rounding_is_met() {
    assert_near(unit_box(2f32.next_up()), [0.3, -4.0], [1.0; 2]);
    assert_near(unit_box(1.0).upper(1.0 / 41.0), [0.0; 41], [1.0 / 41.0; 41]);
}

#[test]
fn zero_coefficients_leave_only_the_box() {
    assert_eq!(both(unit_box(0.0).coefficients(0.0), [0.5, 2.0]), [(Status::Optimal, [0.5, 1.0]); 2]);
    assert_eq!(both(unit_box(1.0).coefficients(0.0), [0.5, 2.0]), [(Status::Infeasible, [0.5, 1.0]); 2]);
}

#[test]
fn a_multiplier_out_of_range_is_not_called_solved() {
    for (status, [value]) in both(unit_box(1e-20).coefficients(2e-20).weights(1e25), [0.0]) {
        assert!(status == Status::Stalled && (0.0..=1.0).contains(&value));
    }
}

#[test]
fn active_bounds_are_named() {
    let problem = Problem::equal_to(2.0).lower(&[0.0, 0.0, 0.0, 0.5]).upper(&[1.0, 1.0, 1.0, 0.5]);
    let mut answer = [-9.0, 0.0, 9.0, 0.0];
    assert_eq!(problem.project_in_place(&mut answer, Options::new()).unwrap().multiplier, 0.5);
    assert!(problem.active(&answer).eq([Active::Lower, Active::Neither, Active::Upper, Active::Both]));
}

#[test]
fn a_million_equal_terms_add_up_in_single_precision() {
    let (mut general, mut special) = (vec![0.3f32; 1_000_003], vec![0.3f32; 1_000_003]);
    unit_box(1e5).project_in_place(&mut general, Options::new()).unwrap();
    simplex(&mut special, 1e5, Options::new()).unwrap();
    for answer in [general, special] {
        assert!((total(answer.into_iter().map(f64::from)).0 - 1e5).abs() < 0.1);
    }
}
