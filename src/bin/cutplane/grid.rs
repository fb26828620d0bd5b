//! `cutplane grid`

use std::path::{Path, PathBuf};

use cutplane::formats::costs::Costs;
use cutplane::formats::npy::{self, Array, Values};
use cutplane::formats::{FileError, picture};
use cutplane::grid::{Cost, CostType, FREE, Grid, MASKED, Row, Schedule, Smoothness, Spec, Stream};
use cutplane::{Plane, Volume, Workspace};
use serde_json::json;

use crate::failure::{Fallible, misuse};
use crate::labelling::{Labelling, NOTHING_SOLVED, Run, Solved};
use crate::options::{ending, has_ending};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Shape {
    /// W if the labels differ
    Potts,
    /// W min(|a - b|, K)
    Linear,
    /// W min((a - b)^2, K^2)
    Quadratic,
}

impl Shape {
    /// `usual` is the truncation where none is `given`.
    pub fn truncated(self, given: Option<f64>, usual: f64) -> Smoothness<'static> {
        let truncate = given.unwrap_or(usual);
        match self {
            Self::Potts if given.is_some() => misuse("--truncate has no effect on --smooth potts"),
            Self::Potts => Smoothness::Potts,
            Self::Linear => Smoothness::Linear { truncate },
            Self::Quadratic => Smoothness::Quadratic { truncate },
        }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// Height x width x labels costs, as integers or floats; also a .npz with one array. inf forbids a label
    #[arg(value_name = "COSTS.npy")]
    costs: PathBuf,
    /// The costs are labels x height x width, as a network's output is
    #[arg(long)]
    channels_first: bool,
    /// The cost between neighbouring labels a and b
    #[arg(long, required_unless_present = "table", requires = "weight")]
    smooth: Option<Shape>,
    /// Multiplies that cost [default: 1 with --table]
    #[arg(long, value_name = "W", allow_hyphen_values = true)]
    weight: Option<f64>,
    /// The distance past which that cost stops rising [default: none]
    #[arg(long, value_name = "K", allow_hyphen_values = true)]
    truncate: Option<f64>,
    /// Labels x labels costs in place of --smooth, with a row for the left or upper cell's label
    #[arg(long, value_name = "FILE.npy", conflicts_with_all = ["smooth", "truncate"])]
    table: Option<PathBuf>,
    /// Height x width x 2 weights, for each cell's edge to the right and its edge downward
    #[arg(long, value_name = "FILE.npy")]
    edge_weights: Option<PathBuf>,
    /// Height x width integers: a label clamps the cell, -1 leaves it free, -2 masks it out
    #[arg(long, value_name = "FILE.npy")]
    cells: Option<PathBuf>,
    /// Read the largest 8- or 16-bit integer, such as 255, as inf; that of 32 or 64 bits always is
    #[arg(long)]
    max_cost_forbids: bool,
    /// Solve this many rows at a time, in one pass and in memory that does not grow with the height. Each
    /// window takes --max-iterations, 2 by default
    #[arg(long, value_name = "ROWS", conflicts_with_all = ["gap", "confidence"], help_heading = "Solving")]
    window: Option<usize>,
    /// Write the labels: FILE.npy for their values, FILE.png for a picture
    #[arg(short, long, value_name = "FILE", value_parser = ending(&["npy", "png"]), help_heading = "Output")]
    output: Option<PathBuf>,
    #[command(flatten)]
    labelling: Labelling,
}

