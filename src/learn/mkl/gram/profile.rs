//! The scale of a Gram matrix and the rounding error of its entries, which the bounds allow for.

use crate::error::{ErrorKind, Result, require};

/// Sums of products of entries and coefficients stay finite.
const LARGEST_ENTRY: f64 = 1e300;
const LARGEST_SCALED_ENTRY: f64 = 1e100;

/// The size of a kernel's entries on the training rows.
#[derive(Clone, Copy)]
pub(crate) struct Profile {
    /// The factor on the kernel.
    pub scale: f64,
    /// No scaled entry is larger.
    pub peak: f64,
    /// A computed entry is within this share of the peak from a semidefinite matrix's.
    pub error: f64,
}

impl Profile {
    /// `roundings` is how many epsilons an entry can be wrong by.
    pub fn new(diagonal: impl Iterator<Item = f64>, roundings: usize, normalize: bool) -> Result<Self> {
        let (trace, peak) =
            diagonal.fold((0.0, 0.0), |(trace, peak), entry| (trace + entry, entry.max(peak)));
        let scale = if normalize && trace > 1.0 / LARGEST_ENTRY { 1.0 / trace } else { 1.0 };
        let fits = trace <= LARGEST_ENTRY && scale * peak <= LARGEST_SCALED_ENTRY;
        require(fits, ErrorKind::Argument, c"this kernel's values are too large; scale the features down")?;
        Ok(Self { scale, peak: scale * peak, error: roundings as f64 * f64::EPSILON })
    }
}
