//! Minimises `sum loss + strength * penalty` by proximal steps of growing length, each solved in the dual:
//! Suzuki and Tomioka, "SpicyMKL: a fast algorithm for multiple kernel learning with thousands of kernels"
//! (2011).
//!
//! A step reads only a working set: the active kernels, and those that the last scan found nearest to
//! becoming so. Where the penalty's conjugate is smooth the kernels need no proximal term, and with a
//! smooth loss one step then solves the problem (section 4.3).

use std::vec;
use std::vec::Vec;

use super::newton::{Block, Inner, Point, Steps};
use crate::learn::mkl::state::{Judge, Scan};
use crate::numeric::vector::{add_scaled, dot};

/// Steps are in units that make them independent of the problem's scale. Longer ones gain more, but are
/// harder for Newton's method, and magnify rounding.
const FIRST_LENGTH: f64 = 10.0;
const LONGEST: f64 = 1e7;
/// The scores take a longer step than the kernels, since theirs costs no reading of matrices.
const SCORE_LEAD: f64 = 10.0;
/// A step is solved to this share of the gap.
const INNER_SHARE: f64 = 0.2;
/// The inactive kernels of a working set: so many, and half as many as are active.
const CANDIDATES: usize = 48;
/// The solve has stalled after this many steps that took less than a tenth off the gap.
const PATIENCE: u32 = 16;

pub(crate) fn solve(judge: &mut Judge) {
    let (rows, bias) = (judge.targets.len(), judge.best.bias);
    let mut scan = start(judge);
    let is_one_step = judge.penalty.has_smooth_conjugate() && judge.loss.is_smooth();
    let (r, steps) = (scan.duals.clone(), Steps::default());
    let mut inner = Inner { r, blocks: vec![], scores: vec![bias; rows], bias, steps };
    let mut hessian = vec![0.0; rows * rows];
    let mut length = if is_one_step { LONGEST } else { FIRST_LENGTH };
    let (mut mark, mut idle) = (f64::INFINITY, 0);
    while !judge.is_over() && idle < PATIENCE {
        let [bound, objective] =
            [judge.record.bound, judge.record.objective].map(|mean| mean * judge.count());
        inner.steps = steps_of(length * bound, judge, &scan);
        if !inner.steps.score.is_normal() {
            break;
        }
        choose_kernels(judge, &mut inner, &scan);
        let wanted = judge.record.tolerance() * judge.count() * bound / objective;
        let gap = if is_one_step { wanted } else { (objective - bound).min(bound) };
        let taken = inner.minimise(judge, INNER_SHARE * gap, &mut hessian);

        // Each kernel's coefficients tend to a multiple of the duals, and the model is made of those.
        let point = inner.point(judge);
        let duals: Vec<_> = point.rows.iter().map(|row| row.dual).collect();
        let weights =
            point.shrunk.iter().map(|shrunk| if shrunk.size > 0.0 { shrunk.size / shrunk.dual } else { 0.0 });
        judge.propose(&inner.kernels(), &weights.collect::<Vec<_>>(), &duals, point.bias);
        scan = judge.scan(duals);
        judge.record.iterations += 1;
        advance(&mut inner, &point);

        let gap = judge.record.objective / judge.record.bound - 1.0;
        (mark, idle) = if gap < 0.9 * mark { (gap, 0) } else { (mark, idle + 1) };
        let growth = match taken {
            0..=20 => 8.0,
            21..=40 => 2.0,
            _ => 0.5,
        };
        length = LONGEST.min(growth * length);
    }
}

/// A primal variable times its dual is about the objective, and a step turns the one into the other. So a
/// step is some multiple of the objective, the `reach`, over the square of the dual.
fn steps_of(reach: f64, judge: &Judge, scan: &Scan) -> Steps {
    let score = SCORE_LEAD * reach / dot(&scan.duals, &scan.duals);
    let norm = scan.largest().min(judge.penalty.threshold());
    let give = if judge.penalty.has_smooth_conjugate() { 0.0 } else { norm * norm / reach };
    Steps { score, bias: if judge.has_bias { score } else { 0.0 }, give }
}

/// The best multiple of some first duals, to a factor of 2.
fn start(judge: &mut Judge) -> Scan {
    let duals = judge.loss.first_duals(&judge.targets, judge.best.bias, judge.has_bias);
    let mut scan = judge.scan(duals);
    let (mut factor, mut best) = (1.0, judge.bound(&scan, 1.0));
    while factor > 1e-200 && !judge.bank.watch.is_halted() {
        let bound = judge.bound(&scan, factor / 2.0);
        if best > 0.0 && bound <= best {
            break;
        }
        (factor, best) = (factor / 2.0, bound);
    }
    judge.raise_bound(best);
    scan.duals.iter_mut().chain(&mut scan.norms).for_each(|value| *value *= factor);
    scan
}

/// Makes the primal point the centre of the next step. Each block is left with `K a` and `a' K a`.
fn advance(inner: &mut Inner, point: &Point) {
    (inner.scores, inner.bias) = (point.rows.iter().map(|row| -row.slope).collect(), point.bias);
    for (place, weight) in point.active() {
        let block = &mut inner.blocks[place];
        block.image.iter_mut().for_each(|entry| *entry *= weight);
        block.square *= weight * weight;
    }
    let mut shrunk = point.shrunk.iter();
    inner.blocks.retain(|_| shrunk.next().is_some_and(|shrunk| shrunk.size > 0.0));
}

/// Fills up the working set, and turns each block from `a` to `u`.
fn choose_kernels(judge: &mut Judge, inner: &mut Inner, scan: &Scan) {
    let (active, give) = (inner.kernels(), inner.steps.give);
    let mut others = judge.bank.all();
    others.retain(|kernel| active.binary_search(kernel).is_err());
    if give > 0.0 {
        others.sort_by(|&a, &b| scan.norms[b].total_cmp(&scan.norms[a]));
        others.truncate(CANDIDATES + active.len() / 2);
    }
    let zeros = vec![0.0; inner.r.len()];
    inner.blocks.extend(others.into_iter().map(|kernel| Block { kernel, image: zeros.clone(), square: 0.0 }));
    inner.blocks.sort_by_key(|block| block.kernel);

    let kernels = inner.kernels();
    judge.bank.hold(&kernels);
    for (block, mut image) in inner.blocks.iter_mut().zip(judge.bank.products(&kernels, &inner.r)) {
        block.square =
            give * (give * block.square + 2.0 * dot(&block.image, &inner.r)) + dot(&image, &inner.r);
        add_scaled(&mut image, give, &block.image);
        block.image = image;
    }
}
