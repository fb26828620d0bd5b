//! A program that follows the docs of release 0.1. It names each Rust item that they show, and the types
//! and fields without which those items cannot be used, under the features that the docs state.

mod bundles;
mod chains;
#[cfg(feature = "std")]
mod files;
mod graphs;
mod grids;
mod prediction;
mod projections;
#[cfg(feature = "std")]
mod training;

use cutplane::{Budget, Error, ErrorKind, Report, Status};

#[test]
fn budgets_reports_and_errors() {
    let mut stop = |_: &Report| false;
    let _ = Budget::new().gap(1e-3).absolute_gap(0.0).iterations(1).work(1).threads(1).stop(&mut stop);
    let _ = |report: Report| -> (Status, f64, f64, f64, u64, u64, bool) {
        let Report { status, objective, bound, gap, iterations, work, degraded, .. } = report;
        (status, objective, bound, gap, iterations, work, degraded)
    };
    let _ = [Status::Optimal, Status::Converged, Status::Limit, Status::Stalled];
    let _ = [Status::Infeasible, Status::Unbounded];
    let _ = |error: Error| -> (ErrorKind, &core::ffi::CStr, Option<usize>, Option<usize>) {
        (error.kind, error.message, error.index, error.needed)
    };
    let _ = [ErrorKind::Argument, ErrorKind::Oracle, ErrorKind::Memory, ErrorKind::Width];
}
