"""Random Swift protocols, and the structs, enums, classes and generic wrappers that conform to them."""

from dataclasses import dataclass, field, replace

from swift_package import Package

# For each shape of requirement: its declaration, the numbers that its body gets, and a use of it on `#`.
SHAPES = {
    "method": ("func @(_ n: Int) -> Int", "n", "#.@(3)"),
    "pair": ("func @(_ a: Double, _ b: String) -> Int", "Int(a) + b.count", '#.@(2.5, "pair")'),
    "property": ("var @: Int", "1", "#.@"),
    "static": ("static func @() -> Int", "2", "type(of: #).@()"),
    "generic": ("func @<N: BinaryInteger>(_ n: N) -> Int", "Int(n) + n.bitWidth", "#.@(UInt8(4))"),
    "closure": ("func @(_ f: (Int) -> Int) -> Int", "f(5)", "#.@({ $0 &* 3 })"),
    "throwing": ("func @(_ n: Int) throws -> Int", "(try check(n))", "((try? #.@(hide(7))) ?? -1)"),
    "typed": ("func @(_ n: Int) throws(Odd) -> Int", "(try checkTyped(n))", "((try? #.@(hide(8))) ?? -1)"),
    "subscript": ("subscript(@ n: Int) -> Int", "n", "#[@: 6]"),
}

# For each stored type, a value of it.
PAYLOADS = {
    "Int8": "1",
    "Bool": "true",
    "Double": "2.5",
    "String": 'String(repeating: "s", count: 20)',
    "[Int]": "[1, 2]",
    "Int?": "nil",
    "SIMD4<Int>": "SIMD4(1, 2, 3, 4)",
}

# The members that each protocol of the library needs. The library looks these conformances up by itself.
LIBRARY_PROTOCOLS = {
    "CustomStringConvertible": 'public var description: String { "described \\(tag)" }',
    "CustomDebugStringConvertible": 'public var debugDescription: String { "debugged \\(tag)" }',
    "TextOutputStreamable": 'public func write<S: TextOutputStream>(to out: inout S) { out.write("streamed") }',
    "CustomReflectable": 'public var customMirror: Mirror { Mirror(self, children: ["mirrored": tag]) }',
    "Hashable": "public static func == (a: SELF, b: SELF) -> Bool { a.tag == b.tag }\n"
    "  public func hash(into hasher: inout Hasher) { hasher.combine(tag) }",
    "Error": "",
    "Sequence": "public func makeIterator() -> IndexingIterator<[Int]> { [tag, 1].makeIterator() }",
}


@dataclass(frozen=True)
class Requirement:
    name: str
    shape: str
    has_default: bool

    def declaration(self) -> str:
        return SHAPES[self.shape][0].replace("@", self.name)

    def use(self, receiver: str) -> str:
        return SHAPES[self.shape][2].replace("@", self.name).replace("#", receiver)


@dataclass(eq=False)
class Protocol:
    name: str
    parents: list["Protocol"]
    own: list[Requirement]
    # The protocol of its associated type, if it has one.
    part: "Protocol | None"

    def ancestors(self) -> list["Protocol"]:
        return list(dict.fromkeys([*(each for parent in self.parents for each in parent.ancestors()), self]))

    def requirements(self) -> list[Requirement]:
        return [requirement for each in self.ancestors() for requirement in each.own]


@dataclass(eq=False)
class Nominal:
    name: str
    value: str
    protocols: list[Protocol]
    library: list[str] = field(default_factory=list)
    # For a class, itself and its superclasses.
    lineage: list["Nominal"] = field(default_factory=list)
    overridable: list[Requirement] = field(default_factory=list)


@dataclass(frozen=True)
class Wrapper:
    """A generic type that conforms if its argument does."""

    name: str
    protocol: Protocol


