"""Copies bitcode, and changes the producer that it names from LLVM 22 to LLVM 29."""

import string
import sys
from pathlib import Path

CHAR6 = string.ascii_lowercase + string.ascii_uppercase + string.digits + "._"


def bits_of(text: str) -> str:
    return "".join(f"{CHAR6.index(letter):06b}" for letter in reversed(text))


data = Path(sys.argv[1]).read_bytes()
before, found, after = f"{int.from_bytes(data, 'little'):b}".rpartition(bits_of("LLVM22"))
assert found
Path(sys.argv[2]).write_bytes(int(before + bits_of("LLVM29") + after, 2).to_bytes(len(data), "little"))
