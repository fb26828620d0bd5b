//! Small random models, described apart from the library, and their optima by brute force.

use cutplane::graph::{Choice, Graph, Potential, Spec};
use cutplane::{Real, Report, Status};

use crate::random::Random;

pub const INFINITY: f64 = f64::INFINITY;

#[derive(Clone, Debug)]
pub enum Kind {
    Dense(Vec<f64>),
    Sparse {
        tuples: Vec<Vec<u16>>,
        costs: Vec<f64>,
        default: f64,
    },
    Potts,
    Linear(f64),
    Quadratic(f64),
    IdPotts,
    /// The label of each variable of the scope, which may repeat a variable.
    Choices {
        labels: Vec<u16>,
        exactly: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Factor {
    pub scope: Vec<u32>,
    pub kind: Kind,
    pub weight: f64,
}

/// Every number in it is an `f32`, so both precisions solve the same problem.
#[derive(Clone, Debug, Default)]
pub struct Problem {
    pub costs: Vec<Vec<f64>>,
    pub ids: Vec<Vec<u32>>,
    pub clamps: Vec<(u32, u32)>,
    pub factors: Vec<Factor>,
    pub ceiling: Option<f64>,
}

/// How the costs of one problem are drawn.
#[derive(Clone, Copy)]
pub struct Style {
    pub whole: bool,
    pub scale: f64,
    pub forbidden: f64,
    /// What stands for a forbidden state.
    pub wall: f64,
}

impl Style {
    pub const PLAIN: Self = Self { whole: false, scale: 1.0, forbidden: 0.0, wall: INFINITY };

    pub fn random(random: &mut Random) -> Self {
        Self {
            whole: random.chance(0.4),
            scale: random.pick(&[1.0, 1.0, 1.0, 1e-7, 1e9]),
            forbidden: random.pick(&[0.0, 0.0, 0.1, 0.3]),
            wall: random.pick(&[INFINITY, INFINITY, INFINITY, 1e20]),
        }
    }

    pub fn finite(self, random: &mut Random) -> f64 {
        let value = if self.whole { random.below(4) as f64 - 1.0 } else { random.unit() * 4.0 - 1.0 };
        f64::from((value * self.scale) as f32)
    }

    pub fn cost(self, random: &mut Random) -> f64 {
        if random.chance(self.forbidden) { f64::from(self.wall as f32) } else { self.finite(random) }
    }

    pub fn costs(self, random: &mut Random, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.cost(random)).collect()
    }
}

pub const KINDS: usize = 7;

impl Problem {
    pub fn variables(random: &mut Random, style: Style, count: usize, max_labels: usize) -> Self {
        let sizes: Vec<_> = (0..count)
            .map(|_| max_labels - random.below(max_labels) / 2 - usize::from(random.chance(0.1)))
            .collect();
        let lighter = Style { forbidden: style.forbidden / 3.0, ..style };
        let costs: Vec<_> = sizes.iter().map(|&size| lighter.costs(random, size.max(1))).collect();
        let ids = costs.iter().map(|row| distinct(random, row.len(), row.len() + 2)).collect();
        Self { costs, ids, ..Self::default() }
    }

    /// Any mixture of kinds, scopes, clamps and ceilings.
    pub fn random(random: &mut Random) -> Self {
        let (style, count) = (Style::random(random), 2 + random.below(5));
        let max_labels = if count <= 3 { random.pick(&[3, 9, 18]) } else { random.pick(&[2, 3, 4]) };
        let mut problem = Self::variables(random, style, count, max_labels);
        let only = random.chance(0.5).then(|| random.below(KINDS));
        for _ in 0..random.below(3 * count) {
            let (kind, arity) =
                (only.unwrap_or_else(|| random.below(KINDS)), random.pick(&[0, 1, 2, 2, 2, 2, 3, 3, 4]));
            let scope = distinct(random, if (2..6).contains(&kind) { 2 } else { arity.min(count) }, count);
            problem.add_random(random, style, kind, scope);
        }
        if random.chance(0.2) {
            let variable = random.below(count);
            problem.clamps.push((variable as u32, random.below(problem.costs[variable].len()) as u32));
        }
        problem.ceiling = random.chance(0.1).then(|| (random.below(8) as f64 - 2.0) * style.scale);
        problem
    }

