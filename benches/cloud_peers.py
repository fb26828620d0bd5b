"""Times factor graphs beside max-flow and alpha-expansion. Run it through benches/compare-clouds."""

import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gco  # type: ignore[import-not-found,import-untyped,unused-ignore]
import maxflow  # type: ignore[import-not-found,import-untyped,unused-ignore]
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, spatial  # type: ignore[import-not-found,import-untyped,unused-ignore]

Array = NDArray[Any]
POINTS, NEIGHBOURS, ROUNDS = 50_000, 8, 3
# gco takes integers, so every cost is a whole number of thousandths.
UNITS = 1000


@dataclass
class Problem:
    """A cost for each point and label, and a Potts weight for each edge."""

    name: str
    costs: Array
    edges: Array
    weights: Array

    def energy(self, labels: Array) -> int:
        own = np.take_along_axis(self.costs, labels.astype(np.int64)[:, None], 1)
        return int(own.sum() + self.weights[labels[self.edges[:, 0]] != labels[self.edges[:, 1]]].sum())

    def solve(self, bench: str, target: int) -> list[float]:
        """The seconds to an energy of `target`, or to a proof if that is 0; the energy; and the bound."""
        with tempfile.TemporaryDirectory() as folder:
            self.save(Path(folder))
            call = [bench, "potts", folder, str(self.costs.shape[1]), str(target)]
            return [float(word) for word in subprocess.check_output(call).split()]

    def save(self, folder: Path) -> None:
        self.costs.astype(np.float32).tofile(folder / "costs")
        self.edges.astype(np.uint32).tofile(folder / "edges")
        self.weights.astype(np.float32).tofile(folder / "weights")


def whole(values: Array) -> Array:
    return np.asarray(np.round(UNITS * values), dtype=np.intc)


def network_costs(random: np.random.Generator, truth: Array, labels: int, noise: float) -> Array:
    """The negated log-softmax of scores that favour the true label by 1, under Gaussian noise."""
    scores = 2 * (np.eye(labels)[truth] + random.normal(0, noise, (len(truth), labels)))
    return whole(np.log(np.exp(scores).sum(1, keepdims=True)) - scores)


def cloud(shape: str, labels: int, noise: float, weight: float, is_shuffled: bool) -> Problem:
    """Points in a cube or on a rolling surface. The true labels are those of the nearest of 60 seeds."""
    random = np.random.default_rng(labels)
    points = random.uniform(0, 1, (POINTS, 3))
    if shape == "surface":
        points[:, 2] = 0.1 * np.sin(7 * points[:, 0]) * np.cos(5 * points[:, 1])
    points = points[spatial.cKDTree(points).indices]
    truth = spatial.cKDTree(random.permutation(points)[:60]).query(points)[1] % labels
    costs = network_costs(random, truth, labels, noise)
    if is_shuffled:
        order = random.permutation(POINTS)
        points, costs = points[order], costs[order]
    nearest = spatial.cKDTree(points).query(points, NEIGHBOURS + 1)[1][:, 1:]
    pairs = np.column_stack([np.arange(POINTS).repeat(NEIGHBOURS), nearest.ravel()])
    edges = np.unique(np.sort(pairs, 1), axis=0).astype(np.intc)
    lengths = ((points[edges[:, 0]] - points[edges[:, 1]]) ** 2).sum(1)
    name = f"{shape}, noise {noise}, weight {weight}, {'shuffled' if is_shuffled else 'sorted'}"
    return Problem(name, costs, edges, whole(weight * np.exp(-lengths / (2 * lengths.mean()))))


def image(height: int, width: int, noise: float, weight: float) -> Problem:
    """Smooth blobs of two labels, with an edge from each pixel to its 8 neighbours."""
    random = np.random.default_rng(1)
    truth = (ndimage.gaussian_filter(random.normal(size=(height, width)), 25) > 0).astype(np.int64)
    cells = np.arange(height * width).reshape(height, width)
    ends = [(cells[:, :-1], cells[:, 1:]), (cells[:-1], cells[1:])]
    ends += [(cells[:-1, :-1], cells[1:, 1:]), (cells[:-1, 1:], cells[1:, :-1])]
    edges = np.concatenate([np.column_stack([near.ravel(), far.ravel()]) for near, far in ends])
    weights = whole(weight * random.uniform(0.5, 1, len(edges)))
    name = f"{width}x{height} image, noise {noise}, weight {weight}"
    return Problem(name, network_costs(random, truth.ravel(), 2, noise), edges, weights)


def by_max_flow(problem: Problem) -> tuple[float, int]:
    start = time.perf_counter()
    graph = maxflow.GraphInt(len(problem.costs), len(problem.edges))
    nodes = graph.add_nodes(len(problem.costs))
    graph.add_edges(problem.edges[:, 0], problem.edges[:, 1], problem.weights, problem.weights)
    graph.add_grid_tedges(nodes, problem.costs[:, 1], problem.costs[:, 0])
    graph.maxflow()
    labels = graph.get_grid_segments(nodes)
    return time.perf_counter() - start, problem.energy(labels)


def by_expansion(problem: Problem, rounds: int = -1) -> tuple[float, int]:
    """By default it goes on until a round gains nothing."""
    potts = 1 - np.eye(problem.costs.shape[1], dtype=np.intc)
    start = time.perf_counter()
    labels = gco.cut_general_graph(
        problem.edges, problem.weights, problem.costs, potts, n_iter=rounds, down_weight_factor=1
    )
    return time.perf_counter() - start, problem.energy(labels)


def compare(bench: str, title: str, problems: list[Problem]) -> None:
    print(f"\n| {title} | cutplane, ms | Peer, ms | Ratio | Energy | Peer's energy | Bound |")
    print("| --- " * 7 + "|")
    for problem in problems:
        is_binary = problem.costs.shape[1] == 2
        ours, peers = [], []
        # They take turns, so that a busy machine slows both.
        for _ in range(ROUNDS):
            peers.append(by_max_flow(problem) if is_binary else by_expansion(problem))
            ours.append(problem.solve(bench, 0 if is_binary else peers[0][1]))
        (seconds, energy, bound), (peer, peer_energy) = min(ours), min(peers)
        if bound > peer_energy or energy > peer_energy:
            sys.exit(f"{problem.name}: energy {energy} or bound {bound} is above the peer's {peer_energy}")
        times = f"{1e3 * seconds:.0f} | {1e3 * peer:.0f} | {seconds / peer:.2f}"
        print(f"| {problem.name} | {times} | {energy:.0f} | {peer_energy} | {bound:.0f} |", flush=True)


def clouds(labels: int) -> list[Problem]:
    kinds = [("surface", 0.5, 0.5), ("surface", 1.0, 2.0), ("cube", 0.5, 1.0), ("cube", 1.0, 0.7)]
    return [
        cloud(shape, labels, noise, weight, is_shuffled)
        for shape, noise, weight in kinds
        for is_shuffled in (False, True)
    ]


def main(bench: str) -> None:
    images = [image(500, 741, 1.0, 1.0), image(500, 741, 2.0, 10.0)]
    compare(bench, "2 labels, to a proof, beside PyMaxflow", images + clouds(2))
    compare(bench, "20 labels, to the final energy of gco's expansion", clouds(20))


if __name__ == "__main__":
    main(sys.argv[1])
