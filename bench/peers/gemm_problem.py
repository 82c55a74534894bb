"""hone's built-in matrix product, as other tools take it."""

import re
import tomllib
from pathlib import Path
from typing import Any

import numpy as np

GEMM = Path(__file__).resolve().parents[2] / "kernels/gemm"
PROBLEM = tomllib.loads((GEMM / "gemm.toml").read_text())
# The launch of a configuration that does not split k. The shapes compared here have no other.
LAUNCH = next(launch for launch in PROBLEM["launch"] if "c" in launch["arguments"] and launch["entry"] == "gemm")
UNSPLIT = {"SPLIT_K": 1, "IN_PLACE": 0}
PARAMETERS = {name: values for name, values in PROBLEM["parameters"].items() if name not in UNSPLIT}

Config = dict[str, int]


def source(path: Path = GEMM / "gemm.cl") -> str:
    return re.sub(r'#include "(.+)"', lambda match: source(path.parent / match[1]), path.read_text())


def evaluate(expression: str, config: Config, size: int) -> int:
    """The problem file's expressions are Python, and the file is the project's own."""
    names = {**UNSPLIT, **config, "m": size, "n": size, "k": size, "ceil_div": lambda a, b: -(-a // b)}
    return int(eval(expression, names))


def cuda_source() -> str:
    prelude = (GEMM.parent / "prelude.inc").read_text()
    return "typedef unsigned int uint;\n" + source().replace(prelude, prelude + (GEMM.parent / "prelude_cuda.inc").read_text())


def matrices(size: int) -> list[Any]:
    return list(np.random.default_rng(0).random((3, size, size), dtype=np.float32) * 2 - 1)


def restrictions(size: int, device: dict[str, Any]) -> list[str]:
    """The constraints with the shape and the device filled in, which leaves some always true."""
    constants = {**UNSPLIT, "m": size, "n": size, "k": size, **device}
    texts = [text for text in PROBLEM["constraints"] if not re.search("|".join(UNSPLIT), text)]
    # Kernel Tuner wants the workgroup size as a parameter. It adds no configuration.
    texts = [text for text in texts if re.search("[A-Z]{4}", text)] + [f"block_size_x == {LAUNCH['local'][0]}"]
    for name, value in constants.items():
        texts = [re.sub(rf"\b{name}\b", repr(value), text) for text in texts]
    # Without `or False` its rewriting of simple comparisons leaves this space empty.
    return [f"({text}) or False" for text in texts]


def kernel_tuner_arguments(size: int, device: dict[str, Any]) -> dict[str, Any]:
    """All that tune_kernel needs but the source. `device` has what the constraints read of it."""

    def computed(expression: str) -> Any:
        return lambda config: evaluate(expression, config, size)

    defines = {name: computed(name) for name in [*PARAMETERS, *UNSPLIT]}
    defines.update({name: computed(text) for name, text in LAUNCH["defines"].items()})
    return {
        "kernel_name": "gemm",
        "problem_size": lambda config: tuple(evaluate(groups, config, size) for groups in LAUNCH["groups"]),
        "arguments": [*[np.int32(size)] * 3, *matrices(size)],
        "tune_params": {**PARAMETERS, "block_size_x": [64, 128, 256, 512]},
        "grid_div_x": [],
        "grid_div_y": [],
        "grid_div_z": [],
        "restrictions": restrictions(size, device),
        "defines": defines,
        "quiet": True,
    }
