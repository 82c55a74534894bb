"""The kernel that most tests tune. They share it, so that the driver compiles each configuration once."""

from pathlib import Path

import numpy as np

SAXPY = Path(__file__).parents[2] / "examples/saxpy/saxpy.toml"
COUNT = 1000

# FAULT 1 drops the last element, 2 is 1% off, and 3 does not compile.
AXPY = """
__kernel void axpy(uint count, float a, __global const float* x, __global float* y) {
#if FAULT == 3
  no such statement;
#endif
  const uint i = get_group_id(0) * GROUP + get_local_id(0);
  if (i < count - (FAULT == 1)) y[i] += a * x[i] * (FAULT == 2 ? 1.01f : 1.0f);
}
"""


def arrays(count=COUNT):
    return np.random.default_rng(0).random((2, count), dtype=np.float32)


def right_answer(count, a, x, y):
    y += a * x


def axpy(**changes):
    """The arguments of hone.tune."""
    x, y = arrays()
    return {
        "source": AXPY,
        "arguments": [np.uint32(COUNT), np.float32(2), x, y],
        "parameters": {"GROUP": [32], "FAULT": [0]},
        "local": ["GROUP"],
        "groups": [f"ceil_div({COUNT}, GROUP)"],
        **changes,
    }
