//! The solver's memory, and the order of its steps.

use super::problem::{Problem, Spec};
use super::proof::{Proof, is_unreachable};
use super::state::State;
use super::subproblem::Subproblem;
use super::{dual, primal};
use crate::api::budget::Budget;
use crate::api::report::{Report, Status};
use crate::error::{ErrorKind, Result, cause, require};
use crate::memory::arena::Arena;
use crate::memory::fault::Checkpoint;
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;

const DUAL_STEPS: u32 = 100;
const REFINEMENTS: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// There is no last answer.
    Cold,
    /// The last solve ran to its end.
    Done,
    /// Newton's method on the dual has taken this many steps.
    Dual(u32),
    /// Each step holds every entry that leaves the box, until none does.
    Clamping,
    /// Each step holds or frees one entry.
    ActiveSet,
}

/// Solves allocations of one shape, each from the answer to the last.
pub struct Allocation<'a, T> {
    spec: Spec,
    state: State<'a, T>,
    subproblem: Subproblem<'a, T>,
    achieved: &'a mut [T],
    phase: Phase,
    /// Whether a stall has made the unfinished solve start again.
    has_restarted: bool,
    set_up: Checkpoint,
}

impl<'a, T: Real> Allocation<'a, T> {
    /// The bytes that [`new`](Self::new) needs, at any alignment.
    ///
    /// # Errors
    /// A size is out of range.
    pub fn bytes(spec: &Spec) -> Result<usize> {
        let mut arena = Arena::measuring();
        Self::lay_out(spec, &mut arena)?;
        arena.needed()
    }

    /// At least [`bytes`](Self::bytes), in this and every later release, for a static buffer.
    pub const fn max_bytes(spec: &Spec) -> usize {
        let Spec { rows, entries } = *spec;
        let numbers = rows
            .saturating_add(16)
            .saturating_mul(entries.saturating_add(rows.saturating_mul(2)).saturating_add(8));
        numbers.saturating_mul(size_of::<T>()).saturating_add(1024)
    }

    /// Sets a solver up in `memory`.
    ///
    /// # Errors
    /// A size is out of range, or the memory is too small.
    pub fn new(spec: &Spec, memory: &'a mut [u8]) -> Result<Self> {
        // Laying out writes to the memory, which a refused call must not.
        let mut measuring = Arena::measuring();
        Self::lay_out(spec, &mut measuring)?;
        measuring.require_room(memory.len(), cause!("the workspace is too small"))?;
        Self::lay_out(spec, &mut Arena::new(memory))
    }

    #[inline(never)]
    fn lay_out(spec: &Spec, arena: &mut Arena<'a>) -> Result<Self> {
        spec.check()?;
        Ok(Self {
            spec: *spec,
            state: State::new(spec, arena),
            subproblem: Subproblem::new(spec, arena),
            achieved: arena.take_filled(spec.rows, T::ZERO),
            phase: Phase::Cold,
            has_restarted: false,
            set_up: Checkpoint::now(),
        })
    }

    /// Makes the next solve start cold.
    pub fn reset(&mut self) {
        self.phase = Phase::Cold;
    }

    /// Each row's value `a_r . x` at the last answer. If the demands were out of reach, these are the nearest.
    pub fn achieved(&self) -> &[T] {
        self.achieved
    }

    /// Writes the best entries for the `demands` to `answer`. With any status they are exactly inside the box.
    ///
    /// An iteration is one least-squares step, and its work is the rows times the entries. A solve runs until no
    /// step is left, so the budget's gap only decides whether it counts as optimal.
    ///
    /// # Errors
    /// A NaN, a value outside its range or a wrong length.
    pub fn solve(
        &mut self,
        problem: &Problem<T>,
        demands: &[T],
        mut budget: Budget,
        answer: &mut [T],
    ) -> Result<Report> {
        let Spec { rows, entries } = self.spec;
        budget.check()?;
        problem.check(self.spec, demands)?;
        let fits = answer.len() == entries;
        require(fits, ErrorKind::Buffer, cause!("the answer must have an element for each entry"))
            .map_err(|error| error.needing(entries))?;

        let mut progress = Report::new(Status::Limit, f64::INFINITY, 0.0, 0, 0);
        let step_work = (rows * entries) as u64;
        let most_work = budget.work_or(step_work * (200 + 10 * entries as u64));
        let mut may_step = |budget: &mut Budget| {
            let goes_on = progress.iterations < budget.iterations
                && progress.work < most_work
                && !budget.interrupted(&progress);
            if goes_on {
                (progress.iterations, progress.work) = (progress.iterations + 1, progress.work + step_work);
            }
            goes_on
        };
        if self.phase != Phase::Cold && self.state.is_lifted(problem) {
            self.phase = Phase::Cold;
        }
        self.has_restarted &= !matches!(self.phase, Phase::Cold | Phase::Done);
        let (status, proof) = loop {
            let is_warm = self.phase != Phase::Cold && !self.has_restarted;
            self.begin(problem, demands);
            let (status, proof) = self.run(problem, demands, &mut budget, &mut may_step)?;
            // The last answer may be all that is in the way, as when it overflows.
            if !(is_warm && status == Status::Stalled) {
                break (status, proof);
            }
            self.has_restarted = true;
        };

        answer.iter_mut().zip(self.state.entries.iter()).for_each(|(slot, entry)| *slot = entry.value);
        let [objective, bound] = match status {
            Status::Infeasible => [T::INFINITY; 2],
            // The hard rows hold only to rounding, which may take the answer's cost below the optimum.
            _ if proof.meets_hard_rows => [proof.objective, smaller(proof.bound, proof.objective)],
            _ => [T::INFINITY, proof.bound],
        };
        Report::new(status, objective.wide(), bound.wide(), progress.iterations, progress.work)
            .checked(self.set_up)
    }

