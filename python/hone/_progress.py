"""Runs a search on another thread, so that this one can draw its progress and hear Ctrl-C."""

from __future__ import annotations

import concurrent.futures
import contextlib
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from hone import _core

T = TypeVar("T")
_BAR_WIDTH = 24
_SECONDS_PER_FRAME = 0.1


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


class _Line:
    """One line that is drawn over and over. A notebook honours a carriage return, though no escape codes."""

    def __init__(self, wanted: bool | None) -> None:
        in_notebook = _in_notebook()
        self._stream = sys.stdout if in_notebook else sys.stderr  # A notebook shows standard error in red.
        self._is_shown = (in_notebook or bool(self._stream and self._stream.isatty())) if wanted is None else wanted
        self._text = ""

    def draw(self, text: str) -> None:
        if self._is_shown and text != self._text:
            print("\r" + text.ljust(len(self._text)), end="" if text else "\r", file=self._stream, flush=True)
            self._text = text


def run_watched(search: Callable[[_core.Monitor], T], progress: bool | None) -> tuple[T, bool]:
    """Returns the search's result, and whether Ctrl-C has cut it short. A second Ctrl-C does not wait for it."""
    monitor = _core.Monitor()
    future: concurrent.futures.Future[T] = concurrent.futures.Future()

    def run() -> None:
        try:
            future.set_result(search(monitor))
        except BaseException as error:
            future.set_exception(error)

    line = _Line(progress)
    start = time.monotonic()
    try:
        threading.Thread(target=run, name="hone.tune").start()
        while concurrent.futures.wait([future], _SECONDS_PER_FRAME).not_done:
            trials, fraction, best = monitor.read()
            bar = ("#" * int(fraction * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
            line.draw(f"[{bar}] {trials} trials, {time.monotonic() - start:.0f} s, best {best}")
        return future.result(), False
    except KeyboardInterrupt:
        monitor.interrupt()
        line.draw("Stopping...")
        with contextlib.suppress(Exception):
            return future.result(), True
        raise
    finally:
        monitor.interrupt()  # Also where a signal's handler has raised something else.
        line.draw("")
