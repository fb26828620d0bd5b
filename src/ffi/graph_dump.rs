//! A graph as text, to replay on the command line.

use core::ffi::{c_char, c_void};

use super::boundary::cutplane_error;
use super::graph::{Handle, change, cutplane_graph_f32, cutplane_graph_f64};
use crate::error::{Error, ErrorKind, cause};

/// Takes the next `length` bytes of text, which do not end in a zero. Any result but 0 ends the dump.
/// It must return, and must not call into the graph.
pub type cutplane_sink =
    Option<unsafe extern "C" fn(context: *mut c_void, text: *const c_char, length: usize) -> i32>;

unsafe fn dump<H: Handle>(
    graph: *mut H,
    sink: cutplane_sink,
    context: *mut c_void,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the caller passes on what C gave. The sink gets its own context, and text that outlives
    // the call.
    unsafe {
        change(graph, error, |graph| {
            let sink = sink.ok_or(Error::new(ErrorKind::Pointer, cause!("the sink is null")))?;
            graph.dump(&mut |text| sink(context, text.as_ptr().cast(), text.len()) == 0)
        })
    }
}

/// Hands the model to `sink` in pieces. Save them as NAME.LG, and `cutplane solve NAME.LG` replays it,
/// with its exact costs, its clamps and its ceiling. A solve that is under way can still resume.
/// Tables of more than 536870912 entries in all are refused before any text, with the factor's index.
/// If the sink ends the dump, the result is CUTPLANE_ERROR_STATE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_dump_f64(
    graph: *mut cutplane_graph_f64,
    sink: cutplane_sink,
    context: *mut c_void,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { dump(graph, sink, context, error) }
}

/// The same in float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cutplane_graph_dump_f32(
    graph: *mut cutplane_graph_f32,
    sink: cutplane_sink,
    context: *mut c_void,
    error: *mut cutplane_error,
) -> i32 {
    // SAFETY: the header's rules for pointers.
    unsafe { dump(graph, sink, context, error) }
}