pub fn run(arguments: &Arguments) -> Fallible {
    let Arguments { labelling, channels_first, max_cost_forbids, .. } = arguments;
    let shape = arguments.smooth.unwrap_or(Shape::Potts).truncated(arguments.truncate, f64::INFINITY);
    let mut costs =
        Costs::read(&arguments.costs, *channels_first, *max_cost_forbids, |[height, width, labels]| {
            let smallest = arguments.bytes(&Spec::new(width, height, labels, CostType::U8));
            let fits = smallest.map_err(Into::into).and_then(|bytes| labelling.within_memory(bytes));
            fits.map(drop).map_err(|cause| {
                format!("it has {height} rows, {width} columns and {labels} labels: {cause}")
            })
        })?;
    let [height, width, labels] = costs.array.shape;
    let table = read_shaped(arguments.table.as_deref(), "labels x labels", [labels, labels])?;
    let weights = read_shaped(arguments.edge_weights.as_deref(), "height x width x 2", [height, width, 2])?;
    let cells = read_shaped(arguments.cells.as_deref(), "height x width", [height, width])?;
    let cells = cells.map(|(path, values)| to_cells(path, &values, width, labels)).transpose()?;
    let weights = weights.map(|(path, values)| to_weights(path, &values, [height, width])).transpose()?;
    costs.count_cells(cells.as_deref());

    let smoothness = table.as_ref().map_or(shape, |(_, table)| Smoothness::Table(table));
    let mut spec =
        Spec::new(width, height, labels, CostType::U8).smooth(smoothness, arguments.weight.unwrap_or(1.0));
    (spec.edge_weights, spec.max_cost_forbids) = (weights.is_some(), costs.max_cost_forbids);
    if let Some((path, _)) = &table {
        Grid::bytes(&spec)
            .map_err(|cause| locate(path, cause, |index| vec![index / labels, index % labels]))?;
    }
    let heaviest = weights.iter().flatten().flatten().copied().fold(0.0, f32::max);
    spec.max_edge_weight = if heaviest > 0.0 { heaviest } else { 1.0 };

    let files = [&arguments.table, &arguments.edge_weights, &arguments.cells].into_iter().flatten();
    let (inputs, output) =
        (files.chain([&arguments.costs]).map(PathBuf::as_path), arguments.output.as_deref());
    let mut run = Run::start(labelling, inputs, [output, None], arguments.window.is_some())?;
    let problem = Problem { arguments, spec, costs: &costs, cells, weights };
    let (solved, chosen) = match &costs.array.values {
        Values::U8(values) => problem.solve(values, &mut run),
        Values::U16(values) => problem.solve(values, &mut run),
        Values::F32(values) => problem.solve(values, &mut run),
    }
    .map_err(|refusal| match refusal.downcast_ref() {
        Some(&cause) => locate(&arguments.costs, cause, |index| {
            let mut position = costs.array.position(index);
            position.rotate_right((*channels_first).into());
            position.into()
        }),
        None => refusal,
    })?;

    if let [Some(file), _] = run.stop(&solved.report) {
        file.write(|out| match output.is_some_and(|path| has_ending(path, "npy")) {
            true => npy::write_labels(out, &chosen, width),
            false => picture::write_labels(out, &chosen, width, labels),
        })?;
    }
    let line = format!("shape       {height} rows, {width} columns, {labels} labels");
    run.finish(&solved, width, vec![("shape", json!([height, width, labels]), line)], output)
}

impl Arguments {
    fn schedule(&self) -> Option<Schedule> {
        let usual = Schedule::new(self.window?);
        let iterations = self.labelling.options.max_iterations;
        Some(iterations.map_or(usual, |count| usual.iterations(count.try_into().unwrap_or(u32::MAX))))
    }

    fn bytes(&self, spec: &Spec) -> cutplane::Result<usize> {
        self.schedule().map_or_else(|| Grid::bytes(spec), |schedule| Stream::bytes(spec, schedule))
    }
}

struct Problem<'a> {
    arguments: &'a Arguments,
    spec: Spec<'a>,
    costs: &'a Costs,
    cells: Option<Vec<u16>>,
    /// To the right, and downward.
    weights: Option<[Vec<f32>; 2]>,
}

