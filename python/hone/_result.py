"""What a search has found."""

from __future__ import annotations

import html
import os
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hone._device import Device, DeviceInfo
from hone._errors import Error, InvalidInputError
from hone._kernel import Kernel
from hone._problem import Problem
from hone._values import Config


@dataclass(frozen=True)
class Trial:
    """What became of one configuration.

    Attributes:
        config: The value of each parameter.
        status: "ok", "compile_failed", "launch_failed", "wrong_output", "out_of_bounds", "crashed" or "timed_out".
        time_ms: The time of one run, or None if it failed.
        margin_ms: Half the width of the time's 95% confidence interval, or 0 where there is none.
        samples: How often it was timed.
        reason: Why it failed.
        compile_ms: The time spent compiling it.
        measure_ms: The time spent verifying and timing it.
        elapsed_s: When it ended, in search time over all runs.
    """

    config: Config
    status: str
    time_ms: float | None
    margin_ms: float
    samples: int
    reason: str
    compile_ms: float
    measure_ms: float
    elapsed_s: float

    @property
    def ok(self) -> bool:
        """Whether it ran, and its outputs were right."""
        return self.status == "ok"

    @property
    def cost(self) -> float | None:
        """What the search minimises: the time, or what a `Search` was told."""
        return self.time_ms


def dataframe_of(trials: Iterable[Trial], columns: Iterable[str]) -> Any:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_dataframe needs pandas; run `pip install pandas`") from error
    frame = pandas.DataFrame([trial.config for trial in trials])
    for column in columns:
        frame.insert(len(frame.columns), column, [getattr(trial, column) for trial in trials], allow_duplicates=True)
    return frame


class Result:
    """What `tune` returns. It prints as the command's summary, and a notebook shows its report.

    Attributes:
        default: The default configuration's trial, if one ran.
        runners_up: The other finalists, the fastest first.
        ties: How many of the first runners-up cannot be told from the winner.
        trials: All trials in order, those of earlier runs included.
        measured: How many of them this call ran.
        space_size: The number of valid configurations, unless there are too many to list.
        stop_reason: "exhausted", "max_trials", "max_time", "target", "converged", "interrupted" or "default_in_doubt".
        verified_shapes: The other shapes at which the winner was right.
        reference: What outputs were compared with, in words.
        notes: What you should know about the result.
        device: Where it was tuned.
        journal: The file that holds the trials.
        stored: Whether the cache now holds the winner as its decision.
    """

    def __init__(self, found: Mapping[str, Any], problem: Problem, settings: Mapping[str, Any]) -> None:
        def trial(fields: dict[str, Any]) -> Trial:
            return Trial(**{**fields, "reason": problem.text.explain(fields["reason"])})

        self._best = trial(found["best"]) if found["best"] else None
        self.default = trial(found["default"]) if found["default"] else None
        self.runners_up = [trial(each) for each in found["runners_up"]]
        self.ties: int = found["ties"]
        self.trials = [trial(each) for each in found["trials"]]
        self.measured: int = found["measured"]
        self.space_size: int | None = found["space_size"]
        self.stop_reason: str = found["stop_reason"]
        self.verified_shapes: list[dict[str, Any]] = found["verified_shapes"]
        self.reference: str = found["reference"]
        self.notes = [problem.text.explain(note) for note in found["notes"]]
        self.device = DeviceInfo(**found["device"])
        self.journal = Path(found["journal"])
        self.stored: bool = found["stored"]
        self._summary = problem.text.explain(found["summary"]).rstrip().replace(" \n", "\n", 1)
        self._problem = problem
        self._settings = {**settings, "data_name": found["data_name"]}

    @property
    def has_winner(self) -> bool:
        """False only for the result that an exception carries."""
        return self._best is not None

    @property
    def best(self) -> Trial:
        """The winner."""
        if self._best is None:
            raise Error("the search has no winner; its `trials` say why")
        return self._best

    def kernel(self, device: Device | None = None, *, policy: str = "cache_only") -> Kernel:
        """The tuned kernel, to call with arguments like those it was tuned on.

        Args:
            device: By default, the one that it was tuned on.
            policy: As for `Kernel`. By default, another shape gets the best known choice without a search.
        """
        if self._settings["pin"]:
            raise InvalidInputError("a search with `pin` stores no decision to run; give those parameters one value instead")
        folder = Path(os.environ.get("HONE_CACHE_DIR") or self._settings["cache_dir"] or "/").resolve()
        if not self.journal.resolve().is_relative_to(folder):
            raise InvalidInputError(
                f"HONE_CACHE_DIR makes a kernel read {folder}, but the search used another cache_dir; unset it"
            )
        finalists = [trial.config for trial in [self.best, *self.runners_up]]
        kernel = Kernel._of(self._problem, device or Device(self.device.selector), policy, self._settings)
        if not self.stored and kernel.config() not in finalists:
            raise Error(" ".join(["the winner was not stored, so the kernel would run another configuration.", *self.notes]))
        return kernel

    def to_dataframe(self) -> Any:
        """A pandas DataFrame with a row for each trial: the parameters, then the fields of `Trial`."""
        return dataframe_of(self.trials, [name for name in Trial.__dataclass_fields__ if name != "config"])

    def report(self, path: str | os.PathLike[str] | None = None) -> str:
        """The page that `hone report` writes, as HTML. It is also saved at `path`, if that is given."""
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "report.html")
            command = [Path(__file__).with_name("hone"), Path("report"), self.journal, Path("--output"), page]
            ended = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
            if ended.returncode:
                raise Error(ended.stderr.strip().removeprefix("error: "))
            text = page.read_text(encoding="utf-8")
        if path is not None:
            Path(path).write_text(text, encoding="utf-8")
        return text

    def __repr__(self) -> str:
        return self._summary

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's.
        page = html.escape(self.report())
        return f'<iframe sandbox="allow-scripts" style="width: 100%; height: 720px; border: 0" srcdoc="{page}"></iframe>'
