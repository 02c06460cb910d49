"""What a suite of tests is made of, and how its programs are linked and judged."""

import contextlib
import hashlib
import json
import os
import re
import signal
import subprocess
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from toolchain import REPEATABLE, ROOT, sh

WORK = ROOT / "suites"


@dataclass(frozen=True)
class Unit:
    """Tests that share programs. The link of each program is recorded in a file."""

    work: Path
    records: dict[Path, Path]
    # Takes a log and the tests to run (None for all), and says of each whether it passed.
    run: Callable[[Path, list[str] | None], dict[str, bool]]


@dataclass(frozen=True)
class Outcome:
    passed: dict[str, bool]
    linked: bool
    rewrites: int
    log: str
    size: int = 0  # text and data of all its programs


class Linker:
    def __init__(self, command: list[str]) -> None:
        self.command = command
        words = repr(command[1:]).encode()
        self.key = hashlib.sha256(Path(command[0]).read_bytes() + words).hexdigest()[:12]

    def judge(self, unit: Unit, tests: list[str] | None = None, again: bool = False) -> Outcome:
        """Link and run, unless this very linker has been judged on these tests before."""
        saved, log = unit.work / f"{self.key}.json", unit.work / f"{self.key}.log"
        if saved.exists() and not again:
            outcome = Outcome(**json.loads(saved.read_text()))
            if outcome.passed.keys() >= set(tests or []):
                return outcome
        log.write_text("")
        links = ([*self.command, f"@{record}", "-o", str(program)] for program, record in unit.records.items())
        linked = bool(unit.records) and all(execute(link, unit.work, log, 1800, XLTO_OPTIONS="") for link in links)
        rewrites = sum(map(int, re.findall(rb"made (\d+) rewrites", log.read_bytes())))
        size = sum(map(size_of, unit.records)) if linked else 0
        outcome = Outcome(unit.run(log, tests) if linked else {}, linked, rewrites, str(log), size)
        saved.write_text(json.dumps(asdict(outcome)))
        return outcome


def size_of(program: Path) -> int:
    text, data = sh(f"llvm-size-22 {program}", program.parent).splitlines()[1].split()[:2]
    return int(text) + int(data)


def execute(command: list[str], cwd: Path, log: Path, seconds: int, **env: str) -> bool:
    """Whether the command succeeds in time. Its output is added to the log."""
    with log.open("a") as output:
        child = subprocess.Popen(
            command,
            cwd=cwd,
            env=os.environ | REPEATABLE | env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            process_group=0,
        )
        try:
            return child.wait(seconds) == 0
        except subprocess.TimeoutExpired:
            print(f"\nstopped after {seconds} seconds", file=output)
            return False
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
