"""Python's headers, nanobind and pytest from conda-forge, fetched only when a target needs them."""

_BUILD = """load("@rules_cc//cc:cc_library.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

exports_files(["python"])

cc_library(
    name = "nanobind",
    srcs = ["nanobind/src/nb_combined.cpp"],
    hdrs = glob(["include/**/*.h", "nanobind/**/*.h"]),
    textual_hdrs = glob(["nanobind/src/*.cpp"]),
    copts = ["-w", "-fno-strict-aliasing"],
    defines = {defines},
    includes = ["include", "nanobind/include", "nanobind/ext/robin_map/include"],
)
"""

# No platform has this constraint, so `//...` skips what depends on Python.
_ABSENT = """load("@rules_cc//cc:cc_library.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

exports_files(["python"])

constraint_setting(name = "installed")

constraint_value(name = "needs_conda", constraint_setting = ":installed")

cc_library(name = "nanobind", target_compatible_with = [":needs_conda"])
"""

_LAUNCHER = """#!/bin/sh
PATH="{prefix}/bin:$PATH" exec "{prefix}/bin/python" -I -B "$@"
"""

# From this version on, one wheel serves every later one.
_STABLE_ABI = "3.12"

def _version(ctx):
    wanted = ctx.os.environ.get("HONE_PYTHON_VERSION")
    if not wanted:
        wanted = ctx.execute(["python3", "-c", "import sys; print(*sys.version_info[:2], sep='.')"]).stdout.strip()
    return wanted if wanted in ["3.10", "3.11"] else _STABLE_ABI

def _python_env_impl(ctx):
    version = _version(ctx)
    ctx.file("environment.yml", ctx.read(ctx.attr._environment) + "  - python=%s\n" % version)
    setup = 'source "$0"; conda_tool >/dev/null || exit 0; conda_environment environment.yml'
    result = ctx.execute(["bash", "-c", setup, ctx.path(ctx.attr._install)], timeout = 3600)
    prefix = result.stdout.strip()
    if result.return_code or (not prefix and ctx.os.environ.get("CI")):
        fail("micromamba, mamba or conda could not install python/environment.yml:\n" + result.stderr)
    ctx.file("python", _LAUNCHER.format(prefix = prefix), executable = True)
    if not prefix:
        ctx.file("BUILD.bazel", _ABSENT)
        return
    ctx.symlink("%s/include/python%s" % (prefix, version), "include")
    ctx.symlink("%s/lib/python%s/site-packages/nanobind" % (prefix, version), "nanobind")
    ctx.file("BUILD.bazel", _BUILD.format(defines = ["Py_LIMITED_API=0x030C0000"] if version == _STABLE_ABI else []))

python_env = repository_rule(
    implementation = _python_env_impl,
    attrs = {
        "_environment": attr.label(default = "//python:environment.yml"),
        "_install": attr.label(default = "//tools:setup/install.sh"),
    },
    environ = ["HONE_PYTHON_VERSION"],
    local = True,
)
