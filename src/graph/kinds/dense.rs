//! A table with a cost for every tuple. The last variable varies fastest.

use crate::error::{Error, ErrorKind, Result, cause, require};
use crate::graph::model::costs::{Summary, weighted};
use crate::graph::model::domains::Domains;
use crate::graph::model::kind::{Buffers, Inputs, Kind, LONGEST_TAIL, Potential, View};
use crate::graph::model::tables::{NO_SUCH_TABLE, Tables};
use crate::graph::model::variables::Variables;
use crate::graph::rows::{Axis, least, update};
use crate::memory::fault::OrBroken;
use crate::memory::slices::{Access, row, span, span_mut};
use crate::numeric::min_plus::down_columns;
use crate::numeric::real::Real;
use crate::numeric::scalar::smaller;

struct Dense;

impl<T: Real> Potential<T> {
    /// The costs of a copied or borrowed table, over any number of variables.
    pub const fn table(table: u32) -> Self {
        Self { table, ..Self::of(const { &(&Dense as &dyn Kind<T>) }) }
    }
}

#[inline(always)]
fn costs<'m, T: Real>(view: &View<'m, '_, T>) -> &'m [T] {
    view.table().map_or(&[], |table| view.tables.costs(table))
}

/// Where a tuple is in the table, with the `skipped` position at 0, and that position's stride.
fn locate<T: Real>(view: &View<T>, labels: &[u16], skipped: usize) -> (usize, usize) {
    let (mut index, mut stride) = (0, 0);
    for (position, member) in view.members.iter().enumerate() {
        let (count, is_skipped) = (usize::from(member.extent), position == skipped);
        index = index * count + if is_skipped { 0 } else { labels.at(member.variable as usize).into() };
        stride = stride * count + usize::from(is_skipped);
    }
    (index, stride)
}

impl<T: Real> Kind<T> for Dense {
    fn check(
        &self,
        _: &Variables,
        tables: &Tables<T>,
        potential: &Potential<T>,
        counts: &mut dyn Iterator<Item = usize>,
    ) -> Result<()> {
        let table = tables.records.get(potential.table as usize).ok_or(NO_SUCH_TABLE)?;
        require(
            table.sparse_arity().is_none(),
            ErrorKind::Argument,
            cause!("the table is sparse, but the factor is dense"),
        )?;
        let tuples = counts.fold(1, usize::saturating_mul);
        let mismatch =
            Error::new(ErrorKind::Buffer, cause!("the table must have a cost for each tuple of the scope"));
        if tuples == table.length as usize { Ok(()) } else { Err(mismatch.needing(tuples)) }
    }

    fn summary(&self, tables: &Tables<T>, potential: &Potential<T>, _: usize) -> Summary<T> {
        tables.summary(potential.table)
    }

    fn entry(&self, view: &View<T>, labels: &[u16]) -> T {
        costs(view).at(locate(view, labels, usize::MAX).0)
    }

    fn add_column(&self, view: &View<T>, target: usize, labels: &mut [u16], out: &mut [T]) {
        let (costs, (start, stride)) = (costs(view), locate(view, labels, target));
        for (label, out) in out.iter_mut().enumerate() {
            *out += weighted(view.factor.weight, costs.at(start + label * stride));
        }
    }

    fn min_marginal(
        &self,
        view: &View<T>,
        target: usize,
        inputs: Inputs<T>,
        buffers: &mut Buffers<T>,
    ) -> usize {
        let (costs, weight) = (costs(view), view.factor.weight);
        if view.members.len() == 2 && weight > T::ZERO {
            let (to, from) = view.ends(target);
            view.instructions.run(
                #[inline(always)]
                || of_edge(costs, weight, target, inputs.of(from), span_mut(buffers.out, 0, to.length())),
            );
        } else {
            view.instructions.run(
                #[inline(always)]
                || of_many(view, target, inputs, buffers).or_broken(),
            );
        }
        costs.len()
    }

    fn dense<'m>(&self, view: &View<'m, '_, T>) -> Option<&'m [T]> {
        Some(costs(view))
    }

    /// On an edge, the search for a label's support ends at the first.
    fn revise(
        &self,
        view: &View<T>,
        changed: usize,
        domains: &mut Domains,
        copy: &mut [T],
        buffers: &mut Buffers<T>,
    ) -> usize {
        let &[first, second] = view.members else {
            return view.revise_by_messages(changed, domains, copy, buffers);
        };
        let (costs, variables, columns, mut work) = (costs(view), view.variables, second.length(), 1);
        for (position, own, other, strides) in
            [(0, first, second, [columns, 1]), (1, second, first, [1, columns])]
        {
            for label in (0..own.length()).filter(|_| position != changed) {
                let is_allowed = domains.allowed(variables, other.variable as usize);
                let supports = |&other: &usize| {
                    is_allowed(other) && costs.at(label * strides[0] + other * strides[1]) < T::INFINITY
                };
                let tried = domains.range(variables, other.variable as usize);
                let support = tried.clone().find(supports);
                work += 1 + support.unwrap_or(tried.end) - tried.start;
                drop(is_allowed);
                if support.is_none() {
                    domains.remove(variables, own.variable as usize, label);
                }
            }
        }
        work
    }
}

