//! Writes models and results.

use std::io::{self, Write};

use crate::error::{ErrorKind, Result, require};
use crate::graph::Graph;
use crate::numeric::real::Real;

/// Writes `graph` as an LG file, whose costs read back exactly; see [`Graph::dump`].
///
/// # Errors
/// Those of `out`, and those of the dump.
pub fn write_lg<T: Real>(out: &mut dyn Write, graph: &mut Graph<T>) -> io::Result<()> {
    write_through(out, |sink| graph.dump(sink))
}

/// Writes `graph` as a UAI file. A cost reads back to about 1e-16, or that share of its size.
///
/// # Errors
/// Those of [`write_lg`], or a cost whose exponential is outside the range of `f64`.
pub fn write_uai<T: Real>(out: &mut dyn Write, graph: &mut Graph<T>) -> io::Result<()> {
    write_through(out, |sink| graph.dump_spelled(probability, sink))
}

/// Writes a labelling as the MPE result of the UAI competitions.
///
/// # Errors
/// Those of `out`.
pub fn write_result(out: &mut dyn Write, labels: &[u16]) -> io::Result<()> {
    write!(out, "MPE\n{}", labels.len())?;
    labels.iter().try_for_each(|label| write!(out, " {label}"))?;
    writeln!(out)
}

fn probability(cost: f64) -> Result<f64> {
    let probability = libm::exp(-cost);
    let cause = c"UAI cannot hold a finite cost past 708 in size; write an .LG file instead";
    require(probability.is_normal() || cost == f64::INFINITY, ErrorKind::Argument, cause)?;
    Ok(probability)
}

fn write_through(
    out: &mut dyn Write,
    dump: impl FnOnce(&mut dyn FnMut(&[u8]) -> bool) -> Result<()>,
) -> io::Result<()> {
    let mut written = Ok(());
    let dumped = dump(&mut |text| {
        written = out.write_all(text);
        written.is_ok()
    });
    written.and(dumped.map_err(io::Error::other))
}
