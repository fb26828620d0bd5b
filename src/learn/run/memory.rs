//! Asks for memory before it is used, since an allocation that fails would end the caller's program.

use std::vec::Vec;

use crate::error::{Error, ErrorKind, Result};

/// So few bytes are not worth asking about.
const FEW: usize = 1 << 20;

/// Whether the allocator can give so many bytes now. They are never touched, so this takes no time.
pub(crate) fn is_available(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_given = bytes < FEW || trial.try_reserve_exact(bytes).is_ok();
    core::hint::black_box(trial);
    is_given
}

pub(crate) fn require_available(bytes: usize) -> Result<()> {
    let refusal = Error::new(ErrorKind::Memory, c"the system has too little memory").needing(bytes);
    if is_available(bytes.saturating_add(bytes / 8)) { Ok(()) } else { Err(refusal) }
}

/// Refuses a job whose `numbers` of eight bytes do not fit in `memory` bytes, or in what the system has. They
/// are counted in a float, which cannot overflow.
pub(crate) fn require_memory(numbers: f64, memory: usize) -> Result<()> {
    let needed = (8.0 * numbers) as usize;
    let refusal = Error::new(ErrorKind::Memory, c"training needs more memory than its limit").needing(needed);
    if needed <= memory { require_available(needed) } else { Err(refusal) }
}

/// The bytes for a store that can do with less: its `limit`, unless the system lacks what it would `fill` of
/// that, beside the `numbers` that the job needs anyway.
pub(crate) fn store_limit(limit: usize, fill: f64, numbers: f64) -> usize {
    let (mut limit, mut bytes) = (limit, limit.min(fill as usize));
    while bytes >= FEW && !is_available((8.0 * numbers + 1.5 * bytes as f64) as usize) {
        (limit, bytes) = (bytes / 2, bytes / 2);
    }
    limit
}

/// The memory that training may use beyond the data, unless it is told otherwise.
pub const DEFAULT_MEMORY: usize = 1 << 30;
