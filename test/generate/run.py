"""Generates programs from seeds, links each with xlto and with a reference, and compares what they do."""

import argparse
import re
import shutil
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import c_program
import csmith_program
import cxx_program
import rust_program
import swift_program
from compare import Outcome, Verdict, compare
from dice import Dice, Machine
from program import Program


@dataclass(frozen=True)
class Language:
    generate: Callable[[Dice], Program]
    tools: tuple[str, ...]
    seconds: float = 20


LANGUAGES = {
    "c": Language(c_program.generate, ("clang-22", "gcc")),
    "cxx": Language(cxx_program.generate, ("clang-22", "clang++-22", "gcc", "g++")),
    # Some of csmith's programs never end.
    "csmith": Language(csmith_program.generate, ("clang-22", "csmith"), seconds=2),
    "rust": Language(rust_program.generate, ("clang-22", "gcc", "rustc")),
    "swift": Language(swift_program.generate, ("swiftc", "gcc")),
}


def find(tool: str) -> Path:
    path = shutil.which(tool)
    if not path:
        raise SystemExit(f"error: cannot find {tool}")
    return Path(path).absolute()


def reference_for(language: str, machine: Machine) -> Path:
    if machine is Machine.WASM:
        return find("wasm-ld-22")
    return find("swiftc").resolve().with_name("ld.lld") if language == "swift" else find("ld.lld-22")


def seed_range(text: str) -> range:
    match = re.fullmatch(r"(\d+)(?:-(\d+))?", text)
    seeds = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
    if not seeds:
        raise argparse.ArgumentTypeError(f"'{text}' is neither a seed nor a range such as 0-99")
    return seeds


def summarize(outcomes: list[Outcome]) -> str:
    counts = Counter(outcome.verdict for outcome in outcomes)
    text = ", ".join(f"{counts[verdict]} {verdict.value}" for verdict in Verdict)
    if same := [outcome for outcome in outcomes if outcome.verdict is Verdict.SAME]:
        size = statistics.geometric_mean(outcome.size_ratio for outcome in same)
        text += f"; {sum(outcome.rewrites for outcome in same)} rewrites, size {size:.2f} of the reference's"
    return text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=LANGUAGES)
    parser.add_argument("seeds", type=seed_range, help="a seed, or a range such as 0-99")
    parser.add_argument("--linker", default="ld.xlto", help="the linker to test (default: ld.xlto on PATH)")
    parser.add_argument("--folder", type=Path, default=Path("build/generated"), help="where failed programs are kept")
    parser.add_argument("--keep", action="store_true", help="keep every program, and print a line for each")
    machines = [each.value for each in Machine]
    parser.add_argument("--machine", choices=machines, default="host", help="others need their tools first on PATH")
    options = parser.parse_args()

    language = LANGUAGES[options.language]
    for tool in (*language.tools, "llvm-ar-22", "llvm-size-22"):
        find(tool)
    machine = Machine(options.machine)
    linker, reference = find(options.linker), reference_for(options.language, machine)
    runner = [] if machine is Machine.HOST else [str(find("run-on-target"))]

    outcomes = []
    try:
        for seed in options.seeds:
            with tempfile.TemporaryDirectory() as scratch:
                program = language.generate(Dice(seed, machine))
                outcome = compare(program, Path(scratch), reference, linker, language.seconds, runner)
                outcomes.append(outcome)
                if options.keep or outcome.verdict in (Verdict.DIFFERENT, Verdict.INVALID):
                    kept = options.folder / f"{options.language}-{seed}"
                    shutil.copytree(scratch, kept, dirs_exist_ok=True)
                    detail = outcome.detail or f"{outcome.rewrites} rewrites, size {outcome.size_ratio:.2f}"
                    print(f"{kept}: {outcome.verdict.value}: {detail}", flush=True)
    except KeyboardInterrupt:
        print(f"interrupted after {len(outcomes)} seeds")
    except OSError as error:
        raise SystemExit(f"error: {error}") from error
    print(summarize(outcomes))
    verdicts = [outcome.verdict for outcome in outcomes]
    # Debian's compilers, and the stock linker, fail on a few programs.
    is_excused = machine is not Machine.HOST and verdicts.count(Verdict.INVALID) <= len(verdicts) // 8
    counted = set(verdicts) - {Verdict.ENDLESS} - ({Verdict.INVALID} if is_excused else set())
    return 0 if len(outcomes) == len(options.seeds) and counted == {Verdict.SAME} else 1


if __name__ == "__main__":
    sys.exit(main())
