#!/usr/bin/env python3
"""Races hone against Kernel Tuner on one CUDA kernel, each run with every cache cold.

Needs `pip install kernel_tuner cuda-python`, or CuPy. Times count from the start of each tool's
process, and each tool times its kernels itself, with CUDA's events. hone verifies every trial, and
Kernel Tuner verifies none.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from race import GOOD_ENOUGH, Trial, cold_environment, gemm_arguments, tune


def run_hone(options: argparse.Namespace, strategy: str, seconds: float, seed: int) -> list[Trial]:
    problem = gemm_arguments(options.size) if options.problem == "gemm" else [options.problem]
    return tune(options.bench, problem, "cuda", strategy, seconds, seed)


def read_cache(cache: Path, start: float) -> list[Trial]:
    """Kernel Tuner appends a line for each configuration. A failure has a text for its time."""
    lines = cache.read_text().splitlines() if cache.exists() else []
    entries = [json.loads("{" + line[:-1] + "}").popitem()[1] for line in lines if "timestamp" in line and line.endswith("},")]
    return [
        Trial({}, entry["time"], datetime.fromisoformat(entry["timestamp"]).timestamp() - start)
        for entry in entries
        if isinstance(entry.get("time"), float)
    ]


def run_kernel_tuner(options: argparse.Namespace, backend: str, strategy: str, good_enough_ms: float = 0) -> list[Trial]:
    """It is stopped when its time is up, or as soon as it has a good enough kernel."""
    script = Path(__file__).with_name("kernel_tuner_cuda.py")
    with cold_environment() as environment, tempfile.TemporaryDirectory() as folder:
        cache = Path(folder, "cache.json")
        command = [sys.executable, str(script), options.problem, str(options.size), backend, strategy, str(cache)]
        start = time.time()
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and time.time() - start < options.seconds:
                if any(trial.time_ms <= good_enough_ms for trial in read_cache(cache, start)):
                    break
                time.sleep(0.2)
            process.kill()
        if process.returncode > 0:
            print(f"  Kernel Tuner's {strategy} on {backend} failed", flush=True)
        return read_cache(cache, start)


def fastest(runs: list[list[Trial]]) -> float:
    return min((trial.time_ms for trials in runs for trial in trials), default=math.inf)


def summarize(tool: str, runs: list[list[Trial]], best_ms: float) -> None:
    reached = [
        min((trial.seconds for trial in trials if trial.time_ms <= GOOD_ENOUGH * best_ms), default=math.inf) for trials in runs
    ]
    print(f"{tool}: median {statistics.median(reached):.2f} s to within 5%; runs", *(f"{seconds:.2f}" for seconds in reached))
    print("  best, ms:", *(f"{fastest([trials]):.4g}" for trials in runs), " trials:", *map(len, runs), flush=True)


def race(options: argparse.Namespace) -> None:
    runs = {"hone": [run_hone(options, "bayesian", options.hone_seconds, seed) for seed in range(options.runs)]}
    good_enough_ms = GOOD_ENOUGH * fastest(runs["hone"])
    with ThreadPoolExecutor(options.at_once) as pool:
        started = {
            f"Kernel Tuner, {backend}, {strategy}": [
                pool.submit(run_kernel_tuner, options, backend, strategy, good_enough_ms) for _ in range(options.runs)
            ]
            for backend in options.backends
            for strategy in options.strategies
        }
    runs.update({tool: [run.result() for run in tool_runs] for tool, tool_runs in started.items()})
    best_ms = min(map(fastest, runs.values()))
    print(f"best known: {best_ms:.4g} ms")
    for tool, tool_runs in runs.items():
        summarize(tool, tool_runs, best_ms)


def throughput(options: argparse.Namespace) -> None:
    counts = {"hone": [len(run_hone(options, "random", options.seconds, seed)) for seed in range(options.runs)]}
    for backend in options.backends:
        counts[f"Kernel Tuner, {backend}"] = [
            len(run_kernel_tuner(options, backend, "random_sample")) for _ in range(options.runs)
        ]
    for tool, runs in counts.items():
        print(
            f"{tool}: median {statistics.median(runs) / options.seconds:.1f} configurations a second; in {options.seconds:g} s",
            *runs,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contest", choices=["race", "throughput"])
    parser.add_argument("bench", help="hone's command")
    parser.add_argument("--problem", default="gemm", help="gemm, or a T1 file")
    parser.add_argument("--size", type=int, default=4096, help="gemm's m, n and k; one at which it does not split k")
    parser.add_argument("--seconds", type=float, default=30, help="of each run, at most")
    parser.add_argument("--hone-seconds", type=float, default=10, help="of each of hone's runs in a race")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--backends", nargs="+", default=["NVCUDA"], choices=["NVCUDA", "CuPy"], help="Kernel Tuner's")
    parser.add_argument("--strategies", nargs="+", default=["bayes_opt", "genetic_algorithm", "random_sample"])
    parser.add_argument("--at-once", type=int, default=1, help="Kernel Tuner's runs in a race; raise it only where the GPU idles")
    options = parser.parse_args()
    (race if options.contest == "race" else throughput)(options)


if __name__ == "__main__":
    main()
