//! The grid solver on rendered scenes. Throughput counts cells times labels.
#![allow(missing_docs)]

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use cutplane::grid::{CostType, FREE, Grid, MessageWidth, Neighbours, Smoothness, Spec};
use cutplane::stereo::Scene;
use cutplane::{Budget, Instructions, Plane, Volume, Workspace};

fn stereo(width: usize, height: usize, labels: usize) -> Spec<'static> {
    Spec::new(width, height, labels, CostType::U8).smooth(Smoothness::Linear { truncate: 2.0 }, 20.0)
}

fn load(grid: &mut Grid, scene: &Scene) {
    grid.set_stereo_costs(Volume::packed(&scene.left), Volume::packed(&scene.right), 3, 60).unwrap();
}

fn measure(
    group: &mut BenchmarkGroup<WallTime>,
    name: &str,
    spec: &Spec,
    mut body: impl FnMut(&mut Grid, &Scene),
) {
    group.sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Elements((spec.width * spec.height * spec.labels) as u64));
    let mut prepared = None;
    group.bench_function(name, |bencher| {
        let (scene, memory) = prepared.get_or_insert_with(|| {
            (
                Scene::render(spec.width, spec.height, spec.labels, 0),
                Workspace::new(Grid::bytes(spec).unwrap()).unwrap(),
            )
        });
        let mut grid = Grid::new(spec, memory).unwrap();
        load(&mut grid, scene);
        bencher.iter(|| body(&mut grid, scene));
    });
}

/// The first iteration after a change, in which both sweeps choose labels.
fn iterate(group: &mut BenchmarkGroup<WallTime>, name: &str, spec: &Spec, threads: usize) {
    measure(group, name, spec, |grid, scene| {
        load(grid, scene);
        assert_eq!(
            grid.solve(Budget::new().gap(0.0).iterations(1).threads(threads), None).unwrap().iterations,
            1
        );
    });
}

fn scaling(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("frame/size");
    for (width, height, labels) in
        [(240, 135, 64), (480, 270, 64), (960, 540, 64), (1920, 1080, 64), (1920, 1080, 16)]
    {
        iterate(&mut group, &format!("{width}x{height}x{labels}"), &stereo(width, height, labels), 1);
    }
    iterate(&mut group, "1920x1080x64, 2 threads", &stereo(1920, 1080, 64), 2);
}

fn variants(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("frame/384x288x16");
    let linear = stereo(384, 288, 16);
    let table: Vec<f32> =
        (0..256usize).map(|entry| (entry / 16).abs_diff(entry % 16).min(2) as f32).collect();
    let dense: Vec<f32> = (0..256usize)
        .map(|entry| if entry % 17 == 0 { 0.0 } else { (1 + entry * entry % 7 % 4) as f32 })
        .collect();
    let [mut baseline, mut weighted, mut confident] = [linear; 3];
    (baseline.instructions, weighted.edge_weights, confident.confidence) =
        (Some(Instructions::BASELINE), true, true);
    for (name, spec) in [
        ("linear", linear),
        ("Potts", linear.smooth(Smoothness::Potts, 40.0)),
        ("quadratic", linear.smooth(Smoothness::Quadratic { truncate: 3.0 }, 8.0)),
        ("table", linear.smooth(Smoothness::Table(&table), 20.0)),
        ("dense table", linear.smooth(Smoothness::Table(&dense), 20.0)),
        ("edge weights", weighted),
        ("table, edge weights", weighted.smooth(Smoothness::Table(&table), 20.0)),
        ("dense table, edge weights", weighted.smooth(Smoothness::Table(&dense), 20.0)),
        ("confidence", confident),
        ("32-bit messages", linear.messages(MessageWidth::I32)),
        ("64-bit messages", linear.messages(MessageWidth::I64)),
        ("baseline instructions", baseline),
    ] {
        iterate(&mut group, name, &spec, 1);
    }
}

