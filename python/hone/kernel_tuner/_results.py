"""hone's trials in the form of Kernel Tuner's results."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

from hone import _core
from hone._errors import InvalidInputError
from hone._result import Result, Trial

Row = dict[str, Any]
_ERROR = "__error__"


def mark_failed(row: Row, status: str, reason: str) -> None:
    # The time lets a script take min() over all rows.
    row["time"] = math.inf
    row[_ERROR] = "CompilationFailedConfig" if status == "compile_failed" else "RuntimeFailedConfig"
    row["reason"] = f"{status}: {reason}"


def _row_of(trial: Trial, names: Iterable[str]) -> Row:
    row = {name: trial.config[name] for name in names}
    row |= {"time": trial.time_ms, "compile_time": trial.compile_ms, "benchmark_time": trial.measure_ms}
    if not trial.ok:
        mark_failed(row, trial.status, trial.reason)
    return row


def rows_of(result: Result, parameters: Mapping[str, list[Any]], *, in_order_of_space: bool) -> list[Row]:
    """A finalist gets the time that it was ranked by."""
    finalists = [result.best, *result.runners_up]
    trials = [next((each for each in finalists if each.config == trial.config), trial) for trial in result.trials]
    if in_order_of_space:
        trials.sort(key=lambda trial: [values.index(trial.config[name]) for name, values in parameters.items()])
    return [_row_of(trial, parameters) for trial in trials]


def that_worked(rows: list[Row]) -> list[Row]:
    return [row for row in rows if _ERROR not in row]


def add_metrics(row: Row, metrics: Mapping[str, Any]) -> None:
    for name, metric in metrics.items():
        if callable(metric):
            row[name] = metric(row)
        else:
            variables = {key: value for key, value in row.items() if isinstance(value, (int, float, str))}
            row[name] = _core.evaluate(metric, f"metrics[{name!r}]", variables)


def check_objective(objective: str, metrics: Mapping[str, Any]) -> None:
    if objective != "time" and objective not in list(metrics):
        raise InvalidInputError(f"objective: {objective} is neither time nor one of the metrics")


def best_of(rows: list[Row], result: Result, objective: str, higher_is_better: bool | None) -> Row:
    if higher_is_better is None:
        higher_is_better = objective.endswith(("/s", "/W", "/J")) or objective == "fitness"
    if objective == "time" and not higher_is_better:
        # The winner has been audited, and timed again beside its rivals.
        for row in rows:
            if result.best.config.items() <= row.items():
                return row
    return (max if higher_is_better else min)(rows, key=lambda row: row[objective])


def describe(row: Row, names: Iterable[str], metrics: Iterable[str]) -> str:
    def text(name: str) -> str:
        return f"{name}={row[name]:.3f}" if isinstance(row[name], float) else f"{name}={row[name]}"

    outcome = [row["reason"].partition("\n")[0]] if _ERROR in row else [text("time") + "ms", *map(text, metrics)]
    return ", ".join([*map(text, names), *outcome])
