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

// Each line uses only those above it:
//
// | `spec`                     | The size, the domain and the penalty                         |
// | `model`                    | The cuts and the domain, and the bound that they prove       |
// | `master`                   | The master problems, which propose points and weights        |
// | `progress`, `scale`        | The record of the run, and the size of the objective's terms |
// | `state`, `check`, `status` | What all methods share, the checks on a reply, the report    |
// | `methods`                  | Kelley, level, proximal and BMRM                             |
// | `solver`, `setup`, `solve` | `Bundle`: ask and tell, set-up, and the loop over an oracle  |
mod check;
mod master;
mod methods;
mod model;
mod progress;
mod scale;
mod setup;
mod solve;
mod solver;
mod spec;
mod state;
mod status;

pub use methods::method::Method;
pub use solve::{Oracle, Reply};
pub use solver::{Bundle, Question};
pub use spec::{Domain, LineSearch, Penalty, Spec};
