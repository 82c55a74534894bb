"""One search of Kernel Tuner's on CUDA, which leaves its trials in a cache file."""

import argparse
from pathlib import Path
from typing import Any

import gemm_problem
from race import hide_packages


def search(problem: str, size: int, backend: str, strategy: str, cache: str) -> None:
    hide_packages("torch", "botorch", "gpytorch", *(["cupy"] if backend != "CuPy" else []))
    from kernel_tuner import interface

    tune_kernel = interface.tune_kernel
    limits = {"max_fevals": 2000}
    if problem == "gemm":
        device = {"api": "cuda", "is_cpu": False, "max_group_size": 1024, "local_memory_bytes": 49152}
        arguments = gemm_problem.kernel_tuner_arguments(size, device)
        source = gemm_problem.cuda_source()
        tune_kernel(**arguments, kernel_source=source, lang=backend, strategy=strategy, strategy_options=limits, cache=cache)
        return

    # T1 cannot name a backend.
    def on_backend(*arguments: Any, **options: Any) -> Any:
        return tune_kernel(*arguments, **{**options, "lang": backend})

    interface.tune_kernel = on_backend
    interface.tune_kernel_T1(Path(problem), Path(cache), device=0, strategy=strategy, strategy_options=limits)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problem")
    parser.add_argument("size", type=int)
    for name in ("backend", "strategy", "cache"):
        parser.add_argument(name)
    search(**vars(parser.parse_args()))
