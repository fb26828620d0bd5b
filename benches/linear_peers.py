"""Times linear training beside liblinear and libocas. Run it through benches/compare-linear."""

import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from liblinear import liblinearutil  # type: ignore[import-not-found,import-untyped,unused-ignore]

GAP, ROUNDS = 1e-3, 3
TEXT_ROWS, TEXT_FEATURES = 50_000, 100_000
GROUPS, GROUP_SIZE = 20, 15
TOLERANCES = (1, 0.5, 0.2, 0.1, 0.03, 0.01, 0.003, 0.001)


def train(command: str, path: Path, weight: float, *options: object, gap: float = GAP) -> dict[str, Any]:
    """The fastest run's report, with its peak memory."""
    flags = ["--loss", "hinge", "--no-bias", "--lambda", weight, "--gap", gap, "--json", *options]
    reports = []
    for _ in range(ROUNDS):
        call = [command, "train", "linear", str(path), *map(str, flags)]
        with subprocess.Popen(call, stdout=subprocess.PIPE) as process:
            assert process.stdout
            report = json.load(process.stdout)
            reports.append(report | {"megabytes": os.wait4(process.pid, 0)[2].ru_maxrss / 1024})
    return dict(min(reports, key=lambda report: report["seconds"]))


def write_text(path: Path) -> None:
    """Documents of 30 to 170 Zipf-distributed words, as unit tf-idf rows, under a noisy sparse rule."""
    random = np.random.default_rng(0)
    chances = 1 / np.arange(1, TEXT_FEATURES + 1)
    chances /= chances.sum()
    ends, rarity = np.cumsum(chances)[:-1], np.log1p(1 / np.minimum(1, 100 * chances))
    rule = random.normal(size=TEXT_FEATURES) * (random.random(TEXT_FEATURES) < 0.3)
    rows, scores = [], []
    for length in random.integers(30, 170, TEXT_ROWS):
        words, counts = np.unique(np.searchsorted(ends, random.random(length)), return_counts=True)
        values = (1 + np.log(counts)) * rarity[words]
        values /= np.linalg.norm(values)
        rows.append(" ".join(f"{word + 1}:{value:.6g}" for word, value in zip(words, values, strict=True)))
        scores.append(values @ rule[words] + 0.1 * random.normal())
    signs = np.where(scores > np.median(scores), 1, -1)
    path.write_text("".join(f"{sign} {row}\n" for sign, row in zip(signs, rows, strict=True)))


def write_categories(path: Path, rows: int) -> None:
    """One feature of each group is set."""
    random = np.random.default_rng(0)
    rule, template = random.normal(size=GROUPS * GROUP_SIZE + 1), "%d" + " %d:1" * GROUPS
    with path.open("w") as file:
        for _ in range(rows // 10_000):
            ones = 1 + GROUP_SIZE * np.arange(GROUPS) + random.integers(GROUP_SIZE, size=(10_000, GROUPS))
            signs = np.where(rule[ones].sum(1) + 3 * random.normal(size=10_000) > 0, 1, -1)
            np.savetxt(file, np.column_stack([signs, ones]), template)


def against_liblinear(command: str, path: Path) -> None:
    """liblinear gets the loosest tolerance that comes within the gap of the optimum."""
    signs, rows = liblinearutil.svm_read_problem(str(path), return_scipy=True)
    problem, ratios = liblinearutil.problem(signs, rows), []
    print("| lambda | cutplane, ms | liblinear, ms | Ratio |\n| --- | --- | --- | --- |")
    for weight in (1e-3, 1e-4, 1e-5, 1e-6):
        goal = (1 + GAP) * train(command, path, weight, gap=GAP / 100)["objective"]
        ours = train(command, path, weight, "--threads", 1)["seconds"]
        for tolerance in TOLERANCES:
            seconds, arrived = np.inf, False
            for _ in range(ROUNDS):
                start = time.perf_counter()
                model = liblinearutil.train(problem, f"-s 3 -c {1 / (weight * len(signs))} -e {tolerance} -q")
                seconds = min(seconds, time.perf_counter() - start)
                weights = model.get_labels()[0] * np.array(model.get_decfun()[0])
                losses = np.maximum(0, 1 - signs * (rows @ weights))
                arrived |= weight / 2 * weights @ weights + losses.mean() <= goal
            if arrived:
                break
        ratios.append(seconds / ours)
        print(f"| {weight:g} | {1e3 * ours:.0f} | {1e3 * seconds:.0f} | {ratios[-1]:.1f} |")
    print(f"geometric mean {geometric_mean(ratios):.2f}\n")


def against_libocas(command: str, path: Path) -> None:
    rows = len(path.read_text().splitlines())
    print("| lambda | ocas, ms | libocas, ms | Ratio |\n| --- | --- | --- | --- |")
    for weight in (1e-2, 1e-4, 1e-6):
        ours = train(command, path, weight, "--threads", 1, "--method", "ocas")["seconds"]
        call = ["svmocas", "-c", str(1 / (weight * rows)), "-r", str(GAP), str(path), f"{path}.model"]
        printed = "".join(subprocess.check_output(call, text=True) for _ in range(ROUNDS))
        theirs = min(map(float, re.findall(r"ocas_time\s*: ([\d.]+)", printed)))
        print(f"| {weight:g} | {1e3 * ours:.0f} | {1e3 * theirs:.0f} | {theirs / ours:.1f} |")
    print()


def scaling(command: str, path: Path) -> None:
    print("| Rows | Method | ns an entry an iteration | Peak MB | Gain from 2 threads |")
    print("| --- | --- | --- | --- | --- |")
    for rows in (250_000, 1_000_000):
        write_categories(path, rows)
        for method in ("bmrm", "ocas", "pragam", "newton"):
            options = ("--method", method, "--max-iterations", 20, "--threads")
            one, two = (train(command, path, 1e-4, *options, threads) for threads in (1, 2))
            pace = 1e9 * one["seconds"] / (rows * GROUPS * one["iterations"])
            gain = one["seconds"] / two["seconds"]
            print(f"| {rows:,} | {method} | {pace:.1f} | {one['megabytes']:.0f} | {gain:.2f} |")
    print()


def main() -> None:
    command, data = sys.argv[1], Path(sys.argv[2])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows"
        # First, while this process is small: a child's peak memory starts from its parent's.
        scaling(command, path)
        path.write_bytes(gzip.decompress((data / "a9a.train.gz").read_bytes()))
        against_libocas(command, path)
        write_text(path)
        against_liblinear(command, path)


if __name__ == "__main__":
    main()
