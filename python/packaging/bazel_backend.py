"""The build backend that pip calls. It has Bazel build the wheel."""

from __future__ import annotations

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from pathlib import Path


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    if sys.platform != "linux" or sys.implementation.name != "cpython" or sysconfig.get_config_var("Py_GIL_DISABLED"):
        sys.exit("hone needs Linux, and a CPython that is not free-threaded")
    # PATH is part of each action's key, so with pip's temporary folders in it, Bazel would reuse nothing.
    path = ":".join(folder for folder in os.get_exec_path() if "/pip-build-env-" not in folder)
    environment = {**os.environ, "PATH": path, "HONE_PYTHON_VERSION": f"3.{sys.version_info.minor}"}
    flags = shlex.split(os.environ.get("HONE_BUILD_FLAGS", ""))
    was_built_before = Path("bazel-out").exists()
    try:
        subprocess.run(["./bazelw", "build", *flags, "//python:wheel"], env=environment, check=True)
        (wheel,) = Path("bazel-bin/python/wheel").glob("*.whl")
        shutil.copyfile(wheel, Path(wheel_directory, wheel.name))
        return wheel.name
    finally:
        # pip deletes a tree that it has fetched, which would leave Bazel's server and outputs behind.
        if not was_built_before and Path("bazel-out").exists():
            subprocess.run(["./bazelw", "clean", "--expunge"], env=environment, check=False)


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    version = re.findall(r'^    version = "(.*)"', Path("MODULE.bazel").read_text(), re.MULTILINE)[0]
    stem = f"hone_tuner-{version}"
    with tarfile.open(Path(sdist_directory, f"{stem}.tar.gz"), "w:gz") as archive:
        for name in subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")[:-1]:
            archive.add(name, f"{stem}/{name}")
        text = f"Metadata-Version: 2.2\nName: hone-tuner\nVersion: {version}\nDynamic: Requires-Dist\n".encode()
        entry = tarfile.TarInfo(f"{stem}/PKG-INFO")
        entry.size = len(text)
        archive.addfile(entry, io.BytesIO(text))
    return f"{stem}.tar.gz"
