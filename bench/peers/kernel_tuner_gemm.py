"""hone's OpenCL gemm for other tools: as a Kernel Tuner search, and under a timer of its own.

Run as a program, it makes one search and prints a JSON line per trial.
"""

import argparse
import json
import statistics
import time
from typing import Any

import numpy as np
import pyopencl as cl
from gemm_problem import LAUNCH, PARAMETERS, UNSPLIT, Config, evaluate, kernel_tuner_arguments, matrices, source
from race import hide_packages

FLUSH_BYTES = 128 << 20


def first_device() -> Any:
    return cl.get_platforms()[0].get_devices()[0]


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


def search(size: int, strategy: str, seconds: float) -> None:
    hide_packages("torch", "cupy", "cuda", "botorch", "gpytorch")
    import kernel_tuner
    from kernel_tuner.observers.observer import BenchmarkObserver

    class Reporter(BenchmarkObserver):  # type: ignore[misc]
        def register_configuration(self, params: Config) -> None:
            self.config = {name: int(params[name]) for name in PARAMETERS}
            self.times: list[float] = []

        def after_finish(self) -> None:
            self.times.append((self.dev.event.profile.end - self.dev.event.profile.start) / 1e6)

        def get_results(self) -> dict[str, float]:
            trial = {"config": self.config, "time_ms": statistics.mean(self.times), "at": time.time()}
            print(json.dumps(trial), flush=True)
            return {}

    device = first_device()
    facts = {
        "api": "opencl",
        "is_cpu": device.type == cl.device_type.CPU,
        "max_group_size": device.max_work_group_size,
        "local_memory_bytes": device.local_mem_size,
    }
    kernel_tuner.tune_kernel(
        **kernel_tuner_arguments(size, facts),
        kernel_source=source(),
        lang="OpenCL",
        observers=[Reporter()],
        strategy=strategy,
        strategy_options={"time_limit": seconds, "max_fevals": 5000},
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=int)
    parser.add_argument("strategy")
    parser.add_argument("seconds", type=float)
    search(**vars(parser.parse_args()))
