"""The C++ rules with hone's conventions."""

load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_cc//cc:cc_test.bzl", "cc_test")

_COPTS = ["-std=c++20", "-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Wno-subobject-linkage"]

def _joined_sources_impl(ctx):
    ctx.actions.run_shell(
        inputs = ctx.files.srcs,
        outputs = [ctx.outputs.out],
        arguments = [ctx.outputs.out.path] + [file.path for file in ctx.files.srcs],
        command = """for file in "${@:2}"; do printf '#line 1 "%s"\\n' "$file"; cat "$file"; done > "$1\"""",
    )

_joined_sources = rule(
    implementation = _joined_sources_impl,
    attrs = {
        "out": attr.output(mandatory = True),
        "srcs": attr.label_list(allow_files = True),
    },
)

def _unity(name, srcs):
    """Compiles a target's sources as one, which takes less than half the time.

    Their private names must therefore differ. --define=hone_unity=false compiles them apart.
    """
    sources = [src for src in srcs if src.endswith(".cc")]
    if len(sources) < 2:
        return srcs
    joined = name + "_unity.cc"
    _joined_sources(name = name + "_unity", srcs = sources, out = joined, visibility = ["//visibility:private"])
    return [src for src in srcs if src not in sources] + select({
        Label("//tools:no_unity"): sources,
        "//conditions:default": [joined],
    })

def hone_library(name, srcs = [], copts = [], **kwargs):
    """A library whose headers are included as hone/PACKAGE/HEADER."""
    cc_library(
        name = name,
        srcs = _unity(name, srcs),
        include_prefix = "hone/" + native.package_name(),
        copts = _COPTS + copts,
        # No shared library is made of it, since nothing loads one.
        linkstatic = True,
        **kwargs
    )

def hone_binary(name, copts = [], **kwargs):
    cc_binary(name = name, copts = _COPTS + copts, **kwargs)

def hone_test(name, srcs, deps = [], data = [], size = "small", main = True, **kwargs):
    """A googletest program. With `main = False` the sources bring their own main()."""
    cc_test(
        name = name,
        srcs = _unity(name, srcs),
        size = size,
        # Optimising googletest's macros triples the build time and speeds up nothing.
        copts = _COPTS + ["-O0", "-U_FORTIFY_SOURCE"],
        data = data + [Label("//tests:lsan.supp")],
        linkstatic = True,
        deps = deps + ["@googletest//:gtest"] + (["@googletest//:gtest_main"] if main else []),
        **kwargs
    )

def _embedded_files_impl(ctx):
    entries = " ".join(["%s %s" % (file.basename, file.path) for file in ctx.files.srcs])
    ctx.actions.run_shell(
        inputs = ctx.files.srcs,
        outputs = [ctx.outputs.out],
        command = """set -- {entries}
while [ $# -gt 0 ]; do
  printf '{{"%s", R"hone_file(' "$1"; cat "$2"; printf ')hone_file"}},\\n'; shift 2
done > {out}""".format(entries = entries, out = ctx.outputs.out.path),
    )

embedded_files = rule(
    doc = "Writes text files as C++ initialisers, `{\"name\", \"text\"},` each, for a source to #include.",
    implementation = _embedded_files_impl,
    attrs = {
        "out": attr.output(mandatory = True),
        "srcs": attr.label_list(allow_files = True),
    },
)
