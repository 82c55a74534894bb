"""A kernel's source: its API, and what it declares."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hone import _core
from hone._errors import Error, InvalidInputError

# What tells each language, and the ending of its files.
_SIGNS = {
    r"\b__global__\b": ".cu",
    r"^\s*#\s*version\b": ".comp",
    r"\bnumthreads\b\s*\(": ".hlsl",
    r"\b(__kernel|kernel\s+void)\b": ".cl",
}


@dataclass(frozen=True)
class Outline:
    entry: str
    arguments: list[dict[str, Any]]
    failure: str = ""


@dataclass(frozen=True)
class Source:
    api: str
    file: str
    files: dict[str, bytes]  # The file's contents, if it is not on disk.

    def outline(self, entry: str, options: list[str], macros: dict[str, Any]) -> Outline:
        """One that hone cannot read is no error, since the compiler may well understand it."""
        try:
            return Outline(*_core.outline(self.file, self.files, options, self.api, entry, macros))
        except Error as error:
            return Outline(entry, [], str(error))


def _ending_of(text: str | bytes) -> str:
    if isinstance(text, bytes):
        return ".spv"
    code = re.sub(r"//[^\n]*|/\*.*?\*/", "", text, flags=re.DOTALL)
    return next((ending for sign, ending in _SIGNS.items() if re.search(sign, code, re.MULTILINE)), "")


def names_file(source: str) -> bool:
    return re.fullmatch(r"[^\n;{]+\.\w+", source) is not None


def read_source(source: str | bytes | os.PathLike[str], device: str) -> Source:
    """`device` tells the API where the source does not."""
    endings = _core.source_endings()
    if isinstance(source, str) and names_file(source):
        source = Path(source)
    ending = Path(source).suffix if isinstance(source, os.PathLike) else _ending_of(source)
    api = next((api for api in endings if ending in endings[api]), device.partition(":")[0].lower())
    if api not in endings:
        raise InvalidInputError(f"source: hone cannot tell which API it is for; give one of {', '.join(endings)} as `device`")
    if isinstance(source, os.PathLike):
        return Source(api, os.fspath(source), {})
    file = "source" + (ending if ending in endings[api] else endings[api][0])
    return Source(api, file, {file: source.encode() if isinstance(source, str) else source})