impl Problem<'_> {
    fn solve<C: Cost>(mut self, values: &[C], run: &mut Run) -> Fallible<(Solved, Vec<u16>)> {
        self.spec.costs = C::TYPE;
        let [row, column, label] = self.costs.array.strides;
        if let Some(schedule) = self.arguments.schedule() {
            return self.stream(schedule, |y| Volume::strided(&values[y * row..], row, column, label), run);
        }
        run.solve_whole(self.spec, Some(self.costs), 0, &mut |grid| {
            if let Some([right, down]) = &self.weights {
                grid.set_edge_weights(Plane::packed(right), Plane::packed(down))?;
            }
            self.cells.as_ref().map(|cells| grid.set_cells(Plane::packed(cells))).transpose()?;
            grid.set_costs(Volume::strided(values, row, column, label))
        })
    }

    /// Rows that a stop leaves unsolved are masked.
    fn stream<'v, C: Cost>(
        mut self,
        schedule: Schedule,
        costs_of: impl Fn(usize) -> Volume<'v, C>,
        run: &mut Run,
    ) -> Fallible<(Solved, Vec<u16>)> {
        let (labelling, Spec { width, height, .. }) = (&self.arguments.labelling, self.spec);
        self.spec.messages = labelling.messages();
        let bytes = labelling.within_memory(Stream::bytes(&self.spec, schedule)?)?;
        let mut workspace = Workspace::new(bytes)?;
        let mut stream = Stream::new(&self.spec, schedule, &mut workspace)?;
        let (mut labels, mut popped) = (vec![MASKED; width * height], 0);
        for y in 0..height {
            if run.monitor.should_stop(&stream.report()) {
                break;
            }
            let mut row = Row::new(costs_of(y));
            if let Some(cells) = &self.cells {
                row = row.cells(&cells[y * width..]);
            }
            if let Some([right, down]) = &self.weights {
                row = row.edge_weights(&right[y * width..], &down[y * width..]);
            }
            stream.push(row).map_err(|mut refusal| {
                refusal.index = refusal.index.map(|index| index + y * self.costs.array.strides[0]);
                refusal
            })?;
            while popped < height && stream.pop(&mut labels[popped * width..])?.is_some() {
                popped += 1;
            }
        }
        if popped == 0 {
            return Err(NOTHING_SOLVED.into());
        }
        let report = self.costs.restore(&stream.report(), Some(&labels), 0.0);
        Ok((Solved { report, confidence: vec![], bytes, message_bits: stream.message_bits() }, labels))
    }
}

/// Reads the file, if there is one, as packed values of a known shape.
fn read_shaped<'a, const N: usize>(
    path: Option<&'a Path>,
    meaning: &str,
    expected: [usize; N],
) -> Result<Option<(&'a Path, Vec<f32>)>, FileError> {
    let check = |shape| match shape == expected {
        true => Ok(()),
        false => Err(format!("the array has shape {shape:?}, but must be {meaning}, {expected:?}")),
    };
    path.map(|path| Ok((path, Array::read(path, meaning, check)?.to_packed()))).transpose()
}

fn to_cells(path: &Path, values: &[f32], width: usize, labels: usize) -> Result<Vec<u16>, FileError> {
    let cell = |(index, &value): (usize, &f32)| match value {
        -1.0 => Ok(FREE),
        -2.0 => Ok(MASKED),
        _ if value.fract() == 0.0 && (0.0..labels as f32).contains(&value) => Ok(value as u16),
        _ => {
            let place = [index / width, index % width];
            Err(FileError::new(path, format!("{value} at {place:?} is not -1, -2 or a label below {labels}")))
        }
    };
    values.iter().enumerate().map(cell).collect()
}

/// Splits the weights to the right from those downward, with 0 for the edges that leave the grid.
fn to_weights(path: &Path, values: &[f32], [height, width]: [usize; 2]) -> Result<[Vec<f32>; 2], FileError> {
    let mut planes = [vec![0.0; height * width], vec![0.0; height * width]];
    for (index, &weight) in values.iter().enumerate() {
        let (cell, side) = (index / 2, index % 2);
        let place @ [y, x, _] = [cell / width, cell % width, side];
        if [x + 1 < width, y + 1 < height][side] {
            if !(0.0..f32::INFINITY).contains(&weight) {
                return Err(FileError::new(
                    path,
                    format!("an edge weight is {weight}, at {place:?}; it must be finite and not negative"),
                ));
            }
            planes[side][cell] = weight;
        }
    }
    Ok(planes)
}

/// Names the file and the position of a refusal that is about one element.
fn locate(
    path: &Path,
    cause: cutplane::Error,
    position: impl Fn(usize) -> Vec<usize>,
) -> Box<dyn std::error::Error> {
    match cause.index {
        Some(index) => {
            FileError::new(path, format!("{}, at {:?}", cause.message.to_string_lossy(), position(index)))
                .into()
        }
        None => cause.into(),
    }
}
