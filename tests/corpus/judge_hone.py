"""Asks `bench tune` which of a kernel's candidates it would store.

hone audits only its finalists. So the default is slowed by an extra launch, and the candidates that were neither stored
nor rejected are tuned again without the others, until each has been one or the other.
"""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from corpus import PARTS, ROOT, Candidate, Kernel
from mutation import with_mutations

DELAY_SOURCES = {".cl": "delay.cl", ".comp": "delay.comp"}


def toml_value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    return json.dumps(value)


def problem_text(kernel: Kernel, candidates: list[Candidate]) -> str:
    """The kernel's own problem, with a space of just these candidates, and a delay for the first."""
    problem = kernel.problem
    names = [argument["name"] for argument in problem["argument"]]
    tests = [f"(VARIANT == {each.variant} and MUTANT == {each.mutant})" for each in candidates]
    delay = {"source": f"../../{DELAY_SOURCES[kernel.source.suffix]}", "entry": "delay", "local": [1], "groups": [1]}
    changed = problem | {
        "name": kernel.name,
        "constraints": [*problem.get("constraints", []), " or ".join(tests)],
        "parameters": {
            "VARIANT": sorted({each.variant for each in candidates}),
            "MUTANT": sorted({each.mutant for each in candidates}),
        },
        "defaults": problem["defaults"] | {"MUTANT": 0},
        "argument": [*problem["argument"], {"name": "delay_state", "type": "uint32", "length": 1, "access": "scratch"}],
        "launch": [
            problem["launch"][0] | {"arguments": names},
            delay | {"arguments": ["delay_state"], "when": tests[0]},
        ],
    }
    return "".join(f"{key} = {toml_value(value)}\n" for key, value in changed.items())


def candidate_of(trial: dict[str, Any]) -> Candidate:
    return Candidate(trial["config"]["VARIANT"], trial["config"]["MUTANT"])


class HoneJudge:
    def __init__(self, bench: str, device: str, scratch: Path) -> None:
        self.command = [bench, "tune", "--json", "--strategy=exhaustive", "--compilers=1", f"--device={device}"]
        self.scratch = scratch
        for part in PARTS:
            shutil.copytree(ROOT / part, scratch / part, copy_function=shutil.copyfile, dirs_exist_ok=True)
        for name in DELAY_SOURCES.values():
            shutil.copyfile(ROOT / name, scratch / name)

    def __call__(self, kernel: Kernel) -> dict[Candidate, str | None]:
        """Why each candidate was rejected, or None if it was stored."""
        folder = self.scratch / kernel.part / kernel.name
        (folder / kernel.source.name).write_text(with_mutations(kernel.source.read_text(), kernel.mutants))
        default, *others = kernel.candidates()
        verdicts: dict[Candidate, str | None] = {}
        batches = [[], others]
        while batches:
            batch = batches.pop()
            if not batch and default in verdicts:
                continue
            found, refusal = self.tune(kernel, folder, [default, *batch])
            if refusal and len(batch) > 1:
                # So many wrong kernels may outvote the default, which says nothing about any one of them.
                batches += [[each] for each in batch]
                continue
            if refusal:
                verdicts[batch[0] if batch else default] = f"no winner: {refusal}"
                continue
            # One rejection of the default counts, whatever the other runs say.
            verdicts |= {each: verdict for each, verdict in found.items() if not verdicts.get(each)}
            left = [each for each in batch or [default] if each not in found]
            if len(left) == max(len(batch), 1):
                raise RuntimeError(f"never among the finalists: {kernel.describe(left[0])}")
            if left:
                batches.append(left)
        return verdicts

    def tune(self, kernel: Kernel, folder: Path, candidates: list[Candidate]) -> tuple[dict[Candidate, str | None], str]:
        """The verdicts of one run, or why it stored nothing."""
        run = Path(tempfile.mkdtemp(dir=folder, prefix="run-"))
        problem = run.with_suffix(".toml")
        problem.write_text(problem_text(kernel, candidates))
        process = subprocess.run([*self.command, f"--cache-dir={run}", problem], capture_output=True, text=True, check=False)
        (run / "result.json").write_text(process.stdout)
        result = json.loads(process.stdout or "{}")
        if process.returncode not in (0, 1):
            raise RuntimeError(f"{problem}: exit status {process.returncode}: {process.stderr}")
        if not result.get("stored"):
            return {}, " ".join([process.stderr.strip(), *result.get("notes", [])]).strip() or "nothing was stored"
        verdicts: dict[Candidate, str | None] = {}
        for trial in result["trials"]:
            if trial["status"] == "compile_failed":
                raise RuntimeError(f"{kernel.describe(candidate_of(trial))}: {trial['reason']}")
            if trial["status"] != "ok":
                verdicts[candidate_of(trial)] = f"{trial['status']}: {trial['reason']}"
        return verdicts | {candidate_of(trial): None for trial in [result["best"], *result["runners_up"]]}, ""
