"""The commands that compile and link a C or C++ program."""

from dataclasses import dataclass, field

from dice import Dice
from native_files import NativeFiles

SPEED_LEVELS = ("-O0", "-O1", "-O2", "-O2", "-O2", "-O3")
SIZE_LEVELS = ("-Os", "-Oz")


@dataclass
class Module:
    file: str
    # "bitcode", "shared", "object", or "native", which is an object or an archive.
    form: str = "bitcode"
    text: list[str] = field(default_factory=list)


class Build:
    def __init__(self, dice: Dice, is_cxx: bool, is_shared: bool) -> None:
        self.dice = dice
        self.is_cxx = is_cxx
        self.is_shared = is_shared
        self.is_32_bit = dice.chance(0.15) and dice.is_host
        self._clang = ("clang-22", "clang++-22") if dice.is_host else ("clang", "clang++")
        # Clang aligns each function to 16 bytes unless it optimizes for size.
        self.has_aligned_code = dice.chance(0.3) and dice.is_host
        # Whether GCC compiles the native modules.
        self.has_gcc = not self.has_aligned_code and dice.chance(0.5) and dice.is_host
        self.flags = ["-w", dice.maybe(0.3 * (not is_shared), "-fvisibility=hidden"), dice.maybe(0.1, "-g")]
        self.flags.append(dice.maybe(0.5, "-ffunction-sections -fdata-sections"))
        if self.is_32_bit:
            # The kernel's headers serve both widths.
            self.flags.append("-m32 -idirafter /usr/include/x86_64-linux-gnu" + dice.maybe(0.7, " -msse2"))
        self.cxx_flags: list[str] = []
        self.link_flags = ["-m32"] * self.is_32_bit
        self._position = dice.pick(("-fPIE", "-fPIE", "-fPIC", "-fno-pic"))
        if dice.is_wasm:
            self._position = ""
        self._optimizations = [self._optimization() for _ in dice.times(1, 2)]
        self._native_files = NativeFiles(dice)

    def compile(self, module: Module) -> tuple[str, str]:
        """The command, and the file to link."""
        level, lto = self.dice.pick(self._optimizations)
        c, cxx = ("gcc", "g++") if self.has_gcc and module.form != "bitcode" else self._clang
        compiler = (
            [cxx, *self.cxx_flags]
            if module.file.endswith(".cpp")
            else [c, "-fexceptions" * (self.is_cxx and not self.dice.is_wasm)]
        )
        command = " ".join(filter(None, [*compiler, *self.flags, level, module.file]))
        stem = module.file.split(".")[0]
        if module.form == "bitcode":
            return f"{command} {lto} {self._position} -c -o {stem}.o", f"{stem}.o"
        if module.form == "object":
            return self._native_files.object(f"{command} {self._position} -c", stem)
        if module.form == "native":
            return self._native_files.object_or_archive(f"{command} {self._position} -c", stem)
        library = self._native_files.shared_library(stem)
        return f"{command} -fPIC -shared{' -fuse-ld=lld' * (not self.has_gcc)} -o {library}", library

    def link(self, inputs: list[str]) -> str:
        dice = self.dice
        link = [self._clang[self.is_cxx], dice.pick(("-O1", "-O2", "-O2", "-O2", "-O3", "-O0"))]
        if dice.is_wasm:
            link += ["-flto", *inputs, *self.link_flags, dice.maybe(0.5, "-s"), dice.maybe(0.1, "-Wl,--export-table")]
            link += [dice.maybe(0.03, "-Wl,--export-dynamic"), '-fuse-ld="$LINKER" -Wl,"$OPTIONS" -o "$OUTPUT"']
            return " ".join(filter(None, link))
        link += ["-flto -fuse-ld=lld", "-no-pie" * (self._position == "-fno-pic"), *inputs, *self.link_flags]
        link += [dice.maybe(0.8, "-Wl,--gc-sections"), dice.maybe(0.5, "-Wl,--icf=safe"), dice.maybe(0.03, "-rdynamic")]
        link += [dice.maybe(0.08 * (not self.is_shared), "-static"), '--ld-path="$LINKER" -Wl,"$OPTIONS" -o "$OUTPUT"']
        return " ".join(filter(None, link))

    def _optimization(self) -> tuple[str, str]:
        level = self.dice.pick(SPEED_LEVELS if self.has_aligned_code else SPEED_LEVELS + SIZE_LEVELS)
        level += self.dice.maybe(0.25, " -fno-strict-aliasing")
        return level, "-flto=thin" if self.dice.chance(0.2) else "-flto"
