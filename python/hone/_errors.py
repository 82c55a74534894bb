"""The exceptions that hone raises."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hone._result import Result


class Error(RuntimeError):
    """The base of hone's errors. As itself, a failure of the device or the machine."""

    __module__ = "hone"


class InvalidInputError(Error, ValueError):
    """A problem, an argument or a setting is wrong."""

    __module__ = "hone"


class NotFoundError(Error):
    """There is no such file, device or stored decision."""

    __module__ = "hone"


class NoWinnerError(Error):
    """No configuration worked, or none can be trusted. `result` has the trials."""

    __module__ = "hone"
    result: Result


class Interrupted(KeyboardInterrupt):
    """Ctrl-C has ended a search. `result` has the best so far, and the same call goes on from there."""

    __module__ = "hone"
    result: Result
