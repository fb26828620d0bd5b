//! Every refusal names its cause and its place, and leaves the graph as it was.

use std::fmt::Debug;

use cutplane::ErrorKind::{self, Argument, Buffer, NotANumber, Size, State};
use cutplane::graph::{Choice, Graph, Lattice, Method, Potential, Spec};
use cutplane::{Budget, Error, Report, Result};

use crate::problem::labellings;

const NAN: f32 = f32::NAN;
const POTTS: Potential<f32> = Potential::potts();
const TABLE: &[f32] = &[0.0, 2.0, 3.0, 1.0];
const COPIED: u32 = 0;
const BORROWED: u32 = 1;
const SPARSE: u32 = 2;

/// Exactly what [`build`] takes.
const FULL: Spec = Spec::new(3, 2).edges(3).tables(1, 4).tables(1, 0).sparse_tables(1, 2, 2);

fn roomy() -> Spec {
    let mut spec = FULL.edges(2).choices(1, 3).sparse_tables(1, 2, 4).label_ids();
    (spec.variables, spec.labels) = (4, 8);
    spec
}

fn build<'a>(spec: &Spec, memory: &'a mut [u8]) -> Result<Graph<'a, f32>> {
    let mut graph = Graph::new(spec, memory)?;
    graph.add_variables(3, 2, &[0.0, 1.0, 5.0, 0.0, 0.0, 2.0])?;
    graph.add_table(TABLE)?;
    graph.borrow_table(TABLE)?;
    graph.add_sparse_table(2, &[0, 1, 1, 0], &[1.0, 4.0], 0.0)?;
    graph.add_factor(&[0, 1], Potential::table(COPIED), 1.0)?;
    graph.add_factor(&[1, 2], Potential::table(BORROWED), 1.0)?;
    graph.add_factor(&[2, 0], Potential::sparse_table(SPARSE), 1.0)?;
    Ok(graph)
}

/// All that can be seen of a graph: its model, how a solve resumes, and the room that it has left.
fn observe(graph: &mut Graph<f32>) -> (Vec<f64>, Report, [usize; 3], Vec<Result<u32>>) {
    let energies = labellings(&[2; 3]).map(|labels| graph.objective(&labels).unwrap()).collect();
    let report = graph.solve(Method::TRWS, Budget::new(), &mut [0; 3]).unwrap();
    let counts = [graph.variable_count(), graph.label_count(), graph.factor_count()];
    let additions = vec![
        graph.add_variables(1, 2, &[0.0; 2]),
        graph.add_sparse_table(2, &[0, 0, 0, 1, 1, 0, 1, 1], TABLE, 0.0),
        graph.add_edges(&[[0, 1], [1, 2]], POTTS, &[1.0]),
        graph.add_at_most_one(&choices([(0, 0), (1, 0), (2, 1)])),
    ];
    (energies, report, counts, additions)
}

/// Makes the call in the middle of a solve, and compares with a graph that never saw it.
#[track_caller]
fn refused_in<V: Debug>(
    spec: Spec,
    call: impl FnOnce(&mut Graph<f32>) -> Result<V>,
    (kind, words, index): (ErrorKind, &str, Option<usize>),
) -> Error {
    let mut memory = [[0; 1 << 14]; 2];
    let [mut graph, mut untouched] = memory.each_mut().map(|memory| {
        let mut graph = build(&spec, memory).unwrap();
        graph.solve(Method::TRWS, Budget::new().work(10), &mut [0; 3]).unwrap();
        graph
    });
    let refusal = call(&mut graph).unwrap_err();
    assert_eq!((refusal.kind, refusal.index), (kind, index), "{refusal}");
    assert!(refusal.to_string().contains(words), "{refusal}");
    assert_eq!(observe(&mut graph), observe(&mut untouched));
    refusal
}

#[track_caller]
fn refused<V: Debug>(call: impl FnOnce(&mut Graph<f32>) -> Result<V>, kind: ErrorKind, words: &str) -> Error {
    refused_in(roomy(), call, (kind, words, None))
}

#[track_caller]
fn refused_at<V: Debug>(
    index: usize,
    call: impl FnOnce(&mut Graph<f32>) -> Result<V>,
    kind: ErrorKind,
    words: &str,
) {
    refused_in(roomy(), call, (kind, words, Some(index)));
}

fn choices<const N: usize>(pairs: [(u32, u32); N]) -> [Choice; N] {
    pairs.map(|(variable, label)| Choice { variable, label })
}

