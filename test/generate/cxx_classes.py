"""A random hierarchy of C++ classes that is always well formed."""

import re
from collections import Counter
from dataclasses import dataclass, field

from c_values import Signature, random_signature
from clang_build import Module
from clang_project import Project


@dataclass(frozen=True)
class Method:
    name: str
    signature: Signature
    # "plain", "covariant", "variadic" or "noexcept".
    form: str


@dataclass(eq=False)
class Class:
    name: str
    # Each with whether it is virtual.
    bases: list[tuple["Class", bool]]
    # Set if the class is private to a module.
    home: Module | None = None
    is_final: bool = False
    has_virtual_destructor: bool = False
    methods: list[Method] = field(default_factory=list)
    declared: list[Method] = field(default_factory=list)
    pure: set[Method] = field(default_factory=set)

    def ancestors(self) -> list["Class"]:
        return list(dict.fromkeys([self, *(each for base, _ in self.bases for each in base.ancestors())]))

    def _embedded(self) -> list["Class"]:
        return [self, *(each for base, is_virtual in self.bases if not is_virtual for each in base._embedded())]

    def subobjects(self) -> Counter["Class"]:
        shared = dict.fromkeys(base for each in self.ancestors() for base, is_virtual in each.bases if is_virtual)
        return Counter(each for whole in (self, *shared) for each in whole._embedded())

    def converts_to(self, base: "Class") -> bool:
        return self.subobjects()[base] == 1


