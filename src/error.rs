//! Why a call was refused. A refused call changes nothing.

use core::ffi::CStr;
use core::fmt;

/// The kind of fault. The numbers are the C error codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A required pointer is null or misaligned.
    Pointer = 1,
    /// An option or a value is outside its range.
    Argument = 2,
    /// A size is zero, or past a limit.
    Size = 3,
    /// The workspace is too small; `needed` is in bytes.
    Memory = 4,
    /// An array or a stride is too short; `needed` is in elements.
    Buffer = 5,
    /// A value is NaN.
    NotANumber = 6,
    /// The messages are too narrow for the weights; `needed` is the width in bits.
    Width = 7,
    /// The object is not set up for this call.
    State = 8,
    /// An oracle's reply contradicts an earlier one, so its cuts are not valid.
    Oracle = 9,
    /// A file cannot be read or written. Only C gets this; Rust gets a `FileError`.
    File = 10,
    /// The library has a bug, so it gives no report. Set the solver up again before you use it.
    Internal = 11,
}

/// A list in a spec of training, where an error's index could also be that of a row or an example.
#[cfg(feature = "std")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SpecList {
    /// The listed class weights.
    ClassWeights,
    /// The rules for the weights of a structured model.
    Rules,
}

/// A refusal and its cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The kind of fault.
    pub kind: ErrorKind,
    /// The cause, in words.
    pub message: &'static CStr,
    /// Where the offending element is in the caller's array.
    pub index: Option<usize>,
    /// The amount that would be enough, in the unit that `kind` names.
    pub needed: Option<usize>,
    /// The list of a spec that `index` counts in, if it is one of those.
    #[cfg(feature = "std")]
    pub list: Option<SpecList>,
}

/// The result of a call that can be refused.
pub type Result<T> = core::result::Result<T, Error>;

impl Error {
    pub(crate) const fn new(kind: ErrorKind, message: &'static CStr) -> Self {
        Self {
            kind,
            message,
            index: None,
            needed: None,
            #[cfg(feature = "std")]
            list: None,
        }
    }

    pub(crate) const fn at(self, index: usize) -> Self {
        Self { index: Some(index), ..self }
    }

    #[cfg(feature = "std")]
    pub(crate) const fn in_list(self, list: SpecList, index: usize) -> Self {
        Self { list: Some(list), ..self.at(index) }
    }

    pub(crate) const fn needing(self, needed: usize) -> Self {
        Self { needed: Some(needed), ..self }
    }
}

/// The message of an error, in a section of its own. All `c""` literals share one section, which
/// GNU ld keeps whole, so firmware would carry the messages of every solver. A second NUL stops LLVM
/// from taking this for such a literal.
macro_rules! cause {
    ($words:literal) => {
        const {
            match core::ffi::CStr::from_bytes_until_nul(concat!($words, "\0\0").as_bytes()) {
                Ok(message) => message,
                Err(_) => c"",
            }
        }
    };
}
pub(crate) use cause;

/// Refuses the call unless `holds`.
pub(crate) const fn require(holds: bool, kind: ErrorKind, message: &'static CStr) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(kind, message)) }
}

/// A byte count in a binary unit, rounded up so that it is enough.
struct Bytes(usize);

impl fmt::Display for Bytes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(60, "EiB"), (50, "PiB"), (40, "TiB"), (30, "GiB"), (20, "MiB"), (10, "KiB")];
        let Some((shift, unit)) = units.into_iter().find(|(shift, _)| self.0 as u64 >> shift > 0) else {
            return write!(out, "{} bytes", self.0);
        };
        let tenths = (10 * self.0 as u128).div_ceil(1 << shift);
        write!(out, "{}.{} {unit}", tenths / 10, tenths % 10)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.message.to_str().map_err(|_| fmt::Error)?)?;
        if let Some(index) = self.index {
            write!(out, " (index {index})")?;
        }
        if let Some(needed) = self.needed {
            match self.kind {
                ErrorKind::Memory => write!(out, " ({} needed)", Bytes(needed))?,
                ErrorKind::Width => write!(out, " ({needed} bits needed)")?,
                _ => write!(out, " ({needed} elements needed)")?,
            }
        }
        Ok(())
    }
}

impl core::error::Error for Error {}
