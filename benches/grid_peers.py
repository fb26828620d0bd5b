"""Times cutplane and alpha-expansion on one energy. Run it through benches/compare."""

import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import gco  # type: ignore[import-not-found,import-untyped,unused-ignore]
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
WEIGHT, TRUNCATE, MAX_COST, REPEATS = 20, 2, 60, 7


@dataclass
class Pair:
    """A stereo pair. Its truth is stored times `scale`, with 0 for unknown."""

    paths: list[Path]
    labels: int
    scale: int

    def __post_init__(self) -> None:
        images = [cv2.imread(str(path)) for path in self.paths]
        for path, image in zip(self.paths, images, strict=True):
            if image is None:
                sys.exit(f"{path}: cannot be read")
        self.left, self.right, truth = (np.asarray(image) for image in images)
        self.truth = truth[..., 0] / self.scale
        columns = np.arange(self.left.shape[1])[:, None] - np.arange(self.labels)
        matched = self.right[:, columns.clip(0)].astype(np.int32)
        self.costs = np.abs(matched - self.left[:, :, None]).sum(3).clip(max=MAX_COST).astype(np.int32)

    def energy(self, labels: Array) -> int:
        labels = labels.astype(np.int64)
        steps = sum(int(np.abs(np.diff(labels, axis=axis)).clip(max=TRUNCATE).sum()) for axis in (0, 1))
        return int(np.take_along_axis(self.costs, labels[..., None], 2).sum()) + WEIGHT * steps

    def row(self, name: str, seconds: float, labels: Array, bound: str = "none") -> None:
        bad = 100 * np.mean(np.abs(labels - self.truth)[self.truth > 0] > 1)
        energy = self.energy(labels.clip(0, self.labels - 1))
        print(f"| {name} | {1e3 * seconds:.0f} | {energy} | {bound} | {bad:.2f} |", flush=True)


def run_cutplane(command: str, pair: Pair, options: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "labels.npy"
        call = [command, "stereo", *map(str, pair.paths[:2]), "--labels", str(pair.labels), "-o", str(output)]
        call += [
            "--cost",
            "difference",
            "--json",
            *options.split(),
            *([] if "--threads" in options else ["--threads", "1"]),
        ]
        reports = [json.loads(subprocess.check_output(call)) for _ in range(REPEATS)]
        seconds = min(report["seconds"] for report in reports)
        pair.row(f"cutplane `{options}`", seconds, np.load(output), f"{reports[0]['bound']:.0f}")


def run_expansion(pair: Pair, cycles: int) -> None:
    distances = np.abs(np.subtract.outer(np.arange(pair.labels), np.arange(pair.labels)))
    table = (WEIGHT * distances.clip(max=TRUNCATE)).astype(np.int32)
    start = time.perf_counter()
    labels = gco.cut_grid_graph_simple(pair.costs, table, n_iter=cycles, algorithm="expansion")
    seconds = time.perf_counter() - start
    name = "alpha-expansion, " + ("to the end" if cycles < 0 else f"{cycles} cycle")
    pair.row(name, seconds, labels.reshape(pair.truth.shape))


def main(command: str, data: Path) -> None:
    cv2.setNumThreads(1)
    for name, endings, labels, scale in [("tsukuba", "ppm ppm pgm", 16, 16), ("teddy", "png png png", 60, 4)]:
        parts = zip(("left", "right", "truth"), endings.split(), strict=True)
        pair = Pair([data / f"{name}-{part}.{ending}" for part, ending in parts], labels, scale)
        print(f"\n| {name}, {labels} labels | ms | Energy | Bound | Bad pixels, % |\n" + "| --- " * 5 + "|")
        for options in ("--max-iterations 2", "--gap 0.01", "--gap 0.01 --threads 2", "--gap 0.001"):
            run_cutplane(command, pair, options)
        run_expansion(pair, 1)
        run_expansion(pair, -1)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
