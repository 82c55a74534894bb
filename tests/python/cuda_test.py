"""These need an NVIDIA GPU, and skip without one."""

import hone
import numpy as np
import pytest
from hone.kernel_tuner import run_kernel, tune_kernel

from kernels import COUNT, SAXPY, arrays, right_answer


@pytest.fixture(params=["torch", "cupy"])
def library(request, cuda):
    """How to move an array to the GPU and back, and how to make a stream the current one."""
    module = pytest.importorskip(request.param)
    if request.param == "cupy":
        return module.asarray, module.asnumpy, module.cuda.Stream
    return (
        lambda array: module.tensor(array).cuda(),
        lambda tensor: tensor.cpu().numpy(),
        lambda: module.cuda.stream(module.cuda.Stream()),
    )


def test_a_kernel_is_tuned_and_called_on_gpu_arrays(library):
    to_gpu, to_host, other_stream = library
    x, y = map(to_gpu, arrays())
    result = hone.tune(
        source=SAXPY.with_suffix(".cu").read_text(),
        entry="saxpy",
        arguments=[np.uint32(COUNT), np.float32(2), x, y],
        parameters={"GROUP": [64, 128], "ITEMS": [1, 2]},
        local="GROUP",
        groups=f"ceil_div({COUNT}, GROUP * ITEMS)",
        reference=right_answer,
    )
    assert [trial.status for trial in result.trials] == ["ok"] * 4
    kernel = result.kernel(policy="frozen")
    kernel(COUNT, 1, x, y)
    np.testing.assert_allclose(to_host(y), arrays().sum(axis=0), rtol=1e-6)
    with other_stream():
        kernel(COUNT, 1, x, y)
        np.testing.assert_allclose(to_host(y), arrays()[1] + 2 * arrays()[0], rtol=1e-6)


def test_kernel_tuners_constant_and_shared_memory(cuda):
    source = """
    __constant__ float scale[1];
    __global__ void reverse(float* y, const float* x) {
      extern __shared__ float tile[];
      tile[threadIdx.x] = x[threadIdx.x];
      __syncthreads();
      y[threadIdx.x] = scale[0] * tile[block_size_x - 1 - threadIdx.x];
    }"""
    x, y = arrays(64)
    memory = {"cmem_args": {"scale": np.array([3], np.float32)}, "smem_args": {"size": "4 * block_size_x"}}
    np.testing.assert_allclose(run_kernel("reverse", source, 64, [y, x], {"block_size_x": 64}, **memory)[0], 3 * x[::-1])
    rows, _ = tune_kernel("reverse", source, 64, [y, x], {"block_size_x": [32, 64]}, answer=[3 * x[::-1], None], **memory)
    assert ["__error__" in row for row in rows] == [True, False]
