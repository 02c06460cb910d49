"""C programs that pass functions, tables of them and objects around, and call only some.

Each type is a function pointer, a struct of earlier types, or a pointer to such a struct. Every value is valid and
lives for ever, so any expression of the right type will do.
"""

from dataclasses import dataclass, field

from c_routes import Routes
from c_values import DEFINITIONS, Signature, random_signature
from clang_project import Project
from dice import Dice
from program import Program


@dataclass(eq=False)
class Kind:
    name: str
    constants: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    users: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Callback(Kind):
    signature: Signature = Signature("void", ())
    # What it takes beside plain values.
    context: Kind | None = None


@dataclass(eq=False)
class Record(Kind):
    # A length of zero is no array.
    fields: list[tuple[str, Kind, int]] = field(default_factory=list)


@dataclass(eq=False)
class Pointer(Kind):
    target: Record = field(default_factory=lambda: Record(""))
    is_const: bool = True


class Writer:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.project = Project(self.dice, "c")
        self.routes = Routes(self.project)
        self.kinds: list[Kind] = []
        # Bodies beget functions, which have bodies.
        self.nested_bodies = self.dice.between(0, 6)

    def write(self) -> Program:
        self.project.types.append(DEFINITIONS)
        for _ in self.dice.times(1, 3):
            for _ in self.dice.times(1, 2):
                self.add_callback()
            self.add_record()
        steps = []
        for _ in self.dice.times(4, 9):
            name = self.dice.name("step")
            self.project.define(f"void {name}(void)", "\n".join(self.statement() for _ in self.dice.times(1, 3)))
            steps += [f"{name}();"] * self.dice.pick((0, 1, 1, 1, 2))
        return self.project.finish(self.dice.some(steps, len(steps), len(steps)))

    def add_callback(self) -> None:
        context = self.dice.pick(self.kinds) if self.kinds and self.dice.chance(0.4) else None
        kind = Callback(self.dice.name("Callback"), signature=random_signature(self.dice), context=context)
        self.project.types.append(f"typedef {kind.signature.result} (*{kind.name})({self.parameters(kind)});")
        self.kinds.append(kind)

    def add_record(self) -> None:
        dice = self.dice
        parts = [kind for kind in self.kinds if not isinstance(kind, Record)]
        fields = [(dice.name("field"), dice.pick(parts), dice.pick((0, 0, 0, 2))) for _ in dice.times(1, 4)]
        record = Record(dice.name("Record"), fields=fields)
        pointer = Pointer(f"{record.name}Pointer", target=record, is_const=dice.chance(0.6))
        members = " ".join(
            dice.maybe(0.2, f"int {name}Gap; ") + f"{kind.name} {name}{f'[{length}]' if length else ''};"
            for name, kind, length in fields
        )
        self.project.types.append(f"typedef struct {{ {members} }} {record.name};")
        self.project.types.append(f"typedef {'const ' * pointer.is_const}{record.name} *{pointer.name};")
        self.kinds += [record, pointer]

    def parameters(self, kind: Callback) -> str:
        return kind.signature.declare(*([f"{kind.context.name} context"] if kind.context else []))

    def function(self, kind: Callback) -> str:
        dice = self.dice
        name = dice.name("function")
        lines = [f"unsigned n = {kind.signature.digest()};"]
        # The others are often equal, and yet must keep their own addresses.
        if dice.chance(0.8):
            lines.append(f"note({dice.number()}, n);")
        if self.nested_bodies and dice.chance(0.5 if kind.context else 0.1):
            self.nested_bodies -= 1
            nested = f"n += {self.use(kind.context, 'context')};" if kind.context else self.statement()
            lines.append(f"if (fuel) {{ fuel--; {nested} }}")
        lines.append(kind.signature.give(f"n + {dice.between(1, 3)}"))
        self.project.define(f"{kind.signature.result} {name}({self.parameters(kind)})", "\n".join(lines))
        return name

    def constant(self, kind: Kind) -> str:
        dice = self.dice
        if isinstance(kind, Record):
            fields = (
                f".{name} = " + (f"{{{self.constant(part)}, {self.constant(part)}}}" if length else self.constant(part))
                for name, part, length in kind.fields
            )
            return f"{{{', '.join(fields)}}}"
        if kind.constants and dice.chance(len(kind.constants) / (30 if isinstance(kind, Callback) else 5)):
            return dice.pick(kind.constants)
        if isinstance(kind, Pointer):
            name, count = dice.name("table"), dice.pick((1, 1, 2))
            rows = ", ".join(self.constant(kind.target) for _ in range(count))
            self.project.variable(f"{'const ' * kind.is_const}{kind.target.name} {name}[{count}]", f"{{{rows}}}")
            kind.constants += [f"(&{name}[{row}])" for row in range(count)]
        else:
            assert isinstance(kind, Callback)
            kind.constants.append(self.function(kind))
        return kind.constants[-1]

    def variable(self, kind: Kind) -> str:
        if not kind.variables or self.dice.chance(0.3):
            name = self.dice.name("variable")
            self.project.variable(f"{kind.name} {name}[2]", f"{{{self.constant(kind)}, {self.constant(kind)}}}")
            kind.variables.append(name)
        return f"{self.dice.pick(kind.variables)}[{self.project.hidden(self.dice.between(0, 1))}]"

    def member(self, name: str, length: int) -> str:
        return f"{name}[{self.project.hidden(self.dice.between(0, length - 1))}]" if length else name

    def value(self, kind: Kind, depth: int) -> str:
        dice = self.dice
        way = dice.pick(("constant", "route", "route", "route", "choice", "variable", "part", "made", "cast"))
        if depth == 0:
            way = dice.pick(("constant",) * 5 + ("variable",))
        holders = [
            (holder, name, length)
            for holder in self.kinds
            if isinstance(holder, Pointer)
            for name, part, length in holder.target.fields
            if part is kind
        ]
        if way == "route":
            is_word = not isinstance(kind, Record)
            return self.routes.through(kind.name, is_word, lambda: self.value(kind, dice.pick((0, 0, depth - 1))))
        if way == "choice":
            return f"(zero == {dice.between(0, 1)} ? {self.value(kind, depth - 1)} : {self.value(kind, 0)})"
        if way == "variable":
            return self.variable(kind)
        if way == "part" and holders:
            holder, name, length = dice.pick(holders)
            return f"{self.value(holder, depth - 1)}->{self.member(name, length)}"
        if way == "made" and isinstance(kind, Pointer):
            return self.allocate(kind, depth - 1)
        if way == "cast" and not isinstance(kind, Record):
            erased = dice.pick(("void *", "uintptr_t"))
            return f"(({kind.name}){self.routes.through(erased, True, lambda: f'({erased}){self.value(kind, 0)}')})"
        return f"(({kind.name}){self.constant(kind)})"

    def allocate(self, kind: Pointer, depth: int) -> str:
        name, record = self.dice.name("make"), kind.target.name
        changed, part, length = self.dice.pick(kind.target.fields)
        body = f"{record} *made = malloc(sizeof *made); *made = *model; made->{self.member(changed, length)} = part;"
        self.project.define(f"{kind.name} {name}({kind.name} model, {part.name} part)", body + " return made;")
        return f"{name}({self.value(kind, depth)}, {self.value(part, 0)})"

    def use(self, kind: Kind, value: str) -> str:
        """A number that comes of calling some function that `value` leads to."""
        if isinstance(kind, Callback):
            context = [self.value(kind.context, 0)] if kind.context else []
            return kind.signature.take(f"{value}({kind.signature.arguments(f'{self.dice.number()}u', *context)})")
        record = kind.target if isinstance(kind, Pointer) else kind
        assert isinstance(record, Record)
        name, part, length = self.dice.pick(record.fields)
        return self.use(part, f"{value}{'.' if record is kind else '->'}{self.member(name, length)}")

    def user(self, kind: Kind) -> str:
        """A function with a callback or a table for its parameter, which xlto may copy for a constant."""
        dice = self.dice
        if kind.users and dice.chance(0.6):
            return dice.pick(kind.users)
        name, use = dice.name("user"), self.use(kind, "x")
        bodies = (
            f"return {use};",
            f"unsigned sum = 0; while (n--) sum += {use}; return sum;",
            f"static unsigned calls; while (n--) calls += 1 + {use}; return calls;",
            f"return n ? {use} * 3 + {name}(x, y, n - 1) : 0;",
            f"return n ? {use} * 3 + {name}(y, x, n - 1) : 0;",
            f"unsigned sum = 0; for (; n; n--) {{ sum += {use}; if (n == 2) x = y; }} return sum;",
            "static void *const labels[] = {&&done, &&again}; unsigned sum = 0;\n"
            f"again: sum += {use}; goto *labels[n-- > 1]; done: return sum;",
        )
        prototype = f"unsigned {name}({kind.name} x, {kind.name} y, unsigned n)"
        self.project.define(prototype, dice.pick(bodies), probe=lambda: self.use(kind, "y"))
        kind.users.append(name)
        return name

    def statement(self) -> str:
        dice = self.dice
        kind = dice.pick(self.kinds)
        value = self.value(kind, dice.between(0, 3))
        action = dice.pick(("call", "call", "call", "pass", "pass", "pass", "store", "patch", "compare"))
        if action == "store":
            return f"{self.variable(kind)} = {value};"
        if action == "patch" and isinstance(kind, Pointer) and not kind.is_const:
            name, part, length = dice.pick(kind.target.fields)
            return f"{value}->{self.member(name, length)} = {self.value(part, 1)};"
        if action == "compare" and not isinstance(kind, Record):
            number = f"{value} == {self.value(kind, 1)}"
        elif action == "pass":
            number = f"{self.user(kind)}({value}, {self.value(kind, 0)}, {self.project.hidden(dice.between(1, 4))})"
        else:
            number = self.use(kind, value)
        return f"note({dice.number()}, {number});"


def generate(dice: Dice) -> Program:
    return Writer(dice).write()
