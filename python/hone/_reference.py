"""Calls the user's reference function for the C++ library, which gives and takes bytes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from hone import _core
from hone._arrays import BITS_OF, numpy_type, to_host
from hone._errors import InvalidInputError
from hone._problem import Problem
from hone._values import as_list


def name_of(function: Callable[..., Any]) -> str:
    """What its decisions are stored under."""
    return str(getattr(function, "__qualname__", type(function).__qualname__))


def _record_dtype(argument: dict[str, Any]) -> Any:
    names, types, counts, offsets = zip(*argument["fields"])
    formats = [(numpy_type(each), count) if count > 1 else numpy_type(each) for each, count in zip(types, counts)]
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": argument["stride"]})


def _scalar(argument: dict[str, Any], shape: dict[str, Any]) -> Any:
    """None if it depends on a parameter or on the device."""
    if argument["value"] in ("inf", "-inf", "nan"):
        return float(argument["value"])
    if argument["value"].startswith("0x"):
        return int(argument["value"], 16)
    try:
        return _core.evaluate(argument["value"], argument["name"], shape)
    except InvalidInputError:
        return None


class Reference:
    def __init__(self, function: Callable[..., Any], problem: Problem) -> None:
        if not callable(function):
            raise InvalidInputError("reference must be a function; for outputs that you have, give `lambda *_: outputs`")
        self.error: Exception | None = None  # The last that the function raised.
        self._function = function
        self._layouts = problem.layouts
        self._arguments = problem.native.arguments
        self._outputs = [each for each in self._arguments if each["access"] in ("write", "read_write")]

    def __call__(self, shape: dict[str, Any], buffers: dict[str, bytearray]) -> dict[str, bytes] | str:
        """Returns the outputs' bytes, or why there are none."""
        try:
            values = {
                argument["name"]: self._value(argument, shape, buffers)
                for argument in self._arguments
                if argument["access"] not in ("scratch", "local", "sampler") and not argument["is_field"]
            }
            self._store(self._function(*values.values()), values)
            for argument in self._arguments:
                for member, *_ in argument["fields"] if argument["access"] == "records" else []:
                    values[f"{argument['name']}.{member}"] = values[argument["name"]][member]
            return {output["name"]: values[output["name"]].tobytes() for output in self._outputs}
        except Exception as error:
            self.error = error
            return str(error) if isinstance(error, InvalidInputError) else f"{type(error).__name__}: {error}"

    def _value(self, argument: dict[str, Any], shape: dict[str, Any], buffers: dict[str, bytearray]) -> Any:
        name = argument["name"]
        if argument["access"] == "scalar":
            return _scalar(argument, shape)
        dtype, extents = self._layouts.get(name, (numpy_type(argument["type"]), None))
        if argument["access"] == "records":
            dtype = _record_dtype(argument)
            columns = {member: np.frombuffer(buffers[f"{name}.{member}"], dtype[member]) for member in dtype.names}
            array = np.zeros(len(columns[dtype.names[0]]), dtype)
            for member, column in columns.items():
                array[member] = column
        else:
            array = np.frombuffer(buffers[name], dtype)
        # At the audit's other shapes, nothing tells how the elements are arranged.
        return array.reshape(extents) if extents is not None and array.size == np.prod(extents) else array

    def _store(self, returned: Any, values: dict[str, Any]) -> None:
        if returned is None:
            return
        types = {each["name"].partition(".")[0] if each["is_field"] else each["name"]: each["type"] for each in self._outputs}
        if not isinstance(returned, Mapping):
            if len(as_list(returned)) != len(types):
                raise InvalidInputError(
                    f"it returns {len(as_list(returned))} of the arrays that the kernel may write, which are {', '.join(types)}; "
                    "return them all or a dict by name, or change them in place"
                )
            returned = dict(zip(types, as_list(returned)))
        for name, array in returned.items():
            if name not in types:
                raise InvalidInputError(f"it returns {name}, but the outputs are {', '.join(types)}")
            if array is None:
                continue
            target, (elements, element_type) = values[name], to_host(array, name, any_layout=True)
            if elements.size != target.size:
                raise InvalidInputError(f"it returns {elements.size} elements for {name}, which has {target.size}")
            if {element_type, types[name]} & BITS_OF.keys() and element_type not in (types[name], target.dtype.name):
                raise InvalidInputError(f"it returns {element_type} for {name}, which is {types[name]}; convert it")
            target[...] = elements.reshape(target.shape)
