//! The methods that serve any structure. Each proposes weights and mixtures of cuts to the `State`, which alone turns
//! them into an objective and a bound.
//!
//! | File | Holds |
//! | --- | --- |
//! | `dispatch` | Runs the method that was asked for |
//! | `frank_wolfe` | `auto`, `bcfw` and `n-slack` |
//! | `dual`, `working_set`, `point` | Their dual, one example's block of it, and the weights that it implies |
//! | `proximal` | `auto` for a grid with few weights |
//! | `one_slack` | Cutting planes for the mean loss |
//! | `stochastic` | `sgd` and `dlpw` |
//! | `average` | Averaging of the iterates |
//! | `state`, `mixture` | The objective, the bound and the test for a stall |

pub mod average;
pub mod dispatch;
pub mod dual;
pub mod frank_wolfe;
pub mod mixture;
pub mod one_slack;
pub mod point;
pub mod proximal;
pub mod state;
pub mod stochastic;
pub mod working_set;
