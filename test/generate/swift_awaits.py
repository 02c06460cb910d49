"""Generic async functions that await one another in loops, which xlto joins, inlines and splits again."""

from swift_package import Package

# For each type: a value made from `#`.
TALLIES = {
    "Light": "Light(n: #)",
    "Named": "Named(n: #)",
    "Bulky": "Bulky(n: #)",
    "Shared": "Shared(n: #)",
}

DECLARATIONS = """
public protocol Tally: Sendable {
  var n: Int { get }
  mutating func bump(_ by: Int)
  func weigh(_ by: Int) async -> Int
}
extension Tally { public func weigh(_ by: Int) async -> Int { note(n, by) } }
public struct Light: Tally {
  public var n: Int
  public init(n: Int) { self.n = n }
  public mutating func bump(_ by: Int) { n &+= by }
}
public struct Named: Tally {
  var name: String
  public var n: Int { name.utf8.count }
  public init(n: Int) { name = String(repeating: "n", count: n & 31) }
  public mutating func bump(_ by: Int) { name = String(repeating: "b", count: (n &+ by) & 31) }
  public func weigh(_ by: Int) async -> Int { await Task.yield(); return note(n, by) }
}
public struct Bulky: Tally {
  var rows = (SIMD16<Int>(), SIMD16<Int>(), 0.5)
  public var n: Int { rows.0[3] &+ rows.1[9] }
  public init(n: Int) { rows.1[9] = n }
  public mutating func bump(_ by: Int) { rows.0[3] &+= by }
}
public final class Shared: Tally, @unchecked Sendable {
  public var n: Int
  public init(n: Int) { self.n = n }
  public func bump(_ by: Int) { n &+= by }
  public func weigh(_ by: Int) async -> Int { await keeper.keep(n &+ by) }
}
public actor Keeper {
  var kept = 0
  public func keep(_ n: Int) -> Int { preconditionIsolated(); kept = (kept &+ n) & 1023; return kept }
  public func twice(_ n: Int) async -> Int { await again(n) &+ again(n &+ 1) }
  func again(_ n: Int) async -> Int { keep(n) }
}
public let keeper = Keeper()
@MainActor public func onMain(_ n: Int) -> Int { MainActor.preconditionIsolated(); return note(1, n) }
public enum Scope { @TaskLocal public static var depth = 0 }
public func nudge<T: Tally>(_ x: inout T, _ by: Int) async { x.bump(await x.weigh(by)) }
public func accrue(_ total: inout Int, _ by: Int) async { total &+= by; await Task.yield(); total &+= 1 }
public func applying<T>(_ x: T, _ f: (T) async throws -> Int) async rethrows -> Int { try await f(x) &+ f(x) }
public func failing(_ n: Int) async throws(Odd) -> Int { try checkTyped(n) }
public func staying(_ n: Int, on actor: isolated (any Actor)? = #isolation) async -> Int { note(2, n) }
public struct Repeats<T: Tally>: AsyncSequence, AsyncIteratorProtocol {
  var x: T, left: Int
  let step: (T) async throws -> Int
  public init(_ x: T, _ left: Int, _ step: @escaping (T) async throws -> Int) {
    (self.x, self.left, self.step) = (x, left, step)
  }
  public mutating func next() async throws -> Int? {
    if left == 0 { return nil }
    left -= 1
    x.bump(left)
    return try await step(x)
  }
  public func makeAsyncIterator() -> Self { self }
}"""

# Each may use the variables `x`, of a generic type, and `sum`. `@` awaits an earlier function.
STEPS = (
    "sum = await x.weigh(sum)",
    "await nudge(&x, sum)",
    "await accrue(&sum, x.n)",
    "sum &+= try @",
    "sum &+= (try? @) ?? 7",
    "do { sum &+= try await failing(sum) } catch { sum &+= 5 }",
    "sum &+= try check(sum & 0x3e | (sum % 61 == 0 ? 1 : 0))",
    "sum &+= try await applying(x) { x in try @ }",
    "sum = await applying(sum) { total in x.bump(total); return x.n }",
    "for try await n in Repeats(x, 2, { x in try @ }) { sum &+= n }",
    "for try await n in Repeats(x, 3, { await $0.weigh(1) }).map({ $0 &+ 1 }) where n % 3 != 0 { sum &+= n }",
    "var some: any Tally = x; await nudge(&some, 1); some = Light(n: some.n); sum &+= await some.weigh(2)",
    "let before = x; await nudge(&x, 3); sum &+= before.n &- x.n",
    "var pair = (sum, x.n); await accrue(&pair.1, 2); sum &+= withUnsafeBytes(of: pair) { Int($0[8]) }",
    "defer { x.bump(1) }; if await x.weigh(1) % 5 == 0 { return sum }",
    "sum &+= await keeper.keep(sum) &+ keeper.twice(x.n)",
    "sum &+= await onMain(sum)",
    "sum &+= await staying(sum)",
    "await Task.yield()",
    "sum &+= try await Scope.$depth.withValue(sum & 7) { try @ &+ Scope.depth }",
    "sum &+= await withTaskCancellationHandler { await x.weigh(Task.isCancelled ? 1 : 2) } onCancel: {}",
    "async let other = { [x] in await x.weigh(4) }(); sum &+= await other",
    "sum &+= await withUnsafeContinuation { $0.resume(returning: x.n) }",
    "if depth > 0 { sum &+= try await SELF(x, depth - 1) }",
)
# With this in a program, every hop stays.
PREFERENCE = "sum &+= try await withTaskExecutorPreference(globalConcurrentExecutor) { try @ }"


class Awaits:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.dice = dice = package.dice
        self._steps = [*dice.some(STEPS, 4, 9), "sum &+= try @", *[PREFERENCE] * dice.chance(0.1)]
        self._made: list[str] = []

    def add(self) -> list[str]:
        """Returns statements that call a new chain of functions."""
        dice = self.dice
        if not self._made:
            self.package.add(DECLARATIONS)
        chain: list[str] = []
        for _ in dice.times(2, 4):
            self.package.advance(0.3)
            chain.append(self._function(chain))
        self._made += chain
        values = [each.replace("#", f"{dice.number()} + i") for each in dice.some(TALLIES.values(), 1, 2)]
        loops = [f"for i in 0..<hide(4) {{ print((try? await {chain[-1]}({each}, 1)) ?? -1) }}" for each in values]
        return [dice.pick((each, f"await Task.detached {{ {each} }}.value")) for each in loops]

    def _function(self, earlier: list[str]) -> str:
        dice = self.dice
        name = dice.name("chain")
        lines = ["var x = given, sum = depth"]
        for _ in dice.times(1, 3):
            callee = f"await {dice.pick(earlier)}(x, 0)" if earlier else "await x.weigh(5)"
            step = dice.pick(self._steps).replace("@", callee).replace("SELF", name)
            header = dice.pick(("do", "do", "if sum % 4 != 1", "for _ in 0..<2", "for _ in 0..<hide(2)"))
            lines.append(f"{header} {{ {step} }}")
        attribute = dice.maybe(0.1, "@MainActor ")
        header = f"{name}<T: Tally>(_ given: T, _ depth: Int) async throws -> Int"
        body = "\n".join([*lines, "return note(sum, x.n)"])
        if attribute:
            self.package.add(f"{attribute}public func {header} {{\n{body}\n}}")
        else:
            self.package.function(header, body)
        return name
