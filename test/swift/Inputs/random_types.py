"""random_types.py SEED COUNT: writes a Swift program that probes COUNT random concrete types.

The types go to main.swift, and the enums with many cases to Enums.swift. type-model.test has the other declarations.
"""

import random
import sys
from dataclasses import dataclass
from pathlib import Path

# Around these numbers a payload runs out of extra inhabitants, or a tag needs more room.
EMPTY_CASES = [0, 1, 2, 253, 254, 255, 256, 300]
MAX_VALUES = 3


@dataclass
class Type:
    name: str
    values: list[str]


LEAVES = [
    Type("Bool", ["false", "true"]),
    Type("Int8", ["0", "-1"]),
    Type("Int16", ["256", "-1"]),
    Type("Int32", ["0", "-1"]),
    Type("Int64", ["0", "Int64.min"]),
    Type("Float", ["0", "-1.5"]),
    Type("Double", ["0", "-2.25"]),
    Type("String", ['""', 'String(repeating: "long", count: 5)']),
    Type("Void", ["()"]),
    Type("UnsafeRawPointer", ["UnsafeRawPointer(bitPattern: 1)!"]),
    Type("Range<Int16>", ["Range<Int16>(uncheckedBounds: (-1, 7))"]),
    Type("Logged", ["Logged(1)", "Logged(2)"]),
    Type("Empty", ["Empty()"]),
    Type("Padded", ["Padded(wide: -1, flag: true)"]),
    Type("Owner", ["Owner(tag: -1, object: Logged(3))"]),
    Type("Color", ["Color.red", "Color.blue"]),
    Type("Packed", ["Packed.object(Logged(4))", "Packed.flag(true)", "Packed.nothing"]),
    Type("Any", ["Int8(5)", "Owner(tag: 1, object: Logged(5))"]),
    Type("AnyObject", ["Logged(6)"]),
    Type("(any Marker)", ["Empty()", "Logged(7)"]),
    Type("(any Bound)", ["Logged(8)"]),
    Type("(any Error)", ["Color.green"]),
]


def shapes(rng: random.Random) -> list[Type]:
    """In a name, {A} and {B} are the arguments. In a value, {T} is the type, and {a} and {b} are its parts."""
    count = rng.choice(EMPTY_CASES)
    empty = [f"{{T}}.e{case}" for case in sorted({0, count - 1})] if count else []
    return [
        Type("Optional<{A}>", ["{T}.some({a})", "{T}.none"]),
        Type("Optional<Optional<{A}>>", ["{T}.some(.some({a}))", "{T}.some(.none)", "{T}.none"]),
        Type("({A}, {B})", ["({a}, {b})"]),
        Type("(x: {A}, Bool, z: {B})", ["(x: {a}, true, z: {b})"]),
        Type("Pair<{A}, {B}>", ["{T}({a}, {b})"]),
        Type("Outer<{A}>.Inner<{B}>", ["{T}({a}, {b})"]),
        Type("Private<{A}>", ["{T}(value: {a})"]),
        Type("Phantom<{A}>", ["{T}()"]),
        Type("Cell<{A}, {B}>", ["{T}({a}, {b})"]),
        Type(f"Single{count}<{{A}}>", ["{T}.first({a})", *empty]),
        Type(f"Multi{count}<{{A}}, {{B}}>", ["{T}.first({a})", "{T}.second({b})", *empty]),
        Type("Chain<{A}>", ["{T}.last({a})", "{T}.link({a}, .end)", "{T}.end"]),
        Type("Result<{A}, Color>", ["{T}.success({a})", "{T}.failure(.blue)"]),
        Type("Array<{A}>", ["[{a}]", "[]"]),
        Type("Dictionary<Int8, {A}>", ["[1: {a}]"]),
        Type("UnsafePointer<{A}>", ["{T}(bitPattern: 4096)!"]),
    ]


def random_type(rng: random.Random, depth: int) -> Type:
    if depth == 0:
        return rng.choice(LEAVES)
    shape = rng.choice(shapes(rng))
    first, second = random_type(rng, depth - 1), random_type(rng, rng.randrange(depth))
    name = shape.name.format(A=first.name, B=second.name)

    def value_of(part: Type) -> str:
        return f"({rng.choice(part.values)} as {part.name})"

    forms = rng.sample(shape.values, min(len(shape.values), MAX_VALUES))
    return Type(name, [form.format(T=name, a=value_of(first), b=value_of(second)) for form in forms])


def enums() -> str:
    lines = []
    for count in EMPTY_CASES:
        empty = "".join(f", e{case}" for case in range(count))
        lines.append(f"public enum Single{count}<A> {{ case first(A){empty} }}")
        lines.append(f"public enum Multi{count}<A, B> {{ case first(A), second(B){empty} }}")
    return "\n".join(lines) + "\n"


def program(rng: random.Random, count: int) -> str:
    types: dict[str, Type] = {}
    while len(types) < count:
        made = random_type(rng, rng.choice([0, 1, 1, 2, 2, 3]))
        types[made.name] = made
    lines = ["import Lib", "private struct Private<A> { var flag = true, value: A, tail = Int8(-1) }"]
    for index, each in enumerate(types.values()):
        other = rng.choice(LEAVES)
        lines.append(f"@inline(never) func run{index}() {{")
        lines.append(f"  let other: {other.name} = {rng.choice(other.values)}")
        lines.append(f"  let values: [{each.name}] = [{', '.join(each.values)}]")
        lines.append("  for value in values { check(value, other) }")
        lines.append("}")
    lines += [f"for _ in 0..<CommandLine.argc {{ run{index}() }}" for index in range(count)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    seed, count = map(int, sys.argv[1:])
    Path("Enums.swift").write_text(enums())
    Path("main.swift").write_text(program(random.Random(seed), count))
