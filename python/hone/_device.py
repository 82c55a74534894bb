"""Devices, and arrays in their memory."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from hone import _core
from hone._arrays import bytes_of, to_host


@dataclass(frozen=True)
class DeviceInfo:
    """What is known about a device. `kind` is "discrete_gpu", "integrated_gpu", "other" or "cpu"."""

    api: str
    index: int
    name: str
    vendor: str
    driver: str
    kind: str
    max_group_size: int
    local_memory_bytes: int

    @property
    def selector(self) -> str:
        """What selects it as a `device`, such as "opencl:0"."""
        return f"{self.api}:{self.index}"


def devices() -> list[DeviceInfo]:
    """The devices of every API that has a driver."""
    return [DeviceInfo(**fields) for fields in _core.devices()]


class Device:
    """A device that is open in this process, to launch tuned kernels on.

    Args:
        selector: An API such as "opencl", an API and an index such as "vulkan:1", or a pattern of the name. By default,
            the best device.
    """

    def __init__(self, selector: str = "") -> None:
        self._start(_core.Device.open(selector, None), None)

    @classmethod
    def from_pyopencl(cls, queue: Any) -> Device:
        """The device behind a PyOpenCL command queue. Its kernels take that context's arrays, and run on that queue."""
        return cls._of(_core.Device.adopt_opencl(queue.context.int_ptr, queue.int_ptr), queue)

    @classmethod
    def _of(cls, native: _core.Device, queue: Any = None) -> Device:
        device = cls.__new__(cls)
        device._start(native, queue)
        return device

    def _start(self, native: _core.Device, queue: Any) -> None:
        self._native = native
        self._queue = queue
        self.info = DeviceInfo(**native.info)

    def array(self, data: Any) -> DeviceArray:
        """A copy of an array in this device's memory."""
        return DeviceArray(self, data)

    def __repr__(self) -> str:
        return f"<hone.Device {self.info.selector} {self.info.name}>"


class DeviceArray:
    """An array that stays on a device between calls. `Device.array` makes one."""

    def __init__(self, device: Device, data: Any) -> None:
        elements, self.type = to_host(data, "Device.array", any_layout=True)
        self.device = device
        self.dtype = elements.dtype
        self.shape: tuple[int, ...] = elements.shape
        self._buffer = device._native.upload(bytes_of(elements))
        self._view = (*self._buffer.place, elements.nbytes)

    def numpy(self) -> Any:
        """A copy on the host."""
        elements = np.empty(self.shape, self.dtype)
        self._buffer.download(bytes_of(elements))
        return elements

    def __repr__(self) -> str:
        return f"<hone.DeviceArray {self.type} {self.shape} on {self.device.info.selector}>"
