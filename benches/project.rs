//! Projections beside a sort-based method and a plain pass over the same arrays, as a Markdown table.

#[path = "../tests/support/random.rs"]
#[allow(dead_code)]
mod random;

use std::hint::black_box;
use std::time::Instant;

use cutplane::project::{Options, Problem, simplex, trim};
use cutplane::{Real, Status};
use random::Random;

const LENGTHS: [usize; 5] = [8, 100, 1000, 30_000, 1_000_000];
const ORDERS: [&str; 3] = ["random", "sorted", "equal"];

/// Nanoseconds an element, in the best of several rounds.
fn time(length: usize, mut work: impl FnMut()) -> f64 {
    let repeats = 100_000usize.div_ceil(length);
    let round = |_| {
        let start = Instant::now();
        (0..repeats).for_each(|_| work());
        start.elapsed().as_secs_f64() * 1e9 / (repeats * length) as f64
    };
    (0..5).map(round).fold(f64::INFINITY, f64::min)
}

fn draw<T: Real>(random: &mut Random, length: usize, order: &str, low: f64, high: f64) -> Vec<T> {
    let mut values: Vec<f64> = (0..length).map(|_| low + (high - low) * random.unit()).collect();
    match order {
        "sorted" => values.sort_by(f64::total_cmp),
        "equal" => values.fill(0.25 * low + 0.75 * high),
        _ => {}
    }
    values.into_iter().map(T::narrow).collect()
}

/// Reads each array once, and writes their sum.
fn plain_pass<T: Real>([a, b, c, d, e]: [&[T]; 5], answer: &mut [T]) {
    for (((((slot, &a), &b), &c), &d), &e) in answer.iter_mut().zip(a).zip(b).zip(c).zip(d).zip(e) {
        *slot = a + b + c + d + e;
    }
}

/// Sorts the kinks and walks along them. The coefficients are positive and the bounds finite.
fn box_by_sorting<T: Real>(arrays: [&[T]; 5], total: T, kinks: &mut Vec<(T, T)>, answer: &mut [T]) {
    let [targets, weights, coefficients, lower, upper] = arrays;
    let mut sum = 0.0;
    kinks.clear();
    for index in 0..targets.len() {
        let rate = coefficients[index] / weights[index];
        kinks.push(((lower[index] - targets[index]) / rate, rate * coefficients[index]));
        kinks.push(((upper[index] - targets[index]) / rate, -rate * coefficients[index]));
        sum += (coefficients[index] * lower[index]).wide();
    }
    kinks.sort_unstable_by(|a, b| a.0.partial_cmp(&b.0).unwrap());
    let (mut at, mut slope) = (kinks[0].0.wide(), 0.0);
    for &(kink, change) in kinks.iter() {
        let next = sum + slope * (kink.wide() - at);
        if next >= total.wide() {
            break;
        }
        (sum, at, slope) = (next, kink.wide(), slope + change.wide());
    }
    let multiplier = T::narrow(at + (total.wide() - sum) / slope);
    for (index, slot) in answer.iter_mut().enumerate() {
        let moved = targets[index] + multiplier * coefficients[index] / weights[index];
        *slot = T::narrow(moved.wide().max(lower[index].wide()).min(upper[index].wide()));
    }
}

fn simplex_by_sorting<T: Real>(values: &[T], answer: &mut [T]) {
    answer.copy_from_slice(values);
    answer.sort_unstable_by(|a, b| b.partial_cmp(a).unwrap());
    let (mut excess, mut threshold) = (-1.0, f64::NEG_INFINITY);
    for (index, value) in answer.iter().enumerate() {
        if value.wide() <= threshold {
            break;
        }
        excess += value.wide();
        threshold = excess / (index + 1) as f64;
    }
    for (slot, value) in answer.iter_mut().zip(values) {
        *slot = T::narrow((value.wide() - threshold).max(0.0));
    }
}

fn assert_close<T: Real>(found: &[T], expected: &[T]) {
    assert!(found.iter().zip(expected).all(|(&a, &b)| (a - b).abs().wide() < 1e-4), "the methods disagree");
}

fn row<T>(problem: &str, order: &str, length: usize, passes: u32, [ours, sorting, plain]: [f64; 3]) {
    let (name, faster, plain) = (std::any::type_name::<T>(), sorting / ours, ours / plain);
    println!("| {problem} | {name} | {order} | {length} | {ours:.2} | {passes} | {faster:.1} | {plain:.1} |");
}

fn general<T: Real>(order: &str, length: usize) {
    let random = &mut Random(1);
    let targets = draw::<T>(random, length, order, -1.0, 1.0);
    let others = if order == "equal" { order } else { "random" };
    let [weights, coefficients, lower, upper] = [(0.5, 2.0), (0.5, 2.0), (-1.0, 0.0), (0.0, 1.0)]
        .map(|(low, high)| draw::<T>(random, length, others, low, high));
    let arrays = [&targets[..], &weights, &coefficients, &lower, &upper];
    let total = T::narrow(0.25 * length as f64);
    let problem =
        Problem::equal_to(total).weights(arrays[1]).coefficients(arrays[2]).lower(arrays[3]).upper(arrays[4]);
    let (mut answer, mut expected, mut kinks, mut passes) = (targets.clone(), targets.clone(), Vec::new(), 0);
    let plain = time(length, || plain_pass(black_box(arrays), black_box(&mut answer)));
    let sorting = time(length, || box_by_sorting(black_box(arrays), total, &mut kinks, &mut expected));
    let ours = time(length, || {
        let outcome = problem.project(black_box(&targets), &mut answer, Options::new()).unwrap();
        assert_eq!(outcome.status, Status::Optimal);
        passes = outcome.passes;
    });
    assert_close(&answer, &expected);
    row::<T>("box", order, length, passes, [ours, sorting, plain]);
}

/// These work in place, so their times include a copy of the input, which is also the plain pass.
fn thresholds<T: Real>(order: &str, length: usize) {
    let values = draw::<T>(&mut Random(1), length, order, -1.0, 1.0);
    let (mut answer, mut expected, mut passes) = (values.clone(), values.clone(), 0);
    let plain = time(length, || black_box(&mut answer).copy_from_slice(&values));
    let sorting = time(length, || simplex_by_sorting(black_box(&values), &mut expected));
    let ours = time(length, || {
        answer.copy_from_slice(&values);
        passes = simplex(black_box(&mut answer), T::ONE, Options::new()).unwrap().passes;
    });
    assert_close(&answer, &expected);
    row::<T>("simplex", order, length, passes, [ours, sorting, plain]);
    if order == "random" {
        let last = trim(&mut values.clone(), T::narrow(1.05), Options::new()).unwrap().multiplier;
        let ours = time(length, || {
            answer.copy_from_slice(&values);
            passes = trim(black_box(&mut answer), T::ONE, Options::new().start(last)).unwrap().passes;
        });
        row::<T>("warm trim", order, length, passes, [ours, sorting, plain]);
    }
}

fn main() {
    println!(
        "| Problem | Type | Input | n | ns an element | Passes | Times faster than sorting | Plain passes |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- | --- |");
    for measure in [general::<f32>, general::<f64>, thresholds::<f32>, thresholds::<f64>] {
        for order in ORDERS {
            LENGTHS.into_iter().for_each(|length| measure(order, length));
        }
    }
}
