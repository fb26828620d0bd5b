//! Labels a sequence of frames. It minimises `start[y_0] + sum costs[t][y_t] + sum transitions[y_t][y_t+1]`
//! by dynamic programming (Viterbi, "Error bounds for convolutional codes", 1967).
//!
//! [`decode`] takes a whole sequence. A [`Stream`] takes one frame at a time, and labels each a fixed
//! number of frames later.
//!
//! ```
//! use cutplane::chain::{self, Spec, Stream};
//!
//! const SPEC: Spec<f32> = Spec::new(2, &[0.0, 3.0, 3.0, 0.0]); // A change of label costs 3.
//! let costs = [[0.0, 4.0], [1.0, 0.0], [0.0, 4.0], [5.0, 0.0]];
//!
//! let mut labels = [0; 4];
//! let mut memory = [0; chain::max_bytes(&SPEC, 4)];
//! let report = chain::decode(&SPEC, costs.as_flattened(), &mut labels, &mut memory)?;
//! assert_eq!((labels, report.objective), ([0, 0, 0, 1], 4.0));
//!
//! let mut memory = [0; Stream::max_bytes(&SPEC, 1)];
//! let mut stream = Stream::new(&SPEC, 1, &mut memory)?;
//! assert_eq!(stream.push(&costs[0])?, None);
//! assert_eq!(stream.push(&costs[1])?, Some(0));
//! assert_eq!(stream.flush(&mut labels)?, 1);
//! # Ok::<(), cutplane::Error>(())
//! ```

// | `spec`   | The shared costs, and the checks                  |
// | `kernel` | The recursion, which training uses too            |
// | `whole`  | Decodes a whole sequence, with a bound            |
// | `stream` | Decodes with a fixed lag                          |
pub(crate) mod kernel;
mod spec;
mod stream;
mod whole;

pub use spec::Spec;
pub use stream::Stream;
pub use whole::{bytes, decode, max_bytes};
