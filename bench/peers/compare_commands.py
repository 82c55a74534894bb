#!/usr/bin/env python3
"""Times Kernel Tuner on the jobs of //bench/suites:command_benchmark that it has too, beside hone.

Needs `pip install kernel_tuner pyopencl`. Each figure is a whole process. No cached time was measured.
"""

import argparse
import importlib.metadata
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# How many values each of ten parameters has, by the size of the space.
LENGTHS = {
    2: [2],
    1000: [2, 5, 2, 5, 2, 5, 1, 1, 1, 1],
    100_000: [2, 5, 2, 5, 2, 5, 2, 5, 2, 5],
    1_000_000: [4, 5, 4, 5, 4, 5, 5, 5, 5, 1],
}
KERNEL = "__kernel void k(__global int* out) { out[0] = 1; }"


def parameters(size: int) -> dict[str, list[int]]:
    return {f"PARAMETER_{index}": list(range(length)) for index, length in enumerate(LENGTHS[size])}


def do_job(job: str, size: int, cache: Path) -> None:
    """Runs in a process of its own, so the imports are part of the time."""
    import kernel_tuner
    import numpy
    from kernel_tuner.searchspace import Searchspace

    if job == "Space":
        values = {"A": list(range(10)), "B": list(range(100)), "C": list(range(size // 1000))}
        Searchspace(values, ["(A * B + C) % 7 < 4"], max_threads=1024)
    elif job != "StartUp":
        arguments = [numpy.zeros(1, numpy.int32)]
        options = {"cache": str(cache), "simulation_mode": job == "ReplayAll", "quiet": True, "lang": "OpenCL"}
        kernel_tuner.tune_kernel("k", KERNEL, 1, arguments, parameters(size), **options)


def fill_cache(size: int, cache: Path) -> None:
    """Tunes two configurations, and copies a result to every configuration of a space of `size`."""
    cache.unlink(missing_ok=True)
    time_job("Resume", 2, cache)
    contents = json.loads(cache.read_text())
    result = next(iter(contents.pop("cache").values()))
    values = parameters(size)
    contents.update(tune_params=values, tune_params_keys=list(values))
    with cache.open("w") as file:
        file.write(json.dumps(contents)[:-1] + ', "cache": {')
        for number, config in enumerate(itertools.product(*values.values())):
            key = ",".join(map(str, config))
            file.write(f'{"," if number else ""}\n"{key}": {json.dumps(result | dict(zip(values, config, strict=True)))}')
        file.write("}\n}")


def time_job(job: str, size: int, cache: Path) -> tuple[float, float]:
    """Seconds, and the peak in MiB."""
    start = time.perf_counter()
    command = [sys.executable, "-W", "ignore", __file__, "--job", job, str(size), str(cache)]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    if status != 0:
        sys.exit(f"Kernel Tuner failed at {job}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def time_hone(suite: str, name: str, runs: int) -> tuple[float, float]:
    flags = [f"--benchmark_filter=^{name}/real", "--benchmark_min_time=1x", f"--benchmark_repetitions={runs}"]
    output = subprocess.run([suite, *flags, "--benchmark_format=json"], stdout=subprocess.PIPE, check=True).stdout
    results = [result for result in json.loads(output)["benchmarks"] if result["run_type"] == "iteration"]
    return statistics.median(result["real_time"] for result in results) / 1000, results[0]["peak_MiB"]


def main() -> None:
    if sys.argv[1:2] == ["--job"]:
        do_job(sys.argv[2], int(sys.argv[3]), Path(sys.argv[4]))
        return
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", help="command_benchmark; set HONE_BENCH to hone's command")
    parser.add_argument("--sizes", type=int, nargs="+", choices=list(LENGTHS)[1:], default=list(LENGTHS)[1:])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    jobs = [("StartUp", "StartUp", 2), ("CachedTune/opencl", "Resume", 2)]
    for size in options.sizes:
        jobs.append((f"Space/combinations:{size}", "Space", size))
        jobs += [(f"{job}/trials:{size}", job, size) for job in ("Resume", "ReplayAll")]

    print(f"Medians of {options.runs}: hone, Kernel Tuner {importlib.metadata.version('kernel_tuner')}, and their ratio")
    with tempfile.TemporaryDirectory() as folder:
        cache = Path(folder) / "cache.json"
        for name, job, size in jobs:
            if job == "Resume":
                fill_cache(size, cache)
            own = time_hone(options.suite, name, options.runs)
            peer = statistics.median_low(time_job(job, size, cache) for _ in range(options.runs))
            figures = "".join(f"{seconds:9.3f} s {peak:6.0f} MiB" for seconds, peak in (own, peer))
            print(f"{name:28}{figures}{peer[0] / own[0]:7.1f}", flush=True)


if __name__ == "__main__":
    main()
