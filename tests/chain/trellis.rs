//! Random chains in every layout, whose frames may differ, and all their paths.

use cutplane::Real;
use cutplane::chain::{self, Layout, Spec};

use crate::problem::exact;
use crate::random::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Dense,
    Banded(u16, u16),
    Sparse,
}

/// A table as the library takes it, and as a plain list of `(from, to, cost)`.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub stored: Vec<f64>,
    pub pairs: Vec<[u16; 2]>,
    pub listed: Vec<(usize, usize, f64)>,
}

impl Table {
    fn random(
        random: &mut Random,
        kind: Kind,
        [rows, columns]: [usize; 2],
        draw: &impl Fn(&mut Random) -> f64,
    ) -> Self {
        let places: Vec<(usize, usize)> = match kind {
            Kind::Dense => (0..rows * columns).map(|index| (index / columns, index % columns)).collect(),
            Kind::Banded(below, above) => (0..rows * usize::from(below + above + 1))
                .map(|index| (index % rows, (index % rows + index / rows).wrapping_sub(below.into())))
                .collect(),
            // They are in no order, and some are listed twice.
            Kind::Sparse => (0..(3 * rows * columns / 2).min(5 * rows))
                .map(|_| (random.below(rows), random.below(columns)))
                .collect(),
        };
        let mut table = Self::default();
        for (from, to) in places {
            let cost = if to < columns { draw(random) } else { f64::NAN };
            table.stored.push(cost);
            table.pairs.push([from as u16, to as u16]);
            table.listed.extend((to < columns).then_some((from, to, cost)));
        }
        table
    }

    fn between(&self, from: u16, to: u16) -> impl Iterator<Item = f64> {
        self.listed
            .iter()
            .filter(move |entry| (entry.0, entry.1) == (from.into(), to.into()))
            .map(|entry| entry.2)
    }
}

#[derive(Clone, Debug)]
pub struct Trellis {
    pub labels: usize,
    pub kind: Kind,
    pub per_step: bool,
    pub start: Vec<f64>,
    pub costs: Vec<Vec<f64>>,
    /// The table that leads to each frame. The first serves only as the shared one.
    pub tables: Vec<Table>,
}

pub fn narrow<T: Real>(costs: &[f64]) -> Vec<T> {
    costs.iter().map(|&cost| T::narrow(cost)).collect()
}

impl Trellis {
    pub fn random(
        random: &mut Random,
        [labels, frames]: [usize; 2],
        forbidden: f64,
        cost: fn(&mut Random) -> f64,
    ) -> Self {
        let band = Kind::Banded(random.below(3) as u16, random.below(5) as u16);
        let (kind, per_step) =
            (random.pick(&[Kind::Dense, Kind::Dense, band, Kind::Sparse]), random.chance(0.7));
        let draw = |random: &mut Random| if random.chance(forbidden) { f64::INFINITY } else { cost(random) };
        let varies = per_step && random.chance(0.7);
        let counts: Vec<_> =
            (0..frames).map(|_| if varies { 1 + random.below(labels) } else { labels }).collect();
        let mut tables = vec![Table::random(random, kind, [labels; 2], &draw); frames.max(1)];
        for frame in (1..frames).filter(|_| per_step) {
            tables[frame] = Table::random(random, kind, [counts[frame - 1], counts[frame]], &draw);
        }
        let mut row = |count: usize| (0..count).map(|_| draw(random)).collect();
        Self {
            labels,
            kind,
            per_step,
            start: row(labels),
            costs: counts.into_iter().map(row).collect(),
            tables,
        }
    }

    pub fn frames(&self) -> usize {
        self.costs.len()
    }

    pub fn prefix(&self, frames: usize) -> Self {
        Self {
            costs: self.costs[..frames].to_vec(),
            tables: self.tables[..frames.max(1)].to_vec(),
            ..self.clone()
        }
    }

