//! Hands a graph out as the text of an LG file, with no allocation and no formatting code.
//!
//! The variables' costs come first, then the factors that are written as tables, then the chains of
//! sparse tables, then the chains of choices. A reader can thus take the last chains off again.

use super::chain::{Chain, Form, wide_cost};
use super::printer::{Printer, Spelling};
use crate::error::{Error, ErrorKind, Result, cause};
use crate::graph::api::layout::Graph;
use crate::graph::model::kind::View;
use crate::graph::model::storage::Model;
use crate::graph::model::variables::NO_LABEL;
use crate::memory::slices::Access;
use crate::numeric::real::Real;
use crate::numeric::scalar::larger;

/// The most entries in all tables of a file.
pub(crate) const MAX_ENTRIES: usize = 1 << 29;
/// The logarithm of a forbidden entry. Some readers of LG files take `-inf` for 0.
const FORBIDDEN: f64 = -1e300;

impl<T: Real> Graph<'_, T> {
    /// Hands the model to `sink` in pieces, as an LG file that `cutplane solve` replays. `sink`
    /// returns whether to go on. Neither the model nor a solve that is under way changes.
    ///
    /// Costs read back exactly, and a clamp forbids the other labels. Factors of choices and wide
    /// sparse tables become chains of further variables, after the graph's own.
    ///
    /// # Errors
    /// The tables would be too large, with the index of the factor, and before any text; or `sink`
    /// ended the dump.
    pub fn dump(&mut self, sink: &mut dyn FnMut(&[u8]) -> bool) -> Result<()> {
        self.dump_spelled(|cost| Ok(if cost < f64::INFINITY { 0.0 - cost } else { FORBIDDEN }), sink)
    }

    pub(crate) fn dump_spelled(
        &mut self,
        spelling: Spelling,
        sink: &mut dyn FnMut(&[u8]) -> bool,
    ) -> Result<()> {
        let (model, out) = (&self.model, &mut Printer::new(spelling, sink));
        check_size(model)?;
        write_preamble(model, out)?;
        for variable in model.variables.iter() {
            out.table(variable.labels.into())?;
            for (cost, label) in variable.of(&model.costs).iter().zip(0..=u16::MAX) {
                let is_allowed = variable.clamp == NO_LABEL || variable.clamp == label;
                out.entry(if is_allowed { cost.wide() } else { f64::INFINITY })?;
            }
        }
        for view in in_form(model, Form::Table) {
            // A solve that is under way needs these labels back.
            let kept = &mut *self.dual.scratch.buffers.counters;
            let variables = || view.members.iter().map(|member| member.variable as usize);
            kept.iter_mut()
                .zip(variables())
                .for_each(|(kept, variable)| *kept = self.domains.assigned.at(variable).into());
            let written = write_table(&view, self.domains.assigned, out);
            kept.iter()
                .zip(variables())
                .for_each(|(&kept, variable)| self.domains.assigned.set(variable, kept as u16));
            written?;
        }
        chains(model).try_for_each(|chain| chain.write_tables(out))?;
        write_closing(model, out)
    }
}

fn in_form<'m, 'a, T: Real>(model: &'m Model<'a, T>, form: Form) -> impl Iterator<Item = View<'m, 'a, T>> {
    model.views().filter(move |view| Form::of(view) == form)
}

fn chains<'m, 'a, T: Real>(model: &'m Model<'a, T>) -> impl Iterator<Item = Chain<'m, 'a, T>> {
    [Form::Chain, Form::Choices].into_iter().flat_map(|form| in_form(model, form).filter_map(Chain::of))
}

fn check_size<T: Real>(model: &Model<T>) -> Result<()> {
    let too_large =
        Error::new(ErrorKind::Size, cause!("the factor takes the dump past 536870912 table entries"));
    let mut total = model.costs.len();
    for (index, view) in model.views().enumerate() {
        let chain = Chain::of(view).filter(|_| Form::of(&view) != Form::Table);
        let entries = chain.map_or(view.scope_size(), |chain| chain.entries());
        total = total.saturating_add(entries);
        if total > MAX_ENTRIES {
            return Err(too_large.at(index));
        }
    }
    Ok(())
}

/// The label counts and the scopes.
fn write_preamble<T: Real>(model: &Model<T>, out: &mut Printer) -> Result<()> {
    let own = model.variables.len();
    let variables = own + chains(model).map(|chain| chain.length()).sum::<usize>();
    out.word(b"MARKOV")?;
    out.line([variables])?;
    out.line(model.variables.iter().map(|variable| variable.labels.into()))?;
    chains(model).try_for_each(|chain| out.line((0..chain.length()).map(|depth| chain.states(depth))))?;

    // A chain has as many factors as variables.
    out.line([variables + in_form(model, Form::Table).count()])?;
    (0..own).try_for_each(|variable| out.line([1, variable]))?;
    for View { members, .. } in in_form(model, Form::Table) {
        out.line([members.len()])?;
        members.iter().try_for_each(|member| out.count(member.variable as usize))?;
    }
    let mut first = own;
    for chain in chains(model) {
        chain.write_scopes(first, out)?;
        first += chain.length();
    }
    Ok(())
}

fn write_table<T: Real>(view: &View<T>, labels: &mut [u16], out: &mut Printer) -> Result<()> {
    view.members.iter().for_each(|member| labels.set(member.variable as usize, 0));
    out.table(view.scope_size())?;
    for _ in 0..view.scope_size() {
        out.entry(wide_cost(view, view.entry(labels)))?;
        for member in view.members.iter().rev() {
            let next = labels.at(member.variable as usize) + 1;
            labels.set(member.variable as usize, if next < member.extent { next } else { 0 });
            if next < member.extent {
                break;
            }
        }
    }
    Ok(())
}

/// What the format has no place for goes behind the tables, where other readers have stopped.
fn write_closing<T: Real>(model: &Model<T>, out: &mut Printer) -> Result<()> {
    let choices = in_form(model, Form::Choices).count();
    if choices > 0 {
        out.new_line()?;
        out.word(b"CHOICES")?;
        out.count(choices)?;
    }
    if model.ceiling < f64::INFINITY {
        out.new_line()?;
        out.word(b"CEILING")?;
        out.number(larger(model.ceiling, f64::MIN))?;
    }
    out.finish()
}
