"""runtime_lookups.py TABLE SWIFTC: checks RuntimeLookups.def against the toolchain's shared libraries.

A library asks for a protocol if it names the protocol's existential, or passes the protocol to a conformance search.
Prints each finding, marked "expected" or "UNEXPECTED".
"""

import json
import re
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

SEARCHES = re.compile(r"swift_conformsToProtocol|swift_getExistentialTypeMetadata")


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True, errors="replace").stdout


class Library:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.bytes = path.read_bytes()
        self.symbols = re.findall(r"^(\w+) \w (.*)$", output("llvm-nm", "--defined-only", path), re.M)
        self.protocols = {int(at, 16): name for at, name in self.symbols if re.fullmatch(r"\$s.*Mp", name)}
        self.segments = re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", output("llvm-readelf", "-lW", path))
        # A cell that holds a protocol's address stands for the protocol.
        for at, target in re.findall(r"^(\w+) +\w+ R_\w+ +(.*)$", output("llvm-readelf", "-rW", path), re.M):
            if named := re.search(r"\$s\S*Mp\b", target):
                self.protocols[int(at, 16)] = named[0]
            elif re.fullmatch(r"[0-9a-f]+", target) and int(target, 16) in self.protocols:
                self.protocols[int(at, 16)] = self.protocols[int(target, 16)]

    def word(self, address: int) -> int:
        for offset, start, size in ((int(n, 16) for n in segment) for segment in self.segments):
            if start <= address < start + size:
                return int(struct.unpack_from("<i", self.bytes, offset + address - start)[0])
        raise ValueError(f"{address:#x} is not in {self.path}")

    def protocol_at(self, field: int) -> str:
        return str(self.protocols.get((field + self.word(field)) & ~1, "unknown"))

    def existentials(self) -> Iterator[str]:
        for _, name in self.symbols:
            if name.startswith("symbolic ") and re.search(r"_.*p|Xc|Xj", name.split()[1]):
                _, text, *referents = name.split()
                yield from (f"$s{each[:-1]}Mp" for each in referents if each.endswith("P") and "_p" in text)
                for composition in re.findall(r"((?:Sc?[A-Za-z]|_)+)_(?:Sc?[A-Za-z]|_)*(?:p|Xc)", text):
                    yield from (f"$s{each}Mp" for each in re.findall(r"Sc?[A-Za-z]", composition))

    def searched(self) -> Iterator[str]:
        functions = re.split(r"\n\w+ <(.*)>:\n", output("llvm-objdump", "-d", "--no-show-raw-insn", self.path))
        bodies = list(zip(functions[1::2], functions[2::2], strict=True))
        # A body that several functions share gets the protocol from its callers.
        shared = [name for name, body in bodies if name.endswith("Tm") and SEARCHES.search(body)]
        for _, body in bodies:
            if SEARCHES.search(body) or any(name in body for name in shared):
                for address in re.findall(r"# 0x(\w+)", body):
                    if int(address, 16) in self.protocols:
                        yield self.protocols[int(address, 16)]

    def conditions(self) -> Iterator[tuple[str, str]]:
        for at, name in self.symbols:
            if re.fullmatch(r"\$s.*Mc", name):
                start = int(at, 16)
                flags = self.word(start + 12)
                first = start + 16 + (4 if flags & 0x40 else 0)
                for requirement in range(first, first + 12 * (flags >> 8 & 0xFF), 12):
                    if self.word(requirement) & 0x1F == 0:
                        yield self.protocol_at(start), self.protocol_at(requirement + 8)


def main(table_path: str, swiftc: str) -> None:
    table = Path(table_path).read_text()
    quiet, foundation = (set(re.findall(rf'^{kind}\("(.*?)"', table, re.M)) for kind in ("QUIET", "FOUNDATION"))
    implications = set(re.findall(r'^IMPLIES\("(.*?)", "(.*?)"', table, re.M))
    folder = Path(json.loads(output(swiftc, "-print-target-info"))["paths"]["runtimeLibraryPaths"][0])

    for path in sorted([*folder.glob("libswift*.so"), *folder.glob("libFoundation*.so")]):
        # Any use of Distributed keeps everything, and the other is not Swift code.
        if path.stem in ("libswiftDistributed", "libswiftRemoteMirror"):
            continue
        library = Library(path)
        allowed = foundation if "Foundation" in path.stem else set()
        # AnyHashable's own code is here.
        may_ask = allowed | {"$sSHMp"} if path.stem == "libswiftCore" else allowed
        for protocol in sorted({*library.existentials(), *library.searched()}):
            is_known = protocol not in quiet or protocol in may_ask
            print("expected" if is_known else "UNEXPECTED", path.stem, "asks for", protocol)
        for protocol, other in sorted(set(library.conditions())):
            is_known = protocol == other or other not in quiet - allowed or (protocol, other) in implications
            print("expected" if is_known else "UNEXPECTED", path.stem, protocol, "implies", other)


if __name__ == "__main__":
    main(*sys.argv[1:])
