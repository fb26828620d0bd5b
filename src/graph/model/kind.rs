//! What a kind of factor must provide, and what it may read.
//!
//! The solvers know factors only through [`Kind`]. A new kind is one file in `graph/kinds/`, with an
//! `impl Kind` and the `Potential` constructor that names it. It must give `summary`, `entry` and
//! `min_marginal`, and `check` unless it takes two variables. The other methods have defaults that
//! work from those.

use super::costs::{Summary, weighted};
use super::domains::Domains;
use super::member::{Member, role};
use super::tables::{Table, Tables};
use super::variables::{NONE, Variables};
use crate::error::{ErrorKind, Result, cause, require};
use crate::graph::rows::{LANES, blocks, update};
use crate::memory::fault::{OrBroken, broken};
use crate::memory::slices::{Access, span, span_mut};
use crate::numeric::real::Real;
use crate::numeric::simd::Instructions;

/// The cost of each tuple of a factor's labels, before its weight.
#[derive(Clone, Copy)]
pub struct Potential<T: Real> {
    pub(crate) kind: KindPointer<T>,
    pub(crate) table: u32,
    pub(crate) truncate: T,
}

impl<T: Real> Potential<T> {
    pub(crate) const fn of(kind: KindPointer<T>) -> Self {
        Self { kind, table: NONE, truncate: T::INFINITY }
    }
}

/// Twice indirect, to take one word. A program links only the kinds that it names.
pub(crate) type KindPointer<T> = &'static &'static dyn Kind<T>;

/// It has no padding; see `Arena::take_filled`.
#[derive(Clone, Copy)]
pub(crate) struct Factor<T: Real> {
    pub kind: KindPointer<T>,
    /// Its first member. The next factor's first is its end.
    pub first: u32,
    pub table: u32,
    pub weight: T,
    pub truncate: T,
    /// Makes up for a pointer of four bytes.
    _filler: [u8; 8 - size_of::<usize>()],
}

impl<T: Real> Factor<T> {
    /// Fills the places of factors that are yet to be added.
    pub const VACANT: Self = Self::new(Potential::of(const { &(&Vacant as &dyn Kind<T>) }), T::ZERO, 0);

    pub const fn new(Potential { kind, table, truncate }: Potential<T>, weight: T, first: u32) -> Self {
        Self { kind, first, table, weight, truncate, _filler: [0; 8 - size_of::<usize>()] }
    }
}

/// A factor, with all that its kind may read.
#[derive(Clone, Copy)]
pub(crate) struct View<'m, 'a, T: Real> {
    pub variables: &'m Variables<'a>,
    pub tables: &'m Tables<'a, T>,
    pub instructions: Instructions,
    pub factor: &'m Factor<T>,
    pub members: &'m [Member],
}

/// The messages of a factor: the dual variables themselves, or a copy that starts at `base`.
/// A label that is ruled out has `-inf`.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'m, T> {
    pub values: &'m [T],
    pub base: u32,
}

impl<'m, T> Inputs<'m, T> {
    #[inline(always)]
    pub fn new(messages: &'m [T]) -> Self {
        Self { values: messages, base: 0 }
    }

    #[inline(always)]
    pub fn blocks(&self, member: Member, width: usize) -> Option<&'m [[T; LANES]]> {
        blocks(self.values, (member.message - self.base) as usize, width)
    }

    #[inline(always)]
    pub fn of(&self, member: Member) -> &'m [T] {
        span(self.values, (member.message - self.base) as usize, member.length())
    }
}

/// A kernel may take the last members of a table together while they have at most this many tuples.
pub(crate) const LONGEST_TAIL: usize = 64;

/// Working memory for [`Kind::min_marginal`].
pub(crate) struct Buffers<'a, T> {
    /// The result. It has room for the most labels, in whole blocks.
    pub out: &'a mut [T],
    /// At least three times as long; see `Scratch::carve`.
    pub values: &'a mut [T],
    /// Two for each member.
    pub counters: &'a mut [u32],
}

