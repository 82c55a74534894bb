"""The values that parameters and shapes may have."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

# A value for each parameter, by name: integers, floats, booleans and strings.
Config = dict[str, Any]


def plain(value: Any) -> Any:
    """The same value in Python's own types, with any other collection as a list."""
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    if isinstance(value, (set, frozenset)):
        return sorted(plain(item) for item in value)  # A set of strings has another order in each process.
    if isinstance(value, Iterable) and not isinstance(value, (str, bytes)):
        return [plain(item) for item in value]
    return value


def as_list(items: Any) -> list[Any]:
    """A list or a tuple as a list, and anything else, even an array, as a list of one."""
    return list(items) if isinstance(items, (list, tuple)) else [items]