#[test]
fn specs_past_the_limits() {
    let small = Spec::new(2, 2);
    let specs = [
        Spec::new(1, 65535),
        Spec::new(1 << 31, 0),
        Spec::new(usize::MAX, 2),
        small.edges(usize::MAX),
        small.choices(1, usize::MAX),
        small.tables(2, i32::MAX as usize),
        small.sparse_tables(1, usize::MAX, 2),
    ];
    for spec in specs {
        assert_eq!(Graph::<f64>::bytes(&spec).unwrap_err().kind, Size);
        assert_eq!(Graph::<f64>::new(&spec, &mut []).err().unwrap().kind, Size);
    }
}

#[test]
fn each_capacity_runs_out() {
    type Call = fn(&mut Graph<f32>) -> Result<u32>;
    let check = |cut: fn(&mut Spec), call: Call, words| {
        let mut spec = roomy();
        cut(&mut spec);
        refused_in(spec, call, (Size, words, None));
    };
    let (variable, edge): (Call, Call) =
        (|graph| graph.add_variables(1, 2, &[0.0; 2]), |graph| graph.add_factor(&[0, 1], POTTS, 1.0));
    let sparse: Call = |graph| graph.add_sparse_table(1, &[0], &[1.0], 0.0);
    let choice: Call = |graph| graph.add_exactly_one(&choices([(0, 0), (1, 0), (2, 0)]));
    check(|spec| spec.variables = FULL.variables, variable, "more variables");
    check(|spec| spec.labels = FULL.labels + 1, variable, "more labels");
    check(|spec| spec.factors = FULL.factors, edge, "more factors");
    check(|spec| spec.members = FULL.members + 1, edge, "more members");
    check(|spec| spec.messages = FULL.messages + 3, edge, "more messages");
    check(|spec| spec.messages = FULL.messages + 2, choice, "more messages");
    check(|spec| spec.choices = 0, choice, "factors of choices");
    check(|spec| spec.arity = 2, choice, "arity");
    check(|spec| spec.tables = FULL.tables, |graph| graph.borrow_table(TABLE), "more tables");
    check(|spec| spec.entries = FULL.entries + 3, |graph| graph.add_table(TABLE), "more entries");
    check(|spec| spec.entries = FULL.entries, sparse, "more entries");
    check(|spec| spec.tuple_labels = FULL.tuple_labels, sparse, "tuple labels");
    refused_at(2, |graph| graph.add_edges(&[[0, 1]; 4], POTTS, &[1.0]), Size, "more messages");
}

#[test]
fn bad_variables() {
    refused(|graph| graph.add_variables(1, 0, &[]), Size, "at least one label");
    refused(|graph| graph.add_variables(1, 3, &[0.0; 3]), Size, "most");
    refused(|graph| graph.add_variables(usize::MAX, 2, &[]), Size, "more variables");
    assert_eq!(refused(|graph| graph.add_variables(1, 2, &[0.0]), Buffer, "each label").needed, Some(2));
    refused_at(1, |graph| graph.add_variables(1, 2, &[0.0, NAN]), NotANumber, "NaN");
    refused_at(1, |graph| graph.add_variables(1, 2, &[0.0, f32::NEG_INFINITY]), Argument, "+inf");
    refused_at(0, |graph| graph.add_variables(1, 2, &[f32::MAX, NAN]), Argument, "1e30");

    refused(|graph| graph.set_label_ids(3, &[4, 5]), Argument, "no such variable");
    refused(|graph| graph.set_label_ids(0, &[4]), Buffer, "each label");
    refused_at(1, |graph| graph.set_label_ids(0, &[4, 4]), Argument, "same id");
    refused_in(FULL, |graph| graph.set_label_ids(0, &[4, 5]), (State, "label ids", None));
}

