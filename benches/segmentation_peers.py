"""Times segmentations beside max-flow and alpha-expansion. Run it through benches/compare."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from cloud_peers import UNITS, Array, Problem, by_expansion, by_max_flow, network_costs, whole
from scipy import cluster, ndimage  # type: ignore[import-not-found,import-untyped,unused-ignore]

OFFSETS = {4: [[0, 1], [1, 0]], 8: [[0, 1], [1, 0], [1, 1], [1, -1]], 6: [[0, 0, 1], [0, 1, 0], [1, 0, 0]]}
ROUNDS = 3


@dataclass
class Segmentation:
    """Costs in thousandths, and the image whose contrast scales the Potts weight."""

    name: str
    costs: Array
    image: Array
    neighbours: int
    weight: float

    def __post_init__(self) -> None:
        shape, offsets = self.costs.shape[:-1], OFFSETS[self.neighbours]
        places, pixels = np.indices(shape).reshape(len(shape), -1).T, self.image.reshape(np.prod(shape), -1)
        ends = places[:, None] + offsets
        near, side = np.nonzero(((ends >= 0) & (ends < shape)).all(2))
        far = np.ravel_multi_index(tuple(ends[near, side].T), shape)
        squares = ((pixels[near].astype(np.float32) - pixels[far]) ** 2).sum(1)
        contrast = np.exp(-squares / (2 * squares.mean())) / np.linalg.norm(offsets, axis=1)[side]
        edges, weights = np.column_stack([near, far]).astype(np.intc), whole(self.weight * contrast)
        self.graph = Problem(self.name, self.costs.reshape(len(places), -1), edges, weights)
        self.weights = np.zeros((*shape, len(offsets)), np.float32)
        self.weights.reshape(len(places), -1)[near, side] = weights

    def solve(self, command: str, gap: float) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as folder:
            np.save(Path(folder) / "costs", self.costs.astype(np.float32))
            np.save(Path(folder) / "weights", self.weights)
            options = f"--smooth potts --weight 1 --edge-weights weights.npy --neighbours {self.neighbours}"
            call = [command, "grid", "costs.npy", *f"{options} --gap {gap} --threads 1 --json".split()]
            return dict(json.loads(subprocess.check_output(call, cwd=folder)))


def read(data: Path, name: str) -> Array:
    image = cv2.imread(str(data / f"{name}-left.png"))
    if image is None:
        sys.exit(f"{data / name}-left.png: cannot be read")
    return np.asarray(image)


def photograph(data: Path, name: str, labels: int, neighbours: int, weight: float) -> Segmentation:
    """A label costs the distance from one of the image's main colours."""
    image = read(data, name)
    colours = cluster.vq.kmeans2(image[::5, ::5].reshape(-1, 3) / 1.0, labels, minit="++", rng=1)[0]
    costs = whole(np.linalg.norm(image[:, :, None] - colours, axis=3) / 20)
    return Segmentation(name, costs - costs.min(2, keepdims=True), image, neighbours, weight)


def strokes(data: Path, name: str) -> Segmentation:
    """Nothing costs anything, but a stroke in the middle must be cut from the border."""
    image = read(data, name)
    costs, (y, x) = np.zeros((*image.shape[:2], 2), np.intc), np.array(image.shape[:2]) // 2
    costs[[0, -1], :, 1] = costs[:, [0, -1], 1] = costs[y - 3 : y + 3, x - 80 : x + 80, 0] = 1000 * UNITS
    return Segmentation(f"{name}, strokes alone", costs, image, 8, 30.0)


def scan(side: int, labels: int, weight: float) -> Segmentation:
    """Smooth blobs, a noisy image of them, and a network's noisy output."""
    random = np.random.default_rng(side)
    truth = np.argmax([ndimage.gaussian_filter(random.normal(size=[side] * 3), 6) for _ in range(labels)], 0)
    costs = network_costs(random, truth.ravel(), labels, 1.0).reshape(*truth.shape, labels)
    image = truth + random.normal(size=truth.shape)
    return Segmentation(f"{side}^3", costs - costs.min(3, keepdims=True), image, 6, weight)


def compare(command: str, job: Segmentation) -> None:
    labels = job.costs.shape[-1]
    ours, peers = [], []
    # They take turns, so that a busy machine slows both.
    for _ in range(ROUNDS):
        peers.append(by_max_flow(job.graph) if labels == 2 else by_expansion(job.graph, 2))
        ours.append(job.solve(command, 1e-6 if labels == 2 else 2e-3))
    report, (seconds, energy) = min(ours, key=lambda run: run["seconds"]), min(peers)
    if report["status"] != "optimal" or report["bound"] > energy:
        sys.exit(f"{job.name}: {report} beside the peer's {energy}")
    problem = f"{job.name} | {labels} | {job.neighbours} | {job.weight}"
    times = f"{1e3 * report['seconds']:.0f} | {1e3 * seconds:.0f} | {seconds / report['seconds']:.1f}"
    print(f"| {problem} | {times} | {report['objective'] / UNITS:.0f} | {energy / UNITS:.0f} |", flush=True)


def main(command: str, data: Path) -> None:
    print("\n| Image | Labels | Neighbours | Weight | ms | Peer, ms | Speed | Energy | Peer's |")
    print("| --- " + "| ---: " * 8 + "|")
    for labels, weight in [(2, 30.0), (8, 3.0)]:
        for name, neighbours in [("venus", 4), ("teddy", 8), ("reindeer", 4), ("cloth", 8)]:
            compare(command, photograph(data, name, labels, neighbours, weight))
        compare(command, scan(128, 2, 1.5) if labels == 2 else scan(64, 6, 1.0))
    compare(command, photograph(data, "reindeer", 12, 8, 3.0))
    compare(command, strokes(data, "teddy"))


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]))
