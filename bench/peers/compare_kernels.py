"""Tunes the built-in kernels, and sets their times beside PyTorch's, cuBLAS's and CLBlast's.

Every timed launch, hone's or a peer's, follows a fill of the same size, and the device times it.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

import torch  # type: ignore[import-not-found,unused-ignore]

FLUSH_BYTES = 128 << 20
TOP_K = 8
OPS = ("sum", "argmax", "topk", "gemm")

# Outer, length and inner: the middle axis is reduced. The kernels were written for the first five.
SHAPES = {
    "wide": (4096, 16384, 1),
    "columns": (1, 4096, 16384),
    "short": (1048576, 64, 1),
    "long": (64, 1048576, 1),
    "logits": (256, 32000, 1),
    "odd": (32, 50257, 1),
    "middle": (48, 500, 768),
    "single": (1, 10_000_000, 1),
    "classes": (8192, 1000, 1),
    "small": (1, 300, 1001),
}


@dataclass(frozen=True)
class Case:
    op: str
    name: str
    sizes: tuple[int, ...]

    def __str__(self) -> str:
        return f"{self.op:6} {self.name:7} {'x'.join(map(str, self.sizes)):14}"

    def bench_arguments(self) -> list[str]:
        if self.op == "gemm":
            return ["gemm", "--shape", "m={},n={},k={}".format(*self.sizes)]
        shape = "outer={},length={},inner={}".format(*self.sizes)
        if self.op == "topk":
            return ["topk", "--shape", f"{shape},k={TOP_K}"]
        return ["reduce", "--shape", shape + (",op=max,with_indices=true" if self.op == "argmax" else "")]

    def torch_call(self, device: str) -> Callable[[], object]:
        if self.op == "gemm":
            a, b, c = (torch.empty(self.sizes[:2], device=device).uniform_(-1, 1) for _ in range(3))
            return lambda: torch.matmul(a, b, out=c)
        x = torch.empty(self.sizes, device=device).uniform_(-1, 1).squeeze(2)
        if self.op == "topk":
            return lambda: x.topk(TOP_K, dim=1)
        return (lambda: x.sum(dim=1)) if self.op == "sum" else (lambda: x.max(dim=1))


def time_torch(case: Case) -> float:
    """The median milliseconds. Without a GPU, by the host's clock."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    call = case.torch_call(device)
    flush = torch.empty(FLUSH_BYTES // 4, device=device)
    call()
    if device == "cpu":
        times = []
        for _ in range(3):
            flush.zero_()
            start = time.perf_counter()
            call()
            times.append(1e3 * (time.perf_counter() - start))
        return statistics.median(times)
    # These fills raise the clocks, and keep the GPU busy until Python is far ahead of it.
    for _ in range(600):
        flush.zero_()
    timers = [(torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)) for _ in range(21)]
    for begin, end in timers:
        flush.zero_()
        begin.record()
        call()
        end.record()
    torch.cuda.synchronize()
    return float(statistics.median(begin.elapsed_time(end) for begin, end in timers))


def run_json(command: list[str], seconds: float, environment: dict[str, str] | None = None) -> Any:
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment, start_new_session=True
    ) as process:
        try:
            output, errors = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)  # With its workers.
            raise RuntimeError(f"no result in {seconds:.0f} s") from None
    if not output:
        raise RuntimeError(errors.strip()[-400:] or f"exit status {process.returncode}")
    return json.loads(output)


