#!/usr/bin/env python3
"""Stores, loses and exports decisions as a user of the command does, on real drivers."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path.cwd()

SELECT = r"""
#include <stdio.h>
#include "tuned.h"
int main(void) {
  const hone_shape_value shape[] = {{"n", 1001, NULL}};
  hone_choice choice;
  if (!hone_select("saxpy", shape, 1, NULL, 0, &choice)) return 1;
  const hone_launch* launch = choice.launches;
  printf("[%u, %u, %d", launch->local[0], launch->groups[0], launch->local_size_ids[0]);
  for (size_t i = 0; i < launch->definition_count; ++i) {
    printf(", [%lld, %d]", launch->definitions[i].integer, launch->definitions[i].constant_id);
  }
  return puts("]") < 0;
}
"""


class Commands(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=os.environ["TEST_TMPDIR"]))
        for file in (ROOT / "examples/saxpy").iterdir():
            shutil.copyfile(file, self.folder / file.name)
        self.edit("saxpy.toml", "[shape]", "cache = 'warm'\n[shape]")
        self.environment = {
            **os.environ,
            "PATH": os.pathsep.join([str(ROOT / "bench"), os.environ["PATH"]]),
            "HONE_CACHE_DIR": str(self.folder / "cache"),
        }

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        self.assertIn(old, text)
        (self.folder / name).write_text(text.replace(old, new))

    def shell(self, commands, statuses=(0,)):
        done = subprocess.run(["bash", "-ec", commands], cwd=self.folder, env=self.environment, capture_output=True, text=True)
        self.assertIn(done.returncode, statuses, f"{commands}\n{done.stdout}{done.stderr}")
        return done.stdout + (done.stderr if done.returncode else "")

    def tune(self, api, trials):
        if f'"{api}"' not in self.shell("bench devices --json"):
            self.assertFalse(os.environ.get("CI"), f"no driver: {api}")
            self.skipTest(f"no driver: {api}")
        return f"bench tune saxpy.toml --device {api} --shape n=1000 --max-trials {trials} --json"

    def test_the_header_has_the_shaders_specialization_constants(self):
        self.edit("saxpy.comp", "local_size_x = GROUP", "local_size_x_id = 5")
        self.edit("saxpy.comp", "constant_id = 0", "constant_id = 7")
        best = json.loads(self.shell(self.tune("vulkan", 2)))["best"]["config"]
        (self.folder / "main.c").write_text(SELECT)
        chosen = json.loads(self.shell("bench export --output tuned.h && cc main.c && ./a.out"))
        groups = -(-1001 // (best["GROUP"] * best["ITEMS"]))
        self.assertEqual(chosen, [best["GROUP"], groups, 5, [best["GROUP"], -1], [best["ITEMS"], 7]])

    def test_a_driver_that_cannot_write_its_cache_costs_no_decision_and_blames_no_candidate(self):
        self.shell(self.tune("opencl", 1))
        before = self.shell("bench cache list")
        self.shell(f"ulimit -f 16; POCL_CACHE_DIR=$PWD/empty {self.tune('opencl', 2)}", (0, 1))
        self.assertEqual(self.shell("bench cache list"), before)
        trials = json.loads(self.shell(self.tune("opencl", 2)))["trials"]
        self.assertEqual([trial["status"] for trial in trials], ["ok", "ok"])

    def test_benchmark_out_replaces_no_problem_source_include_or_prior(self):
        (self.folder / "included.h").write_text("\n")
        self.edit("saxpy.cl", "__kernel", '#include "included.h"\n__kernel')
        (self.folder / "prior.csv").write_text("GROUP,ITEMS,time_ms\n64,1,1\n")
        for command in ["check saxpy.toml", "tune saxpy.toml"]:
            for file in ["./saxpy.toml", "saxpy.comp", "included.h"]:
                self.assertIn("is an input", self.shell(f"bench {command} --benchmark-out {file}", (2,)))
        self.assertIn("is an input", self.shell("bench tune saxpy.toml --prior prior.csv --benchmark-out prior.csv", (2,)))


if __name__ == "__main__":
    unittest.main()
