"""Prints the line that `xlto run` should end with, from what llvm-size says of two programs."""

import subprocess
import sys


def size(path: str) -> int:
    text, data = subprocess.check_output(["llvm-size", path], text=True).splitlines()[1].split()[:2]
    return int(text) + int(data)


ours, theirs = map(size, sys.argv[1:])
assert 1024 < ours < theirs < 1024 * 1024
print(
    f"xlto: {sys.argv[1]}: {ours / 1024:.1f} KiB of code and data, "
    f"{100 - 100 * ours / theirs:.1f}% less than with lld ({theirs / 1024:.1f} KiB)"
)
