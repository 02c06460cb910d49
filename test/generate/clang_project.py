"""The files of a C or C++ program, and which module holds what."""

from collections.abc import Callable

from clang_build import Build, Module
from clang_renaming import SPY_DECLARATIONS, Prototype, Renaming
from dice import Dice
from program import Program, random_options

SYSTEM_HEADERS = ("stdarg.h", "stdbool.h", "stddef.h", "stdint.h", "stdio.h", "stdlib.h", "string.h")

# `zero` hides numbers from the optimizer. `fuel` ends any recursion.
RUNTIME_DECLARATIONS = """
#ifdef __cplusplus
extern "C" {
#endif
extern volatile unsigned zero;
extern unsigned fuel;
void note(unsigned place, unsigned value);
#ifdef __cplusplus
}
#endif"""
RUNTIME = r"""
volatile unsigned zero;
unsigned fuel;
static unsigned checksum;
void note(unsigned place, unsigned value) {
  checksum = checksum * 31 + value;
  printf("%u %u\n", place, value);
}"""


class Project:
    def __init__(self, dice: Dice, suffix: str) -> None:
        self.dice = dice
        self.is_cxx = suffix == "cpp"
        self.modules = [Module(f"module{index}.{suffix}") for index in dice.times(2, 3)]
        form = dice.pick(("native", "native", "native" if dice.is_wasm else "shared"))
        self.outside = Module(f"outside.{suffix}", form) if dice.chance(0.35) else None
        # With no share, the module only calls what it is handed, as a library does.
        self._outside_share = dice.pick((0, 0, 0.03, 0.1, 0.3))
        is_shared = self.outside is not None and form == "shared"
        self.build = Build(dice, self.is_cxx, is_shared)
        # The link of a shared library renames nothing.
        self.renaming = Renaming(dice) if not is_shared and dice.chance(0.3) else None
        # lld takes no wrapper of a weak function from an archive.
        self._wrappers = Module(f"wrappers.{suffix}", dice.pick(("bitcode", "object")))
        self.extra_modules: list[Module] = []
        self.headers = list(SYSTEM_HEADERS)
        self.types: list[str] = []
        self.declarations: list[str] = []
        self.inline: list[str] = []

    def has_native_code(self) -> bool:
        return bool(self.outside or (self.renaming and self._wrappers.form != "bitcode"))

    def include(self, header: str) -> None:
        if header not in self.headers:
            self.headers.append(header)

    def somewhere(self) -> Module:
        if self.outside and self.dice.chance(self._outside_share):
            return self.outside
        return self.dice.pick(self.modules)

    def define(
        self,
        prototype: str,
        body: str,
        helpers: str = "",
        module: Module | None = None,
        probe: Callable[[], str] | None = None,
    ) -> None:
        """A function that every module can call. Its `helpers` are private to its own.

        One that calls what it is handed has a `probe`: another such call, for a wrapper to make.
        """
        if probe and self.outside and not self._outside_share and self.dice.chance(0.4):
            module = self.outside
        attribute = self.dice.maybe(0.5, "__attribute__((noinline)) ")
        if not helpers and not module and self.dice.chance(0.2):
            linkage = "inline" if self.is_cxx and self.dice.chance(0.7) else "static"
            self.declarations.append(f"{linkage} {prototype};")
            self.inline.append(f"{attribute}{linkage} {prototype} {{\n{body}\n}}")
            return
        is_weak = self.dice.chance(0.03)
        if self.renaming and self.dice.chance(0.4 if probe else 0.06):
            prototype = self._rename(Prototype.parse(prototype), probe, "" if helpers or module else body)
            # Otherwise a caller in the same module may leave out arguments that only the wrapper uses.
            is_weak |= probe is not None
        else:
            self.declarations.append(f"{prototype};")
        attribute += "__attribute__((weak)) " * is_weak
        (module or self.somewhere()).text.append(f"{helpers}\n{attribute}{prototype} {{\n{body}\n}}")

    def _rename(self, function: Prototype, probe: Callable[[], str] | None, portable_body: str) -> str:
        """Returns the prototype of the definition."""
        assert self.renaming
        dice = self.dice
        self.declarations.append(function.declare(function.name))
        if dice.chance(0.7) or dice.is_wasm:
            self.renaming.wrap(function, probe or (lambda: f"{dice.number()}u"))
            return function.named(function.name)
        target = f"{function.name}_target"
        self.declarations.append(function.declare(target))
        self.renaming.assign(function.name, target)
        if portable_body and dice.chance(0.5):
            overruled = f"{function.named(function.name)} {{\nnote({dice.number()}, 0); {portable_body}\n}}"
            self.somewhere().text.append(overruled)
        return function.named(target)

    def spy_on_free(self) -> None:
        assert self.renaming
        self.renaming.spy_on_free()
        if SPY_DECLARATIONS not in self.declarations:
            self.declarations.append(SPY_DECLARATIONS)
            self.build.flags.append(self.dice.pick(("-fno-builtin", "-fno-builtin-free")))

    def variable(self, declaration: str, value: str) -> None:
        self.declarations.append(f"extern {declaration};")
        self.somewhere().text.append(f"{declaration} = {value};")

    def hidden(self, number: int) -> str:
        return f"(zero + {number})" if self.dice.chance(0.7) else f"{number}u"

    def finish(self, steps: list[str]) -> Program:
        calls = "".join(f"  fuel = 12;\n  {step}\n" for step in steps)
        self.modules[0].text += [RUNTIME, f"int main(void) {{\n{calls}  note(0, 0);\n  return checksum % 64;\n}}"]
        includes = [f"#include <{header}>" for header in self.headers]
        files = {"all.h": "\n".join([*includes, RUNTIME_DECLARATIONS, *self.types, *self.declarations, *self.inline])}
        modules = [*self.modules, *([self.outside] if self.outside else [])]
        options = []
        if self.renaming:
            self._wrappers.text = self.renaming.wrappers
            modules += [self._wrappers] * bool(self._wrappers.text)
            options += self.renaming.options
            if self.renaming.script:
                files["names.ld"] = "\n".join(self.renaming.script)
                options.append("names.ld")
        files |= {module.file: "\n".join(['#include "all.h"', *module.text]) for module in modules}
        files |= {module.file: "\n".join(module.text) for module in self.extra_modules}
        commands, inputs = zip(*(self.build.compile(module) for module in modules + self.extra_modules), strict=True)
        return Program(files, list(commands), self.build.link([*inputs, *options]), random_options(self.dice))
