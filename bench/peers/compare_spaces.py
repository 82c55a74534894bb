#!/usr/bin/env python3
"""Times listing the valid configurations of T1 files, in hone and in Kernel Tuner, without start-up.

Needs `pip install kernel_tuner`. Give it only files that you trust: their expressions run as Python.
"""

import argparse
import importlib.metadata
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from kernel_tuner.searchspace import Searchspace

RUNS = 5


def time_hone(suite: str, path: Path) -> tuple[float, int]:
    """The least milliseconds, and the configurations."""
    flags = ["--benchmark_filter=BuildSpace/file", "--benchmark_min_time=1x", f"--benchmark_repetitions={RUNS}"]
    environment = {**os.environ, "HONE_T1_FILE": str(path)}
    output = subprocess.run([suite, *flags, "--benchmark_format=json"], env=environment, stdout=subprocess.PIPE, check=True)
    runs = json.loads(output.stdout)["benchmarks"][:RUNS]
    return min(run["real_time"] for run in runs), int(runs[0]["listed"])


def time_kernel_tuner(path: Path) -> tuple[float, int]:
    space = json.loads(path.read_text())["ConfigurationSpace"]
    values = {parameter["Name"]: eval(parameter["Values"]) for parameter in space["TuningParameters"]}
    times = []
    for _ in range(RUNS):
        constraints = [condition["Expression"] for condition in space["Conditions"]]
        start = time.perf_counter()
        listed = Searchspace(values, constraints, max_threads=1024)
        times.append(1000 * (time.perf_counter() - start))
    return min(times), listed.size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", help="search_benchmark")
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()
    print(f"The best of {RUNS}: hone, Kernel Tuner {importlib.metadata.version('kernel_tuner')}, and their ratio")
    for path in options.files:
        (own, count), (peer, peer_count) = time_hone(options.suite, path), time_kernel_tuner(path)
        if count != peer_count:
            sys.exit(f"{path}: hone lists {count} configurations, and Kernel Tuner {peer_count}")
        print(f"{path.name}: {count} valid, {own:.2f} ms, {peer:.0f} ms, {peer / own:.1f}")


if __name__ == "__main__":
    main()
