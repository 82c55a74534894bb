#!/usr/bin/env python3
"""tidy.py FILE...: runs clang-tidy on those of the sources that compile_commands.json has.

Most of its time goes to headers, so it first checks each target's sources as one text. Only if
that has a finding does it check them one by one, which tells the finding's place.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from workspace import ROOT

TIDY = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", "--extra-arg=-w"]


def joined(files: list[str]) -> str:
    """Leaves out the includes that an earlier file has. One that a file repeats itself stays, to be found."""
    earlier: set[str] = set()
    text = ""
    for file in files:
        lines = (ROOT / file).read_text().splitlines(keepends=True)
        includes = [line for line in lines if re.match(r'#include .*(\.h"|>)', line)]
        known = earlier if len(set(includes)) == len(includes) else set()
        text += "".join(line for line in lines if line not in known)
        earlier.update(includes)
    return text


def passes_as_one(files: list[str], arguments: list[str]) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as source:
        source.write(joined(files))
        source.flush()
        flags = [argument for argument in arguments[1:] if argument not in files]
        return subprocess.run([*TIDY, source.name, "--", *flags], cwd=ROOT, capture_output=True).returncode == 0


def passes(files: list[str], arguments: list[str]) -> bool:
    if len(files) > 1 and passes_as_one(files, arguments):
        return True
    return subprocess.run([*TIDY, "-p", ".", *files], cwd=ROOT).returncode == 0


def main() -> None:
    commands = {entry["file"]: entry["arguments"] for entry in json.loads((ROOT / "compile_commands.json").read_text())}
    by_target: dict[Path, list[str]] = {}
    for file in filter(commands.__contains__, sys.argv[1:]):
        by_target.setdefault(Path(commands[file][commands[file].index("-o") + 1]).parent, []).append(file)
    # The largest go first, so that no core is idle at the end.
    groups = sorted(by_target.values(), key=lambda files: -sum((ROOT / file).stat().st_size for file in files))
    with ThreadPoolExecutor(int(os.environ.get("HONE_LINT_JOBS", len(os.sched_getaffinity(0))))) as pool:
        results = list(pool.map(lambda files: passes(files, commands[files[0]]), groups))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
