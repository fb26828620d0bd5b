//! Memory for a solver, for programs that have an operating system to ask.

use core::ops::{Deref, DerefMut};

use memmap2::MmapMut;

use crate::error::{Error, ErrorKind, Result};

/// Zeroed bytes from the operating system. Pass `&mut workspace` wherever a solver takes memory.
#[derive(Debug)]
pub struct Workspace {
    memory: MmapMut,
    bytes: usize,
}

/// Faulting a huge page in costs less than a quarter of its small pages would.
const HUGE_PAGE: usize = 2 << 20;

impl Workspace {
    /// Maps `bytes` of memory, on huge pages where Linux offers them.
    pub fn new(bytes: usize) -> Result<Self> {
        let refusal = Error::new(ErrorKind::Memory, c"the system has too little memory").needing(bytes);
        let whole = bytes.checked_next_multiple_of(HUGE_PAGE).filter(|_| bytes >= HUGE_PAGE / 4);
        let memory = MmapMut::map_anon(whole.unwrap_or(bytes)).map_err(|_| refusal)?;
        // Only a hint: without it, first touches and long sweeps are slower.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory, bytes })
    }
}

impl Deref for Workspace {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.memory[..self.bytes]
    }
}

impl DerefMut for Workspace {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.memory[..self.bytes]
    }
}
