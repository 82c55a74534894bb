"""A search's settings, as the C++ library reads them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from hone._values import plain


def _prior(prior: Any) -> Any:
    if isinstance(prior, (str, os.PathLike)):
        return os.fspath(prior)
    pairs = [(trial.config, trial.cost) for trial in prior.trials] if hasattr(prior, "trials") else prior
    return [(plain(config), None if cost is None else float(cost)) for config, cost in pairs]


def native_settings(
    *, priors: Any = (), pin: Mapping[str, Any] | None = None, cache_dir: str | os.PathLike[str] | None = None, **others: Any
) -> dict[str, Any]:
    if isinstance(priors, str) or not isinstance(priors, Iterable):
        priors = [priors]
    return {
        **others,
        "priors": [_prior(prior) for prior in priors],
        "pin": plain(pin or {}),
        "cache_dir": None if cache_dir is None else os.path.abspath(cache_dir),
    }
