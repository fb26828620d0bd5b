//! Cutting planes on a copy of the base. The labels that they rule out leave the search too.

use crate::graph::context::Context;
use crate::graph::exact::portfolio::activity::{Activity, Base, Ending, Slice};
use crate::graph::exact::spare::Spare;
use crate::graph::exact::tightening::batches::Outcome;
use crate::graph::exact::tuning;
use crate::graph::meter::Flow;
use crate::graph::progress::Progress;
use crate::memory::fault::OrBroken;
use crate::numeric::real::Real;

#[derive(Default)]
pub(crate) struct Cuts {
    /// The gap when their share was last set, and their work since.
    gap: f64,
    work: u64,
    /// How many times their charge has been doubled.
    doublings: u32,
}

impl<T: Real> Activity<T> for Cuts {
    fn restart(&mut self, progress: &Progress) {
        *self = Self { gap: progress.gap(), ..Self::default() };
    }

    fn is_ready(&self, base: &Base, _: &Progress) -> bool {
        base.tightening.is_some() && !base.is_eliminating
    }

    fn run(
        &mut self,
        context: &mut Context<T>,
        spare: &mut Spare,
        Slice { base, free, charged }: Slice,
    ) -> Flow<Ending> {
        let tightening = base.tightening.as_mut().or_fault()?;
        let (outcome, work) = tightening.advance(context, spare, free, base.search.limit)?;
        self.work += work;
        if outcome != Outcome::Passing {
            if 2 * (self.work << self.doublings) >= charged {
                let gap = context.meter.progress.gap();
                self.doublings = match gap < tuning::TIGHTENING_GAP_LEFT * self.gap {
                    true => self.doublings.saturating_sub(1),
                    false => (self.doublings + 1).min(tuning::MAX_TIGHTENING_DOUBLINGS),
                };
                (self.gap, self.work) = (gap, 0);
            }
            if tightening.rule_out_at(spare.stack, base.at)? < tuning::WORTH_A_RESTART {
                return Ok(Ending::Shrunk);
            }
        }
        if outcome == Outcome::Converged {
            base.tightening = None;
        }
        Ok(Ending::Charge(work << self.doublings))
    }
}