    pub fn layout<'a>(&self, pairs: &'a [[u16; 2]]) -> Layout<'a> {
        match self.kind {
            Kind::Dense => Layout::Dense,
            Kind::Banded(below, above) => Layout::Banded { below, above },
            Kind::Sparse => Layout::Sparse(pairs),
        }
    }

    /// Calls `solve` with the spec and the costs.
    pub fn with<T: Real, R>(&self, solve: impl FnOnce(&Spec<T>, &[T]) -> R) -> R {
        let tables = if self.per_step { &self.tables[1..] } else { &self.tables[..1] };
        let transitions: Vec<T> = tables.iter().flat_map(|table| narrow(&table.stored)).collect();
        let pairs: Vec<_> = tables.iter().flat_map(|table| table.pairs.clone()).collect();
        let entries: Vec<_> = tables.iter().map(|table| table.pairs.len() as u32).collect();
        let candidates: Vec<_> = self.costs.iter().map(|costs| costs.len() as u16).collect();
        let start = narrow(&self.start);
        let mut spec = match self.per_step {
            true => Spec::per_step(self.labels, &transitions).entries(&entries),
            false => Spec::new(self.labels, &transitions),
        };
        if self.costs.iter().any(|costs| costs.len() != self.labels) {
            spec = spec.candidates(&candidates);
        }
        solve(&spec.start(&start).layout(self.layout(&pairs)), &narrow(&self.costs.concat()))
    }

    pub fn decode<T: Real>(&self) -> (Vec<u16>, cutplane::Report) {
        self.with::<T, _>(|spec, costs| {
            let (mut path, bytes) =
                (vec![u16::MAX; self.frames()], chain::bytes(spec, self.frames()).unwrap());
            let report = chain::decode(spec, costs, &mut path, &mut vec![0xff; bytes + 1][1..]).unwrap();
            (path, report)
        })
    }

    /// The ways into the label that `path` has in `frame`.
    pub fn entries(&self, path: &[u16], frame: usize) -> Vec<f64> {
        match frame {
            0 => vec![self.start[usize::from(path[0])]],
            _ => self.tables[frame].between(path[frame - 1], path[frame]).collect(),
        }
    }

    pub fn cost_of(&self, path: &[u16]) -> Option<i128> {
        let entry = |frame| self.entries(path, frame).into_iter().filter_map(exact).min();
        (0..path.len())
            .map(|frame| Some(entry(frame)? + exact(self.costs[frame][usize::from(path[frame])])?))
            .sum()
    }

    /// Every allowed path, by its cost, and then with the last frame as the highest digit.
    pub fn paths(&self) -> Vec<(i128, Vec<u16>)> {
        let path = |mut number: usize| -> Vec<u16> {
            let digit = |costs: &Vec<f64>| {
                let digit = number % costs.len();
                number /= costs.len();
                digit as u16
            };
            self.costs.iter().map(digit).collect()
        };
        let all = (0..self.costs.iter().map(Vec::len).product()).map(path);
        let mut paths: Vec<_> = all.filter_map(|path| Some((self.cost_of(&path)?, path))).collect();
        paths.sort_by_key(|(cost, _)| *cost);
        paths
    }

    /// The `k` least costs of paths, by a backward recursion in integers, for chains too large to enumerate.
    pub fn least_costs(&self, k: usize) -> Vec<i128> {
        let merge = |terms: &mut dyn Iterator<Item = (f64, f64, &Vec<i128>)>| {
            let allowed =
                terms.filter_map(|(entry, cost, ahead)| Some((exact(entry)? + exact(cost)?, ahead)));
            let mut sums: Vec<_> =
                allowed.flat_map(|(step, ahead)| ahead.iter().map(move |rest| step + rest)).collect();
            sums.sort_unstable();
            sums.truncate(k);
            sums
        };
        let mut ahead = vec![vec![0]; self.labels];
        for frame in (1..self.frames()).rev() {
            let mut listed = self.tables[frame].listed.clone();
            listed.sort_by(|a, b| a.partial_cmp(b).unwrap());
            listed.dedup_by_key(|entry| (entry.0, entry.1));
            let row = |from| {
                let leaving = listed.iter().filter(|entry| entry.0 == from);
                merge(&mut leaving.map(|&(_, to, entry)| (entry, self.costs[frame][to], &ahead[to])))
            };
            ahead = (0..self.costs[frame - 1].len()).map(row).collect();
        }
        merge(
            &mut self.costs[0]
                .iter()
                .enumerate()
                .map(|(label, &cost)| (self.start[label], cost, &ahead[label])),
        )
    }
}
