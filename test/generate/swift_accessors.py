"""Swift properties whose accessors are coroutines, and which lend storage of different kinds."""

from swift_package import Package

# Each is the body of a `_modify`.
LENDERS = (
    "var copy = stored; defer { stored = copy &+ 1 }; yield &copy",
    "var all = [stored, NUMBER]; yield &all[0]; stored = all[0] &+ all[1]",
    "let cell = UnsafeMutablePointer<Int>.allocate(capacity: 1); cell.initialize(to: stored)\n"
    "yield &cell.pointee; stored = cell.pointee; cell.deallocate()",
)
# Not for a struct: swiftc says that the accessor does not capture `self`, and the reference's LTO then loses the write.
CLASS_LENDER = "yield &stored"
C_LENDER = (
    "let block = malloc(8 + NUMBER / 4)!, cell = block.initializeMemory(as: Int.self, to: stored)\n"
    "yield &cell.pointee\n"
    "let room = Int(malloc_usable_size(block)), isFitting = room >= 8 + NUMBER / 4 && room < 1000\n"
    "stored = cell.pointee &+ (isFitting ? 0 : 1); free(block)"
)


def add_accessors(package: Package) -> list[str]:
    """Returns statements that use them."""
    dice = package.dice
    # The reference's ThinLTO aborts on many such accessors.
    package.needs_full_lto = True
    name, user = dice.name("Lender"), dice.name("borrow")
    properties = [dice.name("lent") for _ in dice.times(1, 3)]
    form = dice.pick(("struct", "class", "final class"))
    lenders = LENDERS + (CLASS_LENDER,) * (form != "struct") + (C_LENDER,) * 3 * bool(package.imported)
    members = ["public var stored = 0", "public init() {}"]
    for each in properties:
        body = dice.pick(lenders).replace("NUMBER", str(dice.number()))
        members.append(f"public var {each}: Int {{ _read {{ yield stored }} _modify {{\n{body}\n}} }}")
    package.block(f"public {form} {name}", members)
    package.advance(0.5)
    changes = "; ".join(f"lender.{each} &+= note(i, lender.{dice.pick(properties)})" for each in properties)
    body = f"var lender = {name}()\nfor i in 0..<hide(4) {{ {changes} }}\nreturn lender.stored"
    if dice.chance(0.5):
        # There the compiler cannot see into the accessors.
        return [f"print({{ () -> Int in {body} }}())"]
    package.function(f"{user}() -> Int", body)
    return [f"print({user}())"]