    /// Dense tables on most pairs, so that the relaxation is often loose.
    pub fn frustrated(random: &mut Random) -> Self {
        let (style, count) = (Style::random(random), 4 + random.below(5));
        let weak = Style { scale: if style.whole { style.scale } else { style.scale / 8.0 }, ..style };
        let max_labels = if count > 6 { 2 } else { random.pick(&[2, 3, 4]) };
        let mut problem = Self::variables(random, weak, count, max_labels);
        let style = Style { forbidden: style.forbidden / 2.0, ..style };
        for second in 0..count as u32 {
            for first in 0..second {
                if random.chance(0.7) {
                    problem.add_random(random, style, 0, vec![first, second]);
                }
            }
        }
        for _ in 0..random.below(4) {
            let (kind, scope) = (random.pick(&[0, 0, 1, 6]), distinct(random, 3, count));
            problem.add_random(random, style, kind, scope);
        }
        problem
    }

    /// Factors of every kind that form no cycle, over shuffled variables.
    pub fn forest(random: &mut Random) -> Self {
        let (style, count) = (Style::random(random), 1 + random.below(7));
        let mut problem = Self::variables(random, style, count, 4);
        let (order, mut joined) = (distinct(random, count, count), 1);
        while joined < count {
            let kind = random.below(KINDS);
            let children = if (2..6).contains(&kind) { 1 } else { (1 + random.below(3)).min(count - joined) };
            let mut scope = order[joined..joined + children].to_vec();
            scope.insert(random.below(children + 1), order[random.below(joined)]);
            joined += children;
            if random.chance(0.9) {
                problem.add_factor(random, style, kind, scope);
            }
        }
        problem
    }

    pub fn add_random(&mut self, random: &mut Random, style: Style, kind: usize, scope: Vec<u32>) {
        if kind == 1 && scope.is_empty() {
            return;
        }
        self.add_factor(random, style, kind, scope);
        // A variable may have two choices in one factor.
        if let Some(Factor { scope, kind: Kind::Choices { labels, .. }, .. }) = self.factors.last_mut()
            && let (Some(&variable), Some(&label @ 1..)) = (scope.first(), labels.first())
            && random.chance(0.3)
        {
            scope.push(variable);
            labels.push(label - 1);
        }
    }

    pub fn add_factor(&mut self, random: &mut Random, style: Style, kind: usize, scope: Vec<u32>) {
        let sizes: Vec<_> = scope.iter().map(|&variable| self.costs[variable as usize].len()).collect();
        let truncate = random.pick(&[0.0, 1.0, 1.5, 2.0, 3.0, 14.0, INFINITY]);
        let plain = style.wall < INFINITY || random.chance(0.6);
        let weight = match kind {
            0 | 1 if plain => 1.0,
            0 | 1 => random.pick(&[0.0, -1.0, 2.0, 0.375]),
            _ => style.finite(random),
        };
        let kind = match kind {
            0 => Kind::Dense(style.costs(random, sizes.iter().product())),
            1 => {
                let share = random.pick(&[0.0, 0.2, 0.7, 1.0]);
                let mut tuples: Vec<_> = labellings(&sizes).filter(|_| random.chance(share)).collect();
                tuples.reverse();
                Kind::Sparse { costs: style.costs(random, tuples.len()), tuples, default: style.cost(random) }
            }
            2 => Kind::Potts,
            3 => Kind::Linear(truncate),
            4 => Kind::Quadratic(truncate),
            5 => Kind::IdPotts,
            _ => Kind::Choices {
                labels: sizes.iter().map(|&size| random.below(size) as u16).collect(),
                exactly: random.chance(0.3),
            },
        };
        self.factors.push(Factor { scope, kind, weight });
    }

    /// Whether a huge finite cost stands in for infinity.
    pub fn has_walls(&self) -> bool {
        format!("{self:?}").contains("e20")
    }

