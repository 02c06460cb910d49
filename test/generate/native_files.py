"""The files in which a program's own native code reaches the linker. Many are named like the system's."""

from dice import Dice

OBJECT_STEMS = ("crtp", "crt_setup", "crtend", "Xcrt1")
LIBRARY_STEMS = (
    *("libutil", "librt", "libdl", "libm-fast", "libatomic", "libunwind", "libgcc", "libc++"),
    *("libdispatch", "libswiftGlibc", "libcompiler_builtins-own"),
)


class NativeFiles:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self._taken: set[str] = set()

    def shared_library(self, stem: str) -> str:
        return self._path(f"lib{stem}", LIBRARY_STEMS, ".so")

    def object(self, command: str, stem: str) -> tuple[str, str]:
        """`command` writes an object if given `-o`. Returns the whole command, and the file to link."""
        path = self._path(stem, OBJECT_STEMS, ".o")
        return f"{command} -o {path}", path

    def object_or_archive(self, command: str, stem: str) -> tuple[str, str]:
        command, path = self.object(command, stem)
        if self.dice.chance(0.5):
            return command, path
        archive = self._path(f"lib{stem}", LIBRARY_STEMS, ".a")
        return f"{command}\nllvm-ar-22 rc {archive} {path}", archive

    def _path(self, plain: str, misleading: tuple[str, ...], suffix: str) -> str:
        stem = self.dice.pick(misleading)
        if stem in self._taken or self.dice.chance(0.4):
            stem = plain
        self._taken.add(stem)
        return f"./{stem}{suffix}"
