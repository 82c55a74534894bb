"""A tuned kernel, launched through the dispatcher."""

from __future__ import annotations

import logging
import operator
import os
from collections.abc import Mapping
from typing import Any

from hone import _core
from hone._call import Call, Slot
from hone._device import Device
from hone._errors import Error, InvalidInputError
from hone._problem import Problem, load_problem
from hone._settings import native_settings
from hone._values import Config

_log = logging.getLogger("hone")


class Kernel:
    """Launches the fastest known configuration for each call's shape. `Result.kernel` also makes one.

    Args:
        problem: A problem file, or the name of a built-in problem.
        device: A `Device` or its selector. By default, the best device that the problem has a source for.
        shape: Changes to the problem's shape, for the values that calls leave out.
        policy: What a call does at a shape that has no decision. "tune" waits for a search, "background" runs the best
            known choice during one, "cache_only" runs that choice without one, and "frozen" raises NotFoundError.
        max_trials: A limit for each search.
        max_time: Another, in seconds. With neither, a search ends when it converges, or after 10 s.
        cache_dir: Where decisions are kept.
    """

    def __init__(
        self,
        problem: str | os.PathLike[str],
        device: Device | str = "",
        *,
        shape: Mapping[str, Any] | None = None,
        policy: str = "tune",
        max_trials: int | None = None,
        max_time: float | None = None,
        cache_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        loaded = load_problem(problem, shape)
        opened = device if isinstance(device, Device) else Device._of(_core.Device.open(device, loaded.native))
        self._start(loaded, opened, policy, native_settings(max_trials=max_trials, max_time=max_time, cache_dir=cache_dir))

    @classmethod
    def _of(cls, problem: Problem, device: Device, policy: str, settings: dict[str, Any]) -> Kernel:
        kernel = cls.__new__(cls)
        kernel._start(problem, device, policy, settings)
        return kernel

    def _start(self, problem: Problem, device: Device, policy: str, settings: dict[str, Any]) -> None:
        native = problem.native
        self.device = device
        self.name = native.name
        self._text = problem.text
        self._shape = {name: value for name, value in native.shape.items() if type(value) is int}
        self._slots = [
            Slot(self.name, argument)
            for argument in native.arguments
            if argument["access"] not in ("scratch", "local") and not argument["is_field"] and not argument["is_computed"]
        ]
        self._native = _core.Dispatcher(native, device._native, list(self._shape), self.arguments, policy, settings)

    @property
    def arguments(self) -> list[str]:
        """The names of what a call gives, in order: the inputs, the outputs, and the scalars that no expression computes."""
        return [slot.name for slot in self._slots]

    def __call__(self, *arguments: Any, stream: Any = None, **shape: int) -> None:
        """Runs the kernel once, on these very arrays.

        Args:
            *arguments: Numbers and arrays, as `self.arguments` names them. With host arrays or a `DeviceArray`, the call
                waits for the kernel. With those of PyOpenCL or CUDA, it only enqueues.
            stream: A CUDA stream or a PyOpenCL queue. By default the arrays' current stream, or the device's queue.
            **shape: The shape values that differ from the problem's, such as n=4096.
        """
        if len(arguments) != len(self._slots):
            raise InvalidInputError(f"{self.name} takes ({', '.join(self.arguments)}), but is given {len(arguments)} arguments")
        call = Call(self.device)
        for slot, value in zip(self._slots, arguments):
            call.add(slot, value)
        self._dispatch(self._native.launch, call.stream(stream), self._shape_values(shape), call.arguments)
        call.copy_back()

    def config(self, **shape: int) -> Config:
        """The configuration that runs at this shape. It does a first call's work, such as tuning, but launches nothing."""
        return dict(self._dispatch(self._native.prepare, self._shape_values(shape)))

    def _shape_values(self, changes: dict[str, int]) -> list[int]:
        shape = self._shape | changes
        if len(shape) != len(self._shape):
            unknown = ", ".join(name for name in changes if name not in self._shape)
            raise InvalidInputError(f"{self.name} has no shape value {unknown} (known: {', '.join(self._shape) or 'none'})")
        return [operator.index(value) for value in shape.values()]

    def _dispatch(self, method: Any, *arguments: Any) -> Any:
        try:
            return method(*arguments)
        except Error as error:
            error.args = (self._text.explain(str(error)),)
            raise
        finally:
            for line in self._native.take_log():
                _log.info("%s", self._text.explain(line))

    def __repr__(self) -> str:
        return f"<hone.Kernel {self.name}({', '.join(self.arguments)}) on {self.device.info.selector}>"
