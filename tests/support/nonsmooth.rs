//! Convex test functions from Luksan and Vlcek, "Test problems for nonsmooth unconstrained and
//! linearly constrained optimization" (2000), with their usual starts and known optima.

/// A value and its gradient.
type Piece = (f64, Vec<f64>);

pub struct Function {
    pub name: &'static str,
    pub start: Vec<f64>,
    pub optimum: f64,
    /// The function is the highest of these.
    pieces: fn(&[f64]) -> Vec<Piece>,
}

impl Function {
    pub fn evaluate(&self, point: &[f64]) -> Piece {
        (self.pieces)(point).into_iter().reduce(|a, b| if b.0 > a.0 { b } else { a }).unwrap()
    }
}

/// `sum of squares_i x_i^2 + linear_i x_i`, plus `constant`.
fn separable(x: &[f64], squares: &[f64], linear: &[f64], constant: f64) -> Piece {
    let terms = || {
        (0..x.len()).map(|i| ((squares[i] * x[i] + linear[i]) * x[i], 2.0 * squares[i] * x[i] + linear[i]))
    };
    (terms().map(|term| term.0).sum::<f64>() + constant, terms().map(|term| term.1).collect())
}

fn charalambous_bandler(x: &[f64], first: Piece) -> Vec<Piece> {
    let growth = 2.0 * (x[1] - x[0]).exp();
    vec![first, separable(x, &[1.0; 2], &[-4.0; 2], 8.0), (growth, vec![-growth, growth])]
}

fn rosen_suzuki(x: &[f64]) -> Vec<Piece> {
    let base = separable(x, &[1.0, 1.0, 2.0, 1.0], &[-5.0, -5.0, -21.0, 7.0], 0.0);
    let constraints = [
        separable(x, &[0.0; 4], &[0.0; 4], 0.0),
        separable(x, &[1.0; 4], &[1.0, -1.0, 1.0, -1.0], -8.0),
        separable(x, &[1.0, 2.0, 1.0, 2.0], &[-1.0, 0.0, 0.0, -1.0], -10.0),
        separable(x, &[1.0, 1.0, 1.0, 0.0], &[2.0, -1.0, 0.0, -1.0], -5.0),
    ];
    constraints
        .map(|(value, slope)| (base.0 + 10.0 * value, (0..4).map(|i| base.1[i] + 10.0 * slope[i]).collect()))
        .into()
}

fn shor(x: &[f64]) -> Vec<Piece> {
    let centres = ["00000", "21113", "12112", "14122", "32101", "02101", "11111", "10121", "00210", "11200"];
    let piece = |(centre, weight): (&str, f64)| {
        let offsets: Vec<f64> = centre.bytes().zip(x).map(|(digit, x)| x - f64::from(digit - b'0')).collect();
        separable(&offsets, &[weight; 5], &[0.0; 5], 0.0)
    };
    centres.into_iter().zip([1.0, 5.0, 10.0, 2.0, 4.0, 3.0, 1.7, 2.5, 6.0, 3.5]).map(piece).collect()
}

fn maxquad(x: &[f64]) -> Vec<Piece> {
    let piece = |k: f64| {
        let (mut value, mut slope) = (0.0, Vec::new());
        for (i, own) in (1..=10).map(f64::from).zip(x) {
            let mut product = i / 10.0 * k.sin().abs() * own;
            for (j, other) in (1..=10).map(f64::from).zip(x).filter(|&(j, _)| j != i) {
                let entry = (i.min(j) / i.max(j)).exp() * (i * j).cos() * k.sin();
                product += entry * other + entry.abs() * own;
            }
            let linear = (i / k).exp() * (i * k).sin();
            value += own * (product - linear);
            slope.push(2.0 * product - linear);
        }
        (value, slope)
    };
    (1..=5).map(f64::from).map(piece).collect()
}

fn one_hot(length: usize, index: usize, value: f64, rest: f64) -> Vec<f64> {
    (0..length).map(|i| if i == index { value } else { rest }).collect()
}

