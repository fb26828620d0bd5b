//! `cutplane stereo`, run as a user would.
#![cfg(feature = "cli")]

#[path = "support/folder.rs"]
mod folder;

use cutplane::formats::disparity::read_truth;
use folder::Folder;
use image::{GrayImage, ImageBuffer, Luma};

const SIZE: [usize; 2] = [64, 40];
const MATCH: &str = "stereo left.png right.png --labels 12";

fn texture(x: u32, y: u32) -> u8 {
    ((x * x * 31 + y * y * 17 + x * y * 7) % 251) as u8
}

/// The top half is at a disparity of 3, and the bottom half at 8.
fn disparity(y: u32) -> u32 {
    if y < 20 { 3 } else { 8 }
}

fn folder() -> Folder {
    let folder = Folder::new();
    let save = |name: &str, pixel: &dyn Fn(u32, u32) -> u8| {
        GrayImage::from_fn(64, 40, |x, y| [pixel(x, y)].into()).save(folder.0.path().join(name)).unwrap();
    };
    save("left.png", &texture);
    save("right.png", &|x, y| texture(x + disparity(y), y));
    save("truth.png", &|x, y| if x < 12 { 0 } else { 4 * disparity(y) as u8 });
    folder
}

/// The values at (40, 5) and (40, 35).
fn probes(folder: &Folder, name: &str) -> [f32; 2] {
    let values = read_truth(&folder.0.path().join(name), None, SIZE).unwrap();
    [values[5 * 64 + 40], values[35 * 64 + 40]]
}

fn is_near(found: [f32; 2], expected: [f32; 2]) -> bool {
    found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.08 * expected.abs())
}

#[test]
fn every_method_writes_the_disparities() {
    let folder = folder();
    for (options, status, bits) in [
        ("--threads 1", "converged", 8),
        ("--window 3 --smooth potts --weight 30", "converged", 8),
        ("--min-disparity -2", "converged", 8),
        ("--gap 0.01", "optimal", 16),
        ("--weight 25.5", "optimal", 16),
        ("--cost difference", "optimal", 16),
    ] {
        let report = folder.report(&format!("{MATCH} {options} -o d.pfm --truth truth.png --truth-scale 4"));
        assert!(report["status"] == status && report["message_bits"] == bits, "{options}: {report}");
        assert!(
            report["bad_shares"][1].as_f64().unwrap() < 0.06
                && report["matched_share"].as_f64().unwrap() > 0.8,
            "{report}"
        );
        assert!(is_near(probes(&folder, "d.pfm"), [3.0, 8.0]), "{options}");
    }
    // The first row of the file is the last of the image, and its first pixel has no match.
    let file = folder.read("d.pfm");
    let (header, values) = file.split_at(12);
    assert_eq!((header, &values[..4]), (&b"Pf\n64 40\n-1\n"[..], &f32::INFINITY.to_le_bytes()[..]));
    assert!((f32::from_le_bytes(values[160..164].try_into().unwrap()) - 8.0).abs() < 0.5);
}

#[test]
fn every_format_holds_the_same_answer() {
    let folder = folder();
    folder.report(&format!("{MATCH} -o d.pfm"));
    folder.report(&format!("{MATCH} -o kitti.png --kitti"));
    assert_eq!(probes(&folder, "kitti.png"), probes(&folder, "d.pfm"));
    assert_eq!(folder.report(&format!("{MATCH} --truth kitti.png"))["mean_error"], 0.0);
    folder.report(&format!("{MATCH} -o labels.npy --min-disparity 1 --confidence margins.npy"));
    assert!(probes(&folder, "labels.npy") == [2.0, 7.0] && probes(&folder, "margins.npy")[0] > 20.0);

    folder.report(&format!("{MATCH} -o picture.png"));
    let picture = image::load_from_memory(&folder.read("picture.png")).unwrap().into_rgb8();
    let ([far, near], none) = ([5, 35].map(|y| picture[(40, y)].0), picture[(0, 35)].0);
    assert!(far[2] > far[0] && near[0] > near[2] && none == [0; 3], "{far:?} {near:?}");

    let report =
        folder.report(&format!("{MATCH} -o cloud.ply --depth z.npy --focal-length 240 --baseline 0.1"));
    assert!(is_near(probes(&folder, "z.npy"), [8.0, 3.0]));
    let (cloud, points) =
        (folder.read("cloud.ply"), (report["matched_share"].as_f64().unwrap() * 2560.0).round() as usize);
    let (header, vertices) = cloud.split_at(cloud.len() - 15 * points);
    let header = str::from_utf8(header).unwrap();
    assert!(header.contains(&format!("element vertex {points}\n")) && header.ends_with("end_header\n"));
    let [x, y, z] = [0, 4, 8].map(|start| f32::from_le_bytes(vertices[start..start + 4].try_into().unwrap()));
    assert!(x < 0.0 && y < 0.0 && z > 5.0, "{x} {y} {z}");
}

#[test]
fn deep_images_lose_nothing() {
    let folder = folder();
    let plain = folder.report(&format!("{MATCH} -o plain.pfm"));
    for side in ["left.png", "right.png"] {
        let grey = image::open(folder.0.path().join(side)).unwrap().into_luma8();
        let thermal = ImageBuffer::from_fn(64, 40, |x, y| Luma([u16::from(grey[(x, y)].0[0]) + 30_000]));
        thermal.save(folder.0.path().join(side)).unwrap();
    }
    assert_eq!(folder.report(&format!("{MATCH} -o deep.pfm"))["objective"], plain["objective"]);
    assert_eq!(folder.read("deep.pfm"), folder.read("plain.pfm"));
}

#[test]
fn memory_chooses_the_window() {
    let folder = folder();
    let bytes =
        |options: &str| folder.report(&format!("{MATCH} {options}"))["workspace_bytes"].as_u64().unwrap();
    assert_eq!(
        [bytes("--memory 160KB"), bytes("--memory 40KB")],
        [bytes("--window 16"), bytes("--window 4")]
    );
    folder.refuses(&format!("{MATCH} --memory 40KB --window 32"), 1, "needs --memory");
    folder.refuses(&format!("{MATCH} --memory 4KB"), 1, "needs --memory");
}

#[test]
fn bad_input_is_refused_and_loses_nothing() {
    let folder = folder();
    folder.write("d.pfm", b"earlier work");
    folder.write("small.pfm", &[&b"Pf\r\n1 1\r\n1.0\r\n"[..], &[0; 4]].concat());
    for (options, code, cause) in [
        ("--min-disparity 60", 1, "reaches past"),
        ("--time-limit 0", 1, "nothing was written"),
        ("--truth truth.png", 1, "--truth-scale"),
        ("--truth small.pfm", 1, "the truth is 1x1"),
        ("--truth d.pfm", 1, "not a whole PFM"),
        ("--depth z.npy --focal-length 0 --baseline 1", 1, "focal length"),
        ("--focal-length 100 --baseline 1", 2, "used only by"),
        ("--kitti", 2, "FILE.png"),
        ("--window 8 --weight 100", 2, "at most 63"),
        ("--cost difference --min-disparity 1", 2, "census"),
    ] {
        folder.refuses(&format!("{MATCH} -o d.pfm {options}"), code, cause);
    }
    folder.refuses(&format!("{MATCH} -o cloud.ply"), 2, "--focal-length");
    folder.refuses(&format!("{MATCH} -o d.png --kitti --min-disparity -1"), 2, "0 to 255");
    assert_eq!(folder.read("d.pfm"), b"earlier work");
}
