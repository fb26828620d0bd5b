//! Times allocations, as a Markdown table. Given a file's name, it also writes the problems and our answers there,
//! for `allocation_peers.py`.

#[path = "../tests/allocation/instance.rs"]
#[allow(dead_code)]
mod instance;
#[path = "../tests/support/random.rs"]
#[allow(dead_code)]
mod random;

use std::hint::black_box;
use std::time::Instant;

use cutplane::allocation::Allocation;
use cutplane::{Budget, Real, Status};
use instance::{INFINITY, Instance};
use random::Random;

const ROUNDS: usize = 5;
/// Demands for each vehicle.
const TICKS: usize = 100;

/// Vehicles in general position. Their demands either jump at every tick, or go smoothly in and out of reach.
fn flights(rows: usize, entries: usize, row_weight: f64, is_smooth: bool) -> Vec<Instance<f64>> {
    let random = &mut Random(1);
    let flight = |_| {
        let vehicle = Instance::dense(random, rows, entries, &[row_weight]);
        let [first, second] = [0; 2].map(|_| vehicle.any_demands(random));
        let tick = |tick| {
            let (sine, cosine) = (tick as f64 / TICKS as f64 * std::f64::consts::TAU).sin_cos();
            let smooth = first.iter().zip(&second).map(|(a, b)| a * sine + b * cosine).collect();
            Instance {
                demands: if is_smooth { smooth } else { vehicle.any_demands(random) },
                ..vehicle.clone()
            }
        };
        (0..TICKS).map(tick).collect::<Vec<_>>()
    };
    (0..(400 / entries).clamp(1, 20)).flat_map(flight).collect()
}

/// Prints the cells for one precision, and gives the answers. Each problem counts with its best round.
fn measure<T: Real>(instances: &[Instance<f64>], is_warm: bool) -> Vec<Vec<f64>> {
    let instances: Vec<_> = instances.iter().map(Instance::to::<T>).collect();
    let mut memory = instances[0].memory();
    let mut allocation = Allocation::new(&instances[0].spec(), &mut memory).unwrap();
    let (mut times, mut steps) = (vec![INFINITY; instances.len()], vec![0.0; instances.len()]);
    let mut answers: Vec<_> = instances.iter().map(|instance| instance.targets.clone()).collect();
    for (index, instance) in (0..ROUNDS).flat_map(|_| instances.iter().enumerate()) {
        if !is_warm || index % TICKS == 0 {
            allocation.reset();
        }
        let (problem, start) = (instance.problem(), Instant::now());
        let report =
            allocation.solve(black_box(&problem), &instance.demands, Budget::new(), &mut answers[index]);
        times[index] = times[index].min(1e6 * start.elapsed().as_secs_f64());
        assert!(matches!(report.unwrap().status, Status::Optimal | Status::Infeasible));
        steps[index] = report.unwrap().iterations as f64;
    }
    let [times, steps] = [times, steps].map(|mut values| {
        values.sort_by(f64::total_cmp);
        [50, 99].map(|percent| values[values.len() * percent / 100])
    });
    print!(" {:.2} | {:.2} | {}, {} |", times[0], times[1], steps[0], steps[1]);
    answers.iter().map(|answer| answer.iter().map(|value| value.wide()).collect()).collect()
}

fn main() {
    println!(
        "| Rows x entries | Row weight | Start | f64: median, us | 99% | Steps | f32: median, us | 99% | Steps |"
    );
    println!("{}|", "| --- ".repeat(9));
    let mut lines = String::new();
    for (rows, entries) in [(6, 8), (3, 4), (6, 24), (16, 32), (6, 1000)] {
        for (row_weight, start) in [(900.0, "cold"), (900.0, "warm"), (INFINITY, "cold"), (INFINITY, "warm")]
        {
            let instances = flights(rows, entries, row_weight, start == "warm");
            print!("| {rows} x {entries} | {row_weight} | {start} |");
            let answers =
                [measure::<f64>, measure::<f32>].map(|measure| measure(&instances, start == "warm"));
            println!();
            for (index, own) in
                instances.iter().enumerate().filter(|_| row_weight.is_finite() && entries < 100)
            {
                let Instance { coefficients, demands, row_weights, weights, targets, lower, upper } = own;
                let arrays = [coefficients, demands, row_weights, weights, targets, lower, upper];
                let answers = answers.each_ref().map(|answers| &answers[index]);
                lines += &format!("[\"{rows} x {entries}\", {start:?}, {arrays:?}, {answers:?}]\n");
            }
        }
    }
    if let Some(path) = std::env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        std::fs::write(path, lines).unwrap();
    }
}
