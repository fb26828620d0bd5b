//! Optimisation with proved bounds, in the caller's memory.
//!
//! The core is `no_std`, never allocates and never panics. Every solver is used the same way: ask
//! for its size, set it up in your bytes, give it costs, and solve within a [`Budget`]. The
//! [`Report`] brackets the optimum. Costs are minimised, and `+inf` forbids a state.
//!
//! | Layer | Modules | Needs |
//! | --- | --- | --- |
//! | Faces | the C interface (`include/cutplane.h`), the `cutplane` command | `capi`, `cli` |
//! | Host | `learn`, `formats`, `Workspace`, threads | `std`; `pictures` for images, arrays and plots |
//! | Jobs | [`stereo`], [`predict`] | `core` |
//! | Solvers | [`grid`], [`graph`], [`chain`], [`bundle`] | `core` |
//! | Base | [`project`]; [`Budget`], [`Report`], [`Error`], [`Volume`], [`Plane`], [`Instructions`] | `core` |
#![no_std]

#[cfg(any(feature = "std", test))]
extern crate std;

mod accumulator;
mod arena;
mod budget;
pub mod bundle;
pub mod chain;
mod enclosure;
mod error;
#[cfg(feature = "capi")]
mod ffi;
/// A plain `cargo test` checks how C's structs grow, without compiling every call.
#[cfg(all(test, not(feature = "capi")))]
#[allow(dead_code, unsafe_code, non_camel_case_types)]
mod ffi {
    mod array;
    mod boundary;
}
#[cfg(feature = "std")]
pub mod formats;
pub mod graph;
pub mod grid;
#[cfg(feature = "std")]
pub mod learn;
mod list;
mod min_plus;
pub mod predict;
pub mod project;
mod random;
mod real;
mod report;
mod scalar;
#[cfg(feature = "std")]
pub mod scene;
mod simd;
mod sort;
pub mod stereo;
#[cfg(feature = "std")]
mod threads;
mod vector;
mod view;
#[cfg(feature = "std")]
mod workspace;

pub use budget::Budget;
pub use error::{Error, ErrorKind, Result};
pub use real::Real;
pub use report::{Report, Status};
pub use simd::Instructions;
pub use view::{Plane, Volume};
#[cfg(feature = "std")]
pub use workspace::Workspace;

/// The language requires a handler. `.ci/check-archive` shows that nothing calls it.
#[cfg(all(feature = "panic-handler", not(feature = "std"), not(test)))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
