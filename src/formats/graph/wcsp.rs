//! WCSP: a header, label counts, then cost functions that list tuples and have a default.

use core::ops::Range;
use std::collections::{BTreeMap, HashMap};
use std::vec::Vec;

use super::entries::{MIXER, narrow};
use super::lexer::words::Words;
use super::limits::{MAX_COSTS, MAX_PARTS};
use super::model::{Factor, GraphFile, Table};
use super::scopes::{MAX_ARITY, Scopes, no_such_state};
use crate::formats::error::Outcome;
use crate::numeric::real::Real;

/// A table is dense if it lists at least one in this many of its tuples,
const DENSE_SHARE: usize = 8;
/// or if it is this small, while the model is small too.
const SMALL_TABLE: usize = 1 << 14;
const SMALL_MODEL: usize = 1 << 24;

struct Reader<'w, T: Real> {
    words: &'w mut Words,
    model: GraphFile<T>,
    /// The factors whose tables later ones may name.
    shared: Vec<usize>,
    /// A dense table for each hash of its listed tuples. Files repeat tables without sharing them.
    seen: HashMap<u64, usize>,
    /// The label counts of the scope being read.
    sizes: Vec<usize>,
    tuple_labels: usize,
}

pub(super) fn read<T: Real>(words: &mut Words) -> Outcome<GraphFile<T>> {
    let variables = words.next_count_up_to(MAX_PARTS, "the number of variables, after a name of one word")?;
    words.next_count("the largest number of states")?;
    let functions = words.next_count_up_to(MAX_PARTS, "the number of cost functions")?;
    words.expect("the upper bound")?;
    let ceiling = words.number().filter(|&bound| bound >= 0.0);
    let mut model = GraphFile::EMPTY;
    model.ceiling = ceiling.ok_or_else(|| words.unexpected("an upper bound of 0 or more"))?;
    let mut scopes = Scopes::read_sizes(words, &mut model, variables)?;

    // A guess that spares most files a move; room that is not touched costs nothing.
    let largest = model.sizes.iter().max().map_or(0, |&size| usize::from(size));
    model.costs.reserve(functions.saturating_mul(largest * largest).min(SMALL_MODEL), words)?;

    let mut reader =
        Reader { words, model, shared: Vec::new(), seen: HashMap::new(), sizes: Vec::new(), tuple_labels: 0 };
    (0..functions).try_for_each(|_| reader.read_function(&mut scopes))?;
    if reader.words.advance()? {
        return Err(reader.words.unexpected("the end of the file after the last cost function"));
    }
    Ok(reader.model)
}

