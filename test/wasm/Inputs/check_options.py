"""Usage: check_options.py WasmFlavor.cpp

Fails unless its list is of just the options after which wasm-ld wants another word."""

import re
import subprocess
import sys
from pathlib import Path


def wasm_ld(word):
    return subprocess.run(["wasm-ld", word], capture_output=True, text=True, stdin=subprocess.DEVNULL)


listed = set(re.findall(r'"(\S+?)"', Path(sys.argv[1]).read_text().split("TakeValues[]")[1].split(";")[0]))
known = listed | set(re.findall(r"^  --?([\w-]+)", wasm_ld("--help").stdout, re.MULTILINE))
takes = {name for name in known if "missing argument" in wasm_ld("-" * min(len(name), 2) + name).stderr}
sys.exit(f"these differ: {sorted(takes ^ listed)}" if takes != listed else 0)
