//! MAP inference on any factor graph.
//!
//! ```text
//! minimise  sum_i cost_i(x_i)  +  sum_f weight_f * potential_f(x_scope(f))
//! ```
//!
//! State the capacities in a [`Spec`], build a [`Graph`] in your memory, and solve it with a
//! [`Method`]. Afterwards change costs or clamp variables, and solve again from where it was.
//!
//! ```
//! use cutplane::graph::{Graph, Method, Potential, Spec};
//! use cutplane::{Budget, Status};
//!
//! let spec = Spec::new(3, 2).edges(3);
//! let mut memory = vec![0; Graph::<f32>::bytes(&spec)?];
//! let mut graph = Graph::<f32>::new(&spec, &mut memory)?;
//! graph.add_variables(3, 2, &[0.0, 4.0, 1.0, 0.0, 0.5, 0.0])?;
//! graph.add_edges(&[[0, 1], [1, 2], [2, 0]], Potential::potts(), &[1.0])?;
//!
//! let mut labels = [0; 3];
//! let report = graph.solve(Method::AUTO, Budget::new(), &mut labels)?;
//! assert_eq!((report.status, report.objective, labels), (Status::Optimal, 1.5, [0, 0, 0]));
//!
//! graph.clamp(1, 1)?;
//! graph.solve(Method::AUTO, Budget::new(), &mut labels)?;
//! assert_eq!(labels, [0, 1, 1]);
//! # Ok::<(), cutplane::Error>(())
//! ```

// The model.
mod build;
mod change;
mod costs;
pub(crate) mod dump;
mod index;
mod inspect;
mod kinds;
mod lattice;
mod model;
mod setup;
mod spec;
mod tables;

// What the methods share.
mod ascend;
mod domains;
mod dual;
mod local;
mod method;
#[cfg(feature = "std")]
mod passes;
mod prepare;
mod progress;
mod propagate;
mod rounding;
mod rows;
mod solve;
mod visit;

// The methods.
mod assignment;
mod coordinate;
mod exact;
mod relax;
mod trws;

pub use kinds::{Choice, Potential};
pub use lattice::Lattice;
pub use method::Method;
pub use relax::{MAX_TUPLES, Marginals, Schedule};
pub use spec::{MAX_CAPACITY, MAX_LABELS, Spec};

use crate::numeric::real::Real;

/// A factor graph and the state of its solver, in the caller's memory.
pub struct Graph<'a, T: Real> {
    model: model::Model<'a, T>,
    dual: dual::Dual<'a, T>,
    domains: domains::Domains<'a>,
    subtree: local::Subtree<'a, T>,
    /// The best labelling, and the one being worked on.
    best: &'a mut [u16],
    trial: &'a mut [u16],
    /// The rest of the caller's memory. It starts on a cache line.
    spare: &'a mut [u8],
    /// How many factors of choices there are.
    choices: usize,
    stale: prepare::Stale,
    /// The next factor that propagation at the root will revise.
    root_cursor: usize,
    /// The factors whose messages have been fitted to the new costs.
    fitted: usize,
    survey: prepare::Survey,
    progress: progress::Progress,
    sweep: trws::Sweep,
    task: solve::Task,
}
