//! `cutplane export`

use std::path::PathBuf;

use cutplane::formats::FileError;
use cutplane::formats::export::{Precision, c_header, liblinear, smallest_c_header};
use cutplane::formats::model::ModelFile;

use crate::failure::{Fallible, misuse};
use crate::options::{not_misnamed, open_outputs, write_or_print};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A header with the model in constant memory, and a test vector
    C,
    /// A model file for liblinear-predict
    Liblinear,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// What `cutplane train` wrote
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// What to write
    #[arg(long, default_value = "c")]
    format: Format,
    /// The start of the header's identifiers [default: trained]
    #[arg(long)]
    name: Option<String>,
    /// Give the header doubles, even where floats would do
    #[arg(long)]
    double: bool,
    /// Write here, in place of standard output
    #[arg(short, long, value_name = "FILE", value_parser = not_misnamed(&["h"]))]
    output: Option<PathBuf>,
}

pub fn run(Arguments { model, format, name, double, output }: &Arguments) -> Fallible {
    if matches!(format, Format::Liblinear) && (name.is_some() || *double) {
        misuse("--name and --double need --format c");
    }
    let [output] = open_outputs([output.as_deref()], &[model])?;
    let file = ModelFile::read(model)?;
    let text = match format {
        Format::C => header(&file, name.as_deref().unwrap_or("trained"), *double),
        Format::Liblinear => liblinear(&file),
    };
    let text = text.map_err(|cause| FileError::new(model, format_args!("cannot be exported: {cause}")))?;
    write_or_print(output, |out| out.write_all(text.as_bytes()))
}

fn header(file: &ModelFile, name: &str, in_double: bool) -> cutplane::Result<String> {
    if in_double {
        return c_header(file, name, Precision::Double);
    }
    let (text, precision) = smallest_c_header(file, name)?;
    if precision == Precision::Double {
        eprintln!(
            "cutplane: floats could change the predictions, so the header has doubles, for the _f64 calls"
        );
    }
    Ok(text)
}
