//! A file as a run of blocks of whole lines.

use std::format;
use std::io::Read;
use std::path::Path;
use std::string::String;
use std::vec::Vec;

use crate::formats::FileError;
use crate::formats::source::{self, Source, ZERO_BYTES};

/// A block and what is parsed from it stay in the cache.
const BLOCK: usize = 1 << 15;
const LONGEST_LINE: usize = 1 << 28;

pub(super) struct Blocks {
    /// `None` after the end, or a fault.
    source: Option<Source>,
    /// The start of the next line.
    rest: Vec<u8>,
}

impl Blocks {
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Ok(Self { source: Some(source::open(path)?.0), rest: Vec::new() })
    }

    /// Replaces `text` with the next block, which ends a line. After the last one it is empty.
    pub fn next(&mut self, text: &mut Vec<u8>) -> Result<(), String> {
        text.clear();
        let Some(mut source) = self.source.take() else { return Ok(()) };
        text.append(&mut self.rest);
        while text.len() <= LONGEST_LINE {
            let start = text.len();
            text.reserve(BLOCK + 1);
            let read = source.by_ref().take(BLOCK as u64).read_to_end(text);
            let read = read.map_err(|cause| format!("cannot be read: {cause}"))?;
            let fresh = &text[start..];
            if memchr::memchr(0, fresh).is_some() {
                return Err(ZERO_BYTES.into());
            }
            if read < BLOCK {
                text.push(b'\n');
                return Ok(());
            }
            // A last carriage return may have its line feed still to come.
            if let Some(end) = memchr::memrchr2(b'\n', b'\r', fresh.strip_suffix(b"\r").unwrap_or(fresh)) {
                self.rest.extend(text.drain(start + end + 1..));
                self.source = Some(source);
                return Ok(());
            }
        }
        Err(format!("a line is longer than {} MiB", LONGEST_LINE >> 20))
    }
}
