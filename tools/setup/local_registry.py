#!/usr/bin/env python3
"""local_registry.py PREFIX OUT: a file:// Bazel registry over the libraries installed in PREFIX.

It serves each module that MODULE.bazel or Bazel itself names, under the labels of the real one. A
stand-in has no label or header that the real module lacks, so what builds here builds there.
OUT/bazelrc selects it, and defines --config=workspace for builds without bzlmod.
"""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

BUILD_HEADER = """load("@rules_cc//cc:defs.bzl", "cc_library")
package(default_visibility = ["//visibility:public"])
"""
CC_RULES = ["cc_binary", "cc_import", "cc_library", "cc_shared_library", "cc_test"]
# These are in defs.bzl, and have no file of their own beside it.
CC_TOOLCHAIN_RULES = ["cc_toolchain", "cc_toolchain_suite"]
# Only Abseil's CMake build has these targets.
ABSEIL_CMAKE_ONLY = {"absl_civil_time", "absl_debugging", "absl_flags", "absl_meta", "absl_numeric"}
# Bazel's built-in module names these, but a C++ build needs nothing from them.
UNUSED_MODULES = ["apple_support", "buildozer", "protobuf", "rules_java", "rules_license", "rules_proto"]
# The prebuilt Abseil is an unsanitized NDEBUG build, which lacks this function.
ABSEIL_MUTEX_SHIM = """#include "absl/synchronization/mutex.h"
#if !defined(NDEBUG) || defined(ABSL_HAVE_THREAD_SANITIZER)
void absl::Mutex::Dtor() {}
#endif
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def macros(body: str, names: Sequence[str]) -> str:
    return "".join(f"def {name}(**kwargs):\n    {body.format(name)}\n" for name in names)


class Registry:
    def __init__(self, prefix: Path, out: Path) -> None:
        self.prefix = prefix
        self.out = out
        self.pc_dir = prefix / "lib/pkgconfig"
        self.bazel = zipfile.ZipFile(prefix / "bin/bazel-real")
        modules = self.bazel.read("embedded_tools/MODULE.bazel").decode()
        modules += (Path(__file__).resolve().parents[2] / "MODULE.bazel").read_text()
        self.wanted: list[tuple[str, str]] = re.findall(r'bazel_dep\(name = "([^"]+)", version = "([^"]+)"', modules)
        self.wanted.append(("platforms", "0.0.7"))  # named by the built-in local_config_platform
        self.bazelrc = [
            "common --repository_disable_download --lockfile_mode=off",
            f"common --registry=file://{out}/registry --repo_env=PKG_CONFIG_PATH={self.pc_dir}",
            "common:workspace --noenable_bzlmod",
        ]

    def module(self, name: str, files: Mapping[str, str], deps: Sequence[str] = (), extra: str = "") -> Path:
        source = self.out / "src" / name
        for path, text in {"WORKSPACE": "", "BUILD.bazel": "", **files}.items():
            write(source / path, text)
        bazel_deps = "".join(f'bazel_dep(name = "{dep}", version = "{dict(self.wanted)[dep]}")\n' for dep in deps)
        for version in (version for module, version in self.wanted if module == name):
            entry = self.out / "registry/modules" / name / version
            write(entry / "source.json", json.dumps({"type": "local_path", "path": str(source)}))
            write(entry / "MODULE.bazel", f'module(name = "{name}", version = "{version}")\n{extra}{bazel_deps}')
        if files:
            self.bazelrc.append(f"common:workspace --override_repository={name}={source}")
        return source

    def link_flags(self, package: str) -> list[str]:
        if not package:
            return []
        command = [str(self.prefix / "bin/pkg-config"), "--libs", package]
        flags = subprocess.check_output(command, text=True, env={"PKG_CONFIG_PATH": str(self.pc_dir)})
        return [*flags.split(), f"-Wl,-rpath,{self.prefix}/lib"]

    def library(
        self,
        name: str,
        headers: Sequence[str] | Mapping[str, str],
        targets: Mapping[str, str],
        deps: Sequence[str] = (),
        attributes: str = "",
        extra_files: Mapping[str, str] | None = None,
        own_headers: Mapping[str, str] | None = None,
    ) -> None:
        """Adds a module over installed files.

        `headers` are under PREFIX/include. They are included by their last name, or as the mapping says.
        `targets` maps "package:target" to its pkg-config name, which is empty for a header-only one.
        Each target has all headers, but those that `own_headers` gives to another.
        """
        own = {target: [f"include/{header}"] for target, header in (own_headers or {}).items()}
        shared = f'glob(["include/**"], exclude = {[header for each in own.values() for header in each]!r})'
        files = dict(extra_files or {})
        files["BUILD.bazel"] = (
            f'{BUILD_HEADER}cc_library(name = "hdrs", hdrs = {shared}, includes = ["include"], '
            f'visibility = ["//:__subpackages__"], {attributes})\n'
        )
        for label, pc_name in targets.items():
            package, target = label.split(":")
            build = str(Path(package, "BUILD.bazel"))
            files[build] = files.get(build, BUILD_HEADER) + (
                f"cc_library(name = {target!r}, hdrs = {own.get(label, [])!r}, linkopts = {self.link_flags(pc_name)!r}, "
                f"deps = {['//:hdrs', *deps]!r})\n"
            )
        modules = [dep.removeprefix("@").split("//")[0] for dep in deps]
        include = self.module(name, files, ["rules_cc", *modules]) / "include"
        names = headers if isinstance(headers, Mapping) else {header: Path(header).name for header in headers}
        for header, included_as in names.items():
            (include / included_as).parent.mkdir(parents=True, exist_ok=True)
            (include / included_as).symlink_to(self.prefix / "include" / header)

    def abseil_targets(self) -> dict[str, str]:
        targets = {"absl/base:core_headers": "absl_core_headers", "absl/flags:flag": "absl_flags"}
        for pc_name in sorted({path.stem for path in self.pc_dir.glob("absl_*.pc")} - ABSEIL_CMAKE_ONLY):
            for folder in (self.prefix / "include/absl").iterdir():
                for target in (pc_name.removeprefix("absl_"), pc_name.removeprefix(f"absl_{folder.name}_")):
                    if target == folder.name or (folder / f"{target}.h").exists():
                        targets.setdefault(f"absl/{folder.name}:{target}", pc_name)
        return targets


def add_bazel_modules(registry: Registry) -> None:
    for name in UNUSED_MODULES:
        registry.module(name, {})
    registry.module("bazel_skylib", {"bzl_library.bzl": macros("pass", ["bzl_library"])})
    python_rules = macros("pass", ["py_binary", "py_test"])
    registry.module("rules_python", {"python/BUILD.bazel": "", "python/defs.bzl": python_rules})
    # Bazel 7 has the C++ rules built in, so rules_cc only forwards to them.
    cc_files = {f"cc/{name}.bzl": macros("native.{}(**kwargs)", [name]) for name in CC_RULES}
    cc_files["cc/defs.bzl"] = macros("native.{}(**kwargs)", CC_RULES + CC_TOOLCHAIN_RULES)
    registry.module("rules_cc", {"cc/BUILD.bazel": "", **cc_files})
    # platforms ships inside the Bazel binary.
    host = 'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")\n'
    platforms = registry.module("platforms", {}, extra=host)
    registry.bazel.extractall(platforms.parent, [n for n in registry.bazel.namelist() if n.startswith("platforms/")])
    (platforms / "BUILD.bazel").unlink()


def add_libraries(registry: Registry) -> None:
    registry.library(
        "abseil-cpp",
        ["absl"],
        registry.abseil_targets(),
        attributes='srcs = ["mutex_shim.cc"], linkstatic = True, defines = ["NDEBUG_SANITIZER"]',
        extra_files={"mutex_shim.cc": ABSEIL_MUTEX_SHIM},
    )
    registry.library("cli11", ["CLI"], {":cli11": ""})
    registry.library("eigen", ["eigen3/Eigen"], {":eigen": ""})
    registry.library("google_benchmark", ["benchmark"], {":benchmark": "benchmark", ":benchmark_main": "benchmark_main"})
    registry.library("googletest", ["gtest", "gmock"], {":gtest": "gmock", ":gtest_main": "gmock_main"})
    registry.library("libpng", ["png.h", "pngconf.h", "pnglibconf.h"], {":libpng": "libpng"})
    registry.library("nlohmann_json", ["nlohmann"], {":json": ""})
    registry.library("re2", ["re2"], {":re2": "re2"}, ["@abseil-cpp//absl/strings"])
    # conda-forge's spirv-headers is older than its spirv-tools accepts, and glslang installs the same header.
    spirv_header = {"glslang/SPIRV/spirv.hpp11": "spirv/unified1/spirv.hpp11"}
    registry.library("spirv_headers", spirv_header, {":spirv_cpp11_headers": ""})
    registry.library(
        "spirv_tools",
        {f"spirv-tools/{name}": f"spirv-tools/{name}" for name in ["libspirv.h", "libspirv.hpp", "optimizer.hpp"]},
        {":spirv_tools": "SPIRV-Tools", ":spirv_tools_opt": "SPIRV-Tools"},
        own_headers={":spirv_tools_opt": "spirv-tools/optimizer.hpp"},
    )
    # conda-forge has toml++ 3.3, from before its header was renamed.
    toml_header = {"include/toml++/toml.hpp": '#include "toml.h"\n'}
    registry.library("tomlplusplus", ["toml++/impl", "toml++/toml.h"], {":toml++-src": ""}, extra_files=toml_header)
    registry.library("vulkan_headers", ["vulkan", "vk_video"], {":vulkan_headers": ""})
    registry.library("xxhash", ["xxhash.h"], {":xxhash": "libxxhash"})
    registry.library("zlib", ["zlib.h", "zconf.h"], {":zlib": "zlib"})


def main() -> None:
    prefix, out = (Path(argument).absolute() for argument in sys.argv[1:3])
    shutil.rmtree(out, ignore_errors=True)
    registry = Registry(prefix, out)
    add_bazel_modules(registry)
    add_libraries(registry)
    write(out / "bazelrc", "\n".join(registry.bazelrc) + "\n")


if __name__ == "__main__":
    main()
