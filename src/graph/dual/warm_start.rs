//! Fits the messages of the last solve to a graph that has changed.

use super::choices::remove_offset;
use super::messages::Dual;
use super::propagate::propagate_at_root;
use crate::graph::meter::{Flow, Meter};
use crate::graph::model::domains::Domains;
use crate::graph::model::storage::Model;
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::scalar::{larger, smaller};

#[derive(Clone, Copy, Default)]
pub(crate) struct WarmStart {
    /// How large an old message may be and still be of use.
    useful: f64,
    /// The factors that propagation has revised, and those whose messages are fitted.
    revised: usize,
    fitted: usize,
}

impl WarmStart {
    pub fn new(useful: f64) -> Self {
        Self { useful, ..Self::default() }
    }

    /// The first half of [`Self::run`], which is enough for a solver that reads no messages.
    #[inline(never)]
    pub fn propagate<T: Real>(
        &mut self,
        model: &Model<T>,
        domains: &mut Domains,
        dual: &mut Dual<T>,
        meter: &mut Meter,
    ) -> Flow {
        if !domains.is_at_root {
            return Ok(());
        }
        propagate_at_root(model, domains, &mut dual.scratch, &mut self.revised, meter)
    }

    /// It is resumed until it is done, and does nothing after that.
    pub fn run<T: Real>(
        &mut self,
        model: &Model<T>,
        domains: &mut Domains,
        dual: &mut Dual<T>,
        best: &[u16],
        meter: &mut Meter,
    ) -> Flow {
        self.propagate(model, domains, dual, meter)?;
        let useful = T::narrow(larger(self.useful, 0.0));
        while let Some(view) = model.view(self.fitted) {
            // Offsets that cancel, and the traces of huge costs that are gone, would only cost precision.
            let mut work = 1;
            for &member in view.members {
                let message = member.of_mut(&mut dual.messages);
                remove_offset(member, message, best.at(member.variable as usize));
                work += message.len() + 4;
            }
            dual.align_members(model, view.members, domains, |value| larger(smaller(value, useful), -useful));
            self.fitted += 1;
            meter.pass_time(work)?;
        }
        Ok(())
    }
}
