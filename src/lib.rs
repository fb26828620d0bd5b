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
//! | Solvers | [`grid`], [`graph`], [`chain`], [`bundle`], [`allocation`] | `core` |
//! | Shared by solvers | [`project`], [`assign`] | `core` |
//! | Base | [`Budget`], [`Report`], [`Error`], [`Volume`], [`Plane`], [`Instructions`] | `core` |
#![no_std]

#[cfg(any(feature = "std", test))]
extern crate std;

pub mod allocation;
mod api;
pub mod assign;
pub mod bundle;
pub mod chain;
mod error;
#[cfg(feature = "capi")]
mod ffi;
/// A plain `cargo test` checks how C's structs grow, without compiling every call.
#[cfg(all(test, not(feature = "capi")))]
#[allow(dead_code, unused_imports, unsafe_code, non_camel_case_types)]
mod ffi {
    mod boundary;
}
mod flow;
#[cfg(feature = "std")]
pub mod formats;
pub mod graph;
pub mod grid;
#[cfg(feature = "std")]
pub mod learn;
#[cfg(all(doctest, feature = "pictures"))]
#[path = "../tests/support/doctests.rs"]
mod manual;
mod memory;
mod numeric;
pub mod predict;
pub mod project;
pub mod stereo;

pub use api::budget::Budget;
pub use api::report::{Report, Status};
pub use api::view::{Plane, Volume};
pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "std")]
pub use memory::workspace::Workspace;
pub use numeric::real::Real;
pub use numeric::simd::Instructions;

/// The language requires a handler. `.ci/check-archive` shows that nothing calls it.
#[cfg(all(feature = "panic-handler", not(feature = "std"), not(test)))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
