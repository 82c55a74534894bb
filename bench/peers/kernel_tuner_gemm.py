"""hone's OpenCL gemm for other tools: as a Kernel Tuner search, and under a timer of its own.

Run as a program, it makes one search and prints a JSON line per trial.
"""

import argparse
import json
import re
import statistics
import sys
import time
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

GEMM = Path(__file__).resolve().parents[2] / "kernels/gemm"
PROBLEM = tomllib.loads((GEMM / "gemm.toml").read_text())
# The launch of a configuration that does not split k. The shapes compared here have no other.
LAUNCH = next(launch for launch in PROBLEM["launch"] if "c" in launch["arguments"] and launch["entry"] == "gemm")
UNSPLIT = {"SPLIT_K": 1, "IN_PLACE": 0}
FLUSH_BYTES = 128 << 20

Config = dict[str, int]


def source(path: Path = GEMM / "gemm.cl") -> str:
    return re.sub(r'#include "(.+)"', lambda match: source(path.parent / match[1]), path.read_text())


def evaluate(expression: str, config: Config, size: int) -> int:
    """The problem file's expressions are Python, and the file is the project's own."""
    names = {**UNSPLIT, **config, "m": size, "n": size, "k": size, "ceil_div": lambda a, b: -(-a // b)}
    return int(eval(expression, names))


def first_device() -> Any:
    return cl.get_platforms()[0].get_devices()[0]


def matrices(size: int) -> list[Any]:
    return list(np.random.default_rng(0).random((3, size, size), dtype=np.float32) * 2 - 1)


class Timer:
    """Times any tool's pick in one way: the median of launches that each find the caches cold."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.context = cl.Context([first_device()])
        self.queue = cl.CommandQueue(self.context, properties=cl.command_queue_properties.PROFILING_ENABLE)
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        self.buffers = [cl.Buffer(self.context, flags, hostbuf=matrix) for matrix in matrices(size)]
        self.flush = cl.Buffer(self.context, cl.mem_flags.READ_WRITE, FLUSH_BYTES)

    def launch(self, kernel: Any, config: Config) -> float:
        local = [evaluate(LAUNCH["local"][0], config, self.size), 1, 1]
        threads = [evaluate(groups, config, self.size) * n for groups, n in zip(LAUNCH["groups"], local, strict=True)]
        cl.enqueue_fill_buffer(self.queue, self.flush, np.uint32(0), 0, FLUSH_BYTES)
        event = kernel(self.queue, threads, local, *[np.int32(self.size)] * 3, *self.buffers)
        event.wait()
        return float(event.profile.end - event.profile.start) / 1e6

    def times_ms(self, configs: list[Config], rounds: int) -> list[float]:
        kernels = []
        for config in configs:
            defines = {name: evaluate(text, config, self.size) for name, text in LAUNCH["defines"].items()}
            options = [f"-D{name}={value}" for name, value in {**UNSPLIT, **config, **defines}.items()]
            kernels.append(cl.Program(self.context, source()).build(options).gemm)
        samples = [[self.launch(*pair) for pair in zip(kernels, configs, strict=True)] for _ in range(rounds + 1)]
        return [statistics.median(column) for column in zip(*samples[1:], strict=True)]


def restrictions(size: int, device: Any) -> list[str]:
    """The constraints with the shape and the device filled in, which leaves some always true."""
    constants = {**UNSPLIT, "m": size, "n": size, "k": size, "api": "opencl"}
    constants["is_cpu"] = device.type == cl.device_type.CPU
    constants["max_group_size"] = device.max_work_group_size
    constants["local_memory_bytes"] = device.local_mem_size
    texts = [text for text in PROBLEM["constraints"] if not re.search("|".join(UNSPLIT), text)]
    # Kernel Tuner wants the workgroup size as a parameter. It adds no configuration.
    texts = [text for text in texts if re.search("[A-Z]{4}", text)] + [f"block_size_x == {LAUNCH['local'][0]}"]
    for name, value in constants.items():
        texts = [re.sub(rf"\b{name}\b", repr(value), text) for text in texts]
    # Without `or False` its rewriting of simple comparisons leaves this space empty.
    return [f"({text}) or False" for text in texts]


class HideCudaPackages:
    """Kernel Tuner imports these if they are installed, which takes seconds and does nothing for OpenCL."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in ("torch", "cupy", "cuda", "botorch", "gpytorch"):
            raise ModuleNotFoundError(name)


def search(size: int, strategy: str, seconds: float) -> None:
    sys.meta_path.insert(0, HideCudaPackages())
    import kernel_tuner
    from kernel_tuner.observers.observer import BenchmarkObserver

    parameters = {name: values for name, values in PROBLEM["parameters"].items() if name not in UNSPLIT}

    class Reporter(BenchmarkObserver):  # type: ignore[misc]
        def register_configuration(self, params: Config) -> None:
            self.config = {name: int(params[name]) for name in parameters}
            self.times: list[float] = []

        def after_finish(self) -> None:
            self.times.append((self.dev.event.profile.end - self.dev.event.profile.start) / 1e6)

        def get_results(self) -> dict[str, float]:
            trial = {"config": self.config, "time_ms": statistics.mean(self.times), "at": time.time()}
            print(json.dumps(trial), flush=True)
            return {}

    def computed(expression: str) -> Any:
        return lambda config: evaluate(expression, config, size)

    defines = {name: computed(name) for name in [*parameters, *UNSPLIT]}
    defines.update({name: computed(text) for name, text in LAUNCH["defines"].items()})
    kernel_tuner.tune_kernel(
        "gemm",
        source(),
        lambda config: tuple(evaluate(groups, config, size) for groups in LAUNCH["groups"]),
        [*[np.int32(size)] * 3, *matrices(size)],
        {**parameters, "block_size_x": [64, 128, 256, 512]},
        grid_div_x=[],
        grid_div_y=[],
        grid_div_z=[],
        restrictions=restrictions(size, first_device()),
        defines=defines,
        lang="OpenCL",
        observers=[Reporter()],
        strategy=strategy,
        strategy_options={"time_limit": seconds, "max_fevals": 5000},
        quiet=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int)
    parser.add_argument("strategy")
    parser.add_argument("seconds", type=float)
    search(**vars(parser.parse_args()))
