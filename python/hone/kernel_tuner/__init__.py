"""Kernel Tuner's `tune_kernel` and `run_kernel` on hone, so that a script moves by changing its import."""

from __future__ import annotations

import math
import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

import hone
from hone._arrays import is_array, to_host
from hone._problem import describe_problem
from hone._settings import native_settings
from hone._source import read_source
from hone._values import as_list, plain
from hone.kernel_tuner import _results
from hone.kernel_tuner._translation import refuse, translate

__all__ = ["run_kernel", "tune_kernel"]

# Any other of Kernel Tuner's strategies becomes hone's Bayesian search.
_STRATEGIES = {
    "brute_force": "exhaustive",
    "random_sample": "random",
    "genetic_algorithm": "genetic",
    "simulated_annealing": "annealing",
}
_OTHER_STRATEGIES = (
    *("adaptive_tabu_greywolf", "basinhopping", "bayes_opt", "diff_evo", "dual_annealing", "firefly_algorithm", "greedy_ils"),
    *("greedy_mls", "hybrid_vndx", "minimize", "mls", "ordered_greedy_mls", "pso", "pyatf_strategies", "skopt"),
)
_ALLCLOSE_RTOL = 1e-5
_ANY_FINITE_VALUE = {"relative": 0, "absolute": sys.float_info.max}


