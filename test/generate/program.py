"""What a generator hands over."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Program:
    files: dict[str, str]
    compile: list[str]
    # Reads the linker's path from $LINKER, an option for it from $OPTION, and the program's name from $OUTPUT.
    link: str

    def write(self, folder: Path) -> None:
        scripts = {"compile.sh": "\n".join(["set -e", *self.compile]), "link.sh": self.link}
        for name, text in (self.files | scripts).items():
            (folder / name).write_text(text + "\n")
