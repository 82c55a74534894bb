"""Asks Kernel Tuner which of a kernel's candidates match an `answer`, at its default tolerance.

Needs `pip install kernel_tuner pyopencl`. The inputs have hone's default ranges, and the answer comes from the problem's
reference, or else from its default.
"""

import contextlib
import io
import warnings
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy as np
from corpus import Candidate, Kernel
from mutation import with_mutations

# Kernel Tuner has no guards, so a mutant's write past the end would corrupt the heap. The padding is compared too.
PADDING = 32


def evaluate(expression: object, names: dict[str, int]) -> Any:
    """The corpus's expressions are also Python's."""
    return eval(str(expression), {"ceil_div": lambda a, b: -(-a // b), **names})


def make_argument(argument: dict[str, Any], shape: dict[str, int], random: np.random.Generator) -> Any:
    dtype = np.dtype(argument["type"])
    if "access" not in argument:
        return dtype.type(evaluate(argument["value"], shape))
    length = evaluate(argument["length"], shape)
    array = np.zeros(length + PADDING, dtype)
    if "value" in argument:
        array[:length] = [evaluate(argument["value"], shape | {"i": i}) for i in range(length)]
    elif argument["access"] != "write":
        array[:length] = random.uniform(*argument.get("random", [0, 1 if dtype.kind == "f" else 100]), length)
    return array


class KernelTunerJudge:
    def __init__(self, platform: int, scratch: Path) -> None:
        self.platform = platform
        self.scratch = scratch

    def options(self, kernel: Kernel, launch: dict[str, Any], macros: dict[str, int]) -> tuple[dict[str, Any], dict[str, int]]:
        """The keywords and the parameters of one launch."""
        names = kernel.problem["shape"] | macros
        sizes = {f"block_size_{axis}": evaluate(size, names) for axis, size in zip("xy", launch["local"], strict=False)}
        threads = [evaluate(count, names) * size for count, size in zip(launch["groups"], sizes.values(), strict=True)]
        keywords = {"kernel_name": launch["entry"], "problem_size": threads, "lang": "OpenCL", "quiet": True}
        return keywords | {"platform": self.platform, "compiler_options": [f"-I{kernel.source.parent}"]}, sizes | macros

    def __call__(self, kernel: Kernel) -> dict[Candidate, str | None]:
        """Why each candidate was rejected, or None if it passed."""
        warnings.simplefilter("ignore")
        self.scratch.mkdir(parents=True, exist_ok=True)
        # For each failure, Kernel Tuner leaves a file in the working folder and prints its name.
        with contextlib.chdir(self.scratch), contextlib.redirect_stdout(io.StringIO()):
            return self.judge(kernel)

    def judge(self, kernel: Kernel) -> dict[Candidate, str | None]:
        problem = kernel.problem
        random = np.random.default_rng(0)
        arguments = [make_argument(argument, problem["shape"], random) for argument in problem["argument"]]
        source = with_mutations(kernel.source.read_text(), kernel.mutants)
        reference = problem.get("reference", problem["launch"])[0]
        reference_source = kernel.source.with_name("reference.cl").read_text() if "reference" in problem else source
        keywords, parameters = self.options(kernel, reference, problem["defaults"] | {"MUTANT": 0})
        outputs = kernel_tuner.run_kernel(kernel_source=reference_source, arguments=arguments, params=parameters, **keywords)
        answer = [
            output if "write" in argument.get("access", "") else None
            for argument, output in zip(problem["argument"], outputs, strict=True)
        ]
        verdicts: dict[Candidate, str | None] = {}
        for candidate in kernel.candidates():
            macros = {"VARIANT": candidate.variant, "MUTANT": candidate.mutant}
            keywords, parameters = self.options(kernel, problem["launch"][0], macros)
            space = {name: [value] for name, value in parameters.items()}
            try:
                kernel_tuner.tune_kernel(kernel_source=source, arguments=arguments, tune_params=space, answer=answer, **keywords)
                verdicts[candidate] = None
            except RuntimeError as error:
                if "verification failed" not in str(error):
                    raise
                verdicts[candidate] = "differs from the answer"
        return verdicts
