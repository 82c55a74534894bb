"""The corpus: right kernels, their variants, and the mutants that are drawn from them."""

import hashlib
import itertools
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutation import KINDS, Mutation, mutations

ROOT = Path(__file__).absolute().parent
PARTS = ["kernels", "held_out"]
SOURCE_NAMES = {"opencl": "kernel.cl", "vulkan": "kernel.comp"}
MUTANTS_PER_KERNEL = 10


@dataclass(frozen=True)
class Candidate:
    variant: int
    mutant: int = 0  # 0 is the right kernel, and the others count `Kernel.mutants` from 1.


@dataclass(frozen=True)
class Kernel:
    source: Path
    problem: dict[str, Any]
    mutants: list[Mutation]

    @property
    def name(self) -> str:
        return self.source.parent.name

    @property
    def part(self) -> str:
        return self.source.parent.parent.name

    def candidates(self) -> list[Candidate]:
        """The default comes first."""
        right = [Candidate(variant) for variant in self.problem["parameters"]["VARIANT"]]
        return right + [Candidate(change.variant, number) for number, change in enumerate(self.mutants, 1)]

    def describe(self, candidate: Candidate) -> str:
        if not candidate.mutant:
            return f"{self.name}, variant {candidate.variant}"
        change = self.mutants[candidate.mutant - 1]
        return f"{self.name}/{self.source.name}:{change.line} ({change.kind}) {change.text}"


def draw(changes: list[Mutation]) -> list[Mutation]:
    """Takes from each kind in turn, in the order of a hash, so that nobody picks the mutants."""
    shuffled = sorted(changes, key=lambda change: hashlib.sha256(f"{change.line} {change.text}".encode()).digest())
    turns = itertools.zip_longest(*([change for change in shuffled if change.kind == kind] for kind in KINDS))
    return [change for turn in turns for change in turn if change][:MUTANTS_PER_KERNEL]


def without_equivalents(source: Path, changes: list[Mutation]) -> list[Mutation]:
    listed = tomllib.loads((source.parent.parent / "equivalent.toml").read_text())["mutant"]
    same = {(entry["line"], entry["text"]) for entry in listed if entry["file"] == f"{source.parent.name}/{source.name}"}
    if stale := same - {(change.line, change.text) for change in changes}:
        raise ValueError(f"equivalent.toml lists mutants that {source} does not have: {sorted(stale)}")
    return [change for change in changes if (change.line, change.text) not in same]


def load(api: str, parts: list[str]) -> list[Kernel]:
    kernels = []
    for part in parts:
        for source in sorted((ROOT / part).glob(f"*/{SOURCE_NAMES[api]}")):
            problem = tomllib.loads(source.with_name("problem.toml").read_text())
            changes = mutations(source.read_text(), problem["parameters"]["VARIANT"])
            kernels.append(Kernel(source, problem, draw(without_equivalents(source, changes))))
    return kernels
