"""Foundation's own tests. Each file is a program of its own, so that it keeps little of the static Foundation alive.

The tests are older than the toolchain, and some use internals. A declaration that does not compile is left out.
"""

import re
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from suite import WORK, Unit, execute
from toolchain import HERE, RECORDER, files, once, sh, swiftlang

FOLDER = WORK / "foundation"
SUPPORT = HERE / "foundation"
SWIFTC = "swiftc -O -lto=llvm-full -static-stdlib"
TO_BITCODE = f"{SWIFTC} -wmo -emit-bc -parse-as-library -swift-version 5 -suppress-warnings -diagnostic-style llvm"
CPU_SECONDS = 3  # a test that takes longer with the reference is left out
HANG_SECONDS = 20
COMPILE_SECONDS = 300
ATTEMPTS = 6

# Files with one of these in their names are left out.
NETWORKING = "URLSession URLProt URLRequest URLResponse URLCredential URLCache HTTP Host Socket XML"
SYSTEM = "Process FileManager UserDefaults Bundle"
OTHERS = "Performance Utilities Utils Support Macro BufferView LockedState FormatterCache ProgressFraction"
LEFT_OUT = f"{NETWORKING} {SYSTEM} {OTHERS}".split()
# So is a test that would fetch a URL.
FETCHES = re.compile(r'serverPort|contentsOf: URL\(string: "http')

# These keep each line in its place.
SUBSTITUTIONS = {
    r"^[ \t]*(@\S+ )*import (Foundation\w*|TestSupport)\b.*": "",
    r"^[ \t]*@available\(\w.*\)[ \t]*(//.*)?$": "",
    r"^@_spi\(\w+\)$": "",
    r"#available\(Foundation.*?\)": "#available(macOS 15, *)",
    r"^public typealias .*": "",
    r"\bFoundation(Essentials|Internationalization)\.": "",
    r"\bBundle\.module\b": "testBundle()",
    r"\bLoopbackServerTest\b": "XCTestCase",
    r"\bString\._Encoding\b": "String.Encoding",
    r"\b_(Time|Units)FormatStyle\b": r"\1FormatStyle",
    r"\._(uppercased|lowercased|capitalized)\(with:": r".\1(with:",
}
NOT_CODE = re.compile(r'//[^\n]*|/\*.*?\*/|(#+)".*?"\1|""".*?"""|"(?:\\.|[^"\\\n])*"', re.DOTALL)
DIRECTIVE = re.compile(r"\s*#(if|else|elseif|endif)\b")
TYPE = re.compile(r"(?:@?\w+\s+)*?(?:class|struct|enum|extension)\s+(\w+)")
TEST = re.compile(r"^\s*(?:@\w+\s+|public\s+|final\s+)*func (test\w*)\(\)\s*(?:throws\s*)?\{")


@dataclass(frozen=True)
class Project:
    name: str
    tests: str
    helpers: str
    resources: str


PROJECTS = [
    Project(
        "swift-foundation",
        "Tests/Foundation[EI]*/**/*Test*.swift",
        "Sources/TestSupport/*.swift Tests/**/AttributedStringTestSupport.swift Tests/**/Discrete*Utilities.swift",
        "Tests/FoundationEssentialsTests/Resources",
    ),
    Project(
        "swift-corelibs-foundation",
        "Tests/Foundation/Test*.swift",
        "Tests/Foundation/Utilities.swift Tests/Foundation/TestUtils.swift Tests/Foundation/FixtureValues.swift",
        "Tests/Foundation/Resources",
    ),
]


def code_lines(text: str) -> list[str]:
    """The lines, without their comments and strings."""
    return NOT_CODE.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n")


def declarations(code: list[str]) -> Iterator[tuple[str, range]]:
    """The lines of each declaration of the file or of an outermost type, with that type's name. Members come first."""
    depth = outer = inner = 0
    owner = ""
    for index, line in enumerate(code):
        if depth == 0 and (found := TYPE.match(line.strip())):
            owner = found[1]
        before = depth
        depth += sum(map(line.count, "{([")) - sum(map(line.count, "})]"))
        # An attribute belongs to what follows it.
        if re.fullmatch(r"\s*@\w+(\(.*\))?\s*", line):
            continue
        if depth == 1 and before > 0 and owner:
            yield owner, range(inner, index + 1)
        if depth == 0:
            yield "", range(outer, index + 1)
            outer, owner = index + 1, ""
        if depth <= 1:
            inner = index + 1


def leave_out(text: str, indices: set[int]) -> str:
    """Blank the declarations that have these lines."""
    lines = text.split("\n")
    for _, span in declarations(code_lines(text)):
        if indices.intersection(span):
            indices = indices.difference(span)
            for index in span:
                lines[index] = lines[index] if DIRECTIVE.match(lines[index]) else ""
    return "\n".join(lines)


