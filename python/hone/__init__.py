"""hone finds the fastest configuration of a GPU kernel that is also correct, and remembers it.

`tune` searches a kernel's configurations, `Kernel` launches the winner, and `Search` offers the same search for anything that
you measure yourself.
"""

from hone._argument import Argument
from hone._device import Device, DeviceArray, DeviceInfo, devices
from hone._errors import Error, Interrupted, InvalidInputError, NotFoundError, NoWinnerError
from hone._kernel import Kernel
from hone._result import Result, Trial
from hone._search import Search
from hone._tune import tune

__all__ = [
    "Argument",
    "Device",
    "DeviceArray",
    "DeviceInfo",
    "Error",
    "Interrupted",
    "InvalidInputError",
    "Kernel",
    "NoWinnerError",
    "NotFoundError",
    "Result",
    "Search",
    "Trial",
    "devices",
    "tune",
]


def __getattr__(name: str) -> str:
    if name != "__version__":
        raise AttributeError(f"module 'hone' has no attribute {name!r}")
    from importlib.metadata import version  # It is slow to load.

    return version("hone-tuner")
