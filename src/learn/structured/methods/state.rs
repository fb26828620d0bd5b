//! What all learners share during one run: the best weights, their true objective and the budget.

use std::vec;
use std::vec::Vec;

use super::mixture::Mixture;
use crate::api::budget::Budget;
use crate::api::report::{Report, Status};
use crate::error::{ErrorKind, Result, require};
use crate::learn::run::record::Record;
use crate::learn::structured::inference::cut::{Answer, Cut};
use crate::learn::structured::inference::structure::Effort;
use crate::learn::structured::problem::Problem;
use crate::learn::{Pool, Trained};
use crate::numeric::enclosure::Enclosure;
use crate::numeric::vector::norm;

/// A run has stalled if doubling its length gains less than this share.
const LEAST_GAIN: f64 = 1e-3;
const FIRST_STALL_TEST: u64 = 128;
const LONGEST_WARM_UP: u64 = 1 << 14;

pub(crate) struct State<'a, 'b> {
    pub problem: &'a Problem<'a>,
    pub pool: &'a Pool,
    pub record: Record<'b>,
    pub best: Vec<f64>,
    pub messages: Vec<Vec<f64>>,
    /// Whether a full store has cost some progress.
    pub degraded: bool,
    /// The status, once the method has ended by itself.
    pub status: Option<Status>,
    /// The best bound of any mixture, which may be below the record's first bound of 0.
    certified: f64,
    /// The iterations when progress was last tested, and the objective, the bound and `certified` then.
    last_test: (u64, [f64; 3]),
}

impl<'a, 'b> State<'a, 'b> {
    /// Evaluates the start. A stop may cut that short in a long job, and the objective is then infinite.
    pub fn new(problem: &'a Problem<'a>, pool: &'a Pool, start: &[f64], budget: Budget<'b>) -> Result<Self> {
        let mut best = start.to_vec();
        problem.constraints.project(&mut best);
        let mut state = Self {
            problem,
            pool,
            record: Record::new(budget, problem.examples() as u64)?,
            best: best.clone(),
            messages: vec![Vec::new(); problem.examples()],
            degraded: false,
            status: None,
            certified: f64::MIN,
            last_test: (FIRST_STALL_TEST / 2, [f64::INFINITY, 0.0, f64::MIN]),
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
        let gap = (self.record.objective - self.record.bound).min(guess);
        Effort::Within(0.1 * gap.max(self.record.tolerance()))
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

    /// Whether the pass that has just been counted is the last that the budget allows.
    pub fn is_last(&self) -> bool {
        self.record.iterations >= self.record.budget.iterations || self.record.work >= self.record.budget.work
    }

    pub fn is_over(&mut self) -> bool {
        let (Record { iterations, objective, bound, .. }, (then, [old_objective, old_bound, old_certified])) =
            (&self.record, self.last_test);
        if *iterations >= 2 * then {
            let is_closing = objective - bound < (1.0 - LEAST_GAIN) * (old_objective - old_bound);
            // Methods with long first steps take a while to get back down to the start, and up to a bound of 0.
            let is_climbing = *bound == 0.0 && self.certified > (1.0 - LEAST_GAIN) * old_certified;
            let has_begun =
                (*objective < self.record.magnitude && !is_climbing) || *iterations >= LONGEST_WARM_UP;
            if has_begun && !is_closing && *bound <= (1.0 + LEAST_GAIN) * old_bound {
                self.status = Some(Status::Stalled);
            }
            self.last_test = (*iterations, [*objective, *bound, self.certified]);
        }
        self.record.is_over() || self.status.is_some()
    }

    pub fn finish(self) -> Result<Trained<Vec<f64>>> {
        let cause = c"the oracle's answers contradict each other: one was worse than it claimed";
        require(self.record.bound <= self.record.objective, ErrorKind::Oracle, cause)?;
        let report = self.record.report(self.status.unwrap_or(Status::Limit));
        Ok(Trained { model: self.best, report: Report { degraded: self.degraded, ..report } })
    }
}
