use cutplane::graph::{Choice, Graph, Lattice, Method, Potential, Schedule, Spec};
use cutplane::{Budget, Result, Status};

const SPARE: usize = 1 << 20;
const COSTS: [f64; 6] = [0.0, 4.0, 1.0, 0.0, 0.5, 0.0];
const TRIANGLE: [[u32; 2]; 3] = [[0, 1], [1, 2], [2, 0]];

#[test]
fn every_method() -> Result<()> {
    let spec = Spec::new(3, 2).edges(3);
    let passing = [Method::AUTO.seeded(1), Method::TRWS, Method::TRWS.tightened(), Method::DIFFUSION];
    let others = [Method::STAR, Method::MPLP, Method::ADLP, Method::APLP, Method::SMOOTH, Method::FISTA];
    let schedules = [Schedule::Stochastic, Schedule::Greedy].map(Method::smooth);
    for method in [&passing[..], &others, &schedules, &[Method::GRADIENT, Method::SUBGRADIENT]].concat() {
        let mut memory = vec![0; Graph::<f64>::bytes(&spec)? + SPARE];
        let mut graph = Graph::<f64>::new(&spec, &mut memory)?;
        graph.add_variables(3, 2, &COSTS)?;
        graph.add_edges(&TRIANGLE, Potential::potts(), &[1.0])?;
        let report = graph.solve(method, Budget::new().work(10_000_000), &mut [0; 3])?;
        assert!(report.bound <= 1.5 && report.objective == 1.5);
    }
    Ok(())
}

#[test]
fn marginals() -> Result<()> {
    let spec = Spec::new(3, 2).edges(3);
    let spare = Graph::<f64>::max_spare_bytes(&spec, Method::ADLP, 12, 4);
    let mut memory = vec![0; Graph::<f64>::bytes(&spec)? + spare];
    let mut graph = Graph::<f64>::new(&spec, &mut memory)?;
    graph.add_variables(3, 2, &COSTS)?;
    graph.add_edges(&TRIANGLE, Potential::potts(), &[1.0])?;
    assert!(graph.spare_bytes(Method::ADLP)? <= spare);
    graph.solve(Method::ADLP, Budget::new(), &mut [0; 3])?;
    let (mut variables, mut factors) = (vec![0.0; graph.label_count()], vec![0.0; graph.tuple_count()?]);
    let found = graph.marginals(&mut variables, &mut factors)?;
    assert!(found.lower_bound <= 1.5 && 1.5 <= found.upper_bound);
    assert!(found.violation < 1e-6 && found.objective > 1.49);
    Ok(())
}

#[test]
fn every_factor_and_change() -> Result<()> {
    let table = [0.0, 1.0, 1.0, 0.0];
    let spec = Spec::new(4, 2).edges(12).factors(2, 2).tables(2, 4).sparse_tables(1, 1, 2).choices(2, 2);
    let spec = spec.label_ids();
    let mut memory = vec![0; Graph::<f32>::bytes(&spec)? + SPARE];
    let mut graph = Graph::<f32>::new(&spec, &mut memory)?;
    graph.add_variables(4, 2, &[0.0; 8])?;
    (0..4).try_for_each(|variable| graph.set_label_ids(variable, &[5, 6]))?;
    let (copied, borrowed) = (graph.add_table(&table)?, graph.borrow_table(&table)?);
    let sparse = graph.add_sparse_table(2, &[0, 1], &[1.0], 0.0)?;
    graph.add_factor(&[0, 1], Potential::sparse_table(sparse), 1.0)?;
    let tables = [copied, borrowed].map(Potential::table);
    let metrics = [Potential::linear(1.0), Potential::quadratic(1.0), Potential::id_potts()];
    for potential in [&tables[..], &metrics].concat() {
        graph.add_edges(&[[0, 1]], potential, &[1.0])?;
    }
    graph.add_lattice(0, Lattice::new(2, 2, 1, 4)?, Potential::potts(), [1.0; 3])?;
    graph.add_at_most_one(&[Choice { variable: 0, label: 1 }, Choice { variable: 1, label: 1 }])?;
    graph.add_exactly_one(&[Choice { variable: 2, label: 0 }])?;

    graph.set_costs(0, &[0.0, 2.0])?;
    graph.set_weights(0, &[2.0])?;
    graph.set_table(copied, &table)?;
    graph.set_borrowed_table(borrowed, &table)?;
    graph.set_sparse_table(sparse, &[0, 1], &[2.0], 0.0)?;
    graph.set_ceiling(100.0)?;
    graph.clamp(3, 1)?;
    graph.release(3)?;
    graph.reset();
    let mut labels = [9; 4];
    assert_eq!(graph.solve(Method::AUTO, Budget::new(), &mut labels)?.status, Status::Optimal);
    assert_eq!(labels, [0; 4]);
    graph.beliefs(&mut [0.0; 8])?;
    graph.dump(&mut |_: &[u8]| true)?;
    graph.clear();
    Ok(())
}

#[test]
fn a_lean_graph_in_a_static_buffer() -> Result<()> {
    const SPEC: Spec = Spec::new_lean(1, 2);
    let mut exact = SPEC;
    (exact.variables, exact.labels, exact.max_labels, exact.factors) = (1, 2, 2, 0);
    let mut memory = [0; Graph::<f32>::max_bytes(&SPEC)];
    let mut graph = Graph::<f32>::new(&exact, &mut memory)?;
    graph.add_variables(1, 2, &[2.0, 1.0])?;
    assert_eq!(graph.solve(Method::ASSIGNMENT, Budget::new(), &mut [0])?.objective, 1.0);
    Ok(())
}
