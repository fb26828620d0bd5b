//! Times assignment on matrices from benches/assign_peers.py. Run it through benches/compare-assignments.

use std::hint::black_box;
use std::time::{Duration, Instant};

use cutplane::assign::{self, Options, Problem};
use cutplane::{Real, Result, Status};

const USAGE: &str = "usage: assign dense|sparse[-best|-probabilities] f32|f64 COSTS ROWS COLUMNS [MISS]";
const K: usize = 100;

/// The least seconds of at least three runs, and the last result.
fn fastest(mut job: impl FnMut() -> Result<f64>) -> Result<(f64, f64)> {
    let (began, mut least, mut runs) = (Instant::now(), f64::INFINITY, 0);
    loop {
        let start = Instant::now();
        let result = black_box(job()?);
        (least, runs) = (least.min(start.elapsed().as_secs_f64()), runs + 1);
        if runs >= 3 && began.elapsed() > Duration::from_millis(50) {
            return Ok((least, result));
        }
    }
}

/// Each run allocates its own memory and outputs, as the peers do.
fn time<T: Real>(job: &str, costs: &[T], [rows, columns]: [usize; 2], miss: Option<T>) -> Result<(f64, f64)> {
    let (mut starts, mut indices, mut finite) = (vec![0], Vec::new(), Vec::new());
    for row in costs.chunks(columns) {
        for (&cost, column) in row.iter().zip(0..).filter(|(cost, _)| cost.is_finite()) {
            indices.push(column);
            finite.push(cost);
        }
        starts.push(finite.len() as u32);
    }
    let (layout, job) = job.split_once('-').unwrap_or((job, "solve"));
    let problem = match layout {
        "sparse" => Problem::sparse(rows, columns, &starts, &indices, &finite),
        _ => Problem::dense(rows, columns, costs),
    };
    let problem = miss.map_or(problem, |miss| problem.misses(miss));
    fastest(|| match job {
        "best" => {
            let (mut objectives, mut memory) =
                ([0.0; K], vec![0; assign::best_bytes::<T>(rows, columns, K)?]);
            let found = black_box(problem).best(&mut vec![0; K * rows], &mut objectives, &mut memory)?;
            Ok(objectives[found - 1])
        }
        "probabilities" => {
            let mut memory =
                vec![0; assign::probabilities_bytes::<T>(rows, columns, finite.len(), Options::new())?];
            let pairs = &mut vec![T::ZERO; if layout == "sparse" { finite.len() } else { costs.len() }];
            Ok(black_box(problem)
                .probabilities(pairs, &mut [], &mut [], Options::new(), &mut memory)?
                .iterations
                .into())
        }
        _ => {
            let mut memory = vec![0; assign::bytes::<T>(rows, columns)?];
            let report = black_box(problem).solve(&mut vec![0; rows], &mut [], &mut memory)?;
            assert_eq!(report.status, Status::Optimal);
            Ok(report.objective)
        }
    })
}

/// Prints the seconds, and the objective, the last objective or the iterations.
fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [job, precision, path, rows, columns, miss @ ..] = &arguments[..] else {
        eprintln!("{USAGE}");
        return Ok(());
    };
    let costs: Vec<_> =
        std::fs::read(path)?.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect();
    let (shape, miss) =
        ([rows.parse()?, columns.parse()?], miss.first().map(|miss| miss.parse::<f64>()).transpose()?);
    let (seconds, result) = if precision == "f32" {
        let costs: Vec<_> = costs.iter().map(|&cost| cost as f32).collect();
        time(job, &costs, shape, miss.map(|miss| miss as f32))?
    } else {
        time(job, &costs, shape, miss)?
    };
    println!("{seconds} {result}");
    Ok(())
}
