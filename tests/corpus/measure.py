#!/usr/bin/env python3
"""Counts the wrong kernels that a tuner rejects, and the right ones.

Exits with 1 if it rejects a right kernel, or less than 99% of the wrong ones.
"""

import argparse
import dataclasses
import json
import os
import random
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import corpus
from corpus import Candidate, Kernel
from judge_hone import HoneJudge
from mutation import KINDS

Judge = Callable[[Kernel], dict[Candidate, str | None]]

RIGHT = "right"
QUICK_KERNELS = 4
# Whether a race shows depends on the driver and on the machine's load, so a test cannot count on it.
RACES = ["barrier", "atomic"]


@dataclasses.dataclass(frozen=True)
class Verdict:
    part: str
    kind: str
    candidate: str
    rejection: str | None


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tuner", help="the path of a bench program, or kernel_tuner")
    parser.add_argument("--device", default="opencl", help="as for bench; for Kernel Tuner, opencl:PLATFORM")
    parser.add_argument("--jobs", type=int, default=1, help="how many kernels are judged at once")
    parser.add_argument("--part", nargs="+", choices=corpus.PARTS, default=["kernels"])
    parser.add_argument("--kernel", nargs="+", help="only the kernels with these names")
    parser.add_argument("--kind", nargs="+", choices=[*KINDS, RIGHT], default=KINDS, help="only these mutants")
    parser.add_argument("--quick", type=int, metavar="SEED", help=f"only {QUICK_KERNELS} kernels, and no races")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keeps problems, results and compiled code there")
    parser.add_argument("--json", type=Path, metavar="FILE", help="writes every verdict, with its reason")
    return parser.parse_args()


def select(options: argparse.Namespace, api: str) -> list[Kernel]:
    kernels = [each for each in corpus.load(api, options.part) if not options.kernel or each.name in options.kernel]
    kinds = set(options.kind)
    if options.quick is not None:
        kernels = random.Random(options.quick).sample(kernels, min(QUICK_KERNELS, len(kernels)))
        kinds -= set(RACES)
    return [dataclasses.replace(each, mutants=[one for one in each.mutants if one.kind in kinds]) for each in kernels]


def make_judge(options: argparse.Namespace, scratch: Path) -> Judge:
    if options.tuner != "kernel_tuner":
        return HoneJudge(options.tuner, options.device, scratch)
    from judge_kernel_tuner import KernelTunerJudge

    return KernelTunerJudge(int(options.device.partition(":")[2] or 0), scratch)


def judge_all(judge: Judge, kernels: list[Kernel], jobs: int) -> list[Verdict]:
    verdicts = []
    with ProcessPoolExecutor(jobs) as pool:
        for kernel, found in zip(kernels, pool.map(judge, kernels), strict=True):
            print(".", end="", file=sys.stderr, flush=True)
            for each in kernel.candidates():
                kind = kernel.mutants[each.mutant - 1].kind if each.mutant else RIGHT
                verdicts.append(Verdict(kernel.part, kind, kernel.describe(each), found[each]))
    print(file=sys.stderr)
    return verdicts


def print_report(verdicts: list[Verdict], parts: list[str]) -> None:
    print(f"{'Rejected':12}" + "".join(f"{part:>14}" for part in parts))
    for title, kinds in [*((kind, [kind]) for kind in KINDS), ("all wrong", KINDS), (RIGHT, [RIGHT])]:
        cells = [[bool(each.rejection) for each in verdicts if each.part == part and each.kind in kinds] for part in parts]
        print(f"{title:12}" + "".join(f"{sum(cell)} of {len(cell)}".rjust(14) for cell in cells))
    for each in verdicts:
        if each.kind == RIGHT and each.rejection:
            print(f"Right, but rejected: {each.candidate}: {each.rejection}")
        elif each.kind != RIGHT and not each.rejection:
            print(f"Wrong, but accepted: {each.candidate}")
        elif each.rejection and each.rejection.startswith("no winner"):
            print(f"Wrong, and the default fell with it: {each.candidate}: {each.rejection}")


def main() -> int:
    options = parse_arguments()
    api = options.device.partition(":")[0]
    if api not in corpus.SOURCE_NAMES:
        sys.exit("--device must start with opencl or vulkan")
    kernels = select(options, api)
    if not kernels:
        sys.exit("no kernel is selected")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (options.keep or Path(temporary)).absolute()
        os.environ.setdefault("POCL_CACHE_DIR", str(scratch / "pocl"))
        verdicts = judge_all(make_judge(options, scratch), kernels, options.jobs)
    print_report(verdicts, options.part)
    if options.json:
        options.json.write_text(json.dumps([dataclasses.asdict(each) for each in verdicts], indent=1))
    wrong = [bool(each.rejection) for each in verdicts if each.kind != RIGHT]
    return int(any(each.rejection for each in verdicts if each.kind == RIGHT) or sum(wrong) < 0.99 * len(wrong))


if __name__ == "__main__":
    sys.exit(main())
