//! What the methods share during one run. Only here do an objective and a bound of a mixture enter the record.

use std::vec;
use std::vec::Vec;

use super::mixture::Mixture;
use crate::api::budget::Budget;
use crate::api::record::StallWindow;
use crate::api::report::Status;
use crate::error::{ErrorKind, Result, require};
use crate::learn::run::record::TrainingRecord;
use crate::learn::structured::inference::cut::{Answer, Cut};
use crate::learn::structured::inference::structure::Effort;
use crate::learn::structured::problem::Problem;
use crate::learn::{Pool, Trained};
use crate::numeric::enclosure::Enclosure;
use crate::numeric::vector::norm;

/// A run has stalled if doubling its length closes less than this share of the gap.
const LEAST_PROGRESS: f64 = 1e-3;
/// The first such test comes after so many passes, since the stochastic methods are erratic before.
const FIRST_STALL_TEST: u64 = 128;
/// Methods with long first steps take a while to get back down to the start, and up to a bound of 0. Until they
/// have, they get so many passes.
const LONGEST_WARM_UP: u64 = 1 << 14;
/// Inference may leave this share of the gap open, which is too little to hold up the methods.
pub const INFERENCE_SHARE: f64 = 0.1;

pub(crate) struct State<'a, 'b> {
    pub problem: &'a Problem<'a>,
    pub pool: &'a Pool,
    pub record: TrainingRecord<'b>,
    pub best: Vec<f64>,
    pub messages: Vec<Vec<f64>>,

    /// The status, once the method has ended by itself.
    pub status: Option<Status>,
    /// The best bound of any mixture, which may be below the record's first bound of 0.
    certified: f64,
    window: StallWindow,
    certified_at_window: f64,
}

impl<'a, 'b> State<'a, 'b> {
    /// Evaluates the start. A stop may cut that short in a long job, and the objective is then infinite.
    pub fn new(problem: &'a Problem<'a>, pool: &'a Pool, start: &[f64], budget: Budget<'b>) -> Result<Self> {
        let mut best = start.to_vec();
        problem.constraints.project(&mut best);
        let mut state = Self {
            problem,
            pool,
            record: TrainingRecord::new(budget, problem.examples() as u64)?,
            best: best.clone(),
            messages: vec![Vec::new(); problem.examples()],

            status: None,
            certified: f64::MIN,
            window: StallWindow { iterations: FIRST_STALL_TEST / 2, objective: f64::INFINITY, bound: 0.0 },
            certified_at_window: f64::MIN,
        };
        let objective = state.evaluate(&best, Effort::Within(0.0), &mut |_, _| ())?;
        require(objective.is_none_or(f64::is_finite), ErrorKind::Argument, c"the first objective overflows")?;
        state.record.magnitude = state.record.objective;
        Ok(state)
    }

    /// Inference that is just exact enough not to hold up the gap.
    pub fn effort(&self) -> Effort {
        self.effort_within(f64::INFINITY)
    }

    /// The same, where the gap is thought to be at most `guess`.
    pub fn effort_within(&self, guess: f64) -> Effort {
        let gap = self.record.gap().min(guess);
        Effort::Within(INFERENCE_SHARE * gap.max(self.record.tolerance()))
    }

    /// The answers for `examples`, unless the deadline has passed.
    fn infer(&mut self, examples: &[usize], weights: &[f64], effort: Effort) -> Result<Option<Vec<Answer>>> {
        self.record.work += examples.len() as u64;
        let answers = self.problem.infer(self.pool, examples, weights, effort, &mut self.messages);
        if self.problem.deadline.has_passed() { Ok(None) } else { answers.map(Some) }
    }

    /// The same, unless the callback asks to stop.
    pub fn step(
        &mut self,
        examples: &[usize],
        weights: &[f64],
        effort: Effort,
    ) -> Result<Option<Vec<Answer>>> {
        if self.record.is_interrupted() { Ok(None) } else { self.infer(examples, weights, effort) }
    }

    /// After a stop, evaluates the latest `weights` for as long as the deadline allows.
    pub fn evaluate_last(&mut self, weights: &[f64], effort: Effort) -> Result<()> {
        if self.record.was_interrupted() && weights != self.best {
            self.evaluate(weights, effort, &mut |_, _| ())?;
        }
        Ok(())
    }

    /// Finds the objective of `weights`, which meet the rules, from the bounds of inference. It hands
    /// each example's cut to `take`. There is no objective if the deadline passes, or if the callback
    /// stops an oracle, whose pass may take any time.
    pub fn evaluate(
        &mut self,
        weights: &[f64],
        effort: Effort,
        take: &mut dyn FnMut(usize, Cut),
    ) -> Result<Option<f64>> {
        let examples: Vec<usize> = (0..self.problem.examples()).collect();
        let norm = if weights.iter().all(|&weight| weight == 0.0) { 0.0 } else { norm(weights) };
        let mut total = Enclosure::ZERO;
        let (is_callers, batch) = (self.problem.structure.is_callers(), self.problem.batch());
        for chunk in examples.chunks(if is_callers { batch.max(self.pool.size()) } else { 16 * batch }) {
            let is_stopped = self.record.work > 0 && self.record.is_interrupted() && is_callers;
            let answers = if is_stopped { None } else { self.infer(chunk, weights, effort)? };
            let Some(answers) = answers else { return Ok(None) };
            for (&example, answer) in chunk.iter().zip(answers) {
                total += answer.hinge(norm);
                take(example, answer.cut);
            }
        }
        let objective = 0.5 * self.problem.lambda * norm * norm + total.upper() / examples.len() as f64;
        let objective = objective * (1.0 + 4.0 * f64::EPSILON);
        if self.record.lower_objective(objective) {
            self.best.copy_from_slice(weights);
        }
        Ok(Some(objective))
    }

    /// Takes the bound of `mixture` over `total`.
    pub fn certify(&mut self, mixture: &Mixture, total: f64) {
        let bound = mixture.bound(self.problem, total, self.record.objective);
        self.certified = self.certified.max(bound);
        self.record.raise_bound(bound);
    }

    /// Whether the gap is closed, the budget is spent, or the method has ended or stalled.
    pub fn is_over(&mut self) -> bool {
        let now = self.record.window();
        if let Some(old) = self.window.close(now, self.window.iterations) {
            let old_certified = core::mem::replace(&mut self.certified_at_window, self.certified);
            let is_closing = self.record.gap() < (1.0 - LEAST_PROGRESS) * (old.objective - old.bound);
            let is_climbing = now.bound == 0.0 && self.certified > (1.0 - LEAST_PROGRESS) * old_certified;
            let is_warm =
                (now.objective < self.record.magnitude && !is_climbing) || now.iterations >= LONGEST_WARM_UP;
            if is_warm && !is_closing && now.bound <= (1.0 + LEAST_PROGRESS) * old.bound {
                self.status = Some(Status::Stalled);
            }
        }
        self.record.is_over() || self.status.is_some()
    }

    pub fn finish(self) -> Result<Trained<Vec<f64>>> {
        if self.problem.structure.is_callers() {
            let cause = c"the oracle's answers contradict each other: one was worse than it claimed";
            require(self.record.bound <= self.record.objective, ErrorKind::Oracle, cause)?;
        }
        Ok(Trained {
            report: self.record.final_report(self.status.unwrap_or(Status::Limit))?,
            model: self.best,
        })
    }
}