impl<T: Real> Reader<'_, T> {
    fn read_function(&mut self, scopes: &mut Scopes) -> Outcome {
        let (arity, is_shared) = self.read_signed("the arity of a cost function")?;
        if arity > MAX_ARITY {
            return Err(self.words.fault(format_args!("the arity is {arity}, and the limit is {MAX_ARITY}")));
        }
        let members = scopes.read(self.words, &mut self.model, arity)?;
        self.words.expect("a default cost")?;
        if self.words.is("-1") {
            self.words.expect("the name of a global cost function")?;
            let name = self.words.quoted();
            return Err(self
                .words
                .fault(format_args!("the global cost function {name} is not supported: only tables are")));
        }
        let default = self.cost()?;
        let table = match self.read_signed("the number of tuples")? {
            (number, true) => self.find_shared(number, &members)?,
            (listed, false) => self.read_table(&members, listed, default)?,
        };
        if is_shared {
            self.shared.push(self.model.factors.len());
        }
        self.model.factors.push(Factor { members, table });
        Ok(())
    }

    /// The size of the next integer, and whether it is negative.
    fn read_signed(&mut self, what: &str) -> Outcome<(usize, bool)> {
        self.words.expect(what)?;
        match self.words.bytes() {
            [b'-', ..] => self.words.integer(what).map(|value| (value.unsigned_abs(), value < 0)),
            _ => Ok((self.words.count(what)?, false)),
        }
    }

    fn find_shared(&self, number: usize, members: &Range<usize>) -> Outcome<usize> {
        let Some(first) = self.shared.get(number - 1).map(|&factor| &self.model.factors[factor]) else {
            let known = self.shared.len();
            return Err(self
                .words
                .fault(format_args!("there is no shared table {number}: {known} came before")));
        };
        if !self.model.sizes_in(&first.members).eq(self.model.sizes_in(members)) {
            return Err(self
                .words
                .fault(format_args!("shared table {number} is for variables with other numbers of states")));
        }
        Ok(first.table)
    }

    /// Returns the table's number.
    fn read_table(&mut self, members: &Range<usize>, listed: usize, default: T) -> Outcome<usize> {
        self.words.require_room(listed, "tuples")?;
        let (start, size) = (self.model.costs.len(), self.model.tuples_in(members));
        let is_small = size <= SMALL_TABLE && start <= SMALL_MODEL;
        if members.len() > 1 && !is_small && size / DENSE_SHARE > listed {
            return self.read_sparse(members, listed, default).map(|table| self.push(table));
        }
        self.model.costs.grow(size, self.words)?.fill(default);
        let hash = self.read_dense(members, listed, start)? ^ default.wide().to_bits() ^ size as u64;
        let GraphFile { tables, costs, .. } = &mut self.model;
        let number = *self.seen.entry(hash).or_insert(tables.len());
        if matches!(tables.get(number), Some(Table::Dense(earlier)) if costs[earlier.clone()] == costs[start..])
        {
            costs.truncate(start);
            return Ok(number);
        }
        Ok(self.push(Table::Dense(start..start + size)))
    }

    /// Puts tuples in the table at `start`, and returns a hash of them.
    fn read_dense(&mut self, members: &Range<usize>, listed: usize, start: usize) -> Outcome<u64> {
        self.sizes.clear();
        self.sizes.extend(self.model.sizes_in(members));
        let (ceiling, mut left, mut hash) = (self.model.ceiling, listed, 0u64);
        let mut put = |table: &mut [T], index: usize, cost: T| {
            table[index] = cost;
            hash = (hash.rotate_left(23) ^ cost.wide().to_bits() ^ index as u64).wrapping_mul(MIXER);
        };
        loop {
            let (sizes, table) = (self.sizes.as_slice(), &mut self.model.costs[start..]);
            left -= self.words.take_rows(sizes.len() + 1, left, |_, row| {
                let mut index = 0;
                for (position, &states) in sizes.iter().enumerate() {
                    let state = row.word(position).digits()? as usize;
                    index = index * states + (state < states).then_some(state)?;
                }
                let cost = f64::from(row.word(sizes.len()).digits()?);
                put(table, index, if cost < ceiling { T::narrow(cost) } else { T::INFINITY });
                Some(())
            });
            if left == 0 {
                return Ok(hash);
            }
            // This tuple is split between chunks, spelled another way, or wrong.
            let mut index = 0;
            for member in members.clone() {
                let (state, states) = self.read_state(member)?;
                index = index * states + state;
            }
            self.words.expect("a tuple's cost")?;
            let cost = self.cost()?;
            put(&mut self.model.costs[start..], index, cost);
            left -= 1;
        }
    }

    fn push(&mut self, table: Table<T>) -> usize {
        self.model.tables.push(table);
        self.model.tables.len() - 1
    }

    fn read_sparse(&mut self, members: &Range<usize>, listed: usize, default: T) -> Outcome<Table<T>> {
        self.tuple_labels = self.tuple_labels.saturating_add(listed.saturating_mul(members.len()));
        if self.tuple_labels > MAX_COSTS {
            return Err(self
                .words
                .fault(format_args!("the tuples have more than {MAX_COSTS} states together")));
        }
        // As in a dense table, the last cost of a tuple counts.
        let mut rows = BTreeMap::new();
        for _ in 0..listed {
            let states = members.clone().map(|member| Ok(self.read_state(member)?.0 as u16));
            let tuple = states.collect::<Outcome<Vec<u16>>>()?;
            self.words.expect("a tuple's cost")?;
            rows.insert(tuple, self.cost()?);
        }
        let start = self.model.costs.len();
        let stored = self.model.costs.grow(rows.len(), self.words)?;
        stored.iter_mut().zip(rows.values()).for_each(|(slot, &cost)| *slot = cost);
        let costs = start..start + rows.len();
        Ok(Table::Sparse {
            arity: members.len(),
            tuples: rows.into_keys().flatten().collect(),
            costs,
            default,
        })
    }

    /// The next state of a tuple, and how many its variable has.
    fn read_state(&mut self, member: usize) -> Outcome<(usize, usize)> {
        let variable = self.model.members[member] as usize;
        let (state, states) =
            (self.words.next_count("a state of a tuple")?, self.model.sizes[variable].into());
        if state >= states {
            return Err(self.words.fault(no_such_state(variable, state, states)));
        }
        Ok((state, states))
    }

    fn cost(&self) -> Outcome<T> {
        let cost = self.words.number().filter(|&cost| cost >= 0.0);
        let cost = cost.ok_or_else(|| self.words.unexpected("a cost of 0 or more"))?;
        narrow(self.words, if cost < self.model.ceiling { cost } else { f64::INFINITY })
    }
}
