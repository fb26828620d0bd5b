"""Scores and times cutplane stereo and OpenCV's SGBM on one thread. Run it through benches/compare."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
REPEATS = 9
# Each scene's labels, and what its truth is multiplied by.
SCENES = {"tsukuba": (16, 16), "venus": (32, 8), "teddy": (64, 4), "reindeer": (128, 2), "cloth": (128, 2)}


def read(data: Path, stem: str) -> Array:
    images = (cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in data.glob(f"{stem}.*"))
    image = next(images, None)
    if image is None:
        sys.exit(f"{data / stem}.*: cannot be read")
    return np.asarray(image)


def exposures(left: Array, right: Array) -> Iterator[tuple[str, list[Array]]]:
    """The pair as it is, and with noise and a right camera that is 30% darker and has another gamma."""
    yield "equal", [left, right]
    random = np.random.default_rng(0)
    changed = (left, 255 * (0.7 * right / 255) ** 0.9)
    yield "other", [random.normal(image, 1.5).round().clip(0, 255).astype(np.uint8) for image in changed]


def score(disparities: Array, truth: Array, labels: int) -> tuple[float, float]:
    """The percent of bad and of matched pixels, right of the band where SGBM gives no answer."""
    farther = np.full(disparities.shape, np.inf)
    for columns in (range(truth.shape[1]), reversed(range(truth.shape[1]))):
        nearest = np.full(len(truth), np.inf)
        for x in columns:
            nearest = np.where(np.isfinite(disparities[:, x]), disparities[:, x], nearest)
            farther[:, x] = np.minimum(farther[:, x], nearest)
    known = truth[:, labels:] > 0
    bad, matched = np.abs(farther - truth)[:, labels:] > 1, np.isfinite(disparities)[:, labels:]
    return 100 * float(bad[known].mean()), 100 * float(matched[known].mean())


def run_cutplane(command: str, images: list[Array], labels: int) -> tuple[Array, float, float]:
    with tempfile.TemporaryDirectory() as folder:
        left, right, output = (str(Path(folder) / name) for name in ("left.png", "right.png", "found.pfm"))
        cv2.imwrite(left, images[0])
        cv2.imwrite(right, images[1])
        call = [
            command,
            "stereo",
            left,
            right,
            "--labels",
            str(labels),
            "--threads",
            "1",
            "--json",
            "-o",
            output,
        ]
        reports = [json.loads(subprocess.check_output(call)) for _ in range(REPEATS)]
        disparities = np.asarray(cv2.imread(output, cv2.IMREAD_UNCHANGED))
    return disparities, min(report["seconds"] for report in reports), reports[0]["gap"]


def run_sgbm(images: list[Array], labels: int) -> tuple[Array, float]:
    matcher = cv2.StereoSGBM.create(0, labels, 5, 200, 800, 1, 0, 10, 100, 2, cv2.STEREO_SGBM_MODE_SGBM_3WAY)
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        sixteenths = np.asarray(matcher.compute(images[0], images[1]))
        times.append(time.perf_counter() - start)
    return np.where(sixteenths < 0, np.inf, sixteenths / 16), min(times)


def main(command: str, data: Path) -> None:
    cv2.setNumThreads(1)
    print("| Scene | Exposure | Bad, % | SGBM | Matched, % | SGBM | ms | SGBM | Speed | Gap, % |")
    print("| --- | --- " + "| ---: " * 8 + "|")
    for name, (labels, scale) in SCENES.items():
        left, right, truth = (read(data, f"{name}-{part}") for part in ("left", "right", "truth"))
        for exposure, images in exposures(left, right):
            (ours, seconds, gap), (theirs, peer_seconds) = (
                run_cutplane(command, images, labels),
                run_sgbm(images, labels),
            )
            bad, matched = zip(
                *(score(found, truth / scale, labels) for found in (ours, theirs)), strict=True
            )
            figures = [*bad, *matched, 1e3 * seconds, 1e3 * peer_seconds, peer_seconds / seconds]
            scene = f"{name}, {left.shape[1]}x{left.shape[0]}x{labels}"
            print(
                f"| {scene} | {exposure} |", *(f"{figure:.1f} |" for figure in figures), f"{100 * gap:.0f} |"
            )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
