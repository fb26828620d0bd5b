//! A trained model of any kind, and its files.

use core::ffi::c_char;
use std::ffi::CString;
use std::string::String;
use std::sync::OnceLock;
use std::vec::Vec;

use super::host::{c_string, file_fault, free, give, guarded, path, text};
use crate::api::budget::Budget;
use crate::error::Result;
use crate::ffi::boundary::{borrow, cutplane_error};
use crate::ffi::solve::{cutplane_budget, cutplane_report, solve_within};
use crate::formats::Output;
use crate::formats::export::Precision;
use crate::formats::export::{c_header, liblinear, smallest_c_header};
use crate::formats::libsvm::Legend;
use crate::formats::model::{Model, ModelFile};
use crate::learn::Trained;

/// A trained model of any kind. It owns its memory: end with cutplane_model_free. Threads may share it
/// in the calls that take it as const.
pub struct cutplane_model {
    pub(super) file: ModelFile,
    /// The kind, then the name of each class.
    pub(super) names: OnceLock<Vec<CString>>,
    /// The rows of weights, joined, after any costs of pairs.
    pub(super) weights: OnceLock<Vec<f64>>,
    /// A multi-label model's edges, by the positions of their labels.
    pub(super) edges: OnceLock<Vec<[u16; 2]>>,
}

impl cutplane_model {
    fn new(file: ModelFile) -> Self {
        Self { file, names: OnceLock::new(), weights: OnceLock::new(), edges: OnceLock::new() }
    }

    pub(super) fn names(&self) -> &[CString] {
        let ModelFile { legend, model } = &self.file;
        let classes = model.kind().classes().iter().map(|&class| c_string(&legend.name(class)));
        self.names.get_or_init(|| [c_string(model.name())].into_iter().chain(classes).collect())
    }
}

pub(super) unsafe fn model<'a>(model: *const cutplane_model) -> Result<&'a cutplane_model> {
    // SAFETY: the caller passes on what C gave.
    unsafe { borrow(model, c"the model is null") }
}

/// Checks the outputs, runs `train`, and hands its model and its report to C.
pub(super) unsafe fn train_into<M: Into<Model>>(
    model: *mut *mut cutplane_model,
    budget: *const cutplane_budget,
    report: *mut cutplane_report,
    train: impl FnOnce(Budget) -> Result<Trained<M>>,
) -> Result<()> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        solve_within(budget, report, |budget| {
            let mut outcome = None;
            give(model, || {
                let Trained { model, report } = train(budget)?;
                outcome = Some(report);
                Ok(cutplane_model::new(ModelFile::new(Legend::default(), model)))
            })?;
            Ok(outcome.expect("a model comes with a report"))
        })
    }
}

/// Reads and checks a model file. `name` is its path, in UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_model_load(
    model: *mut *mut cutplane_model,
    name: *const c_char,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guarded(error, || {
            give(model, || ModelFile::read(path(name)?).map(cutplane_model::new).map_err(file_fault))
        })
    }
}

/// Writes the model file that the command reads. A file is replaced whole or not at all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_model_save(
    model: *const cutplane_model,
    name: *const c_char,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        guarded(error, || {
            let file = &self::model(model)?.file;
            Output::create(path(name)?)
                .and_then(|output| output.write(|out| file.write(out)))
                .map_err(file_fault)
        })
    }
}

unsafe fn export(
    handle: *const cutplane_model,
    name: *const c_char,
    error: *mut cutplane_error,
    convert: impl FnOnce(&ModelFile) -> Result<String>,
) -> i32 {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        guarded(error, || {
            let (text, output) = (convert(&model(handle)?.file)?, Output::create(path(name)?));
            output.and_then(|output| output.write(|out| out.write_all(text.as_bytes()))).map_err(file_fault)
        })
    }
}

/// Writes a C header with the model in constant memory, its classes and a test vector. Its identifiers
/// start with `prefix`. It holds doubles if `in_double` is not 0, or if floats would change the predictions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_model_export_c(
    model: *const cutplane_model,
    name: *const c_char,
    prefix: *const c_char,
    in_double: i32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe {
        export(model, name, error, |file| {
            let prefix = text(prefix, c"the prefix is null")?;
            if in_double == 0 {
                Ok(smallest_c_header(file, prefix)?.0)
            } else {
                c_header(file, prefix, Precision::Double)
            }
        })
    }
}

/// Writes a linear model for liblinear-predict.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_model_export_liblinear(
    model: *const cutplane_model,
    name: *const c_char,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { export(model, name, error, liblinear) }
}

/// Frees the model, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_model_free(model: *mut cutplane_model) {
    // SAFETY: the header's rules for pointers.
    unsafe { free(model) }
}
