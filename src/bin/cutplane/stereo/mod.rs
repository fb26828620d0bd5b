//! `cutplane stereo`

mod files;
mod matching;

use std::path::PathBuf;

use cutplane::formats::picture::Picture;
use cutplane::stereo::Scene;
use cutplane::stereo::{Score, Spec};
use serde_json::json;

use crate::Fallible;
use crate::grid::Shape;
use crate::labelling::{Labelling, Run};
use crate::monitor::Extra;
use crate::options::misuse;

const SCENE_SIZE: [usize; 2] = [480, 320];
const SCENE_LABELS: usize = 24;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Cost {
    /// Census and gradient, with contrast-sensitive weights; it survives a change of exposure
    Census,
    /// |dR| + |dG| + |dB| in 8 bits, on the whole image
    Difference,
}

/// By default it streams: it matches a window of rows at a time, in one pass. With --gap, --max-iterations,
/// --messages or --cost difference, or with pair costs that are not whole, are quadratic or pass 63, it
/// solves the whole image to a gap, which takes far more time and memory.
#[derive(clap::Args)]
pub struct Arguments {
    /// The left image: PNG, JPEG, BMP or PNM, grey or colour, of 8 or 16 bits. Without images, a built-in
    /// scene is solved and drawn in disparity.png
    #[arg(requires_all = ["right", "labels"])]
    left: Option<PathBuf>,
    /// The right image, of the same size
    right: Option<PathBuf>,
    /// Try N disparities [default: 24 for the built-in scene]
    #[arg(long, value_name = "N")]
    labels: Option<usize>,
    /// The first of them, which may be negative
    #[arg(long, value_name = "D", default_value_t = 0, allow_negative_numbers = true)]
    min_disparity: i32,
    /// The cost of a match [default: census, or difference with --max-cost]
    #[arg(long)]
    cost: Option<Cost>,
    /// The most that a difference costs [default: 60]
    #[arg(long, value_name = "COST")]
    max_cost: Option<u8>,
    /// The cost between neighbouring disparities
    #[arg(long, default_value = "linear")]
    smooth: Shape,
    /// Multiplies that cost
    #[arg(long, value_name = "W", default_value_t = 20.0, allow_hyphen_values = true)]
    weight: f64,
    /// The distance past which that cost stops rising [default: 3, or 2 with --cost difference]
    #[arg(long, value_name = "K", allow_hyphen_values = true)]
    truncate: Option<f64>,
    /// How far a match must lead its rivals, as a share of what it costs above a good match; 0 is no test
    #[arg(long, value_name = "PERCENT", default_value_t = Spec::new(0, 0, 0).uniqueness)]
    uniqueness: u32,
    /// Patches of up to this size that stand apart have no match; 0 is no filter
    #[arg(long, value_name = "PIXELS", default_value_t = Spec::new(0, 0, 0).speckle_size)]
    speckle_size: usize,
    /// The rows that are matched at a time [default: 32, or fewer to fit --memory]
    #[arg(long, value_name = "ROWS", conflicts_with_all = ["gap", "max_iterations", "messages"])]
    window: Option<usize>,
    #[command(flatten)]
    files: files::Files,
    #[command(flatten)]
    labelling: Labelling,
}

pub fn run(arguments: &Arguments) -> Fallible {
    let Arguments { files, labelling, min_disparity, .. } = arguments;
    let labels = arguments.labels.unwrap_or(SCENE_LABELS);
    let method = arguments.method();
    let output = files.output(
        arguments.left.is_none(),
        [*min_disparity, min_disparity.saturating_add_unsigned(labels.saturating_sub(1) as u32)],
    );
    let (scene, pictures) = match (&arguments.left, &arguments.right) {
        (Some(left), Some(right)) => (None, Picture::read_pair([left, right])?),
        _ => {
            let [width, height] = SCENE_SIZE;
            let scene = Scene::render(width, height, labels.min(width), labelling.options.seed);
            let pictures = [&scene.left, &scene.right].map(|pixels| Picture::from_rgb(width, pixels.clone()));
            (Some(scene), pictures)
        }
    };
    let Picture { width, height, channels, .. } = pictures[0];
    let mut spec = Spec::new(width, height, labels);
    (spec.channels, spec.min_disparity, spec.camera) = (channels, *min_disparity, files.camera());
    (spec.uniqueness, spec.speckle_size) = (arguments.uniqueness, arguments.speckle_size);
    let truth = files.read_truth([width, height])?;

    let inputs =
        [&arguments.left, &arguments.right, &files.truth].into_iter().flatten().map(PathBuf::as_path);
    let mut run = Run::start(labelling, inputs, [output, files.depth.as_deref()], method.is_streaming())?;
    let wanted = files.wanted(output, scene.is_some(), labelling.confidence.is_some());
    let (solved, maps) = method.solve(arguments, spec, &pictures, wanted, &mut run)?;
    files.write(run.stop(&solved.report), output, &maps, &spec, &pictures[0])?;

    let mut extras = describe(&maps, truth.as_deref(), width);
    if let Some(scene) = scene {
        let wrong = scene.wrong_share_from(&maps.labels, *min_disparity);
        extras.push(("wrong_share", json!(wrong), format!("wrong       {:.2}% of labels", 100.0 * wrong)));
    }
    run.finish(&solved, width, extras, output)
}

fn describe(maps: &matching::Maps, truth: Option<&[f32]>, width: usize) -> Vec<Extra> {
    let Some(disparities) = maps.disparities() else { return vec![] };
    let matched =
        disparities.iter().filter(|found| found.is_finite()).count() as f64 / disparities.len() as f64;
    let mut extras =
        vec![("matched_share", json!(matched), format!("matched     {:.2}% of pixels", 100.0 * matched))];
    if let Some(Score { bad, mean_error, .. }) = truth.map(|truth| Score::new(disparities, truth, width)) {
        let [half, one, two] = bad.map(|share| 100.0 * share);
        let line = format!(
            "bad         {half:.2}% of pixels off by over 0.5, {one:.2}% by over 1, {two:.2}% by over 2"
        );
        extras.push(("bad_shares", json!(bad), line));
        extras.push(("mean_error", json!(mean_error), format!("mean error  {mean_error:.3} where matched")));
    }
    extras
}

impl Arguments {
    fn method(&self) -> matching::Method {
        let cost = self.cost.unwrap_or(if self.max_cost.is_some() { Cost::Difference } else { Cost::Census });
        let usual = if cost == Cost::Census { Spec::new(0, 0, 0).truncate.into() } else { 2.0 };
        let smoothness = self.smooth.truncated(self.truncate, usual);
        let method = match cost {
            Cost::Census if self.max_cost.is_some() => misuse("--max-cost needs --cost difference"),
            Cost::Difference if self.min_disparity != 0 => misuse("--min-disparity needs --cost census"),
            Cost::Difference => matching::Method::Whole(smoothness, Some(self.max_cost.unwrap_or(60))),
            Cost::Census => match Spec::new(0, 0, 0).smooth(smoothness, self.weight) {
                Some(Spec { weight, truncate, .. }) if !self.labelling.asks_for_iterations() => {
                    matching::Method::Streaming { weight, truncate }
                }
                _ => matching::Method::Whole(smoothness, None),
            },
        };
        if self.window.is_some() && !method.is_streaming() {
            misuse("--window needs the census cost, and whole Potts or linear pair costs of at most 63");
        }
        method
    }
}
