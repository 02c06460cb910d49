"""Types that the C ABI passes in different ways. Each is made from a number, and gives one back."""

from dataclasses import dataclass

from dice import Dice

# For each type: its definition, a value made from `n`, and a number made from `v`.
VALUES = {
    "Int": ("unsigned", "n", "v"),
    "Long": ("unsigned long", "n * 4294967311ul", "(unsigned)(v >> 7)"),
    "Byte": ("unsigned char", "(unsigned char)n", "v"),
    "Flag": ("bool", "n % 2 == 0", "v"),
    "Wide": ("WIDEST", "(Wide)n << 60", "(unsigned)(v >> 61)"),
    "Float": ("float", "(float)(n % 999)", "(unsigned)v"),
    "Double": ("double", "(double)n", "(unsigned)(v / 2)"),
    "Extended": ("long double", "(long double)n", "(unsigned)(v / 3)"),
    "Text": ("const char *", '&"dispatch"[n % 8]', "(unsigned)*v"),
    "Pair": ("struct { unsigned a, b; }", "{n, n + 1}", "v.a ^ v.b * 3"),
    "Point": ("struct { float x, y; }", "{(float)(n % 99), 2}", "(unsigned)(v.x + v.y)"),
    "Mixed": ("struct { const char *a; double b; }", '{"mixed", (double)(n % 99)}', "*v.a + (unsigned)v.b"),
    "Big": ("struct { unsigned long a[4]; }", "{{n, 1, 2, n + 3ul}}", "(unsigned)(v.a[0] + v.a[3])"),
}

WIDEST = """
#ifdef __SIZEOF_INT128__
#define WIDEST unsigned __int128
#else
#define WIDEST unsigned long long
#endif
"""

DEFINITIONS = WIDEST + "\n".join(
    f"typedef {definition} {name};\n"
    f"static inline {name} to{name}(unsigned n) {{ {name} v = {value}; return v; }}\n"
    f"static inline unsigned from{name}({name} v) {{ return {number}; }}"
    for name, (definition, value, number) in VALUES.items()
)


@dataclass(frozen=True)
class Signature:
    result: str
    parameters: tuple[str, ...]

    def declare(self, *first: str) -> str:
        return ", ".join([*first, *(f"{kind} p{index}" for index, kind in enumerate(self.parameters))]) or "void"

    def arguments(self, number: str, *first: str) -> str:
        return ", ".join([*first, *(f"to{kind}({number})" for kind in self.parameters)])

    def digest(self) -> str:
        """A number that depends on every parameter."""
        return " + ".join(f"from{kind}(p{index})" for index, kind in enumerate(self.parameters)) or "0u"

    def give(self, number: str) -> str:
        return "" if self.result == "void" else f"return to{self.result}({number});"

    def take(self, call: str) -> str:
        return f"({call}, 0u)" if self.result == "void" else f"from{self.result}({call})"


def random_signature(dice: Dice) -> Signature:
    kinds = [*VALUES, *["Int"] * 8]
    return Signature(dice.pick([*kinds, "void", "void"]), tuple(dice.pick(kinds) for _ in dice.times(0, 2)))
