"""The rule that builds the wheel."""

def _wheel_impl(ctx):
    # A folder, because a wheel's own name depends on the interpreter and the machine.
    folder = ctx.actions.declare_directory(ctx.label.name)
    arguments = ctx.actions.args()
    arguments.add(ctx.file._builder)
    arguments.add("--output", folder.path)
    arguments.add_all("--sources", ctx.files.srcs)
    arguments.add_all("--programs", ["%s=%s" % (name, target.files.to_list()[0].path) for target, name in ctx.attr.programs.items()])
    ctx.actions.run(
        executable = ctx.file._python,
        arguments = [arguments],
        inputs = ctx.files.srcs + ctx.files.programs + ctx.files.metadata + [ctx.file._builder],
        outputs = [folder],
        mnemonic = "Wheel",
        use_default_shell_env = True,
    )
    return [DefaultInfo(files = depset([folder]), runfiles = ctx.runfiles([folder]))]

wheel = rule(
    implementation = _wheel_impl,
    attrs = {
        "metadata": attr.label_list(allow_files = True, doc = "The files that pyproject.toml names, and itself."),
        "programs": attr.label_keyed_string_dict(doc = "Compiled files, each with its name in the package."),
        "srcs": attr.label_list(allow_files = True),
        "_builder": attr.label(default = "//python:packaging/build_wheel.py", allow_single_file = True),
        "_python": attr.label(default = "@python_env//:python", allow_single_file = True),
    },
)
