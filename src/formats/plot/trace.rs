//! The objective and the bound over time, as a table or a plot.

use std::io;
use std::io::Write;
use std::string::String;
use std::vec::Vec;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::api::report::Report;

/// The reports of one solve, each with its time in seconds.
#[derive(Clone, Debug, Default)]
pub struct Trace(Vec<(f64, Report)>);

pub(super) const SIZE: (u32, u32) = (720, 420);
/// Past this many reports, they are spaced by a share of the time so far. A day then adds 10,000.
const DENSE_REPORTS: usize = 4096;
const SPACING: f64 = 1.002;

impl Trace {
    /// Keeps `report` if its iteration, objective or bound differs from the last one's. A long trace
    /// is thinned, but always ends with the newest.
    pub fn record(&mut self, seconds: f64, report: &Report) {
        let key = |report: &Report| (report.iterations, report.objective, report.bound);
        if self.0.last().is_some_and(|(_, last)| key(last) == key(report)) {
            return;
        }
        if let Some([.., before, last]) = self.0.get(DENSE_REPORTS..)
            && last.0 <= before.0 * SPACING
        {
            self.0.pop();
        }
        self.0.push((seconds, *report));
    }

    /// Writes the columns `seconds,iterations,objective,bound,gap`.
    pub fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "seconds,iterations,objective,bound,gap")?;
        self.0.iter().try_for_each(|(seconds, Report { iterations, objective, bound, gap, .. })| {
            writeln!(out, "{seconds:.6},{iterations},{objective:?},{bound:?},{gap:?}")
        })
    }

    /// Writes an SVG plot of the finite objectives and bounds.
    pub fn write_plot(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut svg = String::new();
        self.draw(SVGBackend::with_string(&mut svg, SIZE).into_drawing_area()).map_err(io::Error::other)?;
        out.write_all(svg.as_bytes())
    }

    pub(super) fn draw(
        &self,
        area: DrawingArea<SVGBackend, Shift>,
    ) -> Result<(), DrawingAreaErrorKind<io::Error>> {
        let series = |value: fn(&Report) -> f64| -> Vec<(f64, f64)> {
            self.0
                .iter()
                .map(|(seconds, report)| (*seconds, value(report)))
                .filter(|point| point.1.is_finite())
                .collect()
        };
        let lines = [
            ("objective", series(|report| report.objective), RED),
            ("bound", series(|report| report.bound), BLUE),
        ];
        let values = || lines.iter().flat_map(|line| &line.1).map(|point| point.1);
        let (low, high) =
            (values().reduce(f64::min).unwrap_or(0.0), values().reduce(f64::max).unwrap_or(0.0));
        let margin = (0.05 * (high - low)).max(1e-6 * high.abs()).max(1e-30);
        let end = self.0.last().map_or(0.0, |last| last.0).max(1e-6);

        area.fill(&WHITE)?;
        let mut builder = ChartBuilder::on(&area);
        builder.margin(16).x_label_area_size(40).y_label_area_size(90);
        let mut chart = builder.build_cartesian_2d(0.0..1.02 * end, low - margin..high + margin)?;
        chart.configure_mesh().max_light_lines(0).x_desc("seconds").y_desc("cost").draw()?;
        for (name, points, colour) in lines {
            let line = chart.draw_series(LineSeries::new(points, colour.stroke_width(2)).point_size(1))?;
            line.label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2)));
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::LowerRight)
            .background_style(WHITE)
            .draw()?;
        area.present()
    }
}
