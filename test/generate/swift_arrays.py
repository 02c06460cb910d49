"""Loops over generic arrays, whose counts, bounds checks and uniqueness checks xlto moves or does in line."""

from swift_package import Package

# A type, an element made of `i`, and a number made of the element `x`.
ELEMENTS = (
    ("Int", "i &* 7 % 11", "x"),
    ("String", 'String(repeating: "ab", count: i * 5 % 13)', "x.count"),
    ("[Int]", "Array(0..<i % 4)", "x.count"),
    ("(first: Int, rest: String)", '(i % 5, "\\(i)")', "x.first &+ x.rest.count"),
    ("Any", "i % 2 == 0 ? i as Any : [i]", "x as? Int ?? 1"),
)

# Each is one turn of a loop over `k`, and stays within `all`. `kept` may share its storage.
STEPS = (
    "all.swapAt(k, (k &* round) % count)",
    "all[k] = kept[count - 1 - k]",
    "if k % 5 == round { kept = all }",
    "all.append(all[k]); all.remove(at: k)",
    "for j in 0..<k { sum &+= weigh(all[j]) &* weigh(kept[k - j]) }",
    "for j in 0..<count / 2 where weigh(all[2 * j]) > round { sum &+= j }",
    "let pair = (left: all[k], right: kept[k]) as Any; sum &+= pair is (up: T, down: T) ? 1 : 2",
    'switch all[k] as? String ?? String(k) { case String(round), "abab": sum &+= 1; case "": sum ^= 2; default: () }',
    "if let x = kept[k] as Any as? U { sum &+= String(describing: x).count }",
)


def add_array_loops(package: Package) -> list[str]:
    """Returns statements for `main`."""
    dice = package.dice
    name = dice.name("shuffle")
    body = "\n".join(f"    for k in 0..<count {{ {step} }}" for step in dice.some(STEPS, 2, 4))
    package.function(
        f"{name}<T, U>(_ start: [T], _: U.Type, _ weigh: (T) -> Int) -> Int",
        f"  var all = start, kept = start, sum = 0\n  let count = start.count\n"
        f"  for round in 0..<hide(4) {{\n{body}\n  }}\n"
        "  return (all + kept + start).reduce(sum) { $0 &* 3 &+ weigh($1) }",
    )
    return [
        f"print({name}((0..<{dice.between(0, 9)}).map {{ (i: Int) -> {kind} in {make} }},"
        f" ({dice.pick(ELEMENTS)[0]}).self) {{ x in {weight} }})"
        for kind, make, weight in dice.some(ELEMENTS, 1, 3)
    ]
