"""Runs random programs on each target at each level, and compares their output with what it must be.

A failing program is shrunk and saved with its right output, ready to become a case under tests/cases.
With $M68KRUN, a program that runs an ELF file for the qemu68k board, that is used instead of the simulator.
"""
from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from random_programs.batch import Batch, Way as BatchWay
from random_programs.generator import generate
from random_programs.shrink import shrink
from random_programs.statements import Program
from random_programs.values import Invalid

ROOT = Path(__file__).resolve().parents[1]
TIMEOUT_S = 20


@dataclass
class Way:
    poly8: str
    target: str
    level: str
    verify: bool

    @property
    def checks(self) -> bool:
        """One way keeps the run-time checks, which must never stop a valid program."""
        return (self.target, self.level) == ("virtual", "Os")

    def commands(self, source: Path) -> list[list[str]]:
        flags = [str(source), "--target", self.target, f"-{self.level}", *["--verify"] * self.verify]
        if self.target == "qemu68k" and "M68KRUN" in os.environ:
            return [[self.poly8, "build", *flags, "--out", str(source.parent)],
                    [os.environ["M68KRUN"], str(source.with_suffix(".elf"))]]
        return [[self.poly8, "run", *flags, *([] if self.checks else ["--no-checks"])]]

    def fault(self, text: str, expected: str) -> str | None:
        """What went wrong, in words that stay the same as the program shrinks."""
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder) / "random.p8"
            source.write_text(text)
            for command in self.commands(source):
                try:
                    done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=TIMEOUT_S)
                except subprocess.TimeoutExpired:
                    return "no end"
                if done.returncode != 0:
                    message = re.search(r"error: .*", done.stderr)
                    return f"status {done.returncode}: " + re.sub(r"\d+", "N", message[0] if message else "")
        return None if done.stdout == expected else "wrong output"

    def fails_with(self, fault: str, program: Program) -> bool:
        try:
            return self.fault(program.source(), program.output()) == fault
        except (Invalid, AttributeError, TypeError, KeyError):  # the last three: a pointer lost its first value
            return False


@cache
def batch_process(command: str) -> Batch:
    return Batch(Path(command))


def agrees_in_batch(command: str, ways: list[Way], text: str, expected: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "random.p8"
        source.write_text(text)
        runs = [batch_process(command).run(source, BatchWay(way.target, way.level, way.checks, way.verify)) for way in ways]
    return all((run.status, run.output) == (0, expected) for run in runs)


def try_seed(options: argparse.Namespace, seed: int) -> str | None:
    program, expected = generate(seed)
    text = program.source()
    ways = [Way(options.poly8, target, level, options.verify) for level in options.levels for target in options.targets]
    if options.batch and agrees_in_batch(options.batch, ways, text, expected):
        return None
    for way in ways:
        fault = way.fault(text, expected)
        if fault is None:
            continue
        if options.shrink and fault != "no end":
            shrink(program, partial(way.fails_with, fault))
        saved = options.out / f"random_{seed}.p8"
        options.out.mkdir(parents=True, exist_ok=True)
        saved.write_text("; targets: virtual c64 qemu68k\n" + program.source())
        saved.with_suffix(".out").write_text(program.output())
        return f"{saved}: {way.target} -{way.level}: {fault}"
    return f"seed {seed} fails only in a batch" if options.batch else None


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--targets", nargs="+", default=["virtual", "c64", "qemu68k"])
    parser.add_argument("--levels", nargs="+", default=["O0", "O2", "Os"])
    parser.add_argument("--shrink", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--verify", action=argparse.BooleanOptionalAction, default=True,
                        help="check the IR after every pass")
    parser.add_argument("--batch", help="the run_batch program, which is quicker than starting poly8 each time")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--out", type=Path, default=ROOT / "build/fuzz")
    parser.add_argument("--poly8", default=os.environ.get("POLY8", str(ROOT / "build/poly8")))
    options = parser.parse_args()
    failed = 0
    with ProcessPoolExecutor(options.jobs) as pool:
        for failure in pool.map(partial(try_seed, options), range(options.first, options.first + options.count),
                                chunksize=10):
            if failure:
                failed += 1
                print(failure, flush=True)
    print(f"{options.count - failed} of {options.count} random programs agree")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
