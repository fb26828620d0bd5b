//! Reads and writes the files of the `cutplane` command.

pub mod npy;
mod output;
pub mod picture;
pub mod trace;

use core::fmt;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};

pub use output::Output;

/// Why a file could not be read or written.
#[derive(Debug)]
#[non_exhaustive]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// The cause, in words.
    pub cause: String,
}

impl FileError {
    /// A fault in the file at `path`.
    pub fn new(path: &Path, cause: impl fmt::Display) -> Self {
        Self { path: path.into(), cause: cause.to_string() }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}: {}", self.path.display(), self.cause)
    }
}

impl core::error::Error for FileError {}