#[test]
fn bad_tables() {
    refused_at(1, |graph| graph.add_table(&[0.0, NAN]), NotANumber, "NaN");
    refused_at(0, |graph| graph.borrow_table(&[-1e31]), Argument, "1e30");
    refused(|graph| graph.add_sparse_table(0, &[], &[], 0.0), Size, "1 to 65535");
    refused(|graph| graph.add_sparse_table(65536, &[], &[], 0.0), Size, "1 to 65535");
    refused(|graph| graph.add_sparse_table(2, &[0, 1, 1], &[1.0], 0.0), Buffer, "one tuple");
    refused(|graph| graph.add_sparse_table(1, &[0], &[1.0], NAN), NotANumber, "NaN");
    refused_at(1, |graph| graph.add_sparse_table(1, &[0, 1], &[1.0, NAN], 0.0), NotANumber, "NaN");
    refused_at(2, |graph| graph.add_sparse_table(1, &[1, 0, 1], &[1.0; 3], 0.0), Argument, "twice");

    refused(|graph| graph.set_table(3, TABLE), Argument, "no such table");
    refused(|graph| graph.set_table(BORROWED, &[9.0; 4]), Argument, "stays");
    refused(|graph| graph.set_table(SPARSE, &[9.0; 2]), Argument, "stays");
    refused(|graph| graph.set_borrowed_table(COPIED, &[9.0; 4]), Argument, "stays");
    assert_eq!(refused(|graph| graph.set_table(COPIED, &[9.0]), Buffer, "length").needed, Some(4));
    refused_at(3, |graph| graph.set_table(COPIED, &[9.0, 9.0, 9.0, NAN]), NotANumber, "NaN");
    refused_at(3, |graph| graph.set_borrowed_table(BORROWED, &[9.0, 9.0, 9.0, NAN]), NotANumber, "NaN");
    refused(|graph| graph.set_sparse_table(3, &[], &[], 9.0), Argument, "no such table");
    refused(|graph| graph.set_sparse_table(COPIED, &[], &[], 9.0), Argument, "not sparse");
    refused(|graph| graph.set_sparse_table(SPARSE, &[0], &[9.0], 9.0), Buffer, "one tuple");
    refused(|graph| graph.set_sparse_table(SPARSE, &[0, 1], &[9.0], NAN), NotANumber, "NaN");
    refused_at(1, |graph| graph.set_sparse_table(SPARSE, &[0, 1, 1, 1], &[9.0; 2], 9.0), Argument, "list");
}

#[test]
fn bad_factors() {
    refused_at(1, |graph| graph.add_factor(&[0, 3], POTTS, 1.0), Argument, "no such variable");
    refused_at(1, |graph| graph.add_factor(&[2, 2], POTTS, 1.0), Argument, "twice");
    for potential in [POTTS, Potential::id_potts(), Potential::linear(1.0), Potential::quadratic(1.0)] {
        refused(|graph| graph.add_factor(&[0, 1, 2], potential, 1.0), Argument, "two variables");
        refused(|graph| graph.add_factor(&[0, 1], potential, NAN), NotANumber, "weight");
        refused(|graph| graph.add_factor(&[0, 1], potential, f32::INFINITY), Argument, "weight");
    }
    refused(|graph| graph.add_factor(&[0, 1], Potential::linear(-1.0), 1.0), Argument, "truncation");
    refused(|graph| graph.add_factor(&[0, 1], Potential::quadratic(NAN), 1.0), Argument, "truncation");
    let without_ids = FULL.edges(1);
    refused_in(
        without_ids,
        |graph| graph.add_factor(&[0, 1], Potential::id_potts(), 1.0),
        (State, "ids", None),
    );

    let (dense, sparse) = (Potential::table, Potential::sparse_table);
    refused(|graph| graph.add_factor(&[0, 1], dense(3), 1.0), Argument, "no such table");
    refused(|graph| graph.add_factor(&[0, 1], sparse(3), 1.0), Argument, "no such table");
    refused(|graph| graph.add_factor(&[0, 1], dense(SPARSE), 1.0), Argument, "table is sparse");
    refused(|graph| graph.add_factor(&[0, 1], sparse(COPIED), 1.0), Argument, "table is dense");
    refused(|graph| graph.add_factor(&[0], dense(COPIED), 1.0), Buffer, "each tuple");
    refused(|graph| graph.add_factor(&[0], sparse(SPARSE), 1.0), Argument, "as long as");
    refused(|graph| graph.add_factor(&[0, 1], dense(COPIED), 1e30), Argument, "weight times a cost");

    refused(|graph| graph.add_edges(&[[0, 1]], POTTS, &[1.0; 2]), Buffer, "one weight");
    refused_at(1, |graph| graph.add_edges(&[[0, 1], [3, 0]], POTTS, &[1.0]), Argument, "no such variable");
    refused_at(1, |graph| graph.add_edges(&[[0, 1], [1, 2]], POTTS, &[1.0, NAN]), NotANumber, "weight");
    let row = Lattice::new(3, 1, 1, 4).unwrap();
    refused(|graph| graph.add_lattice(1, row, POTTS, [1.0; 3]), Argument, "more cells");
    refused_at(0, |graph| graph.add_lattice(0, row, POTTS, [NAN; 3]), NotANumber, "weight");

    refused_at(1, |graph| graph.add_at_most_one(&choices([(0, 0), (3, 0)])), Argument, "no such variable");
    refused_at(1, |graph| graph.add_at_most_one(&choices([(0, 0), (1, 65536)])), Argument, "no such label");
    refused_at(2, |graph| graph.add_exactly_one(&choices([(0, 1), (0, 0), (0, 1)])), Argument, "twice");
}

