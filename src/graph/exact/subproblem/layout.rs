//! A problem in integers and dense tables, laid out in bytes so that work on it can stop and resume.
//!
//! No cost in a level is negative, so its `constant` is a bound. Costs move between tables and
//! variables in place, exactly. A label that is ruled out costs [`FORBIDDEN`].

use bytemuck::{Pod, Zeroable};

use super::cost::{FORBIDDEN, add, cheapest};
use crate::graph::exact::elimination::order::MAX_VARIABLES;
use crate::graph::exact::search::node::Node;
use crate::graph::model::variables::NONE;
use crate::memory::arena::{ALIGNMENT, Arena};
use crate::memory::slices::{Access, cast_mut, span, span_mut};
use crate::numeric::sort::{count_to_ends, take_place};
use crate::numeric::vector::copy;

/// The most variables in a table. Each has two labels or more.
pub(crate) const WIDEST: usize = 28;
/// The tables that cheap eliminations make have no more than this, on average.
pub(crate) const NARROW: usize = 6;
/// In place of the position of a level in the stack: none.
pub(crate) const NOWHERE: u64 = u64::MAX;

/// How much there is, or room for.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Shape {
    pub variables: u32,
    pub labels: u32,
    pub max_labels: u32,
    pub tables: u32,
    pub members: u32,
    pub entries: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Head {
    room: Shape,
    pub used: Shape,
    /// The bytes before the entries, which take the rest.
    fixed_bytes: u64,
    /// The room, for each variable, for the scope of the table that its elimination makes.
    width: u64,
    /// Where the level that it was made from is.
    pub parent: u64,
    pub constant: i64,
    pub node: Node,
}

impl Head {
    pub fn bytes(&self) -> usize {
        (self.fixed_bytes as usize + 8 * self.used.entries.max(1) as usize).next_multiple_of(ALIGNMENT)
    }

    /// The work of one pass over the level.
    pub fn work(&self) -> usize {
        let Shape { variables, labels, members, entries, .. } = self.used;
        entries as usize + labels as usize + 8 * (members + variables) as usize
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Variable {
    pub start: u32,
    pub labels: u32,
    /// Its number in the parent, or `NONE`.
    pub origin: u32,
    /// The first of a list of tables: those whose scope it starts, or later those of its bucket.
    pub chain: u32,
}

impl Variable {
    #[inline(always)]
    pub fn of<T>(self, array: &[T]) -> &[T] {
        span(array, self.start as usize, self.labels as usize)
    }

    #[inline(always)]
    pub fn of_mut<T>(self, array: &mut [T]) -> &mut [T] {
        span_mut(array, self.start as usize, self.labels as usize)
    }
}

/// The last variable of its scope varies fastest.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Table {
    pub start: u32,
    pub size: u32,
    pub scope: u32,
    pub arity: u32,
    pub next: u32,
}

impl Table {
    #[inline(always)]
    pub fn of(self, entries: &[i64]) -> &[i64] {
        span(entries, self.start as usize, self.size as usize)
    }

    #[inline(always)]
    pub fn of_mut(self, entries: &mut [i64]) -> &mut [i64] {
        span_mut(entries, self.start as usize, self.size as usize)
    }

    #[inline(always)]
    pub fn scope(self, scopes: &[u32]) -> &[u32] {
        span(scopes, self.scope as usize, self.arity as usize)
    }
}

/// A variable's place in a table.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    pub table: u32,
    pub stride: u32,
}

pub(crate) struct Level<'a> {
    pub head: &'a mut Head,
    pub variables: &'a mut [Variable],
    /// For each label, its cost, and the label in the parent that it stands for.
    pub costs: &'a mut [i64],
    pub origins: &'a mut [u16],
    pub tables: &'a mut [Table],
    pub scopes: &'a mut [u32],
    link_starts: &'a mut [u32],
    links: &'a mut [Link],
    /// For each variable: a labelling; its best label at its last visit, and by how much.
    pub chosen: &'a mut [u16],
    pub favourites: &'a mut [u16],
    pub margins: &'a mut [i64],
    /// For each variable, its component or its place in `order`; and its number in a child.
    pub groups: &'a mut [u32],
    pub order: &'a mut [u32],
    pub slots: &'a mut [u32],
    /// Working rows of the most labels.
    pub rows: [&'a mut [i64]; 2],
    pub entries: &'a mut [i64],
}

