//! The capacities of a graph.

use crate::error::{ErrorKind, Result, cause, require};
use crate::numeric::simd::Instructions;

/// The most labels that one variable may have.
pub(crate) const MAX_LABELS: usize = u16::MAX as usize - 1;
/// The limit on every other capacity.
pub(crate) const MAX_CAPACITY: usize = i32::MAX as usize;

/// What a graph must have room for.
///
/// The methods add up the totals as if every variable had the most labels. Set the fields instead
/// to save memory where the label counts differ.
///
/// ```
/// let spec = cutplane::graph::Spec::new(100, 4).edges(180).factors(20, 3).tables(1, 64);
/// assert_eq!((spec.labels, spec.factors, spec.members), (400, 200, 420));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Spec {
    /// Variables.
    pub variables: usize,
    /// The labels of the largest variable.
    pub max_labels: usize,
    /// The labels of all variables together.
    pub labels: usize,
    /// Factors of every kind.
    pub factors: usize,
    /// How many of those are at-most-one or exactly-one.
    pub choices: usize,
    /// The members of the largest factor: the variables of its scope, or its choices.
    pub arity: usize,
    /// The members of all factors together.
    pub members: usize,
    /// For each member, its variable's labels, or 1 for a choice. In a lean graph a factor over two
    /// variables counts only the larger.
    pub messages: usize,
    /// Tables: copied, borrowed or sparse.
    pub tables: usize,
    /// The costs of all copied tables, and the tuples of all sparse ones.
    pub entries: usize,
    /// The labels in the tuples of all sparse tables.
    pub tuple_labels: usize,
    /// Whether labels have global ids.
    pub label_ids: bool,
    /// Whether an edge keeps one message instead of two; see [`Spec::new_lean`].
    pub lean: bool,
    /// The vector instructions; `None` takes the fastest. The bits are the same.
    pub instructions: Option<Instructions>,
}

impl Spec {
    /// Room for variables of up to `max_labels` labels, and no factors.
    pub const fn new(variables: usize, max_labels: usize) -> Self {
        Self {
            variables,
            max_labels,
            labels: variables.saturating_mul(max_labels),
            factors: 0,
            choices: 0,
            arity: 2,
            members: 0,
            messages: 0,
            tables: 0,
            entries: 0,
            tuple_labels: 0,
            label_ids: false,
            lean: false,
            instructions: None,
        }
    }

    /// The same for a graph in about half the memory, whose only message passing is `trws`.
    pub const fn new_lean(variables: usize, max_labels: usize) -> Self {
        Self { lean: true, ..Self::new(variables, max_labels) }
    }

    /// Adds room for factors over two variables.
    pub const fn edges(self, count: usize) -> Self {
        self.factors(count, 2)
    }

    /// Adds room for factors over `arity` variables.
    pub const fn factors(self, count: usize, arity: usize) -> Self {
        let messages = if self.lean && arity == 2 { 1 } else { arity };
        self.grown(count, arity, messages.saturating_mul(self.max_labels))
    }

    /// Adds room for at-most-one or exactly-one factors of up to `members` choices each.
    pub const fn choices(self, count: usize, members: usize) -> Self {
        Self { choices: self.choices.saturating_add(count), ..self.grown(count, members, members) }
    }

    /// Adds room for dense tables of up to `entries` costs each; 0 for borrowed ones.
    pub const fn tables(self, count: usize, entries: usize) -> Self {
        Self {
            tables: self.tables.saturating_add(count),
            entries: plus(self.entries, count, entries),
            ..self
        }
    }

    /// Adds room for sparse tables of up to `tuples` tuples each.
    pub const fn sparse_tables(self, count: usize, arity: usize, tuples: usize) -> Self {
        let tuple_labels = plus(self.tuple_labels, count, tuples.saturating_mul(arity));
        Self { tuple_labels, ..self.tables(count, tuples) }
    }

    /// Adds room for a global id on every label.
    pub const fn label_ids(self) -> Self {
        Self { label_ids: true, ..self }
    }

    const fn grown(self, count: usize, members: usize, messages: usize) -> Self {
        Self {
            factors: self.factors.saturating_add(count),
            arity: if members > self.arity { members } else { self.arity },
            members: plus(self.members, count, members),
            messages: plus(self.messages, count, messages),
            ..self
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        require(
            self.max_labels <= MAX_LABELS,
            ErrorKind::Size,
            cause!("a variable may have 65534 labels at most"),
        )?;
        let totals = self.variables | self.labels | self.factors | self.choices | self.arity | self.members;
        let stores = self.messages | self.tables | self.entries | self.tuple_labels;
        require(totals | stores <= MAX_CAPACITY, ErrorKind::Size, cause!("a capacity is above 2147483647"))
    }
}

const fn plus(total: usize, count: usize, each: usize) -> usize {
    total.saturating_add(count.saturating_mul(each))
}
