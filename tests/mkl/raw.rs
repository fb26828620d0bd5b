//! Raw sensor values, an optimum of 0, and stops in the middle of a step.

use cutplane::learn::Loss;
use cutplane::learn::mkl::{self, Kernel, Method, Similarity, Spec};
use cutplane::{Budget, Report, Status};
use proptest::prelude::*;

use crate::problem::{LOSSES, Problem};
use crate::random::cases;

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn an_offset_and_the_order_of_the_rows_change_nothing(seed: u64, loss in 0..LOSSES.len()) {
        let plain = Problem::new(seed, 40, 2).suiting(LOSSES[loss]);
        let mut moved = plain.clone();
        moved.values = plain.values.rchunks(2).flat_map(|row| [row[0] + 101_325.0, row[1] - 1e7]).collect();
        moved.targets.reverse();
        let kernels = [Similarity::Linear, Similarity::Gaussian { width: 0.4 }].map(Kernel::new);
        let mut spec = Spec::new(&kernels, LOSSES[loss], 0.01);
        spec.normalize = false;
        let (optimum, found) = (plain.solve(&spec, 1e-6), mkl::train(&moved.data(), &spec, Budget::new().gap(1e-6)).unwrap());
        prop_assert_eq!(found.report.status, Status::Optimal);
        prop_assert!((found.report.objective / optimum.report.objective - 1.0).abs() < 1e-5);
        let [expected, scores] = [(&optimum, &plain), (&found, &moved)].map(|(it, rows)| it.model.scores(&rows.data().rows).unwrap());
        prop_assert!(expected.iter().rev().zip(scores).all(|(a, b)| (a - b).abs() < 0.05));
    }
}

#[test]
fn an_optimum_of_zero_is_optimal() {
    let (mut problem, kernels) = (Problem::new(1, 4, 2), [Kernel::new(Similarity::Linear)]);
    let tube = Loss::EpsilonInsensitive { epsilon: 0.1 };
    for (loss, last) in [(tube, 0.25), (tube, 0.1 + 0.2), (Loss::Squared, 0.1)] {
        problem.targets = vec![0.1, 0.1, 0.1, last];
        let report =
            mkl::train(&problem.data(), &Spec::new(&kernels, loss, 0.1), Budget::new()).unwrap().report;
        assert!(report.status == Status::Optimal && report.objective < 1e-15, "{last}: {report}");
    }
}

#[test]
fn a_long_job_reports_truly_wherever_it_stops() {
    let problem = Problem::new(2, 400, 2);
    let kernels = problem.kernels();
    let mut spec = Spec::new(&kernels, Loss::Hinge, 1e-5);
    let objective = mkl::train(&problem.data(), &spec, Budget::new().gap(0.05)).unwrap().report.objective;
    for (method, polls) in
        [Method::Spicy, Method::Level].into_iter().flat_map(|it| [(it, 0), (it, 3), (it, 20)])
    {
        let mut left = (0..polls).fuse();
        let mut stop = |_: &Report| left.next().is_none();
        spec.method = method;
        let trained = mkl::train(&problem.data(), &spec, Budget::new().gap(0.0).stop(&mut stop)).unwrap();
        problem.check(&trained);
        assert!(trained.report.status == Status::Limit && trained.report.bound <= objective);
    }
}
