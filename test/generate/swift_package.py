"""The modules of a Swift program. They are written in order, so whatever exists already can be used."""

from dice import Dice
from program import Program, random_options

PRELUDE = """
nonisolated(unsafe) public var checksum = 0
@inline(never) public func note(_ place: Int, _ value: Int) -> Int {
  checksum = checksum &* 31 &+ place &+ value
  return (place &+ value) & 1023
}
@inline(never) public func hide<T>(_ value: T) -> T { value }
public struct Odd: Error { let n: Int }
public func check(_ n: Int) throws -> Int { if n % 2 == 1 { throw Odd(n: n) }; return n }
"""


class Package:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.modules: list[list[str]] = [[PRELUDE]]
        self._libraries = dice.pick((1, 1, 2))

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
        outside = dice.pick(names[:-1]) if dice.chance(0.15) else ""
        is_shared = outside == names[0] and dice.chance(0.5)
        lto = f"-lto=llvm-{dice.pick(('full', 'full', 'full', 'thin'))}"
        files, commands, inputs = {}, [], []
        for index, (name, text) in enumerate(zip(names, [*self.modules, main], strict=True)):
            files[f"{name}.swift"] = "\n".join([*(f"import {each}" for each in names[:index]), *text])
            flags = ["swiftc -suppress-warnings -wmo -I.", dice.pick(("-O", "-O", "-O", "-O", "-Osize", "-Onone"))]
            if name != "main":
                flags += ["-parse-as-library -emit-module", dice.maybe(0.7, "-disable-cmo")]
                flags.append(dice.maybe(0.1, "-enable-library-evolution"))
            if name != outside:
                form, output = f"{lto} -emit-bc", f"{name}.bc"
            else:
                form, output = ("-emit-library", f"./lib{name}.so") if is_shared else ("-c", f"{name}.o")
            commands.append(" ".join(filter(None, [*flags, form, f"-module-name {name} {name}.swift -o {output}"])))
            inputs += ["-Xlinker", output] if name == outside else [output]
        link = [
            "swiftc -O",
            lto,
            *inputs,
            dice.maybe(0.1 * (not is_shared), "-static-stdlib"),
            "-Xlinker --gc-sections -lm",
        ]
        link.append('-ld-path="$LINKER" -Xclang-linker -Wl,"$OPTIONS" -o "$OUTPUT"')
        return Program(files, commands, " ".join(filter(None, link)), random_options(dice))
