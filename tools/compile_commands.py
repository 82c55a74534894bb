#!/usr/bin/env python3
"""Writes compile_commands.json, for editors and clang-tidy. It compiles nothing."""

import json
import re
from pathlib import Path

from workspace import ROOT, bazel

GCC_ONLY_FLAGS = {"-fno-canonical-system-headers"}


def main() -> None:
    output_base = Path(bazel("info", "output_base").strip())
    actions = json.loads(bazel("aquery", "--define=hone_unity=false", "--output=jsonproto", 'mnemonic("CppCompile", //...)'))[
        "actions"
    ]
    generated = bazel("query", r'filter("(?<!_unity)\.(inc|h|cc)$", kind("generated file", //...))').split()
    if generated:
        bazel("build", *generated)

    # Through this link, "hone/keys/api.h" is the file in the checkout and not Bazel's copy.
    include = output_base / "editor_include"
    include.mkdir(exist_ok=True)
    (include / "hone").unlink(missing_ok=True)
    (include / "hone").symlink_to(ROOT)
    execroot = output_base / "execroot/_main"

    def absolute(argument: str) -> str:
        argument = re.sub(r"^(-I)?external/", lambda match: f"{match[1] or ''}{output_base}/external/", argument)
        return re.sub(r"^(-I)?bazel-out/", lambda match: f"{match[1] or ''}{execroot}/bazel-out/", argument)

    entries = {}
    for action in actions:
        compiler, *arguments = action["arguments"]
        source = arguments[arguments.index("-c") + 1]
        arguments = [absolute(argument) for argument in arguments if argument not in GCC_ONLY_FLAGS]
        entries[source] = {"directory": str(ROOT), "file": absolute(source), "arguments": [compiler, f"-I{include}", *arguments]}
    (ROOT / "compile_commands.json").write_text(json.dumps(list(entries.values()), indent=1) + "\n")


if __name__ == "__main__":
    main()