/// Denoising with a label for each grey level, where a message can cross all labels.
fn restoration(criterion: &mut Criterion) {
    const SIDE: usize = 256;
    let mut group = criterion.benchmark_group("restoration/256x256x256");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements((SIDE * SIDE * 256) as u64));
    let scene = Scene::render(SIDE, SIDE, 16, 0);
    let squares = |pixel: &[u8]| -> [u16; 256] {
        std::array::from_fn(|grey| u16::from(pixel[1].abs_diff(grey as u8)).pow(2))
    };
    let costs: Vec<u16> = scene.left.chunks_exact(3).flat_map(squares).collect();
    for (name, smoothness, weight) in [
        ("linear", Smoothness::Linear { truncate: 255.0 }, 5.0),
        ("quadratic", Smoothness::Quadratic { truncate: 255.0 }, 5.0),
        ("quadratic, weak", Smoothness::Quadratic { truncate: 255.0 }, 0.125),
        ("quadratic, truncated at 40", Smoothness::Quadratic { truncate: 40.0 }, 5.0),
    ] {
        let spec =
            Spec::new(SIDE, SIDE, 256, CostType::U16).smooth(smoothness, weight).messages(MessageWidth::I32);
        group.bench_function(name, |bencher| {
            let mut memory = Workspace::new(Grid::bytes(&spec).unwrap()).unwrap();
            let mut grid = Grid::new(&spec, &mut memory).unwrap();
            bencher.iter(|| {
                grid.set_costs(Volume::packed(&costs)).unwrap();
                grid.solve(Budget::new().gap(0.0).iterations(1).threads(1), None).unwrap()
            });
        });
    }
}

/// A stroke of 40 x 5 cells at a new place each time, against the label that its first cell has.
fn strokes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("strokes/640x480");
    let (width, height) = (640, 480);
    let scene = Scene::render(width, height, 16, 0);
    let costs = |(pixel, &disparity): (&[u8], &u16)| {
        let evidence = f32::from(disparity) / 8.0 - 1.0 + (f32::from(pixel[0]) - 128.0) / 40.0;
        [evidence.max(0.0), (-evidence).max(0.0)]
    };
    let costs: Vec<f32> = scene.left.chunks_exact(3).zip(&scene.disparities).flat_map(costs).collect();
    let mut spec = Spec::new(width, height, 2, CostType::F32).neighbours(Neighbours::Eight);
    (spec.weight, spec.edge_weights) = (10.0, true);
    let mut memory = Workspace::new(Grid::bytes(&spec).unwrap()).unwrap();
    let mut grid = Grid::new(&spec, &mut memory).unwrap();
    grid.set_costs(Volume::packed(&costs)).unwrap();
    grid.set_guide(Volume::packed(&scene.left), 3, None).unwrap();
    let (mut cells, mut labels, mut corner) = (vec![FREE; width * height], vec![0; width * height], 0);
    group.sampling_mode(SamplingMode::Flat).bench_function("cold", |bencher| {
        bencher.iter(|| {
            grid.reset();
            grid.solve(Budget::new(), Plane::packed_mut(&mut labels)).unwrap()
        });
    });
    group.bench_function("after a stroke", |bencher| {
        bencher.iter(|| {
            corner = (corner + 70_001) % (width * (height - 6));
            cells.fill(FREE);
            (0..5).for_each(|y| cells[corner + y * width..][..40].fill(1 - labels[corner]));
            grid.set_cells(Plane::packed(&cells)).unwrap();
            grid.solve(Budget::new(), Plane::packed_mut(&mut labels)).unwrap()
        });
    });
}

fn calls(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("call/384x288x16");
    let spec = stereo(384, 288, 16);
    let costs: Vec<u8> = (0..384 * 288 * 16).map(|index| (index % 61) as u8).collect();
    measure(&mut group, "set_costs", &spec, |grid, _| grid.set_costs(Volume::packed(&costs)).unwrap());
    measure(&mut group, "set_stereo_costs", &spec, load);
    measure(&mut group, "shift", &spec, |grid, _| grid.shift(3, -2));
    measure(&mut group, "cold solve to 0.1%", &spec, |grid, _| {
        grid.reset();
        grid.solve(Budget::new(), None).unwrap();
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(1));
    targets = scaling, variants, restoration, strokes, calls
}
criterion_main!(benches);
