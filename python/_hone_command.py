"""Starts the `hone` command. It lies outside the package so that the command does not wait for NumPy to load."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(os.path.join(os.path.dirname(__file__), "hone", "hone"), ["hone", *sys.argv[1:]])
