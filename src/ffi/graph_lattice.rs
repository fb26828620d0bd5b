//! Joins the variables of graphs into lattices.

use super::array::list_mut;
use super::boundary::{borrow, call, cutplane_error, optional};
use super::graph::{add, cutplane_graph_f32, cutplane_graph_f64};
use super::graph_factors::{WEIGHTS, cutplane_edge};
use super::graph_potentials::cutplane_potential;
use crate::error::{Error, ErrorKind, Result, cause};
use crate::graph::{Graph, Lattice};
use crate::real::Real;

/// A box of cells, numbered with x fastest, then y, then z.
#[repr(C)]
pub struct cutplane_lattice {
    pub width: usize,
    pub height: usize,
    /// 1 for an image.
    pub depth: usize,
    /// Those of an inner cell: 4 or 8 with a depth of 1, or else 6, 18 or 26.
    pub neighbours: usize,
}

unsafe fn read_lattice(lattice: *const cutplane_lattice) -> Result<Lattice> {
    // SAFETY: the caller passes on what C gave.
    let given = unsafe { borrow(lattice, cause!("the lattice is null"))? };
    Lattice::new(given.width, given.height, given.depth, given.neighbours)
}

unsafe fn list_edges(
    lattice: Lattice,
    edges: *mut cutplane_edge,
    length: usize,
    count: *mut usize,
) -> Result<()> {
    // SAFETY: the caller passes on what C gave.
    let (edges, give) = unsafe { (list_mut(edges, length, cause!("the edges are null"))?, optional(count)?) };
    let needed = lattice.edge_count();
    if (1..needed).contains(&length) {
        return Err(
            Error::new(ErrorKind::Buffer, cause!("the array for the edges is too short")).needing(needed)
        );
    }
    for (edge, ([first, second], _)) in edges.iter_mut().zip(lattice.edges()) {
        *edge = cutplane_edge { first, second };
    }
    give(needed);
    Ok(())
}

unsafe fn add_lattice<T: Real>(
    graph: &mut Graph<T>,
    first: u32,
    lattice: *const cutplane_lattice,
    potential: cutplane_potential<T>,
    weights: *const T,
) -> Result<u32> {
    // SAFETY: the caller passes on what C gave.
    unsafe {
        graph.add_lattice(first, read_lattice(lattice)?, potential.read()?, *borrow(weights.cast(), WEIGHTS)?)
    }
}

/// Writes how many pairs of neighbours there are to `count`, unless that is null, and lists them in
/// `edges`, unless `length` is 0. They ascend by first cell, then by second.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_lattice_edges(
    lattice: *const cutplane_lattice,
    edges: *mut cutplane_edge,
    length: usize,
    count: *mut usize,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { call(error, || list_edges(read_lattice(lattice)?, edges, length, count)) }
}

/// Adds a factor for each pair of neighbours, in the order of cutplane_lattice_edges. Cell 0 is
/// variable `first`. There are always three `weights`: for neighbours that differ along one axis, along
/// two and along three.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_lattice_f64(
    graph: *mut cutplane_graph_f64,
    first: u32,
    lattice: *const cutplane_lattice,
    potential: cutplane_potential<f64>,
    weights: *const f64,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { add(graph, number, error, |graph| add_lattice(graph, first, lattice, potential, weights)) }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_add_lattice_f32(
    graph: *mut cutplane_graph_f32,
    first: u32,
    lattice: *const cutplane_lattice,
    potential: cutplane_potential<f32>,
    weights: *const f32,
    number: *mut u32,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { add(graph, number, error, |graph| add_lattice(graph, first, lattice, potential, weights)) }
}
