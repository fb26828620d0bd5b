//! Small inputs of the kinds on which other solvers have failed.

use cutplane::grid::{CostType, Grid, Smoothness, Spec};
use cutplane::{Budget, ErrorKind, Status, Volume};

use crate::problem::Problem;
use crate::random::Random;

const INF: f32 = f32::INFINITY;

/// Two-label costs as a row and as a column.
fn chains(costs: &[f32], weight: f64) -> [Problem; 2] {
    [(costs.len() / 2, 1), (1, costs.len() / 2)].map(|(width, height)| {
        Problem::plain(
            Spec::new(width, height, 2, CostType::F32).smooth(Smoothness::Potts, weight),
            costs.into(),
        )
    })
}

fn expect(problem: &Problem, labels: &[u16], objective: f64) {
    let (report, found) = problem.solve(Budget::new().gap(1e-6));
    assert_eq!((report.status, &found[..]), (Status::Optimal, labels), "{report:?}");
    assert!(
        (report.objective - objective).abs() <= 1e-6 * objective.abs() && report.bound <= problem.optimum().1
    );
}

#[test]
fn forbidden_is_not_merely_large() {
    for weight in [1000.0, 1e30] {
        chains(&[0.1, INF, INF, 0.1], weight)
            .iter()
            .for_each(|problem| expect(problem, &[0, 1], weight + 0.2));
    }
}

#[test]
fn infinity_breeds_no_nan() {
    for large in [INF, 1e20, f32::MAX] {
        chains(&[0.0, large, 0.2, 0.1, large, 0.0], 1.0)
            .iter()
            .for_each(|problem| expect(problem, &[0, 1, 1], 1.1));
    }
}

#[test]
fn coupling_may_be_negative() {
    chains(&[0.0, 0.1, 0.0, 0.0], -1.0).iter().for_each(|problem| expect(problem, &[0, 1], -1.0));
}

#[test]
fn a_table_may_be_asymmetric() {
    for mut problem in chains(&[0.0; 4], 1.0) {
        problem.table = Some(vec![2.0, 5.0, 0.0, 3.0]);
        expect(&problem, &[1, 0], 0.0);
    }
}

#[test]
fn weights_may_vary_by_edge() {
    for mut problem in chains(&[0.0, 9.0, 0.0, 0.0, 9.0, 0.0], 1.0) {
        problem.edge_weights = Some(vec![vec![5.0, 1.0, 0.0], vec![5.0, 1.0, 0.0]]);
        expect(&problem, &[0, 0, 1], 1.0);
    }
}

#[test]
fn a_huge_weight_leaves_the_costs_their_say() {
    for weight in [1e9, 1e30] {
        let spec = Spec::new(2, 2, 2, CostType::F32).smooth(Smoothness::Potts, weight);
        expect(&Problem::plain(spec, vec![0.0, 0.5, 0.0, 0.25, 1.0, 0.0, 0.125, 0.125]), &[1; 4], 0.875);
    }
}

#[test]
fn ties_go_to_the_lowest_label() {
    expect(&Problem::plain(Spec::new(3, 2, 4, CostType::U8), [7.0, 1.0, 1.0, 1.0].repeat(6)), &[1; 6], 6.0);
}

#[test]
fn infeasibility_is_proved() {
    let [mut problem, _] = chains(&[0.0, INF, 0.0, 0.0, INF, 0.0], 1.0);
    problem.table = Some(vec![0.0, INF, INF, 0.0]);
    let mut clamped = problem.clone();
    (clamped.table, clamped.cells[0]) = (None, 1);
    for problem in [problem, clamped, chains(&[0.0, 0.0, INF, INF], 1.0)[0].clone()] {
        let (report, _) = problem.solve(Budget::new());
        assert_eq!(
            (report.status, report.objective, report.bound),
            (Status::Infeasible, f64::INFINITY, f64::INFINITY)
        );
    }
}

#[test]
fn rounding_never_lifts_the_bound() {
    let costs = (0..27).map(|index| 46.0 + 0.1 * ((index / 3 + index % 3) % 3) as f32).collect();
    let problem = Problem::plain(Spec::new(3, 3, 3, CostType::F32).smooth(Smoothness::Potts, 0.1), costs);
    let (_, optimum) = problem.optimum();
    problem.with_grid(|grid| {
        for _ in 0..1000 {
            assert!(problem.resume(grid, Budget::new().gap(0.0).iterations(1)).0.bound <= optimum);
        }
    });
}

#[test]
fn scale_does_not_change_the_gap() {
    let [small, unit, large] = [1e-7, 1.0, 1e9].map(|scale| {
        let mut random = Random(1);
        let spec =
            Spec::new(30, 20, 4, CostType::F32).smooth(Smoothness::Linear { truncate: 2.0 }, 0.15 * scale);
        Problem::plain(spec, (0..2400).map(|_| (random.unit() * scale) as f32).collect()).solve(Budget::new())
    });
    for (report, labels) in [small, large] {
        assert_eq!(
            (report.status, report.iterations, &labels),
            (Status::Optimal, unit.0.iterations, &unit.1)
        );
        // Momentum rounds to a power of two, which falls differently at each scale.
        assert!((report.gap - unit.0.gap).abs() < 1e-5, "{report:?} {:?}", unit.0);
    }
}

