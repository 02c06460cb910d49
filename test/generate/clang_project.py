"""The files of a C or C++ program: which module holds what, and how each is compiled."""

from dataclasses import dataclass, field

from dice import Dice
from program import Program, random_options

LEVELS = ("-O0", "-O1", "-O2", "-O2", "-O2", "-O3", "-Os", "-Oz")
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


@dataclass
class Module:
    file: str
    # "bitcode", "native" or "shared".
    form: str = "bitcode"
    text: list[str] = field(default_factory=list)


class Project:
    def __init__(self, dice: Dice, suffix: str) -> None:
        self.dice = dice
        self.is_cxx = suffix == "cpp"
        self.modules = [Module(f"module{index}.{suffix}") for index in dice.times(2, 3)]
        self.outside = Module(f"outside.{suffix}", dice.pick(("native", "shared"))) if dice.chance(0.25) else None
        self._outside_share = dice.pick((0.03, 0.1, 0.3))
        self.extra_modules: list[Module] = []
        self.headers = list(SYSTEM_HEADERS)
        self.types: list[str] = []
        self.declarations: list[str] = []
        self.inline: list[str] = []
        self.cxx_flags: list[str] = []
        self.libraries: list[str] = []
        self.is_shared = self.outside is not None and self.outside.form == "shared"
        self.is_hidden = not self.is_shared and dice.chance(0.3)

    def include(self, header: str) -> None:
        if header not in self.headers:
            self.headers.append(header)

    def somewhere(self) -> Module:
        if self.outside and self.dice.chance(self._outside_share):
            return self.outside
        return self.dice.pick(self.modules)

    def define(self, prototype: str, body: str, helpers: str = "", module: Module | None = None) -> None:
        """A function that every module can call. Its `helpers` are private to its own."""
        attribute = self.dice.maybe(0.5, "__attribute__((noinline)) ")
        if not helpers and not module and self.dice.chance(0.2):
            linkage = "inline" if self.is_cxx and self.dice.chance(0.7) else "static"
            self.declarations.append(f"{linkage} {prototype};")
            self.inline.append(f"{attribute}{linkage} {prototype} {{\n{body}\n}}")
            return
        self.declarations.append(f"{prototype};")
        attribute += self.dice.maybe(0.03, "__attribute__((weak)) ")
        (module or self.somewhere()).text.append(f"{helpers}\n{attribute}{prototype} {{\n{body}\n}}")

    def variable(self, declaration: str, value: str) -> None:
        self.declarations.append(f"extern {declaration};")
        self.somewhere().text.append(f"{declaration} = {value};")

    def hidden(self, number: int) -> str:
        return f"(zero + {number})" if self.dice.chance(0.7) else f"{number}u"

    def finish(self, steps: list[str]) -> Program:
        dice = self.dice
        calls = "".join(f"  fuel = 12;\n  {step}\n" for step in steps)
        self.modules[0].text += [RUNTIME, f"int main(void) {{\n{calls}  note(0, 0);\n  return checksum % 64;\n}}"]
        includes = [f"#include <{header}>" for header in self.headers]
        files = {"all.h": "\n".join([*includes, RUNTIME_DECLARATIONS, *self.types, *self.declarations, *self.inline])}
        modules = [*self.modules, *([self.outside] if self.outside else [])]
        files |= {module.file: "\n".join(['#include "all.h"', *module.text]) for module in modules}
        files |= {module.file: "\n".join(module.text) for module in self.extra_modules}

        position = dice.pick(("-fPIE", "-fPIE", "-fPIC", "-fno-pic"))
        common = ["-w", dice.maybe(self.is_hidden, "-fvisibility=hidden"), dice.maybe(0.1, "-g")]
        common.append(dice.maybe(0.5, "-ffunction-sections -fdata-sections"))
        choices = [self._optimization() for _ in dice.times(1, 2)]
        commands, inputs = [], []
        for module in modules + self.extra_modules:
            is_cxx = module.file.endswith(".cpp")
            compiler = ["clang++-22", *self.cxx_flags] if is_cxx else ["clang-22", "-fexceptions" * self.is_cxx]
            level, lto = dice.pick(choices)
            output = module.file.split(".")[0] + (".so" if module.form == "shared" else ".o")
            form = {
                "bitcode": f"{lto} {position} -c",
                "native": f"{position} -c",
                "shared": "-fPIC -shared -fuse-ld=lld",
            }[module.form]
            commands.append(" ".join(filter(None, [*compiler, *common, level, form, module.file, "-o", output])))
            inputs.append(f"./{output}")

        link = ["clang++-22" if self.is_cxx else "clang-22", dice.pick(("-O1", "-O2", "-O2", "-O2", "-O3", "-O0"))]
        link += ["-flto -fuse-ld=lld", "-no-pie" * (position == "-fno-pic"), *inputs, *self.libraries]
        link += [dice.maybe(0.8, "-Wl,--gc-sections"), dice.maybe(0.5, "-Wl,--icf=safe"), dice.maybe(0.03, "-rdynamic")]
        link += [dice.maybe(0.08 * (not self.is_shared), "-static"), '--ld-path="$LINKER" -Wl,"$OPTIONS" -o "$OUTPUT"']
        return Program(files, commands, " ".join(filter(None, link)), random_options(dice))

    def _optimization(self) -> tuple[str, str]:
        level = self.dice.pick(LEVELS) + self.dice.maybe(0.25, " -fno-strict-aliasing")
        return level, "-flto=thin" if self.dice.chance(0.2) else "-flto"
