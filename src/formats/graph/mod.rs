//! Factor graphs as files: UAI, LG and WCSP models, evidence, and the MPE result.
//!
//! ```no_run
//! use cutplane::formats::graph::GraphFile;
//! use cutplane::graph::{Graph, Method};
//! use cutplane::{Budget, Workspace};
//!
//! let mut model = GraphFile::<f64>::read("water.uai".as_ref())?;
//! model.read_evidence("water.uai.evid".as_ref())?;
//! let mut memory = Workspace::new(Graph::<f64>::bytes(&model.spec())?)?;
//! let mut graph = model.build(&mut memory)?;
//! let mut labels = vec![0; graph.variable_count()];
//! println!("{}", graph.solve(Method::AUTO, Budget::new(), &mut labels)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | File | Holds |
//! | --- | --- |
//! | `model`, `store`, `limits` | A model as a file gave it, its costs, and how large it may be |
//! | `uai`, `wcsp`, `evidence` | The reader of each format; `evidence` also reads results |
//! | `bayes`, `trailer` | The check of a Bayesian network, and what a dump has behind its tables |
//! | `lexer`, `scopes`, `entries` | What the readers share |
//! | `write` | The writers |

mod bayes;
mod entries;
mod evidence;
mod lexer;
mod limits;
mod model;
mod scopes;
mod store;
mod trailer;
mod uai;
mod wcsp;
mod write;

use std::path::Path;

use self::lexer::words::Words;
use super::FileError;
use crate::numeric::real::Real;

pub(crate) use limits::MAX_BYTES;
pub use model::GraphFile;
pub use write::{write_lg, write_result, write_uai};

impl<T: Real> GraphFile<T> {
    /// Reads a `.uai`, `.LG` or `.wcsp` file, each also with `.gz`, `.xz` or `.bz2` behind it, in either case.
    ///
    /// # Errors
    /// The file cannot be read, breaks its format, or is past a limit.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let is_compressed = ["gz", "xz", "bz2"].iter().any(|ending| has_ending(path, ending));
        let name = if is_compressed { path.with_extension("") } else { path.into() };
        let open = || Words::open(path);
        if has_ending(&name, "uai") {
            uai::read(&mut open()?, entries::cost_of_probability)
        } else if has_ending(&name, "lg") {
            uai::read(&mut open()?, entries::cost_of_logarithm)
        } else if has_ending(&name, "wcsp") {
            wcsp::read(&mut Words::open_named(path)?)
        } else {
            let cause = "the name must end in .uai, .LG or .wcsp, or in one of them and .gz, .xz or .bz2";
            Err(FileError::new(path, cause))
        }
    }
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending))
}
