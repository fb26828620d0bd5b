//! Samples, strides, outputs and refusals.

use cutplane::stereo::{Camera, Outputs, Spec, Stereo};
use cutplane::{Budget, ErrorKind, Plane, Volume};

use crate::pair::Pair;
use crate::random::Random;

const WIDTH: usize = 60;
const PIXELS: usize = WIDTH * 40;

fn sample() -> Pair {
    let mut random = Random(5);
    let right: Vec<u8> = (0..PIXELS).map(|_| random.below(240) as u8).collect();
    let left =
        (0..PIXELS).map(|index| right[index.saturating_sub(index / 300)] + random.below(16) as u8).collect();
    let mut spec = Spec::new(WIDTH, 40, 11);
    spec.min_disparity = -2;
    Pair { spec, images: [left, right] }
}

#[test]
fn the_unit_and_the_zero_of_the_samples_do_not_matter() {
    let (pair, plain) = (sample(), sample().solve());
    assert!(plain.disparities.iter().filter(|disparity| disparity.is_finite()).count() > PIXELS / 4);
    for (gain, offset) in [(4, 0), (16, 0), (256, 0), (1, 29_000)] {
        assert_eq!(pair.map(|sample| gain * u16::from(sample) + offset).solve(), plain, "{gain} {offset}");
    }
    let mut hot = pair.map(|sample| 4 * u16::from(sample));
    hot.images[0][20 * WIDTH + 30] = u16::MAX;
    let changed = hot.solve().labels.iter().zip(&plain.labels).filter(|(a, b)| a != b).count();
    assert!(changed < PIXELS / 30, "{changed}");
}

#[test]
fn channels_and_strides_give_the_grey_answer() {
    let (grey, plain) = (sample(), sample().solve());
    let padded = WIDTH + 3;
    for channels in 1..=4 {
        for strides in
            [[WIDTH * channels, channels, 1], [padded * 5, 5, 1], [padded, 1, padded * 40], [1, 40, PIXELS]]
        {
            let lay_out = |image: &Vec<u8>| {
                let mut data = vec![77; 5 * padded * 40];
                for (index, channel) in
                    (0..PIXELS).flat_map(|index| (0..3).map(move |channel| (index, channel)))
                {
                    if channel == 0 || channels >= 3 {
                        data[index / WIDTH * strides[0]
                            + index % WIDTH * strides[1]
                            + channel * strides[2]] = image[index];
                    }
                }
                data
            };
            let mut pair = Pair { images: grey.images.each_ref().map(lay_out), ..grey };
            pair.spec.channels = channels;
            let images =
                pair.images.each_ref().map(|data| Volume::strided(data, strides[0], strides[1], strides[2]));
            let found = pair.with_stereo(|stereo| {
                pair.collect(|outputs| stereo.solve(images, Budget::new(), outputs).unwrap())
            });
            assert_eq!(found, plain, "{channels} {strides:?}");
        }
    }
}

#[test]
fn outputs_follow_their_formulas() {
    let mut pair = sample();
    let mut camera = Camera::new(500.0, 0.2);
    (camera.centre, camera.disparity_offset) = (Some([31.0, 18.5]), -1.0);
    pair.spec.camera = Some(camera);
    let found = pair.solve();
    let (mut fixed, mut depths, mut points) = (vec![77; 64 * 40], vec![0.0; PIXELS], vec![0.0; 3 * PIXELS]);
    let outputs =
        Outputs::new().fixed_point(Plane::strided_mut(&mut fixed, 64)).depth(Plane::packed_mut(&mut depths));
    pair.with_stereo(|stereo| {
        stereo.solve(pair.volumes(), Budget::new(), outputs.points(Plane::packed_mut(&mut points)))
    })
    .unwrap();
    for (index, &disparity) in found.disparities.iter().enumerate() {
        let (x, y, point) = (index % WIDTH, index / WIDTH, &points[3 * index..][..3]);
        assert_eq!(fixed[64 * y + WIDTH..][..4], [77; 4]);
        let parallax = disparity + camera.disparity_offset;
        if disparity.is_infinite() {
            assert_eq!(
                (i32::from(fixed[64 * y + x]), found.confidence[index]),
                (16 * (pair.spec.min_disparity - 1), 0.0)
            );
            assert!(depths[index].is_nan() && point.iter().all(|value| value.is_nan()));
        } else if parallax <= 0.0 {
            assert!(depths[index] == f32::INFINITY && point[2].is_nan());
        } else {
            let expected = [x as f32 - 31.0, y as f32 - 18.5, 500.0].map(|pixels| pixels * 0.2 / parallax);
            assert!(
                point.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-5 * b.abs())
                    && point[2] == depths[index]
            );
            assert_eq!(f32::from(fixed[64 * y + x]), 16.0 * disparity);
        }
    }
}

