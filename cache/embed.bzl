"""Builds decision files into a program."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")

# Every byte is written as an escape, so no text in a file can end its string.
_SCRIPT = r"""
set -euo pipefail
out=$1
shift
literal() { od -An -v -tx1 | sed 's/ /\\x/g; s/.*/"&"/'; echo '""'; }
{
  echo '#include "hone/cache/shipped.h"'
  count=0
  for file in "$@"; do
    echo "static const hone::EmbeddedDecisions kFile$((count++))("
    printf %s "$file" | literal
    echo ', {'
    literal <"$file"
    echo ", $(wc -c <"$file")});"
  done
} >"$out"
"""

def _decisions_source_impl(ctx):
    ctx.actions.run_shell(
        inputs = ctx.files.srcs,
        outputs = [ctx.outputs.out],
        arguments = [file.path for file in [ctx.outputs.out] + ctx.files.srcs],
        command = _SCRIPT,
        use_default_shell_env = True,
    )

_decisions_source = rule(
    implementation = _decisions_source_impl,
    attrs = {
        "out": attr.output(mandatory = True),
        "srcs": attr.label_list(allow_files = [".toml"]),
    },
)

def embedded_decisions(name, srcs, **kwargs):
    """A library that, once linked, lays the decision files `srcs` under the user's own cache."""
    _decisions_source(name = name + "_source", srcs = srcs, out = name + ".cc", testonly = kwargs.get("testonly"))
    cc_library(name = name, srcs = [name + ".cc"], copts = ["-std=c++20"], deps = [Label("//cache")], alwayslink = True, **kwargs)
