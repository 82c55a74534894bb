"""Turns a Python function of the parameters into an expression that looks its results up.

The solver, the workers and the cache all take expressions, and none of them can call Python.
"""

from __future__ import annotations

import contextlib
import inspect
import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from hone import _core
from hone._errors import InvalidInputError
from hone._values import plain

MOST_COMBINATIONS = 100_000
_DIVISION_BY_ZERO = object()


class _WatchedConfig(Mapping[str, Any]):
    """A configuration that notes which names are read."""

    def __init__(self, values: dict[str, Any], read: set[str]) -> None:
        self._values = values
        self._read = read

    def __getitem__(self, name: str) -> Any:
        value = self._values[name]
        self._read.add(name)
        return value

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __eq__(self, other: object) -> bool:
        # Otherwise a misspelt `lambda GRUOP: GRUOP != 64` would admit everything.
        if not isinstance(other, Mapping):
            raise TypeError(f"a configuration cannot be compared with {other!r}")
        return super().__eq__(other)

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def literal(value: Any) -> str:
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
    return repr(value)


def _sum(terms: list[str]) -> str:
    """As a balanced tree, since an expression's depth is limited."""
    middle = len(terms) // 2
    return f"({_sum(terms[:middle])} + {_sum(terms[middle:])})" if middle else terms[0] if terms else "0"


class Tabulator:
    """Makes the expressions for the functions of one space."""

    def __init__(self, parameters: Mapping[str, Any], shape: Mapping[str, Any]) -> None:
        self._parameters = parameters
        self._shape = shape
        self.fixed_shape: set[str] = set()  # The tables hold only for the present value of these.

    def values_of(self, name: str) -> list[Any]:
        if name in self._shape:
            return [self._shape[name]]
        values = self._parameters[name]
        if isinstance(values, str):
            values = _core.evaluate(values, f"parameters[{name!r}]", dict(self._shape))
        return [value for at, value in enumerate(values) if value not in values[:at]] if isinstance(values, list) else [values]

    def first_values(self) -> dict[str, Any]:
        """Of the parameters whose values are known without a device."""
        first = {}
        for name in self._parameters:
            with contextlib.suppress(InvalidInputError, IndexError):
                first[name] = self.values_of(name)[0]
        return first

    def constraint(self, given: Any, place: str) -> Any:
        if not callable(given):
            return given
        index, results = self._tabulate(given, place)
        # A string is indexed in one step, where a list would be built at each evaluation.
        table = "".join("0" if result is _DIVISION_BY_ZERO else "2" if result else "1" for result in results)
        return f'2 // int("{table}"[{index}]) == 1'

    def size(self, given: Any, place: str) -> Any:
        if not callable(given):
            return plain(given)
        index, results = self._tabulate(given, place)
        sizes = [-1 if result is _DIVISION_BY_ZERO else plain(result) for result in results]
        for size in sizes:
            if not isinstance(size, (int, float)) or size % 1 != 0:
                raise InvalidInputError(f"{place}: the function gives {size!r}, which is no whole number")
        return f"{[int(size) for size in sizes]}[{index}]"

    def value(self, function: Callable[..., Any], place: str) -> str:
        """As `size`, for a function that gives any number or string."""
        index, results = self._tabulate(function, place)
        return f"[{', '.join(literal(0 if each is _DIVISION_BY_ZERO else plain(each)) for each in results)}][{index}]"

    def _tabulate(self, function: Callable[..., Any], place: str) -> tuple[str, list[Any]]:
        """Returns the expression of a configuration's position among the results, and the results."""
        call = self._caller(function, place)
        known = [*self._parameters, *self._shape]
        first = dict.fromkeys(known, 1) | self.first_values() | dict(self._shape)
        read: set[str] = set()
        # What a function reads may depend on the values, so each new name starts the table again.
        while True:
            names = [name for name in known if name in read]
            axes = {name: self.values_of(name) for name in names}
            count = math.prod(len(axes[name]) for name in names)
            if count > MOST_COMBINATIONS:
                raise InvalidInputError(
                    f"{place}: the function reads {', '.join(names)}, which have {count:,} combinations, but the limit is "
                    f"{MOST_COMBINATIONS:,}; write it as a string, or as several functions that each read fewer"
                )
            results = []
            for values in itertools.product(*(axes[name] for name in names)):
                try:
                    results.append(call(_WatchedConfig({**first, **dict(zip(names, values))}, read)))
                except ZeroDivisionError:  # Another constraint may rule this configuration out.
                    results.append(_DIVISION_BY_ZERO)
                if len(read) > len(names):
                    break
            else:
                break
        self.fixed_shape.update(read.intersection(self._shape))
        terms = []
        for name in names:
            count //= max(len(axes[name]), 1)
            terms += [f"({name} == {literal(value)}) * {at * count}" for at, value in enumerate(axes[name]) if at]
        return _sum(terms), results

    def _caller(self, function: Callable[..., Any], place: str) -> Callable[[Mapping[str, Any]], Any]:
        known = [*self._parameters, *self._shape]
        taken = inspect.signature(function).parameters.values()
        if any(each.kind is each.VAR_KEYWORD for each in taken):
            return lambda config: function(**config)
        if [each.kind for each in taken] == [inspect.Parameter.POSITIONAL_ONLY]:
            return function
        names = [each.name for each in taken if each.name in known or each.default is each.empty]
        unknown = [name for name in names if name not in known]
        if not unknown:
            return lambda config: function(**{name: config[name] for name in names})
        mistake = f"{place}: the function takes {unknown[0]}, which is none of {', '.join(known)}"
        if len(names) > 1:
            raise InvalidInputError(mistake)

        def with_config(config: Mapping[str, Any]) -> Any:
            try:
                return function(config)
            except (TypeError, KeyError) as error:
                raise InvalidInputError(f"{mistake}, so it got a dict of them, and raised {error!r}") from error

        return with_config