class Comparison:
    def __init__(self, flags: argparse.Namespace, cache: str) -> None:
        self.flags = flags
        self.cache = cache
        self.deadline = time.monotonic() + flags.total_seconds
        self.torch_ms: dict[Case, float] = {}
        self.clblast_ms = math.nan
        self.devices: set[str] = set()
        self.gains: dict[tuple[str, str], list[float]] = {}

    def seconds_left(self) -> float:
        return float(self.deadline - time.monotonic())

    def time_clblast(self, size: int) -> None:
        script = Path(__file__).with_name("clblast_gemm.py")
        command = [sys.executable, str(script), str(self.flags.clblast.absolute()), str(size), str(FLUSH_BYTES)]
        environment = dict(os.environ)
        # A bundle brings its own loader, and registers NVIDIA's driver.
        bundle = self.flags.bench.parent
        if (bundle / "nvidia-icd").is_dir() and torch.cuda.is_available():
            command += ["--loader", str(bundle / "lib" / "libOpenCL.so.1")]
            environment.setdefault("OCL_ICD_VENDORS", str(bundle / "nvidia-icd"))
        result = run_json(command, min(30, self.seconds_left()), environment)
        self.clblast_ms = result["time_ms"]
        print(f"CLBlast on {result['device']}: {1e3 * self.clblast_ms:.1f} us", flush=True)

    def tune(self, case: Case, api: str) -> Any:
        command = [str(self.flags.bench), "tune", *case.bench_arguments(), "--device", api, "--json"]
        command += ["--cache-dir", self.cache, "--no-priors"]
        if case.op == "gemm":
            seconds = self.flags.gemm_seconds
            command += ["--pin", self.flags.gemm_pin] if self.flags.gemm_pin else []
        else:
            seconds = self.flags.seconds
            command += ["--max-trials", str(self.flags.trials), "--compilers", str(self.flags.compilers)]
        return run_json([*command, "--max-time", f"{seconds}s"], min(seconds + 20, self.seconds_left()))

    def compare(self, case: Case, api: str) -> None:
        start = time.monotonic()
        result = self.tune(case, api)
        spent = time.monotonic() - start
        if self.flags.out:
            (self.flags.out / f"{case.op}-{case.name}-{api}.json").write_text(json.dumps(result))
        if (device := f"{api} is {result['device']['name']}") not in self.devices:
            self.devices.add(device)
            print(device, flush=True)
        failures = [trial for trial in result["trials"] if trial["status"] != "ok"]
        failed = f"  {dict(Counter(t['status'] for t in failures))}: {failures[0]['reason'][:120]!r}" if failures else ""
        if not result["best"]:
            raise RuntimeError(f"no configuration worked{failed}")

        best_ms = result["best"]["time_ms"]
        default_ms = (result["default"] or {}).get("time_ms") or math.nan
        gain = self.torch_ms.get(case, math.nan) / best_ms
        self.gains.setdefault((api, case.op), []).append(gain)
        if case.op == "gemm":
            other = f"CLBlast {self.clblast_ms / best_ms:.2f}x"
        else:
            other = f"floor {4 * math.prod(case.sizes) / (self.flags.bandwidth * 1e9) / best_ms:4.0%}"
        config = ",".join(f"{name}={value}" for name, value in result["best"]["config"].items())
        print(
            f"{api:6} {case} {1e3 * best_ms:7.1f} us  torch {1e3 * best_ms * gain:7.1f} {gain:5.2f}x  {other}  "
            f"default {default_ms / best_ms:.2f}x  {len(result['trials'])} in {spent:.1f}s  {config}{failed}",
            flush=True,
        )

    def time_peers(self, case: Case) -> None:
        self.torch_ms[case] = time_torch(case)
        if case.op == "gemm" and self.flags.clblast:
            self.time_clblast(case.sizes[0])

    def run(self, cases: list[Case]) -> bool:
        """Whether every case gave a result."""
        troubles = 0
        for case in cases:
            try:
                self.time_peers(case)
            except (RuntimeError, OSError, ValueError) as error:
                troubles += 1
                print(f"peer   {case} failed: {error}", flush=True)
        for api in self.flags.apis:
            for case in cases:
                try:
                    if self.seconds_left() < 2:
                        raise RuntimeError("out of time")
                    self.compare(case, api)
                except (RuntimeError, OSError, ValueError) as error:
                    troubles += 1
                    print(f"{api:6} {case} failed: {error}", flush=True)
        for (api, op), gains in self.gains.items():
            mean = math.prod(gains) ** (1 / len(gains))
            print(f"{api:6} {op:6} beside PyTorch in {len(gains)} cases: geometric mean {mean:.2f}x, least {min(gains):.2f}x")
        return troubles == 0


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("bench", type=lambda path: Path(path).absolute(), help="the bench executable")
    parser.add_argument("--apis", nargs="+", choices=("vulkan", "opencl"), default=["vulkan", "opencl"], help="in order")
    parser.add_argument("--ops", nargs="+", choices=OPS, default=OPS, help="argmax is max with its index")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES), help="of the reductions")
    parser.add_argument("--clblast", type=Path, help="the path of libclblast.so")
    parser.add_argument("--trials", type=int, default=16, help="for each reduction")
    parser.add_argument("--seconds", type=float, default=6, help="of search, at most, for each reduction")
    parser.add_argument("--compilers", type=int, default=6, help="for each reduction; more take longer to start")
    parser.add_argument("--gemm-seconds", type=float, default=10, help="of search for the product")
    parser.add_argument("--gemm-pin", help="parameters of the product to fix, as --pin takes them")
    parser.add_argument("--total-seconds", type=float, default=170, help="after which the remaining cases are left out")
    parser.add_argument("--bandwidth", type=float, default=3.0, help="in TB/s; `floor` is the share of it that is reached")
    parser.add_argument("--shrink", type=int, default=1, help="divides every size, for a trial on a CPU")
    parser.add_argument("--out", type=Path, help="a folder for each tuning's JSON")
    return parser.parse_args()


def main() -> int:
    flags = parse_flags()
    if flags.out:
        flags.out.mkdir(parents=True, exist_ok=True)

    def shrunk(sizes: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(max(size // flags.shrink, min(size, TOP_K)) for size in sizes)

    cases = [Case("gemm", "square", shrunk((4096, 4096, 4096)))] if "gemm" in flags.ops else []
    cases += [Case(op, name, shrunk(SHAPES[name])) for name in flags.shapes for op in flags.ops if op != "gemm"]
    torch.set_float32_matmul_precision("highest")  # No TF32.
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name() if torch.cuda.is_available() else 'the CPU'}")
    with tempfile.TemporaryDirectory() as cache:
        return 0 if Comparison(flags, cache).run(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
