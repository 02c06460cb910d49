"""check_layout.py ROOT: prints each line of source that is in the wrong place, and fails if there is one."""

import re
import sys
from pathlib import Path

ROOT = Path(sys.argv[1])

# What only one folder may have, outside comments.
CONFINED = [
    (
        "lib/abi",
        "spells a Swift symbol",
        r'"[^"]*(\$s|swift_|swift5_|_swift[A-Z]|libswift|swiftrt)|"got\."|\b(hasSuffix\([^;"]*|is\()"[A-Z]',
    ),
    (
        "lib/target",
        "names a machine or the size of a word",
        r"(?i:x86|i386|aarch64|wasm32)|\bisARM|\bTriple::[a-z]\w*\b(?!\()|ELF(32|64)|\bEM_[A-Z]"
        r"|Word\w* = [48];|[gG]etInt64|IntegerTy\(64\)|VectorTy\(64\)|APInt \w+\(64\b|PointerSize\w*\(\) [!=]=",
    ),
    ("lib/abi/swift/Descriptors.cpp", "uses a descriptor's offsets", r"\b(context|type|generics|conformance)::[A-Z]"),
    ("nowhere", "compares a message", r'\b(Why|Advice|Remedy|Message)\w*( [!=]= "|\.(contains|starts_with|find)\()'),
]


def read_layers():
    """Each folder, with all that it may include."""
    folders, allowed = {}, {}
    layers = (ROOT / "lib/CMakeLists.txt").read_text()
    for name, folder, needs in re.findall(r"^add_layer\((\w+) (\S+?)( .*)?\)", layers, re.M):
        folders[name] = folder
        allowed[folder] = {folder}.union(*(allowed[folders[need]] for need in needs.split() if need != "ALONE"))
    return allowed | {"tools": {"tools", *allowed}}


def problems():
    layers = read_layers()

    def layer_of(path):
        return next((str(folder) for folder in path.parents if str(folder) in layers), None)

    for top in ("lib", "passes", "tools"):
        for source in sorted(file for kind in ("h", "cpp", "def") for file in (ROOT / top).rglob(f"*.{kind}")):
            path = source.relative_to(ROOT)
            if not (layer := layer_of(path)):
                yield f"{path}: is in no layer"
                continue
            for number, line in enumerate(source.read_text().splitlines(), 1):
                if included := re.match(r'#include "(.*)"', line):
                    header = next((Path(h) for h in (included[1], f"lib/{included[1]}") if (ROOT / h).exists()), None)
                    if ".." in included[1] or (header and layer_of(header) not in layers[layer]):
                        yield f"{path}:{number}: {layer} may not include {included[1]}"
                    continue
                for home, fault, pattern in CONFINED:
                    if not path.is_relative_to(home) and re.search(pattern, line.partition("//")[0]):
                        yield f"{path}:{number}: {fault}"


found = list(problems())
print(*found, sep="\n", end="\n" * bool(found))
sys.exit(bool(found))
