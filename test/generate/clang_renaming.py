"""Functions of C and C++ whose names the linker binds elsewhere: by `--wrap`, `--defsym` or a script."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from dice import Dice

# While `spied_size` is set, `free` copies that much of its block to `spied_copy`.
SPY_DECLARATIONS = "extern void *volatile spied_copy; extern volatile size_t spied_size;"
SPY = """
void *volatile spied_copy; volatile size_t spied_size;
void real_free(void *) __asm__("__real_free");
void wrap_free(void *) __asm__("__wrap_free");
void wrap_free(void *block) { if (spied_size) memcpy(spied_copy, block, spied_size); real_free(block); }"""


@dataclass(frozen=True)
class Prototype:
    result: str
    name: str
    parameters: str

    @staticmethod
    def parse(text: str) -> "Prototype":
        match = re.fullmatch(r"(.*?)(\w+)\((.*)\)", text)
        assert match
        return Prototype(*match.groups())

    def named(self, name: str) -> str:
        return f"{self.result}{name}({self.parameters})"

    def declare(self, name: str, symbol: str = "") -> str:
        """The label keeps C++ from mangling the symbol."""
        return f'{self.named(name)} __asm__("{symbol or name}");'

    def arguments(self) -> str:
        return ", ".join(re.findall(r"(\w+)(?:,|$)", self.parameters.removesuffix("void")))


class Renaming:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        # The text of a module of their own, which may share no symbol with the others.
        self.wrappers: list[str] = []
        self.options: list[str] = []
        self.script: list[str] = []

    def wrap(self, function: Prototype, probe: Callable[[], str]) -> None:
        """The wrapper prints `probe`, a number that it makes of the parameters."""
        wrapper, real = f"wrap_{function.name}", f"real_{function.name}"
        body = f'printf("wrapped %u\\n", {probe()}); return {real}({function.arguments()});'
        self.wrappers += [function.declare(each, f"__{each}") for each in (wrapper, real)]
        self.wrappers.append(f"{function.named(wrapper)} {{ {body} }}")
        self.options.append(f"-Wl,--wrap={function.name}")

    def spy_on_free(self) -> None:
        if SPY not in self.wrappers:
            self.wrappers.append(SPY)
            self.options.append("-Wl,--wrap=free")

    def assign(self, name: str, target: str) -> None:
        if self.dice.chance(0.6):
            self.options.append(f"-Wl,--defsym={name}={target}")
        else:
            self.script.append(f"{name} = {target};")