#[test]
fn new_costs_drop_the_old_answer() {
    let ([first, _], [second, _]) = (chains(&[0.0, 1.0, 0.0, 1.0], 0.5), chains(&[3.0, 2.0, 3.0, 2.0], 0.5));
    first.with_grid(|grid| {
        for (problem, label, objective) in [(&first, 0, 0.0), (&second, 1, 4.0), (&first, 0, 0.0)] {
            problem.load_costs(grid);
            let (report, labels) = problem.resume(grid, Budget::new());
            assert_eq!(
                (report.status, report.objective, report.bound),
                (Status::Optimal, objective, objective)
            );
            assert_eq!(labels, [label; 2]);
        }
    });
}

#[test]
fn memory_may_have_any_alignment() {
    let spec = Spec::new(5, 4, 3, CostType::U8).smooth(Smoothness::Potts, 9.0);
    let costs: Vec<u8> = (0..60).map(|index| index % 7 * 5).collect();
    let bytes = Grid::bytes(&spec).unwrap();
    let mut memory = vec![0; bytes + 64];
    let reports = (0..64).map(|offset| {
        let refusal = Grid::new(&spec, &mut memory[offset..offset + bytes - 1]).err().unwrap();
        assert_eq!((refusal.kind, refusal.needed), (ErrorKind::Memory, Some(bytes)));
        let mut grid = Grid::new(&spec, &mut memory[offset..offset + bytes]).unwrap();
        grid.set_costs(Volume::packed(&costs)).unwrap();
        grid.solve(Budget::new(), None).unwrap()
    });
    let reports: Vec<_> = reports.collect();
    assert!(reports.iter().all(|report| *report == reports[0] && report.status == Status::Optimal));
}

#[test]
fn huge_pairs_and_huge_edge_weights_leave_the_costs_their_say() {
    for (weight, first_edge) in [(1e30, 1.0), (1.0, 1e20)] {
        for mut problem in chains(&[8.0, 0.5, 3.0, 4.0, 0.25, 0.0], weight) {
            problem.edge_weights = Some(vec![vec![first_edge, 1.0, 0.0], vec![first_edge, 1.0, 0.0]]);
            expect(&problem, &[1; 3], 4.5);
        }
    }
}

#[test]
fn costs_that_cancel_do_not_loosen_the_gap() {
    let mut random = Random(1);
    let mut costs: Vec<f32> = (0..2400).map(|_| random.below(60) as f32).collect();
    costs[..8].copy_from_slice(&[[-1e9; 4], [1e9; 4]].concat());
    let (report, _) =
        Problem::plain(Spec::new(30, 20, 4, CostType::F32).smooth(Smoothness::Potts, 9.0), costs)
            .solve(Budget::new());
    assert!(report.status == Status::Optimal && report.gap <= 1e-3, "{report:?}");
}

/// Random costs in 256ths, which stay exact under the offsets and units here.
fn noise(width: usize, height: usize) -> Problem {
    let mut random = Random(5);
    let costs = (0..width * height * 4).map(|_| random.below(256) as f32 / 256.0).collect();
    Problem::plain(Spec::new(width, height, 4, CostType::F32).smooth(Smoothness::Potts, 0.25), costs)
}

#[test]
fn a_constant_a_unit_and_an_order_leave_the_quality_unchanged() {
    let problem = noise(30, 20);
    let (reference, mut random) = (problem.solve(Budget::new().gap(1e-5)).0.objective, Random(1));
    let cases = [(1000.0, 1.0, 0), (-30_000.0, 1.0, 1), (0.0, 2f32.powi(-24), 2), (1000.0, 2f32.powi(30), 3)];
    for (offset, unit, turn) in cases {
        let mut changed = problem.clone();
        changed.spec.weight *= f64::from(unit);
        for cell in changed.costs.chunks_mut(4) {
            let offset = offset * random.pick(&[0.5, 1.0]);
            cell.iter_mut().for_each(|cost| *cost = (*cost + offset) * unit);
            cell.rotate_left(turn);
        }
        let labels: Vec<_> =
            changed.solve(Budget::new()).1.iter().map(|label| (label + turn as u16) % 4).collect();
        assert!(problem.energy(&labels).0 <= 1.002 * reference, "{offset} {unit}");
    }
}

#[test]
fn seeds_of_a_large_negative_cost_act_as_clamps() {
    let (mut seeded, mut clamped) = (noise(30, 20), noise(30, 20));
    for cell in (0..600).step_by(53) {
        (seeded.costs[4 * cell + cell % 4], clamped.cells[cell]) = (-1e6, cell as u16 % 4);
    }
    let labels = seeded.solve(Budget::new()).1;
    assert!(clamped.energy(&labels).0 <= 1.002 * clamped.solve(Budget::new()).0.objective);
}

#[test]
fn a_stop_finds_a_labelling_about_as_good_as_an_iteration_limit() {
    let mut problem = noise(40, 30);
    problem.spec.weight = 0.5;
    for iterations in [2, 5, 11, 30] {
        let limited = problem.solve(Budget::new().gap(0.0).iterations(iterations)).0;
        let stopped =
            problem.solve(Budget::new().gap(0.0).stop(&mut |progress| progress.work >= limited.work)).0;
        assert!(stopped.objective <= limited.objective, "{limited:?} {stopped:?}");
    }
}
