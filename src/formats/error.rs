//! Faults in files.

use core::fmt;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};

/// Why a file could not be read or written.
#[derive(Debug)]
#[non_exhaustive]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// The line of a text file, from 1.
    pub line: Option<usize>,
    /// The cause, in words.
    pub cause: String,
}

impl FileError {
    /// A fault in the file at `path`.
    pub fn new(path: &Path, cause: impl fmt::Display) -> Self {
        Self { path: path.into(), line: None, cause: cause.to_string() }
    }

    /// The same fault, on a line of the file.
    #[must_use]
    pub fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}, line {line}: {}", self.path.display(), self.cause),
            None => write!(out, "{}: {}", self.path.display(), self.cause),
        }
    }
}

impl core::error::Error for FileError {}

pub(crate) type Outcome<V = ()> = Result<V, FileError>;