    pub fn sizes(&self) -> Vec<usize> {
        self.costs.iter().map(Vec::len).collect()
    }

    /// The total, and the sum of the sizes of its terms.
    pub fn energy(&self, labels: &[u16]) -> (f64, f64) {
        let unaries = self.costs.iter().zip(labels).map(|(row, &label)| row[usize::from(label)]);
        let terms = unaries.chain(self.factors.iter().map(|factor| self.cost_of(factor, labels)));
        let (total, size) = terms.fold((0.0, 0.0), |(total, size), term| (total + term, size + term.abs()));
        let is_clamped =
            self.clamps.iter().all(|&(variable, label)| u32::from(labels[variable as usize]) == label);
        (if is_clamped && total < self.ceiling.unwrap_or(INFINITY) { total } else { INFINITY }, size)
    }

    pub fn cost_of(&self, factor: &Factor, labels: &[u16]) -> f64 {
        let own = || factor.scope.iter().map(|&variable| labels[variable as usize]);
        let label = |position: usize| usize::from(labels[factor.scope[position] as usize]);
        let distance = || label(0).abs_diff(label(1)) as f64;
        let id = |position: usize| self.ids[factor.scope[position] as usize][label(position)];
        let entry = match &factor.kind {
            Kind::Dense(costs) => {
                let sizes = factor.scope.iter().map(|&variable| self.costs[variable as usize].len());
                costs[sizes.zip(own()).fold(0, |index, (size, label)| index * size + usize::from(label))]
            }
            Kind::Sparse { tuples, costs, default } => tuples
                .iter()
                .position(|tuple| own().eq(tuple.iter().copied()))
                .map_or(*default, |index| costs[index]),
            Kind::Potts => distance().min(1.0),
            Kind::Linear(truncate) => distance().min(*truncate),
            Kind::Quadratic(truncate) => distance().min(*truncate).powi(2),
            Kind::IdPotts => f64::from(u8::from(id(0) != id(1))),
            Kind::Choices { labels, exactly } => match own().zip(labels).filter(|&(a, &b)| a == b).count() {
                0 if !exactly => 0.0,
                1 => 0.0,
                _ => INFINITY,
            },
        };
        if entry == INFINITY { entry } else { factor.weight * entry }
    }

    pub fn optimum(&self) -> f64 {
        labellings(&self.sizes()).map(|labels| self.energy(&labels).0).fold(INFINITY, f64::min)
    }

    /// Exactly the capacities that it needs.
    pub fn spec(&self, lean: bool) -> Spec {
        let sizes = self.sizes();
        let mut spec = Spec::new(sizes.len(), sizes.iter().copied().max().unwrap_or(1)).label_ids();
        (spec.lean, spec.labels) = (lean, sizes.iter().sum());
        for Factor { scope, kind, .. } in &self.factors {
            let (before, own) = (spec.messages, scope.iter().map(|&variable| sizes[variable as usize]));
            spec = match kind {
                Kind::Choices { .. } => {
                    spec = spec.choices(1, scope.len());
                    continue;
                }
                Kind::Dense(costs) => spec.tables(1, costs.len()),
                Kind::Sparse { tuples, .. } => spec.sparse_tables(1, scope.len(), tuples.len()),
                _ => spec,
            }
            .factors(1, scope.len());
            spec.messages = before + if lean && scope.len() == 2 { own.max().unwrap() } else { own.sum() };
        }
        spec
    }