    /// Takes a step whenever `may_step` allows one, until none is left.
    fn run(
        &mut self,
        problem: &Problem<T>,
        demands: &[T],
        budget: &mut Budget,
        mut may_step: impl FnMut(&mut Budget) -> bool,
    ) -> Result<(Status, Proof<T>)> {
        // Only a proof needs the multipliers of the active-set method, so most steps leave them out.
        let (mut refinements, mut owes_multipliers) = (0, false);
        while may_step(budget) {
            let is_finite = self.subproblem.solve(problem.coefficients, &mut self.state)?;
            if let Phase::Dual(steps) = self.phase {
                self.phase = Phase::Dual(steps + 1);
                if !(is_finite && dual::step(&mut self.state, &mut self.subproblem)? && steps < DUAL_STEPS) {
                    self.leave_dual(problem);
                }
                continue;
            } else if !is_finite {
                self.phase = Phase::Cold;
                return Ok((Status::Stalled, self.prove(problem, demands)));
            } else if refinements > 0 {
                primal::drop_rounding(&self.state, &mut self.subproblem);
            }
            owes_multipliers = self.step(problem.coefficients);
            if owes_multipliers {
                continue;
            }
            self.subproblem.find_multipliers(self.state.rows)?;
            let proof = self.prove(problem, demands);
            let status = self.judge(problem, demands, &proof, budget);
            if (proof.is_accurate && status != Status::Stalled) || refinements == REFINEMENTS {
                self.phase = if status == Status::Stalled { Phase::Cold } else { Phase::Done };
                return Ok((status, proof));
            }
            primal::refine(&mut self.state, &self.subproblem);
            refinements += 1;
            if proof.is_accurate {
                // Rounding has caused a cycle, or the hard rows miss by too little to prove it.
                self.subproblem.slack *= T::from(3.0);
            }
        }
        if owes_multipliers {
            self.subproblem.find_multipliers(self.state.rows)?;
        }
        Ok((Status::Limit, self.prove(problem, demands)))
    }

    fn begin(&mut self, problem: &Problem<T>, demands: &[T]) {
        let Spec { rows, entries } = self.spec;
        self.state.load(problem, demands, self.phase == Phase::Cold);
        self.subproblem.slack = T::ONE;
        self.phase = match self.phase {
            // With few entries to a row, the active-set method alone is quicker.
            Phase::Cold | Phase::Done if entries > 3 * rows + 8 => Phase::Dual(0),
            Phase::Cold | Phase::Done => Phase::Clamping,
            unfinished => unfinished,
        };
        for row in self.state.rows.iter_mut() {
            let last = row.settled + row.multiplier;
            let last = if last.is_finite() { last } else { T::ZERO };
            (row.settled, row.multiplier) =
                if let Phase::Dual(_) = self.phase { (last, T::ZERO) } else { (T::ZERO, last) };
        }
        if let Phase::Dual(_) = self.phase {
            dual::begin(problem.coefficients, &mut self.state);
        }
    }

    fn leave_dual(&mut self, problem: &Problem<T>) {
        self.phase = Phase::Clamping;
        for (index, row) in self.state.rows.iter_mut().enumerate() {
            (row.weight, row.multiplier, row.settled) = (problem.row_weights.at(index), row.settled, T::ZERO);
        }
    }

    /// Acts on the subproblem's solution, and says whether another is needed.
    fn step(&mut self, coefficients: &[T]) -> bool {
        let (state, subproblem) = (&mut self.state, &self.subproblem);
        let hold = if self.phase == Phase::Clamping { primal::clamp } else { primal::advance };
        hold(coefficients, state, subproblem) || {
            self.phase = Phase::ActiveSet;
            primal::release(state, subproblem)
        }
    }

    #[inline(never)]
    fn prove(&mut self, problem: &Problem<T>, demands: &[T]) -> Proof<T> {
        for (index, row) in self.state.rows.iter_mut().enumerate() {
            // The dual method may have been stopped.
            row.weight = problem.row_weights.at(index);
        }
        Proof::new(problem, demands, &mut self.state, self.achieved, self.subproblem.spare())
    }

    /// The status of a point from which no step is left.
    fn judge(&mut self, problem: &Problem<T>, demands: &[T], proof: &Proof<T>, budget: &Budget) -> Status {
        if !primal::has_arrived(&self.state, &self.subproblem) {
            return Status::Stalled;
        } else if !proof.meets_hard_rows {
            let is_proved = is_unreachable(problem, demands, &self.state, self.subproblem.spare());
            return if is_proved { Status::Infeasible } else { Status::Stalled };
        }
        let Proof { objective, bound, excess, height, .. } = *proof;
        let allowed = T::narrow(budget.gap.unwrap_or(T::USUAL_GAP)) * height;
        let is_closed = match budget.absolute_gap {
            Some(absolute) => objective - bound <= allowed || objective - bound <= T::narrow(absolute),
            None => excess <= allowed + T::EPSILON * objective,
        };
        if is_closed && objective.is_finite() { Status::Optimal } else { Status::Stalled }
    }
}
