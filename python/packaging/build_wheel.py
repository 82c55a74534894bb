"""Packs the Python sources, the compiled programs and the libraries that they load into a wheel."""

from __future__ import annotations

import argparse
import base64
import hashlib
import json
import platform
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# A process holds one copy of each of these, which Python or a driver may have loaded already.
SYSTEM_LIBRARIES = re.compile(r"lib(c|m|mvec|dl|rt|pthread|resolv|util|stdc\+\+|gcc_s)\.so")


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


def libraries_of(program: Path) -> dict[str, Path]:
    found = re.findall(r"^\s*(\S+) => (/.*) \(0x", run("ldd", program), re.MULTILINE)
    return {name: Path(path) for name, path in found if not SYSTEM_LIBRARIES.match(name)}


def elf_hash(name: bytes) -> bytes:
    value = 0
    for byte in name:
        value = (value << 4) + byte
        value = (value ^ ((value & 0xF0000000) >> 24)) & 0x0FFFFFFF
    return struct.pack("=I", value)


def allow_older_libstdcxx(library: Path) -> None:
    """conda-forge's RE2 needs GCC 14's libstdc++ only for __cxa_call_terminate, so it gets std::terminate instead."""
    code = library.read_bytes()
    symbol, version, old_version = b"__cxa_call_terminate", b"CXXABI_1.3.15", b"GLIBCXX_3.4"
    if re.findall(rf"(\S+)@{version.decode()}", run("nm", "-Du", library)) != [symbol.decode()]:
        return
    if code.count(elf_hash(version)) != 1:
        sys.exit(f"{library.name}: cannot tell where it asks for {version.decode()}")
    for old, new in [(symbol, b"_ZSt9terminatev"), (version, old_version), (elf_hash(version), elf_hash(old_version))]:
        code = code.replace(old, new.ljust(len(old), b"\0"))
    library.write_bytes(code)


def copy_binary(source: Path, target: Path, library_path: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    run("strip", "--strip-unneeded", "-o", target, source)
    target.chmod(0o755)
    allow_older_libstdcxx(target)
    run("patchelf", "--set-rpath", library_path, target)


def licence_files(libraries: list[Path]) -> Iterator[tuple[str, Path]]:
    """The licence texts of the conda or Debian packages that the libraries came from, each with its package's name."""
    files = {library.resolve() for library in libraries}
    for prefix in {file.parents[1] for file in files} | {Path(sys.prefix)}:
        for record in sorted(prefix.glob("conda-meta/*.json")):
            package = json.loads(record.read_text())
            if package["name"] == "nanobind" or any(prefix / name in files for name in package["files"]):
                texts = Path(package["extracted_package_dir"], "info/licenses").rglob("*")
                yield from ((package["name"], text) for text in texts if text.is_file())
    system_files = [str(file) for file in files if file.is_relative_to("/usr/lib")]
    if system_files and shutil.which("dpkg"):
        owners = subprocess.run(["dpkg", "-S", *system_files], text=True, capture_output=True, check=False).stdout
        for name in set(re.findall(r"^([^:\s]+):", owners, re.MULTILINE)):
            yield from ((name, text) for text in Path("/usr/share/doc", name).glob("copyright"))


def metadata(project: dict[str, Any], version: str) -> str:
    lines = ["Metadata-Version: 2.4", f"Name: {project['name']}", f"Version: {version}", f"Summary: {project['description']}"]
    lines += [f"License-Expression: {project['license']}", f"Requires-Python: {project['requires-python']}"]
    lines += [f"Requires-Dist: {name}" for name in project["dependencies"]]
    for extra, names in project["optional-dependencies"].items():
        lines += [f"Provides-Extra: {extra}", *(f'Requires-Dist: {name}; extra == "{extra}"' for name in names)]
    return "\n".join([*lines, "Description-Content-Type: text/markdown", "", Path(project["readme"]).read_text()])


def tag() -> str:
    python = f"cp3{sys.version_info.minor}"
    return f"{python}-{'abi3' if sys.version_info >= (3, 12) else python}-linux_{platform.machine()}"


def write_archive(tree: Path, info: Path, wheel: Path) -> None:
    files = sorted((file for file in tree.rglob("*") if file.is_file()), key=lambda file: (info in file.parents, file))
    record = info / "RECORD"
    with record.open("w") as lines:
        for file in files:
            digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest()).rstrip(b"=").decode()
            print(f"{file.relative_to(tree)},sha256={digest},{file.stat().st_size}", file=lines)
        print(f"{record.relative_to(tree)},,", file=lines)
    with zipfile.ZipFile(wheel, "w") as archive:
        for file in [*files, record]:
            entry = zipfile.ZipInfo(str(file.relative_to(tree)))  # Undated, so that builds repeat.
            entry.external_attr = file.stat().st_mode << 16
            archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED, compresslevel=3)


def copy_text(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def build(tree: Path, sources: list[Path], programs: dict[str, Path], output: Path) -> None:
    for source in sources:
        copy_text(source, tree / source.relative_to("python"))
    libraries = {name: path for program in programs.values() for name, path in libraries_of(program).items()}
    for name, path in libraries.items():
        copy_binary(path, tree / "hone/lib" / name, "$ORIGIN")
    for name, program in programs.items():
        copy_binary(program, tree / "hone" / name, "$ORIGIN/lib")
        if "not found" in (loaded := run("ldd", tree / "hone" / name)):
            sys.exit(f"{name} would not load from the wheel:\n{loaded}")

    project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
    version = re.findall(r'^    version = "(.*)"', Path("MODULE.bazel").read_text(), re.MULTILINE)[0]
    stem = f"{project['name'].replace('-', '_')}-{version}"
    info = tree / f"{stem}.dist-info"
    copy_text(Path("LICENSE"), info / "licenses/LICENSE")
    for package, text in licence_files(list(libraries.values())):
        copy_text(text, info / "licenses" / package / text.name)
    (info / "METADATA").write_text(metadata(project, version))
    (info / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: hone\nRoot-Is-Purelib: false\nTag: {tag()}\n")
    scripts = "".join(f"{name} = {function}\n" for name, function in project["scripts"].items())
    (info / "entry_points.txt").write_text(f"[console_scripts]\n{scripts}")
    output.mkdir(parents=True, exist_ok=True)
    write_archive(tree, info, output / f"{stem}-{tag()}.whl")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True, help="the folder to write the wheel to")
    parser.add_argument("--sources", type=Path, nargs="+", required=True)
    parser.add_argument("--programs", nargs="+", required=True, metavar="NAME=PATH")
    flags = parser.parse_args()
    programs = {name: Path(path) for name, path in (word.split("=", 1) for word in flags.programs)}
    with tempfile.TemporaryDirectory() as tree:
        build(Path(tree), flags.sources, programs, flags.output)


if __name__ == "__main__":
    main()
