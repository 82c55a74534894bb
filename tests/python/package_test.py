import inspect
import subprocess
import sys
from pathlib import Path

import hone

PACKAGE = Path(hone.__file__).parent
COMMAND = Path(sys.executable).with_name("hone")


def test_the_command_runs_in_an_empty_environment(opencl):
    assert "opencl:0" in subprocess.check_output([COMMAND, "devices"], env={}, text=True)


def test_the_command_passes_on_its_exit_status():
    ended = subprocess.run([COMMAND, "space", "missing.toml"], capture_output=True, text=True)
    assert ended.returncode == 2
    assert "missing.toml" in ended.stderr


def test_only_the_c_and_cpp_runtimes_come_from_outside_the_package():
    for program in ["hone", "hone-worker", "_core.so"]:
        lines = subprocess.check_output(["ldd", PACKAGE / program], env={}, text=True).splitlines()
        outside = {line.split(".so")[0].strip() for line in lines if "=>" in line and str(PACKAGE) not in line}
        assert outside <= {"libc", "libm", "libdl", "librt", "libpthread", "libstdc++", "libgcc_s"}
        assert not [line for line in lines if "not found" in line]


def test_importing_loads_no_optional_package():
    code = "import hone, sys; print(sorted({'pandas', 'torch', 'IPython'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_everything_public_has_a_docstring():
    for name in hone.__all__:
        public = getattr(hone, name)
        assert public.__doc__, name
        for member, value in vars(public).items():
            if not member.startswith("_") and (inspect.isfunction(value) or isinstance(value, (property, classmethod))):
                assert value.__doc__, f"{name}.{member}"


def test_the_stub_names_all_of_the_extension():
    stub = {}
    exec((PACKAGE / "_core.pyi").read_text().replace("from typing", "from __future__ import annotations\nfrom typing"), stub)

    def public(names):
        return {name for name in names if not name.startswith("_")} - {"Any", "annotations"}

    assert public(stub) == public(vars(hone._core))
    for name in public(stub):
        if inspect.isclass(stub[name]):
            assert public(vars(stub[name])) == public(vars(getattr(hone._core, name))), name
    assert (PACKAGE / "py.typed").exists()
