"""Prints a report of COUNT symbols of 16 bytes each. Symbol N refers to 2N + 1 and 2N + 2."""

import json
import sys

count = int(sys.argv[1])
symbols = [
    {
        "name": f"Module{index % 20}.Type{index % 1000}.method{index}()",
        "kind": "func",
        "fate": "kept",
        "module": f"Module{index % 20}",
        "type": f"Type{index % 1000}",
        "size": 16,
        "retained": 16,
        "uses": [used for used in (2 * index + 1, 2 * index + 2) if used < count],
    }
    for index in range(count)
]
for symbol in reversed(symbols):
    symbol["retained"] += sum(symbols[used]["retained"] for used in symbol["uses"])
header = {"format": "xlto-report", "version": 1, "program": "large", "fileSize": 16 * count, "loadedSize": 16 * count}
print(json.dumps({**header, "symbols": symbols, "roots": [{"symbol": 0, "why": "entry point"}]}))
