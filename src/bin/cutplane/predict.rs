//! `cutplane predict`

use std::io;
use std::io::Write;
use std::path::PathBuf;

use cutplane::formats::FileError;
use cutplane::formats::libsvm::{Dataset, Labels, Legend, Reading};
use cutplane::formats::model::{Model, ModelFile, Predictions};

use crate::failure::{Fallible, misuse};
use crate::options::{first_index, has_ending, not_misnamed, open_outputs, write_or_print};
use crate::predict_grid::{self, GridOptions};

#[derive(clap::Args)]
pub struct Arguments {
    /// What `cutplane train` wrote
    #[arg(value_name = "MODEL.json")]
    model: PathBuf,
    /// Rows as for training, with or without labels
    data: PathBuf,
    /// For precomputed kernels, in the order of training: a row for each row, and a column for each training row
    #[arg(long, value_name = "FILE.npy")]
    gram: Vec<PathBuf>,
    /// Print each row's scores after its label
    #[arg(long)]
    scores: bool,
    /// The index of the first feature in DATA [default: that of the training file]
    #[arg(long, value_name = "0|1", value_parser = first_index())]
    first_index: Option<u32>,
    /// Threads for reading; 0 is one for each core
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
    /// Write the predictions here, in place of standard output
    #[arg(short, long, value_name = "FILE", value_parser = not_misnamed(&["npy"]))]
    output: Option<PathBuf>,
    #[command(flatten)]
    grid: GridOptions,
}

pub fn run(arguments: &Arguments) -> Fallible {
    let (path, edges) = (arguments.output.as_deref(), &arguments.grid.edge_features);
    let inputs = arguments.gram.iter().chain(edges).chain([&arguments.model, &arguments.data]);
    let [output] = open_outputs([path], &inputs.map(PathBuf::as_path).collect::<Vec<_>>())?;
    let file = ModelFile::read(&arguments.model)?;
    let as_array = path.is_some_and(|path| has_ending(path, "npy"));
    match &file.model {
        Model::Grid(model)
            if !arguments.scores && arguments.gram.is_empty() && arguments.first_index.is_none() =>
        {
            return predict_grid::run(
                model,
                &arguments.model,
                &arguments.data,
                &arguments.grid,
                output,
                as_array,
            );
        }
        Model::Grid(_) => misuse("a grid model takes neither --scores nor --gram nor --first-index"),
        _ if edges.is_some() => misuse("--edge-features needs a grid model"),
        _ if as_array => misuse("only a grid's labels are written as .npy; these are text"),
        _ => {}
    }
    let mut reading = file.reading()?;
    (reading.first_index, reading.threads) =
        (arguments.first_index.or(reading.first_index), arguments.threads);
    let mut data = Dataset::read(&arguments.data, &reading)?;
    if let Some(known) = reading.features.filter(|&known| known < data.features_seen) {
        let seen = data.features_seen;
        eprintln!(
            "cutplane: the model knows {known} features, and the data has {seen}; the others are ignored"
        );
    }
    crate::grams::add_grams(&mut data, &arguments.gram, &file, &arguments.model)?;
    let predict = if arguments.scores { ModelFile::predict } else { ModelFile::predict_labels };
    let predictions = predict(&file, &data.table.rows(), &data.sequences);
    let mut predictions = predictions.map_err(|cause| FileError::new(&arguments.data, cause))?;
    if arguments.scores && predictions.scores.is_empty() {
        return Err(FileError::new(&arguments.model, "this kind of model has no scores for --scores").into());
    }
    let measures = file.assess(&data, &predictions);
    if !arguments.scores {
        predictions.scores.clear();
    }
    write_or_print(output, |out| print(out, &predictions, &file.legend, &reading))?;
    for (name, value) in measures {
        match reading.labels {
            Labels::Value => eprintln!("{name} {}", value as f32),
            _ => eprintln!("{name} {:.2}%", 100.0 * value),
        }
    }
    Ok(())
}

fn print(
    out: &mut dyn Write,
    predictions: &Predictions,
    legend: &Legend,
    reading: &Reading,
) -> io::Result<()> {
    let Predictions { targets, scores, .. } = predictions;
    let mut scores = scores.chunks((scores.len() / targets.iter().len()).max(1));
    for labels in targets.iter() {
        for (place, &label) in labels.iter().enumerate() {
            let comma = if place == 0 { "" } else { "," };
            match reading.labels {
                Labels::Value => write!(out, "{comma}{label:?}")?,
                // A name that was edited into the model must not break the line.
                _ => write!(out, "{comma}{}", legend.name(label).replace(char::is_control, " "))?,
            }
        }
        scores.next().into_iter().flatten().try_for_each(|score| write!(out, " {score:?}"))?;
        writeln!(out)?;
    }
    Ok(())
}
