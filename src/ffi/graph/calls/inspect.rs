//! Reads graphs back, and evaluates labellings.

use super::Float;
use crate::error::{Error, ErrorKind, cause};
use crate::ffi::array::{COSTS, LABELS, list, list_mut};
use crate::ffi::boundary::{check, cutplane_error, optional};
use crate::ffi::graph::{change, cutplane_graph, read};

const BELIEFS: &core::ffi::CStr = cause!("the beliefs are null");

/// Writes how many variables there are, how many labels they have together, and how many factors there
/// are. Any of the three may be null.
#[unsafe(export_name = symbol!("cutplane_graph_counts"))]
pub unsafe extern "C" fn counts(
    graph: *const cutplane_graph<Float>,
    variables: *mut usize,
    labels: *mut usize,
    factors: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        read(graph, error, |graph| {
            let (variables, labels, factors) = (optional(variables)?, optional(labels)?, optional(factors)?);
            variables(graph.variable_count());
            labels(graph.label_count());
            factors(graph.factor_count());
            Ok(())
        })
    }
}

/// Writes how many labels `variable` has to `labels`, unless that is null, and their costs to `costs`,
/// unless `length` is 0.
#[unsafe(export_name = symbol!("cutplane_graph_costs"))]
pub unsafe extern "C" fn costs(
    graph: *const cutplane_graph<Float>,
    variable: u32,
    costs: *mut Float,
    length: usize,
    labels: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        read(graph, error, |graph| {
            let (row, costs, give) =
                (graph.costs(variable)?, list_mut(costs, length, COSTS)?, optional(labels)?);
            if (1..row.len()).contains(&length) {
                let short = Error::new(ErrorKind::Buffer, cause!("the array for the costs is too short"));
                return Err(short.needing(row.len()));
            }
            crate::numeric::vector::copy(costs, row);
            give(row.len());
            Ok(())
        })
    }
}

/// Writes the total cost of a labelling, rounded up. It is INFINITY if the labelling is forbidden,
/// breaks a clamp or reaches the ceiling.
#[unsafe(export_name = symbol!("cutplane_graph_objective"))]
pub unsafe extern "C" fn objective(
    graph: *const cutplane_graph<Float>,
    labels: *const u16,
    length: usize,
    objective: *mut f64,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        read(graph, error, |graph| {
            check(objective, cause!("the pointer that is to receive the objective is null"))?;
            objective.write(graph.objective(list(labels, length, LABELS)?)?);
            Ok(())
        })
    }
}

/// Writes, for every label of each variable in turn, how much more the best labelling with that label
/// costs than the best of all. On a forest these are the min-marginals, rounded. Otherwise they are
/// estimates, so call it after a solve. It takes one iteration of trws, or six after a minimum cut.
#[unsafe(export_name = symbol!("cutplane_graph_beliefs"))]
pub unsafe extern "C" fn beliefs(
    graph: *mut cutplane_graph<Float>,
    beliefs: *mut Float,
    length: usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { change(graph, error, |graph| graph.beliefs(list_mut(beliefs, length, BELIEFS)?)) }
}
