#!/usr/bin/env python3
"""Runs the tutorial, `init`, `check` and a T1 problem as a user does, on real drivers."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path.cwd()
PROGRAMS = [ROOT / "bench", ROOT / "examples/tutorial"]


def blocks_of(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.S | re.M)


class Workflow(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="café ", dir=os.environ["TEST_TMPDIR"]))
        self.environment = {
            **os.environ,
            "PATH": os.pathsep.join([*map(str, PROGRAMS), os.environ["PATH"]]),
            "HONE_CACHE_DIR": str(self.folder / "cache"),
        }

    def shell(self, commands, status=0):
        """Returns standard output, or after a failure standard error too."""
        done = subprocess.run(["bash", "-ec", commands], cwd=self.folder, env=self.environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, f"{commands}\n{done.stdout}{done.stderr}")
        return done.stdout + (done.stderr if status else "")

    def require(self, api):
        if f'"{api}"' not in self.shell("bench devices --json"):
            self.assertFalse(os.environ.get("CI"), f"no driver: {api}")
            self.skipTest(f"no driver: {api}")

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def read(self, name):
        return (self.folder / name).read_text()

    def follow(self, blocks):
        """Saves a page's files and runs its commands. Returns the last output."""
        output = ""
        for language, text in blocks:
            if language == "sh":
                # A shared machine's noise is no regression.
                output = self.shell(re.sub(r"--margin \d+%", "--margin 100000%", text))
            elif language in ("c", "glsl", "toml"):
                self.write(text.split()[1], text)
            elif language == "cpp":
                application = (ROOT / "examples/tutorial/smooth_app.cc").read_text()
                self.assertIn("".join(text.split()), "".join(application.split()))
        return output

    def test_the_shader_guide_leads_from_init_to_a_table(self):
        self.require("vulkan")
        blocks = [
            (language, text.replace("bench tune", "bench tune --max-trials 2")) for language, text in blocks_of("shader-guide.md")
        ]
        self.assertRegex(self.follow(blocks), r"constant 0 is BLOCK_SIZE = \d+\nconstant 1 is NUM_ROWS = \d\n\d+ workgroups")
        self.assertEqual(self.shell("bench init matvec.comp", 2), dict(blocks)["text"])

    def test_the_tutorials_commands_work(self):
        self.require("opencl")
        # The first block only builds the programs.
        output = self.follow(blocks_of("tutorial.md")[1:])
        self.assertRegex(output, r"launched GROUP=\d+ ITEMS=\d+\n0 3 0 0 became 1 1 1 0")
        self.assertRegex(self.read("report.html"), r'"problem": ?"smooth"')
        self.assertRegex(self.read("report.html"), r'"defaultRow": ?0\b')

    def test_a_shaders_starter_tunes_unedited_and_is_never_overwritten(self):
        self.require("vulkan")
        shutil.copy(ROOT / "examples/saxpy/saxpy.comp", self.folder)
        self.shell("bench init saxpy.comp --output problems/saxpy.toml")
        result = json.loads(self.shell("bench tune problems/saxpy.toml --shape n=1000 --max-trials 2 --json"))
        self.assertEqual(result["default"]["config"], {"GROUP": 32, "ITEMS": 1})
        self.assertEqual(result["default"]["status"], "ok")
        self.assertIn("exists already", self.shell("bench init saxpy.comp --output problems/saxpy.toml", 2))

    def test_a_starter_runs_with_the_files_macros_and_folders_that_init_was_given(self):
        self.require("opencl")
        (self.folder / "my types").mkdir()
        self.write("my types/types.h", "typedef struct { REAL step; int count; } Settings;")
        self.write("first.cl", 'R"(\n#include <types.h>\n)"')
        self.write(
            "k.cl",
            "kernel void k(Settings s, global REAL* y) { int i = get_global_id(0); if (i < s.count) y[i] *= SCALE(s.step); }",
        )
        self.assertIn("nothing defines REAL, SCALE", self.shell("bench init first.cl k.cl -I 'my types'", 2))
        self.shell("bench init first.cl k.cl -I 'my types' -DREAL=float -D 'SCALE(x)=(1 + x)' --output problems/k.toml")
        result = json.loads(self.shell("bench tune problems/k.toml --shape n=100 --max-trials 1 --json"))
        self.assertEqual(result["default"]["status"], "ok")

    def test_a_t1_reference_rules_out_wrong_configurations_and_the_results_are_a_prior(self):
        self.require("opencl")
        self.write(
            "k.cl",
            "kernel void k(global float* y, global int* z) {\r\n y[get_global_id(0)] = get_global_id(0) + BIAS; z[0] = 9; }",
        )
        buffer = {"MemoryType": "Vector", "Size": 64, "FillType": "Constant", "FillValue": 0}
        problem = {
            "ConfigurationSpace": {"TuningParameters": [{"Name": "BIAS", "Type": "int", "Values": "[1, 0, 2]"}]},
            "Search": {"Name": "Deterministic"},
            "Budget": [{"Type": "ConfigurationCount", "BudgetValue": 2}],
            "KernelSpecification": {
                "Language": "OpenCL",
                "KernelName": "k",
                "KernelFile": "k.cl",
                "GlobalSize": {"X": "64"},
                "LocalSize": {"X": "8"},
                "Arguments": [{"Name": "y", "Type": "float", **buffer}, {"Name": "z", "Type": "int32", **buffer}],
                "ReferenceArguments": [{"Name": "r", "TargetName": "y", "FillType": "Generator", "DataSource": "i"}],
            },
        }
        self.write("k.json", json.dumps(problem))
        result = json.loads(self.shell("bench tune k.json --json"))
        self.assertEqual([trial["status"] for trial in result["trials"]], ["wrong_output", "ok"])
        self.shell("bench export --format t4 | gzip > t4.json.gz && bench tune k.json --prior t4.json.gz")
        self.write("other.csv", "GROUP,time_ms\n1,2\n")
        self.assertIn("no configuration in common", self.shell("bench tune k.json --prior other.csv", 2))
        self.assertIn("is an input", self.shell("bench export other.csv --output ./other.csv", 2))
        self.shell("ln -s target.csv link.csv && bench export other.csv --output link.csv")
        self.assertRegex(self.read("target.csv"), "^GROUP,time_ms,status")

    def test_check_holds_an_edited_kernel_to_the_stored_time(self):
        self.require("opencl")
        self.write("k.cl", "kernel void k(uint n, global float* y) { if (get_global_id(0) < n) y[get_global_id(0)] = 1; }")
        self.shell("bench init k.cl")
        self.assertIn("run `bench tune` first", self.shell("bench check k.toml", 2))
        self.shell("bench tune k.toml --shape n=100 --max-trials 1 --benchmark-out times.json")
        benchmarks = json.loads(self.read("times.json"))["benchmarks"]
        self.assertEqual([each["name"] for each in benchmarks], ["k/opencl/n:100/winner", "k/opencl/n:100/default"])
        self.assertGreater(benchmarks[0]["real_time"], 0)
        self.shell("bench cache merge --into stored.toml")
        self.write("k.cl", self.read("k.cl").replace("= 1", "= 2"))
        # Stored times that no machine can miss, and that none can meet.
        for time, status in (("1e6", 0), ("1e-9", 1)):
            self.write("edited.toml", re.sub(r"time_ms = [-+.\de]+", f"time_ms = {time}", self.read("stored.toml")))
            output = self.shell("bench check k.toml --file edited.toml", status)
            self.assertRegex(output, f"{'FAILED' if status else 'ok'} +n=100: .* with an earlier source")
        self.write("k.cl", self.read("k.cl").replace("= 2", "= nothing"))
        self.assertIn("compile_failed", self.shell("bench check k.toml", 1))
        self.assertIn("such as 5%", self.shell("bench check k.toml --margin 0.1", 2))

    def test_check_never_compares_a_winner_with_itself(self):
        self.require("opencl")
        self.write("k.cl", "kernel void k(global float* y) { y[get_global_id(0)] = SLOW ? 1 : 1.0f; }")
        self.write(
            "k.toml",
            "parameters = { SLOW = [0, 1] }\n"
            'argument = [{ name = "y", type = "float32", length = 64, access = "write" }]\n'
            'launch = [{ source = "k.cl", entry = "k", local = [64], groups = [1] }]\n',
        )
        self.shell("bench tune k.toml --max-trials 1")
        self.assertIn("compared with SLOW=1", self.shell("bench check k.toml --margin 1e9%"))
        self.write("k.cl", self.read("k.cl").replace("1.0f", "2.0f"))
        self.assertIn("wrong_output", self.shell("bench check k.toml --margin 1e9%", 1))

    def test_every_commands_help_has_an_example(self):
        def visit(command):
            text = self.shell(f"{command} --help")
            self.assertRegex(text, rf"Example: (\S+ )*{command}\b")
            children = re.findall(r"^  (\w+) ", text.partition("SUBCOMMANDS:")[2], re.M)
            return 1 + sum(visit(f"{command} {child}") for child in children)

        self.assertGreater(visit("bench"), 10)


if __name__ == "__main__":
    unittest.main()