/// The absolute value of each row of the Hilbert matrix times `x`.
fn hilbert(x: &[f64]) -> Vec<Piece> {
    let row = |i: usize| {
        let value: f64 = x.iter().enumerate().map(|(j, x)| x / (i + j + 1) as f64).sum();
        (value.abs(), (0..x.len()).map(|j| value.signum() / (i + j + 1) as f64).collect())
    };
    (0..x.len()).map(row).collect()
}

fn function(name: &'static str, start: &[f64], optimum: f64, pieces: fn(&[f64]) -> Vec<Piece>) -> Function {
    Function { name, start: start.into(), optimum, pieces }
}

/// The nine on which PBUN's published total is 312 oracle calls.
pub fn nine() -> [Function; 9] {
    [
        function("CB2", &[1.0, -0.1], 1.952_224_5, |x| {
            charalambous_bandler(x, (x[0].powi(2) + x[1].powi(4), vec![2.0 * x[0], 4.0 * x[1].powi(3)]))
        }),
        function("CB3", &[2.0, 2.0], 2.0, |x| {
            charalambous_bandler(x, (x[0].powi(4) + x[1].powi(2), vec![4.0 * x[0].powi(3), 2.0 * x[1]]))
        }),
        function("DEM", &[1.0, 1.0], -3.0, |x| {
            [(0.0, [5.0, 1.0]), (0.0, [-5.0, 1.0]), (1.0, [0.0, 4.0])]
                .map(|(square, linear)| separable(x, &[square; 2], &linear, 0.0))
                .into()
        }),
        function("QL", &[-1.0, 5.0], 7.2, |x| {
            [([0.0, 0.0], 0.0), ([-40.0, -10.0], 40.0), ([-10.0, -20.0], 60.0)]
                .map(|(linear, constant)| separable(x, &[1.0; 2], &linear, constant))
                .into()
        }),
        function("LQ", &[-0.5, -0.5], -std::f64::consts::SQRT_2, |x| {
            [0.0, 1.0].map(|on| separable(x, &[on; 2], &[-1.0; 2], -on)).into()
        }),
        function("Mifflin1", &[0.8, 0.6], -1.0, |x| {
            [0.0, 20.0].map(|on| separable(x, &[on; 2], &[-1.0, 0.0], -on)).into()
        }),
        function("Rosen-Suzuki", &[0.0; 4], -44.0, rosen_suzuki),
        function("Shor", &[0.0, 0.0, 0.0, 0.0, 1.0], 22.600_162, shor),
        function("MAXQUAD", &[1.0; 10], -0.841_408_3, maxquad),
    ]
}

/// Five larger ones, whose optimum is 0.
pub fn larger() -> [Function; 5] {
    let signed: Vec<f64> = (1..=20).map(|i| f64::from(if i <= 10 { i } else { -i })).collect();
    let ramp: Vec<f64> = (1..=50).map(|i| f64::from(i) - 25.5).collect();
    [
        function("MAXQ", &signed, 0.0, |x| {
            (0..20).map(|i| (x[i] * x[i], one_hot(20, i, 2.0 * x[i], 0.0))).collect()
        }),
        function("MAXL", &signed, 0.0, |x| {
            (0..20).map(|i| (x[i].abs(), one_hot(20, i, x[i].signum(), 0.0))).collect()
        }),
        function("Goffin", &ramp, 0.0, |x| {
            (0..50).map(|i| (50.0 * x[i] - x.iter().sum::<f64>(), one_hot(50, i, 49.0, -1.0))).collect()
        }),
        function("MXHILB", &[1.0; 50], 0.0, hilbert),
        function("L1HILB", &[1.0; 50], 0.0, |x| {
            let rows = hilbert(x);
            vec![(
                rows.iter().map(|row| row.0).sum(),
                (0..50).map(|j| rows.iter().map(|row| row.1[j]).sum()).collect(),
            )]
        }),
    ]
}
