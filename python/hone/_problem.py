"""Makes the C++ library's problem from a file, or from source text and arrays."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hone import _core
from hone._argument import Argument
from hone._arrays import is_array, to_host, type_of
from hone._callables import Tabulator, literal
from hone._errors import Error, InvalidInputError
from hone._problem_text import FILE_NAME, ProblemText
from hone._source import Outline, Source
from hone._values import as_list, plain


@dataclass
class Problem:
    native: _core.Problem
    arrays: dict[str, Any] = field(default_factory=dict)  # The caller's, on the host, by argument.
    layouts: dict[str, tuple[Any, tuple[int, ...]]] = field(default_factory=dict)  # Their dtypes and shapes.
    text: ProblemText = field(default_factory=ProblemText)

    def take_inputs(self) -> dict[str, bytes]:
        """Copies of the arrays that the kernel reads. The problem then no longer holds the caller's."""
        arrays, self.arrays = self.arrays, {}
        read = {each["name"] for each in self.native.arguments if each["access"] in ("read", "read_write")}
        return {name: elements.tobytes() for name, elements in arrays.items() if name in read}


@contextlib.contextmanager
def explained(text: ProblemText) -> Iterator[None]:
    try:
        yield
    except Error as error:
        error.args = (text.explain(str(error)),)
        raise


def load_problem(name: str | os.PathLike[str], shape: Mapping[str, Any] | None) -> Problem:
    return Problem(_core.Problem.load(os.fspath(name), plain(shape or {})))


def _is_scalar(argument: Argument) -> bool:
    if argument.data is None:
        return not argument.keys.keys() & {"access", "format", "sampler"}
    return not is_array(argument.data)


def _match(arguments: list[Argument], outline: Outline) -> list[dict[str, Any]]:
    """What the kernel declares for each argument. A shader orders its scalars and its buffers apart."""
    declared = outline.arguments
    scalars = [each for each in declared if each["access"] == "scalar"]
    buffers = [each for each in declared if each["access"] != "scalar"]
    passed = [each for each in arguments if each.keys.get("access") != "local" and each.keys.get("binding") != "symbol"]
    if len(declared) != len(passed) or len(scalars) != sum(map(_is_scalar, passed)):
        names = ", ".join(each["name"] for each in declared)
        return [{"unknown_because": outline.failure or f"the arguments do not match the kernel's ({names})"}] * len(arguments)
    return [(scalars if _is_scalar(each) else buffers).pop(0) if each in passed else {} for each in arguments]


def _record_type(dtype: Any, place: str) -> dict[str, str]:
    fields = {}
    for name in dtype.names:
        member, offset = dtype.fields[name][:2]
        if member.base.names:
            raise InvalidInputError(f"{place}: the field {name} is a struct itself; give its fields one by one")
        count = f"[{member.itemsize // member.base.itemsize}]" if member.shape else ""
        fields[name] = f"{member.base.name}{count} @ {offset}"
    return fields


def _scalar_keys(data: Any, declared: dict[str, Any], place: str) -> dict[str, Any]:
    if isinstance(data, np.void) and data.dtype.names:
        return {"type": _record_type(data.dtype, place), "value": {name: plain(data[name]) for name in data.dtype.names}}
    if isinstance(data, np.complexfloating):
        return {"type": type_of(data), "value": [float(data.real), float(data.imag)]}
    if isinstance(data, np.generic):
        return {"type": type_of(data), "value": data.item()}
    if not isinstance(data, (int, float, str)):
        raise InvalidInputError(f"{place}: a {type(data).__name__} is no argument; give an array, a number or a hone.Argument")
    if not declared.get("type"):
        cause = declared.get("unknown_because", "the kernel does not take one number there")
        raise InvalidInputError(f"{place}: {data!r} needs a type, as a NumPy scalar has, since {cause}")
    return {"type": declared["type"], "value": data}


