#!/usr/bin/env python3
"""Gives `bench` input past its limits, under a memory cap, and prints what each refusal took."""

import gzip
import json
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

BENCH = Path.cwd() / "bench/bench"
MEMORY_CAP = 1 << 30
DIGITS = [f"p{i}" for i in range(13)]
KERNEL = "kernel void k(global float* y) { y[0] = 1; }\n"
LAUNCH = '[[launch]]\nsource = "k.cl"\nentry = "k"\nlocal = 1\ngroups = 1\n'


def parameters(*values):
    return "[parameters]\n" + "".join(f'p{i} = "{text}"\n' for i, text in enumerate(values))


def huge_space(*constraints):
    return f"constraints = {json.dumps(constraints)}\n" + parameters(*["range(1, 11)"] * len(DIGITS))


def tunable(keys="length = 1"):
    return f'[[argument]]\nname = "y"\ntype = "float32"\naccess = "read_write"\n{keys}\n{LAUNCH}'


class Limits(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=os.environ["TEST_TMPDIR"]))
        self.write("k.cl", KERNEL)

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def refuses(self, command, cause, content=None):
        """`content` is that of the command's last word."""
        words = command.split()
        if content is not None:
            self.write(words[-1], content)
        before = sum(os.times()[2:4])
        done = subprocess.run(
            [BENCH, *words],
            cwd=self.folder,
            env={**os.environ, "HONE_CACHE_DIR": str(self.folder / "cache")},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
            capture_output=True,
            text=True,
            errors="replace",
        )
        print(f"{sum(os.times()[2:4]) - before:5.2f} s  {command[:40]:40} {done.stderr.strip()[-110:]}")
        with self.subTest(command=command[:40], cause=cause):
            self.assertEqual(done.returncode, 2, done.stderr[:1000])
            self.assertIn(cause, done.stderr)
            self.assertLess(len(done.stderr), 2000)

    def test_expressions(self):
        for cause, *values in [
            ("limit of 1000000", "list(range(10**12))"),
            ("overflows", "9**9**9**9"),
            ("division by zero", "1 // 0"),
            ("limit of 200", "[" * 100_000),
            ("limit of 10000000 steps", "[[[0] * 1000] * 1000] * 1000"),
            ("limit of 10000000 steps", "len([[[[[i]]]] for i in range(10**6)])"),
            ("limit of 30000000 steps", *["len([i + i + i + i for i in range(10**6)])"] * 256),
        ]:
            self.refuses("space p.toml", cause, parameters(*values))

    def test_spaces_with_nothing_valid(self):
        total = " + ".join(DIGITS)
        for constraints in [
            [f"{total} < 0"],
            [f"({total}) % 2 == 0", f"({total}) % 2 == 1"],
            [f"round(sqrt({total}), 3) < 0"],
            [f"{total} in [-1, -2]"],
            [f"(({total}) * 1e305) % 1e-300 < 0"],
            [f"round(({total}) * 1e305, 300) < 0"],
            [" or ".join(f"{total} < -{i}" for i in range(9000))],
        ]:
            self.refuses("space p.toml", "no valid configuration was found within the limit", huge_space(*constraints))
        self.refuses("space p.toml", "within the limit", huge_space(*["sum(range(10**6)) > p0"] * 1000))

    def test_nesting(self):
        for text in ["a = " + "[" * 100_000, "a = " + "{a=" * 100_000, "a." * 100_000 + "a = 1", f"[{'a.' * 100_000}a]"]:
            for command in ["space p.toml", "cache list --file p.toml"]:
                self.refuses(command, "p.toml:1: nested deeper than the limit of 64", text)
        for command in ["space p.json", "replay p.json"]:
            self.refuses(command, "nested deeper than the limit of 64", '{"a":' + "[" * 100_000)

    def test_sources(self):
        self.write("p.toml", tunable())
        for level in range(40):
            self.write(f"{level}.h", f'#include "{level + 1}.h"\n' * 2)
        self.write("large.h", "\n" * (9 << 20))
        for name, cause in [
            ("k.cl", "includes itself"),
            ("0.h", "more includes than the limit"),
            ("large.h", "larger than the limit"),
            ("/dev/zero", "/dev/zero: "),
        ]:
            self.write("k.cl", f'#include "{name}"\n' * 2)
            self.refuses("space p.toml", cause)
        self.refuses("init k.cl", "more arguments than the limit", f"kernel void k({'int a, ' * 100_000}int b) {{}}")

    def test_files_that_are_too_large_or_no_files(self):
        (self.folder / "folder.csv").mkdir()
        (self.folder / "zero.jsonl").symlink_to("/dev/zero")
        for name in ["sparse.csv", "sparse.jsonl"]:
            with open(self.folder / name, "w") as file:
                file.truncate(1 << 33)
        for name in ["folder.csv", "zero.jsonl", "sparse.csv", "sparse.jsonl"]:
            for command in ["space", "replay", "cache list --file"]:
                self.refuses(f"{command} {name}", f"{name}: ")
            self.refuses("space p.toml", f"{name}: ", tunable(f'length = 1\nfile = "{name}"'))

    def test_recordings(self):
        self.refuses("replay r.csv.gz", "unpacks to more than the limit", gzip.compress(b"\n" * (10 << 20)) * 1000)
        self.refuses("replay r.csv", "more rows than the limit", "a,time_ms\n" + "1,1\n" * 5_000_001)
        self.refuses("replay r.json", "more JSON values than the limit", '{"results": [[' + "0," * 5_000_000)

    def test_tuning(self):
        if b'"opencl"' not in subprocess.check_output([BENCH, "devices", "--json"]):
            self.assertFalse(os.environ.get("CI"), "no driver: opencl")
            self.skipTest("no driver: opencl")
        for cause, text in [
            ("no valid configuration was found", huge_space(" + ".join(DIGITS) + " < 0") + tunable()),
            ("rules out every configuration", huge_space("p12 < 0") + tunable()),
            ("more than the limit of 274877906944 bytes", tunable('length = "10**12"')),
            ("the largest buffer", tunable('length = "6 * 10**10"')),
            ("steps for each element", tunable('length = 1000\nvalue = "sum(range(10**6))"')),
        ]:
            self.refuses("tune --device opencl p.toml", cause, text)
        self.refuses("tune gemm --shape m=99999999999999999999", "must be a whole number")
        self.refuses("tune gemm --device (a{999}){999}", "is not opencl, vulkan, cuda, API:N or a pattern")


if __name__ == "__main__":
    unittest.main()
