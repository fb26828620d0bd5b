//! What the solvers that use threads have in common.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// The threads that a budget of 0 asks for.
pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Ignores poisoning, since a thread's panic reaches the caller when it is joined.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