pub(crate) fn head(stack: &mut [u8], at: u64) -> Option<&mut Head> {
    cast_mut(stack.get_mut(at as usize..)?.get_mut(..size_of::<Head>())?).first_mut()
}

impl<'a> Level<'a> {
    /// An empty level with `room`, whose entries may take the rest of `bytes`.
    pub fn create(bytes: &'a mut [u8], room: Shape, width: usize, parent: u64) -> Option<Self> {
        *head(bytes, 0)? = Head { room, parent, width: width as u64, ..Head::zeroed() };
        Self::open(bytes)
    }

    pub fn open(bytes: &'a mut [u8]) -> Option<Self> {
        let offered = bytes.len();
        let mut arena = Arena::new(bytes);
        let head: &mut Head = arena.take(&[1]).first_mut()?;
        let Shape { variables, labels, max_labels, tables, members, .. } = head.room;
        let [variables, labels, row, tables, members] =
            [variables, labels, max_labels, tables, members].map(|count| count as usize);
        // Each variable that is eliminated makes a table.
        let (made, width) = if variables <= MAX_VARIABLES {
            (variables, (head.width as usize).min(variables / 2))
        } else {
            (0, 0)
        };
        let mut level = Self {
            head,
            variables: arena.take(&[variables]),
            costs: arena.take(&[labels]),
            origins: arena.take(&[labels]),
            tables: arena.take(&[tables + made]),
            scopes: arena.take(&[members + made * width]),
            link_starts: arena.take(&[variables + 1]),
            links: arena.take(&[members]),
            chosen: arena.take(&[variables]),
            favourites: arena.take(&[variables]),
            margins: arena.take(&[variables]),
            groups: arena.take(&[variables]),
            order: arena.take(&[variables]),
            slots: arena.take(&[variables]),
            rows: [arena.take(&[row]), arena.take(&[row])],
            entries: &mut [],
        };
        let fixed = arena.needed().ok().filter(|&needed| needed <= offered)? - (ALIGNMENT - 1);
        level.head.fixed_bytes = fixed as u64;
        let entries = ((offered - fixed) / ALIGNMENT * (ALIGNMENT / 8)).min(i32::MAX as usize);
        level.entries = cast_mut(span_mut(arena.rest(), 0, 8 * entries));
        Some(level)
    }

    pub fn count(&self) -> usize {
        self.head.used.variables as usize
    }

    pub fn variables(&self) -> &[Variable] {
        span(self.variables, 0, self.count())
    }

    pub fn tables(&self) -> &[Table] {
        span(self.tables, 0, self.head.used.tables as usize)
    }

    #[inline(always)]
    pub fn labels(&self, variable: u32) -> usize {
        self.variables.at(variable as usize).labels as usize
    }

    pub fn live(&self, variable: Variable) -> usize {
        variable.of(self.costs).iter().filter(|&&cost| cost < FORBIDDEN).count()
    }

    /// The best label of `variable` at its last visit, or another if that is ruled out.
    pub fn favourite(&self, variable: usize) -> usize {
        let (costs, label) =
            (self.variables.at(variable).of(self.costs), self.favourites.at(variable).into());
        if costs.get(label).is_some_and(|&cost| cost < FORBIDDEN) { label } else { cheapest(costs) }
    }

    /// Where the links of `variable` are; see [`Self::link`].
    #[inline(always)]
    pub fn links(&self, variable: usize) -> core::ops::Range<usize> {
        self.link_starts.at(variable) as usize..self.link_starts.at(variable + 1) as usize
    }

    /// A link's table and stride.
    #[inline(always)]
    pub fn link(&self, index: usize) -> (u32, Table, usize) {
        let Link { table, stride } = self.links.at(index);
        (table, self.tables.at(table as usize), stride as usize)
    }

    /// The tables of a list that starts at `first`, with their numbers.
    pub fn chain(&self, first: u32) -> impl Iterator<Item = (u32, Table)> + Clone {
        let at = |number: u32| self.tables.get(number as usize).map(|&table| (number, table));
        core::iter::successors(at(first), move |(_, table)| at(table.next))
    }

