//! Random grid problems, and their energy and optimum by the definition.

use cutplane::grid::{CostType, FREE, Grid, MASKED, MessageWidth, Smoothness, Spec};
use cutplane::{Budget, ErrorKind, Instructions, Plane, Report, Volume};

use crate::random::Random;

#[derive(Clone, Debug)]
pub struct Problem {
    /// Its smoothness is replaced by `table`, if there is one.
    pub spec: Spec<'static>,
    pub table: Option<Vec<f32>>,
    /// `+inf` where an integer cost is the largest and that forbids.
    pub costs: Vec<f32>,
    pub cells: Vec<u16>,
    /// A plane for each side.
    pub edge_weights: Option<Vec<Vec<f32>>>,
}

impl Problem {
    pub fn plain(spec: Spec<'static>, costs: Vec<f32>) -> Self {
        Self {
            spec,
            table: None,
            costs,
            cells: vec![FREE; spec.width * spec.height * spec.depth],
            edge_weights: None,
        }
    }

    /// Any cost type, smoothness and feature. `extreme` adds weights and costs of any size.
    pub fn random(random: &mut Random, [width, height, labels]: [usize; 3], extreme: bool) -> Self {
        Self::random_like(random, Spec::new(width, height, labels, CostType::U8), extreme)
    }

    /// The same, with the size and the neighbours of this spec.
    pub fn random_like(random: &mut Random, shape: Spec, extreme: bool) -> Self {
        let Spec { width, height, depth, labels, neighbours, .. } = shape;
        let cost_type = random.pick(&[CostType::U8, CostType::U16, CostType::F32]);
        let (scale, offset) = match cost_type {
            CostType::U8 => (random.pick(&[3.0, 60.0, 255.0]), 0.0),
            CostType::U16 => (random.pick(&[60.0, 65535.0]), 0.0),
            _ if extreme => (random.pick(&[1e-30, 1e-7, 1.0, 1e9, 1e25]), random.pick(&[0.0, -0.5, 1e3])),
            _ => (random.pick(&[1.0, 50.0]), random.pick(&[0.0, -0.2])),
        };
        let truncate = random.pick(&[0.0, 0.5, 1.0, 1.7, 2.0, 3.0, 90.0, f64::INFINITY]);
        let smoothness = random.pick(&[
            Smoothness::Potts,
            Smoothness::Linear { truncate },
            Smoothness::Quadratic { truncate },
        ]);
        let mut weight = scale * random.unit() * random.pick(&[0.05, 0.3, 0.3, 1.0, -0.3]);
        if cost_type != CostType::F32 && random.chance(0.6) {
            weight = weight.round();
        }
        if extreme && random.chance(0.5) {
            weight =
                random.pick(&[0.0, 1e-40, 1e-9, 511.0, 512.0, 4095.0, 32768.0, 1e7, 4e9, 1e15, 1e25, -1e12]);
        }
        let mut spec =
            Spec::new(width, height, labels, cost_type).smooth(smoothness, weight).volume(depth, neighbours);
        spec.messages = random.pick(&[None, None, Some(MessageWidth::I32), Some(MessageWidth::I64)]);
        if extreme && random.chance(0.3) {
            spec.messages = Some(MessageWidth::I16);
        }
        spec.max_cost_forbids = random.chance(0.3);

        let cells = width * height * depth;
        let mut problem = Self::plain(spec, Vec::new());
        let forbidden = if spec.max_cost_forbids { 0.2 } else { 0.0 };
        // In a large grid, a cell with no allowed label would make every problem trivial.
        let spared = |index: usize| cells > 12 && index % labels == index / labels % labels;
        for index in 0..cells * labels {
            let cost = (random.unit() + offset) * scale;
            problem.costs.push(match cost_type {
                _ if random.chance(forbidden) && !spared(index) => f32::INFINITY,
                CostType::F32 if extreme && random.chance(0.05) => random.pick(&[1e20, f32::MAX]),
                CostType::F32 => cost as f32,
                _ => (cost.floor() + f64::from(!spec.max_cost_forbids && random.chance(0.5))) as f32,
            });
        }
        if random.chance(0.3) {
            let hard = random.pick(&[0.0, 0.0, 0.25]);
            let entry =
                |_| if random.chance(hard) { f32::INFINITY } else { (random.below(13) as f32 - 4.0) / 4.0 };
            problem.table = Some((0..labels * labels).map(entry).collect());
        }
        if random.chance(0.3) {
            for (index, cell) in problem.cells.iter_mut().enumerate() {
                let clamp = if cells > 12 { index % labels } else { random.below(labels) };
                *cell = random.pick(&[FREE, FREE, FREE, FREE, MASKED, clamp as u16]);
            }
        }
        if random.chance(0.3) {
            let heaviest =
                if extreme { random.pick(&[1e-25, 1.0, 3.0, 1e4]) } else { random.pick(&[1.0, 2.0]) };
            let mut weight =
                |_| heaviest * [0.0, 1.0, random.unit() as f32, random.unit() as f32][random.below(4)];
            problem.edge_weights =
                Some(neighbours.offsets().iter().map(|_| (0..cells).map(&mut weight).collect()).collect());
        }
        problem
    }

    pub fn with_instructions(&self, instructions: Instructions) -> Self {
        let mut copy = self.clone();
        copy.spec.instructions = Some(instructions);
        copy
    }

