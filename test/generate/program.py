"""What a generator hands over."""

from dataclasses import dataclass
from pathlib import Path

from dice import Dice


@dataclass(frozen=True)
class Program:
    files: dict[str, str]
    compile: list[str]
    # Reads the linker's path from $LINKER, its options, joined by commas, from $OPTIONS and its output from $OUTPUT.
    link: str
    xlto_options: tuple[str, ...] = ()

    def write(self, folder: Path) -> None:
        scripts = {"compile.sh": "\n".join(["set -e", *self.compile]), "link.sh": self.link}
        for name, text in (self.files | scripts).items():
            (folder / name).write_text(text + "\n")


def random_options(dice: Dice) -> tuple[str, ...]:
    """By default, a small program gets few copies and is compiled whole."""
    budget = ("--xlto-growth=1000",) if dice.chance(0.6) else ()
    parts = (f"--xlto-parts={dice.pick([2, 7, 30])}",) if dice.chance(0.4) else ()
    return budget + parts
