#!/usr/bin/env python3
"""Runs hone for a long time on a CPU driver, and fails if its memory, descriptors, threads or processes grow."""

import argparse
import collections
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MIB = 1 << 20
STATUS_OF_FAULT = ["ok", "compile_failed", "wrong_output", "out_of_bounds", "crashed", "timed_out"]
# What a sweep keeps of each trial, with room to spare.
BYTES_OF_A_TRIAL = 2048
# A compiler's heap settles slowly.
WORKER_ALLOWANCE = 32 * MIB
# Mesa starts the threads of its disk cache as it needs them.
DRIVER_THREADS = 4


def measure(pid):
    """A process's own memory, descriptors and threads, and its children."""
    folder = Path(f"/proc/{pid}")
    status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    memory = sum(int(status.get(kind, "0").split()[0]) for kind in ("RssAnon", "RssShmem", "VmSwap")) << 10
    children = [int(child) for task in folder.glob("task/*/children") for child in task.read_text().split()]
    return {"memory": memory, "files": len(list(folder.glob("fd/*"))), "threads": int(status["Threads"])}, children


def sample(pid, done):
    """None if a process or thread ended meanwhile."""
    try:
        own, children = measure(pid)
        workers = [measure(child)[0] for child in children]
    except OSError:
        return None
    largest = {f"worker {name}": max((worker[name] for worker in workers), default=0) for name in own}
    return {"done": done, **own, "children": len(children), **largest}


def growth(samples, total, bytes_each=0):
    """Prints each fifth of the run, and returns what has grown. The first fifth may fill caches."""
    fifths = [[s for s in samples if s and part <= 5 * s["done"] / total < part + 1] for part in range(5)]
    if not all(fifths):
        sys.exit("The run was too short to judge.")
    grown = []
    for name in list(fifths[0][0])[1:]:
        # Counts flicker while a worker is replaced, and a new one is small.
        summary = max if name == "worker memory" else statistics.median_high
        values = [summary([s[name] for s in fifth]) for fifth in fifths]
        print(f"{name:>15}", *(f"{v / MIB:7.1f} MiB" if "memory" in name else f"{v:11}" for v in values))
        limit = max(values[:2])
        if name == "memory":
            limit += 2 * MIB + bytes_each * total * 3 / 5
        elif name == "worker memory":
            limit += WORKER_ALLOWANCE
        elif name == "worker threads":
            limit += DRIVER_THREADS
        if max(values[2:]) > limit:
            grown.append(name)
    return grown


def soak_trials(bench, api, count, cache):
    command = [bench, "tune", Path(__file__).with_name("faulty.toml"), "--device", api]
    command += ["--shape", f"trials={count}", "--strategy", "exhaustive", "--trial-timeout", "5s", "--json"]
    samples = []
    with tempfile.TemporaryFile() as output, subprocess.Popen(command, stdout=output) as process:
        while process.poll() is None:
            lines = sum(journal.read_bytes().count(b"\n") for journal in cache.glob("journals/*/*.jsonl"))
            samples.append(sample(process.pid, lines))
            time.sleep(0.25)
        if process.returncode != 0:
            sys.exit(f"bench ended with status {process.returncode}.")
        output.seek(0)
        trials = json.load(output)["trials"]
    print(dict(collections.Counter(trial["status"] for trial in trials)))
    misjudged = [trial for trial in trials if trial["status"] != STATUS_OF_FAULT[trial["config"]["FAULT"]]]
    if misjudged or len(trials) != count:
        sys.exit(f"Of {len(trials)} trials, {len(misjudged)} are misjudged: {misjudged[:3]}")
    return growth(samples, count, BYTES_OF_A_TRIAL)


def soak_rounds(command, count):
    """For a program that prints its count after each round, and then waits for a line."""
    samples = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for line in process.stdout:
            samples.append(sample(process.pid, int(line)))
            process.stdin.write(b"\n")
    if process.returncode != 0:
        sys.exit(f"{command[0]} ended with status {process.returncode}.")
    return growth(samples, count)


LEAKS = """
import subprocess, sys, threading
kept = []
for done in range(10):
    kept += [b"x" * 2**21, open("/dev/null"), subprocess.Popen(["true"])]
    threading.Thread(target=threading.Event().wait, daemon=True).start()
    input(f"{done}\\n")
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["trials", "calls"])
    parser.add_argument("program", help="//bench for trials, and //tests/soak:calls for calls")
    parser.add_argument("api", choices=["opencl", "vulkan"])
    parser.add_argument("count", type=int)
    arguments = parser.parse_args()

    print("A program that leaks on purpose, by fifths of its run:")
    if not {"memory", "files", "threads", "children"} <= set(soak_rounds([sys.executable, "-c", LEAKS], 10)):
        sys.exit("Its leaks went unseen, so this system cannot be soaked.")
    print(f"{arguments.count} {arguments.kind} on {arguments.api}:", flush=True)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = os.environ["HONE_CACHE_DIR"] = cache  # The drivers' caches too.
        if arguments.kind == "trials":
            grown = soak_trials(arguments.program, arguments.api, arguments.count, Path(cache))
        else:
            grown = soak_rounds([arguments.program, arguments.api, str(arguments.count)], arguments.count)
    if grown:
        sys.exit(f"Grown: {', '.join(grown)}.")
    print("Nothing grew.")


if __name__ == "__main__":
    main()