#[test]
fn bad_changes_and_questions() {
    refused(|graph| graph.set_costs(3, &[9.0; 2]), Argument, "no such variable");
    for length in [0, 1, 3, 6] {
        refused(|graph| graph.set_costs(1, &vec![9.0; length]), Buffer, "whole variables");
    }
    refused_at(3, |graph| graph.set_costs(0, &[9.0, 9.0, 9.0, NAN]), NotANumber, "NaN");
    refused_at(2, |graph| graph.set_weights(1, &[9.0; 3]), Argument, "no such factor");
    refused_at(1, |graph| graph.set_weights(0, &[9.0, NAN]), NotANumber, "weight");
    refused_at(1, |graph| graph.set_weights(0, &[9.0, 1e30]), Argument, "weight times a cost");
    refused(|graph| graph.clamp(3, 0), Argument, "no such variable");
    refused(|graph| graph.clamp(0, 2), Argument, "no such label");
    refused(|graph| graph.release(3), Argument, "no such variable");
    refused(|graph| graph.set_ceiling(f64::NAN), NotANumber, "ceiling");

    refused(|graph| graph.costs(3).map(<[f32]>::len), Argument, "no such variable");
    refused(|graph| graph.objective(&[0; 2]), Buffer, "each variable");
    refused_at(2, |graph| graph.objective(&[0, 1, 2]), Argument, "no such label");
    assert_eq!(refused(|graph| graph.beliefs(&mut [0.0; 5]), Buffer, "belief").needed, Some(6));
    refused(|graph| graph.solve(Method::AUTO, Budget::new(), &mut [0; 2]), Buffer, "each variable");
    refused(|graph| graph.solve(Method::AUTO, Budget::new().gap(-1.0), &mut [0; 3]), Argument, "gap");
    refused(|graph| graph.solve(Method::ASSIGNMENT, Budget::new(), &mut [0; 3]), Argument, "choices");
    let mut lean = roomy();
    lean.lean = true;
    refused_in(lean, |graph| graph.solve(Method::MPLP, Budget::new(), &mut [0; 3]), (State, "lean", None));
}

#[test]
fn tables_that_do_not_suit_their_factors() -> Result<()> {
    let mut memory = [0; 1 << 14];
    let mut graph = build(&roomy(), &mut memory)?;
    let wide = graph.add_sparse_table(1, &[2], &[1.0], 0.0)?;
    let refusal = graph.add_factor(&[0], Potential::sparse_table(wide), 1.0).unwrap_err();
    assert_eq!((refusal.kind, graph.factor_count()), (Argument, 3));

    // Each is in range alone, so only a solve can tell.
    graph.set_weights(1, &[1e20])?;
    graph.set_borrowed_table(BORROWED, &[1e20; 4])?;
    let refusal = graph.solve(Method::AUTO, Budget::new(), &mut [0; 3]).unwrap_err();
    assert_eq!((refusal.kind, refusal.index), (Argument, Some(1)));
    graph.set_weights(1, &[0.0])?;
    assert_eq!(graph.solve(Method::AUTO, Budget::new(), &mut [0; 3])?.objective, 2.0);
    Ok(())
}

#[test]
fn a_refused_solve_is_no_solve() {
    let mut memory = vec![0; 1 << 14];
    let mut graph = Graph::<f32>::new(&Spec::new_lean(1, 2), &mut memory).unwrap();
    graph.add_variables(1, 2, &[0.0, -1.0]).unwrap();
    assert!(graph.solve(Method::STAR, Budget::new(), &mut [0]).is_err());
    assert_eq!(graph.marginals(&mut [0.0; 2], &mut []).unwrap_err().kind, State);
}

#[test]
fn an_empty_list_of_weights_changes_nothing_wherever_it_starts() {
    let spec = Spec::new(1, 2);
    let mut memory = vec![0; Graph::<f32>::bytes(&spec).unwrap()];
    let mut graph = Graph::<f32>::new(&spec, &mut memory).unwrap();
    graph.add_variable(&[2.0, 1.0]).unwrap();
    assert_eq!(graph.set_weights(7, &[]), Ok(()));
    assert_eq!(graph.solve(Method::TRWS, Budget::new(), &mut [0]).unwrap().objective, 1.0);
}