class Types:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.dice = dice = package.dice
        self.protocols: list[Protocol] = []
        self.nominals: list[Nominal] = []
        self.wrappers: list[Wrapper] = []
        self._shapes = ["method", *dice.some(SHAPES, 1, 3), *["typed"] * 2 * dice.chance(0.3)]
        self._inlined_share = dice.pick((0, 0.2, 0.5)) if package.imported else 0
        self.reads_ledger = dice.chance(0.25)
        for _ in dice.times(2, 4):
            self._add_protocol()
            self._add_nominal(self.protocols[-1])
        for _ in dice.times(1, 4):
            package.advance(0.3)
            self._add_nominal(dice.pick(self.protocols))
        for _ in dice.times(0, 3 * bool(package.imported)):
            self._add_imported(dice.pick(self.protocols))
        for _ in dice.times(0, 2):
            self._add_wrapper(dice.pick(self.protocols))

    def conformers(self, protocol: Protocol) -> list[Nominal]:
        return [each for each in self.nominals if protocol in each.protocols]

    def value(self, protocol: Protocol) -> str:
        """Of a concrete type that conforms."""
        wrappers = [each for each in self.wrappers if protocol in each.protocol.ancestors()]
        if wrappers and self.dice.chance(0.35):
            wrapper = self.dice.pick(wrappers)
            return f"{wrapper.name}({self.value(wrapper.protocol)})"
        return self.dice.pick(self.conformers(protocol)).value

    def use(self, protocol: Protocol, receiver: str) -> str:
        """A number that comes of some requirement."""
        with_parts = [each for each in protocol.ancestors() if each.part]
        if with_parts and self.dice.chance(0.3):
            holder = self.dice.pick(with_parts)
            assert holder.part
            return self.use(holder.part, f"{receiver}.part{holder.name}")
        return self.dice.pick(protocol.requirements()).use(receiver)

    def _body(self, requirement: Requirement, extra: str = "") -> str:
        state = "" if requirement.shape == "static" else extra
        number = SHAPES[requirement.shape][1] + state
        if self.reads_ledger and self.dice.chance(0.3):
            number += " &+ ledger.count"
        if self.package.imported and self.dice.chance(self._inlined_share):
            number = self.package.imported.call(number)
        return f"{{ note({self.dice.number()}, {number}) }}"

    def _narrowed(self, requirement: Requirement) -> Requirement:
        """A witness or an override need not throw, and then has another signature."""
        can_narrow = requirement.shape in ("throwing", "typed")
        return replace(requirement, shape="method") if can_narrow and self.dice.chance(0.4) else requirement

    def _add_protocol(self) -> None:
        dice = self.dice
        own = [Requirement(dice.name("member"), dice.pick(self._shapes), dice.chance(0.3)) for _ in dice.times(1, 3)]
        part = dice.pick(self.protocols) if self.protocols and dice.chance(0.3) else None
        made = Protocol(dice.name("Protocol"), dice.some(self.protocols, 0, 2), own, part)
        lines = [each.declaration() + " { get }" * (each.shape in ("property", "subscript")) for each in own]
        if part:
            lines += [f"associatedtype Part{made.name}: {part.name}", f"var part{made.name}: Part{made.name} {{ get }}"]
        parents = ", ".join(each.name for each in made.parents)
        self.package.block(f"public protocol {made.name}{': ' * bool(parents)}{parents}", lines)
        defaults = [f"public {each.declaration()} {self._body(each)}" for each in own if each.has_default]
        self.package.block(f"extension {made.name}", defaults)
        self.protocols.append(made)

    def _witnesses(self, protocol: Protocol, extra: str, is_imported: bool = False) -> dict[Requirement | None, str]:
        dice = self.dice
        lines: dict[Requirement | None, str] = {
            each: f"{each.declaration()} {self._body(each, extra)}"
            for each in map(self._narrowed, protocol.own)
            if not each.has_default or dice.chance(0.4)
        }
        if protocol.part:
            part = dice.pick(self.conformers(protocol.part))
            kind = dice.pick((part.name, f"some {protocol.part.name}"))
            # swiftc fails on some opaque results of imported classes.
            kind = part.name if is_imported else kind
            lines[None] = f"var part{protocol.name}: {kind} {{ {part.value} }}"
        return lines

    def _add_nominal(self, protocol: Protocol) -> None:
        dice = self.dice
        name, form = dice.name("Type"), dice.pick(("struct", "struct", "enum", "class", "class", "class"))
        made = Nominal(name, f"{name}(tag: {dice.number()})", [])
        payload = dice.pick(list(PAYLOADS))
        members, header = [], f"public {form} {name}"
        if form == "enum":
            members += ["case empty", f"{dice.maybe(0.3, 'indirect ')}case full(Int, {payload})"]
            members.append(
                f"public init(tag: Int) {{ self = tag % 4 == 0 ? .empty : .full(tag, {PAYLOADS[payload]}) }}"
            )
            members.append("public var tag: Int { if case .full(let n, _) = self { n } else { 0 } }")
        else:
            members.append(f"public let payload{name}: {payload} = {PAYLOADS[payload]}")
            classes = [each for each in self.nominals if each.lineage]
            parent = dice.pick(classes) if form == "class" and classes and dice.chance(0.7) else None
            if form == "class":
                made.lineage = [made, *(parent.lineage if parent else [])]
                header = f"open class {name}" + (f": {parent.name}" if parent else "")
            if parent:
                made.protocols, made.library = list(parent.protocols), list(parent.library)
                made.overridable = list(parent.overridable)
                for inherited in dice.some(parent.overridable, 0, 3):
                    method = self._narrowed(inherited)
                    made.overridable[made.overridable.index(inherited)] = method
                    members.append(f"open override {method.declaration()} {self._body(method, ' &+ tag')}")
            else:
                members += ["public let tag: Int", "public init(tag: Int) { self.tag = tag }"]

        extensions = []
        for each in protocol.ancestors():
            if each in made.protocols:
                continue
            witnesses = self._witnesses(each, " &+ tag")
            if made.lineage:
                virtual = [member for member in witnesses if member and member.shape != "static"]
                members += [f"open {witnesses.pop(member)}" for member in virtual]
                made.overridable += virtual
            extensions.append((each.name, [f"public {line}" for line in witnesses.values()]))
            made.protocols.append(each)
        # Only a final class can be `Sendable`, which `Error` wants.
        fitting = [
            each for each in LIBRARY_PROTOCOLS if each not in made.library and (each != "Error" or form != "class")
        ]
        for library in dice.some(fitting, 0, 2):
            extensions.append((library, [LIBRARY_PROTOCOLS[library].replace("SELF", name)]))
            made.library.append(library)

        self.package.block(header, members)
        for conformance, lines in extensions:
            self.package.advance(0.04)
            self.package.block(f"extension {name}: {conformance}", lines)
        self.nominals.append(made)

    def _add_imported(self, protocol: Protocol) -> None:
        assert self.package.imported
        name = self.dice.name("Foreign")
        self.package.add(self.package.imported.add_type(name))
        for each in protocol.ancestors():
            lines = [f"public {line}" for line in self._witnesses(each, " &+ tag", is_imported=True).values()]
            self.package.block(f"extension {name}: {each.name}", lines)
        self.nominals.append(Nominal(name, f"make{name}({self.dice.number()})", protocol.ancestors()))

    def _add_wrapper(self, protocol: Protocol) -> None:
        dice = self.dice
        name = dice.name("Wrapper")
        form = dice.pick(("struct", "final class"))
        members = ["public let inner: T", "public init(_ inner: T) { self.inner = inner }"]
        self.package.block(f"public {form} {name}<T>", members)
        for each in protocol.ancestors():
            lines = [
                f"public {member.declaration()} {self._body(member, ' &+ ' + self.use(each, 'inner'))}"
                for member in each.own
            ]
            if each.part:
                lines.append(f"public var part{each.name}: T.Part{each.name} {{ inner.part{each.name} }}")
            self.package.block(f"extension {name}: {each.name} where T: {each.name}", lines)
        self.wrappers.append(Wrapper(name, protocol))
