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


def random_budget(dice: Dice) -> tuple[str, ...]:
    """The default budget is a share of the program, and so allows a small one few copies."""
    return ("--xlto-growth=1000",) if dice.chance(0.6) else ()