class Hierarchy:
    def __init__(self, project: Project, may_throw: bool) -> None:
        self.project = project
        self.dice = dice = project.dice
        self.may_throw = may_throw
        self.classes: list[Class] = []
        # With few signatures, slots of unrelated classes look alike.
        self._signatures = [random_signature(dice) for _ in dice.times(1, 6)]
        self._forms = ["plain"] * 6 + dice.some(("covariant", "variadic", "noexcept"), 0, 2)
        self._virtual_share = dice.pick((0, 0.3, 0.9))
        self._override_share = dice.pick((0.1, 0.3, 0.6))
        self._final_share = dice.pick((0, 0.1, 0.6))
        self._nested_share = dice.pick((0, 0.1, 0.3))
        for _ in dice.times(3, 9):
            self._add_class()
        for each in list(self.classes):
            if each.pure and not any(other.converts_to(each) and not other.pure for other in self.classes):
                self._define(Class(dice.name("Class"), [(each, False)]), may_be_abstract=False)

    def call(self, receiver: str, method: Method, number: str) -> str:
        """The number that comes of a call. `receiver` ends in `->`, `.` or `::`."""
        if method.form == "covariant":
            return f"{receiver}{method.name}()->identity()"
        arguments = method.signature.arguments(number)
        if method.form == "variadic":
            arguments = ", ".join(filter(None, (arguments, "1", number)))
        return method.signature.take(f"{receiver}{method.name}({arguments})")

    def _add_class(self) -> None:
        dice = self.dice
        made = Class(dice.name("Class"), [])
        if self.classes and dice.chance(0.75):
            for base in dice.some((each for each in self.classes if not each.home and not each.is_final), 1, 3):
                made.bases.append((base, dice.chance(self._virtual_share)))
                repeated = [each for each, count in made.subobjects().items() if count > 1]
                if any(each in repeated for each, _ in made.bases) or any(
                    method.form == "covariant" for each in repeated for method in each.methods
                ):
                    made.bases.pop()
        if made.bases and dice.chance(0.25):
            made.home = self.project.somewhere()
        made.is_final = bool(made.bases) and dice.chance(self._final_share)
        self._define(made, may_be_abstract=not made.home and not made.is_final)

    def _define(self, made: Class, may_be_abstract: bool) -> None:
        dice = self.dice
        inherited = Counter(method for base, _ in made.bases for method in base.methods)
        made.pure = {method for base, _ in made.bases for method in base.pure}
        # What comes by two ways is overridden, so that its name and its final overrider are unique.
        own = [
            method
            for method, ways in inherited.items()
            if ways > 1 or dice.chance(self._override_share) or (method in made.pure and not may_be_abstract)
        ]
        made.pure -= set(own)
        added = [
            Method(dice.name("method"), dice.pick(self._signatures), dice.pick(self._forms))
            for _ in dice.times(0 if made.bases else 2, 2 if made.bases else 5)
        ]
        if may_be_abstract and dice.chance(0.4):
            made.pure |= set(dice.some(added, 1, 5))
        made.methods = [*inherited, *added]
        made.declared = own + added
        made.has_virtual_destructor = any(base.has_virtual_destructor for base, _ in made.bases) or dice.chance(0.5)

        is_template = dice.chance(0.15)
        name = f"{made.name}Of" if is_template else made.name
        is_inline = is_template or made.home is not None or dice.chance(0.3)
        members = [
            f"unsigned {made.name}Field = {dice.number()};",
            f"unsigned identity() const {{ return {made.name}Field; }}",
        ]

        def member(specifier: str, result: str, rest: str, body: str) -> None:
            if is_inline or dice.chance(0.2):
                members.append(f"{specifier} {result} {rest} {{ {body} }}")
            else:
                members.append(f"{specifier} {result} {rest};")
                self.project.somewhere().text.append(f"{result} {name}::{rest} {{ {body} }}")

        member("", "", f"{name}()", self._while_incomplete(made))
        destructor = ("virtual" * made.has_virtual_destructor, "", f"~{name}()", self._while_incomplete(made))
        if made.has_virtual_destructor or dice.chance(0.3):
            member(*destructor)
        for method in made.declared:
            result, rest = self._prototype(name, method)
            if method in made.pure:
                members.append(f"virtual {result} {rest} = 0;")
            else:
                member("virtual", result, rest, self._body(made, method))

        bases = ", ".join("virtual " * is_virtual + base.name for base, is_virtual in made.bases)
        text = (
            "\n  ".join([f"struct {name}{' final' * made.is_final}{' : ' * bool(bases)}{bases} {{", *members]) + "\n};"
        )
        if is_template:
            text = f"template <int> {text}\nusing {made.name} = {name}<{dice.number()}>;"
        if made.home:
            # Private classes of different modules may share a name.
            space = f"Private{sum(each.home is made.home for each in self.classes)}"
            text = re.sub(rf"\b{name}\b", space, text) + ("" if name != made.name else f"\nusing {name} = {space};")
            made.home.text.append(f"namespace {{\n{text}\n}}")
        else:
            self.project.types.append(text)
        self.classes.append(made)

    def _prototype(self, owner: str, method: Method) -> tuple[str, str]:
        if method.form == "covariant":
            return f"{owner} *", f"{method.name}()"
        parameters = method.signature.declare()
        if method.form == "variadic":
            parameters = f"{parameters}, int count, ...".removeprefix("void, ")
        return method.signature.result, f"{method.name}({parameters}){' noexcept' * (method.form == 'noexcept')}"

    def _body(self, owner: Class, method: Method) -> str:
        dice = self.dice
        if method.form == "covariant":
            return f"note({dice.number()}, identity()); return this;"
        lines = [f"unsigned n = {method.signature.digest()};"]
        if method.form == "variadic":
            lines.append("va_list rest; va_start(rest, count); n += va_arg(rest, unsigned); va_end(rest);")
        if dice.chance(0.8):
            lines.append(f"note({dice.number()}, n + {owner.name}Field++);")
        if dice.chance(self._nested_share) and not owner.pure:
            lines.append(f"if (fuel) {{ fuel--; n += {self.call('this->', dice.pick(owner.methods), 'n')}; }}")
        if self.may_throw and dice.chance(0.15):
            lines.append("if (armed) { armed = false; throw n; }")
        if method.form == "noexcept":
            lines.insert(0, "Disarm disarm;")
        return " ".join([*lines, method.signature.give("n + 1")])

    def _while_incomplete(self, owner: Class) -> str:
        """A constructor or destructor calls through a table that no complete object may ever have."""
        dice = self.dice
        if owner.pure or not dice.chance(0.25):
            return dice.maybe(0.4, f"note({dice.number()}, identity());")
        views = [each for each in owner.ancestors() if owner.converts_to(each) and not each.home]
        view, probe = dice.pick(views), dice.name("probe")
        self.project.types.append(f"void {probe}(void *);")
        call = self.call(f"static_cast<{view.name} *>(object)->", dice.pick(view.methods), "7u")
        self.project.somewhere().text.append(f"void {probe}(void *object) {{ note({dice.number()}, {call}); }}")
        receiver = "this" if view is owner else f"static_cast<{view.name} *>(this)"
        return f"Disarm disarm; {probe}({receiver});"
