use cutplane::grid::{CostType, FREE, Grid, MASKED, MessageWidth, Smoothness, Spec};
use cutplane::{Budget, Plane, Result, Volume};

const SPEC: Spec =
    Spec::new(2, 2, 2, CostType::U8).smooth(Smoothness::Potts, 4.0).messages(MessageWidth::I16);
const COSTS: [u8; 8] = [0, 9, 3, 1, 0, 9, 0, 9];

#[test]
fn in_a_static_buffer() -> Result<()> {
    let (mut labels, mut memory) = ([9; 4], [0; Grid::max_bytes(&SPEC)]);
    let mut grid = Grid::with_types::<u8, i16>(&SPEC, &mut memory)?;
    grid.set_costs(Volume::packed(&COSTS))?;
    assert_eq!(grid.solve(Budget::new().iterations(5), Plane::packed_mut(&mut labels))?.gap, 0.0);
    assert_eq!(labels, [0; 4]);
    Ok(())
}

#[test]
fn with_every_option() -> Result<()> {
    let table = Smoothness::Table(&[0.0, 1.0, 1.0, 0.0]);
    for smoothness in [Smoothness::Linear { truncate: 1.0 }, Smoothness::Quadratic { truncate: 1.0 }, table] {
        let mut spec = Spec::new(2, 2, 2, CostType::U8).smooth(smoothness, 4.0).messages(MessageWidth::I32);
        (spec.max_cost_forbids, spec.edge_weights, spec.confidence, spec.weight) = (true, true, true, 2.0);
        let mut memory = vec![0; Grid::bytes(&spec)?];
        let mut grid = Grid::new(&spec, &mut memory)?;
        grid.set_stereo_costs(Volume::packed(&[1; 4]), Volume::packed(&[1; 4]), 1, 60)?;
        grid.shift(1, 0);
        grid.reset();
        grid.set_costs(Volume::strided(&COSTS, 4, 2, 1))?;
        grid.set_cells(Plane::packed(&[FREE, FREE, 0, MASKED]))?;
        grid.set_edge_weights(Plane::packed(&[1.0; 4]), Plane::strided(&[1.0; 4], 2))?;
        let mut labels = [9; 4];
        grid.solve(Budget::new(), Plane::strided_mut(&mut labels, 2))?;
        grid.confidence(Plane::packed_mut(&mut [0.0; 4]))?;
        assert_eq!((labels[0], labels[3]), (0, 65535));
    }
    let _ = (CostType::U16, CostType::F32, MessageWidth::I64);
    Ok(())
}

#[cfg(feature = "std")]
#[test]
fn widening() -> Result<()> {
    let mut fill = |grid: &mut Grid| grid.set_costs(Volume::packed(&COSTS));
    let answer = cutplane::grid::solve_widening(&SPEC, 1 << 20, &mut fill, Budget::new())?;
    assert_eq!((answer.report.objective, answer.labels), (3.0, vec![0; 4]));
    Ok(())
}
