"""Swift programs of protocols, generics, closures, casts and reflection, in which much is never called."""

from collections.abc import Callable

from dice import Dice
from program import Program
from swift_accessors import add_accessors
from swift_arrays import add_array_loops
from swift_async import AsyncFunctions
from swift_awaits import Awaits
from swift_numbers import add_arithmetic
from swift_package import Package
from swift_routes import Routes
from swift_types import Protocol, Types

CLOSURE = "((Int) -> Int)"

# Each makes a closure of the closures `f` and `g`.
COMBINATORS = (
    "return { f(g($0)) }",
    "return { $0 % 2 == 0 ? f($0) : g($0) }",
    "var count = 0; return { count += 1; return count % 3 == 0 ? g($0) : f($0 &+ count) }",
    "var now = f, next = g; return { n in defer { swap(&now, &next) }; return now(n) }",
    "var known: [Int: Int] = [:]; return { n in let r = known[n] ?? f(n); known[n] = r; return r }",
    "return { n in [f, g].reduce(n) { $1($0) } }",
    "return { n in (0..<3).map(f).sorted { g($0) < g($1) }[1] &+ n }",
    "func again(_ n: Int) -> Int { n & 3 == 0 ? f(n) : g(again(n &- 1)) }; return again",
    "return { n in (try? check(f(n))).map(g) ?? n }",
)

# Closures from a number to another type, and back.
DETOURS = (
    ("{ (n: Int) in n &+ 1 }", "{ (n: Int) in n / 2 }"),
    ("{ (n: Int) in String(n) }", "{ (text: String) in text.count }"),
    ("{ (n: Int) in n % 3 == 0 ? nil : [n] }", "{ (all: [Int]?) in all?.first ?? 0 }"),
)

# Each shows something of `x`, of a generic type `T`. Only the runtime can tell what it conforms to.
OBSERVERS = (
    "print(x)",
    'print("\\(x) \\(T.self)")',
    "debugPrint(x)",
    "dump(x)",
    'print(Mirror(reflecting: x).children.map { $0.label ?? "_" })',
    "print(x is any Hashable, x is any Error, x is any Sequence)",
    "print((x as? AnyHashable).map { Set([$0, $0, 1]).count } ?? 0)",
    "print((x as? any CustomStringConvertible)?.description.count ?? 0)",
    "print((x as? any Sequence<Int>)?.reduce(0, &+) ?? 0)",
    "print(T.self is any Equatable.Type, MemoryLayout<T>.stride)",
    "print((x as? [Any])?.count ?? 0, type(of: x as Any))",
)

# A conflicting access to a variable ends the program, which is to keep what it printed.
CATCH_ABORT = "import Glibc\nsignal(SIGABRT) { _ in fflush(nil); _exit(3) }"


