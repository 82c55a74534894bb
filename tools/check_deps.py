#!/usr/bin/env python3
"""Checks that each included header's target is in `deps`, and that packages depend one way.

Bazel cannot do either: a dependency's dependencies are on the include path too, and a public
target cannot be hidden from another package.
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from workspace import ROOT, bazel

# A package may use itself and those before it, as far as NARROWER allows.
LAYERS = ["util", "keys", "space", "strategies", "backends", "problem", "cache", "tuner", "runtime", "kernels", "c", "bench"]
NARROWER = {
    "space": {"util"},
    "strategies": {"util", "space"},
    "backends": {"util", "keys"},
    "problem": {"util", "keys", "space", "backends"},
    "cache": {"util", "keys", "space"},
}
# Only applications choose a backend, so that a program links just the GPU APIs that it names.
# //backends/vulkan:shaders only compiles and reflects, and loads no driver.
CONCRETE_BACKEND = re.compile(r"//backends/(cuda|opencl|vulkan)\b(?!:shaders)|@hone_")
MAY_NAME_A_BACKEND = re.compile(
    r"//(backends/|c:|bench\b|examples\b|tests\b)|//[^:]*(cuda|opencl|vulkan)[^:]*:|.*:.*(cuda|opencl|vulkan)"
)

# Header prefixes, and the registry's targets for them.
LIBRARIES = {
    "CL/": ["@hone_opencl//:lib"],
    "CLI/": ["@cli11//:cli11"],
    "Eigen/": ["@eigen//:eigen"],
    "benchmark/": ["@google_benchmark//:benchmark", "@google_benchmark//:benchmark_main"],
    "cuda.h": ["@hone_cuda//:headers"],
    "gmock/": ["@googletest//:gtest"],
    "gtest/": ["@googletest//:gtest"],
    "mpi.h": ["@hone_mpi//:lib"],
    "nlohmann/": ["@nlohmann_json//:json"],
    "nvrtc.h": ["@hone_cuda//:headers"],
    "png.h": ["@libpng//:libpng"],
    "re2/": ["@re2//:re2"],
    "shaderc/": ["@hone_shaderc//:lib"],
    "spirv-tools/optimizer": ["@spirv_tools//:spirv_tools_opt"],
    "spirv-tools/": ["@spirv_tools//:spirv_tools"],
    "spirv/": ["@spirv_headers//:spirv_cpp11_headers"],
    "toml++/": ["@tomlplusplus//:toml++-src"],
    "vulkan/": ["@vulkan_headers//:vulkan_headers"],
    "xxhash.h": ["@xxhash//:xxhash"],
    "zlib.h": ["@zlib//:zlib"],
}
# Abseil names a target after its header, except where these patterns say otherwise.
ABSEIL_TARGETS = {
    r"algorithm/container": "container",
    r"base/(attributes|const_init|macros|optimization|port|thread_annotations)": "core_headers",
    r"base/(call_once|casts)": "base",
    r"container/btree_.*": "btree",
    r"random/.*_distribution": "distributions",
    r"strings/(?!cord$|str_format$|string_view$|charset$).*": "strings",
    r"synchronization/.*": "synchronization",
    r"time/.*": "time",
}


@dataclass
class Target:
    label: str
    srcs: list[str]
    hdrs: list[str]
    deps: list[str]


def abseil_label(header: str) -> str:
    path = header.removeprefix("absl/").removesuffix(".h")
    folder, _, stem = path.rpartition("/")
    name = next((name for pattern, name in ABSEIL_TARGETS.items() if re.fullmatch(pattern, path)), stem)
    return f"@abseil-cpp//absl/{folder}:{name}"


def providers(header: str, targets: list[Target]) -> list[str] | None:
    """The targets that export the header, or None if it comes with the compiler."""
    if header == "hone/hone.h":
        return ["//c:header"]
    if header.startswith("hone/"):
        return [target.label for target in targets if header.removeprefix("hone/") in target.hdrs]
    if header.startswith("absl/"):
        return [abseil_label(header)]
    return next((labels for prefix, labels in LIBRARIES.items() if header.startswith(prefix)), None)


def missing_deps(target: Target, targets: list[Target], read: Callable[[str], str]) -> Iterator[str]:
    for path in target.srcs + target.hdrs:
        for header in re.findall(r'^\s*#\s*include\s*["<]([^">]+)', read(path), re.MULTILINE):
            labels = providers(header, targets)
            if labels == []:
                yield f"{path}: no target has {header} in its hdrs"
            elif labels and not {target.label, *target.deps}.intersection(labels):
                yield f"{path}: includes {header}, so {target.label} needs {labels[0]} in its deps"


def package_of(label: str) -> str:
    return re.split("[/:]", label.removeprefix("//"))[0]


def wrong_way_deps(target: Target) -> Iterator[str]:
    package = package_of(target.label)
    for dep in target.deps:
        if CONCRETE_BACKEND.match(dep) and not MAY_NAME_A_BACKEND.match(target.label):
            yield f"{target.label} may not use {dep}: only a target named for a GPU API may link one"
        elif package in LAYERS and dep.startswith("//"):
            allowed = NARROWER.get(package, set(LAYERS[: LAYERS.index(package)]))
            is_suite_using_fakes = target.label.startswith("//bench/suites") and package_of(dep) == "tests"
            if package_of(dep) not in {package, *allowed} and not is_suite_using_fakes:
                yield f"{target.label} may not use {dep}: {package} may use only {', '.join(sorted(allowed)) or 'itself'}"


def query_targets() -> list[Target]:
    targets = []
    for line in bazel("query", "--output=streamed_jsonproto", 'kind("cc_(library|binary|test)", //...)').splitlines():
        rule = json.loads(line)["rule"]
        lists = {attribute["name"]: attribute.get("stringListValue", []) for attribute in rule["attribute"]}
        srcs, hdrs = ([label[2:].replace(":", "/").lstrip("/") for label in lists.get(name, [])] for name in ("srcs", "hdrs"))
        targets.append(Target(rule["name"], srcs, hdrs, lists.get("deps", []) + lists.get("implementation_deps", [])))
    return targets


def read_source(path: str) -> str:
    """A generated file is not in the checkout, and counts as empty."""
    return (ROOT / path).read_text() if (ROOT / path).is_file() else ""


def main() -> None:
    targets = query_targets()
    errors = {error for target in targets for error in (*missing_deps(target, targets, read_source), *wrong_way_deps(target))}
    if errors:
        sys.exit("\n".join(sorted(errors)))


if __name__ == "__main__":
    main()
