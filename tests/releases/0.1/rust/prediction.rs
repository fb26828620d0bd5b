use cutplane::predict::{
    ChainModel, Features, GridModel, Image, KernelModel, Kernels, LinearModel, MultilabelModel, Scaling,
    Similarity, Support,
};
use cutplane::{Budget, Result};

#[test]
fn linear() -> Result<()> {
    let model = LinearModel::new(2, &[0.8f32, -0.4], &[0.0], Scaling::new(&[0.0; 2], &[1.0; 2]))?;
    assert_eq!(model.scores(Features::sparse(&[0], &[2.0])?, &mut [0.0])?, 1);
    Ok(())
}

#[test]
fn kernel() -> Result<()> {
    let (kind, degree, parameter) = Similarity::Gaussian { width: 1.0f32 }.code();
    let (kinds, degrees, parameters) = (&[kind], &[degree], &[parameter]);
    let kernels = Kernels { kinds, degrees, parameters, weights: &[1.0], sizes: &[1], members: &[0] };
    let support = Support { columns: &[0], rows: &[2.0], coefficients: &[3.0] };
    let model = KernelModel::new(1, kernels, support, 0.0, Scaling::NONE)?;
    assert_eq!(model.score(Features::dense(&[2.0])?, &mut [0.0; 8])?, 3.0);
    Ok(())
}

#[test]
fn structured() -> Result<()> {
    let costs = || LinearModel::new(1, &[1.0f32, -1.0], &[0.0; 2], Scaling::NONE);
    let (mut labels, mut memory) = ([9; 2], vec![0; 1 << 20]);

    let chain = ChainModel::new(costs()?, &[0.0, 1.0, 1.0, 0.0])?;
    chain.costs(Features::dense(&[1.0])?, &mut [0.0; 2])?;
    chain.label(&[1.0, 1.0], &mut labels, &mut memory)?;
    assert_eq!(labels, [1, 1]);

    let multilabel = MultilabelModel::new(costs()?, &[[0, 1]], &[0.5])?;
    multilabel.label_tree(Features::dense(&[1.0])?, &mut labels, &mut memory)?;
    multilabel.label(Features::dense(&[1.0])?, Budget::new(), &mut labels, &mut memory)?;
    assert_eq!(labels, [0, 1]);

    let image = Image::new(2, 1, &[-1.0, -1.0], &[]);
    GridModel::new(costs()?, &[0.5])?.label(&image, Budget::new(), &mut labels, &mut memory)?;
    assert_eq!(labels, [0, 0]);
    Ok(())
}
