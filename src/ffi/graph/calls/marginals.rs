//! Sizes a graph's LP relaxation, and reads its marginals.

use super::Float;
use crate::error::{Result, cause};
use crate::ffi::array::list_mut;
use crate::ffi::boundary::{Growing, borrow, check, cutplane_error};
use crate::ffi::graph::marginals::cutplane_marginals;
use crate::ffi::graph::method::{METHOD, cutplane_graph_method};
use crate::ffi::graph::{change, cutplane_graph, read};
use crate::graph::Marginals;

unsafe fn give(size: *mut usize, value: usize) -> Result<()> {
    // SAFETY: it is checked, and the caller vouches for the rest.
    check(size, cause!("the pointer that is to receive the size is null"))
        .map(|()| unsafe { size.write(value) })
}

/// Writes how many bytes beyond the size query `method` needs on this graph, as it is now. That is 0
/// unless it solves the LP. For a static buffer, use CUTPLANE_GRAPH_LP_BYTES.
#[unsafe(export_name = symbol!("cutplane_graph_spare_bytes"))]
pub unsafe extern "C" fn spare_bytes(
    graph: *const cutplane_graph<Float>,
    method: *const cutplane_graph_method<Float>,
    bytes: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { read(graph, error, |graph| give(bytes, graph.spare_bytes(borrow(method, METHOD)?.0)?)) }
}

/// Writes how many tuples all factors have together. A factor of choices has one for each choice and
/// one more, and any other has the product of its variables' label counts.
#[unsafe(export_name = symbol!("cutplane_graph_tuple_count"))]
pub unsafe extern "C" fn tuple_count(
    graph: *const cutplane_graph<Float>,
    count: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { read(graph, error, |graph| give(count, graph.tuple_count()?)) }
}

/// Writes a point of the local polytope. It is the marginals of the last solve, if its method solves the LP
/// and they cost less than the best labelling. Otherwise it is the zeros and ones of that labelling. The
/// graph must not have changed since. `variables` gets a number for each label of each variable in turn.
/// Unless its length is 0, `factors` gets one for each tuple of each factor in turn, with the last variable
/// of a scope fastest. An at-most-one or exactly-one factor has a tuple for each choice being the one taken,
/// and a last tuple for none being taken.
#[unsafe(export_name = symbol!("cutplane_graph_marginals"))]
pub unsafe extern "C" fn marginals(
    graph: *mut cutplane_graph<Float>,
    variables: *mut Float,
    variables_length: usize,
    factors: *mut Float,
    factors_length: usize,
    summary: *mut cutplane_marginals,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        change(graph, error, |graph| {
            cutplane_marginals::size(summary)?;
            let null = cause!("the marginals are null");
            let (variables, factors) =
                (list_mut(variables, variables_length, null)?, list_mut(factors, factors_length, null)?);
            let Marginals { objective, violation, lower_bound, upper_bound } =
                graph.marginals(variables, factors)?;
            cutplane_marginals { objective, violation, lower_bound, upper_bound, ..Growing::DEFAULT }
                .write(summary)
        })
    }
}
