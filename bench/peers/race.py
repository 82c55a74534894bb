"""What the races against other tuners share."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass

CACHES = [
    "CUDA_CACHE_PATH",
    "__GL_SHADER_DISK_CACHE_PATH",
    "POCL_CACHE_DIR",
    "MESA_SHADER_CACHE_DIR",
    "CUPY_CACHE_DIR",
    "HONE_CACHE_DIR",
]
GOOD_ENOUGH = 1.05


@dataclass
class Trial:
    config: dict[str, int]
    time_ms: float
    seconds: float


@contextlib.contextmanager
def cold_environment() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        paths = {name: tempfile.mkdtemp(dir=folder) for name in CACHES}
        yield {**os.environ, **paths, "PYOPENCL_NO_CACHE": "1"}


def hide_packages(*names: str) -> None:
    """Kernel Tuner imports these if they are installed, which takes seconds even where it has no use for them."""

    class Finder:
        def find_spec(self, name: str, *_: object, **__: object) -> None:
            if name in names:
                raise ModuleNotFoundError(name)

    sys.meta_path.insert(0, Finder())


def gemm_arguments(size: int) -> list[str]:
    return ["gemm", f"--shape=m={size},n={size},k={size}"]


def tune(bench: str, problem: list[str], api: str, strategy: str, seconds: float, seed: int) -> list[Trial]:
    """The trials that a cold `bench tune` verifies in so many seconds from the start of its process."""
    # A limit keeps it from stopping at convergence. Like its peer, it is interrupted when the time is up.
    command = [
        bench,
        "tune",
        *problem,
        "--json",
        f"--device={api}:0",
        f"--strategy={strategy}",
        "--max-time=1h",
        f"--seed={seed}",
    ]
    with cold_environment() as environment:
        start = time.time()
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
            time.sleep(seconds)
            process.send_signal(signal.SIGINT)
            result = json.loads(process.communicate()[0])
    # hone's own clock starts a few milliseconds into its process.
    lag = result["started_unix_s"] - start
    print(f"  hone {api} on {result['device']['name']}", flush=True)
    return [
        Trial(trial["config"], trial["time_ms"], trial["elapsed_s"] + lag)
        for trial in result["trials"]
        if trial["status"] == "ok" and trial["elapsed_s"] + lag <= seconds
    ]


def picks(trials: list[Trial]) -> list[Trial]:
    """The trials that were the tool's best so far, by its own times."""
    leaders: list[Trial] = []
    for trial in trials:
        if not leaders or trial.time_ms < leaders[-1].time_ms:
            leaders.append(trial)
    return leaders
