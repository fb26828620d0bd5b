//! How a master problem stops between two steps.

/// The choice of the next point is to stop here. It keeps its place.
pub(crate) struct Stop;

pub(crate) type Flow<V = ()> = core::result::Result<V, Stop>;

/// Asked after each step of a master problem whether to go on.
pub(crate) type Poll<'p> = &'p mut dyn FnMut() -> Flow;
