use cutplane::learn::structured::oracle::{Inferred, JointFeatures, Oracle};
use cutplane::learn::structured::{self, chain, factors, grid, multilabel, oracle};
use cutplane::learn::{ClassWeights, Loss, Rows, Trained, linear, mkl};
use cutplane::{Budget, Result, Status};

const VALUES: [f64; 6] = [1.0, 2.0, 1.5, -1.0, -2.0, -1.5];
const TARGETS: [f64; 6] = [1.0, 1.0, 1.0, 0.0, 0.0, 0.0];

#[test]
fn linear_models() -> Result<()> {
    let rows = Rows::sparse(&[0, 1, 2, 3, 4, 5, 6], &[0; 6], &VALUES[..], 1)?;
    let data = linear::Data::new(rows, &TARGETS);
    let mut spec = linear::Spec::new(Loss::Hinge, linear::default_lambda(6));
    (spec.class_weights, spec.memory) = (ClassWeights::Balanced, 1 << 30);
    let Trained { model, report, .. } = linear::train(&data, &spec, Budget::new().threads(0))?;
    assert_eq!((report.status, model.predict(&data.rows)?), (Status::Optimal, TARGETS.to_vec()));
    assert!(linear::cross_validate(&data, &spec, 3, Budget::new())?.lambda > 0.0);
    Ok(())
}

#[test]
fn kernel_models() -> Result<()> {
    let data = mkl::Data::new(Rows::dense(&VALUES[..], 6, 1)?, &TARGETS);
    let kernels = [mkl::Kernel::new(mkl::Similarity::Gaussian { width: 1.0 })];
    let spec = mkl::Spec::new(&kernels, Loss::Hinge, mkl::default_lambda(6, true));
    let model: mkl::Model = mkl::train(&data, &spec, Budget::new())?.model;
    assert!(model.kernels.len() == 1 && !model.support.is_empty() && model.scores(&data.rows)?[0] > 0.0);
    assert_eq!(model.predict(&model.with_grams(&data.rows, &[])?.rows())?, TARGETS);
    Ok(())
}

/// One example with two outputs. The truth has feature 0, and the other has feature 1 and loses 1.
struct Coin;

impl Oracle for Coin {
    fn truth(&self, _: usize, features: &mut JointFeatures) -> bool {
        features.add(0, 1.0);
        true
    }

    fn infer(&self, _: usize, weights: &[f64], _: f64, features: &mut JointFeatures) -> Option<Inferred> {
        let is_wrong = weights[1] - 1.0 < weights[0];
        features.add(usize::from(is_wrong), 1.0);
        Some(Inferred::exact(f64::from(is_wrong)))
    }
}

#[test]
fn structured_models() -> Result<()> {
    let rows = Rows::dense(&VALUES[..], 6, 1)?;
    let spec = structured::Spec::new(structured::Loss::Hamming, 0.1);

    let model = chain::train(&chain::Data::new(rows, &TARGETS, &[0, 3, 6]), &spec, Budget::new())?.model;
    assert!(model.predict(&rows, &[0, 3, 6])? == TARGETS && model.transitions.len() == 2);

    let data = multilabel::Data::new(rows, &TARGETS, &[0, 1, 2, 3, 4, 5, 6]);
    let model = multilabel::train(&data, multilabel::Edges::Full, &spec, Budget::new())?.model;
    assert!(model.predict(&rows)?[0] == [1.0] && model.edges.len() == model.edge_costs.len());

    let data = grid::Data::new(grid::Images::new(&[[3, 2]], rows, None), &TARGETS);
    let model = grid::train(&data, &spec, Budget::new())?.model;
    assert!(model.predict(&data.images)? == TARGETS && model.edge_weights.len() == 1);

    let terms = [factors::FeatureFactor::new(&[0], Rows::dense(&[1.0, -1.0][..], 2, 1)?)];
    let examples = [(factors::FeatureGraph::new(&[2], &terms), &[0][..])];
    assert!(factors::train(&examples, 1, &spec, Budget::new())?.model[0] < 0.0);

    assert!(oracle::train(&Coin, 1, 2, &spec, Budget::new())?.model[0] < 0.0);
    Ok(())
}
