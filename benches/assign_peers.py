"""Times assignment beside SciPy and lap. Run it through benches/compare-assignments."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import lap  # type: ignore[import-not-found,import-untyped,unused-ignore]
import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse  # type: ignore[import-not-found,import-untyped,unused-ignore]

Array = NDArray[Any]
SIZES = (20, 100, 500, 2000)
GATE = 9.0


def distances(size: int, area: float) -> Array:
    """Squared distances from tracks, with so much area each, to detections with noise of 1."""
    random = np.random.default_rng(size)
    tracks = random.uniform(0, np.sqrt(area * size), (size, 2))
    detections = random.permutation(tracks + random.normal(0, 1, tracks.shape))
    return np.asarray(((tracks[:, None] - detections) ** 2).sum(2))


def gated(costs: Array, gate: float = GATE) -> Array:
    return np.where(costs < gate, costs, np.inf)


def uniform(rows: int, columns: int) -> Array:
    return np.random.default_rng(rows).random((rows, columns))


# For each kind of problem, its costs at a given size, and the cost of a miss if that is allowed.
KINDS: dict[str, tuple[Callable[[int], Array], float | None]] = {
    "Uniform": (lambda size: uniform(size, size), None),
    "Integers below 100": (lambda size: np.floor(100 * uniform(size, size)), None),
    "Uniform, half the rows": (lambda size: uniform(size // 2, size), None),
    "Uniform, half the columns": (lambda size: uniform(size, size // 2), None),
    "Crowded targets": (lambda size: distances(size, 2), None),
    "Spread targets": (lambda size: distances(size, 100), None),
    "Crowded, gated": (lambda size: gated(distances(size, 2), 3 * GATE), None),
    "Crowded, gated, misses": (lambda size: gated(distances(size, 2)), GATE),
    "Spread, gated, misses": (lambda size: gated(distances(size, 100)), GATE),
}


def fastest(job: Callable[[], object]) -> float:
    """The least seconds of at least three runs, or of one that is slow."""
    times: list[float] = []
    while sum(times) < 0.05 or (len(times) < 3 and sum(times) < 0.5):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def ours(bench: str, job: str, precision: str, costs: Array, miss: float | None) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "costs"
        costs.astype("<f8").tofile(path)
        call = [bench, job, precision, path, *costs.shape, *([] if miss is None else [miss])]
        return [float(word) for word in subprocess.check_output([str(word) for word in call]).split()]


def peers(costs: Array, miss: float | None) -> tuple[float, float, float]:
    """The seconds of SciPy and of lap, each in its faster form, and the optimum. Padding is not timed."""
    forms = [costs]
    if miss is not None:
        own_columns = np.where(np.eye(len(costs), dtype=bool), miss, np.inf)
        forms = [np.hstack([costs, own_columns]), np.minimum(costs, miss)]
    scipy_seconds = min(fastest(partial(optimize.linear_sum_assignment, form)) for form in forms)
    lap_seconds = fastest(partial(lap.lapjv, forms[-1], extend_cost=costs.shape[0] != costs.shape[1]))
    return scipy_seconds, lap_seconds, forms[0][optimize.linear_sum_assignment(forms[0])].sum()


def sparse_peer(costs: Array, miss: float) -> float:
    """The seconds of SciPy's sparse solver. It takes a cost of 0 for no pair, so all are raised by 1."""
    allowed = sparse.csr_array(np.where(np.isfinite(costs), costs + 1, 0))
    padded = sparse.hstack([allowed, (miss + 1) * sparse.eye_array(len(costs))], format="csr")
    return fastest(partial(sparse.csgraph.min_weight_full_bipartite_matching, padded))


def row(*cells: object) -> None:
    print(
        "|", " | ".join(f"{1e3 * cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells), "|"
    )
    sys.stdout.flush()


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def compare(bench: str, name: str, size: int) -> None:
    make, miss = KINDS[name]
    costs = make(size)
    scipy_seconds, lap_seconds, optimum = peers(costs, miss)
    (double, objective), (single, _) = (
        ours(bench, "dense", precision, costs, miss) for precision in ("f64", "f32")
    )
    if abs(objective - optimum) > 1e-9 * optimum:
        sys.exit(f"{name}: the optima differ: {objective} and {optimum}")
    row(
        name,
        size,
        single,
        double,
        scipy_seconds,
        lap_seconds,
        f"{min(scipy_seconds, lap_seconds) / double:.1f}",
    )


def main(bench: str, *given_sizes: str) -> None:
    sizes = [int(size) for size in given_sizes] or SIZES
    heading("Costs", "Size", "`f32`, ms", "`f64`, ms", "SciPy, ms", "lap, ms", "Speed-up")
    for name in KINDS:
        for size in sizes:
            compare(bench, name, size)
    heading("Costs", "Size", "Sparse, ms", "SciPy sparse, ms", "100 best, ms", "Probabilities, ms")
    for name, (make, miss) in KINDS.items():
        for size in sizes if miss is not None else []:
            costs = make(size)
            solve, best, probabilities = (
                ours(bench, job, "f64", costs, miss)[0]
                for job in ("sparse", "sparse-best", "sparse-probabilities")
            )
            row(name, size, solve, sparse_peer(costs, GATE), best, probabilities)
    heading("Costs, 100 tracks", "100 best, ms")
    for name, (make, miss) in KINDS.items():
        row(name, ours(bench, "dense-best", "f64", make(100), miss)[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
