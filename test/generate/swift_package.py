"""The modules of a Swift program. They are written in order, so whatever exists already can be used."""

from dice import Dice
from native_files import NativeFiles
from program import Program, random_options
from swift_imported import Imported

PRELUDE = """
nonisolated(unsafe) public var checksum = 0
@inline(never) public func note(_ place: Int, _ value: Int) -> Int {
  checksum = checksum &* 31 &+ place &+ value
  return (place &+ value) & 1023
}
@inline(never) public func hide<T>(_ value: T) -> T { value }
public struct Odd: Error { let n: Int }
public func check(_ n: Int) throws -> Int { if n % 2 == 1 { throw Odd(n: n) }; return n }
public func checkTyped(_ n: Int) throws(Odd) -> Int { if n % 3 == 1 { throw Odd(n: n) }; return n }
public final class Ledger { public var count = 0 }
nonisolated(unsafe) public let ledger = Ledger()
"""


class Package:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.modules: list[list[str]] = [[PRELUDE]]
        self._libraries = dice.pick((1, 1, 2))
        self.needs_full_lto = False
        self.imported = Imported(dice) if dice.chance(0.4) else None

    def advance(self, probability: float) -> None:
        """May go on to the next library."""
        if len(self.modules) < self._libraries and self.dice.chance(probability):
            self.modules.append([])

    def add(self, text: str) -> None:
        self.modules[-1].append(text)

    def block(self, header: str, lines: list[str]) -> None:
        self.add("\n  ".join([f"{header} {{", *lines]) + "\n}")

    def function(self, header: str, body: str) -> None:
        attribute = self.dice.pick(("", "", "@inline(never) ", "@inlinable "))
        self.add(f"{attribute}public func {header} {{\n{body}\n}}")

    def finish(self, main: list[str]) -> Program:
        dice = self.dice
        names = [*(f"Library{index}" for index in range(len(self.modules))), "main"]
        outside = dice.pick(names[:-1]) if dice.chance(0.2) else ""
        is_shared = outside == names[0] and dice.chance(0.5) and not dice.is_wasm
        is_thin = dice.pick((False, False, False, True)) and not self.needs_full_lto
        lto = "-lto=llvm-thin" if is_thin else "-lto=llvm-full"
        is_cxx = self.imported is not None and self.imported.is_cxx
        driver = "swiftc" + " -cxx-interoperability-mode=default" * is_cxx
        common = [driver, "-suppress-warnings -wmo -I.", dice.maybe(0.5, "-g")]
        native_files = NativeFiles(dice)
        files = self.imported.files() if self.imported else {}
        imports = ["Imported"] * bool(self.imported)
        # A shared library finds this code in the program.
        steps = self.imported.compile(native_files) if self.imported else []
        for name, text in zip(names, [*self.modules, main], strict=True):
            files[f"{name}.swift"] = "\n".join([*(f"import {each}" for each in imports), *text])
            imports.append(name)
            flags = [*common, dice.pick(("-O", "-O", "-O", "-O", "-Osize", "-Onone"))]
            if name != "main":
                flags += [f"-parse-as-library -emit-module-path {name}.swiftmodule", dice.maybe(0.7, "-disable-cmo")]
                flags.append(dice.maybe(0.1 * (not is_cxx), "-enable-library-evolution"))
            command = " ".join(filter(None, [*flags, f"-module-name {name} {name}.swift"]))
            if name != outside:
                steps.append((f"{command} {lto} -emit-bc -o {name}.bc", f"{name}.bc"))
            elif is_shared:
                library = native_files.shared_library(name)
                steps.append((f"{command} -emit-library -o {library}", library))
            else:
                # Swift 6.0's driver would write the module's own wrapper to the same file.
                command = command if dice.is_host else command.replace(" -g ", " ")
                steps.append(native_files.object_or_archive(f"{command} -c", name))
        link = [driver, "-O", lto, *(path if path.endswith(".bc") else f"-Xlinker {path}" for _, path in steps)]
        # With the static runtime, the driver does not find the libraries for C++.
        link += [dice.maybe(0.1 * (not is_shared and not is_cxx), "-static-stdlib"), "-Xlinker --gc-sections -lm"]
        link.append('-ld-path="$LINKER" -Xclang-linker -Wl,"$OPTIONS" -o "$OUTPUT"')
        return Program(files, [command for command, _ in steps], " ".join(filter(None, link)), random_options(dice))