class Writer:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.package = Package(dice)
        self.types = Types(self.package)
        self.routes = Routes(self.package)
        self.async_functions = AsyncFunctions(self.package)
        self.observers = dice.some(OBSERVERS, 1, 2)

    def write(self) -> Program:
        dice = self.dice
        common: list[Callable[[], list[str]]] = [self.call_existential, self.call_generic, self.call_closure]
        rare = [self.call_class, self.cast, self.observe, self.call_async, self.compute, self.borrow, self.shuffle]
        actions = [*dice.some(common, 1, 3), *dice.some(rare, 1, 3), *[self.await_under_pressure] * dice.chance(0.3)]
        actions += [Awaits(self.package).add] * 2 if dice.chance(0.35) else []
        statements = []
        for _ in dice.times(4, 9):
            self.package.advance(0.3)
            statements += [f"{line}; print(checksum)" for line in dice.pick(actions)() if dice.chance(0.9)]
        # The runtime reports a conflict with a backtrace, and can crash on async frames.
        if self.types.reads_ledger and not dice.is_wasm and not any("await" in each for each in statements):
            statements += [CATCH_ABORT, *(self.call_during_access() for _ in dice.times(1, 3))]
        return self.package.finish([*statements, "print(checksum)"])

    def shuffle(self) -> list[str]:
        return add_array_loops(self.package)

    def borrow(self) -> list[str]:
        return add_accessors(self.package)

    def await_under_pressure(self) -> list[str]:
        def number() -> str:
            protocol = self.protocol()
            return self.types.use(protocol, self.existential(protocol, 0))

        return [f"print({self.async_functions.add(number)})" for _ in self.dice.times(1, 3)]

    def call_during_access(self) -> str:
        """Aborts if the method reads the ledger."""
        dice = self.dice
        classes = [each for each in self.types.nominals if each.overridable]
        if classes and dice.chance(0.7):
            view = dice.pick(classes)
            kind, use = view.name, dice.pick(view.overridable).use("x")
            values = [each.value for each in classes if view in each.lineage]
        else:
            protocol = self.protocol()
            kind, use = f"any {protocol.name}", self.types.use(protocol, "x")
            values = [self.types.value(protocol) for _ in dice.times(1, 2)]
        name = dice.name("update")
        body = f"for x in all {{ place &+= 1; place &+= {use} }}"
        self.package.function(f"{name}(_ place: inout Int, _ all: [{kind}])", body)
        return f"{name}(&ledger.count, [{', '.join(values)}]); print(ledger.count)"

    def compute(self) -> list[str]:
        return add_arithmetic(self.package)

    def protocol(self) -> Protocol:
        return self.dice.pick(self.types.protocols)

    def existential(self, protocol: Protocol, depth: int = 2) -> str:
        kind = f"any {protocol.name}"
        if depth and self.dice.chance(0.4):
            return self.routes.through(kind, self.existential(protocol, depth - 1), self.existential(protocol, 0))
        name = self.dice.name("make")
        self.package.function(f"{name}() -> {kind}", self.types.value(protocol))
        return f"{name}()"

    def looped(self, number: str) -> str:
        """xlto spends its budget on what runs in loops."""
        if self.dice.chance(0.3):
            return f"return {number}"
        return f"var sum = 0\nfor i in 0..<hide(5) {{ sum &+= i; sum &+= {number} }}\nreturn sum"

    def call_existential(self) -> list[str]:
        protocol, name = self.protocol(), self.dice.name("use")
        self.package.function(f"{name}(_ x: any {protocol.name}) -> Int", self.looped(self.types.use(protocol, "x")))
        return [f"print({name}({self.existential(protocol)}))" for _ in self.dice.times(1, 3)]

    def call_generic(self) -> list[str]:
        dice = self.dice
        protocol, name = self.protocol(), dice.name("use")
        use = self.types.use(protocol, "x")
        bodies = [
            self.looped(use),
            f"return Array(repeating: x, count: 3).map {{ x in {use} }}.reduce(0, &+)",
            f"let later = hide({{ {use} }}); {self.looped('later()')}",
        ]
        for wrapper in self.types.wrappers:
            if wrapper.protocol is protocol:
                bodies.append(f"return depth == 0 ? {use} : {name}({wrapper.name}(x), depth - 1)")
        self.package.function(f"{name}<T: {protocol.name}>(_ x: T, _ depth: Int) -> Int", dice.pick(bodies))
        makers: list[Callable[[Protocol], str]] = [self.types.value] * 2 + [lambda each: self.existential(each, 0)]
        return [f"print({name}({dice.pick(makers)(protocol)}, {dice.between(0, 3)}))" for _ in dice.times(1, 3)]

    def call_class(self) -> list[str]:
        dice = self.dice
        classes = [each for each in self.types.nominals if each.overridable]
        if not classes:
            return []
        view, name = dice.pick(classes), dice.name("use")
        header = dice.pick((f"{name}(_ x: {view.name}) -> Int", f"{name}<T: {view.name}>(_ x: T) -> Int"))
        self.package.function(header, self.looped(dice.pick(view.overridable).use("x")))
        values = [each.value for each in classes if view in each.lineage]
        routed = self.routes.through(view.name, dice.pick(values), dice.pick(values))
        return [f"print({name}({value}))" for value in dice.some([*values, routed], 1, 3)]

    def closure(self, depth: int) -> str:
        dice = self.dice
        name, protocol = dice.name("closure"), self.protocol()
        way = dice.pick(("combine", "combine", "compose", "route", "leaf")) if depth else "leaf"
        if way == "compose":
            header = f"{name}<A, B, C>(_ f: @escaping (A) -> B, _ g: @escaping (B) -> C) -> (A) -> C"
            self.package.function(header, "return { g(f($0)) }")
            there, back = dice.pick(DETOURS)
            return f"{name}({name}({self.closure(depth - 1)}, {there}), {name}({back}, {self.closure(0)}))"
        if way == "route":
            return self.routes.through(CLOSURE, self.closure(depth - 1), self.closure(0))
        if way == "combine":
            header = f"{name}(_ f: @escaping {CLOSURE}, _ g: @escaping {CLOSURE}) -> {CLOSURE}"
            self.package.function(header, dice.pick(COMBINATORS))
            return f"{name}({self.closure(depth - 1)}, {self.closure(0)})"
        if dice.chance(0.25):
            return f"({{ note({dice.number()}, $0) }} as {CLOSURE})"
        methods = [each.name for each in protocol.requirements() if each.shape == "method"]
        bodies = [
            f"return {{ n in n &+ {self.types.use(protocol, 'x')} }}",
            *(f"return x.{each}" for each in methods[:1]),
        ]
        self.package.function(
            f"{name}(_ x: {dice.pick(('any', 'some'))} {protocol.name}) -> {CLOSURE}", dice.pick(bodies)
        )
        return f"{name}({self.types.value(protocol)})"

    def call_closure(self) -> list[str]:
        dice = self.dice
        name = dice.name("apply")
        header, body = dice.pick(
            (
                (f"{name}(_ x: Int, _ f: {CLOSURE}) -> Int", self.looped("f(x)")),
                (f"{name}<T>(_ x: T, _ f: (T) -> T) -> T", "var x = x; for _ in 0..<hide(6) { x = f(x) }; return x"),
                (
                    f"{name}<T, R>(_ x: T, _ f: (T) throws -> R) rethrows -> [R]",
                    "try withoutActuallyEscaping(f) { f in try repeatElement(x, count: 3).map(hide(f)) }",
                ),
            )
        )
        self.package.function(header, body)
        return [f"print({name}({dice.number()}, {self.closure(dice.between(0, 2))}))" for _ in dice.times(1, 3)]

    def anything(self) -> str:
        """A value that has some of the program's types somewhere in its own."""
        dice = self.dice
        nominal = dice.pick(self.types.nominals)
        value = dice.pick((nominal.value, self.types.value(self.protocol())))
        shapes = [value, value, value, f"[{value}]", f"Optional({value})", f"(1, {value})", f'["key": {value}]']
        shapes += [
            f"type(of: {value})",
            f"Result<_, Odd>.success({value})",
            f"{self.existential(self.protocol(), 0)} as Any",
        ]
        if "Hashable" in nominal.library:
            shapes += [f"Set([{nominal.value}])", f"AnyHashable([{nominal.value}])", f"[{nominal.value}: 1]"]
        return dice.pick(shapes)

    def cast(self) -> list[str]:
        dice = self.dice
        protocol, other, name = self.protocol(), self.protocol(), dice.name("cast")
        use, target = self.types.use(protocol, "y"), f"any {protocol.name}"
        bodies = (
            f"if let y = x as? {target} {{ return {use} }}; return 0",
            f"if let y = x as? {target} & {other.name} {{ return {use} }}; return 0",
            f"if let y = (x as? [{target}])?.first {{ return {use} }}; return 0",
            f"if case let (_, y)? = x as? (Int, {target}) {{ return {use} }}; return 0",
            f"if let y = (x as? [String: {target}])?.values.first {{ return {use} }}; return 0",
            "for child in Mirror(reflecting: x).children {\n"
            f"  if let y = child.value as? {target} {{ return {use} }}\n}}\nreturn 0",
            f"x is {target}.Type ? 1 : type(of: x) is {target}.Type ? 2 : 0",
            f"(x as? {dice.pick(self.types.nominals).name})?.tag ?? 0",
        )
        self.package.function(dice.pick((f"{name}(_ x: Any) -> Int", f"{name}<T>(_ x: T) -> Int")), dice.pick(bodies))
        return [f"print({name}({self.anything()}))" for _ in dice.times(2, 4)]

    def observe(self) -> list[str]:
        name = self.dice.name("observe")
        self.package.function(f"{name}<T>(_ x: T)", self.dice.pick(self.observers))
        return [f"{name}({self.anything()})" for _ in self.dice.times(1, 4)]

    def call_async(self) -> list[str]:
        dice = self.dice
        protocol, name = self.protocol(), dice.name("later")
        use = self.types.use(protocol, "x")
        self.package.add(
            f"public actor {name}Actor {{ public init() {{}}; public func run<R>(_ f: () -> R) -> R {{ f() }} }}"
        )
        bodies = (
            f"await Task.yield(); {self.looped(use)}",
            f"async let result = {use}; return await result",
            f"await {name}Actor().run {{ {use} }}",
            f"let step: () async -> Int = {{ await Task.yield(); return {use} }}; {self.looped('await hide(step)()')}",
            f"await withCheckedContinuation {{ $0.resume(returning: {use}) }}",
            f"var sum = 0\nfor await x in AsyncStream(unfolding: {{ x }}).prefix(3) {{ sum &+= {use} }}\nreturn sum",
        )
        header = f"{name}(_ x: {dice.pick(('any', 'some'))} {protocol.name}) async -> Int"
        self.package.function(header, dice.pick(bodies))
        return [f"print(await {name}({self.types.value(protocol)}))" for _ in dice.times(1, 2)]


def generate(dice: Dice) -> Program:
    return Writer(dice).write()
