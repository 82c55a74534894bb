"""Turns the arguments of one call into what the dispatcher takes."""

from __future__ import annotations

import struct
import sys
from typing import Any

import numpy as np

from hone import _core
from hone._arrays import BITS_OF, bytes_of, is_array, library_of, not_contiguous, numpy_type, to_host, type_of
from hone._device import Device, DeviceArray
from hone._errors import InvalidInputError

BLOCKING = 0
_DLPACK_CUDA = (2, 13)  # Device memory, and managed memory.
_CUDA_DEFAULT_STREAM = 1  # CU_STREAM_LEGACY, which unlike null cannot be taken for BLOCKING.
_LANE_TYPES = {"complex64": "float32", "complex128": "float64"}


class Slot:
    """One of the arguments that a kernel's calls give."""

    def __init__(self, kernel: str, argument: dict[str, Any]) -> None:
        self.name: str = argument["name"]
        self.place = f"{kernel}: {self.name}"
        self.type: str = argument["type"]
        self.is_scalar = argument["access"] == "scalar"
        self.is_written = argument["access"] != "read"
        self._dtype = numpy_type(self.type)
        self._takes_any_type = self.type == "bytes" or argument["access"] == "records"
        # With a fixed length, the launch's sizes are fixed too, and would leave the rest of a longer array undone.
        length = argument["length"] or ""
        self._bytes = int(length) * (argument["stride"] or self._dtype.itemsize) if length.isdigit() else None
        if argument["is_image"] or argument["access"] == "sampler":
            raise InvalidInputError(f"{self.place}: a kernel with images can be tuned from Python, but not called")

    def pack(self, value: Any) -> bytes:
        try:
            if self.type in BITS_OF and not isinstance(value, np.integer):
                raise struct.error("give its bits as a NumPy integer")
            return struct.pack(self._dtype.char, value)
        except (struct.error, OverflowError, TypeError) as error:
            raise InvalidInputError(f"{self.place}: {value!r} is no {self.type}: {error}") from None

    def check(self, element_type: str, size: int) -> None:
        if not self._takes_any_type and _LANE_TYPES.get(element_type, element_type) not in (self.type, self._dtype.name):
            raise InvalidInputError(f"{self.place}: takes {self.type} elements, but is given {element_type}")
        if self._bytes not in (None, size):
            raise InvalidInputError(
                f"{self.place}: was tuned for exactly {self._bytes} bytes, but is given {size}; "
                "to serve other sizes, tune with a `shape` and a `length` that reads it"
            )


class Call:
    """The arguments of one call, and its stream. A host array goes through a copy on the device."""

    def __init__(self, device: Device) -> None:
        self.arguments: list[bytes | tuple[int, int, int]] = []
        self._device = device
        self._stream = BLOCKING
        self._must_block = False
        self._copies: dict[tuple[int, int], DeviceArray] = {}  # By the host's address and size.
        self._outputs: list[tuple[DeviceArray, Any]] = []

    def add(self, slot: Slot, value: Any) -> None:
        self.arguments.append(slot.pack(value) if slot.is_scalar else self._view(slot, value))

    def stream(self, wanted: Any) -> int:
        if self._must_block and (wanted is not None or (self._stream != BLOCKING and self._device.info.api == "cuda")):
            raise InvalidInputError("a call on a stream takes only the arrays of that stream's library; move the others there")
        if wanted is None:
            return BLOCKING if self._must_block else self._stream
        if self._device.info.api == "cuda":
            return int(getattr(wanted, "cuda_stream", getattr(wanted, "ptr", wanted))) or _CUDA_DEFAULT_STREAM
        if library_of(wanted) == "pyopencl" and self._device._queue is not None:
            return int(wanted.int_ptr)
        raise InvalidInputError("stream: it takes a CUDA stream, or a PyOpenCL queue for a Device.from_pyopencl")

    def copy_back(self) -> None:
        for copy, elements in self._outputs:
            copy._buffer.download(bytes_of(elements))

    def _view(self, slot: Slot, array: Any) -> tuple[int, int, int]:
        if isinstance(array, DeviceArray):
            if array.device is not self._device:
                raise InvalidInputError(f"{slot.place}: the array is another Device's; make it with kernel.device.array")
            slot.check(array.type, array._view[2])
            self._must_block = True
            return array._view
        if not is_array(array):
            raise InvalidInputError(f"{slot.place}: takes an array, but is given a {type(array).__name__}")
        if library_of(array) == "pyopencl":
            return self._opencl_view(slot, array)
        return self._host_view(slot, array) if array.__dlpack_device__()[0] in (1, 3) else self._cuda_view(slot, array)

    def _host_view(self, slot: Slot, array: Any) -> tuple[int, int, int]:
        elements, element_type = to_host(array, slot.place)
        slot.check(element_type, elements.nbytes)
        # An array that is given twice is one buffer, as for a kernel that works in place.
        key = (elements.ctypes.data, elements.nbytes)
        copy = self._copies[key] = self._copies.get(key) or DeviceArray(self._device, elements)
        if slot.is_written and elements.flags.writeable:
            self._outputs.append((copy, elements))
        elif slot.is_written and not elements.dtype.names:
            raise InvalidInputError(f"{slot.place}: the kernel may write it, but the array is read-only")
        self._must_block = True
        return copy._view

    def _opencl_view(self, slot: Slot, array: Any) -> tuple[int, int, int]:
        queue = self._device._queue
        if queue is None or array.context != queue.context:
            raise InvalidInputError(f"{slot.place}: a PyOpenCL array needs the kernel on Device.from_pyopencl(array.queue)")
        if not array.flags.c_contiguous:
            raise not_contiguous(slot.place)
        slot.check(type_of(array), array.nbytes)
        self._stream = queue.int_ptr
        return (array.base_data.int_ptr if array.nbytes else 0), array.offset, array.nbytes

    def _cuda_view(self, slot: Slot, array: Any) -> tuple[int, int, int]:
        kind, index = array.__dlpack_device__()
        info = self._device.info
        if kind not in _DLPACK_CUDA or (info.api, info.index) != ("cuda", index):
            raise InvalidInputError(f"{slot.place}: the array is on another device than the kernel, which is on {info.selector}")
        library = library_of(array)
        if library == "torch":
            # Its __dlpack__ would take longer than the rest of the call.
            address, size, is_contiguous = array.data_ptr(), array.nbytes, array.is_contiguous()
            stream = sys.modules["torch"].cuda.current_stream(index).cuda_stream
        else:
            address, size, is_contiguous = _core.describe_tensor(array)
            stream = sys.modules["cupy"].cuda.get_current_stream().ptr if library == "cupy" else 0
        if not is_contiguous:
            raise not_contiguous(slot.place)
        slot.check(type_of(array), size)
        self._stream = stream or _CUDA_DEFAULT_STREAM
        return address, 0, size
