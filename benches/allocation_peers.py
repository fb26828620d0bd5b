"""Times OSQP and DAQP on the allocations that benches/allocation.rs wrote, and finds everyone's errors.

python3 benches/allocation_peers.py PROBLEMS

The peers' times are from their own clocks, so Python's share is left out, except in the column that says so.
OSQP is set up once for each vehicle, which is not timed. Errors are against SciPy's BVLS.
"""

import json
import sys
import time
from itertools import groupby
from pathlib import Path

import daqp  # type: ignore[import-not-found,import-untyped,unused-ignore]
import numpy as np
import osqp  # type: ignore[import-not-found,import-untyped,unused-ignore]
from numpy.typing import NDArray
from scipy import sparse  # type: ignore[import-not-found,import-untyped,unused-ignore]
from scipy.optimize import lsq_linear  # type: ignore[import-not-found,import-untyped,unused-ignore]

Array = NDArray[np.float64]
ROUNDS = 3


class Problem:
    """An allocation, as least squares and as a quadratic programme."""

    def __init__(self, arrays: list[list[float]], answers: list[list[float]]) -> None:
        coefficients, demands, row_weights, weights, targets, self.lower, self.upper = map(np.array, arrays)
        roots = np.sqrt(np.r_[row_weights, weights])
        matrix = roots[:, None] * np.r_[coefficients.reshape(len(demands), -1), np.eye(len(weights))]
        side = roots * np.r_[demands, targets]
        self.hessian, self.linear = matrix.T @ matrix, -matrix.T @ side
        bounds = (self.lower, self.upper)
        self.optimum = lsq_linear(matrix, side, bounds, method="bvls", tol=1e-14, max_iter=1000).x
        self.answers = answers

    def error(self, answer: Array | list[float]) -> float:
        return float(np.abs(answer - self.optimum).max())


def run_osqp(problems: list[Problem], is_warm: bool) -> Array:
    """For each problem, the seconds inside OSQP, those with Python, and the error."""
    rows = []
    for _, flight in groupby(problems, lambda problem: problem.hessian.tobytes()):
        ticks = list(flight)
        first, solver = ticks[0], osqp.OSQP()
        matrices = sparse.csc_matrix(first.hessian), sparse.identity(len(first.linear), format="csc")
        solver.setup(
            matrices[0],
            first.linear,
            matrices[1],
            first.lower,
            first.upper,
            verbose=False,
            warm_starting=is_warm,
        )
        for problem in ticks:
            start = time.perf_counter()
            solver.update(q=problem.linear)
            result = solver.solve(raise_error=False)
            seconds = time.perf_counter() - start
            rows.append([result.info.update_time + result.info.solve_time, seconds, problem.error(result.x)])
    return np.array(rows)


def run_daqp(problems: list[Problem]) -> Array:
    """For each problem, the seconds of DAQP's set-up and solve, those of the solve alone, and the error."""
    rows = []
    for problem in problems:
        no_rows = np.zeros((0, len(problem.linear)))
        answer, _, _, info = daqp.solve(
            problem.hessian, problem.linear, no_rows, problem.upper, problem.lower
        )
        rows.append([info["setup_time"] + info["solve_time"], info["solve_time"], problem.error(answer)])
    return np.array(rows)


def cells(rounds: list[Array]) -> list[str]:
    first, second, errors = np.min(rounds, axis=0).T
    times = [np.median(first), np.percentile(first, 99), np.median(second)]
    return [*(f"{1e6 * seconds:.1f}" for seconds in times), f"{errors.max():.0e}"]


def main(path: Path) -> None:
    print(
        "| Rows x entries | Start | Our error, f64 | f32 | OSQP: median, us | 99% | With Python | Error ",
        end="",
    )
    print("| DAQP: median, us | 99% | Without set-up | Error |\n" + "| --- " * 12 + "|")
    for (shape, start), lines in groupby(
        map(json.loads, path.read_text().splitlines()), lambda line: line[:2]
    ):
        problems = [Problem(*line[2:]) for line in lines]
        ours = [f"{max(each.error(each.answers[kind]) for each in problems):.0e}" for kind in range(2)]
        theirs = cells([run_osqp(problems, start == "warm") for _ in range(ROUNDS)])
        theirs += cells([run_daqp(problems) for _ in range(ROUNDS)])
        print("|", " | ".join([shape, start, *ours, *theirs]), "|", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
