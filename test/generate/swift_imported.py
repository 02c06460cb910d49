"""The C or C++ module that a Swift program imports: functions to inline, and types to extend."""

from dice import Dice
from native_files import NativeFiles

MODULE_MAP = 'module Imported { header "imported.h" }'

# The system's headers would take longer to compile than all else.
PRELUDE = """
#ifdef __cplusplus
extern "C" {
#endif
void *malloc(unsigned long);
void free(void *);
unsigned long malloc_usable_size(void *);
#ifdef __cplusplus
}
#endif
struct Node { struct Node *next; long value; };
static inline long twice(long n) { return 2 * n; }
static inline long negated(long n) { return -n; }"""

LIST = (
    "struct Node *head = 0;\nfor (long i = 0; i < count; i++) {{\n"
    "  struct Node *added = (struct Node *){allocate}(sizeof *added); added->next = head; added->value = i * i + n;\n"
    "  head = added;\n}}\nlong sum = 0;\n"
    "while (count--) {{ struct Node *first = head; sum = sum * 3 + first->value; head = first->next; {release} }}\n"
    "return sum;"
)

# Bodies of a function of `n`, a `count` from 2 to 9, and `callback`, a Swift function.
BODIES = (
    LIST.format(allocate="__builtin_alloca", release=""),
    LIST.format(allocate="malloc", release="free(first);"),
    "long all[count]; for (long i = 0; i < count; i++) all[i] = callback(n + i);\nreturn all[n % count];",
    "long (*const table[])(long) = {twice, negated, callback}; return table[count % 3](n);",
    "static long (*last)(long) = twice; long (*now)(long) = last;\n"
    "last = count % 2 ? callback : negated; return now(n);",
    "struct Hook { long (*run)(long); } *volatile hook = (struct Hook *)malloc(sizeof *hook); hook->run = callback;\n"
    "n = hook->run(n); free(hook); return n;",
)


class Imported:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.is_cxx = dice.chance(0.3) and dice.is_host
        self._bodies = dice.some(BODIES, 1, 3)
        self._native_share = dice.pick((0, 0, 0.4))
        self._header = [PRELUDE]
        self._native: list[str] = []

    def call(self, number: str) -> str:
        """A Swift expression that sends `number` through a new C function."""
        dice = self.dice
        name = dice.name("imported")
        body = f"n &= 1023; long count = 2 + n % 8;\n{dice.pick(self._bodies)}"
        self._define(f"long {name}(long n, long (*_Nonnull callback)(long))", body)
        return f"{name}({number}, {{ note({dice.number()}, $0) }})"

    def add_type(self, name: str) -> str:
        """Declares a type and `make<name>`, which takes its `tag`. Returns the Swift that completes them."""
        # Older compilers import references only from C++, whose libraries Debian may lack.
        reference = self._add_reference if self.dice.is_host else self._add_value
        forms = [self._add_value, reference, reference, self._add_bridged]
        return self.dice.pick(forms + [self._add_polymorphic] * 3 * self.is_cxx)(name)

    def files(self) -> dict[str, str]:
        files = {"module.modulemap": MODULE_MAP, "imported.h": "\n".join(self._header)}
        return files | ({"native.c": "\n".join(['#include "imported.h"', *self._native])} if self._native else {})

    def compile(self, native_files: NativeFiles) -> list[tuple[str, str]]:
        """Each command, with the file to link."""
        compiler = "gcc" if self.dice.is_host else "clang"
        command = f"{compiler} -w -O2 -fPIC -D_Nonnull= {'-x c++ ' * self.is_cxx}-c native.c"
        return [native_files.object_or_archive(command, "native")] if self._native else []

    def _define(self, prototype: str, body: str) -> None:
        if self.dice.chance(self._native_share):
            self._header.append(f"{prototype};")
            self._native.append(f"{prototype} {{\n{body}\n}}")
        else:
            attribute = self.dice.maybe(0.7, "__attribute__((always_inline)) ")
            self._header.append(f"{attribute}static inline {prototype} {{\n{body}\n}}")

    def _add_value(self, name: str) -> str:
        self._header.append(f"struct {name} {{ long tag; char padding[{self.dice.between(1, 40)}]; }};")
        self._define(f"struct {name} make{name}(long tag)", f"struct {name} made = {{tag}}; return made;")
        return ""

    def _reference_attributes(self, retain: str, release: str) -> str:
        texts = ("import_reference", f"retain:{retain}", f"release:{release}")
        attributes = ", ".join(f'swift_attr("{text}")' for text in texts)
        return f"__attribute__(({attributes}))"

    def _add_reference(self, name: str) -> str:
        is_counted = self.is_cxx and self.dice.chance(0.5)
        operations = (f"retain{name}", f"release{name}") if is_counted else ("immortal", "immortal")
        self._header.append(f"struct {self._reference_attributes(*operations)} {name} {{ long tag, count; }};")
        if is_counted:
            self._define(f"void retain{name}(struct {name} *object)", "object->count++;")
            self._define(f"void release{name}(struct {name} *object)", "object->count--;")
        body = f"struct {name} *made = (struct {name} *)malloc(sizeof *made); made->tag = tag; made->count = 1;"
        self._define(f"struct {name} *_Nonnull make{name}(long tag)", f"{body} return made;")
        return ""

    def _add_polymorphic(self, name: str) -> str:
        methods = [f"virtual long {each}() const" for each in self.dice.some(("number", "spare"), 2, 2)]
        base, derived = (
            " ".join(f"{each} {{ return stored + {self.dice.number()}; }}" for each in methods) for _ in range(2)
        )
        attributes = self._reference_attributes("immortal", "immortal")
        self._header.append(f"struct {attributes} {name} {{ long stored; {base} }};")
        self._header.append(f"struct {name}Derived : {name} {{ {derived} }};")
        body = f"{name} *made = tag % 3 ? new {name}Derived : new {name}; made->stored = tag; return made;"
        self._define(f"{name} *_Nonnull make{name}(long tag)", body)
        return f"extension {name} {{ public var tag: Int {{ number() }} }}"

    def _add_bridged(self, name: str) -> str:
        """As with Core Foundation on Linux, the objects are those of a Swift class."""
        self._header.append(f"typedef struct __attribute__((objc_bridge(id))) Opaque{name} *{name}Ref;")
        return (
            f"final class {name}Storage {{ let tag: Int; init(_ tag: Int) {{ self.tag = tag }} }}\n"
            f"public func make{name}(_ tag: Int) -> {name} {{ unsafeBitCast({name}Storage(tag), to: {name}.self) }}\n"
            f"extension {name} {{ public var tag: Int {{ unsafeBitCast(self, to: {name}Storage.self).tag }} }}"
        )
