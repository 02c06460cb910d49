"""Usage: runtime_slots.py KIND FILE.ll...

Prints the slots of the vtables in some LLVM assembly, as lines of RuntimeSlots.def.
"""

import re
import sys


def spell(text, bits):
    """Follows lib/lift/tables/Signatures.cpp."""
    types = re.findall(r"(?<![\w(])(ptr|i\d+|double|float|x86_fp80|fp128|void)\b", text)
    names = {"ptr": "word", f"i{bits}": "word", f"i{2 * bits}": "word, word"}
    names |= {"double": "f64", "float": "f32", "x86_fp80": "f80", "fp128": "f128"}
    return ", ".join(names.get(each, each) for each in types)


kind, *paths = sys.argv[1:]
slots = set()
for path in paths:
    with open(path) as file:
        module = file.read()
    bits = 32 if "-p:32:32" in module else 64
    for table in re.findall(r"^@_ZTV7Derived.*?\[ptr null, ptr @_ZTI\w+, (.*?)\]", module, re.M):
        for index, name in enumerate(re.findall(r"@(\w+)", table)):
            result, parameters = re.search(rf"^de\w+ (.*) @{name}\((.*)\) unnamed_addr", module, re.M).groups()
            assert parameters, f"{name} has no signature"
            slots.add((bits // 8 * index, f"({spell(parameters, bits)}) -> {spell(result, bits)}"))
for offset, signature in sorted(slots):
    print(f'SLOT({kind}, {offset}, "{signature}")')