    /// Sets up a grid in dirty memory, as wide as the library asks for, and hands it to `body`.
    pub fn with_grid<R>(&self, body: impl FnOnce(&mut Grid) -> R) -> R {
        let mut spec: Spec = self.spec;
        spec.smoothness = self.table.as_deref().map_or(spec.smoothness, Smoothness::Table);
        spec.edge_weights = self.edge_weights.is_some();
        loop {
            let mut memory = vec![0xa5; Grid::bytes(&spec).unwrap_or(0)];
            match Grid::new(&spec, &mut memory).and_then(|mut grid| self.load(&mut grid).map(|()| grid)) {
                Ok(mut grid) => return body(&mut grid),
                Err(refusal) => {
                    assert_eq!(refusal.kind, ErrorKind::Width, "{refusal}");
                    let wider =
                        if refusal.needed == Some(32) { MessageWidth::I32 } else { MessageWidth::I64 };
                    assert!(spec.messages.replace(wider) < Some(wider));
                }
            }
        }
    }

    pub fn load(&self, grid: &mut Grid) -> cutplane::Result<()> {
        match self.edge_weights.as_deref() {
            Some([right, down]) => grid.set_edge_weights(Plane::packed(right), Plane::packed(down))?,
            Some(planes) => grid.set_all_edge_weights(Volume::strided(
                &planes.concat(),
                self.spec.width,
                1,
                self.cells.len(),
            ))?,
            None => {}
        }
        grid.set_cells(Plane::packed(&self.cells))?;
        self.load_costs(grid);
        Ok(())
    }

    pub fn load_costs(&self, grid: &mut Grid) {
        let costs = self.costs.iter();
        let loaded = match self.spec.costs {
            CostType::U8 => {
                grid.set_costs(Volume::packed(&costs.map(|&cost| cost as u8).collect::<Vec<_>>()))
            }
            CostType::U16 => {
                grid.set_costs(Volume::packed(&costs.map(|&cost| cost as u16).collect::<Vec<_>>()))
            }
            _ => grid.set_costs(Volume::packed(&self.costs)),
        };
        loaded.unwrap();
    }

    /// Solves on, and checks that the objective is the energy of the labels.
    pub fn resume(&self, grid: &mut Grid, budget: Budget) -> (Report, Vec<u16>) {
        let mut labels = vec![0; self.cells.len()];
        let report = grid.solve(budget, Plane::packed_mut(&mut labels)).unwrap();
        assert!(self.cells.iter().zip(&labels).all(|(&cell, &label)| if cell == FREE {
            label < FREE
        } else {
            label == cell
        }));
        let (energy, slack) = self.energy(&labels);
        assert!(
            energy == report.objective || (energy - report.objective).abs() <= slack,
            "{energy} {report:?} {self:?}"
        );
        assert!(report.bound <= report.objective, "{report:?} {self:?}");
        (report, labels)
    }

    pub fn solve(&self, budget: Budget) -> (Report, Vec<u16>) {
        self.with_grid(|grid| self.resume(grid, budget))
    }

    pub fn pair(&self, a: u16, b: u16) -> f64 {
        let distance = f64::from(a.abs_diff(b));
        let shape = match (&self.table, self.spec.smoothness) {
            (Some(table), _) => table[usize::from(a) * self.spec.labels + usize::from(b)].into(),
            (_, Smoothness::Linear { truncate }) => distance.min(truncate),
            (_, Smoothness::Quadratic { truncate }) => distance.min(truncate).powi(2),
            _ => distance.min(1.0),
        };
        if shape.is_finite() { self.spec.weight * shape } else { shape }
    }

    /// The energy, and a bound on this function's own rounding.
    pub fn energy(&self, labels: &[u16]) -> (f64, f64) {
        let Spec { width, height, depth, labels: count, .. } = self.spec;
        let (mut sum, mut size) = (0.0, 0.0);
        let mut add = |term: f64| (sum, size) = (sum + term, size + term.abs());
        for (cell, &label) in labels.iter().enumerate().filter(|(_, label)| **label != MASKED) {
            add(self.costs[cell * count + usize::from(label)].into());
            for (side, offset) in self.spec.neighbours.offsets().iter().enumerate() {
                let place = [cell / width / height, cell / width % height, cell % width];
                let [z, y, x] = [0, 1, 2].map(|axis| place[axis].wrapping_add_signed(offset[axis].into()));
                let next = (z < depth && y < height && x < width).then(|| (z * height + y) * width + x);
                let weight = self.edge_weights.as_ref().map_or(1.0, |weights| weights[side][cell]);
                if let Some(&other) =
                    next.and_then(|next| labels.get(next)).filter(|&&other| other != MASKED && weight > 0.0)
                {
                    add(f64::from(weight) * self.pair(label, other));
                }
            }
        }
        (
            sum,
            if sum.is_finite() {
                size * 8.0 * (labels.len() * self.spec.neighbours.offsets().len() / 2) as f64 * f64::EPSILON
            } else {
                0.0
            },
        )
    }

    /// An interval around the optimum, by brute force.
    pub fn optimum(&self) -> (f64, f64) {
        let free: Vec<usize> = (0..self.cells.len()).filter(|&cell| self.cells[cell] == FREE).collect();
        let (mut labels, mut low, mut high) = (self.cells.clone(), f64::INFINITY, f64::INFINITY);
        for mut code in 0..self.spec.labels.pow(free.len() as u32) {
            for &cell in &free {
                (labels[cell], code) = ((code % self.spec.labels) as u16, code / self.spec.labels);
            }
            let (energy, slack) = self.energy(&labels);
            (low, high) = (low.min(energy - slack), high.min(energy + slack));
        }
        (low, high)
    }
}
