import hone
import numpy as np
import pytest

from kernels import AXPY, COUNT, SAXPY, arrays, axpy


@pytest.fixture(scope="module")
def result(opencl, tmp_path_factory):
    """The default is wrong, so a call is right only if it finds the decision."""
    keys = axpy(parameters={"GROUP": [32], "FAULT": [2, 0]}, reference=lambda count, a, x, y: y + a * x)
    return hone.tune(**keys, cache_dir=tmp_path_factory.mktemp("cache"))


@pytest.fixture
def kernel(result, monkeypatch):
    monkeypatch.delenv("HONE_CACHE_DIR")
    return result.kernel(policy="frozen")


def test_a_kernel_that_would_read_another_cache_is_refused(result):
    with pytest.raises(hone.InvalidInputError, match="HONE_CACHE_DIR"):
        result.kernel()


def test_a_call_runs_the_winner_once_on_host_arrays(result, kernel):
    x, y = arrays()
    kernel(COUNT, 3, x, y)
    np.testing.assert_allclose(y, arrays()[1] + 3 * x, rtol=1e-6)
    assert kernel.arguments == ["count", "a", "x", "y"]
    assert kernel.config() == result.best.config


def test_device_arrays_stay_on_the_device(kernel):
    x, y = arrays()
    on_device = [kernel.device.array(x), kernel.device.array(y)]
    for _ in range(2):
        kernel(COUNT, 1, *on_device)
    np.testing.assert_allclose(on_device[1].numpy(), y + 2 * x, rtol=1e-6)


@pytest.mark.parametrize(
    ("arguments", "keys", "message"),
    [
        ([COUNT, 1], {}, r"axpy takes \(count, a, x, y\), but is given 2"),
        ([1.5, 1, *arrays()], {}, "count: 1.5 is no uint32"),
        ([-1, 1, *arrays()], {}, "count: -1 is no uint32"),
        ([COUNT, 1, *arrays().astype(np.float64)], {}, "x: takes float32 elements, but is given float64"),
        ([COUNT, 1, *arrays(2 * COUNT)], {}, "x: was tuned for exactly 4000 bytes"),
        ([COUNT, 1, *arrays(2 * COUNT)[:, ::2]], {}, "x: .*not C-contiguous"),
        ([COUNT, 1, arrays()[0], np.frombuffer(bytes(4 * COUNT), np.float32)], {}, "y: .*read-only"),
        ([COUNT, 1, 2, 3], {}, "x: takes an array"),
        ([COUNT, 1, *arrays()], {"n": 1}, "no shape value n"),
        ([COUNT, 1, *arrays()], {"stream": 1}, "stream"),
    ],
)
def test_a_wrong_call_is_refused(kernel, arguments, keys, message):
    with pytest.raises(hone.InvalidInputError, match=message):
        kernel(*arguments, **keys)


def test_with_a_shape_the_kernel_serves_other_sizes(opencl):
    result = hone.tune(
        source=AXPY,
        shape={"n": COUNT},
        arguments=["n", 2, *(hone.Argument(array, length="n") for array in arrays())],
        parameters={"GROUP": [32], "FAULT": [0]},
        local="GROUP",
        groups="ceil_div(n, GROUP)",
    )
    assert result.verified_shapes
    x, y = arrays(5000)
    result.kernel()(2, x, y, n=5000)
    np.testing.assert_allclose(y, arrays(5000)[1] + 2 * x, rtol=1e-6)
    with pytest.raises(hone.InvalidInputError, match="x needs 20004 bytes"):
        result.kernel()(2, x, y, n=5001)


def test_a_problem_file_is_tuned_on_first_use_unless_frozen(vulkan):
    x, y = arrays()
    device = hone.Device(vulkan)
    with pytest.raises(hone.NotFoundError, match="no decision"):
        hone.Kernel(SAXPY, device, policy="frozen")(2, x, y, n=COUNT)
    hone.Kernel(SAXPY, device, max_trials=2)(2, x, y, n=COUNT)
    hone.Kernel(SAXPY, device, policy="frozen")(2, x, y, n=COUNT)
    np.testing.assert_allclose(y, arrays()[1] + 4 * x, rtol=1e-6)


def test_a_tensor_is_described_through_dlpack():
    array = np.zeros((4, 6), np.float16)
    assert hone._core.describe_tensor(array[1:]) == (array.ctypes.data + 12, 36, True)
    assert not hone._core.describe_tensor(array.T)[2]
