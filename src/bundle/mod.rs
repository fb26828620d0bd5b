//! Minimises a convex function `f`, smooth or not, that is known only through an oracle for its value
//! and a subgradient. Each reply is a cut, and a store of fixed capacity keeps the ones that matter.
//!
//! The primitive is [`ask`](Bundle::ask) and [`tell`](Bundle::tell); [`solve`](Bundle::solve) loops
//! over them.
//!
//! ```
//! use cutplane::bundle::{Bundle, Domain, Method, Spec};
//! use cutplane::{Budget, Status};
//!
//! const SPEC: Spec<f64> = Spec::new(2, 8).within(Domain::Box { lower: &[-5.0; 2], upper: &[5.0; 2] });
//! let mut memory = [0; Bundle::max_bytes(&SPEC)];
//! let mut bundle = Bundle::new(Method::LEVEL, &SPEC, &mut memory)?;
//!
//! // 1 + |x - 2| + (y + 1)^2
//! let mut oracle = |point: &[f64], subgradient: &mut [f64]| {
//!     let (x, y) = (point[0] - 2.0, point[1] + 1.0);
//!     subgradient.copy_from_slice(&[x.signum(), 2.0 * y]);
//!     1.0 + x.abs() + y * y
//! };
//! let report = bundle.solve(&mut oracle, Budget::new())?;
//! assert!(report.status == Status::Optimal && report.bound <= 1.0 && report.objective < 1.00001);
//! # Ok::<(), cutplane::Error>(())
//! ```

mod active_set;
mod bmrm;
mod cholesky;
mod kelley;
mod level;
mod master;
mod method;
mod proximal;
mod region;
mod reply;
mod setup;
mod solve;
mod spec;
mod status;
mod store;
mod surroundings;
mod tableau;

pub use method::Method;
pub use reply::Question;
pub use solve::{Oracle, Reply};
pub use spec::{Domain, LineSearch, MAX_CAPACITY, Penalty, Spec};

/// A master problem is solved to this share of what the method has left to gain.
const MASTER_SHARE: f32 = 1e-3;

/// The choice of the next point is to stop here. It keeps its place.
struct Stop;

type Flow<V = ()> = Result<V, Stop>;

/// Asked after each step of a master problem whether to go on.
type Poll<'p> = &'p mut dyn FnMut() -> Flow;

/// A cutting-plane solver, in the caller's memory.
pub struct Bundle<'a, T> {
    method: Method<T>,
    region: region::Region<'a, T>,
    store: store::Store<'a, T>,
    master: master::Master<'a, T>,
    tableau: tableau::Tableau<'a, T>,
    /// The point to evaluate next.
    point: &'a mut [T],
    best: &'a mut [T],
    /// `f` at the best point.
    best_value: T,
    surroundings: surroundings::Surroundings<T>,
    /// Whether a stop has left `point` half chosen. It is in the domain all the same.
    is_choosing: bool,
    /// The line of a search, and otherwise scratch.
    direction: &'a mut [T],
    /// Where `solve` has the oracle write.
    subgradient: &'a mut [T],
    progress: status::Progress,
    check_cuts: bool,
    lambda: f64,
    line_search: LineSearch,
    search: bmrm::Search<T>,
    proximity: proximal::Proximity<T>,
    phase: level::Phase,
}