pub(crate) trait Kind<T: Real>: Sync {
    /// Refuses a scope that does not suit the factor. `counts` are its variables' label counts.
    fn check(
        &self,
        _: &Variables,
        _: &Tables<T>,
        _: &Potential<T>,
        counts: &mut dyn Iterator<Item = usize>,
    ) -> Result<()> {
        require(counts.count() == 2, ErrorKind::Argument, cause!("this kind of factor takes two variables"))
    }

    /// Covers every entry. `largest` is the most labels in the scope.
    fn summary(&self, tables: &Tables<T>, potential: &Potential<T>, largest: usize) -> Summary<T>;

    /// The cost before the weight. `labels` has a label for each variable of the graph.
    fn entry(&self, view: &View<T>, labels: &[u16]) -> T;

    /// For each label of the `target` member, writes to `buffers.out` the least of the weighted cost
    /// minus the other members' inputs. Returns the work done.
    ///
    /// The bound relies on each result being the least, over tuples, of a sum of those terms that
    /// is rounded at most [`Self::roundings`] times. So no term may be added and taken off again.
    fn min_marginal(
        &self,
        view: &View<T>,
        target: usize,
        inputs: Inputs<T>,
        buffers: &mut Buffers<T>,
    ) -> usize;

    fn roundings(&self, view: &View<T>) -> usize {
        view.members.len() + 1
    }

    /// Adds to `out` the cost of each label of the `target` member, with the others at `labels`.
    fn add_column(&self, view: &View<T>, target: usize, labels: &mut [u16], out: &mut [T]) {
        let variable = view.members.at(target).variable as usize;
        let kept = labels.at(variable);
        for (label, out) in out.iter_mut().enumerate() {
            labels.set(variable, label as u16);
            *out += weighted(view.factor.weight, self.entry(view, labels));
        }
        labels.set(variable, kept);
    }

    /// Removes the labels that no finite tuple supports. If the last revision was before only the
    /// `changed` member lost labels, that member has none to lose. Returns the work done.
    fn revise(
        &self,
        view: &View<T>,
        changed: usize,
        domains: &mut Domains,
        copy: &mut [T],
        buffers: &mut Buffers<T>,
    ) -> usize {
        view.revise_by_messages(changed, domains, copy, buffers)
    }

    /// The table of a dense factor, for code that would otherwise ask for each entry.
    fn dense<'m>(&self, _: &View<'m, '_, T>) -> Option<&'m [T]> {
        None
    }

    /// Whether every entry is `[a != b]`, for the same purpose.
    fn is_potts(&self) -> bool {
        false
    }

    /// A form that stays small where a table of every tuple would not. The dump uses it for any large
    /// factor, and the search for a factor over choices, which must have one.
    fn automaton(&self) -> Option<&dyn Automaton<T>> {
        None
    }
}

/// A factor that reads its members one at a time, from state 0, and has its cost in the last state.
///
/// Over choices, the order of reading must not matter, and no more than one may be taken.
pub(crate) trait Automaton<T: Real> {
    fn states(&self, view: &View<T>) -> usize;

    /// The state after the member at `position` takes `label`. Any past the last state is forbidden.
    fn next(&self, view: &View<T>, position: usize, state: usize, label: u16) -> usize;

    /// The cost before the weight.
    fn final_cost(&self, view: &View<T>, state: usize) -> T;
}

