//! Assignments: their problem, and the options and outcome of their probabilities.

#[path = "."]
mod in_f32 {
    precision!(f32);
    mod calls;
}

#[path = "."]
mod in_f64 {
    precision!(f64);
    mod calls;
}

use core::ffi::CStr;
use core::mem::offset_of;

use super::array::{COSTS, list};
use super::boundary::Growing;
use super::project::cutplane_values;
use crate::assign::{MISS, Options, Problem};
use crate::error::{Result, cause};
use crate::numeric::real::Real;

/// In an assignment: the row has no column.
pub const CUTPLANE_MISS: i32 = -1;
const _: () = assert!(CUTPLANE_MISS == MISS);

/// A dense or a sparse matrix of costs. Start it from CUTPLANE_ASSIGN_PROBLEM_INIT. Any cost, miss or birth
/// may be INFINITY, which forbids. A finite one is at most 1e30 in size, or 1e290 in double.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_assign_problem<T> {
    pub struct_size: usize,
    /// Each is at most 2^24.
    pub rows: usize,
    pub columns: usize,
    pub costs: *const T,
    pub costs_length: usize,
    /// In a dense matrix, the cost of row i and column j is `costs[i * row_stride + j]`. Leave it 0 for
    /// exactly rows * columns costs.
    pub row_stride: usize,
    /// Null for a dense matrix. A sparse one has rows + 1 starts, and an index for each cost: row i has the
    /// columns `indices[starts[i]]` to `indices[starts[i + 1] - 1]`, in any order. Other pairs are forbidden.
    pub starts: *const u32,
    pub indices: *const u32,
    /// The cost of leaving each row without a column, and each column without a row. With neither given, the
    /// shorter side is assigned in full. With one given, the other is 0.
    pub misses: cutplane_values<T>,
    pub births: cutplane_values<T>,
}

/// How to find probabilities. Start it from CUTPLANE_ASSIGN_OPTIONS_INIT; null options mean the same.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_assign_options {
    pub struct_size: usize,
    /// A cluster is solved exactly if it has at most this many rows, or at most this many columns: 10 by
    /// default, and at most 20. Each one more doubles the time and the memory for that.
    pub exact: u32,
    /// Belief propagation stops after this many iterations on a cluster; 1,000 by default.
    pub iterations: u32,
}

/// How the probabilities were found. Start it from CUTPLANE_ASSIGN_OUTCOME_INIT.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_assign_outcome {
    pub struct_size: usize,
    /// CUTPLANE_OPTIMAL: all are exact.
    /// CUTPLANE_CONVERGED: some come from belief propagation, which settled. They are approximate.
    /// CUTPLANE_LIMIT: it ran out of iterations on some cluster.
    /// CUTPLANE_STALLED: the costs span more digits than twice the precision holds. Rely on none.
    /// CUTPLANE_INFEASIBLE: no assignment has a finite cost, and all are 0.
    pub status: i32,
    /// The most iterations of belief propagation that a cluster took.
    pub iterations: u32,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and raw pointers.
unsafe impl<T: Real> Growing for cutplane_assign_problem<T> {
    const FIRST_SIZE: usize = offset_of!(Self, births) + size_of::<cutplane_values<T>>();
    // SAFETY: any bits are valid. Every field is in the first size, so none of these is used.
    const DEFAULT: Self = unsafe { core::mem::zeroed() };
    const NULL: &'static CStr = cause!("the problem is null");
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers, which fill whole words.
unsafe impl Growing for cutplane_assign_options {
    const FIRST_SIZE: usize = offset_of!(Self, iterations) + size_of::<u32>();
    const DEFAULT: Self = {
        let Options { exact, iterations } = Options::new();
        Self { struct_size: size_of::<Self>(), exact, iterations }
    };
    const NULL: &'static CStr = cause!("the options are null");
}

// SAFETY: as above.
unsafe impl Growing for cutplane_assign_outcome {
    const FIRST_SIZE: usize = offset_of!(Self, iterations) + size_of::<u32>();
    const DEFAULT: Self = Self { struct_size: size_of::<Self>(), status: 0, iterations: 0 };
    const NULL: &'static CStr = cause!("the outcome is null");
}

unsafe fn read_problem<'a, T: Real>(problem: *const cutplane_assign_problem<T>) -> Result<Problem<'a, T>> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        let given = cutplane_assign_problem::read(problem)?;
        let (rows, columns, costs) =
            (given.rows, given.columns, list(given.costs, given.costs_length, COSTS)?);
        let mut problem = if !(given.starts.is_null() && given.indices.is_null()) {
            let starts = list(given.starts, rows.saturating_add(1), cause!("the starts are null"))?;
            let indices = list(given.indices, costs.len(), cause!("the indices are null"))?;
            Problem::sparse(rows, columns, starts, indices, costs)
        } else if given.row_stride == 0 {
            Problem::dense(rows, columns, costs)
        } else {
            Problem::strided(rows, columns, costs, given.row_stride)
        };
        let is_given = |values: cutplane_values<T>| values.length > 0 || !values.data.is_null();
        if is_given(given.misses) {
            problem = problem.misses(given.misses.or(T::ZERO, cause!("the misses are null"))?);
        }
        if is_given(given.births) {
            problem = problem.births(given.births.or(T::ZERO, cause!("the births are null"))?);
        }
        Ok(problem)
    }
}

unsafe fn read_options(options: *const cutplane_assign_options) -> Result<Options> {
    if options.is_null() {
        return Ok(Options::new());
    }
    // SAFETY: the caller passes on what C gave.
    let given = unsafe { cutplane_assign_options::read(options)? };
    Ok(Options::new().exact(given.exact).iterations(given.iterations))
}
