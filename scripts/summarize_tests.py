"""Prints one line of totals from GoogleTest's and lit's JSON results."""

import json
import sys
from collections import Counter
from pathlib import Path


def main(unit_results: str, lit_results: str) -> None:
    unit = json.loads(Path(unit_results).read_text())
    lit = Counter(test["code"] for test in json.loads(Path(lit_results).read_text())["tests"])
    passed = lit.pop("PASS", 0) + unit["tests"] - unit["failures"]
    skipped = lit.pop("UNSUPPORTED", 0) + lit.pop("EXCLUDED", 0)
    failed = lit.total() + unit["failures"]
    print(f"{passed} passed, {failed} failed, {skipped} skipped")


if __name__ == "__main__":
    main(*sys.argv[1:])