#[test]
fn bad_specs_are_refused_with_their_cause() {
    type Change = fn(&mut Spec);
    let changes: [(Change, &str); 10] = [
        (|spec| spec.height = 0, "at least 1"),
        (|spec| spec.width = 1 << 16, "32768 columns"),
        (|spec| spec.channels = 5, "channels"),
        (|spec| spec.labels = 61, "wider than the image"),
        (|spec| spec.min_disparity = i32::MIN, "reaches past"),
        (|spec| (spec.width, spec.min_disparity) = (4000, 2040), "within -2046 to 2046"),
        (|spec| spec.window = 0, "at least 1 row"),
        (|spec| spec.weight = 22, "at most 63"),
        (|spec| spec.speckle_size = usize::MAX, "speckle"),
        (|spec| spec.camera = Some(Camera::new(f32::NAN, 1.0)), "focal length"),
    ];
    for (change, cause) in changes {
        let mut spec = Spec::new(WIDTH, 40, 9);
        change(&mut spec);
        assert!(Stereo::bytes(&spec).unwrap_err().to_string().contains(cause), "{cause}");
    }
    let spec = Spec::new(WIDTH, 40, 9);
    let (bytes, mut memory) = (Stereo::bytes(&spec).unwrap(), vec![7; 100]);
    let refusal = Stereo::new(&spec, &mut memory).err().unwrap();
    assert_eq!((refusal.kind, refusal.needed, memory), (ErrorKind::Memory, Some(bytes), vec![7; 100]));
    assert_eq!(Stereo::bytes(&Spec::new(WIDTH, 4000, 9)), Ok(bytes));
    assert_eq!(
        [1 << 30, Stereo::max_bytes(&spec) - 1, 0].map(|bytes| spec.fitting(bytes).window),
        [32, 16, 4]
    );
}

#[test]
fn a_refused_call_changes_nothing() {
    let (pair, plain) = (sample(), sample().solve());
    pair.with_stereo(|stereo| {
        let (mut labels, mut depths) = (vec![], vec![0.0; PIXELS]);
        for y in 0..40 {
            let short = [Volume::packed(&pair.images[0]), Volume::packed(&pair.images[1][..WIDTH - 1])];
            assert_eq!(stereo.push(short).unwrap_err().kind, ErrorKind::Buffer);
            assert_eq!(
                stereo.solve(short, Budget::new(), Outputs::new()).unwrap_err().kind,
                ErrorKind::Buffer
            );
            let no_camera = stereo.pop(Outputs::new().depth(Plane::packed_mut(&mut depths)));
            assert!(no_camera.unwrap_err().to_string().contains("baseline"));
            stereo.push(pair.images.each_ref().map(|image| Volume::packed(&image[y * WIDTH..]))).unwrap();
            let mut row = [0; WIDTH];
            while stereo.pop(Outputs::new().labels(Plane::packed_mut(&mut row))).unwrap().is_some() {
                labels.extend(row);
            }
        }
        assert!(stereo.push(pair.volumes()).unwrap_err().to_string().contains("a row too many"));
        assert_eq!((stereo.report(), labels), (plain.report, plain.labels));
    });
}
