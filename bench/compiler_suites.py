"""Folders of Swift's own tests. Each test's RUN lines are followed as far as the first program that they run.

That program becomes bitcode. The libraries and objects that a test builds for it stay native.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from suite import WORK, Unit, execute
from test_libraries import availability_flags, stdlib_unittest
from toolchain import RECORDER, once, sh, swiftlang

SECONDS = 300
FEATURES = {"executable_test", "concurrency", "concurrency_runtime", "thread_safe_runtime", "foundation"}
FEATURES |= {"OS=linux-gnu", "CPU=x86_64", "no_asan", "asserts", "swift_test_mode_optimize_none"}
FEATURES |= {"libdispatch", "reflection", "swift_in_compiler"}

# These apply in order, so each comes before those that it expands to.
SUBSTITUTIONS = {
    r"%target-(swift-emit-|typecheck-verify-swift).*": "true",
    r" *&& *": r"\n",
    r"%target-run-simple-swift(?:\((.*?)\))?(?!\S)": r"%target-build-swift %s \1 -module-name main -o %t/a.out\n"
    r"%target-run %t/a.out",
    r"(?:env )?%env-": "",
    r"%import-libdispatch": "",
    r"-plugin-path %swift-plugin-dir": "",
    r"%target-library-name\((\w+)\)": r"lib\1.so",
    r"%target-build-swift-dylib\((.*?)\)": r"%target-build-swift -parse-as-library -emit-library -o \1",
    r"%target-rpath\((.*?)\)": r"-Xlinker -rpath -Xlinker \1",
    r"%empty-directory\((.*?)\)": r"rm -rf \1 && mkdir -p \1",
    r"%target-swiftc_driver": "%target-build-swift",
    r"%target-swift-frontend": "swiftc -frontend -swift-version 4",
    r"%target-codesign": "true",
    r"%target-clang(?!\S)": "clang -fPIC",
    r"%target-ptrsize": "64",
    r"%target-cpu(?!-)": "x86_64",
    r"%target-os": "linux-gnu",
    r"%FileCheck": "FileCheck --allow-unused-prefixes",
}


@dataclass(frozen=True)
class Script:
    build: list[str]
    program: Path
    run: list[str]


def is_supported(text: str) -> bool:
    terms = (term for line in re.findall(r"REQUIRES:(.*)", text) for term in re.split(",|&&", line))
    return all(any(choice.strip() in FEATURES for choice in term.split("||")) for term in terms)


def read_script(test: Path, work: Path, flags: str) -> Script | None:
    """The test's commands, or None if they are not for Linux or are beyond this reader."""
    source = test.read_text(errors="replace")
    text = re.sub(r"\\\s*\n", " ", "\n".join(line.strip() for line in re.findall(r"RUN:(.*)", source)))
    for pattern, replacement in SUBSTITUTIONS.items():
        text = re.sub(pattern, replacement, text)
    for letter, path in {"s": test, "S": test.parent, "t": work / "t"}.items():
        text = re.sub(rf"%{letter}(?![a-z])", str(path), text)
    first_run = r"(.*?)^((?:\w+=\S+ +)*)%target-run +(\S+)([^\n]*(?:\nFileCheck[^\n]*)*)"
    parts = re.match(first_run, text, re.DOTALL | re.MULTILINE)
    if not parts or not is_supported(source):
        return None
    build, variables, program, rest = parts.groups()
    # A shared library would bring a second runtime into a static program.
    if "-static-stdlib" in flags and "-emit-library" in build:
        return None

    flags = f"-lto=llvm-full {flags} -ld-path={RECORDER} -Xlinker --gc-sections"
    build, links = re.subn(rf"-o +{re.escape(program)}(?!\S).*", rf"\g<0> {flags}", build)
    library = stdlib_unittest()
    build = build.replace(
        "%target-build-swift", f"swiftc -swift-version 4 {availability_flags()} -I{library} -L{library}"
    )
    if not links or "%" in build + rest:
        return None
    return Script(["mkdir t", *build.splitlines()], Path(program), (variables + program + rest).splitlines())


def compiler_units(suite: str, tests: str, flags: str) -> Iterator[Unit]:
    folder = swiftlang() / "swift/test" / tests
    search = os.pathsep.join([sh("llvm-config-22 --bindir", folder).strip(), os.environ["PATH"]])

    def shell(lines: list[str], work: Path, log: Path) -> bool:
        command = ["bash", "-o", "pipefail", "-c", " &&\n".join(f"{{ {line}; }}" for line in lines)]
        return execute(command, work, log, SECONDS, PATH=search, TMPDIR=str(work), RECORD_TO=str(work / "plain.args"))

    def run(script: Script, work: Path, log: Path, _: list[str] | None) -> dict[str, bool]:
        before = set(work.glob("t/*"))
        passed = shell(script.run, work, log)
        # A test may refuse to write a file that its last run left.
        for file in set(work.glob("t/*")) - before:
            file.unlink()
        return {work.name: passed}

    for test in sorted(folder.rglob("*.swift")):
        name = test.relative_to(folder).with_suffix("")
        work = WORK / suite / "-".join(name.parts)
        if "Inputs" not in name.parts and (script := read_script(test, work, flags)):
            once(work, partial(shell, script.build, log=work / "build.log"))
            record = work / "plain.args"
            yield Unit(work, {script.program: record} if record.exists() else {}, partial(run, script, work))