/// Both directions read the table in order, so it is stored once.
#[inline(always)]
fn of_edge<T: Real>(costs: &[T], weight: T, target: usize, input: &[T], out: &mut [T]) {
    if let (&[a, b, c, d], &[first, second], [low, high]) = (costs, input, &mut *out) {
        let (b, c) = if target == 0 { (b, c) } else { (c, b) };
        *low = smaller(weight * a - first, weight * b - second);
        *high = smaller(weight * c - first, weight * d - second);
    } else if target == 0 {
        for (label, out) in out.iter_mut().enumerate() {
            *out = least(
                row(costs, label, input.len()),
                input,
                #[inline(always)]
                |cost, input| weight * cost - input,
            );
        }
    } else {
        down_columns(
            costs,
            input,
            out,
            #[inline(always)]
            |input| input > T::NEG_INFINITY,
            #[inline(always)]
            |input, cost| weight * cost - input,
        );
    }
}

/// Takes the last few members together, so that its inner loops are long. It counts through the
/// labels of the others, and skips whatever follows a label that is ruled out.
#[inline(always)]
fn of_many<T: Real>(
    view: &View<T>,
    target: usize,
    inputs: Inputs<T>,
    buffers: &mut Buffers<T>,
) -> Option<()> {
    let (costs, weight, members) = (costs(view), view.factor.weight, view.members);
    let (mut depth, mut length, mut stride) = (members.len(), 1, 0);
    let (sums, rest) = buffers.values.split_at_mut_checked(members.len() + 1)?;
    let (tails, leasts) = rest.split_at_mut_checked(rest.len() / 2)?;
    tails.set(0, T::ZERO);
    while let Some(&member) = members
        .get(depth.wrapping_sub(1))
        .filter(|member| length == 1 || length * member.length() <= LONGEST_TAIL)
    {
        depth -= 1;
        stride = if depth == target { length } else { stride };
        for label in (0..member.length()).rev() {
            let input = if depth == target { T::ZERO } else { inputs.of(member).at(label) };
            (0..length).for_each(|place| tails.set(label * length + place, tails.at(place) - input));
        }
        length *= member.length();
    }
    let (tails, leasts) = (span(tails, 0, length), span_mut(leasts, 0, length));
    let (out, (labels, rows)) = (
        span_mut(buffers.out, 0, members.at(target).length()),
        buffers.counters.split_at_mut_checked(depth + 1)?,
    );
    out.fill(T::INFINITY);
    leasts.fill(T::INFINITY);
    sums.set(0, T::ZERO);
    labels.set(0, 0);
    rows.set(0, 0);
    let mut position = 0;
    loop {
        let (label, sum) = (labels.at(position) as usize, sums.at(position));
        if position == depth {
            let costs = span(costs, rows.at(depth) as usize * length, length);
            if target >= depth {
                update(leasts, costs, |least, cost| smaller(least, weighted(weight, cost) + sum));
            } else if let Some(out) = out.get_mut(labels.at(target) as usize - 1) {
                *out = smaller(least(costs, tails, |cost, tail| weighted(weight, cost) + tail) + sum, *out);
            }
        } else if let Some(&member) = members.get(position).filter(|member| label < member.length()) {
            labels.set(position, label as u32 + 1);
            let sum = if position == target { sum } else { sum - inputs.of(member).at(label) };
            if sum < T::INFINITY {
                rows.set(position + 1, rows.at(position) * u32::from(member.extent) + label as u32);
                position += 1;
                sums.set(position, sum);
                labels.set(position, 0);
            }
            continue;
        }
        let Some(above) = position.checked_sub(1) else { break };
        position = above;
    }
    let mut axis = Axis::new(stride, out.len());
    for (&least, &tail) in leasts.iter().zip(tails).filter(|_| target >= depth) {
        let label = axis.next_label();
        out.set(label, smaller(least + tail, out.at(label)));
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use crate::graph::api::testing::check_kind;

    #[test]
    fn agrees_with_its_entries_at_any_arity() {
        for arity in 1..=4 {
            check_kind(|graph, draws| graph.add_random_table(&draws.scope(arity), 5, draws));
        }
    }
}
