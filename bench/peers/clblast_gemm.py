"""Times CLBlast's float32 product of two square matrices, and prints one JSON object."""

from __future__ import annotations

import argparse
import array
import ctypes
import json
import math
import random
import statistics
from ctypes import byref, c_float, c_int, c_size_t, c_uint, c_uint64, c_void_p

CL_DEVICE_TYPE_GPU = 4
CL_DEVICE_TYPE_ALL = 0xFFFFFFFF
CL_DEVICE_NAME = 0x102B
CL_QUEUE_PROFILING_ENABLE = 2
CL_MEM_READ_WRITE = 1
CL_MEM_COPY_HOST_PTR = 32
CL_PROFILING_COMMAND_END = 0x1283
ROW_MAJOR = 101
NOT_TRANSPOSED = 111

SAMPLES = 9


def check(status: int, what: str) -> None:
    if status != 0:
        raise SystemExit(f"{what} failed with status {status}")


class OpenCl:
    """A profiling queue on the first GPU, or failing that on the first device."""

    def __init__(self, loader: str) -> None:
        # CLBlast then finds this loader already in place.
        self.library = ctypes.CDLL(loader, ctypes.RTLD_GLOBAL)
        self.device = self.find_device()
        self.context = self.create("clCreateContext", None, 1, byref(self.device), None, None)
        self.queue = self.create("clCreateCommandQueue", self.context, self.device, c_uint64(CL_QUEUE_PROFILING_ENABLE))

    def call(self, name: str, *arguments: object) -> None:
        check(self.library[name](*arguments), name)

    def create(self, name: str, *arguments: object) -> c_void_p:
        function = self.library[name]
        function.restype = c_void_p
        status = c_int()
        handle = c_void_p(function(*arguments, byref(status)))
        check(status.value, name)
        return handle

    def find_device(self) -> c_void_p:
        platforms, count, device = (c_void_p * 16)(), c_uint(), c_void_p()
        self.call("clGetPlatformIDs", len(platforms), platforms, byref(count))
        for kind in (CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL):
            for platform in platforms[: count.value]:
                if self.library.clGetDeviceIDs(c_void_p(platform), c_uint64(kind), 1, byref(device), None) == 0:
                    return device
        raise SystemExit("there is no OpenCL device")

    def device_name(self) -> str:
        name = ctypes.create_string_buffer(256)
        self.call("clGetDeviceInfo", self.device, CL_DEVICE_NAME, c_size_t(len(name)), name, None)
        return name.value.decode()

    def buffer(self, size: int, contents: array.array[float] | None = None) -> c_void_p:
        flags = CL_MEM_READ_WRITE | (CL_MEM_COPY_HOST_PTR if contents else 0)
        host = c_void_p(contents.buffer_info()[0] if contents else None)
        return self.create("clCreateBuffer", self.context, c_uint64(flags), c_size_t(size), host)

    def end_ns(self, event: c_void_p) -> int:
        time = c_uint64()
        self.call("clGetEventProfilingInfo", event, CL_PROFILING_COMMAND_END, c_size_t(8), byref(time), None)
        return time.value


def time_product(cl: OpenCl, clblast: ctypes.CDLL, size: int, flush_bytes: int) -> float:
    """The median milliseconds from the end of the cache flush to the end of CLBlast's last kernel."""
    pattern = array.array("f", (random.uniform(-1, 1) for _ in range(10007)))
    matrix = pattern * (size * size // len(pattern) + 1)
    a, b, c = (cl.buffer(4 * size * size, matrix) for _ in range(3))
    flush = cl.buffer(flush_bytes)

    n, zero = c_size_t(size), c_size_t(0)
    product = (ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, n, n, n)
    # With a temporary buffer at hand, CLBlast allocates nothing while it is timed.
    temporary_bytes = c_size_t()
    status = clblast.CLBlastSGemmTempBufferSize(*product, zero, n, zero, n, zero, n, byref(cl.queue), byref(temporary_bytes))
    check(status, "CLBlastSGemmTempBufferSize")
    temporary = cl.buffer(max(temporary_bytes.value, 4))

    events = [(c_void_p(), c_void_p()) for _ in range(SAMPLES + 2)]
    operands = (c_float(1), a, zero, n, b, zero, n, c_float(0), c, zero, n)
    for flushed, done in events:
        fill = (byref(c_uint(0)), c_size_t(4), zero, c_size_t(flush_bytes))
        cl.call("clEnqueueFillBuffer", cl.queue, flush, *fill, 0, None, byref(flushed))
        check(clblast.CLBlastSgemmWithTempBuffer(*product, *operands, byref(cl.queue), byref(done), temporary), "CLBlastSgemm")

    corner = c_float()
    cl.call("clEnqueueReadBuffer", cl.queue, c, 1, zero, c_size_t(4), byref(corner), 0, None, None)
    expected = math.fsum(matrix[i] * matrix[i * size] for i in range(size))
    if not abs(corner.value - expected) <= 1e-5 * size:
        raise SystemExit(f"CLBlast gave {corner.value} in place of {expected}")
    return statistics.median(cl.end_ns(done) - cl.end_ns(flushed) for flushed, done in events[-SAMPLES:]) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clblast", help="the path of libclblast.so")
    parser.add_argument("size", type=int)
    parser.add_argument("flush_bytes", type=int, help="how much to fill before each product")
    parser.add_argument("--loader", default="libOpenCL.so.1")
    flags = parser.parse_args()
    cl = OpenCl(flags.loader)
    time_ms = time_product(cl, ctypes.CDLL(flags.clblast), flags.size, flags.flush_bytes)
    print(json.dumps({"device": cl.device_name(), "time_ms": time_ms}))


if __name__ == "__main__":
    main()