impl<'m, 'a, T: Real> View<'m, 'a, T> {
    #[inline(always)]
    pub fn kind(&self) -> &'static dyn Kind<T> {
        *self.factor.kind
    }

    pub fn entry(&self, labels: &[u16]) -> T {
        self.kind().entry(self, labels)
    }

    /// How many tuples its scope has. A huge number saturates.
    pub fn scope_size(&self) -> usize {
        self.members.iter().map(|member| member.length()).fold(1, usize::saturating_mul)
    }

    pub fn is_over_choices(&self) -> bool {
        self.members.first().is_some_and(|member| member.is(role::CHOICE))
    }

    /// For a factor over choices, the cost of taking none: 0 or `+inf`.
    pub fn cost_of_none(&self) -> T {
        self.kind().automaton().or_fault().map_or(T::ZERO, |automaton| automaton.final_cost(self, 0))
    }

    pub fn summary(&self) -> Summary<T> {
        let Factor { kind, table, truncate, .. } = *self.factor;
        let largest = self.members.iter().map(|member| member.length()).max().unwrap_or(1);
        self.kind().summary(self.tables, &Potential { kind, table, truncate }, largest)
    }

    #[inline(always)]
    pub fn table(&self) -> Option<&'m Table<'a, T>> {
        self.tables.records.get(self.factor.table as usize).or_fault().ok()
    }

    /// The labels of an edge's two variables.
    #[inline(always)]
    pub fn pair(&self, labels: &[u16]) -> [usize; 2] {
        let label = |position| labels.at(self.members.at(position).variable as usize).into();
        [label(0), label(1)]
    }

    /// An edge's `target` member, and its other one.
    #[inline(always)]
    pub fn ends(&self, target: usize) -> (Member, Member) {
        (self.members.at(target), self.members.at(target ^ 1))
    }

    pub fn revise_by_messages(
        &self,
        changed: usize,
        domains: &mut Domains,
        copy: &mut [T],
        buffers: &mut Buffers<T>,
    ) -> usize {
        let mut work = 0;
        for (target, &member) in self.members.iter().enumerate().filter(|&(target, _)| target != changed) {
            // With every variable assigned, one of them must still be looked at.
            let variable = member.variable as usize;
            if work > 0 && domains.count(variable) == 1 {
                continue;
            }
            work += 1 + self.kind().min_marginal(
                self,
                target,
                self.restrict(target, None, domains, copy),
                buffers,
            );
            for (label, &cost) in span(buffers.out, 0, member.length()).iter().enumerate() {
                if cost == T::INFINITY {
                    domains.remove(self.variables, variable, label);
                }
            }
        }
        work
    }

    /// Inputs that give the `source` member its `costs`, and hold the others at `labels`.
    pub fn hold<'c>(
        &self,
        target: usize,
        source: usize,
        costs: &[T],
        labels: &[u16],
        copy: &'c mut [T],
    ) -> Inputs<'c, T> {
        let base = self.members.first().map_or(0, |first| first.message);
        for (position, &member) in self.members.iter().enumerate() {
            let out = span_mut(copy, (member.message - base) as usize, member.length());
            if position == source {
                update(out, costs, |_, cost| -cost);
            } else if position != target {
                out.fill(T::NEG_INFINITY);
                out.set(labels.at(member.variable as usize).into(), T::ZERO);
            }
        }
        Inputs { values: copy, base }
    }

    /// A copy of the `messages`, or of zeros, in which only the labels in `domains` are left.
    pub fn restrict<'c>(
        &self,
        target: usize,
        messages: Option<&[T]>,
        domains: &Domains,
        copy: &'c mut [T],
    ) -> Inputs<'c, T> {
        let base = self.members.first().map_or(0, |first| first.message);
        for (_, &member) in self.members.iter().enumerate().filter(|&(position, _)| position != target) {
            let given = messages.map(|messages| member.of(messages));
            let allowed = domains.allowed(self.variables, member.variable as usize);
            let out = span_mut(copy, (member.message - base) as usize, member.length());
            for (index, out) in out.iter_mut().enumerate() {
                let value = given.map_or(T::ZERO, |given| given.at(index));
                *out = if allowed(member.first_label() + index) { value } else { T::NEG_INFINITY };
            }
        }
        Inputs { values: copy, base }
    }
}

struct Vacant;

impl<T: Real> Kind<T> for Vacant {
    fn summary(&self, _: &Tables<T>, _: &Potential<T>, _: usize) -> Summary<T> {
        broken(Summary::NOTHING)
    }

    fn entry(&self, _: &View<T>, _: &[u16]) -> T {
        broken(T::ZERO)
    }

    fn min_marginal(&self, _: &View<T>, _: usize, _: Inputs<T>, _: &mut Buffers<T>) -> usize {
        broken(0)
    }
}
