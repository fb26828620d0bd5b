//! Strides, stereo costs and sizes.

use cutplane::grid::{CostType, Grid, MessageWidth, Smoothness, Spec};
use cutplane::{Budget, ErrorKind, Plane, Report, Volume};
use proptest::prelude::*;

use crate::random::{Random, cases};

fn solve(spec: &Spec, load: impl FnOnce(&mut Grid) -> cutplane::Result<()>) -> (Report, Vec<u16>) {
    let mut memory = vec![0x5a; Grid::bytes(spec).unwrap()];
    let mut grid = Grid::new(spec, &mut memory).unwrap();
    load(&mut grid).unwrap();
    let stride = spec.width + 2;
    let mut labels = vec![777; spec.depth * spec.height * stride];
    let report = grid.solve(Budget::new().iterations(3), Plane::strided_mut(&mut labels, stride)).unwrap();
    assert!(
        labels.chunks(stride).all(|row| row[spec.width..] == [777; 2] && !row[..spec.width].contains(&777))
    );
    (report, labels)
}

/// Packed values laid out with `strides`, among `padding`.
fn scatter<T: Copy>(packed: &[T], [_, width, depth]: [usize; 3], strides: [usize; 3], padding: T) -> Vec<T> {
    let place = |index: usize| {
        index / depth / width * strides[0] + index / depth % width * strides[1] + index % depth * strides[2]
    };
    let mut data = vec![padding; place(packed.len() - 1) + 1];
    packed.iter().enumerate().for_each(|(index, &value)| data[place(index)] = value);
    data
}

/// Padded channel-last, padded channel-first, and Fortran order.
fn layouts([height, width, depth]: [usize; 3]) -> [[usize; 3]; 3] {
    [
        [width * (depth + 1) + 3, depth + 1, 1],
        [width + 1, 1, height * (width + 1)],
        [1, height, height * width],
    ]
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn strides_do_not_change_the_answer(seed: u64, width in 1usize..24, height in 1usize..24, labels in 1usize..6) {
        let (mut random, size) = (Random(seed), [height, width, labels]);
        let costs: Vec<f32> = (0..width * height * labels).map(|_| random.unit() as f32).collect();
        let spec = Spec::new(width, height, labels, CostType::F32).smooth(Smoothness::Potts, 0.3);
        let packed = solve(&spec, |grid| grid.set_costs(Volume::packed(&costs)));
        for [row, column, label] in layouts(size) {
            let data = scatter(&costs, size, [row, column, label], f32::NAN);
            prop_assert_eq!(&solve(&spec, |grid| grid.set_costs(Volume::strided(&data, row, column, label))), &packed);
        }
    }

    #[test]
    fn stereo_costs_follow_their_formula(seed: u64, width in 1usize..40, height in 1usize..36, labels in 1usize..30, channels in 1usize..4, cap: u8) {
        let (mut random, size) = (Random(seed), [height, width, channels]);
        let images = [0; 2].map(|_| (0..width * height * channels).map(|_| random.below(256) as u8).collect::<Vec<_>>());
        let cost = |index: usize| {
            let (pixel, disparity) = (index / labels, index % labels);
            let matched = pixel - disparity.min(pixel % width);
            let apart = |channel: usize| u32::from(images[0][pixel * channels + channel].abs_diff(images[1][matched * channels + channel]));
            (0..channels).map(apart).sum::<u32>().min(cap.into()) as u8
        };
        let costs: Vec<u8> = (0..width * height * labels).map(cost).collect();
        let neighbours = random.pick(&crate::neighbours::ALL);
        let depth = if neighbours.joins_slices() && height % 2 == 0 { 2 } else { 1 };
        let spec = Spec::new(width, height / depth, labels, CostType::U8).smooth(Smoothness::Potts, 9.0).volume(depth, neighbours);
        let expected = solve(&spec, |grid| grid.set_costs(Volume::packed(&costs)));
        for [row, column, channel] in layouts(size) {
            let data = images.each_ref().map(|image| scatter(image, size, [row, column, channel], 255));
            let [left, right] = data.each_ref().map(|data| Volume::strided(data, row, column, channel));
            prop_assert_eq!(&solve(&spec, |grid| grid.set_stereo_costs(left, right, channels, cap)), &expected);
        }
    }

    #[test]
    fn static_sizes_cover_the_query(seed: u64, width in 1usize..300, height in 1usize..300, labels in 1usize..100) {
        let mut random = Random(seed);
        let (costs, messages) = (random.pick(&[CostType::U8, CostType::U16, CostType::F32]), random.pick(&[MessageWidth::I16, MessageWidth::I32, MessageWidth::I64]));
        let mut spec = Spec::new(width, height, labels, costs).messages(messages);
        prop_assert!(Grid::bytes(&spec).unwrap() <= Grid::max_bytes(&spec));
        let table = vec![0.0; labels * labels];
        (spec.edge_weights, spec.confidence, spec.smoothness) = (true, true, Smoothness::Table(&table));
        prop_assert!(Grid::bytes(&spec).unwrap() <= Grid::max_bytes(&spec));
        (spec.messages, spec.weight) = (None, 1e12);
        prop_assert!(Grid::bytes(&spec).unwrap() <= Grid::max_bytes(&spec));
    }
}

#[test]
fn full_hd_stays_within_its_memory() {
    for (costs, limit) in [(CostType::U8, 6.5), (CostType::F32, 14.0)] {
        for [width, height, labels] in [[384, 288, 16], [1920, 1080, 64]] {
            let spec =
                Spec::new(width, height, labels, costs).smooth(Smoothness::Linear { truncate: 2.0 }, 20.0);
            assert!(Grid::bytes(&spec).unwrap() as f64 <= limit * (width * height * labels) as f64);
        }
    }
}

#[test]
fn labels_of_a_changed_problem_are_refused() {
    let spec = Spec::new(1, 1, 2, CostType::U8);
    let mut memory = vec![0; Grid::bytes(&spec).unwrap()];
    let mut grid = Grid::with_types::<u8, i16>(&spec, &mut memory).unwrap();
    grid.set_costs(Volume::packed(&[1u8, 0])).unwrap();
    assert_eq!(grid.solve(Budget::new(), Plane::packed_mut(&mut [])).unwrap_err().kind, ErrorKind::Buffer);
}
