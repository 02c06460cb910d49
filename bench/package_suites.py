"""The XCTest suites of real Swift packages."""

import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from suite import WORK, Unit, execute
from test_libraries import xctest
from toolchain import RECORDER, once, sh, swiftlang

HANG_SECONDS = 600
# The embedded tests use what these files declare before their own tests.
NIO_HELPERS = {"TestUtils", "ChannelTests", "HTTPServerClientTest", "HTTPServerUpgradeTests"}
MAIN = "import XCTest\nimport {}PackageDiscoveredTests\nXCTMain(__allDiscoveredTests())\n"
RESOURCES = """
import Foundation
struct Bundle {
  static let module = Bundle()
  func url(forResource name: String, withExtension suffix: String, subdirectory: String = "") -> URL? {
    let folder = URL(fileURLWithPath: #filePath).deletingLastPathComponent()
    let paths = FileManager.default.subpaths(atPath: folder.path) ?? []
    return paths.first { "/\\($0)".hasSuffix("/\\(name).\\(suffix)") }.map { folder.appendingPathComponent($0) }
  }
}
"""


@dataclass(frozen=True)
class Package:
    name: str
    configuration: str
    tools: tuple[str, ...] = ()  # programs of the package that its tests run
    prepare: Callable[[Path], None] = lambda copy: None
    cpu_seconds: int = 30  # a test that takes longer with the reference is left out
    title: str = ""  # the name in its manifest, if that is not the folder's
    debug_info: str = "dwarf"
    neighbours: tuple[str, ...] = ()  # packages that it depends on

    def units(self) -> Iterator[Unit]:
        tests = f"{self.title or self.name}PackageTests"
        work = once(WORK / self.name, partial(self.build, products=[tests, *self.tools]))
        folder = work / self.name / ".build" / self.configuration
        runner = folder / f"{tests}.xctest"
        records = {runner: work / f"{tests}.args"} | {folder / tool: work / f"{tool}.args" for tool in self.tools}
        yield Unit(work, records, partial(self.run, runner))

    def build(self, work: Path, products: list[str]) -> None:
        copy = shutil.copytree(swiftlang() / self.name, work / self.name)
        self.prepare(copy)
        for neighbour in self.neighbours:
            (work / neighbour).symlink_to(swiftlang() / neighbour)
        # SwiftPM's own entry point needs Foundation's Bundle.
        (copy / "Main.swift").write_text(MAIN.format((self.title or self.name).replace("-", "_")))
        for product in products:
            sh(
                f"swift build -j 1 -c {self.configuration} --product {product} -debug-info-format {self.debug_info}"
                f" -Xswiftc -enable-testing --experimental-lto-mode full -Xswiftc -ld-path={RECORDER}"
                f" --experimental-test-entry-point-path {copy}/Main.swift -Xswiftc -I{xctest()} -Xlinker -L{xctest()}",
                copy,
                SWIFTCI_USE_LOCAL_DEPS="1",
                RECORD_TO=str(work / f"{product}.args"),
            )

    def run(self, runner: Path, log: Path, tests: list[str] | None) -> dict[str, bool]:
        """Each test gets a process, so that a crash fails it alone."""
        # What just made the limit with the reference must not miss it by chance.
        seconds = self.cpu_seconds * (1 if tests is None else 10)
        if tests is None:
            tests = re.findall(r"^\w+\.\w+/\w+$", sh(f"{runner} --list-tests", runner.parent), re.MULTILINE)

        def passes(test: str) -> bool:
            start = log.stat().st_size
            command = ["prlimit", f"--cpu={seconds}", "--core=0", str(runner), test]
            # The status is also zero if the test is skipped, or is not found.
            line = f"{test.partition('/')[2]}' passed".encode()
            return execute(command, runner.parent, log, HANG_SECONDS) and line in log.read_bytes()[start:]

        return {test: passes(test) for test in tests}


def keep_embedded_tests(nio: Path) -> None:
    """Keep the files that use an embedded channel or loop and open no socket, and let SwiftPM find their tests."""
    (nio / "Tests/LinuxMain.swift").unlink()
    for file in list(nio.glob("Tests/*/*.swift")):
        text = file.read_text()
        embedded = "Embedded" in text and not re.search(r"Bootstrap|Socket\(|(Socket|Datagram)Channel\b", text)
        if file.stem in NIO_HELPERS:
            file.write_text(re.split(r"\n.*class \w+ ?: XCTestCase", text)[0])
        elif "+XCTest" in file.name:
            file.unlink()
        elif not embedded:
            file.write_text("")  # a target must have a file


def find_resources_in_place(package: Path) -> None:
    """SwiftPM would reach them through Foundation's Bundle. Also let it find the tests."""
    manifest = package / "Package.swift"
    manifest.write_text(re.sub(r",\s*resources: \[.*?\]", "", manifest.read_text(), flags=re.DOTALL))
    (package / "Tests/LinuxMain.swift").unlink(missing_ok=True)
    for folder in {file.parent for file in package.glob("Tests/*/*.swift") if "Bundle.module" in file.read_text()}:
        (folder / "Resources.swift").write_text(RESOURCES)


TOOLS = ("math", "repeat", "roll", "generate-manual")
PACKAGES = [
    Package("swift-argument-parser", "release", tools=TOOLS, debug_info="none"),
    Package("swift-nio", "release", prepare=keep_embedded_tests),
    Package(
        "swift-certificates", "release", prepare=find_resources_in_place, neighbours=("swift-asn1", "swift-crypto")
    ),
    Package("swift-docc-symbolkit", "release", title="SymbolKit"),
    Package("yams", "release", prepare=find_resources_in_place, title="Yams"),
    # Unoptimized, all its generic code reaches the linker. Its exhaustive tests then take minutes each.
    Package("swift-collections", "debug", cpu_seconds=1, debug_info="none"),
]
