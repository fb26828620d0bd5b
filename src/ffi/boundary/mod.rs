//! What every call needs: to check pointers, to read structs of any release, and to return an error.

mod error;
mod growing;
mod pointer;

pub(super) use error::{call, cutplane_error};
pub(super) use growing::Growing;
pub(super) use pointer::{borrow, borrow_mut, check, optional};
