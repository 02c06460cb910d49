"""Async Swift functions whose values outnumber the registers, and live across calls, loops and awaits."""

from collections.abc import Callable

from swift_package import Package

# For each type: a value made from `#`, and a number made from `#`.
VALUES = {
    "Int": ("#", "#"),
    "Double": ("Double(# & 1023)", "Int(#)"),
    "String": ("String(#)", "#.utf8.count"),
    "[Int]": ("[#, 1]", "#[0]"),
    "(Int, Int8)": ("(#, Int8(3))", "#.0"),
    "Int?": ("Optional(#)", "(# ?? 0)"),
}

# Each waits for the number `#`.
SUSPENSIONS = (
    "await pause(#)",
    "await hide(pause as (Int) async -> Int)(#)",
    "await Worker().echo(#)",
    "(try? await checkLater(#)) ?? 1",
    "await Task { [n = #] in n }.value",
    "await withCheckedContinuation { [n = #] in $0.resume(returning: n) }",
)

DECLARATIONS = """
public func pause<T>(_ value: T) async -> T { await Task.yield(); return value }
public func checkLater(_ n: Int) async throws(Odd) -> Int { try checkTyped(await pause(n)) }
public actor Worker { public init() {}; public func echo(_ n: Int) -> Int { n } }"""


class AsyncFunctions:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.dice = dice = package.dice
        self._kinds = ["Int"] * 6 + dice.some(VALUES, 0, 2)
        self._suspensions = dice.some(SUSPENSIONS, 1, 3)
        # Each with the types of its parameters.
        self._made: list[tuple[str, list[str]]] = []

    def add(self, number: Callable[[], str]) -> str:
        """Returns a call of a new function. `number` gives expressions that reach the rest of the program."""
        dice = self.dice
        if not self._made:
            self.package.add(DECLARATIONS)
        name = dice.name("later")
        live = {dice.name("given"): dice.pick(self._kinds) for _ in range(dice.pick((1, 1, 2, 4, 9)))}
        parameters, kinds = ", ".join(f"_ {each}: {kind}" for each, kind in live.items()), list(live.values())
        lines = ["var sum = 0"]
        for _ in dice.times(1, 3):
            fresh = {dice.name("local"): dice.pick(self._kinds) for _ in dice.times(1, 10)}
            for local, kind in fresh.items():
                value = f"note({dice.number()}, {number() if dice.chance(0.1) else self._read(live)})"
                lines.append(f"let {local}: {kind} = {VALUES[kind][0].replace('#', value)}")
                live[local] = kind
            lines.append(self._work(live, fresh))
        self.package.function(f"{name}({parameters}) async -> Int", "\n".join([*lines, "return sum"]))
        self._made.append((name, kinds))
        return self._call(name, kinds, lambda: f"hide({dice.number()})")

    def _call(self, name: str, kinds: list[str], number: Callable[[], str]) -> str:
        return f"await {name}({', '.join(VALUES[kind][0].replace('#', number()) for kind in kinds)})"

    def _read(self, live: dict[str, str]) -> str:
        name = self.dice.pick(list(live))
        return VALUES[live[name]][1].replace("#", name)

    def _work(self, live: dict[str, str], fresh: dict[str, str]) -> str:
        dice = self.dice
        numbers = [VALUES[kind][1].replace("#", name) for name, kind in fresh.items()]
        numbers += [self._read(live) for _ in dice.times(0, 4)]
        lines = [f"sum = note(sum, {each})" for each in numbers]
        for _ in range(dice.pick((0, 0, 1, 2))):
            if self._made and dice.chance(0.2):
                waiting = self._call(*dice.pick(self._made), lambda: self._read(live))
            else:
                waiting = dice.pick(self._suspensions).replace("#", self._read(live))
            lines.insert(dice.between(0, len(lines)), f"sum &+= {waiting}")
        header = dice.pick(("do", "if sum % 4 != 1", "for _ in 0..<hide(3)", "for _ in 0..<hide(3)"))
        return "\n  ".join([f"{header} {{", *lines]) + "\n}"
