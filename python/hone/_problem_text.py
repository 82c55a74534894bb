"""Writes a call of `tune` as a problem file, so that one reader gives both their meaning and their checks."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import Any

from hone._errors import InvalidInputError

FILE_NAME = "<tune>"


def _toml(value: Any, place: str) -> str:
    if isinstance(value, (str, bool)):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, int):
        return str(value) if -(2**63) <= value < 2**63 else f'"{value:#x}"'
    if isinstance(value, float):
        return repr(value)
    if isinstance(value, list):
        return f"[{', '.join(_toml(item, place) for item in value)}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(str(key), place)} = {_toml(item, place)}" for key, item in value.items()) + "}"
    raise InvalidInputError(f"{place}: {value!r} is no number, boolean, string, list or dict")


class ProblemText:
    """Each line stands for one part of the call, so that an error's line can be told as that part."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._places: list[str] = []

    def _add(self, line: str, place: str) -> None:
        self._lines.append(line)
        self._places.append(place)

    def set(self, key: str, value: Any, place: str) -> None:
        self._add(f"{_toml(str(key), place)} = {_toml(value, place)}", place)

    def set_list(self, key: str, items: list[Any], place: str) -> None:
        self._add(f"{key} = [", place)
        for index, item in enumerate(items):
            self._add(_toml(item, f"{place}[{index}]") + ",", f"{place}[{index}]")
        self._add("]", place)

    def start_table(self, heading: str, place: str) -> None:
        self._add(heading, place)

    def encode(self) -> bytes:
        return "\n".join(self._lines).encode()

    def explain(self, message: str) -> str:
        """The message with each of the text's lines told as its part of the call."""

        def place(match: re.Match[str]) -> str:
            return self._places[int(match[1]) - 1] if match[1] else "tune"

        return re.sub(rf"{FILE_NAME}(?::(\d+))?(?::\d+)?", place, message)
