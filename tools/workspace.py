"""The checkout, and Bazel in it."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def bazel(*arguments: str) -> str:
    """Returns the command's standard output, and exits with its messages if it fails."""
    result = subprocess.run([ROOT / "bazelw", *arguments], cwd=ROOT, text=True, capture_output=True, check=False)
    if result.returncode:
        sys.exit(result.stderr)
    return result.stdout
