"""hone.tune"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hone import _core
from hone._device import Device, DeviceInfo
from hone._errors import Interrupted, InvalidInputError, NoWinnerError
from hone._problem import Problem, describe_problem, explained, load_problem
from hone._progress import run_watched
from hone._reference import Reference, name_of
from hone._result import Result
from hone._settings import native_settings
from hone._source import read_source

Constraint = str | Callable[..., Any]
Size = int | str | Callable[..., Any]


def tune(
    problem: str | os.PathLike[str] | None = None,
    *,
    shape: Mapping[str, Any] | None = None,
    device: str | DeviceInfo | Device = "",
    reference: Callable[..., Any] | None = None,
    source: str | bytes | os.PathLike[str] | None = None,
    entry: str = "",
    arguments: Sequence[Any] = (),
    parameters: Mapping[str, Any] | None = None,
    constraints: Constraint | Sequence[Constraint] = (),
    defaults: Mapping[str, Any] | None = None,
    local: Size | Sequence[Size] = (),
    groups: Size | Sequence[Size] = (),
    options: str | Sequence[str] = (),
    launch: Mapping[str, Any] | None = None,
    name: str = "",
    exact: Sequence[str] = (),
    changes_result: Sequence[str] = (),
    warm_cache: bool = False,
    data_name: str = "",
    strategy: str = "bayesian",
    max_trials: int | None = None,
    max_time: float | None = None,
    target_ms: float | None = None,
    trial_timeout: float | None = None,
    retry_failures: bool = False,
    seed: int = 0,
    pin: Mapping[str, Any] | None = None,
    priors: Any = (),
    compilers: int | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
) -> Result:
    """Finds a kernel's fastest correct configuration, and stores it.

    Give either `problem`, or `source` with the arguments from there to `warm_cache`. Candidates run in other processes, on
    copies of the arrays. Trials are journalled, so a call that is repeated measures nothing.

    Args:
        problem: A TOML or T1 problem file, or the name of a built-in problem.
        shape: What changes from call to call, such as {"n": 4096}. Expressions can read it.
        device: An API such as "opencl", an API and an index such as "vulkan:1", a pattern of the name, or a device.
        reference: Computes the right outputs. It takes the kernel's arguments as numbers and NumPy arrays of its own, and
            changes them or returns the outputs: one array, a tuple of all, or a dict by name. Without it, outputs must
            match the problem's reference or the default configuration's.
        source: The kernel's text, SPIR-V as bytes, or a file.
        entry: The kernel's name, where the source has several.
        arguments: Numbers, expressions, arrays and `Argument`s, in the kernel's order.
        parameters: Each parameter's values. A parameter reaches the kernel as a macro.
        constraints: What a configuration must meet. Each is an expression, or a function that takes parameters by their
            names or as one dict.
        defaults: The configuration to measure first, and to beat.
        local: The workgroup's size: one to three numbers, expressions or functions.
        groups: The number of workgroups, likewise.
        options: For the compiler.
        launch: Further keys of a problem file's `[[launch]]`, such as `defines`.
        name: For people. By default, the kernel's.
        exact: Shape values for which a result says nothing about their neighbours.
        changes_result: Parameters that are meant to change the outputs.
        warm_cache: Leaves the device's caches filled between timed launches.
        data_name: Arrays of one name share their trials and their decision. By default they go by their contents.
        strategy: "bayesian", "exhaustive", "random", "genetic" or "annealing".
        max_trials: Stops after this many trials, those of earlier runs included.
        max_time: Stops after this many seconds, likewise. With neither limit, a search stops when it has converged.
        target_ms: Stops once a configuration is this fast.
        trial_timeout: The seconds that one compile, and one run, may take.
        retry_failures: Runs the journal's failed trials again.
        seed: Seeds the strategy.
        pin: Fixes some parameters. Such a search stores no decision.
        priors: What other devices or shapes measured, as `Search` takes it.
        compilers: How many compile at once. By default, as many as the cores and the memory allow.
        cache_dir: Where journals and decisions are kept. By default $HONE_CACHE_DIR, or ~/.cache/hone.
        progress: Whether to draw a progress bar. By default, in a terminal and in a notebook.

    Raises:
        InvalidInputError: The call or the problem is wrong, or the reference has raised an exception.
        NotFoundError: There is no such file or device.
        NoWinnerError: No configuration worked.
        Interrupted: After Ctrl-C. It is a KeyboardInterrupt.
    """
    description: dict[str, Any] = {
        "entry": entry,
        "arguments": arguments,
        "parameters": parameters or {},
        "constraints": constraints,
        "defaults": defaults,
        "local": local,
        "groups": groups,
        "options": options,
        "launch": launch or {},
        "name": name,
        "exact": exact,
        "changes_result": changes_result,
        "warm_cache": warm_cache,
    }
    if not isinstance(device, str):
        device = (device.info if isinstance(device, Device) else device).selector
    if source is not None and problem is None:
        subject = describe_problem(source=read_source(source, device), shape=shape, **description)
    elif source is not None or problem is None:
        raise InvalidInputError("tune takes either a problem file, or source= with the kernel's arguments")
    elif given := [key for key, value in description.items() if value]:
        raise InvalidInputError(f"{given[0]} goes with source=; {os.fspath(problem)} has to state its own")
    else:
        subject = load_problem(problem, shape)
    settings = native_settings(
        reference=None if reference is None else Reference(reference, subject),
        reference_name="" if reference is None else name_of(reference),
        data_name=data_name,
        strategy=strategy,
        max_trials=max_trials,
        max_time=max_time,
        target_ms=target_ms,
        trial_timeout=trial_timeout,
        retry_failures=retry_failures,
        seed=seed,
        pin=pin,
        priors=priors,
        compilers=compilers,
        cache_dir=cache_dir,
    )
    return _search(subject, device, settings, progress)


def _search(problem: Problem, device: str, settings: dict[str, Any], progress: bool | None) -> Result:
    inputs = problem.take_inputs()
    try:
        with explained(problem.text):
            found, interrupted = run_watched(
                lambda monitor: _core.tune(problem.native, device, settings, inputs, monitor), progress
            )
    except InvalidInputError as error:
        error.__cause__ = getattr(settings["reference"], "error", None)
        raise
    result = Result(found, problem, settings)
    if result.has_winner and not interrupted:
        return result
    cause = "the default is in doubt as the reference" if result.stop_reason == "default_in_doubt" else "no configuration worked"
    failure = Interrupted("the same call goes on from here") if interrupted else NoWinnerError(f"{cause}\n\n{result}")
    failure.result = result
    raise failure
