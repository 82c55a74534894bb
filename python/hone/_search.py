"""hone.Search"""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from hone import _core
from hone._callables import Tabulator
from hone._errors import InvalidInputError
from hone._result import Trial, dataframe_of
from hone._settings import native_settings
from hone._values import Config, as_list, plain


class Search:
    """hone's search for anything that you measure yourself: ask for configurations, and tell their costs. Thread-safe.

    Args:
        parameters: Each parameter's values, as a list or an expression.
        constraints: What a configuration must meet. Each is an expression, or a function that takes parameters by their
            names or as one dict.
        shape: Constants that parameters and constraints can read.
        strategy: "bayesian", "exhaustive", "random", "genetic" or "annealing".
        seed: Seeds the strategy.
        priors: What similar searches measured. Each is a `Search`, a `Result`, the path of a journal or of another
            recording, or a list of (configuration, cost). Costs need to compare only within one of them.
        journal: A file that keeps each trial as it is told. A search with the same file goes on from its trials.
        name: What is being measured. A journal refuses a search of another name or shape.

    Attributes:
        trials: All that were told, in order, the journal's first.
    """

    def __init__(
        self,
        parameters: Mapping[str, Any],
        constraints: str | Callable[..., Any] | Sequence[str | Callable[..., Any]] = (),
        *,
        shape: Mapping[str, Any] | None = None,
        strategy: str = "bayesian",
        seed: int = 0,
        priors: Any = (),
        journal: str | os.PathLike[str] | None = None,
        name: str = "search",
    ) -> None:
        values, constants = plain(parameters), plain(shape or {})
        tabulator = Tabulator(values, constants)
        rules = [str(tabulator.constraint(each, f"constraints[{index}]")) for index, each in enumerate(as_list(constraints))]
        self._native = _core.Search(values, rules, constants, native_settings(strategy=strategy, seed=seed, priors=priors))
        self._lock = threading.Lock()
        earlier = [] if journal is None else self._native.resume(os.path.abspath(journal), name)
        self.trials = [Trial(**fields) for fields in earlier]

    def ask(self, count: int = 1) -> list[Config]:
        """Up to `count` configurations that were neither given out nor told before.

        You may ask again before you tell. An empty list, when all were told, means that nothing is left to try.
        """
        if count < 1:
            raise InvalidInputError(f"ask: count must be at least 1, not {count}")
        with self._lock:
            return self._native.ask(min(count, 2**31 - 1))

    def tell(self, config: Mapping[str, Any], cost: float | None) -> None:
        """Records a configuration's cost, where lower is better. None, NaN and infinity are failures.

        The configuration need not come from `ask`, but each can be told only once.
        """
        is_failure = cost is None or not math.isfinite(cost)
        with self._lock:
            self.trials.append(Trial(**self._native.tell(plain(config), None if cost is None or is_failure else float(cost))))

    @property
    def best(self) -> Trial | None:
        """The trial with the lowest `cost`, or None until one has worked."""
        return min((trial for trial in self.trials if trial.ok), key=lambda trial: trial.cost or 0.0, default=None)

    @property
    def converged(self) -> bool:
        """Whether further trials have stopped paying, by the rule that ends `tune`."""
        with self._lock:
            return self._native.converged

    @property
    def space_size(self) -> int | None:
        """The number of valid configurations, unless there are too many to list."""
        return self._native.size

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with a row for each trial: the parameters, and `cost`."""
        return dataframe_of(self.trials, ["cost"])