    /// Builds it in `memory`, which is filled with rubbish and given `spare` bytes to spare.
    pub fn build<'a, T: Real>(&self, memory: &'a mut Vec<u8>, lean: bool, spare: usize) -> Graph<'a, T> {
        self.build_as(&self.spec(lean), memory, spare)
    }

    pub fn build_as<'a, T: Real>(&self, spec: &Spec, memory: &'a mut Vec<u8>, spare: usize) -> Graph<'a, T> {
        let bytes = Graph::<T>::bytes(spec).unwrap();
        assert!(bytes <= Graph::<T>::max_bytes(spec));
        *memory = vec![0xf3; bytes + spare];
        let mut graph = Graph::new(spec, memory).unwrap();
        for (costs, ids) in self.costs.iter().zip(&self.ids) {
            let variable = graph.add_variables(1, costs.len(), &narrow(costs)).unwrap();
            graph.set_label_ids(variable, ids).unwrap();
        }
        for Factor { scope, kind, weight } in &self.factors {
            let potential = match kind {
                Kind::Dense(costs) => Potential::table(graph.add_table(&narrow(costs)).unwrap()),
                Kind::Sparse { tuples, costs, default } => Potential::sparse_table(
                    graph
                        .add_sparse_table(scope.len(), &tuples.concat(), &narrow(costs), T::narrow(*default))
                        .unwrap(),
                ),
                Kind::Potts => Potential::potts(),
                Kind::Linear(truncate) => Potential::linear(T::narrow(*truncate)),
                Kind::Quadratic(truncate) => Potential::quadratic(T::narrow(*truncate)),
                Kind::IdPotts => Potential::id_potts(),
                Kind::Choices { labels, exactly } => {
                    let choice = |(&variable, &label): (&u32, &u16)| Choice { variable, label: label.into() };
                    let choices: Vec<_> = scope.iter().zip(labels).map(choice).collect();
                    if *exactly { graph.add_exactly_one(&choices) } else { graph.add_at_most_one(&choices) }
                        .unwrap();
                    continue;
                }
            };
            graph.add_factor(scope, potential, T::narrow(*weight)).unwrap();
        }
        self.clamps.iter().for_each(|&(variable, label)| graph.clamp(variable, label).unwrap());
        graph.set_ceiling(self.ceiling.unwrap_or(INFINITY)).unwrap();
        graph
    }

    /// Asserts what every report promises, given the `optimum` and the `gap` that was asked for.
    #[track_caller]
    pub fn check(&self, optimum: f64, gap: f64, report: &Report, labels: &[u16]) {
        let (energy, size) = self.energy(labels);
        // The oracle's own sums round too.
        let rounding = |size: f64| if size < INFINITY { 4e-15 * size } else { 0.0 };
        let largest = self
            .costs
            .iter()
            .flatten()
            .map(|cost| cost.abs())
            .filter(|&cost| cost < 1e19)
            .fold(0.0, f64::max);
        let context = || format!("{report:?}, labels {labels:?}, optimum {optimum}, {self:?}");
        assert!(
            energy == report.objective || (energy - report.objective).abs() <= rounding(size),
            "{}",
            context()
        );
        assert!(report.bound <= report.objective, "{}", context());
        assert!(report.bound <= optimum + rounding(optimum.abs() + largest) / 4.0, "{}", context());
        assert_eq!(report.status == Status::Infeasible, report.bound == INFINITY, "{}", context());
        if report.status == Status::Optimal {
            let near_zero =
                if report.bound <= 0.0 && 0.0 <= energy { gap * 0.1 * (size + largest) } else { 0.0 };
            let allowed = 1.01 * gap * energy.abs().max(optimum.abs()) + near_zero + rounding(size);
            assert!(energy < INFINITY && energy - optimum <= allowed, "{}", context());
        }
    }
}

pub fn narrow<T: Real>(values: &[f64]) -> Vec<T> {
    values.iter().map(|&value| T::narrow(value)).collect()
}

/// `count` different numbers under `limit`, in any order.
pub fn distinct(random: &mut Random, count: usize, limit: usize) -> Vec<u32> {
    let mut left: Vec<_> = (0..limit as u32).collect();
    (0..count).map(|_| left.swap_remove(random.below(left.len()))).collect()
}

/// Every labelling, with the last variable fastest.
pub fn labellings(sizes: &[usize]) -> impl Iterator<Item = Vec<u16>> {
    (0..sizes.iter().product()).map(move |mut index: usize| {
        let mut labels = vec![0; sizes.len()];
        for (label, &size) in labels.iter_mut().zip(sizes).rev() {
            (*label, index) = ((index % size) as u16, index / size);
        }
        labels
    })
}
