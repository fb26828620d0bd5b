//! The kinds of factor. Each has its own function, so that a program links only those that it names.

use core::ffi::c_void;

use super::boundary::borrow;
use crate::error::{Result, cause};
use crate::graph::Potential;
use crate::real::Real;

/// How a factor prices its labels, before its weight. Get one from a cutplane_potential function; a
/// program links only the kinds that it names. The fields are private.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct cutplane_potential<T> {
    kind: *const c_void,
    table: u32,
    truncate: T,
}

/// Makes a potential from the table and the truncation.
type Make<T> = fn(u32, T) -> Potential<T>;

impl<T: Real> cutplane_potential<T> {
    fn new(kind: &'static Make<T>, table: u32, truncate: T) -> Self {
        Self { kind: core::ptr::from_ref(kind).cast(), table, truncate }
    }

    pub(super) unsafe fn read(self) -> Result<Potential<T>> {
        let null = cause!("the potential must come from a cutplane_potential function");
        // SAFETY: it came from `new`, unless C zeroed it.
        unsafe { borrow(self.kind.cast::<Make<T>>(), null) }.map(|make| make(self.table, self.truncate))
    }
}

fn potts<T: Real>() -> cutplane_potential<T> {
    cutplane_potential::new(const { &((|_, _| Potential::potts()) as Make<T>) }, 0, T::ZERO)
}

fn id_potts<T: Real>() -> cutplane_potential<T> {
    cutplane_potential::new(const { &((|_, _| Potential::id_potts()) as Make<T>) }, 0, T::ZERO)
}

fn linear<T: Real>(truncate: T) -> cutplane_potential<T> {
    cutplane_potential::new(const { &((|_, most| Potential::linear(most)) as Make<T>) }, 0, truncate)
}

fn quadratic<T: Real>(truncate: T) -> cutplane_potential<T> {
    cutplane_potential::new(const { &((|_, most| Potential::quadratic(most)) as Make<T>) }, 0, truncate)
}

fn dense<T: Real>(table: u32) -> cutplane_potential<T> {
    cutplane_potential::new(const { &((|table, _| Potential::table(table)) as Make<T>) }, table, T::ZERO)
}

fn sparse<T: Real>(table: u32) -> cutplane_potential<T> {
    cutplane_potential::new(
        const { &((|table, _| Potential::sparse_table(table)) as Make<T>) },
        table,
        T::ZERO,
    )
}

/// Over two variables: 1 if their labels differ, else 0.
#[unsafe(no_mangle)]
pub extern "C" fn cutplane_potential_potts_f64() -> cutplane_potential<f64> {
    potts()
}

/// The same in float.
#[unsafe(no_mangle)]
pub extern "C" fn cutplane_potential_potts_f32() -> cutplane_potential<f32> {
    potts()
}

/// Over two variables: 1 if their labels have different ids, else 0. It needs CUTPLANE_GRAPH_LABEL_IDS.
#[unsafe(no_mangle)]
pub extern "C" fn cutplane_potential_id_potts_f64() -> cutplane_potential<f64> {
    id_potts()
}

/// The same in float.
#[unsafe(no_mangle)]
pub extern "C" fn cutplane_potential_id_potts_f32() -> cutplane_potential<f32> {
    id_potts()
}

/// Over two variables with labels a and b: min(|a - b|, truncate). `truncate` may be INFINITY.
#[unsafe(no_mangle)]
pub extern "C" fn cutplane_potential_linear_f64(truncate: f64) -> cutplane_potential<f64> {
    linear(truncate)
}

/// The same in float.
#[unsafe(no_mangle)]
pub extern "C" fn cutplane_potential_linear_f32(truncate: f32) -> cutplane_potential<f32> {
    linear(truncate)
}

/// Over two variables with labels a and b: min(|a - b|, truncate)^2. `truncate` may be INFINITY.
#[unsafe(no_mangle)]
pub extern "C" fn cutplane_potential_quadratic_f64(truncate: f64) -> cutplane_potential<f64> {
    quadratic(truncate)
}

/// The same in float.
#[unsafe(no_mangle)]
pub extern "C" fn cutplane_potential_quadratic_f32(truncate: f32) -> cutplane_potential<f32> {
    quadratic(truncate)
}

/// Over any number of variables: the costs of a copied or borrowed table.
#[unsafe(no_mangle)]
pub extern "C" fn cutplane_potential_table_f64(table: u32) -> cutplane_potential<f64> {
    dense(table)
}

/// The same in float.
#[unsafe(no_mangle)]
pub extern "C" fn cutplane_potential_table_f32(table: u32) -> cutplane_potential<f32> {
    dense(table)
}

/// Over as many variables as a tuple has labels: the costs of a sparse table.
#[unsafe(no_mangle)]
pub extern "C" fn cutplane_potential_sparse_table_f64(table: u32) -> cutplane_potential<f64> {
    sparse(table)
}

/// The same in float.
#[unsafe(no_mangle)]
pub extern "C" fn cutplane_potential_sparse_table_f32(table: u32) -> cutplane_potential<f32> {
    sparse(table)
}
