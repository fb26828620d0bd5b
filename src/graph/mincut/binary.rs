//! The optimum of a graph whose variables have at most two labels left, and whose edges are submodular:
//!
//! ```text
//! cost(0, 1) + cost(1, 0)  >=  cost(0, 0) + cost(1, 1)
//! ```
//!
//! It is one minimum cut (Greig, Porteous and Seheult, 1989). After a change the old flow is a warm start
//! (Kohli and Torr, "Dynamic graph cuts for efficient inference in Markov random fields", 2007).

use super::cut::{Cut, Purpose, Room, largest_degree};
use super::terms::Units;
use crate::api::report::Status;
use crate::graph::context::Context;
use crate::graph::meter::Flow;
use crate::memory::arena::Arena;
use crate::memory::slices::span;
use crate::numeric::real::Real;

/// The labels of the flow so far are offered whenever the work has grown by this factor.
const GROWTH_BETWEEN_OFFERS: u64 = 4;

/// The units of the flow that is in the spare memory, if there is one.
pub(crate) type OldFlow = Option<Units>;

#[derive(Clone, Copy)]
pub(crate) struct Binary {
    cut: Cut,
    degree: u32,
    offer_due: Option<u64>,
    is_maximal: bool,
}

impl Binary {
    /// Nothing if the graph has another shape or more labels, or the spare memory is too small.
    pub fn new<T: Real>(context: &Context<T>, spare: &mut [u8], old: OldFlow) -> Option<Self> {
        let (Context { model, domains, meter, .. }, mut arena) = (context, Arena::new(spare));
        Room::carve(&mut arena, model);
        let is_binary = span(domains.remaining, 0, model.variables.len()).iter().all(|&labels| labels <= 2);
        let degree = (is_binary && arena.finish().is_ok()).then(|| largest_degree(model))??;
        // Other units would round every cost anew, and leave a little excess everywhere.
        let old = old.filter(|units| units.hold(meter.progress));
        Some(Self::within(old.unwrap_or(Units::new(meter.progress, degree)), old.is_some(), degree))
    }

    fn within(units: Units, is_warm: bool, degree: u32) -> Self {
        Self { cut: Cut::new(units, Purpose::Proof { is_warm }), degree, offer_due: None, is_maximal: false }
    }

    /// Nothing if an edge is not submodular, or if the units are too coarse for a proof.
    pub fn run<T: Real>(
        &mut self,
        context: &mut Context<T>,
        spare: &mut [u8],
        old: &mut OldFlow,
    ) -> Flow<Option<Status>> {
        let room = &mut Room::carve(&mut Arena::new(spare), context.model);
        loop {
            context.process_trial()?;
            context.meter.poll()?;
            let Context { model, domains, primal, meter, .. } = context;
            if self.is_maximal {
                // The units came from a labelling that may have cost far more, or from other costs.
                let (progress, units) = (&*meter.progress, Units::new(meter.progress, self.degree));
                if progress.objective - progress.bound <= progress.termwise_rounding {
                    return Ok(Some(progress.unproved()));
                } else if units == self.cut.units {
                    return Ok(None);
                }
                (*self, *old) = (Self::within(units, false, self.degree), None);
            }
            meter.allow_iteration()?;
            let ends = &|variable| {
                let live = model.variable(variable).of(domains.live);
                let is_live = |&live: &u8| live != 0;
                [live.iter().position(is_live), live.iter().rposition(is_live)]
                    .map(|label| label.unwrap_or(0) as u16)
            };
            if !self.cut.load(model, room, ends, meter)? {
                return Ok(None);
            }
            *old = Some(self.cut.units);
            let due = *self.offer_due.get_or_insert(GROWTH_BETWEEN_OFFERS * meter.progress.work);
            while !self.is_maximal && meter.progress.work < due {
                let work = self.cut.advance(room);
                meter.progress.raise(self.cut.bound(room));
                // Left to the next poll, the end would depend on where earlier calls stopped.
                if let Some(status) = meter.verdict() {
                    meter.progress.work += work as u64;
                    return Ok(Some(status));
                }
                self.is_maximal = work == 0;
                if !self.is_maximal {
                    meter.spend(work)?;
                }
            }
            meter.progress.iterations += u64::from(self.is_maximal);
            self.offer_due = None;
            room.write_labels(primal.trial());
            primal.queue_offer();
        }
    }
}
