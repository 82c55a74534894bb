#!/usr/bin/env python3
"""Races hone against Kernel Tuner on the same OpenCL gemm, each run with every cache cold.

Needs `pip install kernel_tuner pyopencl`. Times count from the start of each tool's process. hone
verifies every trial, and Kernel Tuner verifies none.
"""

import argparse
import importlib.metadata
import json
import math
import statistics
import subprocess
import sys
import time
from pathlib import Path

import kernel_tuner_gemm as gemm
from gemm_problem import UNSPLIT, Config
from race import GOOD_ENOUGH, Trial, cold_environment, gemm_arguments, picks, tune


def run_hone(options: argparse.Namespace, api: str, strategy: str, seconds: float, seed: int) -> list[Trial]:
    trials = tune(options.bench, gemm_arguments(options.size), api, strategy, seconds, seed)
    for trial in trials:
        trial.config = {name: value for name, value in trial.config.items() if name not in UNSPLIT}
    return trials


def run_kernel_tuner(size: int, strategy: str, seconds: float) -> list[Trial]:
    command = [sys.executable, gemm.__file__, str(size), strategy, str(seconds)]
    with cold_environment() as environment:
        start = time.time()
        try:
            output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, timeout=seconds, check=True).stdout
        except subprocess.TimeoutExpired as expired:
            output = expired.stdout or b""
    trials = [json.loads(line) for line in output.splitlines() if line.startswith(b"{") and line.endswith(b"}")]
    return [Trial(trial["config"], trial["time_ms"], trial["at"] - start) for trial in trials]


def race(options: argparse.Namespace) -> None:
    runs: dict[str, list[list[Trial]]] = {name: [] for name in ["hone", *options.strategies]}
    for seed in range(options.runs):
        runs["hone"].append(run_hone(options, "opencl", "bayesian", options.hone_seconds or options.seconds, seed))
        for strategy in options.strategies:
            runs[strategy].append(run_kernel_tuner(options.size, strategy, options.seconds))
    if options.save:
        options.save.write_text(json.dumps(runs, default=vars))

    # Picks that are far behind by their own tool's clock are not worth a compile.
    contenders: dict[str, Config] = {}
    for tool_runs in runs.values():
        own_best = min((trial.time_ms for trials in tool_runs for trial in trials), default=0)
        for pick in (pick for trials in tool_runs for pick in picks(trials)):
            if pick.time_ms <= options.contender_ratio * own_best:
                contenders[json.dumps(pick.config, sort_keys=True)] = pick.config
    times = dict(zip(contenders, gemm.Timer(options.size).times_ms(list(contenders.values()), options.rounds), strict=True))
    best = min(times, key=times.__getitem__)
    print(f"best known: {times[best]:.4g} ms, {best}")

    def time_of(pick: Trial) -> float:
        return times.get(json.dumps(pick.config, sort_keys=True), math.inf)

    for tool, tool_runs in runs.items():
        reached = [
            min((pick.seconds for pick in picks(trials) if time_of(pick) <= GOOD_ENOUGH * times[best]), default=math.inf)
            for trials in tool_runs
        ]
        print(f"{tool}: median {statistics.median(reached):.1f} s to within 5%; runs", *(f"{s:.1f}" for s in reached))
        print("  last picks, ms:", *(f"{time_of(picks(trials)[-1]):.4g}" for trials in tool_runs if trials))
        print("  trials:", *map(len, tool_runs))


def throughput(options: argparse.Namespace) -> None:
    counts = {f"hone {api}": len(run_hone(options, api, "random", options.seconds, 0)) for api in options.apis}
    counts["Kernel Tuner opencl"] = len(run_kernel_tuner(options.size, "random_sample", options.seconds))
    for tool, count in counts.items():
        print(f"{tool}: {count} configurations in {options.seconds:g} s, {count / options.seconds:.1f} a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contest", choices=["race", "throughput"])
    parser.add_argument("bench", help="hone's command")
    parser.add_argument("--size", type=int, default=4096, help="m, n and k; one at which gemm does not split k")
    parser.add_argument("--seconds", type=float, default=30, help="of each run")
    parser.add_argument("--hone-seconds", type=float, help="of each of hone's runs in a race, to save device time")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--strategies", nargs="+", default=["bayes_opt", "genetic_algorithm"], help="Kernel Tuner's")
    parser.add_argument("--apis", nargs="+", default=["opencl", "vulkan"])
    parser.add_argument("--rounds", type=int, default=9, help="launches of each pick when they are timed again")
    parser.add_argument("--contender-ratio", type=float, default=1.1, help="raise it where timings are noisy")
    parser.add_argument("--save", type=Path, help="a file for every trial of a race")
    options = parser.parse_args()
    print(f"Kernel Tuner {importlib.metadata.version('kernel_tuner')} on {gemm.first_device().name}", flush=True)
    (race if options.contest == "race" else throughput)(options)


if __name__ == "__main__":
    main()
