//! Named weights, drawn as bars.

use std::io::Write;
use std::string::String;
use std::{format, io};

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::trace::{SIZE, Trace};

/// The height of a line, the end of the names, and the length of the longest bar.
const LINE: i32 = 20;
const NAMES: i32 = 280;
const LONGEST: f64 = 360.0;
const MAX_CHARACTERS: usize = 40;

impl Trace {
    /// Writes the plot of [`write_plot`](Self::write_plot), and under it a bar for each named weight.
    pub fn write_plot_with_bars(&self, bars: &[(String, f64)], out: &mut dyn Write) -> io::Result<()> {
        let mut svg = String::new();
        {
            let height = SIZE.1 + LINE as u32 * (bars.len() as u32 + 1);
            let area = SVGBackend::with_string(&mut svg, (SIZE.0, height)).into_drawing_area();
            let (above, below) = area.split_vertically(SIZE.1);
            draw(&below, bars).and_then(|()| self.draw(above)).map_err(io::Error::other)?;
        }
        out.write_all(svg.as_bytes())
    }
}

fn draw(
    area: &DrawingArea<SVGBackend, Shift>,
    bars: &[(String, f64)],
) -> Result<(), DrawingAreaErrorKind<io::Error>> {
    area.fill(&WHITE)?;
    let heaviest = bars.iter().map(|bar| bar.1).fold(0.0, f64::max);
    let style = |side| TextStyle::from(("sans-serif", 14)).pos(Pos::new(side, VPos::Center));
    for (middle, (name, weight)) in (LINE / 2..).step_by(LINE as usize).zip(bars) {
        let end = NAMES + 8 + (LONGEST * weight / heaviest).ceil() as i32;
        // The end of a long path says the most.
        let excess = name.chars().count().saturating_sub(MAX_CHARACTERS);
        let shown: String =
            (excess > 0).then_some('…').into_iter().chain(name.chars().skip(excess)).collect();
        area.draw_text(&shown.replace(char::is_control, " "), &style(HPos::Right), (NAMES, middle))?;
        area.draw(&Rectangle::new([(NAMES + 8, middle - 7), (end, middle + 7)], BLUE.mix(0.6).filled()))?;
        area.draw_text(&format!("{weight:.4}"), &style(HPos::Left), (end + 6, middle))?;
    }
    Ok(())
}
