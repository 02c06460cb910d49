"""Usage: check_sizes.py REPORT.json PROGRAM

Checks a report's sizes against the file, and against what llvm-size and llvm-nm say of it."""

import json
import subprocess
import sys
from pathlib import Path

report = json.loads(Path(sys.argv[1]).read_text())
program = sys.argv[2]
symbols = report["symbols"]

file_size = Path(program).stat().st_size
assert sum(symbol.get("size", 0) for symbol in symbols) == report["fileSize"] == file_size

text, data = subprocess.check_output(["llvm-size", program], text=True).splitlines()[1].split()[:2]
loaded = sum(symbol.get("size", 0) for symbol in symbols if symbol.get("module") != "(not loaded)")
assert loaded == report["loadedSize"] == int(text) + int(data), (loaded, report["loadedSize"], text, data)

# A symbol also owns its unwind entry and its relocations, so it may be larger than the symbol table says.
by_name = {symbol.get("mangled", symbol["name"]): symbol for symbol in symbols}
lines = subprocess.run(["llvm-nm", "-S", "--defined-only", program], text=True, capture_output=True).stdout.splitlines()
listed = [line.split(maxsplit=3) for line in lines]
names = [fields[-1] for fields in listed]
checked = 0
for _, size, kind, name in (fields for fields in listed if len(fields) == 4):
    if kind in "tTrRdD" and int(size, 16) and names.count(name) == 1:
        symbol = by_name[name]
        assert symbol["fate"] == "kept" and ("sameAs" in symbol or symbol["size"] >= int(size, 16)), symbol
        checked += 1
print(f"{checked} symbols agree")
