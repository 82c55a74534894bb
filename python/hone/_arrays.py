"""Reads the arrays of NumPy, PyTorch, CuPy, PyOpenCL and any other library that speaks DLPack."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from hone._errors import InvalidInputError

# NumPy lacks these types, so it holds their bits in integers.
BITS_OF = {"bfloat16": "uint16", "float8_e4m3": "uint8", "float8_e5m2": "uint8", "bytes": "uint8"}
_OTHER_NAMES = {"float8_e4m3fn": "float8_e4m3"}


class HostArray(NamedTuple):
    """Elements in host memory, which may be the caller's own."""

    elements: Any  # A contiguous NumPy array.
    type: str  # As a problem file names it.


def library_of(array: object) -> str:
    """Such as "torch", also for a subclass that another package defines."""
    return type(array).__mro__[-2].__module__.partition(".")[0] if type(array) is not object else ""


def is_array(value: object) -> bool:
    if isinstance(value, np.generic):
        return False
    return hasattr(value, "__dlpack__") or (library_of(value) in ("pyopencl", "hone") and hasattr(value, "dtype"))


def type_of(array: Any) -> str:
    name = str(array.dtype).rpartition(".")[2]
    return _OTHER_NAMES.get(name, name)


def numpy_type(name: str) -> Any:
    return np.dtype(BITS_OF.get(name, name))


def not_contiguous(place: str) -> InvalidInputError:
    return InvalidInputError(
        f"{place}: a kernel takes an array's memory as it lies, but this one is not C-contiguous; "
        "give np.ascontiguousarray(array) or tensor.contiguous()"
    )


def to_host(array: Any, place: str, *, any_layout: bool = False) -> HostArray:
    """Fetches an array that is on a device. One that is on the host is not copied."""
    library = library_of(array)
    if library == "torch":
        import torch

        if not (any_layout or array.is_contiguous()):
            raise not_contiguous(place)
        name = type_of(array)
        tensor = array.detach().cpu().resolve_conj().contiguous()
        return HostArray((tensor.view(getattr(torch, BITS_OF[name])) if name in BITS_OF else tensor).numpy(), name)
    if library in ("cupy", "pyopencl"):
        if not (any_layout or array.flags.c_contiguous):
            raise not_contiguous(place)
        elements = array.get()
    elif library == "hone":
        return HostArray(array.numpy(), array.type)
    elif library == "numpy" or not hasattr(array, "__dlpack__"):
        elements = np.asarray(array)
    else:
        is_on_host = array.__dlpack_device__()[0] == 1
        elements = np.from_dlpack(array) if is_on_host else np.from_dlpack(array, device="cpu")
    if not (any_layout or elements.flags.c_contiguous):
        raise not_contiguous(place)
    if elements.dtype.hasobject or not elements.dtype.isnative or elements.dtype.kind in "SUMm":
        raise InvalidInputError(f"{place}: a kernel cannot take elements of type {elements.dtype}")
    return HostArray(np.asarray(elements, order="C"), type_of(elements))


def bytes_of(elements: Any) -> Any:
    """A contiguous NumPy array's own memory."""
    return elements.reshape(-1).view(np.uint8)
