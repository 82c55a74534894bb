"""A kernel's argument, with what its array does not tell."""

from __future__ import annotations

from typing import Any


class Argument:
    """An entry of `arguments` that says more than an array or a number can.

    Args:
        data: An array or a number. Without it, `keys` describe the contents, as in a problem file.
        **keys: Those of a problem file's `[[argument]]`, such as `name`, `type`, `access`, `length`, `value`, `random` and
            `tolerance`. They go before what hone reads from `data` and from the kernel.

    Examples:
        Argument(y, access="write", tolerance={"relative": 1e-3})
        Argument(type="float32", access="local", length="GROUP")
    """

    def __init__(self, data: Any = None, **keys: Any) -> None:
        self.data = data
        self.keys = keys

    def __repr__(self) -> str:
        return f"Argument({', '.join([repr(self.data), *(f'{key}={value!r}' for key, value in self.keys.items())])})"
