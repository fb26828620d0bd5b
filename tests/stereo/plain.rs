//! The streaming schedule written plainly, cell by cell in raster order, as the oracle of the vector code.

/// A grid of whole costs, with the slope and the cap of each cell's edges to the right and downward.
pub struct Energy {
    pub width: usize,
    pub height: usize,
    pub labels: usize,
    pub costs: Vec<i32>,
    pub edges: Vec<[[i32; 2]; 2]>,
}

impl Energy {
    fn pair(&self, cell: usize, side: usize, a: usize, b: usize) -> i32 {
        let [slope, cap] = self.edges[cell][side];
        (slope * a.abs_diff(b) as i32).min(cap)
    }

    fn neighbour(&self, cell: usize, side: usize) -> Option<usize> {
        let exists = [cell % self.width + 1 < self.width, cell / self.width + 1 < self.height][side];
        exists.then_some(cell + [1, self.width][side])
    }

    pub fn of(&self, labels: &[u16]) -> i32 {
        let label = |cell: usize| usize::from(labels[cell]);
        let edge = |cell, side| {
            self.neighbour(cell, side).map_or(0, |next| self.pair(cell, side, label(cell), label(next)))
        };
        (0..labels.len())
            .map(|cell| self.costs[cell * self.labels + label(cell)] + edge(cell, 0) + edge(cell, 1))
            .sum()
    }

    pub fn optimum(&self) -> i32 {
        let cells = (self.width * self.height) as u32;
        let labelling = |code: usize| {
            (0..cells).map(|cell| (code / self.labels.pow(cell) % self.labels) as u16).collect::<Vec<_>>()
        };
        (0..self.labels.pow(cells)).map(|code| self.of(&labelling(code))).min().unwrap()
    }

    /// The message over an edge of the cell `owner`, and the least term.
    fn send(&self, terms: &[i32], owner: usize, side: usize) -> (Vec<i32>, i32) {
        let low = *terms.iter().min().unwrap();
        let arrive =
            |b| (0..self.labels).map(|a| terms[a] + self.pair(owner, side, a, b)).min().unwrap() - low;
        ((0..self.labels).map(arrive).collect(), low)
    }

    /// One sweep each way over each window, with beliefs that saturate at 255. Returns each cell's best
    /// label and the bound.
    pub fn solve(&self, window: usize) -> (Vec<u16>, i32) {
        let (width, none) = (self.width, vec![vec![0; self.labels]; 2]);
        let (mut behind, mut labels, mut bound) = (vec![none.clone(); width * self.height], vec![], 0);
        let beliefs = |cell: usize, sides: [&Vec<Vec<i32>>; 2]| -> Vec<i32> {
            let heard = |label: usize| {
                sides.iter().flat_map(|side| side.iter()).map(|message| message[label]).sum::<i32>()
            };
            (0..self.labels)
                .map(|label| (self.costs[cell * self.labels + label] + heard(label)).min(255))
                .collect()
        };
        while labels.len() < behind.len() {
            let (start, rows) = (labels.len(), window.min(self.height - labels.len() / width));
            let committing = if start + rows * width == behind.len() {
                rows
            } else {
                (rows - if rows > 8 { (rows / 16).max(2) } else { 1 }).max(1)
            };
            let mut ahead = vec![none.clone(); behind.len()];
            for cell in (start..start + rows * width).rev() {
                let half: Vec<i32> =
                    beliefs(cell, [&ahead[cell], &none]).iter().map(|belief| belief / 2).collect();
                for (side, step) in [1, width].into_iter().enumerate() {
                    if cell >= start + step && self.neighbour(cell - step, side) == Some(cell) {
                        ahead[cell - step][side] = self.send(&half, cell - step, side).0;
                    }
                }
            }
            for cell in start..start + committing * width {
                let beliefs = beliefs(cell, [&ahead[cell], &behind[cell]]);
                labels.push((0..self.labels).min_by_key(|&label| beliefs[label]).unwrap() as u16);
                for side in 0..2 {
                    let part = |(belief, ahead): (&i32, &i32)| (belief + side as i32) / 2 - ahead;
                    let (message, low) = self.send(
                        &beliefs.iter().zip(&ahead[cell][side]).map(part).collect::<Vec<_>>(),
                        cell,
                        side,
                    );
                    bound += low;
                    if let Some(next) = self.neighbour(cell, side) {
                        behind[next][side] = message;
                    }
                }
            }
        }
        (labels, bound)
    }
}
