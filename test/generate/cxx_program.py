"""C++ programs that make objects of a random hierarchy, move them about, and call only some of their methods."""

import re
from collections.abc import Callable
from functools import partial

from c_routes import Routes
from c_values import DEFINITIONS
from clang_build import Module
from clang_project import Project
from cxx_classes import Class, Hierarchy, Method
from cxx_com import add_interface
from cxx_library import LIBRARY_USES
from cxx_mocks import mocked_call
from dice import Dice
from program import Program

# Methods throw only while `armed` is set, and so never out of a destructor or a thread.
PRELUDE = """
inline bool armed;
struct Disarm { bool was = armed; Disarm() { armed = false; } ~Disarm() { armed = was; } };
struct Cleanup { unsigned place; ~Cleanup() { note(place, 0); } };
enum Placed { placed };
inline void *operator new(size_t, void *place, Placed) { return place; }
"""

# Gives the body of a function of `object`, which points to the class.
Action = Callable[[Class], str]


class Writer:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.project = project = Project(dice, "cpp")
        self.has_gcc = project.build.has_gcc and project.has_native_code()
        self.has_relative_tables = not self.has_gcc and dice.chance(0.1) and not dice.is_wasm
        # The runtime's own tables are not relative, so such a program must keep away from them.
        self.has_rtti = not self.has_relative_tables and dice.chance(0.75)
        self.has_exceptions = not self.has_relative_tables and dice.chance(0.8) and not dice.is_wasm
        self.has_com = not self.has_relative_tables and dice.chance(0.15)
        self.has_mocks = not self.has_relative_tables and dice.chance(0.15)
        project.types += [DEFINITIONS, PRELUDE]
        project.build.cxx_flags = self.flags()
        self.hierarchy = Hierarchy(project, self.has_exceptions)
        self.routes = Routes(project)
        self.public = [each for each in self.hierarchy.classes if not each.home]
        self.route_share = dice.pick((0, 0.2, 0.5))
        self.makers: dict[Class, list[str]] = {}
        self.library_module: Module | None = None

        rare: list[Action] = [self.call_member_pointer, self.call_member_table, self.call_in_callback]
        rare += [self.cast, self.cast, self.identify] * self.has_rtti + [self.catch, self.catch] * self.has_exceptions
        self.actions: list[Action] = [self.call, self.call, self.call_either, self.call_in_loop]
        self.actions += dice.some(rare, 0, 3) * 2
        self.actions += [self.mock] * 2 * self.has_mocks

    def flags(self) -> list[str]:
        dice, project = self.dice, self.project
        flags = ["-std=c++20", "-fno-rtti" * (not self.has_rtti), "-fno-exceptions" * (not self.has_exceptions)]
        flags.append("-fexperimental-relative-c++-abi-vtables" * self.has_relative_tables)
        if not self.has_com and not self.has_mocks and not self.has_gcc:
            flags.append(dice.maybe(0.1, "-fstrict-vtable-pointers"))
            if not project.has_native_code():
                flags.append(dice.maybe(0.25, "-flto -fwhole-program-vtables -fsplit-lto-unit"))
        if not self.has_gcc and not project.build.is_32_bit and dice.chance(0.25):
            flags.append("-stdlib=libc++")
            project.build.link_flags.append("-stdlib=libc++")
        return flags

    def write(self) -> Program:
        dice = self.dice
        statements = add_interface(self.project) if self.has_com else []
        for _ in dice.times(3, 10):
            view, name = dice.pick(self.public), dice.name("use")
            body, probe = dice.pick(self.actions)(view), partial(self.some_call, view)
            self.project.define(f"unsigned {name}({view.name} *object)", body, probe=probe)
            statements += [self.apply(name, view) for _ in dice.times(0, 3)]
        if self.has_exceptions and dice.chance(0.3):
            statements += [self.throw_object() for _ in dice.times(1, 2)]
        if self.has_exceptions and dice.chance(0.15):
            statements += [self.use_library() for _ in dice.times(1, 2)]
        steps = []
        for statement in dice.some(statements, len(statements), len(statements)):
            name = dice.name("step")
            self.project.define(f"void {name}()", statement)
            steps.append(f"{name}();")
        return self.project.finish(steps)

    def concrete(self, view: Class, is_public: bool = False) -> list[Class]:
        pool = self.public if is_public else self.hierarchy.classes
        return [each for each in pool if not each.pure and each.converts_to(view)]

    def object(self, view: Class, depth: int = 2) -> str:
        """An object that is never destroyed."""
        dice = self.dice
        if depth and dice.chance(self.route_share):
            return self.routes.through(f"{view.name} *", True, lambda: self.object(view, depth - 1))
        if depth and dice.chance(0.2):
            return f"(zero == {dice.between(0, 1)} ? {self.object(view, 0)} : {self.object(view, 0)})"
        makers = self.makers.setdefault(view, [])
        if not makers or dice.chance(0.5):
            made, name = dice.pick(self.concrete(view)), dice.name("make")
            bodies = (
                f"return new {made.name};",
                f"static {made.name} one; return &one;",
                f"return new {made.name}[zero + 2] + 1;",
                f"{made.name} model; return new {made.name}(model);",
                f"return new (malloc(sizeof({made.name})), placed) {made.name};",
            )
            self.project.define(f"{view.name} *{name}()", dice.pick(bodies), module=made.home)
            makers.append(name)
        return f"{dice.pick(makers)}()"

    def apply(self, function: str, view: Class) -> str:
        dice = self.dice
        place, local = dice.number(), self.concrete(view, is_public=True)
        if local and dice.chance(0.15):
            return f"{dice.pick(local).name} local; note({place}, {function}(&local));"
        if view.has_virtual_destructor and dice.chance(0.2):
            made, name = dice.pick(self.concrete(view)), dice.name("make")
            self.project.define(f"{view.name} *{name}()", f"return new {made.name};", module=made.home)
            return f"{view.name} *owned = {name}(); note({place}, {function}(owned)); delete owned;"
        return f"note({place}, {function}({self.object(view)}));"

    def some_call(self, view: Class, receiver: str = "object->") -> str:
        return self.hierarchy.call(receiver, self.dice.pick(view.methods), f"{self.dice.number()}u")

    def alike(self, view: Class, count: int) -> list[Method]:
        """Methods of one type, which the optimizer or a member pointer can choose between."""
        first = self.dice.pick(view.methods)
        pool = [each for each in view.methods if (each.signature, each.form) == (first.signature, first.form)]
        return [first, *(self.dice.pick(pool) for _ in range(count - 1))]

    def call(self, view: Class) -> str:
        return f"return {self.some_call(view)};"

    def mock(self, view: Class) -> str:
        return mocked_call(self.project, self.hierarchy, view) or self.call(view)

    def call_either(self, view: Class) -> str:
        cases = [f"return {self.hierarchy.call('object->', each, '4u')};" for each in self.alike(view, 3)]
        if self.dice.chance(0.5):
            return f"if (zero == {self.dice.between(0, 1)}) {cases[0]}\n{cases[1]}"
        selector = self.project.hidden(self.dice.between(0, 2))
        return f"switch ({selector}) {{ case 0: {cases[0]} case 1: {cases[1]} default: {cases[2]} }}"

    def call_in_loop(self, view: Class) -> str:
        step = self.dice.maybe(0.5, f"object = {self.object(view, 0)};")
        return (
            f"unsigned n = 0; for (unsigned i = zero; i < 3; i++) {{ n += {self.some_call(view)}; {step} }} return n;"
        )

    def call_in_callback(self, view: Class) -> str:
        callbacks = [f"+[]({view.name} *p) {{ return {self.some_call(view, 'p->')}; }}" for _ in range(3)]
        kind = self.dice.name("Visit")
        self.project.declarations.append(f"using {kind} = unsigned (*)({view.name} *);")
        return f"return {self.routes.through(kind, True, callbacks.pop)}(object);"

    def member_pointers(self, view: Class) -> tuple[str, list[str], Callable[[str], str]] | None:
        methods = self.alike(view, 3)
        signature, kind = methods[0].signature, self.dice.name("Member")
        if methods[0].form in ("covariant", "variadic"):
            return None
        self.project.declarations.append(f"using {kind} = {signature.result} ({view.name}::*)({signature.declare()});")
        # A pointer to a member of a virtual base does not convert.
        usable = [each for each in methods if each in view.declared]
        if not usable:
            return None
        pointers = [f"{kind}(&{view.name}::{self.dice.pick(usable).name})" for _ in methods]
        return kind, pointers, lambda member: signature.take(f"(object->*{member})({signature.arguments('6u')})")

    def call_member_pointer(self, view: Class) -> str:
        if not (found := self.member_pointers(view)):
            return self.call(view)
        kind, pointers, call = found
        return f"return {call(self.routes.through(kind, False, pointers.pop))};"

    def call_member_table(self, view: Class) -> str:
        if not (found := self.member_pointers(view)):
            return self.call(view)
        kind, pointers, call = found
        chosen = f"table[{self.project.hidden(self.dice.between(0, 2))}]"
        return f"static const {kind} table[] = {{{', '.join(pointers)}}}; return {call(chosen)};"

    def cast(self, view: Class) -> str:
        related = [each for whole in self.concrete(view) for each in whole.ancestors() if not each.home]
        # A cast to a final class only compares the addresses of vtables.
        related += [each for each in related if each.is_final] * 4
        target = self.dice.pick([each for each in related + self.public if view.subobjects()[each] <= 1])
        if self.dice.chance(0.3):
            return f"return dynamic_cast<{target.name} *>(object) != nullptr;"
        if self.has_exceptions and self.dice.chance(0.2):
            call = self.some_call(target, f"dynamic_cast<{target.name} &>(*object).")
            return f"try {{ return {call}; }} catch (...) {{ return 1; }}"
        return (
            f"auto *cast = dynamic_cast<{target.name} *>(object); return cast ? {self.some_call(target, 'cast->')} : 1;"
        )

    def identify(self, view: Class) -> str:
        self.project.include("typeinfo")
        ways = (
            f"typeid(*object) == typeid({self.dice.pick(self.concrete(view, True) or [view]).name})",
            f"typeid(*object) == typeid(*{self.object(view, 0)})",
            "(unsigned)strlen(typeid(*object).name())",
            "(unsigned)((char *)object - (char *)dynamic_cast<void *>(object))",
        )
        return f"return {self.dice.pick(ways)};"

    def catch(self, view: Class) -> str:
        inner = self.dice.name("unwind")
        cleanup = self.dice.maybe(0.6, f"Cleanup cleanup{{{self.dice.number()}}};")
        self.project.define(f"unsigned {inner}({view.name} *object)", f"{cleanup} return {self.some_call(view)};")
        return f"Disarm restore; armed = true; try {{ return {inner}(object); }} catch (unsigned n) {{ return n; }}"

    def throw_object(self) -> str:
        dice = self.dice
        view, name = dice.pick(self.public), dice.name("raise")
        made, is_pointer = dice.pick(self.concrete(view)), dice.chance(0.3)
        self.project.define(f"void {name}()", f"throw {'new ' * is_pointer}{made.name}();", module=made.home)
        handlers = "".join(
            f" catch ({each.name} {'*' if is_pointer else '&'}caught) {{"
            f" note({dice.number()}, {self.some_call(each, 'caught->' if is_pointer else 'caught.')}); }}"
            for each in (dice.pick(self.public), view)
        )
        return f"try {{ {name}(); }}{handlers} catch (...) {{ note(1, 1); }}"

    def use_library(self) -> str:
        dice = self.dice
        use = dice.pick([each for each in LIBRARY_USES.values() if self.has_rtti or not each.needs_rtti])
        view, suffix = dice.pick(self.public), dice.name("_")

        def fill(text: str) -> str:
            text = re.sub(r"\bK\b", view.name, text.replace("@", suffix).replace("NUMBER", str(dice.number())))
            return re.sub(
                r"CALL\((\w+|weak\.lock\(\))\)",
                lambda match: self.hierarchy.call(f"{match[1]}->", dice.pick(view.methods), "ARGUMENT"),
                text,
            )

        # The library's headers take longer to compile than all else, so only one module has them.
        self.library_module = self.library_module or self.project.somewhere()
        helpers = [
            *(f"#include <{header}>" for header in use.headers.split()),
            "#define ARGUMENT 5u",
            fill(use.helpers),
        ]
        prototype = f"unsigned library{suffix}({view.name} *object)"
        self.project.define(prototype, fill(use.body), "\n".join(helpers), self.library_module)
        return f"note({dice.number()}, library{suffix}({self.object(view)}));"


def generate(dice: Dice) -> Program:
    return Writer(dice).write()
