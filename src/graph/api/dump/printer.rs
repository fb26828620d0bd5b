//! Numbers as text, gathered into pieces for a sink.

use crate::error::{ErrorKind, Result, cause, require};
use crate::memory::slices::{Access, range, span};

/// The finite number that a file has for a cost.
pub(crate) type Spelling = fn(f64) -> Result<f64>;

const PIECE: usize = 256;

pub(crate) struct Printer<'s> {
    spelling: Spelling,
    sink: &'s mut dyn FnMut(&[u8]) -> bool,
    piece: [u8; PIECE],
    length: usize,
    is_line_empty: bool,
}

impl<'s> Printer<'s> {
    pub fn new(spelling: Spelling, sink: &'s mut dyn FnMut(&[u8]) -> bool) -> Self {
        Self { spelling, sink, piece: [0; PIECE], length: 0, is_line_empty: true }
    }

    pub fn word(&mut self, word: &[u8]) -> Result<()> {
        if !core::mem::take(&mut self.is_line_empty) {
            self.push(b' ')?;
        }
        word.iter().try_for_each(|&byte| self.push(byte))
    }

    pub fn count(&mut self, count: usize) -> Result<()> {
        let (mut digits, mut rest, mut start) = ([0; 20], count, 0);
        for (place, digit) in digits.iter_mut().enumerate().rev() {
            (*digit, rest, start) = (b'0' + (rest % 10) as u8, rest / 10, place);
            if rest == 0 {
                break;
            }
        }
        self.word(range(&digits, start..digits.len()))
    }

    /// The shortest digits that read back as `value`, which is finite.
    pub fn number(&mut self, value: f64) -> Result<()> {
        let mut buffer = ryu::Buffer::new();
        let digits = buffer.format_finite(value).as_bytes();
        self.word(digits.strip_suffix(b".0").unwrap_or(digits))
    }

    pub fn entry(&mut self, cost: f64) -> Result<()> {
        self.number((self.spelling)(cost)?)
    }

    pub fn new_line(&mut self) -> Result<()> {
        self.is_line_empty = true;
        self.push(b'\n')
    }

    /// Starts a line with `counts`.
    pub fn line(&mut self, counts: impl IntoIterator<Item = usize>) -> Result<()> {
        self.new_line()?;
        counts.into_iter().try_for_each(|count| self.count(count))
    }

    /// Starts a table of `size` entries.
    pub fn table(&mut self, size: usize) -> Result<()> {
        self.new_line()?;
        self.line([size])?;
        self.new_line()
    }

    pub fn finish(&mut self) -> Result<()> {
        self.new_line()?;
        self.flush()
    }

    fn push(&mut self, byte: u8) -> Result<()> {
        if self.length == PIECE {
            self.flush()?;
        }
        self.piece.set(self.length, byte);
        self.length += 1;
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let piece = span(&self.piece, 0, core::mem::take(&mut self.length));
        require((self.sink)(piece), ErrorKind::State, cause!("the sink ended the dump"))
    }
}