class _ArgumentTables:
    """The `[[argument]]` table for each argument, and the arrays behind them."""

    def __init__(self, tabulator: Tabulator) -> None:
        self.tables: list[dict[str, Any]] = []
        self.arrays: dict[str, Any] = {}
        self.layouts: dict[str, tuple[Any, tuple[int, ...]]] = {}
        self._tabulator = tabulator

    def add(self, argument: Argument, declared: dict[str, Any]) -> None:
        place = f"arguments[{len(self.tables)}]"
        given = {key: self._tabulator.size(value, place) for key, value in argument.keys.items()}
        keys = {"name": given.get("name") or declared.get("name") or f"argument{len(self.tables)}"}
        if declared.get("binding") is not None and "binding" not in given:
            keys |= {"set": declared["set"] or 0, "binding": declared["binding"]}
        if is_array(argument.data):
            # A buffer that the kernel only writes may still keep some of its elements.
            keys["access"] = "read" if declared.get("access") == "read" else "read_write"
            keys |= self._array_keys(keys["name"], argument.data, place, is_image="format" in given)
        elif argument.data is not None:
            keys |= _scalar_keys(argument.data, declared | given, place)
        self.tables.append(keys | given)

    def _array_keys(self, name: str, array: Any, place: str, *, is_image: bool) -> dict[str, Any]:
        elements, element_type = to_host(array, place)
        self.layouts[name] = (elements.dtype, elements.shape)
        if elements.dtype.names:
            self.arrays |= {f"{name}.{member}": elements[member] for member in elements.dtype.names}
            return {"type": _record_type(elements.dtype, place), "stride": elements.itemsize, "length": elements.size}
        self.arrays[name] = elements
        return {} if is_image else {"type": element_type, "length": elements.size}


def _sample_macros(config: dict[str, Any], shape: Mapping[str, Any], launch: dict[str, Any]) -> dict[str, Any]:
    """The macros that the kernel gets in this configuration, as far as they are known without a device."""
    macros = dict(config)
    for name, value in launch["defines"].items():
        with contextlib.suppress(Error):
            macros[name] = _core.evaluate(str(value), name, {**shape, **config})
    return macros


def describe_problem(
    *,
    source: Source,
    entry: str,
    arguments: Sequence[Any],
    parameters: Mapping[str, Any],
    local: Any,
    groups: Any,
    options: Any,
    launch: Mapping[str, Any],
    constraints: Any = (),
    defaults: Mapping[str, Any] | None = None,
    shape: Mapping[str, Any] | None = None,
    name: str = "",
    exact: Any = (),
    changes_result: Any = (),
    warm_cache: bool = False,
) -> Problem:
    """The arguments are those of `tune`."""
    if not isinstance(arguments, (list, tuple)) or not isinstance(parameters, Mapping):
        raise InvalidInputError("arguments must be a list, and parameters a dict")
    parameters, defaults, shape, options = plain(parameters), plain(defaults or {}), plain(shape or {}), as_list(options)
    tabulator = Tabulator(parameters, shape)
    launch = dict(launch)
    launch["defines"] = {
        name: tabulator.value(value, "launch") if callable(value) else plain(value)
        for name, value in launch.get("defines", {}).items()
    }

    macros = _sample_macros({**tabulator.first_values(), **defaults}, shape, launch)
    outline = source.outline(entry, options, macros)
    entry = entry or outline.entry

    described = [each if isinstance(each, Argument) else Argument(each) for each in arguments]
    tables = _ArgumentTables(tabulator)
    for argument, declaration in zip(described, _match(described, outline)):
        tables.add(argument, declaration)
    rules = [tabulator.constraint(each, f"constraints[{index}]") for index, each in enumerate(as_list(constraints))]
    sizes = {
        key: [tabulator.size(each, f"{key}[{axis}]") for axis, each in enumerate(as_list(plain(given)))]
        for key, given in (("local", local), ("groups", groups))
    }
    fixed = sorted(tabulator.fixed_shape)
    rules += [f"{name} == {literal(shape[name])}" for name in fixed]

    text = ProblemText()
    text.set("name", name or entry or "kernel", "name")
    text.set("exact", sorted({*as_list(exact), *fixed}), "exact")
    text.set("changes_result", as_list(changes_result), "changes_result")
    text.set("cache", "warm" if warm_cache else "cold", "warm_cache")
    text.set_list("constraints", rules, "constraints")
    text.set_list("argument", tables.tables, "arguments")
    for key, table in (("shape", shape), ("parameters", parameters), ("defaults", defaults)):
        text.start_table(f"[{key}]", key)
        for member, value in table.items():
            text.set(member, value, f"{key}[{member!r}]")
    text.start_table("[[launch]]", "launch")
    text.set("source", {source.api: source.file}, "source")
    for key, value in {"entry": entry, "options": options, **sizes}.items():
        if value:
            text.set(key, value, key)
    for key, value in launch.items():
        text.set(key, plain(value), f"launch[{key!r}]")
    with explained(text):
        native = _core.Problem.parse(FILE_NAME, {**source.files, FILE_NAME: text.encode()})
    return Problem(native, tables.arrays, tables.layouts, text)