    /// Where the `chosen` labels are in a table, with `skipped` at label 0; and its stride.
    pub fn locate(&self, table: Table, skipped: u32) -> (usize, usize) {
        table.scope(self.scopes).iter().fold((0, 0), |(index, stride), &variable| {
            let (labels, is_skipped) = (self.labels(variable), variable == skipped);
            let label = if is_skipped { 0 } else { self.chosen.at(variable as usize).into() };
            (index * labels + label, stride * labels + usize::from(is_skipped))
        })
    }

    /// The cost of the `chosen` labels.
    pub fn energy(&self) -> i64 {
        let own = self
            .variables()
            .iter()
            .zip(&*self.chosen)
            .map(|(variable, &label)| variable.of(self.costs).at(label.into()));
        let shared = self.tables().iter().map(|&table| table.of(self.entries).at(self.locate(table, NONE).0));
        own.chain(shared).fold(self.head.constant, add)
    }

    /// Each label comes as its origin and its cost. There must be room.
    pub fn add_variable(&mut self, origin: u32, labels: impl Iterator<Item = (u16, i64)>) -> u32 {
        let used = &mut self.head.used;
        let start = used.labels;
        for (label, cost) in labels {
            self.origins.set(used.labels as usize, label);
            self.costs.set(used.labels as usize, cost);
            used.labels += 1;
        }
        self.variables.set(
            used.variables as usize,
            Variable { start, labels: used.labels - start, origin, chain: NONE },
        );
        self.favourites.set(used.variables as usize, 0);
        self.margins.set(used.variables as usize, 0);
        used.max_labels = used.max_labels.max(used.labels - start);
        used.variables += 1;
        used.variables - 1
    }

    /// A new table of arbitrary entries that is in no list, if there is room.
    pub fn add_table(&mut self, scope: &[u32]) -> Option<u32> {
        let size =
            scope.iter().try_fold(1u32, |size, &variable| size.checked_mul(self.labels(variable) as u32))?;
        let used = self.head.used;
        let table =
            Table { start: used.entries, size, scope: used.members, arity: scope.len() as u32, next: NONE };
        let entries = used.entries.checked_add(size).filter(|&end| end as usize <= self.entries.len())?;
        *self.tables.get_mut(used.tables as usize)? = table;
        copy(self.scopes.get_mut(used.members as usize..)?.get_mut(..scope.len())?, scope);
        self.head.used =
            Shape { tables: used.tables + 1, members: used.members + table.arity, entries, ..used };
        Some(used.tables)
    }

    /// Puts a table at the front of the list of `variable`.
    pub fn enlist(&mut self, number: u32, variable: u32) {
        if let Some((table, variable)) =
            self.tables.get_mut(number as usize).zip(self.variables.get_mut(variable as usize))
        {
            table.next = core::mem::replace(&mut variable.chain, number);
        }
    }

    /// The table over an ascending `scope`.
    pub fn find_table(&self, scope: &[u32]) -> Option<u32> {
        let mut tables = self.chain(self.variables.at(*scope.first()? as usize).chain);
        tables.find(|(_, table)| table.scope(self.scopes).iter().eq(scope)).map(|(number, _)| number)
    }

    /// The table over an ascending `scope`, made of zeros if there is none yet and there is room.
    pub fn table_over(&mut self, scope: &[u32]) -> Option<u32> {
        self.find_table(scope).or_else(|| {
            let has_links = self.head.used.members as usize + scope.len() <= self.links.len();
            let number = has_links.then(|| self.add_table(scope))??;
            self.tables.at(number as usize).of_mut(self.entries).fill(0);
            self.enlist(number, *scope.first()?);
            Some(number)
        })
    }

    /// Sorts the tables' members by variable. Call it after adding tables.
    pub fn relink(&mut self) {
        let Shape { variables, tables, members, .. } = self.head.used;
        let starts = span_mut(self.link_starts, 0, variables as usize + 1);
        let named = span(self.scopes, 0, members as usize).iter().map(|&variable| variable as usize);
        count_to_ends(starts, named);
        for number in (0..tables).rev() {
            let mut stride = 1;
            for &variable in self.tables.at(number as usize).scope(self.scopes).iter().rev() {
                self.links.set(take_place(starts, variable as usize), Link { table: number, stride });
                stride *= self.variables.at(variable as usize).labels;
            }
        }
    }
}
