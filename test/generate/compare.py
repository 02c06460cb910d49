"""Links one program with a reference and with xlto, and compares what the two do."""

import os
import re
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from program import Program

BUILD_SECONDS = 600
# With a limit that no link reaches, xlto makes every rewrite and says how many.
COUNT_REWRITES = "--xlto-bisect=1000000000"


class Verdict(Enum):
    SAME = "same"
    DIFFERENT = "different"
    # The generator or a compiler is at fault, so the seed says nothing about xlto.
    INVALID = "invalid"
    ENDLESS = "endless"


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    detail: str = ""
    rewrites: int = 0
    size_ratio: float = 1.0


@dataclass(frozen=True)
class Run:
    # None if the time ran out.
    status: int | None
    output: bytes
    errors: str

    def behaves_as(self, other: "Run") -> bool:
        return (self.status, self.output) == (other.status, other.output)

    def summary(self) -> str:
        ending = "timed out" if self.status is None else f"ended with status {self.status}"
        return f"{ending}\n{self.errors[:600]}".strip()


def run(command: list[str], folder: Path, seconds: float, **variables: str) -> Run:
    environment = os.environ | {"SWIFT_BACKTRACE": "enable=no", "SWIFT_DETERMINISTIC_HASHING": "1"} | variables
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, process_group=0
    ) as process:
        try:
            output, errors = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            return Run(None, b"", "")
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    return Run(process.returncode, output, errors.decode(errors="replace"))


def loaded_size(program: Path) -> int:
    text, data = subprocess.check_output(["llvm-size-22", program], text=True).splitlines()[1].split()[:2]
    return int(text) + int(data)


def compare(
    program: Program, folder: Path, reference: Path, linker: Path, seconds: float, runner: list[str]
) -> Outcome:
    def link(path: Path, options: str, output: str) -> Run:
        return run(["sh", "link.sh"], folder, BUILD_SECONDS, LINKER=str(path), OPTIONS=options, OUTPUT=output)

    def unoptimized() -> Run:
        """LLVM loses some writes through Swift's accessors. In another folder, so that this one can be relinked."""
        with tempfile.TemporaryDirectory() as other:
            program.write(Path(other))
            script = "sed -E 's/ -O(size)? / -Onone /' compile.sh link.sh | sh"
            variables = {"LINKER": str(reference), "OPTIONS": "--lto-O0", "OUTPUT": "plain.out"}
            run(["sh", "-c", script], Path(other), BUILD_SECONDS, **variables)
            return run([*runner, "./plain.out"], Path(other), 10 * seconds)

    program.write(folder)
    if (compiled := run(["sh", "compile.sh"], folder, BUILD_SECONDS)).status != 0:
        return Outcome(Verdict.INVALID, f"the compiler {compiled.summary()}")
    if (linked := link(reference, "--threads=1", "reference.out")).status != 0:
        return Outcome(Verdict.INVALID, f"the reference linker {linked.summary()}")
    control = [*runner, "./reference.out"]
    expected = run(control, folder, seconds)
    if expected.status is None:
        return Outcome(Verdict.ENDLESS, "the reference's program timed out")
    if expected.status < 0 or not expected.output:
        return Outcome(Verdict.INVALID, f"the reference's program {expected.summary()}")

    options = ",".join([COUNT_REWRITES, *program.xlto_options])
    (folder / "options").write_text(options + "\n")
    if (linked := link(linker, options, "xlto.out")).status != 0:
        return Outcome(Verdict.DIFFERENT, f"the link {linked.summary()}")
    actual = run([*runner, "./xlto.out"], folder, 10 * seconds)
    (folder / "reference.txt").write_bytes(expected.output)
    (folder / "xlto.txt").write_bytes(actual.output)
    if not actual.behaves_as(expected) and not run(control, folder, 10 * seconds).behaves_as(expected):
        return Outcome(Verdict.INVALID, "the reference's program does something else each time")
    if runner and not actual.behaves_as(expected) and actual.behaves_as(unoptimized()):
        return Outcome(Verdict.INVALID, "the reference's program is wrong, as it differs from the unoptimized one")
    if actual.status != expected.status:
        return Outcome(Verdict.DIFFERENT, f"expected status {expected.status}, but the program {actual.summary()}")
    if actual.output != expected.output:
        return Outcome(Verdict.DIFFERENT, "the program printed something else")

    count = re.search(r"(\d+) rewrites", linked.errors)
    ratio = loaded_size(folder / "xlto.out") / loaded_size(folder / "reference.out")
    return Outcome(Verdict.SAME, rewrites=int(count[1]) if count else 0, size_ratio=ratio)
