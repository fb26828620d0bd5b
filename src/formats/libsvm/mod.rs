//! Data files in LIBSVM's format: a row a line, as `label [qid:N] [cost:W] index:value ...`.
//!
//! The text is read in blocks, which are parsed in parallel and gathered in order. So the result and
//! the first fault are the same at any thread count, and the file is never in memory as a whole.
//!
//! | File | Holds |
//! | --- | --- |
//! | `reading`, `dataset` | The options, and the result |
//! | `blocks`, `piece`, `word` | Splitting the text, and parsing a block and a word |
//! | `gather`, `matrix` | Joining the blocks, and storing their features |
//! | `weights` | Files of row weights |

mod blocks;
mod dataset;
mod gather;
mod matrix;
mod piece;
mod reading;
mod weights;
mod word;

use std::boxed::Box;
use std::path::Path;
use std::vec::Vec;

use self::blocks::Blocks;
use self::gather::Gatherer;
use self::piece::Piece;
use super::FileError;
use crate::learn::Pool;

pub use self::dataset::{Dataset, Legend, Targets};
pub use self::reading::{Labels, Reading};
pub use self::weights::read_weights;

/// Up to so many blocks are parsed at once, while one thread gathers and refills as many others.
const LARGEST_BATCH: usize = 16;

impl Dataset {
    /// Reads a file, which may be packed by gzip, xz or bzip2.
    pub fn read(path: &Path, reading: &Reading) -> Result<Self, FileError> {
        if reading.first_index.is_some_and(|first| first > 1) {
            return Err(FileError::new(path, "the first index must be 0 or 1"));
        }
        // Which features are unknown cannot wait for the end of the file.
        let reading =
            &Reading { first_index: reading.first_index.or(reading.features.map(|_| 1)), ..*reading };
        let (mut blocks, mut gatherer) = (Blocks::open(path)?, Gatherer::new(path, reading));
        let pool = Pool::new(reading.threads);
        let batch = || std::vec![Piece::default(); (3 * pool.size() - 2).min(LARGEST_BATCH)];
        let (mut parsed, mut fresh) = (batch(), batch());
        loop {
            let mut outcome = Ok(());
            let mut jobs: Vec<Box<dyn FnOnce() + Send>> = std::vec![Box::new(|| {
                outcome = parsed
                    .iter_mut()
                    .try_for_each(|piece| gatherer.take(piece).map(|()| piece.refill(&mut blocks)));
            })];
            jobs.extend(fresh.iter_mut().map(|piece| Box::new(|| piece.parse(reading)) as _));
            pool.map(jobs, |job| job());
            outcome?;
            if parsed.iter().chain(&fresh).all(Piece::is_empty) {
                drop((parsed, fresh));
                return gatherer.finish();
            }
            core::mem::swap(&mut parsed, &mut fresh);
        }
    }
}