def tune_kernel(
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    tune_params: Mapping[str, Any],
    grid_div_x: Any = None,
    grid_div_y: Any = None,
    grid_div_z: Any = None,
    restrictions: Any = None,
    answer: Sequence[Any] | None = None,
    atol: float = 1e-6,
    verify: Callable[..., Any] | None = None,
    verbose: bool = False,
    lang: str | None = None,
    device: int | str = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Mapping[str, Any] | None = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    log: int | None = None,
    iterations: int = 7,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    strategy: str | None = None,
    strategy_options: Mapping[str, Any] | None = None,
    cache: str | os.PathLike[str] | None = None,
    metrics: Mapping[str, Any] | None = None,
    simulation_mode: bool | None = None,
    parallel: Any = None,
    observers: Sequence[Any] | None = None,
    objective: str | None = None,
    objective_higher_is_better: bool | None = None,
    objectives: Any = None,
    seed: int | None = None,
    *,
    changes_result: Sequence[str] = (),
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Tunes a CUDA or OpenCL kernel with `hone.tune`. The arguments are Kernel Tuner's.

    Without `answer`, outputs must match the first configuration's, so `changes_result` has to name any parameter that is meant
    to change them. `iterations`, `log` and `parallel` have no effect.

    Returns:
        A dict for each configuration with its parameters, its `time` in milliseconds and its metrics, and a dict with
        `best_config`, `device_name` and the path of the `journal`. A configuration that failed has `__error__` and `reason`.
    """
    refuse(
        texmem_args=texmem_args, compiler=compiler, simulation_mode=simulation_mode, observers=observers, objectives=objectives
    )
    metrics, objective, strategy = metrics or {}, objective or "time", strategy or "brute_force"
    _results.check_objective(objective, metrics)
    if cache:
        warnings.warn(f"hone keeps its own journal, and neither reads nor writes {cache}", stacklevel=2)
    parameters = {name: as_list(values) for name, values in plain(tune_params).items()}
    kernel = translate(
        kernel_name=kernel_name,
        kernel_source=kernel_source,
        problem_size=problem_size,
        arguments=arguments,
        parameters=parameters,
        grid_div=(grid_div_x, grid_div_y, grid_div_z),
        lang=lang,
        device=device,
        platform=platform,
        smem_args=smem_args,
        cmem_args=cmem_args,
        compiler_options=compiler_options,
        defines=defines,
        block_size_names=block_size_names,
    )
    result = hone.tune(
        **(kernel | _verification(kernel["arguments"], len(arguments), answer, atol, verify)),
        **_search(strategy, strategy_options or {}, parameters, restrictions or ()),
        constraints=restrictions or (),
        changes_result=changes_result,
        warm_cache=True,
        seed=seed or 0,
        progress=False if quiet else None,
    )

    rows = _results.rows_of(result, parameters, in_order_of_space=strategy == "brute_force")
    for row in _results.that_worked(rows):
        if verify and answer is not None:
            outputs = _run(kernel, {name: row[name] for name in parameters})
            if not verify(answer, [None if right is None else output for right, output in zip(answer, outputs)], atol=atol):
                _results.mark_failed(row, "wrong_output", "verify refused it")
                continue
        _results.add_metrics(row, metrics)
    if not _results.that_worked(rows):
        failure = hone.NoWinnerError("verify refused every configuration")
        failure.result = result
        raise failure
    best = _results.best_of(_results.that_worked(rows), result, objective, objective_higher_is_better)
    if not quiet:
        print(f"Using: {result.device.name}", *(_results.describe(row, parameters, metrics) for row in rows), sep="\n")
        print(*(f"Note: {note}\n" for note in result.notes), sep="", end="")
        print(f"best performing configuration:\n{_results.describe(best, parameters, metrics)}")
    environment = {"best_config": best, "device_name": result.device.name, "driver_version": result.device.driver}
    return rows, environment | {"compiler_options": kernel["options"], "journal": str(result.journal)}


def run_kernel(
    kernel_name: str,
    kernel_source: Any,
    problem_size: Any,
    arguments: Sequence[Any],
    params: Mapping[str, Any],
    grid_div_x: Any = None,
    grid_div_y: Any = None,
    grid_div_z: Any = None,
    lang: str | None = None,
    device: int | str = 0,
    platform: int = 0,
    smem_args: Mapping[str, Any] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: Mapping[str, Any] | None = None,
    compiler: str | None = None,
    compiler_options: Sequence[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    log: int | None = None,
) -> list[Any]:
    """Runs one configuration in this process, on copies of the arrays. The arguments are Kernel Tuner's.

    Returns:
        The arguments after the run, with each array as a NumPy array.
    """
    refuse(texmem_args=texmem_args, compiler=compiler)
    config = plain(params)
    kernel = translate(
        kernel_name=kernel_name,
        kernel_source=kernel_source,
        problem_size=problem_size,
        arguments=arguments,
        parameters={name: [value] for name, value in config.items()},
        grid_div=(grid_div_x, grid_div_y, grid_div_z),
        lang=lang,
        device=device,
        platform=platform,
        smem_args=smem_args,
        cmem_args=cmem_args,
        compiler_options=compiler_options,
        defines=defines,
        block_size_names=block_size_names,
    )
    return _run(kernel, config)[: len(arguments)]


def _verification(arguments: list[Any], count: int, answer: Sequence[Any] | None, atol: float, verify: Any) -> dict[str, Any]:
    """The arguments with their tolerances, and the reference."""
    if answer is None:
        return {}
    if len(answer) != count:
        raise hone.InvalidInputError(f"answer has {len(answer)} entries, but there are {count} arguments; give None for an input")
    compared = {} if verify else {at: right for at, right in enumerate(answer) if right is not None and is_array(arguments[at])}
    described = list(arguments)
    for at in (at for at in range(count) if is_array(arguments[at])):
        tolerance = {"relative": _ALLCLOSE_RTOL, "absolute": atol} if at in compared else _ANY_FINITE_VALUE
        described[at] = hone.Argument(arguments[at], access="read_write", tolerance=tolerance)

    def given_answer(*values: Any) -> None:
        for at, right in compared.items():
            elements = to_host(right, f"answer[{at}]", any_layout=True).elements
            if elements.size != values[at].size:
                raise hone.InvalidInputError(f"answer[{at}] has {elements.size} elements, but its argument has {values[at].size}")
            values[at][...] = elements.reshape(values[at].shape)

    return {"arguments": described, "reference": given_answer}


def _search(strategy: str, options: Mapping[str, Any], parameters: dict[str, list[Any]], restrictions: Any) -> dict[str, Any]:
    if strategy not in (*_STRATEGIES, *_OTHER_STRATEGIES):
        raise hone.InvalidInputError(f"strategy: unknown {strategy!r} (known: {', '.join([*_STRATEGIES, *_OTHER_STRATEGIES])})")
    if ignored := sorted(options.keys() - {"max_fevals", "time_limit", "fraction"}):
        warnings.warn(f"hone's strategies do not take {', '.join(ignored)}", stacklevel=3)
    max_trials = options.get("max_fevals")
    if strategy == "random_sample" and max_trials is None:
        size = hone.Search(parameters, restrictions, strategy="random").space_size
        max_trials = size and math.ceil(size * options.get("fraction", 0.1))
    return {"strategy": _STRATEGIES.get(strategy, "bayesian"), "max_trials": max_trials, "max_time": options.get("time_limit")}


def _run(kernel: dict[str, Any], config: dict[str, Any]) -> list[Any]:
    """The arguments after one run of a translated kernel."""
    parameters = {name: [value] for name, value in config.items()}
    keys = kernel | {"source": read_source(kernel["source"], kernel["device"]), "parameters": parameters}
    device = hone.Device(keys.pop("device"))
    problem = describe_problem(**keys)
    given = [each.data if isinstance(each, hone.Argument) else each for each in kernel["arguments"]]
    values = [np.array(to_host(each, "arguments").elements) if is_array(each) else each for each in given if each is not None]
    hone.Kernel._of(problem, device, "cache_only", native_settings())(*values)
    return values
