"""The rule behind //:install."""

def _installer_impl(ctx):
    files = [ctx.file.script] + ctx.files.files
    launcher = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(
        launcher,
        '#!/bin/bash\nexec bash {} -- "$@"\n'.format(" ".join([file.short_path for file in files])),
        is_executable = True,
    )
    return DefaultInfo(executable = launcher, runfiles = ctx.runfiles(files))

installer = rule(
    doc = "Under `bazel run`, starts `script` with the paths of `files`, then --, then the user's arguments.",
    implementation = _installer_impl,
    attrs = {
        "files": attr.label_list(allow_files = True),
        "script": attr.label(allow_single_file = True),
    },
    executable = True,
)