def adapt(source: Path, imports: str) -> str:
    text = source.read_text()
    for pattern, replacement in SUBSTITUTIONS.items():
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    fetching = {index for index, line in enumerate(text.split("\n")) if FETCHES.search(line)}
    return f"{imports} {leave_out(text, fetching)}"


def entry_point(text: str) -> str:
    """A `main` that calls each test directly, under the same `#if` as the test."""
    code = code_lines(text)
    owners = {index: owner for owner, span in declarations(code) if owner for index in span}
    cases = re.findall(r"class (\w+)\s*:\s*XCTestCase", text)
    body = []
    for index, line in enumerate(code):
        if DIRECTIVE.match(line):
            body.append(line.strip())
        elif (test := TEST.match(line)) and (case := owners.get(index)) in cases:
            body.append(f'  offer("{case}/{test[1]}", {{ {case}() }}) {{ try $0.{test[1]}() }}')
    return "\n".join(["@main enum Main { @MainActor static func main() {", *body, "} }", ""])


def compile_most(work: Path, texts: dict[Path, str], flags: str, main: bool = False) -> bool:
    """Write the files and compile them, leaving out the declarations with errors, and then those that needed them."""
    log = work / "build.log"
    log.touch()
    for _ in range(ATTEMPTS):
        for source, text in texts.items():
            ending = entry_point(text) if main else ""
            if main and "offer(" not in ending:
                return False
            source.write_text(f"{text}\n{ending}")
        start = log.stat().st_size
        if execute([*shlex.split(f"{TO_BITCODE} {flags}"), *map(str, texts)], work, log, COMPILE_SECONDS):
            return True
        output = log.read_bytes()[start:].decode(errors="replace")
        rest = {}
        for source, text in texts.items():
            # An error in a macro's expansion has its place in a note.
            errors = rf"^{re.escape(str(source))}:(\d+):\d+: (?:error|note: in expansion of macro|note: expanded code)"
            rest[source] = leave_out(text, {int(line) - 1 for line in re.findall(errors, output, re.MULTILINE)})
        if rest == texts:
            break
        texts = rest
    return False


def build_libraries(project: Project, work: Path) -> None:
    """XCTest and the shared helpers. From their archive a program takes the helpers only if it uses one."""
    sh(f"{TO_BITCODE} -emit-module -module-name XCTest {SUPPORT}/XCTest.swift -o XCTest.bc", work)
    helpers = [*files(swiftlang() / project.name, project.helpers), SUPPORT / "Support.swift"]
    texts = {work / helper.name: adapt(helper, "import XCTest;") for helper in helpers}
    if not compile_most(work, texts, "-I. -emit-module -enable-testing -module-name Helpers -o Helpers.bc"):
        raise SystemExit(f"the helpers do not compile: {work}/build.log")
    sh("llvm-ar-22 rcs libHelpers.a Helpers.bc", work)


def build_program(source: Path, libraries: Path, work: Path) -> None:
    texts = {work / source.name: adapt(source, "import XCTest; @testable import Helpers;")}
    if compile_most(work, texts, f"-I{libraries} -module-name TestFoundation -o tests.bc", main=True):
        inputs = f"tests.bc {libraries}/XCTest.bc -L{libraries} -lHelpers"
        link = f"{SWIFTC} {inputs} -ld-path={RECORDER} -Xlinker --gc-sections -o prog"
        sh(link, work, RECORD_TO=str(work / "plain.args"))


def run(work: Path, resources: Path, log: Path, tests: list[str] | None) -> dict[str, bool]:
    """Each test gets a process, so that a crash fails it alone, and an empty folder."""
    # What just made the limits with the reference must not miss them by chance.
    slack = 1 if tests is None else 10
    scratch = work / "scratch"
    env = {"RESOURCES": str(resources), "TZ": "UTC", "LC_ALL": "C", "HOME": str(scratch), "TMPDIR": str(scratch)}

    def passes(test: str) -> bool:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        start = log.stat().st_size
        command = ["prlimit", f"--cpu={CPU_SECONDS * slack}", "--core=0", str(work / "prog"), test]
        finished = execute(command, scratch, log, HANG_SECONDS * slack, **env)
        return finished and f"{test} passed".encode() in log.read_bytes()[start:]

    return {test: passes(test) for test in (sh("./prog", work).split() if tests is None else tests)}


def foundation_units() -> Iterator[Unit]:
    for project in PROJECTS:
        root = swiftlang() / project.name
        libraries = once(FOLDER / project.name, partial(build_libraries, project))
        for source in files(root, project.tests, LEFT_OUT):
            work = once(FOLDER / source.stem, partial(build_program, source, libraries))
            record = work / "plain.args"
            records = {work / "prog": record} if record.exists() else {}
            yield Unit(work, records, partial(run, work, root / project.resources))
