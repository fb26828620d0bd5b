//! What the targets share.

#[cfg(feature = "calls")]
pub mod calls;

use std::path::{Path, PathBuf};
use std::{env, fs, process};

/// A temporary file, since the readers take paths.
pub struct Scratch(PathBuf);

impl Scratch {
    /// A file of `bytes`, whose name ends in `name`.
    pub fn new(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let path = env::temp_dir().join(format!("cutplane-fuzz-{}-{name}", process::id()));
        fs::write(&path, bytes).unwrap();
        Self(path)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        fs::remove_file(&self.0).unwrap();
    }
}

/// An input holds a second file behind a `|`.
pub fn split(bytes: &[u8]) -> (&[u8], Option<&[u8]>) {
    match bytes.iter().position(|&byte| byte == b'|') {
        Some(bar) => (&bytes[..bar], Some(&bytes[bar + 1..])),
        None => (bytes, None),
    }
}

/// `text` behind so many spaces that the readers' first block ends `place` bytes into it.
pub fn straddling(text: &[u8], place: usize) -> Vec<u8> {
    const BLOCK: usize = 1 << 15;
    [&vec![b' '; BLOCK.saturating_sub(place)], text].concat()
}

/// Each line without its comment, unless the file is packed or starts with a byte-order mark.
pub fn plain_lines(bytes: &[u8]) -> Option<Vec<String>> {
    if matches!(bytes, [0x1f, 0x8b, ..] | [0xef | 0xfe | 0xff, ..]) {
        return None;
    }
    let text = String::from_utf8_lossy(bytes).replace("\r\n", "\n");
    Some(text.split(['\n', '\r']).map(|line| line.split('#').next().unwrap().into()).collect())
}
