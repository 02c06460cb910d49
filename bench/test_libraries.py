"""The libraries that the tests are written with, as archives of bitcode.

Native Swift code in a link turns most of xlto's rules off, and the tests would then show little.
"""

import shlex
from functools import cache
from pathlib import Path

from suite import WORK
from toolchain import files, once, sh, swiftlang

# In order of dependence, each with the flags that Swift's own build gives it.
MODULES = {
    "SwiftPrivate": "-parse-stdlib -Xfrontend -disable-access-control",
    "SwiftPrivateLibcExtras": "-DSWIFT_STDLIB_HAS_ENVIRON -DSWIFT_STDLIB_HAS_COMMANDLINE",
    "SwiftPrivateThreadExtras": "",
    "StdlibUnittest": "-DSWIFT_ENABLE_REFLECTION -DSWIFT_ENABLE_EXPERIMENTAL_CONCURRENCY",
}
# What CMake would write for the runtime's headers.
CONFIG = '#define SWIFT_VERSION_MAJOR "6"\n#define SWIFT_VERSION_MINOR "0"\n'

# Foundation's Bundle can load code, which also turns the rules off. This one hides it wherever XCTest is imported.
BUNDLE = """
public struct Bundle {
  public static var main: Bundle { Bundle() }
  public var bundleURL: URL { URL(fileURLWithPath: CommandLine.arguments[0]).deletingLastPathComponent() }
  init() {}
  public init(for: AnyClass) {}
}
"""
TO_BITCODE = "swiftc -O -wmo -lto=llvm-full -emit-bc -emit-module -parse-as-library -swift-version 5"


@cache
def availability_flags() -> str:
    """The flags that define `SwiftStdlib 5.1` and the like."""
    lines = (swiftlang() / "swift/utils/availability-macros.def").read_text().splitlines()
    macros = (line for line in lines if line.strip() and not line.startswith("#"))
    return " ".join(f"-Xfrontend -define-availability -Xfrontend {shlex.quote(macro)}" for macro in macros)


def build_stdlib_unittest(work: Path) -> None:
    swift = swiftlang() / "swift"
    (work / "swift/Runtime").mkdir(parents=True)
    (work / "swift/Runtime/CMakeConfig.h").write_text(CONFIG)
    includes = f"-I. -I{swift}/include -I{swift}/stdlib/include -I{swift}/stdlib/public/SwiftShims"
    for name, flags in MODULES.items():
        folder = swift / "stdlib/private" / name
        sources = files(folder, "*.swift")
        for template in files(folder, "*.gyb"):
            sh(f"python3 -B {swift}/utils/gyb.py {template} -o {template.stem}", work)
            sources.append(work / template.stem)
        sh(
            f"{TO_BITCODE} -I. {flags} {availability_flags()} -module-name {name} -module-link-name StdlibUnittest"
            f" {shlex.join(map(str, sources))} -o {name}.bc",
            work,
        )
        for file in files(folder, "*.c *.cpp"):
            sh(f"clang-22 -O2 -w -fPIC -DNDEBUG -Ulinux {includes} -I$(llvm-config-22 --includedir) -c {file}", work)
    sh("llvm-ar-22 rcs libStdlibUnittest.a *.bc *.o", work)


def stdlib_unittest() -> Path:
    """The folder with the modules and the archive."""
    return once(WORK / "StdlibUnittest", build_stdlib_unittest)


def build_xctest(work: Path) -> None:
    (work / "Bundle.swift").write_text(BUNDLE)
    sources = shlex.join(map(str, files(swiftlang() / "swift-corelibs-xctest/Sources/XCTest", "**/*.swift")))
    sh(f"{TO_BITCODE} -module-name XCTest -module-link-name XCTestBitcode Bundle.swift {sources} -o XCTest.bc", work)
    sh("llvm-ar-22 rcs libXCTestBitcode.a XCTest.bc", work)


def xctest() -> Path:
    """The folder with the module and the archive."""
    return once(WORK / "XCTest", build_xctest)
