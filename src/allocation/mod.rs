//! Control allocation: weighted least squares over a box, with a few rows that are soft or hard.
//!
//! ```text
//! minimise sum_i w_i (x_i - m_i)^2 + sum_r v_r (a_r . x - d_r)^2   with   l <= x <= u
//! ```
//!
//! A row whose weight `v_r` is infinite is hard. The method is the active-set method of Härkegård's
//! "Efficient active set algorithms for solving constrained least squares problems in aircraft control
//! allocation". Each step factors the rows and not the entries, so its time is linear in the entries.
//!
//! ```
//! use cutplane::allocation::{Allocation, Problem, Spec};
//! use cutplane::{Budget, Status};
//!
//! // Three thrusters share a force and a torque.
//! let problem = Problem::new(&[1.0, 1.0, 1.0, -1.0, 0.0, 1.0]).lower(0.0).upper(1.0);
//! let mut memory = [0; Allocation::<f64>::max_bytes(&Spec::new(2, 3))];
//! let mut allocation = Allocation::new(&Spec::new(2, 3), &mut memory)?;
//! let mut thrust = [0.0f64; 3];
//! let report = allocation.solve(&problem, &[2.0, 0.75], Budget::new(), &mut thrust)?;
//! assert_eq!((report.status, thrust[2]), (Status::Optimal, 1.0));
//! # Ok::<(), cutplane::Error>(())
//! ```

// | `problem`              | The caller's problem, and the checks on it                           |
// | `solver`, `state`      | The memory, the order of the steps, and what is kept between solves  |
// | `subproblem`, `blocks` | Least squares over the entries that are free, and its vector code    |
// | `primal`, `dual`       | A step of the active-set method, and of Newton's method on the dual  |
// | `proof`                | The objective, the bound, and the proof that a demand is unreachable |
mod blocks;
mod dual;
mod primal;
mod problem;
mod proof;
mod solver;
mod state;
mod subproblem;

pub use problem::{MAX_ROWS, Problem, Spec};
pub use solver::Allocation;
