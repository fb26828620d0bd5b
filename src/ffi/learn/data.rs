//! Data files.

use core::ffi::{CStr, c_char};
use core::ptr::null;
use std::sync::OnceLock;

use super::host::{file_fault, free, give, guarded, path};
use super::model::{cutplane_model, model};
use super::rows::{cutplane_rows, cutplane_targets};
use crate::error::{Error, ErrorKind, Result};
use crate::ffi::boundary::{Growing, borrow, borrow_mut, cutplane_error};
use crate::formats::libsvm::{Dataset, Labels, Reading};
use crate::learn::{Stored, Table};

/// Each row has one number, which names a class.
pub const CUTPLANE_LABELS_CLASS: i32 = 0;
/// Each has one number, to be predicted.
pub const CUTPLANE_LABELS_VALUE: i32 = 1;
/// Each has any number of classes, with commas between them.
pub const CUTPLANE_LABELS_LIST: i32 = 2;
/// Each has a class, and a `qid:` that the rows of one sequence share.
pub const CUTPLANE_LABELS_SEQUENCE: i32 = 3;

/// The content of a file in LIBSVM's format. It owns its memory: end with cutplane_data_free.
pub struct cutplane_data(Dataset);

/// How to read a data file. Start it from CUTPLANE_READING_INIT.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_reading {
    pub struct_size: usize,
    /// Parse on up to this many threads; 0 is one for each core. The default is 1.
    pub threads: usize,
    /// Null, or the model that is to predict the rows. It then decides what the labels are and how the
    /// features count. Rows need no labels, and features that it does not know are left out.
    pub model: *const cutplane_model,
    /// CUTPLANE_LABELS_CLASS (the default), or another of those.
    pub labels: i32,
    /// The index of the first feature, 0 or 1. The default, -1, means 1 unless the file has an index 0.
    pub first_index: i32,
}

// SAFETY: it is `repr(C)`, starts with its size, and holds only numbers and a nullable pointer.
unsafe impl Growing for cutplane_reading {
    const FIRST_SIZE: usize = core::mem::offset_of!(Self, first_index) + size_of::<i32>();
    const DEFAULT: Self =
        Self { struct_size: size_of::<Self>(), threads: 1, model: null(), labels: 0, first_index: -1 };
    const NULL: &'static CStr = c"the reading is null";
}

unsafe fn convert(given: cutplane_reading) -> Result<Reading> {
    let mut reading = match given.labels {
        // SAFETY: the caller passes on what C gave.
        _ if !given.model.is_null() => unsafe { model(given.model) }?.file.reading()?,
        CUTPLANE_LABELS_CLASS => Reading::new(Labels::Class),
        CUTPLANE_LABELS_VALUE => Reading::new(Labels::Value),
        CUTPLANE_LABELS_LIST => Reading::new(Labels::List),
        CUTPLANE_LABELS_SEQUENCE => Reading::new(Labels::Sequence),
        _ => return Err(Error::new(ErrorKind::Argument, c"the kind of labels is unknown")),
    };
    reading.first_index = u32::try_from(given.first_index).ok().or(reading.first_index);
    reading.threads = given.threads;
    Ok(reading)
}

/// Reads a file, which may be packed by gzip, xz or bzip2. `name` is its path, in UTF-8. A null `reading`
/// means the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_data_read(
    data: *mut *mut cutplane_data,
    name: *const c_char,
    reading: *const cutplane_reading,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guarded(error, || {
            let given = if reading.is_null() { cutplane_reading::DEFAULT } else { Growing::read(reading)? };
            give(data, || Dataset::read(path(name)?, &convert(given)?).map(cutplane_data).map_err(file_fault))
        })
    }
}

fn view(Table { count, features, pattern, values }: &Table) -> cutplane_rows {
    let mut rows = cutplane_rows { count: *count, features: *features, ..cutplane_rows::DEFAULT };
    match values {
        Stored::Ones => {}
        Stored::F32(values) => (rows.values_f32, rows.entries) = (values.as_ptr(), values.len()),
        Stored::F64(values) => (rows.values_f64, rows.entries) = (values.as_ptr(), values.len()),
    }
    if let Some((starts, indices)) = pattern {
        (rows.starts, rows.indices, rows.entries) = (starts.as_ptr(), indices.as_ptr(), indices.len());
    }
    rows
}

/// Points `rows` and `targets` at the data's own arrays. The rows have the smallest form that is exact, a
/// sequence is a run of one `qid:`, and the weights are those of `cost:`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_data_view(
    data: *const cutplane_data,
    rows: *mut cutplane_rows,
    targets: *mut cutplane_targets,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guarded(error, || {
            let Dataset { table, targets: all, sequences, queries, weights, .. } =
                &borrow(data, c"the data is null")?.0;
            cutplane_targets::size(targets)?;
            view(table).write(rows)?;
            let view = cutplane_targets {
                values: all.values.as_ptr(),
                length: all.values.len(),
                starts: all.starts.as_ptr(),
                sequence_starts: sequences.as_ptr(),
                sequence_count: sequences.len() - 1,
                weights: weights.first().map_or(null(), |_| weights.as_ptr()),
                queries: queries.first().map_or(null(), |_| queries.as_ptr()),
                ..cutplane_targets::DEFAULT
            };
            view.write(targets)
        })
    }
}

/// Frees the data, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_data_free(data: *mut cutplane_data) {
    // SAFETY: the header's rules for pointers.
    unsafe { free(data) }
}

/// Makes the model remember how the file of `data` spelled its labels, and counted its features.
/// Without this call, its files count features from 1, and its classes are named by their numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_model_set_legend(
    model: *mut cutplane_model,
    data: *const cutplane_data,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guarded(error, || {
            let (model, data) =
                (borrow_mut(model, c"the model is null")?, borrow(data, c"the data is null")?);
            (model.file.legend, model.names) = (data.0.legend.clone(), OnceLock::new());
            Ok(())
        })
    }
}
