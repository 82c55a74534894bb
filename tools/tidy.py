#!/usr/bin/env python3
"""tidy.py FILE...: runs clang-tidy on those of the sources that compile_commands.json has.

Most of its time goes to headers, so it first checks each target's sources as one text, with the
common headers precompiled. Only if that has a finding does it check them one by one, which tells
the finding's place. A few targets are checked one by one at once.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

from workspace import ROOT

TIDY = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", "--extra-arg=-w"]
FEW_TARGETS = 4
COMMON_HEADERS = """
#include <filesystem>
#include <ranges>
#include <thread>
#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "gmock/gmock.h"
"""


def joined(files: list[str]) -> str:
    """Leaves out the includes that an earlier file has. One that a file repeats itself stays, to be found."""
    earlier: set[str] = set()
    text = ""
    for file in files:
        lines = (ROOT / file).read_text().splitlines(keepends=True)
        includes = [line for line in lines if re.match(r'#include .*(\.h"|\.hpp"|>)', line)]
        known = earlier if len(set(includes)) == len(includes) else set()
        text += "".join(line for line in lines if line not in known)
        earlier.update(includes)
    return text


def parsing_flags(arguments: list[str]) -> list[str]:
    """Leaves out what shapes only the machine code, so that one precompiled header fits every target."""
    flags = []
    for flag, value in pairwise(arguments):
        if flag in ("-iquote", "-isystem"):
            # clang-tidy skips system headers.
            flags += ["-isystem" if "/external/" in value else flag, value]
        elif re.match(r"-I|-std=|-D(?!_FORTIFY|__)", flag):
            flags.append(flag)
    return flags


def precompile(test_arguments: list[str], folder: Path) -> Path:
    header, precompiled = folder / "common.h", folder / "common.pch"
    header.write_text(COMMON_HEADERS)
    flags = [flag for flag in parsing_flags(test_arguments) if not flag.startswith("-D") or flag == "-DNDEBUG"]
    command = ["clang-22", "-w", *flags, "-fpch-instantiate-templates", "-xc++-header", str(header), "-o", str(precompiled)]
    subprocess.run(command, cwd=ROOT, check=True)
    return precompiled


def passes_as_one(files: list[str], arguments: list[str], precompiled: Path) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as source:
        source.write(joined(files))
        source.flush()
        flags = [*parsing_flags(arguments), "-include-pch", str(precompiled)]
        return subprocess.run([*TIDY, source.name, "--", *flags], cwd=ROOT, capture_output=True).returncode == 0


def passes(files: list[str], arguments: list[str], precompiled: Path | None) -> bool:
    if precompiled and passes_as_one(files, arguments, precompiled):
        return True
    print("One by one:", *files, flush=True)
    return subprocess.run([*TIDY, "-p", ".", *files], cwd=ROOT).returncode == 0


def main() -> None:
    commands = {entry["file"]: entry["arguments"] for entry in json.loads((ROOT / "compile_commands.json").read_text())}
    by_target: dict[Path, list[str]] = {}
    for file in filter(commands.__contains__, sys.argv[1:]):
        by_target.setdefault(Path(commands[file][commands[file].index("-o") + 1]).parent, []).append(file)
    # The largest go first, so that no core is idle at the end.
    groups = sorted(by_target.values(), key=lambda files: -sum((ROOT / file).stat().st_size for file in files))
    jobs = int(os.environ.get("HONE_LINT_JOBS", len(os.sched_getaffinity(0))))
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(jobs) as pool:
        a_test = next(arguments for file, arguments in commands.items() if file.startswith("tests/problem/"))
        precompiled = precompile(a_test, Path(folder)) if len(groups) > FEW_TARGETS else None
        results = list(pool.map(lambda files: passes(files, commands[files[0]], precompiled), groups))
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
