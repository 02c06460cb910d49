"""Generic arithmetic, which xlto copies for each type with the standard library's own bodies."""

import re

from dice import Dice
from swift_package import Package

INTEGERS = (
    "Int",
    "UInt",
    "Int8",
    "UInt8",
    "Int16",
    "UInt16",
    "Int32",
    "UInt32",
    "Int64",
    "UInt64",
    "Int128",
    "UInt128",
)
FLOATS = ("Float", "Double", "Double", "Float80", "Float16")

# None of these traps. `A` and `B` are expressions of type `T`, and `U` is a second integer type.
INTEGER_STEPS = (
    "A &+ B",
    "A &- B",
    "A &* B",
    "A ^ B",
    "A | ~B",
    "A >> (B % 70)",
    "A << U(truncatingIfNeeded: B & 15)",
    "A &<< B",
    "A &>> B",
    "A / (B & 63 | 1)",
    "A % (B & 63 | 1)",
    "A.dividedReportingOverflow(by: B).partialValue",
    "A.multipliedFullWidth(by: B).high",
    "A.addingReportingOverflow(B).overflow ? T.max : B",
    "A.byteSwapped",
    "A.signum() &+ B",
    "max(A, B)",
    "T(A.leadingZeroBitCount / 2) &+ T(B.nonzeroBitCount / 2)",
    "T(truncatingIfNeeded: A.magnitude)",
    "T(truncatingIfNeeded: U(clamping: A))",
    "T(clamping: U(truncatingIfNeeded: A))",
    "T(exactly: U(truncatingIfNeeded: A)) ?? B",
    "A < U(truncatingIfNeeded: B) ? A : T.min",
    "T(exactly: Double(A) / 2) ?? B",
    "T(String(A, radix: 7), radix: 9) ?? B",
    "T(truncatingIfNeeded: A.words.reduce(0, ^))",
    "stride(from: A & 7, to: 40, by: 9).reduce(B, &+)",
    "(0...(A & 3)).reversed().reduce(B) { $0 &* 3 &+ $1 }",
)
FLOAT_STEPS = (
    "A + B",
    "A * B - 0.25",
    "A / B",
    "-A",
    "A.magnitude.squareRoot()",
    "A.rounded(.toNearestOrEven)",
    "A.rounded(.down)",
    "A.truncatingRemainder(dividingBy: B)",
    "A.addingProduct(B, 1.5)",
    "A.nextUp",
    "A.ulp + B.significand",
    "T.minimum(A, B)",
    "A < B ? A : T.pi",
    "A.isFinite ? B : T.leastNonzeroMagnitude",
    "T(Float(A))",
    "T(U(exactly: A.rounded()) ?? 3)",
    "T(signOf: -1, magnitudeOf: A)",
    "T(A.exponentBitPattern) + B",
)


def steps(dice: Dice, templates: tuple[str, ...]) -> str:
    """One operation to a statement, as long expressions of operators are slow to type-check."""
    lines = []
    for _ in dice.times(2, 6):
        first, second = dice.some("abc", 2, 2)
        step = re.sub(r"\bB\b", second, re.sub(r"\bA\b", first, dice.pick(templates)))
        lines.append(f"    {dice.pick('abc')} = {step}")
    return "\n".join(lines)


def add_arithmetic(package: Package) -> list[str]:
    """Returns statements for `main`."""
    dice = package.dice
    name, is_integer = dice.name("compute"), dice.chance(0.65)
    if is_integer:
        bound, kinds, body = "FixedWidthInteger", list(INTEGERS), steps(dice, INTEGER_STEPS)
        fresh, digest = "T(truncatingIfNeeded: Int64(round) &* 0x1234_5679_9abc_def1)", "Int(truncatingIfNeeded: a ^ b)"
    else:
        floats = [each for each in FLOATS if each != "Float80" or dice.is_host]
        bound, kinds, body = "BinaryFloatingPoint", floats, steps(dice, FLOAT_STEPS)
        fresh, digest = "T(round - 9) / 7", "a.isNaN ? 1 : Int(truncatingIfNeeded: a.significandBitPattern)"
    package.function(
        f"{name}<T: {bound}, U: FixedWidthInteger>(_ start: T, _: U.Type, _ rounds: Int) -> T",
        f"  var a = start, b = start, c = start\n  for round in 0..<rounds {{\n    c = {fresh}\n{body}\n"
        f"    _ = note(1, {digest})\n  }}\n  return a",
    )
    return [
        f"print({name}({kind}({dice.between(0, 127)}), {dice.pick(INTEGERS)}.self, {dice.between(1, 40)}))"
        for kind in dice.some(kinds, 1, 3)
    ]
